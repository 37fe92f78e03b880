"""Where the finished runs ended."""

from itertools import product

import numpy as np
import pandas as pd

from hedgerow.analysis.averages import nan_median
from hedgerow.analysis.metrics import history, reported, require_metric
from hedgerow.analysis.selection import KEYS, Case, Source, select
from hedgerow.analysis.tables import tidy
from hedgerow.errors import InputError
from hedgerow.numerics.arrays import Array

MAD_SCALE = 1.4826  # makes the MAD of a normal sample estimate its standard deviation


def summary(source: Source, metric: str) -> pd.DataFrame:
    """The mean, sample deviation, median and scaled MAD of a column of `runs`, or of any metric that has a curve.

    `seeds` counts the runs that have a value.
    """
    selection = select(source)
    require_metric(selection, metric)
    pieces = []
    for case in selection.cases:
        cells = _final(case, metric)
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


def final_values(source: Source, metric: str) -> pd.DataFrame:
    """The `value` of a metric, as in `summary`, for each finished run that has one. Indexed like `runs`."""
    selection = select(source)
    require_metric(selection, metric)
    values = np.full(len(selection.tables.done), np.nan)
    for case in selection.cases:
        values[case.runs[case.finished]] = _final(case, metric)[case.finished]
    runs = np.flatnonzero(~np.isnan(values))
    keys = {name: selection.tables.column("runs", name)[runs] for name in ("run_id", *KEYS, "seed")}
    return pd.DataFrame(keys | {"metric": metric, "value": values[runs]}, runs)


def extra_metrics(source: Source) -> pd.DataFrame:
    """The `final_values` of all that problems report beside their objectives.

    Each is taken at a run's best point, or averaged over its final front.
    """
    selection = select(source)
    frames = [final_values(selection, metric) for metric in reported(selection.tables)]
    return pd.concat(frames or [final_values(selection, "regret")[:0]]).sort_index(kind="stable")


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
            try:
                ours[figure.metric] = summary(selection, figure.metric).set_index(KEYS).to_dict("index")
            except InputError:  # an extra metric that no run has reported yet
                ours[figure.metric] = {}
        for q, schedule in product(selection.batch_sizes, selection.schedules):
            if figure.batch_size in (None, q):
                cell = ours[figure.metric].get((figure.problem, q, schedule, figure.strategy), {})
                spread = cell.get("mad" if figure.statistic == "median" else "std", np.nan)
                theirs = (figure.value, np.nan if figure.spread is None else figure.spread, figure.source)
                key = (figure.problem, q, schedule, figure.strategy, figure.metric, figure.statistic)
                records.append((*key, cell.get("seeds", 0), cell.get(figure.statistic, np.nan), spread, *theirs))
    columns = ["metric", "statistic", "seeds", "ours", "our_spread", "published", "published_spread", "source"]
    return pd.DataFrame(records, columns=[*KEYS, *columns])


def _final(case: Case, metric: str) -> Array:
    """S × N. A column of `runs` comes first, since that of `rounds` may hold only each round's part."""
    schema = case.tables.results.arrow["runs"].schema
    is_stored = metric in schema.names and schema.field(metric).type in ("double", "int64")
    return case.final(metric) if is_stored else history(case, metric)[..., -1]
