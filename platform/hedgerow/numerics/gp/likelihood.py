"""The negative log marginal likelihood of a Gaussian process, and its gradient."""

import math

import numpy as np
from scipy.linalg import lapack

from hedgerow.numerics.arrays import Array, packed
from hedgerow.numerics.compiling import compiled
from hedgerow.numerics.gp import kernels
from hedgerow.numerics.gp.posterior import factorize, whitener_of


class Likelihood:
    """For coded inputs x (n × d) and values y (n), as a function of θ = log(ℓ_1 … ℓ_d, variance, noise)."""

    def __init__(self, x: Array, y: Array, matern: bool, learn_constant: bool, caps: Array | None = None) -> None:
        self._caps = np.full(x.shape[1], np.inf) if caps is None else caps
        self._x, self._columns = packed(x), packed(x.T)
        self._targets = np.asfortranarray(np.column_stack([y, np.ones(len(y))]))
        self._y, self._values, self._slopes = packed(y), np.zeros((len(y), len(y))), np.zeros((len(y), len(y)))
        self._matern, self._learn_constant = matern, learn_constant

    def __call__(self, theta: Array) -> tuple[float, Array, float]:
        """½ rᵀK⁻¹r + ½ log|K| + ½ n log 2π with r = y − c, its gradient in θ, and the constant mean c.

        A learnt c is the exact maximiser 1ᵀK⁻¹y / 1ᵀK⁻¹1, so the gradient needs no term for it.
        """
        rates, variance, noise = np.exp(-theta[:-2]), math.exp(theta[-2]), math.exp(theta[-1])
        values, slopes = self._values, self._slopes
        kernels.correlate(self._x, self._columns, rates, self._caps, self._matern, True, values, slopes)
        factor = factorize(values, variance, noise)
        solved = lapack.dpotrs(factor, self._targets)[0].T
        value, constant = _value(factor.T, solved, self._y, self._learn_constant)
        inverse, gradient = lapack.dlauum(whitener_of(factor).T, overwrite_c=1)[0].T, np.zeros(len(theta))
        kernels.add_traces(self._columns, rates, self._caps, values, slopes, inverse, solved[0], gradient)
        gradient[:-1] *= variance
        gradient[-1] *= noise
        return value, gradient, constant


@compiled("UniTuple(f8, 2)(f8[:,::1], f8[:,::1], f8[::1], b1)", error_model="numpy")
def _value(factor: Array, solved: Array, y: Array, learn_constant: bool) -> tuple[float, float]:
    """The value and c, from K⁻¹y and K⁻¹1 (2 × n). The first of these becomes α = K⁻¹r."""
    weighted = weight = 0.0
    for i in range(len(y)):
        weighted, weight = weighted + solved[0, i], weight + solved[1, i]
    constant = weighted / weight if learn_constant else 0.0
    value = 0.5 * len(y) * math.log(2 * math.pi)
    for i in range(len(y)):
        solved[0, i] -= constant * solved[1, i]
        value += 0.5 * (y[i] - constant) * solved[0, i] + math.log(factor[i, i])
    return value, constant
