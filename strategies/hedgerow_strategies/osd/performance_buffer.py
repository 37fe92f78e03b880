"""DGEMO's performance buffer (Schulz et al., 2018): the best points in each direction from an origin below them all."""

from functools import cache

import numpy as np
from scipy.spatial import Delaunay, KDTree

from hedgerow import Array, numerics

_MARGIN = 0.01  # between the origin and the lowest value
_CELL_SIZE = 10
_DISTANCE_UNIT = 0.2  # the excess distance that costs 1
_MAX_COST = 10.0  # of a cell that its patch misses, and of neighbouring cells with different patches


class PerformanceBuffer:
    """Rows of `x`, `values`, `patch`, `cell`, `distance` and `rank` are sorted by cell, then by distance."""

    def __init__(self, x: Array, values: Array) -> None:
        self._directions = _cell_directions(values.shape[1])
        self.origin = np.full(values.shape[1], np.inf)
        self.x, self.values, self.patch = x[:0], values[:0], np.empty(0, dtype=np.intp)
        self.insert(x, values, np.zeros(len(x), dtype=np.intp))

    def lower_origin(self, values: Array) -> None:
        lowest = values.min(axis=0)
        self.origin = np.where(lowest <= self.origin, lowest - _MARGIN, self.origin)

    def insert(self, x: Array, values: Array, patch: numerics.Indices) -> None:
        """Add points, and keep in each cell those nearest to the origin."""
        self.lower_origin(values)
        x, values, patch = np.vstack([self.x, x]), np.vstack([self.values, values]), np.hstack([self.patch, patch])
        offsets = values - self.origin
        distance = np.linalg.norm(offsets, axis=1)
        cell = self._directions.query(offsets / distance[:, None])[1]
        order = np.lexsort([distance, cell])
        rank = np.arange(len(order)) - np.searchsorted(cell[order], cell[order])
        keep, self.rank = order[rank < _CELL_SIZE], rank[rank < _CELL_SIZE]
        self.x, self.values, self.patch = x[keep], values[keep], patch[keep]
        self.cell, self.distance = cell[keep], distance[keep]

    def draw(self, count: int, rng: np.random.Generator) -> Array:
        """count × d inputs at random: cell leaders first, then the runners-up, and so on."""
        return self.x[np.resize(np.argsort(self.rank + rng.random(len(self.rank))), count)]

    def offers(self) -> tuple[numerics.Indices, numerics.Indices]:
        """One row per occupied cell and its region's label, after neighbouring cells have agreed on few patches."""
        leaders = np.flatnonzero(self.rank == 0)
        cell, patch = np.cumsum(self.rank == 0) - 1, np.unique(self.patch, return_inverse=True)[1]
        costs = np.full((len(leaders), patch.max() + 1), _MAX_COST)
        np.minimum.at(costs, (cell, patch), (self.distance - self.distance[leaders[cell]]) / _DISTANCE_UNIT)
        labels = conditional_modes(costs, _neighbours(self._directions.data[self.cell[leaders]]), patch[leaders])
        matching = np.flatnonzero(patch == labels[cell])
        served, first = np.unique(cell[matching], return_index=True)
        leaders[served] = matching[first]
        return leaders, labels


def conditional_modes(costs: Array, neighbours: list[numerics.Indices], labels: numerics.Indices) -> numerics.Indices:
    """Lower Σ_c costs[c, label_c] + 10 · (neighbouring pairs that differ), one cell at a time, until none can."""
    labels, changed = labels.copy(), True
    while changed:
        changed = False
        for cell, around in enumerate(neighbours):
            energy = costs[cell] - _MAX_COST * np.bincount(labels[around], minlength=costs.shape[1])
            if energy[best := energy.argmin()] < energy[labels[cell]]:
                labels[cell], changed = best, True
    return labels


@cache
def _cell_directions(n_objectives: int) -> KDTree:
    """Unit vectors: 100 at equal angles, or the 990 of a triangular lattice."""
    if n_objectives == 2:
        angles = (np.arange(100) + 0.5) * np.pi / 200
        return KDTree(np.column_stack([np.cos(angles), np.sin(angles)]))
    lattice = np.array([(i, j, 43 - i - j) for i in range(44) for j in range(44 - i)])
    return KDTree(lattice / np.linalg.norm(lattice, axis=1, keepdims=True))


def _neighbours(directions: Array) -> list[numerics.Indices]:
    """By Delaunay triangulation on the simplex; in a chain where the cells lie on one line."""
    places = (directions / directions.sum(axis=1, keepdims=True)) @ [[0, 0], [1, 0], [0.5, 0.75**0.5]][
        : directions.shape[1]
    ]
    if np.linalg.matrix_rank(places - places[0], tol=1e-9) < 2:
        return [np.intersect1d([cell - 1, cell + 1], range(len(places))) for cell in range(len(places))]
    bounds, cells = Delaunay(places).vertex_neighbor_vertices
    return np.split(cells, bounds[1:-1])
