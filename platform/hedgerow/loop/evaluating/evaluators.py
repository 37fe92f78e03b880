"""Where a run's points get their values."""

import time
from collections import deque
from collections.abc import Container
from typing import Any

from hedgerow.contracts.problem import Problem
from hedgerow.loop.evaluating.calls import RESULT, Call, CallNames, Calls
from hedgerow.loop.evaluating.measuring import measure
from hedgerow.loop.isolation import threads
from hedgerow.loop.job import Job
from hedgerow.loop.rows import Row
from hedgerow.numerics.arrays import Array


class Evaluator:
    """For a cheap problem: each batch in one call, here."""

    def __init__(self, job: Job, problem: Problem, n_objectives: int) -> None:
        self.job, self.problem, self.n_objectives = job, problem, n_objectives
        self.waiting: deque[Any] = deque()

    def start(self, indices: range, points: Array, known: Container[int]) -> None:
        """Begin to evaluate a round's native points, but for those whose index is `known`."""
        if rows := [row for row, index in enumerate(indices) if index not in known]:
            self.waiting.append(([indices[row] for row in rows], points[rows]))

    def collect(self, seconds: float | None) -> list[Row]:
        """Some results, each with its `position`: at least one, unless the seconds pass first."""
        indices, points = self.waiting.popleft()
        arguments = self.problem, points, self.n_objectives, self.job.seed, indices
        if self.job.run_cpus == 1:  # the run's own limit, and setting it takes longer than a formula
            results = measure(*arguments)
        else:
            with threads(self.job.run_cpus):
                results = measure(*arguments)
        return [row | {"position": index} for index, row in zip(indices, results)]


class Simulations(Evaluator):
    """For an expensive problem: each point is a call of its own."""

    def __init__(self, job: Job, problem: Problem, n_objectives: int, calls: Calls) -> None:
        super().__init__(job, problem, n_objectives)
        self.calls, self.names = (
            calls,
            CallNames(job.simulator or "", problem.space(), job.seed, problem.noise_free() is False),
        )
        self.tickets: dict[int, Any] = {}

    def start(self, indices: range, points: Array, known: Container[int]) -> None:
        for index, point in zip(indices, points.tolist()):
            key, stream = self.names.next(point)
            if index not in known:
                resources = self.job.evaluation_resources
                call = Call(key, stream, self.problem, point, self.n_objectives, self.job.seed, resources)
                self.waiting.append((index, call))
        self._launch()

    def collect(self, seconds: float | None) -> list[Row]:
        start = time.perf_counter()
        results = self.calls.wait(self.tickets, seconds)
        for index in results:
            del self.tickets[index]
        self._launch()
        waited = (time.perf_counter() - start) / max(len(results), 1)  # so that concurrent ones add up to the wait
        return [
            {name: row.get(name) for name in RESULT} | {"position": index, "wall_seconds": waited}
            for index, row in results.items()
        ]

    def _launch(self) -> None:
        while self.waiting and len(self.tickets) != self.job.schedule.width:
            index, call = self.waiting.popleft()
            self.tickets[index] = self.calls.start(call)
