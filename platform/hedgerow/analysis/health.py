"""What has run, and what went wrong."""

from collections import Counter

import numpy as np
import pandas as pd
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

    status = per_run("status")
    totals = ["fallbacks", "failed_evaluations", "beats_best"]
    piece = {
        "problem": np.array(selection.problems, object)[:, None, None, None],
        "batch_size": np.array(selection.batch_sizes, int)[:, None, None],
        "schedule": np.array(selection.schedules, object)[:, None],
        "strategy": np.array(selection.strategies, object),
        "planned": len(selection.seeds),
        **{word: (status == word).sum(axis=-1) for word in ("done", "partial", "failed")},
        "waiting": (grid < 0).sum(axis=-1),
        **{name: np.nansum(per_run(name).astype(float), axis=-1).astype(int) for name in totals},
    }
    frame = tidy([piece], list(piece))
    declined = [(each.problem, each.batch_size, each.strategy) for each in selection.results.study.declined]
    return (
        frame[~frame.set_index(["problem", "batch_size", "strategy"]).index.isin(declined)].reset_index(drop=True)
        if declined
        else frame
    )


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
