"""An expensive evaluation is never made twice, nor thrown away without cause."""

import json

import numpy as np
import pytest
from support import QUICK_SEARCH, SMALL, WORKSHOP, content, function, log_rows, matrix, run, write

import hedgerow
from hedgerow.cli.main import main
from hedgerow.loop import provenance
from hedgerow.loop.evaluating import outages
from hedgerow.store.store import Store
from hedgerow_strategies.qhax import QhaxUcb


@pytest.fixture
def study(tmp_path, simulators):
    def study(name="bowls", problem=None, store="store", **keys):
        entry = function(simulators[name], **problem or {})
        return run(tmp_path / store, **{"problems": entry, "seeds": 1, "search": QUICK_SEARCH} | keys)

    return study


def test_comments_and_formatting_are_not_code(study, simulators):
    first, text = study(), simulators.file.read_text()
    simulators.calls()
    simulators.file.write_text(text.replace("def bowls(x):", '# Two bowls\ndef bowls( x ):\n    """Both round."""'))
    assert content(study()) == content(first)
    assert simulators.calls() == []
    simulators.file.write_text(text.replace("x - 0.2", "x - 0.3"))
    study()
    assert len(simulators.calls()) == 12


@pytest.mark.parametrize(
    ("change", "new"),
    [
        ({"problem": {"reference": [3, 3]}}, 0),
        ({"problem": {"constraints": ["stress <= 1"], "objectives": ("minimize", "maximize")}}, 0),
        ({"noise": 0.1, "batch_sizes": [1, 3], "durations": "constant", "schedules": ["batch", "async"]}, 0),
        ({"strategies": ["sobol", "random", "qhax-ucb"]}, 10),
        ({"problem": {"noisy": True}}, 0),
        ({"budget": 14}, 3),
        ({"seeds": [1]}, 11),
    ],
)
def test_no_call_is_made_at_a_point_that_the_store_holds(study, simulators, change, new):
    study(budget=11)
    held = simulators.calls()
    results = study(**{"budget": 11} | change)
    calls = simulators.calls()
    assert len(calls) == len(set(calls) - set(held)) == new
    assert (results.runs.status == "done").all()
    x = matrix(results.evaluations.x)
    assert np.array_equal(matrix(results.evaluations.f)[:, 0], ((x - 0.2) ** 2).sum(axis=1))


def test_a_misspelt_outcome_costs_no_evaluation(study, simulators):
    assert "returned no 'stres'" in study(problem={"constraints": "stres <= 1"}).runs.error[0]
    assert len(simulators.calls()) == 6
    assert study(problem={"constraints": "stress <= 1"}).runs.status[0] == "done"
    assert len(simulators.calls()) == 6


def test_an_expensive_run_outlives_an_upgrade(study, simulators, monkeypatch):
    first = study(strategies="qhax-ucb")
    simulators.calls()
    monkeypatch.setattr(provenance, "_version", lambda package: "99")
    monkeypatch.setattr(QhaxUcb, "version", 77, raising=False)
    assert content(study(strategies="qhax-ucb")) == content(first)
    assert simulators.calls() == []
    longer = study(strategies="qhax-ucb", budget=14)
    assert len(simulators.calls()) == 2
    assert np.array_equal(matrix(longer.evaluations.x[:12]), matrix(first.evaluations.x))
    assert json.loads(longer.runs.versions[0])["numpy"] == f"{np.__version__} + 99"


@pytest.mark.parametrize("strategy", ["sobol", "qhax-ucb"])
@pytest.mark.parametrize(
    "keys", [{"batch_sizes": 1}, {"batch_sizes": 4}, {"schedules": "async", "durations": "pareto"}]
)
def test_a_broken_simulator_stops_its_run_which_goes_on_after_the_repair(study, tmp_path, simulators, strategy, keys):
    keys = keys | {"budget": 30, "strategies": strategy}
    (tmp_path / "broken").touch()
    stopped = study("licensed", **keys)
    assert stopped.runs.status[0] == "failed"
    assert "ConnectionError: no licence" in stopped.runs.error[0]
    worked = simulators.calls()[:8]
    assert stopped.runs.evaluations[0] <= 20
    (tmp_path / "broken").unlink()
    repaired = study("licensed", **keys)
    assert not set(simulators.calls()) & set(worked)
    assert repaired.runs[["status", "failed_evaluations"]].values.tolist() == [["done", 0]]
    assert content(repaired) == content(study("licensed", store="undisturbed", **keys))


def test_a_stopped_run_exits_with_1(tmp_path, simulators):
    (tmp_path / "broken").touch()
    file = write(tmp_path / "s.yaml", json.dumps(SMALL | {"problems": function(simulators["licensed"]), "budget": 50}))
    assert main(["run", str(file), "--store", str(tmp_path / "store"), "--workers", "0", "--no-report"]) == 1


