"""Gaussian processes with warped inputs, warped outputs and the product kernel, stacked B at a time.

    u = (1 − (1 − x^a)^b) / ℓ           Kumaraswamy's distribution function, for each variable (Snoek et al., 2014)
    z = log(1 + (e^λ − 1) t) / λ        for values t scaled to [0, 1]; λ > 0 squeezes the high ones
    z ~ N(c, v (k(u, u) + g I))         the constant c and the variance v take their most likely values

θ holds five blocks of d, then log g and λ. The blocks are log ℓ, log S, log(R/S), log a and log b, where the kernel's
shares are s = S / (1 + S + R) and r = R / (1 + S + R).
"""

from copy import copy
from typing import Self

import numpy as np
from scipy.linalg import lapack

from hedgerow.numerics.arrays import Array, packed
from hedgerow.numerics.gp import product_kernel
from hedgerow.numerics.gp.posterior import factorize
from hedgerow.numerics.simd import triangular

BLOCKS = 5
LEAST_NUGGET = 1e-11
_MARGIN = 1e-5  # keeps x off 0 and 1, where the warp's slope may be infinite
_LEAST_SQUARES = 1e-4  # added to the residual sum of squares, so that constant values leave some variance


class Parameters:
    """B × (5d + 2) values of θ, unpacked."""

    def __init__(self, theta: Array) -> None:
        blocks = np.exp(theta[:, :-2]).reshape(len(theta), BLOCKS, -1)
        self.lengthscales, self.a, self.b = blocks[:, 0, :, None], blocks[:, 3, :, None], blocks[:, 4, :, None]
        blocks[:, 2] *= blocks[:, 1]
        self.shares = blocks[:, 1:3] / (1 + blocks[:, 1:2] + blocks[:, 2:3])
        self.nugget = np.exp(theta[:, -2])
        self.bend = np.where(np.abs(theta[:, -1:]) < 1e-5, 1e-5, theta[:, -1:])  # λ; the formulas are 0/0 at zero

    def warp(self, inside: Array) -> tuple[Array, Array, Array]:
        """u, 1 − x^a and (1 − x^a)^b / ℓ, each B × d × n, for d × n columns x inside (0, 1)."""
        rest = -np.expm1(self.a * np.log(inside))
        tail = np.exp(self.b * np.log(rest)) / self.lengthscales
        return 1 / self.lengthscales - tail, rest, tail

    def squeeze(self, t: Array) -> Array:
        """z for B × n values t."""
        return np.log1p(np.expm1(self.bend) * t) / self.bend


def _inside(x: Array) -> Array:
    return packed(_MARGIN + (1 - 2 * _MARGIN) * x.T.clip(0, 1))


def _whitener(correlation: Array, nugget: float) -> Array:
    """L⁻¹, where LLᵀ = k + g I, from the lower triangle of k."""
    return triangular.invert_lower(factorize(correlation, 1.0, nugget).T)


def _profile(whiteners: Array, z: Array) -> tuple[Array, Array, Array]:
    """The most likely c and v (B × 1 each), and α = (k + g I)⁻¹(z − c) (B × n)."""
    ones, white = whiteners.sum(axis=2), (whiteners @ z[..., None])[..., 0]
    constant = (np.vecdot(ones, white) / np.vecdot(ones, ones))[:, None]
    white -= constant * ones
    variance = (np.vecdot(white, white)[:, None] + _LEAST_SQUARES) / z.shape[1]
    return constant, variance, (white[:, None] @ whiteners)[:, 0]


