"""When each evaluation ends. A clock starts with the first point after the initial design."""

import heapq
import math
import os
import time
from collections.abc import Callable, Mapping
from typing import Literal

import numpy as np

from hedgerow.loop.rows import Row
from hedgerow.numerics.arrays import Array

Durations = Literal["half-normal", "exponential", "pareto", "constant"]

# Each has the mean 1 (De Ath, Everson and Fieldsend, 2021). The Pareto distribution has the shape 5.
DRAWS: dict[str, Callable[[np.random.Generator, int], Array]] = {
    "half-normal": lambda rng, n: math.sqrt(math.pi / 2) * np.abs(rng.standard_normal(n)),
    "exponential": lambda rng, n: rng.standard_exponential(n),
    "pareto": lambda rng, n: 0.8 * (1 + rng.pareto(5, n)),
    "constant": lambda rng, n: np.ones(n),
}


def cpu_clock() -> float:
    """CPU seconds of this process and of the programs that it has run."""
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


class Clock:
    """Keeps no time, as befits a formula: an evaluation has ended once its result has arrived."""

    def start(self, indices: range, points: Array) -> None:
        """These evaluations, at these native points, begin now."""

    def stamp(self, row: Row) -> Row:
        """A result that has just arrived, with its `clock` and `duration`."""
        return row

    def ended(self, arrived: Mapping[int, Row], in_flight: int) -> list[int]:
        """Those of the arrived results that the run may know by now. It may move the clock on."""
        return list(arrived)

    def patience(self, arrived: Mapping[int, Row]) -> float | None:
        """The seconds after which `ended` has news, even if nothing arrives."""
        return None


class SimulatedClock(Clock):
    """Jumps from the end of one evaluation to the next. Nothing sleeps, and proposing takes no time."""

    def __init__(self, draws: Array, factors: Callable[[Array], Array]) -> None:
        self.draws, self.factors = draws, factors  # by index; by point
        self.now = 0.0
        self.booked: dict[int, Row] = {}  # the evaluations in flight
        self.ends: list[tuple[float, int]] = []  # a heap of their ends and indices

    def start(self, indices: range, points: Array) -> None:
        factors = np.asarray(self.factors(points), dtype=float)
        if factors.shape != (len(points),) or not (np.isfinite(factors) & (factors >= 0)).all():
            raise ValueError(f"a duration is a finite number of at least 0 for each point, not {factors.tolist()}")
        for index, duration in zip(indices, (self.draws[indices] * factors).tolist()):
            self.booked[index] = {"clock": self.now + duration, "duration": duration}
            heapq.heappush(self.ends, (self.now + duration, index))

    def stamp(self, row: Row) -> Row:
        return row | self.booked.get(row["position"], {"duration": None})

    def ended(self, arrived: Mapping[int, Row], in_flight: int) -> list[int]:
        if not self.booked:
            return list(arrived)
        first, due = self.ends[0][0], []
        while self.ends and self.ends[0][0] == first:
            due.append(heapq.heappop(self.ends)[1])
        if not all(index in arrived for index in due):
            for index in due:
                heapq.heappush(self.ends, (first, index))
            return []
        self.now = first
        for index in due:
            del self.booked[index]
        return due


class WallClock(Clock):
    """Real seconds, without those between a kill and the restart.

    A result that was taken from the store ends as long after its start as it once took, or the runs that come later
    would seem faster. The clock skips that time unless another evaluation is under way.
    """

    def __init__(self, elapsed: float) -> None:
        self.elapsed = elapsed  # in earlier attempts
        self.origin: float | None = None
        self.began: dict[int, float] = {}

    def now(self) -> float:
        return self.elapsed if self.origin is None else time.monotonic() - self.origin

    def start(self, indices: range, points: Array) -> None:
        self.origin = time.monotonic() - self.now()
        self.began |= dict.fromkeys(indices, self.now())

    def stamp(self, row: Row) -> Row:
        if self.origin is None:
            return row
        return row | {"clock": max(self.now(), self.began.get(row["position"], -math.inf) + row["duration"])}

    def ended(self, arrived: Mapping[int, Row], in_flight: int) -> list[int]:
        if self.origin is not None and len(arrived) == in_flight:
            self.origin -= self.patience(arrived) or 0  # nothing real is under way, so the clock skips ahead
        now = self.now() + 1e-6  # for rounding
        return [index for index, row in arrived.items() if (row.get("clock") or 0) <= now]

    def patience(self, arrived: Mapping[int, Row]) -> float | None:
        return max(min(row.get("clock") or 0 for row in arrived.values()) - self.now(), 0) if arrived else None
