"""Any named number as a history over the rounds: a stored column, a user's own, an extra metric, or a derived score."""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from numbers import Real

import moocore
import numpy as np
import pandas as pd
import pyarrow as pa

from hedgerow.analysis import ceilings, recommending
from hedgerow.analysis.comparing import significance
from hedgerow.analysis.evaluations import counting
from hedgerow.analysis.selection import Case, Selection, Source, require, select
from hedgerow.analysis.tables import TableIndex
from hedgerow.numerics.arrays import Array, Indices


def _best_value(case: Case) -> Array:
    """With one objective, in the user's units and direction."""
    best = case.problem.best_front[0][0] if case.problem.best_front else np.nan
    return best + case.problem.space.signs[0] * case.history("regret")


_DERIVED: dict[str, Callable[[Case], Array]] = {
    "best_value": _best_value,
    "shortfall": ceilings.shortfall_so_far,
    "recommended_hypervolume": lambda case: recommending.history(case, "hypervolume"),
    "recommended_regret": lambda case: recommending.history(case, "regret"),
}


def history(case: Case, metric: str) -> Array:
    """S × N × R values, NaN where there are none.

    A number for each evaluation gives its value at the best point so far, or its mean over the front so far.
    A column that only `runs` has gives a value for the last round alone.
    """
    tables, rows = case.tables, case.round_rows
    if metric in _numeric(tables, "rounds"):
        return np.where(rows >= 0, _column(tables, "rounds", metric)[rows], np.nan)
    if metric in _numeric(tables, "runs"):
        values = np.full(rows.shape, np.nan)
        values[..., -1] = np.where(case.finished, _column(tables, "runs", metric)[case.runs], np.nan)
        return values
    if metric in _added(tables, "evaluations"):
        return _at_the_best(case, _column(tables, "evaluations", metric))
    if metric in _DERIVED:
        return _DERIVED[metric](case)
    key = "extra metric", metric, case.runs.shape, case.runs.tobytes()
    return tables.once(key, lambda: _at_the_best(case, reported(tables)[metric].to_numpy()))


def further_metrics(source: Source) -> list[str]:
    """Those that have a curve and are not Hedgerow's own: the problems' extra metrics, and the user's columns."""
    tables = select(source).tables
    return list(dict.fromkeys([*reported(tables), *_added(tables, "rounds"), *_added(tables, "evaluations")]))


def require_metric(selection: Selection, metric: str) -> None:
    if metric not in (columns := [*_numeric(selection.tables, "rounds"), *_numeric(selection.tables, "runs")]):
        require("metric", metric, {*columns, *_DERIVED, *further_metrics(selection)})


def with_metric(source: Source, metric: str) -> Selection:
    """The same selection, with the metric as a column of `rounds` and `runs` for its finished runs."""
    selection = select(source)
    require_metric(selection, metric)
    arrow = dict(selection.results.arrow)
    if not (lacking := [name for name in ("rounds", "runs") if metric not in _stored(arrow[name])]):
        return selection
    columns = {name: np.full(len(arrow[name]), np.nan) for name in ("rounds", "runs")}
    for case in selection.cases:
        values, rows = history(case, metric), case.round_rows
        columns["rounds"][rows[rows >= 0]] = values[rows >= 0]
        columns["runs"][case.runs[case.finished]] = values[case.finished, -1]
    for name in lacking:
        column = _column(selection.tables, name, metric) if metric in _added(selection.tables, name) else columns[name]
        others = arrow[name].select([each for each in arrow[name].column_names if each != metric])
        arrow[name] = others.append_column(metric, pa.array(column, from_pandas=True))
    return replace(selection, tables=TableIndex(replace(selection.results, arrow=arrow)))


def has_metric(case: Case, metric: str) -> bool:
    return not np.isnan(history(case, metric)[..., -1]).all()


