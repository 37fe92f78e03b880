import json

import numpy as np
import optuna
import pytest
from pydantic import ValidationError
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.algorithms.soo.nonconvex.de import DE
from pymoo.algorithms.soo.nonconvex.pso import PSO
from pymoo.core.problem import Problem
from rig import bowls, design, drive, one_round
from scipy.stats import qmc

from hedgerow import Domain, Setting, Space, Strategy, numerics
from hedgerow_strategies.adapters import ax_client, pymoo_replay


def pymoo(name, **options):
    return {"use": "pymoo", "algorithm": f"pymoo.algorithms.{name}", **options}


def bowl(x):
    return bowls(x, 1)


def test_nsga2_keeps_the_best_of_all_observations():
    x = design()
    state = one_round("nsga2", x, bowls(x), q=3)[1]
    others = np.array([[0.5, 0.5, 0.2], [0.7, 0.3, 0.2], [1, 1, 1]])  # as a portfolio might have chosen
    x = np.vstack([x, others])
    survivors = one_round("nsga2", x, bowls(x), round=2, state=state, q=3)[0].state["survivors"]
    assert set(survivors) == set(numerics.rank_and_crowd(bowls(x), 8)[0])
    assert {8, 9} < set(survivors)


def test_nsga2_converges_one_point_at_a_time():
    x = drive("nsga2", rounds=120, q=1)[0]
    excess = np.sqrt(bowls(x)).sum(axis=1) - 0.72**0.5
    assert np.median(excess[-20:]) < np.median(excess[:8]) / 3


@pytest.mark.parametrize(("algorithm", "function"), [(NSGA2, bowls), (DE, bowl), (PSO, bowl)])
def test_pymoo_asks_for_what_the_algorithm_does_on_its_own(algorithm, function, monkeypatch):
    seeds = []
    monkeypatch.setattr(algorithm, "_setup", spy(algorithm._setup, seeds))
    ours = drive({"use": "pymoo", "algorithm": algorithm}, function, rounds=6, q=4, noisy=True)[0]  # PSO repeats
    own, seen = algorithm(pop_size=8), []
    own.setup(Problem(n_var=3, n_obj=function(ours).shape[1], xl=0.0, xu=1.0), seed=seeds[0])
    for generation in range(4):
        infills = own.ask()
        seen.append(infills.get("X") if generation else design())
        own.tell(infills=infills.set("X", seen[-1], "F", function(seen[-1])))
    np.testing.assert_array_equal(ours, np.concatenate(seen))


def spy(setup, seeds):
    def recorded(self, *args, **kwargs):
        seeds.append(self.seed)
        return setup(self, *args, **kwargs)

    return recorded


@pytest.mark.parametrize(
    ("spec", "function", "q"),
    [
        (pymoo("moo.nsga3:NSGA3", population=7), bowls, 3),
        (pymoo("moo.rvea:RVEA", generations=5), bowls, 4),
        (pymoo("moo.moead:MOEAD"), bowls, 1),
        (pymoo("moo.cmopso:CMOPSO"), bowls, 8),  # it uses unseeded generators
        (pymoo("moo.rnsga2:RNSGA2", options={"ref_points": [[0, 0]]}), bowls, 4),
        (pymoo("soo.nonconvex.cmaes:SimpleCMAES"), bowl, 7),  # it uses the global generator
    ],
)
def test_pymoo_resumes_from_its_state_alone(spec, function, q):
    assert Strategy.model_validate(spec).decline(Setting(3, function(design()).shape[1], q)) is None
    warm = drive(spec, function, 7, q)[0]
    np.testing.assert_array_equal(drive(spec, function, 7, q, between=pymoo_replay._live.clear)[0], warm)


def test_pymoo_refuses_to_resume_on_other_data():
    x, proposal, _ = drive("pymoo", rounds=4, q=4)
    with pytest.raises(RuntimeError, match="cannot resume"):
        one_round(
            "pymoo", x, -bowls(x), 4, round=5, state=json.dumps({"strategy": proposal.state, "warm": {}}, default=list)
        )


