"""What problems put in the way of their runs: noise and constraints."""

import numpy as np
import pandas as pd

from hedgerow.analysis.averages import nan_median
from hedgerow.analysis.selection import KEYS, Source, select
from hedgerow.analysis.tables import tidy


def noise(source: Source) -> pd.DataFrame:
    """For each noisy objective, the noise's standard `deviation`, the `spread` of the objective, and their `ratio`.

    The spread is the standard deviation over the initial designs. The noise is as the study gives it, or else the root
    mean square of observed less true values. A problem whose own noise is all that it has, and whose truth is
    unknown, has no rows.
    """
    selection = select(source)
    tables, records = selection.tables, []
    for label, grid in zip(selection.problems, selection.grid):
        problem = selection.results.problems[label]
        runs = grid.reshape(-1, grid.shape[-1]).T  # N × the others, which share their design and their noise
        firsts = runs[np.arange(len(runs)), (runs >= 0).argmax(axis=1)]
        if not (problem.noise or problem.noise_std or problem.noisy) or (firsts < 0).all():
            continue
        rows = np.concatenate([tables.rows("evaluations", run) for run in firsts[firsts >= 0]])
        true, seen = (tables.vectors("evaluations", name, rows, len(problem.space.signs)) for name in "fy")
        whole = np.isfinite(seen - true).all(axis=1)
        design = true[whole & (tables.column("evaluations", "round")[rows] == 0)]
        if len(design) < 2:
            continue
        measured = ((seen - true)[whole] ** 2).mean(axis=0) ** 0.5
        deviations = measured if problem.noisy or not problem.noise_std else np.array(problem.noise_std)
        spreads = design.std(axis=0, ddof=1)
        records += [(label, *each) for each in zip(problem.space.objectives, deviations, spreads) if each[1] > 0]
    frame = pd.DataFrame(records, columns=["problem", "objective", "deviation", "spread"])
    return frame.assign(ratio=frame["deviation"] / frame["spread"])


def feasibility(source: Source) -> pd.DataFrame:
    """On problems with constraints on outcomes: how many finished runs `found` a feasible point, the mean
    `feasible_share` of their evaluations, and the median number of evaluations up to the `first_feasible` one.

    A run that found none counts as needing infinitely many.
    """
    pieces = (
        case.keys
        | {
            "strategy": case.strategies,
            "seeds": case.finished.sum(axis=1),
            "found": (~np.isnan(first)).sum(axis=1),
            "feasible_share": np.nanmean(case.final("feasible_share"), axis=1),
            "first_feasible": nan_median(np.where(case.finished & np.isnan(first), np.inf, first)),
        }
        for case in select(source).cases
        if case.problem.space.n_constraints
        for first in [case.final("first_feasible")]
    )
    return tidy(pieces, [*KEYS, "seeds", "found", "feasible_share", "first_feasible"])
