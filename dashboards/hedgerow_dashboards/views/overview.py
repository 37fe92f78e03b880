"""The ranking, and how much of the study it rests on."""

from collections.abc import Iterator

import pandas as pd

from hedgerow import ProblemInfo, analysis
from hedgerow_dashboards import figures
from hedgerow_dashboards.page import Block, Heading, Listing, Note, Page, Tiles
from hedgerow_dashboards.tables import Cell, Table
from hedgerow_dashboards.text import MISSING, batching_label, counted, listed, noise_free, number
from hedgerow_dashboards.views.common import ignored_constraints, strategy_cell, unfinished, without_results, yardsticks

_COUNTS = {
    "done": "Done",
    "partial": "Partial",
    "failed": "Failed",
    "waiting": "Not started",
    "fallbacks": "Fallbacks",
    "failed_evaluations": "Failed evaluations",
}
_PROBLEM_COLUMNS = {
    **{name: name.capitalize() for name in ("problem", "variables", "objectives", "constraints", "initial", "budget")},
    "noise": "Noise",
    "reference": "Reference point",
    "best": "Best front",
}
_MOST_CAUSES = 20


def fill(page: Page) -> None:
    selection = page.selection
    progress = analysis.progress(selection)
    totals = progress[list(_COUNTS)].sum()
    page.add(Tiles([(_COUNTS[name], f"{count:,.0f}", _tone(name, count)) for name, count in totals.items()]))
    if damaged := selection.results.damaged:
        page.add(Note(f"{counted(len(damaged), 'log file')} could not be read: {listed(damaged)}.", warning=True))
    if selection.cases:
        page.add(*without_results(selection), *unfinished(selection), *yardsticks(selection), *_ranking(selection))
    else:
        page.add(Note("No run has finished, so there is nothing to rank."))
    page.add(*_failures(selection))
    if totals.drop(["done", "fallbacks"]).any() or progress["beats_best"].any():
        page.add(_progress(progress))
    page.add(*_fallbacks(selection), *_declined(selection), _problems(selection), *_noise(selection))


def _tone(name: str, count: int) -> str:
    return "quiet" if not count else "bad" if name.startswith("failed") else ""


def _ranking(selection: analysis.Selection) -> Iterator[Block]:
    frame = analysis.ranking(selection)
    best, missed = frame["mean_rank"].min(), bool(frame["missed"].any())
    rows: list[list[Cell | str]] = [
        [
            strategy_cell(row.strategy),
            Cell(f"{row.mean_rank:.2f}" if row.cases else MISSING, tone="best" if row.mean_rank == best else ""),
            f"{row.wins:,}",
            *[Cell(f"{row.missed:,}", tone="bad" if row.missed else "quiet")] * missed,
            number(row.cpu_seconds),
            f"{row.runs:,}",
        ]
        for row in frame.itertuples()
    ]
    caption = (
        f"Over {counted(len(selection.cases), 'case')}. A case is a problem at one batch size"
        f"{' and schedule' * (len(selection.schedules) > 1)}, ranked by the median final hypervolume (regret, with "
        "one objective). Rank 1 is best."
    )
    if missed:
        caption += " A strategy takes the last rank in each case that it missed: declined, failed or has not finished."
    if selection.done["hardware"].nunique() > 1:
        caption += " Seconds mix unlike hardware here; Runtime keeps them apart."
    header = ["Strategy", "Mean rank", "Wins", *["Missed"] * missed, "CPU s per run", "Runs"]
    yield Table("ranking", "Ranking", caption, header, rows, frame)
    order = frame["strategy"][frame["runs"] > 0].tolist()
    for q, schedule in dict.fromkeys((case.batch_size, case.schedule) for case in selection.cases):
        yield figures.rank_map(analysis.select(selection, batch_size=q, schedule=schedule), order)


def _progress(progress: pd.DataFrame) -> Table:
    columns = _COUNTS | ({"beats_best": "Beat the best known"} if progress["beats_best"].any() else {})
    totals = progress.groupby("strategy", sort=False)[list(columns)].sum()
    rows = [
        [strategy_cell(label), *(Cell(f"{count:,}", tone=_tone(name, count)) for name, count in row.items())]
        for label, row in totals.to_dict("index").items()
    ]
    caption = "Runs by status, and what went wrong within them."
    return Table("progress", "Progress", caption, ["Strategy", *columns.values()], rows, progress)


