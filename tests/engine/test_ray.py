"""On one real Ray instance with two workers."""

import ipaddress
import json
import os
import shutil
from dataclasses import replace
from pathlib import Path

import psutil
import pyarrow.compute as pc
import pytest
from support import PORTFOLIO, QUICK_SEARCH, SMALL, WORKSHOP, content, function, log_rows, run, write

import hedgerow
from hedgerow.engine import coordinator
from hedgerow.engine.api import Compute, execute
from hedgerow.engine.on_ray.instance import connected
from hedgerow.engine.scope import Scope
from hedgerow.store.store import Store
from hedgerow.study.study import Study

ON_RAY = {"workers": 2}


@pytest.fixture(scope="module", autouse=True)
def instance():
    with connected(2, None):
        yield


@pytest.fixture
def plugin(tmp_path):
    """The name of something in `probes.py`, which leaves its traces in the test's folder."""
    shutil.copy(Path(__file__).with_name("probes.py"), tmp_path)
    return lambda name: f"{tmp_path / 'probes.py'}:{name}"


def traces(folder):
    return [json.loads(path.read_text()) for path in folder.glob("*.trace")]


def test_a_qhax_worker_is_lean_and_has_one_thread(tmp_path, plugin):
    results = run(tmp_path / "store", ON_RAY, strategies=[plugin("WatchedQhax")])
    for seen in map(json.loads, results.rounds.diagnostics.dropna()):
        assert seen["pid"] != os.getpid()
        assert (seen["torch"], set(seen["threads"])) == (False, {1})
        assert seen["memory"] < 400e6
        assert seen["nice"] == os.nice(0)
    assert results.rounds.diagnostics.count() == 6


def test_the_instance_is_authenticated_and_on_loopback():
    from ray._raylet import AuthenticationMode, get_authentication_mode

    processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
    sockets = [each for process in processes if process.status() != "zombie" for each in process.net_connections()]
    hosts = {ipaddress.ip_address(end.ip) for each in sockets for end in (each.laddr, each.raddr) if end}
    assert hosts
    assert all((getattr(host, "ipv4_mapped", None) or host).is_loopback for host in hosts), hosts
    assert get_authentication_mode() == AuthenticationMode.TOKEN


def test_every_parallelism_gives_the_same_bits(tmp_path):
    islands = {"use": "qhax-ucb", "islands": 2}
    hedge = PORTFOLIO | {"members": [islands, "sobol"]}
    keys = {"strategies": [islands, hedge, "mobo-osd"], "search": QUICK_SEARCH, "noise": 0.05, "budget": 10}
    expected = content(run(tmp_path / "inline", **keys))
    for parallelism, calls, tasks in (("runs", 0, 0), ("auto", 4, 0), ("nested", 4, 4)):
        results = run(tmp_path / parallelism, ON_RAY | {"parallelism": parallelism}, **keys)
        assert content(results) == expected
        assert results.runs.actor_calls.tolist() == [0, 0, calls, calls, 0, 0]
        assert results.runs.tasks.tolist()[:4] == [tasks] * 4
    assert (results.runs.tasks[4:] > 2).all()  # SLSQP starts


def test_members_overlap_on_pooled_actors(tmp_path, plugin):
    members = [{"use": plugin("Meeting"), "role": role} for role in "ab"]
    keys = {"strategies": [{"use": "mo-hedge", "members": members}], "seeds": 1}
    assert run(tmp_path / "store", ON_RAY, **keys).runs.fallbacks.tolist() == [0]
    seen = traces(tmp_path)
    assert len({each["pid"] for each in seen}) == 2
    for round in (1, 2, 3):
        a, b = (each for each in seen if each["round"] == round)
        assert max(a["start"], b["start"]) < min(a["end"], b["end"])


def test_killed_actors_and_workers_change_nothing(tmp_path, plugin):
    mortal = {"use": plugin("Mortal"), "seed": 0}
    keys = {"strategies": [{"use": "mo-hedge", "members": [mortal, "sobol"]}, mortal | {"seed": 1}]}
    expected = content(run(tmp_path / "inline", **keys))
    for seed in (0, 1):
        (tmp_path / f"die-{seed}").touch()
    assert content(run(tmp_path / "store", ON_RAY, **keys)) == expected
    assert not list(tmp_path.glob("die-*"))


def test_runs_that_hang_or_crash_fail_alone(tmp_path, plugin, monkeypatch):
    monkeypatch.setattr(coordinator, "ATTEMPTS", 2)
    strategies = [{"use": plugin("hanging"), "timeout": 1}, plugin("crashing"), "sobol"]
    runs = run(tmp_path / "store", ON_RAY, strategies=strategies, seeds=1).runs
    assert runs.status.tolist() == ["failed", "failed", "done"]
    assert "timeout of 1 s" in runs.error[0]
    assert "lost 2 times" in runs.error[1]


def test_expensive_evaluations_overlap_and_time_out(tmp_path, plugin):
    problem = function(plugin("simulate"), timeout=6)
    results = run(tmp_path / "store", ON_RAY, problems=[problem], seeds=1, initial=4, budget=4)
    assert results.evaluations.failed.tolist() == [x[0] > 0.75 for x in results.evaluations.x]
    assert results.evaluations.error.dropna().str.contains("longer than 6 s").tolist() == [True]
    [simulator] = traces(tmp_path)
    assert not psutil.pid_exists(simulator["pid"]) or psutil.Process(simulator["pid"]).status() == "zombie"


