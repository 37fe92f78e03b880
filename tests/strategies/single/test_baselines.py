import json

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from rig import GRID, SURROGATE, X, Y, one_round, play, predict
from scipy.integrate import quad
from scipy.stats import norm, trim_mean

from hedgerow import Setting, Space, Strategy
from hedgerow_strategies.single.sawei import Trend

ALL = ["moee", {"use": "moee", "criteria": "ei"}, "pi", "ei", "lcb", "mgfi", "eps-rs", "eps-pf", "sawei", "mace"]
BEST, T = Y.min(), len(Y) + 1


def weighted_ei(mean, std, alpha=0.5):
    return alpha * (BEST - mean) * norm.cdf(BEST, mean, std) + (1 - alpha) * std * norm.pdf((BEST - mean) / std)


def lcb(mean, std, width=1):
    beta = 2 * np.log(2 * np.pi**2 * T**2 / 0.03) + 2 * np.log(T**2 * width * np.sqrt(np.log(400)))
    return np.sqrt(beta) * std - mean


@pytest.mark.parametrize(
    "strategy, formula",
    [
        ("pi", lambda mean, std: norm.cdf(BEST, mean, std)),
        ("ei", weighted_ei),
        ("lcb", lcb),
        ({"use": "lcb", "beta": 0.25}, lambda mean, std: 0.5 * std - mean),
        ({"use": "sawei", "alpha": 0.9}, lambda mean, std: weighted_ei(mean, std, 0.9)),
        ({"use": "eps-rs", "epsilon": 0}, lambda mean, std: -mean),
        ({"use": "eps-pf", "epsilon": 0}, lambda mean, std: -mean),
    ],
)
def test_proposes_the_peak_of_its_formula(strategy, formula):
    proposal, _, services = play(strategy)
    assert formula(*predict(services, proposal.points))[0] >= formula(*predict(services)).max() - 1e-6


def score(name, width=1, **options):
    """The criterion's values at three points, with μ and σ there."""
    found = []

    def capture(context):
        model, points = context.surrogate(SURROGATE), np.array([[0.45], [0.55], [0.8]])
        values = Strategy.model_validate({"use": name, **options}).score(model, context).values(points)
        found.extend([values, *(each[:, 0] for each in model.predict(points))])
        return points[:1]

    one_round(capture, X, Y, space=Space.box([0], [width], 1))
    return found


@pytest.mark.parametrize(
    "name, utility", [("pi", lambda gain: 1), ("ei", lambda gain: gain), ("mgfi", lambda gain: np.exp(2 * (gain - 1)))]
)
def test_improvement_criteria_equal_their_defining_integrals(name, utility):
    for value, mean, std in zip(*score(name, **{"units": "raw"} if name == "mgfi" else {})):
        integral = quad(lambda gain, *at: utility(gain) * norm.pdf(BEST - gain, *at), 0, 12 * std + 1, (mean, std))[0]
        assert np.exp(value) == pytest.approx(integral, rel=1e-6)


def test_the_lcb_schedule_reads_the_native_box_and_survives_a_tiny_one():
    values, mean, std = score("lcb", width=1200)
    assert np.allclose(values * Y.std(ddof=1) - Y.mean(), lcb(mean, std, 1200))
    assert (score("lcb", width=1e-30)[0] * Y.std(ddof=1) - Y.mean() > -mean).all()


def test_epsilon_is_the_share_of_random_points():
    quick = {"epsilon": 0.3, "search": {"use": "nsga2", "generations": 2}}
    origins = [play({"use": "eps-rs", **quick}, seed=seed)[0].origins[0] for seed in range(100)]
    assert 18 <= origins.count("random point") <= 42


def mace_criteria(mean, std):
    kappa = np.sqrt(np.log(T**2.5 * np.pi**2 / 0.15))
    return np.column_stack([weighted_ei(mean, std), norm.cdf(BEST, mean, std), kappa * std - mean])


