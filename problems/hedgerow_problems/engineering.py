"""Engineering designs. All but the welded beam follow the RE suite (Tanabe and Ishibuchi, 2020).

There a constraint holds where its slack is at least 0, and the last objective is the total violation.
"""

from typing import Any, ClassVar

import numpy as np
from pydantic import Field

from hedgerow import Array, Space
from hedgerow_problems.formula import FRONT_SIZE, PYMOO, MultiObjective, from_pymoo
from hedgerow_problems.shipped import Shipped


class Design(MultiObjective):
    """Named variables, and minimised objectives with the default reference value of each."""

    variables: ClassVar[dict[str, Any]]
    objectives: ClassVar[dict[str, float]]

    def objective_count(self) -> int:
        return len(self.objectives)

    def space(self) -> Space:
        names = list(self.objectives)[: self.objective_count()]
        reference = self.reference_or([self.objectives[name] for name in names], len(names))
        return Space(variables=self.variables, objectives=dict.fromkeys(names, "minimize"), reference=reference)


class Penalised(Design, Shipped):
    """A constrained design whose total violation is one more objective."""

    @staticmethod
    def model(x: Array) -> tuple[list[Array], list[Array]]:
        """n × d → the design's own objectives and its constraints' slacks, n values each."""
        raise NotImplementedError

    def formula(self, x: Array) -> Array:
        values, slacks = self.model(x)
        violation = np.maximum(0, -np.column_stack(slacks)).sum(axis=1)
        return np.column_stack([*values, violation][: self.objective_count()])


class WeldedBeam(Design):
    """A welded cantilever (Deb and Sundar, 2006), with its four constraints ignored as in the qHAX paper."""

    requires = PYMOO
    variables: ClassVar = {
        "weld thickness (in)": (0.125, 5),
        "weld length (in)": (0.1, 10),
        "bar height (in)": (0.1, 10),
        "bar thickness (in)": (0.125, 5),
    }
    objectives: ClassVar = {"cost ($)": 40, "deflection (in)": 0.015}

    def formula(self, x: Array) -> Array:
        return from_pymoo("welded_beam").evaluate(x, return_values_of=["F"])

    def _optimal(self, size: int) -> Array:
        """The least weld, and for each cross-section the tallest bar, from the reference's deflection down.

        The front goes on to deflections a million times the reference's, which would swamp every distance to it.
        """
        stiffness = 2.1952 / max(np.array(self.space().reference)[1], 1e-300)  # thickness × height³
        area = np.geomspace(np.clip(max(stiffness / 100, (stiffness / 64) ** (1 / 3)), 0.0125, 50), 50, size)
        height = np.minimum(area / 0.125, 10)
        return self.evaluate(np.column_stack([np.full(size, 0.125), np.full(size, 0.1), height, area / height]))

    def best_front(self) -> Array:
        return np.unique(self._optimal(FRONT_SIZE), axis=0)

    def best_hypervolume(self) -> float:
        cost, deflection = self._optimal(20 * FRONT_SIZE).T
        width, height = np.array(self.space().reference)
        room = np.maximum(height - deflection, 0)
        return float(
            np.trapezoid(np.append(room, room[-1]), np.minimum(np.append(cost, width).clip(cost.min()), width))
        )


class VehicleCrash(Design, Shipped):
    """RE34: five members of a car's front, by response surfaces of crash simulations (Liao et al., 2008)."""

    stem = "vehicle-crash"
    variables: ClassVar = {f"thickness {j} (mm)": (1, 3) for j in range(1, 6)}
    objectives: ClassVar = {"mass (kg)": 1864.72022, "deceleration": 11.81993945, "toe-board intrusion": 0.2903999384}

    def formula(self, x: Array) -> Array:
        a, b, c, d, e = x.T
        mass = 1640.2823 + 2.3573285 * a + 2.3220035 * b + 4.5688768 * c + 7.7213633 * d + 4.4559504 * e
        deceleration = (
            6.5856
            + a * (1.15 - 0.1106 * a - 0.3695 * d + 0.0861 * e)
            + b * (0.3628 * d - 1.0427)
            + c * (0.9738 - 0.3437 * c)
            + d * (0.8364 + 0.1764 * d)
        )
        intrusion = (
            -0.0551
            + a * (0.0181 - 0.0073 * b)
            + b * (0.1024 - 0.0241 * b + 0.024 * c - 0.0118 * d)
            + c * (0.0421 - 0.0204 * d - 0.008 * e)
            + 0.0109 * d**2
        )
        return np.column_stack([mass, deceleration, intrusion])


