"""What a worker needs to compute one run."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from hedgerow import numerics
from hedgerow.contracts.problem import Problem
from hedgerow.contracts.strategy import Strategy
from hedgerow.contracts.streams import stream
from hedgerow.numerics.arrays import Array

Row = dict[str, Any]  # one event of the store's log
Design = Literal["sobol", "lhs", "maximin-lhs"]


@dataclass(frozen=True)
class Protocol:
    """How a problem is posed. Its design and noise depend on the seed alone, so that runs are paired."""

    initial: int
    budget: int
    noise: float
    design: Design
    log_loss: int  # held-out points; 0 for none

    def initial_points(self, n_variables: int, seed: int) -> Array:
        draw = {"sobol": "sobol", "lhs": "latin_hypercube", "maximin-lhs": "maximin_latin_hypercube"}[self.design]
        return getattr(numerics, draw)(self.initial, n_variables, stream(seed, 0, "design"))

    def relative_noise(self, n_objectives: int, seed: int) -> Array:
        """budget × M. A larger budget only adds rows."""
        return self.noise * stream(seed, 0, "noise").standard_normal((self.budget, n_objectives))

    def rounds(self, batch_size: int) -> list[range]:
        """The indices of each round's evaluations. The last batch may be short."""
        later = range(self.initial, self.budget, batch_size)
        return [range(self.initial), *(range(start, min(start + batch_size, self.budget)) for start in later)]


def noise_scale(initial_values: Array) -> Array:
    """The M absolute means over the initial design (n × M), failed evaluations aside: y = f + relative noise × this."""
    succeeded = initial_values[~np.isnan(initial_values[:, 0])]
    return np.abs(succeeded.sum(axis=0)) / max(len(succeeded), 1)


@dataclass(frozen=True)
class Job:
    run_id: str
    lineage: str
    problem: Problem
    protocol: Protocol
    strategy: Strategy
    batch_size: int
    seed: int
    settings: str  # JSON
    versions: str  # JSON, of the libraries that it must run on
