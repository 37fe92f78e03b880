"""Evaluations, with whatever goes wrong in them turned into data."""

import math
import time
import traceback
from collections.abc import Iterator
from functools import partial

import numpy as np

from hedgerow.contracts.problem import Problem
from hedgerow.contracts.proposal import to_json
from hedgerow.contracts.streams import stream
from hedgerow.loop.isolation import seeded
from hedgerow.loop.job import Row
from hedgerow.loop.workers import Workers, cpu_clock
from hedgerow.numerics.arrays import Array


def evaluate(
    problem: Problem, points: Array, indices: list[int], n_objectives: int, seed: int, workers: Workers
) -> Iterator[Row]:
    """Log rows for the native points (n × d) with these indices, as they finish."""
    if problem.is_cheap():
        yield from _measure(problem, points, indices, n_objectives, seed)
        return
    calls = [partial(_measure, problem, x[None], [i], n_objectives, seed) for x, i in zip(points, indices)]
    last = time.perf_counter()
    for k, outcome in workers.evaluate(problem, calls):
        row = _failed(indices[k], n_objectives, outcome) if isinstance(outcome, str) else outcome[0]
        yield row | {"wall_seconds": time.perf_counter() - last}  # so that concurrent ones add up to the batch's
        last = time.perf_counter()


def _measure(problem: Problem, points: Array, indices: list[int], n_objectives: int, seed: int) -> list[Row]:
    cpu, wall = cpu_clock(), time.perf_counter()
    try:
        # Seeded, so that a function that draws from a global generator is reproducible too.
        values, metrics = seeded(stream(seed, indices[0], "evaluate"), partial(problem.measure, points.copy()))
        values, expected = np.asarray(values, dtype=float), (len(points), n_objectives)
        if values.shape != expected and (n_objectives, values.shape) != (1, expected[:1]):
            raise ValueError(f"{problem.name} must return an array of shape (n, M) = {expected}, not {values.shape}")
        values, rows = values.reshape(expected), []
        for k, (index, f) in enumerate(zip(indices, values.tolist())):
            finite = all(map(math.isfinite, f))
            row = {"position": index, "f": f} if finite else _failed(index, n_objectives, f"returned {f}")
            rows.append(
                row | {"metrics": to_json({name: each[k] for name, each in metrics.items()}) if metrics else None}
            )
    except (Exception, SystemExit):
        if len(points) > 1:  # find out which points are to blame
            return [_measure(problem, x[None], [i], n_objectives, seed)[0] for x, i in zip(points, indices)]
        rows = [_failed(indices[0], n_objectives, traceback.format_exc())]
    cpu, wall = cpu_clock() - cpu, time.perf_counter() - wall
    return [row | {"cpu_seconds": cpu / len(rows), "wall_seconds": wall / len(rows)} for row in rows]


def _failed(index: int, n_objectives: int, error: str) -> Row:
    return {"position": index, "f": [np.nan] * n_objectives, "error": error, "cpu_seconds": 0.0}
