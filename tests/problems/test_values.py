"""The built-in problems compute what their sources do, whatever the batch."""

import json
import subprocess
import sys
from importlib.metadata import entry_points
from pathlib import Path

import numpy as np
import pytest
import torch
from botorch import test_functions
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.spatial.distance import pdist

import hedgerow

PUBLISHED = json.loads((Path(__file__).parent / "published_values.json").read_text())["problems"]
NEED_OPTIONS = "function", "table", "pymoo", "botorch", "moved"
NAMES = sorted(
    entry.name
    for entry in entry_points(group="hedgerow.problems")
    if entry.module.startswith("hedgerow_problems.") and entry.name not in NEED_OPTIONS
)
QUICK = [name for name in NAMES if name != "svm-wdbc"]


def sample(problem, n, seed=0):
    """Random points, a fifth of whose coordinates lie on a bound."""
    space = problem.space()
    unit = np.random.default_rng(seed).uniform(-0.125, 1.125, (n, len(space.variables)))
    return space.to_native(space.domain.project(unit))


@pytest.mark.parametrize("name", PUBLISHED)
def test_published_values(name):
    problem, published = hedgerow.problem(name), PUBLISHED[name]
    np.testing.assert_array_equal(problem.space().bounds, published["bounds"])
    np.testing.assert_allclose(problem.evaluate(published["x"]), published["y"], rtol=1e-9)


@pytest.mark.parametrize(
    ("name", "theirs", "arguments"),
    [
        ("zdt1", "ZDT1", {"dim": 5}),
        ("zdt2", "ZDT2", {"dim": 9}),
        ("dtlz1", "DTLZ1", {"dim": 8, "num_objectives": 3}),
        ("dtlz2", "DTLZ2", {"dim": 6, "num_objectives": 3}),
        ("dtlz3", "DTLZ3", {"dim": 4, "num_objectives": 2}),
        ("dtlz5", "DTLZ5", {"dim": 6, "num_objectives": 3}),
        ("dtlz7", "DTLZ7", {"dim": 6, "num_objectives": 3}),
        ("branin-currin", "BraninCurrin", {}),
        ("welded-beam", "WeldedBeam", {}),
        ("vehicle-crash", "VehicleSafety", {}),
        ("car-side", "CarSideImpact", {}),
        ("hartmann6", "Hartmann", {"dim": 6}),
        ("ackley", "Ackley", {"dim": 10}),
        ("griewank", "Griewank", {"dim": 10}),
    ],
)
def test_agrees_with_botorch(name, theirs, arguments):
    problem, oracle = hedgerow.problem(name), getattr(test_functions, theirs)(**arguments)
    x = sample(problem, 200)
    np.testing.assert_allclose(problem.space().bounds, oracle.bounds)
    expected = oracle.evaluate_true(torch.from_numpy(x)).reshape(len(x), -1)
    tolerance = 1e-7 if name == "hartmann6" else 1e-9  # BoTorch rounds that one's constants to float32
    np.testing.assert_allclose(problem.evaluate(x), expected, rtol=tolerance, atol=1e-12)
    if hasattr(oracle, "ref_point") and name != "car-side":
        np.testing.assert_allclose(problem.space().reference, oracle.ref_point)


def test_dtlz4_keeps_its_exponent():
    x = sample(hedgerow.problem("dtlz4"), 50)
    raised = np.hstack([x[:, :2] ** 100, x[:, 2:]])
    np.testing.assert_allclose(hedgerow.problem("dtlz4").evaluate(x), hedgerow.problem("dtlz2").evaluate(raised))


@pytest.mark.parametrize("name", ["speed-reducer", "car-side"])
def test_one_objective_fewer_drops_the_violation(name):
    full = hedgerow.problem(name)
    fewer, x = hedgerow.problem(name, n_objectives=len(full.space().objectives) - 1), sample(full, 9)
    np.testing.assert_array_equal(fewer.evaluate(x), full.evaluate(x)[:, :-1])
    assert fewer.space().reference == full.space().reference[:-1]


@pytest.mark.parametrize("name", QUICK)
@settings(max_examples=4, deadline=None, derandomize=True)
@given(seed=st.integers(0, 2**32), n=st.integers(1, 21))
def test_a_row_has_the_same_bits_in_any_batch(name, seed, n):
    problem = hedgerow.problem(name)
    x = sample(problem, n, seed)
    values = problem.evaluate(x)
    assert values.shape == (n, len(problem.space().objectives))
    assert np.isfinite(values).all()
    np.testing.assert_array_equal(values, np.vstack([problem.evaluate(row[None]) for row in x]))
    np.testing.assert_array_equal(values, problem.evaluate(np.asfortranarray(x)[::-1])[::-1])
    np.testing.assert_array_equal(x, sample(problem, n, seed))


