"""How many evaluations runs need to reach a target, and how that is distributed over problems."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from hedgerow.analysis.selection import KEYS, Case, Source, select
from hedgerow.analysis.tables import tidy
from hedgerow.errors import InputError
from hedgerow.numerics.arrays import Array

TARGETS = tuple((10 ** (-np.arange(1, 13) / 4)).tolist())  # from 56% down to 0.1%, four to a decade


def evaluations_to_target(source: Source, targets: float | Iterable[float] = TARGETS) -> pd.DataFrame:
    """For each finished or failed run and each target, the `evaluations` after the first round that reached it.

    A target is a share of the problem's initial gap in hypervolume, or of its initial regret; `gap` gives it in those
    units. The evaluations are infinite if the run never reached it, or failed.
    """
    shares = np.array(list(targets) if isinstance(targets, Iterable) else [targets], float)
    if not (len(shares) and ((shares >= 0) & (shares <= 1)).all()):
        raise InputError(f"a target is a share of the initial gap, from 0 to 1, not {targets}")
    selection = select(source)
    seeds, strategies = np.array(selection.seeds), np.array(selection.strategies, object)

    def pieces() -> Iterator[dict[str, Any]]:
        for case in selection.cases:
            if (initial := _initial_gap(case)) > 0:
                least = np.fmin.accumulate(_gap(case, case.history(case.score)), axis=2)  # S × N × R
                late = ~(least[..., None] <= shares * initial)  # S × N × R × targets
                needed = np.full((len(strategies), len(seeds), len(shares)), np.inf)
                needed[np.isin(strategies, case.strategies)] = np.append(case.evaluations, np.inf)[late.sum(axis=2)]
                runs = select(selection, **case.keys).grid.reshape(needed.shape[:2])
                ended = (runs >= 0) & (case.tables.column("runs", "status")[runs] != "partial")
                who, seed = np.nonzero(ended)
                keys = case.keys | {"strategy": strategies[who, None], "seed": seeds[seed, None]}
                yield keys | {"target": shares, "gap": shares * initial, "evaluations": needed[ended]}

    return tidy(pieces(), [*KEYS, "seed", "target", "gap", "evaluations"])


def target_ecdf(source: Source, targets: float | Iterable[float] = TARGETS) -> pd.DataFrame:
    """The `share` of the targets that each strategy has reached within so many `evaluations`, over seeds and problems.

    Every problem weighs the same, and a strategy reaches no target on one that it skipped.
    """
    frame = evaluations_to_target(source, targets)
    frame["weight"] = 1 / frame.groupby(KEYS)["seed"].transform("size")
    problems = select(source).results.problems

    def pieces() -> Iterator[dict[str, Any]]:
        for (q, schedule), rows in frame.groupby(["batch_size", "schedule"], sort=False):
            labels = rows["problem"].unique()
            ends = [0, max(problems[label].budget for label in labels)]
            marks = np.union1d(rows["evaluations"][np.isfinite(rows["evaluations"])], ends)
            for strategy, own in rows.groupby("strategy", sort=False):
                reached = np.bincount(np.searchsorted(marks, own["evaluations"]), own["weight"], len(marks) + 1)
                keys = {"batch_size": q, "schedule": schedule, "strategy": strategy}
                yield keys | {"evaluations": marks, "share": reached[:-1].cumsum() / len(labels)}

    return tidy(pieces(), ["batch_size", "schedule", "strategy", "evaluations", "share"])


def _gap(case: Case, scores: Array) -> Array:
    best = case.problem.best_hypervolume
    return scores if case.score == "regret" else (np.nan if best is None else best) - scores


def _initial_gap(case: Case) -> float:
    """The median over all the store's runs of the problem, so that no filter and no lucky start moves a target.

    A run that starts without a point that counts gives its first gap.
    """
    tables = case.tables
    starts, counts = tables.spans("rounds")
    runs = np.flatnonzero((tables.column("runs", "problem") == case.problem.label) & (counts > 0))
    scores = tables.column("rounds", case.score)
    first = scores[starts[runs]]
    for place in np.flatnonzero(np.isnan(first)):
        own = scores[tables.rows("rounds", runs[place])]
        first[place] = own[np.isnan(own).argmin()]
    gaps = _gap(case, first[~np.isnan(first)])
    return float(np.median(gaps)) if len(gaps) else np.nan
