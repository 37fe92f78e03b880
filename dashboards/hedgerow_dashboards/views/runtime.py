"""What runs cost, for one kind of hardware and parallelism at a time."""

import pandas as pd

from hedgerow import analysis
from hedgerow_dashboards import figures
from hedgerow_dashboards.page import Heading, Note, Page
from hedgerow_dashboards.tables import Cell, Table
from hedgerow_dashboards.text import CLOCKS, MISSING, batching_label, listed, number
from hedgerow_dashboards.views import workers
from hedgerow_dashboards.views.common import (
    choose_batch_size,
    crosstab,
    each_problem,
    of_seeds,
    strategy_cell,
    unfinished,
    without_results,
    yardsticks,
)

_SHOW = {"batch": "Against batch size", "split": "Where time goes", "quality": "Quality against cost"}


def fill(page: Page) -> None:
    show = page.choose(
        "show", "Show", _SHOW | ({"target": "Time to a target"} if workers.timed(page.selection) else {})
    )
    if show == "target":
        workers.fill(page)
        return
    frame = analysis.runtime(page.selection)
    if untimed := [each.label for each in page.selection.results.study.strategies if each.imported]:
        page.add(Note(f"The runs of {listed(untimed)} were made elsewhere, so their times are not known."))
    if frame.empty:
        return
    setups = dict(list(frame.groupby(["hardware", "parallelism"], sort=False)))
    chosen = page.choose("setup", "Timed on", {each: "{}; {}".format(*each) for each in setups})
    frame, setup = setups[chosen], chosen if len(setups) > 1 else None
    selection = analysis.select(page.selection, problem=frame["problem"], batch_size=frame["batch_size"])
    page.add(*without_results(page.selection))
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
            for schedule in selection.schedules:
                some = analysis.select(selection, schedule=schedule)
                page.add(*(figures.runtime(one, clock, setup) for one in each_problem(some)))
    elif show == "split":
        page.add(
            Heading("Where time goes", f"Shares of the mean CPU seconds per run, which follow each bar. {machine}")
        )
        page.add(*(figures.runtime_split(one, setup) for one in each_problem(selection)))
    else:
        page.add(Heading("Quality against cost", f"Means over seeds; the lower left corner is best. {machine}"))
        page.add(*yardsticks(selection), *_scoreless(selection))
        page.add(*(figures.quality_against_cost(one, clock, setup) for one in each_problem(selection)))


def _scoreless(selection: analysis.Selection) -> list[Note]:
    frame = analysis.runtime(selection)
    lacking = frame[frame["log_hv_gap"].isna() & frame["regret"].isna()]
    names = [f"{strategy} on {problem}" for strategy, problem in zip(lacking["strategy"], lacking["problem"])]
    return [Note(f"Left out, because a run ended without a score: {listed(names)}.", warning=True)] if names else []


def _table(frame: pd.DataFrame, selection: analysis.Selection, clock: str, machine: str, suffix: str) -> Table:
    """Strategies that share an engine stand together, since only their times can be compared."""
    means = frame.set_index(["strategy", "engine", "problem", "batch_size", "schedule"]).to_dict("index")
    engines = list(dict.fromkeys(frame["engine"]))
    timed = sorted({key[:2] for key in means}, key=lambda it: (engines.index(it[1]), selection.strategies.index(it[0])))
    present = {key[2:] for key in means}
    cases = [key for case in selection.cases if (key := tuple(case.keys.values())) in present]

    def cell(found: dict[str, float] | None) -> Cell:
        return Cell(number(found[clock]), of_seeds(int(found["runs"]), selection)) if found else Cell(MISSING)

    named = len(engines) > 1
    engine = "A strategy's surrogate and search, if any, are under its name." if named else f"Engine: {engines[0]}."
    return crosstab(
        f"runtime {clock}{suffix}",
        "Runtime versus batch size",
        f"{CLOCKS[clock]} per run (mean), at each batch size q. {engine} {machine}",
        frame,
        [strategy_cell(label, parts if named and parts != "none" else "") for label, parts in timed],
        [Cell(problem, batching_label(*at)) for problem, *at in cases],
        [[cell(means.get((*who, *case))) for case in cases] for who in timed],
    )
