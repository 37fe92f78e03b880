"""The command itself, with its own Ray instance, stopped in the middle of a run."""

import json
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from support import PORTFOLIO, QUICK_SEARCH, SMALL, content, function, stored_evaluations, until, write

import hedgerow


def alive(processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.status() != "zombie":
                yield process


@pytest.mark.parametrize(("stop", "workers", "status"), [(signal.SIGKILL, 2, -9), (signal.SIGTERM, 1, 130)])
def test_a_stopped_study_leaves_no_process_and_repeats_only_what_was_in_flight(tmp_path, stop, workers, status):
    shutil.copy(Path(__file__).with_name("probes.py"), tmp_path)
    keys = {"problems": [function("probes.py:counted")], "strategies": [PORTFOLIO | {"members": ["qhax-ucb"]}]}
    study = write(tmp_path / "s.yaml", json.dumps(SMALL | keys | {"seeds": 1, "search": QUICK_SEARCH, "initial": 5}))
    store = tmp_path / "store"
    (tmp_path / "hold").touch()
    command = [sys.executable, "-m", "hedgerow", "run", study, "--store", store, "--workers", str(workers)]
    with subprocess.Popen(command) as driver:
        try:
            until(lambda: driver.poll() is not None or len(list(tmp_path.glob("*.trace"))) == 9)
            until(lambda: stored_evaluations(store) >= 7)
            family = psutil.Process(driver.pid).children(recursive=True)
            agents = [each for each in family if each.name().startswith(("ray::Dashboard", "ray::RuntimeEnv"))]
            driver.send_signal(stop)
            assert driver.wait(60) == status
        finally:
            driver.kill()
    assert len(family) > 3
    for agent in agents if stop == signal.SIGKILL else []:
        with suppress(psutil.NoSuchProcess):
            agent.kill()  # they would take a minute to notice
    until(lambda: not list(alive(family)))

    kept = stored_evaluations(store)
    for path in [tmp_path / "hold", *tmp_path.glob("*.trace")]:
        path.unlink()
    resumed = hedgerow.run(study, store, workers=0)
    assert len(list(tmp_path.glob("*.trace"))) == 12 - kept <= 5
    assert content(resumed) == content(hedgerow.run(study, tmp_path / "undisturbed", workers=0))
