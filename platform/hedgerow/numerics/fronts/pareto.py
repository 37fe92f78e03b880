"""Ranks and crowding. Unsigned indices spare compiled loops the check for negative ones."""

import numba
import numpy as np

from hedgerow.numerics.arrays import Array, Indices, packed
from hedgerow.numerics.compiling import compiled
from hedgerow.numerics.fronts.dominance import nondominated
from hedgerow.numerics.search.evolution import Front

_LARGEST = np.finfo(float).max  # moocore needs finite values


def best_front(x: Array, values: Array) -> Front:
    """The distinct non-dominated rows, the least crowded first. Rows with NaN are left out."""
    keep = np.flatnonzero(~np.isnan(values).any(axis=1))
    keep = keep[nondominated(np.clip(values[keep], -_LARGEST, _LARGEST))]
    columns = packed(values[keep].T)
    distances = _crowding(columns, np.argsort(columns, kind="stable"), np.zeros(len(keep), np.intp))
    keep = keep[np.argsort(-distances, kind="stable")]
    return Front(x[keep], values[keep])


def rank_and_crowd(values: Array, count: int) -> tuple[Indices, Array]:
    """NSGA-II's best `count` of n × M values, by front and then by crowding distance, and those distances.

    NaN counts as worst. An equal row falls to the next front, so that copies never crowd out distinct points.
    Time and memory grow as n², which suits populations: 10,000 rows take 13 MB.
    """
    return survivors(packed(values), count)


@numba.njit
def _count_below(keys: Array, counts: Indices) -> None:
    """How many keys lie below each. Counting has no branches, so at a population's size it beats sorting."""
    padded = np.full(len(keys) + -len(keys) % 32, np.inf)  # leaves no remainder to the vectorised loop
    for i in range(len(keys)):
        padded[i] = keys[i]
    for i in range(len(keys)):
        key, below = keys[i], 0
        for j in range(len(padded)):
            below += padded[j] < key
        counts[i] = below


@numba.njit
def _arrange(below: Indices, ties: Indices, order: Indices) -> None:
    """Sort into `order` by the counts of `_count_below`. Equal keys keep the order that they have in `ties`."""
    taken = np.zeros(len(below), np.intp)
    for row in ties:
        order[below[row] + taken[below[row]]] = row
        taken[below[row]] += 1


@numba.njit(forceinline=True)
def _ranks(orders: Indices, count: int) -> Indices:
    """Each row's front, until `count` rows have one; the rest share the next (Moreno et al., 2021).

    Those that dominate a row come before it in all M orders. Sets of rows are bits, 64 to a word.
    """
    objectives, n = orders.shape
    words = (n + 63) // 64
    dominating = np.full((words, n), -1, np.int64)
    for word in range(words):
        for m in range(objectives):
            before = 0
            for k in range(n):
                row = orders[m, k]
                dominating[word, np.uintp(row)] &= before
                before |= (row >> 6 == word) << (row & 63)
    ranks, left, beaten = np.zeros(n, np.intp), np.full(words, -1, np.int64), np.empty(n, np.int64)
    unranked = n
    while n - unranked < count:
        beaten[:] = 0
        for word in range(words):
            rivals, left[word] = left[word], 0
            for row in range(n):
                beaten[row] |= dominating[word, row] & rivals
        unranked = 0
        for row in range(n):
            stays = 1 * (beaten[row] != 0)
            ranks[row] += stays
            unranked += stays
            left[row >> 6] |= stays << (row & 63)
    return ranks


@compiled("f8[::1](f8[:,::1], intp[:,::1], intp[::1])", error_model="numpy")
def _crowding(columns: Array, orders: Indices, ranks: Indices) -> Array:
    """Σ_m (next − previous) / range among the rows of one rank, and ∞ at the ends. `orders` sort the M × n columns."""
    n = len(ranks)
    starts, grouped, distances = np.zeros(n + 2, np.intp), np.empty(n, np.intp), np.zeros(n)
    fronts = 0
    for rank in ranks:
        starts[rank + 1] += 1
        fronts = max(fronts, rank + 1)
    for rank in range(fronts):
        starts[rank + 1] += starts[rank]
    for m in range(len(columns)):
        ends = starts[:fronts].copy()
        for k in range(n):
            row = orders[m, k]
            grouped[ends[ranks[row]]] = row
            ends[ranks[row]] += 1
        for rank in range(fronts):
            first, last = grouped[starts[rank]], grouped[ends[rank] - 1]
            distances[first] = distances[last] = np.inf
            span = columns[m, last] - columns[m, first]
            if 0 < span < np.inf:
                for k in range(starts[rank] + 1, ends[rank] - 1):
                    distances[grouped[k]] += (columns[m, grouped[k + 1]] - columns[m, grouped[k - 1]]) / span
    return distances


@compiled("Tuple((intp[::1], f8[::1]))(f8[:,::1], intp)", error_model="numpy")
def survivors(values: Array, count: int) -> tuple[Indices, Array]:
    """`rank_and_crowd`, for compiled callers."""
    n, objectives = values.shape
    count = min(count, n)
    columns, below = np.empty((objectives, n)), np.empty((objectives, n), np.intp)
    order, spare = np.arange(n), np.empty(n, np.intp)
    for m in range(objectives - 1, -1, -1):  # leaves `order` lexicographic
        for row in range(n):
            columns[m, row] = values[row, m] if values[row, m] < np.inf else np.inf
        _count_below(columns[m], below[m])
        order, spare = spare, order
        _arrange(below[m], spare, order)
    orders = np.empty((objectives, n), np.intp)
    for m in range(objectives):
        _arrange(below[m], order, orders[m])
    ranks = _ranks(orders, count)
    distances = _crowding(columns, orders, ranks)
    keys = np.empty(n)
    for row in range(n):
        keys[row] = ranks[row] + 1 / (2 + distances[row])
    _count_below(keys, below[0])
    _arrange(below[0], order, spare)
    for k in range(count):
        keys[k] = distances[spare[k]]
    return spare[:count], keys[:count]
