"""A built-in whose proposals change must get new run ids, or stores would pass its old runs off as current.

After raising its `version`, or NUMERICS_VERSION, record again: python tests/strategies/test_trajectories.py
"""

import json
import tempfile
from pathlib import Path

import numpy as np
import pytest

import hedgerow
from hedgerow.plugins import registry

RECORD = Path(__file__).with_name("trajectories.json")
SINGLE = {"moee", "pi", "ei", "lcb", "mgfi", "eps-rs", "eps-pf", "sawei", "mace", "kg", "jes"}
ADAPTERS = {"optuna", "pymoo"}  # their libraries decide
BUILT_IN = [each.name for each in registry.registered("strategy") if each.name not in ADAPTERS]
# Short searches, so that another processor's rounding does not grow into another path.
BRIEF = {"iterations": 3, "raw_samples": 32, "generations": 1, "fantasies": 4, "optima": 4, "fronts": 2}
OWN = {"mo-hedge": {"members": ["qhax-ucb", "random"]}, "mo-hedge-2": {"members": ["qhax-ucb", "qhax-ei"]}}


def trajectory(name, store):
    fields = registry.find("strategy", name).model_fields
    study = {
        "problems": "branin" if name in SINGLE else "branin-currin",
        "strategies": {"use": name} | {key: BRIEF[key] for key in BRIEF.keys() & fields} | OWN.get(name, {}),
        "search": {"use": "nsga2", "population": 20, "generations": 4},
    }
    protocol = {"seeds": 1, "initial": 10, "budget": 12, "noise": 0.01}
    results = hedgerow.run(study | protocol, store, workers=0, progress=False)
    return {
        "run_id": results.runs.run_id[0],
        "x": np.concatenate(results.evaluations.x[10:].tolist()).round(4).tolist(),
    }


def same_points(one, other):
    return np.allclose(one["x"], other["x"], rtol=0, atol=0.01)


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_run_id_stands_for_one_trajectory(tmp_path, name):
    found, recorded = trajectory(name, tmp_path), json.loads(RECORD.read_text())[name]
    assert found["run_id"] == recorded["run_id"], "record the trajectories again"
    assert same_points(found, recorded), "its proposals changed: raise its `version`"


if __name__ == "__main__":
    before, lines = json.loads(RECORD.read_text()), []
    for name in BUILT_IN:
        with tempfile.TemporaryDirectory() as folder:
            now = trajectory(name, folder)
        if name in before and before[name]["run_id"] == now["run_id"] and not same_points(before[name], now):
            raise SystemExit(f"{name} changed; raise its `version` first")
        lines.append(f"  {json.dumps(name)}: {json.dumps(now)}")
    RECORD.write_text("{\n" + ",\n".join(lines) + "\n}\n")
