"""Between Arrow's columns and NumPy's arrays."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hedgerow.numerics.arrays import Array


def numbers(column: pa.ChunkedArray, missing: float = 0) -> Array:
    return pc.fill_null(column, missing).to_numpy()


def matrix(lists: pa.ChunkedArray, width: int) -> Array:
    """n × width, from n lists of that length."""
    return pc.list_flatten(lists).to_numpy().reshape(len(lists), width)


def overlaid(values: Array, lists: pa.ChunkedArray) -> Array:
    """n × width values, in which each of n lists that is not null replaces its row."""
    values = values.copy()
    values[lists.is_valid().to_numpy()] = matrix(lists.drop_null(), values.shape[1])
    return values


def vectors(values: Array) -> pa.ListArray:
    """n lists, from n × width."""
    offsets = np.arange(len(values) + 1) * values.shape[1]
    return pa.ListArray.from_arrays(offsets.astype(np.int32), values.ravel())


def regrouped(items: pa.Array, like: pa.ListArray) -> pa.ListArray:
    """The items, in lists of the same lengths as these."""
    offsets = np.append(0, numbers(pc.list_value_length(like)).cumsum()).astype(np.int32)
    return pa.ListArray.from_arrays(offsets, items, mask=like.is_null())


def as_table(columns: dict[str, Any], schema: pa.Schema) -> pa.Table:
    """NaN in a column of numbers becomes null."""

    def as_arrow(values: Any) -> pa.Array:
        return values if isinstance(values, pa.Array | pa.ChunkedArray) else pa.array(values, from_pandas=True)

    return pa.Table.from_arrays([as_arrow(columns[field.name]).cast(field.type) for field in schema], schema=schema)
