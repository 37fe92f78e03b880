import json

import moocore
import numpy as np
import pytest
from analysis.generated import generate, problem, stop
from scipy.stats import wilcoxon
from support import function, matrix, run

import hedgerow
from hedgerow import analysis


def with_accuracy(cell, run, rounds, evaluations):
    evaluations["f"][[0, 5]] = np.nan
    evaluations["metrics"] = [json.dumps({"accuracy": x, "note": "text"}) for x in evaluations["x"][:, 0].tolist()]


@pytest.mark.parametrize("objectives", [1, 2, 3])
def test_a_number_for_each_evaluation_follows_the_best_points(objectives):
    results = generate([problem("p", objectives)], ["a"], [3], 1, with_accuracy)
    f, accuracy = matrix(results.evaluations.f), matrix(results.evaluations.x)[:, 0]
    expected = []
    for n in (4, 7, 10, 12):
        best = [i for i in range(n) if i not in (0, 5) and not (f[:n] < f[i]).all(axis=1).any()]
        expected.append(accuracy[best].mean())
    results.evaluations["mine"] = accuracy
    assert analysis.further_metrics(results) == ["accuracy", "mine"]
    for metric in ("accuracy", "mine"):
        assert analysis.curves(results, metric).center.tolist() == pytest.approx(expected)
    assert analysis.extra_metrics(results).value.tolist() == pytest.approx(expected[-1:])


def test_a_users_columns_work_in_curves_and_summaries():
    results = generate(["p", "q"], ["a", "b"])
    results.rounds["root"] = np.sqrt(results.rounds.hypervolume)
    results.runs["rate"] = results.runs.hypervolume / results.runs.cpu_seconds
    rounds = results.rounds.merge(results.runs[["run_id", "problem", "strategy"]])
    expected = rounds.groupby(["problem", "strategy", "round"]).root.mean()
    assert analysis.curves(results, "root").center.tolist() == pytest.approx(expected.tolist())
    finals = results.runs.assign(root=np.sqrt(results.runs.hypervolume)).groupby(["problem", "strategy"])
    for metric in ("root", "rate"):
        summary = analysis.summary(analysis.with_metric(results, metric), metric)
        assert summary["median"].tolist() == pytest.approx(finals[metric].median().tolist())
    with pytest.raises(hedgerow.InputError, match="did you mean 'root'"):
        analysis.curves(results, "roots")


def test_a_model_recommends_better_points_than_noisy_values_do(tmp_path):
    plane = function(lambda x: [x[0] + x[1], 1 - x[0] + x[1]], reference=[2, 2], cheap=True)
    bowl = function(lambda x: 1 + x @ x, ["minimize"], cheap=True, label="bowl")
    results = run(tmp_path, problems=[plane, bowl], noise=0.2, seeds=3, initial=50, budget=60, batch_sizes=10)
    frame = analysis.recommended(results).set_index("run_id")
    for name, points in results.evaluations.groupby("run_id"):
        y, f, info = matrix(points.y), matrix(points.f), results.problems[frame.problem[name]]
        if y.shape[1] == 1:
            assert frame.observed[name] == pytest.approx(f[y.argmin(), 0] - info.best_front[0][0])
        else:
            assert frame.observed[name] == pytest.approx(
                moocore.hypervolume(f[moocore.is_nondominated(y)], info.reference)
            )
    means = frame.groupby("score")[["observed", "recommended", "evaluated"]].mean()
    assert (np.diff(means.loc["hypervolume"]) >= 0).all() and means.observed.hypervolume < means.recommended.hypervolume
    assert (np.diff(means.loc["regret"]) <= 0).all() and means.observed.regret > means.recommended.regret
    for score in means.index:
        assert analysis.curves(results, f"recommended_{score}").center.iloc[-1] == pytest.approx(
            means.recommended[score]
        )


def test_without_noise_the_recommendation_is_the_front(tmp_path):
    frame = analysis.recommended(run(tmp_path, problems=["zdt2", "branin"]))
    assert frame.recommended.tolist() == pytest.approx(frame.evaluated.tolist())


