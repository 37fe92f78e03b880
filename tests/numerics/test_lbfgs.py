import numpy as np
import pytest
from scipy.optimize import minimize, rosen, rosen_der

from hedgerow import numerics


def rosenbrock(points, which):
    return np.array([rosen(x) for x in points]), np.array([rosen_der(x) for x in points])


@pytest.mark.parametrize("low, high", [(0, 1), (-2, 0.7), (-np.inf, np.inf), (1.2, np.inf), (-np.inf, 0.5)])
@pytest.mark.parametrize("iterations", [5, 200])
def test_each_search_ends_where_scipys_does(low, high, iterations):
    starts = np.random.default_rng(0).uniform(-1, 2, (4, 3))
    points, values = numerics.minimize_each(rosenbrock, starts, low, high, iterations)
    for start, point, value in zip(starts, points, values):
        options = {"maxiter": iterations}
        alone = minimize(rosen, start, jac=rosen_der, method="L-BFGS-B", bounds=[(low, high)] * 3, options=options)
        assert np.allclose(point, alone.x, atol=1e-12)
        assert value == pytest.approx(alone.fun)


def test_a_search_that_meets_nan_keeps_its_best_point_and_spares_the_others():
    def bowls(points, which):
        values = ((points - 0.2) ** 2).sum(axis=1)
        return np.where((which == 0) & (points[:, 0] < 0.8), np.nan, values), 2 * (points - 0.2)

    points, values = numerics.minimize_each(bowls, np.full((2, 2), 0.9))
    assert np.allclose(points, [[0.9, 0.9], [0.2, 0.2]])
    assert np.allclose(values, [0.98, 0])
