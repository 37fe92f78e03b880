from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from rig import context_for, dtlz2, finite_differences, sample
from scipy.optimize import minimize

from hedgerow_strategies.catalysts.stationarity import Stationarity
from hedgerow_strategies.shared.gradients import mgda_weights


@pytest.mark.parametrize(("m", "d"), [(2, 2), (2, 10), (3, 3), (4, 10), (8, 12)])
def test_mgda_weights_match_a_quadratic_programme(m, d):
    rng = np.random.default_rng(m)
    gradients = rng.standard_normal((20, m, d)) + rng.standard_normal((20, 1, d))
    for weights, gram in zip(mgda_weights(gradients), gradients @ gradients.swapaxes(1, 2)):
        solved = minimize(
            lambda w, gram=gram: (w @ gram @ w, 2 * gram @ w),
            np.full(m, 1 / m),
            jac=True,
            method="SLSQP",
            bounds=[(0, 1)] * m,
            constraints={"type": "eq", "fun": lambda w: w.sum() - 1, "jac": np.ones_like},
            tol=1e-14,
        )
        np.testing.assert_allclose(weights, solved.x, atol=1e-6)


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(arrays(int, array_shapes(min_dims=2, max_dims=2, max_side=7), elements=st.integers(-2, 2)), st.integers(-30, 30))
def test_mgda_weights_are_optimal_for_degenerate_gradients_at_any_scale(gradients, power):
    """v is the hull's shortest vector exactly if no gradient's projection on it is shorter."""
    [weights] = mgda_weights(gradients[None] * 10.0**power)
    shortest = weights @ gradients
    assert weights.min() >= 0 and weights.sum() == pytest.approx(1)
    assert (gradients @ shortest >= shortest @ shortest - 1e-9).all()


@pytest.mark.parametrize("m", [2, 3, 5])
def test_the_term_vanishes_on_the_pareto_set_of_dtlz2_alone(m):
    def true_gradients(x):
        each = [finite_differences(lambda x, i=i: dtlz2(x, m)[:, i], x) for i in range(m)]
        return dtlz2(x, m), np.stack(each, axis=1)

    truth, ranges = SimpleNamespace(mean_gradient=true_gradients), np.arange(1.0, m + 1)
    anywhere = np.random.default_rng(0).uniform(0.1, 0.9, (30, 10))
    optimal = np.where(np.arange(10) < m - 1, anywhere, 0.5)
    assert Stationarity(truth, ranges, None).values(optimal).max() < 1e-9
    assert Stationarity(truth, ranges, None).values(anywhere).min() > 1e-3
    # Fixed weights single out the point of the sphere whose normal they are.
    normal = dtlz2(optimal[:1], m)[0] * ranges
    first, *others = Stationarity(truth, ranges, normal / normal.sum()).values(optimal)
    assert first < 1e-9 and min(others) > 1e-4


@pytest.mark.parametrize("kernel", ["rbf", "matern"])
@pytest.mark.parametrize("fixed", [False, True])
@pytest.mark.parametrize("m", [1, 2, 3])
def test_gradients_match_finite_differences(m, fixed, kernel):
    model = context_for(*sample(m)).surrogate({"use": "gp", "kernel": kernel})
    points = np.random.default_rng(1).random((30, 4))
    of_means = [finite_differences(lambda x, i=i: model.mean(x)[:, i], points) for i in range(m)]
    np.testing.assert_allclose(model.mean_gradient(points)[1], np.stack(of_means, axis=1), atol=1e-6)
    term = Stationarity(model, np.arange(1.0, m + 1), np.full(m, 1 / m) if fixed else None)
    values, gradients = term.with_gradients(points)
    np.testing.assert_allclose(values, term.values(points))
    np.testing.assert_allclose(gradients, finite_differences(term.values, points), atol=1e-4)
