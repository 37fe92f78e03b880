import numpy as np
from rig import context_for, sample
from scipy.stats import norm

from hedgerow.loop.log_loss import standardized_log_loss

HELD_OUT = sample(n=200, seed=1)


def test_it_is_a_difference_of_normal_log_densities():
    (x, y), (points, f) = sample(), HELD_OUT
    model = context_for(x, y).surrogate()
    expected = norm.logpdf(f, y.mean(axis=0), y.std(axis=0, ddof=1)) - norm.logpdf(f, *model.predict(points))
    np.testing.assert_allclose(standardized_log_loss(model, points, f), expected.mean(axis=0))


def test_more_data_lower_it_and_a_misled_model_is_above_zero():
    def loss(x, y):
        return standardized_log_loss(context_for(x, y).surrogate(), *HELD_OUT)

    x, y = sample(n=60)
    assert (loss(x, y) < loss(x[:20], y[:20])).all() and (loss(x, y) < -1).all()
    assert (loss(x, y[:, ::-1]) > 0).all()


def test_failed_points_are_left_out_and_a_constant_objective_is_finite():
    (x, y), (points, f) = sample(), HELD_OUT
    model, f = context_for(x, y * [1, 0]).surrogate(), f * [1, 0]
    holed = np.vstack([[np.nan, 0], [1, np.inf], f[2:]])
    loss = standardized_log_loss(model, points, holed)
    assert np.isfinite(loss).all()
    np.testing.assert_array_equal(loss, standardized_log_loss(model, points[2:], f[2:]))
    assert np.isnan(standardized_log_loss(model, points[:2], holed[:2])).all()