def test_pymoo_waits_for_pending_points_and_goes_on_without_dropped_ones():
    x = design()
    first, state, _ = one_round("pymoo", x, bowls(x), q=8)
    assert one_round("pymoo", x, bowls(x), 8, state=state, pending=first.points[:1])[0].state["steps"] == [8, 0, 0]
    assert one_round("pymoo", x, bowls(x), 8, state=state)[0].state["steps"] == [8, 0, 8, 0]


@pytest.mark.parametrize(
    ("spec", "reason"),
    [
        (pymoo("moo.moead:MOEAD"), "batch size must divide"),
        (pymoo("moo.rvea:RVEA"), "n_gen"),
        (pymoo("moo.mopso_cd:MOPSO_CD"), "by itself"),
        (pymoo("soo.nonconvex.random_search:RandomSearch"), "one objective"),
        ({"use": "optuna", "sampler": "gp"}, "2 GB"),
        ({"use": "optuna", "sampler": "optuna.samplers:CmaEsSampler"}, "pickle"),
        ({"use": "optuna", "options": {"n_startup": 3}}, "n_startup"),
    ],
)
def test_declines_say_why(spec, reason):
    assert reason in Strategy.model_validate(spec).decline(Setting(6, 5, 4))


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ({"use": "pymoo", "options": {"popsize": 3}}, "takes no 'popsize'"),
        ({"use": "pymoo", "options": {"seed": 3}}, "seeds the algorithm"),
        ({"use": "optuna", "options": {"seed": 3}}, "seeds the sampler"),
        ({"use": "optuna", "sampler": "tep"}, "choose from gp, tpe"),
    ],
)
def test_bad_options_are_named(spec, message):
    with pytest.raises(ValidationError, match=message):
        Strategy.model_validate(spec)


@pytest.mark.parametrize(
    "spec",
    ["pymoo", {"use": "optuna", "sampler": "GPSampler"}, {"use": "optuna", "sampler": "optuna.samplers:TPESampler"}],
)
def test_options_round_trip(spec):
    strategy = Strategy.model_validate(spec)
    assert Strategy.model_validate(json.loads(json.dumps(strategy.spec()))) == strategy


@pytest.mark.parametrize(("sampler", "function"), [("TPESampler", bowls), ("GPSampler", bowl)])
def test_optuna_asks_for_what_one_lasting_study_does(sampler, function):
    """Both are reseeded before each batch, so the second batch checks that the state holds all else."""
    seeds, build = [], getattr(optuna.samplers, sampler)
    ours = drive(
        {"use": "optuna", "sampler": lambda seed: seeds.append(seed) or build(seed=seed)}, function, 2, 2, design(12)
    )[0]
    space = {name: optuna.distributions.FloatDistribution(0, 1) for name in ("x1", "x2", "x3")}
    study = optuna.create_study(directions=["minimize"] * function(ours).shape[1], sampler=build())
    for x, y in zip(design(12).tolist(), function(design(12)).tolist()):
        study.add_trial(optuna.trial.create_trial(params=dict(zip(space, x)), distributions=space, values=y))
    for seed in filter(None, seeds):  # the seed 0 only loads the sampler
        study.sampler._rng.rng.seed(seed)
        for trial in [study.ask(space), study.ask(space)]:
            study.tell(trial, function(np.array([list(trial.params.values())]))[0].tolist())
    np.testing.assert_allclose(ours, [list(trial.params.values()) for trial in study.trials], atol=1e-9)


@pytest.mark.filterwarnings("ignore::optuna.exceptions.ExperimentalWarning")
def test_optunas_sequence_continues_across_rounds():
    x = drive({"use": "optuna", "sampler": "qmc"}, rounds=4, q=2)[0]
    np.testing.assert_allclose(x[8:], qmc.Sobol(3, scramble=False).random(8))


def test_optunas_generations_advance_from_the_initial_design():
    state = drive({"use": "optuna", "sampler": "nsga2", "options": {"population_size": 8}}, rounds=6, q=4)[1].state
    assert [generation for _, note in state["trials"] for generation in note.values()] == np.arange(4).repeat(
        8
    ).tolist()


