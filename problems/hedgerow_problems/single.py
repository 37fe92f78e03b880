"""The single-objective test functions of De Ath et al. (2021) and Jiang and Li (2025), none log-transformed."""

import math
from typing import ClassVar

import numpy as np
from pydantic import Field

from hedgerow import Array, Space
from hedgerow_problems.formula import PYMOO, Formula, from_pymoo, variable_count


class SingleObjective(Formula):
    bounds: ClassVar[tuple[tuple[float, float], ...]]
    optimum: ClassVar[float]  # to full precision: regrets go far below the usual rounded values

    def space(self) -> Space:
        low, high = zip(*self.bounds)
        return Space.box(low, high, 1)

    def best_front(self) -> Array:
        return np.array([[self.optimum]], dtype=float)


class Scalable(Formula):
    """Any number of variables, each within ±`half_width`."""

    half_width: ClassVar[float]

    n_variables: int = variable_count(10)

    def space(self) -> Space:
        return Space.box([-self.half_width] * self.n_variables, [self.half_width] * self.n_variables, 1)


class WangFreitas(SingleObjective):
    """Wang and de Freitas (2014): a wide trap at 0.1 and a narrow optimum at 0.9."""

    bounds = ((0, 1),)
    optimum = -4 - 2 * math.exp(-32)

    def formula(self, x: Array) -> Array:
        return -2 * np.exp(-np.square(x - 0.1) / 0.02) - 4 * np.exp(-np.square(x - 0.9) / 0.0002)


def branin(a: Array, b: Array) -> Array:
    valley = b - 5.1 / (4 * math.pi**2) * a**2 + 5 / math.pi * a - 6
    return valley**2 + 10 * (1 - 1 / (8 * math.pi)) * np.cos(a) + 10


class Branin(SingleObjective):
    """Branin's function: smooth, with three global minima."""

    bounds = ((-5, 10), (0, 15))
    optimum = 5 / (4 * math.pi)

    def formula(self, x: Array) -> Array:
        return branin(*x.T)


class Cosines(SingleObjective):
    """A rippled bowl whose minimum lies near a corner."""

    bounds = ((0, 5),) * 2
    optimum = -1.6

    def formula(self, x: Array) -> Array:
        u = 1.6 * x - 0.5
        return (u**2 - 0.3 * np.cos(3 * math.pi * u)).sum(axis=1) - 1


class GoldsteinPrice(SingleObjective):
    """The Goldstein–Price polynomial, whose values run from 3 to a million."""

    bounds = ((-2, 2),) * 2
    optimum = 3

    def formula(self, x: Array) -> Array:
        a, b = x.T
        first = 1 + (a + b + 1) ** 2 * (19 - 14 * a + 3 * a**2 - 14 * b + 6 * a * b + 3 * b**2)
        return first * (30 + (2 * a - 3 * b) ** 2 * (18 - 32 * a + 12 * a**2 + 48 * b - 36 * a * b + 27 * b**2))


class SixHumpCamel(SingleObjective):
    """The six-hump camel: six minima, of which two are global."""

    bounds = ((-3, 3), (-2, 2))
    optimum = -1.0316284534898774

    def formula(self, x: Array) -> Array:
        a, b = x.T
        return (4 - 2.1 * a**2 + a**4 / 3) * a**2 + a * b + (4 * b**2 - 4) * b**2


_DEPTHS = np.array([1, 1.2, 3, 3.2])
_STEEPNESS = np.array(
    [[10, 3, 17, 3.5, 1.7, 8], [0.05, 10, 17, 0.1, 8, 14], [3, 3.5, 1.7, 10, 17, 8], [17, 8, 0.05, 10, 0.1, 14]]
)
_CENTRES = 1e-4 * np.array(
    [
        [1312, 1696, 5569, 124, 8283, 5886],
        [2329, 4135, 8307, 3736, 1004, 9991],
        [2348, 1451, 3522, 2883, 3047, 6650],
        [4047, 8828, 8732, 5743, 1091, 381],
    ]
)


class Hartmann6(SingleObjective):
    """Hartmann's four Gaussian wells in six dimensions."""

    bounds = ((0, 1),) * 6
    optimum = -3.3223680114155147

    def formula(self, x: Array) -> Array:
        return -(_DEPTHS * np.exp(-(_STEEPNESS * np.square(x[:, None] - _CENTRES)).sum(axis=2))).sum(axis=1)


class GSobol(Scalable):
    """Sobol's g-function, Π (|4x − 2| + 1)/2, on [−5, 5]."""

    half_width = 5

    n_variables: int = Field(10, ge=1, le=250, description="The number of variables; more would overflow")

    def formula(self, x: Array) -> Array:
        return np.prod((np.abs(4 * x - 2) + 1) / 2, axis=1)

    def best_front(self) -> Array:
        return np.array([[0.5**self.n_variables]])


class Ackley(Scalable):
    """Ackley's function: a rippled plateau with a funnel at the centre."""

    requires = PYMOO
    half_width = 32.768

    def formula(self, x: Array) -> Array:
        return from_pymoo("ackley", n_var=self.n_variables).evaluate(x)

    def best_front(self) -> Array:
        return np.zeros((1, 1))


class Griewank(Scalable):
    """Griewank's function: a wide bowl with fine ripples."""

    requires = PYMOO
    half_width = 600

    def formula(self, x: Array) -> Array:
        return from_pymoo("griewank", n_var=self.n_variables).evaluate(x)

    def best_front(self) -> Array:
        return np.zeros((1, 1))
