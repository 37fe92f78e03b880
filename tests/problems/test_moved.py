"""A moved problem reaches the original's values, elsewhere."""

import numpy as np
import pytest
from scipy.optimize import differential_evolution

import hedgerow
from hedgerow.study.posing import simulator_key


@pytest.mark.parametrize(("angle", "instance"), [(0, 0), (45, 1), (90, 2)])
def test_the_optimum_is_kept_but_leaves_the_centre(angle, instance):
    moved = hedgerow.problem("moved", problem={"use": "ackley", "n_variables": 3}, angle=angle, instance=instance)
    low, high = bounds = moved.space().bounds
    best = differential_evolution(
        lambda x: moved.evaluate(x.T)[:, 0], bounds.T, vectorized=True, updating="deferred", rng=0, tol=0, maxiter=300
    )
    assert best.fun == pytest.approx(moved.best_front()[0, 0], abs=1e-6)
    assert (np.abs((best.x - low) / (high - low) - 0.5) > 0.04).all()


@pytest.mark.parametrize("angle", [0, 30, 90])
def test_every_corner_of_the_original_box_is_reached(angle):
    moved = hedgerow.problem("moved", problem="branin-currin", angle=angle)
    reached = moved.original_inputs(np.random.default_rng(0).random((100_000, 2)))
    assert ((reached >= 0) & (reached <= 1)).all()
    for corner in [[0, 0], [0, 1], [1, 0], [1, 1]]:
        assert np.abs(reached - corner).max(axis=1).min() < 0.01


@pytest.mark.parametrize(("d", "m"), [(100, 2), (100, 4), (3, 3)])
def test_a_rotated_dtlz_reaches_its_whole_front(d, m):
    original = hedgerow.problem("dtlz2", n_variables=d, n_objectives=m)
    rotated = hedgerow.problem("rotated-dtlz", problem=original, instance=3)
    optimal = np.hstack(
        [np.random.default_rng(0).uniform(-1, 2, (200, m - 1)).clip(0, 1), np.full((200, d - m + 1), 0.5)]
    )
    centre, matrix = rotated.placement()
    x = centre + np.linalg.solve(matrix, (optimal - 0.5).T).T
    assert ((x > 0) & (x < 1)).all()
    np.testing.assert_allclose(rotated.evaluate(x), original.evaluate(optimal), atol=1e-12)


def test_a_rotated_dtlz_keeps_the_scale_and_mixes_all_variables():
    rotated, x = hedgerow.problem("rotated-dtlz"), np.random.default_rng(0).random((200, 100))
    turned, plain = (np.linalg.norm(problem.evaluate(x), axis=1).mean() for problem in (rotated, rotated.problem))
    assert turned == pytest.approx(plain, rel=0.2)
    assert np.abs(rotated.placement()[1]).max() < 0.5
    with pytest.raises(hedgerow.InputError, match="dtlz1 to dtlz4"):
        hedgerow.problem("rotated-dtlz", problem="dtlz7")


def test_outcomes_move_along_and_other_spaces_are_refused():
    moved, x = hedgerow.problem("moved", problem="tnk", angle=30), np.random.default_rng(0).random((5, 2))
    np.testing.assert_array_equal(moved.measure(x)[1]["g1"], moved.problem.measure(moved.original_inputs(x))[1]["g1"])
    for name in ["cre24", "suzuki"]:
        with pytest.raises(hedgerow.InputError, match="only a box"):
            hedgerow.problem("moved", problem=name)


def simulate(x):
    return [x[0], 1 - x[0] + x[1]]


def exact(x):
    return [x[0], x[1]]


def test_a_moved_function_keeps_its_truth_its_durations_and_its_evaluations():
    def moved(high=1, instance=0, **options):
        sizes = {"variables": {"a": [0, 1], "b": [0, high]}, "objectives": {"f": "min", "g": "min"}}
        original = {"use": "function", "call": simulate, **sizes, **options}
        return hedgerow.problem("moved", problem=original, instance=instance)

    problem, x = moved(truth=exact, duration=np.sum), np.random.default_rng(0).random((3, 2))
    assert (problem.knows_truth(), problem.noise_free(), moved().knows_truth()) == (True, False, False)
    np.testing.assert_array_equal(problem.true_values(x), problem.original_inputs(x))
    np.testing.assert_allclose(problem.relative_duration(x), problem.original_inputs(x).sum(axis=1))
    assert simulator_key(moved(reference=[3, 3])) == simulator_key(moved())
    assert len({simulator_key(each) for each in (moved(), moved(high=2), moved(instance=1))}) == 3
