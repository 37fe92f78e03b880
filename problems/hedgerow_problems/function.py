"""The user's own function as a problem."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from pydantic import Field, model_validator

from hedgerow import Array, Code, InputError, Objectives, Problem, Space, Variables
from hedgerow_problems.formula import inputs


class Function(Problem):
    """A Python function from a 1-D array of the variables to one value per objective.

    It returns a number, a sequence in the order of `objectives`, or a mapping by objective name, whose further keys
    are stored as extra metrics.
    """

    incidental = ("label", "timeout")  # allowing more time must not throw expensive evaluations away

    call: Code = Field(description="The function, as `file.py:name` or `package.module:name`")
    variables: Variables = Field(description="Each variable's `[low, high]`, in the order that the function expects")
    objectives: Objectives = Field(description="Each objective's direction, `minimize` or `maximize`")
    reference: tuple[float, ...] | None = Field(None, description="The worst value of interest of each objective")
    timeout: float | None = Field(None, gt=0, description="Seconds after which an evaluation counts as failed")
    cheap: bool = Field(False, description="Evaluate a batch in the run's own process, instead of a task per point")
    vectorized: bool = Field(False, description="The function takes n × d and returns n × M, or n values by name")

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.cheap and self.timeout is not None:
            raise ValueError("a cheap function runs where it cannot be stopped; drop either `timeout` or `cheap`")
        if self.reference is not None and len(self.reference) != len(self.objectives):
            raise ValueError(f"the reference needs {len(self.objectives)} values, one per objective")
        return self

    @property
    def name(self) -> str:
        """Up to the function alone: with its variables and objectives, the name would fill a table."""
        return self.label or super().name.partition(", variables=")[0] + ")"

    def space(self) -> Space:
        return Space(variables=self.variables, objectives=self.objectives, reference=self.reference)

    def is_cheap(self) -> bool:
        return self.cheap

    def evaluation_timeout(self) -> float | None:
        return self.timeout

    def evaluate(self, x: Array) -> Array:
        return self.measure(x)[0]

    def measure(self, x: Array) -> tuple[Array, dict[str, Array]]:
        x = inputs(self, x)
        values = np.empty((len(x), len(self.objectives)))
        metrics: dict[str, Array] = {}
        calls = [(slice(None), x)] if self.vectorized else enumerate(x)
        for rows, argument in calls:
            values[rows], extra = self._read(self.call(argument), len(np.atleast_2d(argument)))
            for name, column in extra.items():
                metrics.setdefault(name, np.full(len(x), np.nan))[rows] = column if self.vectorized else column[0]
        return values, metrics

    def _read(self, result: Any, n: int) -> tuple[Array, dict[str, Array]]:
        """What one call returned for n points, as n × M values and extra metrics."""
        names = list(self.objectives)
        if (named := self._by_name(result)) is None:
            if self.vectorized and isinstance(result, tuple | list) and len(names) > 1:  # by row, or by objective?
                raise InputError("a vectorized function must return a mapping or an n × M array; try np.column_stack")
            return self._numbers(result, n, len(names), f"one value per objective ({', '.join(names)})"), {}
        if missing := [name for name in names if name not in named]:
            raise InputError(f"the function returned no '{missing[0]}'; its keys are {', '.join(map(repr, named))}")
        columns = {str(key): self._numbers(item, n, 1, f"a number for '{key}'")[:, 0] for key, item in named.items()}
        return np.column_stack([columns.pop(name) for name in names]), columns

    def _by_name(self, result: Any) -> Mapping[Any, Any] | None:
        """Named tuples and pandas objects count as mappings once they name an objective, lest their order mislead."""
        if isinstance(result, Mapping):
            return result
        named = result._asdict() if hasattr(result, "_asdict") else dict(result) if hasattr(result, "keys") else {}
        return named if any(name in named for name in self.objectives) else None

    def _numbers(self, result: Any, n: int, width: int, wanted: str) -> Array:
        try:
            array = np.asarray(result)
        except ValueError:
            array = np.asarray(None)
        if array.dtype.kind not in "fiub":
            raise InputError(f"the function must return {wanted}, but returned {result!r:.80}")
        if array.size == 1 and not np.isfinite(array).all():  # one NaN fails the whole call
            return np.full((n, width), array.item())
        if array.squeeze().shape != np.empty((n, width)).squeeze().shape:
            each = f" for each of {n} points" if self.vectorized else ""
            got = f"shape {array.shape}" if array.ndim > 1 else f"{array.size} value{'s' * (array.size != 1)}"
            raise InputError(f"the function must return {wanted}{each}, but returned {got}")
        return array.astype(float).reshape(n, width)
