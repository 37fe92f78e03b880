"""The descriptive frames, against pandas on the three tables and against brute force."""

import json
import subprocess
import sys

import moocore
import numpy as np
import pandas as pd
import pytest
from analysis.generated import HOSTILE, MEMBERS, eventful, generate, problem
from scipy import stats

from hedgerow import InputError, Space, analysis

KEYS = ["problem", "batch_size", "schedule", "strategy"]


@pytest.fixture(scope="module")
def results():
    return eventful()


def finished(results, table):
    done = results.runs.query("status == 'done'")[["run_id", *KEYS, "seed"]]
    return getattr(results, table).merge(done)


def dominated(values):
    return ((values[:, None] >= values).all(axis=2) & (values[:, None] > values).any(axis=2)).any(axis=1)


@pytest.mark.parametrize("metric", ["log_hv_gap", "regret"])
def test_curves_average_the_finished_runs(results, metric):
    rounds = finished(results, "rounds").dropna(subset=metric)
    rounds["spent"] = rounds.groupby("run_id")["cpu_seconds"].cumsum()
    groups = rounds.groupby([*KEYS, "round"], sort=False)
    means = analysis.curves(results, metric)
    assert means.set_index([*KEYS, "round"])["seeds"].to_dict() == groups.size().to_dict()
    np.testing.assert_allclose(means["center"], groups[metric].mean())
    np.testing.assert_allclose(means["high"] - means["low"], 2 * groups[metric].std(), atol=1e-12)
    np.testing.assert_allclose(means[["cpu_seconds", "evaluations"]], groups[["spent", "evaluations"]].mean())
    np.testing.assert_allclose(analysis.curves(results, metric, "median")["center"], groups[metric].median())


@pytest.mark.parametrize("average", ["mean", "median"])
def test_a_curve_starts_once_every_seed_has_a_score(average):
    def edit(cell, run, rounds, evaluations):
        rounds["regret"][: cell.seed] = np.nan

    curve = analysis.curves(generate([problem("p", 1)], ["a"], seeds=3, edit=edit), "regret", average)
    assert curve["round"].min() == 2


def test_log_loss_is_placed_at_the_data_that_the_model_saw(results):
    rounds = finished(results, "rounds").query("problem == 'three' and strategy == 's1' and round == 1")
    frame = analysis.log_loss(analysis.select(results, problem="three", strategy="s1")).query("evaluations == 4")
    np.testing.assert_allclose(frame["center"], np.median(np.stack(rounds["log_loss"]), axis=0))


def test_summaries_match_pandas_and_scipy(results):
    groups = results.runs.query("status == 'done'").dropna(subset="igd").groupby(KEYS, sort=False)["igd"]
    expected = groups.agg(["size", "mean", "std", "median", lambda x: stats.median_abs_deviation(x, scale="normal")])
    np.testing.assert_allclose(analysis.summary(results, "igd").drop(columns=KEYS), expected, rtol=1e-5)


def test_extra_metrics_are_those_of_the_best_point(results):
    evaluations = finished(results, "evaluations").query("problem == 'single'")
    best = evaluations.loc[evaluations["f"].str[0].groupby(evaluations["run_id"], sort=False).idxmin()]
    values = best["metrics"].map(lambda text: json.loads(text)["accuracy"])
    assert analysis.extra_metrics(results)["value"].tolist() == values.tolist()
    np.testing.assert_allclose(
        analysis.summary(results, "accuracy")["mean"], values.groupby(best["strategy"], sort=False).mean()
    )


def test_published_figures_meet_the_same_statistic(results):
    ours = results.runs.query("problem == 'single' and strategy == 's0'")["regret"]
    (row,) = analysis.published(results).itertuples()
    assert (row.ours, row.our_spread, row.published) == pytest.approx((ours.mean(), ours.std(), 0.01))


def test_progress_accounts_for_every_planned_run(results):
    totals = analysis.progress(results).drop(columns=KEYS).sum().to_dict()
    expected = {"planned": 216, "done": 213, "partial": 1, "failed": 1, "waiting": 1}
    assert totals == expected | {"fallbacks": 2, "failed_evaluations": 0, "beats_best": 1}
    assert analysis.fallbacks(results).to_numpy().tolist() == [["s0", "no candidates", 2, 1]]
    assert analysis.failures(results)["cause"].tolist() == [f"ValueError: {HOSTILE}"]


def test_declined_cases_are_not_planned():
    declined = [{"problem": "p", "strategy": "b", "batch_size": 2, "reason": "no batches"}]
    progress = analysis.progress(generate(["p"], ["a", "b"], [1, 2], seeds=2, declined=declined))
    assert progress[["planned", "done", "waiting"]].sum().tolist() == [6, 6, 0]


