"""Ranks within each case, and across cases."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from hedgerow.analysis.averages import nan_median
from hedgerow.analysis.comparing import LEVEL
from hedgerow.analysis.selection import CASE_KEYS, KEYS, Case, Source, select
from hedgerow.analysis.tables import tidy
from hedgerow.errors import InputError
from hedgerow.numerics.arrays import Array


def ranks(source: Source) -> pd.DataFrame:
    """Each strategy's rank in each case, by median final hypervolume (regret, with one objective); 1 is best.

    Every pair is compared on the seeds that both have ended, and a failed run counts as the worst; an imported
    strategy shares no seeds, so there each side has all of its own. Ties, and pairs with no seed in common, share
    their ranks. `entrants` counts the strategies with a finished run of the case; only they have rows.
    """
    pieces = (
        case.keys | {"strategy": case.strategies, "rank": _ranks(case), "entrants": len(case.strategies)}
        for case in select(source).cases
    )
    return tidy(pieces, [*KEYS, "rank", "entrants"])


def _ranks(case: Case) -> Array:
    losses = np.where(case.failed, np.inf, case.losses(case.final(case.score)))
    paired = case.paired[:, None] & case.paired
    shared = ~np.isnan(losses) | ~paired[..., None]  # [i, j]: the seeds on which i meets j
    medians = nan_median(np.where(shared, losses[:, None], np.nan))
    net_defeats = (medians > medians.T).sum(axis=1) - (medians < medians.T).sum(axis=1)
    return (len(losses) + 1 + net_defeats) / 2


def ranking(source: Source) -> pd.DataFrame:
    """One row per strategy, best first: mean rank, outright wins, cases entered and missed, CPU seconds per run, runs.

    A strategy takes the last rank in each case that it declined, failed or has not finished, so missing one never
    helps. One with no finished run at all has no rank.
    """
    selection = select(source)
    wide = ranks(selection).pivot(index=CASE_KEYS, columns="strategy", values="rank")
    seconds = selection.done.groupby("strategy")["cpu_seconds"]
    columns = {
        "mean_rank": wide.fillna(len(wide.columns)).mean(),
        "wins": (wide == 1).sum(),
        "cases": wide.count(),
        "cpu_seconds": seconds.mean(),
        "runs": seconds.size(),
    }
    counts = ["wins", "cases", "runs"]
    frame = pd.DataFrame({name: column.reindex(selection.strategies) for name, column in columns.items()})
    frame[counts] = frame[counts].fillna(0).astype(int)
    frame.insert(3, "missed", len(wide) - frame["cases"])
    frame = frame.sort_values(["mean_rank", "wins"], ascending=[True, False], kind="stable")
    return frame.rename_axis("strategy").reset_index()


class Friedman(NamedTuple):
    """The Friedman test over problems, and Nemenyi's critical difference (Demšar 2006)."""

    ranks: pd.DataFrame  # strategy and mean_rank, best first
    problems: list[str]  # those of the test, which all these strategies have finished
    statistic: float
    p_value: float
    critical_difference: float


def friedman(source: Source) -> Friedman | None:
    """On the problems that at least half of the strategies have finished, among those that finished all of them.

    So a strategy that declines or fails the hard problems leaves the test, and the problems stay in it. None without
    two such strategies and two such problems.
    """
    from scipy.special import chdtrc

    table = ranks(source)
    if table["batch_size"].nunique() > 1 or table["schedule"].nunique() > 1:
        raise InputError("the Friedman test needs independent cases; select one batch size and one schedule")
    wide = table.pivot(index="problem", columns="strategy", values="rank")
    wide = wide[wide.count(axis=1) >= max(2, len(wide.columns) / 2)].dropna(axis=1).rank(axis=1)
    n, k = wide.shape
    if n < 2 or k < 2:
        return None
    # Dividing by the ranks' own sum of squares corrects for ties.
    centred = wide.to_numpy() - (k + 1) / 2
    statistic = (k - 1) * (centred.sum(axis=0) ** 2).sum() / (centred**2).sum() if centred.any() else 0.0
    means = wide.mean().sort_values(kind="stable").rename("mean_rank").reset_index()
    difference = _range_quantile(k) * (k * (k + 1) / (12 * n)) ** 0.5
    return Friedman(means, list(wide.index), float(statistic), float(chdtrc(k - 1, statistic)), difference)


def _range_quantile(k: int) -> float:
    """The w that the range of k standard normals exceeds with probability LEVEL.

    P(range ≤ w) = k ∫ φ(z) (Φ(z + w) − Φ(z))^(k−1) dz. Importing scipy.stats for this would double a report's time.
    """
    from scipy.special import ndtr

    z, step = np.linspace(-8, 8, 161, retstep=True)
    weights = k * step * np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)
    widths = np.linspace(2, 9, 701)
    return float(np.interp(1 - LEVEL, (ndtr(z + widths[:, None]) - ndtr(z)) ** (k - 1) @ weights, widths))
