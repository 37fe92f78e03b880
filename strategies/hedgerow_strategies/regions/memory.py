"""MORBO's trust regions from round to round: where they lie, which data they see, and when they shrink."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from hedgerow import Context, numerics
from hedgerow_strategies.regions.box import FIRST_EDGE, Box, sorted_rows
from hedgerow_strategies.regions.record import Record

_FEWEST_ROWS, MOST_ROWS = 250, 2000  # of a region's models
RESTART = -1  # the owner of a point that no region proposed


@dataclass
class TrustRegion:
    centre: Any = None  # d
    edge: float = FIRST_EDGE
    failures: int = 0  # evaluations in a row

    def box(self, context: Context, times: float = 1) -> Box:
        return Box.around(np.array(self.centre), times * self.edge, context.domain)

    def rows(self, context: Context) -> numerics.Indices:
        """The observations within twice its edge or, if those are too few or too many, the nearest."""
        inside = np.flatnonzero(self.box(context, times=2).holds(context.x))
        count = np.clip(len(inside), min(_FEWEST_ROWS, 2 * context.n_variables), MOST_ROWS)
        if count == len(inside):
            return inside
        rows = sorted_rows(context.x, np.arange(len(context.x)))
        return np.sort(rows[np.argsort(cdist([self.centre], context.x[rows])[0], kind="stable")[:count]])


@dataclass
class Memory:
    """What outlives a round."""

    regions: list[TrustRegion]
    initial: int  # how many observations the first round had
    seen: int  # how many have been judged
    restart_rows: list[int]  # the observations that restarts proposed
    awaited: list[Any]  # (point, owner) for each proposal that has no result yet
    barred: list[Any]  # (point, last round)

    @classmethod
    def of(cls, context: Context, regions: int) -> "Memory":
        if context.state is None:
            return cls([TrustRegion() for _ in range(regions)], len(context.x), len(context.x), [], [], [])
        return cls(**context.state | {"regions": [TrustRegion(**region) for region in context.state["regions"]]})

    def judge(self, record: Record) -> None:
        """Halve the regions that keep failing. A result answers the nearest proposal, since users round settings."""
        context, is_new = record.context, record.context.domain.is_new
        if self.awaited and len(context.x) > self.seen:
            points, owners = map(np.array, zip(*self.awaited))
            owner = owners[cdist(context.x[self.seen :], points).argmin(axis=1)]
            self.restart_rows += (self.seen + np.flatnonzero(owner == RESTART)).tolist()
            for k, region in enumerate(self.regions):
                if len(new := self.seen + np.flatnonzero(owner == k)):
                    region.failures = 0 if record.is_progress(new, self.seen) else region.failures + len(new)
                if region.failures >= max(context.n_variables // 3, 10):
                    region.edge, region.failures = region.edge / 2, 0
        points = np.reshape([point for point, _ in self.awaited], (-1, context.n_variables))
        running = ~is_new(points, context.taken) & is_new(points, np.vstack([context.x, context.failed]))
        self.awaited, self.seen = [self.awaited[row] for row in np.flatnonzero(running)], len(context.x)
        self.barred = [(point, last) for point, last in self.barred if last >= context.round]

    def recentre(self, record: Record) -> None:
        """Each region takes the first leader that is free: within its box if there is one, or else anywhere."""
        context, leaders = record.context, record.leaders
        for region in self.regions:
            others = [other.centre for other in self.regions if other is not region and other.centre is not None]
            free = context.domain.is_new(leaders, np.array(others + [point for point, _ in self.barred]))
            near = free if region.centre is None else free & region.box(context).holds(leaders)
            region.centre = leaders[(near if near.any() else free).argmax()]

    def decay(self, context: Context) -> float:
        """From 1 to ½ over the budget, with the logarithm of the evaluations made (Regis and Shoemaker, 2013)."""
        made, remaining = max(len(context.x) - self.initial, 0), context.remaining
        return 1.0 if remaining is None else 1 - 0.5 * math.log1p(made) / math.log1p(made + remaining)