REGRETS = {"fast": [8, 4, 0.5, 0], "slow": [8, 8, 4, 2], "brittle": [8, 0, 0, 0]}


def racing(cell, run, rounds, evaluations):
    rounds["regret"][:] = REGRETS[cell.strategy.label]
    if cell.strategy.label == "brittle" and cell.problem.label == "hard":
        return cell.seed == 0 and stop(run, rounds, evaluations, "failed")
    return True


def test_evaluations_to_a_target_and_their_distribution():
    results = generate([problem(name, 1) for name in ("easy", "hard")], list(REGRETS), [3], 2, racing)
    frame = analysis.evaluations_to_target(analysis.select(results, problem="hard", seed=0), [0.5, 0.1])
    assert frame.gap.tolist() == [4, 0.8] * 3
    assert frame.evaluations.tolist() == [7, 10, 10, np.inf, np.inf, np.inf]
    shares = analysis.target_ecdf(results, [0.5, 0.1]).pivot_table("share", "strategy", "evaluations")
    assert shares.columns.tolist() == [0, 7, 10, 12]
    assert shares.loc[list(REGRETS)].to_numpy().tolist() == [[0, 0.5, 1, 1], [0, 0, 0.5, 0.5], [0, 0.5, 0.5, 0.5]]
    with pytest.raises(hedgerow.InputError, match="share of the initial gap"):
        analysis.evaluations_to_target(results, 90)


def test_a_hypervolume_target_agrees_with_the_log_gap(tmp_path):
    results = run(tmp_path, problems=["dtlz2"], seeds=1, budget=60)
    (needed,) = analysis.evaluations_to_target(results, 0.8).evaluations
    assert needed == results.rounds.evaluations[results.rounds.log_hv_gap <= np.log10(0.8)].min()


@pytest.mark.parametrize("higher", [True, False])
def test_any_metric_can_be_tested(higher):
    def edit(cell, run, rounds, evaluations):
        if cell.problem.label != "plain":
            values = evaluations["x"][:, 0] + (cell.strategy.label == "b")
            evaluations["metrics"] = [json.dumps({"regret": value}) for value in values]

    results = generate([problem("one", 1), "two", "plain"], ["a", "b"], edit=edit)
    tests = analysis.compare_metric(results, "a", "regret (extra)", higher_is_better=higher)
    assert tests.problem.tolist() == ["one", "two"]
    assert set(tests.verdict) == {"better" if higher else "worse"}
    finals = analysis.extra_metrics(results).pivot_table("value", ["problem", "seed"], "strategy")
    for test in tests.itertuples():
        gains = (finals.b - finals.a)[test.problem] * (1 if higher else -1)
        assert (test.p_value, test.difference) == pytest.approx((wilcoxon(gains).pvalue, gains.median()))


def test_curves_against_the_clock_average_seeds_at_equal_times(tmp_path):
    grid = {"problems": ["dtlz2"], "schedules": ["batch", "async"], "durations": "exponential", "budget": 20}
    results = run(tmp_path / "timed", **grid)
    rounds = results.rounds.merge(results.runs[["run_id", "schedule"]])
    curves = analysis.clock_curves(results, "hypervolume")
    assert curves.groupby("schedule").clock.max().to_dict() == rounds.groupby("schedule").clock.max().to_dict()
    for row in curves[::7].itertuples():
        ended = rounds[(rounds.schedule == row.schedule) & (rounds.clock <= row.clock)]
        assert row.center == pytest.approx(ended.groupby("run_id").hypervolume.last().mean())
    assert analysis.clock_curves(run(tmp_path / "untimed")).empty


def test_infeasible_points_give_no_best_value(tmp_path):
    capped = function(lambda x: {"f1": x[0], "load": x[0]}, ["maximize"], constraints=["load <= 0.6"], cheap=True)
    results = run(tmp_path, problems=[capped], seeds=1)
    values = matrix(results.evaluations.f)[:, 0]
    best = np.fmax.accumulate(np.where(values <= 0.6, values, np.nan))
    np.testing.assert_allclose(analysis.best_so_far(results).best, best)
    assert analysis.curves(results, "best_value").center.tolist() == pytest.approx(best[5::2])
