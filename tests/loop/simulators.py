"""Users' functions. Tests copy this file into their own folder, where it notes its calls."""

import json
import multiprocessing
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_info

FOLDER = Path(__file__).parent


def noted(x):
    with (FOLDER / "calls").open("a") as calls:
        calls.write(json.dumps(x if isinstance(x, dict) else x.tolist()) + "\n")
    return len((FOLDER / "calls").read_text().splitlines())


def bowls(x):
    noted(x)
    return {"f1": ((x - 0.2) ** 2).sum(), "f2": ((x - 0.8) ** 2).sum(), "stress": x.sum()}


def licensed(x):
    """Raises from its ninth call on, while a file says so."""
    if (FOLDER / "broken").exists() and len((FOLDER / "calls").read_text().splitlines()) >= 8:
        noted(x)
        raise ConnectionError("no licence")
    return bowls(x)


def slow(x):
    time.sleep(2 * (x[0] > 0.75))
    return bowls(x)


def evicted(x):
    """Its process gets SIGTERM once, as on a node that is taken away."""
    try:
        (FOLDER / "evict").unlink()
    except FileNotFoundError:
        return bowls(x)
    os.kill(os.getpid(), 15)
    return time.sleep(60)


def seeds_numpy(x):
    np.random.seed(0)  # noqa: NPY002
    return np.random.rand(2)  # noqa: NPY002


def square(value):
    return value * value


def pooled(x):
    with multiprocessing.Pool(2) as pool:
        pool.apply_async(time.sleep, [600])  # so that leaving the block must end a busy child
        return pool.map(square, x)


def spawned(x):
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.map(square, x)


def wanders(x):
    here = Path.cwd()
    os.chdir(FOLDER)
    return {"f1": x[0], "f2": x[1], "began_in": str(here)}


def counts_threads(x):
    blas = [pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"]
    return {"f1": x[0], "f2": x[1], "blas": min(blas), "children": os.environ["OMP_NUM_THREADS"]}


def runs_a_program(x):
    code = f"import sys; print('step 1', file=sys.stderr); sys.exit('mesh is too coarse')  # {x}"
    subprocess.run([sys.executable, "-Ic", code], check=x[0] > 0.5, capture_output=True)
    return x


def workshop(point):
    noted(point)
    weight = {"steel": 1.0, "copper": 1.6, "tin": 0.7}[point["metal"]]
    return {
        "mass": weight * point["fins"] * point["width"],
        "cooling": weight * np.sqrt(point["fins"]) + point["width"],
        "stress": 300 / (point["width"] + 0.5) / weight,
    }
