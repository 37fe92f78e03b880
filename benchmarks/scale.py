"""The cost of the platform itself, on trivial runs (`sobol`, 10 initial points and 10 rounds) and two workers.

    python benchmarks/scale.py              # 2,000 and 20,000 runs

It times the whole `hedgerow run` command, Ray's start and the tables included.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

import hedgerow

STUDY = {"problems": ["zdt2", "dtlz2"], "strategies": "sobol", "initial": 10, "budget": 20}


def command(runs, folder):
    study, store = folder / "trivial.yaml", folder / str(runs)
    study.write_text(json.dumps(STUDY | {"seeds": runs // 2}))
    arguments = [sys.executable, "-m", "hedgerow", "run", study, "--store", store, "--workers", "2", "--no-report"]
    start, memory = time.perf_counter(), 0
    with psutil.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as driver:
        while driver.poll() is None:
            memory = max(memory, driver.memory_info().rss)
            time.sleep(0.05)
    seconds, start = time.perf_counter() - start, time.perf_counter()
    results = hedgerow.load(store)
    assert ((results.runs.status == "done").sum(), len(results.rounds), len(results.evaluations)) == (
        runs,
        11 * runs,
        20 * runs,
    )
    loading = time.perf_counter() - start
    print(f"{runs:7,} {seconds:8.1f} {runs / seconds:8.0f} {memory / 1e6:15.0f} {loading:7.2f}", flush=True)


def scoring(folder):
    """10,000 evaluations of four objectives, nearly all on the front."""
    problem = {"use": "dtlz2", "n_objectives": 4, "n_variables": 4}
    study = {
        "problems": problem,
        "strategies": "random",
        "seeds": 1,
        "batch_sizes": 10,
        "initial": 10,
        "budget": 10_000,
    }
    start = time.perf_counter()
    hedgerow.run(study, folder / "long", workers=0, progress=False)
    print(f"One run of 10,000 evaluations with four objectives, scored each round: {time.perf_counter() - start:.1f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--runs", nargs="*", type=int, default=[2_000, 20_000])
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        print("   runs  seconds   runs/s  coordinator MB  load s")
        for count in args.runs:
            command(count, Path(name))
        scoring(Path(name))
