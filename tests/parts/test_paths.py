"""Sample paths and models of some rows, with every surrogate, as a plugin's author would use them."""

import cloudpickle
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import norm

import hedgerow

SURROGATES = ["gp", {"use": "gp", "kernel": "matern"}, "warped-gp", "botorch"]
CHOICES = np.array([0, 0, 4])


def fitted(spec, choices=None):
    """With a believed point. Noisy, skewed values of two scales."""
    rng = np.random.default_rng(0)
    x = rng.random((22, 3))
    y = np.column_stack([np.exp(2 * x[:, 0] + x[:, 1] * (x[:, 2] > 0.5)), 50 * np.sin(5 * x[:, 1]) + 30 * x[:, 2]])
    y += rng.normal(0, 0.1, y.shape) * y.std(axis=0)
    model = hedgerow.Surrogate.built(spec).fit(x, y, np.outer([0, 1], [1, 1, 1]), None, rng, choices)[0]
    return model.believe(rng.random((1, 3)))


@pytest.mark.parametrize("choices", [None, CHOICES], ids=["ordered", "mixed"])
@pytest.mark.parametrize("spec", SURROGATES, ids=str)
def test_paths_have_the_posteriors_quantiles_and_true_gradients(spec, choices):
    model, rng = fitted(spec, choices), np.random.default_rng(1)
    points = np.vstack([rng.uniform(0.05, 0.95, (6, 3)), model.x[:2]])
    values = np.vstack([model.paths(250, rng)(points) for _ in range(4)])
    mean, std = model.predict(points)
    median, lower = np.quantile(values, [0.5, norm.cdf(-1)], axis=0)  # what `warped-gp` reports too
    assert_allclose((median - mean) / std, 0, atol=0.15)
    assert_allclose((median - lower) / std, 1, atol=0.2)
    for count in 1, 3:
        paths = model.paths(count, np.random.default_rng(2))
        found, gradients = paths.with_gradients(points)
        assert found.shape == (count, 8, 2)
        assert_allclose(found, paths(points), rtol=1e-7)
        steps = [(paths(points + h) - paths(points - h)) / 2e-6 for h in 1e-6 * np.eye(3)]
        assert_allclose(gradients, np.stack(steps, axis=-1), rtol=1e-3, atol=1e-3)
    assert_array_equal(paths(points), model.paths(3, np.random.default_rng(2))(points))
    assert_array_equal(paths(points), cloudpickle.loads(cloudpickle.dumps(paths))(points))


def best_of_each(paths, candidates):
    """Each path chooses among its own hundred candidates."""
    return np.array([own[paths(own)[k, :, 0].argmin()] for k, own in enumerate(candidates.reshape(-1, 100, 2))])


class Thompson(hedgerow.ModelBased):
    def propose(self, context):
        candidates = context.domain.sample(100 * context.q, context.rng)
        return best_of_each(context.surrogate(self.surrogate).paths(context.q, context.rng), candidates)


class TrustRegion(hedgerow.ModelBased):
    def propose(self, context):
        centre, edge = context.x[context.y.argmin()], (context.state or 1.0) * 0.6
        nearest = np.argsort(np.abs(context.x - centre).max(axis=1))[:10]
        model = context.surrogate(self.surrogate, rows=nearest, name="region")
        assert sorted(model.y[:, 0]) == sorted(context.y[nearest, 0])
        candidates = context.domain.project(centre + edge * context.rng.uniform(-0.5, 0.5, (100 * context.q, 2)))
        return hedgerow.Proposal(best_of_each(model.paths(context.q, context.rng), candidates), state=edge)


@pytest.mark.parametrize("surrogate", ["gp", "warped-gp", "botorch"])
@pytest.mark.parametrize("plugin", [Thompson, TrustRegion])
def test_plugins_from_public_names_find_the_optimum(plugin, surrogate):
    optimizer = hedgerow.Optimizer({"a": [0, 1], "b": [0, 1]}, {"f": "min"}, plugin(surrogate=surrogate), initial=8)
    for size in 8, 3, 3, 3, 3:
        x = optimizer.ask(size).to_numpy()
        optimizer.tell(x, np.square(x - [0.3, 0.6]).sum(axis=1, keepdims=True))
    assert optimizer.observations.f[-6:].median() < 0.02  # a uniform point's median is 0.17
