"""Best fronts are attainable, unbeaten and complete, and their hypervolumes right."""

import moocore
import numpy as np
import pytest
from scipy.spatial import KDTree

import hedgerow
from hedgerow_problems import generate, sampling

ON_THE_FRONT = {"dtlz1": 0.5, "dtlz2": 0.5, "dtlz3": 0.5, "dtlz4": 0.5, "dtlz5": 0.5, "dtlz6": 0, "dtlz7": 0}


def hypervolume(problem, values):
    return moocore.hypervolume(values, ref=problem.space().reference)


def optimal_values(problem, name, n):
    """The problem evaluated on a dense sample of inputs that holds its Pareto set."""
    space = problem.space()
    d, m = len(space.variables), len(space.objectives)
    position = sampling.cube(n, m - 1)
    if name == "vlmop2":
        return problem.evaluate(np.tile(2 * position - 1, d) / d**0.5)
    position = position**0.01 if name == "dtlz4" else position
    return problem.evaluate(np.hstack([position, np.full((len(position), d - m + 1), ON_THE_FRONT.get(name, 0))]))


def lead(values, front):
    """The most by which one of the values beats a point of the front in every objective."""
    return max((point - values).min(axis=1).max() for point in front)


ANALYTIC = [
    *((name, {}) for name in ["zdt1", "zdt2", "zdt4", "zdt6", "vlmop2"]),
    ("vlmop2", {"n_variables": 1}),
    *((name, {"n_variables": d, "n_objectives": m}) for name in ON_THE_FRONT for d, m in [(10, 2), (3, 3)]),
]


@pytest.mark.parametrize(("name", "options"), ANALYTIC)
def test_analytic_fronts_against_brute_force(name, options):
    problem = hedgerow.problem(name, **options)
    front, dense = problem.best_front(), optimal_values(problem, name, 40_000)
    dense = dense[moocore.is_nondominated(dense)]
    assert KDTree(dense).query(front)[0].max() < 0.02
    assert KDTree(front).query(dense)[0].max() < 0.15
    # A reference close to the front, with unequal sides, so that the front's own shape decides the volume.
    nadir = np.maximum(front.max(axis=0), 2 * front.shape[1] * (name == "dtlz7"))
    problem = hedgerow.problem(name, **options, reference=(nadir + 0.05 * np.arange(1, len(nadir) + 1)).tolist())
    best, tolerance = problem.best_hypervolume(), 2e-4 if len(nadir) == 2 else 1e-2
    assert best * (1 - tolerance) < hypervolume(problem, dense) < best
    assert hypervolume(problem, front) < best


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("zdt1", {}, 120.6667),
        ("zdt2", {}, 120.3333),
        ("zdt4", {}, 241.6667),
        ("zdt6", {}, 117.518),
        ("dtlz2", {"n_objectives": 2}, 0.424602),
        ("dtlz2", {}, 0.807401),
        ("dtlz2", {"n_objectives": 4}, 1.155675),
        ("dtlz5", {}, 989.226),
        ("vlmop2", {}, 0.342116),
        ("welded-beam", {}, 0.52983),
    ],
)
def test_default_hypervolumes(name, options, expected):
    assert hedgerow.problem(name, **options).best_hypervolume() == pytest.approx(expected, rel=3e-6)


@pytest.mark.parametrize("name", ["zdt1", "zdt6", "vlmop2", "dtlz1", "dtlz2", "dtlz5", "dtlz7", "vehicle-crash"])
def test_no_hypervolume_is_claimed_for_a_reference_that_cuts_the_front(name):
    assert hedgerow.problem(name, reference=0.4).best_hypervolume() is None


@pytest.mark.parametrize("name", ON_THE_FRONT)
@pytest.mark.parametrize(("d", "m"), [(4, 4), (12, 6), (30, 20)])
def test_dtlz_at_many_objectives(name, d, m):
    problem = hedgerow.problem(name, n_variables=d, n_objectives=m)
    front, random = problem.best_front(), problem.evaluate(np.random.default_rng(0).random((300, d)))
    assert 200 <= len(front) <= 1000
    assert front.shape[1] == m
    assert moocore.is_nondominated(front).all()
    assert (front > 0).all(axis=1).any()
    assert lead(np.vstack([random, optimal_values(problem, name, 700)]), front[::5]) < 0.01


