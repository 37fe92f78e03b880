"""How fast strategies get there: their shortfall below the ceiling, and their evaluations to a target."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from hedgerow import analysis
from hedgerow_dashboards import figures
from hedgerow_dashboards.figures.base import only_batching
from hedgerow_dashboards.page import Block, Heading, Note, Page
from hedgerow_dashboards.tables import Cell, Table
from hedgerow_dashboards.text import MISSING, batching, batching_tag, listed, number
from hedgerow_dashboards.views.common import choose_batch_size, strategy_cell, unfinished, yardsticks

_TABULATED = (0.1, 0.01)
_SHORTFALL = (
    "The ceiling is the hypervolume of the best n points of the best front, after n chosen points. The shortfall is "
    "the ceiling less the median hypervolume, at least zero, averaged over the rounds; with one objective, it is the "
    "averaged median regret. Lower is better."
)
_TARGETS = (
    "A target is a share of a problem's median initial gap in hypervolume, or in regret. The curves count twelve, from "
    "56% to 0.1%, over all problems and seeds. A failed run reaches none, nor does a strategy that skips a problem."
)


def applies(selection: analysis.Selection) -> bool:
    return any(len(case.evaluations) > 1 and not analysis.is_own_yardstick(case) for case in selection.cases)


def fill(page: Page) -> None:
    batch = choose_batch_size(page, page.selection)
    alone = [case.problem.label for case in batch.cases if analysis.is_own_yardstick(case)]
    selection = analysis.select(batch, problem=[label for label in batch.problems if label not in alone])
    page.add(*unfinished(selection), *yardsticks(selection))
    if alone:
        page.add(Note(f"Left out, because the only run would be measured against itself: {listed(alone)}."))
    page.add(Heading("Shortfall", _SHORTFALL), *_shortfall(page, selection))
    page.add(Heading("Evaluations to a target", _TARGETS), *_targets(selection))


def _shortfall(page: Page, selection: analysis.Selection) -> Iterator[Block]:
    frame, at = analysis.shortfall(selection), only_batching(selection)
    if lacking := _absent(selection, frame):
        yield Note(
            f"There is no ceiling for {listed(lacking)}: it takes a best front, an exact hypervolume and a round."
        )
    if frame.empty:
        return
    labels = frame["strategy"].unique().tolist()
    baseline = str(page.baseline if page.baseline in labels else labels[0])
    if page.live:  # a report would hold the whole page again for each
        baseline = page.choose("baseline", "Baseline", {label: label for label in labels}, baseline)
    ratios = analysis.shortfall_ratios(selection, baseline)
    rows: list[list[Cell | str]] = [
        [strategy_cell(label), _number(median), _number(worst), problem, str(cases)]
        for label, _, cases, median, worst, problem in ratios.to_numpy()
    ]
    if rows:
        caption = (
            f"Each strategy's shortfall over that of {baseline}, at {batching(*at)}. Below 1 it is the better one."
        )
        header = ["Strategy", "Median ratio", "Worst ratio", "Worst problem", "Problems"]
        name = f"shortfall ratios {baseline} {batching_tag(*at)}"
        yield Table(name, f"Shortfall against {baseline}", caption, header, rows, ratios)
    caption = f"The mean distance below the ceiling, at {batching(*at)}. The best of each problem is bold."
    grid = _grid(frame.assign(value=frame["shortfall"], text=frame["shortfall"].map(_number), detail=""))
    yield Table(f"shortfall {batching_tag(*at)}", "Shortfall", caption, grid[0], grid[1:], frame)


def _targets(selection: analysis.Selection) -> Iterator[Block]:
    frame, at = analysis.evaluations_to_target(selection, _TABULATED), only_batching(selection)
    if lacking := _absent(selection, frame):
        yield Note(f"There is no initial gap to close on {listed(lacking)}.")
    if frame.empty:
        return
    yield figures.target_ecdf(selection)
    for target in _TABULATED:
        runs = frame[frame["target"] == target].assign(reached=lambda each: np.isfinite(each["evaluations"]))
        by_cell = runs.groupby(["problem", "strategy"], sort=False)
        cells = by_cell.agg(median=("evaluations", "median"), reached=("reached", "sum"), runs=("reached", "size"))
        cells = cells.reset_index()
        texts = [f"{median:g}" if np.isfinite(median) else "never" for median in cells["median"]]
        details = [f"{count} of {size}" if count < size else "" for count, size in zip(cells["reached"], cells["runs"])]
        grid = _grid(cells.assign(value=cells["median"], text=texts, detail=details))
        caption = (
            f"The median number of evaluations until {target:.0%} of the initial gap is left, at {batching(*at)}, and "
            "how many seeds got there where some did not. Never means that at most half did. The fewest are bold."
        )
        name = f"evaluations to {100 * target:g} percent {batching_tag(*at)}"
        yield Table(name, f"Evaluations to {target:.0%}", caption, grid[0], grid[1:], cells)


def _absent(selection: analysis.Selection, frame: pd.DataFrame) -> list[str]:
    present = set(frame["problem"].unique())
    return [case.problem.label for case in selection.cases if case.problem.label not in present]


def _grid(frame: pd.DataFrame) -> list[list[Cell | str]]:
    """A header, then each strategy's `text` and `detail` for each problem; the least `value` in bold."""
    least = frame.groupby("problem", sort=False)["value"].min().to_dict()
    cells = {
        (strategy, problem): Cell(text, detail, tone="best" if value == least[problem] < np.inf else "")
        for strategy, problem, value, text, detail in frame[
            ["strategy", "problem", "value", "text", "detail"]
        ].to_numpy()
    }
    rows: list[list[Cell | str]] = [
        [strategy_cell(label), *(cells.get((label, problem), MISSING) for problem in least)]
        for label in frame["strategy"].unique()
    ]
    return [["Strategy", *map(str, least)], *rows]


def _number(value: float) -> str:
    return "infinite" if np.isinf(value) else number(value)
