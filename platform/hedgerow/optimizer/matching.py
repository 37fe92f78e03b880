"""Which told rows are news, and which pending points they answer."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from hedgerow.domain.space import Space
from hedgerow.loop.state import ROUNDING
from hedgerow.numerics.arrays import Array, Indices

_COARSEST = 0.15  # of a range; a larger difference is another setting, however round it is
_HABIT = 4  # values that show how a user rounds


def answered(points: Array, pending: Array, space: Space, recent: Array) -> Indices:
    """For each of n native points, the row of the pending ones (in the unit cube) that it answers, or −1.

    A setting may differ by 1% of its range, or by what rounding explains: among values such as 35, 60 and 45, a 60 may
    answer 57.5 to 62.5. A few values may be rounder than their step by chance, so the pairs come first that the step of
    the `recent` points explains too. A legal level of a discrete variable is another setting unless that step says so.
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
        step_needed = 2 * (1 - 1e-9) * np.abs(values[:, None] - asked[open_rows, j])
        history = np.append(values, recent[:, j])
        is_rounded = (step_needed <= _step(values)) & (moved <= _COARSEST)
        is_habit = step_needed <= (_step(history) or np.inf)
        fits = (moved <= ROUNDING) | is_rounded
        if j in space.domain.discrete:
            is_level = np.isclose(space.to_native(unit)[:, j], values)[:, None]
            may_round = len(history) >= _HABIT and not space.domain.categorical[j]
            fits &= (moved < 1e-9) | ~is_level | (is_rounded & is_habit & may_round)
        distances += np.where(fits, moved + ~is_habit, np.inf)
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
    absent: int = 0  # observations whose values a whole sheet no longer has


def changes(x: Array, values: Array, known_x: Array, known_values: Array, is_table: bool) -> Changes:
    """Compare told rows (native x, and values with NaN where they are missing) with the observations.

    A row completes an observation at its point that lacks values and agrees on the rest. A table may also be a sheet
    that has been told before. Each of its rows then counts once, and one whose values were edited is a correction.
    """
    if not is_table and not np.isnan(known_values).any():  # there is nothing to complete
        return Changes(list(range(len(x))), {})
    if is_table:  # a spreadsheet may have saved fewer digits since
        found = _compare(x, values, _with_digits_of(x, known_x), _with_digits_of(values, known_values), True)
        if found[1]:
            return found[0]
    return _compare(x, values, known_x, known_values, is_table)[0]


def _compare(x: Array, values: Array, known_x: Array, known_values: Array, is_table: bool) -> tuple[Changes, bool]:
    """The changes, and whether the rows are the whole sheet."""
    at_point = defaultdict(list)  # the observations that no told row has claimed yet
    for row, point in enumerate(known_x.tolist()):
        at_point[_key(point)].append(row)
    rows = {row: at_point[_key(point)] for row, point in enumerate(x.tolist())}
    told_again = sum(min(count, len(at_point[key])) for key, count in Counter(map(_key, x.tolist())).items())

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
    # The sheet itself has most observed points, and some of their values. In any other table they are replicates.
    if not unchanged or 2 * told_again <= len(known_x):
        return Changes(list(rows), completed), False
    corrected = claim(lambda new, old: not np.isnan(new).all())
    claim(lambda new, old: True)  # a result that was wiped out does not make its point pending
    absent = len(known_x) - len(unchanged) - len(completed) - len(corrected)
    return Changes(list(rows), completed | corrected, len(corrected), absent), True


def _with_digits_of(told: Array, known: Array) -> Array:
    """Each known column, rounded to the fewest decimals that hold the told one."""
    rounded = known.copy()
    for j, column in enumerate(told.T):
        decimals = next((k for k in range(12) if _same(column, column.round(k)).all()), None)
        rounded[:, j] = known[:, j] if decimals is None else known[:, j].round(decimals)
    return rounded


def _key(point: list[float]) -> tuple[str, ...]:
    """A spreadsheet keeps 15 digits, and pandas' parser may change the last."""
    return tuple(f"{value + 0.0:.12g}" for value in point)


def _same(new: Array, old: Array) -> Any:
    return np.isclose(new, old, rtol=1e-12, atol=0, equal_nan=True)


def _adds_to(new: Array, old: Array) -> bool:
    missing = np.isnan(old)
    return bool(_same(new, old)[~missing].all() and np.isfinite(new[missing]).any())
