"""Tests of strategies against baselines, on hypervolume (regret, with one objective)."""

from collections.abc import Iterator, Mapping
from math import ceil, comb, log2
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hedgerow.analysis.averages import nan_median
from hedgerow.analysis.selection import KEYS, Case, Selection, Source, require, select
from hedgerow.analysis.signed_rank import holm, wilcoxon
from hedgerow.analysis.tables import tidy
from hedgerow.numerics.arrays import Array

LEVEL = 0.05
VERDICTS = WORSE, EQUAL, BETTER, TOO_FEW = "worse", "equal", "better", "too few seeds"
_OUTCOMES = ["paired", "seeds", "baseline_seeds", "ties", "difference", "effect", "p_value", "p_holm", "verdict"]

Equal = Literal["evaluations", "time"]


def compare(source: Source, baseline: str | Mapping[str, str], equal: Equal = "evaluations") -> pd.DataFrame:
    """Each strategy's final scores against the baseline's.

    `baseline` is a label, or a mapping from each strategy to its own. Where the two are `paired`, this is Wilcoxon's
    signed-rank test on the `seeds` that both finished, of which `ties` gave equal scores. Where one is imported, it is
    Mann and Whitney's test on all finished runs of each.

    `difference` (the median over pairs of runs) and `effect` (the rank-biserial correlation) are positive where the
    strategy is better. `p_holm` corrects for the other tests of the case. The verdict is "too few seeds" where the
    seeds that differ could not have been significant, whichever way they fell.

    With `equal="time"`, runs are compared at the `time` on their clocks at which the case's quickest run ended, so that
    none has used up its budget before. Runs that kept no clock are left out.
    """
    return significance(source, baseline, 1, equal)


def significance(
    source: Source, baseline: str | Mapping[str, str], checkpoints: int = 10, equal: Equal = "evaluations"
) -> pd.DataFrame:
    """`compare`, after each of `checkpoints` equal parts of the budget or time. Each is corrected by itself."""
    selection = select(source)
    require("comparison at equal", equal, get_args(Equal))
    tests = _tests(selection, _baselines(selection, baseline), checkpoints, equal)
    return tidy(tests, [*KEYS, "baseline", equal, *_OUTCOMES])


def compare_schedules(source: Source) -> pd.DataFrame:
    """Each strategy's asynchronous runs against its own in batches of the same size, as `compare` does at equal time.

    `p_holm` corrects for the other strategies on that problem and batch size.
    """
    cases = {tuple(case.keys.values()): case for case in select(source).cases if case.timed.any()}

    def pieces() -> Iterator[dict[str, Any]]:
        for (problem, q, schedule), one in cases.items():
            if schedule == "async" and (other := cases.get((problem, q, "batch"))):
                time = np.array([min(_first_end(one), _first_end(other))])
                losses, baseline = (_by_strategy(case, _losses_at(case, time)) for case in (one, other))
                if labels := [label for label in losses if label in baseline]:
                    ones, others = (np.array([each[label] for label in labels]) for each in (losses, baseline))
                    keys = one.keys | {"strategy": np.array(labels, object)[:, None], "time": time}
                    yield keys | _tested(ones, others, paired=np.ones(len(labels), bool))

    return tidy(pieces(), ["problem", "batch_size", "strategy", "time", *_OUTCOMES])


def tally(source: Source, baseline: str | Mapping[str, str], equal: Equal = "evaluations") -> pd.DataFrame:
    """In how many cases each strategy is worse than, equal to and better than the baseline."""
    return count_verdicts(compare(source, baseline, equal))


def count_verdicts(tests: pd.DataFrame) -> pd.DataFrame:
    """The `tally` of tests that `compare` has made."""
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


def _tests(
    selection: Selection, baselines: Mapping[str, str], checkpoints: int, equal: Equal
) -> Iterator[dict[str, Any]]:
    for case in selection.cases:
        marks: NDArray[Any]
        if equal == "evaluations":
            rounds = _checkpoints(case, checkpoints)
            marks, losses = case.evaluations[rounds], case.losses(case.history(case.score)[..., rounds])
        elif case.timed.any():
            marks = _first_end(case) * (np.arange(1, checkpoints + 1) / checkpoints)
            losses = _losses_at(case, marks)
        else:
            continue
        of, paired = _by_strategy(case, losses), dict(zip(case.strategies, case.paired))
        if pairs := [(one, other) for one, other in baselines.items() if {one, other} <= of.keys()]:
            labels = np.array(pairs, object)
            ones, others = (np.array([of[label] for label in side]) for side in labels.T)
            tested = _tested(ones, others, np.array([paired[one] and paired[other] for one, other in pairs]))
            yield case.keys | {"strategy": labels[:, :1], "baseline": labels[:, 1:], equal: marks} | tested


def _first_end(case: Case) -> float:
    return float(case.final("clock")[case.timed].min())


def _losses_at(case: Case, times: Array) -> Array:
    return np.where(case.timed[..., None], case.losses(case.at_times(case.score, times)), np.nan)


def _by_strategy(case: Case, losses: Array) -> dict[str, Array]:
    """S × N × checkpoints losses as checkpoints × N for each strategy that has any."""
    return {label: own.T for label, own in zip(case.strategies, losses) if not np.isnan(own).all()}


def _tested(losses: Array, baseline: Array, paired: NDArray[np.bool_]) -> dict[str, Any]:
    """The columns of P × checkpoints tests, from two P × checkpoints × N losses. Each checkpoint is one family."""
    found = _paired_tests(losses, baseline)
    for pair in np.flatnonzero(~paired):
        for mark, samples in enumerate(zip(losses[pair], baseline[pair])):
            for column, value in zip(found, _unpaired_test(*samples)):
                column[pair, mark] = value
    adjusted = holm(found.p_value)
    significant, possible = adjusted <= LEVEL, holm(found.least_p) <= LEVEL
    verdict = np.select([significant & (found.effect > 0), significant, possible], [BETTER, WORSE, EQUAL], TOO_FEW)
    return found._asdict() | {"paired": paired[:, None], "p_holm": adjusted, "verdict": verdict.astype(object)}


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
