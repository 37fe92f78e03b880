"""Single rounds of the BoTorch baselines beside stock.py: CPU seconds, fit included, and the batches' scores.

    python benchmarks/baselines.py                                  # 30 observations
    python benchmarks/baselines.py --points 30 100 --cache stock.json

Both sides choose q = 3 points from the same data with the same sample and restart counts. Both batches are then
scored by stock's acquisition function on stock's model; higher is better. Ours is the median of five seeds.
Stock's qMOJES is numerically unsound (docs/methods/botorch.md), so its repaired form scores both batches too.
"""

import argparse
import itertools
import json
import time
import warnings
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import numpy as np
import stock
import torch
from botorch.acquisition.multi_objective import logei, parego
from botorch.acquisition.multi_objective.hypervolume_knowledge_gradient import _get_hv_value_function
from botorch.generation import gen_candidates_scipy
from scipy.stats import qmc

from hedgerow import Gp, Space, Strategy
from hedgerow.loop.isolation import one_thread
from hedgerow.loop.proposing.round import propose
from hedgerow.parts.botorch.conversion import as_botorch
from hedgerow_strategies.botorch.fused import entropy, improvement, optima

Q = 3
METHODS = ["qlognparego", "qlognehvi", "qhvkg", "qmojes"]
OPTIMAL_TAIL = {"zdt2": (1, 0.0), "dtlz2": (2, 0.5)}  # on the Pareto set, the variables from here on have this value


def observations(problem, n):
    """30 Sobol points, then points that close in on the Pareto set as a run's do, with the protocol's noise."""
    dimension, function = stock.PROBLEMS[problem][0]()
    rng = np.random.default_rng(0)
    x = qmc.Sobol(dimension, rng=rng).random_base2(10)[:n]
    start, optimum = OPTIMAL_TAIL[problem]
    x[30:, start:] = optimum + (x[30:, start:] - optimum) * np.geomspace(0.7, 0.02, n - 30)[:, None]
    exact = function(x)
    return x, exact + 0.01 * np.abs(exact[:30].mean(axis=0)) * rng.standard_normal(exact.shape)


@contextmanager
def same_weights(objectives):
    """Makes qLogNParEGO draw the same Q weights on both sides, so that their batches can be compared."""
    weights = torch.tensor(np.random.default_rng(0).dirichlet(np.ones(objectives), Q))
    draw = mock.Mock(side_effect=itertools.cycle(weights[:, None]))
    with mock.patch.object(parego, "sample_simplex", draw), mock.patch.object(improvement, "sample_simplex", draw):
        yield


def stock_round(method, x, y, reference):
    torch.manual_seed(0)
    start = time.process_time()
    batch = stock.METHODS[method](stock.fit(x, y), x, y, Q, np.random.default_rng(0), reference)
    return time.process_time() - start, batch.tolist()


def our_round(method, x, y, reference, seed):
    """From a cold start: the fit has no earlier round to begin from."""
    strategy = Strategy.model_validate(method)
    for part in strategy.parts():
        part.prepare()
    space = Space(
        variables={f"x{j}": (0, 1) for j in range(x.shape[1])},
        objectives={f"f{m}": "minimize" for m in range(y.shape[1])},
        reference=reference.tolist(),
    )
    start = time.process_time()
    proposal = propose(strategy, space, x, y, q=Q, seed=seed, round=1, state=None)[0]
    return time.process_time() - start, proposal.points.tolist()


def judge(method, x, y, reference):
    """Stock's acquisition function, with samples that neither side has seen, as a function of a Q × d batch."""
    torch.manual_seed(1)
    model, baseline, cube = stock.fit(x, y), torch.tensor(x), stock.unit_cube(x)
    reference = -torch.tensor(reference)
    if method == "qlognehvi":
        return stock.qLogNoisyExpectedHypervolumeImprovement(model, reference, baseline, prune_baseline=True)
    if method == "qlognparego":
        each = [stock.qLogNParEGO(model, baseline, prune_baseline=True) for _ in range(Q)]
        return lambda batch: sum(acquisition(batch) for acquisition in each) / Q
    if method == "qmojes":
        try:
            sets, fronts = stock.sample_optimal_points(model, cube, num_samples=8, num_points=8)
        except RuntimeError:
            sets, fronts = stock.sample_optimal_points(model, cube, num_samples=8, num_points=1)
        boxes = stock.compute_sample_box_decomposition(fronts)
        return stock.qLowerBoundMultiObjectiveJointEntropySearch(model, sets, fronts, boxes)
    # The value of a batch is that of the best fantasy fronts, which start from the best front of today's mean.
    acquisition = stock.qHypervolumeKnowledgeGradient(model, reference, num_fantasies=10, num_pareto=10)
    today = _get_hv_value_function(model, reference, use_posterior_mean=True)
    fronts = stock.optimize_acqf(today, cube, 10, 4, 64, {"maxiter": 100})[0].repeat(1, 10, 1)

    def best_value(batch):
        def value(points):
            return acquisition(torch.cat([batch[None], points], dim=1))

        return gen_candidates_scipy(fronts, value, cube[0], cube[1], options={"maxiter": 25})[1]

    return best_value


def repaired_judge(x, y):
    """qMOJES on stock's model, with optimised sample fronts and stable moments."""
    rng, cube = np.random.default_rng(99), stock.unit_cube(x)
    converted = as_botorch(Gp().fit(x, y, cube.numpy(), None, rng)[0])
    sets, fronts = optima.sample_fronts(converted, SimpleNamespace(x=x, n_variables=x.shape[1], rng=rng), 32, 8)
    return entropy.StableMojes(stock.fit(x, y), sets, fronts, stock.compute_sample_box_decomposition(fronts))


def scores(score, theirs, ours):
    values = [score(torch.tensor(batch, dtype=torch.double)).item() for batch in [theirs, *ours]]
    return f"{values[0]:14.4f} {np.median(values[1:]):10.4f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS)
    parser.add_argument("--problems", nargs="+", choices=OPTIMAL_TAIL, default=list(OPTIMAL_TAIL))
    parser.add_argument("--points", nargs="+", type=int, choices=[30, 100], default=[30])
    parser.add_argument("--cache", type=Path, help="keep stock's slow rounds in this file, and reuse them")
    args = parser.parse_args()
    cache = json.loads(args.cache.read_text()) if args.cache and args.cache.exists() else {}
    logei._try_load_fused_kernel()  # stock keeps its C++ kernel, compiled outside the timings
    print("method       problem points  stock s   ours s  ratio  stock's score  our score")
    for method, problem, n in itertools.product(args.methods, args.problems, args.points):
        data = *observations(problem, n), np.array(stock.PROBLEMS[problem][1], dtype=float)
        with same_weights(len(data[2])):
            if (key := f"{method} {problem} {n}") not in cache:
                cache[key] = stock_round(method, *data)
                if args.cache:
                    args.cache.write_text(json.dumps(cache))
            seconds, batches = zip(*[our_round(method, *data, seed) for seed in range(5)])
            score = judge(method, *data)
        (slow, batch), fast = cache[key], np.median(seconds)
        times = f"{slow:8.2f} {fast:8.3f} {slow / fast:6.0f}"
        print(f"{method:12} {problem:7} {n:6} {times} {scores(score, batch, batches)}", flush=True)
        if method == "qmojes":
            print(f"{'  under the repaired acquisition':52} {scores(repaired_judge(*data[:2]), batch, batches)}")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with one_thread():
        main()
