"""Where the finished runs ended."""

import json
from itertools import product
from numbers import Real

import numpy as np
import pandas as pd

from hedgerow.analysis.averages import nan_median
from hedgerow.analysis.pareto import final_front
from hedgerow.analysis.selection import KEYS, Selection, Source, require, select
from hedgerow.analysis.tables import tidy
from hedgerow.numerics.arrays import Array

MAD_SCALE = 1.4826  # makes the MAD of a normal sample estimate its standard deviation


def summary(source: Source, metric: str) -> pd.DataFrame:
    """The mean, sample deviation, median and scaled MAD of a numeric column of `runs`, or of an extra metric.

    `seeds` counts the runs that have a value.
    """
    selection = select(source)
    values = _by_run(selection, metric)
    pieces = []
    for case in selection.cases:
        cells = np.where(case.finished, values[case.runs], np.nan)
        present = ~np.isnan(cells).all(axis=1)
        cells = cells[present]
        n = (~np.isnan(cells)).sum(axis=1)
        mean, median = np.nansum(cells, axis=1) / n, nan_median(cells)
        squares = np.nansum((cells - mean[:, None]) ** 2, axis=1)
        pieces.append(
            case.keys
            | {"strategy": case.strategies[present], "seeds": n, "mean": mean, "median": median}
            | {"std": np.sqrt(squares / np.where(n > 1, n - 1, np.nan))}
            | {"mad": MAD_SCALE * nan_median(np.abs(cells - median[:, None]))}
        )
    return tidy(pieces, [*KEYS, "seeds", "mean", "std", "median", "mad"])


def extra_metrics(source: Source) -> pd.DataFrame:
    """What problems report beside their objectives: at each run's best point, or averaged over its final front.

    One row per run and metric, indexed like `runs`. One named like a numeric column of `runs` gains " (extra)".
    """
    selection = select(source)
    texts = selection.results.arrow["evaluations"]["metrics"]
    records = []
    for case in selection.cases if texts.null_count < len(texts) else []:
        for run in case.runs[case.finished]:
            rows = selection.tables.rows("evaluations", run)
            if texts.slice(rows[0], len(rows)).null_count < len(rows):
                for row in final_front(case, run):
                    metrics = json.loads(texts[row].as_py() or "{}")
                    records += [(run, name, value) for name, value in metrics.items() if isinstance(value, Real)]
    values = pd.DataFrame(records, columns=["run", "metric", "value"]).astype({"run": int, "value": float})
    values = values.groupby(["run", "metric"], sort=False)["value"].mean().reset_index("metric")
    values["metric"] = values["metric"].replace({name: f"{name} (extra)" for name in _numeric(selection)})
    return selection.done[["run_id", *KEYS, "seed"]].join(values, how="inner")


def published(source: Source) -> pd.DataFrame:
    """The study's published figures beside the same statistic of our runs.

    Ours is NaN until they finish, and for a method that the study lacks.
    """
    selection = select(source)
    ours: dict[str, dict[tuple[str, int, str, str], dict[str, float]]] = {}
    deselected = set(selection.tables.axes["strategy"]) - set(selection.strategies)
    records = []
    for figure in selection.results.study.published:
        if figure.problem not in selection.problems or figure.strategy in deselected:
            continue
        if figure.metric not in ours:
            known = figure.metric in _metrics(selection)
            ours[figure.metric] = summary(selection, figure.metric).set_index(KEYS).to_dict("index") if known else {}
        for q, schedule in product(selection.batch_sizes, selection.schedules):
            if figure.batch_size in (None, q):
                cell = ours[figure.metric].get((figure.problem, q, schedule, figure.strategy), {})
                spread = cell.get("mad" if figure.statistic == "median" else "std", np.nan)
                theirs = (figure.value, np.nan if figure.spread is None else figure.spread, figure.source)
                key = (figure.problem, q, schedule, figure.strategy, figure.metric, figure.statistic)
                records.append((*key, cell.get("seeds", 0), cell.get(figure.statistic, np.nan), spread, *theirs))
    columns = ["metric", "statistic", "seeds", "ours", "our_spread", "published", "published_spread", "source"]
    return pd.DataFrame(records, columns=[*KEYS, *columns])


def _numeric(selection: Selection) -> list[str]:
    return [field.name for field in selection.results.arrow["runs"].schema if field.type in ("double", "int64")]


def _metrics(selection: Selection) -> list[str]:
    return [*_numeric(selection), *extra_metrics(selection)["metric"].unique()]


def _by_run(selection: Selection, metric: str) -> Array:
    if metric in _numeric(selection):
        return selection.tables.column("runs", metric)
    extras = extra_metrics(selection)
    require("metric", metric, [*_numeric(selection), *extras["metric"].unique()])
    return extras["value"][extras["metric"] == metric].reindex(selection.results.runs.index).to_numpy()
