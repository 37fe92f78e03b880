"""What more workers buy, under each schedule: for studies that keep a clock."""

from collections.abc import Iterator
from math import isinf
from typing import Any

import pandas as pd

from hedgerow import analysis
from hedgerow_dashboards.page import Block, Heading, Note, Page
from hedgerow_dashboards.tables import Cell, Row, Table
from hedgerow_dashboards.text import MISSING, listed, number, time_unit
from hedgerow_dashboards.views.common import strategy_cell, unfinished, without_results, yardsticks

_TARGETS = {"hardest": "The hardest in reach", "0.1": "10% of the gap", "0.01": "1% of the gap"}
_SCHEDULES = {"batch": "batches", "async": "async"}


def timed(selection: analysis.Selection) -> bool:
    return any(case.timed.any() for case in selection.cases)


def fill(page: Page) -> None:
    selection, target = page.selection, page.choose("target", "Target", _TARGETS)
    frame = analysis.time_to_target(selection, None if target == "hardest" else float(target))
    detail = "A target leaves a share of the initial gap in hypervolume, or of the initial regret."
    if target == "hardest":
        detail += " This is the hardest that some strategy's median run reaches at every batch size and schedule."
    page.add(Heading("Time to a target", detail), *without_results(selection), *unfinished(selection))
    page.add(*yardsticks(selection), *_caveats(selection, frame))
    page.add(*(_table(rows, selection, target) for _, rows in frame.groupby("problem", sort=False)))


def _caveats(selection: analysis.Selection, frame: pd.DataFrame) -> Iterator[Block]:
    timed = {case.problem.label: case.timed.any() for case in selection.cases}
    if labels := [label for label, has_clock in timed.items() if not has_clock]:
        yield Note(f"No clock was kept for {listed(labels, 30)}; the study key `durations` simulates one.")
    if labels := [label for label, has_clock in timed.items() if has_clock and label not in set(frame["problem"])]:
        yield Note(f"There is no target for {listed(labels, 30)}, since the initial design left no known gap.")
    real = [label for label in frame["problem"].unique() if time_unit(selection.results.problems[label]) == "seconds"]
    if selection.done["hardware"][selection.done["problem"].isin(real)].nunique() > 1:
        yield Note("These seconds mix unlike hardware.", warning=True)


def _table(frame: pd.DataFrame, selection: analysis.Selection, target: str) -> Table:
    label, schedules = frame["problem"].iloc[0], frame["schedule"].unique().tolist()
    found = frame.set_index(["strategy", "batch_size", "schedule"]).to_dict("index")
    strategies = [strategy for strategy in selection.strategies if strategy in set(frame["strategy"])]
    columns = {"Time": _time, "Evaluations": _evaluations, "Busy": _busy}
    header: Row = ["Strategy", "Workers", *(Cell(name, _SCHEDULES[each]) for name in columns for each in schedules)]
    rows: list[Row] = [
        [
            strategy_cell(strategy),
            str(q),
            *(show(each) if each else MISSING for show in columns.values() for each in both),
        ]
        for strategy in strategies
        for q in sorted(selection.batch_sizes)
        if any(both := [found.get((strategy, q, schedule)) for schedule in schedules])
    ]
    caption = (
        f"The median {time_unit(selection.results.problems[label])} after the initial design, and the median "
        f"evaluations until {100 * frame['target'].iloc[0]:.2g}% of the initial gap is left. Busy is the mean share of "
        "the workers' time that went to evaluations, over the whole run. The workers are the batch size."
    )
    return Table(f"time to {target} target {label}", f"Time to a target on {label}", caption, header, rows, frame, 2)


def _time(row: dict[str, Any]) -> Cell:
    reached = f"{row['reached']} of {row['seeds']} runs" if row["reached"] < row["seeds"] else ""
    return Cell("not reached", reached, tone="quiet") if isinf(row["time"]) else Cell(number(row["time"]), reached)


def _evaluations(row: dict[str, Any]) -> Cell:
    return Cell(MISSING if isinf(row["evaluations"]) else f"{row['evaluations']:g}")


def _busy(row: dict[str, Any]) -> Cell:
    return Cell(MISSING if pd.isna(row["busy_share"]) else f"{row['busy_share']:.0%}")
