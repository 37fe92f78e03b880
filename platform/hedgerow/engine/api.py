"""Running a study: `hedgerow.run`, and the command of that name."""

import logging
import signal
import threading
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import get_args

from hedgerow.engine.coordinator import Coordinator
from hedgerow.engine.executor import Executor
from hedgerow.engine.progress import Progress
from hedgerow.engine.scope import Scope
from hedgerow.errors import InputError, suggest
from hedgerow.loop.evaluating.calls import Calls, deserves_more_time
from hedgerow.loop.workers import Parallelism
from hedgerow.store.calls import StoredCalls
from hedgerow.store.manifest import PlannedRun
from hedgerow.store.results import Results, opened
from hedgerow.store.store import Store
from hedgerow.study.format1 import carry_over
from hedgerow.study.study import Study, StudySource

MAX_WORKERS = 1024


@dataclass(frozen=True)
class Compute:
    """Where a study runs."""

    workers: int | None = None
    address: str | None = None
    parallelism: Parallelism | None = None

    def __post_init__(self) -> None:
        if self.parallelism and self.parallelism not in get_args(Parallelism):
            raise InputError(f"unknown parallelism; {suggest(self.parallelism, get_args(Parallelism))}")
        if self.workers is not None and self.address is not None:
            raise InputError("a cluster has its own workers; give either `workers` or `address`")
        if self.workers is not None and not 0 <= self.workers <= MAX_WORKERS:
            raise InputError(f"`workers` is from 0 to {MAX_WORKERS}, not {self.workers}")

    def check(self, study: Study, cells: Sequence[PlannedRun]) -> None:
        for problem, strategy in {(cell.problem.label, cell.strategy.label) for cell in cells}:
            timeout = study.strategies[strategy].keys.timeout or study.problems[problem].problem.evaluation_timeout()
            if timeout and self.workers == 0:
                raise InputError("a `timeout` needs a process that can be stopped; use at least one worker")

    def executor(self, study: Study, stored: StoredCalls | None) -> AbstractContextManager[Executor]:
        if self.workers == 0:
            return nullcontext(Executor(Calls(stored.held(), stored.keep) if stored else None))
        from hedgerow.engine.on_ray.executor import on_ray

        return on_ray(self.workers, self.address, self.parallelism or study.form.parallelism, study.sources, stored)


@dataclass(frozen=True)
class Outcome:
    results: Results
    chosen: list[str]  # run ids
    computed: list[str]  # those that the store lacked


def run(
    study: StudySource,
    store: str | PathLike[str] | None = None,
    *,
    workers: int | None = None,
    address: str | None = None,
    parallelism: Parallelism | None = None,
    seeds: int | Sequence[int] | None = None,
    problems: str | Sequence[str] | None = None,
    strategies: str | Sequence[str] | None = None,
    batch_sizes: int | Sequence[int] | None = None,
    shard: tuple[int, int] | None = None,
    progress: bool = True,
) -> Results:
    """Run what the store lacks of a study, which is a file, a bundled name or a mapping.

    `workers` defaults to all cores; 0 runs in this process, without Ray. `address` joins a Ray cluster.
    `seeds`, `problems`, `strategies`, `batch_sizes` and `shard` choose part of the grid.
    A run that fails raises nothing: see the `status` and `error` columns of `runs`.
    """
    scope = Scope(seeds, batch_sizes, problems, strategies, shard)
    results = execute(Study(study), store, scope, Compute(workers, address, parallelism), progress).results
    if failed := results.arrow["runs"]["status"].to_pylist().count("failed"):
        logging.getLogger("hedgerow").warning("%d runs failed; `results.runs.error` holds their tracebacks", failed)
    return results


def store_for(study: Study, place: str | PathLike[str] | None, shard: tuple[int, int] | None) -> Store:
    """By default `results/STUDY`. Shards would wait for each other's lock there, so each gets its own."""
    suffix = "-{}-of-{}".format(*shard) if shard else ""
    return Store(Path("results", study.document.name + suffix) if place is None else place)


def execute(study: Study, place: str | PathLike[str] | None, scope: Scope, compute: Compute, shown: bool) -> Outcome:
    store = store_for(study, place, scope.shard)
    manifest, cells = scope.apply(study, store.manifest())
    compute.check(study, cells)
    with store.writing():
        carry_over(store, study, manifest)
        states = store.progress(cells)
        if store.mend():
            states = store.progress(cells)
        calls = StoredCalls(store.log) if any(cell.problem.simulator for cell in cells) else None
        stored = {
            cell.run_id: count
            for cell, count, done in zip(cells, states.stored.tolist(), states.done)
            if not done or (calls and _deserves_more_time(cell, study, calls))
        }
        lacking = [cell for cell in cells if cell.run_id in stored]
        del states
        store.set_study(manifest)
        store.keep_sources(study.sources)
        try:
            if lacking:
                with (
                    compute.executor(study, calls) as executor,
                    _interruptible(),
                    Progress(len(lacking), shown).showing() as bar,
                ):
                    Coordinator(study, store, executor, bar).complete(lacking, stored)
        except (KeyboardInterrupt, InputError):
            store.write_tables()
            raise
        return Outcome(opened(store, store.write_tables()), [cell.run_id for cell in cells], list(stored))


def _deserves_more_time(cell: PlannedRun, study: Study, calls: StoredCalls) -> bool:
    """Whether an evaluation of this run timed out under a shorter limit than today's."""
    timeout = study.problems[cell.problem.label].problem.evaluation_timeout()
    return any(deserves_more_time(row, timeout) for row in calls.by_run.get(cell.run_id, ()))


@contextmanager
def _interruptible() -> Iterator[None]:
    """SIGTERM acts as Ctrl-C. Ray sets its own handler as it starts, so this must come after."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before or signal.SIG_DFL)
