"""What further observations would do to a Gaussian process, with gradients in reverse mode.

c(x, x′) = v (k(x, x′) − k(x, Z) C⁻¹ k(Z, x′)) is the posterior covariance, as in `posterior.py`. Observing anchors A,
with c(A, A) + noise · I = LLᵀ, moves the mean at x by wᵀz and lowers its variance by ‖w‖². Here w = L⁻¹ c(A, x) are
the *loadings*, and z = L⁻¹ (observed − μ(A)) is standard normal beforehand.

A *pullback* takes the derivatives of some scalars in a function's results, and gives those in its points.
"""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.linalg import block_diag

from hedgerow.numerics.arrays import Array, packed
from hedgerow.numerics.gp.process import GaussianProcess


def _roots(covariances: Array, noise: float, variance: float) -> Array:
    """Lower Cholesky factors of … × a × a covariances plus noise, with the least jitter that rounding allows."""
    for jitter in (1e-13, 1e-11, 1e-9, 1e-7, 1e-5):
        try:
            return packed(np.linalg.cholesky(covariances + (noise + jitter * variance) * np.eye(covariances.shape[-1])))
        except np.linalg.LinAlgError:
            continue
    raise np.linalg.LinAlgError("the posterior covariance is not positive definite")


class Anchored:
    """M processes, and G × a × d anchors. Each group is observed on its own, with `noise` (M).

    `means` (M × G × a) is μ(A) and `roots` (M × G × a × a) is L.
    """

    def __init__(self, processes: Sequence[GaussianProcess], anchors: Array, noise: Array) -> None:
        groups, size, d = anchors.shape
        flat, n = packed(anchors.reshape(-1, d)), max(len(process.kernel.basis) for process in processes)
        # A smaller basis is filled up with repeats, which get no weight.
        self._kernels = [p.kernel.around(np.vstack([np.resize(p.kernel.basis, (n, d)), flat])) for p in processes]
        fitted = [process.posterior for process in processes]
        self._variances, self._constants = np.array([[each.variance, each.constant] for each in fitted]).T[..., None]
        self._shape = groups, size
        self.means = np.reshape([process.mean(flat) for process in processes], (len(processes), groups, size))
        self.roots = np.empty((*self.means.shape, size))
        # Takes the correlations with Z and A to the whitened correlations, the loadings and the mean, in one product.
        self._maps = np.zeros((len(processes), n + len(flat), n + len(flat) + 1))
        for m, (posterior, kernel, linear) in enumerate(zip(fitted, self._kernels, self._maps)):
            held, variance, prior = len(posterior.weights), posterior.variance, kernel.values(flat)
            white = posterior.whiten(prior[:, :held])
            covariance = variance * (prior[:, n:] - white @ white.T).reshape(groups, size, groups, size)
            self.roots[m] = _roots(np.einsum("gigj->gij", covariance), noise[m], variance)
            linear[n:, n:-1] = unmix = variance * block_diag(*np.linalg.inv(self.roots[m]).mT)
            linear[:held, :held] = np.sqrt(variance) * posterior.whitener.T
            linear[:held, n:-1] = -posterior.solve(white).T @ unmix
            linear[:held, -1] = posterior.weights

    def __call__(self, points: Array) -> tuple[Array, Array, Array, Callable[[Array, Array, Array], Array]]:
        """For p × d points: μ (M × p), loadings (M × p × G × a), the variance that each group leaves (M × p × G),
        and the pullback of these three."""
        points, n = packed(points), self._maps.shape[1] - self.means[0].size
        both = np.array([kernel.with_slopes(points) for kernel in self._kernels])
        mapped = both[:, 0] @ self._maps
        whitened, loadings = mapped[..., :n], mapped[..., n:-1].reshape(*mapped.shape[:2], *self._shape)
        left = (self._variances - np.vecdot(whitened, whitened))[..., None] - np.vecdot(loadings, loadings)
        floor = 1e-14 * self._variances[..., None]

        def pullback(d_mean: Array, d_loadings: Array, d_left: Array) -> Array:
            d_left = -2 * d_left * (left > floor)
            d_loadings = (d_loadings + d_left[..., None] * loadings).reshape(*d_mean.shape, -1)
            d_mapped = np.concatenate([d_left.sum(axis=2, keepdims=True) * whitened, d_loadings, d_mean[..., None]], 2)
            weighted = (d_mapped @ self._maps.mT) * both[:, 1]
            return np.add.reduce([kernel.gradient(points, each) for kernel, each in zip(self._kernels, weighted)])

        return mapped[..., -1] + self._constants, loadings, np.maximum(left, floor), pullback


def fantasy_means(
    process: GaussianProcess, batches: Array, probes: Array, normals: Array
) -> tuple[Array, Callable[[Array], tuple[Array, Array]]]:
    """The mean at b × F × P × d probes after noisy observations of b × q × d batches, one for each of F × q normals z.

    Returns the b × F × P means, and their pullback to the batches and the probes. With β = L⁻ᵀz the mean is
    μ(x) + c(x, A) β. The derivative of L is that of Murray (2016), "Differentiation of the Cholesky decomposition".
    """
    kernel, posterior, (b, q, d) = process.kernel, process.posterior, batches.shape
    variance, n = posterior.variance, len(kernel.basis)

    def solve(rows: Array) -> Array:
        return posterior.solve(posterior.whiten(rows.reshape(-1, n))).reshape(b, q, n)

    points = packed(np.concatenate([batches, probes.reshape(b, -1, d)], axis=1))  # b × t × d, where t = q + FP
    flat = points.reshape(-1, d)
    data, data_slopes = kernel.with_slopes(flat).reshape(2, b, -1, n)
    near, near_slopes = kernel.in_groups(points, batches)  # b × t × q
    solved = solve(data[:, :q])
    covariance = variance * (near - data @ solved.mT)
    unmix = np.linalg.inv(_roots(covariance[:, :q], process.hyperparameters.noise, variance))
    beta, cross = (normals @ unmix)[:, :, None], covariance[:, q:].reshape(*probes.shape[:3], q)
    today = posterior.mean(data[:, q:])

    def pullback(d_means: Array) -> tuple[Array, Array]:
        d_root = np.tril(-normals.T @ np.einsum("bfp,bfpq->bfq", d_means, cross) @ unmix.mT) * (1 - np.eye(q) / 2)
        d_covariance = np.hstack([unmix.mT @ d_root @ unmix, (d_means[..., None] * beta).reshape(b, -1, q)])
        d_data = -d_covariance @ solved
        d_data[:, :q] -= solve(d_covariance.mT @ data)
        d_data[:, q:] += d_means.reshape(b, -1, 1) * (posterior.weights / variance)
        d_data *= data_slopes
        gradient = kernel.gradient(flat, d_data.reshape(-1, n)).reshape(points.shape)
        pulls = d_covariance * near_slopes
        gradient += (pulls @ batches - pulls.sum(axis=2)[..., None] * points) * kernel.stiffness
        gradient[:, :q] += (pulls.mT @ points - pulls.sum(axis=1)[..., None] * batches) * kernel.stiffness
        return variance * gradient[:, :q], variance * gradient[:, q:].reshape(probes.shape)

    return today.reshape(probes.shape[:3]) + np.vecdot(cross, beta), pullback
