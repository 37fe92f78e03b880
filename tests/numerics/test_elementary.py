import mpmath
import numpy as np

from hedgerow import numerics
from hedgerow.numerics.simd import elementary


def test_exp_and_log_match_numpys_to_a_few_ulps():
    rng = np.random.default_rng(0)
    x = np.r_[rng.uniform(-300, 700, 2000), rng.normal(0, 1e-3, 2000), 0]
    assert np.allclose([elementary.exp(each) for each in x], np.exp(x), rtol=5e-16, atol=0)
    assert np.allclose([elementary.log(each) for each in np.exp(x)], np.log(np.exp(x)), rtol=1e-15, atol=0)


def test_log_expected_improvement_matches_high_precision_arithmetic():
    z = np.r_[-np.logspace(-3, 8, 60), -24.999, -25.001, 0, np.logspace(-3, 4, 20)]
    with mpmath.workdps(60):
        exact = [float(mpmath.log(2 * (mpmath.npdf(each) + each * mpmath.ncdf(each)))) for each in map(mpmath.mpf, z)]
    assert np.allclose(numerics.log_expected_improvement(1 - 2 * z, np.full(len(z), 2.0), 1.0), exact, rtol=1e-11)
