"""The dashboard's list of runs, and a single run."""

import json
from typing import Any

import pandas as pd

from hedgerow import analysis
from hedgerow_dashboards import figures
from hedgerow_dashboards.page import Heading, Listing, Note, Page, Slider, Tiles
from hedgerow_dashboards.tables import Cell, Table
from hedgerow_dashboards.text import counted, number
from hedgerow_dashboards.views.common import strategy_cell

_LISTED = 200
_STATUSES = {"failed": "bad", "partial": "quiet", "done": ""}  # in the list's order, with their tones
_COLUMNS = ["run_id", "problem", "strategy", "status", "batch_size", "seed", "evaluations", "hypervolume", "regret"]


def fill(page: Page) -> None:
    runs = page.selection.runs
    wanted = runs[runs["run_id"] == page.wanted.get("run", "")]
    if len(wanted):
        _run(page, wanted.iloc[0])
        return
    if "run" in page.wanted:
        page.add(Note("That run is not among the selected ones.", warning=True))
    page.add(_list(runs) if len(runs) else Note("No run of this selection has started."))


def _list(runs: pd.DataFrame) -> Table:
    shown = runs.sort_values("status", key=lambda each: each.map(list(_STATUSES).index), kind="stable").head(_LISTED)
    rows = [
        [
            Cell(run.run_id[:8], link=run.run_id),
            run.problem,
            strategy_cell(run.strategy),
            Cell(run.status, "beat the best known" if run.beats_best else "", tone=_STATUSES[run.status]),
            *map(str, (run.batch_size, run.seed, run.evaluations)),
            number(run.regret if pd.isna(run.hypervolume) else run.hypervolume, 5),
            number(run.cpu_seconds),
        ]
        for run in shown.itertuples()
    ]
    header = ["Run", "Problem", "Strategy", "Status", "Batch size", "Seed", "Evaluations", "HV or regret", "CPU s"]
    caption = f"{counted(len(runs), 'run')}, the failed ones first."
    if len(shown) < len(runs):
        caption += f" These are the first {len(shown)}; filter to see the others."
    return Table("runs", "Runs", caption, header, rows, shown[[*_COLUMNS, "cpu_seconds"]], 4)


def _run(page: Page, run: Any) -> None:
    one = analysis.select(page.selection, **{key: run[key] for key in page.selection.axes})
    problem, rounds, evaluations = one.results.problems[run["problem"]], one.table("rounds"), one.table("evaluations")
    single = len(problem.space.objectives) == 1
    detail = f"Batch size {run['batch_size']}, seed {run['seed']}, run {run['run_id']}. Hardware: {run['hardware']}."
    tiles = [
        ("Status", run["status"], _STATUSES[run["status"]]),
        ("Evaluations", f"{run['evaluations']} of {problem.budget}", ""),
        ("Regret", number(run["regret"]), "") if single else ("Hypervolume", number(run["hypervolume"], 5), ""),
        ("CPU seconds", number(run["cpu_seconds"]), ""),
        ("Fallbacks", str(run["fallbacks"]), "" if run["fallbacks"] else "quiet"),
        ("Failed evaluations", str(run["failed_evaluations"]), "bad" if run["failed_evaluations"] else "quiet"),
    ]
    page.add(Heading(f"{run['strategy']} on {problem.label}", detail), Tiles(tiles))
    if pd.notna(run["error"]):
        page.add(Listing("Traceback", run["error"], open=True))
    if len(rounds):
        page.add(
            *(figures.run_history(one, name) for name in (["regret"] if single else ["log_hv_gap", "log_igd_gap"]))
        )
    if len(rounds) and not single:
        page.add(Slider(rounds["evaluations"].tolist()))
        page.add(*(figures.front(one, observed, unfinished=True) for observed in {False, bool(problem.noise)}))
    for error, failed in list(evaluations[evaluations["failed"]].groupby("error", sort=False))[:10]:
        summary = f"{counted(len(failed), 'failed evaluation')}: {error.strip().rpartition(chr(10))[2]}"
        page.add(Listing(summary, f"First at x = {failed['x'].iloc[0].tolist()}\n\n{error}"))
    for name in ("settings", "versions"):
        if pd.notna(run[name]):
            page.add(Listing(name.capitalize(), json.dumps(json.loads(run[name]), indent=2, ensure_ascii=False)))
