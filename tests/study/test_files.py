import json
from pathlib import Path

import jsonschema
import pytest
from ruamel.yaml import YAML
from support import SMALL, write

from hedgerow import InputError
from hedgerow.cli.catalogue import schema_text
from hedgerow.cli.main import main
from hedgerow.study.bundled import bundled
from hedgerow.study.study import Study

CLEAN = """\
problems: [zdt2]
strategies:
  - {use: qhax-ucb, beta: 0.001}
batch_sizes: [3]
seeds: 2
initial: 20
budget: 30
noise: 0.01
"""


def run_ids(source):
    return [cell.run_id for cell in Study(source).manifest({}).cells()]


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("0.001", "1e-3").encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        ("description:\n" + CLEAN).encode(),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("qhax-ucb", "QHAX-UCB").replace("zdt2", "ZDT2").encode(),
        CLEAN.replace("qhax-ucb", "qhax_ucb").encode(),
        CLEAN.replace("[zdt2]", "zdt2").replace("[3]", "3").encode(),
        CLEAN.replace("seeds: 2", "seeds: [0, 1]").replace("initial: 20", "initial: 2d + 2").encode(),
        CLEAN.replace("0.01\n", "1 %\n").replace("30", "'30'").replace("seeds: 2", "seeds: 2.0").encode(),
        ("# naïve\n---\n" + CLEAN + "\n\n...\n").encode(),
        json.dumps(YAML(typ="safe").load(CLEAN)).encode(),
    ],
)
def test_ordinary_ways_to_save_a_study_give_the_same_runs(tmp_path, saved):
    (tmp_path / "saved.yaml").write_bytes(saved)
    assert run_ids(tmp_path / "saved.yaml") == run_ids(write(tmp_path / "clean.yaml", CLEAN))


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("batch_sizes", "bacth_sizes", ["s.yaml:4", "bacth_sizes", "did you mean 'batch_sizes'"]),
        ("noise: 0.01", "seeds: 3", ["s.yaml:8", 'duplicate key "seeds"']),
        ("seeds: 2", "seeds: -1", ["s.yaml:5", "seeds", "a count from 1"]),
        ("seeds: 2", "seeds: true", ["s.yaml:5", "a count from 1"]),
        ("seeds: 2", "seeds: [1, 1]", ["s.yaml:5", "1 is listed twice"]),
        ("beta: 0.001", "betta: 1", ["s.yaml:3", "strategies[0].betta", "did you mean 'beta'"]),
        ("beta: 0.001", "timout: 1", ["s.yaml:3", "did you mean 'timeout'"]),
        ("0.001", "-1", ["s.yaml:3", "strategies[0].beta", "greater than or equal to 0"]),
        ("0.001", ".nan", ["s.yaml:3", "finite"]),
        ("qhax-ucb", "qhax-ubc", ["s.yaml:3", "did you mean 'qhax-ucb'"]),
        ("qhax-ucb", "missing.py:Idea", ["s.yaml:3", "cannot read the plugin"]),
        ("0.01\n", "0,01\n", ["s.yaml:8", "noise", "'0,01'"]),
        ("seeds: 2", "seeds:\N{NO-BREAK SPACE}2", ["line 5 holds a no-break space"]),
        ("  - {", "\t- {", ["s.yaml:3", "tab"]),
        ("budget: 30", "budget: 10", ["s.yaml:1", "`budget` (10) counts all evaluations"]),
        ("budget: 30\n", "", ["no `budget`"]),
        ("budget: 30", "budget: 1000000", ["the limit is 100,000"]),
        ("seeds: 2", "seeds: 99999999999", ["s.yaml:5", "1,000,000"]),
        ("[3]\nseeds: 2", "[1, 2]\nseeds: 600000", ["1,200,000 runs"]),
        ("[zdt2]", "[]", ["s.yaml:1", "problems", "at least 1"]),
        ("noise: 0.01", "baseline: sobol", ["s.yaml:8", "no strategy labelled 'sobol'"]),
        ("[zdt2]", "[{use: dtlz2, n_objectives: 8, n_variables: 9}]", ["declines", "at most 6 objectives"]),
        ("[zdt2]", "[{use: zdt2, label: a}, {use: zdt1, label: a}]", ["problems[1]", "also called 'a'"]),
        (
            "[zdt2]",
            "\n  - use: function\n    call: math:sin\n    objectives: {f: min}\n    variables:\n      w: [2, 2]",
            ["s.yaml:6", "problems[0].variables.w", "low < high"],
        ),
        (CLEAN, "", ["key: value"]),
        (CLEAN, "a: &a [*a]", ["alias"]),
        (CLEAN, "a0: &a0 [1]\n" + "".join(f"a{k + 1}: &a{k + 1} [*a{k}, *a{k}]\n" for k in range(40)), ["aliases"]),
        pytest.param(CLEAN, "#" * 2_000_000, ["limit"], id="huge"),
    ],
)
def test_a_bad_study_exits_2_before_anything_starts(tmp_path, capsys, old, new, expected):
    path = write(tmp_path / "s.yaml", CLEAN.replace(old, new))
    assert main(["run", str(path), "--store", str(tmp_path / "store"), "--workers", "0"]) == 2
    message = capsys.readouterr().err
    assert all(part in message for part in expected), message
    assert not (tmp_path / "store").exists()


