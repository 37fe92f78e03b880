"""A model whose objectives are shifted and scaled, so that distances between them mean something."""

from dataclasses import dataclass

import numpy as np

from hedgerow import Array, Model, output_scale

_CHUNK = 512  # points predicted at once, so that their correlations stay in cache


def observed_range(y: Array) -> Array:
    """The M ranges of n × M values; 1 for an objective that is constant up to rounding."""
    return np.maximum(np.ptp(y, axis=0), output_scale(y))


@dataclass
class Scaled(Model):
    """Predicts (y − origin) / unit."""

    model: Model
    origin: Array  # M
    unit: Array  # M

    def __post_init__(self) -> None:
        self.x, self.y = self.model.x, self.convert(self.model.y)

    def convert(self, values: Array) -> Array:
        return (values - self.origin) / self.unit

    def mean(self, points: Array) -> Array:
        return self.convert(np.concatenate([self.model.mean(chunk) for chunk in _chunks(points)]))

    def predict(self, points: Array) -> tuple[Array, Array]:
        mean, std = map(np.concatenate, zip(*map(self.model.predict, _chunks(points))))
        return self.convert(mean), std / self.unit

    def mean_gradient(self, points: Array) -> tuple[Array, Array]:
        mean, gradient = self.model.mean_gradient(points)
        return self.convert(mean), gradient / self.unit[:, None]

    def gradients(self, points: Array) -> tuple[Array, Array, Array, Array]:
        mean, std, d_mean, d_std = self.model.gradients(points)
        return self.convert(mean), std / self.unit, d_mean / self.unit[:, None], d_std / self.unit[:, None]

    def believe(self, points: Array) -> "Scaled":
        return Scaled(self.model.believe(points), self.origin, self.unit)

    def noise(self) -> Array:
        return self.model.noise() / self.unit**2


def _chunks(points: Array) -> list[Array]:
    return [points[first : first + _CHUNK] for first in range(0, len(points), _CHUNK)]
