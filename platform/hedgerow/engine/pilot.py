"""What a study will cost: from stored runs where there are some, and otherwise from a few timed rounds."""

import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import psutil

from hedgerow.contracts.streams import stream
from hedgerow.loop.evaluating import evaluate
from hedgerow.loop.isolation import one_thread
from hedgerow.loop.job import Job
from hedgerow.loop.proposing import propose
from hedgerow.loop.workers import Workers, cpu_clock
from hedgerow.store.manifest import Cell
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


def estimate(study: Study, cells: Sequence[Cell], done: dict[str, float], seconds: float) -> dict[str, Estimate]:
    """By strategy. `done` holds the CPU seconds of finished runs. Each strategy is timed once, and then on further
    problems and batch sizes until `seconds` have passed; the rest take the mean cost per round of the nearest."""
    groups: dict[str, dict[tuple[str, int], list[Cell]]] = defaultdict(lambda: defaultdict(list))
    for cell in cells:
        groups[cell.strategy.label][cell.problem.label, cell.batch_size].append(cell)
    estimates = {label: Estimate() for label in groups}
    per_round: dict[str, dict[tuple[str, int], float]] = {label: {} for label in groups}
    unknown: list[tuple[int, Cell]] = []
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
                per_round[cell.strategy.label][cell.problem.label, cell.batch_size] = _round_seconds(study.job(cell))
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


def _rounds(cell: Cell) -> int:
    return max(-((cell.problem.initial - cell.problem.budget) // cell.batch_size), 1)


def _round_seconds(job: Job) -> float:
    """The second of two rounds on uniform points, since later ones start warm. It calls no expensive function."""
    problem, protocol, q = job.problem.for_seed(job.seed), job.protocol, job.batch_size
    space, rng = problem.space(), stream(job.seed, 0, "pilot")
    n = max(round(protocol.initial + _TYPICAL * (protocol.budget - protocol.initial)), q + 2)
    x, objectives, evaluating = rng.random((n, len(space.variables))), len(space.objectives), 0.0
    problem.prepare()
    Workers().prepare(job.strategy)
    with one_thread():
        if problem.is_cheap():
            rows = list(evaluate(problem, space.to_native(x), list(range(n)), objectives, job.seed, Workers()))
            y, evaluating = np.array([row["f"] for row in rows]), rows[0]["cpu_seconds"] * q
        else:
            y = ((x[:, None] - rng.random((objectives, x.shape[1]))) ** 2).sum(axis=2)
        state = None
        for number, size in enumerate((n - q, n), 1):
            start = cpu_clock()
            options = {"q": q, "seed": job.seed, "round": number, "remaining": max(protocol.budget - size, q)}
            _, state, _ = propose(job.strategy, space, x[:size], y[:size], state=state, **options)  # type: ignore[arg-type]
        return cpu_clock() - start + evaluating
