"""What release d2ae6cf wrote must keep opening, whole, and must keep its simulator's evaluations."""

import json
import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from ruamel.yaml import YAML
from support import content, function, matrix

import hedgerow
from hedgerow.plugins.identity import digest
from hedgerow.study.format1 import _Format1
from hedgerow.study.study import Study

HERE = Path(__file__).parent
STUDY = YAML(typ="safe").load(HERE / "study.yaml")


@pytest.fixture
def store(tmp_path, monkeypatch):
    shutil.copy(HERE / "released_beam.py", tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("BEAM_CALLS", str(tmp_path / "calls"))
    (tmp_path / "calls").touch()
    yield shutil.copytree(HERE / "store-format-1", tmp_path / "store")
    sys.modules.pop("released_beam", None)


def calls(store):
    return [json.loads(line) for line in (store.parent / "calls").read_text().splitlines()]


def run(store, **changes):
    return hedgerow.run(STUDY | changes, store, workers=0, progress=False, problems="beam")


def released(name):
    return pd.read_parquet(HERE / "store-format-1" / name)


@pytest.mark.parametrize("name", ["runs", "rounds", "evaluations"])
def test_the_store_opens_with_the_same_values(store, name):
    results, then = hedgerow.load(store, verify=True), released(name)
    assert results.damaged == ()
    pd.testing.assert_frame_equal(getattr(results, name)[then.columns], then, rtol=1e-12)


@pytest.mark.parametrize("comment", ["", "# added since\n"])
def test_running_its_study_again_calls_no_simulator(store, comment):
    (simulator := store.parent / "released_beam.py").write_text(simulator.read_text() + comment)
    results, then = run(store), released("runs").query("problem == 'beam'")
    assert calls(store) == []
    now = results.runs.query("problem == 'beam'")
    assert now.status.tolist() == ["done"] * 3
    assert np.allclose(now.hypervolume, then.hypervolume, rtol=1e-12)
    assert np.array_equal(matrix(results.evaluations.x[:39]), matrix(released("evaluations").x[:39]))
    before = hedgerow.revision(store)
    assert content(run(store)) == content(results)
    assert hedgerow.revision(store) == before


def test_only_cheap_runs_whose_code_is_unchanged_are_carried_over(store):
    assert run(store).runs.query("problem != 'beam'").strategy.tolist() == ["sobol"]


def test_its_runs_go_on_under_a_larger_budget(store):
    results = run(store, budget=15)
    assert results.runs.query("problem == 'beam'").evaluations.tolist() == [15] * 3
    assert len(calls(store)) <= 3 * 3  # at most the short last batch, and two more points
    assert not set(map(tuple, calls(store))) & set(map(tuple, released("evaluations").x))
    assert " + " in json.loads(results.runs.versions[0])["WarpedGp"]


def test_a_changed_study_takes_the_stored_design(store):
    problem = STUDY["problems"][0] | {"reference": [40, 0]}
    run(store, problems=[problem], strategies=["random"])
    assert len(calls(store)) == 13 - 8


def test_a_plugin_file_has_its_released_identity(tmp_path):
    """The digest is what that release gave for this file, wherever it lay."""
    (tmp_path / "sim.py").write_text("def simulate(x):\n    return x\n")
    study = {"problems": function(f"{tmp_path}/sim.py:simulate"), "strategies": "sobol", "budget": 8}
    problem = Study(study).problems["mine"].problem
    spec = dict.fromkeys(["call", "variables", "objectives", "reference", "timeout", "cheap", "vectorized"])
    assert digest(_Format1(spec, []).describe(problem)) == "73fda50d3af3b950"


def test_the_saved_optimizer_opens_whole_and_goes_on():
    saved = json.loads((HERE / "optimizer-format-1.json").read_text())
    optimizer = hedgerow.Optimizer.load(HERE / "optimizer-format-1.json")
    expected = np.hstack([saved["x"], np.array(saved["y"], dtype=float)])
    np.testing.assert_array_equal(optimizer.observations, expected)
    assert np.array_equal(optimizer.pending, optimizer.space.to_native(np.array(saved["pending"])))
    assert len(pd.concat([optimizer.pending, optimizer.ask(3)]).drop_duplicates()) == 5
    assert not [reason for reason in optimizer.fallbacks if "failed and sat out" in reason]
