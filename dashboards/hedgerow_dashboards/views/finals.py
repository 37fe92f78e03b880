"""Where runs ended: box plots, the tables that papers print, and the papers' own figures."""

from collections.abc import Iterator
from math import isinf
from typing import Any

import numpy as np

from hedgerow import analysis
from hedgerow_dashboards import figures
from hedgerow_dashboards.figures.base import only_batching
from hedgerow_dashboards.page import Heading, Note, Page
from hedgerow_dashboards.tables import Cell, Table
from hedgerow_dashboards.text import METRICS, MISSING, batching, batching_tag, counted, listed, with_spread
from hedgerow_dashboards.views.common import (
    choose_batch_size,
    crosstab,
    each_problem,
    ignored_constraints,
    of_seeds,
    strategy_cell,
    unfinished,
    yardsticks,
)

_ORDER = [
    *("hypervolume", "regret", "log_hv_gap", "normalized_igd", "normalized_igd_plus", "epsilon", "r2"),
    *("log_igd_gap", "igd", "igd_plus"),
]
_FORMS = {
    "median": ("mad", "{} ({})", "Median (MAD)", "MAD is 1.4826 × the median absolute deviation."),
    "mean": ("std", "{} ± {}", "Mean ± deviation", "The deviation is the sample standard deviation."),
}


def fill(page: Page) -> None:
    batch = choose_batch_size(page, page.selection)
    having = {
        metric: problems
        for metric in [*_ORDER, *analysis.further_metrics(batch)]
        if (problems := [case.problem.label for case in batch.cases if _shows(case, metric)])
    }
    if not (options := {metric: METRICS[metric].name if metric in METRICS else metric for metric in having}):
        page.add(
            Note(
                "There is no score: no point counts, or a lone run has only itself to be measured against.",
                warning=True,
            )
        )
        page.add(*_feasibility(batch), *_published(batch))
        return
    metric = page.choose("metric", "Metric", options)
    selection = analysis.select(batch, problem=having[metric])
    if metric not in METRICS:
        detail = "Reported by the problem, at each run's best point or averaged over its final front."
    else:
        detail = f"One point per seed. {'Higher' if METRICS[metric].higher_is_better else 'Lower'} is better."
    page.add(Heading(f"{options[metric]} at the end of the budget", detail))
    page.add(*unfinished(selection), *yardsticks(selection))
    page.add(*(figures.final_scores(one, metric) for one in each_problem(selection)))
    if others := [case.problem.label for case in batch.cases if case.problem.label not in selection.problems]:
        page.add(Note(f"No finished run of {listed(others, 30)} has this metric; choose another."))
    page.add(*_summaries(selection, metric, options[metric]), *_feasibility(batch), *_published(batch))


def _shows(case: analysis.Case, metric: str) -> bool:
    if metric not in METRICS:
        return analysis.has_metric(case, metric)
    against_itself = metric != "hypervolume" and case.problem.best_is_found and analysis.is_own_yardstick(case)
    return not (against_itself or np.isnan(case.final(metric)).all())


def _summaries(selection: analysis.Selection, metric: str, name: str) -> Iterator[Table]:
    frame, at = analysis.summary(selection, metric), only_batching(selection)
    records, problems = frame.to_dict("records"), frame["problem"].unique().tolist()
    strategies = [label for label in selection.strategies if label in set(frame["strategy"])]
    stand_ins = [label for label in problems if selection.results.problems[label].best_is_found]
    ended = {
        (case.problem.label, label): count
        for case in selection.cases
        for label, count in zip(case.strategies, (case.finished | case.failed).sum(axis=1))
    }
    whole = [row for row in records if row["seeds"] == ended[row["problem"], row["strategy"]]]
    for statistic, (spread, form, title, caption) in _FORMS.items():
        best = set()  # an extra metric has no known direction
        if metric in METRICS:
            for problem in problems:
                rivals = {row["strategy"]: row[statistic] for row in whole if row["problem"] == problem}
                top = (max if METRICS[metric].higher_is_better else min)(rivals.values(), default=None)
                best |= {(problem, label) for label, value in rivals.items() if value == top}
            caption += " The best of each problem is bold"
            caption += ", among those with no failed or scoreless run." if len(whole) < len(records) else "."
        cells: dict[tuple[str, str], Cell | str] = {
            (row["problem"], row["strategy"]): Cell(
                with_spread(row[statistic], row[spread], form),
                detail=of_seeds(row["seeds"], selection),
                tone="best" if (row["problem"], row["strategy"]) in best else "",
            )
            for row in records
        }
        grid = [[cells.get((problem, label), MISSING) for problem in problems] for label in strategies]
        if stand_ins and metric in METRICS and metric != "hypervolume":
            caption += f" The best found stands in for the unknown best of {listed(stand_ins)}."
        caption = f"{name} over {counted(len(selection.seeds), 'seed')}, at {batching(*at)}. {caption}"
        caption += ignored_constraints(selection)
        names = list(map(strategy_cell, strategies)), list(map(Cell, problems))
        yield crosstab(f"{statistic} {metric} {batching_tag(*at)}", title, caption, frame, *names, grid)


def _feasibility(selection: analysis.Selection) -> Iterator[Table]:
    frame, at = analysis.feasibility(selection), only_batching(selection)
    if frame.empty:
        return
    problems, found = frame["problem"].unique().tolist(), frame.set_index(["strategy", "problem"]).to_dict("index")
    strategies = [label for label in selection.strategies if label in set(frame["strategy"])]

    def share(row: dict[str, Any]) -> Cell:
        return Cell(f"{100 * row['feasible_share']:.1f}%", of_seeds(row["seeds"], selection))

    def first(row: dict[str, Any]) -> Cell:
        lacking = f"{row['found']} of {row['seeds']} found one" if row["found"] < row["seeds"] else ""
        text = "never" if isinf(row["first_feasible"]) else f"{row['first_feasible']:g}"
        return Cell(text, lacking or of_seeds(row["seeds"], selection))

    for title, cell, caption in [
        ("Feasible share", share, "The mean share of a run's evaluations that kept the constraints"),
        ("First feasible point", first, "The median number of evaluations up to the first that kept the constraints"),
    ]:
        grid: list[list[Cell | str]] = [
            [cell(found[label, name]) if (label, name) in found else MISSING for name in problems]
            for label in strategies
        ]
        names = list(map(strategy_cell, strategies)), list(map(Cell, problems))
        words = f"{caption}, the initial design included, at {batching(*at)}."
        yield crosstab(f"{title} {batching_tag(*at)}", title, words, frame, *names, grid)


def _published(selection: analysis.Selection) -> Iterator[Table]:
    frame, rows = analysis.published(selection), []
    for row in frame.itertuples():
        form = _FORMS.get(row.statistic, _FORMS["mean"])[1]
        ours = Cell(with_spread(row.ours, row.our_spread, form), f"{row.seeds} seeds") if row.seeds else MISSING
        theirs = Cell(with_spread(row.published, row.published_spread, form), row.source)
        rows.append([row.problem, strategy_cell(row.strategy), f"{row.statistic} {row.metric}", ours, theirs])
    if rows:
        header = ["Problem", "Strategy", "Figure", "Ours", "Published"]
        caption = "Medians come with their MAD, and means with their standard deviation."
        if others := [label for label in frame["strategy"].unique() if label not in selection.strategies]:
            caption += f" This study does not run {listed(others)}."
        yield Table(
            f"published {batching_tag(*only_batching(selection))}",
            "Beside published figures",
            caption,
            header,
            rows,
            frame,
            3,
        )
