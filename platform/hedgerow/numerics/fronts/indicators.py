"""Quality indicators after each of n minimised points, in one pass. Rows of NaN are failed evaluations."""

from functools import cache

import numba
import numpy as np

from hedgerow.numerics.arrays import Array, packed
from hedgerow.numerics.compiling import compiled
from hedgerow.numerics.region import MAX_EXACT_OBJECTIVES, Region

_RAYS = 2**15


def hypervolume_history(points: Array, reference: Array, ideal: Array) -> Array:
    """Exact up to MAX_EXACT_OBJECTIVES. Beyond, an estimate for which `ideal` (M) sets the objectives' scales."""
    if len(reference) <= MAX_EXACT_OBJECTIVES:
        return Region(points[:0], reference).add(points).cumsum()
    scale = np.where(reference > ideal, reference - ideal, 1.0)
    inverse = _rays(len(reference))
    reach, volumes = np.zeros(_RAYS), np.zeros(len(points))
    for i, depth in enumerate((reference - points) / scale):
        if (depth > 0).all():
            np.maximum(reach, (depth[:, None] * inverse).min(axis=0), out=reach)
            volumes[i] = np.mean(reach ** len(reference))
    return np.maximum.accumulate(volumes) * scale.prod()


@cache
def _rays(objectives: int) -> Array:
    """Rays from the reference point through the far faces of the unit cube, as reciprocals (M × S).

    The faces' cones have equal volumes that add up to 1, so a region that reaches t(w) along ray w has the volume
    E[t(w)^M].
    """
    from hedgerow.numerics.designs import sobol

    rays = sobol(_RAYS, objectives, np.random.default_rng(0))
    return packed((rays.max(axis=1, keepdims=True) / np.maximum(rays, 1e-12)).T)


@numba.njit(forceinline=True)
def _dominates(points: Array, a: int, b: int) -> bool:
    result = True
    for j in range(points.shape[1]):
        result &= points[a, j] <= points[b, j]
    return result


@compiled("UniTuple(f8[::1], 2)(f8[:,::1], f8[:,::1])", fastmath={"reassoc", "nsz"})
def igd_history(points: Array, targets: Array) -> tuple[Array, Array]:
    """IGD and IGD+ of the non-dominated points so far, to the best front, given as M × k columns.

    IGD = mean_z min_p ‖p − z‖ and IGD+ = mean_z min_p ‖(p − z)₊‖. Both are NaN until a point succeeds.
    """
    (n, objectives), k = points.shape, targets.shape[1]
    igd, igd_plus = np.empty(n), np.empty(n)
    front, size, dropped = np.empty(n, np.intp), 0, np.zeros(n, np.bool_)
    nearest, distance, distance_plus = np.zeros(k, np.intp), np.full(k, np.inf), np.full(k, np.inf)
    square, square_plus = np.empty(k), np.empty(k)
    mean, mean_plus = np.nan, np.nan
    for new in range(n):
        counts = not np.isnan(points[new, 0])
        for place in range(size):
            counts &= not _dominates(points, front[place], new)
        if counts:
            kept = 0
            for place in range(size):
                old = front[place]
                dropped[old] = _dominates(points, new, old)
                front[kept] = old
                kept += not dropped[old]
            front[kept], size = new, kept + 1
            square[:], square_plus[:] = 0.0, 0.0
            for j in range(objectives):
                for z in range(k):
                    gap = points[new, j] - targets[j, z]
                    square[z] += gap * gap
                    square_plus[z] += max(gap, 0.0) ** 2
            for z in range(k):
                distance_plus[z] = min(distance_plus[z], square_plus[z])
                if square[z] <= distance[z]:
                    nearest[z], distance[z] = new, square[z]
                elif dropped[nearest[z]]:
                    distance[z] = np.inf
                    for place in range(size):
                        total = 0.0
                        for j in range(objectives):
                            total += (points[front[place], j] - targets[j, z]) ** 2
                        if total < distance[z]:
                            nearest[z], distance[z] = front[place], total
            mean, mean_plus = 0.0, 0.0
            for z in range(k):
                mean += np.sqrt(distance[z]) / k
                mean_plus += np.sqrt(distance_plus[z]) / k
        igd[new], igd_plus[new] = mean, mean_plus
    return igd, igd_plus
