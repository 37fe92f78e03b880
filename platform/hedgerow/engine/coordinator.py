"""Keeps the workers busy, and is the store's only writer."""

import logging
import time
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import pyarrow as pa

from hedgerow.engine.backlog import Group, core_seconds_left
from hedgerow.engine.executor import Bundle, Executor, Lost
from hedgerow.engine.progress import Progress
from hedgerow.engine.task import Task, Update, pack, unpack, unpack_rows
from hedgerow.errors import InputError
from hedgerow.loop.resuming import latest, standing
from hedgerow.store.manifest import Cell
from hedgerow.store.store import Store, by_run
from hedgerow.study.study import Study

ATTEMPTS = 3  # in a row that store no new evaluation
FLUSH_SECONDS = 1.0
PATIENCE_SECONDS = 900.0  # for a node that meets a request, while nothing else runs
_MOST_REQUESTED = 2_000

logger = logging.getLogger("hedgerow")


@dataclass
class Flight:
    """A submitted task."""

    group: Group
    cells: dict[str, Cell]  # its unfinished runs
    load: Bundle
    received: list[bytes] = field(default_factory=list)
    evaluations: int = 0
    began: float | None = None  # when its first update came, or for a shared task when it was submitted


class Coordinator:
    def __init__(self, study: Study, store: Store, executor: Executor, progress: Progress) -> None:
        self.study, self.store, self.executor, self.progress = study, store, executor, progress
        self.groups: dict[tuple[str, str, int], Group] = {}
        self.flights: dict[Task, Flight] = {}
        self.pasts: dict[str, list[bytes]] = defaultdict(list)
        self.losses: Counter[str] = Counter()
        self.alone: set[str] = set()
        self.used: Counter[str] = Counter()
        self.capacity: Counter[str] = Counter()
        self.feasible: list[Group] = []  # with waiting runs, in order of priority
        self.unwritten: list[pa.Table] = []
        self.unmet: set[str] = set()
        self.last_busy = time.monotonic()

    def complete(self, cells: Sequence[Cell], stored: Mapping[str, int]) -> None:
        """Bring these runs to an end. `stored` counts the evaluations that each has already."""
        for run_id, rows in self.store.pasts(cells):
            self.pasts[run_id].append(pack(rows))
        for cell in cells:
            group = self._group(cell)
            group.waiting.append(cell)
            group.left += cell.problem.budget - stored[cell.run_id]
        try:
            self._loop()
        finally:
            try:
                self._flush()
            finally:
                for task in self.flights:
                    self.executor.cancel(task)

    def _group(self, cell: Cell) -> Group:
        if (key := (cell.problem.label, cell.strategy.label, cell.batch_size)) not in self.groups:
            entry = self.study.strategies[cell.strategy.label]
            members = len(entry.part.consulted()) * self.executor.uses_actors
            self.groups[key] = Group(
                cell, self.executor.need(entry.keys.resources.bundle()), entry.keys.timeout, members
            )
        return self.groups[key]

    def _loop(self) -> None:
        tended = -FLUSH_SECONDS
        while self.flights or any(group.waiting for group in self.groups.values()):
            if time.monotonic() - tended >= FLUSH_SECONDS:
                self._flush()
                self._survey()
                tended = time.monotonic()
            self._dispatch()
            urgent = False
            for task, news in self.executor.poll():
                if isinstance(news, Lost):
                    self._lose(task, news)
                else:
                    self._receive(task, news)
                    urgent |= news.urgent
            if urgent:
                self._flush()

    def _flush(self) -> None:
        if self.unwritten:
            self.store.log.append(self.unwritten)
            self.unwritten = []

    def _survey(self) -> None:
        """Once a second: deadlines, the cluster's size, and the time left."""
        now, nodes = time.monotonic(), self.executor.nodes()
        for task, flight in list(self.flights.items()):
            if (timeout := flight.group.timeout) and flight.began and now - flight.began > timeout:
                self.executor.cancel(task)
                self._lose(task, Lost(f"TimeoutError: the run took longer than its timeout of {timeout:g} s", False))
        self.capacity = sum(map(Counter, nodes), Counter())
        shapes = {tuple(node.items()): node for node in nodes}.values()
        self.feasible = []
        for group in self.groups.values():
            if any(all(node.get(name, 0) >= amount for name, amount in group.bundle.items()) for node in shapes):
                self.feasible.append(group)
            elif group.waiting or group.running:
                self._unmet(group, now)
        wanted = [flight.group.bundle for flight in self.flights.values()]
        for group in self.groups.values():
            tasks = len(group.waiting) * min((group.seconds_per_run or 60) / 60, 1)  # a new node takes a minute to pay
            wanted += [group.bundle] * min(int(tasks) + bool(group.waiting), _MOST_REQUESTED - len(wanted))
        self.executor.request(wanted)
        left = core_seconds_left(self.groups.values())
        self.progress.estimate(left and left / max(self.capacity["CPU"], 1))

    def _unmet(self, group: Group, now: float) -> None:
        label = group.example.strategy.label
        message = f"no node has what {label} needs: {', '.join(f'{n} {a:g}' for n, a in group.bundle.items())}"
        if not self.executor.can_grow:
            raise InputError(f"{message}; lower its `resources`, or use --address")
        if label not in self.unmet:
            self.unmet.add(label)
            logger.warning("%s; waiting up to %g minutes for one", message, PATIENCE_SECONDS / 60)
        for task in [task for task, flight in self.flights.items() if flight.group is group]:  # its node has gone
            self.executor.cancel(task)
            self._lose(task, Lost(message, True))
        while group.waiting and now - self.last_busy > PATIENCE_SECONDS:
            self._fail(group.waiting.popleft(), message)

    def _dispatch(self) -> None:
        while self.used["CPU"] < self.capacity["CPU"] - 0.25:  # better a little crowded than idle
            fitting = [group for group in self.feasible if group.waiting and self._fits(group.bundle)]
            if not fitting:
                break
            group = max(fitting, key=Group.priority)
            cells = group.take(int(self.capacity["CPU"]), self.alone)
            pasts = {cell.run_id: self.pasts[cell.run_id] for cell in cells if cell.run_id in self.pasts}
            task = Task([self.study.job(cell) for cell in cells], pasts, group.bundle)
            load = group.bundle | {"CPU": max(group.bundle["CPU"], group.cores)}
            began = time.monotonic() if len(cells) > 1 else None
            self.flights[task] = Flight(group, {cell.run_id: cell for cell in cells}, load, began=began)
            self.used.update(load)
            group.running += 1
            self.executor.submit(task)
        if self.flights:
            self.last_busy = time.monotonic()

    def _fits(self, bundle: Bundle) -> bool:
        free = {name: self.capacity[name] - self.used[name] + 1e-6 for name in bundle}
        return all(amount <= free[name] or (name, amount) == ("CPU", 1) for name, amount in bundle.items())

    def _receive(self, task: Task, update: Update) -> None:
        flight = self.flights[task]
        flight.began = flight.began or time.monotonic()
        flight.received.append(update.rows)
        flight.evaluations += update.evaluations
        flight.group.learn(update)
        if len(rows := unpack(update.rows)):
            self.unwritten.append(rows)
        for run_id in update.ended:
            del flight.cells[run_id]
            self.pasts.pop(run_id, None)
        self.progress.advance(len(update.ended), sum(update.ended.values()))
        if update.last:
            flight.group.busy_seconds += max(time.monotonic() - flight.began, update.seconds - update.overlap_seconds)
            self._land(task)

    def _land(self, task: Task) -> Flight:
        flight = self.flights.pop(task)
        self.used.subtract(flight.load)
        flight.group.running -= 1
        return flight

    def _lose(self, task: Task, lost: Lost) -> None:
        """Its runs go on from the rows received. Only a run that was alone can be to blame."""
        flight = self._land(task)
        for packed in flight.received:
            for run_id, rows in by_run(unpack(packed)):
                if run_id in flight.cells:
                    self.pasts[run_id].append(pack(rows))
        for run_id, cell in flight.cells.items():
            self.alone.add(run_id)
            if len(task.jobs) == 1:
                self.losses[run_id] = 1 if flight.evaluations else self.losses[run_id] + 1
            if len(task.jobs) == 1 and not lost.retry:
                self._fail(cell, lost.reason)
            elif self.losses[run_id] >= ATTEMPTS:
                self._fail(cell, f"the run's process was lost {ATTEMPTS} times in a row: {lost.reason}")
            else:
                flight.group.waiting.appendleft(cell)

    def _fail(self, cell: Cell, error: str) -> None:
        epoch, attempt = standing(latest(unpack_rows(self.pasts.pop(cell.run_id, [])))[cell.run_id])
        row = {"run_id": cell.run_id, "epoch": epoch, "kind": "failure", "position": attempt + 1, "error": error}
        self.unwritten.append(unpack(pack([row])))
        self.progress.advance(1, 1)
