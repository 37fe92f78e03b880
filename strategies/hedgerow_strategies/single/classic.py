"""The classic criteria for one objective. y* is the best observation, and z = (y* − μ)/σ."""

import math

import numpy as np
from pydantic import Field

from hedgerow import Array, Context, Model, numerics
from hedgerow_strategies.single.base import Formula, SingleCriterion, Units, origin_and_unit


def improvement_terms(mean: Array, std: Array, best: float) -> Array:
    """The two parts of expected improvement, (y* − μ)Φ(z) and σφ(z), as p × 2 from p × 1."""
    from scipy.special import ndtr

    gain = best - mean
    z = gain / std
    return np.concatenate([gain * ndtr(z), std * np.exp(-0.5 * z * z) / math.sqrt(2 * math.pi)], axis=1)


class Pi(SingleCriterion):
    """Probability of improvement, Φ(z), searched on a log scale."""

    log_scale = True

    def formula(self, model: Model, context: Context) -> Formula:
        from scipy.special import log_ndtr

        best = model.y.min()
        return lambda mean, std: log_ndtr((best - mean) / std)[:, 0]


class Ei(SingleCriterion):
    """Expected improvement, (y* − μ)Φ(z) + σφ(z), searched on a log scale."""

    log_scale = True
    requires = (*SingleCriterion.requires, "hedgerow.numerics.log_expected_improvement")

    def formula(self, model: Model, context: Context) -> Formula:
        best = model.y.min()
        return lambda mean, std: numerics.log_expected_improvement(mean, std, best)[:, 0]


class Lcb(SingleCriterion):
    """The lower confidence bound, μ − √β σ, with the growing β of Srinivas et al. (2010)."""

    version = 2

    beta: float | None = Field(None, ge=0, description="A fixed β in place of the schedule")
    delta: float = Field(0.01, gt=0, lt=1, description="The schedule's probability of failure")

    def formula(self, model: Model, context: Context) -> Formula:
        weight = math.sqrt(self._scheduled(len(model.y) + 1, context.bounds) if self.beta is None else self.beta)
        origin, unit = origin_and_unit("standardized", model)  # for the search, whose steps follow the slope
        return lambda mean, std: (weight * std - (mean - origin))[:, 0] / unit

    def _scheduled(self, t: int, bounds: Array) -> float:
        """2 ln(2π²t²/3δ) + 2d ln(t² d r √ln(4d/δ)) for the box's widest side r; never negative in a tiny box."""
        d, widest = bounds.shape[1], np.ptp(bounds, axis=0).max()
        grid = t**2 * d * widest * math.sqrt(math.log(4 * d / self.delta))
        return 2 * math.log(2 * (math.pi * t) ** 2 / (3 * self.delta)) + 2 * d * math.log(max(grid, 1))


class Mgfi(SingleCriterion):
    """The moment-generating function of improvement (Wang et al., 2017), searched on a log scale.

    It is Φ(z + τσ) exp(τ(y* − μ − 1) + τ²σ²/2), which depends on the objective's unit.
    """

    version = 2
    log_scale = True

    units: Units = Field("standardized", description="Those of the objective in the formula; the paper's are raw")
    temperature: float = Field(
        2.0, ge=0, le=1e6, description="τ: 0 gives the probability of improvement; more explores"
    )

    def formula(self, model: Model, context: Context) -> Formula:
        from scipy.special import log_ndtr

        best, tau, unit = model.y.min(), self.temperature, origin_and_unit(self.units, model)[1]

        def log_mgfi(mean: Array, std: Array) -> Array:
            gain, spread = (best - mean) / unit, tau * std / unit
            return (log_ndtr((best - mean) / std + spread) + tau * (gain - 1) + spread**2 / 2)[:, 0]

        return log_mgfi
