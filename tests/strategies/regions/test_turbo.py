"""TuRBO's region, and the candidates that it shares with MORBO."""

import json

import numpy as np
import pytest
from rig import bowls, context_for, design, drive, one_round

from hedgerow import Space
from hedgerow_strategies.regions.box import Box

QUICK = {"use": "turbo", "candidates": 100}


def told(values, q=2, d=4):
    """The rounds of a run whose batches get these values, after a design whose best is 0."""
    x, y, state, rounds = design(8, d), np.arange(8.0)[:, None], None, []
    for round, value in enumerate([*values, 0], 1):
        played = one_round(QUICK, x, y, q, round=round, state=state)
        x, y, state = np.vstack([x, played.points]), np.vstack([y, [[value]] * q]), played.state
        rounds.append(played)
    return rounds


def edges(rounds):
    return [played.proposal.diagnostics["edge"] for played in rounds]


def test_three_successes_in_a_row_double_the_edge_up_to_its_limit():
    assert edges(told([-1, -2, 5, -3, -4, -5, -6, -7, -8])) == [0.8] * 6 + [1.6] * 4


@pytest.mark.parametrize(("q", "d", "tolerance"), [(1, 2, 4), (2, 7, 4), (5, 7, 2)])
def test_the_papers_number_of_failed_batches_halves_it(q, d, tolerance):
    assert edges(told([1] * 2 * tolerance, q, d)) == [0.8] * tolerance + [0.4] * tolerance + [0.2]


def test_a_region_that_has_shrunk_away_restarts_and_forgets():
    rounds = told([1] * 7 + [3, 2], q=4)
    assert edges(rounds)[6:] == [0.0125, 0.8, 0.8, 0.8]
    assert [played.proposal.origins[0] for played in rounds[6:]] == ["region", "restart", "restart", "region"]
    (model,) = rounds[-1].services.models.values()
    assert sorted(model.y[:, 0]) == [2] * 4 + [3] * 4


def test_results_that_were_pending_at_a_restart_do_not_draw_it_back():
    x, y = design(20, 2), bowls(design(20, 2), 1)
    state = json.dumps({"strategy": {"seen": 8, "edge": 0.001}, "warm": {}})
    restart = one_round(QUICK, x[:8], y[:8], pending=x[8:11], state=state)
    (model,) = one_round(QUICK, x, y, state=restart.state).services.models.values()
    assert sorted(model.y[:, 0]) == sorted(y[11:, 0])


def test_the_region_is_narrow_where_the_function_changes_fast():
    x = design(40, 2)
    y = np.sin(25 * x[:, :1]) + 0.1 * x[:, 1:]
    state = json.dumps({"strategy": {"seen": 40, "edge": 0.1}, "warm": {}})
    points = one_round(QUICK, x, y, 100, state=state).points  # every candidate
    narrow, wide = np.abs(points - x[y.argmin()]).max(axis=0)
    assert narrow * wide == pytest.approx(0.05**2, rel=0.1)
    assert wide > 5 * narrow


def test_it_converges_on_a_bowl_of_ten_variables():
    x, _, fallbacks = drive("turbo", lambda x: bowls(x, 1), rounds=12, q=10, x=design(20, 10))
    assert bowls(x, 1).min() < 0.05 * bowls(design(140, 10), 1).min()
    assert not fallbacks


@pytest.mark.parametrize(("d", "share", "expected"), [(5, 1, 5), (100, 1, 20), (100, 0.5, 10), (2, 0.01, 1)])
def test_candidates_alter_so_many_variables_within_the_box(d, share, expected):
    x = design(3, d)
    context = context_for(x, bowls(x))
    points = Box.around(x[0], 0.3, context.domain).candidates(x[:1], 2000, x, context, share)
    assert (points != x[0]).sum(axis=1).mean() == pytest.approx(expected, rel=0.03)
    assert np.abs(points - x[0]).max() == pytest.approx(0.15, abs=1e-3)


def test_a_small_box_still_reaches_every_choice_and_a_used_up_one_is_left():
    space = Space(
        variables={"a": {"low": 0, "high": 9, "step": 1}, "m": {"choices": list("xyz")}}, objectives={"f": "min"}
    )
    x = space.to_unit(np.array([[4, 0], [9, 2]]))
    context = context_for(x, bowls(x, 1), space=space)
    box = Box.around(x[0], 0.01, context.domain)
    near = box.candidates(x[:1], 50, x, context)
    assert sorted(space.to_native(near).tolist()) == [[4, 1], [4, 2]]
    assert len(box.candidates(x[:1], 50, np.vstack([x, near]), context)) == 26
    assert context.services.accounts.fallbacks[-1].startswith("a trust region holds no new point")
