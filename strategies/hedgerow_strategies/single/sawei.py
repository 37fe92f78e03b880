"""SAWEI (Benjamins et al., 2023): weighted expected improvement, whose weight shifts when the search levels off."""

import math
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from pydantic import Field

from hedgerow import (
    Array,
    Context,
    Count,
    Model,
    ModelBased,
    Proposal,
    Setting,
    believer_batch,
    resolve_count,
    to_avoid,
)
from hedgerow_strategies.single.base import RAW_SAMPLES, Formula, SingleCriterion, Units, origin_and_unit
from hedgerow_strategies.single.classic import Lcb, improvement_terms

_WINDOW = 7


class Trend(NamedTuple):
    """As much of a series as `numpy.gradient` of its moving interquartile mean needs, so that the state stays small."""

    recent: list[float]  # the last _WINDOW + 2 values, padded on the left with the first
    seen: int
    steepest: float  # of the central differences so far
    slope: float  # the latest, one-sided

    def extended(self, value: float) -> "Trend":
        recent = [*(self.recent[1:] or [value] * (_WINDOW + 1)), value]
        older, old, new = np.sort(sliding_window_view(recent, _WINDOW))[:, 1:-1].mean(axis=1).tolist()
        return Trend(recent, self.seen + 1, max(self.steepest, abs(new - older) / 2), abs(new - old))

    def is_level(self, tolerance: float) -> bool:
        return self.seen > _WINDOW and self.slope <= tolerance * max(self.steepest, self.slope)


class _WeightedEi(SingleCriterion):
    alpha: float

    def formula(self, model: Model, context: Context) -> Formula:
        best, weights = model.y.min(), np.array([self.alpha, 1 - self.alpha]) / model.scale()
        return lambda mean, std: improvement_terms(mean, std, best) @ weights


class Sawei(ModelBased):
    """Maximises α(y* − μ)Φ(z) + (1 − α)σφ(z). While a bound on the regret is level, α opposes the last point's bent."""

    version = 2
    requires = SingleCriterion.requires

    alpha: float = Field(0.5, ge=0, le=1, description="The first weight of exploitation")
    step: float = Field(0.1, ge=0, le=1, description="How far α moves at a time")
    tolerance: float = Field(0.1, ge=0, le=1, description="The share of its steepest slope at which the bound is level")
    units: Units = Field(
        "standardized", description="Those of σφ(z), where it is set against Φ(z); the paper's are raw"
    )
    raw_samples: Count = Field(RAW_SAMPLES, description="Uniform points from which the starts are chosen")
    restarts: int = Field(10, ge=1, le=10_000, description="L-BFGS-B starts")

    def decline(self, setting: Setting) -> str | None:
        return self._criterion(self.alpha).decline(setting)

    def propose(self, context: Context) -> Proposal:
        from scipy.special import ndtr

        model = context.surrogate(self.surrogate)
        last = context.state or {"alpha": self.alpha, "explored": False, "trend": ([], 0, 0.0, 0.0)}
        bound = self._regret_bound(model, context)
        alpha, trend = last["alpha"], Trend(*last["trend"]).extended(bound)
        if trend.is_level(self.tolerance):
            alpha = min(max(alpha + (self.step if last["explored"] else -self.step), 0.0), 1.0)
        criterion, explored, unit = self._criterion(alpha), [], origin_and_unit(self.units, model)[1]
        taken = [to_avoid(context)]

        def pick(model: Model) -> Array:
            point = criterion.maximize(criterion.score(model, context), context, np.vstack(taken))
            taken.append(point)
            (mean, std), best = model.predict(point[None]), model.y.min()
            explored.append(ndtr((best - mean) / std)[0, 0] <= improvement_terms(mean, std, best)[0, 1] / unit)
            return point

        points = believer_batch(model, context.q, pick)
        state = {"alpha": alpha, "explored": explored[-1], "trend": trend}
        return Proposal(points, diagnostics={"alpha": alpha, "regret_bound": bound}, state=state)

    def _criterion(self, alpha: float) -> _WeightedEi:
        return _WeightedEi(alpha=alpha, raw_samples=self.raw_samples, restarts=self.restarts)

    def _regret_bound(self, model: Model, context: Context) -> float:
        """The lowest μ + κσ among the observed points less the lowest μ − κσ in the domain, with κ² = 2 ln(d t²)."""
        d = context.n_variables
        beta = 2 * math.log(d * (len(model.y) + 1) ** 2)
        candidates = np.vstack([context.domain.sample(resolve_count(self.raw_samples, d), context.rng), context.x])
        hopeful = context.domain.maximize(Lcb(beta=beta).score(model, context), candidates, self.restarts)[0]
        mean, std = model.predict(np.vstack([hopeful, context.x]))
        width = math.sqrt(beta) * std
        return float((mean + width)[1:].min() - (mean - width)[0, 0])
