"""Tests, ranks and averages, against SciPy and worked examples."""

import numpy as np
import pytest
from analysis.generated import generate, problem, stop, strategy
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from hedgerow import InputError, analysis
from hedgerow.analysis.averages import median_and_interval
from hedgerow.analysis.signed_rank import holm, wilcoxon
from hedgerow.store.manifest import StrategyInfo


def scored(scores, objectives=2):
    """Results with these final scores: {problem: {strategy: one per seed}}, where None marks a failed run."""
    labels = list(dict.fromkeys(label for each in scores.values() for label in each))
    column = "regret" if objectives == 1 else "hypervolume"

    def edit(cell, run, rounds, evaluations):
        if cell.strategy.label not in scores[cell.problem.label]:
            return False
        score = scores[cell.problem.label][cell.strategy.label][cell.seed]
        if score is None:
            run[column] = 1e9  # as far as it got, which must count for nothing
            return stop(run, rounds, evaluations, "failed", "Boom")
        run[column] = rounds[column][-1] = score
        return True

    seeds = len(next(iter(next(iter(scores.values())).values())))
    return generate([problem(label, objectives) for label in scores], labels, seeds=seeds, edit=edit)


@pytest.mark.parametrize("n", [1, 2, 5, 8, 14, 30, 50, 51, 200])
@pytest.mark.parametrize("rounded", [False, True], ids=["distinct", "ties and zeros"])
def test_wilcoxon_matches_scipy(n, rounded):
    differences = np.random.default_rng(n).normal(0.8, 2, (3, n))
    differences = differences.round() if rounded and n > 1 else differences
    p, effect = wilcoxon(np.column_stack([np.full(3, np.nan), differences]))
    for row, each in enumerate(differences):
        assert p[row] == pytest.approx(stats.wilcoxon(each).pvalue, rel=1e-9)
        nonzero = each[each != 0]
        ranks = stats.rankdata(abs(nonzero))
        assert effect[row] == pytest.approx((ranks[nonzero > 0].sum() - ranks[nonzero < 0].sum()) / ranks.sum())


def test_identical_samples_are_equal_and_no_pairs_are_no_test():
    p, effect = wilcoxon(np.array([[0.0] * 20, [np.nan] * 20]))
    np.testing.assert_equal([p, effect], [[1, np.nan], [0, np.nan]])


def test_holm_on_a_worked_example():
    p = np.array([[0.01, 0.04, np.nan, 0.03, 0.005], [0.9, 0.6, 0.5, 0.7, 0.8]]).T
    np.testing.assert_allclose(holm(p).T, [[0.03, 0.06, np.nan, 0.06, 0.02], [1] * 5])


@pytest.mark.parametrize("n", [3, 7, 10, 20, 21])
def test_the_median_interval_is_the_bootstrap_one(n):
    sample = np.random.default_rng(n).lognormal(size=n)
    values = np.append(sample, -1e9)[None, :, None]
    center, low, high = np.ravel(median_and_interval(values, np.arange(n + 1)[None] < n))
    expected = stats.bootstrap([sample], np.median, n_resamples=50_000, method="percentile", rng=0).confidence_interval
    assert center == np.median(sample)
    if n % 2:
        assert (low, high) == expected
    else:  # SciPy's ends may lie midway between two values
        assert low <= expected.low and expected.high <= high
        assert ((sample >= low) & (sample < expected.low)).sum() <= 2
        assert ((sample <= high) & (sample > expected.high)).sum() <= 2


@pytest.mark.parametrize("objectives", [1, 2])
def test_comparisons_are_paired_corrected_and_signed(objectives):
    rng = np.random.default_rng(0)
    base, sign = rng.normal(0, 50, 12), 1 if objectives == 2 else -1
    rivals = {
        "up": base + sign * rng.random(12),
        "down": base - sign * rng.random(12),
        "same": base + rng.normal(size=12),
    }
    results = scored({"p": {"base": base, **rivals}}, objectives)
    tests = analysis.compare(results, "base")
    assert tests["verdict"].tolist() == ["better", "worse", "equal"]
    np.testing.assert_allclose(tests["p_value"], [stats.wilcoxon(each, base).pvalue for each in rivals.values()])
    np.testing.assert_allclose(tests["p_holm"], [3 / 2**11, 3 / 2**11, tests["p_value"][2]])
    np.testing.assert_allclose(tests["difference"], [np.median(sign * (each - base)) for each in rivals.values()])
    assert analysis.tally(results, "base")[["worse", "equal", "better"]].to_numpy().tolist() == [
        [0, 0, 1],
        [1, 0, 0],
        [0, 1, 0],
    ]


