"""What a surrogate promises: a specification that fits, and a fitted model that predicts."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from hedgerow.contracts.part import Part
from hedgerow.numerics.arrays import Array, Indices


@dataclass(frozen=True)
class SamplePaths:
    """Functions drawn from a posterior. Call it on p × d points for their count × p × M values."""

    values: Callable[[Array], Array]
    with_gradients: Callable[[Array], tuple[Array, Array]]  # those values, and count × p × M × d gradients

    def __call__(self, points: Array) -> Array:
        return self.values(points)


class Model(ABC):
    """A posterior over M noise-free objectives: unit-cube inputs, minimised values in their own units.

    `x` (n × d) and `y` (n × M) are the training data: the points that have values, in an order that does not depend on
    when they were told, and then the believed points at their predicted means. Predictions are for p × d points.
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

    def paths(self, count: int, rng: np.random.Generator) -> SamplePaths:
        """`count` whole functions drawn from the posterior, as for Thompson sampling."""
        raise NotImplementedError(f"{type(self).__name__} must define paths(count, rng) for this strategy")

    def plain(self) -> "Model":
        """The surrogate's own model that comes closest to this one, for code that looks inside it."""
        return self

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


def varies(y: Array) -> NDArray[np.bool_]:
    """Which columns of n × M values differ by more than rounding."""
    return np.ptp(y, axis=0) > 1e-13 * np.abs(y).max(axis=0)


def output_scale(y: Array) -> Array:
    """Sample standard deviations of n × M values; 1 for a column that is constant."""
    return np.where(varies(y), y.std(axis=0, ddof=min(1, len(y) - 1)), 1.0)


class Surrogate(Part):
    """The options of a model. Strategies get the fitted one from `context.surrogate`."""

    kind: ClassVar[str] = "surrogate"
    max_points: ClassVar[int] = 5000  # studies with a larger budget are declined; exact GPs need n² memory
    takes_choices: ClassVar[bool] = False  # whether `fit` is told which variables are unordered

    def fit(
        self, x: Array, y: Array, bounds: Array, warm: Any, rng: np.random.Generator, choices: Indices | None = None
    ) -> tuple[Model, Any]:
        """The model for unit-cube x (n × d) and y (n × M), and JSON data to come back as the next round's `warm`.

        `bounds` (2 × d) are the native ones. With `takes_choices`, a space that has unordered or pinned variables
        also passes `choices`: for each variable the number of equal slices in its column, or 0 where it is ordered.
        """
        raise NotImplementedError
