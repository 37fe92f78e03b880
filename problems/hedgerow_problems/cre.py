"""The constrained designs of the CRE suite (Tanabe and Ishibuchi, 2020).

The suite clips each constraint at 0. We keep its signed value, which a model can learn from. It states no
reference points: ours lie about a tenth of the front's range beyond its worst values, or are those of a twin problem.
"""

from typing import ClassVar

import numpy as np

from hedgerow import Array, numerics
from hedgerow_problems.constrained import Columns, Constrained, DiscBrake
from hedgerow_problems.engineering import CarSide, MarineDesign, Penalised, SpeedReducer, WaterPlanning, WeldedBeam
from hedgerow_problems.formula import PYMOO, whole_numbers


def _objectives(twin: type[Penalised], *reference: float) -> dict[str, float]:
    """The twin's objectives without the violation."""
    return dict(zip(twin.objectives, reference))


class Cre21(Constrained):
    """CRE21: a truss of two bars. Next to none of its box is feasible."""

    stem, n_constraints = "cre21", 3
    variables: ClassVar = {"section 1 (m²)": (1e-5, 100), "section 2 (m²)": (1e-5, 100), "height (m)": (1, 3)}
    objectives: ClassVar = {"volume (m³)": 0.11, "stress 1 (kPa)": 110_000}

    def model(self, x: Array) -> Columns:
        first, second, height = x.T
        long, short = np.sqrt(16 + height**2), np.sqrt(1 + height**2)
        volume, stress = first * long + second * short, 20 * long / (first * height)
        return [volume, stress], [0.1 - volume, 1e5 - stress, 1e5 - 80 * short / (second * height)]


class Cre22(Constrained):
    """CRE22: the welded beam, with twice the polar moment of `constrained-welded-beam` and another buckling load."""

    requires = PYMOO
    stem, n_constraints = "cre22", 4
    variables: ClassVar = WeldedBeam.variables
    objectives: ClassVar = WeldedBeam.objectives

    def model(self, x: Array) -> Columns:
        weld, length, height, thickness = x.T
        load, span, young, rigidity = 6000, 14, 30e6, 12e6
        throat, reach = 2**0.5 * weld * length, np.hypot(length, weld + height) / 2
        polar_moment = 2 * throat * (length**2 / 12 + (weld + height) ** 2 / 4)
        direct, torsional = load / throat, load * (span + length / 2) * reach / polar_moment
        shear = np.sqrt(direct**2 + direct * torsional * length / reach + torsional**2)
        bending = 6 * load * span / (thickness * height**2)
        twist = 1 - height / (2 * span) * (young / (4 * rigidity)) ** 0.5
        buckling = 4.013 * young * height * thickness**3 / (6 * span**2) * twist
        return list(WeldedBeam().formula(x).T), [13600 - shear, 30000 - bending, thickness - weld, buckling - load]


class Cre23(DiscBrake):
    """CRE23: the same problem as `disc-brake`."""


class Cre24(Constrained):
    """CRE24: `speed-reducer` with its constraints, and a whole number of teeth."""

    stem, n_constraints = "cre24", 11
    variables: ClassVar = SpeedReducer.variables | {"pinion teeth": whole_numbers(17, 28)}
    objectives: ClassVar = _objectives(SpeedReducer, 6080, 1360)

    def model(self, x: Array) -> Columns:
        return SpeedReducer.model(x)


class Cre25(Constrained):
    """CRE25: the teeth of four gears, for a ratio near 6.931 from small wheels."""

    n_constraints = 1
    variables: ClassVar = {f"teeth {j}": whole_numbers(12, 60) for j in range(1, 5)}
    objectives: ClassVar = {"ratio error": 3.6, "most teeth": 52}

    def model(self, x: Array) -> Columns:
        a, b, c, d = teeth = x.round().T
        error = np.abs(6.931 - c * d / (a * b))
        return [error, teeth.max(axis=0)], [0.5 - error / 6.931]

    def best_front(self) -> Array:
        """Exact: for each limit on the teeth, the best ratio of two products."""
        front = []
        for most in range(12, 61):
            products = np.unique(np.outer(np.arange(12, most + 1), np.arange(12, most + 1)))
            front.append([np.abs(6.931 - products[:, None] / products).min(), most])
        feasible = np.array([point for point in front if point[0] <= 6.931 / 2])
        return feasible[numerics.nondominated(feasible)]

    def best_hypervolume(self) -> None:
        """That of the front itself."""


class Cre31(Constrained):
    """CRE31: `car-side` with its constraints."""

    requires = PYMOO
    stem, n_constraints = "cre31", 10
    variables: ClassVar = CarSide.variables
    objectives: ClassVar = _objectives(CarSide, 44.7, 4.04, 12.71)

    def model(self, x: Array) -> Columns:
        return CarSide.model(x)


class Cre32(Constrained):
    """CRE32: `marine-design` with its constraints."""

    stem, n_constraints = "cre32", 9
    variables: ClassVar = MarineDesign.variables
    objectives: ClassVar = _objectives(MarineDesign, -454.13, 16996.11, 5520.19)

    def model(self, x: Array) -> Columns:
        return MarineDesign.model(x)


class Cre51(Constrained):
    """CRE51: `water-planning` with its constraints."""

    stem, n_constraints = "cre51", 7
    variables: ClassVar = WaterPlanning.variables
    objectives: ClassVar = _objectives(WaterPlanning, 75290, 1481, 3_110_000, 7_711_000, 27500)

    def model(self, x: Array) -> Columns:
        return WaterPlanning.model(x)
