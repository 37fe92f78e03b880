import moocore
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from pymoo.operators.survival.rank_and_crowding.metrics import calc_crowding_distance

from hedgerow import numerics

tied = arrays(float, st.tuples(st.integers(0, 70), st.integers(1, 4)), elements=st.sampled_from([0, 1, 2, 3, np.nan]))


def brute_force_ranks(values):
    """Of equal rows, the earlier dominates."""
    values = np.fmin(values, np.inf)
    covers = (values[:, None] <= values).all(axis=2)
    dominates = covers & (~covers.T | np.triu(covers, 1))
    ranks = np.zeros(len(values), int)
    for _ in values:
        ranks = (dominates * (ranks[:, None] + 1)).max(axis=0)
    return ranks


@pytest.mark.parametrize("n, objectives", [(200, 2), (200, 3), (64, 2), (129, 5), (700, 3)])
def test_ranking_matches_moocore_and_crowding_matches_pymoo(n, objectives):
    values = np.random.default_rng(n).random((n, objectives))
    ranks, crowding = moocore.pareto_rank(values), np.empty(n)
    for rank in np.unique(ranks):
        front = values[ranks == rank]
        ends = ((front == front.min(axis=0)) | (front == front.max(axis=0))).any(axis=1)
        crowding[ranks == rank] = np.where(ends, np.inf, objectives * calc_crowding_distance(front))
    expected = np.lexsort([-crowding, ranks])[: n // 2]
    chosen, distances = numerics.rank_and_crowd(values, n // 2)
    assert np.array_equal(ranks[chosen], ranks[expected])
    assert np.allclose(distances, crowding[expected])
    assert np.allclose(distances, crowding[chosen])


@given(tied, st.integers(0, 80))
@settings(derandomize=True, deadline=None, database=None)
def test_ties_copies_and_nan_rank_as_by_brute_force(values, count):
    ranks = brute_force_ranks(values)
    chosen, distances = numerics.rank_and_crowd(values, count)
    assert len(set(chosen)) == len(distances) == min(count, len(values))
    assert np.array_equal(ranks[chosen], np.sort(ranks)[:count])
    assert (distances >= 0).all()


@given(tied)
@settings(derandomize=True, deadline=None, database=None)
def test_the_best_front_is_the_distinct_undominated_rows_without_nan(values):
    usable = np.flatnonzero(~np.isnan(values).any(axis=1))
    front = numerics.best_front(np.arange(len(values))[:, None], values)
    expected = values[usable[brute_force_ranks(values[usable]) == 0]]
    assert sorted(front.values.tolist()) == sorted(expected.tolist())
    assert np.array_equal(values[front.x[:, 0]], front.values)


def test_the_best_front_lists_the_least_crowded_first():
    first = np.array([0.0, 0.1, 0.15, 0.2, 0.6, 1.0])
    assert numerics.best_front(first[:, None], np.c_[first, -first]).x[:, 0].tolist() == [0, 1, 0.6, 0.2, 0.1, 0.15]
