"""Wilcoxon's signed-rank test and Holm's correction, for many samples at once.

A report makes tens of thousands of tests. SciPy picks one method for a whole array and enumerates permutations where
there are ties, so it would have to be called for each. The p-values here are those of such calls, with its defaults.
"""

from functools import lru_cache
from math import erfc

import numpy as np
import pandas as pd

from hedgerow.numerics.arrays import Array

MAX_EXACT = 50
MAX_EXACT_WITH_TIES = 13


def wilcoxon(differences: Array) -> tuple[Array, Array]:
    """Two-sided p-values and rank-biserial correlations of T × N paired differences; NaN marks a missing pair.

    Zero differences are dropped, and a row of zeros has p = 1. A row without pairs gives NaN.
    """
    pairs = (~np.isnan(differences)).sum(axis=1)
    sizes = pd.DataFrame(np.where(differences == 0, np.nan, np.abs(differences)))
    ranks = np.nan_to_num(sizes.rank(axis=1).to_numpy())
    total, squares, signed = ranks.sum(axis=1), (ranks**2).sum(axis=1), np.nansum(ranks * np.sign(differences), axis=1)
    untied = squares == pairs * (pairs + 1) * (2 * pairs + 1) // 6  # ties and zeros both lower the sum of squares
    exact = pairs <= np.where(untied, MAX_EXACT, MAX_EXACT_WITH_TIES)
    doubled = np.sort(2 * ranks, axis=1).astype(int).tolist()
    p = np.where(pairs > 0, 1.0, np.nan)
    for row in np.flatnonzero(total):
        if exact[row]:
            p[row] = min(1, 2 * _null_distribution(tuple(doubled[row]))[round(total[row] - abs(signed[row]))])
        else:
            p[row] = erfc(abs(signed[row]) / (2 * squares[row]) ** 0.5)
    return p, np.where(pairs > 0, signed / np.maximum(total, 1), np.nan)


@lru_cache(maxsize=4096)
def _null_distribution(doubled_ranks: tuple[int, ...]) -> Array:
    """P(sum ≤ s) for each whole s, when every rank joins the sum with probability ½."""
    mass = np.zeros(sum(doubled_ranks) + 1)
    mass[0] = 1
    for rank in filter(None, doubled_ranks):
        mass = (mass + np.roll(mass, rank)) / 2
    return mass.cumsum()


def holm(p: Array) -> Array:
    """Adjusted p-values, where each column is one family of tests. NaN is no test."""
    order = np.argsort(p, axis=0)
    remaining = (~np.isnan(p)).sum(axis=0) - np.arange(len(p))[:, None]
    stepped = np.maximum.accumulate(np.take_along_axis(p, order, 0) * remaining, axis=0)
    return np.take_along_axis(np.minimum(stepped, 1), np.argsort(order, axis=0), 0)
