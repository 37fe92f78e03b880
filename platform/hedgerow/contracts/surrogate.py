"""What a surrogate promises: a specification that fits, and a fitted model that predicts."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

import numpy as np

from hedgerow.contracts.part import Part
from hedgerow.numerics.arrays import Array


class Model(ABC):
    """A posterior over M noise-free objectives: unit-cube inputs, minimised values in their own units.

    `x` (n × d) and `y` (n × M) are the training data. Beside the observations they hold failed points, at the worst
    values seen, and believed points, at their predicted means. Predictions are for p × d points.
    """

    x: Array
    y: Array

    @abstractmethod
    def predict(self, points: Array) -> tuple[Array, Array]:
        """μ and σ, each p × M."""

    @abstractmethod
    def gradients(self, points: Array) -> tuple[Array, Array, Array, Array]:
        """μ and σ (p × M each), ∇μ and ∇σ (p × M × d each)."""

    @abstractmethod
    def believe(self, points: Array) -> "Model":
        """The Kriging Believer: this model after observing its own mean there, at the same hyperparameters."""

    @abstractmethod
    def noise(self) -> Array:
        """The M variances of the observation noise."""

    def mean(self, points: Array) -> Array:
        """μ alone, p × M."""
        return self.predict(points)[0]

    def mean_gradient(self, points: Array) -> tuple[Array, Array]:
        """μ (p × M) and ∇μ (p × M × d)."""
        mean, _, gradient, _ = self.gradients(points)
        return mean, gradient

    def scale(self) -> Array:
        """The M standard deviations of `y` by which outputs are standardised."""
        return output_scale(self.y)


def output_scale(y: Array) -> Array:
    """Sample standard deviations of n × M values; 1 for a column that is constant up to rounding."""
    spread = y.std(axis=0, ddof=min(1, len(y) - 1))
    return np.where(spread > 1e-13 * np.abs(y).max(axis=0), spread, 1.0)


class Surrogate(Part):
    """The options of a model. Strategies get the fitted one from `context.surrogate`."""

    kind: ClassVar[str] = "surrogate"
    max_points: ClassVar[int] = 5000  # studies with a larger budget are declined; exact GPs need n² memory

    def fit(self, x: Array, y: Array, bounds: Array, warm: Any, rng: np.random.Generator) -> tuple[Model, Any]:
        """The model for unit-cube x (n × d) and y (n × M), and JSON data to come back as the next round's `warm`.

        `bounds` (2 × d) are the native ones.
        """
        raise NotImplementedError