@pytest.mark.parametrize("name", NAMES)
def test_contract(name):
    problem = hedgerow.problem(name)
    d, m = len(problem.space().variables), len(problem.space().objectives)
    assert problem.is_cheap() and problem.noise_free()
    assert hedgerow.Problem.model_validate(json.loads(json.dumps(problem.spec()))) == problem
    assert problem.evaluate(np.empty((0, d))).shape == (0, m)
    for shape in [(d,), (3, d + 1), (2, 3, d)]:
        with pytest.raises(hedgerow.InputError, match=f"n × {d} array"):
            problem.evaluate(np.zeros(shape))


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("dtlz2", {"n_variables": 3, "n_objectives": 4}, "at least 4 variables"),
        ("dtlz2", {"reference": [1, 2]}, "one value per objective"),
        ("zdt1", {"reference": []}, "one value per objective"),
        ("zdt1", {"n_objectives": 3}, "unknown key"),
        ("car-side", {"n_objectives": 2}, "greater than or equal to 3"),
        ("push8", {"targets": [[0, 0]]}, "per disc"),
        ("bbob", {"function": 25}, "less than or equal to 24"),
    ],
)
def test_bad_options(name, options, message):
    with pytest.raises(ValueError, match=message):
        hedgerow.problem(name, **options)


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("wang-freitas", [0.9]),
        ("branin", [np.pi, 2.275]),
        ("cosines", [0.3125] * 2),
        ("goldstein-price", [0, -1]),
        ("six-hump-camel", [0.0898, -0.7126]),
        ("hartmann6", [0.20169, 0.150011, 0.476874, 0.275332, 0.311652, 0.6573]),
        ("gsobol", [0.5] * 10),
        ("ackley", [0] * 10),
        ("griewank", [0] * 10),
    ],
)
def test_the_optimum_is_exact(name, start):
    problem = hedgerow.problem(name)
    options = {"xatol": 1e-9, "fatol": 1e-15, "maxfev": 1500 if len(start) < 10 else 50}
    found = minimize(lambda x: problem.evaluate([x]).item(), start, method="Nelder-Mead", options=options)
    assert found.fun == pytest.approx(problem.best_front().item(), abs=1e-12, rel=0)
    assert problem.evaluate(sample(problem, 5000)).min() >= problem.best_front().item()


@pytest.mark.parametrize(("function", "optimum"), [(6, 35.9), (10, -54.94), (20, -546.5)])
def test_bbob_optima(function, optimum):
    problem = hedgerow.problem("bbob", function=function)
    assert problem.best_front().item() == pytest.approx(optimum)
    assert problem.evaluate(sample(problem, 100)).min() > optimum
    assert hedgerow.problem("bbob", function=function, instance=2).best_front().item() != pytest.approx(optimum)


def test_push_matches_the_code_of_de_ath_et_al():
    x, targets = [0.5, 0.7, 0.2, 0.3, 0.3, 0.1, 0.5, 0.6], [[3.5, 4], [-2, 1.5]]
    assert hedgerow.problem("push4", targets=targets[:1]).evaluate([x[:4]]).item() == pytest.approx(9.073346, abs=1e-5)
    assert hedgerow.problem("push8", targets=targets).evaluate([x]).item() == pytest.approx(24.157193, abs=1e-5)


def test_a_hand_that_starts_on_its_disc():
    assert np.isfinite(hedgerow.problem("push4").evaluate([[0.5, 0.5, 0.5, 0.5]])).all()


def test_push_targets_are_a_latin_hypercube_over_seeds():
    problem = hedgerow.problem("push8")
    targets = np.array([problem.for_seed(seed).targets for seed in range(60)])
    assert min(pdist(pair).item() for pair in targets) >= 1.1
    slices = np.sort(((targets.reshape(2, 30, 4) + 5) * 3).astype(int), axis=1)
    assert (slices == np.arange(30)[:, None]).all()
    x = sample(problem, 1)
    assert problem.evaluate(x) == problem.for_seed(0).evaluate(x) != problem.for_seed(30).evaluate(x)
    assert problem.for_seed(1).for_seed(2) == problem.for_seed(1)  # given targets stay


def test_svm():
    """A huge gamma always predicts the larger class: 285 of 455 training rows and 72 of 114 test rows."""
    values, metrics = hedgerow.problem("svm-wdbc").measure([[500, 500], [5, 0.02]])
    assert (values[0, 0], metrics["test_accuracy"][0]) == pytest.approx((170 / 455, 72 / 114))
    assert values[1, 0] < 0.04
    assert metrics["test_accuracy"][1] > 0.96


def test_no_built_in_loads_torch():
    script = f"""
import sys, hedgerow
for name in {NAMES}:
    problem = hedgerow.problem(name)
    problem.prepare()
    problem.measure(problem.space().bounds[:1]), problem.best_front(), problem.best_hypervolume()
import hedgerow_problems.adapters.botorch, hedgerow_problems.adapters.pymoo, hedgerow_problems.function
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)
