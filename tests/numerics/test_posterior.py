import numpy as np
import pytest
from scipy.optimize import approx_fprime
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, Matern, WhiteKernel

from hedgerow import Gp, numerics
from hedgerow.numerics.gp.likelihood import Likelihood
from hedgerow.numerics.simd.triangular import invert_lower

LENGTHSCALES = np.array([0.3, 1.0, 2.5])
PAPER = {"kernel": "matern", "ard": False, "output_scale": True, "noise": 1e-6, "mean": "zero", "priors": False}


def data(n, d=3):
    x = np.random.default_rng(n).random((n, d))
    return x, np.sin(5 * x[:, 0]) + x[:, 1] ** 2


def kernel(matern):
    return ConstantKernel(1.7) * (Matern(LENGTHSCALES, nu=2.5) if matern else RBF(LENGTHSCALES))


def fit(spec, x, y, warm=None):
    return spec.fit(x, y, np.outer([0, 1], np.ones(x.shape[1])), warm, np.random.default_rng(0))


def test_triangular_inverses_of_every_remainder():
    for n in [*range(1, 40), 131]:
        lower = np.tril(np.random.default_rng(n).normal(size=(n, n))) + 6 * np.eye(n)
        assert np.allclose(invert_lower(lower), np.linalg.inv(lower), atol=1e-13)


@pytest.mark.parametrize("matern", [False, True])
@pytest.mark.parametrize("n, p", [(1, 1), (6, 16), (32, 17), (67, 100)])
def test_predictions_match_scikit_learn(matern, n, p):
    (x, y), points = data(n), np.random.default_rng(0).random((p, 3))
    process = numerics.GaussianProcess(x, y, numerics.Hyperparameters(LENGTHSCALES, 1.7, 1e-4, 0.5, matern))
    oracle = GaussianProcessRegressor(kernel(matern), alpha=1e-4, optimizer=None).fit(x, y - 0.5)
    mean, std = oracle.predict(points, return_std=True)
    for ours in process.predict(points), process.gradients(points)[:2], (process.mean(points), std):
        assert np.allclose(ours, [mean + 0.5, std], rtol=0, atol=1e-9)
    slopes = approx_fprime(points[0], lambda point: np.ravel(process.predict(point[None])), 1e-6)
    assert np.allclose([gradient[0] for gradient in process.gradients(points)[2:]], slopes, atol=1e-3)


def test_no_points_and_points_of_the_wrong_width():
    x, y = data(5)
    model = fit(Gp(), x, y[:, None])[0]
    assert model.predict(x[:0])[1].shape == (0, 1)
    with pytest.raises(ValueError, match="number of variables"):
        model.predict(x[:, :2])


@pytest.mark.parametrize("matern", [False, True])
def test_the_likelihood_and_its_gradient_match_scikit_learn(matern):
    x, y = data(45)
    value, gradient, constant = Likelihood(x, y, matern, True)(np.log([*LENGTHSCALES, 1.7, 0.01]))

    def oracle(constant):
        fitted = GaussianProcessRegressor(kernel(matern) + WhiteKernel(0.01), alpha=0, optimizer=None)
        return fitted.fit(x, y - constant).log_marginal_likelihood(fitted.kernel.theta, eval_gradient=True)

    assert value == pytest.approx(-oracle(constant)[0])
    assert np.allclose(gradient, -oracle(constant)[1][[1, 2, 3, 0, 4]])
    assert oracle(constant)[0] > max(oracle(constant - 0.01)[0], oracle(constant + 0.01)[0])


def test_objectives_fitted_in_step_equal_those_fitted_alone():
    x, y = data(30)
    both = np.column_stack([y, 100 + 9 * np.abs(x[:, 2] - 0.4)])
    together = fit(Gp(), x, both, fit(Gp(), x[:20], both[:20])[1])[0].predict(x + 0.1)
    for m in range(2):
        alone = fit(Gp(), x, both[:, [m]], fit(Gp(), x[:20], both[:20, [m]])[1])[0].predict(x + 0.1)
        assert np.allclose(np.array(together)[..., m], np.array(alone)[..., 0], atol=1e-6)


def test_maximum_likelihood_reaches_scikit_learns_optimum():
    x, y = data(25)
    found = fit(Gp(**PAPER, standardize=False, restarts=9), x, y[:, None])[0].processes[0].hyperparameters
    oracle = GaussianProcessRegressor(ConstantKernel() * Matern(nu=2.5), alpha=1e-6).fit(x, y)
    assert np.allclose(np.log([found.variance, found.lengthscales[0]]), oracle.kernel_.theta, atol=0.01)


def test_near_duplicate_inputs_still_resolve_the_minimum():
    rng = np.random.default_rng(0)
    x = np.vstack([rng.random((50, 2)), 0.4 + rng.normal(size=(200, 2)) * np.logspace(-9, -2, 200)[:, None]])
    bowl = lambda x: 300 * ((x - 0.4) ** 2).sum(axis=1, keepdims=True)  # noqa: E731
    model = fit(Gp(**PAPER, standardize=False), x, bowl(x))[0]
    near = 0.4 + rng.normal(0, 1e-3, (5000, 2))
    assert bowl(near)[model.mean(near).argmin()] < 1e-5
