"""How much failed evaluations and penalty values cost a strategy.

    python benchmarks/failures.py random --seeds 20
    python benchmarks/failures.py regions --seeds 20 --save new.json
    python benchmarks/failures.py penalty retried

random   A tenth of the evaluations fail. The gap is set against that of a run with as many successes and no failures.
regions  Every evaluation in some region fails. Run it with another version, then compare by `--against FILE`.
penalty  A bowl returns 1e10 on 68% of the box.
retried  A tenth of Branin's points are told as failed, and then with their values.

A gap is the hypervolume that is missing to the best front's or, with one objective, the regret.
"""

import argparse
import json
from pathlib import Path

import moocore
import numpy as np

import hedgerow

BATCH, BUDGET = 4, 48
REGIONS = {  # of unit-cube points
    "zdt1, a third of the front": ("zdt1", lambda u: u[:, 0] > 0.66),
    "zdt1, away from the front": ("zdt1", lambda u: u[:, 1] + u[:, 2] > 1.1),
    "vehicle-crash, a corner": ("vehicle-crash", lambda u: u[:, 0] + u[:, 1] < 0.5),
    "branin-currin, a disc": ("branin-currin", lambda u: np.hypot(u[:, 0] - 0.1, u[:, 1] - 0.7) < 0.22),
    "branin, around all optima": ("branin", lambda u: (u[:, 1] < 0.25) | (u[:, 0] < 0.2)),
    "hartmann6, half the box": ("hartmann6", lambda u: u[:, 0] > 0.5),
}


def optimize(strategy, space, evaluate, budget, seed, batch=BATCH, retry=None):
    """The values of the successes, among `budget` evaluations."""
    reference = {} if len(space.objectives) == 1 else {"reference": space.reference}
    optimizer = hedgerow.Optimizer(space.variables, space.objectives, strategy, seed=seed, **reference)
    values = np.empty((0, len(space.objectives)))
    while len(values) < budget:
        x = optimizer.ask(min(batch, budget - len(values))).to_numpy(dtype=float)
        y = evaluate(x)
        if retry is not None and (again := retry.random(len(x)) < 0.1).any():
            optimizer.tell(x[again], y[again] * np.nan)
        optimizer.tell(x, y)
        values = np.vstack([values, y])
    return values[np.isfinite(values).all(axis=1)]


def gap(problem, values):
    if values.shape[1] == 1:
        return max(values.min() - problem.best_front()[0, 0], 1e-12)
    reference = problem.space().reference
    best = problem.best_hypervolume() or moocore.hypervolume(problem.best_front(), ref=reference)
    return best - moocore.hypervolume(values, ref=reference)


def failing(problem, fails):
    return lambda x: np.where(fails(problem.space().to_unit(x))[:, None], np.nan, problem.evaluate(x))


def ratio(gaps, others):
    """The geometric mean of paired ratios, its 95% interval, and the ratio of medians."""
    logs = np.log(np.divide(gaps, others))
    low, mean, high = np.exp(logs.mean() + np.array([-2, 0, 2]) * logs.std(ddof=1) / len(logs) ** 0.5)
    return f"{mean:.2f} ({low:.2f} to {high:.2f}); of medians {np.median(gaps) / np.median(others):.2f}"


def random_failures(strategy, args):
    for name in ("zdt1", "vehicle-crash", "branin-currin"):
        problem, gaps = hedgerow.problem(name), []
        for seed in range(args.seeds):
            rng = np.random.default_rng(seed)
            evaluate = failing(problem, lambda u, rng=rng: rng.random(len(u)) < 0.1)
            flaky = optimize(strategy, problem.space(), evaluate, BUDGET, seed)
            clean = optimize(strategy, problem.space(), problem.evaluate, len(flaky), seed)
            gaps.append([gap(problem, flaky), gap(problem, clean)])
        print(f"{strategy:9} {name:28} gap over that without failures: {ratio(*np.transpose(gaps))}")


def failing_regions(strategy, args):
    for label, (name, fails) in REGIONS.items():
        problem, key = hedgerow.problem(name), f"{strategy} {label}"
        runs = [
            optimize(strategy, problem.space(), failing(problem, fails), BUDGET, seed) for seed in range(args.seeds)
        ]
        args.gaps[key] = gaps = [gap(problem, values) for values in runs]
        line = (
            f"{strategy:9} {label:28} gap {np.median(gaps):8.3g}, failed {1 - np.mean([*map(len, runs)]) / BUDGET:4.0%}"
        )
        if args.against:
            line += f"; over the other's: {ratio(gaps, json.loads(args.against.read_text())[key][: args.seeds])}"
        print(line)


def penalty(strategy, args):
    def bowl(x):
        squares = np.square(x - 0.5).sum(axis=1, keepdims=True)
        return np.where(squares > 0.32 / np.pi, 1e10, np.square(x - [0.42, 0.6]).sum(axis=1, keepdims=True))

    space = hedgerow.Space.box([0, 0], [1, 1], 1, None)
    best = np.array([optimize(strategy, space, bowl, 32, seed, batch=1).min() for seed in range(args.seeds)])
    print(f"{strategy:9} bowl: median {np.median(best):.1e}, worst {best.max():.1e}, {sum(best > 1e-4)} above 1e-4")


def retried(strategy, args):
    problem, regrets = hedgerow.problem("branin"), []
    for seed in range(args.seeds):
        retries = np.random.default_rng(seed), None
        runs = [optimize(strategy, problem.space(), problem.evaluate, 40, seed, 1, retry) for retry in retries]
        regrets.append([gap(problem, values) for values in runs])
    with_retries, without = np.median(regrets, axis=0)
    print(f"{strategy:9} branin: median regret {with_retries:.1e} with retries, and {without:.1e} without")


if __name__ == "__main__":
    trials = {"random": random_failures, "regions": failing_regions, "penalty": penalty, "retried": retried}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("trials", nargs="+", choices=trials)
    parser.add_argument("--strategies", nargs="+", default=["auto", "qhax-ucb"])
    parser.add_argument("--seeds", type=int, default=12)
    parser.add_argument("--save", type=Path, help="write the gaps of `regions` here")
    parser.add_argument("--against", type=Path, help="compare the gaps of `regions` with saved ones")
    args = parser.parse_args(namespace=argparse.Namespace(gaps={}))
    for trial in args.trials:
        for strategy in args.strategies:
            trials[trial](strategy, args)
    if args.save:
        args.save.write_text(json.dumps(args.gaps))
