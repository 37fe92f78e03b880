"""What the criteria and the catalysts share: a coarse set of weights."""

from functools import cache
from itertools import combinations_with_replacement, count
from math import comb

import numpy as np

from hedgerow import Array, Context, Model


@cache
def weight_set(n_objectives: int) -> Array:
    """The coarsest simplex lattice with at least 11 vectors and 2 divisions: (k/10, 1 − k/10) for two objectives."""
    if n_objectives == 1:
        return np.ones((1, 1))
    divisions = next(s for s in count(2) if comb(s + n_objectives - 1, s) >= 11)
    return np.eye(n_objectives)[list(combinations_with_replacement(range(n_objectives), divisions))].mean(axis=1)


def scheduled_weights(model: Model, context: Context) -> Array:
    """The M weights for the next point: the set is gone through in cycles, each in a new order.

    The model's number of points is the clock, so every point of a batch advances it, and a criterion and its catalyst
    get the same weights.
    """
    weights = weight_set(context.n_objectives)
    cycle, position = divmod(len(model.x), len(weights))
    order = np.random.default_rng([int(context.run_rng().integers(2**63)), int(cycle)]).permutation(len(weights))
    return weights[order[position]].copy()
