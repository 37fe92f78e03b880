"""How the cost of a run grows with its budget, and what one round costs with very many observations.

    python benchmarks/surrogates.py run --strategy auto --problem "{use: zdt1, n_variables: 8}" --budgets 100 1000
    python benchmarks/surrogates.py round --problem "{use: dtlz2, n_variables: 100}" --budgets 20000 --batch 50

run    One run for each seed. At each budget it gives the CPU seconds spent in `ask`, and the gap to the best front.
round  A first `ask`, with no warm start, after that many uniform points: its CPU seconds and the process's peak memory.
"""

import argparse
import resource
import time

import numpy as np
import yaml
from failures import gap

import hedgerow


def prepared(args, seed):
    options = yaml.safe_load(args.problem)
    problem = hedgerow.problem(options.pop("use"), **options)
    space = problem.space()
    reference = {} if len(space.objectives) == 1 else {"reference": space.reference}
    optimizer = hedgerow.Optimizer(space.variables, space.objectives, args.strategy, seed=seed, **reference)
    for part in optimizer.strategy.parts():
        part.prepare()
    return problem, optimizer


def timed_ask(optimizer, batch):
    start = time.process_time()
    x = optimizer.ask(batch).to_numpy()
    return x, time.process_time() - start


def whole_run(args, seed):
    (problem, optimizer), rng, values, seconds = prepared(args, seed), np.random.default_rng(seed), [], 0
    for budget in args.budgets:
        while len(values) < budget:
            x, spent = timed_ask(optimizer, args.batch)
            y, seconds = problem.evaluate(x), seconds + spent
            optimizer.tell(x, y + rng.normal(0, args.noise, y.shape))
            values += list(y)
        print(f"seed {seed}, {budget:6} evaluations: {seconds:7.2f} s, gap {gap(problem, np.array(values)):.3g}")


def one_round(args, seed):
    for n in args.budgets:
        (problem, optimizer), rng = prepared(args, seed), np.random.default_rng(seed)
        x = problem.space().to_native(rng.random((n, len(problem.space().variables))))
        y = problem.evaluate(x)
        optimizer.tell(x, y + rng.normal(0, args.noise, y.shape))
        seconds = timed_ask(optimizer, args.batch)[1]
        megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
        print(f"seed {seed}, {n:6} points: {seconds:7.2f} s, {megabytes:.0f} MB")


if __name__ == "__main__":
    measures = {"run": whole_run, "round": one_round}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("--strategy", default="auto")
    parser.add_argument("--problem", default="{use: zdt1, n_variables: 8}")
    parser.add_argument("--budgets", type=int, nargs="+", default=[100, 1000])
    parser.add_argument("--batch", type=int, default=4)
    parser.add_argument("--noise", type=float, default=0, help="its standard deviation")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    args = parser.parse_args()
    for seed in args.seeds:
        measures[args.measure](args, seed)
