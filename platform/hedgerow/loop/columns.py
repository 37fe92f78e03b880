"""A user's arrays, DataFrames and mappings as matrices with known columns."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from hedgerow.errors import InputError
from hedgerow.numerics.arrays import Array


def as_matrix(data: Any, names: list[str], kind: str) -> Array:
    """n × len(names). Whatever has names is matched by name; the rest by position."""
    if isinstance(data, pd.Series) and data.index.isin(names).any():
        data = data.to_dict()
    if isinstance(data, Mapping):
        data = pd.DataFrame(data if any(map(np.ndim, data.values())) else [data])
    elif isinstance(data, list) and data and isinstance(data[0], Mapping):
        data = pd.DataFrame(data)
    if isinstance(data, pd.DataFrame) and not isinstance(data.columns, pd.RangeIndex):
        if missing := [name for name in names if name not in data.columns]:
            raise InputError(f"the {kind} '{missing[0]}' is missing; the columns are {', '.join(map(repr, data))}")
        data = data[names]
    try:
        matrix = data.to_numpy(float, True, np.nan) if hasattr(data, "iloc") else np.array(data, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"every {kind} needs a number: {error}") from error
    if matrix.ndim < 2 and (len(names) == 1 or matrix.size in (0, len(names))):
        matrix = matrix.reshape(-1, len(names))
    if matrix.shape[1:] != (len(names),):
        raise InputError(f"expected a column per {kind} ({', '.join(names)}), not the shape {matrix.shape}")
    return matrix


def aligned(results: Any, points: Any) -> Any:
    """Results that have the points' index in another order, put into that of the points."""
    if not (isinstance(results, pd.DataFrame | pd.Series) and isinstance(points, pd.DataFrame)):
        return results
    ours, theirs = points.index, results.index
    if ours.equals(theirs) or not (ours.is_unique and len(ours) == len(theirs) and ours.isin(theirs).all()):
        return results
    if theirs.is_monotonic_increasing:  # as a table built row by row from shuffled points would be
        raise InputError("x and y have the same index in different orders; sort both, or pass y.to_numpy()")
    return results.loc[ours]
