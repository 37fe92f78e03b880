"""The runs that wait, with what has been learnt about their cost."""

import math
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field

from hedgerow.engine.executor import Bundle
from hedgerow.engine.task import Update
from hedgerow.store.manifest import Cell

TASK_SECONDS = 1.0  # short runs share a task up to this length
_MOST_SHARING = 256


@dataclass(eq=False)
class Group:
    """Runs that differ only in their seed, and so cost about the same."""

    example: Cell
    bundle: Bundle
    timeout: float | None
    members: int  # that run on actors
    waiting: deque[Cell] = field(default_factory=deque)
    running: int = 0  # tasks
    left: int = 0  # evaluations, in waiting and running runs
    finished: int = 0  # runs
    evaluations: int = 0
    seconds: float = 0.0  # CPU, of those evaluations with their proposals
    overlap_seconds: float = 0.0
    busy_seconds: float = 0.0  # wall time of its finished tasks
    memory: int = 0

    def learn(self, update: Update) -> None:
        self.left -= update.evaluations
        self.finished += len(update.ended)
        self.evaluations += update.evaluations
        self.seconds += update.seconds
        self.overlap_seconds += update.overlap_seconds
        self.memory = max(self.memory, update.memory)

    @property
    def seconds_per_run(self) -> float | None:
        return self.busy_seconds / self.finished if self.finished and self.busy_seconds else None

    @property
    def cores(self) -> float:
        """The cores that one run keeps busy, with its actors and tasks."""
        if not self.overlap_seconds:
            return max(self.members, 1) if not self.finished else 1
        return self.seconds / (self.seconds - self.overlap_seconds)

    def priority(self) -> tuple[float, ...]:
        """First one run of each group, the likely long ones ahead, to learn their cost; then the longest."""
        if (seconds := self.seconds_per_run) is not None:
            return 0, seconds
        cell = self.example
        rounds = (cell.problem.budget - cell.problem.initial) / cell.batch_size
        return 1, -self.running, cell.strategy.engine != "none", rounds

    def take(self, cores: int, alone: set[str]) -> list[Cell]:
        """The next task's runs. One that must be timed, or that may have crashed a process, runs alone."""
        size = 1
        if self.seconds_per_run and self.timeout is None:
            size = min(int(TASK_SECONDS / self.seconds_per_run), math.ceil(len(self.waiting) / cores), _MOST_SHARING)
        cells = [self.waiting.popleft()]
        while len(cells) < size and alone.isdisjoint((cells[0].run_id, self.waiting[0].run_id)):
            cells.append(self.waiting.popleft())
        return cells


def core_seconds_left(groups: Iterable[Group]) -> float | None:
    """A group that has not been measured is taken to cost per round what its strategy, or else any, has cost."""
    groups = list(groups)
    spent: dict[str | None, list[float]] = {}
    for group in groups:
        if seconds := _seconds_per_evaluation(group):
            for strategy in (None, group.example.strategy.key):
                spent.setdefault(strategy, []).append(seconds * group.example.batch_size)
    if not spent:
        return None
    typical = {strategy: sum(each) / len(each) for strategy, each in spent.items()}
    total = 0.0
    for group in groups:
        guess = typical.get(group.example.strategy.key, typical[None]) / group.example.batch_size
        total += max(group.left, 0) * (_seconds_per_evaluation(group) or guess)
    return total


def _seconds_per_evaluation(group: Group) -> float | None:
    if group.seconds_per_run:
        return group.seconds_per_run * group.cores / group.example.problem.budget
    proposed = group.evaluations - group.running * group.example.problem.initial
    return group.seconds / proposed if proposed > 0 else None
