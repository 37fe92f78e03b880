"""All that a strategy may see and use in one round."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from hedgerow.contracts.proposal import Proposal
from hedgerow.contracts.strategy import Strategy
from hedgerow.contracts.streams import stream
from hedgerow.contracts.surrogate import Model, Surrogate
from hedgerow.domain.domain import Domain
from hedgerow.numerics.arrays import Array, Indices

Item = TypeVar("Item")
Result = TypeVar("Result")
Subject = Literal["objectives", "violations"]  # of a model


@dataclass(frozen=True)
class Nomination:
    """A member's answer: its proposal, or else the traceback of what it raised."""

    proposal: Proposal | None
    error: str | None
    seconds: float  # CPU


class Services(Protocol):
    """What the round logic does for a context."""

    def model(self, spec: Surrogate, subject: Subject, rows: Indices | None, name: str | None) -> Model: ...
    def map(self, function: Callable[[Item], Result], items: list[Item], seed: int) -> list[Result]: ...
    def consult(self, members: Sequence[Strategy], contexts: Sequence["Context"]) -> list[Nomination]: ...
    def ordinary_rows(self, x: Array, y: Array) -> NDArray[np.bool_]: ...
    def fallback(self, reason: str) -> None: ...
    def remaining(self) -> int | None: ...


@dataclass(frozen=True)
class Context:
    """Inputs lie in the unit cube and objectives are minimised. Arrays are read-only."""

    x: Array  # n × d observed inputs, oldest first; n ≥ 2. Those of earlier data may lie outside the domain
    y: Array  # n × M observed values, noise included
    violations: Array  # n × K, of the constraints on outcomes; a point is feasible where all are ≤ 0
    pending: Array  # points being evaluated
    failed: Array  # points whose evaluation failed
    taken: Array  # all of these points, and those with only some of their values
    q: int  # how many points to propose
    domain: Domain  # where they may lie
    noisy: bool  # whether an observed point is worth evaluating again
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
    def feasible(self) -> NDArray[np.bool_]:
        """Which of the n observations meet the constraints."""
        return self.violations.max(axis=1, initial=0) <= 0

    @cached_property
    def ordinary_y(self) -> Array:
        """The rows of `y` without a penalty, such as a simulator's 1e10 for "invalid". Take scales from these."""
        return self.y[self.services.ordinary_rows(self.x, self.y)]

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

    def surrogate(self, spec: Any = "gp", rows: Any = None, name: str | None = None) -> Model:
        """The model of the objectives. It is fitted once a round, avoids failures and believes pending points.

        `rows` (positions or a mask) restricts it to some of `x`. Such a model starts its fit from that of the last
        round's model with the same `name`, and afresh without one.
        """
        return self._model(spec, "objectives", rows, name)

    def constraint_model(self, spec: Any = "gp", rows: Any = None, name: str | None = None) -> Model:
        """The same for the K `violations`."""
        return self._model(spec, "violations", rows, name)

    def _model(self, spec: Any, subject: Subject, rows: Any, name: str | None) -> Model:
        spec = spec if isinstance(spec, Surrogate) else Surrogate.model_validate(spec)
        model = self.services.model(spec, subject, None if rows is None else np.arange(len(self.x))[rows], name)
        if len(self.pending) and id(model) not in self._believing:
            self._believing[id(model)] = model.believe(self.pending)
        return self._believing.get(id(model), model)

    @cached_property
    def _believing(self) -> dict[int, Model]:
        return {}

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        """`[function(item) for item in items]`, as Ray tasks where that pays.

        The function must not use the context, or change anything outside itself: put seeds into the items.
        """
        return self.services.map(function, list(items), int(self.rng.integers(2**63)))

    def consult(self, members: Sequence[Strategy], states: Sequence[Any]) -> list[Nomination]:
        """A full batch from each member, given its own last state. They run concurrently, on Ray actors."""
        contexts = [replace(self, state=state, path=(*self.path, k)) for k, state in enumerate(states)]
        return self.services.consult(members, contexts)

    def fallback(self, reason: str) -> None:
        """Record that the method could not do what it normally does. Fallbacks are stored, counted and shown."""
        self.services.fallback(reason)

    def fill(self, points: Array) -> Array:
        """The points, topped up to q with uniform ones; that counts as a fallback."""
        if (missing := self.q - len(points)) <= 0:
            return points
        self.fallback("too few candidates: filled uniformly")
        return np.vstack([np.reshape(points, (-1, self.n_variables)), self.domain.sample(missing, self.rng)])

    def reference_or_inferred(self) -> Array:
        """The problem's reference point or, without one, the worst observed values moved out by 10% of their range."""
        return inferred_reference(self.ordinary_y) if self.reference is None else self.reference


def inferred_reference(values: Array) -> Array:
    """A point that all n × M minimised values beat: 10% of their range beyond the worst."""
    worst, span = values.max(axis=0), np.ptp(values, axis=0)
    return worst + 0.1 * np.where(span > 0, span, np.maximum(np.abs(worst), 1))
