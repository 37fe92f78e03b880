"""The negative log marginal likelihood of a Gaussian process, and its gradient."""

import math

import numpy as np
from scipy.linalg import lapack

from hedgerow.numerics import kernels
from hedgerow.numerics.arrays import Array, packed
from hedgerow.numerics.posterior import factorize


class Likelihood:
    """For inputs x (n × d) and values y (n), as a function of θ = log(ℓ_1 … ℓ_d, variance, noise)."""

    def __init__(self, x: Array, y: Array, matern: bool, learn_constant: bool) -> None:
        self._x, self._columns = packed(x), packed(x.T)
        self._targets = np.asfortranarray(np.column_stack([y, np.ones(len(y))]))
        self._matern, self._learn_constant = matern, learn_constant

    def __call__(self, theta: Array) -> tuple[float, Array, float]:
        """½ rᵀK⁻¹r + ½ log|K| + ½ n log 2π with r = y − c, its gradient in θ, and the constant mean c.

        A learnt c is the exact maximiser 1ᵀK⁻¹y / 1ᵀK⁻¹1, so the gradient needs no term for it.
        """
        rates, variance, noise = np.exp(-theta[:-2]), math.exp(theta[-2]), math.exp(theta[-1])
        both = kernels.correlations_and_slopes(self._x, self._columns, rates, self._matern, True)
        factor = factorize(both[0], variance, noise)
        solved = lapack.dpotrs(factor, self._targets)[0]
        constant = float(solved[:, 0].sum() / solved[:, 1].sum()) if self._learn_constant else 0.0
        alpha = solved[:, 0] - constant * solved[:, 1]
        value = 0.5 * (self._targets[:, 0] - constant) @ alpha + np.log(factor.diagonal()).sum()
        inverse = lapack.dpotri(factor, overwrite_c=1)[0].T
        gradient = kernels.trace_products(self._columns, rates, both, inverse, alpha)
        gradient[:-1] *= variance
        gradient[-1] *= noise
        return value + 0.5 * len(alpha) * math.log(2 * math.pi), gradient, constant
