"""Tests of each strategy against a baseline, and of all strategies across problems."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from hedgerow import analysis
from hedgerow_dashboards import figures
from hedgerow_dashboards.figures.base import only_batching, per_selection
from hedgerow_dashboards.page import Block, Heading, Note, Page
from hedgerow_dashboards.tables import Cell, Row, Table
from hedgerow_dashboards.text import MISSING, batching, batching_tag, counted, listed, number, with_spread
from hedgerow_dashboards.views.common import (
    choose_batch_size,
    crosstab,
    ignored_constraints,
    of_seeds,
    strategy_cell,
    unfinished,
)
from hedgerow_dashboards.views.workers import timed

MAP_KEY = "Green (+) is better, orange (−) worse and grey not significantly different; ? marks too few seeds."
_MARKS = {"better": "+", "worse": "−", "equal": "≈", "too few seeds": "?"}
_TONES = {"better": "good", "worse": "bad", "equal": "", "too few seeds": "quiet"}
_WHEN = {"evaluations": "", "time": " at equal time"}
_EQUAL: dict[analysis.Equal, str] = {"evaluations": "Equal evaluations", "time": "Equal time"}


def applies(selection: analysis.Selection) -> bool:
    return any(len(case.strategies) > 1 for case in selection.cases) or len(analysis.compare_schedules(selection)) > 0


def fill(page: Page) -> None:
    selection = choose_batch_size(page, page.selection)
    equal = page.choose("equal", "Compare at", _EQUAL) if timed(selection) else "evaluations"
    entered = {label for case in selection.cases if len(case.strategies) > 1 for label in case.strategies}
    if options := {label: label for label in selection.strategies if label in entered}:
        baseline = page.choose("baseline", "Baseline", options, page.baseline, vary=True)
        if page.baseline and page.baseline not in options:
            page.add(Note(f"The study's baseline, {page.baseline}, has no finished run to compare here.", warning=True))
        page.add(*unfinished(selection), *_against(selection, baseline, equal))
    else:
        page.add(Note("No two strategies have finished the same problem here, so none is tested against another."))
    if options and equal == "evaluations":
        page.add(*_across_problems(selection))
    if len(page.selection.schedules) > 1:
        page.add(*_schedules(analysis.select(page.selection, batch_size=selection.batch_sizes)))


def _against(selection: analysis.Selection, baseline: str, equal: analysis.Equal) -> Iterator[Block]:
    tests = analysis.compare(selection, baseline, equal)
    yield from too_few_seeds(tests)
    if equal == "evaluations":
        yield _results(tests, baseline, selection)
    elif untimed := [
        f"{label} on {case.problem.label}"
        for case in selection.cases
        for label in case.strategies[~case.timed.any(axis=1)]
    ]:
        yield Note(f"Left out, because no clock was kept: {listed(untimed)}.", warning=True)
    yield tally(analysis.count_verdicts(tests), baseline, selection, equal)
    at = only_batching(selection)
    name, title = f"tests {baseline} {batching_tag(*at)}{_WHEN[equal]}", f"Each strategy against {baseline}"
    yield _tests(tests, name, title + _WHEN[equal], f"At {batching(*at)}")
    spent = "budget" if equal == "evaluations" else "time"
    yield Heading("Significance over time", f"The same tests at each tenth of the {spent}. {MAP_KEY}")
    for problem in tests["problem"].unique():
        yield figures.significance_map(analysis.select(selection, problem=problem), baseline, equal)


def _schedules(selection: analysis.Selection) -> Iterator[Block]:
    tests, (q,) = analysis.compare_schedules(selection), selection.batch_sizes
    if len(tests):
        yield Heading("Schedules", f"Each strategy's asynchronous runs against its own in batches, with {q} workers.")
        yield from too_few_seeds(tests)
        yield _tests(
            tests, f"async against batches q{q}", "Asynchronous against batches, at equal time", f"With {q} workers"
        )


def _method(selection: analysis.Selection) -> str:
    imported = dict.fromkeys(label for case in selection.cases for label in case.strategies[~case.paired])
    unpaired = f" (Mann-Whitney tests for {listed(list(imported))}, whose seeds are not paired)" if imported else ""
    return (
        f"Paired two-sided Wilcoxon signed-rank tests{unpaired}, with Holm's correction within each problem, at level "
        f"{analysis.LEVEL}."
    )


@per_selection
def _scores(selection: analysis.Selection) -> tuple[pd.DataFrame, dict[str, float]]:
    """The rank and summary of each strategy on each problem, by that problem's own score; and the mean ranks."""
    scores = {case.problem.label: case.score for case in selection.cases}
    summaries = [analysis.summary(selection, score).assign(metric=score) for score in dict.fromkeys(scores.values())]
    frame = analysis.ranks(selection).drop(columns="entrants")
    frame = frame.assign(metric=frame["problem"].map(scores)).merge(pd.concat(summaries), how="left")
    return frame, analysis.ranking(selection).set_index("strategy")["mean_rank"].dropna().to_dict()


