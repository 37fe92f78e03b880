"""Unordered variables. Each choice owns an equal slice of its column, and any two lie equally far apart."""

import math

import numpy as np

from hedgerow.numerics.arrays import Array, Indices, packed

GAP = 0.5  # between two choices: about as far as two random values of an ordered variable


class Categories:
    """`choices` holds d counts: 0 for an ordered variable, and 1 for a pinned one, which then has no effect."""

    def __init__(self, choices: Indices | None, d: int) -> None:
        self.choices = np.zeros(d, np.intp) if choices is None else np.asarray(choices)
        self.ordered = self.choices == 0
        self.columns = np.flatnonzero(self.choices)
        self.caps = np.where(self.ordered, np.inf, GAP)  # the most that two coded points differ in each variable
        self.n_free = max(1, d - int(np.count_nonzero(self.choices == 1)))

    def coded(self, points: Array) -> Array:
        """… × d points, with each choice as its position 0, 1, 2 … in the list."""
        if not len(self.columns):
            return packed(points)
        points, counts = np.array(points, dtype=float, order="C"), self.choices[self.columns]
        points[..., self.columns] = np.floor(points[..., self.columns] * counts).clip(0, counts - 1)
        return points

    def distances(self, point: Array, others: Array) -> Array:
        """From one point (d) to n × d others."""
        return np.linalg.norm(np.minimum(np.abs(self.coded(others) - self.coded(point)), self.caps), axis=1)

    def spread_out(self) -> tuple[Indices, Array, float]:
        """For libraries that know only distances: a column for each choice, which holds a height where it is taken.

        Returns each new column's variable, its choice (NaN for an ordered variable), and that height.
        """
        variables = np.repeat(np.arange(len(self.choices)), np.maximum(self.choices, 1))
        levels = np.concatenate([np.arange(count) if count else [np.nan] for count in self.choices])
        return variables, levels.astype(float), GAP / math.sqrt(2)
