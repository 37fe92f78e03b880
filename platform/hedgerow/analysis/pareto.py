"""The fronts that runs found, in the user's units and directions."""

from collections.abc import Iterator, Sequence
from typing import Any

import moocore
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hedgerow.analysis.evaluations import counting
from hedgerow.analysis.selection import KEYS, Case, Source, require, select
from hedgerow.analysis.tables import tidy
from hedgerow.errors import InputError
from hedgerow.numerics.arrays import Array, Indices

_BLOCK = 256


def fronts(source: Source, observed: bool = False, unfinished: bool = False, infeasible: bool = False) -> pd.DataFrame:
    """Every point that was ever on its run's front, by its true `values` or by the observed ones.

    It is on the front from round `entered` until just before round `left`, which is infinite for the final front.
    `x` and `values` hold arrays. Only feasible points make a front; with `infeasible`, the others are listed too, for
    as long as no feasible point dominates them.
    """
    selection = select(source)
    tables = selection.tables

    def pieces() -> Iterator[dict[str, Any]]:
        for run in selection.started:
            if unfinished or tables.done[run]:
                keys = {name: tables.column("runs", name)[run] for name in (*KEYS, "seed")}
                space = selection.results.problems[keys["problem"]].space
                rows = tables.rows("evaluations", run)
                values = tables.vectors("evaluations", "y" if observed else "f", rows, len(space.objectives))
                usable = np.isfinite(values).all(axis=1) & (infeasible | tables.feasible(rows))
                rows, values, feasible = rows[usable], values[usable], tables.feasible(rows[usable])
                entered = tables.column("evaluations", "round")[rows]
                left = _dominated_in(values * space.signs, entered, feasible)
                kept = left > entered
                x = tables.vectors("evaluations", "x", rows[kept], len(space.variables))
                vectors = {"x": np.fromiter(x, object), "values": np.fromiter(values[kept], object)}
                yield keys | vectors | {"entered": entered[kept], "left": left[kept], "feasible": feasible[kept]}

    return tidy(pieces(), [*KEYS, "seed", "entered", "left", "feasible", "x", "values"])


def _dominated_in(values: Array, rounds: Indices, feasible: NDArray[np.bool_]) -> Array:
    """The first round by which each of n × M values is dominated by a feasible one, if that follows the value's own.

    Each block of rows meets only the survivors of those before it, so long runs cost n × the front's size.
    """
    left = np.full(len(values), np.inf)
    for start in range(0, len(values), _BLOCK):
        end = min(start + _BLOCK, len(values))
        rivals = np.flatnonzero(np.isinf(left[:end]))
        earlier, block = rivals[rivals < start], np.arange(start, end)
        for winners, losers in ((rivals[feasible[rivals]], block), (block[feasible[block]], earlier)):
            covers, differs = np.ones((len(winners), len(losers)), bool), np.zeros((len(winners), len(losers)), bool)
            for column in values.T:
                covers &= column[winners, None] <= column[losers]
                differs |= column[winners, None] < column[losers]
            left[losers] = np.where(covers & differs, rounds[winners, None], np.inf).min(axis=0, initial=np.inf)
    return left


def _minimized(case: Case, run: int) -> tuple[Indices, Array]:
    """A run's feasible rows of `evaluations`, and their true values."""
    rows, values = counting(case.tables, case.problem, run)
    usable = np.isfinite(values).all(axis=1)
    return rows[usable], values[usable]


def final_front(case: Case, run: int) -> Indices:
    """The rows of `evaluations` on a run's final front. Of equal values, the first counts."""
    rows, values = _minimized(case, run)
    if len(rows) == 0:
        return rows
    return rows[[values.argmin()] if values.shape[1] == 1 else moocore.is_nondominated(values)]


def attainment(
    source: Source, objectives: Sequence[str] | None = None, percentiles: Sequence[float] = (25, 50, 75)
) -> pd.DataFrame:
    """The corners of the staircases that at least `percentile` % of a strategy's seeds reached.

    `first` and `second` are the two `objectives`, by default each problem's first two. Corners run from the best
    `first` to the best `second`.
    """

    def pieces() -> Iterator[dict[str, Any]]:
        for case in select(source).cases:
            names, signs = list(case.problem.space.objectives), case.problem.space.signs
            if len(names) == 1:
                continue
            for name in objectives or ():
                require("objective", name, names)
            pair = [names.index(name) for name in objectives or names[:2]]
            for strategy, runs in zip(case.strategies, case.runs):
                rows, owners = case.tables.rows_of("evaluations", runs[runs >= 0])
                values = (case.tables.vectors("evaluations", "f", rows, len(names)) * signs)[:, pair]
                usable = case.tables.feasible(rows)
                sets = [values[usable & (owners == run)] for run in runs[runs >= 0]]
                keys = case.keys | {"strategy": strategy, "seeds": len(sets)}
                for percentile, corners in zip(percentiles, _staircases(sets, percentiles)):
                    first, second = (corners * signs[pair]).T
                    yield keys | {"percentile": percentile, "first": first, "second": second}

    if objectives is not None and len(objectives) != 2:
        raise InputError("an attainment surface takes two objectives")
    return tidy(pieces(), [*KEYS, "seeds", "percentile", "first", "second"])


def _staircases(sets: list[Array], percentiles: Sequence[float]) -> list[Array]:
    """moocore does not see empty sets, and rounds percentiles its own way, so levels are counted here."""
    counts = [max(1, int(np.ceil(percentile * len(sets) / 100 - 1e-9))) for percentile in percentiles]
    sets = [values[moocore.is_nondominated(values)] for values in sets if len(values)]
    levels = sorted({count for count in counts if count <= len(sets)})
    found = {}
    if levels:
        labels = np.repeat(np.arange(1, len(sets) + 1), [len(values) for values in sets])
        shares = [100 * (level - 0.5) / len(sets) for level in levels]
        corners = moocore.eaf(np.vstack(sets), labels, percentiles=shares)
        corners = corners[np.argsort(corners[:, 0])]
        found = {level: corners[np.isclose(corners[:, 2], share), :2] for level, share in zip(levels, shares)}
    return [found.get(count, np.empty((0, 2))) for count in counts]