MIXED = Space(
    variables={"a": [0, 2], "b": {"low": 1, "high": 5, "step": 1}, "c": {"choices": ["u", "v", "w"]}},
    objectives={"f": "minimize", "g": "minimize"},
    constraints=["a + b <= 5"],
)
LIMITED = Space(
    variables={"a": [0, 1], "b": [0, 1], "c": {"choices": ["u", "v"]}},
    objectives={"f": "minimize", "g": "minimize"},
    constraints=["stress <= 0.25"],  # the stress is b, and the objectives want more of it
    reference=[2, 2],
)


def test_optuna_is_given_levels_and_choices_as_such():
    x, seen = MIXED.domain.design("sobol", 8, np.random.default_rng(0)), []

    class Spy(optuna.samplers.RandomSampler):
        def infer_relative_search_space(self, study, trial):
            seen.extend(study.trials[:8])
            return {}

    one_round({"use": "optuna", "sampler": Spy}, x, bowls(x), space=MIXED)
    assert [type(each).__name__[:3] for each in seen[0].distributions.values()] == ["Flo", "Int", "Cat"]
    told = np.array([list(trial.params.values()) for trial in seen[:8]])
    np.testing.assert_allclose(told * [2, 1, 1] + [0, 1, 0], MIXED.to_native(x))


@pytest.mark.parametrize("name", ["nsga2", "optuna"])
def test_a_sparse_table_is_searched_without_uniform_points(name):
    space = MIXED.with_candidates(MIXED.to_native(MIXED.domain.design("sobol", 40, np.random.default_rng(0))))
    x, _, fallbacks = drive(name, x=space.domain.listed[::5], rounds=5, space=space)
    assert space.domain.contains(x).all() and space.domain.is_first(x).all()
    assert not any("uniform" in reason for reason in fallbacks)


@pytest.mark.parametrize("name", ["nsga2", "optuna"])
def test_constraints_on_outcomes_are_heeded(name):
    def feasible_share(stress):
        x, state = LIMITED.domain.design("sobol", 10, np.random.default_rng(0)), None
        for round in range(1, 11):
            y = np.square(x[:, None, :2] - [[0.2, 0.8], [0.8, 0.8]]).sum(axis=2)
            played = one_round(name, x, y, 4, space=LIMITED, outcomes=stress(x), round=round, state=state)
            x, state = np.vstack([x, played.points]), played.state
        return np.mean(x[-20:, 1] <= 0.25)

    assert feasible_share(lambda x: x[:, 1:2]) > 0.4 > 0.1 > feasible_share(lambda x: 0 * x[:, 1:2])


def test_gp_sampler_keeps_a_warm_start_for_each_constraint():
    x = LIMITED.domain.design("sobol", 10, np.random.default_rng(0))
    played = one_round({"use": "optuna", "sampler": "gp"}, x, bowls(x), space=LIMITED, outcomes=x[:, 1:2])
    assert [len(played.proposal.state[key]) for key in ("kernels", "constraint_kernels")] == [2, 1]
    assert played.points[0, 1] < 0.27


def test_ax_heeds_a_constraint_and_repeats_itself_from_the_observations_alone():
    x = LIMITED.domain.design("sobol", 10, np.random.default_rng(0))
    y, stress = np.square(x[:, None, :2] - [[0.2, 0.8], [0.8, 0.8]]).sum(axis=2), x[:, 1:2].copy()
    y[0] = stress[0] = np.nan
    first, again = (one_round("ax", x[:9], y[:9], space=LIMITED, outcomes=stress[:9], pending=x[9:]) for _ in "12")
    assert 0.15 < first.points[0, 1] < 0.27
    assert not first.fallbacks
    assert np.array_equal(first.points, again.points)


def test_ax_reads_the_known_constraints_as_we_do():
    from ax.core.parameter_constraint import ParameterConstraint

    parameters, points = (
        ax_client._Parameters(MIXED.domain),
        Domain(MIXED.domain.variables).design("sobol", 64, np.random.default_rng(0)),
    )
    (constraint,) = map(ParameterConstraint, parameters.inequalities())
    assert [constraint.check(parameters.of(point)) for point in points] == MIXED.domain.contains(points).tolist()
