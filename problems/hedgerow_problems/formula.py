"""What the built-in test problems share."""

import math
from collections.abc import Iterable
from functools import cache, cached_property
from typing import Annotated, Any, Self

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from hedgerow import Array, InputError, Problem

FRONT_SIZE = 1000  # points in a sampled front


def _listed(value: Any) -> Any:
    return [value] if np.isscalar(value) else value


Reference = Annotated[tuple[float, ...] | float, BeforeValidator(_listed)]


def variable_count(default: int, least: int = 1) -> int:
    """The `n_variables` option."""
    return Field(default, ge=least, le=1000, description="The number of variables")


def inputs(problem: Problem, x: Any, d: int | None = None) -> Array:
    """`x` as a fresh n × d array in C order, so that a row's sums never depend on the layout of its batch."""
    points, d = np.array(x, dtype=np.float64, order="C"), d or len(problem.space().variables)
    if points.ndim != 2 or points.shape[1] != d:
        hint = "; write a single point as [x]" if points.shape == (d,) else ""
        raise InputError(f"{problem.name} takes an n × {d} array, one row per point, not shape {points.shape}{hint}")
    return points


def per_objective(reference: Any, n_objectives: int) -> tuple[float, ...]:
    """One number stands for every objective."""
    values = tuple(np.ravel(reference).tolist())
    if len(values) not in (1, n_objectives):
        raise InputError(f"the reference needs one value per objective ({n_objectives}), or one for all")
    return values * (n_objectives // len(values))


def whole_numbers(low: float, high: float) -> dict[str, Any]:
    """The variable that takes the integers between two bounds."""
    low, high = math.ceil(low), math.floor(high)
    return {"values": [low]} if low == high else {"low": low, "high": high, "step": 1}


def numbered(letter: str, items: Iterable[Any]) -> dict[str, Any]:
    """The items under the names x1, x2, … for the letter x."""
    return {f"{letter}{j}": item for j, item in enumerate(items, 1)}


def outcome_constraints(count: int) -> tuple[str, ...]:
    return tuple(f"g{k} <= 0" for k in range(1, count + 1))


@cache
def from_pymoo(name: str, **options: int) -> Any:
    from pymoo.problems import get_problem

    return get_problem(name, **options)


PYMOO = ("pymoo.problems.many", "pymoo.problems.multi", "pymoo.problems.single")  # what `get_problem` imports


class Formula(Problem):
    """A cheap problem: write `space` and `formula`."""

    @model_validator(mode="after")
    def _check_space(self) -> Self:
        self._width  # noqa: B018
        return self

    @cached_property
    def _width(self) -> int:
        """Building the space takes longer than most formulas."""
        return len(self.space().variables)

    def formula(self, x: Array) -> Array:
        """n × d → n × M, or n with one objective. No matrix products: BLAS rounds a row by its place in the batch."""
        raise NotImplementedError

    def evaluate(self, x: Array) -> Array:
        values = self.formula(inputs(self, x, self._width))
        return values[:, None] if values.ndim == 1 else values

    def is_cheap(self) -> bool:
        return True

    def noise_free(self) -> bool | None:
        return True


class MultiObjective(Formula):
    """A formula with a default reference point that the user may replace."""

    reference: Reference | None = Field(None, description="Replaces the default reference point; one value fits all")

    def reference_or(self, default: Any, n_objectives: int) -> tuple[float, ...]:
        return per_objective(default if self.reference is None else self.reference, n_objectives)

    def box_less(self, shortfall: float, nadir: Any, ideal: Any = 0.0) -> float | None:
        """The hypervolume of a front that dominates everything above `ideal` but a volume `shortfall` below `nadir`."""
        reference = np.array(self.space().reference)
        return float(np.prod(reference - ideal) - shortfall) if (reference >= nadir).all() else None
