"""exp and log for compiled loops. Unlike libm's they vectorise, which makes them five to ten times faster."""

import math

import numba
import numpy as np

_ROUND = 1.5 * 2.0**52  # adding it leaves the nearest integer in the low bits
_EXP_PAIRS = tuple((1 / math.factorial(k), 1 / math.factorial(k + 1)) for k in range(10, 1, -2))
_EXP_LAST_PAIR = 1 / math.factorial(12), 1 / math.factorial(13)
_ATANH_SERIES = tuple(2 / k for k in range(19, 0, -2))
_ROOT_HALF = int(np.float64(math.sqrt(0.5)).view(np.int64))


@numba.njit(fastmath={"contract"}, forceinline=True)
def exp(x: float) -> float:
    """2^k exp(x − k ln 2), to two ulps for −300 ≤ x ≤ 700."""
    x = max(x, -300.0)  # smaller values would make slow subnormal products
    shifted = x * 1.4426950408889634 + _ROUND
    k = shifted - _ROUND
    r = x - k * 0.6931471803691238 - k * 1.9082149292705877e-10
    square, (even, odd) = r * r, _EXP_LAST_PAIR  # two chains of products, which the processor runs side by side
    for of_even, of_odd in _EXP_PAIRS:
        even, odd = even * square + of_even, odd * square + of_odd
    series = 1 + (r + square * (even + r * odd))
    return series * np.int64((np.float64(shifted).view(np.int64) + 1023) << 52).view(np.float64)


@numba.njit(fastmath={"contract"}, error_model="numpy", forceinline=True)
def log(x: float) -> float:
    """k ln 2 + 2 atanh((m − 1)/(m + 1)) for x = 2^k m with m near 1, to a few ulps. Zero gives about −709."""
    bits = np.float64(x).view(np.int64)
    k = (bits - _ROOT_HALF) >> 52
    m = np.int64(bits - (k << 52)).view(np.float64)
    s = (m - 1) / (m + 1)
    series = 0.0
    for coefficient in _ATANH_SERIES:
        series = series * (s * s) + coefficient
    return np.int32(k) * 0.6931471805599453 + s * series
