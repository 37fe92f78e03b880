import pickle

import numpy as np
import pytest
from pydantic import ValidationError
from ruamel.yaml import YAML

from hedgerow import InputError, Space
from hedgerow.contracts.part import explain
from hedgerow.plugins.identity import identity

SINK = {
    "width": [0.1, 2],
    "flow": {"low": 1e-4, "high": 1e-1, "log": True},
    "fins": {"low": 4, "high": 20, "step": 1},
    "gauge": {"values": [1.2, 0.5, 0.8]},
    "metal": {"choices": ["steel", "copper"]},
    "volts": {"values": [12]},
}
OBJECTIVES = {"mass": "minimize", "cooling": "maximize"}


def space(variables=SINK, **keys):
    return Space(variables=variables, objectives=OBJECTIVES, **keys)


def fault(**keys):
    with pytest.raises(ValidationError) as raised:
        space(**keys)
    return explain(raised.value)


def test_a_plain_space_is_stored_and_identified_as_pairs():
    plain = space({"a": [0, 1], "b": {"low": 2, "high": "1e1"}})
    assert plain.model_dump() == {"variables": {"a": (0, 1), "b": (2, 10)}, "objectives": OBJECTIVES, "reference": None}
    assert repr(identity(plain.variables)) == "[['a', [0.0, 1.0]], ['b', [2.0, 10.0]]]"


def test_a_space_survives_json_pickling_and_copying():
    whole = space(constraints=["width + 0.1 * fins <= 3", "stress <= 250"], reference={"mass": 40})
    before = identity(whole)
    assert whole.domain.n_variables == 6
    assert identity(whole) == before
    assert Space.model_validate_json(whole.model_dump_json()) == pickle.loads(pickle.dumps(whole)) == whole
    assert whole.model_copy(update={"constraints": []}).outcomes == ()


def test_points_have_the_users_types():
    native = space().to_native(np.array([[1, 1 / 3, 0.26, 0.4, 0.9, 0.1]]))
    point = space().named(native[0])
    assert point == {"width": 2, "flow": pytest.approx(1e-3), "fins": 8, "gauge": 0.8, "metal": "copper", "volts": 12}
    assert [type(value) for value in point.values()] == [float, float, int, float, str, int]
    assert space().frame(native).to_dict("records") == [point]
    assert [space().variables[name].number(value) for name, value in point.items()] == native[0].tolist()


@pytest.mark.parametrize(
    ("low", "high", "step", "typed"),
    [
        (0, 0.7, 0.1, "0.0 0.1 0.2 0.3 0.4 0.5 0.6 0.7"),
        (-0.3, 0.35, 0.15, "-0.3 -0.15 0.0 0.15 0.3"),
        (1e-9, 3e-9, 1e-9, "1e-09 2e-09 3e-09"),
        (1, 10, 4, "1 5 9"),
    ],
)
def test_steps_are_exact(low, high, step, typed):
    stepped = space({"a": {"low": low, "high": high, "step": step}})
    assert " ".join(str(stepped.named(row)["a"]) for row in stepped.to_native(stepped.domain.listed)) == typed


def test_earlier_rows_outside_the_bounds_keep_their_place():
    unit = space().to_unit(np.array([[3.9, 1, 2, 0.85, 1, 12], [0.1, 1e-4, 4, 0.5, 0, 24]]))
    assert unit == pytest.approx(np.array([[2, 4 / 3, -0.125, 0.5, 0.75, 0.5], [0, 0, 0, 0, 0.25, 1.5]]))


def test_yaml_is_read_as_meant():
    text = "{base: {choices: [None, no, 1e-4, 2, '007', true]}, rate: {low: 1e-4, high: '1e-1', log: true}}"
    read = space(YAML(typ="safe", pure=True).load(text))
    assert repr([read.named([k, 0.01])["base"] for k in range(6)]) == "['None', 'no', 0.0001, 2, '007', True]"
    assert read.frame([[0, 0.01]]).base.tolist() == ["None"]
    told = [" none", "NO", "1e-4", np.float64(2), "007", np.True_]
    assert [read.variables["base"].number(value) for value in told] == [0, 1, 2, 3, 4, 5]


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [("metal", "coper", "did you mean 'copper'"), ("metal", np.nan, "missing"), ("flow", 0, "above 0")],
)
def test_a_value_that_cannot_be_placed_is_refused(name, value, words):
    with pytest.raises(InputError, match=words):
        space().variables[name].number(value)