@pytest.mark.parametrize(("theirs", "shift"), [(4, 3), (12, 2), (12, 0), (1, 9)])
def test_imported_results_get_unpaired_tests(theirs, shift):
    rng = np.random.default_rng(theirs)
    scores = {"base": rng.normal(size=12), "ours": rng.normal(size=12), "theirs": rng.normal(shift, size=theirs)}

    def edit(cell, run, rounds, evaluations):
        run["hypervolume"] = rounds["hypervolume"][-1] = scores[cell.strategy.label][cell.seed]

    given = {StrategyInfo.place("p", 1, seed): "" for seed in range(theirs)}
    results = generate(
        ["p"], ["base", "ours", strategy("theirs", imported=True, imported_runs=given)], seeds=12, edit=edit
    )
    ours, test = analysis.compare(results, "base").itertuples()
    expected = stats.mannwhitneyu(scores["theirs"], scores["base"])
    assert (ours.paired, test.paired, test.seeds, test.baseline_seeds) == (True, False, theirs, 12)
    assert (test.p_value, test.effect) == pytest.approx((expected.pvalue, 2 * expected.statistic / theirs / 12 - 1))
    assert test.difference == pytest.approx(np.median(scores["theirs"][:, None] - scores["base"]))
    assert test.verdict == ("too few seeds" if theirs == 1 else "better" if shift else "equal")
    assert analysis.compare(results, "theirs")["effect"][0] == pytest.approx(-test.effect)
    assert analysis.ranks(results)["rank"].tolist() == stats.rankdata([-np.median(x) for x in scores.values()]).tolist()
    assert analysis.progress(results)[["planned", "waiting"]].sum().tolist() == [24 + theirs, 0]


def test_failing_the_hard_seeds_is_no_advantage():
    results = scored({"p": {"quitter": [None, None, None, 8, 9], "steady": [1, 2, 3, 8.5, 9.5]}})
    assert analysis.ranking(results)[["strategy", "runs"]].to_numpy().tolist() == [["steady", 5], ["quitter", 2]]
    assert analysis.compare(results, "steady")[["seeds", "difference"]].to_numpy().tolist() == [[2, -0.5]]
    assert analysis.summary(results, "hypervolume")[["seeds", "mean"]].to_numpy().tolist() == [[2, 8.5], [5, 4.8]]


@pytest.mark.parametrize("rivals", [1, 2, 4])
def test_too_few_seeds_is_said_exactly_when_nothing_could_be_significant(rivals):
    enough = analysis.seeds_needed(rivals)
    for seeds, verdict in [(enough - 1, "too few seeds"), (enough, "better")]:
        scores = {"base": np.zeros(seeds)} | {f"r{r}": 1.0 + np.arange(seeds) for r in range(rivals)}
        assert set(analysis.compare(scored({"p": scores}), "base")["verdict"]) == {verdict}


def test_significance_maps_test_each_checkpoint_by_itself():
    results = generate([problem("p", initial=20, budget=300)], ["a", "b"], batch_sizes=[4])
    tests = analysis.significance(results, "a")
    assert tests["evaluations"].tolist() == [28, 60, 88, 120, 148, 180, 208, 240, 268, 300]
    rounds = results.rounds.merge(results.runs[["run_id", "strategy"]])
    for evaluations, p in tests[["evaluations", "p_holm"]].to_numpy():
        samples = rounds[rounds["evaluations"] == evaluations].groupby("strategy")["hypervolume"]
        assert p == pytest.approx(stats.wilcoxon(*(each.to_numpy() for _, each in samples)).pvalue)


def test_each_catalyst_meets_its_own_criterion():
    specs = {"plain": {"use": "saf", "restarts": 5}, "other": {"use": "saf", "restarts": 9}}
    specs |= {f"c{n}": {"use": "catalyst", "criterion": {"use": "saf", "restarts": n}} for n in (5, 9, 7)}
    results = generate(["p"], [strategy(*each) for each in specs.items()])
    assert (pairs := analysis.inner_strategies(results)) == {"c5": "plain", "c9": "other"}
    assert analysis.compare(results, pairs)[["strategy", "baseline"]].to_numpy().tolist() == [
        ["c5", "plain"],
        ["c9", "other"],
    ]


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(st.lists(st.integers(0, 3), min_size=3, max_size=3), min_size=1, max_size=5))
def test_ranks_are_those_of_the_medians(scores):
    results = scored({"p": {f"s{place}": each for place, each in enumerate(scores)}})
    assert analysis.ranks(results)["rank"].tolist() == stats.rankdata(-np.median(scores, axis=1)).tolist()


