import moocore
import numpy as np
import pytest
from analysis.generated import generate, problem, stop

import hedgerow
from hedgerow import analysis


def greedy(front, reference, count):
    taken, volumes = front[:0], [0.0]
    for _ in range(count):
        best = max(front, key=lambda point: moocore.hypervolume(np.vstack([taken, point]), reference))
        taken = np.vstack([taken, best])
        volumes.append(moocore.hypervolume(taken, reference))
    return np.array(volumes)


@pytest.mark.parametrize("objectives", [2, 3, 5])
def test_the_ceiling_matches_a_greedy_search_with_moocore(objectives):
    front = np.array(problem("p", objectives).best_front[:12])
    expected = greedy(front, [3] * objectives, 15)  # more points than the front has
    assert analysis.ceiling(problem("p", objectives, best_front=front.tolist()), 15) == pytest.approx(expected)


def test_the_ceiling_follows_the_direction():
    space = hedgerow.Space(variables={"x": (0, 1)}, objectives={"cost": "minimize", "yield": "maximize"})
    info = problem("p", space=space, best_front=[[1, 1], [2, 3]], reference=[3, 0])
    assert analysis.ceiling(info, 3).tolist() == [0, 3, 4, 4]


def test_shortfall_is_the_mean_distance_of_the_median_below_the_ceiling():
    front = np.array(problem("p").best_front[:20])
    problems = [problem("two", best_front=front.tolist()), problem("one", 1), problem("unknown", best_front=None)]

    def edit(cell, *parts):
        if cell.seed == 4:
            stop(*parts, "partial")

    results = generate(problems, ["a", "b"], [3], 5, edit)
    rounds = results.rounds.merge(results.runs.query("status == 'done'")[["run_id", "problem", "strategy"]])
    medians = rounds.query("round > 0").groupby(["problem", "strategy", "evaluations"]).median(numeric_only=True)
    ceiling = greedy(front, [3, 3], 8)[[3, 6, 8]]
    expected = [np.maximum(ceiling - medians.hypervolume["two", label], 0).mean() for label in "ab"]
    expected += [medians.regret["one", label].mean() for label in "ab"]
    frame = analysis.shortfall(results)
    assert frame.shortfall.tolist() == pytest.approx(expected)
    assert set(frame.seeds) == {4}


def test_ratios_give_the_median_and_the_worst_problem():
    regrets = {"easy": (0, 0), "fair": (2, 1), "hard": (1, 8)}

    def edit(cell, run, rounds, evaluations):
        rounds["regret"][:] = regrets[cell.problem.label][cell.strategy.label == "new"]

    results = generate([problem(label, 1) for label in regrets], ["old", "new"], edit=edit)
    assert analysis.shortfall_ratios(results, "old").to_numpy().tolist() == [["new", "old", 3, 1, 8, "hard"]]


def test_a_runs_own_shortfall_is_a_metric():
    results = generate([problem("p", best_front=[[0, 1], [1, 0]])], ["a"], [4], 1)  # the ceiling is 8
    below = 8 - results.rounds.hypervolume.to_numpy()[1:]
    assert analysis.curves(results, "shortfall").center.tolist() == pytest.approx([below[0], below.mean()])
    assert analysis.with_metric(results, "shortfall").runs.shortfall[0] == pytest.approx(below.mean())


def test_the_ceiling_is_drawn_in_the_units_of_the_curves():
    results = generate([problem("p", best_front=[[0, 2], [0.8, 0.8], [2, 0]], best_hypervolume=6.44)], ["a"], seeds=2)
    volumes, gaps = (analysis.ceiling_curves(results, metric) for metric in ("hypervolume", "log_hv_gap"))
    assert volumes.center.tolist() == pytest.approx([4.84, 5.64, *[6.44] * 6])
    assert gaps.evaluations.tolist() == [5, 6]
    assert gaps.center.tolist() == pytest.approx(np.log10(np.array([1.6, 0.8]) / 2.44))  # the runs start at 4
