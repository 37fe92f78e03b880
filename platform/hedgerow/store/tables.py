"""The three tables, derived from the log for one study."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hedgerow.contracts.context import inferred_reference
from hedgerow.domain.space import Space
from hedgerow.loop.job import noise_scale
from hedgerow.numerics.arrays import Array, Indices
from hedgerow.store.log import Log
from hedgerow.store.manifest import Cell, Manifest
from hedgerow.store.replay import KEY, Events, Replay, gather
from hedgerow.store.schema import LOG, TABLES
from hedgerow.store.scoring import HISTORIES, Scorer, with_yardstick

_COLUMNS = {
    "start": ["settings", "versions", "hardware", "parallelism"],
    "proposal": [
        *("points", "origins", "diagnostics", "members", "fallbacks", "log_loss"),
        *("cpu_seconds", "wall_seconds", "fit_seconds", "actor_calls", "tasks"),
    ],
    "evaluation": ["f", "relative_noise", "metrics", "error", "cpu_seconds", "wall_seconds"],
    "failure": ["error"],
}


def build(log: Log, manifest: Manifest, references: dict[str, list[float]]) -> tuple[Manifest, dict[str, pa.Table]]:
    """The tables, and the manifest with each problem's yardstick. Reference points to freeze join `references`."""
    cells = list(manifest.cells())
    needed = [name for name in LOG.names if name in KEY or any(name in names for names in _COLUMNS.values())]
    events = gather(log.scan(needed), [cell.run_id for cell in cells], _COLUMNS)
    pieces = {name: [schema.empty_table()] for name, schema in TABLES.items()}
    scored, first = {}, 0
    for label, group in groupby(cells, key=lambda cell: cell.problem.label):
        own = list(group)
        part = _ProblemTables(own, {kind: each.of_runs(first, first + len(own)) for kind, each in events.items()})
        first += len(own)
        if part.replay.started.any():
            part.score(references, min(manifest.seeds))
            scored[label] = part.problem
            for name, columns in {"evaluations": part.evaluations(), **part.rounds_and_runs()}.items():
                arrays = [_column(columns[field.name], field.type) for field in TABLES[name]]
                pieces[name].append(pa.Table.from_arrays(arrays, schema=TABLES[name]))
    problems = [scored.get(problem.label, problem) for problem in manifest.problems]
    tables = {name: pa.concat_tables(each[1:] or each) for name, each in pieces.items()}
    return manifest.model_copy(update={"problems": problems}), tables


