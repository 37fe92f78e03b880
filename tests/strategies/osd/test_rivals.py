import itertools

import moocore
import numpy as np
import pytest
from rig import bowls, design, drive, one_round
from scipy.spatial.distance import cdist, pdist

from hedgerow import Gp, Search, Setting, Strategy, numerics
from hedgerow_strategies.osd.dgemo import targets
from hedgerow_strategies.osd.performance_buffer import PerformanceBuffer, _neighbours, conditional_modes

SMALL_DGEMO = {"use": "dgemo", "population": 20, "generations": 3, "patch_size": 30}
ALL = {
    "mobo-osd": {"use": "mobo-osd", "directions": 6},
    "dgemo": SMALL_DGEMO,
    "usemo": "usemo",
    "nsga2": "nsga2",
    "pymoo": "pymoo",
    "optuna": "optuna",
}
AWKWARD = {
    "one constant objective": (design(), lambda x: bowls(x) * [1, 0], None),
    "all constant": (design(), lambda x: np.full((len(x), 3), 0.1), None),
    "identical rows": (np.full((10, 3), 0.5), bowls, None),
    "nothing beats the reference": (design(), bowls, -1),
    "failures": (design(12), lambda x: np.where(x[:, :1] > 0.6, np.nan, bowls(x)), None),
    "one variable": (design(4, 1), bowls, None),
    "two observations": (design(2), lambda x: bowls(x, 3), None),
}


@pytest.mark.parametrize("case", AWKWARD)
@pytest.mark.parametrize("name", ALL)
def test_awkward_data_give_distinct_points(name, case):
    x, function, reference = AWKWARD[case]
    proposal = drive(ALL[name], function, rounds=2, x=x, reference=reference)[1]
    assert pdist(proposal.points).min() > 0


@pytest.mark.parametrize("name", ALL)
def test_pending_points_are_not_proposed_again(name):
    x = design()
    first, state, _ = one_round(ALL[name], x, bowls(x), q=4)
    second, _, services = one_round(ALL[name], x, bowls(x), q=5, round=2, state=state, pending=first.points)
    assert cdist(first.points, second.points).min() > 1e-6
    assert not any("repeated" in reason for reason in services.accounts.fallbacks)


@pytest.mark.parametrize("name", ALL)
def test_the_seed_decides_the_batch(name):
    x = design()
    first, again, other = (one_round(ALL[name], x, bowls(x), seed=seed, q=3)[0].points for seed in (0, 0, 1))
    assert (first == again).all()
    assert (first != other).any()


@pytest.mark.parametrize(
    ("name", "d", "m"),
    [
        ("dgemo", 5, 4),
        ("dgemo", 1000, 2),
        ("mobo-osd", 5, 7),
        ("mobo-osd", 5, 1),
        ("mobo-osd", 1000, 2),
        ("usemo", 5, 1),
    ],
)
def test_declines(name, d, m):
    strategy = Strategy.model_validate(name)
    assert strategy.decline(Setting(d, m, 1))
    assert strategy.decline(Setting(5, 3, 10)) is None


@pytest.mark.parametrize("m", [2, 3])
@pytest.mark.parametrize("spec", [SMALL_DGEMO, {"use": "usemo", "acquisition": "lcb"}], ids=["dgemo", "usemo"])
def test_rivals_beat_random_search(spec, m):
    def reached(spec):
        return moocore.hypervolume(bowls(drive(spec, lambda x: bowls(x, m), 6, 4, reference=1)[0], m), ref=1)

    assert reached(spec) > reached("random") + 0.03


def test_usemo_takes_the_largest_confidence_boxes_that_are_new():
    x = design()
    pool = np.vstack([x[:2], np.random.default_rng(1).random((20, 3)).repeat(2, axis=0)])

    class Fixed(Search):
        def minimize(self, objective, context, settings, avoid):
            assert settings.population * settings.generations == 2500
            new = pool[context.domain.is_new(pool, avoid)]
            return numerics.Front(new, objective(new))

    proposal, _, services = one_round({"use": "usemo", "search": Fixed(), "surrogate": Gp()}, x, bowls(x), q=3)
    [model] = services.models.values()
    assert (
        proposal.points.tolist()
        == sorted(pool[2::2].tolist(), key=lambda p: -model.predict(np.array([p]))[1].prod())[:3]
    )


def test_targets_lie_three_tenths_of_the_way_to_the_origin_on_the_diagonal():
    np.testing.assert_allclose(targets(np.array([[3.0, 3.0]]), np.ones(2)), [[2.4, 2.4]])


def test_the_buffer_keeps_the_ten_nearest_of_each_angle():
    values = np.random.default_rng(0).random((3000, 2))
    buffer = PerformanceBuffer(values, values)
    offsets = values - (values.min(axis=0) - 0.01)
    cells = np.arctan2(offsets[:, 1], offsets[:, 0]) // (np.pi / 200)
    kept = [sorted(offsets[cells == cell].tolist(), key=np.linalg.norm)[:10] for cell in np.unique(cells)]
    np.testing.assert_allclose(buffer.values - buffer.origin, np.concatenate(kept))
    leaders = buffer.x[buffer.rank == 0]
    assert sorted(buffer.draw(len(leaders), np.random.default_rng(0)).tolist()) == sorted(leaders.tolist())


def test_a_cell_follows_its_neighbours_patch_and_offers_its_best_point_of_it():
    angles = (np.array([0, 99, 49, 50, 50, 50, 51]) + 0.5) * np.pi / 200
    values = np.column_stack([np.cos(angles), np.sin(angles)]) * np.array([[1], [1], [1], [0.99], [1.02], [1], [1]])
    buffer = PerformanceBuffer(values[:2], values[:2])
    buffer.origin = np.zeros(2)
    buffer.insert(values, values, np.array([1, 1, 1, 2, 1, 1, 1]))
    rows, labels = buffer.offers()
    assert (buffer.x[rows[2]] == values[5]).all()
    assert labels[1] == labels[2] == labels[3]


def test_conditional_modes_end_at_a_local_minimum():
    rng = np.random.default_rng(0)
    costs, neighbours = 10 * rng.random((30, 4)), _neighbours(rng.random((30, 3)))

    def energy(labels):
        return costs[range(30), labels].sum() + 5 * sum(
            (labels[a] != labels[c]).sum() for c, a in enumerate(neighbours)
        )

    labels = conditional_modes(costs, neighbours, costs.argmin(axis=1))
    assert energy(labels) < energy(costs.argmin(axis=1))
    for cell, label in itertools.product(range(30), range(4)):
        assert energy(np.where(np.arange(30) == cell, label, labels)) >= energy(labels)
