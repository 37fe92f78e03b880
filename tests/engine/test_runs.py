"""Studies in this process: pairing, identity, resuming and failures."""

import json
import random

import numpy as np
import pytest
from support import PORTFOLIO, QUICK_SEARCH, SMALL, content, function, log_rows, matrix, run, write

import hedgerow
from hedgerow.cli.main import main
from hedgerow.loop import provenance
from hedgerow.store.store import Store

PLUGIN = """
    import hedgerow
    from helper import SHIFT

    class Idea(hedgerow.Strategy):
        def propose(self, context):
            return SHIFT * context.rng.random((context.q, context.n_variables))
"""


def started(store):
    """The run id of every attempt."""
    return [row["run_id"] for row in log_rows(Store(store)).to_pylist() if row["kind"] == "start"]


def test_designs_and_noise_are_paired_and_budgets_exact(tmp_path):
    results = run(tmp_path, strategies=["sobol", "random"], batch_sizes=[1, 4], noise=0.1, seeds=[3, 4])
    evaluations = results.evaluations.merge(results.runs[["run_id", "seed"]])
    for _, same_seed in evaluations.groupby("seed"):
        x, noise = matrix(same_seed.x).reshape(4, 12, 9), matrix(same_seed.y - same_seed.f).reshape(4, 12, 2)
        assert (x[:, :6] == x[0, :6]).all()
        assert np.allclose(noise, noise[0], rtol=0, atol=1e-14)
    assert len(np.unique(matrix(evaluations.x[evaluations["index"] == 0]), axis=0)) == 2
    assert results.rounds.evaluations.tolist()[-3:] == [6, 10, 12]


def test_a_finished_study_computes_nothing(tmp_path):
    run(tmp_path)
    before = hedgerow.revision(tmp_path)
    assert (run(tmp_path).runs.status == "done").all()
    assert hedgerow.revision(tmp_path) == before


def test_reordering_and_relabelling_run_only_the_new_seeds(tmp_path):
    run(tmp_path, strategies=["sobol", "random"], seeds=20)
    results = run(tmp_path, strategies=[{"use": "random", "label": "dice"}, "sobol"], seeds=25)
    assert len(started(tmp_path)) == len(results.runs) == 50
    assert results.runs.strategy.unique().tolist() == ["dice", "sobol"]


def test_part_of_the_grid_hides_nothing(tmp_path):
    keys = {"strategies": ["sobol", "random"], "problems": ["zdt1", "zdt2"]}
    assert len(run(tmp_path, {"seeds": 1, "problems": "ZDT1"}, **keys).runs) == 2
    assert len(run(tmp_path, {"seeds": [7], "strategies": ["sobol"], "batch_sizes": 3}, **keys).runs) == 4
    assert len(run(tmp_path, {"seeds": 2, "batch_sizes": 2}, **keys).runs) == 10


def test_a_run_resumes_from_any_row(tmp_path):
    keys = {"strategies": [PORTFOLIO], "search": QUICK_SEARCH, "seeds": 1, "noise": 0.05, "budget": 18}
    expected, store = content(run(tmp_path, **keys)), Store(tmp_path)
    rows = log_rows(store)
    for kept in range(1, len(rows), 2):
        for path in store.log.sizes():
            store.files.delete(path)
        store.log.append([rows[:kept]])
        assert content(run(tmp_path, **keys)) == expected
        assert len(log_rows(store)) == len(rows) + 1  # a second start, and nothing twice


class Planner(hedgerow.Strategy):
    def propose(self, context):
        return context.rng.random((context.q, context.n_variables)) / context.remaining


@pytest.mark.parametrize(("strategy", "reused"), [("qhax-ucb", 3), (Planner, 1)])
def test_a_raised_budget_continues_from_full_rounds(tmp_path, strategy, reused):
    keys = {"strategies": [strategy], "search": QUICK_SEARCH, "seeds": 1, "noise": 0.05}
    short = run(tmp_path / "raised", budget=11, **keys)
    raised = run(tmp_path / "raised", budget=16, **keys)
    assert content(raised) == content(run(tmp_path / "direct", budget=16, **keys))
    assert raised.rounds.wall_seconds.isin(short.rounds.wall_seconds).sum() == reused


def test_a_partial_run_restarts_under_other_libraries(tmp_path, monkeypatch):
    first, store = run(tmp_path), Store(tmp_path)
    rows = log_rows(store)
    store.files.delete(*store.log.sizes())
    store.log.append([rows[:-1]])
    monkeypatch.setattr(provenance, "_version", lambda package: "99")
    second = run(tmp_path)
    assert [json.loads(each)["numpy"] for each in second.runs.versions] == [np.__version__, "99"]
    assert second.rounds.wall_seconds.isin(first.rounds.wall_seconds).tolist() == [True] * 4 + [False] * 4


def test_a_failed_run_is_shown_and_retried_once_mended(tmp_path, capsys):
    write(tmp_path / "idea.py", PLUGIN)
    write(tmp_path / "helper.py", "SHIFT = None")
    study = write(tmp_path / "s.yaml", json.dumps(SMALL | {"strategies": ["idea.py:Idea", "sobol"]}))
    command = ["run", str(study), "--store", str(store := tmp_path / "store"), "--workers", "0", "--no-report"]
    assert main(command) == 1
    assert "return SHIFT * context" in capsys.readouterr().out
    runs = hedgerow.load(store).runs
    assert runs.status.tolist() == ["failed", "failed", "done", "done"]
    assert "TypeError" in runs.error[0]
    assert main(["status", str(store)]) == 0
    assert "2 failed runs of idea.py:Idea" in capsys.readouterr().out

    for shift, attempts in ((0.5, 6), (0.25, 8)):  # only the plugin's runs are made again
        write(tmp_path / "helper.py", f"SHIFT = {shift}")
        assert main(command) == 0
        assert len(started(store)) == attempts
        proposed = hedgerow.load(store).evaluations[:24].query("round > 0")
        assert 0.9 * shift < matrix(proposed.x).max() <= shift
    assert len(list((store / "sources").glob("*helper.py"))) == 3


