"""What runs cost."""

import numpy as np
import pandas as pd

from hedgerow.analysis.selection import KEYS, Source, select
from hedgerow.analysis.targets import TARGETS, evaluations_to_target

SETUP = ["hardware", "parallelism", "engine"]
SECONDS = ["cpu_seconds", "wall_seconds", "fit_seconds", "propose_seconds", "evaluate_seconds"]


def runtime(source: Source) -> pd.DataFrame:
    """Mean seconds per finished run, and the mean quality that they bought: NaN if a run has no score.

    Runs on unlike hardware, parallelism or engines never share a row. Imported runs were not timed here, and have none.
    """
    groups = (
        select(source)
        .done.dropna(subset="cpu_seconds")
        .fillna(dict.fromkeys(SETUP, "unknown"))
        .groupby([*SETUP, *KEYS], sort=False)
    )
    return groups[[*SECONDS, "log_hv_gap", "regret"]].mean(skipna=False).assign(runs=groups.size()).reset_index()


def time_to_target(source: Source, target: float | None = None) -> pd.DataFrame:
    """The median `time` and `evaluations` to a target, and the mean `busy_share` of the workers, given a clock.

    The target is as in `evaluations_to_target`. By default it is, for each problem, the hardest that some strategy's
    median run reaches at every batch size and schedule. Of so many `seeds`, `reached` got there; the others, failed
    ones included, count as taking for ever.
    """
    selection = select(source)
    runs = selection.runs[[*KEYS, "seed", "run_id", "clock", "busy_share"]]
    runs = runs[runs.groupby(KEYS)["clock"].transform("max") > 0].drop(columns="clock")
    needed = evaluations_to_target(selection, TARGETS if target is None else target)
    needed = needed.astype(runs.dtypes[[*KEYS, "seed"]].to_dict()).merge(runs)
    if target is None:
        needed = needed[needed["target"] == needed["problem"].map(_hardest_in_reach(needed))]
    rounds = selection.tables.slices("rounds", runs.index, ["run_id", "evaluations", "clock"]).to_pandas()
    needed = needed.merge(rounds.astype({"evaluations": float}), how="left").fillna({"clock": np.inf})
    groups = needed.assign(reached=np.isfinite(needed["clock"])).groupby([*KEYS, "target", "gap"], sort=False)
    return groups.agg(
        seeds=("seed", "size"),
        reached=("reached", "sum"),
        time=("clock", "median"),
        evaluations=("evaluations", "median"),
        busy_share=("busy_share", "mean"),
    ).reset_index()


def _hardest_in_reach(needed: pd.DataFrame) -> dict[str, float]:
    """By problem; the easiest target where none is in reach."""
    medians = needed.groupby([*KEYS, "target"])["evaluations"].median()
    slowest = medians.groupby(["problem", "strategy", "target"]).max().reset_index()
    hardest = slowest[np.isfinite(slowest["evaluations"])].groupby("problem")["target"].min().to_dict()
    return {label: hardest.get(label, max(TARGETS)) for label in needed["problem"].unique()}
