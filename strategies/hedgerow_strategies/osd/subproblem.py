"""MOBO-OSD's subproblem: go as far along a line as the model's confidence region allows.

Objectives are scaled to put the observed ideal at 0 and the nadir at 1. The line of the weights β is then β + λn, with
n = −(1, …, 1)/√M. A value y projects onto it at γ = β + λn with λ = (y − β)·n, and lies ℓ = ‖y − γ‖ away.
"""

import moocore
import numpy as np

from hedgerow import Array, Model, inferred_reference, numerics

_STD_FLOOR = 1e-4


def project(values: Array, anchors: Array) -> tuple[Array, Array]:
    """λ (…) and y − γ (… × M), for values and anchors that broadcast to … × M."""
    offsets = values - anchors
    level = offsets.mean(axis=-1, keepdims=True)
    return -level[..., 0] * offsets.shape[-1] ** 0.5, offsets - level


def terms(model: Model, anchors: Array, confidence: float, points: Array) -> tuple[Array, Array]:
    """The objective −λ and the 2M constraints δσ ± (μ − γ) ≥ 0, p × (1 + 2M), and their gradients."""
    mean, std, d_mean, d_std = model.gradients(points)
    progress, gap = project(mean, anchors)
    d_level = d_mean.mean(axis=1, keepdims=True)
    d_gap = d_mean - d_level
    width, d_width = confidence * np.maximum(std, _STD_FLOOR), d_std * (confidence * (std > _STD_FLOOR))[..., None]
    values = np.hstack([-progress[:, None], width + gap, width - gap])
    return values, np.hstack([d_level * mean.shape[1] ** 0.5, d_width + d_gap, d_width - d_gap])


def nearest_observations(values: Array, anchors: Array) -> numerics.Indices:
    """For each of k anchors, which of the n × M values has the least ℓ − λ."""
    projections = (project(values, anchor) for anchor in anchors)
    return np.array([(np.linalg.norm(gap, axis=1) - progress).argmin() for progress, gap in projections])


def solve(model: Model, anchors: Array, starts: Array, confidence: float, iterations: int) -> Array:
    """One solution (k × d) for each of k anchors, by SLSQP from its starts (k × s × d)."""
    k, s, d = starts.shape
    lines = anchors.repeat(s, axis=0)
    found = numerics.minimize_each_constrained(
        lambda points, which: terms(model, lines[which], confidence, points), starts.reshape(-1, d), iterations
    )
    progress, gap = project(model.mean(found), lines)
    criteria = np.column_stack([-progress, np.linalg.norm(gap, axis=1)]).reshape(k, s, 2)
    return found.reshape(k, s, d)[np.arange(k), [best_compromise(each) for each in criteria]]


def best_compromise(criteria: Array) -> int:
    """Which of s × 2 minimised pairs contributes most to their hypervolume. Of equal pairs, the first counts."""
    rows = np.flatnonzero(numerics.nondominated(criteria))
    return int(rows[moocore.hv_contributions(criteria[rows], ref=inferred_reference(criteria)).argmax()])
