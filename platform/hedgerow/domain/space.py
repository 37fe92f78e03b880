"""Named variables, objectives and constraints. Signs and scaling change here and nowhere else."""

from collections.abc import Collection, Generator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationInfo

from hedgerow.domain.constraints import Constraint, coefficients, read_constraint
from hedgerow.domain.domain import Domain
from hedgerow.domain.linear import Linear
from hedgerow.domain.variables import Choices, ShuffledChoices, Variable, Variables
from hedgerow.errors import InputError, suggest
from hedgerow.numerics.arrays import Array, frozen

if TYPE_CHECKING:
    import pandas as pd

MAX_OBJECTIVES = 20
MAX_CONSTRAINTS = 1000
_PRINTED = 1e-4  # of a range


def _direction(word: Any) -> Any:
    spelt = str(word).lower().replace("ise", "ize")
    return {"min": "minimize", "max": "maximize"}.get(spelt, spelt)


def _in_order(reference: Any, info: ValidationInfo) -> Any:
    """A mapping becomes a list, in which an objective that it leaves out is open."""
    if not isinstance(reference, Mapping) or "objectives" not in (info.data or {}):
        return reference
    objectives, named = info.data["objectives"], {str(name): value for name, value in reference.items()}
    if unknown := [name for name in named if name not in objectives]:
        raise ValueError(f"'{unknown[0]}' is not an objective; {suggest(unknown[0], objectives)}")
    return [named.get(name) for name in objectives]


def _one_per_objective(reference: tuple[float | None, ...] | None, info: ValidationInfo) -> Any:
    objectives = (info.data or {}).get("objectives")
    if reference is not None and objectives is not None and len(reference) != len(objectives):
        raise ValueError(f"the reference needs {len(objectives)} values, one per objective")
    return reference if any(value is not None for value in reference or ()) else None


def _as_list(constraints: Any) -> Any:
    return () if constraints is None else [constraints] if isinstance(constraints, str) else constraints


def _readable(text: str, info: ValidationInfo) -> str:
    if "variables" in (data := info.data or {}):
        read_constraint(text, data["variables"], data.get("objectives", ()))
    return text


def _satisfiable(texts: tuple[str, ...], info: ValidationInfo) -> tuple[str, ...]:
    if texts and "variables" in (data := info.data or {}):
        _domain(data["variables"], _parsed(texts, data["variables"], data.get("objectives", ()))[0])
    return texts


def _parsed(
    texts: Sequence[str], variables: dict[str, Variable], objectives: Collection[str]
) -> tuple[list[Constraint], list[Constraint]]:
    """The known constraints, which are on variables, and the modelled ones."""
    every = [constraint for text in texts for constraint in read_constraint(text, variables, objectives)]
    known = [constraint for constraint in every if constraint.names[0] in variables]
    return known, [constraint for constraint in every if constraint.names[0] not in variables]


def _domain(variables: dict[str, Variable], known: Sequence[Constraint]) -> Domain:
    if not known:
        return Domain(list(variables.values()))
    from hedgerow.domain.constrained import constrained  # it loads SciPy, which reading a plain space does not need

    return constrained(tuple(variables.items()), tuple(known))


# Types for the options of any pydantic model. The last two read its `variables` and `objectives`, so put those first.
Direction = Annotated[Literal["minimize", "maximize"], BeforeValidator(_direction)]
Objectives = Annotated[dict[str, Direction], Field(min_length=1, max_length=MAX_OBJECTIVES)]
Reference = Annotated[
    tuple[float | None, ...] | None,
    BeforeValidator(_in_order, json_schema_input_type=list[float | None] | dict[str, float | None] | None),
    AfterValidator(_one_per_objective),
]
Constraints = Annotated[
    tuple[Annotated[str, AfterValidator(_readable)], ...],
    Field(max_length=MAX_CONSTRAINTS),
    BeforeValidator(_as_list),
    AfterValidator(_satisfiable),
]


