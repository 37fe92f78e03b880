"""Weights spread evenly over the unit simplex."""

from functools import cache

import numpy as np

from hedgerow import Array, numerics


@cache
def riesz_weights(count: int, n_objectives: int) -> Array:
    """count × M weights at a minimum of the Riesz s-energy Σ_{i≠j} ‖β_i − β_j‖^−s (Blank et al., 2021).

    s = 2M, as in pymoo. L-BFGS-B moves w in the unit cube, with β = w / Σw. The result is shared and read-only.
    """
    s = 2 * n_objectives

    def log_energy(flat: Array, which: numerics.Indices) -> tuple[Array, Array]:
        raw = flat.reshape(count, n_objectives) + 1e-300
        totals = raw.sum(axis=1, keepdims=True)
        weights = raw / totals
        lengths = np.vecdot(weights, weights)
        squared = np.maximum(lengths + lengths[:, None] - 2 * weights @ weights.T, 1e-12)
        np.fill_diagonal(squared, np.inf)
        terms = (squared.min() / squared) ** (s // 2)  # relative to the closest pair, so that nothing overflows
        energy = terms.sum()
        pull = terms / squared * (2 * s / energy)
        slope = pull @ weights - pull.sum(axis=1, keepdims=True) * weights
        gradient = (slope - np.vecdot(slope, weights)[:, None]) / totals
        return np.array([np.log(energy) - s / 2 * np.log(squared.min())]), gradient.reshape(1, -1)

    start = _farthest_first(count, n_objectives).reshape(1, -1)
    found = numerics.minimize_each(log_energy, start, max_iterations=300)[0].reshape(count, n_objectives)
    weights = found / found.sum(axis=1, keepdims=True)
    weights = weights[np.lexsort(weights.T)]
    weights.flags.writeable = False
    return weights


def _farthest_first(count: int, n_objectives: int) -> Array:
    """From a fixed sample of the simplex and its vertices, each point in turn the farthest from those before it."""
    sample = np.random.default_rng(0).dirichlet(np.full(n_objectives, 0.5), 1000 + 10 * count)
    sample = np.vstack([np.eye(n_objectives), sample])
    chosen, distances = [], np.full(len(sample), np.inf)
    for _ in range(count):
        chosen.append(sample[distances.argmax()])
        distances = np.minimum(distances, np.linalg.norm(sample - chosen[-1], axis=1))
    return np.array(chosen)
