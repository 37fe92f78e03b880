"""MORBO's regions and its batch, against brute force."""

import json
from dataclasses import replace

import moocore
import numpy as np
import pytest
from rig import bowls, context_for, design, drive, dtlz2, one_round
from support import content, run

from hedgerow import SamplePaths, Space
from hedgerow_strategies.regions.box import Box
from hedgerow_strategies.regions.greedy import HYPERVOLUME, LEAST_VIOLATION, SCALARIZATION, Pool, greedy_batch
from hedgerow_strategies.regions.record import Record

QUICK = {"use": "morbo", "candidates": 64}
LIMITED = Space(variables={"a": [0, 1], "b": [0, 1]}, objectives={"f": "min", "g": "min"}, constraints=["stress <= 0"])


def regions(played, key):
    return [region[key] for region in json.loads(played.state)["strategy"]["regions"]]


def edited(state, **changes):
    """The state, with these changes to its first region."""
    state = json.loads(state)
    state["strategy"]["regions"][0] |= changes
    return json.dumps(state)


def test_the_centres_are_the_feasible_points_that_contribute_most():
    x = design(80, 2)
    y, feasible = bowls(x), x[:, 0] >= 0.35
    space = LIMITED.model_copy(update={"reference": (1.0, 1.0)})
    played = one_round(QUICK, x, y, space=space, outcomes=0.35 - x[:, :1])
    front = np.flatnonzero(feasible)[moocore.is_nondominated(y[feasible])]
    without = [moocore.hypervolume(y[front[front != row]], ref=[1, 1]) for row in front]
    assert regions(played, "centre") == x[front[np.argsort(without)[:5]]].tolist()


def test_without_a_feasible_point_they_start_from_the_least_violating_and_find_one():
    def stress(x):  # feasible on 0.5% of the box
        return np.square(x - [0.9, 0.1]).sum(axis=1, keepdims=True) - 0.04**2

    x, state, spec = design(8, 2), None, {"use": "morbo", "candidates": 512}
    for round in range(1, 7):
        played = one_round(spec, x, bowls(x), 3, space=LIMITED, outcomes=stress(x), round=round, state=state)
        assert round > 1 or regions(played, "centre") == [x[stress(x).argmin()].tolist()] * 5
        x, state = np.vstack([x, played.points]), played.state
    assert stress(x[:8]).min() > 0 >= stress(x).min()


@pytest.mark.parametrize(("edge", "d"), [(0.3, 3), (0.02, 3), (0.8, 30)])
def test_a_model_has_the_points_within_twice_the_edge_or_else_the_nearest(edge, d):
    x, spec = design(70, d), QUICK | {"regions": 1}
    state = edited(one_round(spec, x, bowls(x)).state, edge=edge)
    played = one_round(spec, x, bowls(x), round=2, state=state)
    offsets = x - regions(played, "centre")[0]
    inside = np.flatnonzero(np.abs(offsets).max(axis=1) <= edge)
    rows = inside if len(inside) >= 2 * d else np.linalg.norm(offsets, axis=1).argsort()[: 2 * d]
    (model,) = played.services.models.values()
    assert sorted(model.x.tolist()) == sorted(x[rows].tolist())
    assert np.abs(played.points - regions(played, "centre")[0]).max() <= edge / 2


def test_only_large_regions_share_a_model_of_all_their_points():
    x, spec = design(80, 2), QUICK | {"regions": 3}
    state = edited(one_round(spec, x, bowls(x)).state, edge=0.02)

    def training_sets(share_above):
        played = one_round(spec | {"share_above": share_above}, x, bowls(x), round=2, state=state)
        return [set(map(tuple, model.x)) for model in played.services.models.values()]

    small, *large = training_sets(2000)
    assert training_sets(10) == [small, set.union(*large)]
    assert len(large) == 2


def test_a_batch_may_be_larger_than_a_noisy_finite_space():
    space = Space(variables={"a": {"values": [0, 1, 2]}}, objectives={"f": "min", "g": "min"})
    x = space.domain.listed
    played = one_round(QUICK, x, np.hstack([x, -x]), 5, space=space, noisy=True)
    assert set(played.points[:, 0]) == set(x[:, 0])


def test_its_regions_give_the_same_points_as_ray_tasks(tmp_path):
    keys = {"problems": ["bnh"], "strategies": [QUICK | {"regions": 2}], "seeds": 1, "budget": 12}
    results = run(tmp_path / "nested", {"workers": 1, "parallelism": "nested"}, **keys)
    assert content(results) == content(run(tmp_path / "inline", **keys))
    assert results.runs.tasks.sum() >= 4


