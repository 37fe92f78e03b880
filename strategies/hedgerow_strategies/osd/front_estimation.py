"""Pareto front estimation: candidates on a first-order model of the Pareto set (Schulz et al., 2018).

At a Pareto-optimal x some weights α ≥ 0 with Σα = 1 give Jᵀα = 0, where J is the Jacobian of μ in the coordinates
that are not at a bound. That stays true along every (α′, v) with Σα′ = 0 and Jᵀα′ + Hv = 0, where H = Σ α_m ∇²μ_m.
"""

import numpy as np

from hedgerow import Array, Model
from hedgerow_strategies.shared.gradients import mgda_weights

_AT_BOUND = 1e-8
_STEP = 1e-4  # of the central differences that give H


def patches(model: Model, centres: Array, samples: int, rng: np.random.Generator) -> Array:
    """k × (1 + samples) × d: each of the k centres, then points x + ρVu of its tangent space V, clipped to the cube.

    u is uniform in [−1, 1]^(M−1) and ρ in [0, 1]. A centre without a direction is repeated.
    """
    if not samples:
        return centres[:, None]
    basis = tangents(model, centres)
    shape = len(centres), 1 + samples
    steps = rng.uniform(-1, 1, (*shape, basis.shape[1])) * rng.random((*shape, 1))
    steps[:, 0] = 0
    return (centres[:, None] + steps @ basis).clip(0, 1)


def tangents(model: Model, points: Array) -> Array:
    """k × min(M − 1, d) × d: orthonormal directions of the Pareto set at k points, padded with zero rows."""
    free = (points > _AT_BOUND) & (points < 1 - _AT_BOUND)
    jacobians = model.mean_gradient(points)[1] * free[:, None]
    k, m, d = jacobians.shape
    weights = mgda_weights(jacobians)
    hessians = np.empty((k, d, d))
    for j, step in enumerate(_STEP * np.eye(d)):
        above, below = np.split(model.mean_gradient(np.vstack([points + step, points - step]))[1], 2)
        hessians[:, j] = np.einsum("km,kmd->kd", weights, above - below) / (2 * _STEP)
    system = np.zeros((k, 1 + d, m + d))
    system[:, 0, :m] = 1
    system[:, 1:, :m] = jacobians.swapaxes(1, 2)
    system[:, 1:, m:] = np.where(free[:, None] & free[..., None], hessians, np.eye(d))  # v_j = 0 at a bound
    _, strengths, rows = np.linalg.svd(system)
    rows[:, : 1 + d] *= (strengths <= 1e-14 * strengths[:, :1])[..., None]  # leaves the null space
    _, strengths, rows = np.linalg.svd(rows[..., m:], full_matrices=False)
    return (rows * (strengths > 1e-8)[..., None] * free[:, None])[:, : m - 1]
