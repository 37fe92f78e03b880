import moocore
import numpy as np
import pytest
from rig import QUICK, observations, one_round
from scipy.spatial.distance import pdist

from hedgerow import Setting, Space, Strategy

SMALL = {
    "qlognparego": {"samples": 16},
    "qlognehvi": {"samples": 16},
    "qlogehvi": {"samples": 16},
    "qhvkg": {"fantasies": 2, "pareto_points": 3},
    "qmojes": {"fronts": 1, "pareto_points": 3},
    "kg": {"fantasies": 4},
    "jes": {"optima": 3},
}


def small(name, **options):
    """The strategy with few samples, and data that it accepts."""
    return {"use": name, **QUICK, **SMALL[name], **options}, *observations(1 if name in ("kg", "jes") else 2, n=10)


@pytest.mark.parametrize("name", SMALL)
def test_rounds_are_deterministic_and_respect_pending_points(name):
    strategy, x, y = small(name)
    y[0], pending = np.nan, np.full((1, 3), 0.5)
    played = one_round(strategy, x, y, pending=pending, q=2)
    points, fallbacks = played.points, played.fallbacks
    assert pdist(np.vstack([points, pending, x[:1]])).min() > 1e-6
    assert not fallbacks
    assert np.array_equal(points, one_round(strategy, x, y, pending=pending, q=2).points)


@pytest.mark.parametrize("name", SMALL)
def test_degenerate_data_cause_no_numerical_failure(name):
    strategy, x, y = small(name)
    for inputs, values in [(x, np.full_like(y, 3)), (x[[0] * 10], y[[0] * 10])]:
        assert not any("numerically" in reason for reason in one_round(strategy, inputs, values, q=2).fallbacks)


@pytest.mark.parametrize("name", SMALL)
def test_botorchs_own_model_works_too(name):
    strategy, x, y = small(name, surrogate="botorch", restarts=1, iterations=2)
    assert not one_round(strategy, x, y, q=2 if name.startswith("qlog") else 1).fallbacks


@pytest.mark.parametrize("surrogate", ["gp", "botorch"])
@pytest.mark.parametrize("name", ["qlognehvi", "qlognparego"])
def test_a_constraint_holds_the_point_back_on_a_mixed_space(name, surrogate):
    variables, objectives = {"a": [0, 1], "c": {"choices": ["u", "v"]}}, {"f": "maximize", "g": "maximize"}
    space = Space(variables=variables, objectives=objectives, constraints=["stress <= 0.6"])
    x = space.domain.design("sobol", 8, np.random.default_rng(0))
    y = np.column_stack([x.sum(axis=1), x[:, 0] - x[:, 1]])
    played = one_round(small(name, surrogate=surrogate)[0], x, y, space=space, outcomes=x[:, :1])
    assert 0.5 < played.points[0, 0] < 0.63  # both objectives rise up to 1
    assert not played.fallbacks


def bowls(x):
    return np.square(x[:, None] - [[0.6, 0.8], [0.8, 0.6]]).sum(axis=2)


@pytest.mark.parametrize("name", ["qlognehvi", "qlogehvi"])
def test_progress_when_nothing_beats_the_reference(name):
    x = 0.5 * np.random.default_rng(0).random((8, 2))
    for seed in range(4):
        x = np.vstack(
            [x, one_round({"use": name, **QUICK}, x, bowls(x), reference=[0.05, 0.05], seed=seed, q=2).points]
        )
    assert moocore.hypervolume(bowls(x), ref=[0.05, 0.05]) > 0


def test_hvkg_moves_a_reference_that_nothing_beats_and_says_so():
    x = 0.5 * np.random.default_rng(0).random((8, 2))
    played = one_round({"use": "qhvkg", **QUICK}, x, bowls(x), reference=[-9, -9], q=2)
    points, fallbacks = played.points, played.fallbacks
    assert fallbacks == ["no observation beats the reference point: moved it beyond them"]
    assert np.array_equal(points, one_round({"use": "qhvkg", **QUICK}, x, bowls(x), q=2).points)


@pytest.mark.parametrize("name", ["kg", "jes"])
def test_single_objective_methods_find_a_minimum(name):
    def function(x):
        return np.sin(9 * x) + 2 * (x - 0.5) ** 2

    x = np.array([[0.05], [0.3], [0.8], [0.95]])
    for seed in range(5):
        x = np.vstack([x, one_round(small(name)[0], x, function(x), q=1, seed=seed).points])
    assert function(x).min() < -0.95


@pytest.mark.parametrize(
    ("strategy", "objectives", "q", "declined"),
    [
        ("qlognparego", 1, 1, True),
        ("qlognparego", 8, 32, False),
        ("qlognehvi", 6, 32, False),
        ("qlognehvi", 8, 1, True),
        ("qlogehvi", 2, 32, False),
        ({"use": "qlogehvi", "surrogate": "botorch"}, 2, 32, True),
        ({"use": "qlognehvi", "surrogate": "botorch"}, 5, 1, True),
        ("qhvkg", 1, 1, True),
        ({"use": "qhvkg", "surrogate": "botorch"}, 2, 3, False),
        ({"use": "qhvkg", "surrogate": "botorch", "restarts": 2}, 2, 3, True),
        ("qmojes", 8, 1, True),
        ({"use": "qlognehvi", "surrogate": "warped-gp"}, 2, 1, True),
        ({"use": "jes", "surrogate": "warped-gp"}, 1, 1, True),
        ("kg", 2, 1, True),
        ("jes", 1, 4, False),
    ],
)
def test_what_is_declined(strategy, objectives, q, declined):
    assert bool(Strategy.model_validate(strategy).decline(Setting(5, objectives, q))) == declined
