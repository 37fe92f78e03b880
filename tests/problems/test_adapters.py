"""pymoo's and BoTorch's problems, without their traps."""

import json
import urllib.request

import moocore
import numpy as np
import pytest
import torch
from botorch.test_functions import GMM, SyntheticTestFunction
from pymoo.core.problem import ElementwiseProblem, Problem
from pymoo.core.variable import Binary, Choice, Integer, Real
from pymoo.problems import get_problem
from pymoo.problems.single.traveling_salesman import TravelingSalesman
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


@pytest.mark.parametrize(
    ("library", "name", "ours"),
    [
        ("pymoo", "osy", "osy"),
        ("pymoo", "tnk", "tnk"),
        ("pymoo", "welded_beam", "constrained-welded-beam"),
        ("pymoo", "carside", "cre31"),
        ("botorch", "BNH", "bnh"),
        ("botorch", "ConstrainedBraninCurrin", "constrained-branin-currin"),
    ],
)
def test_constraints_are_honoured(library, name, ours):
    problem, ours = hedgerow.problem(library, name=name), hedgerow.problem(ours)
    x = sample(problem, 100)
    (values, outcomes), (expected, limits) = problem.measure(x), ours.measure(x)
    np.testing.assert_allclose(values, expected)
    np.testing.assert_array_equal(np.sign(list(outcomes.values())), np.sign(list(limits.values())))
    assert (problem.space().constraints, tuple(outcomes)) == (ours.space().constraints, ours.space().outcomes)
    assert problem.best_hypervolume() == ours.best_hypervolume() > 0


@pytest.mark.parametrize(("library", "name"), [("pymoo", "bnh"), ("pymoo", "g3"), ("botorch", "SRN")])
def test_constraints_may_be_ignored(library, name):
    problem = hedgerow.problem(library, name=name, ignore_constraints=True)
    assert (problem.space().constraints, problem.measure(sample(problem, 3))[1]) == ((), {})
    assert (problem.best_front(), problem.best_hypervolume()) == (None, None)


@pytest.mark.parametrize(("library", "m"), [("pymoo", 2), ("botorch", 3)])
def test_another_c2dtlz2_does_not_take_our_front(library, m):
    assert hedgerow.problem(library, name="c2dtlz2", n_variables=4, n_objectives=m).best_hypervolume() is None


@pytest.mark.parametrize("vtype", [int, np.int32])
def test_pymoos_integers_can_index_a_table(vtype):
    class Indexed(Problem):
        def __init__(self):
            super().__init__(n_var=2, n_obj=1, xl=np.array([0, 1]), xu=np.array([2, 1]), vtype=vtype)

        def _evaluate(self, x, out):
            out["F"] = np.array([5, 7, 11])[x].sum(axis=1)

    problem = hedgerow.problem("pymoo", name=Indexed)
    assert problem.space().domain.size == 3
    assert problem.evaluate([[0, 1], [1.8, 1]]).tolist() == [[12], [18]]


def test_zdt5_takes_bits_and_attains_its_front():
    problem = hedgerow.problem("pymoo", name="zdt5")
    assert problem.space().domain.size == 2**80
    x = np.hstack([np.tri(31, 30, -1), np.ones((31, 50))])
    np.testing.assert_allclose(problem.evaluate(0.8 * x + 0.1), problem.best_front(), atol=1e-12)


def test_pymoos_mixed_variables_arrive_in_their_types():
    class Mixed(ElementwiseProblem):
        def __init__(self):
            kinds = {"on": Binary(), "how": Choice(options=[min, max]), "n": Integer(bounds=(1, 3))}
            super().__init__(vars=kinds | {"z": Real(bounds=(0, 5))}, n_obj=2, n_ieq_constr=1)

        def _evaluate(self, x, out):
            out["F"], out["G"] = [x["how"]([0, 10, 20, 30][x["n"]], x["z"]), x["on"] is True], [x["z"] - 1]

    problem = hedgerow.problem("pymoo", name=Mixed)
    values, outcomes = problem.measure([[1, 1, 2, 0.5], [0, 0, 3, 4]])
    assert (values.tolist(), outcomes["g1"].tolist()) == ([[20, 1], [4, 0]], [-0.5, 3])
    assert problem.space().domain.categorical.tolist() == [0, 2, 0, 0]


def test_botorchs_categories_need_not_start_at_zero():
    class Sum(SyntheticTestFunction):
        dim, _bounds, categorical_inds, discrete_inds = 2, ((3, 5), (0, 9)), [0], [1]

        def _evaluate_true(self, X):
            return X.sum(dim=-1)

    problem = hedgerow.problem("botorch", name=Sum)
    assert sum(problem.space().named([2, 7]).values()) == problem.evaluate([[2, 7]]).item() == 12
    assert problem.space().domain.categorical.tolist() == [3, 0]


@pytest.mark.parametrize("name", ["WingWeightMultiFidelity", "AugmentedBranin", "AugmentedHartmann"])
def test_no_lower_fidelity_beats_the_optimum(name):
    problem = hedgerow.problem("botorch", name=name)
    assert problem.space().variables[f"x{len(problem.space().variables)}"].count == 1
    assert problem.evaluate(sample(problem, 300)).min() > problem.best_front().item()


def test_each_run_has_its_own_instance():
    class Counting(ElementwiseProblem):
        def __init__(self):
            super().__init__(n_var=1, n_obj=1, xl=0, xu=1)
            self.calls = 0

        def _evaluate(self, x, out):
            out["F"] = self.calls = self.calls + 1

    problem = hedgerow.problem("pymoo", name=Counting)
    for run in map(problem.for_seed, [0, 0, 1]):
        assert [run.evaluate([[0.5]]).item() for _ in range(2)] == [1, 2]
    assert (problem.noise_free(), hedgerow.problem("pymoo", name="zdt3").noise_free()) == (None, True)


@pytest.mark.parametrize(
    ("library", "options", "message"),
    [
        ("pymoo", {"name": "kursaw"}, "did you mean 'kursawe'"),
        ("pymoo", {"name": "wfg4"}, "n_variables and n_objectives"),
        ("pymoo", {"name": "wfg4", "n_variables": 4, "n_objectives": 2}, "position variables"),
        ("pymoo", {"name": "zdt5", "n_variables": 4}, "cannot build"),
        ("pymoo", {"name": dict}, "not a pymoo Problem"),
        ("pymoo", {"name": lambda: TravelingSalesman(np.eye(3))}, "permutation"),
        ("pymoo", {"name": "g3"}, "equality constraints"),
        ("botorch", {"name": "WeldedBeam"}, "signs inverted; use `constrained-welded-beam`"),
        ("botorch", {"name": "SRN"}, "use `srn`"),
        ("botorch", {"name": "Penicilin"}, "did you mean 'penicillin'"),
        ("botorch", {"name": "DTLZ4", "n_variables": 6}, "ignores its exponent"),
        ("botorch", {"name": "Branin", "options": {"noise_std": 1}}, "noise"),
        ("botorch", {"name": "Branin", "options": {"negate": True}}, "own direction"),
    ],
)
def test_refusals(library, options, message):
    with pytest.raises(ValueError, match=message):
        hedgerow.problem(library, **options)
