"""The shape of a trust region, and the candidates in it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hedgerow import Array, Context, Domain, numerics

FIRST_EDGE = 0.8
_ALTERED = 20  # variables of a candidate, on average


@dataclass(frozen=True)
class Box:
    """A part of the unit cube. It leaves unordered variables free."""

    low: Array  # d
    high: Array  # d

    @classmethod
    def around(cls, centre: Array, edges: Array | float, domain: Domain) -> "Box":
        reach = np.where(domain.categorical > 0, 1, edges / 2)
        return cls((centre - reach).clip(0, 1), (centre + reach).clip(0, 1))

    def holds(self, points: Array) -> NDArray[np.bool_]:
        return np.logical_and.reduce((self.low <= points) & (points <= self.high), axis=1)

    def candidates(self, parents: Array, count: int, avoid: Array, context: Context, share: float = 1.0) -> Array:
        """Up to `count` legal points that are not to be avoided. Each is a random one of k × d parents, altered.

        A variable is drawn anew within the box with probability share · min(20/d, 1), and at least one always is.
        """
        rng, domain, d = context.rng, context.domain, context.n_variables
        altered = rng.random((count, d)) < share * min(_ALTERED / d, 1)
        unaltered = np.flatnonzero(~altered.any(axis=1))
        altered[unaltered, rng.integers(d, size=len(unaltered))] = True
        anew = self.low + (self.high - self.low) * numerics.sobol(count, d, rng)
        points = np.where(altered, anew, rng.choice(parents, count))
        if domain.is_box:
            return points
        points = domain.project(points)
        points = points[domain.is_first(points) & domain.is_new(points, avoid)]
        if len(points):
            return points
        context.fallback("a trust region holds no new point: took candidates from the whole domain")
        return domain.sample_new(count, avoid, rng)


def sorted_rows(x: Array, rows: numerics.Indices) -> numerics.Indices:
    """These rows of x, in an order that does not depend on when they were told."""
    return rows[np.lexsort(x[rows].T)]
