import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.stats import multivariate_normal

from hedgerow import Gp, Surrogate
from hedgerow.numerics.gp.categories import Categories
from hedgerow.numerics.gp.warped import WarpedKernel, WarpedProcesses
from hedgerow.numerics.gp.warps import Warps, negative_log_likelihood

D, N = 3, 14


def scene(seed):
    rng = np.random.default_rng(seed)
    theta = np.append(rng.normal(0, 0.6, 5 * D), [-5, rng.normal(0, 2)])
    return theta, rng.random((N, D)), rng.random(N), rng.random((6, D))


def warps(theta):
    return Warps(theta[None], Categories(None, D))


def kernel(theta, first, second):
    """Straight from the formulas in the modules' docstrings."""
    lengthscale, smooth, ratio, a, b = np.exp(theta[:-2]).reshape(5, D)
    u, v = ((1 - (1 - (1e-5 + (1 - 2e-5) * x) ** a) ** b) / lengthscale for x in (first, second))
    s, r = np.array([smooth, smooth * ratio]) / (1 + smooth + smooth * ratio)
    step = np.abs(u[:, None] - v)
    return (1 - s - r + s * np.exp(-(step**2) / 2) + r * (1 + 3**0.5 * step) * np.exp(-(3**0.5) * step)).prod(axis=2)


def textbook(theta, x, t):
    covariance, bend = kernel(theta, x, x) + np.exp(theta[-2]) * np.eye(N), theta[-1]
    z, inverse = np.log1p(np.expm1(bend) * t) / bend, np.linalg.inv(covariance)
    constant = inverse.sum(axis=0) @ z / inverse.sum()
    return z, covariance, constant, (z - constant) @ inverse @ (z - constant) / N


def fit(x, y, surrogate="warped-gp"):
    bounds = np.array([np.zeros(x.shape[1]), np.ones(x.shape[1])])
    return Surrogate.model_validate(surrogate).fit(x, y, bounds, None, np.random.default_rng(0))[0]


@pytest.mark.parametrize("seed", range(4))
def test_the_likelihood_is_the_normal_density_of_the_warped_values(seed):
    theta, x, t, _ = scene(seed)
    z, covariance, constant, variance = textbook(theta, x, t)
    slopes = np.expm1(theta[-1]) / (theta[-1] * (1 + np.expm1(theta[-1]) * t))
    density = multivariate_normal(np.full(N, constant), variance * covariance).logpdf(z) + np.log(slopes).sum()
    [value], [gradient] = negative_log_likelihood(warps(theta), x, t[None])
    assert value + N / 2 * np.log(2 * np.pi * np.e) == pytest.approx(-density, abs=1e-3)
    numerical = approx_fprime(theta, lambda each: negative_log_likelihood(warps(each), x, t[None])[0][0], 1e-7)
    np.testing.assert_allclose(gradient, numerical, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("seed", range(4))
def test_the_posterior_is_the_textbook_one(seed):
    theta, x, t, points = scene(seed)
    z, covariance, constant, variance = textbook(theta, x, t)
    weights = np.linalg.solve(covariance, kernel(theta, x, points))
    [mean], [std] = WarpedProcesses(warps(theta), x, t[None], N).predict(points)
    np.testing.assert_allclose(mean, constant + (z - constant) @ weights, atol=1e-8)
    np.testing.assert_allclose(std**2, variance * (1 - (weights * kernel(theta, x, points)).sum(axis=0)), rtol=1e-3)


def test_the_waves_of_paths_average_to_the_kernel():
    (theta, x, _, _), rng = scene(0), np.random.default_rng(0)
    ours = WarpedKernel(warps(theta), x)
    frequencies, weights = ours.frequencies(rng.standard_normal((40_000, D)), rng)
    waves = np.exp(1j * ours.coordinates(x)[0] @ frequencies.T)
    np.testing.assert_allclose((waves * weights @ waves.conj().T).real / 40_000, kernel(theta, x, x), atol=0.02)


def test_the_gradients_of_predictions_match_finite_differences():
    rng = np.random.default_rng(0)
    x, points = rng.random((25, D)), rng.uniform(0.1, 0.9, (5, D))
    y = np.column_stack([np.exp(4 * x[:, 0] * x[:, 1]), np.sin(5 * x).sum(axis=1)]) + rng.normal(0, 0.05, (25, 2))
    model = fit(x, y).believe(rng.random((2, D)))
    steps = [np.subtract(model.predict(points + h), model.predict(points - h)) / 2e-5 for h in 1e-5 * np.eye(D)]
    np.testing.assert_allclose(model.gradients(points)[2:], np.stack(steps, axis=-1), atol=1e-4, rtol=1e-4)


def test_believing_keeps_the_mean_and_leaves_no_uncertainty_there():
    rng = np.random.default_rng(1)
    x, points = rng.random((20, D)), rng.random((8, D))
    model = fit(x, np.sin(4 * x).sum(axis=1, keepdims=True) + rng.normal(0, 0.1, (20, 1)))
    (mean, std), (after, left) = model.predict(points), model.believe(points[:3]).predict(points)
    np.testing.assert_allclose(after, mean, atol=1e-9)
    assert (left[:3] < 1e-3 * std[:3]).all() and (left[3:] <= std[3:]).all()


def test_it_learns_an_additive_function_far_better_than_the_plain_process():
    x, points = np.split(np.random.default_rng(2).random((260, 6)), [60])
    y, truth = (np.sin(7 * each).sum(axis=1, keepdims=True) for each in (x, points))
    own, plain = (np.abs(fit(x, y, each).mean(points) - truth).mean() for each in ("warped-gp", Gp()))
    assert own < 0.2 * plain


def test_predictions_follow_the_units_of_the_objective():
    x, points = np.split(np.random.default_rng(3).random((30, 2)), [24])
    y = np.exp(3 * x[:, :1]) + np.cos(9 * x[:, 1:])
    (mean, std), (other, wide) = fit(x, y).predict(points), fit(x, 1024 * y).predict(points)
    np.testing.assert_allclose([other, wide], [1024 * mean, 1024 * std])
