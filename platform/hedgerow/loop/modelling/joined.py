"""One model of all outputs, from models of some of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from hedgerow.contracts.surrogate import Model, SamplePaths
from hedgerow.numerics.arrays import Array, Indices


@dataclass
class Joined(Model):
    """Each member has its own rows. `y` holds its mean wherever a value is missing."""

    x: Array
    y: Array
    members: Sequence[Model]
    order: Indices  # each output's place among the members' outputs, side by side
    fit_plain: Callable[[], Model]  # called only if a strategy asks for `plain`
    n_believed: int = 0
    _plain: list[Model] = field(default_factory=list)  # what it gave; believing copies share it

    def mean(self, points: Array) -> Array:
        return self._joined([member.mean(points) for member in self.members], 1)

    def predict(self, points: Array) -> tuple[Array, Array]:
        return self._each_joined([member.predict(points) for member in self.members], 1)

    def gradients(self, points: Array) -> tuple[Array, Array, Array, Array]:
        return self._each_joined([member.gradients(points) for member in self.members], 1)

    def paths(self, count: int, rng: np.random.Generator) -> SamplePaths:
        drawn = [member.paths(count, rng) for member in self.members]
        return SamplePaths(
            lambda points: self._joined([each(points) for each in drawn], 2),
            lambda points: self._each_joined([each.with_gradients(points) for each in drawn], 2),
        )

    def believe(self, points: Array) -> "Joined":
        x, y = np.vstack([self.x, points]), np.vstack([self.y, self.mean(points)])
        members = [member.believe(points) for member in self.members]
        return replace(self, x=x, y=y, members=members, n_believed=self.n_believed + len(points))

    def noise(self) -> Array:
        return self._joined([member.noise() for member in self.members], 0)

    def plain(self) -> Model:
        if not self._plain:
            self._plain.append(self.fit_plain())
        return self._plain[0].believe(self.x[-self.n_believed :]) if self.n_believed else self._plain[0]

    def _joined(self, arrays: Sequence[Array], axis: int) -> Array:
        return np.concatenate(arrays, axis).take(self.order, axis)

    def _each_joined(self, answers: Sequence[tuple[Array, ...]], axis: int) -> Any:
        return tuple(self._joined(arrays, axis) for arrays in zip(*answers))
