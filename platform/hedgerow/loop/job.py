"""What a worker needs to compute one run."""

from dataclasses import dataclass, field

import numpy as np

from hedgerow.contracts.problem import Problem
from hedgerow.contracts.strategy import Strategy
from hedgerow.contracts.streams import stream
from hedgerow.domain.domain import Design
from hedgerow.domain.records import Records
from hedgerow.loop.clocks import Durations
from hedgerow.loop.rounds import Rounds
from hedgerow.loop.schedules import SCHEDULES, Schedule, ScheduleName
from hedgerow.numerics.arrays import Array


@dataclass(frozen=True)
class Protocol:
    """How a problem is posed. Its design, noise and durations depend on the seed alone, so that runs are paired."""

    initial: int  # the points of round 0, earlier results included
    budget: int  # all points, likewise
    design: Design = "sobol"
    noise: float = 0.0  # the deviation as a share of each objective's mean over the initial design, or
    noise_std: tuple[float, ...] | None = None  # in the objectives' own units
    log_loss: int = 0  # held-out points
    durations: Durations | None = None  # None for real time
    earlier: Records | None = None  # results that every run starts from

    def relative_noise(self, n_objectives: int, seed: int) -> Array:
        """budget × M, such that y = f + this × `noise_scale`. A larger budget only adds rows."""
        normals = stream(seed, 0, "noise").standard_normal((self.budget, n_objectives))
        return np.asarray(self.noise_std or self.noise) * normals


def noise_scale(share_of_mean: float, initial_values: Array) -> Array:
    """M factors: the absolute means over the initial design (n × M) where the noise is a share of those, or else 1."""
    if not share_of_mean:
        return np.ones(initial_values.shape[1])
    return np.abs(np.nansum(initial_values, axis=0)) / np.maximum(np.isfinite(initial_values).sum(axis=0), 1)


@dataclass(frozen=True)
class Job:
    run_id: str
    lineage: str
    problem: Problem
    simulator: str | None  # the identity under which an expensive problem's evaluations are kept
    protocol: Protocol
    strategy: Strategy
    batch_size: int
    schedule_name: ScheduleName
    seed: int
    settings: str  # JSON
    versions: str  # JSON, of the libraries that it must run on
    imported: Records | None = None  # the whole run, if it was made elsewhere
    run_cpus: int = 1
    evaluation_resources: dict[str, float] = field(default_factory=lambda: {"CPU": 1})

    @property
    def schedule(self) -> Schedule:
        # A simulated clock follows the published protocol, and a share of the mean needs the whole design.
        return SCHEDULES[self.schedule_name](self.batch_size, bool(self.protocol.durations or self.protocol.noise))

    @property
    def rounds(self) -> Rounds:
        return self.schedule.rounds(self.protocol.initial, self.protocol.budget)