@pytest.mark.parametrize(
    "strategy, criteria",
    [({"use": "eps-pf", "epsilon": 1}, lambda mean, std: np.column_stack([-mean, std])), ("mace", mace_criteria)],
)
def test_random_members_lie_all_over_the_true_front(strategy, criteria):
    rounds = [play(strategy, seed=seed) for seed in range(10)]
    points, services = np.vstack([each[0].points for each in rounds]), rounds[0][2]
    chosen, grid = criteria(*predict(services, points)), criteria(*predict(services))
    assert not (grid[:, None] > chosen + 1e-4).all(axis=2).any()
    assert np.ptp(points) > 0.02


def test_saweis_trend_equals_the_definition_over_the_whole_series():
    series = np.exp(-np.arange(60) / 9) + np.random.default_rng(0).normal(0, 0.02, 60)
    trend, verdicts = Trend([], 0, 0, 0).extended(series[0]), []
    for n in range(2, 61):
        trend = trend.extended(series[n - 1])
        smooth = trim_mean(sliding_window_view(np.pad(series[:n], (6, 0), mode="edge"), 7), 0.25, axis=1)
        slopes = np.abs(np.gradient(smooth))
        verdicts.append(n >= 8 and slopes[-1] <= 0.1 * slopes.max())
        assert trend.is_level(0.1) == verdicts[-1]
    assert 10 < sum(verdicts) < 50


def test_saweis_regret_bound_and_verdict_on_its_point():
    proposal, _, services = play("sawei")
    kappa, (mean, std), (seen, doubt) = np.sqrt(2 * np.log(T**2)), predict(services), predict(services, X)
    bound = (seen + kappa * doubt).min() - (mean - kappa * std).min()
    assert proposal.diagnostics["regret_bound"] == pytest.approx(bound, abs=1e-5)
    assert not proposal.state["explored"]
    assert play("sawei", y=1000 * Y)[0].state["explored"] == proposal.state["explored"]
    assert play({"use": "sawei", "units": "raw"}, y=1000 * Y)[0].state["explored"]  # Φ(z) has no unit, but σφ(z) has


@pytest.mark.parametrize("alpha, explored, expected", [(0.5, True, 0.6), (0.5, False, 0.4), (0.95, True, 1)])
def test_sawei_turns_against_its_last_point_when_level(alpha, explored, expected):
    strategy = {"alpha": alpha, "explored": explored, "trend": [[1.0] * 9, 9, 1.0, 0.0]}
    proposal = play("sawei", state=json.dumps({"strategy": strategy, "warm": {}}))[0]
    assert proposal.diagnostics["alpha"] == pytest.approx(expected)


@pytest.mark.parametrize("strategy", ALL, ids=str)
def test_a_batch_is_reproducible_and_apart_from_pending_and_failed_points(strategy):
    x = np.random.default_rng(0).random((9, 2))
    y = np.where(x[:, :1] > 0.8, np.nan, np.sin(6 * x[:, :1]) + (x[:, 1:] - 0.4) ** 2)
    pending = play(strategy, x, y, q=2, seed=1)[0].points
    proposal, _, services = play(strategy, x, y, q=3, pending=pending)
    assert len(np.unique(np.vstack([pending, proposal.points]), axis=0)) == 5
    assert not services.accounts.fallbacks
    assert np.array_equal(proposal.points, play(strategy, x, y, q=3, pending=pending)[0].points)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("strategy", ALL, ids=str)
@pytest.mark.parametrize("x", [GRID[::400], np.full((10, 2), 0.5)], ids=["constant", "identical"])
def test_degenerate_data_give_distinct_points(strategy, x):
    assert len(np.unique(play(strategy, x, np.ones((len(x), 1)), q=3)[0].points, axis=0)) == 3


@pytest.mark.parametrize("strategy", ALL, ids=str)
def test_declines_several_objectives(strategy):
    strategy = Strategy.model_validate(strategy)
    assert strategy.decline(Setting(20, 1, 4)) is None
    assert "one objective" in strategy.decline(Setting(2, 2, 1))


def test_declines_raw_samples_beyond_memory():
    assert "raw_samples" in Strategy.model_validate("ei").decline(Setting(1000, 1, 1))
