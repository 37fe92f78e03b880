"""Designs, against brute force on the table of evaluations."""

import json

import numpy as np
import pandas as pd
from analysis.generated import generate, problem, stop

from hedgerow import Space, analysis

VARIABLES = {"fins": {"low": 4, "high": 20, "step": 1}, "metal": {"choices": ["None", "tin"]}, "seed": [1000, 1000.01]}


def test_the_best_designs_are_the_front_of_all_runs_in_the_users_terms():
    space = Space(variables=VARIABLES, objectives={"mass": "minimize", "cooling": "maximize"})

    def edit(cell, run, rounds, evaluations):
        evaluations["f"] = evaluations["f"].round(1)  # so that unlike designs tie
        evaluations["f"][0], evaluations["x"][0] = [-1, -1], [4, 0, 1000]  # a design that every run shares
        evaluations["f"][1] = np.nan
        evaluations["metrics"] = [json.dumps({"note": f"n{index}"}) for index in evaluations["index"]]
        if cell.seed:
            stop(run, rounds, evaluations, "partial")

    results = generate([problem("sink", space=space, budget=60)], ["a", "b"], (20,), seeds=2, edit=edit)
    x, f = (np.stack(results.evaluations[name]) for name in "xf")
    losses = f * [1, -1]
    beaten = ((losses[:, None] >= losses).all(axis=2) & (losses[:, None] > losses).any(axis=2)).any(axis=1)
    expected = {
        (int(x[n, 0]), ["None", "tin"][int(x[n, 1])], x[n, 2], *f[n], f"n{results.evaluations['index'][n]}")
        for n in np.flatnonzero(~beaten & ~np.isnan(f[:, 0]))
    }
    found = analysis.designs(results)
    assert sorted(found[[*VARIABLES, "mass", "cooling", "note"]].itertuples(index=False)) == sorted(expected)
    assert found["fins"].dtype == np.int64 and found["mass"].is_monotonic_increasing and "run.seed" in found
    every = analysis.designs(results, best=False)
    np.testing.assert_array_equal(every[["mass", "cooling"]], f)
    assert every["run.seed"].tolist() == results.evaluations.merge(results.runs, on="run_id")["seed"].tolist()


def test_one_maximised_objective_gives_the_top_designs_with_their_ties():
    def edit(cell, run, rounds, evaluations):
        evaluations["f"][:, 0] = [5, 1, 9, 7, 7, 0, 0, 0, 0, 0, 0, 2]

    space = Space(variables=VARIABLES, objectives={"yield": "maximize"})
    results = generate([problem("p", 1, space=space)], ["a"], seeds=1, edit=edit)
    assert analysis.designs(results, top=2)["yield"].tolist() == [9, 7, 7]


def test_problems_keep_their_own_columns_and_types():
    space = Space(variables=VARIABLES, objectives={"yield": "maximize"})
    problems = [problem("p", 1, space=space), problem("q"), problem("unstarted")]
    results = generate(problems, ["a"], seeds=1, edit=lambda cell, *_: cell.problem.label != "unstarted")
    found = analysis.designs(results).set_index("problem")
    assert found["fins"].dtype == pd.Int64Dtype() and found.loc["q", "fins"].isna().all()
    assert found.loc["q", "f1"].notna().all() and set(found.index) == {"p", "q"}
    assert analysis.designs(analysis.select(results, problem="unstarted")).empty
