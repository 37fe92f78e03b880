"""Calls of an expensive simulator. Each belongs to its code, seed and point, and is made once for all runs."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from hedgerow.contracts.problem import Problem
from hedgerow.domain.space import Space
from hedgerow.loop.evaluating.measuring import failure, measure
from hedgerow.loop.isolation import threads
from hedgerow.loop.rows import Row
from hedgerow.plugins.identity import digest

RESULT = ("call", "f", "observed", "metrics", "error", "cpu_seconds", "duration")  # the columns that runs share


class CallNames:
    """Names one run's calls in the order of their indices."""

    def __init__(self, simulator: str, space: Space, seed: int, noisy: bool) -> None:
        self.simulator, self.space, self.seed, self.noisy = simulator, space, seed, noisy
        self.visits: Counter[str] = Counter()

    def next(self, point: list[float]) -> tuple[str, int]:
        """The call's key and its random stream. Each visit of a noisy simulator to one point is a call of its own."""
        # A choice counts by its name, so that adding another changes no key.
        setting = digest(list(self.space.named(point).values()) if self.space.domain.categorical.any() else point)
        visit = digest([setting, self.visits[setting]])
        self.visits[setting] += self.noisy
        return digest([self.simulator, self.seed, visit]), int(visit, 16)


@dataclass(frozen=True)
class Call:
    key: str
    stream: int
    problem: Problem
    point: list[float]  # native
    n_objectives: int
    seed: int
    resources: dict[str, float]

    def make(self) -> Row:
        with threads(int(self.resources["CPU"])):
            [row] = measure(self.problem, np.array([self.point]), self.n_objectives, self.seed, [self.stream])
        return row | {"call": self.key, "duration": row.pop("wall_seconds")}


def lost(key: str, n_objectives: int, why: str, seconds: float = 0.0) -> Row:
    return failure(n_objectives, why) | {"call": key, "duration": seconds}


def timed_out(key: str, n_objectives: int, limit: float) -> Row:
    """Stores hold the limit only in this wording, which `deserves_more_time` reads."""
    return lost(key, n_objectives, f"TimeoutError: the evaluation took longer than {limit:g} s", limit)


def deserves_more_time(row: Row, timeout: float | None) -> bool:
    """Whether this stored evaluation timed out under a shorter limit than today's."""
    found = re.fullmatch(r"TimeoutError: the evaluation took longer than (\S+) s", row.get("error") or "")
    return found is not None and (timeout is None or float(f"{timeout:g}") > float(found[1]))


class Calls:
    """Makes them one after another, in this process; the engine has a form on Ray.

    `held` are the results that the store has, by key. `keep` stores new ones.
    """

    def __init__(self, held: dict[str, Row] | None = None, keep: Callable[[list[Row]], None] | None = None) -> None:
        self.held, self.keep = {} if held is None else held, keep

    def start(self, call: Call) -> Any:
        """A ticket for `wait`."""
        return call

    def wait(self, tickets: Mapping[int, Any], seconds: float | None) -> dict[int, Row]:
        """The results of some of these tickets: at least one, unless the seconds pass first."""
        index, call = next(iter(tickets.items()))
        if call.key not in self.held or deserves_more_time(self.held[call.key], call.problem.evaluation_timeout()):
            self.held[call.key] = call.make()
            if self.keep:
                self.keep([self.held[call.key]])
        return {index: self.held[call.key]}
