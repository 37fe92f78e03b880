"""`Optimizer.ask` with every strategy at several sizes, and the command's start-up.

    python benchmarks/sizes.py --strategies qhax-ucb auto --sizes 9,2,100,3 9,2,1000,3

A size is variables,objectives,observations,batch. Each strategy and size gets its own process, which asks twice: cold,
and again after telling the first batch. The table gives the CPU seconds of both and the process's peak memory.
"""

import argparse
import multiprocessing
import resource
import subprocess
import sys
import time

import numpy as np

import hedgerow
from hedgerow.plugins import registry

SIZES = ["2,1,20,1", "20,1,300,1", "9,2,100,3", "30,3,300,8", "6,6,200,32", "12,2,1000,4"]
NEEDED = {"mo-hedge": {"members": ["qhax-ucb", "random"]}, "catalyst": {"criterion": "ehvi"}}


def measure(name, size):
    d, objectives, n, q = map(int, size.split(","))
    rng = np.random.default_rng(0)
    centres, x = rng.random((objectives, d)), rng.random((n - q, d))

    def wavy_bowls(x):
        offsets = np.asarray(x)[:, None] - centres
        return (offsets**2 + 0.05 * np.sin(5 * offsets)).sum(axis=2) + 0.01 * rng.standard_normal((len(x), objectives))

    variables, directions = {f"x{j}": (0, 1) for j in range(d)}, {f"f{m}": "min" for m in range(objectives)}
    try:
        optimizer = hedgerow.Optimizer(variables, directions, {"use": name, **NEEDED.get(name, {})}, initial=1)
        for part in optimizer.strategy.parts():
            part.prepare()
        seconds = []
        for _ in range(2):
            optimizer.tell(x, wavy_bowls(x))
            start = time.process_time()
            x = optimizer.ask(q)
            seconds.append(time.process_time() - start)
    except hedgerow.InputError:
        return "declines"
    return f"{seconds[0]:8.3f} {seconds[1]:8.3f} {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3:6.0f}"


def start_up(*arguments):
    times = []
    for _ in range(5):
        start = time.perf_counter()
        subprocess.run([sys.executable, "-m", "hedgerow", *arguments], check=True, stdout=subprocess.DEVNULL)
        times.append(time.perf_counter() - start)
    print(f"hedgerow {' '.join(arguments)}: {np.median(times):.2f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--strategies", nargs="*", default=[entry.name for entry in registry.registered("strategy")])
    parser.add_argument("--sizes", nargs="+", default=SIZES)
    parser.add_argument("--limit", type=float, default=60, help="seconds after which a measurement is given up")
    args = parser.parse_args()
    start_up("--help")
    start_up("list")
    processes = multiprocessing.get_context("forkserver")
    processes.set_forkserver_preload(["hedgerow.optimizer.optimizer", "hedgerow.numerics.designs", "numba"])
    print("strategy     size           cold s   warm s     MB")
    for name in args.strategies:
        for size in args.sizes:
            with processes.Pool(1) as pool:
                try:
                    line = pool.apply_async(measure, (name, size)).get(args.limit)
                except multiprocessing.TimeoutError:
                    line = f"over {args.limit:g} s"
            if line != "declines":
                print(f"{name:12} {size:12} {line}", flush=True)
