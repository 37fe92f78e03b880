"""A part of a study's grid, and its cases as arrays."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hedgerow.analysis.tables import TableIndex
from hedgerow.errors import InputError, suggest
from hedgerow.numerics.arrays import Array, Indices
from hedgerow.store.results import ProblemInfo, Results

CASE_KEYS = ["problem", "batch_size", "schedule"]
KEYS = [*CASE_KEYS, "strategy"]


@dataclass(frozen=True, eq=False)
class Case:
    """One problem at one batch size and schedule, with the strategies that finished a run of it.

    Unfinished runs read as NaN.
    """

    tables: TableIndex
    problem: ProblemInfo
    batch_size: int
    schedule: str
    strategies: NDArray[np.object_]  # S
    started: Indices  # S × N runs, whatever their status; -1 where none has started

    @cached_property
    def runs(self) -> Indices:
        """S × N; -1 unless finished."""
        return np.where(self.tables.done[self.started], self.started, -1)

    @cached_property
    def failed(self) -> NDArray[np.bool_]:
        return (self.started >= 0) & (self.tables.column("runs", "status")[self.started] == "failed")

    @cached_property
    def paired(self) -> NDArray[np.bool_]:
        """S: whose runs start from the study's own design for each seed. Imported ones bring theirs."""
        imported = {each.label for each in self.tables.results.study.strategies if each.imported}
        return np.array([label not in imported for label in self.strategies])

    @cached_property
    def finished(self) -> NDArray[np.bool_]:
        return self.runs >= 0

    @property
    def keys(self) -> dict[str, Any]:
        return {"problem": self.problem.label, "batch_size": self.batch_size, "schedule": self.schedule}

    @property
    def score(self) -> str:
        """What rankings and tests use. Unlike the gaps it has no floor, so beating the best front costs nothing."""
        return "regret" if len(self.problem.space.objectives) == 1 else "hypervolume"

    @cached_property
    def round_rows(self) -> Indices:
        """S × N × R rows of `rounds`, or -1."""
        starts, counts = self.tables.spans("rounds")
        counts = np.where(self.finished, counts[self.runs], 0)
        rounds = np.arange(counts.max())
        return np.where(rounds < counts[..., None], starts[self.runs, None] + rounds, -1)

    @cached_property
    def evaluations(self) -> Indices:
        """R counts, which the protocol makes the same for every run."""
        return np.nanmax(self.history("evaluations"), axis=(0, 1)).astype(np.intp)

    def final(self, column: str) -> Array:
        """S × N."""
        return np.where(self.finished, self.tables.column("runs", column)[self.runs], np.nan)

    def history(self, column: str) -> Array:
        """S × N × R."""
        return np.where(self.round_rows >= 0, self.tables.column("rounds", column)[self.round_rows], np.nan)

    @cached_property
    def timed(self) -> NDArray[np.bool_]:
        """S × N: the finished runs that kept a clock."""
        return self.final("clock") > 0

    def at_times(self, column: str, times: Array) -> Array:
        """S × N × T: after the last round that had ended by each of T times on a run's own clock."""
        clock = self.history("clock")
        ended = np.stack([(clock <= time).sum(axis=2) for time in times], axis=2)
        return np.where(ended > 0, np.take_along_axis(self.history(column), ended - 1, axis=2), np.nan)

    def losses(self, scores: Array) -> Array:
        """S × N × … scores, with lower better. A finished run that has no score yet is worse than any other."""
        losses = scores.copy() if self.score == "regret" else -scores
        losses[self.finished] = np.where(np.isnan(losses[self.finished]), np.inf, losses[self.finished])
        return losses


