"""Two-objective problems with outcome constraints, in the forms that BoTorch and pymoo give them.

Every constraint is a black box, linear or not: an outcome g1, g2, … that must be at most 0.
"""

import math
from typing import Any, ClassVar

import numpy as np

from hedgerow import Array, Space
from hedgerow_problems.engineering import Design, WeldedBeam
from hedgerow_problems.formula import PYMOO, from_pymoo, inputs, numbered, outcome_constraints, variable_count
from hedgerow_problems.shipped import Shipped
from hedgerow_problems.synthetic import BraninCurrin

Columns = tuple[list[Array], list[Array]]


class Constrained(Design, Shipped):
    """Write `model`, and name the variables, the objectives and the number of constraints."""

    n_constraints: ClassVar[int]

    def model(self, x: Array) -> Columns:
        """n × d → the objectives and the constraints' slacks, n values each. A slack is −g: at least 0 if feasible."""
        raise NotImplementedError

    def space(self) -> Space:
        return Space(
            variables=self.ranges(),
            objectives=dict.fromkeys(self.objectives, "minimize"),
            reference=self.reference_or(list(self.objectives.values()), len(self.objectives)),
            constraints=outcome_constraints(self.n_constraints),
        )

    def ranges(self) -> dict[str, Any]:
        return self.variables

    def formula(self, x: Array) -> Array:
        return np.column_stack(self.model(x)[0])

    def measure(self, x: Array) -> tuple[Array, dict[str, Array]]:
        values, slacks = self.model(inputs(self, x, self._width))
        return np.column_stack(values), numbered("g", (-slack for slack in slacks))


class Bnh(Constrained):
    """BNH (Binh and Korn, 1997): two bowls, with constraints that leave the front alone."""

    stem, n_constraints = "bnh", 2
    variables: ClassVar = numbered("x", [(0, 5), (0, 3)])
    objectives: ClassVar = {"f1": 150, "f2": 55}

    def model(self, x: Array) -> Columns:
        a, b = x.T
        values = [4 * (a**2 + b**2), (a - 5) ** 2 + (b - 5) ** 2]
        return values, [25 - (a - 5) ** 2 - b**2, (a - 8) ** 2 + (b + 3) ** 2 - 7.7]


class Constr(Constrained):
    """CONSTR (Deb et al., 2002) on BoTorch's wider box: a line cuts off part of the front."""

    stem, n_constraints = "constr", 2
    variables: ClassVar = numbered("x", [(0.1, 10), (0, 5)])
    objectives: ClassVar = {"f1": 10, "f2": 10}

    def model(self, x: Array) -> Columns:
        a, b = x.T
        return [a, (1 + b) / a], [9 * a + b - 6, 9 * a - b - 1]


class Srn(Constrained):
    """SRN (Srinivas and Deb, 1994): a disc less a half-plane. It is pymoo's, from which BoTorch's differs."""

    stem, n_constraints = "srn", 2
    variables: ClassVar = numbered("x", [(-20, 20), (-20, 20)])
    objectives: ClassVar = {"f1": 250, "f2": 10}

    def model(self, x: Array) -> Columns:
        a, b = x.T
        return [2 + (a - 2) ** 2 + (b - 1) ** 2, 9 * a - (b - 1) ** 2], [225 - a**2 - b**2, 3 * b - a - 10]


class Tnk(Constrained):
    """TNK (Tanaka et al., 1995): the objectives are the variables, and a wavy constraint makes the front."""

    stem, n_constraints = "tnk", 2
    variables: ClassVar = numbered("x", [(0, math.pi), (0, math.pi)])
    objectives: ClassVar = {"f1": 1.2, "f2": 1.2}

    def model(self, x: Array) -> Columns:
        a, b = x.T
        wave = 0.1 * np.cos(16 * np.arctan2(a, b))
        return [a, b], [a**2 + b**2 - 1 - wave, 1 - 2 * ((a - 0.5) ** 2 + (b - 0.5) ** 2)]


class Osy(Constrained):
    """OSY (Osyczka and Kundu, 1995): a front of five pieces, each on other constraints."""

    stem, n_constraints = "osy", 6
    variables: ClassVar = numbered("x", [(0, 10), (0, 10), (1, 5), (0, 6), (1, 5), (0, 10)])
    objectives: ClassVar = {"f1": -75, "f2": 75}

    def model(self, x: Array) -> Columns:
        a, b, c, d, e, f = x.T
        distance = 25 * (a - 2) ** 2 + (b - 2) ** 2 + (c - 1) ** 2 + (d - 4) ** 2 + (e - 1) ** 2
        slacks = [a + b - 2, 6 - a - b, 2 + a - b, 2 - a + 3 * b, 4 - (c - 3) ** 2 - d, (e - 3) ** 2 + f - 4]
        return [-distance, np.square(x).sum(axis=1)], slacks


