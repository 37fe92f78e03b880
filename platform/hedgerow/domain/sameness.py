"""When two points of the unit cube are the same point."""

import numpy as np

from hedgerow.numerics.arrays import Array, Indices

SAME_POINT = 1e-6  # a distance
_FEW_NUMBERS = 4096  # up to which measuring every pair is quickest


def same_pairs(points: Array, others: Array) -> tuple[Indices, Indices]:
    """All i and j for which points[i] and others[j] are the same.

    Close points are close along any direction, so sorting along one leaves only a few pairs to measure.
    """
    if points.size * len(others) <= _FEW_NUMBERS:
        i, j = np.nonzero(np.square(points[:, None] - others).sum(axis=2) < SAME_POINT**2)
        return i, j
    direction = np.sin(np.arange(1, points.shape[1] + 1) ** 2)  # any that no grid lines up with
    direction /= np.sqrt(direction @ direction)
    along, others_along = points @ direction, others @ direction
    order = np.argsort(others_along)
    first, last = np.searchsorted(others_along[order], [along - SAME_POINT, along + SAME_POINT])
    counts = last - first
    i = np.repeat(np.arange(len(points)), counts)
    j = order[np.arange(len(i)) + (last - counts.cumsum())[i]]
    same = np.square(points[i] - others[j]).sum(axis=1) < SAME_POINT**2
    return i[same], j[same]
