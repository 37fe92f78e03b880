"""Thompson sampling, AEGiS, qPOTS and TSEMO, against grids and brute force."""

from collections import Counter
from dataclasses import replace

import moocore
import numpy as np
import pytest
from rig import GRID, SURROGATE, X, Y, bowls, brief, centres, context_for, design, drive, one_round, play, predict
from scipy.spatial.distance import cdist
from scipy.stats import ks_2samp
from sklearn.gaussian_process.kernels import Matern

from hedgerow import Space, Strategy, numerics

NAMES = ["thompson", "qpots", "tsemo"]


def test_thompsons_points_are_distributed_as_the_posteriors_minimiser():
    x, y, grid = X[[0, 2, 3, 5]], Y[[0, 2, 3, 5]], GRID[::20]
    runs = [play({"use": "thompson", "raw_samples": 64, "restarts": 2}, x, y, seed=seed) for seed in range(120)]
    (model,) = runs[0].services.models.values()
    fitted = model.processes[0].hyperparameters
    kernel = fitted.variance * Matern(fitted.lengthscales, nu=2.5)
    covariance = kernel(grid) - kernel(grid, x) @ np.linalg.solve(kernel(x) + fitted.noise * np.eye(4), kernel(x, grid))
    draws = np.random.default_rng(0).multivariate_normal(model.mean(grid)[:, 0], covariance, 2000)
    assert ks_2samp([run.points[0, 0] for run in runs], grid[draws.argmin(axis=1), 0]).pvalue > 0.01


@pytest.mark.parametrize("name", ["thompson", "aegis"])
def test_pending_points_do_not_enter_the_model(name):
    assert play(name, q=3, pending=np.array([[0.56], [0.8]])).points == pytest.approx(play(name, q=3).points)


@pytest.mark.parametrize("name", NAMES)
def test_it_spreads_over_the_pareto_set(name):
    x, _, fallbacks = drive({"use": name}, rounds=4, q=6, x=design(12, 2))
    first, second = centres(2, 2)
    along = (x[-12:] - first) @ (second - first) / np.square(second - first).sum()
    assert np.median(np.abs(x[-12:].sum(axis=1) - 1)) < 0.05  # 0.29 for uniform points
    assert np.ptp(along) > 0.3
    assert not fallbacks


def test_aegis_starts_with_the_lowest_mean_and_is_greedy_once_on_the_same_data():
    spec = {"use": "aegis", "epsilon": 0}
    first = play(spec, q=3)
    assert first.points[0] == pytest.approx(GRID[predict(first.services)[0].argmin()], abs=1e-3)
    assert first.proposal.origins.count("exploit") == 1
    assert play(spec, round=2, state=first.state, pending=first.points).proposal.origins != ["exploit"]
    x, y = np.vstack([X, [0.8]]), np.vstack([Y, [1.6]])
    assert play(spec, x, y, round=2, state=first.state).proposal.origins == ["exploit"]


def test_aegis_explores_with_the_papers_probability():
    x = design(12, 16)  # ε = 2 / √16
    spec, y = brief("aegis") | {"restarts": 1}, bowls(x, 1)
    state = one_round(spec, x[:-1], y[:-1]).state
    origins = Counter(one_round(spec, x, y, round=round, state=state).proposal.origins[0] for round in range(2, 162))
    assert origins == pytest.approx({"exploit": 80, "thompson": 40, "random member": 40}, abs=16)


def test_aegiss_random_members_lie_on_the_front_of_mean_and_deviation():
    played = play("aegis", q=12)
    members = played.points[np.array(played.proposal.origins) == "random member"]
    (mean, std), (means, stds) = predict(played.services, members), predict(played.services)
    assert len(members) > 2
    assert not ((means < mean[:, None] - 0.01) & (stds > std[:, None] + 0.01)).any()


def chosen(name, q, pending):
    """The rows that it takes from a front of 30, and all that they depend on."""
    x, members = design(10, 2), design(30, 2, seed=1)
    context = replace(context_for(x, bowls(x), pending=pending), q=q)
    front, model = numerics.Front(members, 0.5 * bowls(members)), context.surrogate(SURROGATE)
    return Strategy.built(name).choose(front, lambda points: 0.5 * bowls(points), model, x[:0], context), front, model


def test_qpots_takes_the_members_farthest_from_all_before():
    pending = design(2, 2, seed=2)
    rows, front, _ = chosen("qpots", 5, pending)
    for place, row in enumerate(rows):
        assert row == cdist(front.x, np.vstack([design(10, 2), pending, front.x[rows[:place]]])).min(axis=1).argmax()
    assert len(rows) == 5


def test_tsemo_takes_the_members_that_add_most_hypervolume():
    pending = design(2, 2, seed=2)
    rows, front, model = chosen("tsemo", 3, pending)
    reference = front.values.max(axis=0) + 0.01 * model.scale()
    for place, row in enumerate(rows):
        known = np.vstack([bowls(design(10, 2)), 0.5 * bowls(pending), front.values[rows[:place]]])
        assert row == np.argmax([moocore.hypervolume(np.vstack([known, each]), ref=reference) for each in front.values])
    assert len(rows) == 3


@pytest.mark.parametrize("name", ["qpots", "tsemo"])
def test_it_keeps_to_a_constraint_or_seeks_feasibility(name):
    space = Space(
        variables={"a": [0, 1], "b": [0, 1]}, objectives={"f": "min", "g": "min"}, constraints=["stress <= 0"]
    )
    x = design(20, 2)
    played = one_round(name, x, bowls(x), 4, space=space, outcomes=0.6 - x[:, :1])
    assert played.points[:, 0].min() > 0.59
    played = one_round(name, x, bowls(x), 1, space=space, outcomes=1.1 - x[:, :1])
    assert played.fallbacks == ["nothing is feasible under the draw: sought feasibility"]
    assert played.points[0, 0] > 0.9


@pytest.mark.parametrize("name", ["qpots", "tsemo"])
def test_a_batch_larger_than_the_front_takes_further_draws(name):
    x = design(10, 2)
    played = one_round(brief(name), x, bowls(x), 45)
    assert len(np.unique(played.points, axis=0)) == 45
    assert not played.fallbacks