class ConstrainedBraninCurrin(Constrained):
    """`branin-currin` inside the disc of Gelbart et al. (2014)."""

    stem, n_constraints = "constrained-branin-currin", 1
    variables: ClassVar = numbered("x", [(0, 1), (0, 1)])
    objectives: ClassVar = {"branin": 80, "currin": 12}

    def model(self, x: Array) -> Columns:
        return list(BraninCurrin().formula(x).T), [50 - np.square(15 * x - 7.5).sum(axis=1)]


class DiscBrake(Constrained):
    """A multiple disc brake (Osyczka and Kundu, 1995), with a continuous number of surfaces as in the CRE suite."""

    stem, n_constraints = "disc-brake", 4
    variables: ClassVar = {
        "inner radius (mm)": (55, 80),
        "outer radius (mm)": (75, 110),
        "engaging force (N)": (1000, 3000),
        "friction surfaces": (11, 20),
    }
    objectives: ClassVar = {"mass (kg)": 5.7771, "stopping time (s)": 3.9651}

    def model(self, x: Array) -> Columns:
        inner, outer, force, surfaces = x.T
        squares = outer**2 - inner**2
        lever = (outer**2 + outer * inner + inner**2) / (outer + inner)  # (R³ − r³) / (R² − r²)
        with np.errstate(divide="ignore"):  # equal radii
            pressure, temperature = force / (3.14 * squares), 2.22e-3 * force * lever / squares
        slacks = [outer - inner - 20, 0.4 - pressure, 1 - temperature, 2.66e-2 * force * surfaces * lever - 900]
        return [4.9e-5 * squares * (surfaces - 1), 9.82e6 / (force * surfaces * lever)], slacks


class ConstrainedWeldedBeam(Constrained):
    """`welded-beam` with its limits on shear, bending, thickness and buckling, evaluated by pymoo."""

    requires = PYMOO
    stem, n_constraints = "constrained-welded-beam", 4
    variables: ClassVar = WeldedBeam.variables
    objectives: ClassVar = WeldedBeam.objectives

    def model(self, x: Array) -> Columns:
        values, excess = from_pymoo("welded_beam").evaluate(x)
        return list(values.T), list(-excess.T)


class Scalable(Constrained):
    """A unit cube of any size. The front does not depend on the size, and is shipped for the default one."""

    n_variables: int = variable_count(4, least=2)

    def ranges(self) -> dict[str, Any]:
        return numbered("x", [(0, 1)] * self.n_variables)

    def best_front(self) -> Array:
        return Shipped.best_front(type(self)())


class C2Dtlz2(Scalable):
    """C2-DTLZ2 (Jain and Deb, 2014): only discs around the ends and the middle of the front are feasible."""

    stem, n_constraints = "c2dtlz2", 1
    objectives: ClassVar = {"f1": 1.1, "f2": 1.1}

    def model(self, x: Array) -> Columns:
        radius, angle = 1 + np.square(x[:, 1:] - 0.5).sum(axis=1), x[:, 0] * math.pi / 2
        a, b = radius * np.cos(angle), radius * np.sin(angle)
        squared = [(a - p) ** 2 + (b - q) ** 2 for p, q in [(1, 0), (0, 1), (0.5**0.5, 0.5**0.5)]]
        # The radii are 0.2 at the ends and, as in BoTorch, 0.2 √2 in the middle, where pymoo has 0.2 too.
        return [a, b], [np.maximum(0.04 - np.minimum(squared[0], squared[1]), 0.08 - squared[2])]


class Mw7(Scalable):
    """MW7 (Ma and Wang, 2019): a narrow, wavy ring in objective space is feasible, and the front is in pieces."""

    stem, n_constraints = "mw7", 2
    objectives: ClassVar = {"f1": 1.2, "f2": 1.2}

    def model(self, x: Array) -> Columns:
        radius = 1 + 2 * np.square(x[:, 1:] + (x[:, :-1] - 0.5) ** 2 - 1).sum(axis=1)
        a, b = radius * x[:, 0], radius * np.sqrt(1 - x[:, 0] ** 2)
        wave = np.sin(4 * np.arctan2(b, a))
        return [a, b], [(1.2 + 0.4 * wave**16) ** 2 - radius**2, radius**2 - (1.15 - 0.2 * wave**8) ** 2]
