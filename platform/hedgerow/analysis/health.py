"""What has run, and what went wrong."""

from collections import Counter

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from hedgerow.analysis.selection import KEYS, Source, select
from hedgerow.analysis.tables import tidy
from hedgerow.errors import cause_of


def progress(source: Source) -> pd.DataFrame:
    """Runs by status for each case and strategy that is planned, with fallbacks, failed evaluations and runs that beat
    the best known front."""
    selection = select(source)
    grid, tables = selection.grid, selection.tables

    def per_run(column: str) -> np.ndarray:
        return np.append(tables.column("runs", column), 0)[grid]  # run -1 reads the 0

    status, planned = per_run("status"), selection.planned
    totals = ["fallbacks", "failed_evaluations", "beats_best"]
    piece = {
        "problem": np.array(selection.problems, object)[:, None, None, None],
        "batch_size": np.array(selection.batch_sizes, int)[:, None, None],
        "schedule": np.array(selection.schedules, object)[:, None],
        "strategy": np.array(selection.strategies, object),
        "planned": planned.sum(axis=-1),
        **{word: (status == word).sum(axis=-1) for word in ("done", "partial", "failed")},
        "waiting": (planned & (grid < 0)).sum(axis=-1),
        **{name: np.nansum(per_run(name).astype(float), axis=-1).astype(int) for name in totals},
    }
    frame = tidy([piece], list(piece))
    return frame[frame["planned"] > 0].reset_index(drop=True)


def fallbacks(source: Source) -> pd.DataFrame:
    """How often each strategy fell back for each reason, and in how many runs."""
    selection = select(source)
    records = []
    for strategy, runs in selection.runs[selection.runs["fallbacks"] > 0].groupby("strategy", sort=False):
        rounds = selection.tables.slices("rounds", runs.index, ["run_id", "fallbacks"]).combine_chunks()
        reasons = pc.list_flatten(rounds["fallbacks"]).to_pylist()
        owners = rounds["run_id"].take(pc.list_parent_indices(rounds["fallbacks"])).to_pylist()
        affected = Counter(reason for reason, _ in set(zip(reasons, owners)))
        records += [(strategy, reason, count, affected[reason]) for reason, count in Counter(reasons).most_common()]
    return pd.DataFrame(records, columns=["strategy", "reason", "count", "runs"])


def failures(source: Source) -> pd.DataFrame:
    """The failed runs, with the message of each one's exception as its `cause`."""
    runs = select(source).runs
    failed = runs.loc[runs["status"] == "failed", ["run_id", *KEYS, "seed", "evaluations", "error"]]
    failed = failed.fillna({"error": ""})
    return failed.assign(cause=[cause_of(error) for error in failed["error"]])


def failed_evaluations(source: Source) -> pd.DataFrame:
    """How many evaluations of each problem failed for each cause, with the first one's `inputs` and `error`."""
    selection = select(source)
    records = []
    for label, runs in selection.runs[selection.runs["failed_evaluations"] > 0].groupby("problem", sort=False):
        rows = selection.tables.slices("evaluations", runs.index, ["x", "error"]).drop_null()
        space = selection.results.problems[str(label)].space
        for cause, count, first in _by_cause(rows["error"].to_pylist()):
            inputs = space.named(rows["x"][first].as_py())
            records.append((label, cause, count, inputs, rows["error"][first].as_py()))
    return pd.DataFrame(records, columns=["problem", "cause", "count", "inputs", "error"])


def failed_members(source: Source) -> pd.DataFrame:
    """In how many rounds each member of a portfolio raised for each cause, with the first traceback as `error`."""
    selection = select(source)
    errors = pc.struct_field(pc.list_flatten(selection.results.arrow["rounds"]["members"]), "error")
    records = []
    for strategy, runs in selection.runs.groupby("strategy", sort=False) if errors.null_count < len(errors) else []:
        reports = pc.list_flatten(selection.tables.slices("rounds", runs.index, ["members"])["members"])
        raised = pa.table({name: pc.struct_field(reports, name) for name in ("member", "error")}).drop_null()
        for member, own in raised.to_pandas().groupby("member", sort=False)["error"]:
            records += [(strategy, member, cause, n, own.iloc[first]) for cause, n, first in _by_cause(own.tolist())]
    return pd.DataFrame(records, columns=["strategy", "member", "cause", "count", "error"])


def _by_cause(errors: list[str]) -> list[tuple[str, int, int]]:
    """Each cause, its count and the place of its first error; the commonest first."""
    cause = {error: cause_of(error) for error in set(errors)}
    causes = [cause[error] for error in errors]
    first = {name: place for place, name in reversed(list(enumerate(causes)))}
    return [(name, count, first[name]) for name, count in Counter(causes).most_common()]
