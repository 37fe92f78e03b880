"""From the log's events to the state of each run, on whole columns."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from hedgerow.numerics.arrays import Indices
from hedgerow.store.manifest import Cell
from hedgerow.store.schema import KINDS, LOG

KEY = ["run_id", "epoch", "kind", "position"]


@dataclass(frozen=True)
class Events:
    """Distinct events of one kind, sorted by run and position. Runs are numbered."""

    table: pa.Table
    run: Indices
    position: Indices

    def where(self, keep: NDArray[np.bool_]) -> "Events":
        return self if keep.all() else Events(self.table.filter(keep), self.run[keep], self.position[keep])

    def of_runs(self, first: int, stop: int) -> "Events":
        """Those runs, numbered from 0."""
        a, b = np.searchsorted(self.run, [first, stop]).tolist()
        return Events(self.table.slice(a, b - a), self.run[a:b] - first, self.position[a:b])

    def unbroken(self, runs: int) -> Indices:
        """Per run, how many positions from 0 on are present without a gap."""
        rank = np.arange(len(self.run)) - np.searchsorted(self.run, np.arange(runs))[self.run]
        return np.bincount(self.run[self.position == rank], minlength=runs)

    def last(self, runs: int) -> Indices:
        """Per run, the highest position, or −1."""
        highest = np.full(runs, -1)
        np.maximum.at(highest, self.run, self.position)
        return highest


def gather(log: Iterable[pa.Table], run_ids: Sequence[str], columns: Mapping[str, Sequence[str]]) -> dict[str, Events]:
    """By kind, the events of these runs' highest epochs, with the given columns of each kind."""
    numbers = {run_id: number for number, run_id in enumerate(run_ids)}
    epochs = np.zeros(len(run_ids), dtype=np.int64)
    pieces: dict[str, list[pa.Table]] = {kind: [] for kind in KINDS}
    for table in (table for tables in ([LOG.empty_table()], log) for table in tables):
        names = pc.dictionary_encode(table["run_id"].combine_chunks())
        run = np.array([numbers.get(name, -1) for name in names.dictionary.to_pylist()], int)[names.indices.to_numpy()]
        np.maximum.at(epochs, run[run >= 0], table["epoch"].to_numpy()[run >= 0])
        for kind in KINDS:
            chosen = table.select(["epoch", "position", *columns.get(kind, ())]).append_column("run", pa.array(run))
            pieces[kind].append(chosen.filter(pc.and_(pc.equal(table["kind"], kind), pa.array(run >= 0))))
    events = {}
    for kind in KINDS:
        table = pa.concat_tables(pieces.pop(kind))
        run, position = table["run"].to_numpy(), table["position"].to_numpy()
        current = np.flatnonzero(table["epoch"].to_numpy() == epochs[run])
        order = current[np.unique(run[current] << 32 | position[current], return_index=True)[1]]
        events[kind] = Events(table.drop_columns(["epoch", "run"]).take(order), run[order], position[order])
    return events


class Replay:
    """How far each cell's run has come. Whatever follows a gap, left by a damaged file, is set aside."""

    def __init__(self, cells: Sequence[Cell], events: Mapping[str, Events]) -> None:
        runs = len(cells)
        sizes = [(cell.problem.initial, cell.batch_size, cell.problem.budget) for cell in cells]
        self._initial, self._batch_size, self._budget = np.array(sizes, dtype=np.intp).reshape(-1, 3).T
        self.starts, self.failures = events["start"], events["failure"]
        proposals, evaluations, every = events["proposal"], events["evaluation"], np.arange(runs)

        planned = self.round_of(every, self._budget - 1) + 1
        proposed, evaluated = proposals.unbroken(runs), evaluations.unbroken(runs)
        full = np.where(evaluated == self._budget, planned, self.round_of(every, evaluated))
        self.finished = np.minimum(proposed, full)  # rounds
        self.begun = np.minimum(proposed, self.finished + 1)
        self.proposals = proposals.where(proposals.position < self.begun[proposals.run])
        rounds = self.round_of(evaluations.run, evaluations.position)
        self.evaluations = evaluations.where(rounds < self.begun[evaluations.run])

        attempt, failure = self.starts.last(runs), self.failures.last(runs)
        self.failed = (failure >= 0) & (failure >= attempt)
        self.done = (self.finished == planned) & (attempt >= 0) & ~self.failed
        self.started = (attempt >= 0) | self.failed | (self.begun > 0)

    def round_of(self, run: Indices, index: Indices) -> Indices:
        return np.maximum((index - self._initial[run]) // self._batch_size[run] + 1, 0)

    def evaluations_in(self, run: Indices, rounds: Indices) -> Indices:
        """How many evaluations the first so many rounds hold."""
        total = self._initial[run] + (rounds - 1) * self._batch_size[run]
        return np.where(rounds > 0, np.minimum(total, self._budget[run]), 0)
