"""Baselines that ignore the observed values. So constraints on outcomes change nothing for them."""

import numpy as np

from hedgerow import Array, Context, Proposal, Strategy, numerics


class Random(Strategy):
    """Uniform random points."""

    supports = frozenset({"constraints"})

    def propose(self, context: Context) -> Array:
        return context.fill(context.domain.sample_new(context.q, context.taken, context.rng))


class Sobol(Strategy):
    """One scrambled Sobol sequence, continued from round to round."""

    supports = frozenset({"constraints"})
    requires = ("hedgerow.numerics.sobol",)

    def propose(self, context: Context) -> Proposal:
        domain, taken, start = context.domain, context.taken, context.state or 0
        # The data may come from an earlier run of this same sequence, whose points are passed over.
        ahead = numerics.sobol(start + context.q + len(taken), context.n_variables, context.run_rng())[start:]
        rows = np.flatnonzero(domain.is_new(ahead, taken))[: context.q]
        points = ahead[rows] if domain.is_box else domain.adapt(ahead[rows], taken, context.rng)
        return Proposal(context.fill(points), state=start + int(rows.max(initial=0)) + 1)
