"""The commands that work on a store: `status`, `report`, `dashboard` and `merge`."""

from argparse import Namespace
from collections import Counter
from pathlib import Path
from typing import Any

from hedgerow.cli.summary import show_declined, show_troubles
from hedgerow.cli.terminal import counted, say, table
from hedgerow.errors import InputError
from hedgerow.plugins import registry
from hedgerow.store.merging import merge
from hedgerow.store.results import Results, load
from hedgerow.store.store import Store


def status_command(options: Namespace) -> None:
    results = load(options.store, verify=True)
    runs = results.arrow["runs"].select(["run_id", "strategy", "status", "evaluations"]).to_pydict()
    cells = list(results.study.cells())
    planned, states = Counter(cell.strategy.label for cell in cells), Counter(zip(runs["strategy"], runs["status"]))
    say(
        f"{results.study.name}: {runs['status'].count('done'):,} of {counted(len(cells), 'run')} done; "
        f"{sum(runs['evaluations']):,} of {counted(sum(cell.problem.budget for cell in cells), 'evaluation')}\n"
    )
    counts = {label: [states[label, status] for status in ("done", "partial", "failed")] for label in planned}
    rows = ([label, *each, planned[label] - sum(each)] for label, each in counts.items())
    table(["strategy", "done", "partial", "failed", "not started"], rows)
    show_declined(results.study)
    show_troubles(results, runs["run_id"])


def report_command(options: Namespace) -> None:
    choices = {name: getattr(options, name) for name in ("figures", "baseline", "width", "against", "average")}
    say(f"Report: {write_report(load(options.store), options.out, **choices)}")


def write_report(results: Results, out: str | None = None, **choices: Any) -> Path:
    """The report of a store that is not on disk goes under `results` here."""
    files = Store(results.store).files
    folder = Path(files.root) if files.is_local else Path("results", Path(files.root).name)
    return registry.find("view", "report")(results, Path(out or folder / "report"), **choices).resolve()


def dashboard_command(options: Namespace) -> None:
    if not 0 <= options.port < 2**16:
        raise InputError(f"a port is from 0 to 65535, not {options.port}")
    if Store(options.store).manifest() is None:
        say(f"There is no study in {options.store} yet; the dashboard waits for it")
    registry.find("view", "dashboard")(options.store, options.port)


def merge_command(options: Namespace) -> None:
    sources = [Store(place) for place in options.sources]
    say(f"Copied {counted(merge(Store(options.into), sources), 'run')} into {options.into}")
    for source in sources:
        for path in sorted(source.log.damaged):
            say(f"Skipped {path} in {source.name}, which is damaged")
    status_command(Namespace(store=options.into))
