"""Results from a user's table, in a space's native numbers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from hedgerow.domain.space import Space
from hedgerow.domain.variables import Choices, is_log
from hedgerow.errors import InputError
from hedgerow.numerics.arrays import Array

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Records:
    """A missing value is NaN."""

    x: Array  # n × d
    y: Array  # n × M
    outcomes: Array  # n × O

    @classmethod
    def of(cls, x: Array, values: Array, space: Space) -> "Records":
        """From n × (M + O) values, in which infinity marks a failure too."""
        return cls(x, *np.hsplit(np.where(np.isfinite(values), values, np.nan), [len(space.objectives)]))

    def __len__(self) -> int:
        return len(self.x)

    def __getitem__(self, rows: Any) -> "Records":
        return Records(self.x[rows], self.y[rows], self.outcomes[rows])


def read_records(source: Any, space: Space) -> tuple[Records, Any, "pd.DataFrame"]:
    """A file's or DataFrame's rows, which of them are still waiting for their results, and its further columns."""
    results = [*space.objectives, *space.outcomes]
    sheet = read_table(source, space, results)
    values = sheet[results].to_numpy(float)
    records = Records.of(native_rows(sheet, space, source), values, space)
    return records, np.isnan(values).all(axis=1), sheet.drop(columns=[*space.variables, *results])


def read_table(source: Any, space: Space, results: Sequence[str] = (), optional: Sequence[str] = ()) -> "pd.DataFrame":
    """With a column for each variable and each of these results. A result "failed" is read as infinity."""
    from hedgerow.sheets import read_sheet

    texts = [name for name, variable in space.variables.items() if isinstance(variable, Choices)]
    numbers = [name for name in space.variables if name not in texts]
    return read_sheet(source, [*numbers, *results], texts, optional=optional, may_fail=results)


def native_rows(table: "pd.DataFrame", space: Space, source: Any = None) -> Array:
    """n × d, from a column for each variable. Numbers may lie outside the bounds."""
    rows = np.empty((len(table), len(space.variables)))
    for j, (name, variable) in enumerate(space.variables.items()):
        if not isinstance(variable, Choices):
            rows[:, j] = table[name]
            if np.isfinite(rows[:, j]).all() and not (is_log(variable) and (rows[:, j] <= 0).any()):
                continue
        codes, values = table[name].factorize(use_na_sentinel=False)
        numbers = np.empty(len(values))
        for k, value in enumerate(values):
            try:
                numbers[k] = variable.number(value)
            except InputError as error:
                place = f"{table.index.name or 'row'} {table.index[(codes == k).argmax()]}, column '{name}'"
                file = "" if source is None or hasattr(source, "columns") else f"{source}: "
                raise InputError(f"{file}{place}: {error}") from None
        rows[:, j] = numbers[codes]
    return rows
