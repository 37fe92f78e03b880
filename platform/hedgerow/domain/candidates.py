"""A finite set of points, such as the rows of a table."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from hedgerow.domain.climbing import Loss
from hedgerow.domain.domain import MAX_LISTED, Domain, Mask
from hedgerow.domain.variables import Variable
from hedgerow.numerics.arrays import Array, Indices

MAX_CANDIDATES = 1_000_000
_NEIGHBOURS = 32  # nearest rows, to which a search may move
_ROUNDING = 1e-12  # a row that went to the unit cube and back is still this close to itself


class Candidates(Domain):
    """Only these n × d distinct native rows are legal."""

    def __init__(self, variables: Sequence[Variable], rows: Array) -> None:
        super().__init__(variables)
        self.rows, self.points = rows, self.to_unit(rows)
        self.rows.flags.writeable = self.points.flags.writeable = False

    @property
    def is_box(self) -> bool:
        return False

    @property
    def size(self) -> int:
        return len(self.rows)

    def to_native(self, unit: Array) -> Array:
        """A legal point gives its row to the last bit."""
        found = self._find(unit)
        return np.where((found < self.size)[..., None], self.rows[found % self.size], super().to_native(unit))

    def project(self, points: Array) -> Array:
        return self.points[self._nearest(self._snapped(points), 1)]

    def contains(self, points: Array) -> Mask:
        return self._find(points) < self.size

    def sample(self, n: int, rng: np.random.Generator) -> Array:
        return self.points[rng.integers(self.size, size=n)]

    def _same_pairs(self, points: Array, others: Array) -> tuple[Indices, Indices]:
        """Two rows are never the same point, however close."""
        i, j = super()._same_pairs(points, others)
        apart = np.abs(points[i] - others[j]).max(axis=1) > _ROUNDING
        if apart.any():
            apart &= self.contains(points[i]) & self.contains(others[j])
        return i[~apart], j[~apart]

    def _neighbours(self, points: Array) -> tuple[Array, Indices]:
        """The nearest rows, and the rows that differ in one discrete variable alone."""
        count = min(_NEIGHBOURS, self.size)
        moves, owners = super()._neighbours(points)
        legal = self.contains(moves)
        return (
            np.vstack([self.points[self._nearest(points, count).ravel()], moves[legal]]),
            np.concatenate([np.repeat(np.arange(len(points)), count), owners[legal]]),
        )

    def _polish(self, loss: Loss, starts: Array) -> tuple[Array, Array]:
        return starts, loss(starts)

    def _nearest(self, points: Array, count: int) -> Indices:
        # In a large table of many columns the very nearest rows take too long to find, and near ones do.
        return np.asarray(self._tree.query(points, count, eps=0 if self.size <= MAX_LISTED else 2)[1])

    def _find(self, points: Array) -> Indices:
        """The position of each point among the rows, or else their number."""
        return np.asarray(self._tree.query(np.nan_to_num(points, nan=-1), distance_upper_bound=_ROUNDING)[1])

    def _all_points(self) -> Array:
        return self.points

    @cached_property
    def _tree(self) -> KDTree:
        return KDTree(self.points, leafsize=32, balanced_tree=False)


def distinct_rows(rows: Array) -> Array:
    """Each row once, sorted, so that the order of a table changes nothing."""
    # Big-endian bytes sort alike on every machine, and several times as fast as rows of numbers.
    keys = np.ascontiguousarray(rows + 0.0, dtype=">f8").view(f"V{8 * rows.shape[1]}")
    return np.unique(keys).view(">f8").reshape(-1, rows.shape[1]).astype(float)
