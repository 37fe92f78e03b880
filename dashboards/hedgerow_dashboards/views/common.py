"""Controls and caveats that several views share."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from hedgerow import ProblemInfo, analysis
from hedgerow_dashboards.page import Note, Page
from hedgerow_dashboards.tables import Cell, Row, Table
from hedgerow_dashboards.text import SCHEDULES, counted, is_noisy, listed, noise_free

_UNFINISHED = {"failed": "failed", "partial": "partial", "waiting": "not started"}


def choose_batch_size(page: Page, selection: analysis.Selection) -> analysis.Selection:
    """And the schedule, where the study has two; among those with results. Names the problems that have none there."""
    present = {case.batch_size for case in selection.cases}
    options = {q: str(q) for q in selection.batch_sizes if q in present}
    selection = analysis.select(selection, batch_size=page.choose("q", "Batch size", options))
    if len(selection.schedules) > 1:
        used = {case.schedule for case in selection.cases}
        schedules = {name: SCHEDULES[name] for name in selection.schedules if name in used}
        selection = analysis.select(selection, schedule=page.choose("schedule", "Schedule", schedules))
    page.add(*without_results(selection))
    return selection


def without_results(selection: analysis.Selection) -> list[Note]:
    """Names each problem that has no finished run, with the reason."""
    absent = set(selection.problems) - {case.problem.label for case in selection.cases}
    if not absent:
        return []
    totals = analysis.progress(selection).groupby("problem")[list(_UNFINISHED)].sum()
    by_reason = defaultdict(list)
    for label in filter(absent.__contains__, selection.problems):
        if label in totals.index:
            reason = f"no run has finished ({_unfinished(totals.loc[label])})"
        else:
            reason = "every selected strategy declined, as the Overview explains"
        by_reason[reason].append(label)
    return [Note(f"Nothing to show for {listed(labels, 30)}: {reason}.", True) for reason, labels in by_reason.items()]


def _unfinished(counts: pd.Series) -> str:
    return listed([f"{counts[name]:,} {word}" for name, word in _UNFINISHED.items() if counts[name]])


def each_problem(selection: analysis.Selection) -> Iterator[analysis.Selection]:
    """Those with results."""
    for label in dict.fromkeys(case.problem.label for case in selection.cases):
        yield analysis.select(selection, problem=label)


def strategy_cell(label: str, detail: str = "") -> Cell:
    return Cell(label, detail, strategy=True)


def unfinished(selection: analysis.Selection) -> list[Note]:
    """Says whose runs the averages lack."""
    if selection.planned.sum() == sum(case.finished.sum() for case in selection.cases):
        return []
    progress = analysis.progress(selection)
    lacking = progress[progress["done"] < progress["planned"]]
    if lacking.empty:
        return []
    reasons = _unfinished(lacking[list(_UNFINISHED)].sum())
    text = (
        f"Only {progress['done'].sum():,} of {counted(progress['planned'].sum(), 'run')} are done ({reasons}). "
        f"The others are left out, which may bias the results of {listed(lacking['strategy'].unique().tolist())}. "
        "Tests compare each pair on the seeds that both finished. Ranks also count a failed run, as the worst."
    )
    return [Note(text, warning=True)]


def yardsticks(selection: analysis.Selection) -> list[Note]:
    """Says where scores are measured against something other than a known optimum."""
    problems = list({case.problem.label: case.problem for case in selection.cases}.values())
    beaten = [case.problem.label for case in selection.cases if np.nansum(case.final("beats_best"))]
    count = sum(int(np.nansum(case.final("beats_best"))) for case in selection.cases)
    with_volume = {case.problem.label for case in selection.cases if np.nansum(case.final("hypervolume"))}
    caveats: dict[str, Sequence[str]] = {
        "No best front or optimum is known for {}, so the best found in this store stands in: gaps, IGD and regret "
        "will shift as runs are added.": [problem.label for problem in problems if problem.best_is_found],
        f"{counted(count, 'run')} beat the best known front or optimum of {{}}. Such runs stay on the plots, at the "
        "floor of a logarithmic scale, and never rank lower for it.": list(dict.fromkeys(beaten)),
        "No point that counts beat the reference point of {}, so hypervolume cannot tell the strategies apart.": [
            problem.label for problem in problems if problem.label not in with_volume and len(problem.space.signs) > 1
        ],
        "The reference point of {} was derived from an initial design, since none is declared.": [
            problem.label for problem in problems if problem.reference_derived
        ],
        "The budget of {} was cut to the number of points that its space has.": [
            problem.label for problem in problems if problem.exhausted
        ],
        "Hypervolume is approximate for {}, with so many objectives.": [
            problem.label for problem in problems if problem.hypervolume_approximate
        ],
    }
    notes = [Note(text.format(listed(labels))) for text, labels in caveats.items() if labels]
    ignored = ignored_constraints(selection).strip()
    return notes + [Note(ignored, warning=True)] * bool(ignored) + noise_notes(problems)


def ignored_constraints(selection: analysis.Selection) -> str:
    """A sentence to add to a caption, if there is cause: a problem's label need not say so."""
    labels = [label for label in selection.problems if selection.results.problems[label].spec.get("ignore_constraints")]
    return f" The constraints of {listed(labels, 30)} are ignored." if labels else ""


def noise_notes(problems: Sequence[ProblemInfo]) -> list[Note]:
    """Says which values count, wherever there is noise or may be."""
    caveats = {
        "Strategies saw noisy values of {}; scores and designs use the noise-free ones.": [
            problem.label for problem in problems if is_noisy(problem) and noise_free(problem)
        ],
        "The values of {} are noisy, and their truth is unknown. They count as returned, so lucky draws flatter the "
        "results.": [problem.label for problem in problems if problem.noise_free is False],
        "The values of {} count as returned, and may not be exact. If they are noisy, lucky draws flatter the "
        "results.": [problem.label for problem in problems if problem.noise_free is None],
    }
    return [Note(text.format(listed(labels))) for text, labels in caveats.items() if labels]


def crosstab(
    name: str,
    title: str,
    caption: str,
    data: pd.DataFrame,
    strategies: Row,
    cases: Sequence[Cell],
    cells: Sequence[Row],
) -> Table:
    """A table with a row of `cells` for each strategy; or a column, where that makes it narrower."""
    if len(strategies) >= len(cases):
        rows = [[label, *row] for label, row in zip(strategies, cells)]
        return Table(name, title, caption, ["Strategy", *cases], rows, data)
    detailed = any(case.detail for case in cases)
    rows = [[case.text, *[case.detail] * detailed, *column] for case, column in zip(cases, zip(*cells))]
    return Table(name, title, caption, ["Problem", *[""] * detailed, *strategies], rows, data, 1 + detailed)


def of_seeds(count: int, selection: analysis.Selection) -> str:
    """Owns up to missing ones."""
    return f"{count} of {len(selection.seeds)} seeds" if count < len(selection.seeds) else ""
