"""Random access to a store's Arrow tables, so that an analysis pays only for the runs and columns that it reads."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from hedgerow.numerics.arrays import Array, Indices
from hedgerow.store.results import Results

T = TypeVar("T")


class TableIndex:
    """A run is known by its row in `runs`."""

    def __init__(self, results: Results) -> None:
        self.results = results
        self._kept: dict[tuple[Any, ...], Any] = {}
        study, runs = results.study, results.arrow["runs"]
        self.axes: dict[str, list[Any]] = {
            "problem": [problem.label for problem in study.problems],
            "batch_size": study.batch_sizes,
            "schedule": study.schedules,
            "strategy": [strategy.label for strategy in study.strategies],
            "seed": study.seeds,
        }
        self.grid = np.full([len(values) for values in self.axes.values()], -1)  # each cell's run, or -1
        places = [pc.index_in(runs[name], pa.array(values, runs[name].type)) for name, values in self.axes.items()]
        self.grid[tuple(place.to_numpy() for place in places)] = np.arange(len(runs))
        self.done = np.append(self.column("runs", "status") == "done", False)  # so that run -1 is not done

    def column(self, table: str, name: str) -> NDArray[Any]:
        """Missing numbers are NaN."""
        return self.once(("column", table, name), lambda: self.results.arrow[table][name].to_numpy())

    def spans(self, table: str) -> tuple[Indices, Indices]:
        """Each run's first row in `rounds` or `evaluations`, and its number of rows."""
        return self.once(("spans", table), lambda: self._spans(table))

    def rows(self, table: str, run: int) -> Indices:
        starts, counts = self.spans(table)
        return np.arange(starts[run], starts[run] + counts[run])

    def rows_of(self, table: str, runs: Indices) -> tuple[Indices, Indices]:
        """The rows of several runs, one run after another, and the run of each."""
        starts, counts = (each[runs] for each in self.spans(table))
        return np.repeat(starts - (counts.cumsum() - counts), counts) + np.arange(counts.sum()), np.repeat(runs, counts)

    def slices(self, table: str, runs: Iterable[int], columns: Sequence[str]) -> pa.Table:
        """The rows of some runs, without a copy."""
        starts, counts = self.spans(table)
        whole = self.results.arrow[table].select(columns)
        return pa.concat_tables([whole.slice(0, 0), *(whole.slice(starts[run], counts[run]) for run in runs)])

    def vectors(self, table: str, name: str, rows: Indices, width: int) -> Array:
        """A column of lists, as an array of shape rows × width. Missing lists and row -1 give NaN."""
        values, offsets = self.once(("vectors", table, name), lambda: self._flattened(table, name))
        present = (rows >= 0) & (offsets[rows + 1] - offsets[rows] == width)
        vectors = np.full((*rows.shape, width), np.nan)
        vectors[present] = values[offsets[rows[present], None] + np.arange(width)]
        return vectors

    def feasible(self, rows: Indices) -> NDArray[np.bool_]:
        """Which of these rows of `evaluations` have all their values, and truly keep the constraints."""
        return self.column("evaluations", "feasible")[rows]

    def _flattened(self, table: str, name: str) -> tuple[Array, Indices]:
        lists = self.results.arrow[table][name]
        lengths = pc.list_value_length(lists).fill_null(0).to_numpy()
        return pc.list_flatten(lists).to_numpy(), np.append(0, np.cumsum(lengths))

    def _spans(self, table: str) -> tuple[Indices, Indices]:
        ids = self.results.arrow[table]["run_id"]
        begins = np.ones(len(ids), bool)
        if len(ids) > 1:
            position = self.column(table, "round" if table == "rounds" else "index")
            begins[1:] = pc.not_equal(ids[1:], ids[:-1]).to_numpy() | (np.diff(position) <= 0)
        starts = np.flatnonzero(begins)
        which = pc.index_in(self.results.arrow["runs"]["run_id"], ids.take(starts)).fill_null(-1).to_numpy()
        return np.append(starts, 0)[which], np.append(np.diff(starts, append=len(ids)), 0)[which]

    def once(self, key: tuple[Any, ...], make: Callable[[], T]) -> T:
        """What `make` gave the first time for this key."""
        if key not in self._kept:
            self._kept[key] = make()
        return self._kept[key]


def tidy(pieces: Iterable[Mapping[str, Any]], columns: Sequence[str]) -> pd.DataFrame:
    """Stacks pieces whose values broadcast against each other, one row per element."""
    stacks: list[list[NDArray[Any]]] = [[] for _ in columns]
    for piece in pieces:
        values = [np.asarray(piece[name], object if isinstance(piece[name], str) else None) for name in columns]
        for stack, column in zip(stacks, np.broadcast_arrays(*values)):
            stack.append(column.ravel())
    return pd.DataFrame({name: np.concatenate(stack or [np.empty(0)]) for name, stack in zip(columns, stacks)})
