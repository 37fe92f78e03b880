from itertools import product

import numpy as np
import pytest
from random_spaces import assert_legal, random_space
from scipy import stats
from scipy.spatial.distance import cdist, pdist

from hedgerow import Domain, InputError, Score, Space, numerics

SHARE, TENTHS = [0, 1], {"low": 0, "high": 1, "step": 0.1}


def rng(seed=0):
    return np.random.default_rng(seed)


def space(constraints=(), **variables):
    return Space(variables=variables, objectives={"f": "minimize"}, constraints=constraints)


def bowl(centre):
    def values(x):
        return -np.square(x - centre).sum(axis=1)

    return Score(values, lambda x: (values(x), -2 * (x - centre)))


def test_a_box_draws_plain_uniform_points_and_designs():
    box = Domain.box(3)
    assert (box.is_box, box.size) == (True, None)
    assert (box.sample(5, rng()) == rng().random((5, 3))).all()
    assert (box.sample_new(5, rng(1).random((9, 3)), rng()) == rng().random((5, 3))).all()
    assert (box.design("sobol", 5, rng()) == numerics.sobol(5, 3, rng())).all()
    assert (box.design("lhs", 5, rng()) == numerics.latin_hypercube(5, 3, rng())).all()


@pytest.mark.parametrize("seed", range(25))
def test_every_point_of_a_random_space_is_legal(seed):
    random, known = random_space(seed)
    domain, d = random.domain, len(random.variables)
    design = domain.design("sobol", 6, rng())
    best = domain.maximize(bowl(rng().random(d)), design, 2, iterations=10)[0]
    children = domain.mutate(design, rng())
    points = np.vstack([design, best, children, domain.sample(30, rng()), domain.project(rng().uniform(-1, 2, (6, d)))])
    assert_legal(random, known, random.to_native(points))
    assert (domain.project(points) == points).all()
    assert pdist(design).min(initial=1) > 1e-6
    assert (domain.design("sobol", 3, rng()) == design[:3]).all()


def test_points_are_new_unless_within_a_millionth():
    seen = rng().random((300, 3))
    points = seen + rng(1).normal(0, 6e-7, seen.shape)
    new = Domain.box(3).is_new(points, seen)
    assert (new == (cdist(points, seen).min(axis=1) >= 1e-6)).all()
    assert 50 < new.sum() < 250


def test_levels_are_never_the_same_point_however_close():
    domain = space(a={"values": [1e-9, 1e-8, 1e-7, 1]}).domain
    assert domain.is_new(domain.listed, domain.listed[:1]).tolist() == [False, True, True, True]


def test_nor_are_the_rows_of_a_table():
    domain = space(a=[0, 1e6]).with_candidates([[0.1], [0.2], [1e6]]).domain
    assert domain.is_new(domain.listed, domain.listed[:1]).tolist() == [False, True, True]
    assert len(domain.design("sobol", 3, rng())) == 3


def test_levels_are_equally_likely_and_log_scales_are_even():
    mixed = space(a={"values": [1, 2, 100]}, b={"choices": list("xyz")}, c={"low": 1e-4, "high": 1, "log": True})
    frame = mixed.frame(mixed.to_native(mixed.domain.sample(3000, rng())))
    assert stats.chisquare(frame.groupby(["a", "b"]).size()).pvalue > 0.01
    assert stats.kstest(frame.c, stats.loguniform(1e-4, 1).cdf).pvalue > 0.01
    assert mixed.domain.categorical.tolist() == [0, 3, 0]


@pytest.mark.parametrize(("sign", "others"), [("==", 5), ("<=", 6)])
def test_a_mixture_is_sampled_uniformly(sign, others):
    mixture = space([f"a + b + c + d + e + g {sign} 1"], **dict.fromkeys("abcdeg", SHARE))
    for column in mixture.domain.sample(500, rng()).T:
        assert stats.kstest(column, stats.beta(1, others).cdf).pvalue > 1e-3


def test_a_thin_slab_and_a_trace_ingredient_are_covered():
    slab = space(["0.999 <= a + b + c <= 1.001"], a=SHARE, b=SHARE, c=SHARE)
    assert stats.kstest(slab.domain.sample(500, rng())[:, 0], stats.beta(1, 2).cdf).pvalue > 1e-3
    doped = space(["a + b + trace == 1"], a=SHARE, b=SHARE, trace={"low": 1e-8, "high": 1e-2, "log": True})
    assert stats.kstest(doped.domain.sample(500, rng())[:, 2], "uniform").pvalue > 1e-3


def test_projection_onto_a_mixture_is_the_nearest_point():
    points = rng().random((50, 4))
    # Duchi et al. (2008): lower all shares by one amount, and cut them off at 0.
    shifts = ((np.sort(points)[:, ::-1].cumsum(axis=1) - 1) / [1, 2, 3, 4]).max(axis=1, keepdims=True)
    mixture = space(["a + b + c + d == 1"], **dict.fromkeys("abcd", SHARE))
    assert mixture.domain.project(points) == pytest.approx(np.maximum(points - shifts, 0), abs=1e-10)


def test_projection_leaves_no_rounding_error_beyond_an_inequality():
    limited = space(["width + 0.1 * fins <= 3"], width=[0.1, 2], fins={"low": 4, "high": 20, "step": 1})
    width, fins = limited.to_native(limited.domain.project(rng().random((300, 2)))).T
    assert (width + 0.1 * fins).max() <= 3