@pytest.mark.parametrize("digits", [1, 20])
def test_ten_failures_in_a_row_halve_the_edge_even_if_settings_were_rounded(digits):
    x, state, edges = design(), None, []
    y = bowls(x)
    for round, value in enumerate([9, 9, -1, 9, 9, 9, 9], 1):
        played = one_round(QUICK | {"regions": 1}, x, y, 4, [3, 3], round=round, state=state)
        x, y, state = np.vstack([x, played.points.round(digits)]), np.vstack([y, np.full((4, 2), value)]), played.state
        edges += regions(played, "edge")
    assert edges == [0.8] * 6 + [0.4]


def test_a_late_result_counts_for_the_region_that_proposed_it():
    x = design(40, 2)
    first = one_round(QUICK, x, bowls(x), 8)
    owners = [int(origin.split()[1].strip(":")) - 1 for origin in first.proposal.origins]
    second = one_round(QUICK, x, bowls(x), pending=first.points, round=2, state=first.state)
    y = np.vstack([bowls(x), np.full((8, 2), 9)])
    third = one_round(QUICK, np.vstack([x, first.points[::-1]]), y, pending=second.points, round=3, state=second.state)
    assert regions(third, "failures") == np.bincount(owners, minlength=5).tolist()
    assert len(set(owners)) > 1


def test_a_region_that_has_shrunk_away_restarts_smaller_and_bars_its_centre():
    x, spec = design(40, 2), QUICK | {"regions": 1}
    first = one_round(spec, x[:30], bowls(x[:30]), reference=[1, 1])
    centre = regions(one_round(spec, x, bowls(x), reference=[1, 1]), "centre")[0]
    state = edited(first.state, edge=0.006, centre=centre)
    played = one_round(spec, x, bowls(x), 3, [1, 1], round=2, state=state, remaining=110)
    assert played.proposal.origins[0] == "restart"
    assert regions(played, "edge") == [pytest.approx(0.01 + 0.79 * 0.75)]  # log 11 / log 121 = ½
    for round, is_barred in [(102, True), (103, False)]:
        later = one_round(spec, x, bowls(x), 1, [1, 1], round=round, state=edited(played.state, edge=2))
        assert (regions(later, "centre") != [centre]) == is_barred


def picks(shift=0.0, stress=-1.0):
    """Four points from two pools, under draws that differ from pick to pick; and those draws."""
    x, candidates, pending = design(6, 2), design(60, 2, seed=1), design(2, 2, seed=2)
    space = LIMITED.model_copy(update={"reference": (1.0, 1.0)})
    context = replace(context_for(x, bowls(x), space=space, outcomes=-np.ones((6, 1))), q=4)

    def draws(points):
        limits = np.broadcast_to(stress + 1.3 * points[:, :1], (4, len(points), 1))
        return np.dstack([[bowls(points + 0.03 * draw) + shift for draw in range(4)], limits])

    box = Box.around(np.full(2, 0.5), 1, context.domain)
    pools = [Pool(box, half, [SamplePaths(draws, None)]) for half in np.split(candidates, 2)]
    return greedy_batch(pools, 4, pending, Record(context)), draws, candidates, pending


def test_each_point_adds_most_hypervolume_under_its_own_draw():
    batch, draws, candidates, in_flight = picks()
    for draw, (point, owner, rule) in enumerate(batch):
        believed, offered = draws(in_flight)[draw], draws(candidates)[draw]
        known = np.vstack([bowls(design(6, 2)), believed[believed[:, 2] <= 0, :2]])
        volumes = [moocore.hypervolume(np.vstack([known, each[:2]]), ref=[1, 1]) * (each[2] <= 0) for each in offered]
        assert (point.tolist(), owner, rule) == (
            candidates[np.argmax(volumes)].tolist(),
            np.argmax(volumes) // 30,
            HYPERVOLUME,
        )
        in_flight = np.vstack([in_flight, point])
    assert len(batch) == 4


def test_without_a_gain_it_scalarises_and_without_a_feasible_candidate_it_violates_least():
    assert [rule for *_, rule in picks(shift=5)[0]] == [SCALARIZATION] * 4
    batch, _, candidates, _ = picks(stress=1)
    assert [(point[0], rule) for point, _, rule in batch] == [
        (a, LEAST_VIOLATION) for a in np.sort(candidates[:, 0])[:4]
    ]


@pytest.mark.parametrize("reuse", [5, 50])
def test_it_far_outdoes_random_points_on_thirty_variables(reuse):
    spec = {"use": "morbo", "candidates": 512, "regions": 2, "reuse": reuse}
    x, _, fallbacks = drive(spec, dtlz2, rounds=8, q=10, x=design(40, 30), reference=[3, 3])
    found, random = (moocore.hypervolume(dtlz2(each), ref=[3, 3]) for each in (x, design(120, 30)))
    assert found > 1.3 * random
    assert not fallbacks
