from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rig import GRID, X, Y, play, predict
from ruamel.yaml import YAML
from scipy.stats import norm

import hedgerow
from hedgerow_strategies.single.moee import Moee, topsis

STALLED = np.vstack([X, X[Y.argmin()] + 1e-6]), np.vstack([Y, Y.min() + 1e-6])
EXAMPLE = np.array([[2, 0.01], [1.8, 0.4], [1, 0.7], [0, 0.8]])  # −μ and σ


def origin(data=(X, Y), state=None, seed=0, **options):
    return play({"use": "moee", **options}, *data, state=state, seed=seed)[0].origins[0]


def test_topsis_matches_the_worked_example():
    assert np.allclose(topsis(EXAMPLE, (0.4, 0.6)), [0.4004, 0.6036, 0.7236, 0.5996], atol=5e-5)
    assert topsis(EXAMPLE - [100, 0], (0.4, 0.6)).argmax() == 3


@given(st.integers(-250, 250), st.integers(-250, 250))
@settings(derandomize=True, database=None, max_examples=30)
def test_topsis_ignores_each_criterions_unit(first, second):
    assert np.allclose(topsis(EXAMPLE * [10.0**first, 10.0**second], (0.4, 0.6)), topsis(EXAMPLE, (0.4, 0.6)))


def test_topsis_takes_a_zero_column_and_a_single_member():
    assert np.allclose(topsis(EXAMPLE * [1, 0], (0.4, 0.6)), [1, 0.9, 0.5, 0])
    assert np.isfinite(topsis(-EXAMPLE[:1], (0.4, 0.6))).all()


def test_exploits_the_lowest_mean():
    proposal, _, services = play("moee")
    assert proposal.points[0] == pytest.approx(GRID[predict(services)[0].argmin()], abs=1e-3)


def test_the_ei_instantiation_exploits_the_first_term_of_ei():
    proposal, _, services = play({"use": "moee", "criteria": "ei"})
    mean, std = predict(services)
    term = (Y.min() - mean) * norm.cdf(Y.min(), mean, std)
    assert proposal.points[0] == pytest.approx(GRID[term.argmax()], abs=1e-3)


def test_when_stagnant_it_takes_the_topsis_member_of_the_true_front():
    proposal, _, services = play("moee", *STALLED)
    benefits = np.column_stack(predict(services)) * [-1, 1]
    front = hedgerow.numerics.nondominated(-benefits)
    assert proposal.points[0] == pytest.approx(GRID[front][topsis(benefits[front], (0.4, 0.6)).argmax()], abs=0.01)


@pytest.mark.parametrize("change, stagnant", [(0.9e-4, True), (-0.9e-4, True), (1.1e-4, False), (-1.1e-4, False)])
def test_stagnation_is_a_change_within_the_threshold_either_way(change, stagnant):
    y = np.vstack([Y, Y.min() + change * np.ptp(Y)])
    assert origin((STALLED[0], y)) == ("topsis" if stagnant else "exploit")


def test_a_failed_evaluation_does_not_hide_stagnation():
    assert origin((np.vstack([[0.8], STALLED[0]]), np.vstack([[np.nan], STALLED[1]]))) != "exploit"


@pytest.mark.parametrize("rule, origins", [("code", ["topsis"] * 3), ("paper", ["topsis", "exploit", "topsis"])])
def test_the_paper_explores_once_and_the_code_goes_on(rule, origins):
    state = None
    for expected in origins:
        proposal, state, _ = play({"use": "moee", "rule": rule}, *STALLED, state=state)
        assert proposal.origins == [expected]


@pytest.mark.parametrize("rule", ["code", "paper"])
def test_only_the_code_swaps_a_greedy_winner_for_the_widest_deviation(rule):
    proposal, _, services = play({"use": "moee", "rule": rule, "weights": [1, 0]}, *STALLED)
    mean, std = predict(services)
    assert proposal.points[0] == pytest.approx(GRID[std.argmax() if rule == "code" else mean.argmin()], abs=2e-3)


@pytest.mark.parametrize(
    "ablation, moving, stalled",
    [("pf", "random member", "random member"), ("exploit", "exploit", "exploit"), ("epf", "exploit", "random member")],
)
def test_ablations(ablation, moving, stalled):
    assert (origin(ablation=ablation), origin(STALLED, ablation=ablation)) == (moving, stalled)


def test_the_switch_ablation_tosses_a_fair_coin():
    assert 12 <= [origin(STALLED, seed=seed, ablation="switch") for seed in range(40)].count("exploit") <= 28


def test_a_batch_exploits_once():
    assert play("moee", q=4)[0].origins.count("exploit") == 1
    assert play("moee", pending=play("moee")[0].points)[0].origins != ["exploit"]
    assert play("moee", pending=np.array([[0.1]]))[0].origins == ["exploit"]


def test_weights_cannot_both_be_zero():
    with pytest.raises(ValueError, match="at least one weight"):
        Moee(weights=(0, 0))


def test_the_bundled_study_escapes_the_trap_only_with_exploratory_weights(tmp_path):
    study = YAML(typ="safe").load(Path(__file__).parents[3] / "studies" / "moee-weights.yaml")
    study |= {"budget": 60, "problems": ["wang-freitas"], "published": []}
    runs = hedgerow.run(study, tmp_path, workers=0, seeds=5, strategies=["moee", "moee-82"], progress=False).runs
    medians = runs.groupby("strategy").regret.median()
    assert medians["moee"] < 1e-3
    assert medians["moee-82"] == pytest.approx(2, abs=1e-3)
