"""Quality indicators after each of n minimised points, in one pass. A row of NaN does not count."""

from functools import cache

import numba
import numpy as np

from hedgerow.numerics.arrays import Array, packed
from hedgerow.numerics.compiling import compiled
from hedgerow.numerics.region import MAX_EXACT_OBJECTIVES, Region

_RAYS = 2**15
_WEIGHTS = 1024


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


@compiled("UniTuple(f8[::1], 3)(f8[:,::1], f8[:,::1])", fastmath={"reassoc", "nsz"})
def distance_history(points: Array, targets: Array) -> tuple[Array, Array, Array]:
    """IGD, IGD+ and additive ε of the non-dominated points so far, to the best front, given as M × k columns.

    IGD = mean_z min_p ‖p − z‖, IGD+ = mean_z min_p ‖(p − z)₊‖ and ε = max_z min_p max_j (p_j − z_j).
    All are NaN until a point counts.
    """
    (n, objectives), k = points.shape, targets.shape[1]
    igd, igd_plus, epsilon = np.empty(n), np.empty(n), np.empty(n)
    front, size, dropped = np.empty(n, np.intp), 0, np.zeros(n, np.bool_)
    nearest, distance, distance_plus = np.zeros(k, np.intp), np.full(k, np.inf), np.full(k, np.inf)
    square, square_plus = np.empty(k), np.empty(k)
    widest, shift = np.empty(k), np.full(k, np.inf)  # max_j (p_j − z_j) for the new point, and its least so far
    mean, mean_plus, most = np.nan, np.nan, np.nan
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
            square[:], square_plus[:], widest[:] = 0.0, 0.0, -np.inf
            for j in range(objectives):
                for z in range(k):
                    gap = points[new, j] - targets[j, z]
                    square[z] += gap * gap
                    square_plus[z] += max(gap, 0.0) ** 2
                    widest[z] = max(widest[z], gap)
            for z in range(k):
                distance_plus[z] = min(distance_plus[z], square_plus[z])
                shift[z] = min(shift[z], widest[z])
            for z in range(k):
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
            mean, mean_plus, most = 0.0, 0.0, -np.inf
            for z in range(k):
                mean += np.sqrt(distance[z])
                mean_plus += np.sqrt(distance_plus[z])
            for z in range(k):
                most = max(most, shift[z])
            mean, mean_plus = mean / k, mean_plus / k
        igd[new], igd_plus[new], epsilon[new] = mean, mean_plus, most
    return igd, igd_plus, epsilon


def r2_history(points: Array) -> Array:
    """R2 = E_w min_p max_j w_j (p_j)₊, for w uniform on the simplex and the ideal point at 0."""
    return _r2_history(packed(points), _weights(points.shape[1]))


@cache
def _weights(objectives: int) -> Array:
    """M × W weights that cover the simplex evenly: the spacings of a lattice's sorted coordinates.

    With two objectives this is the midpoint rule.
    """
    steps = np.append(1 / _WEIGHTS, 2 ** (np.arange(1, objectives - 1) / (objectives - 1)))
    cuts = np.sort(np.outer(steps, np.arange(_WEIGHTS) + 0.5) % 1, axis=0)
    return packed(np.diff(cuts, axis=0, prepend=0, append=1))


@compiled("f8[::1](f8[:,::1], f8[:,::1])", fastmath={"reassoc", "nsz"})
def _r2_history(points: Array, weights: Array) -> Array:
    objectives, count = weights.shape
    r2, loss, least, mean = np.empty(len(points)), np.empty(count), np.full(count, np.inf), np.nan
    for new in range(len(points)):
        if not np.isnan(points[new, 0]):
            loss[:], mean = 0.0, 0.0
            for j in range(objectives):
                for w in range(count):
                    loss[w] = max(loss[w], weights[j, w] * points[new, j])
            for w in range(count):
                least[w] = min(least[w], loss[w])
                mean += least[w]
        r2[new] = mean / count
    return r2
