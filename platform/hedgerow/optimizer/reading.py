"""Whatever a user passes as points or results, as tables with known columns."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from hedgerow.domain.records import Records, native_rows, read_records, read_table
from hedgerow.domain.space import Space
from hedgerow.domain.variables import Interval
from hedgerow.errors import InputError
from hedgerow.numerics.arrays import Array


@dataclass(frozen=True)
class Told:
    records: Records
    extras: list[dict[str, Any]]  # each row's further outputs
    waiting: Any  # which rows have yet to be evaluated
    is_table: bool  # it may hold rows that were told before


def read_told(x: Any, y: Any, space: Space) -> Told:
    """In one table, a row without results is waiting. Where the results are given apart, it has failed."""
    if y is None:
        if not isinstance(x, pd.DataFrame | Mapping | str | PathLike):
            raise InputError("give `y`, or one table with both the variables and the objectives")
        table = _as_frame(x, list(space.variables), "variable") if isinstance(x, Mapping) else x
        records, waiting, others = read_records(table, space)
        return Told(records, _extras(others), waiting & (not isinstance(x, Mapping)), not isinstance(x, Mapping))
    if plain := _plain_numbers(x, y, space):
        return Told(plain, [{} for _ in plain.x], np.zeros(len(plain), dtype=bool), is_table=False)
    points = _as_frame(x, list(space.variables), "variable")
    results = _as_frame(_aligned(y, x), [*space.objectives, *space.outcomes], "objective", len(points))
    if len(results) != len(points):
        raise InputError(f"there are {len(points)} points but {len(results)} results")
    points = points.drop(columns=_among(points, [*space.objectives, *space.outcomes], unless=space.variables))
    results = results.drop(
        columns=_among(results, [*space.variables, *points], unless=[*space.objectives, *space.outcomes])
    )
    records, _, others = read_records(pd.concat([points, results.set_axis(points.index)], axis=1), space)
    return Told(records, _extras(others), np.zeros(len(records), dtype=bool), is_table=False)


def _plain_numbers(x: Any, y: Any, space: Space) -> Records | None:
    """The usual call of a loop holds nothing but numbers in the expected places, and is spared the sheet's reader."""
    if not all(isinstance(variable, Interval) for variable in space.variables.values()):
        return None
    is_as_asked = isinstance(x, pd.DataFrame) and list(x.columns) == list(space.variables)
    points = _matrix(x.to_numpy() if is_as_asked else x, list(space.variables))
    values = _matrix(y, [*space.objectives, *space.outcomes])
    if points is None or values is None or len(points) != len(values) or not np.isfinite(points).all():
        return None
    return Records.of(points, values, space)


def _matrix(data: Any, names: list[str]) -> Array | None:
    """n × len(names), from an array, or a list of plain sequences or of dicts with just these keys."""
    if type(data) is list:
        data = [
            [row[name] for name in names] if type(row) is dict and row.keys() == set(names) else row for row in data
        ]
        if not all(type(row) in (list, tuple, np.ndarray) for row in data):
            return None
        with suppress(ValueError):  # rows of unlike lengths get their error from the reader
            data = np.array(data)
    fits = isinstance(data, np.ndarray) and data.dtype.kind in "fi" and data.shape[1:] == (len(names),)
    return data.astype(float) if fits else None


def read_points(x: Any, space: Space) -> Array:
    """n × d native rows."""
    table = x if isinstance(x, str | PathLike) else _as_frame(x, list(space.variables), "variable")
    return native_rows(read_table(table, space), space, table)


def _among(table: pd.DataFrame, names: Any, unless: Any) -> list[Any]:
    """The columns that have one of these names, in any letter case, and are not wanted from this table."""
    folded, wanted = ({str(name).strip().casefold() for name in each} for each in (names, unless))
    exact = set(names) - set(unless)
    return [column for column in table if column in exact or str(column).strip().casefold() in folded - wanted]


def _extras(others: pd.DataFrame) -> list[dict[str, Any]]:
    """As JSON data, without blank cells."""

    def plain(value: Any) -> Any:
        return value if isinstance(value, str | int | float) else str(value)

    named = others.loc[
        :, [not str(name).startswith("Unnamed: ") and name not in ("", "Index", "index") for name in others]
    ]
    rows = named.to_numpy(object).tolist()
    return [
        {str(name): plain(cell) for name, cell in zip(named, row) if pd.isna(cell) is not True and str(cell).strip()}
        for row in rows
    ]


