"""A kernel that learns how much each variable matters, how rough it is, and how strongly variables interact.

    k(x, t) = Π_j f_j,    f_j = 1 − s_j − r_j + s_j G(δ_j) + r_j H(δ_j),    δ_j = x_j − t_j,

with the *bell* G = exp(−δ²/2) and the Matérn 3/2 *peak* H = (1 + √3|δ|) exp(−√3|δ|). Multiplied out, it has a term for
every subset of the variables: small *shares* s and r make it additive, and s near 1 gives the ordinary RBF kernel.

Arrays stack B kernels. Points are B × d × p, already divided by their lengthscales, and within ±170 where r > 0.
Shares are B × 2 × d. With `lower` the points are the basis, and the upper triangle is left out.
"""

import math

import numba
import numpy as np

from hedgerow.numerics.arrays import Array
from hedgerow.numerics.compiling import compiled
from hedgerow.numerics.simd.elementary import exp

_ROOT3 = math.sqrt(3)
_WIDE = 3.0
_FARTHEST = 170.0  # keeps the products of growths finite


def with_growths(points: Array) -> Array:
    """3 × B × d × p: x and exp(±√3 x), whose products give exp(−√3|δ|) without an exponential for each pair.

    The functions below take points and bases in this form.
    """
    grown = np.empty((3, *points.shape))
    grown[0] = points
    _add_growths(grown.reshape(3, -1))
    return grown


def correlations(points: Array, basis: Array, shares: Array, lower: bool, keep: bool) -> tuple[Array, Array]:
    """k (B × p × m) and, with `keep`, the bells (B × p × d × m) that `pullback` needs."""
    (_, stack, d, m), count = basis.shape, points.shape[3]
    if points.shape[2] != d:
        raise ValueError("the points and the training inputs differ in their number of variables")
    values, bells = np.empty((stack, count, m)), np.empty((stack, count if keep else 1, d, m))
    _correlate(points, basis, shares, lower, values, bells)
    return values, bells


def pullback(
    points: Array, basis: Array, shares: Array, lower: bool, bells: Array, weighted: Array
) -> tuple[Array, Array]:
    """The gradient of Σ c_pi k_pi in the points (B × d × p) and the shares, given the B × p × m products c k.

    With `lower`, c is zero above the diagonal, and the gradient counts the points' moving as the basis too.
    """
    by_points, by_shares, by_basis = np.empty(points.shape[1:]), np.zeros(shares.shape), np.zeros(basis.shape[1:])
    _pull_back(points, basis, shares, lower, bells, weighted, by_points, by_shares, by_basis)
    return (by_points + by_basis if lower else by_points), by_shares


def frequencies(shares: Array, normals: Array, rng: np.random.Generator) -> tuple[Array, Array]:
    """F × d frequencies ω and F weights w with E w cos(ω · δ) = k, from one kernel's shares (2 × d) and F × d normals.

    Each entry is normal with probability s, Student's t with three degrees of freedom with probability r, and else
    zero. Rare, high frequencies carry most of what the data leave open. So in half of the waves one entry is drawn from
    a wide Cauchy distribution instead, and the weights undo that.
    """
    (smooth, rough), (count, d), lots = shares, normals.shape, rng.random(normals.shape)
    heavy = normals / np.sqrt(rng.chisquare(3, normals.shape) / 3)
    drawn = np.where(lots < smooth, normals, np.where(lots < smooth + rough, heavy, 0))
    drawn[np.arange(count // 2), rng.integers(d, size=count // 2)] = _WIDE * rng.standard_cauchy(count // 2)
    normal, student = np.exp(-(drawn**2) / 2) / math.sqrt(2 * math.pi), 6 * _ROOT3 / math.pi / (3 + drawn**2) ** 2
    cauchy = (drawn != 0) * _WIDE / math.pi / (_WIDE**2 + drawn**2)
    odds = cauchy / (smooth * normal + rough * student + 1e-100)
    return drawn, 2 / (1 + odds.mean(axis=1))


@compiled("void(f8[:,::1])", fastmath={"contract"})
def _add_growths(grown: Array) -> None:
    points, rising, falling = grown[0], grown[1], grown[2]
    for i in range(len(points)):
        exponent = _ROOT3 * (points[i] if points[i] < _FARTHEST else _FARTHEST)
        rising[i], falling[i] = exp(exponent), exp(-exponent)


@numba.njit(forceinline=True)
def _row_length(row: int, m: int, lower: bool) -> int:
    """A few pairs beyond the diagonal cost less than a remainder to the vectorised loop."""
    return min(m, (row | 7) + 1) if lower else m


@compiled(
    "void(f8[:,:,:,::1], f8[:,:,:,::1], f8[:,:,::1], b1, f8[:,:,::1], f8[:,:,:,::1])",
    fastmath={"contract"},
    error_model="numpy",
)
def _correlate(points: Array, basis: Array, shares: Array, lower: bool, values: Array, bells: Array) -> None:
    _, stack, d, m = basis.shape
    for b in range(stack):
        for p in range(points.shape[3]):
            row, length = values[b, p], _row_length(p, m, lower)
            for i in range(m):
                row[i] = 1.0
            for j in range(d):
                smooth, rough, kept = shares[b, 0, j], shares[b, 1, j], bells[b, p % bells.shape[1], j]
                x, x_rises, x_falls = points[0, b, j, p], points[1, b, j, p], points[2, b, j, p]
                t, t_rises, t_falls = basis[0, b, j], basis[1, b, j], basis[2, b, j]
                for i in range(length):
                    step = x - t[i]
                    kept[i] = bell = exp(-0.5 * step * step)
                    peak = (1 + _ROOT3 * abs(step)) * min(x_rises * t_falls[i], x_falls * t_rises[i])
                    row[i] *= 1 - smooth - rough + smooth * bell + rough * peak


@compiled(
    "void(f8[:,:,:,::1], f8[:,:,:,::1], f8[:,:,::1], b1, f8[:,:,:,::1], f8[:,:,::1], f8[:,:,::1], f8[:,:,::1],"
    " f8[:,:,::1])",
    fastmath=True,
    error_model="numpy",
)
def _pull_back(
    points: Array,
    basis: Array,
    shares: Array,
    lower: bool,
    bells: Array,
    weighted: Array,
    by_points: Array,
    by_shares: Array,
    by_basis: Array,
) -> None:
    """k changes with f_j by the product of the other factors, which is k / f_j."""
    _, stack, d, m = basis.shape
    for b in range(stack):
        for p in range(points.shape[3]):
            row, length = weighted[b, p], _row_length(p, m, lower)
            for j in range(d):
                smooth, rough, kept, by_t = shares[b, 0, j], shares[b, 1, j], bells[b, p, j], by_basis[b, j]
                x, x_rises, x_falls = points[0, b, j, p], points[1, b, j, p], points[2, b, j, p]
                t, t_rises, t_falls = basis[0, b, j], basis[1, b, j], basis[2, b, j]
                by_x = by_smooth = by_rough = 0.0
                for i in range(length):
                    step, bell, decay = x - t[i], kept[i], min(x_rises * t_falls[i], x_falls * t_rises[i])
                    peak = (1 + _ROOT3 * abs(step)) * decay
                    others = row[i] / (1 - smooth - rough + smooth * bell + rough * peak)
                    pull = others * step * (smooth * bell + 3 * rough * decay)
                    by_t[i] += pull
                    by_x -= pull
                    by_smooth += others * (bell - 1)
                    by_rough += others * (peak - 1)
                by_points[b, j, p] = by_x
                by_shares[b, 0, j] += by_smooth
                by_shares[b, 1, j] += by_rough
