"""The compiled loops of the hypervolume and improvement classes."""

import math

import numba
import numpy as np
from numpy.typing import NDArray

from hedgerow import Array
from hedgerow.numerics import Indices, compiled

_NEGLIGIBLE = 1e-12  # a box below this share of the total so far is skipped


@numba.njit(error_model="numpy", forceinline=True)
def _side(gain: float, width: float, tau_relu: float, tau_max: float, reach: float) -> tuple[float, float]:
    """BoTorch's smooth min(max(gain, 0), width), and the derivative of its logarithm in `gain`.

    max(gain, 0) becomes τ (softplus z + 0.1/(1 + z²)) with z = gain/τ. The lesser of two logarithms, which lie t · τ
    apart, loses τ log(1 + 2/(2 + 2t + t²)), which is left out for sides more than `reach` times apart.
    """
    z = gain / tau_relu
    cauchy = 1 / (1 + z * z)
    soft, slope = max(z, 0.0), 1.0 * (z > 0)
    if abs(z) < 40:
        decay = math.exp(-abs(z))
        soft, slope = soft + math.log1p(decay), (1.0 if z > 0 else decay) / (1 + decay)
    length = tau_relu * (soft + 0.1 * cauchy)
    log_slope = (slope - 0.2 * z * cauchy * cauchy) / length
    if max(length, width) > reach * min(length, width):
        return min(length, width), log_slope * (length < width)
    t = abs(math.log(length / width)) / tau_max
    spread = 2 + t * (2 + t)
    share = 4 * (1 + t) / (spread * (spread + 2))
    # For t > 100 the first-order form is off by less than 2e-8 τ.
    shrink = 1 - 2 * tau_max / spread if t > 100 else (1 + 2 / spread) ** -tau_max
    return min(length, width) * shrink, log_slope * (1 - share if length < width else share)


@compiled(
    "Tuple((f8[::1], f8[:,:,::1], f8[:,::1]))(f8[:,:,::1], f8[:,::1], f8[:,::1], f8[:,::1], intp[::1], f8, f8)",
    error_model="numpy",
    fastmath={"nnan", "nsz", "contract"},
)
def log_improvement(
    samples: Array, weights: Array, lower: Array, width: Array, edges: Indices, tau_relu: float, tau_max: float
) -> tuple[Array, Array, Array]:
    """log mean_s w_s Σ_boxes Π_m side(y_m − lower_m, width_m) for M × p × S samples y and p × S weights w, and its
    gradients in y and in log w.

    Sample s has the columns edges[s] … edges[s + 1] of the M × B boxes. Most add next to nothing, which a cheap
    upper bound shows.
    """
    objectives, points, count = samples.shape
    totals, gradient, shares = np.full(points, 1e-300), np.zeros(samples.shape), np.empty(weights.shape)
    bounds, slopes = np.empty(len(lower[0])), np.empty(objectives)
    reach = math.exp(min(math.sqrt(2e9 * tau_max**3), 100))  # the smoothing is below 1e-9 from there on
    for s in range(count):
        start, size = edges[s], edges[s + 1] - edges[s]
        for p in range(points):
            weight = weights[p, s]
            for b in range(size):
                bounds[b] = weight
            for m in range(objectives):
                y, lows, widths = samples[m, p, s], lower[m, start:], width[m, start:]
                for b in range(size):
                    gain = y - lows[b]
                    bounds[b] *= min(max(gain, 0.0) + tau_relu**3 / (tau_relu**2 + gain * gain), widths[b])
            total = totals[p]
            for b in range(size):
                if bounds[b] > _NEGLIGIBLE * total:
                    volume = weight
                    for m in range(objectives):
                        gain = samples[m, p, s] - lower[m, start + b]
                        side, slopes[m] = _side(gain, width[m, start + b], tau_relu, tau_max, reach)
                        volume *= side
                    total += volume
                    for m in range(objectives):
                        gradient[m, p, s] += volume * slopes[m]
            shares[p, s], totals[p] = total - totals[p], total
    for m in range(objectives):
        for p in range(points):
            for s in range(count):
                gradient[m, p, s] /= totals[p]
    for p in range(points):
        for s in range(count):
            shares[p, s] /= totals[p]
        totals[p] = math.log(totals[p] / count)
    return totals, gradient, shares


@compiled("b1[::1](f8[:,:,::1], f8[::1])")
def ever_on_front(draws: Array, reference: Array) -> NDArray[np.bool_]:
    """Which of n points beat the reference, and are dominated by none, in at least one of the M × S × n draws."""
    objectives, count, n = draws.shape
    found = np.zeros(n, np.bool_)
    for i in range(n):
        rival = 0  # the point that dominated in one draw probably does in the next
        for s in range(count):
            free = True
            for m in range(objectives):
                free &= draws[m, s, i] > reference[m]
            for _ in range(n if free else 0):
                dominates = rival != i
                for m in range(objectives):
                    dominates &= draws[m, s, rival] >= draws[m, s, i]
                if dominates:
                    free = False
                    break
                rival = (rival + 1) % n
            if free:
                found[i] = True
                break
    return found


@compiled("Tuple((f8[::1], f8[:,:,::1]))(f8[:,:,::1])", error_model="numpy")
def hypervolumes(sets: Array) -> tuple[Array, Array]:
    """The volume that each of b × P × M sets dominates above the origin, and its gradient, by inclusion–exclusion.

    A term is the box that some points share, kept as the point that limits each side. A new point adds the
    opposite of its overlap with each term; where it covers the term, the two cancel.
    """
    count, size, objectives = sets.shape
    volumes, gradient = np.zeros(count), np.zeros(sets.shape)
    limits, signs = np.empty((2**size, objectives), np.intp), np.empty(2**size)
    for k in range(count):
        y, terms = sets[k], 0
        for new in range(size):
            inside = True
            for m in range(objectives):
                inside &= y[new, m] > 0
            if not inside:
                continue
            for term in range(terms - 1, -1, -1):
                covered = True
                for m in range(objectives):
                    lower = y[new, m] < y[limits[term, m], m]
                    limits[terms, m] = new if lower else limits[term, m]
                    covered &= not lower
                if covered:
                    terms -= 1
                    signs[term] = signs[terms]
                    for m in range(objectives):
                        limits[term, m] = limits[terms, m]
                else:
                    signs[terms] = -signs[term]
                    terms += 1
            for m in range(objectives):
                limits[terms, m] = new
            signs[terms] = 1.0
            terms += 1
        for term in range(terms):
            volume = signs[term]
            for m in range(objectives):
                volume *= y[limits[term, m], m]
            volumes[k] += volume
            for m in range(objectives):
                gradient[k, limits[term, m], m] += volume / y[limits[term, m], m]
    return volumes, gradient
