"""A built-in whose proposals change must get a new version, or stores would pass its old runs off as current.

After raising the `version` of the class that changed, record again, all strategies or those that you name:

    python tests/strategies/test_trajectories.py [NAME ...]

Each strategy plays three rounds on the same fixed data, with its state and warm starts carried on. It is never told
its own points, and its searches are short, so that another processor's rounding does not grow into another path.
"""

import json
import sys
from pathlib import Path

import numpy as np
import pytest

sys.path.insert(0, str(Path(__file__).parents[1]))  # for running this file as a script
from rig import BUILT_IN, SINGLE, brief, one_round

from hedgerow import GpModel, Space, Strategy

RECORD = Path(__file__).with_name("trajectories.json")
ADAPTERS = {"optuna", "pymoo"}  # their libraries decide
NAMES = [name for name in BUILT_IN if name not in ADAPTERS]

# Rows told, rows pending and batch size. The second fit has only its warm start; the third gets fresh starts too.
ROUNDS = [(12, 0, 3), (13, 1, 2), (18, 0, 1)]
FAILED = [4, 15]


def data(n_objectives):
    """18 noisy rows, on which the likelihood has several optima, so that it matters where a fit starts."""
    rng = np.random.default_rng(56)
    x = rng.random((18, 2))
    a, b = x.T
    y = np.column_stack([40 * (a - 0.3) ** 2 + 10 * b + 3 * np.sin(11 * b), 5 - a - b / 2 + 0.3 * np.cos(9 * a)])
    y += rng.normal(0, [0.3, 0.03], y.shape)
    y[FAILED] = np.nan
    return x, y[:, :n_objectives]


def versions(strategy):
    """Of its class, its nested parts and all their bases."""
    classes = {base for part in strategy.parts() for base in type(part).__mro__ if "version" in vars(base)}
    return ", ".join(sorted(f"{each.__name__} {each.version}" for each in classes))


def trajectory(name, carry=lambda state: state):
    strategy, (x, y) = Strategy.built(brief(name)), data(1 if name in SINGLE else 2)
    objectives = dict.fromkeys(["f1", "f2"][: y.shape[1]], "minimize")
    space = Space(variables={"a": [0, 2], "b": [-1, 4]}, objectives=objectives, reference=[25, 5.5][: y.shape[1]])
    state, points = None, []
    for round, (told, pending, q) in enumerate(ROUNDS, 1):
        known = {"x": x[:told], "y": y[:told], "pending": x[told : told + pending]}
        proposal, state, _ = one_round(strategy, **known, q=q, space=space, seed=1, round=round, state=state)
        state = carry(state)
        points += proposal.points.round(4).tolist()
    return {"versions": versions(strategy), "points": points}


def same_points(one, other):
    return np.allclose(one["points"], other["points"], rtol=0, atol=0.005)


def recorded():
    return json.loads(RECORD.read_text())


@pytest.mark.parametrize("name", NAMES)
def test_a_version_stands_for_one_trajectory(name):
    found = trajectory(name)
    assert found["versions"] == recorded()[name]["versions"], f"record again: python {Path(__file__)} {name}"
    assert same_points(found, recorded()[name]), "its proposals changed: raise the `version` of the class that changed"


@pytest.mark.parametrize("name", ["ei", "ehvi", "qhax-ucb"])
def test_a_broken_believer_is_noticed(name, monkeypatch):
    sound = trajectory(name)
    monkeypatch.setattr(GpModel, "believe", lambda self, points: self)
    assert not same_points(trajectory(name), sound)


@pytest.mark.parametrize(("name", "lost"), [("ehvi", "warm"), ("auto", "warm"), ("sobol", "strategy")])
def test_a_lost_warm_start_or_state_is_noticed(name, lost):
    def forget(state):
        return json.dumps(json.loads(state) | {lost: {}})

    assert not same_points(trajectory(name, forget), trajectory(name)), "if the fit has changed, try other `data`"


def record(names):
    records, refused = recorded(), []
    for name in names:
        before, now = records.get(name), trajectory(name)
        if not before or before["versions"] != now["versions"]:
            records[name] = now
        elif not same_points(before, now):
            refused.append(name)
    lines = [f"  {json.dumps(name)}: {json.dumps(records[name])}" for name in NAMES if name in records]
    RECORD.write_text("{\n" + ",\n".join(lines) + "\n}\n")
    if refused:
        sys.exit(f"{', '.join(refused)} changed, and are not recorded: raise the `version` of the class that changed")


if __name__ == "__main__":
    record(sys.argv[1:] or NAMES)
