"""Compiled RBF and Matérn 5/2 correlations.

With r² = Σ_j ((x_j − t_j)/ℓ_j)², RBF is k = exp(−r²/2) and Matérn is k = (1 + √5 r + 5r²/3) exp(−√5 r).
The *slope* is s = −2 dk/d(r²), so dk/dx_j = −s (x_j − t_j)/ℓ_j² and dk/d(log ℓ_j) = s ((x_j − t_j)/ℓ_j)².
Training inputs come as d × n columns, so that the inner loops run over n and vectorise.
"""

import math

import numba
import numpy as np

from hedgerow.numerics.arrays import Array
from hedgerow.numerics.compiling import compiled
from hedgerow.numerics.simd.elementary import exp


@numba.njit(fastmath={"contract"}, forceinline=True)
def value_and_slope(squared: float, matern: bool) -> tuple[float, float]:
    """k and s at r². Call it with a constant `matern`, or the loop around it will not vectorise."""
    if not matern:
        value = exp(-0.5 * squared)
        return value, value
    r = math.sqrt(5 * squared)
    decay = exp(-r)
    return (1 + r + r * r * (1 / 3)) * decay, 5 / 3 * (1 + r) * decay


@numba.njit(fastmath={"contract"}, error_model="numpy", forceinline=True)
def _row(point: Array, columns: Array, rates: Array, matern: bool, n: int, value: Array, slope: Array) -> None:
    """Correlations and slopes of one point with the first n training inputs."""
    for i in range(n):
        slope[i] = 0.0
    for j in range(len(rates)):
        column, coordinate, rate = columns[j], point[j], rates[j]
        for i in range(n):
            step = (coordinate - column[i]) * rate
            slope[i] += step * step
    if matern:
        for i in range(n):
            value[i], slope[i] = value_and_slope(slope[i], True)
    else:
        for i in range(n):
            value[i], slope[i] = value_and_slope(slope[i], False)


@compiled("f8[:,::1](f8[:,::1], f8[:,::1], f8[::1], b1)", fastmath={"contract"}, error_model="numpy")
def correlations(points: Array, columns: Array, rates: Array, matern: bool) -> Array:
    """p × n correlations; `rates` are the d inverse lengthscales."""
    n = columns.shape[1]
    values, slope = np.empty((len(points), n)), np.empty(n)
    for p in range(len(points)):
        _row(points[p], columns, rates, matern, n, values[p], slope)
    return values


@compiled("f8[:,:,::1](f8[:,::1], f8[:,::1], f8[::1], b1, b1)", fastmath={"contract"}, error_model="numpy")
def correlations_and_slopes(points: Array, columns: Array, rates: Array, matern: bool, lower: bool) -> Array:
    """2 × p × n. With `lower` the points are the training inputs, and the upper triangle stays zero."""
    n = columns.shape[1]
    both = np.zeros((2, len(points), n))
    for p in range(len(points)):
        _row(points[p], columns, rates, matern, p + 1 if lower else n, both[0, p], both[1, p])
    return both


@compiled("f8[:,::1](f8[:,::1], f8[:,::1], f8[::1], f8[:,::1])", fastmath={"contract", "reassoc"})
def input_gradient(points: Array, columns: Array, rates: Array, weighted_slopes: Array) -> Array:
    """The p × d gradient of Σ_i w_i k(x, t_i), given the p × n products w_i s_i."""
    gradient = np.empty(points.shape)
    for p in range(len(points)):
        weights = weighted_slopes[p]
        for j in range(len(rates)):
            total, column, coordinate = 0.0, columns[j], points[p, j]
            for i in range(len(column)):
                total += weights[i] * (column[i] - coordinate)
            gradient[p, j] = total * rates[j] ** 2
    return gradient


@compiled("f8[::1](f8[:,::1], f8[::1], f8[:,:,::1], f8[:,::1], f8[::1])", fastmath={"contract", "reassoc"})
def trace_products(columns: Array, rates: Array, both: Array, inverse: Array, alpha: Array) -> Array:
    """½ tr((K⁻¹ − ααᵀ) D) for D = dk/d(log ℓ_j) (d values), D = k and D = I, from lower triangles."""
    d, n = columns.shape
    traces, weights = np.zeros(d + 2), np.empty(n)
    for p in range(n):
        total, row, values, slopes = 0.0, inverse[p], both[0, p], both[1, p]
        for i in range(p):
            residual = row[i] - alpha[p] * alpha[i]
            weights[i] = residual * slopes[i]
            total += residual * values[i]
        diagonal = 0.5 * (row[p] - alpha[p] ** 2)
        traces[d] += total + diagonal
        traces[d + 1] += diagonal
        for j in range(d):
            total, column, coordinate = 0.0, columns[j], columns[j, p]
            for i in range(p):
                total += weights[i] * (column[i] - coordinate) ** 2
            traces[j] += total * rates[j] ** 2
    return traces
