"""Schedules and clocks, against SciPy and pandas on the tables."""

import numpy as np
import pandas as pd
import pytest
from analysis.generated import generate, problem, stop
from scipy import stats

from hedgerow import InputError, analysis

KEYS = ["problem", "batch_size", "schedule", "strategy"]


@pytest.fixture(scope="module")
def results():
    def edit(cell, *run):
        if (cell.strategy.label, cell.seed, cell.batch_size) == ("b", 0, 2):
            stop(*run, "failed", "Boom")

    problems = [problem("p", budget=28, durations="exponential"), "untimed"]
    return generate(problems, ["a", "b"], (2, 4), 9, edit, schedules=["batch", "async"])


def at_time(results, time, **keys):
    """Each finished seed's hypervolume by then."""
    rounds = results.rounds.merge(analysis.select(results, problem="p", **keys).done[["run_id", "seed"]])
    return rounds[rounds["clock"] <= time].groupby("seed")["hypervolume"].last()


def test_schedules_are_never_pooled(results):
    done = results.runs.query("status == 'done'")
    for frame, column in [
        (analysis.summary(results, "cpu_seconds"), "mean"),
        (analysis.runtime(results), "cpu_seconds"),
    ]:
        assert frame.set_index(KEYS)[column].to_dict() == pytest.approx(
            done.groupby(KEYS)["cpu_seconds"].mean().to_dict()
        )
    assert analysis.ranking(results)["cases"].tolist() == [8, 8]
    with pytest.raises(InputError, match="one schedule"):
        analysis.friedman(analysis.select(results, batch_size=2))


def test_strategies_are_compared_when_the_quickest_run_ends(results):
    tests = analysis.compare(results, "a", equal="time")
    assert tests["problem"].tolist() == ["p"] * 4
    for row in tests.itertuples():
        keys = {"batch_size": row.batch_size, "schedule": row.schedule}
        assert row.time == analysis.select(results, problem="p", **keys).done["clock"].min()
        gains = (
            at_time(results, row.time, strategy="b", **keys) - at_time(results, row.time, strategy="a", **keys)
        ).dropna()
        assert (row.seeds, row.difference) == (len(gains), pytest.approx(gains.median()))
        assert row.p_value == pytest.approx(stats.wilcoxon(gains).pvalue)


def test_schedules_are_compared_at_equal_time(results):
    tests = analysis.compare_schedules(results)
    assert len(tests) == 4
    for row in tests.itertuples():
        assert row.time == analysis.select(results, problem="p", batch_size=row.batch_size).done["clock"].min()
        keys = {"batch_size": row.batch_size, "strategy": row.strategy}
        one, other = (at_time(results, row.time, schedule=each, **keys) for each in ("async", "batch"))
        assert row.difference == pytest.approx((one - other).median())
        assert row.p_value == pytest.approx(stats.wilcoxon(one, other).pvalue)


@pytest.mark.parametrize("target", [0.1, 0.01])
def test_the_time_to_a_target_counts_failures_as_never(results, target):
    runs = results.runs.query("problem == 'p'").set_index("run_id")
    reached = results.rounds[8 - results.rounds["hypervolume"] <= target * 4]  # every run starts at 4 of 8
    runs["time"] = reached.groupby("run_id")["clock"].min()
    runs["time"] = runs["time"].where(runs["status"] == "done").fillna(np.inf)
    groups = runs.assign(reached=np.isfinite(runs["time"])).groupby(KEYS)
    expected = groups.agg(reached=("reached", "sum"), time=("time", "median"), busy_share=("busy_share", "mean"))
    found = analysis.time_to_target(results, target).set_index(KEYS).sort_index()
    pd.testing.assert_frame_equal(found[list(expected)], expected)


def test_the_default_target_is_the_hardest_that_a_strategy_always_reaches(results):
    def in_reach(target):
        return np.isfinite(analysis.time_to_target(results, target).groupby("strategy")["time"].max()).any()

    (target,) = analysis.time_to_target(results)["target"].unique()
    assert in_reach(target) and not in_reach(target / 10**0.25)
    assert analysis.time_to_target(analysis.select(results, problem="untimed")).empty
