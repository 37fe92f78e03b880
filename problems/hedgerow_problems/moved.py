"""Shifted and rotated variants of other problems, which keep their best fronts."""

from functools import cache
from typing import Any, Self

import numpy as np
from pydantic import Field, model_validator

from hedgerow import Array, Problem, Space
from hedgerow_problems.dtlz import Dtlz1, Dtlz2
from hedgerow_problems.formula import inputs

_SIZE = 0.75  # the most of any variable's range that the original box spans


def _centre(d: int, rng: np.random.Generator) -> Array:
    return 0.5 + rng.choice([-1, 1], d) * rng.uniform(0.4, 0.8, d) * (1 - _SIZE) / 2


@cache
def _whole_box(d: int, angle: float, instance: int) -> tuple[Array, Array]:
    """A placement that takes a region inside the unit cube onto all of it."""
    rng = np.random.default_rng(instance)
    centre, skew = _centre(d, rng), rng.standard_normal((d, d))
    skew -= skew.T
    # The Cayley transform of a skew matrix turns each of its planes by 2 arctan of that plane's singular value.
    skew *= np.tan(np.radians(angle) / 2) / (np.linalg.norm(skew, 2) or 1)
    rotation = np.linalg.solve(np.eye(d) - skew, np.eye(d) + skew)
    return centre, rotation * np.abs(rotation).sum(axis=0).max() / _SIZE


@cache
def _leading_variables(d: int, count: int, instance: int) -> tuple[Array, Array]:
    """A uniformly random rotation, under which the first `count` of u still reach all values while the rest are ½."""
    rng = np.random.default_rng(instance)
    centre, (q, r) = _centre(d, rng), np.linalg.qr(rng.standard_normal((d, d)))
    rotation = q * np.sign(np.diag(r))
    rotation[:count] *= max(1, np.abs(rotation[:count]).sum(axis=0).max() / _SIZE)
    return centre, rotation


class Placed(Problem):
    """The original at u = ½ + A(x − c), where x and u are in unit cubes and u is mirrored at the faces of its own."""

    problem: Problem = Field(description="The original")
    instance: int = Field(0, ge=0, description="Seeds the shift and the planes of the rotation")

    def placement(self) -> tuple[Array, Array]:
        """c (d) and A (d × d)."""
        raise NotImplementedError

    def original_inputs(self, x: Array) -> Array:
        """The n × d inputs at which the original has the same values."""
        space, (centre, matrix) = self.space(), self.placement()
        offsets = space.to_unit(inputs(self, x)) - centre
        unit = 0.5 + np.column_stack([(offsets * row).sum(axis=1) for row in matrix])  # BLAS would round by the batch
        return space.to_native(1 - np.abs(unit % 2 - 1))

    def evaluate(self, x: Array) -> Array:
        return self.problem.evaluate(self.original_inputs(x))

    def measure(self, x: Array) -> tuple[Array, dict[str, Any]]:
        return self.problem.measure(self.original_inputs(x))

    def space(self) -> Space:
        return self.problem.space()

    def is_cheap(self) -> bool:
        return self.problem.is_cheap()

    def noise_free(self) -> bool | None:
        return self.problem.noise_free()

    def knows_truth(self) -> bool:
        return self.problem.knows_truth()

    def true_values(self, x: Array) -> Array:
        return self.problem.true_values(self.original_inputs(x))

    def relative_duration(self, x: Array) -> Array:
        return self.problem.relative_duration(self.original_inputs(x))

    def evaluation_identity(self) -> Any:
        """The bounds count too, as the placement is relative to them."""
        return self.model_copy(update={"problem": self.problem.evaluation_identity()}), self.space().bounds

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


class Moved(Placed):
    """Another problem's box, shrunk, turned and put off-centre, and mirrored beyond its faces.

    The same values can be reached as before, but optima on a bound or at the centre no longer lie there.
    """

    angle: float = Field(0, ge=0, le=90, description="The rotation's largest angle, in degrees; 0 only shifts")

    @model_validator(mode="after")
    def _check_original(self) -> Self:
        if not self.problem.space().domain.is_box:
            raise ValueError("only a box of continuous variables can be moved, without constraints on the variables")
        return self

    def placement(self) -> tuple[Array, Array]:
        return _whole_box(len(self.space().variables), self.angle, self.instance)


class RotatedDtlz(Placed):
    """DTLZ1 to DTLZ4, put off-centre and turned at random, so that every variable moves both along and off the front.

    Unlike `moved`, which in many dimensions shrinks the box into a crowd of mirror images, it keeps the scale.
    """

    problem: Problem = Field(Dtlz2(n_variables=100, n_objectives=2, reference=6), description="The original")

    @model_validator(mode="after")
    def _check_original(self) -> Self:
        if not isinstance(self.problem, Dtlz1 | Dtlz2):
            raise ValueError("the problem must be one of dtlz1 to dtlz4; `moved` takes any other")
        return self

    def placement(self) -> tuple[Array, Array]:
        space = self.space()
        return _leading_variables(len(space.variables), len(space.objectives) - 1, self.instance)
