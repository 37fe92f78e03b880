"""The two-objective problems of Zitzler, Deb and Thiele (2000), evaluated by pymoo."""

import math
from typing import ClassVar

import numpy as np

from hedgerow import Array, Space
from hedgerow_problems.formula import FRONT_SIZE, PYMOO, MultiObjective, from_pymoo, variable_count


class Zdt(MultiObjective):
    requires = PYMOO
    family: ClassVar[str]  # pymoo's name

    n_variables: int

    def space(self) -> Space:
        return Space.box([0] * self.n_variables, [1] * self.n_variables, 2, self.reference_or(11, 2))

    def formula(self, x: Array) -> Array:
        return from_pymoo(self.family, n_var=self.n_variables).evaluate(x)


class Zdt1(Zdt):
    """ZDT1: the convex front f₂ = 1 − √f₁."""

    family = "zdt1"

    n_variables: int = variable_count(5, least=2)

    def best_front(self) -> Array:
        root = np.linspace(0, 1, FRONT_SIZE)
        return np.column_stack([root**2, 1 - root])

    def best_hypervolume(self) -> float | None:
        return self.box_less(1 / 3, nadir=1)


class Zdt2(Zdt):
    """ZDT2: the concave front f₂ = 1 − f₁²."""

    family = "zdt2"

    n_variables: int = variable_count(9, least=2)

    def best_front(self) -> Array:
        first = np.linspace(0, 1, FRONT_SIZE)
        return np.column_stack([first, 1 - first**2])

    def best_hypervolume(self) -> float | None:
        return self.box_less(2 / 3, nadir=1)


class Zdt4(Zdt1):
    """ZDT4: the front of ZDT1 behind 21 local fronts for each variable after the first."""

    family = "zdt4"

    n_variables: int = variable_count(6, least=2)

    def space(self) -> Space:
        rest = self.n_variables - 1  # each adds up to 43 to f₂
        return Space.box([0] + [-5] * rest, [1] + [5] * rest, 2, self.reference_or((1.1, 44 * rest), 2))


# f₁ = 1 − exp(−4x) sin⁶(6πx) is least where tan(6πx) = 9π.
_ANGLE = math.atan(9 * math.pi)
_LEAST = 1 - math.exp(-4 * _ANGLE / (6 * math.pi)) * math.sin(_ANGLE) ** 6


class Zdt6(Zdt):
    """ZDT6: a concave front, which few inputs come near and which they cover unevenly."""

    family = "zdt6"

    n_variables: int = variable_count(6, least=2)

    def best_front(self) -> Array:
        first = np.linspace(_LEAST, 1, FRONT_SIZE)
        return np.column_stack([first, 1 - first**2])

    def best_hypervolume(self) -> float | None:
        return self.box_less(1 - _LEAST - (1 - _LEAST**3) / 3, nadir=(1, 1 - _LEAST**2), ideal=(_LEAST, 0))
