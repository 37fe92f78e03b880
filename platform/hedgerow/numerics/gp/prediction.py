"""The posterior mean and deviation in one compiled pass, a few points at a time so that all stays in cache.

It repeats the formulas of `posterior.py`, since NSGA-II spends its time here and NumPy's calls would double that.
"""

import math
from functools import cached_property

import numba
import numpy as np

from hedgerow.numerics.arrays import Array
from hedgerow.numerics.compiling import compiled
from hedgerow.numerics.gp.kernels import Kernel, value_and_slope
from hedgerow.numerics.gp.posterior import LEAST_VARIANCE, Posterior
from hedgerow.numerics.simd.lanes import WIDTH, load, multiply_add, spread, store, subtract
from hedgerow.numerics.simd.triangular import ROWS, aligned_rows, products

_NO_WHITENER = np.empty((0, 0))


class Predictor:
    """For ordered variables. It lays the basis out with zeros up to a multiple of ROWS rows."""

    def __init__(self, kernel: Kernel, posterior: Posterior) -> None:
        m, d = kernel.basis.shape
        self._posterior, self._inputs = posterior, np.zeros((m + -m % ROWS, d))
        self._inputs[:m] = kernel.basis * kernel.rates
        self._terms = (
            self._inputs,
            kernel.rates,
            posterior.weights,
            posterior.constant,
            posterior.variance,
            kernel.matern,
        )

    @cached_property
    def _whitener(self) -> Array:
        m, whitener = len(self._posterior.weights), np.zeros((len(self._inputs), len(self._inputs)))
        whitener[:m, :m] = self._posterior.whitener
        return whitener

    def __call__(self, points: Array, out: Array, column: int, deviation: bool) -> None:
        """Write μ and, if asked, σ at packed p × d points into a column of `out` (2 × p × M)."""
        _predict(points, out, column, self._whitener if deviation else _NO_WHITENER, *self._terms)


@numba.njit(forceinline=True)
def _squared_distances(block: Array, inputs: Array, squared: Array) -> None:
    """n × WIDTH, between the columns of `block` (d × WIDTH) and the rows of `inputs` (n × d)."""
    for group in range(len(inputs) // ROWS):
        i = ROWS * group
        a = b = c = d = spread(0.0)
        for j in range(len(block)):
            coordinates = load(block, j)
            step = subtract(coordinates, spread(inputs[i, j]))
            a = multiply_add(step, step, a)
            step = subtract(coordinates, spread(inputs[i + 1, j]))
            b = multiply_add(step, step, b)
            step = subtract(coordinates, spread(inputs[i + 2, j]))
            c = multiply_add(step, step, c)
            step = subtract(coordinates, spread(inputs[i + 3, j]))
            d = multiply_add(step, step, d)
        store(squared, i, a)
        store(squared, i + 1, b)
        store(squared, i + 2, c)
        store(squared, i + 3, d)


@numba.njit(forceinline=True)
def _sums(correlations: Array, weights: Array, whitener: Array, sums: Array) -> None:
    """wᵀk and ‖Wk‖² (2 × WIDTH) for the columns k of `correlations` (n × WIDTH). W is lower triangular."""
    mean = explained = spread(0.0)
    for k in range(len(weights)):
        mean = multiply_add(spread(weights[k]), load(correlations, k), mean)
    for group in range(len(whitener) // ROWS):
        a, b, c, d = products(whitener, ROWS * group, correlations, 0, ROWS * group + ROWS)
        explained = multiply_add(d, d, multiply_add(c, c, multiply_add(b, b, multiply_add(a, a, explained))))
    store(sums, 0, mean)
    store(sums, 1, explained)


@compiled(
    "void(f8[:,::1], f8[:,:,::1], intp, f8[:,::1], f8[:,::1], f8[::1], f8[::1], f8, f8, b1)",
    fastmath={"contract"},
    error_model="numpy",
)
def _predict(
    points: Array,
    out: Array,
    column: int,
    whitener: Array,
    inputs: Array,
    rates: Array,
    weights: Array,
    constant: float,
    variance: float,
    matern: bool,
) -> None:
    """μ = constant + wᵀk and σ² = variance · (1 − ‖Wk‖²). An empty `whitener` saves the work of σ."""
    n, d = inputs.shape
    if points.shape[1] != d:
        raise ValueError("the points and the training inputs differ in their number of variables")
    correlations, block, sums = aligned_rows(n), aligned_rows(d), aligned_rows(2)
    flat = correlations.reshape(-1)
    for start in range(0, len(points), WIDTH):
        size = min(WIDTH, len(points) - start)
        for lane in range(WIDTH):
            point = np.uintp(start + min(lane, size - 1))
            for j in range(d):
                block[j, lane] = points[point, j] * rates[j]
        _squared_distances(block, inputs, correlations)
        if matern:
            for i in range(len(flat)):
                flat[i] = value_and_slope(flat[i], True)[0]
        else:
            for i in range(len(flat)):
                flat[i] = value_and_slope(flat[i], False)[0]
        _sums(correlations, weights, whitener, sums)
        for lane in range(size):
            out[0, start + lane, column] = constant + sums[0, lane]
            out[1, start + lane, column] = math.sqrt(variance * max(1 - sums[1, lane], LEAST_VARIANCE))