def test_a_finite_space_is_counted_and_runs_out():
    mixture = space(["a + b + c == 1", "a + b <= 0.3"], a=TENTHS, b=TENTHS, c=TENTHS, m={"choices": ["x", "y"]})
    every = {(a / 10, b / 10, (10 - a - b) / 10, m) for a, b, m in product(range(4), range(4), (0, 1)) if a + b <= 3}
    domain = mixture.domain
    first = domain.design("lhs", 17, rng())
    rest = domain.sample_new(10, first, rng())
    assert (domain.size, len(rest), len(domain.design("sobol", 50, rng()))) == (len(every), 3, len(every))
    assert set(map(tuple, mixture.to_native(np.vstack([first, rest])))) == every


def test_a_balance_that_follows_from_stepped_variables_leaves_the_space_finite():
    mixture = space(["a + b + water == 1"], water=[0.25, 1], a=TENTHS, b=TENTHS)
    every = [(1 - (a + b) / 10, a / 10, b / 10) for a, b in product(range(8), repeat=2) if a + b <= 7]
    assert mixture.domain.size == len(every)
    assert cdist(every, mixture.to_native(mixture.domain.listed)).min(axis=1).max() < 1e-12


def test_a_fine_mixture_that_cannot_be_listed_is_still_exact():
    fine = space(["a + b + c + d + e + g == 1"], **{key: {"low": 0, "high": 1, "step": 0.01} for key in "abcdeg"})
    points = np.vstack([fine.domain.sample_new(100, [], rng()), fine.domain.project(rng().random((10, 6)))])
    assert np.rint(100 * fine.to_native(points)).sum(axis=1).tolist() == [100] * 110


def test_a_rare_solution_in_whole_numbers_is_found():
    whole = {"low": 0, "high": 5000, "step": 1}
    rare = space(["1009 * a + 2003 * b + c == 905100.5"], a=whole, b=whole, c=[0, 1])
    a, b, c = rare.to_native(rare.domain.sample(5, rng())).T
    assert 1009 * a + 2003 * b + c == pytest.approx(905100.5, abs=1e-6)


def test_the_search_finds_the_best_point_of_a_mixed_space():
    mixed = space(a=SHARE, n={"low": 0, "high": 1000, "step": 1}, m={"choices": list("vwxyz")}, b=SHARE)
    point, value = mixed.domain.maximize(bowl([0.3, 0.7773, 0.68, 1.5]), np.zeros((1, 4)), 1)
    assert mixed.named(mixed.to_native(point)) == {"a": pytest.approx(0.3), "n": 777, "m": "y", "b": 1}
    assert value == pytest.approx(-(0.0003**2) - 0.02**2 - 0.25)


def test_the_search_follows_a_mixture_with_a_log_scale():
    mixture = space(["a + b + c == 1", "a >= 2 * b"], a=SHARE, b=SHARE, c={"low": 1e-3, "high": 1, "log": True})
    score, domain = bowl([0.2, 0.6, 0.7]), mixture.domain
    c = np.geomspace(1e-3, 1, 100_000)  # the best point lies on the edge a = 2b
    best = score.values(mixture.to_unit(np.column_stack([2 * (1 - c) / 3, (1 - c) / 3, c]))).max()
    assert domain.maximize(score, domain.sample(5, rng()), 2)[1] == pytest.approx(best, abs=1e-7)


def test_the_search_gives_the_best_point_that_is_new():
    grid = space(a=TENTHS, b=TENTHS).domain
    score, taken = bowl([0.31, 0.52]), np.empty((0, 2))
    for _ in range(grid.size):
        taken = np.vstack([taken, grid.maximize(score, taken[:0], 1, taken)[0]])
    assert score.values(taken).tolist() == sorted(score.values(grid.listed), reverse=True)


def test_a_peak_at_a_taken_point_gives_no_near_copy():
    def values(x):
        return -np.cosh(5 * (x - 0.3)).prod(axis=1)

    score = Score(values, lambda x: (values(x), values(x)[:, None] * 5 * np.tanh(5 * (x - 0.3))))
    box, candidates = Domain.box(4), rng().random((100, 4))
    first = box.maximize(score, candidates, 10)[0]
    assert np.abs(box.maximize(score, candidates, 10, first)[0] - first).max() > 1e-3


def test_a_table_gives_its_own_rows_to_the_last_bit():
    whole = space(["a <= 5"], a=[0.1, 7.3], b={"low": 1e-3, "high": 9, "log": True}, m={"choices": ["x", "y"]})
    rows = whole.to_native(rng().random((30_000, 3)))
    table = whole.with_candidates(np.vstack([rows, rows[:5]]))
    legal, domain = set(map(tuple, rows[rows[:, 0] <= 5])), table.domain
    assert (domain.size, table.model_dump_json()) == (len(legal), whole.model_dump_json())
    score = bowl([0.4, 0.4, 0.75])
    best, value = domain.maximize(score, domain.sample(100, rng()), 4)
    points = np.vstack([best, domain.design("sobol", 20, rng()), domain.project(rng().random((20, 3)))])
    assert set(map(tuple, table.to_native(points))) <= legal
    assert value == pytest.approx(score.values(table.to_unit(np.array(list(legal)))).max())
    assert (whole.with_candidates(rows[::-1]).domain.sample(9, rng()) == domain.sample(9, rng())).all()


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ([[0.1], [0.15]], "candidate 2 has a = 0.15"),
        ([[np.nan]], "candidate 1"),
        ([[0.9]], "no candidate"),
        ([], "rows"),
    ],
)
def test_bad_candidates_are_refused(rows, words):
    with pytest.raises(InputError, match=words):
        space(["a <= 0.5"], a=TENTHS).with_candidates(rows)
