"""Whole functions drawn from a Gaussian process's posterior (Wilson et al., 2020).

A path is a draw g from the prior, as a sum of random waves, corrected by the data:
f(x) = constant + g(x) + variance · k(x, X) K⁻¹ (y − constant − g(X) − ε), where ε is a draw of the noise.
"""

import math

import numba
import numpy as np
from scipy.linalg import lapack
from scipy.special import ndtri

from hedgerow.numerics.arrays import Array, Indices, packed
from hedgerow.numerics.compiling import compiled
from hedgerow.numerics.designs import sobol
from hedgerow.numerics.gp import kernels
from hedgerow.numerics.gp.posterior import GaussianProcess

_WAVES = 512  # each is a sine and a cosine feature, so this matches BoTorch's 1024
_TAYLOR = tuple((2 * math.pi) ** k / math.factorial(k) * (-1) ** (k // 2) for k in range(19, 0, -2))


class Paths:
    """`count` paths, which share their frequencies."""

    def __init__(self, process: GaussianProcess, count: int, rng: np.random.Generator) -> None:
        fitted, (n, d) = process.hyperparameters, process.x.shape
        frequencies = ndtri(sobol(_WAVES, d, rng).clip(1e-10)) / fitted.lengthscales
        if fitted.matern:  # its spectrum is Student's t with five degrees of freedom
            frequencies /= np.sqrt(rng.chisquare(5, (_WAVES, 1)) / 5)
        amplitudes = rng.rayleigh(math.sqrt(fitted.variance / _WAVES), (count, _WAVES))
        self._waves = packed(frequencies.T / (2 * math.pi)), rng.random((count, _WAVES)), amplitudes
        self._kernel = packed(process.x.T), packed(1 / fitted.lengthscales), fitted.matern
        self._constant = fitted.constant
        drawn = self._prior(process.x) + rng.normal(0, math.sqrt(fitted.noise), (n, count))
        self._weights = fitted.variance * (process.alpha - lapack.dpotrs(process.factor, drawn)[0].T)  # count × n

    def __call__(self, points: Array) -> Array:
        """Every path at p × d points, p × count."""
        points = packed(points)
        return self._constant + self._prior(points) + kernels.correlations(points, *self._kernel) @ self._weights.T

    def with_gradients(self, points: Array, which: Indices) -> tuple[Array, Array]:
        """Path `which[i]` at point i: p values and p × d gradients."""
        points, weights = packed(points), self._weights[which]
        values, gradients = _waves(points, which, *self._waves, True)
        correlation, slope = kernels.correlations_and_slopes(points, *self._kernel, False)
        gradients += kernels.input_gradient(points, *self._kernel[:2], slope * weights)
        return self._constant + values + np.vecdot(correlation, weights), gradients

    def _prior(self, points: Array) -> Array:
        paths = range(len(self._waves[1]))
        return np.array([_waves(points, np.full(len(points), path), *self._waves, False)[0] for path in paths]).T


@numba.njit(fastmath={"contract"}, forceinline=True)
def _cosine(turns: float) -> float:
    """cos(2π · turns), as the sine of at most a quarter turn. Unlike libm's it vectorises."""
    r = 0.25 - abs(turns - np.rint(turns))
    series = 0.0
    for coefficient in _TAYLOR:
        series = series * (r * r) + coefficient
    return series * r


@compiled(
    "Tuple((f8[::1], f8[:,::1]))(f8[:,::1], intp[::1], f8[:,::1], f8[:,::1], f8[:,::1], b1)",
    fastmath={"contract", "reassoc"},
)
def _waves(
    points: Array, which: Indices, frequencies: Array, phases: Array, amplitudes: Array, differentiate: bool
) -> tuple[Array, Array]:
    """Σ_i a_i cos 2π(ν_i · x + φ_i) with d × F frequencies, and the phases and amplitudes of each point's path."""
    d, size = frequencies.shape
    values, gradients, turns = np.empty(len(points)), np.zeros(points.shape), np.empty(size)
    for p in range(len(points)):
        phase, amplitude, total = phases[which[p]], amplitudes[which[p]], 0.0
        for i in range(size):
            turns[i] = phase[i]
        for j in range(d):
            row, coordinate = frequencies[j], points[p, j]
            for i in range(size):
                turns[i] += row[i] * coordinate
        for i in range(size):
            total += amplitude[i] * _cosine(turns[i])
        values[p] = total
        if differentiate:
            for i in range(size):
                turns[i] = 2 * math.pi * amplitude[i] * _cosine(turns[i] + 0.25)
            for j in range(d):
                row, total = frequencies[j], 0.0
                for i in range(size):
                    total += row[i] * turns[i]
                gradients[p, j] = total
    return values, gradients
