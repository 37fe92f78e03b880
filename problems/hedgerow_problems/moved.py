"""Shifted and rotated variants of any problem, which keep its best front."""

from functools import cache
from typing import Self

import numpy as np
from pydantic import Field

from hedgerow import Array, Problem, Space
from hedgerow_problems.formula import inputs

_SIZE = 0.75  # the most of any variable's range that the original box spans


@cache
def _placement(d: int, angle: float, instance: int) -> tuple[Array, Array]:
    """c (d) and A (d × d), such that u = ½ + A(x − c) takes a region inside the unit cube onto all of it."""
    rng = np.random.default_rng(instance)
    centre = 0.5 + rng.choice([-1, 1], d) * rng.uniform(0.4, 0.8, d) * (1 - _SIZE) / 2
    skew = rng.standard_normal((d, d))
    skew -= skew.T
    # The Cayley transform of a skew matrix turns each of its planes by 2 arctan of that plane's singular value.
    skew *= np.tan(np.radians(angle) / 2) / (np.linalg.norm(skew, 2) or 1)
    rotation = np.linalg.solve(np.eye(d) - skew, np.eye(d) + skew)
    return centre, rotation * np.abs(rotation).sum(axis=0).max() / _SIZE


class Moved(Problem):
    """Another problem's box, shrunk, turned and put off-centre, and mirrored beyond its faces.

    The same values can be reached as before, but optima on a bound or at the centre no longer lie there.
    """

    problem: Problem = Field(description="The original")
    angle: float = Field(0, ge=0, le=90, description="The rotation's largest angle, in degrees; 0 only shifts")
    instance: int = Field(0, ge=0, description="Seeds the shift and the planes of the rotation")

    def original_inputs(self, x: Array) -> Array:
        """The n × d inputs at which the original has the same values."""
        space = self.space()
        centre, matrix = _placement(len(space.variables), self.angle, self.instance)
        offsets = space.to_unit(inputs(self, x)) - centre
        unit = 0.5 + np.column_stack([(offsets * row).sum(axis=1) for row in matrix])  # BLAS would round by the batch
        return space.to_native(1 - np.abs(unit % 2 - 1))

    def evaluate(self, x: Array) -> Array:
        return self.problem.evaluate(self.original_inputs(x))

    def measure(self, x: Array) -> tuple[Array, dict[str, Array]]:
        return self.problem.measure(self.original_inputs(x))

    def space(self) -> Space:
        return self.problem.space()

    def is_cheap(self) -> bool:
        return self.problem.is_cheap()

    def evaluation_timeout(self) -> float | None:
        return self.problem.evaluation_timeout()

    def best_front(self) -> Array | None:
        return self.problem.best_front()

    def best_hypervolume(self) -> float | None:
        return self.problem.best_hypervolume()

    def for_seed(self, seed: int) -> Self:
        return self.model_copy(update={"problem": self.problem.for_seed(seed)})

    def prepare(self) -> None:
        self.problem.prepare()