@dataclass(frozen=True, eq=False, repr=False)
class Selection:
    """Some problems, batch sizes, schedules, strategies and seeds of a study, each in the study's order."""

    tables: TableIndex
    problems: list[str]
    batch_sizes: list[int]
    schedules: list[str]
    strategies: list[str]
    seeds: list[int]

    @property
    def results(self) -> Results:
        """The whole, of which this is a part."""
        return self.tables.results

    @property
    def axes(self) -> dict[str, list[Any]]:
        """What is selected, by its column in `runs`."""
        return dict(
            zip(self.tables.axes, [self.problems, self.batch_sizes, self.schedules, self.strategies, self.seeds])
        )

    @cached_property
    def grid(self) -> Indices:
        """Problems × batch sizes × schedules × S × N runs; -1 where none has started."""
        places = [np.flatnonzero(_among(self.tables.axes[name], some)) for name, some in self.axes.items()]
        return self.tables.grid[np.ix_(*places)]

    @cached_property
    def planned(self) -> NDArray[np.bool_]:
        """Like `grid`: false where a strategy declined, and for the seeds that imported results lack."""
        study, planned = self.results.study, np.ones(self.grid.shape, bool)
        places = [{value: place for place, value in enumerate(self.axes[key])} for key in KEYS]
        for each in study.declined:
            if all(getattr(each, key) in axis for key, axis in zip(KEYS, places)):
                planned[tuple(axis[getattr(each, key)] for key, axis in zip(KEYS, places))] = False
        for info in study.strategies:
            if info.imported and info.label in self.strategies:
                for (p, problem), (q, size) in product(enumerate(self.problems), enumerate(self.batch_sizes)):
                    given = [info.place(problem, size, seed) in info.imported_runs for seed in self.seeds]
                    planned[p, q, :, self.strategies.index(info.label)] &= given
        return planned

    @cached_property
    def started(self) -> Indices:
        return np.sort(self.grid[self.grid >= 0])

    @cached_property
    def runs(self) -> pd.DataFrame:
        """The selected rows of `runs`, whatever their status."""
        return self.results.runs.iloc[self.started]

    @cached_property
    def done(self) -> pd.DataFrame:
        """The finished ones."""
        return self.results.runs.iloc[self.started[self.tables.done[self.started]]]

    @cached_property
    def cases(self) -> list[Case]:
        """Those with a finished run."""
        present = np.asarray(self.tables.done[self.grid].any(axis=-1))
        labels, problems = np.array(self.strategies, object), self.results.problems
        return [
            Case(
                self.tables,
                problems[self.problems[p]],
                self.batch_sizes[q],
                self.schedules[s],
                labels[some],
                runs[some],
            )
            for p, q, s in np.argwhere(present.any(axis=-1))
            for some, runs in [(present[p, q, s], self.grid[p, q, s])]
        ]

    def table(self, name: str) -> pd.DataFrame:
        """The selected runs' rows of `rounds` or `evaluations`."""
        return self.tables.slices(name, self.started, self.results.arrow[name].column_names).to_pandas()

    def __repr__(self) -> str:
        return f"Selection({len(self.started)} runs of {self.results.store!r})"


Source = Results | Selection


def select(
    source: Source,
    *,
    problem: str | Iterable[str] | None = None,
    batch_size: int | Iterable[int] | None = None,
    schedule: str | Iterable[str] | None = None,
    strategy: str | Iterable[str] | None = None,
    seed: int | Iterable[int] | None = None,
) -> Selection:
    """A part of the results, which every analysis and figure accepts in their place. Nothing is copied."""
    if isinstance(source, Results):
        tables = TableIndex(source)
        source = Selection(tables, *tables.axes.values())
    wanted = (problem, batch_size, schedule, strategy, seed)
    if all(each is None for each in wanted):
        return source
    axes = list(source.axes.values())
    for place, (name, some) in enumerate(zip(source.tables.axes, wanted)):
        if some is not None:
            values = [some] if isinstance(some, str) or not isinstance(some, Iterable) else list(some)
            for value in values:
                require(name.replace("_", " "), value, source.tables.axes[name])
            axes[place] = [value for value in axes[place] if value in values]
    tables = source.tables  # the same part is the same object, which keeps what it has worked out
    return tables.once(("selection", *map(tuple, axes)), lambda: Selection(tables, *axes))


def require(what: str, value: Any, choices: Iterable[Any]) -> None:
    choices = list(choices)
    if value not in choices:
        raise InputError(f"there is no {what} {value!r}; {suggest(str(value), map(str, choices))}")


def _among(values: list[Any], some: Iterable[Any]) -> list[bool]:
    some = set(some)
    return [value in some for value in values]