class SpeedReducer(Penalised):
    """RE35: Golinski's gearbox. The number of teeth is rounded, half to even."""

    stem = "speed-reducer"
    variables: ClassVar = {
        "face width (cm)": (2.6, 3.6),
        "tooth module (cm)": (0.7, 0.8),
        "pinion teeth": (17, 28),
        "shaft 1 length (cm)": (7.3, 8.3),
        "shaft 2 length (cm)": (7.3, 8.3),
        "shaft 1 diameter (cm)": (2.9, 3.9),
        "shaft 2 diameter (cm)": (5, 5.5),
    }
    objectives: ClassVar = {"volume (cm³)": 7573.17, "shaft 1 stress": 1796.14, "violation": 437.09}

    n_objectives: int = Field(3, ge=2, le=3, description="2 drops the constraint violation")

    def objective_count(self) -> int:
        return self.n_objectives

    @staticmethod
    def model(x: Array) -> tuple[list[Array], list[Array]]:
        width, module, teeth, l1, l2, d1, d2 = x.T
        teeth = np.round(teeth)
        pitch, face = module * teeth, width * module**2
        volume = (
            0.7854 * face * (10 * teeth**2 / 3 + 14.933 * teeth - 43.0934)
            - 1.508 * width * (d1**2 + d2**2)
            + 7.477 * (d1**3 + d2**3)
            + 0.7854 * (l1 * d1**2 + l2 * d2**2)
        )
        stress = np.sqrt((745 * l1 / pitch) ** 2 + 1.69e7) / (0.1 * d1**3)
        slacks = [
            1 / 27 - 1 / (face * teeth),
            1 / 397.5 - 1 / (face * teeth**2),
            1 / 1.93 - l1**3 / (pitch * d1**4),
            1 / 1.93 - l2**3 / (pitch * d2**4),
            40 - pitch,
            12 - width / module,
            width / module - 5,
            l1 - 1.5 * d1 - 1.9,
            l2 - 1.1 * d2 - 1.9,
            1300 - stress,
            1100 - np.sqrt((745 * l2 / pitch) ** 2 + 1.575e8) / (0.1 * d2**3),
        ]
        return [volume, stress], slacks


class CarSide(Penalised):
    """RE41: the thicknesses of seven parts of a car under side impact (Jain and Deb, 2014)."""

    requires = PYMOO
    stem = "car-side"
    variables: ClassVar = {
        "B-pillar inner (mm)": (0.5, 1.5),
        "B-pillar reinforcement (mm)": (0.45, 1.35),
        "floor side inner (mm)": (0.5, 1.5),
        "cross members (mm)": (0.5, 1.5),
        "door beam (mm)": (0.875, 2.625),
        "door beltline (mm)": (0.4, 1.2),
        "roof rail (mm)": (0.4, 1.2),
    }
    objectives: ClassVar = {"weight (kg)": 38.89, "pubic force (kN)": 4.44, "velocity (m/s)": 12.94, "violation": 8.87}

    n_objectives: int = Field(4, ge=3, le=4, description="3 drops the constraint violation")

    def objective_count(self) -> int:
        return self.n_objectives

    @staticmethod
    def model(x: Array) -> tuple[list[Array], list[Array]]:
        values, excess = from_pymoo("carside").evaluate(x)
        limits = [1, 0.32, 0.32, 0.32, 32, 32, 32, 4, 9.9, 15.7]  # pymoo divides each excess by its limit; RE does not
        return list(values.T), list((-excess * limits).T)


