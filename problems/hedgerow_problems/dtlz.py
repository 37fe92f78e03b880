"""The scalable problems of Deb, Thiele, Laumanns and Zitzler (2005), evaluated by pymoo.

Of d variables, the first M − 1 place a point along the front, and the other k = d − M + 1 set its distance g from it.
"""

import math
from typing import ClassVar

import numpy as np
from pydantic import Field

from hedgerow import Array, InputError, Space
from hedgerow_problems import sampling
from hedgerow_problems.formula import FRONT_SIZE, PYMOO, MultiObjective, from_pymoo, variable_count


def _objective_count(default: int) -> int:
    return Field(default, ge=2, le=20, description="The number of objectives, at most `n_variables`")


class Dtlz(MultiObjective):
    requires = PYMOO
    family: ClassVar[str]  # pymoo's name

    n_variables: int = variable_count(6, least=2)
    n_objectives: int = _objective_count(3)

    @property
    def k(self) -> int:
        return self.n_variables - self.n_objectives + 1

    def default_reference(self) -> float:
        return 1.1

    def space(self) -> Space:
        d, m = self.n_variables, self.n_objectives
        if d < m:
            raise InputError(f"{m} objectives need at least {m} variables, but n_variables is {d}")
        return Space.box([0] * d, [1] * d, m, self.reference_or(self.default_reference(), m))

    def formula(self, x: Array) -> Array:
        return from_pymoo(self.family, n_var=self.n_variables, n_obj=self.n_objectives).evaluate(x)


class Dtlz1(Dtlz):
    """DTLZ1: the plane Σf = ½ behind very many local fronts."""

    family = "dtlz1"

    n_variables: int = variable_count(8, least=2)

    def default_reference(self) -> float:
        return max(400, 40 * self.k)

    def best_front(self) -> Array:
        return sampling.simplex(FRONT_SIZE, self.n_objectives) / 2

    def best_hypervolume(self) -> float | None:
        return self.box_less(0.5**self.n_objectives / math.factorial(self.n_objectives), nadir=0.5)


class Dtlz2(Dtlz):
    """DTLZ2: smooth, with the unit sphere as its front."""

    family = "dtlz2"

    def best_front(self) -> Array:
        weights = sampling.simplex(FRONT_SIZE, self.n_objectives)
        return weights / np.linalg.norm(weights, axis=1, keepdims=True)

    def best_hypervolume(self) -> float | None:
        half = self.n_objectives / 2
        return self.box_less((math.pi / 4) ** half / math.gamma(half + 1), nadir=1)  # one orthant of the unit ball


class Dtlz3(Dtlz2):
    """DTLZ3: the front of DTLZ2 behind very many local fronts."""

    family = "dtlz3"

    n_variables: int = variable_count(4, least=2)
    n_objectives: int = _objective_count(2)

    def default_reference(self) -> float:
        return max(10_000, 200 * self.k)


class Dtlz4(Dtlz2):
    """DTLZ4: DTLZ2 with its positions raised to the power 100, so that most inputs land at one corner of the front."""

    family = "dtlz4"


