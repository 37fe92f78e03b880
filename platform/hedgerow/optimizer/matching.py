"""Which told rows are news, and which pending points they answer."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from hedgerow.domain.space import Space
from hedgerow.loop.state import ROUNDING
from hedgerow.numerics.arrays import Array, Indices

_COARSEST = 0.15  # of a range; a larger difference is another setting, however round it is


def answered(points: Array, pending: Array, space: Space, recent: Array) -> Indices:
    """For each of n native points, the row of the pending ones (in the unit cube) that it answers, or −1.

    A setting may differ by 1% of its range, or by what rounding to the step of its column can explain. A few values
    may be rounder than their step by chance, so pairs come first that the step of the `recent` points explains too.
    """
    answers = np.full(len(points), -1)
    asked, exact = space.to_native(pending), defaultdict(list)
    for row, point in enumerate(asked.tolist()):
        exact[tuple(point)].append(row)
    for row, point in enumerate(points.tolist()):
        answers[row] = exact[tuple(point)].pop(0) if exact[tuple(point)] else -1
    told, open_rows = np.flatnonzero(answers < 0), np.setdiff1d(np.arange(len(pending)), answers)
    if not len(told) or not len(open_rows):
        return answers

    from scipy.optimize import linear_sum_assignment

    unit, distances = space.to_unit(points[told]), np.zeros((len(told), len(open_rows)))
    for j in range(points.shape[1]):  # column by column, to keep to n × p memory
        moved, values = np.abs(unit[:, j, None] - pending[open_rows, j]), points[told, j]
        least_step = 2 * (1 - 1e-9) * np.abs(values[:, None] - asked[open_rows, j])
        fits = (moved <= ROUNDING) | ((least_step <= _step(values)) & (moved <= _COARSEST))
        unusual = least_step > (_step(np.append(values, recent[:, j])) or np.inf)
        distances += np.where(moved < 1e-12 if space.domain.categorical[j] else fits, moved + unusual, np.inf)
    worst = 2 * points.shape[1] * len(told) + 1  # so that as many as possible are paired
    rows, columns = linear_sum_assignment(np.minimum(distances, worst))
    paired = np.isfinite(distances[rows, columns])
    answers[told[rows[paired]]] = open_rows[columns[paired]]
    return answers


def _step(values: Array) -> float:
    """The largest round number (1, 2, 2.5 or 5 times a power of ten) of which all values are multiples, or 0."""
    if not (largest := np.abs(values).max()):
        return np.inf
    for power in np.floor(np.log10(largest)) - np.arange(7):
        for step in np.array([5, 2.5, 2, 1]) * 10**power:
            if np.allclose(values / step, np.round(values / step), rtol=0, atol=1e-6):
                return float(step)
    return 0.0


@dataclass
class Changes:
    """What told rows mean for the observations."""

    new: list[int]  # told rows
    replacing: dict[int, int]  # by observation, the told row that completes or corrects it
    corrected: int = 0  # how many of those change a value


def changes(x: Array, values: Array, known_x: Array, known_values: Array, is_table: bool) -> Changes:
    """Compare told rows (native x, and values with NaN where they are missing) with the observations.

    A row completes an observation at its point that lacks values and agrees on the rest. A table may also be a sheet
    that has been told before. Each of its rows then counts once, and one whose values were edited is a correction.
    """
    at_point = defaultdict(list)  # the observations that no told row has claimed yet
    for row, point in enumerate(known_x.tolist()):
        at_point[_key(point)].append(row)
    rows = {row: at_point[_key(point)] for row, point in enumerate(x.tolist())}

    def claim(fits: Callable[[Array, Array], Any]) -> dict[int, int]:
        """Pair told rows with observations at their point, one to one, where the two values fit."""
        pairs = {}
        for row, rivals in list(rows.items()):
            if (old := next((old for old in rivals if fits(values[row], known_values[old])), None)) is not None:
                pairs[old] = row
                rivals.remove(old)
                del rows[row]
        return pairs

    unchanged = claim(lambda new, old: _same(new, old).all()) if is_table else {}
    completed = claim(_adds_to)
    # Only a table that repeats most observations is the sheet itself. In any other, a known point is a replicate.
    is_whole_sheet = 2 * (len(unchanged) + len(completed)) > len(known_x) and len(unchanged) > 0
    corrected = claim(lambda new, old: not np.isnan(new).all()) if is_whole_sheet else {}
    return Changes(list(rows), completed | corrected, len(corrected))


def _key(point: list[float]) -> tuple[str, ...]:
    """A spreadsheet keeps 15 digits, and pandas' parser may change the last."""
    return tuple(f"{value + 0.0:.12g}" for value in point)


def _same(new: Array, old: Array) -> Any:
    return np.isclose(new, old, rtol=1e-12, atol=0, equal_nan=True)


def _adds_to(new: Array, old: Array) -> bool:
    missing = np.isnan(old)
    return bool(_same(new, old)[~missing].all() and np.isfinite(new[missing]).any())