class MarineDesign(Penalised):
    """RE42: a bulk carrier (Parsons and Scott, 2004).

    The suite multiplies by the speed where the days at sea should divide by it, so cargo and its cost per tonne come
    out negative. We keep that, as published results assume it.
    """

    stem = "marine-design"
    variables: ClassVar = {
        "length (m)": (150, 274.32),
        "beam (m)": (20, 32.31),
        "depth (m)": (13, 25),
        "draught (m)": (10, 11.71),
        "speed (kn)": (14, 18),
        "block coefficient": (0.63, 0.75),
    }
    objectives: ClassVar = {
        "transport cost (£/t)": -454.13,
        "lightship weight (t)": 16996.11,
        "negated annual cargo (t)": 5520.19,
        "violation": 14.33,
    }

    @staticmethod
    def model(x: Array) -> tuple[list[Array], list[Array]]:
        length, beam, depth, draught, speed, block = x.T
        displacement = 1.025 * length * beam * draught * block
        froude = 0.5144 * speed / np.sqrt(9.8065 * length)
        intercept = 4977.06 * block**2 - 8105.61 * block + 4456.51
        slope = -10847.2 * block**2 + 12817 * block - 6960.32
        power = displacement ** (2 / 3) * speed**3 / (intercept + slope * froude)
        steel = 0.034 * length**1.7 * beam**0.7 * depth**0.4 * block**0.5
        outfit = length**0.8 * beam**0.6 * depth**0.3 * block**0.1
        lightship = steel + outfit + 0.17 * power**0.9
        deadweight = displacement - lightship
        sea_days, daily_fuel = 5000 * speed / 24, 0.00456 * power + 0.2
        cargo = deadweight - daily_fuel * (sea_days + 5) - 2 * np.sqrt(deadweight)
        trips = 350 / (sea_days + cargo / 4000 + 1)
        cost = (
            0.26 * (2000 * steel**0.85 + 3500 * outfit + 2400 * power**0.8)
            + 40000 * deadweight**0.3
            + trips * (105 * daily_fuel * sea_days + 6.3 * deadweight**0.8)
        )
        slacks = [
            length / beam - 6,
            15 - length / depth,
            19 - length / draught,
            0.45 * deadweight**0.31 - draught,
            0.7 * depth + 0.7 - draught,
            500000 - deadweight,
            deadweight - 3000,
            0.32 - froude,
            0.53 * draught + (0.085 * block - 0.002) * beam**2 / (draught * block) - 1 - 0.52 * depth - 0.07 * beam,
        ]
        return [cost / (cargo * trips), lightship, -cargo * trips], slacks


class WaterPlanning(Penalised):
    """RE61: a storm drainage system (Musselman and Talavage, 1980). Its sixth constraint is the suite's, a product."""

    stem = "water-planning"
    variables: ClassVar = {
        "storage capacity": (0.01, 0.45),
        "treatment rate": (0.01, 0.1),
        "overflow rate": (0.01, 0.1),
    }
    objectives: ClassVar = {
        "drainage cost": 77598,
        "storage cost": 1482,
        "treatment cost": 3110281,
        "flood damage": 17280016,
        "flood economic loss": 381408,
        "violation": 103168,
    }

    @staticmethod
    def model(x: Array) -> tuple[list[Array], list[Array]]:
        storage, treatment, overflow = x.T
        p = storage * treatment
        slacks = [
            1.08 - 0.00139 / p - 4.94 * overflow,
            1.0986 - 0.000306 / p - 1.082 * overflow,
            45948.98 - 12.307 / p - 49408.24 * overflow,
            16696.71 - 2.098 / p - 8046.33 * overflow,
            10705.04 - 2.138 / p - 7883.39 * overflow,
            2136.54 - 0.417 * p - 1721.26 * overflow,
            604.48 - 0.164 / p - 631.13 * overflow,
        ]
        values = [
            106780.37 * (treatment + overflow) + 61704.67,
            3000 * storage,
            305700 * 2289 * treatment / 137.34**0.65,
            572250 * np.exp(2.74 - 39.75 * treatment + 9.9 * overflow),
            25 * (1.39 / p + 4940 * overflow - 80),
        ]
        return values, slacks
