"""Under noise, what the points that a user would pick are truly worth.

The usual scores credit a run with its truly best points, which nobody could pick out from noisy values.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import moocore
import numpy as np
import pandas as pd

from hedgerow.analysis.evaluations import counting
from hedgerow.analysis.selection import KEYS, Case, Source, select
from hedgerow.numerics.arrays import Array, Indices

if TYPE_CHECKING:
    from hedgerow.store.scoring import Scorer


def recommended(source: Source) -> pd.DataFrame:
    """The true final hypervolume (regret, with one objective) of three sets of each finished run's points.

    `observed` is for the best by observed values, `recommended` for the best by a model's mean, and `evaluated`, the
    usual score, for them all. The model is the default Gaussian process with restarts, whatever the strategy used.
    """
    records = []
    for case in select(source).cases:
        scorer, last = _scorer(case), len(case.evaluations) - 1
        for run in case.runs[case.finished]:
            keys = [case.tables.column("runs", name)[run] for name in ("run_id", *KEYS, "seed")]
            worths = next(_worths(case, scorer, run, [last]))
            records.append((*keys, case.score, *worths, case.tables.column("runs", case.score)[run]))
    return pd.DataFrame(records, columns=["run_id", *KEYS, "seed", "score", "observed", "recommended", "evaluated"])


def history(case: Case, score: str) -> Array:
    """S × N × R true scores of the recommended set. It takes a fit for every round of every run."""
    values = np.full(case.round_rows.shape, np.nan)
    if score == case.score:
        scorer, rounds = _scorer(case), list(range(len(case.evaluations)))
        for strategy, seed in np.argwhere(case.finished):
            values[strategy, seed] = [worth for _, worth in _worths(case, scorer, case.runs[strategy, seed], rounds)]
    return values


def _scorer(case: Case) -> "Scorer":
    from hedgerow.store.scoring import Scorer  # loads compiled code

    return Scorer(case.problem)


def _worths(case: Case, scorer: "Scorer", run: int, rounds: list[int]) -> Iterator[tuple[float, float]]:
    """After each of these rounds, the true score of the best points by observation, and of those by the model."""
    from hedgerow.parts.surrogates.denoising import DENOISING
    from hedgerow.store.scoring import HISTORIES

    tables, space = case.tables, case.problem.space
    rows, truth = counting(tables, case.problem, run)
    x = space.to_unit(tables.vectors("evaluations", "x", rows, len(space.variables)))
    y, f = (tables.vectors("evaluations", name, rows, len(space.signs)) * space.signs for name in "yf")

    def worth(points: Indices, believed: Array) -> float:
        """Of the best among those points that count, by their believed values."""
        counts = ~np.isnan(truth[points, 0])
        chosen = truth[points[counts][_best(believed[counts])]] if counts.any() else np.full_like(truth[:1], np.nan)
        return float(scorer.histories(chosen, np.array([len(chosen)]))[HISTORIES.index(case.score), 0])

    for now in rounds:
        seen = np.flatnonzero((tables.column("evaluations", "round")[rows] <= now) & np.isfinite(y).all(axis=1))
        means = y[seen]
        if len(seen) > 1 and (y[seen] != f[seen]).any():  # exact values need no model
            rng, choices = np.random.default_rng(0), np.array(space.domain.categorical)
            model, _ = DENOISING.fit(x[seen], y[seen], space.bounds, None, rng, choices if choices.any() else None)
            means = model.mean(x[seen])
        yield worth(seen, y[seen]), worth(seen, means)


def _best(values: Array) -> Indices:
    return values.argmin(axis=0) if values.shape[1] == 1 else np.flatnonzero(moocore.is_nondominated(values))
