"""Ray's real autoscaler, starting from a head without CPUs."""

import pytest
from launch.network import SHARED
from support import content, until

import hedgerow

ACTIVATE = f"export PATH={SHARED}/venv/bin:$PATH RAY_AUTH_MODE=token RAY_idle_worker_killing_time_threshold_ms=600000"


@pytest.fixture
def head(nodes):
    [host] = nodes("node1")
    host.run(f"{ACTIVATE}; python {SHARED}/checkout/tests/launch/autoscaling.py")
    return host


def start(head, trial):
    """The driver's process id."""
    command = "hedgerow run study.yaml --address auto --no-report"
    return head.run(f"{ACTIVATE}; cd {trial.folder}; {command} > driver.log 2>&1 & echo $!").strip()


def workers(head):
    return int(head.run("pgrep --count --exact raylet")) - 1


def test_the_cluster_grows_to_its_limit_and_shrinks_near_the_end(head, trial):
    gated = {"use": "gated.py:Gated", "folder": str(trial.folder)}
    trial.write(seeds=8, strategies=[{"use": "mo-hedge", "members": [gated], "label": "on an actor"}])
    trial.hold(r".*-2")
    driver = start(head, trial)
    until(lambda: len({seed for _, seed, _ in trial.proposals()}) == 3, seconds=600)
    assert workers(head) == 3
    trial.hold(r".*-7-2")
    until(lambda: workers(head) == 1, seconds=600)
    trial.release()
    until(lambda: not head.run(f"ps -o pid= {driver}", check=False))
    assert "8 of 8 runs done" in (trial.folder / "driver.log").read_text()
    assert content(hedgerow.load(trial.folder / "results/study")) == trial.inline()


def test_an_entry_that_no_node_fits_holds_up_no_other_and_a_killed_driver_keeps_no_node(head, trial):
    gated = {"use": "gated.py:Gated", "folder": str(trial.folder)}
    trial.write(seeds=5, strategies=[{"use": "random", "resources": {"gpus": 1}}, gated])
    trial.hold(r".*-[234]-2")
    driver = start(head, trial)
    until(lambda: len({seed for _, seed, _ in trial.proposals()}) == 5 and workers(head) == 3, seconds=600)
    until(lambda: (hedgerow.load(trial.folder / "results/study").runs.status == "done").sum() == 2)
    assert "no node has what random needs: CPU 1, GPU 1" in (trial.folder / "driver.log").read_text()
    head.run(f"kill -KILL {driver}")
    until(lambda: workers(head) == 0, seconds=300)
