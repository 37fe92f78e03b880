import numpy as np
import pytest
from rig import bowls, design
from scipy.optimize import minimize

from hedgerow import Gp, numerics
from hedgerow_strategies.osd.subproblem import terms


def by_scipy(function, start, iterations):
    def part(kind, rows):
        return lambda x: function(x[None].copy(), None)[kind][0, rows]

    constraints = {"type": "ineq", "fun": part(0, slice(1, None)), "jac": part(1, slice(1, None))}
    bounds, options = [(0, 1)] * len(start), {"maxiter": iterations}
    return minimize(
        part(0, 0), start, jac=part(1, 0), method="SLSQP", bounds=bounds, constraints=constraints, options=options
    )


@pytest.mark.parametrize("iterations", [1, 3, 30])
@pytest.mark.parametrize("n_objectives", [2, 4])
def test_each_search_ends_where_scipy_does(n_objectives, iterations):
    x, rng = design(30, 4), np.random.default_rng(1)
    model = Gp().fit(x, bowls(x, n_objectives), np.outer([0, 1], np.ones(4)), None, rng)[0]

    def function(points, which):  # row by row, so that rounding is the same for both
        rows = [terms(model, np.eye(n_objectives)[0], 1.96, point[None]) for point in points]
        return tuple(map(np.concatenate, zip(*rows)))

    starts = rng.random((6, 4))
    expected = [by_scipy(function, start, iterations).x.clip(0, 1) for start in starts]
    np.testing.assert_allclose(numerics.minimize_each_constrained(function, starts, iterations), expected, atol=1e-12)


def disc(points, radii):
    """Maximise x₁ + x₂ inside a disc."""
    values = np.column_stack([-points.sum(axis=1), radii**2 - (points**2).sum(axis=1)])
    return values, np.stack([-np.ones_like(points), -2 * points], axis=1)


def test_searches_solve_their_own_problems():
    radii = np.array([0.3, 0.9, 5.0])
    found = numerics.minimize_each_constrained(lambda points, which: disc(points, radii[which]), design(3, 2))
    np.testing.assert_allclose(found, np.outer(np.minimum(radii / 2**0.5, 1), [1, 1]), atol=1e-3)


def test_nan_stops_only_the_search_that_met_it():
    def function(points, which):
        return disc(points, np.where((which == 0) & (points[:, 0] > 0.15), np.nan, 5))

    found = numerics.minimize_each_constrained(function, np.full((2, 2), 0.1))
    np.testing.assert_allclose(found, [[0.1, 0.1], [1, 1]])