class Dtlz5(Dtlz):
    """DTLZ5: the front is an arc, joined from four objectives on by a region at g > 0. With two it equals DTLZ2."""

    family = "dtlz5"
    widest: ClassVar[float] = 0.25  # the most that one variable adds to g

    def default_reference(self) -> float:
        return max(10, 1 + self.widest * self.k)

    def _direction(self) -> Array:
        """The arc is (w cos θ, sin θ); this is w."""
        return _sphere(np.full((1, self.n_objectives - 2), math.pi / 4))[0]

    def best_front(self) -> Array:
        rest = self._beyond_the_arc() if self.n_objectives > 3 else np.empty((0, self.n_objectives))
        angle = np.linspace(0, math.pi / 2, FRONT_SIZE - len(rest))
        return np.vstack([np.column_stack([np.outer(np.cos(angle), self._direction()), np.sin(angle)]), rest])

    def _beyond_the_arc(self) -> Array:
        """A sample of the region that Huband et al. (2006) noticed.

        Later angles stay within (π/4) g/(1 + g) of π/4, and an optimal point has the least g that allows its angles.
        """
        import moocore

        unit = sampling.cube(16 * FRONT_SIZE, self.n_objectives - 1)
        turn = (2 * unit[:, 1:] - 1) * (1 - 1 / (1 + self.widest * self.k))
        angles = np.column_stack([unit[:, 0] ** 2 * math.pi / 2, (1 + turn) * math.pi / 4])
        values = _sphere(angles) / (1 - np.abs(turn).max(axis=1, keepdims=True))
        reach = np.hypot((values[:, :-1] / self._direction()).min(axis=1), values[:, -1])
        values = values[reach < 1 - 1e-9]  # from 1 on, the arc dominates
        values = values[moocore.is_nondominated(values)]
        return values[sampling.spread(values, 3 * FRONT_SIZE // 4)]

    def best_hypervolume(self) -> float | None:
        """Exact for the arc: at height sin θ it dominates the box from w cos θ to the reference."""
        *sides, height = reference = np.array(self.space().reference)
        if self.n_objectives > 3 or (reference < [*self._direction(), 1]).any():
            return None
        nodes, weights = np.polynomial.legendre.leggauss(16)
        cosine = np.cos((nodes + 1) * math.pi / 4)
        slices = np.prod(np.subtract(sides, np.outer(cosine, self._direction())), axis=1)
        return float((weights * cosine * slices).sum() * math.pi / 4 + (height - 1) * np.prod(sides))


class Dtlz6(Dtlz5):
    """DTLZ6: DTLZ5 with g = Σx^0.1, which falls only very near the boundary."""

    family = "dtlz6"
    widest = 1.0


def _sphere(angles: Array) -> Array:
    """n × (M − 1) angles → n × M points of the unit sphere."""
    return sampling.nested_products(np.cos(angles), np.sin(angles))


# h(t) = t (1 + sin 3πt) sets new records on [0, _PEAK] and on (_RETURN, _SUMMIT].
_PEAK, _RETURN, _SUMMIT = 0.25141183608891715, 0.6316265307000614, 0.8594008566447239


def _h(t: Array | float) -> Array:
    return t * (1 + np.sin(3 * np.pi * np.asarray(t)))


def _area_under_h(t: float) -> float:
    rate = 3 * math.pi
    return t**2 / 2 + math.sin(rate * t) / rate**2 - t * math.cos(rate * t) / rate


class Dtlz7(Dtlz):
    """DTLZ7: a front in 2^(M−1) pieces, on which the last objective is 2M − Σ h(fᵢ), h(t) = t (1 + sin 3πt)."""

    family = "dtlz7"

    def default_reference(self) -> float:
        return max(15, 5 * self.n_objectives)

    def best_front(self) -> Array:
        gap = _RETURN - _PEAK
        along = sampling.cube(FRONT_SIZE, self.n_objectives - 1) * (_SUMMIT - gap)
        first = np.where(along > _PEAK, along + gap, along)
        return np.column_stack([first, 2 * self.n_objectives - _h(first).sum(axis=1)])

    def best_hypervolume(self) -> float | None:
        """Above (f₁, …) the dominated column starts at 2M − Σ H(fᵢ), where H is the running maximum of h."""
        reference = np.array(self.space().reference)
        sides, height = reference[:-1], reference[-1] - 2 * self.n_objectives
        if height < 0 or (sides < _SUMMIT).any():
            return None
        rising = _area_under_h(_PEAK) + _area_under_h(_SUMMIT) - _area_under_h(_RETURN)
        area = rising + _h(_PEAK) * (_RETURN - _PEAK) + _h(_SUMMIT) * (sides - _SUMMIT)
        return float(sides.prod() * (height + (area / sides).sum()))
