"""The books of one optimisation. A study's run and an `Optimizer` both ask it for points and tell it results."""

from dataclasses import dataclass, field

import numpy as np

from hedgerow.contracts.proposal import Proposal
from hedgerow.contracts.strategy import Strategy
from hedgerow.contracts.streams import stream
from hedgerow.domain.domain import Design
from hedgerow.domain.space import Space
from hedgerow.loop.proposing.round import propose
from hedgerow.loop.proposing.services import RoundServices
from hedgerow.loop.workers import Workers
from hedgerow.numerics.arrays import Array

ROUNDING = 0.01  # of each range; data from elsewhere may hold a point of the design only this closely


@dataclass
class State:
    """Points are in the unit cube. Values are as the user gives them, with NaN for what is missing."""

    strategy: Strategy
    space: Space
    seed: int
    budget: int | None = None
    noisy: bool = False
    design_kind: Design = "sobol"
    x: Array = field(init=False)  # n × d, in the order told
    y: Array = field(init=False)  # n × M
    outcomes: Array = field(init=False)  # n × O
    pending: Array = field(init=False)  # asked for, and not yet told
    designed: int = 0  # how much of the design has been used
    round: int = 0  # of the strategy's last proposal
    memory: str | None = None  # JSON: the strategy's state and its models' warm starts

    def __post_init__(self) -> None:
        self.x = self.pending = np.empty((0, len(self.space.variables)))
        self.y, self.outcomes = np.empty((0, len(self.space.objectives))), np.empty((0, len(self.space.outcomes)))

    @property
    def taken(self) -> Array:
        return np.vstack([self.x, self.pending])

    def design(self, count: int, beside: Array | None = None) -> Array:
        """The design's next `count` new points, or as many as the domain has left.

        They avoid the observations, or else the points to lie `beside`. Those may hold some of the design's points, if
        they come from an optimisation with the same seed.
        """
        if not count:
            return self.pending[:0]
        domain, rng = self.space.domain, stream(self.seed, 0, "design")
        earlier = self.x if beside is None else beside
        taken = np.vstack([earlier, self.pending])
        spare = len(earlier) if self.design_kind == "sobol" else 0  # only a sequence can be continued
        points = domain.design(self.design_kind, self.designed + count + spare, rng)[self.designed :]
        if len(points) == count and not len(taken):
            self.designed += count
            return points
        unused = domain.is_new(points, taken)
        if domain.is_box and len(earlier):
            from scipy.spatial import KDTree

            unused &= KDTree(earlier).query(points, p=np.inf, distance_upper_bound=ROUNDING)[0] == np.inf
        rows = np.flatnonzero(unused)[:count]
        self.designed += int(rows.max(initial=-1)) + 1
        others = domain.sample_new(count - len(rows), np.vstack([taken, points[rows]]), rng)
        return np.vstack([points[rows], others])

    def propose(self, q: int, workers: Workers) -> tuple[Proposal, str, RoundServices]:
        """The strategy's next q points and its memory. They count once they are passed to `record`."""
        return propose(
            self.strategy,
            self.space,
            self.x,
            self.y,
            outcomes=self.outcomes,
            pending=self.pending,
            q=q,
            seed=self.seed,
            round=self.round + 1,
            state=self.memory,
            noisy=self.noisy,
            remaining=self.budget and max(self.budget - len(self.x) - len(self.pending), q),
            workers=workers,
        )

    def record(self, points: Array, memory: str | None) -> None:
        """A round's points, whether they have just been proposed or come from a store."""
        self.round, self.memory = self.round + 1, memory
        self.expect(points)

    def expect(self, points: Array) -> None:
        self.pending = np.vstack([self.pending, points])

    def tell(self, x: Array, y: Array, outcomes: Array, answered: list[int]) -> None:
        """Results, and the rows of `pending` that they answer."""
        self.x, self.y = np.vstack([self.x, x]), np.vstack([self.y, y])
        self.outcomes = np.vstack([self.outcomes, outcomes])
        self.pending = np.delete(self.pending, answered, axis=0)
