"""From the log's events to the state of each run, on whole columns."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from hedgerow.loop.rounds import Rounds
from hedgerow.loop.schedules import SCHEDULES
from hedgerow.numerics.arrays import Indices
from hedgerow.store.manifest import PlannedRun
from hedgerow.store.schema import KINDS, LOG

KEY = ["run_id", "epoch", "kind", "position"]
_POSITIONS = 2**32  # more than any run has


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
    for table in chain([LOG.empty_table()], log):
        run = _numbered(table["run_id"], numbers)
        wanted = run >= 0
        np.maximum.at(epochs, run[wanted], table["epoch"].to_numpy()[wanted])
        for kind in KINDS:
            chosen = table.select(["epoch", "position", *columns.get(kind, ())]).append_column("run", pa.array(run))
            pieces[kind].append(chosen.filter(pc.and_(pc.equal(table["kind"], kind), pa.array(wanted))))
    return {kind: _distinct(pa.concat_tables(pieces.pop(kind)), epochs) for kind in KINDS}


def by_run(rows: pa.Table) -> Iterator[tuple[str, pa.Table]]:
    """Log rows, split by run id."""
    rows = rows.sort_by("run_id")
    names, first = np.unique(rows["run_id"].to_numpy(), return_index=True)
    for name, start, stop in zip(names, first.tolist(), [*first[1:].tolist(), len(rows)]):
        yield name, rows.slice(start, stop - start)


def _numbered(run_ids: pa.ChunkedArray, numbers: Mapping[str, int]) -> Indices:
    """Each row's run number, or −1. Each distinct id is looked up once."""
    encoded = pc.dictionary_encode(run_ids.combine_chunks())
    return np.array([numbers.get(name, -1) for name in encoded.dictionary.to_pylist()], int)[encoded.indices.to_numpy()]


def _distinct(table: pa.Table, epochs: Indices) -> Events:
    """One row for each run and position, from that run's epoch."""
    run, position = table["run"].to_numpy(), table["position"].to_numpy()
    current = np.flatnonzero(table["epoch"].to_numpy() == epochs[run])
    sort_keys = run[current] * _POSITIONS + position[current]
    rows = current[np.unique(sort_keys, return_index=True)[1]]
    return Events(table.drop_columns(["epoch", "run"]).take(rows), run[rows], position[rows])


class RunStates:
    """How far each cell's run has come. Whatever follows a gap, left by a damaged file, is set aside."""

    def __init__(self, cells: Sequence[PlannedRun], events: Mapping[str, Events]) -> None:
        runs = len(cells)
        self.rounds = rounds = _rounds(cells)
        self.starts, self.failures = events["start"], events["failure"]
        proposals, evaluations = events["proposal"], events["evaluation"]

        evaluated = evaluations.unbroken(runs)
        self.begun = rounds.begun(proposals.unbroken(runs), evaluated)
        self.proposals = proposals.where(proposals.position < self.begun[proposals.run])
        self.evaluations = evaluations.where(evaluations.position < rounds.evaluations_in(self.begun)[evaluations.run])
        self.stored = np.bincount(self.evaluations.run, minlength=runs)
        self.finished = rounds.finished(self.begun, evaluated, self.stored)

        attempt, failure = self.starts.last(runs), self.failures.last(runs)
        self.failed = (failure >= 0) & (failure >= attempt)
        self.done = (self.finished == rounds.count) & (attempt >= 0) & ~self.failed
        self.started = (attempt >= 0) | self.failed | (self.begun > 0)


def _rounds(cells: Sequence[PlannedRun]) -> Rounds:
    """Those of all these runs, as arrays."""
    schedules = [SCHEDULES[cell.schedule](cell.batch_size) for cell in cells]
    return Rounds(
        initial=np.array([cell.problem.initial for cell in cells], dtype=np.intp),
        step=np.array([schedule.step for schedule in schedules], dtype=np.intp),
        budget=np.array([cell.problem.budget for cell in cells], dtype=np.intp),
        overlapping=np.array([schedule.overlapping for schedule in schedules], dtype=bool),
    )
