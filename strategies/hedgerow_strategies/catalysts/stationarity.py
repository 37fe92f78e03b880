"""How far a point is from Pareto stationarity: the length of a convex combination of the objectives' gradients."""

from dataclasses import dataclass

import numpy as np

from hedgerow import Array, Model
from hedgerow_strategies.shared.gradients import mgda_weights

_STEP = 1e-6  # in the unit cube


@dataclass(frozen=True)
class Stationarity:
    """g(x) = ‖v‖, where v = Σ_i γ_i ∇μ_i(x) / range_i. It is zero at the mean's Fritz John points."""

    model: Model
    ranges: Array  # M
    weights: Array | None  # γ (M); None for MGDA's, which depend on x

    def values(self, points: Array) -> Array:
        """p values."""
        combination = self._combination(points)[1]
        return np.sqrt(np.vecdot(combination, combination))

    def with_gradients(self, points: Array) -> tuple[Array, Array]:
        """p values and p × d gradients.

        ∇g = Σ_i γ_i H_i v / (range_i ‖v‖). MGDA's weights are optimal, so their own change adds nothing. The product
        with the Hessians H_i is a difference of analytic gradients along v, which any surrogate can give.
        """
        factors, combination = self._combination(points)
        lengths = np.sqrt(np.vecdot(combination, combination))
        step = combination * (_STEP / np.maximum(lengths, 1e-300))[:, None]
        further = (factors @ self.model.mean_gradient(points + step)[1])[:, 0]
        return lengths, (further - combination) / _STEP

    def _combination(self, points: Array) -> tuple[Array, Array]:
        """γ / range (p × 1 × M, or 1 × M), and v (p × d)."""
        gradients = self.model.mean_gradient(points)[1]
        weights = mgda_weights(gradients / self.ranges[:, None]) if self.weights is None else self.weights
        factors = (weights / self.ranges)[..., None, :]
        return factors, (factors @ gradients)[:, 0]