def test_beating_the_best_front_by_more_ranks_higher():
    assert analysis.ranking(scored({"p": {"at": [8], "past": [8.1], "far": [9]}}))["strategy"].tolist() == [
        "far",
        "past",
        "at",
    ]
    assert analysis.ranking(scored({"p": {"at": [0], "past": [-1]}}, 1))["strategy"].tolist() == ["past", "at"]


def test_a_run_without_a_score_ranks_last():
    results = scored({"p": {"void": [np.nan] * 7, "void too": [np.nan] * 7, "poor": [1e6] * 7}}, objectives=1)
    assert analysis.ranks(results)["rank"].tolist() == [2.5, 2.5, 1]
    assert analysis.compare(results, "void")["verdict"].tolist() == ["equal", "better"]


def test_a_strategy_that_lost_every_case_it_entered_is_not_first():
    hard = {label: {"auto": [2], "sobol": [3]} for label in "abc"}
    ranking = analysis.ranking(scored({"single": {"ei": [1], "auto": [2], "sobol": [0]}} | hard)).set_index("strategy")
    assert ranking["mean_rank"].to_dict() == {"sobol": 1.5, "auto": 1.75, "ei": 2.75}
    assert ranking.loc["ei", ["wins", "cases", "missed"]].tolist() == [0, 1, 3]


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.sampled_from(["skips", "fails", "fails a seed"]))
def test_skipping_or_failing_never_helps(seed, how):
    scores = np.random.default_rng(seed).integers(0, 4, (3, 3, 3)).tolist()
    table = {f"p{p}": dict(zip("abc", rows)) for p, rows in enumerate(scores)}
    before = analysis.ranking(scored(table)).set_index("strategy")["mean_rank"]
    own = table["p2"].pop("a")
    if how != "skips":
        table["p2"]["a"] = [None, *(own[1:] if how == "fails a seed" else [None, None])]
    change = analysis.ranking(scored(table)).set_index("strategy")["mean_rank"] - before
    assert change["a"] >= 0 >= change[["b", "c"]].max()


def test_one_decliner_leaves_the_friedman_test_to_the_rest():
    rest = {f"p{p}": {"a": [3], "b": [2 * (p % 2)], "c": [1]} for p in range(4)}
    test, alone = analysis.friedman(scored(rest | {"p0": rest["p0"] | {"picky": [9]}})), analysis.friedman(scored(rest))
    assert test.ranks.equals(alone.ranks) and test[1:] == alone[1:] and len(test.problems) == 4


def test_the_seeds_that_differ_decide_whether_there_are_too_few():
    def verdict(differing):
        scores = {
            "base": np.zeros(12),
            "new": np.append(np.arange(1, differing + 1) * (-1) ** np.arange(differing), [0] * 12),
        }
        return analysis.compare(scored({"p": scores}), "base")[["seeds", "ties", "verdict"]].to_numpy().tolist()

    assert [verdict(n) for n in (4, 6, 0)] == [[[12, 8, "too few seeds"]], [[12, 6, "equal"]], [[12, 12, "equal"]]]


@pytest.mark.parametrize(("k", "nemenyi"), [(3, 2.343), (4, 2.569), (10, 3.164)])  # Demšar (2006), table 5
def test_friedman_matches_scipy(k, nemenyi):
    scores = np.random.default_rng(k).integers(0, 5, (7, k)) + np.arange(k) // 2
    table = {f"p{p}": {f"s{s}": [score] for s, score in enumerate(row)} for p, row in enumerate(scores)}
    test = analysis.friedman(scored(table | {"incomplete": {"s0": [1]}}))
    assert test.problems == list(table)
    assert (test.statistic, test.p_value) == pytest.approx(tuple(stats.friedmanchisquare(*scores.T)))
    np.testing.assert_allclose(test.ranks["mean_rank"], np.sort(stats.rankdata(-scores, axis=1).mean(axis=0)))
    scale = (k * (k + 1) / (6 * 7)) ** 0.5
    assert test.critical_difference == pytest.approx(nemenyi * scale, rel=5e-4)
    assert test.critical_difference == pytest.approx(
        stats.studentized_range.ppf(0.95, k, np.inf) / 2**0.5 * scale, rel=1e-5
    )


def test_friedman_needs_independent_problems():
    assert analysis.friedman(generate(["p"], ["a", "b"], seeds=1)) is None
    with pytest.raises(InputError, match="one batch size"):
        analysis.friedman(generate(["p", "q"], ["a", "b"], batch_sizes=[1, 2], seeds=1))
