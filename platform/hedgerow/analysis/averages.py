"""Centres and intervals over seeds. Values are S × N × R, of which `finished` (S × N) marks those that count.

A NaN among those that count gives NaN, rather than an average of the luckier seeds.
"""

from functools import cache
from math import exp, lgamma, log

import numpy as np
from numpy.typing import NDArray

from hedgerow.numerics.arrays import Array

CONFIDENCE = 0.95


def mean(values: Array, finished: NDArray[np.bool_]) -> Array:
    """S × R."""
    return np.where(finished[..., None], values, 0).sum(axis=1) / finished.sum(axis=1)[:, None]


def mean_and_deviation(values: Array, finished: NDArray[np.bool_]) -> tuple[Array, Array, Array]:
    """The mean, and the mean less and plus one sample standard deviation (nothing, for one seed)."""
    center, n = mean(values, finished), finished.sum(axis=1)[:, None]
    deviation = np.sqrt(mean((values - center[:, None]) ** 2, finished) * n / np.maximum(n - 1, 1))
    return center, center - deviation, center + deviation


def median_and_interval(values: Array, finished: NDArray[np.bool_]) -> tuple[Array, Array, Array]:
    """The median, and the ends of its percentile bootstrap interval."""
    ordered = np.sort(np.where(finished[..., None], values, np.nan), axis=1)
    n, rows = finished.sum(axis=1), np.arange(len(values))
    low = np.array([_bootstrap_rank(count) for count in n.tolist()])
    void = np.where(np.isnan(ordered[rows, n - 1]), np.nan, 0)
    center = (ordered[rows, (n - 1) // 2] + ordered[rows, n // 2]) / 2
    return center + void, ordered[rows, low] + void, ordered[rows, n - 1 - low] + void


@cache
def _bootstrap_rank(n: int) -> int:
    """Which sorted value (from 0) is the interval's lower end, in the limit of infinitely many resamples.

    A resample's middle value is at most the k-th smallest if at least half of its n draws are, and their number is
    Binomial(n, k/n). With even n this takes the outer of the two middle values, which widens the interval slightly.
    """
    choose = [lgamma(n + 1) - lgamma(j + 1) - lgamma(n - j + 1) for j in range(n + 1)]
    for k in range(1, n):
        terms = (exp(choose[j] + j * log(k / n) + (n - j) * log(1 - k / n)) for j in range((n + 1) // 2, n + 1))
        if sum(terms) >= (1 - CONFIDENCE) / 2:
            return k - 1
    return 0


def nan_median(values: Array) -> Array:
    """Along the last axis, skipping NaN. Unlike NumPy's it is quick for many short rows, and silent on empty ones."""
    ordered, n = np.sort(values, axis=-1), (~np.isnan(values)).sum(axis=-1, keepdims=True)
    return (np.take_along_axis(ordered, (n - 1) // 2, -1) + np.take_along_axis(ordered, n // 2, -1))[..., 0] / 2
