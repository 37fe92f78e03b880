"""Constraints on outcomes, as a strategy sees them while it builds a batch."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from hedgerow.contracts.context import Context
from hedgerow.contracts.surrogate import Model, Surrogate
from hedgerow.domain.climbing import Rows
from hedgerow.numerics.arrays import Array
from hedgerow.parts.score import Score

_CAUTION = 2.0  # standard deviations
_PACE = 0.01  # SLSQP's first step is the whole gradient, which on a log scale would cross the cube


@dataclass(frozen=True)
class Feasibility:
    """Which points meet the constraints, and how probably. Without constraints every point does, for certain."""

    context: Context
    model: Model | None  # of the K violations

    @classmethod
    def of(cls, context: Context, surrogate: Surrogate) -> Self:
        return cls(context, context.constraint_model(surrogate) if context.violations.shape[1] else None)

    def believe(self, points: Array) -> Self:
        """After observing the predicted violations at p × d points."""
        return self if self.model is None else replace(self, model=self.model.believe(points))

    def holds(self, points: Array) -> NDArray[np.bool_]:
        """Which of p × d points count as feasible: as they were observed, or else by their predicted violations."""
        if self.model is None or not len(points):
            return np.ones(len(points), dtype=bool)
        context, is_new = self.context, self.context.domain.is_new
        predicted = self.model.mean(points).max(axis=1) <= 0
        return ~is_new(points, context.x[context.feasible]) | (predicted & is_new(points, context.x))

    def log_probability(self) -> Score:
        """Σ_k log Φ(−μ_k / σ_k), which takes the constraints as independent. It does not depend on their units."""
        if self.model is None:
            return Score(lambda points: np.zeros(len(points)), lambda points: (np.zeros(len(points)), 0 * points))
        return Score.of_slopes(self.model, _log_probability)

    def weigh(self, log_score: Score) -> Score:
        """A score on a log scale, times the probability of feasibility (Gardner et al., 2014)."""
        return log_score if self.model is None else log_score + self.log_probability()

    def guide(self, log_score: Score) -> Rows | None:
        """For `Domain.maximize` of the weighted score, which falls off a cliff at each constraint that is well known.

        Its steps climb the plain score instead, and keep μ + 2σ ≤ 0 for each violation.
        """
        if (model := self.model) is None:
            return None
        scale = model.scale()

        def aim_and_rooms(points: Array) -> tuple[Array, Array]:
            values, gradients = log_score.with_gradients(points)
            mean, std, d_mean, d_std = model.gradients(points)
            rooms, normals = -(mean + _CAUTION * std) / scale, -(d_mean + _CAUTION * d_std) / scale[:, None]
            return np.column_stack([-_PACE * values, rooms]), np.hstack([-_PACE * gradients[:, None], normals])

        return aim_and_rooms


def _log_probability(mean: Array, std: Array) -> tuple[Array, Array, Array]:
    from scipy.special import erfcx, log_ndtr

    z = -mean / std
    slope = math.sqrt(2 / math.pi) / erfcx(-z / math.sqrt(2))  # φ(z) / Φ(z), exact far into the tail
    return log_ndtr(z).sum(axis=1), -slope / std, -slope * z / std
