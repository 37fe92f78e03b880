"""Noise, constraints, earlier results and small spaces, from the study's keys to the tables."""

import json

import moocore
import numpy as np
import pytest
from support import SMALL, WORKSHOP, content, function, matrix, run, write

import hedgerow
from hedgerow import InputError
from hedgerow.cli.main import main
from hedgerow.parts.surrogates.gp import Gp
from hedgerow.study.study import Study


def deviations(results):
    return matrix(results.evaluations.y - results.evaluations.f).std(axis=0)


def test_noise_in_the_objectives_units(tmp_path):
    results = run(tmp_path, problems="branin-currin", noise={"std": [15.19, 0.63]}, batch_sizes=500, budget=2006)
    assert deviations(results) == pytest.approx([15.19, 0.63], rel=0.05)


def test_noise_as_a_share_of_the_range(tmp_path):
    """Daulton et al. (2021) give 15.19 and 0.63 as 5% of Branin-Currin's ranges."""
    results = run(tmp_path, problems="branin-currin", noise={"of_range": "5%"}, batch_sizes=500, budget=2006)
    assert results.problems["branin-currin"].noise_std == pytest.approx([15.19, 0.63], rel=0.02)
    assert deviations(results) == pytest.approx(results.problems["branin-currin"].noise_std, rel=0.05)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"noise": [1, 2]}, r"as \{std: \[1, 2\]\}"),
        ({"noise": {"std": [1, 2, 3]}}, "for each of the 2 objectives"),
        ({"noise": {"std": 1, "of_range": 0.1}}, "in one way"),
        ({"noise": {"sd": 1}}, "did you mean 'std'"),
        ({"noise": {"of_range": 0.1}, "problems": function(abs)}, "give `std`"),
        ({"problems": function(abs, constraints=["a + b <= -1"])}, r"problems.*constraints"),
    ],
)
def test_bad_keys_are_named(keys, message):
    with pytest.raises(InputError, match=message):
        Study(SMALL | keys)


class Own(hedgerow.Problem):
    noise: float = 0.1

    def space(self):
        return hedgerow.Space.box([0], [1], 1)


class Patient(hedgerow.Strategy):
    timeout: float = 1


@pytest.mark.parametrize(
    "keys", [{"problems": {"use": Own, "noise": 0.5}}, {"strategies": {"use": Patient, "timeout": 5}}]
)
def test_an_option_that_is_also_a_key_of_the_study_is_refused(keys):
    with pytest.raises(InputError, match=r"`(noise|timeout)` is both an option of \S*(Own|Patient) and a key"):
        Study(SMALL | keys)


@pytest.mark.filterwarnings("ignore:Field name")
def test_an_option_called_version_reaches_its_plugin_and_its_run_id(tmp_path):
    class Versioned(hedgerow.Problem):
        version: int = 1

        def space(self):
            return hedgerow.Space.box([0], [1], 1)

        def evaluate(self, x):
            return x + self.version

    results = run(tmp_path, problems={"use": Versioned, "sweep": {"version": [2, 3]}}, seeds=1)
    assert np.floor(matrix(results.evaluations.f))[[0, -1], 0].tolist() == [2, 3]


def test_a_study_wide_surrogate_leaves_auto_itself():
    strategies = Study(SMALL | {"strategies": ["auto", "qhax-ucb"], "surrogate": "botorch"}).strategies
    assert [entry.part.surrogate.name for entry in strategies.values()] == ["warped-gp", "botorch"]


def test_a_change_to_the_gp_voids_only_the_runs_that_use_it(monkeypatch):
    def run_ids():
        study = Study(SMALL | {"strategies": ["sobol", "qhax-ucb", lambda context: None], "seeds": 1})
        return np.array([cell.run_id for cell in study.manifest({}).cells()])

    before = run_ids()
    monkeypatch.setattr(Gp, "version", 1000, raising=False)
    assert (run_ids() != before).tolist() == [False, True, True]


def test_run_ids_are_as_recorded():
    """They must survive new options, of the parts and of the study."""
    cell = next(Study(SMALL | {"strategies": "random"}).manifest({}).cells())
    assert (cell.problem.key, cell.strategy.lasting_key) == ("e6c901a6bd4ae893", "490b178f6d3517f6")


def test_another_study_in_the_store_has_its_own_grid(tmp_path):
    run(tmp_path, {"seeds": [7], "batch_sizes": 3}, name="a")
    assert len(run(tmp_path, name="a").runs) == 6
    runs = run(tmp_path, name="b").runs
    assert runs[["seed", "batch_size"]].values.tolist() == [[0, 2], [1, 2]]


