"""One run, as a stream of log rows: a state, a schedule that says when to ask it, an evaluator and a clock."""

import time
import traceback
from collections.abc import Iterator
from dataclasses import asdict, replace
from functools import cached_property

import numpy as np

from hedgerow import numerics
from hedgerow.contracts.proposal import Proposal, to_json
from hedgerow.contracts.streams import stream
from hedgerow.loop.clocks import DRAWS, Clock, SimulatedClock, WallClock, cpu_clock
from hedgerow.loop.evaluating import outages
from hedgerow.loop.evaluating.evaluators import Evaluator, Simulations
from hedgerow.loop.evaluating.measuring import with_outcomes
from hedgerow.loop.importing import imported_run, recorded_results
from hedgerow.loop.isolation import one_thread, threads
from hedgerow.loop.job import Job, noise_scale
from hedgerow.loop.log_loss import HeldOut
from hedgerow.loop.memory import memory_after, stored_form
from hedgerow.loop.provenance import hardware
from hedgerow.loop.resuming import Past, resume
from hedgerow.loop.rows import Row, of_kind
from hedgerow.loop.state import State
from hedgerow.loop.workers import Workers
from hedgerow.numerics.arrays import Array


def run(job: Job, stored: list[Row], workers: Workers) -> Iterator[list[Row]]:
    """The rows that the store lacks, in groups that must be written together. An exception ends it with a failure."""
    past = resume(job, stored)
    key = {"run_id": job.run_id, "epoch": past.epoch}
    start = {
        "kind": "start",
        "position": past.attempt,
        "lineage": job.lineage,
        "settings": job.settings,
        "versions": job.versions,
        "hardware": hardware(),
        "parallelism": workers.parallelism,
    }
    opening = [row | key for row in [*(past.events.values() if past.copied else []), start]]
    try:
        job = replace(job, problem=job.problem.fresh_copy(), strategy=job.strategy.fresh_copy())
        job.problem.prepare()
        workers.prepare(job.strategy)
        numerics.sobol  # noqa: B018 (loads the designs before the clock starts)
        yield opening
        opening = []
        # Built-in strategies stay on one thread, so that `resources` changes none of their results.
        with one_thread() if job.strategy.is_built_in() else threads(job.run_cpus):
            for rows in imported_run(job, job.imported) if job.imported else _Run(job, past, workers).steps():
                yield [row | key for row in rows]
    except (Exception, SystemExit):
        yield [*opening, {"kind": "failure", "position": past.attempt, "error": traceback.format_exc(), **key}]