def compare_metric(
    source: Source, baseline: str | Mapping[str, str], metric: str, *, higher_is_better: bool, checkpoints: int = 1
) -> pd.DataFrame:
    """The tests of `significance`, on any metric, for the problems that have it. A run without a value is the worst."""
    selection = with_metric(source, metric)
    problems = [case.problem.label for case in selection.cases if has_metric(case, metric)]
    gains = selection.tables.column("rounds", metric).astype(float) * (1 if higher_is_better else -1)
    rounds = selection.results.arrow["rounds"].drop_columns(["hypervolume", "regret"])  # what tests read
    rounds = rounds.append_column("hypervolume", [gains]).append_column("regret", [-gains])
    tables = TableIndex(replace(selection.results, arrow=selection.results.arrow | {"rounds": rounds}))
    return significance(select(replace(selection, tables=tables), problem=problems), baseline, checkpoints)


def _stored(table: pa.Table) -> list[str]:
    return [field.name for field in table.schema if field.type in (pa.float64(), pa.int64())]


def _added(tables: TableIndex, table: str) -> list[str]:
    """The numeric columns that a user has added to the DataFrame, which exists only once it has been asked for."""
    if (frame := vars(tables.results).get(table)) is None:
        return []
    stored = tables.results.arrow[table].column_names
    return [name for name, kind in frame.dtypes.items() if kind.kind in "biuf" and name not in stored]


def _numeric(tables: TableIndex, table: str) -> list[str]:
    return [*_stored(tables.results.arrow[table]), *_added(tables, table)]


def _column(tables: TableIndex, table: str, name: str) -> Array:
    """A user's column goes by its index, since the frame may have been sorted or cut in place."""
    if name not in _added(tables, table):
        return tables.column(table, name)
    column = getattr(tables.results, table)[name].reindex(range(len(tables.results.arrow[table])))
    return column.to_numpy(float, na_value=np.nan)


def reported(tables: TableIndex) -> pd.DataFrame:
    """The numbers among the extra metrics, with a row for each evaluation. A name that is taken gains " (extra)"."""

    def read() -> pd.DataFrame:
        arrow = tables.results.arrow
        texts, taken = arrow["evaluations"]["metrics"], [*_stored(arrow["rounds"]), *_stored(arrow["runs"]), *_DERIVED]
        numbers = [
            {name: value for name, value in json.loads(text).items() if isinstance(value, Real)}
            for text in texts.drop_null().to_pylist()
        ]
        frame = pd.DataFrame(numbers, np.flatnonzero(texts.is_valid().to_numpy()), dtype=float)
        return frame.reindex(range(len(texts))).rename(columns={name: f"{name} (extra)" for name in taken})

    return tables.once(("extra metrics",), read)


def _at_the_best(case: Case, per_evaluation: Array) -> Array:
    values = np.full(case.round_rows.shape, np.nan)
    for strategy, seed in np.argwhere(case.finished):
        run = case.runs[strategy, seed]
        if not np.isnan(per_evaluation[case.tables.rows("evaluations", run)]).all():
            for rounds, front in _fronts(case, run):
                known = per_evaluation[front][~np.isnan(per_evaluation[front])]
                values[strategy, seed, rounds] = known.mean() if len(known) else np.nan
    return values


def _fronts(case: Case, run: int) -> Iterator[tuple[slice, Indices]]:
    """Each front in turn, as rows of `evaluations`, with the rounds from its first on. Of equals, the first counts."""
    rows, values = counting(case.tables, case.problem, run)
    rounds, front = case.tables.column("evaluations", "round")[rows], np.empty(0, np.intp)
    for now in np.unique(rounds[~np.isnan(values[:, 0])]):
        rivals = np.append(front, np.flatnonzero((rounds == now) & ~np.isnan(values[:, 0])))
        front = rivals[[values[rivals].argmin()] if values.shape[1] == 1 else moocore.is_nondominated(values[rivals])]
        yield slice(now, None), rows[front]
