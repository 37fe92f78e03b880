"""The best designs of a problem, to choose from and to take away."""

import numpy as np
import pandas as pd

from hedgerow import analysis
from hedgerow_dashboards import figures
from hedgerow_dashboards.figures.pareto import numbered, our_column
from hedgerow_dashboards.page import Heading, Note, Page
from hedgerow_dashboards.tables import Cell, Row, Table
from hedgerow_dashboards.text import MISSING, counted
from hedgerow_dashboards.views.common import ignored_constraints, noise_notes, strategy_cell


def applies(selection: analysis.Selection) -> bool:
    return bool(selection.runs["evaluations"].any())


def fill(page: Page) -> None:
    label = page.choose("problem", "Problem", {label: label for label in page.selection.problems})
    selection, problem = analysis.select(page.selection, problem=label), page.selection.results.problems[label]
    frame, several = analysis.designs(selection), len(problem.space.objectives) > 1
    kind = "feasible designs" if problem.space.n_constraints else "designs"
    detail = f"The {kind} that no other beats in every objective" if several else f"The best {kind}"
    detail += f", from {counted(len(selection.started), 'run')} of any strategy and seed."
    page.add(Heading("Best designs", detail + " Click a point to find its row, or a row to find its point." * several))
    if frame.empty:
        reason = "was feasible" if problem.space.n_constraints else "succeeded"
        page.add(Note(f"No evaluation of {label} with known inputs {reason}, so there is no design to show.", True))
        return
    ignored = ignored_constraints(selection).strip()
    page.add(*[Note(ignored, warning=True)] * bool(ignored), *noise_notes([problem]))
    if several:
        page.add(figures.designs(selection, frame))
    page.add(_table(frame, label))


def _table(frame: pd.DataFrame, problem: str) -> Table:
    first = list(frame).index(our_column(frame, "round")) + 1
    theirs, places = list(frame.columns[first:]), numbered(len(frame))
    strategy, seed = our_column(frame, "strategy"), our_column(frame, "seed")
    shown = [frame[name].iloc[places].tolist() for name in (*theirs, strategy, seed)]
    rows: list[Row] = [
        [str(place + 1), *map(_exact, values), strategy_cell(label), str(of_run)]
        for place, *values, label, of_run in zip(places, *shown)
    ]
    caption = "Numbers are in full precision, so that a copy gives the same result."
    if len(rows) < len(frame):
        caption += f" These are {len(rows)} of {len(frame):,}, spread along the front; the CSV file holds them all."
    header: Row = ["Design", *map(Cell, theirs), "Found by", "Seed"]
    number = pd.Series(np.arange(1, len(frame) + 1), name="run.design" if "design" in frame else "design")
    return Table(
        f"designs {problem}", f"Designs for {problem}", caption, header, rows, pd.concat([number, frame], axis=1)
    )


def _exact(value: object) -> str:
    return MISSING if isinstance(value, float) and np.isnan(value) else str(value)
