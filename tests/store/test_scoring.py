import itertools

import moocore
import numpy as np
import pytest
from support import function, matrix, run

import hedgerow
from hedgerow.cli.main import main
from hedgerow.numerics import Region, greedy_hypervolume
from hedgerow.numerics.fronts.indicators import distance_history, hypervolume_history, r2_history
from hedgerow.store.manifest import ProblemInfo
from hedgerow.store.scoring import Scorer


@pytest.mark.parametrize("objectives", [2, 3, 4, 6])
@pytest.mark.parametrize("decimals", [1, 12])  # with and without ties
def test_histories_match_moocore(objectives, decimals):
    rng = np.random.default_rng(objectives)
    points, front = rng.random((40, objectives)).round(decimals), 0.3 * rng.random((25, objectives))
    points[[0, 7]] = np.nan
    reference = np.full(objectives, 0.95)
    volumes = hypervolume_history(points, reference, front[0])
    igd, plus, epsilon = distance_history(points, front.T.copy())
    assert volumes[0] == 0
    assert np.isnan(igd[0])
    for n in range(2, 41):
        best = moocore.filter_dominated(points[:n][~np.isnan(points[:n, 0])])
        expected = moocore.hypervolume(best, ref=reference), moocore.igd(best, front), moocore.igd_plus(best, front)
        assert (volumes[n - 1], igd[n - 1], plus[n - 1]) == pytest.approx(expected, rel=1e-10)
        assert epsilon[n - 1] == pytest.approx(moocore.epsilon_additive(best, front), rel=1e-10)


def test_r2_matches_moocore_on_two_objectives():
    points = np.random.default_rng(0).random((40, 2)) * [1, 30]
    expected = [moocore.r2_exact(points[:n], ref=[0, 0]) for n in range(1, 41)]
    assert r2_history(points) == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("objectives", [2, 3, 4, 6, 10])
def test_r2_of_the_unit_point_is_the_mean_largest_weight(objectives):
    """The longest of M random pieces of a stick has the mean length (1 + 1/2 + ... + 1/M) / M."""
    history = r2_history(np.array([[np.nan] * objectives, [1.0] * objectives, [2.0] * objectives]))
    assert np.isnan(history[0])
    assert history[1:] == pytest.approx((1 / np.arange(1, objectives + 1)).mean(), rel=0.01)


def test_normalized_scores_weigh_the_objectives_alike(tmp_path):
    results = run(tmp_path, problems=["welded-beam"], seeds=1)
    front = np.array(results.problems["welded-beam"].best_front)
    unit = [(each - front.min(axis=0)) / np.ptp(front, axis=0) for each in (matrix(results.evaluations.f), front)]
    found, row = moocore.filter_dominated(unit[0]), results.runs.iloc[0]
    assert row.normalized_igd == pytest.approx(moocore.igd(found, unit[1]))
    assert row.normalized_igd_plus == pytest.approx(moocore.igd_plus(found, unit[1]))
    assert row.epsilon == pytest.approx(moocore.epsilon_additive(found, unit[1]))
    assert row.r2 == pytest.approx(moocore.r2_exact(found, ref=[0, 0]), rel=1e-3)
    assert row.igd == pytest.approx(moocore.igd(moocore.filter_dominated(matrix(results.evaluations.f)), front))


def scores_of(values, front, best=None):
    space = hedgerow.Space.box([0], [1], 2)
    known = {"space": space, "reference": [4, 6], "best_front": front, "best_hypervolume": best}
    scorer = Scorer(ProblemInfo(label="p", key="p", spec={}, initial=1, budget=3, noise=0, **known))
    ends = np.arange(1, len(values) + 1)
    return scorer.columns(scorer.histories(np.array(values, float), ends), 0 * ends)


def test_a_run_that_starts_with_no_counting_point_closes_no_gap():
    scores = scores_of([[np.nan] * 2, [np.nan] * 2, [2, 3]], [[0, 1], [1, 0]], 23)
    assert scores["hypervolume"].tolist() == [0, 0, 6]
    assert scores["log_hv_gap"] == pytest.approx([0, 0, np.log10(17 / 23)])
    assert np.isnan(scores["log_igd_gap"]).all()
    assert np.isnan(scores["epsilon"]).tolist() == [True, True, False]
    assert scores_of([[np.nan] * 2], None)["hypervolume"].tolist() == [0]


def test_a_front_of_one_point_is_scaled_by_the_reference_point():
    assert scores_of([[3, 3]], [[2, 2]], 8)["normalized_igd"] == pytest.approx(np.hypot(1 / 2, 1 / 4))


def test_the_estimate_for_eight_objectives_is_close():
    scale = 10.0 ** np.arange(8)
    points = 0.7 * np.random.default_rng(0).random((15, 8)) * scale
    assert hypervolume_history(points, scale, 0 * scale)[-1] == pytest.approx(moocore.hypervolume(points, scale), 0.01)


