"""Paired tests of strategies against baselines, on hypervolume (regret, with one objective)."""

from collections.abc import Iterator, Mapping
from math import ceil, log2
from typing import Any

import numpy as np
import pandas as pd

from hedgerow.analysis.averages import nan_median
from hedgerow.analysis.selection import KEYS, Case, Selection, Source, require, select
from hedgerow.analysis.signed_rank import holm, wilcoxon
from hedgerow.analysis.tables import tidy

LEVEL = 0.05
VERDICTS = ["worse", "equal", "better", "too few seeds"]
_COLUMNS = [*KEYS, "baseline", "evaluations", "seeds", "difference", "effect", "p_value", "p_holm", "verdict"]


def compare(source: Source, baseline: str | Mapping[str, str]) -> pd.DataFrame:
    """Each strategy's final scores against the baseline's, on the seeds that both finished.

    `baseline` is a label, or a mapping from each strategy to its own. `difference` (the median of the paired
    differences) and `effect` (the rank-biserial correlation) are positive where the strategy is better. `p_holm`
    corrects for the other tests of the case. The verdict is "too few seeds" where no outcome could have been
    significant.
    """
    return significance(source, baseline, checkpoints=1)


def significance(source: Source, baseline: str | Mapping[str, str], checkpoints: int = 10) -> pd.DataFrame:
    """`compare`, after each of `checkpoints` equal parts of the budget. Each checkpoint is corrected by itself."""
    selection = select(source)
    return tidy(_tests(selection, _baselines(selection, baseline), checkpoints), _COLUMNS)


def tally(source: Source, baseline: str | Mapping[str, str]) -> pd.DataFrame:
    """In how many cases each strategy is worse than, equal to and better than the baseline."""
    tests = compare(source, baseline)
    counts = pd.DataFrame({verdict: tests["verdict"] == verdict for verdict in VERDICTS})
    return counts.groupby([tests["strategy"], tests["baseline"]], sort=False).sum().reset_index()


def seeds_needed(comparisons: int) -> int:
    """The fewest seeds with which one of so many tests can be significant: the least p-value of n seeds is 2^(1−n)."""
    return ceil(1 + log2(max(comparisons, 1) / LEVEL))


def catalyst_pairs(source: Source) -> dict[str, str]:
    """Each catalyst's label, and that of the strategy which is its criterion alone."""
    selection = select(source)
    specs = {each.label: each.spec for each in selection.results.study.strategies if each.label in selection.strategies}
    return {
        catalyst: label
        for catalyst, spec in specs.items()
        for label, other in specs.items()
        if spec.get("use") == "catalyst" and spec["criterion"] | {"label": None} == other | {"label": None}
    }


def _baselines(selection: Selection, baseline: str | Mapping[str, str]) -> Mapping[str, str]:
    for label in [baseline] if isinstance(baseline, str) else [*baseline, *baseline.values()]:
        require("strategy", label, selection.strategies)
    if isinstance(baseline, str):
        return {label: baseline for label in selection.strategies if label != baseline}
    return baseline


def _tests(selection: Selection, baselines: Mapping[str, str], checkpoints: int) -> Iterator[dict[str, Any]]:
    for case in selection.cases:
        place = {label: row for row, label in enumerate(case.strategies)}
        pairs = [(place[one], place[other]) for one, other in baselines.items() if {one, other} <= place.keys()]
        if not pairs:
            continue
        ones, others = np.transpose(pairs)
        rounds = _checkpoints(case, checkpoints)
        losses = case.losses(case.history(case.score)[..., rounds]).transpose(0, 2, 1)  # S × checkpoints × N
        gains = np.zeros_like(losses[ones])  # and stay so where two losses are equal, if only both infinite
        np.subtract(losses[others], losses[ones], out=gains, where=losses[others] != losses[ones])
        seeds = (~np.isnan(gains)).sum(axis=2)
        p, effect = (each.reshape(seeds.shape) for each in wilcoxon(gains.reshape(seeds.size, -1)))
        adjusted, at_best = holm(p), holm(np.where(seeds > 0, 2.0 ** (1 - seeds), np.nan))
        verdict = np.select([adjusted <= LEVEL, at_best <= LEVEL], [np.where(effect > 0, 2, 0), 1], 3)
        yield case.keys | {
            "strategy": case.strategies[ones, None],
            "baseline": case.strategies[others, None],
            "evaluations": case.evaluations[rounds],
            "seeds": seeds,
            "difference": nan_median(gains),
            "effect": effect,
            "p_value": p,
            "p_holm": adjusted,
            "verdict": np.array(VERDICTS, object)[verdict],
        }


def _checkpoints(case: Case, count: int) -> list[int]:
    """The last round within each part of the budget, leaving out the initial design, which all strategies share."""
    marks = case.evaluations[-1] * np.arange(1, count + 1) / count
    rounds = np.unique(np.searchsorted(case.evaluations, marks, side="right") - 1)
    return rounds[rounds > 0].tolist() or [0]
