"""Runs as Ray tasks that stream their rows."""

import math
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import ray
from ray.autoscaler.sdk import request_resources

from hedgerow.engine.executor import Bundle, Executor, Lost
from hedgerow.engine.on_ray.instance import connected
from hedgerow.engine.on_ray.nested import RayWorkers, summary
from hedgerow.engine.task import Task, Update, VersionMismatch, perform
from hedgerow.errors import InputError
from hedgerow.loop.workers import Parallelism
from hedgerow.plugins.parcel import Parcel
from hedgerow.plugins.sources import Snapshot

_WAIT_SECONDS = 0.2


@ray.remote(max_retries=0)  # the coordinator counts attempts, and resumes instead of repeating
def _runs(parcel: Parcel[Task], parallelism: Parallelism) -> Iterator[Update]:
    yield from perform(parcel.open(), RayWorkers(parallelism, parcel.sources))


@contextmanager
def on_ray(workers: int | None, address: str | None, parallelism: Parallelism, sources: Snapshot) -> Iterator[Executor]:
    with connected(workers, address) as can_grow:
        executor = RayExecutor(parallelism, sources, can_grow)
        try:
            yield executor
        finally:
            executor.request([])


class RayExecutor(Executor):
    def __init__(self, parallelism: Parallelism, sources: Snapshot, can_grow: bool) -> None:
        self.parallelism, self.sources, self.can_grow = parallelism, sources, can_grow
        self.uses_actors = parallelism != "runs"
        self._streams: dict[Any, Task] = {}
        self._requested: Sequence[Bundle] = []

    def nodes(self) -> list[Bundle]:
        alive = (node["Resources"] for node in ray.nodes() if node["Alive"])
        return [{name: node.get(name, 0) for name in ("CPU", "GPU", "memory")} for node in alive]

    def need(self, bundle: Bundle) -> Bundle:
        return bundle

    def request(self, bundles: Sequence[Bundle]) -> None:
        if self.can_grow and bundles != self._requested:
            request_resources(bundles=[{name: math.ceil(amount) for name, amount in each.items()} for each in bundles])
            self._requested = bundles

    def submit(self, task: Task) -> None:
        try:
            parcel = Parcel(task, self.sources)
        except Exception as error:
            job = task.jobs[0]
            raise InputError(
                f"{job.strategy.name} or {job.problem.name} cannot be sent to a worker: {error}"
            ) from error
        bundle = task.bundle
        options = {"num_cpus": bundle["CPU"], "num_gpus": bundle.get("GPU"), "memory": bundle.get("memory")}
        remote = _runs if bundle == {"CPU": 1} else _runs.options(**options)
        self._streams[remote.remote(parcel, self.parallelism)] = task

    def poll(self) -> list[tuple[Task, Update | Lost]]:
        if not (streams := list(self._streams)):
            time.sleep(_WAIT_SECONDS)
            return []
        ready, _ = ray.wait(streams, timeout=_WAIT_SECONDS)
        if ready and len(streams) > 1:
            ready, _ = ray.wait(streams, num_returns=len(streams), timeout=0)
        return [(self._streams[stream], self._next(stream)) for stream in ready]

    def _next(self, stream: Any) -> Update | Lost:
        try:
            if not (update := ray.get(next(stream))).last:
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
        del self._streams[stream]
        return news

    def cancel(self, task: Task) -> None:
        for stream in [stream for stream, each in self._streams.items() if each is task]:
            ray.cancel(stream, force=True)
            del self._streams[stream]