class Space(BaseModel):
    """A problem as its user sees it. Strategies see the unit cube instead, and always minimise.

    A *native* row holds a number for each variable: its value or, for `choices`, the position in that list.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)

    variables: Variables
    objectives: Objectives
    reference: Reference = None  # in the user's units and directions; None in it leaves that objective open
    constraints: Constraints = Field((), exclude_if=lambda constraints: not constraints)

    _own_domain: Domain | None = None  # of candidates, or with shuffled choices

    if TYPE_CHECKING:  # the fields take whatever users may write

        def __init__(
            self, *, variables: Any, objectives: Any, reference: Any = None, constraints: Any = ()
        ) -> None: ...

    @classmethod
    def box(cls, low: Any, high: Any, n_objectives: int, reference: Any = None) -> Self:
        """Variables x1, x2, … between two sequences, and minimised objectives f1, f2, …"""
        return cls(
            variables={f"x{j}": (a, b) for j, (a, b) in enumerate(zip(low, high, strict=True), 1)},
            objectives={f"f{m}": "minimize" for m in range(1, n_objectives + 1)},
            reference=None if reference is None else tuple(np.broadcast_to(reference, n_objectives).tolist()),
        )

    def with_candidates(self, native_rows: ArrayLike) -> Self:
        """This space, cut down to those of n × d rows that satisfy the constraints on variables. Repeats count once.

        The rows are no part of the space's JSON, nor of its equality.
        """
        from hedgerow.domain.candidates import MAX_CANDIDATES, Candidates, distinct_rows

        rows, free = np.asarray(native_rows, dtype=float), _domain(self.variables, ())
        if rows.ndim != 2 or rows.shape[1] != free.n_variables or not 1 <= len(rows) <= MAX_CANDIDATES:
            raise InputError(f"candidates are 1 to {MAX_CANDIDATES:,} rows of {free.n_variables}, not {rows.shape}")
        for j, name in enumerate(self.variables):
            column, variable = rows[:, j], free.discrete.get(j)
            legal = (free.bounds[0, j] <= column) & (column <= free.bounds[1, j])
            if legal.all() and variable:
                legal = np.isclose(variable.at(variable.level(column)), column, rtol=1e-13, atol=0)
            if not legal.all():
                row = legal.argmin()
                raise InputError(f"candidate {row + 1} has {name} = {column[row]:g}, which that variable cannot take")
        if known := self._parsed[0]:
            rows = rows[Linear.of(known, self.variables).holds(rows)]
            if not len(rows):
                raise InputError("no candidate satisfies all the constraints on the variables; loosen one")
        space = self.model_copy()
        space._own_domain = Candidates(free.variables, distinct_rows(rows))
        return space

    def shuffled(self, seed: int) -> Self:
        """This space with its choices in a random order in the unit cube, so that no method gains from their order.

        Native rows mean what they did.
        """
        if not self.domain.categorical.any():
            return self
        from hedgerow.domain.candidates import Candidates

        rng, variables, space = np.random.default_rng(seed), dict(self.variables), self.model_copy()
        for name, variable in self.variables.items():
            if isinstance(variable, Choices):
                order = tuple(rng.permutation(variable.count).tolist())
                variables[name] = ShuffledChoices(choices=variable.choices, order=order)
        if isinstance(self.domain, Candidates):  # the rows too, as the first of them wins a tie
            space._own_domain = Candidates(list(variables.values()), rng.permutation(self.domain.rows))
        else:
            space._own_domain = _domain(variables, self._parsed[0])
        return space

    @cached_property
    def domain(self) -> Domain:
        """Where points may lie, in the unit cube."""
        return self._own_domain or _domain(self.variables, self._parsed[0])

    @property
    def bounds(self) -> Array:
        """2 × d native numbers: the lows, then the highs."""
        return self.domain.bounds

    @cached_property
    def signs(self) -> Array:
        """M factors that turn the user's values into minimised ones, and back."""
        return frozen([1 if direction == "minimize" else -1 for direction in self.objectives.values()])

    @property
    def minimized_reference(self) -> Array | None:
        """NaN for an objective that is left open."""
        return None if self.reference is None else frozen(self.signs * np.array(self.reference, dtype=float))

    @cached_property
    def outcomes(self) -> tuple[str, ...]:
        """The names in the constraints that are neither variables nor objectives, as they first appear."""
        names = (name for constraint in self._parsed[1] for name in constraint.names)
        return tuple(dict.fromkeys(name for name in names if name not in self.objectives))

    @property
    def n_constraints(self) -> int:
        """K, the number of constraints on outcomes and objectives. Those on variables are part of the domain."""
        return len(self._parsed[1])

    def violations(self, objective_values: Array, outcome_values: Array) -> Array:
        """n × M and n × O values in the user's units → n × K amounts, all ≤ 0 for a feasible point.

        A missing value leaves NaN in just the constraints that name it.
        """
        values = np.hstack([objective_values, np.reshape(outcome_values, (len(objective_values), len(self.outcomes)))])
        violations = np.empty((len(values), self.n_constraints))
        for k, constraint in enumerate(self._parsed[1]):
            row = coefficients([constraint], [*self.objectives, *self.outcomes])[0]
            violations[:, k] = (values[:, row != 0] * row[row != 0]).sum(axis=1) - constraint.bound
        return violations

    def meets_known_constraints(self, native_rows: Array) -> Any:
        """Which of n × d rows from elsewhere meet the constraints on variables, up to the digits that tables keep."""
        if not (known := self._parsed[0]):
            return np.ones(len(native_rows), dtype=bool)
        linear = Linear.of(known, self.variables)
        excess = np.where(linear.is_equality, np.abs(linear.excess(native_rows)), linear.excess(native_rows))
        return ~(excess > _PRINTED * np.abs(linear.matrix) @ np.ptp(self.bounds, axis=0)).any(axis=1)

    def admits(self, native_rows: Array) -> Any:
        """Which of n × d rows from elsewhere lie in the bounds and meet those constraints. Unknown rows, of NaN, do."""
        (low, high), slack = self.bounds, _PRINTED * np.ptp(self.bounds, axis=0)
        outside = (native_rows < low - slack) | (native_rows > high + slack)
        return ~outside.any(axis=1) & self.meets_known_constraints(native_rows)

    def to_native(self, unit: Array) -> Array:
        return self.domain.to_native(unit)

    def to_unit(self, native: Array) -> Array:
        return self.domain.to_unit(native)

    def named(self, native_row: ArrayLike) -> dict[str, Any]:
        """One point by name, in the user's types."""
        return {name: column.tolist()[0] for name, column in self._columns(native_row).items()}

    def frame(self, native_rows: ArrayLike) -> "pd.DataFrame":
        """n points, with a column in the user's type for each variable."""
        import pandas as pd

        columns = self._columns(native_rows).items()
        return pd.DataFrame({name: pd.Series(column, dtype=column.dtype) for name, column in columns})

    def _columns(self, native_rows: ArrayLike) -> dict[str, Any]:
        rows = np.array(native_rows, dtype=float).reshape(-1, len(self.variables))
        return {name: variable.typed(column) for (name, variable), column in zip(self.variables.items(), rows.T)}

    @cached_property
    def _parsed(self) -> tuple[list[Constraint], list[Constraint]]:
        return _parsed(self.constraints, self.variables, self.objectives)

    # Pydantic takes what is cached for fields: it would compare it, list it, and copy it beside changed fields.

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Space) and self.model_dump_json() == other.model_dump_json()

    def __iter__(self) -> Generator[tuple[str, Any], None, None]:
        yield from ((name, getattr(self, name)) for name in self.model_dump())

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        copy = self.model_validate(dict(self) | dict(update or {}))
        copy._own_domain = self._own_domain
        return copy