@pytest.mark.parametrize("seed", range(10))
def test_greedy_selection_is_within_its_bound_of_the_best_batch(seed):
    front, candidates = np.split(np.random.default_rng(seed).dirichlet([1, 1, 1], 12), [3])

    def gain(rows):
        volumes = [moocore.hypervolume(np.vstack([front, candidates[list(each)]]), [1, 1, 1]) for each in (rows, [])]
        return volumes[0] - volumes[1]

    chosen = greedy_hypervolume(Region(front, np.ones(3)), candidates, 3)
    assert gain(chosen[:1]) == pytest.approx(max(gain([row]) for row in range(9)))
    assert gain(chosen) >= (1 - 1 / np.e) * max(map(gain, itertools.combinations(range(9), 3)))


def returning(values):
    return lambda x: np.array(values)


def test_a_failed_evaluation_adds_nothing(tmp_path):
    problem = function(returning([[1, 2], [2, 1], [np.nan, 0]]), reference=[3, 3], cheap=True, vectorized=True)
    results = run(tmp_path, problems=[problem], initial=3, budget=3, seeds=1)
    assert results.runs[["hypervolume", "failed_evaluations"]].values.tolist() == [[3, 1]]
    assert results.evaluations.failed.tolist() == [False, False, True]


def test_tables_keep_the_users_signs(tmp_path):
    values, directions = [[1, 1], [2, 3]], ["minimize", "maximize"]
    problem = function(returning(values), directions, reference=[3, 0], cheap=True, vectorized=True)
    results = run(tmp_path, problems=[problem], initial=2, budget=2, seeds=1)
    assert results.runs.hypervolume.tolist() == [4]
    assert matrix(results.evaluations.y).tolist() == results.problems["mine"].best_front == values
    assert results.problems["mine"].best_is_found


def test_noisy_runs_are_scored_on_the_truth(tmp_path):
    results = run(tmp_path, problems=["zdt1"], noise=0.2, seeds=1, initial=400, budget=405)
    x, y, f = (matrix(results.evaluations[name]) for name in "xyf")
    assert np.array_equal(f, hedgerow.problem("zdt1").evaluate(x))
    assert (y - f).std(axis=0) == pytest.approx(0.2 * f[:400].mean(axis=0), rel=0.1)
    first, last = (moocore.hypervolume(f[:n], [11, 11]) for n in (400, 405))
    assert results.runs.hypervolume[0] == pytest.approx(last)
    assert results.runs.log_hv_gap[0] == pytest.approx(np.log10((362 / 3 - last) / (362 / 3 - first)), abs=1e-9)


class Underrated(hedgerow.Problem):
    def space(self):
        return hedgerow.Space.box([0], [1], 2, 2)

    def evaluate(self, x):
        return np.hstack([x, 1 - x])

    def best_front(self):
        return np.array([[0.5, 0.6]])


def test_beating_the_best_known_front_is_flagged_and_floored(tmp_path):
    results = run(tmp_path, problems=[Underrated])
    assert results.runs.beats_best.all()
    assert (results.rounds.log_hv_gap == -12).all()


def test_a_reference_point_that_nothing_beats_closes_no_gap(tmp_path, capsys):
    results = run(tmp_path, problems=[function(lambda x: x, reference=[-1, 2], cheap=True)])
    assert (results.rounds[["hypervolume", "log_hv_gap"]] == 0).all(axis=None)
    main(["status", str(tmp_path)])
    assert "No run beat the reference point of mine" in capsys.readouterr().out


def test_regret_follows_the_direction(tmp_path):
    results = run(tmp_path, problems=[function(lambda x: x.sum(), ["maximize"])])
    best = results.evaluations.assign(f=matrix(results.evaluations.f)[:, 0]).groupby("run_id", sort=False).f.max()
    assert results.runs.regret.tolist() == pytest.approx((best.max() - best).tolist())
    assert results.runs.hypervolume.isna().all()


def test_a_derived_reference_comes_from_seed_0_and_is_frozen(tmp_path):
    problems = [function(lambda x: x)]
    run(tmp_path, {"seeds": [1]}, problems=problems)
    results = run(tmp_path, problems=problems)
    design = matrix(results.evaluations.f[:6])
    reference = design.max(axis=0) + 0.1 * np.ptp(design, axis=0)
    assert results.problems["mine"].reference == pytest.approx(reference)
    assert run(tmp_path, problems=problems, seeds=[5]).problems["mine"].reference == pytest.approx(reference)


def test_eight_objectives_are_declared_approximate_or_declined(tmp_path):
    results = run(
        tmp_path, problems=[{"use": "dtlz2", "n_objectives": 8, "n_variables": 9}], strategies=["sobol", "qhax-ucb"]
    )
    assert results.study.problems[0].hypervolume_approximate
    assert [each.strategy for each in results.study.declined] == ["qhax-ucb"]
    assert (results.runs.hypervolume > 0).all()
