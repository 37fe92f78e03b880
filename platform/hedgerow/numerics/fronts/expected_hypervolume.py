"""Analytic expected hypervolume improvement of one point, on a log scale that never underflows.

For independent Y_j ~ N(μ_j, σ_j²) and the disjoint boxes [l, u] that a front leaves undominated,

    EHVI = Σ_boxes Π_j (ψ_j(u_j) − ψ_j(l_j)),    ψ_j(t) = E[(t − Y_j)₊] = σ_j h(z),    z = (t − μ_j)/σ_j,

where h(z) = φ(z) + zΦ(z), ∂ψ/∂μ = −Φ(z) and ∂ψ/∂σ = φ(z). Boxes share their coordinates (*levels*) and their sides,
so each of those is computed once. Tails are kept as exp(exponent) × mantissa, with the exponent −min(z, 0)²/2.
"""

import math

import numba
import numpy as np

from hedgerow.numerics.arrays import Array, Indices, packed
from hedgerow.numerics.compiling import compiled
from hedgerow.numerics.region import Region

_PEAK = 1 / math.sqrt(2 * math.pi)
_NEGLIGIBLE = -100.0  # a difference of exponents


class LogExpectedHypervolume:
    """The log EHVI in a region as it is now, as a function of μ and σ > 0."""

    def __init__(self, region: Region) -> None:
        corners = np.stack(region.boxes(), axis=-1)  # b × M × 2
        levels: list[Array] = []
        sides: list[Array] = []
        boxes = []
        for ends in corners.swapaxes(0, 1):
            values, level = np.unique(ends, return_inverse=True)
            pairs, side = np.unique(level.reshape(-1, 2) @ [len(values), 1], return_inverse=True)
            boxes.append(side + sum(map(len, sides)))
            sides.append(np.column_stack(np.divmod(pairs, len(values))) + sum(map(len, levels)))
            levels.append(values)
        objectives = np.repeat(np.arange(len(levels)), [len(values) for values in levels])
        self._grid = np.concatenate(levels), objectives, np.vstack(sides), np.column_stack(boxes)

    def __call__(self, mean: Array, std: Array) -> tuple[Array, Array, Array]:
        """For p × M predictions: p values, and their derivatives in μ and in σ (p × M each)."""
        return _log_ehvi(packed(mean), packed(std), *self._grid)


@numba.njit(error_model="numpy", forceinline=True)
def _tail(z: float) -> tuple[float, float, float, float]:
    """The exponent, and the mantissas of h, Φ and φ."""
    if z > 9:
        return 0.0, z, 1.0, 0.0
    if z < -12:  # φ and zΦ cancel, but their asymptotic series is good to ten digits
        t, series = 1 / (z * z), 1.0
        for odd in range(17, 1, -2):
            series = 1 - odd * t * series
        h = _PEAK * t * series
        return -0.5 * z * z, h, (h - _PEAK) / z, _PEAK
    bell, cdf = math.exp(-0.5 * z * z), 0.5 * math.erfc(-z * math.sqrt(0.5))
    if z > 0:
        return 0.0, _PEAK * bell + z * cdf, cdf, _PEAK * bell
    return -0.5 * z * z, _PEAK + z * cdf / bell, cdf / bell, _PEAK


@compiled(
    "Tuple((f8[::1], f8[:,::1], f8[:,::1]))(f8[:,::1], f8[:,::1], f8[::1], intp[::1], intp[:,::1], intp[:,::1])",
    error_model="numpy",
)
def _log_ehvi(
    mean: Array, std: Array, levels: Array, objectives: Indices, sides: Indices, boxes: Indices
) -> tuple[Array, Array, Array]:
    """`objectives` tells whose each level is; a side is two levels, low and high; a box is M sides."""
    values, d_mean, d_std = np.empty(len(mean)), np.zeros(mean.shape), np.zeros(mean.shape)
    tails, spans, exponents = np.empty((len(levels), 4)), np.empty((len(sides), 4)), np.empty(len(boxes))
    for p in range(len(mean)):
        for k, j in enumerate(objectives):
            tails[k, 0], tails[k, 1], tails[k, 2], tails[k, 3] = _tail((levels[k] - mean[p, j]) / std[p, j])
        for k in range(len(sides)):
            low, high = sides[k, 0], sides[k, 1]
            spans[k, 0], drop = tails[high, 0], tails[low, 0] - tails[high, 0]
            share = math.exp(drop) if drop > _NEGLIGIBLE else 0.0
            for column in range(1, 4):
                spans[k, column] = tails[high, column] - share * tails[low, column]
        top, total = -np.inf, 0.0
        for b in range(len(boxes)):
            exponents[b] = 0.0
            for j in range(boxes.shape[1]):
                exponents[b] += spans[boxes[b, j], 0]
            top = max(top, exponents[b])
        for b in range(len(boxes)):
            if exponents[b] - top < _NEGLIGIBLE:
                continue
            volume = math.exp(exponents[b] - top)
            for j in range(boxes.shape[1]):
                volume *= max(spans[boxes[b, j], 1], 0.0)
            if volume > 0:
                total += volume
                for j in range(boxes.shape[1]):
                    others = volume / spans[boxes[b, j], 1]
                    d_mean[p, j] -= others * spans[boxes[b, j], 2]
                    d_std[p, j] += others * spans[boxes[b, j], 3]
        values[p] = top + math.log(total)
        for j in range(boxes.shape[1]):
            values[p] += math.log(std[p, j])
            d_mean[p, j] /= total * std[p, j]
            d_std[p, j] /= total * std[p, j]
    return values, d_mean, d_std
