"""An exact Gaussian process for one objective, at given hyperparameters.

The covariance is K = variance · k(X, X) + noise · I = UᵀU, and α = K⁻¹(y − constant).
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import blas, lapack

from hedgerow.numerics.arrays import Array, packed
from hedgerow.numerics.gp import kernels, prediction
from hedgerow.numerics.simd import triangular

_JITTERS = (0.0, *(10.0**power for power in range(-15, 0)))  # as shares of the variance
_NO_WHITENER = np.empty((0, 0))


@dataclass(frozen=True)
class Hyperparameters:
    """In the units of the inputs and outputs that the process is given."""

    lengthscales: Array  # d
    variance: float
    noise: float
    constant: float
    matern: bool


def factorize(correlation: Array, variance: float, noise: float) -> Array:
    """U, in Fortran order, from the lower triangle of k(X, X). Jitter is added where rounding breaks definiteness."""
    for jitter in _JITTERS:
        covariance = variance * correlation
        covariance.ravel()[:: len(covariance) + 1] += noise + jitter * variance
        factor, failed = lapack.dpotrf(covariance.T, lower=0, clean=0, overwrite_a=1)
        if not failed:
            return factor
    raise np.linalg.LinAlgError("the covariance is not positive definite")


class GaussianProcess:
    """The posterior of the noise-free function, given inputs x (n × d) and values y (n)."""

    def __init__(self, x: Array, y: Array, hyperparameters: Hyperparameters) -> None:
        self.x, self.y, self.hyperparameters = packed(x), y, hyperparameters
        self._kernel = packed(x.T), packed(1 / hyperparameters.lengthscales), hyperparameters.matern
        correlation = kernels.correlations_and_slopes(self.x, *self._kernel, True)[0]
        self.factor: Array = factorize(correlation, hyperparameters.variance, hyperparameters.noise)
        self.alpha: Array = lapack.dpotrs(self.factor, y - hyperparameters.constant)[0]
        self._weights = hyperparameters.variance * self.alpha

    @cached_property
    def _whitener(self) -> Array:
        """variance · U⁻¹: multiplying by it is twice as fast as solving with U."""
        return self.hyperparameters.variance * triangular.invert_lower(self.factor.T).T

    @cached_property
    def _padded_whitener(self) -> Array:
        n, rows = len(self.x), len(self._terms[0])
        whitener = np.zeros((rows, rows))
        whitener[:n, :n] = self._whitener.T
        return whitener

    @cached_property
    def _terms(self) -> tuple[Array, Array, Array, float, float, bool]:
        """The last arguments of `prediction.predict`."""
        (n, d), (_, rates, matern) = self.x.shape, self._kernel
        inputs = np.zeros((n + -n % triangular.ROWS, d))
        inputs[:n] = self.x * rates
        prior = float(self.hyperparameters.constant), float(self.hyperparameters.variance)
        return inputs, rates, self._weights, *prior, matern

    def mean(self, points: Array) -> Array:
        """μ = constant + variance · k(x, X) α at p × d points."""
        out = np.empty((2, len(points), 1))
        prediction.predict(packed(points), out, 0, _NO_WHITENER, *self._terms)
        return out[0, :, 0]

    def predict(self, points: Array) -> tuple[Array, Array]:
        """μ and σ, each of length p."""
        out = np.empty((2, len(points), 1))
        self.predict_into(packed(points), out, 0)
        return out[0, :, 0], out[1, :, 0]

    def predict_into(self, points: Array, out: Array, column: int) -> None:
        """Write μ and σ at packed points into a column of `out` (2 × p × M)."""
        prediction.predict(points, out, column, self._padded_whitener, *self._terms)

    def mean_gradient(self, points: Array) -> tuple[Array, Array]:
        """μ (p) and ∇μ (p × d)."""
        return self._mean_gradient(packed(points))[:2]

    def gradients(self, points: Array) -> tuple[Array, Array, Array, Array]:
        """μ, σ (p each), ∇μ and ∇σ (p × d each)."""
        points = packed(points)
        mean, mean_gradient, (correlation, slope) = self._mean_gradient(points)
        std, whitened = self._deviation(correlation)
        solved = blas.dtrmm(-1.0, self._whitener, whitened, overwrite_b=1).T  # −variance² K⁻¹ k, p × n
        std_gradient = kernels.input_gradient(points, *self._kernel[:2], slope * solved) / std[:, None]
        return mean, std, mean_gradient, std_gradient

    def _mean_gradient(self, points: Array) -> tuple[Array, Array, Array]:
        both = kernels.correlations_and_slopes(points, *self._kernel, False)
        gradient = kernels.input_gradient(points, *self._kernel[:2], both[1] * self._weights)
        return both[0] @ self._weights + self.hyperparameters.constant, gradient, both

    def _deviation(self, correlation: Array) -> tuple[Array, Array]:
        """σ, from σ² = variance − ‖v‖², and the n × p array v = variance · U⁻ᵀ k. Overwrites its argument."""
        whitened = blas.dtrmm(1.0, self._whitener, correlation.T, trans_a=1, overwrite_b=1)
        prior = self.hyperparameters.variance
        return np.sqrt(
            np.maximum(prior - np.vecdot(whitened.T, whitened.T), prediction.LEAST_VARIANCE * prior)
        ), whitened
