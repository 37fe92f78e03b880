"""The criteria and their catalysts, with the settings of the bundled study.

python benchmarks/catalysts.py                   # CPU seconds of one 300-evaluation run each; the target is 40
python benchmarks/catalysts.py --quality STORE   # ten seeds of 150 evaluations: do the catalysts help?
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from ruamel.yaml import YAML
from scipy.stats import spearmanr

import hedgerow
from hedgerow import analysis

STUDY = YAML(typ="safe").load(Path(__file__).parents[1] / "studies" / "catalysts.yaml")


def speed(problems):
    with tempfile.TemporaryDirectory() as store:
        study = STUDY | {"log_loss": 0}
        runs = hedgerow.run(study, store, workers=0, seeds=1, problems=problems, progress=False).runs
    columns = ["problem", "strategy", "evaluations", "fit_seconds", "cpu_seconds", "hypervolume", "fallbacks"]
    print(runs[columns].round(3).to_string(index=False))


def quality(problems, store):
    """Medians over seeds. Log loss is that of the last round, averaged over the objectives."""
    results = hedgerow.run(STUDY | {"budget": 150, "seeds": 10}, store, workers=0, problems=problems, progress=False)
    last = results.rounds.groupby("run_id").log_loss.last().map(np.mean)
    runs = results.runs.join(last, on="run_id").set_index(["problem", "strategy", "seed"])
    pairs = analysis.inner_strategies(results)
    tests = analysis.compare(results, pairs).set_index(["problem", "strategy"])
    table = runs.groupby(["problem", "strategy"], sort=False)[["log_hv_gap", "log_loss", "cpu_seconds"]].median()
    for problem, strategy in tests.index:
        own, base = runs.loc[problem].loc[strategy], runs.loc[problem].loc[pairs[strategy]]
        gains = base.log_hv_gap - own.log_hv_gap
        table.loc[(problem, strategy), ["wins", "gain~loss"]] = (gains > 0).sum(), spearmanr(gains, own.log_loss)[0]
    print(table.join(tests[["p_value", "p_holm", "verdict"]]).round(3).to_string(na_rep=""))
    print("gain~loss: Spearman's correlation over seeds between the catalyst's gain and its log loss")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--quality", metavar="STORE", help="where to keep the runs; it continues what is there")
    parser.add_argument("--problems", nargs="+", help="default: dtlz2, and dtlz1 too with --quality")
    arguments = parser.parse_args()
    if arguments.quality:
        quality(arguments.problems or ["dtlz2", "dtlz1"], arguments.quality)
    else:
        speed(arguments.problems or ["dtlz2"])
