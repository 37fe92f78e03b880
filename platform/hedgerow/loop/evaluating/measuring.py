"""Calling a problem, with whatever goes wrong turned into data."""

import json
import math
import subprocess
import time
import traceback
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from hedgerow.contracts.problem import Problem
from hedgerow.contracts.streams import stream
from hedgerow.loop.clocks import cpu_clock
from hedgerow.loop.isolation import seeded
from hedgerow.loop.rows import Row
from hedgerow.numerics.arrays import Array

_STDERR_LINES = 20


def measure(problem: Problem, points: Array, n_objectives: int, seed: int, streams: Sequence[int]) -> list[Row]:
    """A result for each of n × d native points.

    The global generators are seeded from the first of `streams`, so a function that draws from them is reproducible.
    """
    cpu, wall = cpu_clock(), time.perf_counter()
    try:
        rows = seeded(stream(seed, streams[0], "evaluate"), partial(_results, problem, points, n_objectives))
    except (Exception, SystemExit) as error:
        if len(points) > 1:  # find out which points are to blame
            return [measure(problem, x[None], n_objectives, seed, [each])[0] for x, each in zip(points, streams)]
        rows = [failure(n_objectives, traceback.format_exc() + _complaint(error))]
    cpu, wall = cpu_clock() - cpu, time.perf_counter() - wall
    return [row | {"cpu_seconds": cpu / len(rows), "wall_seconds": wall / len(rows)} for row in rows]


def failure(n_objectives: int, error: str) -> Row:
    return {"f": [math.nan] * n_objectives, "error": error, "cpu_seconds": 0.0}


def with_outcomes(row: Row, names: Sequence[str]) -> Row:
    """The result, with the outcomes that the constraints name picked from its extras. One that lacks any has failed."""
    if not names:
        return row
    if not row.get("error"):
        extras = json.loads(row.get("metrics") or "{}")
        lacking = [name for name in names if not _is_number(extras.get(name))]
        if not lacking:
            return row | {"outcomes": [float(extras[name]) for name in names]}
        found = f"{extras[lacking[0]]!r:.80} for" if lacking[0] in extras else "no"
        others = ", ".join(extras) or "nothing"
        error = f"returned {found} '{lacking[0]}', which a constraint needs; beside the objectives it gave {others}"
        # The call's own result stays in the store. A name that it lacks may be misspelt, which is no fault of the call.
        call = row.get("call") if lacking[0] in extras else None
        row = row | {"f": [math.nan] * len(row["f"]), "observed": None, "error": error, "call": call}
    return row | {"outcomes": [math.nan] * len(names)}


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and math.isfinite(value)


def _results(problem: Problem, points: Array, n_objectives: int) -> list[Row]:
    measured, extras = problem.measure(points.copy())
    values = _table(problem, measured, len(points), n_objectives)
    truth = problem.true_values(points.copy()) if problem.knows_truth() else None
    true_values = values if truth is None else _table(problem, truth, len(points), n_objectives)
    rows = []
    for k, (observed, f) in enumerate(zip(values, true_values)):
        if all(map(math.isfinite, observed + f)):
            row: Row = {"f": f, "observed": None if truth is None else observed}
        else:
            row = failure(n_objectives, f"returned {f if all(map(math.isfinite, observed)) else observed}")
        own = {str(name): each[k] for name, each in extras.items()}
        rows.append(row | {"metrics": _as_json(own) if own else None})
    return rows


def _table(problem: Problem, values: Any, n: int, n_objectives: int) -> list[list[float]]:
    values, expected = np.asarray(values, dtype=float), (n, n_objectives)
    if values.shape != expected and (n_objectives, values.shape) != (1, (n,)):
        raise ValueError(f"{problem.name} must return an array of shape (n, M) = {expected}, not {values.shape}")
    return values.reshape(expected).tolist()


def _as_json(extras: dict[str, Any]) -> str:
    """Whatever JSON cannot hold becomes text, since no extra is worth losing an evaluation for."""
    return json.dumps({name: _plain(value) for name, value in extras.items()}, separators=(",", ":"))


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    return value if value is None or isinstance(value, str | int | float) else str(value)


def _complaint(error: BaseException) -> str:
    """The end of a failed program's stderr, which a traceback leaves out."""
    if not isinstance(error, subprocess.CalledProcessError | subprocess.TimeoutExpired) or not error.stderr:
        return ""
    text = error.stderr.decode(errors="replace") if isinstance(error.stderr, bytes) else error.stderr
    return "stderr:\n" + "\n".join(line[:500] for line in text.rstrip().splitlines()[-_STDERR_LINES:])
