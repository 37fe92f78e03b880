"""Each problem's scores as the budget is spent."""

from hedgerow import analysis
from hedgerow_dashboards import figures
from hedgerow_dashboards.figures.base import per_selection
from hedgerow_dashboards.figures.curves import CURVES, Average
from hedgerow_dashboards.page import Heading, Note, Page
from hedgerow_dashboards.text import listed
from hedgerow_dashboards.views import underway
from hedgerow_dashboards.views.common import choose_batch_size, each_problem, unfinished, yardsticks

_MAIN = ["log_hv_gap", "hypervolume", "normalized_igd", "normalized_igd_plus", "regret", "best_value"]
_MINOR = ["epsilon", "r2", "shortfall", "log_igd_gap", "igd", "igd_plus"]  # a report holds one page of each
_ABSOLUTE = ["hypervolume", "best_value"]  # the others are measured against the best front
_AXES = {"evaluations": "Evaluations", "round": "Rounds", "cpu_seconds": "CPU seconds", "clock": "Clock"}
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
    if not (having := _problems_by_metric(batch)):
        page.add(Note("No finished run has a score, because no evaluation was successful and feasible.", warning=True))
        return
    metric = page.choose("metric", "Metric", {each: CURVES[each].name if each in CURVES else each for each in having})
    selection = analysis.select(batch, problem=having[metric])
    axes = {x: name for x, name in _AXES.items() if x != "clock" or any(case.timed.any() for case in selection.cases)}
    usual: Average = "median" if metric in ("regret", "best_value") else "mean"
    averages = _AVERAGES
    if metric in _MINOR and not page.live:  # an export may still ask for another
        axes = {x: name for x, name in axes.items() if x in ("evaluations", page.wanted.get("x"))}
        averages = {each: name for each, name in averages.items() if each in (usual, page.wanted.get("average"))}
    x = page.choose("x", "Against", axes, vary=True)
    average = page.choose("average", "Average", averages, usual, vary=True)
    name = CURVES[metric].name if metric in CURVES else metric
    page.add(Heading(name, f"{_BANDS[average]} {_reading(metric, x)}"), *unfinished(selection), *yardsticks(selection))
    if x == "cpu_seconds" and selection.done["hardware"].nunique() > 1:
        page.add(Note("These seconds mix unlike hardware; Runtime keeps them apart.", warning=True))
    drawn = [(one, figures.convergence(one, metric, x, average)) for one in each_problem(selection)]
    page.add(*(figure for _, figure in drawn if figure.legend))
    lacking = [
        f"{listed(absent)} on {one.problems[0]}"
        for one, figure in drawn
        if (absent := [label for label in one.cases[0].strategies if label not in figure.legend])
    ]
    if lacking:
        reason = "a seed never had a value" + (", or no such time was kept" if x in ("clock", "cpu_seconds") else "")
        page.add(Note(f"No curve where {reason}: {'; '.join(lacking)}.", warning=True))
    if others := [case.problem.label for case in batch.cases if case.problem.label not in selection.problems]:
        page.add(Note(f"This metric does not apply to {listed(others, 30)}; choose another."))


@per_selection
def _problems_by_metric(selection: analysis.Selection) -> dict[str, list[str]]:
    def shows(case: analysis.Case, metric: str) -> bool:
        if metric == "best_value" and not case.problem.best_is_found:  # regret says the same, and more
            return False
        against_itself = metric in CURVES and metric not in _ABSOLUTE and analysis.is_own_yardstick(case)
        return not against_itself and analysis.has_metric(case, metric)

    metrics = [*_MAIN, *analysis.further_metrics(selection), *_MINOR]
    having = {metric: [case.problem.label for case in selection.cases if shows(case, metric)] for metric in metrics}
    return {metric: problems for metric, problems in having.items() if problems}


def _reading(metric: str, x: str) -> str:
    if metric not in CURVES:
        words = ["Its value at the best point so far, or its mean over the front so far."]
    elif metric == "best_value":
        words = ["In each problem's own direction."]
    else:
        words = [f"{'Higher' if CURVES[metric].higher_is_better else 'Lower'} is better."]
    if metric not in ("hypervolume", "log_hv_gap"):
        words.append("A curve begins once every seed has a value.")
    elif x in ("evaluations", "round"):
        words.append(
            "The ceiling is what as many of the best front's points would give: near it, a problem is used up."
        )
    if x == "clock":
        words.append("Seeds are compared at equal times since the initial design.")
    return " ".join(words)
