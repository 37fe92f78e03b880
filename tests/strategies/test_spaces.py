"""Strategies on mixed, constrained and finite spaces."""

from dataclasses import replace
from itertools import count

import numpy as np
import pytest
from random_spaces import assert_legal, random_space
from rig import BUILT_IN, SINGLE, brief, context_for, design, one_round
from scipy.spatial.distance import pdist

from hedgerow import Setting, Space, Strategy
from hedgerow.contracts.strategy import why_declined
from hedgerow.loop.proposing.checking import OBSERVED_AGAIN, REPEATED

# These need no help from the loop.
NATIVE = ["auto", "qhax-ucb", "qhax-ei", "ehvi", "ei", "mo-hedge", "random", "sobol", "qlognehvi", "qlognparego"]
NATIVE += ["nsga2", "optuna"]
MODELLED = ["auto", "qhax-ucb", "ehvi", "ei", "qlognehvi", "qlognparego"]
SHARE, QUARTERS = [0, 1], {"low": 0, "high": 1, "step": 0.25}


def objectives(name):
    return dict.fromkeys("f" if name in SINGLE else "fg", "minimize")


def values(x, name):
    return np.column_stack([np.square(x - 0.2).sum(axis=1), np.square(x - 0.7).sum(axis=1)])[:, : len(objectives(name))]


def play(name, space, x, rounds, q, stress=None, spec=None):
    """All inputs and all fallbacks, after rounds that are each told the points of the last."""
    state, fallbacks = None, []
    for round in range(1, rounds + 1):
        more = {"space": space, "outcomes": stress(x)[:, None] if space.outcomes else None}
        played = one_round(spec or name, x, values(x, name), q, round=round, state=state, **more)
        x, state, fallbacks = np.vstack([x, played.points]), played.state, fallbacks + played.fallbacks
    return x, fallbacks


@pytest.mark.parametrize("case", range(2))
@pytest.mark.parametrize("name", BUILT_IN)
def test_no_strategy_gives_an_illegal_or_repeated_point(name, case):
    strategy = Strategy.built(brief(name))
    limits = ["stress <= 0"] if case and "constraints" in strategy.abilities() else []
    for seed in count(100 * BUILT_IN.index(name) + 50 * case):
        space, known = random_space(seed, limits)
        x = space.domain.design("sobol", 10, np.random.default_rng(0))
        if len(x) == 10 and not space.domain.is_box:
            break
    space = space.model_copy(update={"objectives": objectives(name)})
    if why_declined(strategy, Setting(x.shape[1], len(space.objectives), 2, space.n_constraints, is_box=False)):
        assert name not in NATIVE
        return
    x, fallbacks = play(name, space, x[:6], 2, 2, lambda x: x.mean(axis=1) - 0.5, strategy)
    assert_legal(space, known, space.to_native(x))
    assert pdist(x).min() >= 1e-6
    assert name not in NATIVE or not {REPEATED, OBSERVED_AGAIN} & set(fallbacks)


@pytest.mark.parametrize("name", NATIVE[:5] + NATIVE[6:])
def test_its_own_points_are_legal_before_any_projection(name):
    variables = {"a": SHARE, "b": SHARE, "c": QUARTERS, "m": {"choices": list("xyz")}}
    space = Space(variables=variables, objectives=objectives(name), constraints=["a + b + c == 1"])
    x = space.domain.sample(8, np.random.default_rng(0))
    answer = Strategy.built(brief(name)).propose(replace(context_for(x, values(x, name), space=space), q=2))
    assert space.domain.contains(getattr(answer, "points", answer)).tolist() == [True, True]


@pytest.mark.parametrize("name", NATIVE)
def test_it_takes_the_last_points_of_a_finite_space(name):
    space = Space(variables={"a": QUARTERS, "m": {"choices": list("xyz")}}, objectives=objectives(name))
    x, fallbacks = play(name, space, space.domain.design("sobol", 7, np.random.default_rng(0)), 2, 4, spec=brief(name))
    assert len(np.unique(x, axis=0)) == 15
    assert not {REPEATED, OBSERVED_AGAIN} & set(fallbacks)


def limited(name, limit="stress <= 0"):
    return Space(variables={"a": SHARE, "b": SHARE}, objectives=objectives(name), constraints=[limit])


@pytest.mark.parametrize("name", MODELLED)
def test_it_works_towards_a_feasible_point(name):
    def stress(x):  # feasible on 0.5% of the box, far from the best values
        return np.square(x - [0.9, 0.1]).sum(axis=1) - 0.04**2

    x, _ = play(name, limited(name), design(6, 2), 5, 2, stress)
    assert stress(x[:6]).min() > 0 >= stress(x).min()


@pytest.mark.parametrize("name", ["auto", "ei"])
def test_it_finds_an_optimum_on_the_edge_of_a_constraint(name):
    def stress(x):
        return 1 - x.sum(axis=1)

    x, _ = play("ei", limited("ei"), design(6, 2), 8, 2, stress, name)
    assert values(x[stress(x) <= 0], "ei").min() == pytest.approx(2 * 0.3**2, abs=5e-3)


@pytest.mark.parametrize("name", [*MODELLED, "mo-hedge"])
def test_units_offsets_and_the_order_of_rows_do_not_matter(name):
    x = design(12, 2)
    y, stress, spec = values(x, name), np.sin(5 * x[:, :1]) + x[:, 1:], brief(name)
    plain = one_round(spec, x, y, 2, space=limited(name, "stress <= 0.5"), outcomes=stress)
    space = limited(name, "stress >= 2.99995")
    other = one_round(spec, x[::-1], 1e5 * y[::-1] - 7, 2, space=space, outcomes=3 - 1e-4 * stress[::-1])
    assert other.points == pytest.approx(plain.points, abs=5e-3)


@pytest.mark.parametrize("name", [*MODELLED, "mo-hedge"])
def test_it_copes_with_failed_partial_and_pending_points_under_constraints(name):
    x = design(16, 2)
    y, stress = values(x, name), x[:, :1] - 0.6
    y[x[:, 1] > 0.7], stress[0] = np.nan, np.nan
    played = one_round(brief(name), x, y, 2, space=limited(name), outcomes=stress, pending=design(2, 2, seed=1))
    assert not {REPEATED, OBSERVED_AGAIN} & set(played.fallbacks)
    assert name == "mo-hedge" or played.points[:, 0].max() < 0.62


@pytest.mark.parametrize("name", ["random", "sobol"])
def test_a_sampler_that_starts_again_skips_what_it_gave_before(name):
    x = design(4, 2)
    for _ in range(3):
        played = one_round(name, x, values(x, name), 4)
        x = np.vstack([x, played.points])
        assert not played.fallbacks
    assert name == "random" or (x[4:] == one_round(name, x[:4], values(x[:4], name), 12).points).all()


def test_a_portfolio_supports_what_all_its_members_do():
    def abilities(*members):
        return Strategy.built({"use": "mo-hedge", "members": members}).abilities()

    assert abilities("auto", "qhax-ei", "ehvi", "random") == {"constraints"}
    assert abilities("auto", "saf") == set()
