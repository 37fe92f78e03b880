"""Many observations, summed up as values at a few of them.

A basis Z is chosen by Cholesky steps on randomly drawn pivots (Chen et al., 2022). Given f(Z), the function at each
other row is aᵀf(Z) plus a *remainder*, which is taken as further noise (FITC; Snelson and Ghahramani, 2006). All n rows
then tell as much as values ŷ at Z with noise N would:

    N⁻¹ = A Λ⁻¹ Aᵀ,    ŷ = N A Λ⁻¹ y,    where A = k(Z, Z)⁻¹ k(Z, X) and Λ = diag(nugget + remainders).

That takes n m² steps and n m memory. It is as good as exact once the remainders are small beside the nugget.
"""

from collections.abc import Callable

import numpy as np
from scipy.linalg import blas, lapack, solve_triangular

from hedgerow.numerics.arrays import Array, Indices
from hedgerow.numerics.gp.posterior import Evidence, factorize, whitener_of

_NEGLIGIBLE = 0.01  # a remainder's variance, as a share of the nugget
_ROUNDING = 1e-12
_BLOCK = 96  # pivots drawn at once
_WORTHWHILE = 0.02  # the least remainder of a pivot, as a share of the greatest in its block


class Basis:
    """Grows among n rows. `correlate(a, b)` gives k between two sets of rows."""

    def __init__(self, correlate: Callable[[Indices, Indices], Array], n: int, nugget: float, most: int) -> None:
        self._correlate, self._nugget, self._all = correlate, nugget, np.arange(n)
        self._tolerance = max(_NEGLIGIBLE * nugget, _ROUNDING)
        self._loadings = np.empty((most, n))  # its first m rows are V = L⁻¹ k(Z, X), where LLᵀ = k(Z, Z)
        self._remainders = np.ones(n)  # 1 − ‖V‖² for each row
        self._rng = np.random.default_rng(0)  # the same data must give the same model
        self.rows = self._all[:0]

    @property
    def is_complete(self) -> bool:
        """Whether all remainders are negligible."""
        return bool(self._remainders.max() <= self._tolerance)

    def grow(self, size: int, emphasis: Array | None = None) -> None:
        """Add rows up to `size`, or until all remainders are negligible. `emphasis` multiplies their deviations."""
        emphasis = np.ones(len(self._all)) if emphasis is None else emphasis
        while len(self.rows) < size and len(rows := np.flatnonzero(self._remainders > self._tolerance)):
            odds = self._remainders[rows] * emphasis[rows] ** 2
            drawn = rows[np.argsort(self._rng.exponential(size=len(rows)) / odds)[:_BLOCK]]
            self._add_best(drawn, emphasis[drawn], size - len(self.rows))

    def _add_best(self, drawn: Indices, emphasis: Array, room: int) -> None:
        """Those that do not repeat each other, by Cholesky's factorisation with pivoting."""
        known = self._loadings[: len(self.rows)]
        covariance = self._correlate(drawn, drawn) - known[:, drawn].T @ known[:, drawn]
        np.fill_diagonal(covariance, self._remainders[drawn])
        covariance *= np.outer(emphasis, emphasis)
        root, order, rank, _ = lapack.dpstrf(covariance, tol=_WORTHWHILE * covariance.diagonal().max(), lower=1)
        order = order[: min(rank, room)] - 1
        root = root[: len(order), : len(order)] / emphasis[order, None]
        count = 1 + np.cumprod(root.diagonal()[1:] ** 2 > self._tolerance).sum()  # up to the first negligible one
        added = drawn[order[:count]]
        cross = self._correlate(added, self._all) - known[:, added].T @ known
        loadings = blas.dtrsm(1.0, root[:count, :count], cross.T, side=1, lower=1, trans_a=1).T
        self._loadings[len(known) : len(known) + len(added)] = loadings
        self._remainders -= np.einsum("mn,mn->n", loadings, loadings)
        self._remainders[added] = 0
        self.rows = np.concatenate([self.rows, added])

    def evidence(self, y: Array) -> Evidence:
        """What the n values say of the function at the basis."""
        loadings, centre = self._loadings[: len(self.rows)], y.mean()
        deviations = np.sqrt(self._nugget + self._remainders.clip(0))
        design = solve_triangular(loadings[:, self.rows], loadings, check_finite=False)  # A = L⁻ᵀV, m × n
        design[:, self.rows] = np.eye(len(self.rows))
        design /= deviations
        noise_root = whitener_of(factorize(design @ design.T, 1.0, 0.0)).T
        values, ones = np.array([y - centre, np.ones(len(y))]) / deviations @ design.T @ noise_root @ noise_root.T
        return Evidence(self._correlate(self.rows, self.rows), values + centre * ones, ones, noise_root)
