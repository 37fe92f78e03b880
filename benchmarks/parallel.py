"""Speed-ups on two cores, as a share of what two plain processes reach on the same work. Medians of five.

    python benchmarks/parallel.py

Each case is timed on one core and then on Ray, by the wall clock, with workers that have already started. The plain
speed-up is that of two processes, each doing the one-core job at once. Run it on an otherwise idle machine.
"""

import argparse
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np

import hedgerow
from hedgerow.engine.on_ray.instance import connected

LARGE = {"use": "nsga2", "population": 400, "generations": 400}
ONE_RUN = {"problems": "dtlz2", "seeds": 1, "batch_sizes": 3, "initial": 100, "budget": 115, "noise": 0.01}
CASES = {
    "runs": (ONE_RUN | {"strategies": "qhax-ucb", "seeds": 12, "initial": 30, "budget": 105}, "runs"),
    "members": (ONE_RUN | {"strategies": {"use": "mo-hedge", "members": ["qhax-ucb"] * 2}, "search": LARGE}, "auto"),
    "islands": (ONE_RUN | {"strategies": {"use": "qhax-ucb", "islands": 2}, "search": LARGE}, "nested"),
    "subproblems": (ONE_RUN | {"strategies": {"use": "mobo-osd", "directions": 200, "front_samples": 0}}, "nested"),
}


def seconds(study, **compute):
    """Of the whole study for several runs, and of the run itself for one."""
    with tempfile.TemporaryDirectory() as store:
        start = time.perf_counter()
        runs = hedgerow.run(study, store, progress=False, **compute).runs
        assert (runs.status == "done").all(), runs.error.tolist()
        return time.perf_counter() - start if len(runs) > 1 else runs.wall_seconds[0]


def alone(study):
    return seconds(study, workers=0)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--repeats", type=int, default=5)
    args = parser.parse_args()
    print("case         one core s   on Ray s   speed-up   two processes   share")
    with ProcessPoolExecutor(2, get_context("spawn")) as plain, connected(2, None):
        for case in args.cases:
            study, parallelism = CASES[case]
            times = [
                (
                    plain.submit(alone, study).result(),
                    np.mean(list(plain.map(alone, [study] * 2))),
                    seconds(study, parallelism=parallelism),
                )
                for _ in range(args.repeats + 1)
            ]
            one, beside, on_ray = np.median(times[1:], axis=0)  # the first starts the workers
            ours, theirs = one / on_ray, 2 * one / beside
            print(f"{case:12} {one:10.2f} {on_ray:10.2f} {ours:10.2f} {theirs:15.2f} {ours / theirs:7.0%}", flush=True)
