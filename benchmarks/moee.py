"""MOEE with the settings of the bundled study, and the search over a posterior that it shares with qHAX.

python benchmarks/moee.py                   # CPU seconds of whole runs, beside their targets
python benchmarks/moee.py --quality STORE   # median regret of ten seeds, beside the published one
"""

import argparse
import tempfile

import pandas as pd

import hedgerow

QHAX = {
    "problems": ["zdt2", {"use": "dtlz2", "n_variables": 6, "n_objectives": 3, "label": "dtlz2"}],
    "strategies": ["qhax-ucb"],
    "batch_sizes": [3],
    "initial": 30,
    "budget": 105,
    "noise": 0.01,
}
TARGETS = {"zdt2": 0.5, "dtlz2": 0.75, "branin": 15, "ackley-20": 120}
CHECKED = ["wang-freitas", "branin", "goldstein-price", "hartmann6", "ackley-10", "griewank-10"]


def run(study, store, **selection):
    return hedgerow.run(study, store, workers=0, progress=False, **selection)


def speed():
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        qhax = run(QHAX, first, seeds=10).runs
        moee = run("moee", second, seeds=1, problems=["branin", "ackley-20"], strategies="moee").runs
    runs = pd.concat([qhax, moee]).query("status == 'done'")
    table = runs.groupby(["strategy", "problem"], sort=False)[["evaluations", "fit_seconds", "cpu_seconds"]].median()
    print(table.assign(target=[TARGETS[problem] for _, problem in table.index]).round(2).to_string())


def quality(store):
    """A median passes if it is under 1e-5, or at most three MADs above the published one."""
    run("moee-weights", store, seeds=10, problems=CHECKED, strategies="moee")
    results = run("moee-weights", store, seeds=10, problems="wang-freitas", strategies="moee-82")
    published = {(each.problem, each.strategy): each for each in results.study.published}
    print(f"{'problem':16}{'strategy':9}{'runs':>5}{'median':>10}{'published':>10}{'limit':>10}")
    for cell, regrets in results.runs.query("status == 'done'").groupby(["problem", "strategy"], sort=False).regret:
        paper = published[cell]
        figures = regrets.median(), paper.value, max(paper.value + 3 * paper.spread, 1e-5)
        print(f"{cell[0]:16}{cell[1]:9}{len(regrets):5}" + "".join(f"{figure:10.3g}" for figure in figures))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--quality", metavar="STORE", help="where to keep the runs; it continues what is there")
    store = parser.parse_args().quality
    if store:
        quality(store)
    else:
        speed()
