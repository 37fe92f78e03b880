"""Expected improvement on a log scale, which never underflows."""

import math

import numba
import numpy as np

from hedgerow.numerics.arrays import Array, packed
from hedgerow.numerics.compiling import compiled


@numba.njit(error_model="numpy")
def _log_h(z: float) -> float:
    """log(φ(z) + zΦ(z)); below −25 by its asymptotic series, where the two terms cancel."""
    log_density = -0.5 * z * z - 0.5 * math.log(2 * math.pi)
    if z > -25:
        return math.log(math.exp(log_density) + 0.5 * z * math.erfc(-z / math.sqrt(2)))
    t = 1 / (z * z)
    return log_density + math.log(t) + math.log1p(t * (-3 + t * (15 + t * (-105 + t * 945))))


@compiled("void(f8[::1])")
def _replace_by_log_h(z: Array) -> None:
    for i in range(len(z)):
        z[i] = _log_h(z[i])


def log_expected_improvement(mean: Array, std: Array, best: Array | float) -> Array:
    """log E[max(0, best − Y)] for Y ~ N(mean, std²), element by element."""
    z = (best - mean) / std
    flat = packed(z).ravel()
    _replace_by_log_h(flat)
    return np.log(std) + flat.reshape(np.shape(z))
