"""The coordinator's decisions, on executors that need no Ray."""

import runpy
import time
from pathlib import Path
from types import SimpleNamespace

from support import run

from hedgerow.engine import coordinator
from hedgerow.engine.api import Compute
from hedgerow.engine.executor import Executor
from hedgerow.store.log import Log


def test_a_request_that_this_machine_cannot_meet_fails_at_once_and_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(Executor, "need", lambda self, bundle: bundle)
    runs = run(tmp_path, strategies=[{"use": "random", "resources": {"memory": "2GB"}}, "sobol"]).runs
    assert runs.status.tolist() == ["failed", "failed", "done", "done"]
    assert "random needs: CPU 1, memory in GB 2; lower its `resources`" in runs.error[0]


def test_an_outage_of_the_store_makes_no_run_late(tmp_path, monkeypatch):
    outages = []

    def append(log, tables, append=Log.append):
        outages.append(3600)
        append(log, tables)

    monkeypatch.setattr(Log, "append", append)
    monkeypatch.setattr(coordinator, "time", SimpleNamespace(monotonic=lambda: time.monotonic() + sum(outages)))
    monkeypatch.setattr(coordinator, "REVIEW_SECONDS", 0)
    monkeypatch.setattr(Compute, "check", lambda *given: None)
    assert run(tmp_path, timeout=600).runs.status.tolist() == ["done", "done"]
    assert len(outages) > 2


def test_a_large_cluster_gets_few_long_tasks_and_every_row_is_stored(tmp_path, monkeypatch):
    monkeypatch.setattr(coordinator, "UPDATES_PER_SECOND", 2)  # so that 50 cores count as many
    benchmark = SimpleNamespace(**runpy.run_path(Path(__file__).parents[2] / "benchmarks/simulated_cluster.py"))
    runs = [rows[:2] for rows in benchmark.real_runs(2)]
    cluster = benchmark.simulate(50, 20, runs, benchmark.RayCosts(), tmp_path)  # it counts the stored rows
    assert len(cluster.spans) < 0.5 * 50 * 20