def test_a_missing_optional_package_names_its_extra(monkeypatch):
    monkeypatch.setitem(__import__("sys").modules, "optuna", None)
    with pytest.raises(InputError, match=r"`optuna` extra"):
        Study(SMALL | {"strategies": [{"use": "mo-hedge", "members": ["random", "optuna"]}]})


def test_sweeps_overrides_and_labels():
    study = Study(
        SMALL
        | {
            "problems": [{"use": "zdt2", "sweep": {"noise": [0, 0.1]}}, {"use": "zdt1", "budget": "3d"}],
            "strategies": ["qhax-ucb", {"use": "qhax-ucb", "sweep": {"beta": [1, 2]}}, {"use": "sobol", "label": 7}],
        }
    ).manifest({})
    assert [(each.label, each.noise, each.budget) for each in study.problems] == [
        ("zdt2(noise=0)", 0, 12),
        ("zdt2(noise=0.1)", 0.1, 12),
        ("zdt1", 0, 15),
    ]
    assert [each.label for each in study.strategies] == ["qhax-ucb", "qhax-ucb(beta=1)", "7"]  # β = 2 is the default


def test_defaults_reach_members_but_yield_to_their_own():
    members = ["qhax-ucb", {"use": "qhax-ei", "surrogate": "gp"}]
    study = Study(SMALL | {"strategies": [{"use": "mo-hedge", "members": members}], "surrogate": "botorch"})
    [hedge] = study.manifest({}).strategies
    assert [member["surrogate"]["use"] for member in hedge.spec["members"]] == ["botorch", "gp"]


def test_resources_and_timeouts_change_no_run_id():
    entry = {"use": "sobol", "resources": {"cpus": 2, "memory": "1GB"}, "timeout": 5}
    assert run_ids(SMALL | {"strategies": [entry]}) == run_ids(SMALL)


@pytest.fixture(scope="module")
def validator():
    return jsonschema.Draft7Validator(json.loads(schema_text()))


@pytest.mark.parametrize("name", bundled())
def test_bundled_studies_resolve_and_fit_the_schema(name, validator):
    assert next(Study(name).manifest({}).cells())
    validator.validate(YAML(typ="safe").load(Path(bundled()[name])))


@pytest.mark.parametrize("keys", [{"sedes": 1}, {"strategies": ["qhax"]}, {"strategies": [{"use": "sobol", "a": 1}]}])
def test_the_schema_refuses_misspellings(keys, validator):
    assert validator.is_valid(SMALL)
    assert not validator.is_valid(SMALL | keys)