class _Run:
    """Stored events are replayed through the same steps that made them, so a resumed run goes on as it would have."""

    def __init__(self, job: Job, past: Past, workers: Workers) -> None:
        self.job, self.past, self.stored, self.workers = job, past, past.events, workers
        self.protocol, self.schedule, self.rounds = job.protocol, job.schedule, job.rounds
        self.problem = problem = job.problem.for_seed(job.seed)
        self.space = space = problem.space().shuffled(job.seed)
        objectives = len(space.objectives)
        noisy = bool(self.protocol.noise or self.protocol.noise_std) or problem.noise_free() is False
        self.state = State(job.strategy, space, job.seed, self.protocol.budget, noisy, self.protocol.design)
        self.evaluator = (
            Simulations(job, problem, objectives, workers.calls)
            if job.simulator
            else Evaluator(job, problem, objectives)
        )
        self.clock = self._clock()
        self.noise = self.protocol.relative_noise(objectives, job.seed)
        self.held_out = HeldOut(problem, space, self.protocol.log_loss, job.seed)
        # An evaluation is pending until it is told. It first arrives, and then ends by the clock.
        self.pending: list[int] = []  # indices, like the rows of `state.pending`
        self.arrived: dict[int, Row] = {}
        self.ended: dict[int, Row] = {}
        self.natives: dict[int, list[float]] = {}  # the pending points, where the log needs them
        self.probes: set[int] = set()
        self.design_in_flight = self.rounds.initial
        self.watch = outages.Watch()

    def steps(self) -> Iterator[list[Row]]:
        round, count = 0, int(self.rounds.count)
        while round < count or self._in_flight():
            if round < count and self._may_ask():
                yield from self._begin(round)
                round += 1
            elif ended := self.clock.ended(self.arrived, self._in_flight()):
                self.ended |= {index: self.arrived.pop(index) for index in ended}
                self.design_in_flight -= sum(index < self.rounds.initial for index in ended)
            elif results := self.evaluator.collect(self.clock.patience(self.arrived)):
                yield self._receive([with_outcomes(row, self.space.outcomes) for row in results])
        self._tell()
        self.watch.check(self.rounds.initial, is_last_chance=not self.past.retries_its_end)

    def _in_flight(self) -> int:
        return len(self.pending) - len(self.ended)

    def _may_ask(self) -> bool:
        if not (in_flight := self._in_flight()):
            return True
        if not self.schedule.has_room(in_flight):
            return False
        successes = self.watch.successes + sum(not row.get("error") for row in self.ended.values())
        return not self.design_in_flight or self.schedule.overtakes_design(self.design_in_flight, successes)

    def _begin(self, round: int) -> Iterator[list[Row]]:
        """Take a round's points from the store or make them, and start their evaluations."""
        self._tell()
        indices = self.rounds.indices(round)
        if (proposal := self.stored.get(("proposal", round))) is None:
            cpu, wall = cpu_clock(), time.perf_counter()
            proposal = self._propose(len(indices)) if round else self._design()
            proposal |= {"kind": "proposal", "position": round, "wall_seconds": time.perf_counter() - wall}
            proposal["cpu_seconds"] = cpu_clock() - cpu + proposal.pop("remote_seconds", 0.0)
            if model := proposal.pop("model", None):
                proposal["log_loss"] = self.held_out.log_loss(model)
            yield [proposal]
        points = np.array(proposal["points"])
        native = self.space.to_native(points)
        if round:
            self.state.record(points, memory_after(proposal, self.state.memory))
            self.clock.start(indices, native)
        else:
            self.state.expect(points)
        self.pending += indices
        self.probes |= {index for index, origin in zip(indices, proposal["origins"]) if origin == "probe"}
        if self.job.simulator or not self.space.domain.is_box:
            self.natives |= dict(zip(indices, native.tolist()))
        self.arrived |= {index: self.stored[key] for index in indices if (key := ("evaluation", index)) in self.stored}
        if round == 0 and self.protocol.earlier:
            earlier = [row for row in recorded_results(self.protocol.earlier) if row["position"] not in self.arrived]
            self.arrived |= {row["position"]: row for row in earlier}
            yield from [earlier] if earlier else []
        self.evaluator.start(indices, native, self.arrived)

    def _design(self) -> Row:
        """Earlier results, then as many new points as `initial` leaves room for."""
        earlier = self.protocol.earlier
        known = self.state.x if earlier is None else self.space.to_unit(earlier.x)
        points = self.state.design(self.rounds.initial - len(known), beside=known)
        origins = ["earlier"] * len(known) + ["initial"] * len(points)
        return {"points": np.vstack([known, points]).tolist(), "origins": origins, "state": None, "fallbacks": []}

    def _propose(self, q: int) -> Row:
        proposal, memory, services = self.state.propose(q, self.workers)
        if self.watch.streak:
            proposal = self._with_probes(proposal)
            services.accounts.fallbacks += [outages.PROBING] * list(proposal.origins or ()).count("probe")
        return {
            "points": proposal.points.tolist(),
            "origins": proposal.origins,
            **stored_form(memory, self.state.memory),
            "diagnostics": to_json(proposal.diagnostics) if proposal.diagnostics else None,
            "members": list(proposal.members) or None,
            "model": services.objective_model() if self.protocol.log_loss else None,
            **asdict(services.accounts),
        }

    def _with_probes(self, proposal: Proposal) -> Proposal:
        state, rng = self.state, stream(self.job.seed, self.state.round + 1, "probes")
        worked, taken = state.x[[not error for error in self.watch.errors]], np.vstack([state.taken, proposal.points])
        probes = outages.probes(min(len(proposal.points), outages.PROBES), worked, taken, self.space.domain, rng)
        origins = ["probe"] * len(probes) + list(proposal.origins or ())[len(probes) :]
        return replace(proposal, points=np.vstack([probes, proposal.points[len(probes) :]]), origins=origins)

    def _receive(self, results: list[Row]) -> list[Row]:
        """Results as log rows."""
        for result in results:
            index = result["position"]
            own = {"kind": "evaluation", "relative_noise": self.noise[index].tolist(), "x": self.natives.get(index)}
            self.arrived[index] = self.clock.stamp(result) | own
        return [self.arrived[result["position"]] for result in results]

    def _tell(self) -> None:
        """Tell the state what has ended, in the order of the indices, and stop if the simulator has broken down."""
        if not (indices := sorted(self.ended)):
            return
        rows, answered = [self.ended[index] for index in indices], np.searchsorted(self.pending, indices).tolist()
        noise = np.array([row["relative_noise"] for row in rows]) * self._noise_scale
        y = np.array([row.get("observed") or row["f"] for row in rows]) + noise
        outcomes = np.array([row.get("outcomes") or [] for row in rows])
        self.state.tell(self.state.pending[answered], y, outcomes, answered)
        self.pending, self.ended = [index for index in self.pending if index not in self.ended], {}
        for index, row in zip(indices, rows):
            self.watch.note(row.get("error"), index in self.probes)
        self.watch.check(self.rounds.initial, is_last_chance=False)

    @cached_property
    def _noise_scale(self) -> Array:
        """Read at the first telling. Where it matters, that is of the whole design."""
        return noise_scale(self.protocol.noise, np.array([self.ended[index]["f"] for index in sorted(self.ended)]))

    def _clock(self) -> Clock:
        if kind := self.protocol.durations:
            draws = DRAWS[kind](stream(self.job.seed, 0, "durations"), self.protocol.budget)
            return SimulatedClock(draws, self.problem.relative_duration)
        if self.job.simulator:
            return WallClock(max((row["clock"] or 0.0 for row in of_kind(self.stored, "evaluation")), default=0.0))
        return Clock()
