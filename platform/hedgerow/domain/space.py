"""Named variables and objectives. Signs and scaling change here and nowhere else."""

from functools import cached_property
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from hedgerow.numerics.arrays import Array, frozen

MAX_VARIABLES = 1000
MAX_OBJECTIVES = 20


def _direction(word: Any) -> Any:
    spelt = str(word).lower().replace("ise", "ize")
    return {"min": "minimize", "max": "maximize"}.get(spelt, spelt)


def _increasing(bounds: tuple[float, float]) -> tuple[float, float]:
    if bounds[0] >= bounds[1]:
        raise ValueError(f"bounds are [low, high] with low < high, but these are [{bounds[0]:g}, {bounds[1]:g}]")
    return bounds


Direction = Annotated[Literal["minimize", "maximize"], BeforeValidator(_direction)]
Bounds = Annotated[tuple[float, float], AfterValidator(_increasing)]
Variables = Annotated[dict[str, Bounds], Field(min_length=1, max_length=MAX_VARIABLES)]
Objectives = Annotated[dict[str, Direction], Field(min_length=1, max_length=MAX_OBJECTIVES)]


class Space(BaseModel):
    """A problem as its user sees it. Strategies see the unit cube instead, and always minimise."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)

    variables: Variables
    objectives: Objectives
    reference: tuple[float, ...] | None = None  # in the user's units and directions

    @model_validator(mode="after")
    def _check_reference(self) -> Self:
        if self.reference is not None and len(self.reference) != len(self.objectives):
            raise ValueError(f"the reference needs {len(self.objectives)} values, one per objective")
        return self

    @classmethod
    def box(cls, low: Any, high: Any, n_objectives: int, reference: Any = None) -> Self:
        """Variables x1, x2, … between two sequences, and minimised objectives f1, f2, …"""
        return cls(
            variables={f"x{j}": (a, b) for j, (a, b) in enumerate(zip(low, high, strict=True), 1)},
            objectives={f"f{m}": "minimize" for m in range(1, n_objectives + 1)},
            reference=None if reference is None else tuple(np.broadcast_to(reference, n_objectives).tolist()),
        )

    @cached_property
    def bounds(self) -> Array:
        """2 × d: the lows, then the highs."""
        return frozen(np.transpose(list(self.variables.values())))

    @cached_property
    def signs(self) -> Array:
        """M factors that turn the user's values into minimised ones, and back."""
        return frozen([1 if direction == "minimize" else -1 for direction in self.objectives.values()])

    @property
    def minimized_reference(self) -> Array | None:
        return None if self.reference is None else frozen(self.signs * self.reference)

    def to_native(self, unit: Array) -> Array:
        low, high = self.bounds
        return np.minimum(low + unit * (high - low), high)

    def to_unit(self, native: Array) -> Array:
        low, high = self.bounds
        return (native - low) / (high - low)

    def __eq__(self, other: object) -> bool:
        """By fields alone: pydantic would also compare the cached arrays."""
        return isinstance(other, Space) and self.model_dump_json() == other.model_dump_json()
