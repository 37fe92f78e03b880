"""The user's own function as a problem."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, Self

import numpy as np
from pydantic import Field, model_validator

from hedgerow import Array, Code, Constraints, InputError, Objectives, Problem, Reference, Space, Variables
from hedgerow_problems.formula import inputs


class Function(Problem):
    """A Python function from the variables to one value per objective.

    It returns a number, a sequence in the order of `objectives`, or a mapping by name. Further keys are the outcomes
    that constraints name, or are stored as extra metrics.
    """

    # Its `version` is never raised, since that would throw users' evaluations away. Nor does allowing more time.
    incidental = ("label", "timeout")

    call: Code = Field(description="The function, as `file.py:name` or `package.module:name`")
    variables: Variables = Field(description="Each variable's range or values, in the order that the function expects")
    objectives: Objectives = Field(description="Each objective's direction, `minimize` or `maximize`")
    constraints: Constraints = Field((), description="Such as `width + height <= 5`, or `stress <= 250` on an outcome")
    reference: Reference = Field(None, description="The worst value of interest of each objective")
    timeout: float | None = Field(None, gt=0, description="Seconds after which an evaluation counts as failed")
    cheap: bool = Field(False, description="Evaluate a batch in the run's own process, instead of a task per point")
    vectorized: bool = Field(False, description="The function takes n × d and returns n × M, or n values by name")
    by_name: bool = Field(False, description="The function takes a dict in your types; `choices` implies it")
    noisy: bool | None = Field(None, description="Whether a point's values vary from call to call, if you know")
    truth: Code | None = Field(None, description="Like `call`, without its noise; for scoring")
    duration: Code | None = Field(None, description="Like `call`, but gives a factor on the study's `durations`")

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.cheap and self.timeout is not None:
            raise ValueError("a cheap function runs where it cannot be stopped; drop either `timeout` or `cheap`")
        if self.truth and self.noisy is False:
            raise ValueError("only a noisy function has a `truth` apart; drop either that or `noisy: false`")
        return self

    @property
    def name(self) -> str:
        """Up to the function alone: with its variables and objectives, the name would fill a table."""
        return self.label or super().name.partition(", variables=")[0] + ")"

    def space(self) -> Space:
        return self._space

    def is_cheap(self) -> bool:
        return self.cheap

    def evaluation_timeout(self) -> float | None:
        return self.timeout

    def noise_free(self) -> bool | None:
        return False if self.truth else None if self.noisy is None else not self.noisy

    def knows_truth(self) -> bool:
        return self.truth is not None

    def evaluation_identity(self) -> Any:
        """Bounds, directions, constraints and the reference point change no value."""
        space = self.space()
        names = list(self.variables)
        if self._takes_names:  # the function then sees whether a number is an int
            kinds = zip(space.named(space.bounds[0]).items(), space.domain.categorical)
            names = [f"{name} {'choice' if count else type(value).__name__}" for (name, value), count in kinds]
        return [self.call, self.truth, names, list(self.objectives), self.vectorized]

    def evaluate(self, x: Array) -> Array:
        return self.measure(x)[0]

    def true_values(self, x: Array) -> Array:
        return self._apply(self.truth or self.call, x, list(self.objectives))[0]

    def relative_duration(self, x: Array) -> Array:
        if self.duration is None:
            return super().relative_duration(x)
        return self._apply(self.duration, x, ["duration"])[0][:, 0]

    def measure(self, x: Array) -> tuple[Array, dict[str, Any]]:
        return self._apply(self.call, x, list(self.objectives))

    @cached_property
    def _space(self) -> Space:
        keys = ("variables", "objectives", "reference", "constraints")
        return Space(**{key: getattr(self, key) for key in keys})

    @property
    def _takes_names(self) -> bool:
        return self.by_name or bool(self.space().domain.categorical.any())

    def _apply(self, function: Callable[..., Any], x: Array, names: list[str]) -> tuple[Array, dict[str, Any]]:
        """n × len(names) values, and n of each extra."""
        x, space = inputs(self, x), self.space()
        if self.vectorized:
            columns = {name: column.to_numpy() for name, column in space.frame(x).items()} if self._takes_names else x
            values, extras = self._read(function(columns), len(x), names)
            return values, {name: _per_point(extra, len(x)) for name, extra in extras.items()}
        results = [self._read(function(space.named(row) if self._takes_names else row), 1, names) for row in x]
        keys = dict.fromkeys(key for _, extras in results for key in extras)
        values = np.reshape([values for values, _ in results], (len(x), len(names)))
        return values, {key: [_single(extras.get(key)) for _, extras in results] for key in keys}

    def _read(self, result: Any, n: int, names: list[str]) -> tuple[Array, dict[str, Any]]:
        """What one call returned for n points, as n × len(names) values and the rest by name."""
        if (named := _by_name(result, names)) is None:
            if self.vectorized and isinstance(result, tuple | list) and len(names) > 1:  # by row, or by objective?
                raise InputError("a vectorized function must return a mapping or an n × M array; try np.column_stack")
            return self._numbers(result, n, len(names), f"one value per objective ({', '.join(names)})"), {}
        extras = {str(key): item for key, item in named.items()}
        if missing := [name for name in names if name not in extras]:
            raise InputError(f"the function returned no '{missing[0]}'; its keys are {', '.join(map(repr, named))}")
        values = {name: np.nan if (value := extras.pop(name)) is None else value for name in names}
        return np.hstack([self._numbers(values[name], n, 1, f"a number for '{name}'") for name in names]), extras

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


def _by_name(result: Any, names: list[str]) -> Mapping[Any, Any] | None:
    """Named tuples and pandas objects count as mappings once they name an objective, lest their order mislead."""
    if isinstance(result, Mapping):
        return result
    named = result._asdict() if hasattr(result, "_asdict") else dict(result) if hasattr(result, "keys") else {}
    return named if any(name in named for name in names) else None


def _per_point(extra: Any, n: int) -> list[Any]:
    """An extra of a vectorized function: one item for each point, or else the same for all."""
    is_column = not isinstance(extra, str | Mapping) and hasattr(extra, "__len__") and getattr(extra, "ndim", 1) > 0
    return [_single(item) for item in (extra if is_column and len(extra) == n else [extra] * n)]


def _single(extra: Any) -> Any:
    """An array or tensor of one number is that number."""
    return extra.item() if hasattr(extra, "item") and np.prod(getattr(extra, "shape", 0)) == 1 else extra
