"""The dashboard's list of runs, and a single run."""

import json
from typing import Any

import pandas as pd

from hedgerow import ProblemInfo, analysis, cause_of
from hedgerow_dashboards import figures
from hedgerow_dashboards.figures.underway import best_name
from hedgerow_dashboards.page import Heading, Listing, Note, Page, Slider, Tiles
from hedgerow_dashboards.tables import Cell, Table
from hedgerow_dashboards.text import MISSING, batching, batching_label, counted, number
from hedgerow_dashboards.views import errors, underway
from hedgerow_dashboards.views.common import strategy_cell

_LISTED = 200
_STATUSES = {"failed": "bad", "partial": "quiet", "done": ""}  # in the list's order, with their tones
_COLUMNS = ["run_id", "problem", "strategy", "status", "batch_size", "schedule", "seed", "evaluations"]
_COLUMNS += ["hypervolume", "regret", "cpu_seconds"]


def fill(page: Page) -> None:
    runs = page.selection.runs
    wanted = runs[runs["run_id"] == page.wanted.get("run", "")]
    if len(wanted):
        _run(page, wanted.iloc[0])
        return
    if "run" in page.wanted:
        page.add(Note("That run is not among the selected ones.", warning=True))
    page.add(
        _list(runs, page.selection.results.problems) if len(runs) else Note("No run of this selection has started.")
    )


def _list(runs: pd.DataFrame, problems: dict[str, ProblemInfo]) -> Table:
    shown = runs.sort_values("status", key=lambda each: each.map(list(_STATUSES).index), kind="stable").head(_LISTED)
    rows = [
        [
            Cell(run.run_id[:8], link=run.run_id),
            run.problem,
            strategy_cell(run.strategy),
            Cell(run.status, "beat the best known" if run.beats_best else "", tone=_STATUSES[run.status]),
            batching_label(run.batch_size, run.schedule),
            *map(str, (run.seed, run.evaluations)),
            _score(run, problems[str(run.problem)]),
            number(run.cpu_seconds),
        ]
        for run in shown.itertuples()
    ]
    header = ["Run", "Problem", "Strategy", "Status", "Batching", "Seed", "Evaluations", "Score", "CPU s"]
    caption = f"{counted(len(runs), 'run')}, the failed ones first."
    if len(shown) < len(runs):
        caption += f" These are the first {len(shown)}; filter to see the others. The CSV file has them all."
    return Table("runs", "Runs", caption, header, rows, runs[_COLUMNS], 4)


def _score(run: Any, problem: ProblemInfo) -> Cell:
    """Regret only where the optimum is known, since the best run's would be 0 whatever it had found."""
    if len(problem.space.objectives) > 1:
        return Cell(number(run.hypervolume, 5), "hypervolume")
    if problem.best_is_found and problem.best_front:
        return Cell(number(problem.best_front[0][0] + problem.space.signs[0] * run.regret, 5), "best value")
    return Cell(number(run.regret, 5), "regret")


def _run(page: Page, run: Any) -> None:
    one = underway.alone(page.selection, run)
    problem, rounds = one.results.problems[run["problem"]], one.table("rounds")
    best = analysis.best_so_far(one)["best"].dropna()
    detail = f"Seed {run['seed']} at {batching(run['batch_size'], run['schedule'])}; run {run['run_id']}."
    detail += f" Hardware: {run['hardware']}."
    tiles = [
        ("Status", run["status"], _STATUSES[run["status"]]),
        ("Evaluations", f"{run['evaluations']} of {problem.budget}", ""),
        (best_name(problem), number(best.iloc[-1], 5) if len(best) else MISSING, ""),
        ("CPU seconds", number(run["cpu_seconds"]), ""),
        ("Fallbacks", str(run["fallbacks"]), "" if run["fallbacks"] else "quiet"),
        ("Failed evaluations", str(run["failed_evaluations"]), "bad" if run["failed_evaluations"] else "quiet"),
    ]
    page.add(Heading(f"{run['strategy']} on {problem.label}", detail), Tiles(tiles))
    if pd.notna(run["error"]):
        page.add(Listing(cause_of(run["error"]), run["error"], open=True))
    page.add(*errors.members(one))
    if len(best):
        page.add(figures.best_so_far(one))
    if len(rounds) and not problem.best_is_found:  # or the run may be measured against itself
        page.add(figures.run_history(one, "regret" if len(problem.space.objectives) == 1 else "log_hv_gap"))
    if fronts := underway.fronts(one):
        ends = sorted({*rounds["evaluations"].tolist(), int(run["evaluations"])})  # the last round may be unfinished
        page.add(Slider(ends), *fronts)
    page.add(*errors.evaluations(one))
    for name in ("settings", "versions"):
        if pd.notna(run[name]):
            page.add(Listing(name.capitalize(), json.dumps(json.loads(run[name]), indent=2, ensure_ascii=False)))
