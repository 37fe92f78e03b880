"""Tests of strategies against baselines, on hypervolume (regret, with one objective)."""

from collections.abc import Iterator, Mapping
from math import ceil, comb, log2
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from hedgerow.analysis.averages import nan_median
from hedgerow.analysis.selection import KEYS, Case, Selection, Source, require, select
from hedgerow.analysis.signed_rank import holm, wilcoxon
from hedgerow.analysis.tables import tidy
from hedgerow.numerics.arrays import Array

LEVEL = 0.05
VERDICTS = WORSE, EQUAL, BETTER, TOO_FEW = "worse", "equal", "better", "too few seeds"
_COLUMNS = [
    *(*KEYS, "baseline", "evaluations", "paired", "seeds", "baseline_seeds", "ties"),
    *("difference", "effect", "p_value", "p_holm", "verdict"),
]


def compare(source: Source, baseline: str | Mapping[str, str]) -> pd.DataFrame:
    """Each strategy's final scores against the baseline's.

    `baseline` is a label, or a mapping from each strategy to its own. Where the two are `paired`, this is Wilcoxon's
    signed-rank test on the `seeds` that both finished, of which `ties` gave equal scores. Where one is imported, it is
    Mann and Whitney's test on all finished runs of each.

    `difference` (the median over pairs of runs) and `effect` (the rank-biserial correlation) are positive where the
    strategy is better. `p_holm` corrects for the other tests of the case. The verdict is "too few seeds" where the
    seeds that differ could not have been significant, whichever way they fell.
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


def inner_strategies(source: Source) -> dict[str, str]:
    """The label of each strategy that takes another as one of its options, and the label of that one, run alone."""
    selection = select(source)
    specs = {each.label: each.spec for each in selection.results.study.strategies if each.label in selection.strategies}
    unlabelled = {"label": None}
    return {
        outer: inner
        for outer, spec in specs.items()
        for option in spec.values()
        if isinstance(option, dict)
        for inner, alone in specs.items()
        if option | unlabelled == alone | unlabelled
    }


def _baselines(selection: Selection, baseline: str | Mapping[str, str]) -> Mapping[str, str]:
    for label in [baseline] if isinstance(baseline, str) else [*baseline, *baseline.values()]:
        require("strategy", label, selection.strategies)
    if isinstance(baseline, str):
        return {label: baseline for label in selection.strategies if label != baseline}
    return baseline


class _Outcomes(NamedTuple):
    """Of some tests, each an array with one value for each."""

    seeds: Array
    baseline_seeds: Array
    ties: Array
    difference: Array
    effect: Array
    p_value: Array
    least_p: Array  # that these seeds could have given


def _tests(selection: Selection, baselines: Mapping[str, str], checkpoints: int) -> Iterator[dict[str, Any]]:
    for case in selection.cases:
        place = {label: row for row, label in enumerate(case.strategies)}
        pairs = [(place[one], place[other]) for one, other in baselines.items() if {one, other} <= place.keys()]
        if not pairs:
            continue
        ones, others = np.transpose(pairs)
        rounds = _checkpoints(case, checkpoints)
        losses = case.losses(case.history(case.score)[..., rounds]).transpose(0, 2, 1)  # S × checkpoints × N
        paired = case.paired[ones] & case.paired[others]
        found = _paired_tests(losses[ones], losses[others])  # pairs × checkpoints
        for pair in np.flatnonzero(~paired):
            for mark, samples in enumerate(zip(losses[ones[pair]], losses[others[pair]])):
                for column, value in zip(found, _unpaired_test(*samples)):
                    column[pair, mark] = value
        adjusted = holm(found.p_value)
        significant, possible = adjusted <= LEVEL, holm(found.least_p) <= LEVEL
        verdict = np.select([significant & (found.effect > 0), significant, possible], [BETTER, WORSE, EQUAL], TOO_FEW)
        yield (
            case.keys
            | found._asdict()
            | {
                "strategy": case.strategies[ones, None],
                "baseline": case.strategies[others, None],
                "evaluations": case.evaluations[rounds],
                "paired": paired[:, None],
                "p_holm": adjusted,
                "verdict": verdict.astype(object),
            }
        )


def _paired_tests(losses: Array, baseline: Array) -> _Outcomes:
    """Along the last axis, which is that of the seeds. NaN marks an unfinished run."""
    gains = _gains(losses, baseline)
    seeds, ties = (~np.isnan(gains)).sum(axis=-1), (gains == 0).sum(axis=-1)
    p, effect = (each.reshape(seeds.shape) for each in wilcoxon(gains.reshape(seeds.size, -1)))
    telling = np.where(ties < seeds, seeds - ties, seeds)  # the test drops ties; but what always ties is equal
    least_p = np.where(seeds > 0, 2.0 ** (1 - telling), np.nan)
    return _Outcomes(seeds, seeds.copy(), ties, nan_median(gains), effect, p, least_p)


def _unpaired_test(losses: Array, baseline: Array) -> tuple[float, ...]:
    """One value for each field of `_Outcomes`. The difference is Hodges and Lehmann's."""
    from scipy.stats import mannwhitneyu

    losses, baseline = losses[~np.isnan(losses)], baseline[~np.isnan(baseline)]
    n, m = len(losses), len(baseline)
    wins, p = mannwhitneyu(baseline, losses)
    least_p = 2 / comb(n + m, n)  # with ties SciPy approximates, and on a few runs may fall below it
    difference = nan_median(_gains(losses[:, None], baseline).ravel())
    return n, m, 0, float(difference), 2 * wins / (n * m) - 1, max(p, least_p), least_p


def _gains(losses: Array, baseline: Array) -> Array:
    """By how much the losses are lower than the baseline's: 0 where they are equal, if only both infinite."""
    differ = losses != baseline
    return np.subtract(baseline, losses, out=np.zeros(differ.shape), where=differ)


def _checkpoints(case: Case, count: int) -> list[int]:
    """The last round within each part of the budget, leaving out the initial design, which all strategies share."""
    marks = case.evaluations[-1] * np.arange(1, count + 1) / count
    rounds = np.unique(np.searchsorted(case.evaluations, marks, side="right") - 1)
    return rounds[rounds > 0].tolist() or [0]