def _results(tests: pd.DataFrame, baseline: str, selection: analysis.Selection) -> Table:
    """The one table of a paper: each problem's own score, with the best and the tests marked."""
    scores = {case.problem.label: case.score for case in selection.cases}
    frame, means = _scores(selection)
    frame = frame.merge(tests[["problem", "strategy", "baseline", "p_holm", "verdict"]], how="left")
    best = frame.groupby("problem")["rank"].min().to_dict()
    cells: dict[tuple[str, str], Cell | str] = {
        (row.problem, row.strategy): Cell(
            with_spread(row.median, row.mad, "{} ({})"),
            of_seeds(int(row.seeds), selection) if row.seeds > 0 else "no score",
            tone="best" if row.rank == best[row.problem] and row.seeds > 0 else "",
            mark=_MARKS.get(row.verdict, ""),
        )
        for row in frame.itertuples()
    }
    at, strategies = only_batching(selection), [label for label in selection.strategies if label in means]
    columns = [Cell(label, "regret ↓" if score == "regret" else "HV ↑") for label, score in scores.items()]
    grid = [[cells.get((problem, label), MISSING) for problem in scores] for label in strategies]
    for label, row in zip(strategies, grid):
        row.append(Cell(f"{means[label]:.2f}", tone="best" if means[label] == min(means.values()) else ""))
    kinds = " or ".join(
        "hypervolume (HV)" if score == "hypervolume" else score for score in sorted(set(scores.values()))
    )
    caption = (
        f"Median (MAD) of the final {kinds} over {counted(len(selection.seeds), 'seed')}, at {batching(*at)}, with the "
        f"best in bold. Against {baseline}: (+) better, (−) worse, (≈) no significant difference"
        f"{', (?) too few seeds' * bool((tests['verdict'] == 'too few seeds').any())}. {_method(selection)}"
    )
    if (frame["seeds"] != len(selection.seeds)).any() or len(cells) < len(scores) * len(strategies):
        caption += (
            " The best and the ranks rest on shared seeds; a failed run or a missing problem counts as the worst."
        )
    caption += ignored_constraints(selection)
    names = list(map(strategy_cell, strategies)), [*columns, Cell("Mean rank")]
    return crosstab(f"results {batching_tag(*at)}", "Results", caption, frame, *names, grid)


def too_few_seeds(tests: pd.DataFrame) -> Iterator[Note]:
    starved = tests[tests["verdict"] == "too few seeds"]
    if len(starved):
        rivals = tests["problem"].value_counts()[starved["problem"]].max()
        needed = f"{analysis.seeds_needed(rivals)} seeds which both sides finished with different scores"
        yield Note(
            f"Too few seeds: no outcome of {len(starved):,} of {counted(len(tests), 'test')} could have been "
            f"significant. With {counted(rivals, 'comparison')} per problem that takes at least {needed}"
            f"{'' if starved['paired'].all() else ' (fewer if unpaired)'}, and some pairs have "
            f"{(starved['seeds'] - starved['ties']).min()}.",
            warning=True,
        )


def tally(
    frame: pd.DataFrame, against: str, selection: analysis.Selection, equal: analysis.Equal = "evaluations"
) -> Table:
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
    caption = (
        f"Numbers of problems, by hypervolume (regret, with one objective), at {batching(*at)}; equal means not "
        f"significantly different. {_method(selection)}"
    )
    return Table(
        f"worse equal better {against} {batching_tag(*at)}{_WHEN[equal]}",
        f"Worse, equal, better{_WHEN[equal]}",
        caption,
        ["Strategy", *titles.values()],
        rows,
        frame,
    )


def _evidence(test: Any) -> str:
    if not test.seeds:
        return "n 0"
    seeds = f"{test.seeds}" if test.paired else f"{test.seeds} and {test.baseline_seeds}, unpaired"
    tied = f", {test.ties} tied" if test.ties else ""
    return f"p {number(test.p_holm, 2)}, r {test.effect:+.2f}, n {seeds}{tied}".replace("-", "−")


def _tests(tests: pd.DataFrame, name: str, title: str, setting: str) -> Table:
    cells = {
        (row.strategy, row.problem): Cell(row.verdict, _evidence(row), tone=_TONES[row.verdict])
        for row in tests.itertuples()
    }
    problems = tests["problem"].unique().tolist()
    rows = [
        [strategy_cell(label), *(cells.get((label, problem), "") for problem in problems)]
        for label in tests["strategy"].unique()
    ]
    caption = (
        f"{setting}: Holm's adjusted p-value, the rank-biserial correlation r (+1 when better on every seed) "
        "and the n seeds that both sides finished. Tied seeds do not enter a paired test."
    )
    times = {}
    if "time" in tests:
        caption += " All runs of a problem are compared at the time when the quickest of them ended."
        times = {problem: f"time {number(time)}" for problem, time in zip(tests["problem"], tests["time"])}
    header: Row = ["Strategy", *(Cell(problem, times.get(problem, "")) for problem in problems)]
    return Table(name, title, caption, header, rows, tests)


@per_selection
def _across_problems(selection: analysis.Selection) -> list[Block]:
    return list(_friedman(selection))


def _friedman(selection: analysis.Selection) -> Iterator[Block]:
    test, at = analysis.friedman(selection), only_batching(selection)
    if test is None:
        yield Heading(
            "Ranks across problems", "The Friedman test needs two problems that two strategies have both finished."
        )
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
    left_out = ""
    if omitted := [case.problem.label for case in selection.cases if case.problem.label not in test.problems]:
        left_out += f" Left out, because too few strategies have finished a run there: {listed(omitted)}."
    if omitted := [label for label in selection.strategies if label not in set(test.ranks["strategy"])]:
        left_out += f" Left out, for want of a finished run of each problem: {listed(omitted)}."
    if left_out:
        yield Note(left_out.strip(), warning=True)
    yield figures.critical_difference(selection)
    rows: list[list[Cell | str]] = [[strategy_cell(label), f"{rank:.2f}"] for label, rank in test.ranks.to_numpy()]
    data = test.ranks.assign(
        statistic=test.statistic, p_value=test.p_value, critical_difference=test.critical_difference
    )
    yield Table(
        f"friedman {batching_tag(*at)}",
        "Friedman ranks",
        f"At {batching(*at)}. {outcome}{left_out}",
        ["Strategy", "Mean rank"],
        rows,
        data,
    )
