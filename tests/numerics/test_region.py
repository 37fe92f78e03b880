import moocore
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hedgerow import numerics


def volume(points, reference):
    return moocore.hypervolume(points, ref=reference) if len(points) else 0.0


def gains_by_moocore(front, candidates, reference):
    return np.array([volume(np.vstack([front, each]), reference) for each in candidates]) - volume(front, reference)


@st.composite
def tied_points(draw):
    """On a coarse grid that reaches past the reference point at 4."""
    row = st.lists(st.integers(0, 5), min_size=(m := draw(st.integers(2, 6))), max_size=m)
    return np.array(draw(st.lists(row, min_size=2, max_size=16)), dtype=float)


@given(tied_points())
@settings(max_examples=150, deadline=None, derandomize=True)
def test_history_and_improvements_are_exact_despite_ties(points):
    reference, half = np.full(points.shape[1], 4.0), len(points) // 2
    history = numerics.Region(points[:0], reference).add(points).cumsum()
    assert history.tolist() == [volume(points[: n + 1], reference) for n in range(len(points))]
    gains = numerics.Region(points[:half], reference).improvement(points[half:])
    assert gains.tolist() == gains_by_moocore(points[:half], points[half:], reference).tolist()


@given(tied_points())
@settings(max_examples=60, deadline=None, derandomize=True)
def test_greedy_ties_go_to_the_first(points):
    reference, chosen = np.full(points.shape[1], 4.0), []
    for _ in points:
        gains = gains_by_moocore(points[chosen], points, reference)
        gains[chosen] = -1
        chosen.append(gains.argmax())
    assert numerics.greedy_hypervolume(numerics.Region(points[:0], reference), points, 99) == chosen


@pytest.mark.parametrize("n_objectives", [2, 4, 6])
def test_lazy_gains_equal_recomputing_all(n_objectives):
    rng, reference = np.random.default_rng(0), np.ones(n_objectives)
    front, candidates = np.split(rng.dirichlet(reference, 315), [15])
    gains = numerics.Gains(numerics.Region(front, reference), candidates)
    for _ in range(6):
        eligible = rng.random(300) < 0.7
        expected = gains_by_moocore(front, candidates, reference) * eligible
        row, gain = gains.best(eligible)
        assert (row, gain) == (expected.argmax(), pytest.approx(expected.max()))
        gains.take(row)
        front = np.vstack([front, candidates[row]])


def test_failed_rows_gain_nothing():
    region = numerics.Region(np.empty((0, 2)), np.array([3.0, 3.0]))
    assert region.add(np.array([[1, 2], [2, 1], [np.nan, 0]])).tolist() == [2, 1, 0]
