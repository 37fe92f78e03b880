"""Keeps the workers busy, and is the store's only writer."""

import logging
import time
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import pyarrow as pa

from hedgerow.engine.backlog import Backlog, Group
from hedgerow.engine.executor import Executor, Lost
from hedgerow.engine.progress import Progress
from hedgerow.engine.resources import Bundle, Capacity
from hedgerow.engine.task import Task, Update, pack, unpack, unpack_rows
from hedgerow.loop.rows import last_attempt, latest
from hedgerow.store.manifest import PlannedRun
from hedgerow.store.replay import by_run
from hedgerow.store.store import Store
from hedgerow.study.study import Study

ATTEMPTS = 3  # in a row that store no new evaluation
REVIEW_SECONDS = 1.0  # between writes of cheap rows, and between looks at the cluster
PATIENCE_SECONDS = 900.0  # for a node that meets a request, while nothing else runs
UPDATES_PER_SECOND = 100  # from all workers together: the more cores, the longer each keeps its cheap rows
_MOST_SUBMITTED_AT_ONCE = 200  # so that news is heard while a large cluster fills

logger = logging.getLogger("hedgerow")


@dataclass
class Submitted:
    """What is known of a task that has not ended."""

    group: Group
    unfinished: dict[str, PlannedRun]  # by run id
    load: Bundle
    began: float | None  # when its first update came, or for a task of several runs when it was submitted
    received: list[bytes] = field(default_factory=list)  # packed rows, in case it is lost
    evaluations: int = 0
    serial_seconds: float = 0.0  # CPU time that cannot have overlapped, and so the least that it has lasted


