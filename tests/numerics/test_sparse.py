"""Many rows, summed up at a basis, against the posterior of them all."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF

from hedgerow import Surrogate, numerics
from hedgerow.numerics.gp.categories import Categories
from hedgerow.numerics.gp.posterior import Posterior
from hedgerow.numerics.gp.sparse import Basis
from hedgerow.numerics.gp.warps import Warps
from hedgerow.parts.surrogates.refits import refit

RNG = np.random.default_rng(0)
X, POINTS = RNG.random((700, 3)), RNG.random((50, 3))
Y = 100 + np.sin(4 * X[:, 0]) * X[:, 1] + RNG.normal(0, 0.03, 700)


def test_a_small_basis_gives_the_textbook_fitc():
    kernel, nugget = RBF(0.3), 0.01
    basis = Basis(lambda a, b: kernel(X[a], X[b]), 700, nugget, 40)
    basis.grow(25)
    basis.grow(40, np.where(X[:, 0] < 0.3, 1e4, 1))
    assert len(set(basis.rows)) == 40 and (X[basis.rows[25:], 0] < 0.3).all() and not basis.is_complete
    z, posterior = X[basis.rows], Posterior.given(basis.evidence(Y), 100.1, 1.0)
    through = kernel(X, z) @ np.linalg.inv(kernel(z))
    covariance = through @ kernel(z, X)
    np.fill_diagonal(covariance, 1 + nugget)
    inverse, cross = np.linalg.inv(covariance), through @ kernel(z, POINTS)
    assert_allclose(posterior.mean(kernel(POINTS, z)), 100.1 + (Y - 100.1) @ inverse @ cross, atol=1e-7)
    left = 1 - (cross * (inverse @ cross)).sum(axis=0)
    assert_allclose(posterior.deviation(posterior.whiten(kernel(POINTS, z))) ** 2, left, atol=1e-8)


@pytest.mark.parametrize(("lengthscale", "summed_up"), [(0.5, True), (0.08, False)])
def test_gp_sums_up_only_where_that_is_as_good_as_exact(lengthscale, summed_up):
    fitted = numerics.Hyperparameters(np.full(3, lengthscale), 1.0, 1e-3, 100, False)
    process = numerics.GaussianProcess(X, Y, fitted).believe(POINTS[:3])
    assert (len(process.kernel.basis) < 350) == summed_up and len(process.x) == 703
    oracle = GaussianProcessRegressor(RBF(lengthscale), alpha=1e-3, optimizer=None).fit(process.x, process.y - 100)
    (mean, std), (ours, spread) = oracle.predict(POINTS, return_std=True), process.predict(POINTS)
    assert_allclose([(ours - 100 - mean) / std, spread / std - 1], 0, atol=0.1)
    rng = np.random.default_rng(0)
    draws = np.hstack([numerics.Paths(process, 100, rng)(POINTS) for _ in range(10)])
    assert np.median(draws.std(axis=1) / std) == pytest.approx(1, abs=0.1)


def test_warped_processes_of_unlike_sizes_keep_what_all_rows_say():
    theta = np.zeros((2, 17))
    theta[:, :3], theta[:, 6:9], theta[:, -2] = [[-1], [0.5]], -12, -5
    warps, t = Warps(theta, Categories(None, 3)), np.array([Y - 99, X[:, 2]]) / 2
    summary, whole = (numerics.WarpedProcesses(warps, X, t, capacity) for capacity in (200, 700))
    assert 200 >= len(summary.posteriors[0].weights) > len(summary.posteriors[1].weights)
    for ours, exact in (summary, whole), (summary.pinned(POINTS[:2]), whole.pinned(POINTS[:2])):
        (mean, std), (found, spread, *_) = exact.predict(POINTS[2:]), ours.gradients(POINTS[2:])
        assert_allclose((found - mean)[0] / std[0], 0, atol=0.3)
        assert_allclose(found[1], mean[1], atol=3e-3)
        assert np.median(spread[0] / std[0]) == pytest.approx(1, abs=0.3)


def test_a_summary_still_resolves_an_optimum():
    rng = np.random.default_rng(1)
    x = np.vstack([X[:, :2], 0.4 + rng.normal(size=(100, 2)) * np.logspace(-4, -1, 100)[:, None]])

    def rugged(x):
        return (np.square(x - 0.4) + 0.02 * (1 - np.cos(40 * (x - 0.4)))).sum(axis=1, keepdims=True)

    model = Surrogate.built("warped-gp").fit(x, rugged(x), np.outer([0, 1], [1, 1]), None, rng)[0]
    near = 0.4 + rng.normal(0, 1e-3, (2000, 2))
    assert rugged(near)[model.mean(near).argmin()] < 1e-6


def test_searches_thin_out_with_many_rows_but_never_stop():
    def searches(sizes):
        made, warm = [], None
        for n in sizes:
            warm = json.loads(json.dumps(refit(n, warm, lambda last, afresh, n=n: made.append(n) or np.zeros(1))[1]))
        return made

    assert searches(range(10, 301, 10)) == list(range(10, 301, 10))
    assert searches(range(1000, 1400, 50)) == [1000, 1100, 1250]
    assert len(searches([2000] * 30)) == 3
