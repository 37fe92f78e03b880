"""CPU seconds and peak memory of MOBO-OSD and its rivals: 200 evaluations in batches of 10, on one core.

python benchmarks/mobo_osd.py
"""

import multiprocessing
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np

import hedgerow
from hedgerow import numerics

CASES = [  # problem, strategy, the most seconds allowed
    ("dtlz2-m2", "mobo-osd", 10),
    ("car-side", "mobo-osd", None),
    ("water-planning", "mobo-osd", 60),
    ("dtlz2-m2", "dgemo", None),
    ("dtlz2-m3", "dgemo", None),
    ("dtlz2-m2", "usemo", None),
    ("dtlz2-m2", "nsga2", None),
]


def one_run(problem: str, strategy: str) -> tuple[float, float, float]:
    """CPU seconds, this process's peak megabytes, and the hypervolume."""
    with tempfile.TemporaryDirectory() as store:
        part = {"problems": [problem], "strategies": [strategy], "batch_sizes": [10], "seeds": [0]}
        runs = hedgerow.run("mobo-osd", store=store, workers=0, **part).runs
    [run] = runs[runs.status == "done"].itertuples()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return run.cpu_seconds, peak, run.hypervolume


def hypervolume_seconds(n: int, n_objectives: int) -> tuple[float, float]:
    """For n points that are all non-dominated: their hypervolume history, and a batch of 10 from 2,000 candidates."""
    points = np.abs(np.random.default_rng(0).standard_normal((n + 2000, n_objectives)))
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    region_of, start = numerics.Region, time.process_time()
    region = region_of(points[:n], np.full(n_objectives, 1.1))
    built = time.process_time()
    numerics.greedy_hypervolume(region, points[n:], 10)
    return built - start, time.process_time() - built


def main() -> None:
    print(f"{'problem':16}{'strategy':10}{'seconds':>8}{'limit':>7}{'peak MB':>9}{'hypervolume':>13}")
    for problem, strategy, limit in CASES:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:  # for a peak of its own
            seconds, peak, hypervolume = fresh.submit(one_run, problem, strategy).result()
        print(f"{problem:16}{strategy:10}{seconds:8.2f}{limit or '':>7}{peak:9.0f}{hypervolume:13.5g}", flush=True)
    print(f"\n{'front':>6}{'objectives':>12}{'history':>9}{'batch':>7}")
    for n, n_objectives in [(200, 4), (200, 6), (10_000, 4)]:
        history, batch = hypervolume_seconds(n, n_objectives)
        print(f"{n:6}{n_objectives:12}{history:9.3f}{batch:7.3f}")


if __name__ == "__main__":
    main()
