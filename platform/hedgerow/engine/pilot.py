"""What a study will cost: from stored runs where there are some, and otherwise from a few timed rounds."""

import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import psutil

from hedgerow.contracts.streams import stream
from hedgerow.loop.clocks import cpu_clock
from hedgerow.loop.evaluating.measuring import measure, with_outcomes
from hedgerow.loop.isolation import one_thread
from hedgerow.loop.job import Job
from hedgerow.loop.schedules import SCHEDULES
from hedgerow.loop.state import State
from hedgerow.loop.workers import Workers
from hedgerow.store.manifest import PlannedRun
from hedgerow.study.study import Study

_TYPICAL = 0.6  # a round's cost grows faster than the data, so the mean round comes after the middle one


@dataclass
class Estimate:
    """For one strategy. Seconds are of CPU."""

    runs: int = 0
    stored: int = 0
    seconds: float = 0.0  # of the runs not stored
    memory: int = 0  # bytes, of a worker that has run this strategy and those timed before it
    error: str | None = None
    lacks_evaluations: bool = False  # an expensive function's own time is unknown


def estimate(study: Study, cells: Sequence[PlannedRun], done: dict[str, float], seconds: float) -> dict[str, Estimate]:
    """By strategy. `done` holds the CPU seconds of finished runs. Each strategy is timed once, and then on further
    problems and batch sizes until `seconds` have passed; the rest take the mean cost per round of the nearest."""
    groups: dict[str, dict[tuple[str, int], list[PlannedRun]]] = defaultdict(lambda: defaultdict(list))
    for cell in cells:
        groups[cell.strategy.label][cell.problem.label, _step(cell)].append(cell)
    estimates = {label: Estimate() for label in groups}
    per_round: dict[str, dict[tuple[str, int], float]] = {label: {} for label in groups}
    unknown: list[tuple[int, PlannedRun]] = []
    for label, own in groups.items():
        for key, group in own.items():
            if known := [done[cell.run_id] for cell in group if cell.run_id in done]:
                per_round[label][key] = np.mean(known) / _rounds(group[0])
            else:
                unknown.append(
                    (len(per_round[label]) + sum(cell.strategy.label == label for _, cell in unknown), group[0])
                )
                estimates[label].lacks_evaluations |= not study.problems[key[0]].problem.is_cheap()
    deadline = time.monotonic() + seconds
    for turn, cell in sorted(unknown, key=lambda pair: pair[0]):
        own_estimate = estimates[cell.strategy.label]
        if not own_estimate.error and (turn == 0 or time.monotonic() < deadline):
            try:
                per_round[cell.strategy.label][cell.problem.label, _step(cell)] = _round_seconds(study.job(cell))
            except Exception as error:
                own_estimate.error = f"{type(error).__name__}: {error}"
            own_estimate.memory = own_estimate.memory or psutil.Process().memory_info().rss
    for label, own in groups.items():
        costs = per_round[label]
        for key, group in own.items():
            nearest = [cost for (_, q), cost in costs.items() if q == key[1]] or list(costs.values()) or [np.nan]
            lacking = sum(cell.run_id not in done for cell in group)
            estimates[label].runs += len(group)
            estimates[label].stored += len(group) - lacking
            estimates[label].seconds += lacking * _rounds(group[0]) * costs.get(key, float(np.mean(nearest)))
    return estimates


def _step(cell: PlannedRun) -> int:
    return SCHEDULES[cell.schedule](cell.batch_size).step


def _rounds(cell: PlannedRun) -> int:
    return max(-((cell.problem.initial - cell.problem.budget) // _step(cell)), 1)


def _round_seconds(job: Job) -> float:
    """The second of two rounds on uniform points, since later ones start warm. It calls no expensive function."""
    problem, strategy, protocol = job.problem.fresh_copy().for_seed(job.seed), job.strategy.fresh_copy(), job.protocol
    space, rng, q = problem.space(), stream(job.seed, 0, "pilot"), job.schedule.step
    n = max(round(protocol.initial + _TYPICAL * (protocol.budget - protocol.initial)), q + 2)
    x, objectives, evaluating = space.domain.sample(n, rng), len(space.objectives), 0.0
    problem.prepare()
    Workers().prepare(strategy)
    with one_thread():
        if problem.is_cheap():
            rows = measure(problem, space.to_native(x), objectives, job.seed, range(n))
            values = np.array([row["f"] + with_outcomes(row, space.outcomes).get("outcomes", []) for row in rows])
            evaluating = rows[0]["cpu_seconds"] * q
        else:
            values = ((x[:, None] - rng.random((objectives + len(space.outcomes), x.shape[1]))) ** 2).sum(axis=2)
        state = State(strategy, space, job.seed, protocol.budget, noisy=True)
        for told in (slice(n - q), slice(n - q, n)):
            state.tell(x[told], values[told, :objectives], values[told, objectives:], answered=[])
            start = cpu_clock()
            state.record(x[:0], state.propose(q, Workers())[1])
        return cpu_clock() - start + evaluating
