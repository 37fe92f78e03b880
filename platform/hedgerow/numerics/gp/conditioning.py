"""What further observations would do to a Gaussian process, with gradients in reverse mode.

c(x, x′) = variance · k(x, x′) − variance² · k(x, X) K⁻¹ k(X, x′) is the posterior covariance. Observing anchors A,
with c(A, A) + noise · I = LLᵀ, moves the mean at x by wᵀz and lowers its variance by ‖w‖². Here w = L⁻¹ c(A, x) are
the *loadings*, and z = L⁻¹ (observed − μ(A)) is standard normal beforehand.

A *pullback* takes the derivatives of some scalars in a function's results, and gives those in its points.
"""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.linalg import block_diag, lapack

from hedgerow.numerics.arrays import Array, packed
from hedgerow.numerics.gp import kernels
from hedgerow.numerics.gp.posterior import GaussianProcess


def inverse_factor(process: GaussianProcess) -> Array:
    """U⁻¹, where K = UᵀU."""
    return np.triu(lapack.dtrtri(process.factor)[0])


def _roots(covariances: Array, noise: float, variance: float) -> Array:
    """Lower Cholesky factors of … × a × a covariances plus noise, with the least jitter that rounding allows."""
    for jitter in (1e-13, 1e-11, 1e-9, 1e-7, 1e-5):
        try:
            return packed(np.linalg.cholesky(covariances + (noise + jitter * variance) * np.eye(covariances.shape[-1])))
        except np.linalg.LinAlgError:
            continue
    raise np.linalg.LinAlgError("the posterior covariance is not positive definite")


class Anchored:
    """M processes with the same inputs, and G × a × d anchors. Each group is observed on its own, with `noise` (M).

    `means` (M × G × a) is μ(A) and `roots` (M × G × a × a) is L.
    """

    def __init__(self, processes: Sequence[GaussianProcess], anchors: Array, noise: Array) -> None:
        groups, size, d = anchors.shape
        flat, n = packed(anchors.reshape(-1, d)), len(processes[0].x)
        columns = packed(np.vstack([processes[0].x, flat]).T)
        fitted = [process.hyperparameters for process in processes]
        self._kernels = [(columns, packed(1 / each.lengthscales), each.matern) for each in fitted]
        self._variances, self._constants = np.array([[each.variance, each.constant] for each in fitted]).T[..., None]
        self._shape = groups, size
        self.means = np.reshape([process.mean(flat) for process in processes], (len(processes), groups, size))
        self.roots = np.empty((*self.means.shape, size))
        # Takes the correlations with X and A to the whitened correlations, the loadings and the mean, in one product.
        self._maps = np.zeros((len(processes), n + len(flat), n + len(flat) + 1))
        for m, (process, kernel, linear) in enumerate(zip(processes, self._kernels, self._maps)):
            variance, whitener = fitted[m].variance, inverse_factor(process)
            prior = variance * kernels.correlations(flat, *kernel)
            whitened = prior[:, :n] @ whitener
            covariance = (prior[:, n:] - whitened @ whitened.T).reshape(groups, size, groups, size)
            self.roots[m] = _roots(np.einsum("gigj->gij", covariance), noise[m], variance)
            linear[n:, n:-1] = unmix = block_diag(*np.linalg.inv(self.roots[m]).mT)
            linear[:n] = np.hstack([whitener, -whitener @ (whitened.T @ unmix), process.alpha[:, None]])
            linear *= variance

    def __call__(self, points: Array) -> tuple[Array, Array, Array, Callable[[Array, Array, Array], Array]]:
        """For p × d points: μ (M × p), loadings (M × p × G × a), the variance that each group leaves (M × p × G),
        and the pullback of these three."""
        points, n = packed(points), self._maps.shape[1] - self.means[0].size
        both = np.array([kernels.correlations_and_slopes(points, *kernel, False) for kernel in self._kernels])
        mapped = both[:, 0] @ self._maps
        whitened, loadings = mapped[..., :n], mapped[..., n:-1].reshape(*mapped.shape[:2], *self._shape)
        left = (self._variances - np.vecdot(whitened, whitened))[..., None] - np.vecdot(loadings, loadings)
        floor = 1e-14 * self._variances[..., None]

        def pullback(d_mean: Array, d_loadings: Array, d_left: Array) -> Array:
            d_left = -2 * d_left * (left > floor)
            d_loadings = (d_loadings + d_left[..., None] * loadings).reshape(*d_mean.shape, -1)
            d_mapped = np.concatenate([d_left.sum(axis=2, keepdims=True) * whitened, d_loadings, d_mean[..., None]], 2)
            weighted = (d_mapped @ self._maps.mT) * both[:, 1]
            return np.add.reduce([kernels.input_gradient(points, *k[:2], w) for k, w in zip(self._kernels, weighted)])

        return mapped[..., -1] + self._constants, loadings, np.maximum(left, floor), pullback


