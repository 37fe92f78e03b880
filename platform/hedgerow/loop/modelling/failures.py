"""Where evaluations fail, and a model that steers any strategy away from there."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hedgerow.contracts.surrogate import Model, SamplePaths
from hedgerow.numerics.arrays import Array
from hedgerow.numerics.gp.categories import Categories
from hedgerow.numerics.gp.classifier import Classifier, most_probable
from hedgerow.parts.surrogates.refits import refit, sample_rows

_FITTED_ROWS, _HELD_ROWS = 200, 400
_ONSET = -0.5  # of the classifier's latent function: success is then clearly the more likely
_MOST_RISK = 0.999  # leaves some deviation, whose logarithm criteria take


@dataclass(frozen=True)
class Risk:
    """How far a point is to be avoided: 0 up to the `onset` of the latent function, and rising smoothly to 1 within
    one unit beyond. It must be exactly 0 in safe places, since any slope there would move the optimum."""

    classifier: Classifier
    onset: float

    def __call__(self, points: Array) -> Array:
        """p × 1."""
        rise = self._rise(points)
        return _MOST_RISK * rise**2 * (3 - 2 * rise)

    def gradient(self, points: Array) -> Array:
        """p × 1 × d."""
        rise = self._rise(points)
        return (_MOST_RISK * 6 * rise * (1 - rise) * self.classifier.latent_gradient(points))[:, None]

    def _rise(self, points: Array) -> Array:
        return (self.classifier.latent(points)[:, None] - self.onset).clip(0, 1)


def fit_risk(
    x: Array, failed: NDArray[np.bool_], categories: Categories, warm: Any, rng: np.random.Generator
) -> tuple[Risk | None, Any]:
    """From n × d points, of which some failed and some did not. None where no failure is predictable."""
    signs = np.where(failed, 1.0, -1.0)

    def search(last: Array | None, afresh: bool) -> Array:
        rows = _telling_rows(x, failed, _FITTED_ROWS, rng)
        return most_probable(x[rows], signs[rows], categories, None if afresh else last)

    theta, warm = refit(len(x), warm, search)
    rows = _telling_rows(x, failed, _HELD_ROWS, rng)
    classifier = Classifier(x[rows], signs[rows], theta, categories)
    # Where failure is common everywhere, only places that are clearly worse than the safest ones are avoided.
    risk = Risk(classifier, max(_ONSET, np.quantile(classifier.latent(x[~failed]), 0.1) + 0.5))
    return (risk if risk(x[failed]).any() else None), warm


def _telling_rows(x: Array, failed: NDArray[np.bool_], size: int, rng: np.random.Generator) -> Any:
    """All rows, or a sample of `size` in which the rarer outcome may take up to half."""
    if len(x) <= size:
        return slice(None)
    rare, common = sorted((np.flatnonzero(failed), np.flatnonzero(~failed)), key=len)
    rare = rare[sample_rows(len(rare), size // 2, rng)]
    return np.concatenate([rare, common[sample_rows(len(common), size - len(rare), rng)]])


@dataclass
class Avoiding(Model):
    """Predicts f + risk · (ceiling − f), where f follows a model that knows nothing of the failures."""

    model: Model
    risk: Risk
    ceiling: Array  # M values, worse than any observed

    def __post_init__(self) -> None:
        self.x, self.y = self.model.x, self.model.y

    def mean(self, points: Array) -> Array:
        return self._raised(self.model.mean(points), self.risk(points))

    def predict(self, points: Array) -> tuple[Array, Array]:
        (mean, std), risk = self.model.predict(points), self.risk(points)
        return self._raised(mean, risk), (1 - risk) * std

    def gradients(self, points: Array) -> tuple[Array, Array, Array, Array]:
        mean, std, d_mean, d_std = self.model.gradients(points)
        risk, d_risk = self.risk(points), self.risk.gradient(points)
        d_std = (1 - risk)[..., None] * d_std - std[..., None] * d_risk
        return self._raised(mean, risk), (1 - risk) * std, self._raised_gradient(mean, d_mean, risk, d_risk), d_std

    def paths(self, count: int, rng: np.random.Generator) -> SamplePaths:
        drawn = self.model.paths(count, rng)

        def with_gradients(points: Array) -> tuple[Array, Array]:
            (values, gradients), risk = drawn.with_gradients(points), self.risk(points)
            return self._raised(values, risk), self._raised_gradient(
                values, gradients, risk, self.risk.gradient(points)
            )

        return SamplePaths(lambda points: self._raised(drawn(points), self.risk(points)), with_gradients)

    def believe(self, points: Array) -> "Avoiding":
        return replace(self, model=self.model.believe(points))

    def noise(self) -> Array:
        return self.model.noise()

    def _raised(self, values: Array, risk: Array) -> Array:
        return values + risk * (self.ceiling - values)

    def _raised_gradient(self, values: Array, gradients: Array, risk: Array, d_risk: Array) -> Array:
        return (1 - risk)[..., None] * gradients + (self.ceiling - values)[..., None] * d_risk
