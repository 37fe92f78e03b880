"""Baselines that ignore the observed values. So constraints on outcomes change nothing for them."""

from functools import lru_cache
from typing import cast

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
        end, seeds = (
            start + context.q + len(taken),
            cast(np.random.SeedSequence, context.run_rng().bit_generator.seed_seq),
        )
        ahead = _sequence(max(end.bit_length(), 6), context.n_variables, context.seed, seeds.spawn_key)[start:end]
        rows = np.flatnonzero(domain.is_new(ahead, taken))[: context.q]
        points = ahead[rows] if domain.is_box else domain.adapt(ahead[rows], taken, context.rng)
        return Proposal(context.fill(points), state=start + int(rows.max(initial=0)) + 1)


@lru_cache(maxsize=2)
def _sequence(bits: int, d: int, seed: int, stream: tuple[int, ...]) -> Array:
    """Its first 2^bits points. They are kept, since scrambling takes longer than the rest of a round."""
    return numerics.sobol(2**bits, d, np.random.default_rng(np.random.SeedSequence(seed, spawn_key=stream)))
