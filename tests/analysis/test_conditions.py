"""Noise and constraints, against pandas and brute force."""

import numpy as np
import pytest
from analysis.generated import generate, problem
from support import run

from hedgerow import Space, analysis

SPACE = Space(variables={"x": (0, 1)}, objectives={"a": "minimize", "b": "maximize"}, constraints=["stress <= 0"])


def dominated(values, by):
    return ((values[:, None] >= by).all(axis=2) & (values[:, None] > by).any(axis=2)).any(axis=1)


def test_a_share_of_the_mean_can_drown_an_objective(tmp_path):
    results = run(
        tmp_path, problems=["vehicle-crash", {"use": "zdt2", "noise": 0}], noise=0.01, seeds=5, initial=30, budget=60
    )
    found, rows = analysis.noise(results), results.evaluations.merge(results.runs.query("problem != 'zdt2'")["run_id"])
    design = np.stack(rows.query("round == 0")["f"])
    assert set(found["problem"]) == {"vehicle-crash"} and found["ratio"][0] > 2 > 0.5 > found["ratio"][1]
    np.testing.assert_allclose(found["spread"], design.std(axis=0, ddof=1))
    np.testing.assert_allclose(found["deviation"], 0.01 * design.mean(axis=0), rtol=0.15)


def test_noise_that_the_study_gives_is_reported_as_given():
    results = generate([problem("p", noise_std=[0.5, 0])], ["a"], seeds=2)
    assert analysis.noise(results)[["objective", "deviation"]].to_numpy().tolist() == [["f1", 0.5]]


def test_runs_that_find_no_feasible_point_count():
    def edit(cell, run, rounds, evaluations):
        run["first_feasible"] = {"a": [3, 9, None], "b": [1, None, None]}[cell.strategy.label][cell.seed]

    results = generate([problem("p", space=SPACE), "free"], ["a", "b"], seeds=3, edit=edit)
    found, shares = analysis.feasibility(results), results.runs.query("problem == 'p'").groupby("strategy")
    assert found[["found", "first_feasible"]].to_numpy().tolist() == [[2, 9], [1, np.inf]]
    assert found["feasible_share"].tolist() == pytest.approx(shares["feasible_share"].mean().tolist())


def test_only_feasible_points_make_fronts_surfaces_and_designs():
    results = generate([problem("p", space=SPACE, budget=600)], ["s"], (37,), seeds=1)
    rows, fronts = results.evaluations, analysis.fronts(results, infeasible=True)
    for at in results.rounds["round"]:
        so_far, alive = rows[rows["round"] <= at], fronts[(fronts["entered"] <= at) & (at < fronts["left"])]
        values, feasible = np.stack(so_far["f"]), np.stack(so_far["outcomes"])[:, 0] <= 0
        kept = ~dominated(values * [1, -1], values[feasible] * [1, -1])
        np.testing.assert_array_equal(np.stack(alive["values"]), values[kept])
        assert alive["feasible"].tolist() == feasible[kept].tolist()
    front = np.unique(values[kept & feasible], axis=0)
    assert (kept & ~feasible).any() and analysis.fronts(results)["feasible"].all()
    np.testing.assert_array_equal(analysis.attainment(results, percentiles=[50])[["first", "second"]], front)
    np.testing.assert_array_equal(analysis.designs(results)[["a", "b"]], front)
    assert (analysis.designs(results)["stress"] <= 0).all()
