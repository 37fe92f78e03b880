"""The hyperparameters θ of Gaussian processes with warped inputs and outputs, and their likelihood, B at a time.

    u = (1 − (1 − x^a)^b) / ℓ           Kumaraswamy's distribution function, for each variable (Snoek et al., 2014)
    z = log(1 + (e^λ − 1) t) / λ        for values t scaled to [0, 1]; λ > 0 squeezes the high ones
    z ~ N(c, v (k(u, u) + g I))         k is the product kernel; the constant c and the variance v are the most likely

θ holds five blocks of d, then log g and λ. The blocks are log ℓ, log S, log(R/S), log a and log b, where the kernel's
shares are s = S / (1 + S + R) and r = R / (1 + S + R).

The choices of an unordered variable lie so far apart in u that its factor is 1 for the same choice, and 1 − s for any
two others. Its R is zero, and its ℓ, a and b have no effect.
"""

import numpy as np
from scipy.linalg import lapack

from hedgerow.numerics.arrays import Array, packed
from hedgerow.numerics.gp import product_kernel
from hedgerow.numerics.gp.categories import Categories
from hedgerow.numerics.gp.posterior import LEAST_SQUARES, factorize, whitener_of

BLOCKS = 5
LEAST_NUGGET = 1e-11
_MARGIN = 1e-5  # keeps x off 0 and 1, where the warp's slope may be infinite
_FURTHEST = 60.0  # in u: far enough to be uncorrelated, and near enough for the kernel's exponentials
_APART = 40.0  # between neighbouring choices, in u


class Warps:
    """B × (5d + 2) values of θ, unpacked."""

    def __init__(self, theta: Array, categories: Categories) -> None:
        blocks = np.exp(theta[:, :-2]).reshape(len(theta), BLOCKS, -1)
        self.theta, self.categories = theta, categories
        self.lengthscales, self.a, self.b = blocks[:, 0, :, None], blocks[:, 3, :, None], blocks[:, 4, :, None]
        blocks[:, 2] *= blocks[:, 1] * categories.ordered
        self.shares = blocks[:, 1:3] / (1 + blocks[:, 1:2] + blocks[:, 2:3])
        self.nugget = np.exp(theta[:, -2])
        self.bend = np.where(np.abs(theta[:, -1:]) < 1e-5, 1e-5, theta[:, -1:])  # λ; the formulas are 0/0 at zero

    def single(self, index: int) -> "Warps":
        """A stack of just one of them."""
        return Warps(self.theta[[index]], self.categories)

    def inputs(self, points: Array) -> "WarpedInputs":
        return WarpedInputs(self, points)

    def squeeze(self, t: Array) -> Array:
        """z for B × n values t."""
        return np.log1p(np.expm1(self.bend) * t) / self.bend


class WarpedInputs:
    """p × d points on their way to u. Arrays are B × d × p."""

    def __init__(self, warps: Warps, points: Array) -> None:
        self._warps, columns = warps, warps.categories.columns
        inside = points.T.clip(0, 1)
        self.x = packed(_MARGIN + (1 - 2 * _MARGIN) * inside)
        self.rest = -np.expm1(warps.a * np.log(self.x))  # 1 − x^a
        self.tail = np.exp(warps.b * np.log(self.rest)) / warps.lengthscales  # (1 − x^a)^b / ℓ
        self.u = 1 / warps.lengthscales - self.tail
        # Earlier data may lie outside the cube, where u goes on in a straight line.
        if (beyond := points.T - inside).any():
            self.u += (beyond / warps.lengthscales).clip(-_FURTHEST, _FURTHEST)
        if len(columns):
            self.u[:, columns], self.tail[:, columns] = _APART * warps.categories.coded(points).T[columns], 0
        self.grown = product_kernel.with_growths(self.u)

    def slopes(self) -> Array:
        """du/dx."""
        return (1 - 2 * _MARGIN) * self._warps.a * self._warps.b * self.tail * (1 / self.rest - 1) / self.x


def negative_log_likelihood(warps: Warps, x: Array, t: Array) -> tuple[Array, Array]:
    """B values, up to a constant, and their gradients in θ, for inputs x (n × d) and scaled values t (B × n).

    The value is ½ n log v + ½ log|k + g I| − Σ log dz/dt.
    """
    inputs, z, bend, n = warps.inputs(x), warps.squeeze(t), warps.bend, len(x)
    k, bells = product_kernel.correlations(inputs.grown, inputs.grown, warps.shares, True, True)
    whiteners = np.array([whitener_of(factorize(each, 1.0, nugget)) for each, nugget in zip(k, warps.nugget)])
    variance, alpha = _profile(whiteners, z)
    log_slopes = n * np.log(np.expm1(bend) / bend) - bend * z.sum(axis=1, keepdims=True)
    values = (n / 2 * np.log(variance) - log_slopes)[:, 0] - np.log(whiteners.diagonal(0, 1, 2)).sum(axis=1)

    # The value's derivative in k is half of (k + g I)⁻¹ − ααᵀ/v.
    residual = np.array([lapack.dlauum(whitener.T, overwrite_c=1)[0].T for whitener in whiteners])
    residual -= alpha[..., None] * (alpha / variance)[:, None]
    by_nugget = warps.nugget * np.trace(residual, 0, 1, 2) / 2
    residual *= k
    residual *= np.tri(n)
    by_u, by_shares = product_kernel.pullback(inputs.grown, inputs.grown, warps.shares, True, bells, residual)
    by_shares = warps.shares * (by_shares - (by_shares * warps.shares).sum(axis=1, keepdims=True))
    by_tail = -by_u * inputs.tail * warps.b
    by_a = -warps.a[..., 0] * np.vecdot(by_tail, (1 / inputs.rest - 1) * np.log(inputs.x))
    by_b, by_lengthscales = np.vecdot(by_tail, np.log(inputs.rest)), -np.vecdot(by_u, inputs.u)
    rise = t * np.exp(bend * (1 - z))  # d(λz)/dλ
    by_bend = np.vecdot(alpha / variance, (rise - z) / bend) + rise.sum(axis=1)
    by_bend += n * (1 / bend + 1 / np.expm1(-bend))[:, 0]
    blocks = by_lengthscales, by_shares.sum(axis=1), by_shares[:, 1], by_a, by_b
    return values, np.column_stack([*blocks, by_nugget, by_bend])


def _profile(whiteners: Array, z: Array) -> tuple[Array, Array]:
    """The most likely v (B × 1), and α = (k + g I)⁻¹(z − c) (B × n) at the most likely c.

    `Posterior.given` does the same for one output. A fit is faster with the whole stack at once.
    """
    ones, white = whiteners.sum(axis=2), (whiteners @ z[..., None])[..., 0]
    white -= (np.vecdot(ones, white) / np.vecdot(ones, ones))[:, None] * ones
    variance = (np.vecdot(white, white)[:, None] + LEAST_SQUARES) / z.shape[1]
    return variance, (white[:, None] @ whiteners)[:, 0]
