from typing import ClassVar

import moocore
import numpy as np
import pytest
from pydantic import ValidationError
from rig import CRITERIA, context_for, dtlz2, finite_differences, one_round, sample
from scipy.spatial.distance import pdist

from hedgerow import Criterion, Domain, Setting, Strategy, numerics
from hedgerow_strategies.catalysts.catalyst import Compromise, Shortfall
from hedgerow_strategies.catalysts.scalarization import scheduled_weights
from hedgerow_strategies.catalysts.stationarity import Stationarity


def catalyst(criterion, weights="mgda", **options):
    return {"use": "catalyst", "criterion": criterion, "weights": weights, **options}


VARIANTS = {name: name for name in CRITERIA} | {
    f"{name}-{weights}": catalyst(name, weights) for name in CRITERIA for weights in ["mgda", "predefined"]
}
every_variant = pytest.mark.parametrize("spec", VARIANTS.values(), ids=VARIANTS)


class Optimism(Criterion):
    """A plugin's criterion, with a formula alone."""

    def formula(self, model, context):
        return lambda mean, std: np.exp((2 * std - mean).sum(axis=1))


class LogOptimism(Criterion):
    """The logarithm of the same times e^−5000."""

    log_scale: ClassVar[bool] = True

    def formula(self, model, context):
        return lambda mean, std: (2 * std - mean).sum(axis=1) - 5000


class Nowhere(Criterion):
    def formula(self, model, context):
        return lambda mean, std: np.full(len(mean), np.nan)


def points(spec, x, y, **more):
    return one_round(spec, x, y, **more)[0].points


