"""A user's arrays, DataFrames and mappings as matrices with known columns."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from hedgerow.errors import InputError
from hedgerow.numerics.arrays import Array


def as_matrix(data: Any, names: list[str], kind: str, rows: int | None = None) -> Array:
    """n × len(names). Whatever has names is matched by name; the rest by position.

    In a list of the expected number of `rows`, None or NaN may stand for a whole row.
    """
    data = _named(data, names)
    if isinstance(data, Mapping):
        data = pd.DataFrame(data if any(map(np.ndim, data.values())) else [data])
    elif isinstance(data, list | tuple):
        blank = [np.nan] * len(names)
        items = [blank if len(data) == rows and pd.isna(item) is True else _named(item, names) for item in data]
        data = [_values(item, names, kind) if isinstance(item, Mapping) else item for item in items]
        if len(names) == 1:
            data = [item if np.ndim(item) else [item] for item in data]
    if isinstance(data, pd.DataFrame) and not isinstance(data.columns, pd.RangeIndex):
        _require(data, names, kind)
        data = data[names]
    elif isinstance(data, np.ndarray) and data.dtype.names:
        return as_matrix(pd.DataFrame(data), names, kind)
    try:
        matrix = data.to_numpy(float, True, np.nan) if hasattr(data, "iloc") else np.array(data, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"every {kind} needs a number: {error}") from error
    if matrix.ndim < 2 and (len(names) == 1 or matrix.size in (0, len(names))):
        matrix = matrix.reshape(-1, len(names))
    if matrix.shape[1:] != (len(names),):
        raise InputError(f"expected a column per {kind} ({', '.join(names)}), not the shape {matrix.shape}")
    return matrix


def _named(item: Any, names: list[str]) -> Any:
    """A named tuple, or a Series with text labels, as a mapping."""
    if isinstance(item, pd.Series) and (item.index.isin(names).any() or (len(names) > 1 and item.index.dtype == "str")):
        return item.to_dict()
    return item._asdict() if hasattr(item, "_asdict") else item


def _values(row: Mapping[str, Any], names: list[str], kind: str) -> list[Any]:
    _require(row, names, kind)
    return [row[name] for name in names]


def _require(table: Any, names: list[str], kind: str) -> None:
    if missing := [name for name in names if name not in table]:
        raise InputError(f"the {kind} '{missing[0]}' is missing; the columns are {', '.join(map(repr, table))}")


def aligned(results: Any, points: Any) -> Any:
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
