"""Runs as Ray tasks that stream their rows."""

import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from typing import Any

import ray

from hedgerow.engine.executor import Executor, Lost
from hedgerow.engine.on_ray.calls import calls_on_ray
from hedgerow.engine.on_ray.demand import Demand, ray_options
from hedgerow.engine.on_ray.instance import connected, without_false_alarms
from hedgerow.engine.on_ray.nested import RayWorkers, release_actors, summary
from hedgerow.engine.resources import ONE_CORE, Bundle
from hedgerow.engine.task import Task, Update, VersionMismatch, perform
from hedgerow.errors import InputError
from hedgerow.loop.evaluating.calls import Calls
from hedgerow.loop.isolation import plain_signals
from hedgerow.loop.workers import Parallelism
from hedgerow.plugins.parcel import Parcel
from hedgerow.plugins.sources import Snapshot
from hedgerow.store.calls import StoredCalls

_WAIT_SECONDS = 0.2
_IDLE_ACTOR_SECONDS = 20.0

_releases: list[threading.Timer] = []  # in a worker between tasks, the one that is due


@contextmanager
def _keeping_actors() -> Iterator[None]:
    """A worker's actors wait a little for its next task, and then end, since their node is not idle while they live."""
    while _releases:
        _releases[-1].cancel()
        _releases.pop().join()
    try:
        yield
    finally:
        _releases.append(release := threading.Timer(_IDLE_ACTOR_SECONDS, release_actors))
        release.daemon = True
        release.start()


@ray.remote(max_retries=0)  # the coordinator counts attempts, and resumes instead of repeating
def _runs(parcel: Parcel[Task], parallelism: Parallelism, calls: Calls) -> Iterator[Update]:
    plain_signals()
    with _keeping_actors():
        yield from perform(parcel.open(), RayWorkers(parallelism, parcel.sources, calls))


@contextmanager
def on_ray(
    workers: int | None, address: str | None, parallelism: Parallelism, sources: Snapshot, stored: StoredCalls | None
) -> Iterator[Executor]:
    """`stored` is None for a study without an expensive problem."""
    with (
        without_false_alarms(),
        connected(workers, address) as can_grow,
        calls_on_ray(stored.held(), stored.keep, sources) if stored else nullcontext(Calls()) as calls,
    ):
        executor = RayExecutor(parallelism, sources, can_grow, calls)
        try:
            yield executor
        finally:
            executor.request({})


class RayExecutor(Executor):
    def __init__(self, parallelism: Parallelism, sources: Snapshot, can_grow: bool, calls: Calls) -> None:
        self.calls = calls
        self.parallelism, self.sources, self.can_grow = parallelism, sources, can_grow
        self.uses_actors = parallelism != "runs"
        self._streams: dict[Task, Any] = {}
        self._nodes: dict[str, Bundle] = {}  # by id
        self._demand = Demand()

    def nodes(self) -> list[Bundle]:
        self._nodes = {node["NodeID"]: Bundle.from_ray(node["Resources"]) for node in ray.nodes() if node["Alive"]}
        return list(self._nodes.values())

    def need(self, bundle: Bundle) -> Bundle:
        return bundle

    def request(self, wanted: Mapping[Bundle, int]) -> None:
        if self.can_grow:
            self._demand.update(wanted, self._nodes)

    def submit(self, task: Task) -> None:
        try:
            parcel = Parcel(task, self.sources)
        except Exception as error:
            job = task.jobs[0]
            raise InputError(
                f"{job.strategy.name} or {job.problem.name} cannot be sent to a worker: {error}"
            ) from error
        remote = _runs if task.bundle == ONE_CORE else _runs.options(**ray_options(task.bundle))  # options are slow
        self._streams[task] = remote.remote(parcel, self.parallelism, self.calls)

    def poll(self) -> list[tuple[Task, Update | Lost]]:
        tasks = {stream: task for task, stream in self._streams.items()}
        if not (streams := list(tasks)):
            time.sleep(_WAIT_SECONDS)
            return []
        ready, _ = ray.wait(streams, timeout=_WAIT_SECONDS)
        if ready and len(streams) > 1:
            ready, _ = ray.wait(streams, num_returns=len(streams), timeout=0)
        return [(tasks[stream], self._next(tasks[stream])) for stream in ready]

    def _next(self, task: Task) -> Update | Lost:
        try:
            if not (update := ray.get(next(self._streams[task]))).last:
                return update
            news: Update | Lost = update
        except ray.exceptions.RayTaskError as error:
            if isinstance(error.cause, VersionMismatch):
                raise error.cause from None
            if "No module named 'hedgerow'" in str(error):
                raise VersionMismatch("a worker lacks Hedgerow; install the same version on every node") from None
            news = Lost(error.traceback_str, retry=False)
        except (ray.exceptions.RayError, StopIteration) as error:
            news = Lost(summary(error), retry=True)
        del self._streams[task]
        return news

    def cancel(self, task: Task) -> None:
        if task in self._streams:
            ray.cancel(self._streams.pop(task), force=True)