def test_only_truly_feasible_points_are_scored(tmp_path, simulators):
    problem = function(simulators["workshop"]) | WORKSHOP
    results = run(tmp_path / "store", problems=problem, strategies="random", seeds=1, budget=40, noise={"std": 5})
    calls, evaluations = simulators.calls(), results.evaluations
    assert all(type(fins) is int and width + 0.1 * fins <= 3 + 1e-9 for width, fins, _ in calls)
    assert results.problems["mine"].space.frame(matrix(evaluations.x)).values.tolist() == [list(each) for each in calls]
    feasible = matrix(evaluations.outcomes)[:, 0] <= 250
    assert evaluations.feasible.tolist() == feasible.tolist()
    assert 0 < results.runs.feasible_share[0] == feasible.mean() < 1
    assert results.runs.first_feasible[0] == feasible.argmax() + 1
    reference = results.problems["mine"].reference
    assert reference[0] == 40
    expected = moocore.hypervolume(matrix(evaluations.f)[feasible], ref=reference, maximise=[False, True])
    assert results.runs.hypervolume[0] == pytest.approx(expected)


def test_a_strategy_that_ignores_constraints_is_declined(tmp_path, simulators):
    results = run(tmp_path / "s", problems=function(simulators["workshop"]) | WORKSHOP, strategies=[Patient, "random"])
    assert [each.reason for each in results.study.declined] == ["it does not handle constraints on outcomes"]


def test_a_used_up_space_ends_the_run_as_done(tmp_path, capsys):
    variables = {"a": {"values": [0, 0.5, 1]}, "b": {"low": 0, "high": 3, "step": 1}}
    study = SMALL | {"problems": function("numpy:sqrt", variables=variables), "strategies": ["random", "auto"]}
    file = write(tmp_path / "s.yaml", json.dumps(study | {"budget": 30}))
    assert main(["run", str(file), "--store", str(tmp_path / "store"), "--workers", "0", "--no-report"]) == 0
    assert "mine has no more points, so its runs end after 12 evaluations" in capsys.readouterr().out
    for _, own in hedgerow.load(tmp_path / "store").evaluations.groupby("run_id"):
        assert len(own) == len(np.unique(matrix(own.x), axis=0)) == 12


def test_every_run_starts_from_the_earlier_results(tmp_path, simulators):
    rows = "A;B;f1;f2\n0,2;0,2;0;0,72\n1,05;0,8;1,0825;0,0625\n0,5;0,5;0,18;\n0,1;0,9;failed;\n0,3;0,3;;\n"
    problem = function(simulators["bowls"], earlier=str(write(tmp_path / "earlier.csv", rows)), reference=[2, 2])
    results = run(tmp_path / "store", problems=problem, strategies=["qhax-ucb"], seeds=1, noise=0.1, budget=6)
    assert len(simulators.calls()) == 6
    evaluations = results.evaluations
    assert evaluations.origin[:7].tolist() == ["earlier"] * 4 + ["initial"] * 2 + ["strategy"]
    assert matrix(evaluations.x[:2]).tolist() == [[0.2, 0.2], [1.05, 0.8]]
    np.testing.assert_array_equal(
        matrix(evaluations.y[:4]), [[0, 0.72], [1.0825, 0.0625], [0.18, np.nan], [np.nan] * 2]
    )
    assert evaluations.failed[:4].tolist() == [False, False, False, True]
    assert evaluations.feasible[:4].tolist() == [True, False, False, False]  # the second lies outside the bounds
    assert results.rounds.hypervolume[0] >= moocore.hypervolume([[0, 0.72]], ref=[2, 2])

    write(tmp_path / "earlier.csv", rows.replace("0,72", "0,7"))
    assert content(run(tmp_path / "store", problems=problem, strategies=["qhax-ucb"], seeds=1, budget=6)) != content(
        results
    )


def test_each_seed_orders_the_choices_anew_and_the_tables_decode_them(tmp_path, simulators):
    def first_slice(context):
        return np.column_stack([context.rng.random((context.q, 2)) / 2, np.full(context.q, 0.1)])

    problem = function(simulators["workshop"], cheap=True) | WORKSHOP | {"constraints": []}
    hedge = {"use": "mo-hedge", "members": [first_slice]}
    results = run(tmp_path / "store", problems=problem, strategies=[hedge], seeds=4, budget=8)
    proposed = results.evaluations.query("round == 1").groupby("run_id", sort=False).x.agg(lambda x: matrix(x).tolist())
    nominated = [np.stack(members[0]["nominations"]).tolist() for members in results.rounds.members.dropna()]
    assert proposed.tolist() == nominated
    assert len({points[0][2] for points in nominated}) > 1
    names = results.problems["mine"].space.frame(matrix(results.evaluations.x)).metal
    assert sorted(names) == sorted(call[2] for call in simulators.calls())
