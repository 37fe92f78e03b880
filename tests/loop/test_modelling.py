"""Failures, partial results, penalties and the order of rows, on their way into a model."""

import json
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import hedgerow
from hedgerow import Domain, Space, Surrogate
from hedgerow.loop.isolation import one_thread
from hedgerow.loop.modelling.fitting import PENALTY, fit_model
from hedgerow.loop.modelling.penalties import penalties
from hedgerow.numerics.gp.categories import Categories

OURS = ["gp", "warped-gp"]
POINTS = np.random.default_rng(99).random((40, 2))
BRANIN = hedgerow.problem("branin")


@pytest.fixture(autouse=True)
def _one_thread():
    with one_thread():
        yield


def fit(spec, x, y, domain=None, warm=None, **options):
    """The model, its warm start and the fallbacks."""
    fallbacks, domain, rng = [], domain or Domain.box(x.shape[1]), np.random.default_rng(0)
    return *fit_model(Surrogate.built(spec), x, y, domain, warm, rng, fallbacks.append, **options), fallbacks


def bowls(x):
    return np.square(x[:, None] - [[0.3, 0.4], [0.6, 0.2]]).sum(axis=2)


def scene(n=40, seed=0, fails=lambda x: np.zeros(len(x), dtype=bool)):
    x = np.random.default_rng(seed).random((n, 2))
    return x, np.where(fails(x)[:, None], np.nan, bowls(x))


def right_side(x):
    return x[:, 0] > 0.7


def awkward():
    """With a failing region, a failure elsewhere, a partial result, a penalty and a replicate."""
    x, y = scene(fails=right_side)
    first = np.flatnonzero(~right_side(x))
    y[first[0]], y[first[1], 1], y[first[2], 0] = np.nan, np.nan, 1e10
    return np.vstack([x, x[first[3]]]), np.vstack([y, y[first[3]] + 0.01])


@pytest.mark.parametrize("spec", OURS)
def test_the_order_of_rows_changes_no_bit(spec):
    x, y = awkward()
    order = np.random.default_rng(1).permutation(len(x))
    (one, *rest), (other, *same) = fit(spec, x, y), fit(spec, x[order], y[order])
    assert rest == same == json.loads(json.dumps(rest))
    assert_array_equal(one.y, other.y)
    assert_array_equal(one.predict(POINTS), pickle.loads(pickle.dumps(other)).predict(POINTS))


@pytest.mark.parametrize("spec", OURS)
def test_units_and_offsets_change_nothing(spec):
    (x, y), unit, offset = awkward(), np.array([1e-6, 1e4]), np.array([300, -50])
    (mean, std), (other, wide) = (fit(spec, x, each)[0].predict(POINTS) for each in (y, (y + offset) * unit))
    assert_allclose([other / unit - offset, wide / unit], [mean, std], atol=2e-3)


@pytest.mark.parametrize("spec", OURS)
def test_a_failure_is_void_where_another_try_gave_a_value(spec):
    x, y = scene(20)
    retried, clean = fit(spec, np.vstack([x[:5], x]), np.vstack([y[:5] * np.nan, y])), fit(spec, x, y)
    assert retried[1:] == clean[1:]
    assert_array_equal(retried[0].predict(POINTS), clean[0].predict(POINTS))


def test_random_failures_seldom_change_the_model():
    changed = []
    for seed, share in enumerate([0.1] * 8 + [0.3, 0.3, 0.6, 0.6]):
        x, y = scene(50, seed, lambda x: np.random.default_rng([seed, 1]).random(len(x)) < share)  # noqa: B023
        whole = ~np.isnan(y[:, 0])
        changed.append(np.mean(fit("gp", x, y)[0].mean(POINTS) != fit("gp", x[whole], y[whole])[0].mean(POINTS)))
    assert np.median(changed) == 0 and np.mean(changed) < 0.1


@pytest.mark.parametrize("spec", OURS)
def test_a_failing_region_looks_worst_and_leaves_the_rest_exact(spec):
    x, y = scene(fails=right_side)
    model, inside, outside = fit(spec, x, y)[0], POINTS[POINTS[:, 0] > 0.85], POINTS[POINTS[:, 0] < 0.55]
    clean = fit(spec, x[~right_side(x)], y[~right_side(x)])[0]
    assert_array_equal(model.predict(outside), clean.predict(outside))
    assert_array_equal(model.y, clean.y)
    for values in model.mean(inside), model.paths(3, np.random.default_rng(0))(inside):
        assert np.abs(values - np.nanmax(y, axis=0)).max() < 0.01
    some = fit(spec, x, y, rows=np.flatnonzero(x[:, 0] < 0.4))[0]
    assert len(some.x) == sum(x[:, 0] < 0.4) and np.abs(some.mean(inside) - np.nanmax(y, axis=0)).max() < 0.01


def test_a_failing_region_violates_constraints_that_hold_everywhere_else():
    x, y = scene(fails=right_side)
    assert (fit("gp", x, y - 5, are_violations=True)[0].mean(POINTS[POINTS[:, 0] > 0.85]) > 0).all()


def test_a_failing_choice_is_avoided():
    domain = Space(variables={"a": [0, 1], "b": {"choices": list("pqrst")}}, objectives={"f": "min"}).domain
    x, points = np.split(domain.sample(90, np.random.default_rng(0)), [40])
    y = np.where(x[:, 1:] == 0.5, np.nan, x[:, :1])
    means = fit("gp", x, y, domain)[0].mean(points)[:, 0]
    assert_allclose(means, np.where(points[:, 1] == 0.5, np.nanmax(y), points[:, 0]), atol=0.02)


