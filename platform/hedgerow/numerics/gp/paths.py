"""Whole functions drawn from a Gaussian process's posterior (Wilson et al., 2020).

A path is a draw g from the prior, as a sum of random waves, corrected by the data:
f(x) = μ(x) + g(x) − k(x, Z) C⁻¹ (g(Z) + ε), where ε is a draw of the noise. `posterior.py` has the other symbols.
"""

import math
from typing import Protocol

import numba
import numpy as np
from scipy.special import ndtri

from hedgerow.numerics.arrays import Array, Indices, packed
from hedgerow.numerics.compiling import compiled
from hedgerow.numerics.designs import sobol
from hedgerow.numerics.gp.posterior import Posterior

_WAVES = 512  # each is a sine and a cosine feature, so this matches BoTorch's 1024
_POINTS_AT_ONCE = 128  # so that their waves stay in cache
_TAYLOR = tuple((2 * math.pi) ** k / math.factorial(k) * (-1) ** (k // 2) for k in range(19, 0, -2))


class SpectralKernel(Protocol):
    """What paths need of a kernel; `kernels.Kernel` explains each."""

    basis: Array

    def values(self, points: Array) -> Array: ...
    def weighted_sum(self, points: Array, weights: Array) -> tuple[Array, Array]: ...
    def coordinates(self, points: Array) -> tuple[Array, Array]: ...
    def frequencies(self, normals: Array, rng: np.random.Generator) -> tuple[Array, Array]: ...


class Process(Protocol):
    @property
    def kernel(self) -> SpectralKernel: ...
    @property
    def posterior(self) -> Posterior: ...


class Paths:
    """`count` paths of one process, which share their frequencies."""

    def __init__(self, process: Process, count: int, rng: np.random.Generator) -> None:
        kernel, posterior = process.kernel, process.posterior
        frequencies, weights = kernel.frequencies(ndtri(sobol(_WAVES, kernel.basis.shape[1], rng).clip(1e-10)), rng)
        self._frequencies = packed(frequencies.T / (2 * math.pi))  # d × F, in turns
        self._amplitudes = rng.rayleigh(np.sqrt(posterior.variance / _WAVES * weights), (count, _WAVES))
        self._phases = rng.random((count, _WAVES))
        angles = 2 * math.pi * self._phases
        self._coefficients = np.hstack([self._amplitudes * np.cos(angles), -self._amplitudes * np.sin(angles)]).T
        self._kernel, self._constant = kernel, posterior.constant
        drawn = self._prior(kernel.basis) + posterior.draw_noise(count, rng)
        self._weights = posterior.weights - posterior.solve(posterior.whiten(drawn.T))  # count × m

    def __call__(self, points: Array) -> Array:
        """Every path at p × d points, p × count."""
        values = self._constant + self._prior(points)
        for first in range(0, len(points), 8 * _POINTS_AT_ONCE):
            rows = slice(first, first + 8 * _POINTS_AT_ONCE)
            values[rows] += self._kernel.values(points[rows]) @ self._weights.T
        return values

    def with_gradients(self, points: Array, which: Indices) -> tuple[Array, Array]:
        """Path `which[i]` at point i: p values and p × d gradients."""
        coordinates, slopes = self._kernel.coordinates(points)
        prior, by_prior = _waves(coordinates, which, self._frequencies, self._phases, self._amplitudes, True)
        correction, by_correction = self._kernel.weighted_sum(points, self._weights[which])
        return self._constant + prior + correction, by_prior * slopes + by_correction

    def every_gradient(self, points: Array) -> tuple[Array, Array]:
        """Every path at p × d points: count × p values and count × p × d gradients."""
        each = [self.with_gradients(points, np.full(len(points), path)) for path in range(len(self._phases))]
        values, gradients = zip(*each)
        return np.array(values), np.array(gradients)

    def _prior(self, points: Array) -> Array:
        """g, p × count. Several paths share the sines and cosines of their waves."""
        coordinates, values = self._kernel.coordinates(points)[0], np.empty((len(points), len(self._phases)))
        if len(self._phases) == 1:
            only = np.zeros(len(points), np.intp)
            return _waves(coordinates, only, self._frequencies, self._phases, self._amplitudes, False)[0][:, None]
        features = np.empty((_POINTS_AT_ONCE, 2 * _WAVES))
        for first in range(0, len(points), _POINTS_AT_ONCE):
            turns = coordinates[first : first + _POINTS_AT_ONCE] @ self._frequencies
            _cosines_and_sines(turns, features)
            values[first : first + len(turns)] = features[: len(turns)] @ self._coefficients
        return values


@numba.njit(fastmath={"contract"}, forceinline=True)
def _cosine(turns: float) -> float:
    """cos(2π · turns), as the sine of at most a quarter turn. Unlike libm's it vectorises."""
    r = 0.25 - abs(turns - np.rint(turns))
    series = 0.0
    for coefficient in _TAYLOR:
        series = series * (r * r) + coefficient
    return series * r


@compiled("void(f8[:,::1], f8[:,::1])", fastmath={"contract"})
def _cosines_and_sines(turns: Array, features: Array) -> None:
    """Of p × F turns, side by side in the first p rows of `features`."""
    for p in range(len(turns)):
        row, cosines, sines = turns[p], features[p, :_WAVES], features[p, _WAVES:]
        for i in range(_WAVES):
            cosines[i], sines[i] = _cosine(row[i]), _cosine(row[i] - 0.25)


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