@pytest.mark.parametrize("name", [*CRITERIA, Optimism])
def test_the_gradients_of_both_terms_match_finite_differences(name):
    context, criterion = context_for(*sample()), Strategy.model_validate(name)
    model, probes = context.surrogate(), np.random.default_rng(1).random((30, 4))
    score = criterion.score(model, context)
    shortfall = Shortfall(score, score.values(probes).max(), criterion.log_scale)
    compromise = Compromise(shortfall, Stationarity(model, np.ones(2), None), np.array([0.3, 0.7]), 0.05)
    for i in range(2):
        expected = finite_differences(lambda x, i=i: compromise.terms(x)[0][:, i], probes, 1e-6)
        np.testing.assert_allclose(compromise.terms(probes)[1][:, i], expected, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("weights", ["mgda", "predefined"])
@pytest.mark.parametrize("name", [*CRITERIA, Optimism])
def test_the_point_is_as_good_as_the_best_of_a_grid(name, weights):
    """The merged function, written out again from its definition."""
    x, y = sample(n=9, d=2)
    context, criterion = context_for(x, y), Strategy.model_validate(name)
    model = context.surrogate()
    score = criterion.score(model, context)
    pool = np.vstack([numerics.sobol(1024, 2, context.rng), x])
    pool = np.vstack([pool, Domain.box(pool.shape[1]).maximize(score, pool, 10)[0]])
    grid = np.stack(np.meshgrid(*[np.linspace(0, 1, 120)] * 2), axis=-1).reshape(-1, 2)
    everywhere = np.vstack([pool, grid, points(catalyst(name, weights), x, y)])
    alpha = np.exp(score.survey(everywhere)) if criterion.log_scale else score.survey(everywhere)
    gamma = scheduled_weights(model, context) if weights == "predefined" else None
    lengths = Stationarity(model, np.ptp(y, axis=0), gamma).values(everywhere)
    a = (alpha[: len(pool)].max() - alpha) / np.ptp(alpha[: len(pool)])
    b = lengths / lengths[: len(pool)].max()
    merged = np.maximum(a, b) / 2 + 0.05 * (a + b) / 2
    assert merged[-1] <= merged[:-1].min() + 1e-4


@pytest.mark.parametrize("m", [1, 2, 3])
def test_a_criterion_and_its_logarithm_give_the_same_point(m):
    x, y = sample(m)
    plain, logarithmic, alone = (points(spec, x, y) for spec in [catalyst(Optimism), catalyst(LogOptimism), Optimism])
    np.testing.assert_allclose(plain, logarithmic, atol=5e-3)
    assert np.abs(plain - alone).max() > 0.03


def test_the_balance_runs_from_the_criterion_to_a_stationary_point():
    x, y = sample()
    np.testing.assert_allclose(points(catalyst(Optimism, balance=1), x, y), points(Optimism, x, y), atol=1e-3)
    stationary = points(catalyst(Optimism, balance=0), x, y)
    assert Stationarity(context_for(x, y).surrogate(), np.ptp(y, axis=0), None).values(stationary) < 1e-3


def test_the_criterion_brings_its_surrogate_and_its_refusals():
    spec = catalyst({"use": "ehvi", "surrogate": {"use": "gp", "kernel": "matern"}})
    [model] = one_round(spec, *sample())[2].models.values()
    assert model.processes[0].hyperparameters.matern
    strategy = Strategy.model_validate(spec)
    assert Strategy.model_validate(strategy.spec()) == strategy
    assert "at most 6" in strategy.decline(Setting(10, 8, 1))


def test_only_a_criterion_can_be_wrapped():
    with pytest.raises(ValidationError, match=r"qhax-ucb is not a subclass of .*Criterion"):
        Strategy.model_validate(catalyst("qhax-ucb"))


def test_a_criterion_with_its_own_propose_is_declined():
    class Restless(Optimism):
        def propose(self, context):
            return 1 - super().propose(context)

    assert "`propose` of its own" in Strategy.model_validate(catalyst(Restless)).decline(Setting(4, 2, 1))


@pytest.mark.parametrize("name", ["pi", "ei", "lcb", "mgfi"])
def test_single_objective_criteria_can_be_catalysed(name):
    spec = catalyst({"use": name, "raw_samples": 256})
    assert "one objective" in Strategy.model_validate(spec).decline(Setting(4, 2, 1))
    x, y = sample(1, d=2)
    for _ in range(6):
        x = np.vstack([x, points(spec, x, y)])
        y = ((x - 0.3) ** 2).sum(axis=1, keepdims=True)
    assert y.min() < 0.1 * y[:20].min()


@pytest.mark.parametrize("spec", ["saf", catalyst("saf")])
def test_a_greedy_score_does_not_fill_a_batch_with_one_point(spec):
    proposal, _, services = one_round(spec, *sample(1, n=30), q=3)
    assert pdist(proposal.points).min() > 1e-2 and len(services.accounts.fallbacks) == 2


def test_a_catalyst_joins_a_portfolio():
    members = [catalyst("ehvi"), catalyst("saf", "predefined"), "random"]
    proposal, _, services = one_round({"use": "mo-hedge", "members": members}, *sample(), q=2)
    assert [len(member["nominations"]) for member in proposal.members] == [2, 2, 2]
    assert len(services.models) == 1 and not services.accounts.fallbacks


@pytest.mark.parametrize("spec", [Nowhere, catalyst(Nowhere)])
def test_a_criterion_that_is_nowhere_finite_is_a_counted_fallback(spec):
    assert one_round(spec, *sample())[2].accounts.fallbacks == ["the criterion is nowhere finite: sampled uniformly"]


@every_variant
def test_batches_are_repeatable_and_avoid_pending_and_failed_points(spec):
    x, y = sample(3)
    y[:2] = np.nan
    pending = points(spec, x, y)
    proposal, _, services = one_round(spec, x, y, q=2, pending=pending)
    assert pdist(np.vstack([x[:2], pending, proposal.points])).min() > 1e-3 and not services.accounts.fallbacks
    np.testing.assert_array_equal(proposal.points, points(spec, x, y, q=2, pending=pending))


@pytest.mark.filterwarnings("error")
@every_variant
def test_degenerate_data_give_distinct_points(spec):
    x, y = sample()
    for inputs, values, reference in [
        (x, y * [1, 0] + 0.1, None),
        (x, 0 * y, None),
        (x[[0] * 10], y[[0] * 10], None),
        (x, y, -50),
    ]:
        assert pdist(points(spec, inputs, values, q=3, reference=reference)).min() > 1e-6


@pytest.mark.parametrize("spec", [*CRITERIA, catalyst("ehvi"), catalyst("augtch", "predefined")])
def test_units_do_not_matter(spec):
    x, y = sample()
    np.testing.assert_allclose(points(spec, x, y * [1e-9, 1e7] + [0, 1e9]), points(spec, x, y), atol=0.03)


@every_variant
def test_every_variant_beats_uniform_sampling(spec):
    x, state = sample(n=10)[0], None
    for step in range(15):
        proposal, state, _ = one_round(spec, x, dtlz2(x), reference=1.1, seed=step, state=state)
        x = np.vstack([x, proposal.points])
    uniform = [np.vstack([x[:10], sample(n=15, seed=seed)[0]]) for seed in range(1, 21)]
    ours, *others = (moocore.hypervolume(dtlz2(each), ref=[1.1, 1.1]) for each in [x, *uniform])
    assert ours > np.quantile(others, 0.9)