def test_gradients_across_the_edge_of_a_failing_region():
    model = fit("gp", *awkward())[0].believe(POINTS[:2])
    paths, points = model.paths(2, np.random.default_rng(0)), np.column_stack([np.linspace(0.6, 0.8, 30), [0.5] * 30])
    for function, gradients in (model.predict, model.gradients(points)[2:]), (paths, paths.with_gradients(points)[1]):
        steps = [np.subtract(function(points + h), function(points - h)) / 2e-6 for h in 1e-6 * np.eye(2)]
        assert np.abs(gradients).max() > 5
        assert_allclose(gradients, np.stack(steps, axis=-1), atol=1e-4)


@pytest.mark.parametrize("spec", [*OURS, "botorch"])
def test_each_objective_is_modelled_on_all_of_its_own_values(spec):
    x, y = scene(16)
    y[3, 0], y[3, 1] = -0.5, np.nan
    model, others = fit(spec, x, y)[0], np.arange(16) != 3
    alone = fit(spec, x, y[:, :1])[0], fit(spec, x[others], y[others, 1:])[0]
    assert_allclose(model.predict(POINTS), np.dstack([each.predict(POINTS) for each in alone]), atol=1e-9)
    assert model.y[:, 0].min() == -0.5 and np.isfinite(model.y).all()
    assert type(model.believe(POINTS[:2]).plain()) is type(alone[0])
    assert_array_equal(model.believe(POINTS[:2]).plain().x, np.vstack([model.x, POINTS[:2]]))


@pytest.mark.parametrize("strategy", ["auto", "qhax-ucb", "qlognparego"])
def test_strategies_keep_out_of_a_failing_region_that_looks_best(strategy):
    x = np.random.default_rng(0).random((40, 2))
    optimizer = hedgerow.Optimizer({"a": [0, 1], "b": [0, 1]}, {"f": "min", "g": "min"}, strategy)
    optimizer.tell(x, np.where(right_side(x)[:, None], np.nan, bowls(x - [0.6, 0])))
    assert optimizer.ask(2)["a"].max() < 0.8


@pytest.mark.parametrize("codes", [[1e10], [1e5], [np.finfo(float).max], [1e30, 1e10]])
def test_penalties_are_counted_and_modelled_as_failures(codes):
    x, y = scene(fails=right_side)
    coded = np.where(np.isnan(y), np.resize(codes, len(x))[:, None], y)
    model, _, fallbacks = fit("warped-gp", x, coded)
    assert fallbacks == [PENALTY] * np.isnan(y).sum()
    assert_array_equal(model.predict(POINTS), fit("warped-gp", x, y)[0].predict(POINTS))


def test_a_lone_penalty_and_one_that_is_added_to_the_value():
    x, y = scene()
    for invalid in np.arange(40) == 7, right_side(x):
        assert_array_equal(penalties(x, y[:, 0] + 1e9 * invalid, Categories(None, 2)), invalid)


def real_values(rng):
    """Points and values that have steep steps of their own."""
    optima = BRANIN.space().to_unit(np.array([[-np.pi, 12.275], [np.pi, 2.275], [3 * np.pi, 2.475]]))
    for far in 1, 2, 12, 32:
        near = optima[rng.integers(3, size=44 - far)] + 10 ** rng.uniform(-7, -5) * rng.normal(size=(44 - far, 2))
        x = np.vstack([near, rng.random((far, 2))])
        yield x, BRANIN.evaluate(BRANIN.space().to_native(x))[:, 0]
    x = rng.random((rng.integers(5, 40), 2))
    yield x, np.exp(30 * x[:, 0])
    yield x, 1 / (x[:, 0] ** 2 + 1e-4)
    yield x, np.minimum(x[:, 0] - 0.7, 0)  # a yield that is often exactly zero
    yield x, np.where(x[:, 0] > 0.5, 1e4, 0)
    yield x, np.array([0.01, 0.02, 5.0])[(3 * x[:, 0]).astype(int)]  # prices
    x = np.column_stack([rng.random(20), rng.choice([0.25, 0.75], 20)])
    yield x, x[:, 0] + 2000 * (x[:, 1] > 0.5)  # one dear material


def test_real_values_are_never_taken_for_penalties():
    for seed in range(30):
        for x, values in real_values(np.random.default_rng(seed)):
            assert not penalties(x, values, Categories(None, 2)).any()


def test_good_results_that_are_told_best_first_stay_as_they_are():
    x, values = list(real_values(np.random.default_rng(0)))[3]
    order = np.argsort(values)
    model, _, fallbacks = fit("warped-gp", x[order], values[order, None])
    assert not fallbacks and sorted(model.y[:, 0]) == sorted(values)


@pytest.mark.parametrize("seed", range(2))
def test_a_bowl_among_penalties_converges(seed):
    optimizer, best = hedgerow.Optimizer({"a": [0, 1], "b": [0, 1]}, {"f": "min"}, seed=seed), np.inf
    for _ in range(32):
        x = optimizer.ask().to_numpy()
        value = 1e10 if np.square(x - 0.5).sum() > 0.32 / np.pi else np.square(x - [0.42, 0.6]).sum()
        optimizer.tell(x, [[value]])
        best = min(best, value)
    assert best < 1e-6


def test_a_surrogate_plugin_with_the_first_signature_gets_only_whole_rows():
    class Mine(Surrogate):
        def fit(self, x, y, bounds, warm, rng):
            assert np.isfinite(y).all()
            return hedgerow.Gp().fit(x, y, bounds, None, rng)[0], (warm or 0) + 1

    domain = Space(variables={"a": [0, 1], "b": {"choices": list("pq")}}, objectives={"f": "min"}).domain
    warm = fit(Mine(), *awkward(), domain)[1]
    assert fit(Mine(), *awkward(), domain, warm)[1]["outputs 0"] == 2