def _failures(selection: analysis.Selection) -> Iterator[Block]:
    groups = list(analysis.failures(selection).groupby(["strategy", "cause"], sort=False))
    if groups:
        yield Heading("Failed runs", "One traceback for each strategy and cause.")
    for (strategy, cause), runs in groups[:_MOST_CAUSES]:
        where = listed(
            [
                f"{run.problem} ({batching_label(run.batch_size, run.schedule)}, seed {run.seed})"
                for run in runs.itertuples()
            ]
        )
        yield Listing(f"{strategy}, {counted(len(runs), 'run')}: {cause}", f"{where}\n\n{runs['error'].iloc[0]}")
    if len(groups) > _MOST_CAUSES:
        yield Note(f"The `error` column of the `runs` table holds {len(groups) - _MOST_CAUSES:,} more causes.")


def _fallbacks(selection: analysis.Selection) -> Iterator[Table]:
    frame = analysis.fallbacks(selection)
    rows = [
        [strategy_cell(label), reason, f"{count:,}", f"{runs:,}"] for label, reason, count, runs in frame.to_numpy()
    ]
    if rows:
        caption = "Where a strategy could not do what it meant to, and did something simpler."
        yield Table("fallbacks", "Fallbacks", caption, ["Strategy", "Reason", "Times", "Runs"], rows, frame, 2)


def _declined(selection: analysis.Selection) -> Iterator[Table]:
    frame = pd.DataFrame(
        each.model_dump()
        for each in selection.results.study.declined
        if each.problem in selection.problems
        and each.strategy in selection.strategies
        and each.batch_size in selection.batch_sizes
        and each.schedule in selection.schedules
    )
    if len(frame):
        rows = [
            [strategy_cell(label), reason, listed(cases["problem"].unique().tolist()), str(len(cases))]
            for (label, reason), cases in frame.groupby(["strategy", "reason"], sort=False)
        ]
        caption = "Strategies refused these before the study started."
        yield Table("declined", "Declined cases", caption, ["Strategy", "Reason", "Problems", "Cases"], rows, frame, 3)


def _problems(selection: analysis.Selection) -> Table:
    records = [
        {
            "problem": label,
            "variables": len(each.space.variables),
            "objectives": len(each.space.objectives),
            "constraints": len(each.space.constraints),
            "initial": each.initial,
            "budget": each.budget,
            "noise": _noise_in_words(each),
            "reference": ", ".join(f"{value:.6g}" for value in each.reference or []) or MISSING,
            "best": "found" if each.best_is_found else "known" if each.best_front else MISSING,
        }
        for label in selection.problems
        for each in [selection.results.problems[label]]
    ]
    shown = [name for name in _PROBLEM_COLUMNS if name != "constraints" or any(row[name] for row in records)]
    header, rows = [_PROBLEM_COLUMNS[name] for name in shown], [[str(row[name]) for name in shown] for row in records]
    caption = "The budget counts all evaluations, the initial ones included." + ignored_constraints(selection)
    return Table("problems", "Problems", caption, header, rows, pd.DataFrame(records))


def _noise_in_words(problem: ProblemInfo) -> str:
    sources = ["its own"] if problem.noisy else []
    if problem.noise_of_range:
        sources.append(f"{100 * problem.noise_of_range:g}% of range")
    elif problem.noise_std:
        sources.append("as given")
    elif problem.noise:
        sources.append(f"{100 * problem.noise:g}% of mean")
    return listed(sources) or ("none" if noise_free(problem) else "unknown")


def _noise(selection: analysis.Selection) -> Iterator[Block]:
    frame = analysis.noise(selection)
    if frame.empty:
        return
    drowned = [f"{row.objective} of {row.problem}" for row in frame[frame["ratio"] >= 1].itertuples()]
    if drowned:
        yield Note(f"The noise exceeds the spread of {listed(drowned)}, so strategies saw mostly noise there.", True)
    rows: list[list[Cell | str]] = [
        [problem, name, number(deviation), number(spread), Cell(number(ratio, 2), tone="bad" if ratio >= 1 else "")]
        for problem, name, deviation, spread, ratio in frame.to_numpy()
    ]
    caption = "The standard deviation of the noise, and that of the objective over the initial designs, in its units."
    header = ["Problem", "Objective", "Noise", "Spread", "Noise ÷ spread"]
    yield Table("noise", "Noise against spread", caption, header, rows, frame, 2)
