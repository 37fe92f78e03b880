"""Tests of each strategy against a baseline, and of all strategies across problems."""

from collections.abc import Iterator

import pandas as pd

from hedgerow import analysis
from hedgerow_dashboards import figures
from hedgerow_dashboards.figures.base import only_batching
from hedgerow_dashboards.page import Block, Heading, Note, Page
from hedgerow_dashboards.tables import Cell, Table
from hedgerow_dashboards.text import batching, batching_tag, counted, listed, number
from hedgerow_dashboards.views.common import choose_batch_size, strategy_cell, unfinished

METHOD = (
    "Paired two-sided Wilcoxon signed-rank tests on noise-free hypervolume (regret, with one objective), with Holm's "
    f"correction within each problem, at level {analysis.LEVEL}."
)
MAP_KEY = "Green (+) is better, orange (−) worse and grey not significantly different; ? marks too few seeds."
_TONES = {"better": "good", "worse": "bad", "equal": "", "too few seeds": "quiet"}


def applies(selection: analysis.Selection) -> bool:
    return any(len(case.strategies) > 1 for case in selection.cases)


def fill(page: Page) -> None:
    contested = [case.batch_size for case in page.selection.cases if len(case.strategies) > 1]
    selection = choose_batch_size(page, analysis.select(page.selection, batch_size=contested))
    entered = {label for case in selection.cases if len(case.strategies) > 1 for label in case.strategies}
    if not entered:
        page.add(Note("No two strategies have finished the same problem here, so there is nothing to test."))
        return
    options = {label: label for label in selection.strategies if label in entered}
    baseline = page.choose("baseline", "Baseline", options, page.baseline, vary=True)
    tests = analysis.compare(selection, baseline)
    if page.baseline and page.baseline not in options:
        page.add(Note(f"The study's baseline, {page.baseline}, has no finished run to compare here.", warning=True))
    page.add(*unfinished(selection), *too_few_seeds(tests))
    page.add(tally(analysis.tally(selection, baseline), baseline, selection), _tests(tests, baseline, selection))
    page.add(Heading("Significance over time", f"The same tests at each tenth of the budget. {MAP_KEY}"))
    for problem in tests["problem"].unique():
        page.add(figures.significance_map(analysis.select(selection, problem=problem), baseline))
    page.add(*_friedman(selection))


def too_few_seeds(tests: pd.DataFrame) -> Iterator[Note]:
    starved = tests[tests["verdict"] == "too few seeds"]
    if len(starved):
        rivals = tests["problem"].value_counts()[starved["problem"]].max()
        yield Note(
            f"Too few seeds: no outcome of {len(starved):,} of {counted(len(tests), 'test')} could have been "
            f"significant. With {counted(rivals, 'comparison')} per problem that takes at least "
            f"{analysis.seeds_needed(rivals)} seeds which both sides finished, and some pairs have "
            f"{starved['seeds'].min()}.",
            warning=True,
        )


def tally(frame: pd.DataFrame, against: str, selection: analysis.Selection) -> Table:
    at = only_batching(selection)
    titles = {"worse": f"Worse than {against}", "equal": "Equal", "better": f"Better than {against}"}
    if frame["too few seeds"].any():
        titles["too few seeds"] = "Too few seeds"
    rows = [
        [
            strategy_cell(row["strategy"]),
            *(Cell(str(row[name]), tone=_TONES[name] if row[name] else "quiet") for name in titles),
        ]
        for row in frame.to_dict("records")
    ]
    caption = f"Numbers of problems, at {batching(*at)}; equal means not significantly different. {METHOD}"
    return Table(
        f"worse equal better {against} {batching_tag(*at)}",
        "Worse, equal, better",
        caption,
        ["Strategy", *titles.values()],
        rows,
        frame,
    )


def _tests(tests: pd.DataFrame, baseline: str, selection: analysis.Selection) -> Table:
    at = only_batching(selection)
    cells = {
        (row.strategy, row.problem): Cell(
            row.verdict,
            f"p {number(row.p_holm, 2)}, r {row.effect:+.2f}, n {row.seeds}".replace("-", "−") if row.seeds else "n 0",
            tone=_TONES[row.verdict],
        )
        for row in tests.itertuples()
    }
    problems = tests["problem"].unique().tolist()
    rows = [
        [strategy_cell(label), *(cells.get((label, problem), "") for problem in problems)]
        for label in tests["strategy"].unique()
    ]
    caption = (
        f"At {batching(*at)}: Holm's adjusted p-value, the rank-biserial correlation r (+1 when better on every seed) "
        "and the n seeds that both sides finished."
    )
    return Table(
        f"tests {baseline} {batching_tag(*at)}",
        f"Each strategy against {baseline}",
        caption,
        ["Strategy", *problems],
        rows,
        tests,
    )


def _friedman(selection: analysis.Selection) -> Iterator[Block]:
    test, at = analysis.friedman(selection), only_batching(selection)
    if test is None:
        yield Heading("Ranks across problems", "The Friedman test needs two problems that every strategy has finished.")
        return
    outcome = (
        f"Friedman's χ² is {number(test.statistic)} over {len(test.problems)} problems "
        f"(p = {number(test.p_value, 2)}), and Nemenyi's critical difference {test.critical_difference:.2f}."
    )
    if test.p_value <= analysis.LEVEL:
        yield Heading(
            "Ranks across problems", f"{outcome} A bar joins strategies that are not significantly different."
        )
    else:
        yield Heading("Ranks across problems", f"{outcome} That is not significant, so one bar joins all strategies.")
    if omitted := [case.problem.label for case in selection.cases if case.problem.label not in test.problems]:
        yield Note(f"Left out, because not every strategy has finished a run there: {listed(omitted)}.", warning=True)
    yield figures.critical_difference(selection)
    rows: list[list[Cell | str]] = [[strategy_cell(label), f"{rank:.2f}"] for label, rank in test.ranks.to_numpy()]
    data = test.ranks.assign(
        statistic=test.statistic, p_value=test.p_value, critical_difference=test.critical_difference
    )
    yield Table(
        f"friedman {batching_tag(*at)}",
        "Friedman ranks",
        f"At {batching(*at)}. {outcome}",
        ["Strategy", "Mean rank"],
        rows,
        data,
    )
