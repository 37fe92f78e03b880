"""The region that a front leaves undominated, as disjoint boxes, and greedy hypervolume selection in it.

Each box belongs to a local upper bound u, which is defined by M points z¹ … z^M with u_j = z^j_j, and spans
(−∞, u_1] × Π_{j>1} [max_{k<j} z^k_j, u_j] (Lacour, Klamroth and Fonseca, 2017). Adding a point replaces only the
bounds above it, so one pass gives a whole hypervolume history.
"""

import numba
import numpy as np
from numpy.typing import NDArray

from hedgerow.numerics.arrays import Array, packed
from hedgerow.numerics.compiling import compiled

MAX_EXACT_OBJECTIVES = 6  # the number of boxes grows as n^⌊M/2⌋


class Region:
    """Everything below `reference` (M) that none of `points` (n × M) dominates."""

    def __init__(self, points: Array, reference: Array) -> None:
        objectives = len(reference)
        self._points = np.where(np.eye(objectives, dtype=bool), reference, -np.inf)  # stand-ins for the reference
        self._defining = np.arange(objectives, dtype=np.int32)[None]
        self._upper = np.array([reference], dtype=float)
        self.hypervolume = 0.0
        self.add(points)

    def add(self, points: Array) -> Array:
        """Add n × M points in order; return the hypervolume that each gained. Rows with NaN gain nothing."""
        start = len(self._points)
        self._points = packed(np.vstack([self._points, points]))
        self._defining, self._upper, gains = _insert(self._points, start, self._defining, self._upper)
        self.hypervolume += gains.sum()
        return gains

    def boxes(self) -> tuple[Array, Array]:
        """Lower and upper corners, each b × M. Lower corners may be −∞."""
        lower = _lower_corners(self._points, self._defining)
        solid = (lower < self._upper).all(axis=1)
        return lower[solid], self._upper[solid]

    def improvement(self, candidates: Array) -> Array:
        """The hypervolume that each of p × M candidates would add on its own."""
        lower, upper = self.boxes()
        return _improvements(packed(candidates), packed(lower.T), packed(upper.T))


class Gains:
    """The hypervolume that each of p × M candidates would add to a region, while candidates are taken into it.

    A gain can only shrink, so an old one is an upper bound, and only the leading ones are computed again.
    """

    def __init__(self, region: Region, candidates: Array) -> None:
        self._region, self._candidates = region, candidates
        self._bounds = region.improvement(candidates)
        self._stale = np.zeros(len(candidates), dtype=bool)

    def best(self, eligible: NDArray[np.bool_]) -> tuple[int, float]:
        """The eligible row that gains most, and its gain. Ties go to the first."""
        rows, count = np.flatnonzero(eligible), 32
        while self._stale[best := rows[self._bounds[rows].argmax()]]:
            leading = rows[self._stale[rows]]
            if count < len(leading):
                leading = leading[np.argpartition(-self._bounds[leading], count)[:count]]
            self._bounds[leading], self._stale[leading] = self._region.improvement(self._candidates[leading]), False
            count *= 4
        return int(best), float(self._bounds[best])

    def take(self, row: int) -> None:
        """Add that candidate to the region."""
        if self._region.add(self._candidates[[row]])[0] > 0:
            self._stale = self._bounds > 0


def greedy_hypervolume(region: Region, candidates: Array, count: int) -> list[int]:
    """Up to `count` rows, each adding the most hypervolume to those before it. Ties go to the first.

    The chosen candidates are added to `region`.
    """
    gains, left = Gains(region, candidates), np.ones(len(candidates), dtype=bool)
    chosen: list[int] = []
    for _ in range(min(count, len(candidates))):
        chosen.append(gains.best(left)[0])
        gains.take(chosen[-1])
        left[chosen[-1]] = False
    return chosen


@numba.njit(forceinline=True)
def _lower(points: Array, defining: NDArray[np.int32], bound: int, j: int) -> float:
    lower = -np.inf
    for k in range(j):
        lower = max(lower, points[defining[bound, k], j])
    return lower


@compiled("f8[:,::1](f8[:,::1], i4[:,::1])")
def _lower_corners(points: Array, defining: NDArray[np.int32]) -> Array:
    lower = np.empty(defining.shape)
    for bound in range(len(defining)):
        for j in range(defining.shape[1]):
            lower[bound, j] = _lower(points, defining, bound, j)
    return lower


@compiled("Tuple((i4[:,::1], f8[:,::1], f8[::1]))(f8[:,::1], intp, i4[:,::1], f8[:,::1])")
def _insert(
    points: Array, start: int, defining: NDArray[np.int32], upper: Array
) -> tuple[NDArray[np.int32], Array, Array]:
    """Insert points[start:]. In a tie the newer point counts as slightly higher, which keeps the boxes disjoint."""
    size, objectives = upper.shape
    defining, upper, gains = defining.copy(), upper.copy(), np.zeros(len(points) - start)
    for new in range(start, len(points)):
        point = points[new]
        for bound in range(size - 1, -1, -1):
            above = True
            for j in range(objectives):
                above &= point[j] < upper[bound, j]
            if not above:
                continue
            if size + objectives > len(upper):
                spare = size + objectives
                defining = np.concatenate((defining, np.empty((spare, objectives), np.int32)))
                upper = np.concatenate((upper, np.empty((spare, objectives))))
            volume = 1.0
            for j in range(objectives):
                volume *= upper[bound, j] - max(point[j], _lower(points, defining, bound, j))
                survives = True
                for k in range(objectives):
                    survives &= k == j or point[j] >= points[defining[bound, k], j]
                if survives:
                    for k in range(objectives):
                        defining[size, k], upper[size, k] = defining[bound, k], upper[bound, k]
                    defining[size, j], upper[size, j] = new, point[j]
                    size += 1
            gains[new - start] += volume
            size -= 1
            for k in range(objectives):
                defining[bound, k], upper[bound, k] = defining[size, k], upper[size, k]
    return defining[:size], upper[:size], gains


@compiled("f8[::1](f8[:,::1], f8[:,::1], f8[:,::1])", fastmath={"reassoc", "nnan", "nsz"})
def _improvements(candidates: Array, lower: Array, upper: Array) -> Array:
    """Σ_boxes Π_j (u_j − max(c_j, l_j))₊, with the corners as M × b columns."""
    gains, volumes = np.zeros(len(candidates)), np.empty(upper.shape[1])
    for p in range(len(candidates)):
        volumes[:] = 1.0
        for j in range(len(upper)):
            low, high, coordinate = lower[j], upper[j], candidates[p, j]
            for b in range(len(volumes)):
                volumes[b] *= max(high[b] - max(coordinate, low[b]), 0.0)
        total = 0.0
        for b in range(len(volumes)):
            total += volumes[b]
        gains[p] = total
    return gains
