"""The noiseless BBOB suite (Hansen et al., 2009), evaluated by ioh."""

from functools import cache
from typing import Any

import numpy as np
from pydantic import Field

from hedgerow import Array, Space
from hedgerow_problems.formula import Formula, variable_count


@cache
def _from_ioh(function: int, instance: int, n_variables: int) -> Any:
    import ioh

    return ioh.get_problem(function, instance, n_variables, ioh.ProblemClass.BBOB)


class Bbob(Formula):
    """One of the 24 BBOB functions on [−5, 5]. The MOEE paper uses 6, 10 and 20 in ten dimensions."""

    requires = ("ioh",)
    extra = "problems"

    function: int = Field(1, ge=1, le=24, description="Its number, such as 6 for the attractive sector")
    instance: int = Field(1, ge=1, le=100_000, description="Sets the shift, the rotation and the optimal value")
    n_variables: int = variable_count(10, least=2)

    def space(self) -> Space:
        return Space.box([-5] * self.n_variables, [5] * self.n_variables, 1)

    def formula(self, x: Array) -> Array:
        function = _from_ioh(self.function, self.instance, self.n_variables)
        return np.array([function(point) for point in x.tolist()], dtype=float)

    def best_front(self) -> Array:
        return np.array([[_from_ioh(self.function, self.instance, self.n_variables).optimum.y]])
