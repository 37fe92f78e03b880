"""Two-objective problems outside the ZDT and DTLZ families."""

import math

import numpy as np

from hedgerow import Array, Space
from hedgerow_problems.formula import FRONT_SIZE, MultiObjective, variable_count
from hedgerow_problems.shipped import Shipped
from hedgerow_problems.single import branin


class BraninCurrin(Shipped):
    """The Branin and Currin functions on the unit square, as BoTorch pairs them."""

    stem = "branin-currin"

    def space(self) -> Space:
        return Space(
            variables={"x1": (0, 1), "x2": (0, 1)},
            objectives={"branin": "minimize", "currin": "minimize"},
            reference=self.reference_or((18, 6), 2),
        )

    def formula(self, x: Array) -> Array:
        a, b = x.T
        decay = np.exp(-0.5 / np.maximum(b, 1e-300))
        ratio = (((2300 * a + 1900) * a + 2092) * a + 60) / (((100 * a + 500) * a + 4) * a + 20)
        return np.column_stack([branin(15 * a - 5, 15 * b), (1 - decay) * ratio])


class Vlmop2(MultiObjective):
    """VLMOP2 (Van Veldhuizen and Lamont, 1999): two Gaussian wells at ±1/√d, with a concave front between them."""

    n_variables: int = variable_count(5)

    def space(self) -> Space:
        return Space.box([-2] * self.n_variables, [2] * self.n_variables, 2, self.reference_or(1, 2))

    def formula(self, x: Array) -> Array:
        centre = self.n_variables**-0.5
        return 1 - np.exp(-np.column_stack([np.square(x - centre).sum(axis=1), np.square(x + centre).sum(axis=1)]))

    def best_front(self) -> Array:
        return 1 - np.exp(-np.square(np.linspace(1, -1, FRONT_SIZE)[:, None] - [1, -1]))

    def best_hypervolume(self) -> float | None:
        in_unit_square = math.exp(-4) + math.exp(-2) * math.sqrt(2 * math.pi) * math.erf(math.sqrt(2))
        return self.box_less(1 - in_unit_square, nadir=1 - math.exp(-4))
