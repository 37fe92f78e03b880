"""Batches and asynchrony, on the simulated clock and the real one."""

import heapq
import json

import moocore
import numpy as np
import pytest
from scipy import stats
from support import PORTFOLIO, QUICK_SEARCH, content, function, log_rows, matrix, run

import hedgerow
from hedgerow.contracts.streams import stream
from hedgerow.loop import clocks
from hedgerow.store.store import Store

BOTH = {"schedules": ["batch", "async"], "durations": "half-normal", "search": QUICK_SEARCH}


def test_the_simulated_clocks_agree_with_a_queue(tmp_path):
    results = run(tmp_path, strategies=["sobol", "random"], batch_sizes=8, initial=6, budget=67, **BOTH)
    assert len(results.runs) == 8
    for one in results.runs.itertuples():
        durations = np.abs(stream(one.seed, 0, "durations").normal(0, np.sqrt(np.pi / 2), 67))[6:]
        if one.schedule == "batch":
            ends = np.cumsum([durations[first : first + 8].max() for first in range(0, 61, 8)])
        else:
            free, ends = [0.0] * 8, []
            for duration in durations:
                ends.append(heapq.heappop(free) + duration)
                heapq.heappush(free, ends[-1])
        assert results.rounds.clock[results.rounds.run_id == one.run_id].tolist() == pytest.approx([0, *sorted(ends)])
        assert (one.clock, one.busy_share) == pytest.approx((max(ends), durations.sum() / 8 / max(ends)))


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("half-normal", stats.halfnorm(scale=np.sqrt(np.pi / 2))),
        ("exponential", stats.expon()),
        ("pareto", stats.pareto(5, scale=0.8)),
    ],
)
def test_durations_follow_their_distribution_of_mean_one(kind, expected):
    assert expected.mean() == pytest.approx(1)
    assert stats.kstest(clocks.DRAWS[kind](np.random.default_rng(0), 5000), expected.cdf).pvalue > 0.01


def watching(context):
    seen = {"observed": len(context.x), "pending": len(context.pending), "q": context.q}
    return hedgerow.Proposal(context.rng.random((context.q, context.n_variables)), diagnostics=seen)


def test_a_strategy_knows_only_what_has_ended_and_scores_follow_the_clock(tmp_path):
    results = run(tmp_path, strategies=[watching], batch_sizes=3, seeds=1, **BOTH | {"schedules": "async"})
    seen = [tuple(json.loads(text).values()) for text in results.rounds.diagnostics[1:]]
    assert seen == [(6, 0, 1), (6, 1, 1), (6, 2, 1), (7, 2, 1), (8, 2, 1), (9, 2, 1)]
    log = [row for row in log_rows(Store(tmp_path)).to_pylist() if row["kind"] == "evaluation"]
    by_clock = np.array([row["f"] for row in sorted(log, key=lambda row: (row["clock"] or 0, row["position"]))])
    assert by_clock.tolist() != [row["f"] for row in sorted(log, key=lambda row: row["position"])]
    assert np.array_equal(matrix(results.evaluations.f), by_clock)
    assert np.array_equal(by_clock, hedgerow.problem("zdt2").evaluate(matrix(results.evaluations.x)))
    reference = results.problems["zdt2"].reference
    expected = [moocore.hypervolume(by_clock[:n], ref=reference) for n in range(6, 13)]
    assert results.rounds.hypervolume.tolist() == pytest.approx(expected)


def test_a_duration_may_depend_on_the_point(tmp_path):
    problem = function(lambda x: x, cheap=True, duration=lambda x: 1 + 9 * x[0], durations="constant")
    results = run(tmp_path, problems=problem, batch_sizes=1, seeds=1)
    assert results.rounds.clock[1:].tolist() == pytest.approx(np.cumsum(1 + 9 * matrix(results.evaluations.x)[6:, 0]))


def test_an_asynchronous_run_resumes_from_any_row_and_under_a_larger_budget(tmp_path):
    keys = BOTH | {"strategies": [PORTFOLIO], "schedules": "async", "batch_sizes": 3, "seeds": 1, "noise": 0.05}
    whole, store = run(tmp_path, budget=15, **keys), Store(tmp_path)
    rows = log_rows(store)
    for kept in range(1, len(rows), 3):
        store.files.delete(*store.log.sizes())
        store.log.append([rows[:kept]])
        resumed = run(tmp_path, budget=15, **keys)
        assert (content(resumed), resumed.rounds.clock.tolist()) == (content(whole), whole.rounds.clock.tolist())
    assert content(run(tmp_path, budget=18, **keys)) == content(run(tmp_path / "direct", budget=18, **keys))


def test_a_formula_needs_durations_to_run_asynchronously(tmp_path):
    with pytest.raises(hedgerow.InputError, match="`async` needs `durations`"):
        run(tmp_path, schedules=["async"])
    assert run(tmp_path).runs.clock.isna().all()


def test_a_stored_result_takes_its_time_on_the_real_clock_without_sleeping(monkeypatch):
    now = [100.0]
    monkeypatch.setattr(clocks.time, "monotonic", lambda: now[0])
    clock = clocks.WallClock(elapsed=5)
    clock.start(range(2), np.empty((2, 0)))
    arrived = {0: clock.stamp({"position": 0, "duration": 60})}
    assert (clock.ended(arrived, in_flight=2), clock.patience(arrived)) == ([], 60)
    now[0] += 10
    arrived[1] = clock.stamp({"position": 1, "duration": 9.5})
    assert clock.ended(arrived, in_flight=2) == [1]
    assert arrived.pop(1)["clock"] == 15
    assert (clock.ended(arrived, in_flight=1), clock.now()) == ([0], 65)
