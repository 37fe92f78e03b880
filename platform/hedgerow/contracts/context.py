"""All that a strategy may see and use in one round."""

import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Protocol, TypeVar

import numpy as np

from hedgerow.contracts.proposal import Proposal
from hedgerow.contracts.strategy import Strategy
from hedgerow.contracts.surrogate import Model, Surrogate
from hedgerow.numerics.arrays import Array

Item = TypeVar("Item")
Result = TypeVar("Result")


def stream(seed: int, round: int, *path: int | str) -> np.random.Generator:
    """The random stream of one purpose in one round."""
    key = [zlib.crc32(step.encode()) if isinstance(step, str) else step for step in path]
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(round, *key)))


@dataclass(frozen=True)
class Advice:
    """A member's answer: its proposal, or else the traceback of what it raised."""

    proposal: Proposal | None
    error: str | None
    seconds: float  # CPU


class Services(Protocol):
    """What the round logic does for a context."""

    def surrogate(self, context: "Context", spec: Surrogate) -> Model: ...
    def map(self, context: "Context", function: Callable[[Item], Result], items: list[Item]) -> list[Result]: ...
    def consult(self, context: "Context", members: Sequence[Strategy], states: Sequence[Any]) -> list[Advice]: ...
    def fallback(self, reason: str) -> None: ...
    def remaining(self) -> int | None: ...


@dataclass(frozen=True)
class Context:
    """Inputs lie in the unit cube and objectives are minimised. Arrays are read-only."""

    x: Array  # n × d observed inputs, oldest first; n ≥ 2
    y: Array  # n × M observed values, noise included
    pending: Array  # points being evaluated
    failed: Array  # points whose evaluation failed
    q: int  # how many points to propose
    bounds: Array  # 2 × d native bounds
    reference: Array | None  # the problem's reference point (M), if it declares one
    state: Any  # the last proposal's state, or None
    round: int  # 1 for the first proposal
    seed: int
    path: tuple[int, ...]  # this strategy's place among nested portfolios
    services: Services = field(repr=False)

    @property
    def n_variables(self) -> int:
        return self.x.shape[1]

    @property
    def n_objectives(self) -> int:
        return self.y.shape[1]

    @property
    def remaining(self) -> int | None:
        """Evaluations left, this batch included; None without a budget.

        A round that reads it is computed again when the budget changes.
        """
        return self.services.remaining()

    @cached_property
    def rng(self) -> np.random.Generator:
        """The source of all randomness in this round."""
        return stream(self.seed, self.round, *self.path, "propose")

    def run_rng(self) -> np.random.Generator:
        """A fresh generator that gives the same numbers in every round of the run."""
        return stream(self.seed, 0, *self.path, "run")

    def surrogate(self, spec: Surrogate | str | dict[str, Any] = "gp") -> Model:
        """The fitted model. It is fitted once a round, steers away from failed points and believes pending ones."""
        return self.services.surrogate(self, spec if isinstance(spec, Surrogate) else Surrogate.model_validate(spec))

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        """`[function(item) for item in items]`, as Ray tasks where that pays.

        The function must not use the context, or change anything outside itself: put seeds into the items.
        """
        return self.services.map(self, function, list(items))

    def consult(self, members: Sequence[Strategy], states: Sequence[Any]) -> list[Advice]:
        """A full batch from each member, given its own last state. They run concurrently, on Ray actors."""
        return self.services.consult(self, members, states)

    def fallback(self, reason: str) -> None:
        """Record that the method could not do what it normally does. Fallbacks are stored, counted and shown."""
        self.services.fallback(reason)

    def fill(self, points: Array) -> Array:
        """The points, topped up to q with uniform ones; that counts as a fallback."""
        if (missing := self.q - len(points)) <= 0:
            return points
        self.fallback("too few candidates: filled uniformly")
        return np.vstack([np.reshape(points, (-1, self.n_variables)), self.rng.random((missing, self.n_variables))])

    def reference_or_inferred(self) -> Array:
        """The problem's reference point or, without one, the worst observed values moved out by 10% of their range."""
        return inferred_reference(self.y) if self.reference is None else self.reference


def inferred_reference(values: Array) -> Array:
    """A point that all n × M minimised values beat: 10% of their range beyond the worst."""
    worst, span = values.max(axis=0), np.ptp(values, axis=0)
    return worst + 0.1 * np.where(span > 0, span, np.maximum(np.abs(worst), 1))
