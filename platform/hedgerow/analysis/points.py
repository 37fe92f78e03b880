"""The points that runs evaluated, as their user would write them."""

import json
from typing import Any

import moocore
import numpy as np
import pandas as pd

from hedgerow.analysis.selection import KEYS, Selection, Source, select
from hedgerow.errors import InputError
from hedgerow.numerics.arrays import Array, Indices


def designs(source: Source, best: bool = True, top: int = 10) -> pd.DataFrame:
    """The best feasible designs of each problem over all selected runs, finished or not; or else every evaluation.

    The best are those that no other dominates, in the order of the first objective; with one objective, the `top`
    ones and any that tie with them. One that several runs evaluated is listed once. Imported results that lack their
    inputs are no designs, and so never among the best.

    Variables, objectives, outcomes and extra metrics have a column each, in the user's names, types and directions,
    and empty for other problems. Where such a name is also one of ours, as `seed` may be, ours becomes `run.seed`.
    """
    if top < 1:
        raise InputError(f"`top` is at least 1, not {top}")
    selection = select(source)
    parts = [_of_problem(select(selection, problem=label), best, top) for label in selection.problems]
    if not parts:
        return pd.DataFrame(columns=[*KEYS, "seed", "round"])
    ours, theirs = (_stacked(list(frames)) for frames in zip(*parts))
    return pd.concat([ours.rename(columns=lambda name: f"run.{name}" if name in theirs else name), theirs], axis=1)


def _of_problem(selection: Selection, best: bool, top: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Our columns, which say where each design is from, and the user's."""
    tables, space = selection.tables, selection.results.problems[selection.problems[0]].space
    rows, runs = tables.rows_of("evaluations", selection.started)
    values = tables.vectors("evaluations", "f", rows, len(space.objectives))
    counted = tables.feasible(rows)
    if best:
        first_input = tables.vectors("evaluations", "x", rows[counted], len(space.variables))[:, 0]
        places = np.flatnonzero(counted)[~np.isnan(first_input)]
        places = places[_best(values[places] * space.signs)]
        x = tables.vectors("evaluations", "x", rows[places], len(space.variables))
        places = places[~pd.DataFrame(np.hstack([x, values[places]])).duplicated().to_numpy()]
        if len(space.objectives) == 1 and len(places) > top:
            losses = values[places, 0] * space.signs[0]
            places = places[losses <= losses[top - 1]]
        runs, rows, values = runs[places], rows[places], values[places]
    ours: dict[str, Any] = {name: tables.column("runs", name)[runs] for name in (*KEYS, "seed")}
    ours["round"] = tables.column("evaluations", "round")[rows]
    if not best:
        ours |= {"failed": tables.column("evaluations", "failed")[rows], "feasible": counted}
    x = tables.vectors("evaluations", "x", rows, len(space.variables))
    known = np.flatnonzero(~np.isnan(x[:, 0]))
    theirs = space.frame(x[known])
    if len(known) < len(x):
        theirs = _with_gaps(theirs).set_axis(known).reindex(range(len(x)))
    measured = dict(zip(space.objectives, values.T))
    if space.outcomes:
        measured |= dict(zip(space.outcomes, tables.vectors("evaluations", "outcomes", rows, len(space.outcomes)).T))
    extras = _extra_metrics(selection, rows)
    for name, column in [*measured.items(), *((name, extras[name]) for name in extras if name not in measured)]:
        theirs[f"{name} (measured)" if name in space.variables else name] = column
    return pd.DataFrame(ours), theirs


def _best(values: Array) -> Indices:
    """Of n × M minimised values: those on the front, ties included, or all if M is 1. Sorted by objective."""
    places = np.arange(len(values))
    if values.shape[1] > 1 and len(values):
        places = places[moocore.is_nondominated(values, keep_weakly=True)]
    return places[np.lexsort(values[places].T[::-1])]


def _extra_metrics(selection: Selection, rows: Indices) -> pd.DataFrame:
    texts = selection.results.arrow["evaluations"]["metrics"]
    if texts.null_count == len(texts):
        return pd.DataFrame()
    return pd.DataFrame([json.loads(text or "{}") for text in texts.take(rows).to_pylist()])


def _stacked(frames: list[pd.DataFrame]) -> pd.DataFrame:
    filled = [frame for frame in frames if len(frame)] or frames[:1]
    alike = all(frame.columns.equals(filled[0].columns) for frame in filled)
    return pd.concat(filled if alike else map(_with_gaps, filled), ignore_index=True)


def _with_gaps(frame: pd.DataFrame) -> pd.DataFrame:
    """In types that keep whole numbers whole beside missing ones."""
    return frame.astype({name: "Int64" for name, kind in frame.dtypes.items() if kind == np.int64})
