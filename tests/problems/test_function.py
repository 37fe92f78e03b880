"""`use: function` reads what users' functions return, or says what is wrong."""

from collections import namedtuple

import numpy as np
import pandas as pd
import pytest

import hedgerow

X = [[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]]
EXPECTED = [[3, 2], [7, 12], [11, 30]]
Backwards = namedtuple("Backwards", "area mass")


def beam(call, **options):
    space = {"variables": {"width": [0, 9], "height": [0, 9]}, "objectives": {"mass": "min", "area": "max"}}
    return hedgerow.problem("function", call=call, **space | options)


@pytest.mark.parametrize(
    "call",
    [
        lambda x: (x.sum(), x.prod()),
        lambda x: [int(x.sum()), int(x.prod())],
        lambda x: np.array([[x.sum(), x.prod()]]),
        lambda x: {"area": x.prod(), "mass": x.sum()},
        lambda x: Backwards(x.prod(), x.sum()),
        lambda x: pd.Series({"area": x.prod(), "mass": x.sum()}),
        lambda x: pd.Series([x.sum(), x.prod()]),
    ],
)
def test_ways_to_return_values(call):
    np.testing.assert_array_equal(beam(call).evaluate(X), EXPECTED)


@pytest.mark.parametrize("n", [1, 2, 3])
@pytest.mark.parametrize(
    "call",
    [
        lambda x: np.column_stack([x.sum(axis=1), x.prod(axis=1)]),
        lambda x: {"area": x.prod(axis=1), "mass": x.sum(axis=1)},
        lambda x: pd.DataFrame({"area": x.prod(axis=1), "mass": x.sum(axis=1)}),
    ],
)
def test_vectorized(call, n):
    np.testing.assert_array_equal(beam(call, vectorized=True).evaluate(X[:n]), EXPECTED[:n])


def test_a_tuple_of_columns_is_refused_even_where_it_looks_square():
    with pytest.raises(hedgerow.InputError, match="column_stack"):
        beam(lambda x: (x.sum(axis=1), x.prod(axis=1)), vectorized=True).evaluate(X[:2])


def test_one_objective_may_be_a_scalar():
    np.testing.assert_array_equal(beam(sum, objectives={"mass": "minimize"}).evaluate(X), [[3], [7], [11]])


def test_further_keys_are_metrics():
    values, metrics = beam(lambda x: {"mass": 1, "area": 2} | ({"cracks": x[0]} if x[0] > 2 else {})).measure(X)
    np.testing.assert_array_equal(values, [[1, 2]] * 3)
    np.testing.assert_equal(metrics, {"cracks": [None, 3, 5]})


def test_one_nan_fails_every_objective():
    np.testing.assert_array_equal(beam(lambda x: np.nan if x[0] > 4 else x).evaluate(X), [*X[:2], [np.nan] * 2])


@pytest.mark.parametrize(
    ("result", "message"),
    [
        (1.0, r"\(mass, area\), but returned 1 value$"),
        ([1, 2, 3], "returned 3 values"),
        (None, "returned None"),
        ("12", "returned '12'"),
        ([1, [2, 3]], r"returned \[1, \[2, 3\]\]"),
        ([1j, 2], "returned"),
        ({"mass": 1, "aera": 2}, "no 'area'; its keys are 'mass', 'aera'"),
        ({"mass": [1, 2], "area": 2}, "a number for 'mass'"),
    ],
)
def test_wrong_results(result, message):
    with pytest.raises(hedgerow.InputError, match=message):
        beam(lambda x: result).evaluate(X)


def test_the_function_cannot_change_the_stored_inputs():
    x = np.array(X)
    beam(lambda row: np.negative(row, out=row)).evaluate(x)
    np.testing.assert_array_equal(x, X)


def test_from_a_file(tmp_path):
    (tmp_path / "beam.py").write_text("def simulate(x):\n    return x.sum(), x.prod()\n")
    problem = beam(f"{tmp_path}/beam.py:simulate", reference=[40, 0], timeout=5)
    again = hedgerow.Problem.model_validate(problem.spec())
    np.testing.assert_array_equal(again.evaluate(X), EXPECTED)
    assert (again.is_cheap(), again.evaluation_timeout()) == (False, 5)
    assert problem.name == "function(call=beam.py:simulate)"
    assert again.space().signs.tolist() == [1, -1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"reference": [1]}, "needs 2 values"),
        ({"cheap": True, "timeout": 1}, "cannot be stopped"),
        ({"variables": {"width": [2, 1]}}, "low < high"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(ValueError, match=message):
        beam(sum, **options)
