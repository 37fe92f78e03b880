"""Each strategy's final gap to the best, relative to one strategy's: python benchmarks/gaps.py STORE --to qlognehvi

A cell is the ratio of the medians over seeds, of the hypervolume gap or with one objective the regret, as a geometric
mean over batch sizes. Under 1 is better.
"""

import argparse

import numpy as np

import hedgerow


def main(store, base):
    runs = hedgerow.load(store).runs.query("status == 'done'")
    runs["gap"] = (10**runs.log_hv_gap).fillna(runs.regret.clip(lower=1e-12))
    medians = runs.groupby(["problem", "batch_size", "strategy"], sort=False).gap.median().unstack(sort=False)
    logs = np.log(medians.div(medians[base], axis=0))
    table = np.exp(logs.groupby("problem", sort=False).mean())
    for q, rows in logs.groupby("batch_size"):
        table.loc[f"all, q = {q}"] = np.exp(rows.mean())
    table.loc["all"] = np.exp(logs.mean())
    table.loc["CPU s a run"] = runs.groupby("strategy").cpu_seconds.mean()
    table.loc["runs"] = runs.strategy.value_counts()
    print(table.round(2).to_string())
    if "auto" in medians:
        excess = (medians.auto / medians.drop(columns="auto").min(axis=1)).nlargest(4)
        print("\nauto's gap over the best other's, where that is largest:", excess.round(2).to_string(), sep="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("store")
    parser.add_argument("--to", default="qlognehvi", help="the label of the strategy to compare with")
    arguments = parser.parse_args()
    main(arguments.store, arguments.to)