def test_plugins_reach_workers_without_their_files(tmp_path):
    (folder := tmp_path / "plugin").mkdir()
    write(folder / "faraway.py", "HEIGHT = 0.25")
    write(folder / "idea.py", "def flat(context):\n  import faraway\n  return [[faraway.HEIGHT] * 9]")

    class FromNotebook(hedgerow.Strategy):
        height: float = 0.5

        def propose(self, context):
            return [[self.height] * 9]

    study = Study(SMALL | {"strategies": [f"{folder}/idea.py:flat", FromNotebook], "batch_sizes": 1, "seeds": 1})
    shutil.rmtree(folder)
    results = execute(study, tmp_path / "store", Scope(), Compute(2), shown=False).results
    assert [x[0] for x in results.evaluations.query("index == 6").x] == [0.25, 0.5]


def test_a_version_mismatch_is_a_clear_error(tmp_path, monkeypatch):
    monkeypatch.setattr(Study, "job", lambda *given, job=Study.job: replace(job(*given), versions='{"numpy": "0.1"}'))
    with pytest.raises(hedgerow.InputError, match=r"a worker has numpy \S+ for 0\.1"):
        run(tmp_path, ON_RAY)


def test_a_request_that_no_node_meets_is_reported(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(coordinator, "PATIENCE_SECONDS", 0.5)
    strategies = [{"use": "random", "resources": {"gpus": 64}}, {"use": "sobol", "resources": {"cpus": 2}}]
    runs = run(tmp_path, ON_RAY, strategies=strategies).runs
    assert runs.status.tolist() == ["failed", "failed", "done", "done"]
    assert runs.error[0] == "no node has what random needs: CPU 1, GPU 64"
    assert runs.error[0] in caplog.text


def test_users_code_runs_on_a_worker_as_in_plain_python(tmp_path, simulators):
    problems = [function(simulators[name], label=name) for name in ("pooled", "seeds_numpy", "counts_threads")]
    problems[2] |= {"resources": {"cpus": 2}}
    evaluations = run(tmp_path / "store", ON_RAY, problems=problems, seeds=1, initial=1, budget=1).evaluations
    assert evaluations.f[0].tolist() == (evaluations.x[0] ** 2).tolist()
    assert evaluations.f[1].round(3).tolist() == [0.549, 0.715]
    assert json.loads(evaluations.metrics[2]) == {"blas": 2, "children": "2"}


def test_runs_share_their_calls_and_a_terminated_worker_loses_none(tmp_path, simulators):
    (tmp_path / "evict").touch()
    keys = {"problems": function(simulators["evicted"]), "strategies": ["sobol", "random"], "seeds": 1}
    results = run(tmp_path / "store", ON_RAY, batch_sizes=[2, 3], **keys)
    assert not (tmp_path / "evict").exists()
    assert results.runs.failed_evaluations.tolist() == [0] * 4
    assert sorted(simulators.calls()) == sorted(set(map(tuple, results.evaluations.x)))


def test_a_longer_timeout_retries_only_what_timed_out(tmp_path, simulators):
    def evaluations(timeout):
        problem = function(simulators["slow"], timeout=timeout)
        return run(tmp_path / "store", ON_RAY, problems=problem, seeds=1, initial=4, budget=5).evaluations

    first = evaluations(1.5)
    late = {tuple(x) for x in first.x[first.failed]}
    assert {tuple(x) for x in first.x if x[0] > 0.75} <= late != set()
    simulators.calls()
    assert not evaluations(60).failed.any()
    assert sorted(simulators.calls()) == sorted(late)


def test_a_simulator_that_no_node_can_run_is_reported(tmp_path, simulators, monkeypatch):
    monkeypatch.setattr(coordinator, "PATIENCE_SECONDS", 0.5)
    runs = run(tmp_path / "store", ON_RAY, problems=function(simulators["bowls"]), resources={"gpus": 64}).runs
    assert runs.error.str.contains("GPU 64").tolist() == [True, True]


def test_a_mixed_constrained_study_is_the_same_inline_on_ray_and_resumed(tmp_path, simulators):
    problem = function(simulators["workshop"], durations="half-normal") | WORKSHOP
    hedge = {"use": "mo-hedge", "members": ["auto", "random"]}
    keys = {"problems": problem, "strategies": ["auto", hedge], "schedules": ["batch", "async"], "seeds": 1}
    inline = run(tmp_path / "inline", **keys)
    assert inline.runs.status.tolist() == ["done"] * 4
    on_ray = run(tmp_path / "ray", ON_RAY, **keys)
    assert on_ray.runs.actor_calls.tolist() == [0, 0, 6, 12]
    store = Store(tmp_path / "ray")
    rows = log_rows(store)
    store.files.delete(*store.log.sizes())
    store.log.append([rows.filter(pc.less(rows["position"], pc.if_else(pc.equal(rows["kind"], "proposal"), 3, 9)))])
    for results in (on_ray, run(tmp_path / "ray", ON_RAY, **keys)):
        assert (content(results), results.rounds.clock.tolist()) == (content(inline), inline.rounds.clock.tolist())


def test_a_really_asynchronous_run_waits_for_no_slow_evaluation(tmp_path, plugin):
    """The simulator holds its first point after the design until three later ones have been made."""
    keys = {"schedules": "async", "seeds": 1, "initial": 2, "budget": 8, "strategies": "random"}
    results = run(tmp_path / "store", ON_RAY, problems=function(plugin("overtaken")), **keys)
    assert results.runs[["status", "failed_evaluations"]].values.tolist() == [["done", 0]]
    assert results.rounds.clock.is_monotonic_increasing
    assert 0 < results.runs.busy_share[0] <= 1
