import numpy as np
import pytest
from rig import CRITERIA, context_for, finite_differences, one_round, sample
from scipy.special import log_ndtr, logsumexp
from scipy.stats import norm

from hedgerow import Domain, Score, Setting, Strategy, numerics
from hedgerow_strategies.catalysts.formulas import log_transformed_mpoi
from hedgerow_strategies.catalysts.scalarization import scheduled_weights, weight_set

POINTS = np.random.default_rng(1).random((40, 4))


def scored(spec, m=2, **more):
    context = context_for(*sample(m), **more)
    model = context.surrogate()
    return Strategy.model_validate(spec).score(model, context), model, context


@pytest.mark.parametrize("m", [1, 2, 3])
@pytest.mark.parametrize("name", CRITERIA)
def test_gradients_match_finite_differences(name, m):
    score = scored(name, m)[0]
    values, gradients = score.with_gradients(POINTS)
    np.testing.assert_allclose(values, score.values(POINTS), rtol=1e-8, atol=1e-10)
    np.testing.assert_allclose(gradients, finite_differences(score.values, POINTS, 1e-7), rtol=1e-3, atol=1e-3)


def test_a_plain_formula_gets_its_gradients():
    model = context_for(*sample()).surrogate()
    score = Score.of_prediction(model, lambda mean, std: np.sin(mean[:, 0]) * std[:, 1] - mean[:, 1] / std[:, 0])
    expected = finite_differences(score.values, POINTS)
    np.testing.assert_allclose(score.with_gradients(POINTS)[1], expected, rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize(("offset", "unit"), [(0, 1), (0, 1e-12), (1e9, 1), (-5, 1e8)])
def test_the_search_does_not_depend_on_units(offset, unit):
    def values(x):
        return offset - unit * ((x - 0.3) ** 2 * [1, 3, 9, 27]).sum(axis=1)

    score = Score(values, lambda x: (values(x), -2 * unit * (x - 0.3) * [1, 3, 9, 27]))
    point, value = Domain.box(4).maximize(score, POINTS, 2)
    np.testing.assert_allclose(point, 0.3, atol=1e-3)
    assert value == pytest.approx(offset, abs=1e-6 * unit)


@pytest.mark.parametrize(("option", "declared"), [("problem", True), ("problem", False), ("observed", True)])
def test_ehvi_takes_the_reference_asked_for(option, declared):
    score, model, _ = scored({"use": "ehvi", "reference": option}, reference=3 if declared else None)
    inferred = model.y.min(axis=0) + 1.1 * np.ptp(model.y, axis=0)
    region = numerics.Region(model.y, np.full(2, 3.0) if declared and option == "problem" else inferred)
    mean, std = model.predict(POINTS[:8])
    normals = norm.ppf(numerics.sobol(4096, 2, np.random.default_rng(0)))
    sampled = [region.improvement(mu + sigma * normals).mean() for mu, sigma in zip(mean, std)]
    np.testing.assert_allclose(np.exp(score.values(POINTS[:8])), sampled, rtol=0.01, atol=1e-4)


@pytest.mark.parametrize("m", [2, 3])
def test_augtch_matches_plain_monte_carlo(m):
    score, model, context = scored({"use": "augtch", "samples": 4096}, m)

    def scalarized(y):
        terms = scheduled_weights(model, context) * (y - model.y.min(axis=0)) / np.ptp(model.y, axis=0)
        return terms.max(axis=-1) + 0.05 * terms.sum(axis=-1)

    mean, std = model.predict(POINTS)
    draws = mean + std * np.random.default_rng(0).standard_normal((20_000, 1, m))
    expected = np.maximum(scalarized(model.y).min() - scalarized(draws), 0).mean(axis=0)
    assert expected.max() > 2e-3
    np.testing.assert_allclose(np.exp(score.values(POINTS)), expected, rtol=0.03, atol=1e-4)


@pytest.mark.parametrize("m", [2, 3])
def test_tmpoi_is_a_transform_of_the_published_mpoi(m):
    score, model, _ = scored("tmpoi", m)
    mean, std = model.predict(POINTS)
    mpoi = (1 - norm.cdf((mean[:, None] - model.y) / std[:, None]).prod(axis=2)).min(axis=1)
    np.testing.assert_allclose(-np.expm1(-np.expm1(np.exp(score.values(POINTS)))), mpoi, atol=1e-12)


@pytest.mark.parametrize("std", [0.3, 0.02, 1e-4])
def test_tmpoi_saturates_in_neither_tail(std):
    rng = np.random.default_rng(0)
    front, mean = rng.dirichlet([1, 1, 1], 30), rng.uniform(-0.3, 1.2, (200, 3))
    z = (mean[:, None] - front) / std
    log_v = logsumexp(np.where(z > 8, log_ndtr(-z), np.log(-log_ndtr(np.minimum(z, 8)))), axis=2).min(axis=1)
    expected = np.where(log_v < -40, log_v, np.log(np.log1p(np.exp(np.maximum(log_v, -40)))))
    std = np.full_like(mean, std)
    values, d_mean, _ = log_transformed_mpoi(mean, std, front)
    np.testing.assert_allclose(values, expected, rtol=1e-9, atol=1e-9)
    by_mean = finite_differences(lambda mean: log_transformed_mpoi(mean, std, front)[0], mean, 1e-7)
    np.testing.assert_allclose(d_mean, by_mean, rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("m", [2, 3])
def test_saf_is_the_shift_that_reaches_the_attainment_front(m):
    score, model, _ = scored("saf", m)
    distances = score.values(POINTS)[:, None]
    assert distances.min() < 0 < distances.max()
    for nudge, expected in [(-1e-9, False), (1e-9, True)]:
        shifted = model.mean(POINTS) + (distances + nudge) * np.ptp(model.y, axis=0)
        assert ((model.y <= shifted[:, None]).all(axis=2).any(axis=1) == expected).all()


@pytest.mark.parametrize(("m", "size"), [(1, 1), (2, 11), (3, 15), (4, 20), (20, 210)])
def test_weight_sets_are_simplex_lattices(m, size):
    weights = weight_set(m)
    assert len(np.unique(weights, axis=0)) == len(weights) == size
    np.testing.assert_allclose(weights.sum(axis=1), 1)


def test_weights_come_in_reshuffled_cycles():
    context = context_for(*sample(n=22))
    model, firsts = context.surrogate(), []
    for point in POINTS[:22]:
        firsts.append(round(10 * scheduled_weights(model, context)[0]))
        model = model.believe(point[None])
    assert sorted(firsts[:11]) == sorted(firsts[11:]) == list(range(11))
    assert firsts[:11] != firsts[11:]


def test_ehvi_declines_many_objectives_and_the_others_take_them():
    assert "at most 6" in Strategy.model_validate("ehvi").decline(Setting(10, 8, 1))
    for name in CRITERIA[1:]:
        assert Strategy.model_validate(name).decline(Setting(10, 8, 1)) is None
        assert not one_round(name, *sample(8, d=9))[2].accounts.fallbacks
