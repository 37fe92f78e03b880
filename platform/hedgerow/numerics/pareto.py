"""Dominance and crowding."""

import moocore
import numba
import numpy as np
from numpy.typing import NDArray

from hedgerow.numerics.arrays import Array, Indices, packed
from hedgerow.numerics.evolution import Front


def nondominated(values: Array) -> NDArray[np.bool_]:
    """Which of n × M values no other dominates. Of equal rows, the first counts."""
    if values.shape[1] == 1:
        return np.arange(len(values)) == (values.argmin() if len(values) else 0)
    return moocore.is_nondominated(values)


def best_front(x: Array, values: Array) -> Front:
    """The distinct non-dominated rows, the least crowded first. Rows with NaN are left out."""
    usable = ~np.isnan(values).any(axis=1)
    x, values = x[usable], values[usable]
    keep = np.flatnonzero(nondominated(values))
    keep = keep[rank_and_crowd(values[keep], len(keep))[0]]
    return Front(x[keep], values[keep])


def rank_and_crowd(values: Array, count: int) -> tuple[Indices, Array]:
    """NSGA-II's best `count` of n × M values, by front and then by crowding distance, and those distances."""
    return _rank_and_crowd(packed(values), count)


@numba.njit(forceinline=True)
def _covers(values: Array, a: int, b: int) -> bool:
    """Whether row a is nowhere above row b, leaving out the first objective."""
    covered = True
    for m in range(1, values.shape[1]):
        covered &= values[a, m] <= values[b, m]
    return covered


@numba.njit(forceinline=True)
def _lexicographic_order(values: Array) -> Indices:
    order = np.argsort(values[:, 0], kind="mergesort")
    for i in range(1, len(order)):
        while i and values[order[i], 0] == values[order[i - 1], 0]:
            m = 0
            while m < values.shape[1] - 1 and values[order[i], m] == values[order[i - 1], m]:
                m += 1
            if values[order[i], m] >= values[order[i - 1], m]:
                break
            order[i], order[i - 1] = order[i - 1], order[i]
            i -= 1
    return order


@numba.njit("Tuple((intp[::1], f8[::1]))(f8[:,::1], intp)", cache=True, error_model="numpy")
def _rank_and_crowd(values: Array, count: int) -> tuple[Indices, Array]:
    """Peels fronts off the lexicographic order, in which only earlier rows can dominate, until `count` are ranked.

    An equal row falls to the next front, so that copies never crowd out distinct points.
    """
    n, objectives = values.shape
    left = _lexicographic_order(values)
    chosen, distances, front = np.empty(n, np.intp), np.empty(n), np.empty(n, np.intp)
    ranked = 0
    while ranked < min(count, n):
        size = rest = 0
        for row in left[: n - ranked]:
            beaten = False
            # With two objectives the newest member of the front has the lowest second value.
            for k in range(size - 1, -1 if objectives > 2 else max(size - 2, -1), -1):
                if _covers(values, front[k], row):
                    beaten = True
                    break
            if beaten:
                left[rest] = row
                rest += 1
            else:
                front[size] = row
                size += 1
        crowding, order = np.zeros(size), np.arange(size)
        for m in range(objectives):
            column = values[front[:size], m]
            if m:
                order = order[::-1].copy() if objectives == 2 else np.argsort(column, kind="mergesort")
            span = column[order[-1]] - column[order[0]]
            crowding[order[0]] = crowding[order[-1]] = np.inf
            if 0 < span < np.inf:
                for k in range(1, size - 1):
                    crowding[order[k]] += (column[order[k + 1]] - column[order[k - 1]]) / span
        for k in np.argsort(-crowding, kind="mergesort"):
            chosen[ranked], distances[ranked] = front[k], crowding[k]
            ranked += 1
    return chosen[: min(count, n)], distances[: min(count, n)]