def _as_frame(data: Any, names: list[str], kind: str, rows: int | None = None) -> pd.DataFrame:
    """Whatever has names keeps them, and the rest is named by position.

    In a list of the expected number of `rows`, None or NaN may stand for a whole row.
    """
    data = _named(data, names)
    if isinstance(data, Mapping):
        return pd.DataFrame(data if _holds_columns(data, names) else [data])
    if isinstance(data, np.ndarray) and data.dtype.names:
        return pd.DataFrame(data)
    if isinstance(data, pd.DataFrame) and not isinstance(data.columns, pd.RangeIndex):
        return data
    if isinstance(data, list | tuple):
        blank = dict.fromkeys(names, np.nan)
        items = [blank if len(data) == rows and pd.isna(item) is True else _named(item, names) for item in data]
        if any(isinstance(item, Mapping) for item in items):
            return _from_mappings(items, names, kind)
    return pd.DataFrame(_by_position(data, names, kind), columns=names).infer_objects()


def _from_mappings(items: list[Any], names: list[str], kind: str) -> pd.DataFrame:
    """A key that one row lacks is a slip, unlike a value that it gives as None."""
    rows = [
        item if isinstance(item, Mapping) else dict(zip(names, _by_position(item, names, kind)[0])) for item in items
    ]
    rows = [_respelt(row, names) for row in rows]
    for number, row in enumerate(rows):
        if missing := [name for name in names if name not in row]:
            raise InputError(
                f"the {kind} '{missing[0]}' is missing in row {number}; it has {', '.join(map(repr, row))}"
            )
    return pd.DataFrame(rows, dtype=object if kind == "variable" else None)


def _respelt(row: Mapping[Any, Any], names: list[str]) -> dict[Any, Any]:
    """A key in another letter case stands for a name that the row lacks."""
    lacking = {name.strip().casefold(): name for name in names if name not in row}
    return {key if key in names else lacking.pop(str(key).strip().casefold(), key): row[key] for key in row}


def _by_position(data: Any, names: list[str], kind: str) -> Any:
    if isinstance(data, list | tuple) and len(names) == 1:
        data = [item if np.ndim(item) else [item] for item in data]
    try:
        cells = np.asarray(data) if hasattr(data, "__array__") else np.array(data, dtype=object)
    except ValueError as error:
        raise InputError(f"every {kind} needs one value in each row: {error}") from error
    if cells.ndim < 2 and (len(names) == 1 or cells.size in (0, len(names))):
        cells = cells.reshape(-1, len(names))
    if cells.shape[1:] != (len(names),):
        raise InputError(f"expected a column per {kind} ({', '.join(names)}), not the shape {cells.shape}")
    return np.frompyfunc(_unwrapped, 1, 1)(cells) if cells.dtype == object else cells


def _holds_columns(data: Mapping[Any, Any], names: list[str]) -> bool:
    """Whether a mapping is a table, and not one row. Its further keys may hold anything."""
    return any(np.ndim(data[key]) for key in [name for name in names if name in data] or data)


def _unwrapped(cell: Any) -> Any:
    """An array or tensor of one number is that number."""
    return cell.item() if hasattr(cell, "item") and np.size(cell) == 1 else cell


def _named(item: Any, names: list[str]) -> Any:
    """A named tuple, or a Series with text labels, as a mapping."""
    if isinstance(item, pd.Series) and (item.index.isin(names).any() or (len(names) > 1 and item.index.dtype == "str")):
        item = item.to_dict()
    item = item._asdict() if hasattr(item, "_asdict") else item
    if isinstance(item, Mapping) and not _holds_columns(item, names):
        return {key: _unwrapped(value) for key, value in item.items()}
    return item


def _aligned(results: Any, points: Any) -> Any:
    """Results that have the points' index in another order, put into that of the points."""
    if not (isinstance(results, pd.DataFrame | pd.Series) and isinstance(points, pd.DataFrame)):
        return results
    ours, theirs = points.index, results.index
    if ours.equals(theirs) or len(ours) != len(theirs) or not ours.is_unique:
        return results
    if not (shared := ours.isin(theirs)).all():
        if shared.any() and not theirs.equals(pd.RangeIndex(len(theirs))):
            raise InputError("x and y share only part of their index; pass y.to_numpy() to pair them by position")
        return results
    if theirs.is_monotonic_increasing:  # as a table built row by row from shuffled points would be
        raise InputError("x and y have the same index in different orders; sort both, or pass y.to_numpy()")
    return results.loc[ours]