@pytest.mark.parametrize(
    ("written", "words"),
    [
        (3, "{values: [3]}"),
        ([2, 2], "{values: [2]}"),
        ([2, 1], "low < high"),
        ([1, 2, 3], "{values: [...]}"),
        (["steel", "copper"], "{choices: [...]}"),
        ([0, float("inf")], "finite"),
        ({"low": 0}, "`high` is missing"),
        ({"low": 0, "hihg": 1}, "did you mean 'high'"),
        ({"low": 0, "high": 1, "log": True}, "above 0"),
        ({"low": 1, "high": 2, "log": "no"}, "true or false"),
        ({"low": 0, "high": 1, "step": 2}, "`step` must lie between"),
        ({"low": 0, "high": 1, "step": 0}, "`step` must lie between"),
        ({"values": []}, "at least one"),
        ({"values": [1, 1.0]}, "twice"),
        ({"values": [1, "thick"]}, "{choices: [...]}"),
        ({"choices": "steel"}, "square brackets"),
        ({"choices": [1, "1"]}, "twice"),
        ({"choices": [["a"]]}, "quotes"),
        ({"choices": ["a"], "log": True}, "does not go with"),
    ],
)
def test_a_malformed_variable_names_its_place_and_the_fix(written, words):
    place, message = fault(variables={"a": written})
    assert place == ["variables", "a"]
    assert words in message


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("width * fins <= 3", "must be linear"),
        ("sqrt(stress) <= 3", "must be linear"),
        ("width ** 2 <= 3", "must be linear"),
        ("__import__('os').getpid() <= 1", "must be linear"),
        ("width < 3", "<=, >= or =="),
        ("width + fins", "expected <=, >= or =="),
        ("width <=", "at the end"),
        ("2 width <= 3", "'2 * a'"),
        ("stress <= 250 MPa", "leave units out"),
        ("width <= 1,5", "with a point"),
        ("widht + fins <= 3", "did you mean 'width'"),
        ("stress + width <= 3", "do not mix"),
        ("stress == 3", "give a range"),
        ("metal <= 1", "has choices"),
        ("width - width <= 1", "limits nothing"),
        ("width / 0 <= 1", "divides by zero"),
        ("width <= 1e999", "too large"),
        ("(" * 2000, "too deeply"),
    ],
    ids=lambda text: text[:30],
)
def test_a_malformed_constraint_names_its_place_and_the_fix(text, words):
    place, message = fault(constraints=["stress <= 250", text])
    assert place == ["constraints", 1]
    assert words in message


@pytest.mark.parametrize(
    "constraints",
    [["width >= 3"], ["2 * fins == 9"], ["width + fins <= 5", "fins >= 4.5"], ["volts <= 5"], ["fins + flow == 7.5"]],
)
def test_an_empty_region_is_refused(constraints):
    place, message = fault(constraints=constraints)
    assert place == ["constraints"]
    assert "no point" in message


def test_names_may_hold_spaces_brackets_and_signs():
    names = ["flow (l/min)", "flow", "Pd-cat [%]", "2nd"]
    texts = ["flow (l/min) + 2*(flow - Pd-cat [%])/4 ≤ 2nd", "flow rate (l/s) <= 1", "`a+b` >= -g[0]"]
    named = space({name: [0, 1] for name in names}, constraints=texts)
    x = np.random.default_rng(0).random((200, 4))
    assert (named.domain.contains(x) == (x[:, 0] + (x[:, 1] - x[:, 2]) / 2 <= x[:, 3])).all()
    assert named.outcomes == ("flow rate (l/s)", "g[0]", "a+b")


def test_violations_are_in_the_users_units_and_directions():
    limited = space(constraints=["10 <= stress <= 250", "width <= 1", "cooling >= 2 * mass", "noise <= 40"])
    assert (limited.outcomes, limited.n_constraints) == (("stress", "noise"), 4)
    violations = limited.violations(np.array([[3.0, 10]]), np.array([[260, np.nan]]))
    np.testing.assert_array_equal(violations, [[-250, 10, -4, np.nan]])
    assert space().violations(np.ones((3, 2)), np.empty((3, 0))).shape == (3, 0)


def test_a_reference_may_be_named_and_partly_open():
    assert space(reference={"cooling": 5, "mass": 40}) == space(reference=[40, 5])
    np.testing.assert_array_equal(space(reference={"cooling": 5}).minimized_reference, [np.nan, -5])
    assert space(reference=[None, None]).reference is None
    assert "did you mean 'mass'" in fault(reference={"mas": 1})[1]
    assert "needs 2 values" in fault(reference=[1])[1]
