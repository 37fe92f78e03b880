"""The best that a number of points can do, and how far strategies stay below it."""

from functools import lru_cache

import numpy as np
import pandas as pd

from hedgerow.analysis.averages import nan_median
from hedgerow.analysis.selection import CASE_KEYS, KEYS, Case, Source, require, select
from hedgerow.analysis.tables import tidy
from hedgerow.numerics.arrays import Array
from hedgerow.store.results import ProblemInfo


def ceiling(problem: ProblemInfo, points: int) -> Array:
    """The hypervolume of the best 0, 1, … `points` points of the best front, taken greedily.

    It is NaN without a best front, and where the hypervolume is missing or only estimated.
    """
    signs = problem.space.signs
    if not problem.best_front or problem.reference is None or len(signs) == 1 or problem.hypervolume_approximate:
        return np.full(points + 1, np.nan)
    front, reference = signs * problem.best_front, signs * problem.reference
    volumes = _greedy_volumes(front.tobytes(), tuple(reference), points)
    return np.pad(volumes, (0, points + 1 - len(volumes)), "edge")


@lru_cache(maxsize=256)
def _greedy_volumes(front: bytes, reference: tuple[float, ...], count: int) -> Array:
    """The arguments can be hashed, since a dashboard asks again with every new result."""
    from hedgerow.numerics.region import Region, greedy_hypervolume  # loads compiled code

    points, corner = np.frombuffer(front).reshape(-1, len(reference)).copy(), np.array(reference)
    chosen = greedy_hypervolume(Region(points[:0], corner), points, count)
    return np.append(0, Region(points[:0], corner).add(points[chosen]).cumsum())


def is_own_yardstick(case: Case) -> bool:
    """The best front or value is only what the store's one run has found, so that any gap to it means nothing."""
    runs = case.tables.column("runs", "problem") == case.problem.label
    return case.problem.best_is_found and np.count_nonzero(case.tables.column("runs", "evaluations")[runs]) == 1


def by_round(case: Case) -> Array:
    """R ceilings, for the points that follow the initial design."""
    points = case.evaluations - case.evaluations[0]
    return ceiling(case.problem, points[-1])[points]


def shortfall_so_far(case: Case) -> Array:
    """S × N × R: each run's own distance below the ceiling, at least 0, averaged over rounds 1 to r."""
    scores = case.history(case.score)
    distances = np.maximum(scores if case.score == "regret" else by_round(case) - scores, 0)[..., 1:]
    means = distances.cumsum(axis=2) / np.arange(1, len(case.evaluations))
    return np.pad(means, ((0, 0), (0, 0), (1, 0)), constant_values=np.nan)


def shortfall(source: Source) -> pd.DataFrame:
    """The ceiling less the median hypervolume, at least 0, averaged over the rounds after the initial design.

    With one objective it is the median regret, which is infinite while half the seeds have no point that counts.
    Problems without a ceiling have no rows.
    """
    pieces = []
    for case in select(source).cases:
        if case.score == "regret":
            medians = nan_median(case.losses(case.history("regret")).swapaxes(1, 2))  # S × R
        else:
            medians = by_round(case) - nan_median(case.history("hypervolume").swapaxes(1, 2))
        if case.problem.best_front and medians.shape[1] > 1 and not np.isnan(medians).all():
            found = {"seeds": case.finished.sum(axis=1), "shortfall": np.maximum(medians[:, 1:], 0).mean(axis=1)}
            pieces.append(case.keys | {"strategy": case.strategies} | found)
    return tidy(pieces, [*KEYS, "seeds", "shortfall"])


def shortfall_ratios(source: Source, baseline: str) -> pd.DataFrame:
    """Each strategy's shortfall over the baseline's: the median over the cases that both finished, and the worst.

    Below 1 the strategy is better. Equal shortfalls give 1, also where both are 0.
    """
    selection = select(source)
    require("strategy", baseline, selection.strategies)
    frame = shortfall(selection)
    is_baseline = frame["strategy"] == baseline
    pairs = frame[~is_baseline].merge(frame[is_baseline], on=CASE_KEYS, suffixes=("", "_of_baseline"))
    own, theirs = pairs["shortfall"], pairs["shortfall_of_baseline"]
    pairs["ratio"] = (own / theirs).mask(own == theirs, 1.0)
    records = [
        (strategy, baseline, len(rows), rows["ratio"].median(), *rows.loc[rows["ratio"].idxmax(), ["ratio", "problem"]])
        for strategy, rows in pairs.groupby("strategy", sort=False)
    ]
    return pd.DataFrame(records, columns=["strategy", "baseline", "cases", "median", "worst", "worst_problem"])