def fantasy_means(
    process: GaussianProcess, batches: Array, probes: Array, normals: Array
) -> tuple[Array, Callable[[Array], tuple[Array, Array]]]:
    """The mean at b × F × P × d probes after noisy observations of b × q × d batches, one for each of F × q normals z.

    Returns the b × F × P means, and their pullback to the batches and the probes. With β = L⁻ᵀz the mean is
    μ(x) + c(x, A) β. The derivative of L is that of Murray (2016), "Differentiation of the Cholesky decomposition".
    """
    fitted, (b, q, d), n = process.hyperparameters, batches.shape, len(process.x)
    variance, rates, columns = fitted.variance, packed(1 / fitted.lengthscales), packed(process.x.T)

    def solve(rows: Array) -> Array:
        return variance * lapack.dpotrs(process.factor, rows.reshape(-1, n).T)[0].T.reshape(b, q, n)

    points = packed(np.concatenate([batches, probes.reshape(b, -1, d)], axis=1))  # b × t × d, where t = q + FP
    flat = points.reshape(-1, d)
    data, data_slopes = kernels.correlations_and_slopes(flat, columns, rates, fitted.matern, False).reshape(2, b, -1, n)
    among = [kernels.correlations_and_slopes(each, packed(each[:q].T), rates, fitted.matern, False) for each in points]
    near, near_slopes = np.array(among).swapaxes(0, 1)  # b × t × q
    solved = solve(data[:, :q])
    covariance = variance * (near - data @ solved.mT)
    unmix = np.linalg.inv(_roots(covariance[:, :q], fitted.noise, variance))
    beta, cross = (normals @ unmix)[:, :, None], covariance[:, q:].reshape(*probes.shape[:3], q)
    today = fitted.constant + variance * (data[:, q:] @ process.alpha)

    def pullback(d_means: Array) -> tuple[Array, Array]:
        d_root = np.tril(-normals.T @ np.einsum("bfp,bfpq->bfq", d_means, cross) @ unmix.mT) * (1 - np.eye(q) / 2)
        d_covariance = np.hstack([unmix.mT @ d_root @ unmix, (d_means[..., None] * beta).reshape(b, -1, q)])
        d_data = -d_covariance @ solved
        d_data[:, :q] -= solve(d_covariance.mT @ data)
        d_data[:, q:] += d_means.reshape(b, -1, 1) * process.alpha
        d_data *= data_slopes
        gradient = kernels.input_gradient(flat, columns, rates, d_data.reshape(-1, n)).reshape(points.shape)
        pulls = d_covariance * near_slopes
        gradient += (pulls @ batches - pulls.sum(axis=2)[..., None] * points) * rates**2
        gradient[:, :q] += (pulls.mT @ points - pulls.sum(axis=1)[..., None] * batches) * rates**2
        return variance * gradient[:, :q], variance * gradient[:, q:].reshape(probes.shape)

    return today.reshape(probes.shape[:3]) + np.vecdot(cross, beta), pullback
