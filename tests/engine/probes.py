"""Plugins that watch or disturb the process that they run in. Tests copy this file into their own folder."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import time
import uuid
from pathlib import Path

import psutil
from threadpoolctl import threadpool_info

import hedgerow
from hedgerow_strategies.qhax import QhaxUcb

FOLDER = Path(__file__).parent


def trace(**facts):
    (FOLDER / f"{uuid.uuid4()}.trace").write_text(json.dumps(facts))


def uniform(context):
    return context.rng.random((context.q, context.n_variables))


def wait_for(pattern, count):
    for _ in range(600):
        if len(list(FOLDER.glob(pattern))) >= count:
            return
        time.sleep(0.05)
    raise TimeoutError("nobody else came")


class WatchedQhax(QhaxUcb):
    def propose(self, context):
        points = super().propose(context)
        threads = [pool["num_threads"] for pool in threadpool_info()]
        seen = {"torch": "torch" in sys.modules, "threads": threads, "memory": psutil.Process().memory_info().rss}
        return hedgerow.Proposal(points, diagnostics=seen | {"pid": os.getpid(), "nice": os.nice(0)})


class Meeting(hedgerow.Strategy):
    """Returns only once the other member has begun the same round."""

    role: str

    def propose(self, context):
        start = time.time()
        (FOLDER / f"came-{context.round}-{self.role}").touch()
        wait_for(f"came-{context.round}-*", 2)
        trace(pid=os.getpid(), round=context.round, start=start, end=time.time())
        return uniform(context)


class Mortal(hedgerow.Strategy):
    """Is killed once, in round 2 of one seed, if a file says so. Its points depend on its state."""

    seed: int

    def propose(self, context):
        if (context.round, context.seed) == (2, self.seed) and (order := FOLDER / f"die-{self.seed}").exists():
            order.unlink()
            os.kill(os.getpid(), signal.SIGKILL)
        points = (uniform(context) + (context.state or 0)) % 1
        return hedgerow.Proposal(points, state=points.sum())


def hanging(context):
    time.sleep(600)


def crashing(context):
    os.kill(os.getpid(), signal.SIGKILL)


def simulate(x):
    """Needs a second evaluation beside it, and hangs in a program of its own for a quarter of the inputs."""
    (FOLDER / f"began-{x[0]}").touch()
    wait_for("began-*", 2)
    if x[0] > 0.75:
        with subprocess.Popen(["sleep", "600"]) as simulator:
            trace(pid=simulator.pid)
    return x


def counted(x):
    """Notes each call, and hangs from the ninth on while a file says so."""
    trace(x=x.tolist())
    while len(list(FOLDER.glob("*.trace"))) > 8 and (FOLDER / "hold").exists():
        time.sleep(0.05)
    return x


def overtaken(x):
    trace(x=x.tolist())
    if len(list(FOLDER.glob("*.trace"))) >= 3:
        with contextlib.suppress(FileExistsError):
            (FOLDER / "held").touch(exist_ok=False)
            wait_for("*.trace", 7)
    return x