class _ProblemTables:
    """One problem's rows. Runs are numbered by their place in `cells`."""

    def __init__(self, cells: Sequence[Cell], events: Mapping[str, Events]) -> None:
        self.cells, self.problem, self.space = cells, cells[0].problem, cells[0].problem.space
        self.replay = replay = Replay(cells, events)
        self.run_ids = pa.array([cell.run_id for cell in cells])
        self.rounds = replay.proposals.where(replay.proposals.position < replay.finished[replay.proposals.run])
        self.f = _matrix(replay.evaluations.table["f"], len(self.space.objectives))
        every = np.arange(len(cells) + 1)
        self.first_evaluation = np.searchsorted(replay.evaluations.run, every)
        self.first_round = np.searchsorted(self.rounds.run, every)
        self.scorable = np.flatnonzero(replay.finished).tolist()
        self.ends = replay.evaluations_in(self.rounds.run, self.rounds.position + 1)

    def initial_values(self, run: int) -> Array:
        return self.f[self.first_evaluation[run] :][: self.problem.initial]

    def score(self, references: dict[str, list[float]], lowest_seed: int) -> None:
        signs, problem = self.space.signs, self.problem
        if problem.reference is None and len(signs) > 1:
            reference = references.get(problem.key)
            for run in [] if reference else sorted(self.scorable, key=lambda run: self.cells[run].seed):
                if len(values := _succeeded(self.initial_values(run))):
                    reference = (inferred_reference(values * signs) * signs).tolist()
                    if self.cells[run].seed == lowest_seed:  # until then another seed's design stands in
                        references[problem.key] = reference
                    break
            problem = problem.model_copy(update={"reference": reference, "reference_derived": True})
        minimized = self.f * signs
        self.problem = with_yardstick(problem, _succeeded(minimized))
        self.scorer = Scorer(self.problem)
        histories = np.empty((len(HISTORIES), len(self.ends)))
        for run in self.scorable:
            rounds = slice(*self.first_round[run : run + 2])
            values = minimized[slice(*self.first_evaluation[run : run + 2])]
            histories[:, rounds] = self.scorer.histories(values, self.ends[rounds])
        self.scores = self.scorer.columns(histories, self.first_round[self.rounds.run])

    def evaluations(self) -> dict[str, Any]:
        replay, (_, objectives) = self.replay, self.f.shape
        events, proposals = replay.evaluations, replay.proposals.table
        proposed = replay.evaluations_in(np.arange(len(self.cells)), replay.begun)
        rows = (proposed.cumsum() - proposed)[events.run] + events.position
        points = _matrix(pc.list_flatten(proposals["points"]), len(self.space.variables))[rows]
        scales = np.full((len(self.cells), objectives), np.nan if self.problem.noise else 0.0)
        for run in self.scorable if self.problem.noise else []:
            scales[run] = noise_scale(self.initial_values(run))
        return {
            "run_id": self.run_ids.take(events.run),
            "index": events.position,
            "round": replay.round_of(events.run, events.position),
            "x": _vectors(self.space.to_native(points)),
            "y": _vectors(self.f + _matrix(events.table["relative_noise"], objectives) * scales[events.run]),
            "f": events.table["f"],
            "origin": pc.list_flatten(proposals["origins"]).take(rows),
            "failed": np.isnan(self.f[:, 0]),
            "error": events.table["error"],
            "metrics": events.table["metrics"],
        }

    def rounds_and_runs(self) -> dict[str, dict[str, Any]]:
        replay, rounds, evaluations, n = self.replay, self.rounds, self.replay.evaluations, len(self.cells)
        round_of = replay.round_of(evaluations.run, evaluations.position)
        finished = round_of < replay.finished[evaluations.run]
        row_of = (self.first_round[evaluations.run] + round_of)[finished]

        def evaluating(column: str) -> Any:
            return np.bincount(row_of, _numbers(evaluations.table[column])[finished], len(rounds.run))

        def per_run(values: Array) -> Any:
            return np.bincount(rounds.run, values, n)

        fit, proposing, cpu = (
            _numbers(rounds.table["fit_seconds"]),
            _numbers(rounds.table["cpu_seconds"]),
            evaluating("cpu_seconds"),
        )
        seconds = {
            "fit_seconds": fit,
            "propose_seconds": proposing - fit,
            "evaluate_seconds": cpu,
            "cpu_seconds": proposing + cpu,
            "wall_seconds": _numbers(rounds.table["wall_seconds"]) + evaluating("wall_seconds"),
        }
        last = np.where(replay.finished > 0, self.first_round[1:] - 1, -1)
        final = {name: np.append(values, np.nan)[last] for name, values in self.scores.items()}
        errors = dict(zip(replay.failures.run.tolist(), replay.failures.table["error"].to_pylist()))
        runs = {
            "run_id": self.run_ids,
            "problem": [self.problem.label] * n,
            "strategy": [cell.strategy.label for cell in self.cells],
            "batch_size": [cell.batch_size for cell in self.cells],
            "seed": [cell.seed for cell in self.cells],
            "status": np.select([replay.done, replay.failed], ["done", "failed"], "partial").tolist(),
            "evaluations": np.diff(self.first_evaluation),
            "failed_evaluations": np.bincount(evaluations.run[np.isnan(self.f[:, 0])], minlength=n),
            **final,
            "beats_best": self.scorer.beats_best(final),
            **{name: per_run(values) for name, values in seconds.items()},
            "fallbacks": per_run(_numbers(pc.list_value_length(rounds.table["fallbacks"]))),
            **{name: per_run(_numbers(rounds.table[name])) for name in ("actor_calls", "tasks")},
            "error": [errors[run] if failed else None for run, failed in enumerate(replay.failed)],
            "engine": [cell.strategy.engine for cell in self.cells],
            **{name: _of_attempts(replay.starts, name, n) for name in _COLUMNS["start"]},
        }
        return {
            "rounds": {
                "run_id": self.run_ids.take(rounds.run),
                "round": rounds.position,
                "evaluations": self.ends,
                **self.scores,
                **seconds,
                **{name: rounds.table[name] for name in ("fallbacks", "diagnostics", "log_loss")},
                "members": _in_native_units(rounds.table["members"].combine_chunks(), self.space),
            },
            "runs": {
                field.name: _column(runs[field.name], field.type).filter(replay.started) for field in TABLES["runs"]
            },
        }


def _of_attempts(starts: Events, column: str, runs: int) -> list[str | None]:
    """The last attempt's settings and versions; all hardware and parallelism, since the seconds mix them."""
    values: dict[int, dict[str, None]] = defaultdict(dict)
    for run, value in zip(starts.run.tolist(), starts.table[column].to_pylist()):
        if column in ("settings", "versions"):
            values[run].clear()
        values[run][value] = None
    return [" + ".join(sorted(values[run])) or None for run in range(runs)]


def _in_native_units(members: pa.ListArray, space: Space) -> pa.ListArray:
    reports = members.flatten()
    fields = dict(zip(reports.type.names, reports.flatten()))
    points = space.to_native(_matrix(fields["nominations"].flatten(), len(space.variables)))
    fields["nominations"] = _regrouped(_vectors(points), fields["nominations"])
    return _regrouped(pa.StructArray.from_arrays(list(fields.values()), list(fields)), members)


def _regrouped(items: pa.Array, like: pa.ListArray) -> pa.ListArray:
    offsets = np.append(0, _numbers(pc.list_value_length(like)).cumsum()).astype(np.int32)
    return pa.ListArray.from_arrays(offsets, items, mask=like.is_null())


def _succeeded(values: Array) -> Array:
    return values[~np.isnan(values[:, 0])]


def _numbers(column: pa.ChunkedArray) -> Array:
    return pc.fill_null(column, 0).to_numpy()


def _matrix(lists: pa.ChunkedArray, width: int) -> Array:
    return pc.list_flatten(lists).to_numpy().reshape(-1, width)


def _vectors(matrix: Array) -> pa.ListArray:
    offsets: Indices = np.arange(len(matrix) + 1) * matrix.shape[1]
    return pa.ListArray.from_arrays(offsets.astype(np.int32), matrix.ravel())


def _column(values: Any, kind: pa.DataType) -> pa.Array:
    """NaN scores become nulls."""
    is_arrow = isinstance(values, pa.Array | pa.ChunkedArray)
    return (values if is_arrow else pa.array(values, from_pandas=True)).cast(kind)
