"""What runs cost."""

import pandas as pd

from hedgerow.analysis.selection import KEYS, Source, select

SETUP = ["hardware", "parallelism", "engine"]
SECONDS = ["cpu_seconds", "wall_seconds", "fit_seconds", "propose_seconds", "evaluate_seconds"]


def runtime(source: Source) -> pd.DataFrame:
    """Mean seconds per finished run, and the mean quality that they bought.

    Runs on unlike hardware, parallelism or engines never share a row.
    """
    groups = select(source).done.fillna(dict.fromkeys(SETUP, "unknown")).groupby([*SETUP, *KEYS], sort=False)
    return groups[[*SECONDS, "log_hv_gap", "regret"]].mean().assign(runs=groups.size()).reset_index()
