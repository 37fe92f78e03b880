"""Runs that have not finished, which no average includes."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from hedgerow import analysis
from hedgerow_dashboards import figures
from hedgerow_dashboards.figures.underway import best_name
from hedgerow_dashboards.page import Block, Heading, Note, Page
from hedgerow_dashboards.tables import Cell, Table
from hedgerow_dashboards.text import batching_label, counted, is_noisy, number
from hedgerow_dashboards.views.common import strategy_cell

_MOST_RUNS = 100


def applies(selection: analysis.Selection) -> bool:
    return bool((selection.tables.column("runs", "status")[selection.started] == "partial").any())


def blocks(page: Page) -> Iterator[Block]:
    if not applies(page.selection):
        return
    runs = page.selection.runs.query("status == 'partial'")
    yield Heading("Unfinished runs", "Each run by itself, up to its last stored evaluation.")
    if len(runs) > _MOST_RUNS:
        yield Note(f"{counted(len(runs), 'run')} are unfinished. The dashboard draws up to {_MOST_RUNS}; filter it.")
        return
    best = analysis.best_so_far(page.selection, "partial").dropna(subset="best")
    for label in best["problem"].unique():
        yield figures.best_so_far(analysis.select(page.selection, problem=label), "partial")
    if page.live and len(runs) == 1:
        yield from fronts(alone(page.selection, runs.iloc[0]))
    yield _table(page, runs.assign(best=runs["run_id"].map(best.groupby("run_id")["best"].last()).astype(float)))


def alone(selection: analysis.Selection, run: Any) -> analysis.Selection:
    """The selection that holds just this row of `runs`."""
    return analysis.select(selection, **{key: run[key] for key in selection.axes})


def fronts(one: analysis.Selection) -> list[figures.Figure]:
    """A single run's front so far, and under noise the observed one too."""
    problem = one.results.problems[one.problems[0]]
    if len(problem.space.objectives) == 1 or not one.runs["evaluations"].any():
        return []
    return [figures.front(one, observed, unfinished=True) for observed in sorted({False, is_noisy(problem)})]


def _table(page: Page, runs: pd.DataFrame) -> Table:
    rows = [
        [
            Cell(run.run_id[:8], link=run.run_id if page.live else ""),
            run.problem,
            strategy_cell(run.strategy, f"{batching_label(run.batch_size, run.schedule)}, seed {run.seed}"),
            f"{run.evaluations} of {problem.budget}",
            Cell(number(run.best, 5), best_name(problem)),
        ]
        for run in runs.itertuples()
        for problem in [page.selection.results.problems[run.problem]]
    ]
    caption = "Without a declared reference point, the hypervolume waits for a whole initial design."
    data = runs[["run_id", *page.selection.axes, "evaluations", "best"]]
    header = ["Run", "Problem", "Strategy", "Evaluations", "So far"]
    return Table("unfinished runs", "Unfinished runs", caption, header, rows, data, 3)
