"""Where a yes or a no is to be expected: Gaussian process classification by expectation propagation.

A label is yes with probability Φ(f), where f has the prior covariance K = v (k + 1) + 1, and k is a Matérn kernel.
A small v means that labels do not depend on the place, and a large one that the place decides. Each label's
likelihood is replaced by a normal *site* of precision τ and mean ν/τ (Rasmussen and Williams, 2006, §3.6 and §5.5.2).
"""

import math

import numpy as np
from scipy.linalg import lapack
from scipy.special import log_ndtr

from hedgerow.numerics.arrays import Array, Indices
from hedgerow.numerics.gp.categories import Categories
from hedgerow.numerics.gp.kernels import Kernel, add_traces
from hedgerow.numerics.gp.posterior import factorize, whitener_of
from hedgerow.numerics.search.lbfgs import minimize_each

_MOST_SWEEPS, _DAMPING, _SETTLED = 30, 0.7, 0.02  # the last is a change of f, in posterior deviations
_MOST_STEPS = 15


class Classifier:
    """For inputs x (n × d), n signs (+1 for yes, −1 for no) and θ = log(ℓ_1 … ℓ_d, v).

    `sites` (2 × n: τ and ν) are where the propagation starts.
    """

    def __init__(
        self, x: Array, signs: Array, theta: Array, categories: Categories, sites: Array | None = None
    ) -> None:
        self.kernel, self._variance = Kernel(x, np.exp(theta[:-1]), True, categories), math.exp(theta[-1])
        self._correlations, self._slopes = self.kernel.with_slopes(x)
        self._prior, self._signs = self._variance * (self._correlations + 1) + 1, signs
        self.sites = np.zeros((2, len(x))) if sites is None else sites
        self._update()
        for _ in range(_MOST_SWEEPS):
            self.sites, before = self.sites + _DAMPING * (self._matched_sites() - self.sites), self._mean
            self._update()
            if (np.square(self._mean - before) < _SETTLED**2 * self._variances).all():
                break

    def _update(self) -> None:
        """The posterior of f at the inputs, and the *cavities*: what it would be at each without that one's site."""
        precision, pull = self.sites
        root = np.sqrt(precision)
        self._factor = factorize(root[:, None] * self._prior * root, 1.0, 1.0)
        self._whitener = whitener_of(self._factor) * root
        white = self._whitener @ self._prior
        self._weights = pull - (white @ pull) @ self._whitener
        self._mean = self._prior @ self._weights
        self._variances = self._prior.diagonal() - np.einsum("ij,ij->j", white, white)
        self._cavity_variances = 1 / (1 / self._variances - precision)
        self._cavity_means = (self._mean / self._variances - pull) * self._cavity_variances
        self._margins = self._signs * self._cavity_means / np.sqrt(1 + self._cavity_variances)

    def _matched_sites(self) -> Array:
        """Those that give the same two moments as the labels do."""
        z, means, variances = self._margins, self._cavity_means, self._cavity_variances
        ratio = np.exp(-0.5 * z * z - log_ndtr(z)) / math.sqrt(2 * math.pi)  # φ(z) / Φ(z)
        slope, curvature = self._signs * ratio / np.sqrt(1 + variances), ratio * (z + ratio) / (1 + variances)
        return np.array([curvature, slope + means * curvature]) / (1 - curvature * variances)

    def loss(self) -> tuple[float, Array]:
        """The negative log probability of the labels, and its gradient in θ."""
        (precision, pull), means, variances = self.sites, self._cavity_means, self._cavity_variances
        overlap = 1 + precision * variances
        each = (precision * means**2 - 2 * pull * means - pull**2 * variances) / overlap + np.log(overlap)
        value = np.log(self._factor.diagonal()).sum() - log_ndtr(self._margins).sum()
        value -= 0.5 * (pull @ self._mean + each.sum())
        inverse, kernel = lapack.dlauum(self._whitener.T)[0].T, self.kernel
        traces, slopes = np.zeros(len(kernel.rates) + 2), self._slopes.copy()
        add_traces(
            kernel.columns,
            kernel.rates,
            kernel.categories.caps,
            self._correlations,
            slopes,
            inverse,
            self._weights,
            traces,
        )
        traces[-2] += 0.5 * (np.square(self._whitener.sum(axis=1)).sum() - self._weights.sum() ** 2)
        return float(value), self._variance * traces[:-1]

    def latent(self, points: Array) -> Array:
        """The mean of f at p × d points: above zero where yes is the more likely."""
        sums = [self.kernel.values(points[i : i + 1024]) @ self._weights for i in range(0, len(points) or 1, 1024)]
        return self._variance * np.concatenate(sums) + (self._variance + 1) * self._weights.sum()

    def latent_gradient(self, points: Array) -> Array:
        """p × d."""
        return self._variance * self.kernel.weighted_sum(points, self._weights)[1]


def most_probable(x: Array, signs: Array, categories: Categories, start: Array | None) -> Array:
    """θ under normal priors, searched from `start` or else from their centres."""
    d, sites = x.shape[1], None
    centres = np.array([math.log(0.6 * math.sqrt(categories.n_free))] * d + [math.log(10)])
    spreads = np.array([1.0] * d + [2.0])

    def loss(points: Array, which: Indices) -> tuple[Array, Array]:
        nonlocal sites
        classifier, offsets = Classifier(x, signs, points[0], categories, sites), (points - centres) / spreads
        sites, (value, gradient) = classifier.sites, classifier.loss()
        return value + 0.5 * np.vecdot(offsets, offsets), gradient + offsets / spreads

    starts = (centres if start is None else start)[None]
    return minimize_each(loss, starts, centres - 3.5 * spreads, centres + 3.5 * spreads, _MOST_STEPS, 1e-3, 0.05)[0][0]
