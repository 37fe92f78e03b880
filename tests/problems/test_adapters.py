"""pymoo's and BoTorch's problems, without their traps."""

import json
import urllib.request

import moocore
import numpy as np
import pytest
import torch
from botorch.test_functions import GMM
from pymoo.core.problem import Problem
from pymoo.problems import get_problem
from scipy.spatial import KDTree

import hedgerow


@pytest.fixture(autouse=True)
def no_downloads(monkeypatch):
    monkeypatch.setattr(urllib.request, "urlretrieve", lambda *_: pytest.fail("a download was tried"))


def sample(problem, n):
    space = problem.space()
    return space.to_native(np.random.default_rng(0).random((n, len(space.variables))))


def test_pymoo_by_name():
    problem = hedgerow.problem("pymoo", name="WFG4", n_variables=9, n_objectives=2, options={"k": 5})
    x = sample(problem, 20)
    np.testing.assert_allclose(problem.evaluate(x), get_problem("wfg4", n_var=9, n_obj=2, k=5).evaluate(x))
    np.testing.assert_array_equal(problem.evaluate(x)[7:8], problem.evaluate(x[7:8]))
    assert problem.name.startswith("pymoo(name=WFG4, n_variables=9")
    assert hedgerow.Problem.model_validate(json.loads(json.dumps(problem.spec()))) == problem


def test_pymoo_class_from_a_file(tmp_path):
    (tmp_path / "mine.py").write_text("""
from pymoo.core.problem import ElementwiseProblem

class Mine(ElementwiseProblem):
    def __init__(self):
        super().__init__(n_var=2, n_obj=2, xl=0, xu=5, vtype=int)

    def _evaluate(self, x, out):
        out["F"] = [x[0], -x[1]]
""")
    spec = hedgerow.problem("pymoo", name=f"{tmp_path}/mine.py:Mine", reference=[6, 1], cheap=False).spec()
    problem = hedgerow.Problem.model_validate(json.loads(json.dumps(spec)))
    np.testing.assert_array_equal(problem.evaluate([[1.2, 3.7]]), [[1, -4]])
    assert (problem.best_front(), problem.best_hypervolume(), problem.is_cheap()) == (None, None, False)


@pytest.mark.parametrize("name", ["kursawe", "zcat1", "dtlz1^-1"])
def test_fronts_that_pymoo_would_download_or_cannot_make(name):
    assert hedgerow.problem("pymoo", name=name).best_front() is None


def test_an_unseeded_front_is_not_used():
    class Unseeded(Problem):
        def __init__(self):
            super().__init__(n_var=2, n_obj=2, xl=0, xu=1)

        def _calc_pareto_front(self):
            return np.random.default_rng().dirichlet([1, 1], 10)

    assert hedgerow.problem("pymoo", name=Unseeded).best_front() is None


@pytest.mark.parametrize("number", range(1, 10))
@pytest.mark.parametrize("m", [2, 3])
def test_wfg_fronts_against_pymoos_optimal_inputs(number, m):
    problem = hedgerow.problem("pymoo", name=f"wfg{number}", n_variables=6, n_objectives=m)
    if (number, m) == (3, 3):
        assert problem.best_front() is None
        return
    oracle, rng = get_problem(f"wfg{number}", n_var=6, n_obj=m), np.random.default_rng(0)
    values = oracle.evaluate(oracle._positional_to_optimal(oracle._rand_optimal_position(3000, random_state=rng)))
    if number == 1:  # rounding in its distance variables lifts every objective by the same amount
        values -= oracle.evaluate(oracle._positional_to_optimal(np.zeros((1, 4))))[0, 0]
    front, reference = problem.best_front(), problem.space().reference
    assert np.median(KDTree(front).query(values[moocore.is_nondominated(values)])[0]) < (0.005 if m == 2 else 0.1)
    assert moocore.epsilon_additive(front, ref=values) < (0.005 if m == 2 else 0.2)
    if number > 3:
        assert 0.97 < moocore.hypervolume(front, ref=reference) / problem.best_hypervolume() < 1


@pytest.mark.parametrize(("library", "name"), [("pymoo", "dtlz7"), ("botorch", "DTLZ7"), ("botorch", "dtlz1")])
def test_known_problems_take_our_fronts(library, name):
    size = {"n_variables": 6, "n_objectives": 3}
    adapted, ours = hedgerow.problem(library, name=name, **size), hedgerow.problem(name, **size)
    np.testing.assert_array_equal(adapted.best_front(), ours.best_front())
    assert adapted.best_hypervolume() == ours.best_hypervolume()


def test_botorch_by_name_or_class():
    problem = hedgerow.problem("botorch", name=GMM, n_objectives=3)
    x, oracle = sample(problem, 9), GMM(num_objectives=3)
    np.testing.assert_allclose(problem.evaluate(x), oracle(torch.from_numpy(x)), rtol=1e-5)  # it works in float32
    assert problem.space().reference == tuple(oracle.ref_point.tolist())
    assert hedgerow.Problem.model_validate(problem.spec()) == problem
    assert hedgerow.problem("botorch", name="six-hump-camel").best_front().item() < -1.031628  # not its rounded value


def test_botorch_hypervolume_holds_only_at_its_reference():
    problem = hedgerow.problem("botorch", name="ZDT3", n_variables=4)
    assert problem.best_hypervolume() == pytest.approx(moocore.hypervolume(problem.best_front(), ref=[11, 11]), 1e-4)
    assert hedgerow.problem("botorch", name="ZDT3", n_variables=4, reference=2).best_hypervolume() is None


def test_a_maximised_problem_keeps_its_direction():
    problem = hedgerow.problem("botorch", name="Cosine8")
    assert problem.space().signs.tolist() == [-1]
    assert problem.evaluate(np.zeros((1, 8))).item() == pytest.approx(problem.best_front().item())


@pytest.mark.parametrize(("library", "name"), [("pymoo", "bnh"), ("botorch", "ConstrainedBraninCurrin")])
def test_constraints(library, name):
    with pytest.raises(ValueError, match="ignore_constraints: true"):
        hedgerow.problem(library, name=name)
    problem = hedgerow.problem(library, name=name, ignore_constraints=True)
    assert problem.evaluate(sample(problem, 3)).shape == (3, 2)
    assert (problem.best_front(), problem.best_hypervolume()) == (None, None)


@pytest.mark.parametrize(
    ("library", "options", "message"),
    [
        ("pymoo", {"name": "kursaw"}, "did you mean 'kursawe'"),
        ("pymoo", {"name": "wfg4"}, "n_variables and n_objectives"),
        ("pymoo", {"name": "wfg4", "n_variables": 4, "n_objectives": 2}, "position variables"),
        ("pymoo", {"name": "zdt5", "n_variables": 4}, "cannot build"),
        ("pymoo", {"name": dict}, "not a pymoo Problem"),
        ("botorch", {"name": "Penicilin"}, "did you mean 'penicillin'"),
        ("botorch", {"name": "DTLZ4", "n_variables": 6}, "ignores its exponent"),
        ("botorch", {"name": "Branin", "options": {"noise_std": 1}}, "noise"),
        ("botorch", {"name": "Branin", "options": {"negate": True}}, "own direction"),
    ],
)
def test_refusals(library, options, message):
    with pytest.raises(ValueError, match=message):
        hedgerow.problem(library, **options)
