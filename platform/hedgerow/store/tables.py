"""The three tables, derived from the log for one study."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hedgerow.contracts.context import inferred_reference
from hedgerow.loop.job import noise_scale
from hedgerow.numerics.arrays import Array, Indices
from hedgerow.store.columns import as_table, matrix, numbers, overlaid, regrouped, vectors
from hedgerow.store.log import Log
from hedgerow.store.manifest import Manifest, PlannedRun
from hedgerow.store.replay import KEY, Events, RunStates, gather
from hedgerow.store.schema import LOG, TABLES
from hedgerow.store.scoring import HISTORIES, Scorer, with_yardstick

_COLUMNS = {
    "start": ["settings", "versions", "hardware", "parallelism"],
    "proposal": [
        *("points", "origins", "diagnostics", "members", "fallbacks", "log_loss"),
        *("cpu_seconds", "wall_seconds", "fit_seconds", "actor_calls", "tasks"),
    ],
    "evaluation": [
        *("x", "f", "observed", "relative_noise", "outcomes", "metrics", "error"),
        *("cpu_seconds", "wall_seconds", "clock", "duration"),
    ],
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
        if part.states.started.any():
            part.settle_reference(references, min(manifest.seeds))
            part.score()
            scored[label] = part.problem
            rounds = part.round_columns()
            pieces["evaluations"].append(as_table(part.evaluation_columns(), TABLES["evaluations"]))
            pieces["rounds"].append(as_table(rounds, TABLES["rounds"]))
            pieces["runs"].append(as_table(part.run_columns(rounds), TABLES["runs"]).filter(part.states.started))
    problems = [scored.get(problem.label, problem) for problem in manifest.problems]
    tables = {name: pa.concat_tables(each[1:] or each) for name, each in pieces.items()}
    return manifest.model_copy(update={"problems": problems}), tables


class _ProblemTables:
    """One problem's rows. Runs are numbered by their place in `cells`, and their rows lie one run after another."""

    def __init__(self, cells: Sequence[PlannedRun], events: Mapping[str, Events]) -> None:
        self.cells, self.problem, self.space = cells, cells[0].problem, cells[0].problem.space
        self.states = states = RunStates(cells, events)
        self.run_ids = pa.array([cell.run_id for cell in cells])
        self.rounds = states.proposals.where(states.proposals.position < states.finished[states.proposals.run])
        self.evaluations, self.index = _in_order_of_ending(states)
        self.round_of = states.rounds[self.evaluations.run].of(self.index)
        every = np.arange(len(cells) + 1)
        self.first_evaluation = np.searchsorted(self.evaluations.run, every)
        self.first_round = np.searchsorted(self.rounds.run, every)
        self.scorable = np.flatnonzero(states.finished).tolist()
        self.ends = states.rounds[self.rounds.run].evaluations_in(self.rounds.position + 1)

        table = self.evaluations.table
        self.f = matrix(table["f"], len(self.space.objectives))
        self.outcomes = overlaid(np.full((len(table), len(self.space.outcomes)), np.nan), table["outcomes"])
        whole = ~np.isnan(self.f.sum(axis=1))
        self.feasible = whole & (self.space.violations(self.f, self.outcomes).max(axis=1, initial=0) <= 0)
        if self.problem.earlier or any(cell.strategy.imported for cell in cells):  # our own points are always legal
            self.feasible &= self.space.admits(
                overlaid(np.full((len(table), len(self.space.variables)), np.nan), table["x"])
            )
        self.failed = table["error"].is_valid().to_numpy()

    def settle_reference(self, references: dict[str, list[float]], lowest_seed: int) -> None:
        """Where the problem leaves it open, the reference point lies beyond the lowest seed's initial design."""
        signs, problem = self.space.signs, self.problem
        if problem.reference is not None or len(signs) == 1:
            return
        reference = references.get(problem.key)
        by_seed = sorted(self.scorable, key=lambda run: (self.cells[run].strategy.imported, self.cells[run].seed))
        for run in [] if reference else by_seed:
            if len(values := _whole_rows(self._initial_values(run))):
                inferred = (inferred_reference(values * signs) * signs).tolist()
                given = self.space.reference or [None] * len(signs)
                reference = [other if own is None else own for own, other in zip(given, inferred)]
                if self.cells[run].seed == lowest_seed and not self.cells[run].strategy.imported:  # else it stands in
                    references[problem.key] = reference
                break
        self.problem = problem.model_copy(update={"reference": reference, "reference_derived": True})

    def score(self) -> None:
        counted = np.where(self.feasible[:, None], self.f * self.space.signs, np.nan)
        self.problem = with_yardstick(self.problem, counted[self.feasible])
        self.scorer = Scorer(self.problem)
        histories = np.empty((len(HISTORIES), len(self.ends)))
        for run in self.scorable:
            rounds = slice(*self.first_round[run : run + 2])
            values = counted[slice(*self.first_evaluation[run : run + 2])]
            histories[:, rounds] = self.scorer.histories(values, self.ends[rounds])
        self.scores = self.scorer.columns(histories, self.first_round[self.rounds.run])

    def evaluation_columns(self) -> dict[str, Any]:
        events, proposals = self.evaluations, self.states.proposals.table
        proposed = self.states.rounds.evaluations_in(self.states.begun)
        rows = (proposed.cumsum() - proposed)[events.run] + events.position  # among all proposed points
        points = matrix(pc.list_flatten(proposals["points"]), len(self.space.variables))[rows]
        noise = matrix(events.table["relative_noise"], self.f.shape[1]) * self._noise_scales()[events.run]
        return {
            "run_id": self.run_ids.take(events.run),
            "index": self.index,
            "round": self.round_of,
            "x": vectors(overlaid(self.space.to_native(np.nan_to_num(points)), events.table["x"])),
            "y": vectors(overlaid(self.f, events.table["observed"]) + noise),
            "f": events.table["f"],
            "origin": pc.list_flatten(proposals["origins"]).take(rows),
            "outcomes": vectors(self.outcomes),
            "feasible": self.feasible,
            "failed": self.failed,
            "error": events.table["error"],
            "metrics": events.table["metrics"],
        }

    def round_columns(self) -> dict[str, Any]:
        rounds, evaluations = self.rounds, self.evaluations
        counted = self.round_of < self.states.finished[evaluations.run]
        row_of = (self.first_round[evaluations.run] + self.round_of)[counted]

        def evaluating(column: str) -> Any:
            return np.bincount(row_of, numbers(evaluations.table[column])[counted], len(rounds.run))

        keeps_time = self.problem.durations or self.problem.simulator
        clock = np.where((rounds.position == 0) & bool(keeps_time), 0, np.nan)
        np.fmax.at(clock, row_of[self.round_of[counted] > 0], self._clocks()[counted & (self.round_of > 0)])
        fitting, proposing = numbers(rounds.table["fit_seconds"]), numbers(rounds.table["cpu_seconds"])
        return {
            "run_id": self.run_ids.take(rounds.run),
            "round": rounds.position,
            "evaluations": self.ends,
            "clock": clock,
            **self.scores,
            "fit_seconds": fitting,
            "propose_seconds": proposing - fitting,
            "evaluate_seconds": evaluating("cpu_seconds"),
            "cpu_seconds": proposing + evaluating("cpu_seconds"),
            "wall_seconds": numbers(rounds.table["wall_seconds"]) + evaluating("wall_seconds"),
            **{name: rounds.table[name] for name in ("fallbacks", "diagnostics", "log_loss")},
            "members": self._members(),
        }

    def run_columns(self, rounds: Mapping[str, Any]) -> dict[str, Any]:
        states, cells, n = self.states, self.cells, len(self.cells)
        last = np.where(states.finished > 0, self.first_round[1:] - 1, -1)
        final = {name: np.append(rounds[name], np.nan)[last] for name in [*self.scores, "clock"]}
        errors = dict(zip(states.failures.run.tolist(), states.failures.table["error"].to_pylist()))

        def over_rounds(values: Array) -> Any:
            return np.bincount(self.rounds.run, values, n)

        def over_evaluations(values: Any) -> Any:
            return np.bincount(self.evaluations.run, values, n)

        first_feasible = np.full(n, np.nan)
        np.fmin.at(first_feasible, self.evaluations.run[self.feasible], self.index[self.feasible] + 1)
        # An evaluation of the design may have begun before the clock did, and one of an unfinished round ends after it.
        ends, limits = self._clocks(), final["clock"][self.evaluations.run]
        begins = np.maximum(ends - numbers(self.evaluations.table["duration"]), 0)
        busy = over_evaluations(np.nan_to_num(np.minimum(ends, limits) - np.minimum(begins, limits)))
        offered = final["clock"] * [cell.batch_size for cell in cells]
        seconds = {name: over_rounds(values) for name, values in rounds.items() if name.endswith("_seconds")}
        is_imported = [cell.strategy.imported for cell in cells]
        return {
            "run_id": self.run_ids,
            "problem": [self.problem.label] * n,
            "strategy": [cell.strategy.label for cell in cells],
            **{name: [getattr(cell, name) for cell in cells] for name in ("batch_size", "schedule", "seed")},
            "status": np.select([states.done, states.failed], ["done", "failed"], "partial").tolist(),
            "evaluations": states.stored,
            "failed_evaluations": over_evaluations(self.failed),
            "feasible_share": over_evaluations(self.feasible) / np.where(states.stored, states.stored, np.nan),
            "first_feasible": first_feasible,
            **final,
            "busy_share": busy / np.where(offered > 0, offered, np.nan),
            "beats_best": self.scorer.beats_best(final),
            **{name: np.where(is_imported, np.nan, values) for name, values in seconds.items()},  # theirs are unknown
            "fallbacks": over_rounds(numbers(pc.list_value_length(self.rounds.table["fallbacks"]))),
            **{name: over_rounds(numbers(self.rounds.table[name])) for name in ("actor_calls", "tasks")},
            "error": [errors[run] if failed else None for run, failed in enumerate(states.failed)],
            "engine": [cell.strategy.engine for cell in cells],
            **{name: _of_attempts(states.starts, name, n) for name in _COLUMNS["start"]},
        }

    def _initial_values(self, run: int) -> Array:
        return self.f[self.first_evaluation[run] :][: self.problem.initial]

    def _clocks(self) -> Array:
        return numbers(self.evaluations.table["clock"], np.nan)

    def _noise_scales(self) -> Array:
        """runs × M. A share of the mean is unknown until the design is whole."""
        scales = np.full((len(self.cells), self.f.shape[1]), np.nan if self.problem.noise else 1.0)
        for run in self.scorable if self.problem.noise else []:
            scales[run] = noise_scale(self.problem.noise, self._initial_values(run))
        return scales

    def _members(self) -> pa.ListArray:
        """With their nominations in native units."""
        members = self.rounds.table["members"].combine_chunks()
        reports = members.flatten()
        fields = dict(zip(reports.type.names, reports.flatten()))
        unit = matrix(fields["nominations"].flatten(), len(self.space.variables))
        points = self.space.to_native(unit)
        if self.space.domain.categorical.any():  # each seed has its own order of the choices
            rounds = pc.list_parent_indices(members).take(pc.list_parent_indices(fields["nominations"])).to_numpy()
            seeds = np.array([cell.seed for cell in self.cells])[self.rounds.run[rounds]]
            for seed in np.unique(seeds).tolist():
                points[seeds == seed] = self.space.shuffled(seed).to_native(unit[seeds == seed])
        fields["nominations"] = regrouped(vectors(points), fields["nominations"])
        return regrouped(pa.StructArray.from_arrays(list(fields.values()), list(fields)), members)


