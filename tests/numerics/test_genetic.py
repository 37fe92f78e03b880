import moocore
import numpy as np
import pytest
from pymoo.operators.crossover.sbx import cross_sbx
from pymoo.operators.mutation.pm import mut_pm
from pymoo.problems import get_problem
from scipy.stats import ks_2samp

from hedgerow import Search, numerics
from hedgerow.numerics import Evolution
from hedgerow.numerics.search import genetic


def rng(seed=0):
    return np.random.default_rng(seed)


def populations(first, **settings):
    """All that the search evaluates on a flat objective."""
    seen = []
    flat = lambda x: seen.append(x) or np.zeros((len(x), 2))  # noqa: E731
    numerics.nsga2(flat, first, rng(), Evolution(**settings))
    return seen


@pytest.mark.parametrize(
    "name, options, reference",
    [("zdt1", {}, 1.5), ("zdt2", {}, 1.5), ("zdt3", {}, 1.5), ("dtlz2", {"n_obj": 3}, 1.1), ("dtlz7", {"n_obj": 3}, 8)],
)
def test_reaches_pymoos_hypervolume_at_equal_evaluations(name, options, reference):
    """Stops well short of convergence, so that weaker operators would show."""
    problem = get_problem(name, n_var=6, **options)

    def volumes(search, seeds):
        evolve, settings = Search.model_validate(search).evolve, Evolution(population=60, generations=20)
        fronts = [
            evolve(problem.evaluate, rng(seed).random((60, 6)), rng(seed + 99), settings) for seed in range(seeds)
        ]
        return np.array([moocore.hypervolume(front.values, ref=[reference] * problem.n_obj) for front in fronts])

    ours, theirs = volumes("nsga2", 30), volumes("pymoo", 8)
    assert ours.mean() > theirs.mean() - 2 * ours.std() * np.sqrt(1 / 30 + 1 / 8)


def test_crossover_has_pymoos_distribution():
    parents = np.array([[0.02] * 30, [0.3] * 30])
    ours = populations(parents, population=2000, generations=2, crossover_probability=1, mutation_probability=0)[1]
    ones, mates = np.ones((1000, 1)), np.repeat(parents[:, None], 1000, axis=1)
    theirs = cross_sbx(mates, np.zeros(30), np.ones(30), 15 * ones, ones / 2, ones / 2, random_state=rng())
    assert ks_2samp(ours.ravel(), theirs.ravel()).statistic < 0.01


def test_mutation_has_pymoos_distribution():
    parent = np.full((1, 4), 0.05)
    ours = populations(parent, population=5000, generations=2)[1]
    ones = np.ones(10_000)
    theirs = mut_pm(parent.repeat(10_000, 0), np.zeros(4), np.ones(4), 20 * ones, ones / 4, False, random_state=rng())
    theirs = theirs[(theirs != 0.05).any(axis=1)]  # copies are bred again
    assert ks_2samp(ours.ravel(), theirs.ravel()).statistic < 0.015


@pytest.mark.parametrize("population, d", [(2, 1), (7, 3), (100, 20)])
def test_spends_exactly_its_evaluations_inside_the_cube(population, d):
    seen = np.array(populations(rng().integers(2, size=(population, d)) * 1.0, population=population, generations=30))
    assert seen.shape == (30, population, d)
    assert 0 <= seen.min() <= seen.max() <= 1


def test_ends_when_no_new_child_can_be_bred():
    assert len(populations(np.zeros((4, 2)), population=4, generations=3, mutation_probability=0)) == 3


def test_the_archive_is_the_front_of_all_evaluations(monkeypatch):
    monkeypatch.setattr(genetic, "_ARCHIVED_GENERATIONS", 7)
    problem, seen = get_problem("zdt1", n_var=3), []
    objective = lambda x: seen.append(problem.evaluate(x)) or seen[-1]  # noqa: E731
    front = numerics.nsga2(objective, rng().random((10, 3)), rng(1), Evolution(10, 50, archive=True))
    assert len(front.x) > 10
    assert sorted(front.values.tolist()) == sorted(moocore.filter_dominated(np.concatenate(seen)).tolist())
    assert np.allclose(problem.evaluate(front.x), front.values)


@pytest.mark.parametrize("archive", [False, True])
def test_avoids_nan(archive):
    objective = lambda x: np.where(x[:, :1] > 0.3, np.nan, np.c_[x[:, 0], x[:, 1] - x[:, 0]])  # noqa: E731
    front = numerics.nsga2(objective, rng().random((20, 2)), rng(1), Evolution(20, 40, archive=archive))
    assert 0.29 < front.x[:, 0].max() <= 0.3


def test_an_objective_of_the_wrong_shape_is_refused():
    with pytest.raises(ValueError, match="one row of values per point"):
        numerics.nsga2(lambda x: x[:3], rng().random((10, 2)), rng(), Evolution(10, 5))
