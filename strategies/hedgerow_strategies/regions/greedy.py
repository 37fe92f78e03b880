"""MORBO's batch: greedily by the hypervolume that a candidate of any region adds, under a new draw for each point."""

from copy import copy
from dataclasses import dataclass

import numpy as np

from hedgerow import Array, Context, Model, SamplePaths, numerics, output_scale
from hedgerow_strategies.regions.box import Box
from hedgerow_strategies.regions.record import Record

Merit = tuple[int, float]  # the rule that applies, and the score under it; more is better in both
LEAST_VIOLATION, SCALARIZATION, HYPERVOLUME = range(3)
RULES = "least violation", "scalarisation", "hypervolume"


@dataclass(frozen=True)
class Pool:
    """A region's candidates, and functions drawn from its models."""

    box: Box
    candidates: Array  # p × d
    paths: list[SamplePaths]  # of the objectives and, if there are any, of the violations

    @classmethod
    def drawn(cls, box: Box, candidates: Array, models: list[Model], count: int, context: Context) -> "Pool":
        return cls(box, candidates, [model.paths(count, context.rng) for model in models])

    def at(self, points: Array) -> Array:
        """count × p × (M + K)."""
        return np.concatenate([paths(points) for paths in self.paths], axis=2)

    def at_candidates(self) -> Array:
        return self.at(self.candidates)


def greedy_batch(pools: list[Pool], count: int, in_flight: Array, record: Record) -> list[tuple[Array, int, int]]:
    """Up to `count` points, each with its pool and rule. A pool's draws extend to the points in flight in its box."""
    context = record.context
    undominated = numerics.Region(context.y[record.front], record.reference)
    drawn, scale = context.map(Pool.at_candidates, pools), output_scale(context.y)
    unused = [np.ones(len(pool.candidates), dtype=bool) for pool in pools]
    believed = [values[:, :0] for values in drawn]

    def believe(points: Array) -> None:
        for k, pool in enumerate(pools):
            if len(inside := points[pool.box.holds(points)]):
                believed[k] = np.hstack([believed[k], pool.at(inside)])

    believe(in_flight)
    picks = []
    for draw in range(count):
        weights, offers = context.rng.dirichlet(np.ones(len(scale))) / scale, []
        for k, rows in enumerate(map(np.flatnonzero, unused)):
            if len(rows):
                merit, best = best_row(drawn[k][draw, rows], believed[k][draw], undominated, weights, record)
                offers.append((merit, k, rows[best]))
        if not offers:
            break
        (rule, _), owner, row = max(offers)
        point = pools[owner].candidates[row]
        picks.append((point, owner, rule))
        unused[owner][row] = False
        if not context.domain.is_box:  # where pools may share a point
            unused = [left & context.domain.is_new(pool.candidates, point) for left, pool in zip(unused, pools)]
        believe(point[None])
    return picks


def best_row(
    values: Array, believed: Array, undominated: "numerics.Region", weights: Array, record: Record
) -> tuple[Merit, int]:
    """The best of p × (M + K) drawn values, given those drawn at the points in flight."""
    m = len(weights)
    total = record.total_violation(values[:, m:])
    if not len(feasible := np.flatnonzero(total == 0)):
        return (LEAST_VIOLATION, -total.min()), int(total.argmin())
    region = copy(undominated)
    region.add(believed[record.total_violation(believed[:, m:]) == 0, :m])
    rule, scores = HYPERVOLUME, region.improvement(values[feasible, :m])
    if scores.max() <= 0:
        rule, scores = SCALARIZATION, -values[feasible, :m] @ weights
    return (rule, scores.max()), int(feasible[scores.argmax()])
