"""Unordered and pinned variables, with every surrogate."""

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from scipy.optimize import approx_fprime
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, Matern

from hedgerow import Optimizer, Space, Surrogate, numerics
from hedgerow.loop.modelling.fitting import fit_model
from hedgerow.numerics.gp.categories import Categories
from hedgerow.numerics.gp.warps import Warps, negative_log_likelihood
from hedgerow.parts.botorch.conversion import as_botorch

SURROGATES = ["gp", "warped-gp", "botorch"]
VARIABLES = {"a": [0, 1], "metal": {"choices": list("pqrst")}, "n": {"low": 1, "high": 4, "step": 1}}
DOMAIN = Space(variables=VARIABLES, objectives={"f": "min"}).domain
EFFECTS = np.array([0.0, 1.0, 0.1, 0.8, 0.4])


def truth(x):
    effect = EFFECTS[(5 * x[:, 1]).astype(int)]
    return np.column_stack([np.sin(3 * x[:, 0]) + effect + 0.3 * x[:, 2], effect * x[:, 0] - x[:, 2]])


def scene(n=30):
    rng = np.random.default_rng(0)
    x = DOMAIN.sample(n, rng)
    return x, truth(x) + rng.normal(0, 0.02, (n, 2)), DOMAIN.sample(25, rng)


def fit(spec, x, y, domain=DOMAIN):
    return fit_model(Surrogate.built(spec), x, y, domain, None, np.random.default_rng(0), print)[0]


@pytest.mark.parametrize("spec", SURROGATES)
def test_the_order_of_choices_changes_nothing(spec):
    def relabelled(points):
        return np.column_stack(
            [points[:, 0], np.array([0.7, 0.1, 0.9, 0.5, 0.3])[(5 * points[:, 1]).astype(int)], points[:, 2]]
        )

    x, y, points = scene()
    model, other = fit(spec, x, y).believe(points[:2]), fit(spec, relabelled(x), y).believe(relabelled(points[:2]))
    assert_allclose(model.predict(points), other.predict(relabelled(points)), atol=0.02)
    assert np.abs(model.mean(points) - truth(points)).mean() < 0.08
    assert_allclose(model.predict(points), model.predict(points + np.array([0, 0.09, 0])))  # anywhere in the slice
    inside = points.clip(0.01, 0.99)
    steps = [np.subtract(model.predict(inside + h), model.predict(inside - h)) / 2e-5 for h in 1e-5 * np.eye(3)]
    assert_allclose(model.gradients(inside)[2:], np.stack(steps, axis=-1), atol=1e-3)


@pytest.mark.parametrize("spec", ["gp", {"use": "gp", "normalize": False}, "warped-gp"], ids=str)
def test_pinned_variables_change_nothing(spec):
    pinned = Space(variables=VARIABLES | {"p": {"values": [3]}, "q": {"choices": ["one"]}}, objectives={"f": "min"})
    x, y, points = scene()
    model = fit(spec, np.column_stack([x, np.full((30, 2), 0.5)]), y, pinned.domain)
    anywhere = np.column_stack([points, np.random.default_rng(1).random((25, 2))])
    assert_allclose(model.predict(anywhere), fit(spec, x, y).predict(points), atol=0.01)


@pytest.mark.parametrize("matern", [False, True])
def test_the_process_and_its_likelihood_match_scikit_learn_on_a_column_for_each_choice(matern):
    def wide(points):
        return np.column_stack([points[:, [0, 2]], np.eye(5)[(5 * points[:, 1]).astype(int)] / 8**0.5])

    (x, y, points), lengthscales, categories = scene(), np.array([0.5, 0.3, 0.9]), Categories(DOMAIN.categorical, 3)
    scales = lengthscales[[0, 2, 1, 1, 1, 1, 1]]
    kernel = ConstantKernel(1.7) * (Matern(scales, nu=2.5) if matern else RBF(scales))
    oracle = GaussianProcessRegressor(kernel, alpha=0.01, optimizer=None).fit(wide(x), y[:, 0])
    fitted = numerics.Hyperparameters(lengthscales, 1.7, 0.01, 0, matern, DOMAIN.categorical)
    assert_allclose(numerics.GaussianProcess(x, y[:, 0], fitted).predict(points), oracle.predict(wide(points), True))
    likelihood = numerics.Likelihood(categories.coded(x), y[:, 0], matern, False, categories.caps)
    value, gradient, _ = likelihood(theta := np.log([*lengthscales, 1.7, 0.01]))
    assert value == pytest.approx(-oracle.log_marginal_likelihood_value_)
    assert_allclose(gradient, approx_fprime(theta, lambda each: likelihood(each)[0], 1e-7), atol=1e-4)


def test_the_warped_likelihoods_gradient():
    (x, y, _), theta = scene(), np.append(np.random.default_rng(0).normal(0, 0.6, 15), [-4, 1])

    def loss(theta):
        return negative_log_likelihood(Warps(theta[None], Categories(DOMAIN.categorical, 3)), x, y.T[:1] / 3)

    assert_allclose(loss(theta)[1][0], approx_fprime(theta, lambda each: loss(each)[0][0], 1e-7), atol=1e-4)


def test_the_twin_and_the_fused_conditioning_agree_with_gpytorch():
    x, y, points = scene()
    model, noise = fit("gp", x, y), fit("gp", x, y).noise()
    twin, anchors, normals = as_botorch(model), points[:2], np.array([[0.7, -1.2]])
    for indices in None, [0, 1]:  # the shortcut, and GPyTorch's own way
        posterior = twin.posterior(torch.tensor(points), output_indices=indices)
        assert_allclose([-posterior.mean, posterior.variance.sqrt()], model.predict(points), atol=1e-6)
    anchored = numerics.Anchored(twin.shortcut.processes, anchors[None], noise)
    seen = anchored.means[0, 0] + anchored.roots[0, 0] @ normals[0]
    after = twin.models[0].condition_on_observations(torch.tensor(anchors), torch.tensor(seen[:, None]))
    after = after.posterior(torch.tensor(points))
    assert_allclose(anchored(points)[2][0], after.variance, atol=1e-7)

    def fantasy(batch):
        return numerics.fantasy_means(twin.shortcut.processes[0], batch.reshape(1, 2, 3), points[None, None], normals)

    means, pullback = fantasy(anchors)
    assert_allclose(means[0, 0], after.mean[:, 0], atol=1e-6)
    slopes = approx_fprime(anchors.ravel(), lambda batch: fantasy(batch)[0].sum(), 1e-7)
    assert_allclose(pullback(np.ones_like(means))[0].ravel(), slopes, atol=1e-3)


@pytest.mark.parametrize("strategy", ["qlognehvi", "qhvkg", "qmojes"])
def test_the_fused_baselines_run_on_choices(strategy):
    brief = {"use": strategy, "restarts": 2, "raw_samples": 8, "iterations": 2}
    optimizer = Optimizer(VARIABLES, {"f": "min", "g": "min"}, brief, initial=12)
    optimizer.tell(optimizer.ask(12), scene(12)[1])
    assert len(optimizer.ask(2).drop_duplicates()) == 2
