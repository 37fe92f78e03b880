"""Each problem's scores as the budget is spent."""

from hedgerow import analysis
from hedgerow_dashboards import figures
from hedgerow_dashboards.figures.curves import Average
from hedgerow_dashboards.page import Heading, Note, Page
from hedgerow_dashboards.text import METRICS, listed
from hedgerow_dashboards.views import underway
from hedgerow_dashboards.views.common import (
    choose_batch_size,
    each_problem,
    metric_options,
    problems_with,
    unfinished,
    yardsticks,
)

_AXES = {"evaluations": "Evaluations", "round": "Rounds", "cpu_seconds": "CPU seconds"}
_AVERAGES: dict[Average, str] = {"mean": "Mean ± deviation", "median": "Median, 95% interval"}
_BANDS = {
    "mean": "Mean over seeds, ± one standard deviation.",
    "median": "Median over seeds, with its 95% bootstrap interval.",
}


def applies(selection: analysis.Selection) -> bool:
    return bool(selection.cases) or underway.applies(selection)


def fill(page: Page) -> None:
    if page.selection.cases:
        _averages(page)
    if page.live or not page.selection.cases:
        page.add(*underway.blocks(page))


def _averages(page: Page) -> None:
    batch = choose_batch_size(page, page.selection)
    if not (metrics := metric_options(batch)):
        page.add(Note("No finished run has a score, because no evaluation succeeded.", warning=True))
        return
    metric = page.choose("metric", "Metric", metrics)
    x = page.choose("x", "Against", _AXES, vary=True)
    usual: Average = "median" if metric == "regret" else "mean"
    average = page.choose("average", "Average", _AVERAGES, usual, vary=True)
    selection = analysis.select(batch, problem=problems_with(batch, metric))
    detail = f"{_BANDS[average]} {'Higher' if METRICS[metric].higher_is_better else 'Lower'} is better."
    page.add(Heading(METRICS[metric].name, detail), *unfinished(selection), *yardsticks(selection))
    if x == "cpu_seconds" and selection.done["hardware"].nunique() > 1:
        page.add(Note("These seconds mix unlike hardware; Runtime keeps them apart.", warning=True))
    page.add(*(figures.convergence(one, metric, x, average) for one in each_problem(selection)))
    if others := [case.problem.label for case in batch.cases if case.problem.label not in selection.problems]:
        page.add(Note(f"This metric does not apply to {listed(others)}; choose another."))
