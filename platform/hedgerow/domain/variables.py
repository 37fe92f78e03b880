"""The kinds of variable. Each is one column of the unit cube, and reads what users type.

A *native* number is the value itself or, for choices, the position in their list. A discrete variable has `count`
levels, numbered from 0.
"""

import math
from collections.abc import Mapping, Sequence
from decimal import Decimal
from functools import lru_cache
from itertools import pairwise
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, PlainSerializer, PlainValidator, WithJsonSchema

from hedgerow.errors import InputError, suggest
from hedgerow.numerics.arrays import Array, Indices

MAX_VARIABLES = 1000
_MAX_STEPS = 10**12  # beyond this, the unit cube no longer tells the levels apart
_FORMS = "[low, high], {low: 1, high: 9, step: 1}, {low: 1e-4, high: 1, log: true}, {values: [...]} or {choices: [...]}"


def _number(value: Any, what: str = "the value") -> float:
    """Text counts too, since some YAML readers leave 1e-4 as text."""
    try:
        number = math.nan if isinstance(value, bool | np.bool_) else float(value)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not math.isfinite(number):
        raise InputError(f"{what} must be a finite number, not {_python(value)!r:.80}")
    return number


def _python(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


class Interval(NamedTuple):
    """Any number from low to high. It is a plain pair, as users write it."""

    low: float
    high: float

    def to_unit(self, native: Array) -> Array:
        return (native - self.low) / (self.high - self.low)

    def to_native(self, unit: Array) -> Array:
        return np.minimum(self.low + unit * (self.high - self.low), self.high)

    def number(self, value: Any) -> float:
        """The native number of a user's value, which may lie outside the bounds."""
        return _number(value)

    def typed(self, native: Array) -> Any:
        """Native numbers as an array of the user's type."""
        return native


class _Written(BaseModel):
    """A variable that is written as a mapping."""

    model_config = ConfigDict(frozen=True, extra="forbid")


class _Scaled(_Written):
    """Numbers whose bounds lie at 0 and 1, on a linear or a logarithmic scale."""

    log: bool = False

    @property
    def ends(self) -> tuple[float, float]:
        raise NotImplementedError

    def to_unit(self, native: Array) -> Array:
        low, high = self.ends
        if low == high:  # pinned in the middle; earlier results may still hold other values
            return 0.5 + (native - low) / (abs(low) or 1)
        return np.log(native / low) / np.log(high / low) if self.log else (native - low) / (high - low)

    def number(self, value: Any) -> float:
        """The native number of a user's value, which may lie outside the bounds or between two levels."""
        number = _number(value)
        if self.log and number <= 0:
            raise InputError(f"the value must be above 0 on a log scale, not {number:g}")
        return number

    def _unscaled(self, unit: Array) -> Array:
        low, high = self.ends
        native = low * (high / low) ** unit if self.log else low + unit * (high - low)
        return np.where(unit >= 1, high, native.clip(low, high))


class LogInterval(_Scaled):
    """Any number from low to high, with each decade equally wide."""

    low: float
    high: float

    @property
    def ends(self) -> tuple[float, float]:
        return self.low, self.high

    def to_native(self, unit: Array) -> Array:
        return self._unscaled(unit)

    def typed(self, native: Array) -> Any:
        return native


class _Ordered(_Scaled):
    """Finitely many numbers."""

    @property
    def count(self) -> int:
        raise NotImplementedError

    @property
    def whole(self) -> bool:
        """Whether all are integers."""
        raise NotImplementedError

    @property
    def ends(self) -> tuple[float, float]:
        low, high = self.at(np.array([0, self.count - 1])).tolist()
        return low, high

    def at(self, levels: Indices) -> Array:
        """The native numbers of these levels."""
        raise NotImplementedError

    def level(self, native: Array) -> Indices:
        """The levels nearest to these native numbers."""
        raise NotImplementedError

    def to_native(self, unit: Array) -> Array:
        return self.at(self.level(self._unscaled(unit)))

    def typed(self, native: Array) -> Any:
        return native.astype(np.int64) if self.whole and (native % 1 == 0).all() else native


class Steps(_Ordered):
    """low, low + step, … up to high."""

    low: float
    high: float
    step: float

    @property
    def count(self) -> int:
        return _count_and_decimals(self.low, self.high, self.step)[0]

    @property
    def whole(self) -> bool:
        return self.low.is_integer() and self.step.is_integer() and max(-self.low, self.high) < 2**53

    def at(self, levels: Indices) -> Array:
        # Rounding to the decimals that were typed gives 0.3 where the sum is 0.30000000000000004.
        decimals = _count_and_decimals(self.low, self.high, self.step)[1]
        return np.round(self.low + levels * self.step, decimals).clip(self.low, self.high) + 0.0

    def level(self, native: Array) -> Indices:
        return np.rint((native - self.low) / self.step).clip(0, self.count - 1).astype(np.intp)


@lru_cache(maxsize=MAX_VARIABLES)
def _count_and_decimals(*low_high_step: float) -> tuple[int, int]:
    low, high, step = (Decimal(repr(number)) for number in low_high_step)
    count = int((high - low) / step + Decimal("1e-9")) + 1  # the allowance is for steps such as 1/3
    return count, max(-int(number.as_tuple().exponent) for number in (low, step))


class Values(_Ordered):
    """The listed numbers, in rising order. A single one pins the variable."""

    values: tuple[float, ...]

    @property
    def count(self) -> int:
        return len(self.values)

    @property
    def whole(self) -> bool:
        return all(value.is_integer() and abs(value) < 2**53 for value in self.values)

    def at(self, levels: Indices) -> Array:
        return np.take(self.values, levels)

    def level(self, native: Array) -> Indices:
        values = np.array(self.values)
        return np.searchsorted((values[:-1] + values[1:]) / 2, native)


class Choices(_Written):
    """Names or numbers without an order. Each owns an equal slice of the column, and lies in its middle."""

    choices: tuple[str | bool | int | float | None, ...]

    @property
    def count(self) -> int:
        return len(self.choices)

    @property
    def ends(self) -> tuple[float, float]:
        return 0.0, self.count - 1.0

    def at(self, levels: Indices) -> Array:
        return levels.astype(float)

    def level(self, native: Array) -> Indices:
        return np.rint(native).clip(*self.ends).astype(np.intp)

    def to_unit(self, native: Array) -> Array:
        return (native + 0.5) / self.count

    def to_native(self, unit: Array) -> Array:
        return np.floor(unit * self.count).clip(*self.ends)

    def number(self, value: Any) -> float:
        """The position of a choice. Where just one fits, letter case, padding and 2 against "2.0" do not matter."""
        value = _python(value)
        for key in (repr, str, _loosely):
            wanted = key(value)
            if len(found := [k for k, choice in enumerate(self.choices) if key(choice) == wanted]) == 1:
                return float(found[0])
        if value is None or value != value:
            raise InputError("the choice is missing; pandas reads None and NA as missing unless keep_default_na=False")
        raise InputError(f"{value!r:.80} is not a choice; {suggest(str(value), map(str, self.choices))}")

    def typed(self, native: Array) -> Any:
        return np.array(self.choices, dtype=object)[self.level(native)]


class ShuffledChoices(Choices):
    """Choices whose slices of the column lie in another order. Native numbers keep their meaning."""

    order: tuple[int, ...]  # the position in `choices` of each slice

    def at(self, levels: Indices) -> Array:
        return np.take(self.order, levels).astype(float)

    def level(self, native: Array) -> Indices:
        return np.argsort(self.order)[super().level(native)]

    def to_unit(self, native: Array) -> Array:
        return super().to_unit(self.level(native).astype(float))

    def to_native(self, unit: Array) -> Array:
        return self.at(super().to_native(unit).astype(np.intp))


def _loosely(choice: Any) -> str | float:
    try:
        return _number(choice)
    except InputError:
        return str(choice).strip().casefold()


Discrete = Steps | Values | Choices
Variable = Interval | LogInterval | Discrete


def ends(variable: Variable) -> tuple[float, float]:
    """The lowest and the highest native number."""
    return variable if isinstance(variable, Interval) else variable.ends


def is_log(variable: Variable) -> bool:
    return isinstance(variable, _Scaled) and variable.log


def read_variable(written: Any) -> Variable:
    """The variable that a user wrote, or a ValueError that says how to write it."""
    if isinstance(written, list | tuple | np.ndarray):
        return _from_pair(written)
    if isinstance(written, _Written):
        written = written.model_dump()
    if not isinstance(written, Mapping):
        raise ValueError(f"expected {_FORMS}; to pin a number, write {{values: [3]}} (given {written!r:.80})")
    variable = _from_mapping(written)
    if is_log(variable) and (low := ends(variable)[0]) <= 0:
        raise ValueError(f"a log scale needs numbers above 0, not {low:g}; raise it, or remove `log`")
    return variable


def _from_pair(written: Any) -> Interval:
    try:
        low, high = map(_number, written)
    except ValueError:
        raise ValueError(
            f"bounds are two finite numbers, [low, high] (given {written!r:.80}); "
            "list numbers as {values: [...]}, and names as {choices: [...]}"
        ) from None
    return _interval(low, high)


def _interval(low: float, high: float) -> Interval:
    if low >= high:
        fix = f"; to pin the variable, write {{values: [{low:g}]}}" if low == high else ""
        raise ValueError(f"bounds are [low, high] with low < high, but these are [{low:g}, {high:g}]{fix}")
    if math.isinf(high - low):
        raise ValueError(f"the bounds [{low:g}, {high:g}] are too far apart to compute with; narrow them")
    return Interval(low, high)


def _from_mapping(written: Mapping[Any, Any]) -> Variable:
    forms = {"choices": ["choices"], "values": ["values", "log"], "low": ["low", "high", "step", "log"]}
    form = next((key for key in forms if key in written), "low")
    for key in written:
        if key not in (known := {key for keys in forms.values() for key in keys}):
            raise ValueError(f"unknown key '{key}'; {suggest(str(key), known)} (a variable is {_FORMS})")
        if key not in forms[form]:
            raise ValueError(f"`{key}` does not go with `{form}`; remove one of them")
    if not isinstance(log := written.get("log", False), bool):
        raise ValueError(f"`log` is true or false, not {log!r:.80}")
    if form == "choices":
        return _choices(_listed(written, form))
    if form == "values":
        return _values(_listed(written, form), log)
    if missing := [key for key in ("low", "high") if key not in written]:
        raise ValueError(f"`{missing[0]}` is missing; a variable is {_FORMS}")
    low, high = interval = _interval(_number(written["low"], "`low`"), _number(written["high"], "`high`"))
    if written.get("step") is None:
        return LogInterval(low=low, high=high, log=True) if log else interval
    step = _number(written["step"], "`step`")
    if not (high - low) / _MAX_STEPS <= step <= (high - low) * (1 + 1e-9):
        raise ValueError(f"`step` must lie between {(high - low) / _MAX_STEPS:g} and {high - low:g}, not {step:g}")
    return Steps(low=low, high=high, step=step, log=log)


def _listed(written: Mapping[Any, Any], key: str) -> list[Any]:
    items = written[key]
    if isinstance(items, str) or not (isinstance(items, Sequence) or np.ndim(items) == 1) or not len(items):
        raise ValueError(f"`{key}` is a list in square brackets, with at least one entry (given {items!r:.80})")
    return [_python(item) for item in items]


def _values(items: list[Any], log: bool) -> Values:
    if names := [item for item in items if isinstance(_loosely(item), str)]:
        raise ValueError(f"`values` holds finite numbers, not {names[0]!r:.80}; list names as {{choices: [...]}}")
    values = sorted(map(float, items))
    if twice := [a for a, b in pairwise(values) if a == b]:
        raise ValueError(f"`values` lists {twice[0]:g} twice; remove one")
    return Values(values=tuple(values), log=log)


def _choices(items: list[Any]) -> Choices:
    seen = set()
    for item in items:
        if not isinstance(item, str | int | float | None) or (isinstance(item, float) and not math.isfinite(item)):
            raise ValueError(f"a choice is a name or a finite number, not {item!r:.80}; put it in quotes")
        if (text := str(item).removesuffix(".0") if isinstance(item, float) else str(item)) in seen:
            raise ValueError(f"`choices` lists {text} twice; remove one")
        seen.add(text)
    return Choices(choices=tuple(items))


def _plain(variable: Variable) -> Any:
    return tuple(variable) if isinstance(variable, tuple) else variable.model_dump(exclude_defaults=True)


def _mapping_schema(required: list[str], **properties: Any) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": required, "additionalProperties": False}


_NUMBER, _FLAG = {"type": "number"}, {"type": "boolean"}
_SCHEMAS = [
    {"type": "array", "items": _NUMBER, "minItems": 2, "maxItems": 2},
    _mapping_schema(["low", "high"], low=_NUMBER, high=_NUMBER, step=_NUMBER, log=_FLAG),
    _mapping_schema(["values"], values={"type": "array", "items": _NUMBER, "minItems": 1}, log=_FLAG),
    _mapping_schema(["choices"], choices={"type": "array", "minItems": 1}),
]
_Read = Annotated[Variable, PlainValidator(read_variable), PlainSerializer(_plain), WithJsonSchema({"anyOf": _SCHEMAS})]
Variables = Annotated[dict[str, _Read], Field(min_length=1, max_length=MAX_VARIABLES)]