def test_a_run_that_failed_for_an_outside_reason_is_retried(tmp_path, monkeypatch):
    def licensed(x):
        return x * float(__import__("os").environ["LICENCE"])

    assert "KeyError: 'LICENCE'" in run(tmp_path, problems=[function(licensed)]).runs.error[0]
    monkeypatch.setenv("LICENCE", "1")
    results = run(tmp_path, problems=[function(licensed)])
    assert (results.runs.status == "done").all()
    assert not results.evaluations.failed.any()


def test_a_notebook_function_is_identified_by_its_code_and_values(tmp_path):
    def scaled(factor):
        return lambda context: factor * np.array([[random.random()] * context.n_variables for _ in range(context.q)])

    first, again, other = (run(tmp_path / str(k), strategies=[scaled(f)]) for k, f in enumerate((0.5, 0.5, 0.6)))
    assert content(first) == content(again)  # global generators are seeded too
    assert set(first.runs.run_id).isdisjoint(other.runs.run_id)


@pytest.mark.parametrize("bad", ["raise", np.nan, np.inf])
@pytest.mark.parametrize("cheap", [True, False])
def test_the_search_moves_away_from_failures(tmp_path, bad, cheap):
    def fragile(x):
        if x[0] > 0.8:
            return [1 / 0 if bad == "raise" else bad, 0]
        return [1 - x[0] + x[1], 2 - x[0] - x[1]]

    keys = {"strategies": ["qhax-ucb"], "search": QUICK_SEARCH, "seeds": 1, "initial": 10, "budget": 40}
    evaluations = run(tmp_path, problems=[function(fragile, cheap=cheap)], **keys).evaluations
    x, failed = matrix(evaluations.x), evaluations.failed
    assert failed.tolist() == (x[:, 0] > 0.8).tolist()
    assert evaluations.error[failed].str.contains("ZeroDivisionError" if bad == "raise" else f"returned .{bad}").all()
    assert len(x) == 40
    assert len(np.unique(x[failed], axis=0)) == failed.sum()
    assert failed[10:].mean() < 0.4  # the values improve towards the failing side


def test_progress_when_no_initial_point_beats_the_reference(tmp_path):
    problem = {"use": "zdt1", "reference": [1, 0.5]}
    rounds = run(tmp_path, problems=[problem], strategies=["qhax-ucb"], seeds=1, initial=8, budget=30).rounds
    assert rounds.hypervolume.iloc[0] == 0 < rounds.hypervolume.iloc[-1]
    assert rounds[["hypervolume", "log_hv_gap", "log_igd_gap"]].notna().all(axis=None)


def test_log_loss_changes_no_evaluation_and_needs_a_cheap_problem(tmp_path):
    keys = {"strategies": ["qhax-ucb", "sobol"], "search": QUICK_SEARCH, "seeds": 1}
    plain, diagnosed = run(tmp_path, **keys), run(tmp_path, log_loss=64, **keys)
    assert np.array_equal(matrix(plain.evaluations.x), matrix(diagnosed.evaluations.x))
    assert diagnosed.rounds.log_loss.notna().tolist() == [False, True, True, True] + [False] * 4
    with pytest.raises(hedgerow.InputError, match="marked cheap"):
        run(tmp_path, problems=[function(abs)], log_loss=64)


def test_extra_metrics_are_stored(tmp_path):
    results = run(tmp_path, problems=[function(lambda x: {"f2": x[1], "f1": x[0], "cost": 2 * x[0]})])
    costs = [json.loads(each)["cost"] for each in results.evaluations.metrics]
    assert costs == (2 * matrix(results.evaluations.f)[:, 0]).tolist()


def test_plan_counts_and_estimates_without_writing(tmp_path, capsys):
    keys = {"strategies": ["sobol", "qhax-ucb"], "seeds": 3}
    run(tmp_path / "store", {"strategies": "sobol", "seeds": 2}, **keys)
    before, study = hedgerow.revision(tmp_path / "store"), write(tmp_path / "s.yaml", json.dumps(SMALL | keys))
    assert main(["plan", str(study), "--store", str(tmp_path / "store")]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert "6 runs, 2 stored" in lines[0]
    name, runs, stored, hours, megabytes = lines[4].split()
    assert (name, runs, stored) == ("qhax-ucb", "3", "0")
    assert min(float(hours), float(megabytes.replace(",", ""))) > 0
    assert hedgerow.revision(tmp_path / "store") == before


def test_a_label_stays_text_in_the_terminal_and_is_never_a_path(tmp_path, capsys):
    label = "</script><b>=A1_%&[red]../x\x1b[2J"
    study = write(tmp_path / "s.yaml", json.dumps(SMALL | {"strategies": [{"use": "sobol", "label": label}]}))
    assert main(["run", str(study), "--store", str(tmp_path / "store"), "--workers", "0"]) == 0
    assert label.replace("\x1b", r"\x1b") in capsys.readouterr().out
    assert not [path for path in tmp_path.rglob("*") if "<" in path.name]
