"""COCO's suites, against what COCO's own loggers write about the same points."""

import cocoex
import moocore
import numpy as np
import pytest

import hedgerow


def logged(suite, options, x, tmp_path, monkeypatch):
    """The values of the points, and the last line of COCO's log of them."""
    monkeypatch.chdir(tmp_path)
    chosen = "function_indices: {function} dimensions: {n_variables}".format(**options)
    problems, observer = cocoex.Suite(suite, f"instances: {options['instance']}", chosen), cocoex.Observer(suite, "")
    problem = problems.get_problem(0, observer)
    values = [problem(point) for point in x]
    problem.free()
    [log] = tmp_path.rglob("*.tdat")
    return np.reshape(values, (len(x), -1)), np.array(log.read_text().splitlines()[-1].split(), float)


@pytest.mark.parametrize(("function", "instance", "d"), [(1, 1, 2), (2, 3, 3), (28, 10, 2), (55, 2, 5)])
def test_the_hypervolume_gap_is_cocos(function, instance, d, tmp_path, monkeypatch):
    options = {"function": function, "instance": instance, "n_variables": d}
    problem, x = hedgerow.problem("bbob-biobj", **options), np.random.default_rng(0).uniform(-5, 5, (3000, d))
    values, (_, gap, *_) = logged("bbob-biobj", options, x, tmp_path, monkeypatch)
    np.testing.assert_array_equal(problem.evaluate(x), values)
    [log] = tmp_path.rglob("*.tdat")
    best = float(log.read_text().split("reference value = ")[1].split()[0])
    reached = moocore.hypervolume(values, ref=problem.space().reference)
    assert 0 < reached / problem.best_hypervolume() == pytest.approx(1 - gap / best, rel=1e-6)


@pytest.mark.parametrize("function", range(1, 25))
def test_the_mixed_optimum_is_cocos(function, tmp_path, monkeypatch):
    options = {"function": function, "instance": 1 + function % 15, "n_variables": 80 if function % 8 == 0 else 5}
    problem = hedgerow.problem("bbob-mixint", **options)
    x = problem.space().bounds[:1]
    values, (_, _, regret, *_) = logged("bbob-mixint", options, x, tmp_path, monkeypatch)
    assert problem.evaluate(x) == values
    assert values - problem.best_front() == pytest.approx(regret, rel=1e-8)


def test_mixed_variables_and_unknown_best_values():
    problem = hedgerow.problem("bbob-biobj-mixint", function=92)
    assert [variable.count for variable in problem.space().domain.discrete.values()] == [2, 4, 8, 16]
    assert problem.space().variables["x5"] == (-5, 5)
    assert problem.best_hypervolume() is hedgerow.problem("bbob-biobj", instance=11).best_hypervolume() is None
    with pytest.raises(hedgerow.InputError, match="n_variables"):
        hedgerow.problem("bbob-mixint", n_variables=7)
