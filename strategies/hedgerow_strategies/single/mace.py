"""MACE (Lyu et al., 2018): random members of the front of three classic criteria."""

import math
from functools import partial

import numpy as np

from hedgerow import Array, Context, Proposal, numerics
from hedgerow_strategies.single.base import FrontBased, pick_from, random_member


class Mace(FrontBased):
    """Uniform members of the front of EI, PI and LCB. A batch comes from one front, as in the method's own paper."""

    requires = ("scipy.special", "hedgerow.numerics.log_expected_improvement")

    def propose(self, context: Context) -> Proposal:
        from scipy.special import log_ndtr

        model = context.surrogate(self.surrogate)
        best, t, d = model.y.min(), len(model.y) + 1, context.n_variables
        kappa = math.sqrt((d / 2 + 2) * math.log(t) + math.log(math.pi**2 / 0.15))

        def criteria(mean: Array, std: Array) -> Array:
            """Logarithms have the same Pareto set, and never underflow."""
            log_ei, log_pi = numerics.log_expected_improvement(mean, std, best), log_ndtr((best - mean) / std)
            return np.concatenate([-log_ei, -log_pi, mean - kappa * std], axis=1)

        front = self.front(criteria, model, context, context.pending, generations="50d^2")
        in_flight, origins = context.pending, []
        for _ in range(context.q):
            point, origin = pick_from(front, in_flight, context, partial(random_member, context=context))
            in_flight = np.vstack([in_flight, point])
            origins.append(origin)
        return Proposal(in_flight[-context.q :], origins)
