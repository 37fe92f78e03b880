"""A Gaussian process for one objective, with an RBF or Matérn kernel, at given hyperparameters."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from hedgerow.numerics.arrays import Array, Indices, packed
from hedgerow.numerics.gp import prediction
from hedgerow.numerics.gp.categories import Categories
from hedgerow.numerics.gp.kernels import Kernel
from hedgerow.numerics.gp.posterior import Evidence, Posterior
from hedgerow.numerics.gp.sparse import Basis

_ALWAYS_WHOLE = 300  # up to this many rows are all held
_MOST_CORRELATIONS = 2**21  # held at once


@dataclass(frozen=True)
class Hyperparameters:
    """In the units of the inputs and outputs that the process is given."""

    lengthscales: Array  # d
    variance: float
    noise: float
    constant: float
    matern: bool
    choices: Indices | None = None  # d counts, as in `Categories`


class GaussianProcess:
    """The posterior of the noise-free function, given inputs x (n × d) and values y (n).

    With `learn_constant`, the most likely constant mean replaces the given one.
    """

    def __init__(self, x: Array, y: Array, hyperparameters: Hyperparameters, learn_constant: bool = False) -> None:
        self.x, self.y, given = packed(x), y, hyperparameters
        kernel = Kernel(self.x, given.lengthscales, given.matern, Categories(given.choices, x.shape[1]))
        self.kernel, evidence = _evidence(kernel, y, given.noise / given.variance)
        self.posterior = Posterior.given(evidence, None if learn_constant else given.constant, given.variance)
        self.hyperparameters = replace(given, constant=self.posterior.constant)
        self._predictor: prediction.Predictor | None = None

    def believe(self, points: Array) -> Self:
        """This process after observing its own mean at p × d points."""
        posterior, m, other = self.posterior, len(self.kernel.basis), copy(self)
        other.kernel = self.kernel.around(np.concatenate([self.kernel.basis, points]))
        correlations = other.kernel.values(points)
        known, among = correlations[:, :m], correlations[:, m:]
        nugget = self.hyperparameters.noise / posterior.variance
        other.posterior, other._predictor = posterior.believing(posterior.whiten(known), among, nugget), None
        other.x, other.y = np.concatenate([self.x, points]), np.concatenate([self.y, posterior.mean(known)])
        return other

    def rescaled(self, origin: float, unit: float) -> Self:
        """The process of (y − origin) / unit."""
        other = copy(self)
        other.y, other._predictor = (self.y - origin) / unit, None
        other.posterior = posterior = self.posterior.rescaled(origin, unit)
        noise = self.hyperparameters.noise / unit**2
        other.hyperparameters = replace(
            self.hyperparameters, variance=posterior.variance, noise=noise, constant=posterior.constant
        )
        return other

    def mean(self, points: Array) -> Array:
        """μ at p × d points."""
        out = np.empty((2, len(points), 1))
        self.predictor()(packed(points), out, 0, False)
        return out[0, :, 0]

    def predict(self, points: Array) -> tuple[Array, Array]:
        """μ and σ, each of length p."""
        out = np.empty((2, len(points), 1))
        self.predictor()(packed(points), out, 0, True)
        return out[0, :, 0], out[1, :, 0]

    def predictor(self) -> Callable[[Array, Array, int, bool], None]:
        """It writes μ and, if asked, σ at packed points into a column of `out` (2 × p × M)."""
        if len(self.kernel.categories.columns):
            return self._predict_in_pieces
        self._predictor = self._predictor or prediction.Predictor(self.kernel, self.posterior)
        return self._predictor

    def _predict_in_pieces(self, points: Array, out: Array, column: int, deviation: bool) -> None:
        size = _MOST_CORRELATIONS // len(self.kernel.basis)
        for first in range(0, len(points), size):
            correlations = self.kernel.values(points[first : first + size])
            out[0, first : first + size, column] = self.posterior.mean(correlations)
            if deviation:
                out[1, first : first + size, column] = self.posterior.deviation(self.posterior.whiten(correlations))

    def mean_gradient(self, points: Array) -> tuple[Array, Array]:
        """μ (p) and ∇μ (p × d)."""
        correlations, slopes = self.kernel.with_slopes(points)
        return self.posterior.mean(correlations), self.kernel.gradient(points, slopes * self.posterior.weights)

    def gradients(self, points: Array) -> tuple[Array, Array, Array, Array]:
        """μ, σ (p each), ∇μ and ∇σ (p × d each), where ∇σ = −v (C⁻¹k)ᵀ∇k / σ."""
        kernel, posterior = self.kernel, self.posterior
        both = kernel.with_slopes(points)
        correlations, slopes = both[0], both[1]
        white = posterior.whiten(correlations)
        std = posterior.deviation(white)
        std_gradient = kernel.gradient(points, slopes * posterior.solve(white)) * (-posterior.variance / std)[:, None]
        return posterior.mean(correlations), std, kernel.gradient(points, slopes * posterior.weights), std_gradient


def _evidence(kernel: Kernel, y: Array, nugget: float) -> tuple[Kernel, Evidence]:
    """Many rows of a smooth function are summed up at a smaller basis, but only where that is as good as exact."""
    x = kernel.basis
    if len(x) > _ALWAYS_WHOLE:
        most = min(len(x) * 2 // 3, 400 + len(x) // 5)  # beyond this, too little would be saved
        basis = Basis(lambda a, b: kernel.around(x[b]).values(x[a]), len(x), nugget, most)
        basis.grow(most)
        if basis.is_complete:
            return kernel.around(x[basis.rows]), basis.evidence(y)
    return kernel, Evidence.observed(kernel.among_basis(), y, nugget)
