"""RBF and Matérn 5/2 correlations, and their gradients.

With δ_j = x_j − t_j and r² = Σ_j (δ_j/ℓ_j)², RBF is k = exp(−r²/2) and Matérn is k = (1 + √5 r + 5r²/3) exp(−√5 r).
The *slope* is s = −2 dk/d(r²), so dk/dx_j = −s δ_j/ℓ_j² and dk/d(log ℓ_j) = s (δ_j/ℓ_j)².

The compiled functions take coded points (see `categories.py`), the d *rates* 1/ℓ and the d *caps* on |δ|. The points t
of the basis come as d × m *columns*, so that the inner loops run over m and vectorise.
"""

import math
from typing import Self

import numba
import numpy as np

from hedgerow.numerics.arrays import Array, packed
from hedgerow.numerics.compiling import compiled
from hedgerow.numerics.gp.categories import GAP, Categories
from hedgerow.numerics.simd.elementary import exp


class Kernel:
    """The correlations of any p × d points with those of a basis (m × d)."""

    def __init__(self, basis: Array, lengthscales: Array, matern: bool, categories: Categories) -> None:
        self.rates, self.matern, self.categories = packed(1 / lengthscales), matern, categories
        self.stiffness = self.rates**2 * categories.ordered  # d: dk/dx_j = −s δ_j times this; choices have no gradient
        self.basis, self.columns = basis, packed(categories.coded(basis).T)

    def around(self, basis: Array) -> Self:
        """The same kernel with another basis."""
        other = object.__new__(type(self))  # `copy` would take longer than a small kernel matrix
        vars(other).update(vars(self), basis=basis, columns=packed(self.categories.coded(basis).T))
        return other

    def values(self, points: Array) -> Array:
        """k, p × m."""
        values = np.empty((len(points), len(self.basis)))
        self._fill(points, False, values, np.empty((1, len(self.basis))))
        return values

    def with_slopes(self, points: Array) -> Array:
        """k and s, 2 × p × m."""
        both = np.empty((2, len(points), len(self.basis)))
        self._fill(points, False, both[0], both[1])
        return both

    def in_groups(self, points: Array, bases: Array) -> Array:
        """k and s (2 × b × p × m) of b × p × d points, each group with its own of b × m × d bases."""
        both, caps = np.empty((2, *points.shape[:2], bases.shape[1])), self.categories.caps
        points, columns = self.categories.coded(points), packed(self.categories.coded(bases).mT)
        for b in range(len(points)):
            correlate(points[b], columns[b], self.rates, caps, self.matern, False, both[0, b], both[1, b])
        return both

    def among_basis(self) -> Array:
        """The lower triangle of k, m × m."""
        values = np.zeros((len(self.basis), len(self.basis)))
        self._fill(self.basis, True, values, np.empty((1, len(self.basis))))
        return values

    def _fill(self, points: Array, lower: bool, values: Array, slopes: Array) -> None:
        categories = self.categories
        correlate(
            categories.coded(points), self.columns, self.rates, categories.caps, self.matern, lower, values, slopes
        )

    def gradient(self, points: Array, weighted_slopes: Array) -> Array:
        """The p × d gradient of Σ_i w_i k(x, t_i), given the p × m products w_i s_i."""
        gradient = np.empty(points.shape)
        _input_gradient(packed(points), self.columns, self.stiffness, weighted_slopes, gradient)
        return gradient

    def weighted_sum(self, points: Array, weights: Array) -> tuple[Array, Array]:
        """Σ_i w_i k(x, t_i) (p) and its gradient (p × d), for p × m weights."""
        values, slopes = self.with_slopes(points)
        return np.vecdot(values, weights), self.gradient(points, slopes * weights)

    def coordinates(self, points: Array) -> tuple[Array, Array]:
        """The points as `frequencies` apply to them, and the derivatives of that change."""
        return self.categories.coded(points), 1.0 * self.categories.ordered

    def frequencies(self, normals: Array, rng: np.random.Generator) -> tuple[Array, Array]:
        """F × d frequencies ω and F weights w with E w cos(ω · δ) = k, from as many standard normals."""
        rates = np.broadcast_to(self.rates, normals.shape)
        if self.matern:  # its spectrum is Student's t with five degrees of freedom
            rates = rates / np.sqrt(rng.chisquare(5, (len(normals), 1)) / 5)
        frequencies, columns = normals * rates, self.categories.columns
        # Between whole numbers, a frequency that is uniform over a turn leaves no correlation, and zero leaves all.
        alike = np.exp(-0.5 * (GAP * rates[:, columns]) ** 2)
        frequencies[:, columns] = (rng.random(alike.shape) > alike) * rng.uniform(0, 2 * math.pi, alike.shape)
        return frequencies, np.ones(len(normals))