def _in_order_of_ending(states: RunStates) -> tuple[Events, Indices]:
    """The evaluations and their indices in the table. Where rounds overlap, those after the design go by the clock."""
    events = states.evaluations
    initial = states.rounds.initial[events.run]
    by_clock = states.rounds.overlapping[events.run] & (events.position >= initial)
    if not by_clock.any():
        return events, events.position
    order = np.lexsort((events.position, np.where(by_clock, numbers(events.table["clock"]), -1), events.run))
    # The order moves rows only among those that go by the clock, which come last in their run.
    runs = events.run[by_clock]
    index = events.position.copy()
    index[by_clock] = initial[by_clock] + np.arange(len(runs)) - np.searchsorted(runs, runs)
    return Events(events.table.take(order), events.run, events.position[order]), index


def _of_attempts(starts: Events, column: str, runs: int) -> list[str | None]:
    """The last attempt's settings. The rest hold every attempt's value, since the results and seconds mix them."""
    values: dict[int, dict[str, None]] = defaultdict(dict)
    for run, value in zip(starts.run.tolist(), starts.table[column].to_pylist()):
        if column == "settings":
            values[run].clear()
        values[run][value] = None
    join = _joined_versions if column == "versions" else lambda each: " + ".join(sorted(each))
    return [join(list(values[run])) if values[run] else None for run in range(runs)]


def _joined_versions(attempts: list[str]) -> str:
    """One JSON object, in which a package that changed reads "old + new"."""
    if len(attempts) == 1:
        return attempts[0]
    seen: dict[str, dict[str, None]] = defaultdict(dict)
    for name, version in (item for attempt in attempts for item in json.loads(attempt).items()):
        seen[name] |= dict.fromkeys(version.split(" + "))
    return json.dumps({name: " + ".join(versions) for name, versions in seen.items()}, sort_keys=True)


def _whole_rows(values: Array) -> Array:
    return values[~np.isnan(values).any(axis=1)]