class Coordinator:
    def __init__(self, study: Study, store: Store, executor: Executor, progress: Progress) -> None:
        self.study, self.store, self.executor, self.progress = study, store, executor, progress
        self.backlog, self.capacity = Backlog([]), Capacity()
        self.submitted: dict[Task, Submitted] = {}
        self.pasts: dict[str, list[bytes]] = defaultdict(list)  # packed rows that unfinished runs continue from
        self.losses: Counter[str] = Counter()  # by run id
        self.unwritten: list[pa.Table] = []
        self.warnings: set[str] = set()
        self.writing_seconds = 0.0
        self.last_busy = self._now()

    def complete(self, cells: Sequence[PlannedRun], stored: Mapping[str, int]) -> None:
        """Bring these runs to an end. `stored` counts the evaluations that each has already."""
        for run_id, rows in self.store.pasts(cells):
            self.pasts[run_id].append(pack(rows))
        self.backlog = Backlog(self._grouped(cells, stored))
        try:
            next_review = self._now()
            while self.submitted or self.backlog.waiting_runs:
                if self._now() >= next_review:
                    self._review()
                    next_review = self._now() + REVIEW_SECONDS
                self._submit_what_fits()
                self._collect()
        finally:
            try:
                self._write()
            finally:
                for task in self.submitted:
                    self.executor.cancel(task)

    def _grouped(self, cells: Sequence[PlannedRun], stored: Mapping[str, int]) -> list[Group]:
        groups: dict[tuple[str, str, int, str], Group] = {}
        for cell in cells:
            if (key := (cell.problem.label, cell.strategy.label, cell.batch_size, cell.schedule)) not in groups:
                entry = self.study.strategies[cell.strategy.label]
                bundle, call = (self.executor.need(Bundle.from_ray(r.bundle())) for r in self.study.resources(cell))
                members = len(entry.part.consulted()) if self.executor.uses_actors else 0
                groups[key] = Group(cell, bundle, entry.keys.timeout, members, call)
            groups[key].waiting.append(cell)
            groups[key].evaluations_left += cell.problem.budget - stored[cell.run_id]
        return list(groups.values())

    def _now(self) -> float:
        """A clock that stands still while the store is written, so that an outage makes no run late."""
        return time.monotonic() - self.writing_seconds

    # Once a second

    def _review(self) -> None:
        self._write()
        self._stop_late_runs()
        self.capacity.count(self.executor.nodes())
        self._handle_unmet_needs()
        self.backlog.reorder(self.capacity.some_node_has)
        self._submit_what_fits()
        self.executor.request(self.backlog.demand())
        left = self.backlog.core_seconds_left()
        self.progress.estimate(left and left / max(self.capacity.total.cpus, 1))

    def _write(self) -> None:
        if self.unwritten:
            start = time.monotonic()
            self.store.log.append(self.unwritten)
            self.unwritten = []
            self.writing_seconds += time.monotonic() - start

    def _stop_late_runs(self) -> None:
        now = self._now()
        for task, submitted in list(self.submitted.items()):
            if (timeout := submitted.group.timeout) and submitted.began and now - submitted.began > timeout:
                self._stop(task, Lost(f"TimeoutError: the run took longer than its timeout of {timeout:g} s", False))

    def _handle_unmet_needs(self) -> None:
        """Runs that no node can take wait for one, if one may come, and then fail. They hold up no others."""
        bundles = {bundle for group in self.backlog.groups for bundle in group.needs}
        unmet = {bundle for bundle in bundles if not self.capacity.some_node_has(bundle)}
        for task in [task for task, submitted in self.submitted.items() if unmet & submitted.group.needs]:
            self._stop(task, Lost("its node has gone", retry=True))
        may_come = self.executor.can_grow and self._now() - self.last_busy <= PATIENCE_SECONDS
        for group in self.backlog.groups:
            if group.waiting and (lacking := unmet & group.needs):
                lack = f"no node has what {group.example.strategy.label} needs: {max(lacking)}"
                if not self.executor.can_grow:
                    lack += "; lower its `resources`, or use --address"
                if may_come:
                    subject = lack if self.capacity.total.cpus else "the cluster has no worker"
                    self._warn_once(f"{subject}; waiting up to {PATIENCE_SECONDS / 60:g} minutes for one")
                else:
                    self._warn_once(lack)
                    for cell in self.backlog.give_up(group):
                        self._fail(cell, lack)

    def _warn_once(self, message: str) -> None:
        if message not in self.warnings:
            self.warnings.add(message)
            logger.warning("%s", message)

    # Tasks, from submission to their end

    def _submit_what_fits(self) -> None:
        cores = self.capacity.total.cpus
        seconds = max(cores / UPDATES_PER_SECOND, REVIEW_SECONDS)
        for _ in range(_MOST_SUBMITTED_AT_ONCE):
            if not (taken := self.backlog.take(self.capacity.has_room, seconds, cores)):
                break
            group, cells = taken
            pasts = {cell.run_id: self.pasts[cell.run_id] for cell in cells if cell.run_id in self.pasts}
            task = Task([self.study.job(cell) for cell in cells], pasts, group.bundle, seconds)
            began = self._now() if len(cells) > 1 else None
            self.submitted[task] = Submitted(group, {cell.run_id: cell for cell in cells}, group.load, began)
            self.capacity.reserve(group.load)
            self.executor.submit(task)
        if self.submitted:
            self.last_busy = self._now()

    def _collect(self) -> None:
        news = self.executor.poll()
        for task, item in news:
            if isinstance(item, Lost):
                self._recover(task, item)
            else:
                self._receive(task, item)
        if any(isinstance(item, Update) and item.urgent for _, item in news):
            self._write()

    def _receive(self, task: Task, update: Update) -> None:
        submitted, group = self.submitted[task], self.submitted[task].group
        submitted.began = submitted.began or self._now()
        submitted.received.append(update.rows)
        submitted.evaluations += update.evaluations
        submitted.serial_seconds += update.seconds - update.overlap_seconds
        group.learn(update)
        if len(rows := unpack(update.rows)):
            self.unwritten.append(rows)
        for run_id in update.ended:
            del submitted.unfinished[run_id]
            self.pasts.pop(run_id, None)
        self.progress.advance(len(update.ended), sum(update.ended.values()))
        if update.last:
            group.finished_runs += len(task.jobs)
            group.wall_seconds += max(self._now() - submitted.began, submitted.serial_seconds)
            self._release(task)

    def _release(self, task: Task) -> Submitted:
        submitted = self.submitted.pop(task)
        self.capacity.release(submitted.load)
        submitted.group.running_tasks -= 1
        return submitted

    def _stop(self, task: Task, why: Lost) -> None:
        self.executor.cancel(task)
        self._recover(task, why)

    def _recover(self, task: Task, lost: Lost) -> None:
        """A lost task's runs go on from the rows received. Only a run that was alone can be to blame."""
        submitted, was_alone = self._release(task), len(task.jobs) == 1
        for packed in submitted.received:
            for run_id, rows in by_run(unpack(packed)):
                if run_id in submitted.unfinished:
                    self.pasts[run_id].append(pack(rows))
        for run_id, cell in submitted.unfinished.items():
            if was_alone:
                self.losses[run_id] = 1 if submitted.evaluations else self.losses[run_id] + 1
            if was_alone and not lost.retry:
                self._fail(cell, lost.reason)
            elif self.losses[run_id] >= ATTEMPTS:
                self._fail(cell, f"the run's process was lost {ATTEMPTS} times in a row: {lost.reason}")
            else:
                self.backlog.put_back(submitted.group, cell)

    def _fail(self, cell: PlannedRun, error: str) -> None:
        epoch, attempt = last_attempt(latest(unpack_rows(self.pasts.pop(cell.run_id, [])))[cell.run_id])
        row = {"run_id": cell.run_id, "epoch": epoch, "kind": "failure", "position": attempt + 1, "error": error}
        self.unwritten.append(unpack(pack([row])))
        self.progress.advance(1, 1)
