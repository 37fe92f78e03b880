"""One run, as a stream of log rows."""

import time
import traceback
from collections.abc import Iterator

import numpy as np

from hedgerow import numerics
from hedgerow.contracts.proposal import to_json
from hedgerow.contracts.streams import stream
from hedgerow.contracts.surrogate import Model
from hedgerow.loop.evaluating import evaluate
from hedgerow.loop.isolation import one_thread
from hedgerow.loop.job import Job, Row, noise_scale
from hedgerow.loop.proposing import propose
from hedgerow.loop.provenance import hardware
from hedgerow.loop.resuming import Past, resume
from hedgerow.loop.workers import Workers, cpu_clock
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
        job.problem.prepare()
        workers.prepare(job.strategy)
        numerics.sobol  # noqa: B018 (loads the designs before the clock starts)
        yield opening
        opening = []
        with one_thread():
            for row in _Run(job, past, workers).rows():
                yield [row | key]
    except (Exception, SystemExit):
        yield [*opening, {"kind": "failure", "position": past.attempt, "error": traceback.format_exc(), **key}]


class _Run:
    def __init__(self, job: Job, past: Past, workers: Workers) -> None:
        self.job, self.events, self.workers = job, past.events, workers
        self.problem = job.problem.for_seed(job.seed)
        self.space = self.problem.space()
        self.x = np.empty((job.protocol.budget, len(self.space.variables)))  # in the unit cube
        self.f = np.empty((job.protocol.budget, len(self.space.objectives)))
        self.y = np.empty_like(self.f)
        self.held_out: tuple[Array, Array] | None = None

    def rows(self) -> Iterator[Row]:
        job, (_, objectives) = self.job, self.f.shape
        noise, state = job.protocol.relative_noise(objectives, job.seed), None
        for round, indices in enumerate(job.protocol.rounds(job.batch_size)):
            if (proposal := self.events.get(("proposal", round))) is None:
                proposal = self.proposal(round, indices, state)
                yield proposal
            batch = slice(indices.start, indices.stop)
            self.x[batch], state = proposal["points"], proposal["state"]
            results = [self.events[key] for index in indices if (key := ("evaluation", index)) in self.events]
            if missing := [index for index in indices if ("evaluation", index) not in self.events]:
                points = self.space.to_native(self.x[missing])
                for row in evaluate(self.problem, points, missing, objectives, job.seed, self.workers):
                    results.append(row)
                    yield row | {"kind": "evaluation", "relative_noise": noise[row["position"]].tolist()}
            for row in results:
                self.f[row["position"]] = row["f"]
            if round == 0:
                if all(row.get("error") for row in results):
                    raise RuntimeError(
                        f"every evaluation of the initial design failed, such as:\n{results[0]['error']}"
                    )
                scale = noise_scale(self.f[batch])
            self.y[batch] = self.f[batch] + noise[batch] * scale

    def proposal(self, round: int, indices: range, state: str | None) -> Row:
        job, n = self.job, indices.start
        cpu, wall = cpu_clock(), time.perf_counter()
        if round == 0:
            points = job.protocol.initial_points(self.x.shape[1], job.seed)
            return {
                "kind": "proposal",
                "position": 0,
                "points": points.tolist(),
                "origins": ["initial"] * len(points),
                "state": None,
                "fallbacks": [],
                "cpu_seconds": cpu_clock() - cpu,
                "wall_seconds": time.perf_counter() - wall,
            }
        proposal, state, services = propose(
            job.strategy,
            self.space,
            self.x[:n],
            self.y[:n],
            q=len(indices),
            seed=job.seed,
            round=round,
            state=state,
            remaining=job.protocol.budget - n,
            noisy=bool(job.protocol.noise),
            workers=self.workers,
        )
        accounts = vars(services.accounts).copy()
        row = {
            "kind": "proposal",
            "position": round,
            "cpu_seconds": cpu_clock() - cpu + accounts.pop("remote_seconds"),
            "wall_seconds": time.perf_counter() - wall,
            "points": proposal.points.tolist(),
            "origins": proposal.origins,
            "state": state,
            "diagnostics": to_json(proposal.diagnostics) if proposal.diagnostics else None,
            "members": list(proposal.members) or None,
            **accounts,
        }
        if job.protocol.log_loss and services.models:
            row["log_loss"] = self.log_loss(next(iter(services.models.values())))
        return row

    def log_loss(self, model: Model) -> list[float]:
        from hedgerow.loop.log_loss import standardized_log_loss

        if self.held_out is None:
            job, objectives = self.job, self.f.shape[1]
            x = numerics.sobol(job.protocol.log_loss, self.x.shape[1], stream(job.seed, 0, "held out"))
            rows = evaluate(self.problem, self.space.to_native(x), list(range(len(x))), objectives, job.seed, Workers())
            f = np.array([row["f"] for row in rows]) * self.space.signs
            self.held_out = x[~np.isnan(f[:, 0])], f[~np.isnan(f[:, 0])]
        return standardized_log_loss(model, *self.held_out).tolist()