@pytest.mark.parametrize("name", ["dtlz5", "dtlz6"])
def test_the_degenerate_problems_have_more_than_an_arc_from_four_objectives(name):
    problem = hedgerow.problem(name, n_variables=8, n_objectives=4)
    values = problem.evaluate(np.random.default_rng(0).uniform(-0.5, 1.5, (20_000, 8)).clip(0, 1))
    front = problem.best_front()
    arc = front[np.isclose(np.linalg.norm(front, axis=1), 1)]
    assert moocore.epsilon_additive(front, ref=values) < 0.2 * moocore.epsilon_additive(arc, ref=values)
    assert hypervolume(problem, front) > hypervolume(problem, values)


@pytest.mark.parametrize(("name", "d"), [("zdt4", 30), ("dtlz1", 50), ("dtlz3", 200), ("dtlz6", 50)])
def test_default_references_grow_with_the_size(name, d):
    problem = hedgerow.problem(name, n_variables=d)
    values = problem.evaluate(problem.space().to_native(np.random.default_rng(0).random((100, d))))
    assert (values < problem.space().reference).all(axis=1).sum() > 10


@pytest.mark.parametrize("reference", [(40, 0.015), (10, 0.01), (40, 5), (3, 1e5), (0.1, 1), (40, 1e-5)])
def test_welded_beam_against_a_grid(reference):
    problem = hedgerow.problem("welded-beam", reference=reference)
    height, thickness = np.meshgrid(np.geomspace(0.1, 10, 400), np.geomspace(0.125, 5, 400))
    weld = np.full(height.size, 0.125), np.full(height.size, 0.1)
    found = hypervolume(problem, problem.evaluate(np.column_stack([*weld, height.ravel(), thickness.ravel()])))
    assert found <= problem.best_hypervolume() <= found * 1.003
    assert hypervolume(problem, problem.best_front()) == pytest.approx(found, rel=0.003)


# Of the fronts published with the RE suite, and BoTorch's figure for Branin-Currin, at our reference points.
PUBLISHED = {
    "branin-currin": 59.360,
    "vehicle-crash": 246.816,
    "speed-reducer": 2.46722e9,
    "car-side": 190.092,
    "marine-design": 9.08849e11,
    "water-planning": 3.24993e31,
}


@pytest.mark.parametrize("problem", generate.PROBLEMS, ids=lambda problem: problem.front_file().stem)
def test_shipped_fronts(problem):
    space, front = problem.space(), problem.best_front()
    assert len(front) <= 2000
    assert moocore.is_nondominated(front).mean() > 0.999  # another processor may round a tie the other way
    shipped = hypervolume(problem, front)
    assert shipped <= problem.best_hypervolume() <= 1.06 * shipped
    if problem.stem in PUBLISHED and not problem.model_fields_set:
        assert shipped == pytest.approx(PUBLISHED[problem.stem], rel=0.02)
    unit = np.random.default_rng(1).uniform(-0.5, 1.5, (5000, len(space.variables))).clip(0, 1)
    scale = np.ptp(front, axis=0)
    with np.load(problem.front_file()) as stored:
        assert (generate.measured(problem, stored["unit"].astype(float))[1] < 1e-9).all()
    values, violation = generate.measured(problem, unit)
    assert lead(np.vstack([values[violation == 0], front]) / scale, front[::20] / scale) < 0.002


def test_the_generator_finds_a_known_front():
    problem = hedgerow.problem("zdt1")
    unit, values = generate.dense_front(problem, 1000, 40)
    assert len(unit) <= 1000
    np.testing.assert_array_equal(problem.evaluate(unit.astype(np.float32)), values)
    assert hypervolume(problem, values) == pytest.approx(120 + 2 / 3, abs=0.005)
