"""Whole runs under the qHAX paper's protocol, beside the peers: CPU seconds on one thread, and final hypervolumes.

    python benchmarks/against_stock.py                      # qHAX-UCB on zdt2 and dtlz2, five seeds
    python benchmarks/against_stock.py --methods qlognehvi --problems zdt2 --seeds 1 --peers stock botorch-rust optuna

Ours is one call of `hedgerow.run`: reading the study, the run, the store and the scoring. The peers' time is their
loop alone, without scoring. Imports count on neither side. `botorch-rust` (PyPI) must be installed to be a peer.
Both sides get our initial design and noise, so the quality is paired: it is "no worse" if our mean log10 hypervolume
gap exceeds the peer's by at most 0.1 or two standard errors.
"""

import argparse
import itertools
import re
import tempfile
import time
import warnings
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import numpy as np

import hedgerow
from hedgerow.loop.isolation import one_thread


def load_peer(name):
    text = Path(__file__).with_name("stock.py").read_text()
    if name == "botorch-rust":
        text = re.sub(r"^from botorch\b", "from botorch_rs", text, flags=re.MULTILINE)
        text = text.replace("from gpytorch.mlls", "from botorch_rs.mlls")
    scope = {"__name__": name}
    exec(compile(text, "stock.py", "exec"), scope)
    return scope


def ours(method, problem, q, seed, budget=105):
    study = {"problems": problem, "strategies": method, "batch_sizes": q, "seeds": [seed], "noise": 0.01}
    with tempfile.TemporaryDirectory() as store:
        start = time.process_time()
        results = hedgerow.run(study | {"initial": 30, "budget": budget}, store, workers=0, progress=False)
        seconds = time.process_time() - start
    assert results.runs.status[0] == "done", results.runs.error[0]
    return seconds, results


class Paired(np.random.Generator):
    """Hands stock's loop the noise that our run had."""

    def __init__(self, seed, noise):
        super().__init__(np.random.PCG64(seed))
        self.noise = noise

    def standard_normal(self, shape):
        drawn, self.noise = np.split(self.noise, [shape[0]])
        return drawn


def theirs(peer, method, problem, q, seed, results):
    x, y, f = (np.array(results.evaluations[name].tolist()) for name in "xyf")
    design = results.study.problems[0].space.to_unit(x[:30])
    rng, sobol = Paired(seed, (y - f) / (0.01 * np.abs(f[:30].mean(axis=0)))), peer["qmc"].Sobol
    engines = iter([SimpleNamespace(random=lambda n: design)])
    paired = {
        "np": SimpleNamespace(**vars(np) | {"random": SimpleNamespace(default_rng=lambda seed: rng)}),
        "qmc": SimpleNamespace(Sobol=lambda *given, **named: next(engines, None) or sobol(*given, **named)),
    }
    with mock.patch.dict(peer, paired):
        start = time.process_time()
        outcome = peer["run"](peer["METHODS"][method], problem, q, seed)
        seconds = time.process_time() - start
    assert np.isclose(outcome["initial_hypervolume"], results.rounds.hypervolume[0])
    return seconds, outcome["hypervolume"]


def compare(method, problem, q, seeds, peers):
    ours(method, problem, q, 0, budget=30 + q)  # imports
    rows = {name: [] for name in ["ours", *peers]}
    for seed in range(seeds):
        seconds, results = ours(method, problem, q, seed)
        rows["ours"].append((seconds, results.runs.hypervolume[0]))
        for name, peer in peers.items():
            rows[name].append(theirs(peer, "optuna-gp" if name == "optuna" else method, problem, q, seed, results))
    best, own = results.study.problems[0].best_hypervolume, np.array(rows["ours"])
    for name, each in rows.items():
        seconds, volumes = np.transpose(each)
        line = f"{method:12} {problem:14} {name:13} {seconds.mean():8.2f} {volumes.mean():12.4f}"
        if name != "ours":
            excess = np.log10(best - own[:, 1]) - np.log10(best - volumes)
            error = excess.std(ddof=1) / np.sqrt(seeds) if seeds > 1 else 0
            verdict = "" if seeds == 1 else "no worse" if excess.mean() <= max(0.1, 2 * error) else "WORSE"
            line += f" {seconds.mean() / own[:, 0].mean():7.1f} {excess.mean():+8.3f} ± {error:.3f} {verdict}"
        print(line, flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--methods", nargs="+", default=["qhax-ucb"])
    parser.add_argument("--problems", nargs="+", default=["zdt2", "dtlz2"])
    parser.add_argument("--peers", nargs="*", choices=["stock", "botorch-rust", "optuna"], default=["stock"])
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--q", type=int, default=3)
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    loaded = {name: load_peer(name) for name in args.peers}
    print("method       problem        engine           CPU s  hypervolume   ratio  our excess log10 gap")
    with one_thread():
        for method, problem in itertools.product(args.methods, args.problems):
            compare(method, problem, args.q, args.seeds, loaded)
