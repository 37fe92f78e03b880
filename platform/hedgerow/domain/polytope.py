"""Variables under linear constraints, where the legal points cannot be listed."""

from collections.abc import Sequence

import numpy as np

from hedgerow.domain.domain import Domain, Mask
from hedgerow.domain.linear import Linear
from hedgerow.domain.repair import any_solution, repaired
from hedgerow.domain.variables import Variable
from hedgerow.domain.walking import walk
from hedgerow.numerics.arrays import Array

_POOL = 128  # legal points, from which the random walks start
_FIRST_SWEEPS, _SWEEPS = 30, 4  # of the walks that make the pool, and of those from it
_COMMON = 0.05  # where at least this share of free draws is legal, sampling just rejects the rest


class Polytope(Domain):
    """Raises ValueError if there is no legal point."""

    def __init__(self, variables: Sequence[Variable], linear: Linear) -> None:
        super().__init__(variables)
        self.linear = linear
        rng = np.random.default_rng(0)  # the pool belongs to the domain, and is the same in every run
        free = self.to_native(super().sample(8 * _POOL, rng))
        self._legal_share = linear.holds(free).mean()
        moved, legal = repaired(self, linear, free[:_POOL])
        starts = np.resize(moved[legal] if legal.any() else any_solution(self, linear), moved.shape)
        self._pool = self.to_unit(walk(self, linear, starts, _FIRST_SWEEPS, rng))

    @property
    def is_box(self) -> bool:
        return False

    @property
    def size(self) -> None:
        return None

    def contains(self, points: Array) -> Mask:
        return super().contains(points) & self.linear.holds(self.to_native(points))

    def project(self, points: Array) -> Array:
        """Where no legal point is found nearby, it is the nearest one of the pool."""
        points = self._snapped(points)
        native = self.to_native(points)
        if len(broken := np.flatnonzero(~self.linear.holds(native))):
            moved = self._snapped(self.to_unit(repaired(self, self.linear, native[broken])[0]))
            for i in np.flatnonzero(~self.linear.holds(self.to_native(moved))):
                moved[i] = self._pool[np.square(self._pool - points[broken[i]]).sum(axis=1).argmin()]
            points[broken] = moved
        return points

    def sample(self, n: int, rng: np.random.Generator) -> Array:
        """Exactly uniform where the region is a fair share of the box. Otherwise the ends of short random walks."""
        if self._legal_share < _COMMON:
            starts = self._pool[rng.integers(_POOL, size=n)]
            points = self.to_unit(walk(self, self.linear, self.to_native(starts), _SWEEPS, rng))
            return np.where(self.contains(points)[:, None], points, starts)
        points = np.empty((0, self.n_variables))
        while len(points) < n:
            drawn = super().sample(int((n - len(points)) / self._legal_share) + 8, rng)
            points = np.vstack([points, drawn[self.linear.holds(self.to_native(drawn))]])
        return points[:n]