def test_runtime_keeps_unlike_hardware_apart():
    def edit(cell, run, rounds, evaluations):
        run |= {"hardware": "slow" if cell.seed else "fast", "cpu_seconds": 1 + 10 * cell.seed}

    frame = analysis.runtime(generate(["p"], ["a"], seeds=3, edit=edit))
    assert frame[["hardware", "cpu_seconds", "runs"]].to_numpy().tolist() == [["fast", 1, 1], ["slow", 16, 2]]


@pytest.mark.parametrize("observed", [False, True])
def test_fronts_by_round_match_brute_force_in_the_users_signs(observed):
    space = Space(variables={"x": (0, 1)}, objectives={"cost": "minimize", "gain": "maximize", "mass": "minimize"})

    def edit(cell, run, rounds, evaluations):
        evaluations["f"] = evaluations["f"].round(1)  # ties
        evaluations["f"][5] = evaluations["y"][5] = np.nan

    results = generate([problem("p", 3, 1, budget=600, noise=0.1, space=space)], ["a"], [37], seeds=1, edit=edit)
    fronts, evaluations = analysis.fronts(results, observed), results.evaluations.drop(index=5)
    for at in results.rounds["round"]:
        so_far = evaluations[evaluations["round"] <= at]
        values = np.stack(so_far["y" if observed else "f"])
        keep = ~dominated(values * [1, -1, 1])
        alive = fronts[(fronts["entered"] <= at) & (at < fronts["left"])]
        np.testing.assert_array_equal(np.stack(alive["values"]), values[keep])
        np.testing.assert_array_equal(np.stack(alive["x"]), np.stack(so_far["x"])[keep])


@pytest.mark.parametrize("seeds", [1, 4, 7])
def test_attainment_surfaces_match_brute_force(seeds):
    space = Space(variables={"x": (0, 1)}, objectives={"a": "minimize", "b": "minimize", "c": "maximize"})

    def edit(cell, run, rounds, evaluations):
        if cell.seed == 3:
            evaluations["f"][:] = np.nan  # it attains nothing, and still counts

    results = generate([problem("p", 3, 1, space=space)], ["s"], seeds=seeds, edit=edit)
    sets = np.stack(results.evaluations["f"]).reshape(seeds, -1, 3)[..., [2, 0]] * [-1, 1]
    goals = np.reshape(np.meshgrid(*sets.reshape(-1, 2).T), (2, -1)).T
    share = 100 * (sets[None] <= goals[:, None, None]).all(axis=3).any(axis=2).mean(axis=1)
    frame = analysis.attainment(results, ["c", "a"], [25, 50, 75, 100])
    for percentile in (25, 50, 75, 100):
        corners = frame[frame["percentile"] == percentile][["first", "second"]].to_numpy() * [-1, 1]
        reached = goals[share >= percentile]
        np.testing.assert_array_equal(
            corners, np.unique(moocore.filter_dominated(reached), axis=0) if len(reached) else reached
        )


def test_portfolio_probabilities_and_shares(results):
    one = analysis.select(results, problem="three")
    assert analysis.portfolio_labels(one) == ["hedge"]
    rounds = finished(results, "rounds").query("problem == 'three' and strategy == 'hedge' and round == 2")
    expected = np.mean([[report["probability"] for report in members] for members in rounds["members"]], axis=0)
    probabilities = analysis.member_probabilities(one).query("round == 2")
    assert probabilities.set_index("member")["probability"].to_dict() == pytest.approx(dict(zip(MEMBERS, expected)))
    runs = finished(results, "evaluations").query("problem == 'three' and strategy == 'hedge'").groupby("seed")
    shares = pd.DataFrame(
        [run["origin"][~dominated(np.stack(run["f"]))].value_counts(normalize=True) for _, run in runs]
    )
    assert analysis.front_shares(one).set_index("origin")["share"].to_dict() == pytest.approx(
        shares.fillna(0).mean().to_dict()
    )


def test_selections_nest_and_name_mistakes(results):
    some = analysis.select(analysis.select(results, problem=["five", "three"], seed=range(2)), strategy="s1")
    assert some.runs[["problem", "seed"]].to_numpy().tolist() == [["three", 0], ["three", 1], ["five", 0], ["five", 1]]
    assert set(some.table("rounds")["run_id"]) == set(some.runs["run_id"])
    with pytest.raises(InputError, match="no strategy 'hegde'; did you mean 'hedge'"):
        analysis.compare(results, "hegde")
    with pytest.raises(InputError, match="did you mean 'hypervolume'"):
        analysis.summary(results, "hypervolumes")


def test_ranking_loads_no_heavy_library():
    code = (
        "import sys, hedgerow; hedgerow.analysis.ranking; print(*{'scipy.stats', 'plotly', 'torch'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "\n"
