"""COCO's two-objective and mixed-integer suites (Brockhoff et al., 2022; Tušar et al., 2019), evaluated by cocoex."""

import re
from functools import cache
from pathlib import Path
from typing import Any, ClassVar, Literal, get_args

import numpy as np
from pydantic import Field

from hedgerow import Array, Space
from hedgerow_problems.formula import Formula, numbered, whole_numbers

Size = Literal[2, 3, 5, 10, 20, 40]
MixedSize = Literal[5, 10, 20, 40, 80, 160]


@cache
def _from_coco(suite: str, function: int, instance: int, n_variables: int) -> Any:
    import cocoex

    chosen = cocoex.Suite(suite, f"instances: {instance}", f"function_indices: {function} dimensions: {n_variables}")
    return chosen.get_problem(0), chosen  # the problem must not outlive its suite


def _bbob_optimum(function: int, instance: int) -> float:
    """It is the same at every size."""
    import cocoex

    return cocoex.BareProblem("bbob", function, 2, instance).best_value()


class Coco(Formula):
    """Continuous variables lie in [−5, 5]. With two objectives the reference point is the nadir, as in COCO."""

    requires = ("cocoex",)
    extra = "coco"
    suite: ClassVar[str]

    function: int
    instance: int = Field(1, ge=1, le=15, description="Sets the shifts, the rotations and the optimal values")
    n_variables: int

    def _problem(self) -> Any:
        return _from_coco(self.suite, self.function, self.instance, self.n_variables)[0]

    def space(self) -> Space:
        self.check_installed()
        problem = self._problem()
        count, m = problem.number_of_integer_variables, problem.number_of_objectives
        ranges = [whole_numbers(0, high) if j < count else (-5, 5) for j, high in enumerate(problem.upper_bounds)]
        nadir = problem.largest_fvalues_of_interest.tolist() if m > 1 else None
        return Space(variables=numbered("x", ranges), objectives=numbered("f", ["minimize"] * m), reference=nadir)

    def formula(self, x: Array) -> Array:
        problem = self._problem()
        return np.reshape([problem(point) for point in x], (len(x), problem.number_of_objectives))


class BbobBiobj(Coco):
    """One of COCO's 55 pairs of BBOB functions. Instances 1 to 10 have a best known hypervolume."""

    suite = "bbob-biobj"

    function: int = Field(1, ge=1, le=55, description="The pair's number")
    n_variables: Size = Field(5, description="The number of variables")

    def best_hypervolume(self) -> float | None:
        """COCO states it as a share of the box between the ideal and the nadir."""
        if self.instance > 10:
            return None
        shares = np.load(Path(__file__).parent / "data" / "coco" / "best-hypervolumes.npy")
        share = shares[self.function - 1, self.instance - 1, get_args(Size).index(self.n_variables)]
        ideal = [_bbob_optimum(int(f), int(i)) for f, i in re.findall(r"bbob_f(\d+)_i(\d+)", self._problem().name)]
        return float(share * np.prod(self._problem().largest_fvalues_of_interest - ideal))


class BbobBiobjMixint(Coco):
    """One of COCO's 92 pairs of BBOB functions in which four fifths of the variables are integers."""

    suite = "bbob-biobj-mixint"

    function: int = Field(1, ge=1, le=92, description="The pair's number")
    n_variables: MixedSize = Field(5, description="The number of variables")


# The suite multiplies each of its 24 functions by ten to this power.
_POWERS = (0, -3, -1, -1, 0, -2, 0, -2, -2, -3, -2, -4, -1, 0, -1, 0, 1, 0, 1, -1, 0, 0, 1, -1)


class BbobMixint(Coco):
    """One of the 24 BBOB functions, with four fifths of its variables made integers of 2 to 16 values."""

    suite = "bbob-mixint"

    function: int = Field(1, ge=1, le=24, description="Its number")
    n_variables: MixedSize = Field(5, description="The number of variables")

    def best_front(self) -> Array:
        return np.array([[10.0 ** _POWERS[self.function - 1] * _bbob_optimum(self.function, self.instance)]])
