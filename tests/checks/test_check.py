import json
from importlib.metadata import EntryPoint

import pytest
from rig import BUILT_IN, brief
from support import SMALL, run, write

import hedgerow
from hedgerow.checks.conformance import findings
from hedgerow.cli.main import main
from hedgerow.plugins import registry

FAULTY = """
    import os
    import hedgerow
    import numpy as np
    from pydantic import field_validator

    def uniform(context):
        return context.rng.random((context.q, context.n_variables))

    class Outside(hedgerow.Strategy):
        def propose(self, context):
            return 2 + uniform(context)

    class Twins(hedgerow.Strategy):
        def propose(self, context):
            return uniform(context)[[0, 0]]

    class Unseeded(hedgerow.Strategy):
        def propose(self, context):
            return np.random.default_rng().random((context.q, context.n_variables))

    CALLS = []

    class Forgetful(hedgerow.Strategy):
        def propose(self, context):
            CALLS.append(1)
            return uniform(context) / len(CALLS)

    class Scaling(hedgerow.Strategy):
        def propose(self, context):
            return uniform(context) * min(1, 1 / float(np.ptp(context.y[:, 0])))

    class Metric(hedgerow.Strategy):
        def propose(self, context):
            return uniform(context) / (1 + np.ptp(context.y[:, 0]))

    class Deaf(hedgerow.Strategy):
        def propose(self, context):
            return np.random.default_rng(len(context.x)).random((context.q, context.n_variables))

    class Hasty(hedgerow.Strategy):
        supports = frozenset({"constraints"})

        def propose(self, context):
            return (context.x[context.feasible][0] + uniform(context)) / 2

    class Boxed(hedgerow.Strategy):
        def propose(self, context):
            return uniform(context) * min(1, 1 / float(np.ptp(context.bounds, axis=0).min()))

    class Silent(hedgerow.Problem):
        def space(self):
            return hedgerow.Space(variables={"a": [0, 1]}, objectives={"f": "minimize"}, constraints=["stress <= 1"])

        def evaluate(self, x):
            return x

    class Drifting(hedgerow.Strategy):
        size: int = 1

        @field_validator("size")
        def double(cls, size):
            return 2 * size

        def propose(self, context):
            return uniform(context)

    class Centred(hedgerow.Problem):
        def space(self):
            return hedgerow.Space.box([0], [1], 1)

        def evaluate(self, x):
            return x - x.mean()

        def is_cheap(self):
            return True
"""


def test_each_fault_is_found_and_explained(tmp_path, capsys):
    assert main(["check", str(write(tmp_path / "faulty.py", FAULTY))]) == 1
    output = capsys.readouterr().out
    failed = [line.removeprefix("FAILED  faulty.py:") for line in output.splitlines() if line.startswith("FAILED")]
    assert sorted(failed) == [
        "Boxed: mixed variables under a linear constraint",
        "Boxed: the rows of a table",
        "Centred: a point's values do not depend on its batch",
        "Deaf: no pending point is proposed again",
        "Drifting: options survive saving",
        "Forgetful: the same points after a resume",
        "Hasty: no feasible point yet",
        "Metric: the same points in other units",
        "Outside: q distinct points in bounds",
        "Scaling: a constant objective",
        "Scaling: ten identical rows",
        "Silent: values of the right shape",
        "Twins: q distinct points in bounds",
        "Unseeded: the same points after a resume",
        "Unseeded: the same points in another process",
    ]
    assert output.count("Fix: ") == len(failed)
    with pytest.raises(AssertionError, match="unit cube"):
        hedgerow.check(f"{tmp_path}/faulty.py:Outside")


def test_every_built_in_passes():
    needed = {
        "mo-hedge": {"members": ["qhax-ei", "sobol"]},
        "catalyst": {"criterion": "ehvi"},
        "pymoo": {"algorithm": "pymoo.algorithms.moo.sms:SMSEMOA"},
    }
    strategies = [brief(name) | needed.get(name, {}) for name in BUILT_IN]
    adapters = {"function", "pymoo", "botorch", "table"}
    needed = {"moved": {"problem": "zdt1", "angle": 30}}
    problems = [
        {"use": entry.name, **needed.get(entry.name, {})}
        for entry in registry.registered("problem")
        if entry.name not in adapters
    ]
    found = list(findings(strategies + problems))
    assert [each for each in found if each.fault] == []
    assert len(found) >= 12 * len(strategies) + 4 * len(problems)


def test_new_files_work_and_overwrite_nothing(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for kind, name in (("strategy", "MyIdea"), ("problem", "my-problem"), ("study", "first")):
        assert main(["new", kind, name]) == 0
        assert main(["new", kind, name]) == 2
    assert main(["new", "strategy", "1; rm"]) == 2
    assert main(["check", "my_idea.py", "my_problem.py:MyProblem"]) == 0
    write(study := tmp_path / "first.yaml", study.read_text().replace("# - my", "- my"))
    assert main(["run", "first.yaml", "--workers", "0", "--seeds", "1", "--problems", "my_problem.py:MyProblem"]) == 0
    assert "4 of 4 runs done" in capsys.readouterr().out
    assert (tmp_path / "results/first/report/report.html").exists()
    assert "strategies" in json.loads((tmp_path / "study.schema.json").read_text())["properties"]


def test_a_file_stands_for_its_functions_too(tmp_path, capsys):
    (tmp_path / "mine.py").write_text("def helper(x): pass\ndef idea(context): raise KeyError\n")
    assert main(["check", str(tmp_path / "mine.py")]) == 1
    assert "helper" not in (output := capsys.readouterr().out) and "KeyError" in output


def test_a_broken_installed_plugin_disturbs_no_other(tmp_path, monkeypatch, capsys):
    entries = [*registry._entry_points(), EntryPoint("broken", "no_such_module:Idea", "hedgerow.strategies")]
    monkeypatch.setattr(registry, "_entry_points", lambda: entries)
    assert main(["list"]) == 0
    output = capsys.readouterr().out
    assert output.count("BROKEN") == 1
    assert "qhax-ucb" in output
    assert len(run(tmp_path).runs) == 2
    with pytest.raises(hedgerow.InputError, match="No module named 'no_such_module'"):
        hedgerow.run(SMALL | {"strategies": ["broken"]}, tmp_path)
