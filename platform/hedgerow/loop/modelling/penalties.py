"""Finds the values that a simulator returns for "invalid", such as 1e10. They are no measurements."""

import numpy as np
from numpy.typing import NDArray

from hedgerow.numerics.arrays import Array
from hedgerow.numerics.gp.categories import Categories

_STEP = 1e6  # times the range below it; no surrogate could resolve that range beside such a step
_STEP_TO_A_PLATEAU = 100  # where several points have nearly the same value on top
_STEEPEST_POWER = 4  # of the distance from an optimum, by which real values may grow


def penalties(x: Array, values: Array, categories: Categories) -> NDArray[np.bool_]:
    """Which of n values, at n × d points, lie on top of a cliff. NaN is passed over."""
    found = np.zeros(len(values), dtype=bool)
    while (top := _top_of_cliff(x, np.where(found, np.nan, values), categories)) is not None:
        found |= values >= top
    return found


def _top_of_cliff(x: Array, values: Array, categories: Categories) -> float | None:
    """A cliff is a step that dwarfs the range of the values below it, and exceeds that of those above."""
    values = values / 2  # so that differences cannot overflow
    levels = np.unique(values[~np.isnan(values)])
    if len(levels) < 3:
        return None
    steps, below, above = np.diff(levels), levels[:-1] - levels[0], levels[-1] - levels[1:]
    for i in np.flatnonzero((below > 0) & (steps / _STEP_TO_A_PLATEAU > below) & (steps > above))[::-1]:
        lower, upper = x[values <= levels[i]], x[values > levels[i]]
        is_plateau = i >= 2 and steps[i] / 10 > above[i] and (upper != upper[0]).any()
        needed = _STEP_TO_A_PLATEAU if is_plateau and not _differ_in_a_setting(lower, upper) else _STEP
        crowding = _crowding(x[values < levels[i]], x[values == levels[i]], x[values == levels[i + 1]], categories)
        if steps[i] / needed * crowding**_STEEPEST_POWER > below[i]:
            return float(2 * levels[i + 1])
    return None


def _differ_in_a_setting(lower: Array, upper: Array) -> bool:
    """Whether a variable with few levels tells two sets of points apart, as a dear material would."""
    return any(
        len(np.union1d(a, b)) <= (len(a) + len(b)) / 2 and not np.isin(a, b).any() for a, b in zip(lower.T, upper.T)
    )


def _crowding(lowest: Array, foot: Array, top: Array, categories: Categories) -> float:
    """How close the points at a step's foot are to lower ones, beside their distance from those at its top; at most 1.

    Results that crowd around an optimum have a tiny range too, so they need a greater step.
    """
    spacing = max(categories.distances(point, lowest).min() for point in foot)
    reach = min(categories.distances(point, np.vstack([lowest, foot])).min() for point in top)
    return 1.0 if spacing >= reach else spacing / reach