@numba.njit(fastmath={"contract"}, forceinline=True)
def value_and_slope(squared: float, matern: bool) -> tuple[float, float]:
    """k and s at r². Call it with a constant `matern`, or the loop around it will not vectorise."""
    if not matern:
        value = exp(-0.5 * squared)
        return value, value
    r = math.sqrt(5 * squared)
    decay = exp(-r)
    return (1 + r + r * r * (1 / 3)) * decay, 5 / 3 * (1 + r) * decay


@compiled(
    "void(f8[:,::1], f8[:,::1], f8[::1], f8[::1], b1, b1, f8[:,::1], f8[:,::1])",
    fastmath={"contract"},
    error_model="numpy",
)
def correlate(
    points: Array, columns: Array, rates: Array, caps: Array, matern: bool, lower: bool, values: Array, slopes: Array
) -> None:
    """Write k and s into p × m arrays; a single row of `slopes` is mere scratch space.

    With `lower` the points are the basis, and the upper triangle is left as it is.
    """
    if points.shape[1] != len(rates):
        raise ValueError("the points and the training inputs differ in their number of variables")
    for p in range(len(points)):
        value, slope, m = values[p], slopes[p % len(slopes)], p + 1 if lower else columns.shape[1]
        squared = slope  # r² is summed where s will stand
        for i in range(m):
            squared[i] = 0.0
        for j in range(len(rates)):
            column, coordinate, rate, cap = columns[j], points[p, j], rates[j], caps[j]
            for i in range(m):
                step = abs(coordinate - column[i])
                step = (step if step < cap else cap) * rate
                squared[i] += step * step
        if matern:
            for i in range(m):
                value[i], slope[i] = value_and_slope(squared[i], True)
        else:
            for i in range(m):
                value[i], slope[i] = value_and_slope(squared[i], False)


@compiled("void(f8[:,::1], f8[:,::1], f8[::1], f8[:,::1], f8[:,::1])", fastmath={"contract", "reassoc"})
def _input_gradient(points: Array, columns: Array, stiffness: Array, weighted_slopes: Array, gradient: Array) -> None:
    for p in range(len(points)):
        weights = weighted_slopes[p]
        for j in range(len(stiffness)):
            total, column, coordinate = 0.0, columns[j], points[p, j]
            for i in range(len(column)):
                total += weights[i] * (column[i] - coordinate)
            gradient[p, j] = total * stiffness[j]


@compiled(
    "void(f8[:,::1], f8[::1], f8[::1], f8[:,::1], f8[:,::1], f8[:,::1], f8[::1], f8[::1])",
    fastmath={"contract", "reassoc"},
)
def add_traces(
    columns: Array, rates: Array, caps: Array, values: Array, slopes: Array, inverse: Array, alpha: Array, traces: Array
) -> None:
    """Add ½ tr((K⁻¹ − ααᵀ) D) to d + 2 traces, for D = dk/d(log ℓ_j), D = k and D = I.

    k, s and K⁻¹ are m × m, and their lower triangles are read. The slopes are overwritten.
    """
    d, m = columns.shape
    for p in range(m):
        total, row, value, weights = 0.0, inverse[p], values[p], slopes[p]
        for i in range(p):
            residual = row[i] - alpha[p] * alpha[i]
            weights[i] *= residual
            total += residual * value[i]
        diagonal = 0.5 * (row[p] - alpha[p] * alpha[p])
        traces[d] += total + diagonal
        traces[d + 1] += diagonal
        for j in range(d):
            total, column, coordinate, cap = 0.0, columns[j], columns[j, p], caps[j] * caps[j]
            for i in range(p):
                squared = (column[i] - coordinate) * (column[i] - coordinate)
                total += weights[i] * (squared if squared < cap else cap)
            traces[j] += total * rates[j] * rates[j]
