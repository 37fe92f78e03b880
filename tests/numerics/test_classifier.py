import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.special import ndtr
from sklearn.gaussian_process.kernels import Matern

from hedgerow.numerics.gp import classifier
from hedgerow.numerics.gp.categories import Categories


@pytest.mark.parametrize("seed", range(3))
def test_the_evidence_and_the_latent_mean_match_monte_carlo(seed, monkeypatch):
    monkeypatch.setattr(classifier, "_SETTLED", 1e-9)
    rng = np.random.default_rng(seed)
    x, signs, theta = rng.random((6, 2)), rng.choice([-1.0, 1.0], 6), np.log([0.4, 0.9, 2.0])

    def fitted(theta):
        return classifier.Classifier(x, signs, theta, Categories(None, 2))

    draws = rng.multivariate_normal(np.zeros(6), 2 * (Matern([0.4, 0.9], nu=2.5)(x) + 1) + 1, 200_000)
    likelihoods = ndtr(signs * draws).prod(axis=1)
    value, gradient = fitted(theta).loss()
    assert value == pytest.approx(-np.log(likelihoods.mean()), abs=0.03)
    assert fitted(theta).latent(x) == pytest.approx(np.average(draws, 0, likelihoods), abs=0.03)
    assert gradient == pytest.approx(approx_fprime(theta, lambda each: fitted(each).loss()[0], 1e-6), abs=1e-4)
