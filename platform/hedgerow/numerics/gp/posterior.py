"""What observations teach a Gaussian process about one output, whatever its kernel.

The prior has the mean c and the covariance v k(x, x′), where k(x, x) = 1. The posterior holds values y at m points Z,
its *basis*, with noise of covariance v N. With C = k(Z, Z) + N = LLᵀ and k = k(Z, x),

    μ(x) = c + αᵀk,    σ²(x) = v (1 − ‖Wk‖²),    where α = C⁻¹(y − c), and W = L⁻¹ is the *whitener*.

As a rule N = g I, where the *nugget* g is the noise's share of v.
"""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.linalg import blas, lapack

from hedgerow.numerics.arrays import Array
from hedgerow.numerics.simd import triangular

LEAST_VARIANCE = 1e-16  # as a share of the prior's: anything less is rounding
LEAST_SQUARES = 1e-4  # added to the residual sum of squares, so that constant values leave some variance
_JITTERS = (0.0, *(10.0**power for power in range(-15, 0)))  # as shares of the variance
_FEW_ROWS = 400  # up to here our triangular inverse beats LAPACK's


def factorize(correlation: Array, variance: float, noise: float) -> Array:
    """Lᵀ for variance · k + noise · I, in Fortran order, from the lower triangle of k.

    Jitter is added where rounding breaks definiteness.
    """
    for jitter in _JITTERS:
        covariance = variance * correlation
        covariance.ravel()[:: len(covariance) + 1] += noise + jitter * variance
        factor, failed = lapack.dpotrf(covariance.T, lower=0, clean=0, overwrite_a=1)
        if not failed:
            return factor
    raise np.linalg.LinAlgError("the covariance is not positive definite")


def whitener_of(factor: Array) -> Array:
    """L⁻¹, from what `factorize` returns."""
    return triangular.invert_lower(factor.T) if len(factor) <= _FEW_ROWS else np.tril(lapack.dtrtri(factor)[0].T)


class Evidence(NamedTuple):
    """Values at the basis. A constant mean c adds c · `ones` to them."""

    correlation: Array  # m × m: k(Z, Z), of which the lower triangle is read
    values: Array  # m
    ones: Array  # m
    noise_root: Array  # R with N = RRᵀ: m × m, or the m entries of a multiple of the identity

    @staticmethod
    def observed(correlation: Array, values: Array, nugget: float) -> "Evidence":
        return Evidence(correlation, values, np.ones(len(values)), np.full(len(values), math.sqrt(nugget)))


@dataclass(frozen=True)
class Posterior:
    """Its methods take the p × m correlations of some points with the basis."""

    whitener: Array  # m × m, lower triangular
    weights: Array  # α
    constant: float
    variance: float
    noise_roots: tuple[Array, ...]  # the blocks of N, each as in `Evidence`

    @staticmethod
    def given(evidence: Evidence, constant: float | None = None, variance: float | None = None) -> "Posterior":
        """A constant or a variance that is not given takes its most likely value."""
        correlation, values, ones, root = evidence
        if root.ndim == 1:
            factor = factorize(correlation, 1.0, root[0] ** 2)
        else:
            factor = factorize(correlation + root @ root.T, 1.0, 0.0)
        level = values @ ones / (ones @ ones) if constant is None else constant  # taken off first, against cancellation
        white, white_ones = (blas.dtrsv(factor, each, trans=1) for each in (values - level * ones, ones))
        shift = white @ white_ones / (white_ones @ white_ones) if constant is None else 0.0
        white -= shift * white_ones
        variance = (white @ white + LEAST_SQUARES) / len(values) if variance is None else variance
        return Posterior(whitener_of(factor), blas.dtrsv(factor, white), float(level + shift), float(variance), (root,))

    def mean(self, correlations: Array) -> Array:
        return self.constant + correlations @ self.weights

    def whiten(self, correlations: Array) -> Array:
        """Wk, p × m."""
        return blas.dtrmm(1.0, self.whitener.T, correlations.T, trans_a=1).T

    def solve(self, white: Array) -> Array:
        """C⁻¹k from Wk, p × m."""
        return blas.dtrmm(1.0, self.whitener.T, white.T).T

    def deviation(self, white: Array) -> Array:
        """σ (p), from Wk."""
        return np.sqrt(self.variance * np.maximum(1 - np.vecdot(white, white), LEAST_VARIANCE))

    def believing(self, white: Array, among: Array, nugget: float) -> "Posterior":
        """After observing its own mean at p more points, from their Wk and their p × p correlations.

        α gains zeros, and W gains p rows at a cost of p m² rather than m³.
        """
        p, m = white.shape
        corner = whitener_of(factorize(among - white @ white.T, 1.0, nugget))
        whitener = np.zeros((m + p, m + p))
        whitener[:m, :m], whitener[m:, :m], whitener[m:, m:] = self.whitener, -corner @ self.solve(white), corner
        roots = (*self.noise_roots, np.full(p, math.sqrt(nugget)))
        return Posterior(whitener, np.concatenate([self.weights, np.zeros(p)]), self.constant, self.variance, roots)

    def rescaled(self, origin: float, unit: float) -> "Posterior":
        """Of (y − origin) / unit."""
        constant, variance = (self.constant - origin) / unit, self.variance / unit**2
        return replace(self, weights=self.weights / unit, constant=constant, variance=variance)

    def draw_noise(self, count: int, rng: np.random.Generator) -> Array:
        """m × count draws from N(0, v N)."""
        blocks = []
        for root in self.noise_roots:
            normals = rng.standard_normal((len(root), count))
            blocks.append(root[:, None] * normals if root.ndim == 1 else root @ normals)
        return math.sqrt(self.variance) * np.vstack(blocks)
