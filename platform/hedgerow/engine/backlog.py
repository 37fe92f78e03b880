"""The runs that wait, with what has been learnt about their cost."""

import heapq
import math
from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from hedgerow.engine.resources import ONE_CORE, Bundle
from hedgerow.engine.task import Update
from hedgerow.store.manifest import PlannedRun

NODE_START_SECONDS = 60.0  # a new core is worth asking for when this much work waits for it
_MOST_RUNS_IN_A_TASK = 256


@dataclass(eq=False)
class Group:
    """Runs that differ only in their seed, and so cost about the same."""

    example: PlannedRun
    bundle: Bundle
    timeout: float | None
    members: int  # that run on actors
    call_bundle: Bundle = ONE_CORE  # of each evaluation of an expensive problem
    waiting: deque[PlannedRun] = field(default_factory=deque)
    running_tasks: int = 0
    evaluations_left: int = 0  # in waiting and running runs
    finished_runs: int = 0
    evaluations: int = 0
    cpu_seconds: float = 0.0  # of those evaluations with their proposals
    overlap_seconds: float = 0.0  # the part of them that ran beside another part
    wall_seconds: float = 0.0  # of its finished tasks

    def learn(self, update: Update) -> None:
        self.evaluations_left -= update.evaluations
        self.evaluations += update.evaluations
        self.cpu_seconds += update.seconds
        self.overlap_seconds += update.overlap_seconds

    @property
    def needs(self) -> set[Bundle]:
        """What some node must have."""
        return {self.bundle, self.call_bundle}

    @property
    def seconds_per_run(self) -> float | None:
        return self.wall_seconds / self.finished_runs if self.finished_runs and self.wall_seconds else None

    @property
    def cores(self) -> float:
        """The cores that one run keeps busy, with its actors and tasks."""
        if not self.overlap_seconds:
            return max(self.members, 1) if not self.finished_runs else 1
        return self.cpu_seconds / (self.cpu_seconds - self.overlap_seconds)

    @property
    def load(self) -> Bundle:
        """What one run takes: what it reserves, and the cores of its actors, which Ray does not count."""
        return self.bundle._replace(cpus=max(self.bundle.cpus, self.cores))

    def rank(self) -> tuple[float, ...]:
        """Lowest first: one run of each group, the likely long ones ahead, to learn their cost; then the longest."""
        if (seconds := self.seconds_per_run) is not None:
            return 1, -seconds
        cell = self.example
        rounds = (cell.problem.budget - cell.problem.initial) / cell.batch_size
        return 0, self.running_tasks, cell.strategy.engine == "none", -rounds


class Backlog:
    """Hands out the next task's runs, at a cost that does not grow with the number of groups."""

    def __init__(self, groups: Iterable[Group]) -> None:
        self.groups = list(groups)
        self.waiting_runs = sum(len(group.waiting) for group in self.groups)
        self._suspects: set[str] = set()  # ids of runs whose process was lost
        self._queues: dict[Bundle, list[tuple[tuple[float, ...], int]]] = {}  # heaps of ranks and places in `groups`

    def reorder(self, can_run: Callable[[Bundle], bool]) -> None:
        """Queue the groups that some node can run, by what is known of them now."""
        bundles = {group.bundle for group in self.groups}
        self._queues = {bundle: [] for bundle in bundles if can_run(bundle)}
        callable_here = {bundle for bundle in {group.call_bundle for group in self.groups} if can_run(bundle)}
        for place, group in enumerate(self.groups):
            if group.waiting and group.bundle in self._queues and group.call_bundle in callable_here:
                heapq.heappush(self._queues[group.bundle], (group.rank(), place))

    def take(
        self, has_room: Callable[[Bundle], bool], seconds: float, cores: float
    ) -> tuple[Group, list[PlannedRun]] | None:
        """Runs for a task of about so many seconds, from the first group that there is room for."""
        if not (queues := [queue for bundle, queue in self._queues.items() if queue and has_room(bundle)]):
            return None
        queue = min(queues, key=lambda queue: queue[0])
        _, place = heapq.heappop(queue)
        group = self.groups[place]
        size, cells = self._runs_per_task(group, seconds, cores), [group.waiting.popleft()]
        while group.waiting and len(cells) < size and self._may_share(cells[0]) and self._may_share(group.waiting[0]):
            cells.append(group.waiting.popleft())
        self.waiting_runs -= len(cells)
        group.running_tasks += 1
        if group.waiting:
            heapq.heappush(queue, (group.rank(), place))
        return group, cells

    def put_back(self, group: Group, cell: PlannedRun) -> None:
        """A run whose process was lost. It goes first, and alone, in case it was the cause."""
        self._suspects.add(cell.run_id)
        group.waiting.appendleft(cell)
        self.waiting_runs += 1

    def give_up(self, group: Group) -> list[PlannedRun]:
        cells = list(group.waiting)
        group.waiting.clear()
        group.evaluations_left = 0
        self.waiting_runs -= len(cells)
        return cells

    def demand(self) -> dict[Bundle, int]:
        """How many more of each bundle the waiting runs could keep busy for long enough to be worth a new node."""
        wanted: dict[Bundle, float] = defaultdict(float)
        for group in self.groups:
            share = min((group.seconds_per_run or NODE_START_SECONDS) / NODE_START_SECONDS, 1)
            bundle = group.call_bundle if group.example.problem.simulator else group.bundle
            wanted[bundle] += len(group.waiting) * share * group.load.cpus / group.bundle.cpus
        return {bundle: math.ceil(count) for bundle, count in wanted.items() if count}

    def core_seconds_left(self) -> float | None:
        """A group that has not been measured is taken to cost per round what its strategy, or else any, has cost."""
        per_round: dict[str | None, list[float]] = {}
        measured = {group: _core_seconds_per_evaluation(group) for group in self.groups}
        for group, seconds in measured.items():
            for strategy in (None, group.example.strategy.key) if seconds else ():
                per_round.setdefault(strategy, []).append(seconds * group.example.batch_size)
        if not per_round:
            return None
        typical = {strategy: sum(each) / len(each) for strategy, each in per_round.items()}
        total = 0.0
        for group, seconds in measured.items():
            guess = typical.get(group.example.strategy.key, typical[None]) / group.example.batch_size
            total += max(group.evaluations_left, 0) * (seconds or guess)
        return total

    def _runs_per_task(self, group: Group, seconds: float, cores: float) -> int:
        """A run that must be timed goes alone. Near the end tasks shrink to a quarter, so that cores end together."""
        if not group.seconds_per_run or group.timeout:
            return 1
        full = min(int(seconds / group.seconds_per_run), _MOST_RUNS_IN_A_TASK)
        return min(full, max(math.ceil(self.waiting_runs / cores), round(full / 4)))

    def _may_share(self, cell: PlannedRun) -> bool:
        return cell.run_id not in self._suspects


def _core_seconds_per_evaluation(group: Group) -> float:
    """0 while it is unknown."""
    if group.seconds_per_run:
        return group.seconds_per_run * group.cores / group.example.problem.budget
    proposed = group.evaluations - group.running_tasks * group.example.problem.initial
    return group.cpu_seconds / proposed if proposed > 0 else 0.0