def test_a_strategy_that_stays_in_a_failing_region_is_not_taken_for_an_outage(tmp_path):
    def simulate(x):
        return x if x[0] < 0.98 else np.nan

    def lost(context):
        return 0.98 + 0.02 * context.rng.random((context.q, 2))

    results = run(tmp_path, problems=function(simulate, cheap=True), strategies=[lost], budget=60, seeds=5)
    assert (results.runs.status == "done").all()
    assert results.runs.fallbacks.sum() == (results.evaluations.origin == "probe").sum() > 0


@pytest.mark.parametrize("rate", [0.1, 0.5, 0.7])
def test_failures_by_chance_are_seldom_suspicious(rate):
    histories = np.random.default_rng(0).random((300, 60)) < rate
    ends = [outages.suspicious_streak(list(row[:n])) > 0 for row in histories if not row[:10].all() for n in (20, 60)]
    assert np.mean(ends) < 0.01


@pytest.mark.parametrize("keys", [{}, {"noise": 0.1, "strategies": ["qhax-ucb", "sobol"]}, {"schedules": "async"}])
def test_a_flipped_bit_in_the_only_log_file_loses_nothing(study, tmp_path, simulators, caplog, capsys, keys):
    first = study(**keys)
    simulators.calls()
    [file] = (tmp_path / "store" / "log").iterdir()
    data = bytearray(file.read_bytes())
    data[60] ^= 1
    file.write_bytes(data)
    assert main(["status", str(tmp_path / "store")]) == 0
    assert f"{file.name} in {tmp_path / 'store'} is damaged" in caplog.text
    assert f"{len(first.runs)} of {len(first.runs)} run" in capsys.readouterr().out

    again = study(**keys)
    assert simulators.calls() == []
    for name in "xyf":
        assert np.allclose(matrix(again.evaluations[name]), matrix(first.evaluations[name]), rtol=1e-14, atol=0)
    assert np.array_equal(again.rounds.hypervolume, first.rounds.hypervolume)
    caplog.clear()
    assert hedgerow.load(tmp_path / "store", verify=True).damaged == ()
    assert not caplog.text
    assert (tmp_path / "store" / "damaged" / file.name).read_bytes() == data
    assert study(**keys | {"budget": 14}).runs.status.tolist() == ["done"] * len(first.runs)
    assert len(simulators.calls()) == 2 * len(first.runs)


def test_a_log_file_without_a_newer_column_is_whole(study, tmp_path):
    expected, store = content(study(problem={"cheap": True})), Store(tmp_path / "store")
    rows = log_rows(store)
    store.files.delete(*store.log.sizes())
    store.log.append([rows.drop_columns(["duration", "observed"])])
    results = hedgerow.load(store.name)
    assert (content(results), results.damaged) == (expected, ())


def test_an_outage_at_the_end_of_the_budget_is_retried_once(study, tmp_path, simulators):
    (tmp_path / "broken").touch()
    keys = {"batch_sizes": 12, "budget": 18}
    assert study("licensed", store="repaired", **keys).runs.status[0] == "failed"
    (tmp_path / "broken").unlink()
    assert study("licensed", store="repaired", **keys).runs.failed_evaluations[0] == 0

    def cliff(x):
        return x if x[0] < 0.999 else np.nan

    keys |= {"problems": function(cliff), "strategies": [lambda context: 1 - 1e-3 * context.rng.random((12, 2))]}
    assert [study(store="cliff", **keys).runs.status[0] for _ in range(2)] == ["failed", "done"]


def test_an_outcome_that_went_missing_is_retried(tmp_path, monkeypatch):
    def simulate(x):
        broken = __import__("os").environ["GAUGE"] == "broken"
        return {"f1": x[0], "f2": x[1], "stress": None if broken else 0.5}

    for gauge, status in (("broken", "failed"), ("mended", "done"), ("broken", "done")):
        monkeypatch.setenv("GAUGE", gauge)
        problem = function(simulate, constraints=f"stress <= {len(status) + (gauge == 'broken')}")
        runs = run(tmp_path, problems=problem, seeds=1).runs
        assert runs.status[0] == status


def test_asynchrony_survives_a_design_whose_first_results_all_fail(tmp_path):
    def late_starter(x):
        with (tmp_path / "count").open("a") as count:
            return x if count.write(".") + count.tell() > 4 else np.nan

    runs = run(tmp_path / "store", problems=function(late_starter), schedules="async", batch_sizes=4, seeds=1).runs
    assert runs[["status", "failed_evaluations"]].values.tolist() == [["done", 3]]


def test_adding_a_choice_keeps_the_calls(tmp_path, simulators):
    seen = []
    for choices in (["steel", "tin"], ["copper", "tin", "steel"]):
        variables = {"width": {"values": [1]}, "fins": {"values": [4, 5]}, "metal": {"choices": choices}}
        problem = function(simulators["workshop"]) | WORKSHOP | {"variables": variables}
        run(tmp_path / "store", problems=problem, seeds=1)
        seen.append(simulators.calls())
    assert (len(seen[0]), sorted(seen[1])) == (4, [(1, 4, "copper"), (1, 5, "copper")])
