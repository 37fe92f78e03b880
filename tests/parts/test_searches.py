import numpy as np
import pytest
from rig import context_for, design, finite_differences
from scipy.stats import norm

from hedgerow import Feasibility, Gp, Search, Space

SEARCHES = [{"use": use, "population": 40, "generations": 40} for use in ("nsga2", "pymoo")]


def context_of(variables, constraints=(), **more):
    space = Space(variables=variables, objectives={"f": "minimize"}, constraints=constraints)
    x = space.domain.sample(8, np.random.default_rng(0))
    return space, context_for(x, x[:, :1], space=space, **more)


@pytest.mark.parametrize("search", SEARCHES)
def test_a_search_finds_the_right_choices_and_steps(search):
    space, context = context_of(
        {"a": [0, 1], "n": {"low": 0, "high": 9, "step": 1}} | {m: {"choices": list("tuvwxyz")} for m in "lm"}
    )

    def objective(points):
        a, *others = space.to_native(points).T
        wrong = (np.transpose(others) != [7, 0, 5]).sum(axis=1)
        return np.column_stack([a + wrong, 1 - a + wrong])

    front = Search.built(search).minimize(objective, context)
    assert len(front.x) > 20
    assert space.domain.contains(front.x).all()
    assert front.values.sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("search", SEARCHES)
def test_a_search_reaches_a_small_feasible_region_or_gives_nothing(search):
    _, context = context_of({name: [0, 1] for name in "abc"})
    minimize = Search.built(search).minimize
    front = minimize(lambda x: x[:, :2], context, violations=lambda x: np.abs(x - 0.8) - 0.03)
    assert front.values.min(axis=0) == pytest.approx([0.77, 0.77], abs=0.005)
    assert np.abs(front.x - 0.8).max() <= 0.03
    assert not len(minimize(lambda x: x[:, :2], context, violations=lambda x: x + 1).x)


def test_a_small_space_is_searched_whole_but_for_the_points_to_avoid():
    _, context = context_of({name: {"values": [0, 1, 2]} for name in "ab"})
    front = Search.built("nsga2").minimize(lambda x: x, context, avoid=np.zeros((1, 2)))
    assert sorted(front.x.tolist()) == [[0, 0.5], [0.5, 0]]


def test_the_probability_of_feasibility_is_the_normal_one():
    outcomes = design(8, 2, seed=1)
    _, context = context_of({"a": [0, 1], "b": [0, 1]}, ["s <= 0.5", "t >= 0.2"], outcomes=outcomes)
    feasibility, points = Feasibility.of(context, Gp()), design(20, 2, seed=2)
    score = feasibility.log_probability()
    values, gradients = score.with_gradients(points)
    assert values == pytest.approx(norm.logcdf(0, *feasibility.model.predict(points)).sum(axis=1))
    assert gradients == pytest.approx(finite_differences(score.values, points), rel=1e-4, abs=1e-6)
    assert (feasibility.holds(context.x) == (outcomes[:, 0] <= 0.5) & (outcomes[:, 1] >= 0.2)).all()
