"""A kernel that learns how much each variable matters, how rough it is, and how strongly variables interact.

    k(x, t) = Π_j f_j,    f_j = 1 − s_j − r_j + s_j G(δ_j) + r_j H(δ_j),    δ_j = x_j − t_j,

with the RBF G = exp(−δ²/2) and the Matérn 3/2 H = (1 + √3|δ|) exp(−√3|δ|). Multiplied out, it has a term for every
subset of the variables: small *shares* s and r make it additive, and s near 1 gives the ordinary RBF kernel.

Arrays stack B kernels. Inputs are B × d × n columns, already divided by their lengthscales and within ±170.
Shares are B × 2 × d. With `lower` the points are the columns, and the upper triangle is left out.
"""

import math

import numba
import numpy as np

from hedgerow.numerics.arrays import Array
from hedgerow.numerics.compiling import compiled
from hedgerow.numerics.simd.elementary import exp

_ROOT3 = math.sqrt(3)


@numba.njit(fastmath={"contract"})
def _growths(columns: Array) -> tuple[Array, Array]:
    """exp(±√3 x), whose products give exp(−√3|δ|) without an exponential for each pair."""
    rising, falling = np.empty(columns.shape), np.empty(columns.shape)
    for j in range(len(columns)):
        for i in range(columns.shape[1]):
            rising[j, i], falling[j, i] = exp(_ROOT3 * columns[j, i]), exp(-_ROOT3 * columns[j, i])
    return rising, falling


@numba.njit(forceinline=True)
def _row_length(row: int, n: int, lower: bool) -> int:
    """A few pairs beyond the diagonal cost less than a remainder to the vectorised loop."""
    return min(n, (row | 7) + 1) if lower else n


@compiled(
    "Tuple((f8[:,:,::1], f8[:,:,:,::1]))(f8[:,:,::1], f8[:,:,::1], f8[:,:,::1], b1, b1)",
    fastmath={"contract"},
    error_model="numpy",
)
def correlations(points: Array, columns: Array, shares: Array, lower: bool, keep: bool) -> tuple[Array, Array]:
    """k (B × p × n) and, with `keep`, the values of G (B × p × d × n) that `pullback` needs."""
    (stack, d, n), count = columns.shape, points.shape[2]
    values, bells = np.ones((stack, count, n)), np.empty((stack, count if keep else 1, d, n))
    for b in range(stack):
        (up, down), (rising, falling) = _growths(points[b]), _growths(columns[b])
        for p in range(count):
            for j in range(d):
                smooth, rough, x, x_up, x_down = shares[b, 0, j], shares[b, 1, j], points[b, j, p], up[j, p], down[j, p]
                row, kept, column, rises, falls = (
                    values[b, p],
                    bells[b, p * keep, j],
                    columns[b, j],
                    rising[j],
                    falling[j],
                )
                for i in range(_row_length(p, n, lower)):
                    step = x - column[i]
                    kept[i] = bell = exp(-0.5 * step * step)
                    peak = (1 + _ROOT3 * abs(step)) * min(x_up * falls[i], x_down * rises[i])
                    row[i] *= 1 - smooth - rough + smooth * bell + rough * peak
    return values, bells


@compiled(
    "UniTuple(f8[:,:,::1], 2)(f8[:,:,::1], f8[:,:,::1], f8[:,:,::1], b1, f8[:,:,:,::1], f8[:,:,::1])",
    fastmath=True,
    error_model="numpy",
)
def pullback(
    points: Array, columns: Array, shares: Array, lower: bool, bells: Array, weighted: Array
) -> tuple[Array, Array]:
    """The gradient of Σ c_pi k_pi in the points and in the shares, given the B × p × n products c k.

    With `lower`, c is zero above the diagonal, and the gradient counts the points' moving as columns too.
    """
    stack, d, n = columns.shape
    by_points, by_shares, by_columns = np.zeros(points.shape), np.zeros(shares.shape), np.zeros(columns.shape)
    for b in range(stack):
        (up, down), (rising, falling) = _growths(points[b]), _growths(columns[b])
        for p in range(points.shape[2]):
            for j in range(d):
                smooth, rough, x, x_up, x_down = shares[b, 0, j], shares[b, 1, j], points[b, j, p], up[j, p], down[j, p]
                row, kept, column, rises, falls = weighted[b, p], bells[b, p, j], columns[b, j], rising[j], falling[j]
                pulls, by_x, by_smooth, by_rough = by_columns[b, j], 0.0, 0.0, 0.0
                for i in range(_row_length(p, n, lower)):
                    step, bell, decay = x - column[i], kept[i], min(x_up * falls[i], x_down * rises[i])
                    peak = (1 + _ROOT3 * abs(step)) * decay
                    others = row[i] / (1 - smooth - rough + smooth * bell + rough * peak)
                    pull = others * step * (smooth * bell + 3 * rough * decay)
                    pulls[i] += pull
                    by_x -= pull
                    by_smooth += others * (bell - 1)
                    by_rough += others * (peak - 1)
                by_points[b, j, p] = by_x
                by_shares[b, 0, j] += by_smooth
                by_shares[b, 1, j] += by_rough
    return (by_points + by_columns if lower else by_points), by_shares
