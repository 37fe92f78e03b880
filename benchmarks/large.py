"""MORBO's protocol on one core: 200 + 1,800 evaluations in fifties, on the problems of the study `high-dimensional`.

    python benchmarks/large.py --strategies morbo auto nsga2 sobol --problems rover dtlz2 --seeds 3

A strategy is a name, or a mapping such as "{use: morbo, reuse: 10}". Each run gets its own process. The table gives
medians and worst cases over the seeds, and the exit status is 1 if a target is missed: three CPU minutes and 2 GB for
every run, and more hypervolume than `nsga2` and `sobol` in every seed.
"""

import argparse
import multiprocessing
import resource
import sys
import tempfile

import pandas as pd
from ruamel.yaml import YAML

import hedgerow
from hedgerow.study.bundled import bundled

MOST_SECONDS, MOST_MEGABYTES = 180, 2000
WITHOUT_MODEL = ["nsga2", "sobol"]


def measure(problem, strategy, seed):
    yaml = YAML(typ="safe")
    study = yaml.load(bundled()["high-dimensional"]) | {"strategies": [yaml.load(strategy)], "baseline": None}
    with tempfile.TemporaryDirectory() as store:
        run = hedgerow.run(study, store, workers=0, problems=problem, seeds=[seed], progress=False).runs.iloc[0]
    if run.status != "done":
        raise RuntimeError(run.error)
    figures = run[["hypervolume", "cpu_seconds", "fit_seconds"]].to_dict()
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
    return {"problem": problem, "strategy": strategy, "seed": seed, **figures, "megabytes": megabytes}


def misses(runs):
    simple = runs.strategy.isin(WITHOUT_MODEL)
    to_beat = runs.hypervolume.where(simple).groupby([runs.problem, runs.seed]).transform("max")
    beaten = ~simple & (runs.hypervolume <= to_beat)
    return runs[beaten | (runs.cpu_seconds > MOST_SECONDS) | (runs.megabytes > MOST_MEGABYTES)]


def main(problems, strategies, seeds):
    rows = []
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for seed in range(seeds):
            for problem in problems:
                for strategy in strategies:
                    rows.append(pool.apply(measure, (problem, strategy, seed)))
                    print(*rows[-1].values(), file=sys.stderr)
    runs = pd.DataFrame(rows)
    costs = dict.fromkeys(["cpu_seconds", "fit_seconds", "megabytes"], ("median", "max"))
    table = runs.groupby(["problem", "strategy"], sort=False).agg({"hypervolume": ("median", "min"), **costs})
    print(table.round(3).to_string())
    if len(missed := misses(runs)):
        sys.exit(f"These runs miss a target:\n{missed.to_string(index=False)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--problems", nargs="+", default=["rover", "dtlz2", "dtlz2-rotated"])
    parser.add_argument("--strategies", nargs="+", default=["morbo", *WITHOUT_MODEL])
    parser.add_argument("--seeds", type=int, default=3)
    main(**vars(parser.parse_args()))
