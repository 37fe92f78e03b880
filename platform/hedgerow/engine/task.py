"""What travels between the coordinator and a worker: tasks one way, updates the other."""

import json
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import pyarrow as pa

from hedgerow.engine.resources import Bundle
from hedgerow.errors import InputError
from hedgerow.loop.job import Job
from hedgerow.loop.provenance import versions
from hedgerow.loop.rows import Row
from hedgerow.loop.running import run
from hedgerow.loop.workers import Workers
from hedgerow.store.schema import LOG


class VersionMismatch(InputError):
    """A worker's libraries are not the coordinator's."""


@dataclass(eq=False)
class Task:
    """Runs of one strategy on one problem at one batch size, computed one after another."""

    jobs: list[Job]
    pasts: dict[str, list[bytes]]  # packed rows, by run id
    bundle: Bundle  # what it reserves
    update_seconds: float  # how long cheap rows may wait for company


@dataclass
class Update:
    rows: bytes = b""
    urgent: bool = False  # it holds something expensive, to be stored at once
    last: bool = False
    evaluations: int = 0
    seconds: float = 0.0  # CPU
    overlap_seconds: float = 0.0
    ended: dict[str, bool] = field(default_factory=dict)  # by run id, whether it failed


def pack(rows: pa.Table | Sequence[Row]) -> bytes:
    table = rows if isinstance(rows, pa.Table) else pa.Table.from_pylist(rows, LOG)
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, LOG) as writer:
        writer.write_table(table)
    return pa.compress(data := sink.getvalue(), "lz4", asbytes=True) + data.size.to_bytes(8)


def unpack(packed: bytes) -> pa.Table:
    return pa.ipc.open_stream(pa.decompress(packed[:-8], int.from_bytes(packed[-8:]), "lz4")).read_all()


def unpack_rows(pieces: Iterable[bytes]) -> list[Row]:
    return [row for piece in pieces for row in unpack(piece).to_pylist()]


def perform(task: Task, workers: Workers) -> Iterator[Update]:
    """Compute the task. The first update of a lone run says that its clock has started."""
    _check_versions(task.jobs[0])
    rows: list[Row] = []
    urgent, update = not task.jobs[0].problem.is_cheap(), Update()
    sent = stepped = time.monotonic()
    longest, announce = 0.0, len(task.jobs) == 1

    def ready() -> Update:
        update.rows, update.urgent = pack(rows), urgent
        return update

    for job in task.jobs:
        for step in run(job, unpack_rows(task.pasts.get(job.run_id, [])), workers):
            rows += step
            row, now = step[-1], time.monotonic()
            for made in step if row["kind"] in ("proposal", "evaluation") else ():  # the opening only copies rows
                update.evaluations += made["kind"] == "evaluation"
                update.seconds += made.get("cpu_seconds") or 0.0
                update.overlap_seconds += made.get("overlap_seconds", 0.0)
            if row["kind"] != "start":
                longest = max(0.9 * longest, now - stepped)
            # Rows can only leave between steps, so they leave before a step that would keep them too long.
            if urgent or announce or now - sent + longest >= task.update_seconds:
                yield ready()
                rows, update, sent, announce = [], Update(), time.monotonic(), False
            stepped = time.monotonic()
        update.ended[job.run_id] = row["kind"] == "failure"
    update.last = True
    yield ready()


def _check_versions(job: Job) -> None:
    here, wanted = json.loads(versions(job.problem, job.strategy)), json.loads(job.versions)
    # A plugin's own files travel with the task, so only what both sides have installed must agree.
    if other := [
        f"{name} {here[name]} for {wanted[name]}" for name in wanted if here.get(name, wanted[name]) != wanted[name]
    ]:
        raise VersionMismatch(f"a worker has {', '.join(other)}; install the same versions on every node")
