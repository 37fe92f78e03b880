"""How the gradients of several objectives balance each other."""

import numpy as np

from hedgerow import Array


def mgda_weights(gradients: Array) -> Array:
    """For p × M × d gradients, the p × M convex weights γ that make Σ_i γ_i ∇_i shortest (Désidéri, 2012)."""
    p, m, d = gradients.shape
    if m == 1:
        return np.ones((p, 1))
    if m == 2:
        gap = gradients[:, 1] - gradients[:, 0]
        length = np.vecdot(gap, gap)
        first = np.divide(np.vecdot(gap, gradients[:, 1]), length, out=np.full(p, 0.5), where=length > 0).clip(0, 1)
        return np.array([first, 1 - first]).T
    from scipy.optimize import nnls

    # The u ≥ 0 that minimises ‖Σ u_i ∇_i‖² + (Σ u_i − 1)² is a positive multiple of γ, at any scale of the gradients.
    largest = np.abs(gradients).max(axis=(1, 2), keepdims=True)
    systems = np.concatenate([gradients / np.where(largest > 0, largest, 1), np.ones((p, m, 1))], axis=2)
    target = np.append(np.zeros(d), 1)
    multiples = np.array([nnls(system.T, target, maxiter=100 * m)[0] for system in systems])
    return multiples / multiples.sum(axis=1, keepdims=True)
