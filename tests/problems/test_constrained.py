"""Constrained problems have the values, the feasible regions and the fronts that other libraries give them."""

import json
from pathlib import Path

import moocore
import numpy as np
import pytest
import torch
from botorch.test_functions import multi_objective
from pymoo.problems import get_problem

import hedgerow

CRE = json.loads((Path(__file__).parent / "cre_values.json").read_text())["problems"]


def measured(problem, x):
    values, outcomes = problem.measure(x)
    np.testing.assert_array_equal(values, problem.evaluate(x))
    space = problem.space()
    return values, space.violations(values, np.column_stack([outcomes[name] for name in space.outcomes]))


def sample(problem, n=2000):
    space = problem.space()
    return space.to_native(space.domain.sample(n, np.random.default_rng(0)))


@pytest.mark.parametrize(
    ("name", "theirs", "size"),
    [
        ("bnh", "BNH", None),
        ("constr", "CONSTR", None),
        ("constrained-branin-currin", "ConstrainedBraninCurrin", None),
        ("constrained-welded-beam", "WeldedBeam", None),
        ("disc-brake", "DiscBrake", None),
        ("osy", "OSY", None),
        ("c2dtlz2", "C2DTLZ2", 4),
        ("c2dtlz2", "C2DTLZ2", 12),
        ("mw7", "MW7", 4),
        ("mw7", "MW7", 9),
    ],
)
def test_agrees_with_botorch(name, theirs, size):
    problem = hedgerow.problem(name, **{"n_variables": size} if size else {})
    oracle = getattr(multi_objective, theirs)(**{"dim": size} if size else {})
    x = sample(problem)
    values, violations = measured(problem, x)
    sign = 1 if theirs == "WeldedBeam" else -1  # BoTorch has that one's signs inverted
    np.testing.assert_allclose(problem.space().bounds, oracle.bounds)
    np.testing.assert_allclose(values, oracle.evaluate_true(torch.tensor(x)), rtol=1e-9)
    np.testing.assert_allclose(violations, sign * oracle.evaluate_slack_true(torch.tensor(x)), rtol=1e-9, atol=1e-11)
    assert name == "bnh" or problem.space().reference == tuple(oracle.ref_point.tolist())


@pytest.mark.parametrize("name", ["bnh", "osy", "srn", "tnk", "mw7"])
def test_agrees_with_pymoo(name):
    """It scales some constraints, so only their signs compare."""
    problem, oracle = hedgerow.problem(name), get_problem(name, **{"n_var": 4} if name == "mw7" else {})
    x = sample(problem)
    (values, violations), (expected, excess) = measured(problem, x), oracle.evaluate(x)
    np.testing.assert_allclose(problem.space().bounds, oracle.bounds(), atol=1e-20)
    np.testing.assert_allclose(values, expected, rtol=1e-9)
    np.testing.assert_array_equal(violations <= 0, excess <= 0)


@pytest.mark.parametrize("name", CRE)
def test_cre_agrees_with_bocode(name):
    problem, expected = hedgerow.problem(name), CRE[name]
    values, violations = measured(problem, expected["x"])
    np.testing.assert_array_equal(problem.space().bounds, expected["bounds"])
    np.testing.assert_allclose(values, expected["y"], rtol=1e-9)
    np.testing.assert_allclose(violations, expected["g"], rtol=1e-9)
    assert list(problem.space().domain.discrete) == {"cre24": [2], "cre25": [0, 1, 2, 3]}.get(name, [])


def test_the_gear_trains_front_against_all_its_points():
    problem = hedgerow.problem("cre25")
    pairs = np.column_stack(np.triu_indices(49)) + 12  # the order within a pair of gears changes nothing
    values, violations = measured(problem, np.hstack([pairs.repeat(len(pairs), 0), np.tile(pairs, (len(pairs), 1))]))
    front = moocore.filter_dominated(values[violations[:, 0] <= 0])
    np.testing.assert_array_equal(np.unique(front, axis=0), np.unique(problem.best_front(), axis=0))


@pytest.mark.parametrize(("name", "stated"), [("constrained-branin-currin", 608.400), ("c2dtlz2", 0.39964)])
def test_botorchs_best_hypervolumes_are_beaten(name, stated):
    assert stated * 1.001 < hedgerow.problem(name).best_hypervolume() < stated * 1.003


def test_osy_against_its_known_optima():
    """The five pieces of Deb's table: x4 = x6 = 0 on all."""
    t = np.linspace(0, 1, 20_000)
    pieces = [
        (5, 1, 1 + 4 * t, 5),
        (5, 1, 1 + 4 * t, 1),
        (4 + t, (2 + t) / 3, 1, 1),
        (0, 2, 1 + 4 * t, 1),
        (t, 2 - t, 1, 1),
    ]
    x = np.vstack([np.column_stack(np.broadcast_arrays(a, b, c, 0, e, 0)) for a, b, c, e in pieces])
    problem = hedgerow.problem("osy")
    values, violations = measured(problem, x)
    assert violations.max() < 1e-12
    assert problem.best_hypervolume() == pytest.approx(moocore.hypervolume(values, ref=[-75, 75]), rel=5e-5)


@pytest.mark.parametrize("name", ["c2dtlz2", "mw7"])
def test_a_front_does_not_depend_on_the_size(name):
    small, large = hedgerow.problem(name, n_variables=2), hedgerow.problem(name, n_variables=30)
    np.testing.assert_array_equal(small.best_front(), large.best_front())
    values, violations = measured(small, sample(small, 200_000))
    found = moocore.hypervolume(values[(violations <= 0).all(axis=1)], ref=small.space().reference)
    assert 0.99 < found / large.best_hypervolume() < 1
