"""Kills workers, nodes and the driver of a study on a three-node Ray cluster, and checks that nothing changes.

    python benchmarks/chaos.py --kills 50

Each kill comes at a seeded random moment after the store has grown. Whenever the study finishes, its evaluations and
portfolio probabilities must equal an undisturbed study's, and it starts over in a new store.
"""

import argparse
import itertools
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import contextmanager, suppress
from pathlib import Path
from unittest import mock

import psutil

import hedgerow
from hedgerow.engine.on_ray.instance import private_settings

PLUGIN = """
import os, time
import hedgerow

class Drift(hedgerow.Strategy):
    '''Slow on a cluster, and each batch depends on all before it.'''

    def propose(self, context):
        time.sleep(0.1 * ("RAY_JOB_ID" in os.environ))
        points = (context.rng.random((context.q, context.n_variables)) + (context.state or 0)) % 1
        return hedgerow.Proposal(points, state=points.sum() + context.y[-1].sum())

def simulate(x):
    return [x[0], 1 - x[0] + x[1] ** 2]
"""
STUDY = """
problems:
  - branin-currin
  - {use: function, call: "drift.py:simulate", variables: {a: [0, 1], b: [0, 1]}, objectives: {u: min, v: min}}
strategies: ["drift.py:Drift", {use: mo-hedge, members: [qhax-ucb, "drift.py:Drift"]}]
batch_sizes: [2]
seeds: %d
initial: 6
budget: 30
noise: 0.01
"""


@contextmanager
def three_nodes():
    """A head that runs nothing, and two workers of one core each."""
    with private_settings(), tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True) as folder:
        from ray.cluster_utils import Cluster

        watchful = {
            "health_check_initial_delay_ms": 0,
            "health_check_period_ms": 500,
            "enable_metrics_collection": False,
        }
        cluster = Cluster()
        try:
            with mock.patch("ray._private.utils.write_ray_address"):  # so that no other program finds it
                cluster.add_node(
                    num_cpus=0, include_dashboard=False, no_monitor=True, temp_dir=folder, _system_config=watchful
                )
            cluster.add_node()
            cluster.add_node()
            yield cluster
        finally:
            family = psutil.Process().children(recursive=True)
            cluster.shutdown()
            kill(family)


def kill(processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()


def raylet(node):
    return psutil.Process(node.all_processes["raylet"][0].process.pid)


def at_work(cluster):
    """Each node's runs, members and evaluations."""
    for node in sorted(cluster.worker_nodes, key=lambda node: raylet(node).pid):
        for process in raylet(node).children():
            with suppress(psutil.NoSuchProcess):
                if process.name().startswith("ray::_") and process.status() != "zombie":
                    yield node, process


def strike(victim, cluster, driver, rng):
    """Whether there was anything to kill."""
    if driver.poll() is not None or not (busy := list(at_work(cluster))):
        return False
    node, process = rng.choice(busy)
    if victim == "worker":
        kill([process])
    elif victim == "node":
        kill([raylet(node), *raylet(node).children(recursive=True)])
        cluster.remove_node(node, allow_graceful=False)
        cluster.add_node(wait=False)
    else:
        driver.kill()
        driver.wait()
    return True


def outcome(results):
    rounds = results.arrow["rounds"]["members"].to_pylist()
    probabilities = [[member["probability"] for member in members or []] for members in rounds]
    return results.arrow["evaluations"].to_pylist(), probabilities


def chaos(kills, seed, seeds):
    rng, tally = random.Random(seed), Counter()
    victims = [each for _ in range(kills) for each in rng.sample(["worker", "node", "driver"], 3)][:kills]
    with tempfile.TemporaryDirectory() as name, three_nodes() as cluster:
        folder = Path(name)
        study = folder / "chaos.yaml"
        (folder / "drift.py").write_text(PLUGIN)
        study.write_text(STUDY % seeds)
        expected = outcome(hedgerow.run(study, folder / "calm", workers=0, progress=False))
        for store in (folder / str(number) for number in itertools.count()):
            command = [sys.executable, "-m", "hedgerow", "run", study, "--store", store, "--no-report"]
            status = None
            while status != 0:
                with subprocess.Popen([*command, "--address", cluster.address], stdout=subprocess.DEVNULL) as driver:
                    while victims and driver.poll() is None:
                        before = set(store.glob("log/*"))
                        while driver.poll() is None and set(store.glob("log/*")) == before:
                            time.sleep(0.05)
                        time.sleep(rng.uniform(0, 2))
                        if strike(victims[-1], cluster, driver, rng):
                            tally[f"{victims.pop()} kills"] += 1
                if (status := driver.returncode) not in (0, -9):
                    raise SystemExit(
                        f"the driver exited with {status}: {hedgerow.load(store).runs.error.dropna().tolist()}"
                    )
            if outcome(hedgerow.load(store)) != expected:
                raise SystemExit("the results differ from the undisturbed study's")
            tally["studies equal to the undisturbed one"] += 1
            if not victims:
                break
    return tally


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0, help="of the kills")
    parser.add_argument("--seeds", type=int, default=8, help="of the study, which sets its length")
    args = parser.parse_args()
    print(", ".join(f"{count} {what}" for what, count in sorted(chaos(args.kills, args.seed, args.seeds).items())))
