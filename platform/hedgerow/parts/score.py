"""Functions of the unit cube with their gradients, as `Domain.maximize` takes them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from hedgerow.contracts.surrogate import Model
from hedgerow.numerics.arrays import Array

_CHUNK = 1024  # points scored at once, so that their correlations stay in cache


@dataclass(frozen=True)
class Score:
    """A function of the unit cube, to be maximised."""

    values: Callable[[Array], Array]  # p × d → p
    with_gradients: Callable[[Array], tuple[Array, Array]]  # p × d → p, p × d

    @classmethod
    def of_slopes(cls, model: Model, formula: Callable[[Array, Array], tuple[Array, Array, Array]]) -> "Score":
        """For a formula that maps μ and σ (p × M each) to p values and their derivatives in μ and σ (p × M each)."""

        def with_gradients(points: Array) -> tuple[Array, Array]:
            mean, std, d_mean, d_std = model.gradients(points)
            values, by_mean, by_std = formula(mean, std)
            return values, (by_mean[:, None] @ d_mean + by_std[:, None] @ d_std)[:, 0]

        return cls(lambda points: formula(*model.predict(points))[0], with_gradients)

    @classmethod
    def of_prediction(cls, model: Model, formula: Callable[[Array, Array], Array]) -> "Score":
        """For a formula that maps μ and σ (p × M each) to p values, row by row.

        Its derivatives in μ and σ are central differences, taken in one call; those of μ and σ are analytic.
        """
        m = model.y.shape[1]
        signs = np.vstack([np.zeros(2 * m), np.eye(2 * m), -np.eye(2 * m)])[:, None]

        def with_slopes(mean: Array, std: Array) -> tuple[Array, Array, Array]:
            step = np.hstack([np.maximum(1e-4 * std, 1e-11 * np.abs(mean)), 1e-4 * std])  # p × 2M
            probes = (np.hstack([mean, std]) + signs * step).reshape(-1, 2 * m)
            values = formula(probes[:, :m], probes[:, m:]).reshape(-1, len(mean))
            slopes = (values[1 : 2 * m + 1] - values[2 * m + 1 :]).T / (2 * step)
            return values[0], slopes[:, :m], slopes[:, m:]

        return cls(lambda points: formula(*model.predict(points)), cls.of_slopes(model, with_slopes).with_gradients)

    def __add__(self, other: "Score") -> "Score":
        def with_gradients(points: Array) -> tuple[Array, Array]:
            mine, theirs = self.with_gradients(points), other.with_gradients(points)
            return mine[0] + theirs[0], mine[1] + theirs[1]

        return Score(lambda points: self.values(points) + other.values(points), with_gradients)

    def survey(self, points: Array) -> Array:
        """The values at any number of points."""
        return np.concatenate([self.values(points[i : i + _CHUNK]) for i in range(0, len(points), _CHUNK)])
