"""Controls and caveats that several views share."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from hedgerow import analysis
from hedgerow_dashboards.page import Note, Page
from hedgerow_dashboards.tables import Cell
from hedgerow_dashboards.text import METRICS, counted, listed


def choose_batch_size(page: Page, selection: analysis.Selection) -> analysis.Selection:
    """Among those with results."""
    present = {case.batch_size for case in selection.cases}
    options = {q: str(q) for q in selection.batch_sizes if q in present}
    return analysis.select(selection, batch_size=page.choose("q", "Batch size", options))


def each_problem(selection: analysis.Selection) -> Iterator[analysis.Selection]:
    """Those with results."""
    for label in dict.fromkeys(case.problem.label for case in selection.cases):
        yield analysis.select(selection, problem=label)


def problems_with(selection: analysis.Selection, metric: str) -> list[str]:
    return list(dict.fromkeys(case.problem.label for case in selection.cases if not np.isnan(case.final(metric)).all()))


def metric_options(selection: analysis.Selection, order: Iterable[str] = METRICS) -> dict[str, str]:
    return {metric: METRICS[metric].name for metric in order if problems_with(selection, metric)}


def strategy_cell(label: str, detail: str = "") -> Cell:
    return Cell(label, detail, strategy=True)


def unfinished(selection: analysis.Selection) -> list[Note]:
    """Says whose runs the averages lack."""
    if selection.grid.size == sum(case.finished.sum() for case in selection.cases):
        return []
    progress = analysis.progress(selection)
    lacking = progress[progress["done"] < progress["planned"]]
    if lacking.empty:
        return []
    words = {"failed": "failed", "partial": "partial", "waiting": "not started"}
    reasons = [f"{lacking[name].sum():,} {word}" for name, word in words.items() if lacking[name].any()]
    text = (
        f"Only {progress['done'].sum():,} of {counted(progress['planned'].sum(), 'run')} are done ({listed(reasons)}). "
        f"The others are left out, which may bias the results of {listed(lacking['strategy'].unique().tolist())}. "
        "Ranks and tests compare each pair on the seeds that both finished."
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
        "No run beat the reference point of {}, so hypervolume cannot tell the strategies apart.": [
            problem.label for problem in problems if problem.label not in with_volume and len(problem.space.signs) > 1
        ],
        "The reference point of {} was derived from an initial design, since none is declared.": [
            problem.label for problem in problems if problem.reference_derived
        ],
        "Hypervolume is approximate for {}, with so many objectives.": [
            problem.label for problem in problems if problem.hypervolume_approximate
        ],
    }
    return [Note(text.format(listed(labels))) for text, labels in caveats.items() if labels]
