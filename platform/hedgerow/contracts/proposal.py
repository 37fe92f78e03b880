"""What a strategy returns."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypedDict

import numpy as np

from hedgerow.numerics.arrays import Array


class MemberReport(TypedDict):
    """One portfolio member in one round."""

    member: str
    gain: float
    probability: float
    seconds: float  # CPU
    nominations: list[list[float]]  # in the unit cube; the tables show them in the user's units
    error: str | None  # the traceback, if it sat out


@dataclass(frozen=True)
class Proposal:
    """A batch, for strategies that have more to say than its points."""

    points: Array  # q × d, in the unit cube
    origins: Sequence[str] | None = None  # which part of the strategy each point came from
    diagnostics: Mapping[str, Any] = field(default_factory=dict)  # JSON data, stored with the round
    state: Any = None  # JSON data, which comes back as `context.state`; arrays come back as lists
    members: Sequence[MemberReport] = ()


def to_json(data: Any) -> str:
    """JSON that gives every float back exactly, and takes arrays as lists."""
    return json.dumps(data, default=_as_list, separators=(",", ":"))


def _as_list(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise TypeError(f"state and diagnostics hold numbers, text, lists, dicts and arrays, not {type(value).__name__}")
