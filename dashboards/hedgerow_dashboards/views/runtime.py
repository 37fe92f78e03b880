"""What runs cost, for one kind of hardware and parallelism at a time."""

import pandas as pd

from hedgerow import analysis
from hedgerow_dashboards import figures
from hedgerow_dashboards.page import Heading, Note, Page
from hedgerow_dashboards.tables import Cell, Row, Table
from hedgerow_dashboards.text import CLOCKS, MISSING, number
from hedgerow_dashboards.views.common import choose_batch_size, each_problem, strategy_cell, unfinished, yardsticks

_SHOW = {"batch": "Against batch size", "split": "Where time goes", "quality": "Quality against cost"}


def fill(page: Page) -> None:
    frame = analysis.runtime(page.selection)
    setups = dict(list(frame.groupby(["hardware", "parallelism"], sort=False)))
    chosen = page.choose("setup", "Timed on", {each: "{}; {}".format(*each) for each in setups})
    frame, setup = setups[chosen], chosen if len(setups) > 1 else None
    selection = analysis.select(page.selection, problem=frame["problem"], batch_size=frame["batch_size"])
    show = page.choose("show", "Show", _SHOW)
    clock = "cpu_seconds" if show == "split" else page.choose("clock", "Clock", CLOCKS)
    if show != "batch":
        selection = choose_batch_size(page, selection)
    machine = "Hardware: {}. Parallelism: {}.".format(*chosen)
    if setup:
        page.add(Note("This study was timed on unlike hardware or parallelism, which are shown apart.", warning=True))
    page.add(*unfinished(selection))
    if show == "batch":
        page.add(_table(frame, selection, clock, machine, f" {' '.join(setup)}" if setup else ""))
        if len(selection.batch_sizes) > 1:
            page.add(*(figures.runtime(one, clock, setup) for one in each_problem(selection)))
    elif show == "split":
        page.add(
            Heading("Where time goes", f"Shares of the mean CPU seconds per run, which follow each bar. {machine}")
        )
        page.add(*(figures.runtime_split(one, setup) for one in each_problem(selection)))
    else:
        page.add(Heading("Quality against cost", f"Means over seeds; the lower left corner is best. {machine}"))
        page.add(*yardsticks(selection))
        page.add(*(figures.quality_against_cost(one, clock, setup) for one in each_problem(selection)))


def _table(frame: pd.DataFrame, selection: analysis.Selection, clock: str, machine: str, suffix: str) -> Table:
    """The qHAX paper's shape: a row per problem, a column per strategy, and the batch sizes within each cell."""
    means = frame.set_index(["problem", "strategy", "engine", "batch_size"]).to_dict("index")
    columns = sorted(set(zip(frame["strategy"], frame["engine"])), key=lambda pair: selection.strategies.index(pair[0]))
    engines = [engine for _, engine in columns]
    columns.sort(key=lambda pair: engines.index(pair[1]))

    def cell(problem: str, strategy: str, engine: str) -> Cell:
        found = [means.get((problem, strategy, engine, q)) for q in selection.batch_sizes]
        short = any(each and each["runs"] < len(selection.seeds) for each in found)
        counts = " / ".join(str(each["runs"] if each else 0) for each in found)
        text = " / ".join(number(each[clock]) if each else MISSING for each in found)
        return Cell(text, f"{counts} of {len(selection.seeds)} seeds" if short else "")

    rows: list[Row] = [[problem, *(cell(problem, *column) for column in columns)] for problem in selection.problems]
    sizes = " / ".join(f"q = {q}" for q in selection.batch_sizes)
    caption = f"{CLOCKS[clock]} per run (mean), as {sizes}. Each strategy's engine follows its name. {machine}"
    header: Row = ["Problem", *(strategy_cell(label, engine) for label, engine in columns)]
    return Table(f"runtime {clock}{suffix}", "Runtime versus batch size", caption, header, rows, frame)
