"""Users' code runs as in plain Python. `engine/test_ray.py` has the same on Ray."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from support import SMALL, content, function, matrix, run, write

import hedgerow
from hedgerow.cli.main import main

TINY = {"seeds": 1, "initial": 2, "budget": 2}


def extras(results, name):
    return [json.loads(each)[name] for each in results.evaluations.metrics]


def test_seeding_numpy_gives_its_usual_numbers(tmp_path, simulators):
    before = np.random.get_state()[1].tolist()  # noqa: NPY002
    f = matrix(run(tmp_path / "store", problems=function(simulators["seeds_numpy"])).evaluations.f)
    assert (f == np.random.RandomState(0).rand(2)).all()
    assert f[0].round(3).tolist() == [0.549, 0.715]
    assert np.random.get_state()[1].tolist() == before  # noqa: NPY002


def test_torch_is_seeded_even_if_the_function_is_the_first_to_import_it(tmp_path):
    script = """
        import sys, numpy as np
        from hedgerow.loop.isolation import seeded
        def draw():
            import torch
            return torch.rand(1).item()
        print(len({seeded(np.random.default_rng(1), draw) for _ in range(2)}))
    """
    assert subprocess.check_output([sys.executable, write(tmp_path / "late.py", script)]).strip() == b"1"


@pytest.mark.parametrize("name", ["pooled", "spawned"])
def test_a_function_may_start_processes(tmp_path, simulators, name):
    evaluations = run(tmp_path / "store", problems=function(simulators[name]), **TINY).evaluations
    assert np.array_equal(matrix(evaluations.f), matrix(evaluations.x) ** 2)


def test_the_working_folder_is_put_back(tmp_path, simulators):
    here = Path.cwd()
    assert set(extras(run(tmp_path / "store", problems=function(simulators["wanders"])), "began_in")) == {str(here)}
    assert Path.cwd() == here


@pytest.mark.parametrize("cheap", [True, False])
@pytest.mark.parametrize("cpus", [1, 2])
def test_a_function_has_the_threads_that_it_reserved(tmp_path, simulators, cheap, cpus):
    problem = function(simulators["counts_threads"], cheap=cheap)
    results = run(tmp_path / "store", problems=problem, resources={"cpus": cpus}, **TINY)
    assert (extras(results, "blas"), extras(results, "children")) == ([cpus] * 2, [str(cpus)] * 2)


class Counting(hedgerow.Strategy):
    _rounds: list = []  # noqa: RUF012

    def propose(self, context):
        self._rounds.append(context.round)
        return hedgerow.Proposal(context.rng.random((context.q, 9)), diagnostics={"count": len(self._rounds)})


def test_each_run_starts_with_a_clean_instance(tmp_path):
    counts = (
        run(tmp_path, strategies=[Counting]).rounds.diagnostics.dropna().map(lambda text: json.loads(text)["count"])
    )
    assert counts.tolist() == [1, 2, 3] * 2


@pytest.mark.parametrize("vectorized", [False, True])
def test_extras_of_any_kind_are_kept_with_the_objectives(tmp_path, vectorized):
    def simulate(x):
        return {"f1": x[..., 0], "f2": x[..., 1], "warning": "coarse", "iters": None, "file": Path("out.vtk")}

    results = run(tmp_path, problems=function(simulate, vectorized=vectorized, cheap=True))
    assert np.array_equal(matrix(results.evaluations.f), matrix(results.evaluations.x))
    assert json.loads(results.evaluations.metrics[0]) == {"warning": "coarse", "iters": None, "file": "out.vtk"}


def test_a_failed_program_is_one_cause_with_its_status_and_stderr(tmp_path, simulators, capsys):
    study = SMALL | {"problems": function(simulators["runs_a_program"]), "seeds": 1, "initial": 8, "budget": 8}
    command = ["run", str(write(tmp_path / "s.yaml", json.dumps(study))), "--store", str(tmp_path / "store")]
    assert main([*command, "--workers", "0", "--no-report"]) == 0
    assert "4  mine: CalledProcessError: exit status 1: mesh is too coarse" in capsys.readouterr().out


def test_a_noisy_function_is_scored_on_its_truth(tmp_path):
    branin = hedgerow.problem("branin-currin")

    def truth(x):
        return branin.evaluate(x[None])[0]

    def noisy(x):
        return truth(x) + np.random.normal(0, 30, 2)  # noqa: NPY002

    keys = {"seeds": 1, "budget": 40}
    unknown = run(tmp_path, problems=function(noisy, reference=[18, 6]), **keys)
    assert unknown.problems["mine"].noise_free is None
    assert unknown.runs.hypervolume[0] > branin.best_hypervolume()
    known = run(tmp_path, problems=function(noisy, truth=truth, reference=[18, 6]), **keys)
    assert known.problems["mine"].noise_free is True
    assert np.array_equal(matrix(known.evaluations.f), branin.evaluate(matrix(known.evaluations.x)))
    assert 20 < np.std(matrix(known.evaluations.y - known.evaluations.f)) < 40
    assert known.runs.hypervolume[0] < branin.best_hypervolume()


def stubborn(context):
    return np.vstack([context.x[:1], context.rng.random((context.q - 1, 2))])


def test_a_repeat_is_counted_and_replaced_unless_there_is_noise(tmp_path, simulators):
    keys = {"strategies": [stubborn], "seeds": 1}
    results = run(tmp_path / "plain", problems=function(simulators["bowls"]), **keys)
    assert len(set(simulators.calls())) == 12
    assert results.runs.fallbacks[0] == (results.evaluations.origin == "uniform").sum() == 3

    run(tmp_path / "noisy", problems=function(simulators["bowls"], noisy=True), **keys)
    calls = simulators.calls()
    assert (len(calls), len(set(calls))) == (12, 9)

    added = run(tmp_path / "added", problems=function(simulators["bowls"]), noise={"std": 0.1}, **keys)
    assert len(simulators.calls()) == 9  # the study's noise needs no further call
    assert len(np.unique(matrix(added.evaluations.y), axis=0)) == 12
    assert content(added) == content(hedgerow.load(tmp_path / "added"))


def test_a_penalty_sets_no_scale_and_no_reference_point():
    x = np.random.default_rng(0).random((20, 2))
    y, seen = np.where(x[:, :1] > 0.7, 1e10, x), []
    optimizer = hedgerow.Optimizer(
        {"a": [0, 1], "b": [0, 1]}, {"f": "min", "g": "min"}, lambda c: seen.append(c) or x[:1] / 2
    )
    optimizer.tell(x, y)
    optimizer.ask()
    assert np.array_equal(seen[0].y, y)
    assert np.array_equal(seen[0].ordinary_y, x[x[:, 0] <= 0.7])
    assert (seen[0].reference_or_inferred() < 1.2).all()