def negative_log_likelihood(theta: Array, x: Array, t: Array) -> tuple[Array, Array]:
    """B values, up to a constant, and their gradients in θ, for inputs x (n × d) and scaled values t (B × n).

    The value is ½ n log v + ½ log|k + g I| − Σ log dz/dt.
    """
    fitted, inside, n = Parameters(theta), _inside(x), len(x)
    (u, rest, tail), z, bend = fitted.warp(inside), fitted.squeeze(t), fitted.bend
    k, bells = product_kernel.correlations(u, u, fitted.shares, True, True)
    whiteners = np.array([_whitener(*each) for each in zip(k, fitted.nugget)])
    _, variance, alpha = _profile(whiteners, z)
    log_slopes = n * np.log(np.expm1(bend) / bend) - bend * z.sum(axis=1, keepdims=True)
    values = (n / 2 * np.log(variance) - log_slopes)[:, 0] - np.log(whiteners.diagonal(0, 1, 2)).sum(axis=1)

    # The value's derivative in k is half of (k + g I)⁻¹ − ααᵀ/v.
    residual = np.array([lapack.dlauum(whitener.T, overwrite_c=1)[0].T for whitener in whiteners])
    residual -= alpha[..., None] * (alpha / variance)[:, None]
    by_nugget = fitted.nugget * np.trace(residual, 0, 1, 2) / 2
    residual *= k
    residual *= np.tri(n)
    by_u, by_shares = product_kernel.pullback(u, u, fitted.shares, True, bells, residual)
    by_shares = fitted.shares * (by_shares - (by_shares * fitted.shares).sum(axis=1, keepdims=True))
    by_tail = -by_u * tail * fitted.b
    by_a = -fitted.a[..., 0] * np.vecdot(by_tail, (1 / rest - 1) * np.log(inside))
    blocks = -np.vecdot(by_u, u), by_shares.sum(axis=1), by_shares[:, 1], by_a, np.vecdot(by_tail, np.log(rest))
    rise = t * np.exp(bend * (1 - z))  # d(λz)/dλ
    by_bend = np.vecdot(alpha / variance, (rise - z) / bend) + rise.sum(axis=1)
    by_bend += n * (1 / bend + 1 / np.expm1(-bend))[:, 0]
    return values, np.column_stack([*blocks, by_nugget, by_bend])


class WarpedProcesses:
    """The posteriors of z, given θ, inputs x (n × d) and scaled values t (B × n)."""

    def __init__(self, theta: Array, x: Array, t: Array) -> None:
        self.fitted = fitted = Parameters(theta)
        self._u = fitted.warp(_inside(x))[0]
        k = product_kernel.correlations(self._u, self._u, fitted.shares, True, False)[0]
        self._whiteners = np.array([_whitener(*each) for each in zip(k, fitted.nugget)])
        self._constant, self.variance, self._alpha = _profile(self._whiteners, fitted.squeeze(t))

    def predict(self, points: Array) -> tuple[Array, Array]:
        """μ and σ at p × d points, each B × p."""
        u = self.fitted.warp(_inside(points))[0]
        return self._moments(product_kernel.correlations(u, self._u, self.fitted.shares, False, False)[0])[:2]

    def gradients(self, points: Array) -> tuple[Array, Array, Array, Array]:
        """μ and σ (B × p each), ∇μ and ∇σ (B × d × p each)."""
        fitted, inside = self.fitted, _inside(points)
        u, rest, tail = fitted.warp(inside)
        k, bells = product_kernel.correlations(u, self._u, fitted.shares, False, True)
        mean, std, white = self._moments(k)
        slope = (1 - 2 * _MARGIN) * fitted.a * fitted.b * tail * (1 / rest - 1) / inside
        by_mean, by_std = (
            slope * product_kernel.pullback(u, self._u, fitted.shares, False, bells, k * weights)[0]
            for weights in (self._alpha[:, None], (white @ self._whiteners) * (-self.variance / std)[..., None])
        )
        return mean, std, by_mean, by_std

    def _moments(self, k: Array) -> tuple[Array, Array, Array]:
        white = k @ self._whiteners.mT
        left = np.maximum(1 - np.vecdot(white, white), LEAST_NUGGET / 100)
        return self._constant + np.vecdot(k, self._alpha[:, None]), np.sqrt(self.variance * left), white

    def pinned(self, points: Array) -> Self:
        """These processes after observing their own means at p × d points without noise. L⁻¹ grows by p rows."""
        u, n, pinned = self.fitted.warp(_inside(points))[0], self._u.shape[2], copy(self)
        pinned._u = np.concatenate([self._u, u], axis=2)
        k = product_kernel.correlations(u, pinned._u, self.fitted.shares, False, False)[0]
        white = k[..., :n] @ self._whiteners.mT
        corners = np.array([_whitener(each, LEAST_NUGGET) for each in k[..., n:] - white @ white.mT])
        pinned._whiteners = np.zeros((len(k), k.shape[2], k.shape[2]))
        pinned._whiteners[:, :n, :n] = self._whiteners
        pinned._whiteners[:, n:] = np.concatenate([-corners @ white @ self._whiteners, corners], axis=2)
        pinned._alpha = np.hstack([self._alpha, np.zeros((len(k), len(points)))])
        return pinned
