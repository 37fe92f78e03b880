"""What asynchrony gains and costs, and that a kill loses nothing.

python benchmarks/asynchrony.py busy    # a simulator that sleeps 0.5 to 5 s, on four workers, under both schedules
python benchmarks/asynchrony.py cpu     # a simulated asynchronous run beside the same run at q = 1
python benchmarks/asynchrony.py kills   # SIGKILL at random moments
"""

import argparse
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np
import psutil

import hedgerow

SIMULATOR = """
import json, time, zlib
from pathlib import Path

def simulate(x):
    began = time.time()
    time.sleep(0.5 + 4.5 * zlib.crc32(x.tobytes()) / 2**32)
    with Path(__file__).with_name("calls").open("a") as calls:
        calls.write(json.dumps([x.tolist(), began, time.time()]) + "\\n")
    return ((x - 0.2) ** 2).sum(), ((x - 0.8) ** 2).sum()
"""


def command(folder, schedule, budget):
    (folder / "sleepy.py").write_text(SIMULATOR)
    problem = {
        "use": "function",
        "call": "sleepy.py:simulate",
        "variables": {name: [0, 1] for name in "abc"},
        "objectives": {"f1": "minimize", "f2": "minimize"},
    }
    study = {"problems": problem, "strategies": "auto", "schedules": schedule, "batch_sizes": 4, "seeds": 1}
    (folder / "study.yaml").write_text(json.dumps(study | {"budget": budget}))
    return [sys.executable, "-m", "hedgerow", "run", "study.yaml", "--store", "store", "--workers", "4", "--no-report"]


def calls(folder):
    """Each finished call's point, start and end, by the simulator's own clock."""
    return [json.loads(line) for line in (folder / "calls").read_text().splitlines()]


def busy():
    for schedule in ("async", "batch"):
        with tempfile.TemporaryDirectory() as name:
            subprocess.run(command(folder := Path(name), schedule, 100), cwd=folder, check=True, capture_output=True)
            began, ended = np.array([call[1:] for call in calls(folder)]).T
            own = (ended - began).sum() / (4 * (ended.max() - began.min()))
            stored = hedgerow.load(folder / "store").runs.busy_share[0]
            print(
                f"{schedule}: {own:.1%} busy from the first call to the last; the store says {stored:.1%}", flush=True
            )


def cpu():
    for problem, strategy in [("zdt1", "auto"), ("zdt1", "qhax-ucb"), ("hartmann6", "auto"), ("hartmann6", "ei")]:
        ratios = []
        for seed in range(-1, 5):  # the first loads the compiled code
            seconds = []
            for keys in ({"batch_sizes": 1}, {"batch_sizes": 8, "schedules": "async", "durations": "half-normal"}):
                study = {"problems": problem, "strategies": strategy, "seeds": [abs(seed)], "budget": 100} | keys
                with tempfile.TemporaryDirectory() as store:
                    start = time.process_time()
                    hedgerow.run(study, store, workers=0, progress=False)
                    seconds.append(time.process_time() - start)
            ratios += [seconds[1] / seconds[0]] * (seed >= 0)
        print(f"{strategy} on {problem}: median {np.median(ratios):.2f}, worst {max(ratios):.2f}", flush=True)


def kills():
    """Every process of the study dies at once, as in a power cut."""
    rng, moments = np.random.default_rng(0), []
    with tempfile.TemporaryDirectory() as name:
        arguments = command(folder := Path(name), "async", 100)
        (folder / "calls").touch()
        while True:
            before = len(calls(folder))
            study = psutil.Popen(arguments, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            while study.poll() is None and len(calls(folder)) == before:
                time.sleep(0.1)
            time.sleep(rng.uniform(0, 8))
            if study.poll() is not None:
                break
            processes = [study, *study.children(recursive=True)]
            moments.append(time.time())
            for process in processes:
                if process.is_running():
                    os.kill(process.pid, signal.SIGKILL)
            study.wait()
        made, results = calls(folder), hedgerow.load(folder / "store")
        counts = Counter(tuple(call[0]) for call in made)
        lost = counts.keys() - set(map(tuple, results.evaluations.x))
        print(f"{len(moments)} kills; the run is {results.runs.status[0]}, with {len(results.evaluations)} evaluations")
        print(f"{len(made)} calls finished; {counts.total() - len(counts)} were repeated, and {len(lost)} were lost")
        for point in (point for point, count in counts.items() if count > 1):
            ended = min(call[2] for call in made if tuple(call[0]) == point)
            print(f"  one had ended {1000 * min(abs(moment - ended) for moment in moments):.0f} ms from a kill")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=["busy", "cpu", "kills"])
    globals()[parser.parse_args().measure]()
