"""Compiled criteria. Each maps μ and σ (p × M) to p values and their derivatives in μ and in σ (p × M each)."""

import math

import numba
import numpy as np

from hedgerow import Array
from hedgerow.numerics import compiled

_SLOPES = "Tuple((f8[::1], f8[:,::1], f8[:,::1]))"
_LOG_PEAK = -0.5 * math.log(2 * math.pi)
_SOFTNESS = 1e-6  # of the hinge in the expected improvement, in units of the observed range


@compiled(
    f"{_SLOPES}(f8[:,:], f8[:,:], f8[:,::1], f8[::1], f8[::1], f8, f8)",
    error_model="numpy",
    fastmath={"reassoc", "contract", "nsz"},
)
def log_tchebycheff_improvement(
    mean: Array, std: Array, normals: Array, ideal: Array, weights: Array, augmentation: float, best: float
) -> tuple[Array, Array, Array]:
    """log mean_k hinge(best − s(μ + σ z_k)) over the M × K `normals`, where s(y) = max_j t_j + ρ Σ_j t_j and
    t_j = w_j (y_j − ideal_j).

    hinge(u) = (u + √(u² + τ²))/2 is within τ/2 of max(u, 0), but has a slope where no sample improves.
    """
    values, d_mean, d_std = np.empty(len(mean)), np.empty(mean.shape), np.empty(mean.shape)
    terms, (largest, slopes) = np.empty(normals.shape), np.empty((2, normals.shape[1]))
    objectives, samples = normals.shape
    for p in range(len(mean)):
        for k in range(samples):
            largest[k], slopes[k] = -np.inf, 0.0
        for j in range(objectives):
            centre, spread = weights[j] * (mean[p, j] - ideal[j]), weights[j] * std[p, j]
            for k in range(samples):
                terms[j, k] = centre + spread * normals[j, k]
            for k in range(samples):
                largest[k] = max(largest[k], terms[j, k])
                slopes[k] += terms[j, k]
        total = 0.0
        for k in range(samples):
            gain = best - largest[k] - augmentation * slopes[k]
            root = math.sqrt(gain * gain + _SOFTNESS**2)
            hinge = max(gain, 0.0) + 0.5 * _SOFTNESS**2 / (root + abs(gain))
            total += hinge
            slopes[k] = hinge / root
        values[p] = math.log(total / samples)
        for j in range(objectives):
            by_mean = by_std = 0.0
            for k in range(samples):
                slope = slopes[k] * (augmentation + (terms[j, k] >= largest[k]))
                by_mean += slope
                by_std += slope * normals[j, k]
            d_mean[p, j], d_std[p, j] = -weights[j] * by_mean / total, -weights[j] * by_std / total
    return values, d_mean, d_std


@numba.njit(error_model="numpy")
def _log_surprise(z: float) -> tuple[float, float]:
    """log(−log Φ(z)) and its derivative, without underflow in either tail."""
    log_density = _LOG_PEAK - 0.5 * z * z
    if abs(z) > 30:  # Φ(−|z|) = φ(z) × Mills' ratio, by its asymptotic series
        t = 1 / (z * z)
        mills = (1 + t * (-1 + t * (3 + t * (-15 + t * 105)))) / abs(z)
        log_tail = log_density + math.log(mills)
        return (log_tail, -1 / mills) if z > 0 else (math.log(-log_tail), 1 / (mills * log_tail))
    tail = 0.5 * math.erfc(abs(z) * math.sqrt(0.5))
    cdf, surprise = (1 - tail, -math.log1p(-tail)) if z > 0 else (tail, -math.log(tail))
    return math.log(surprise), -math.exp(log_density) / (cdf * surprise)


@compiled(f"{_SLOPES}(f8[:,:], f8[:,:], f8[:,::1])", error_model="numpy")
def log_transformed_mpoi(mean: Array, std: Array, front: Array) -> tuple[Array, Array, Array]:
    """log log1p(v), where v = min_{p ∈ front} Σ_j −log Φ(z_pj) and z_pj = (μ_j − p_j)/σ_j.

    A sum is at least its largest term, the one of least z. So the front is visited by falling least z, until that term
    alone is above the best sum.
    """
    values, d_mean, d_std = np.empty(len(mean)), np.zeros(mean.shape), np.zeros(mean.shape)
    least, (z, logs, slopes) = np.empty(len(front)), np.empty((3, mean.shape[1]))
    for p in range(len(mean)):
        for i in range(len(front)):
            least[i] = np.inf
            for j in range(len(z)):
                least[i] = min(least[i], (mean[p, j] - front[i, j]) / std[p, j])
        log_v = np.inf
        for _ in range(len(front)):
            nearest, top, total = 0, -np.inf, 0.0
            for i in range(len(front)):
                nearest = i if least[i] > least[nearest] else nearest
            least[nearest] = -np.inf
            for j in range(len(z)):
                z[j] = (mean[p, j] - front[nearest, j]) / std[p, j]
                logs[j], slopes[j] = _log_surprise(z[j])
                top = max(top, logs[j])
            if top >= log_v:
                break
            for j in range(len(z)):
                total += math.exp(logs[j] - top)
            if top + math.log(total) < log_v:
                log_v = top + math.log(total)
                for j in range(len(z)):
                    d_mean[p, j] = math.exp(logs[j] - log_v) * slopes[j] / std[p, j]
                    d_std[p, j] = -z[j] * d_mean[p, j]
        v = math.exp(max(log_v, -40.0))  # below that, log1p(v) is v
        values[p] = log_v + math.log(math.log1p(v) / v)
        for j in range(len(z)):
            d_mean[p, j] *= v / ((1 + v) * math.log1p(v))
            d_std[p, j] *= v / ((1 + v) * math.log1p(v))
    return values, d_mean, d_std


@compiled("Tuple((f8[::1], f8[:,::1]))(f8[:,:], f8[:,::1], f8[::1])", error_model="numpy")
def attainment_distance(mean: Array, front: Array, rates: Array) -> tuple[Array, Array]:
    """min_{p ∈ front} max_j (p_j − μ_j) rate_j, and its derivatives in μ alone."""
    values, d_mean = np.empty(len(mean)), np.zeros(mean.shape)
    for p in range(len(mean)):
        values[p], active = np.inf, 0
        for i in range(len(front)):
            lead, leader = -np.inf, 0
            for j in range(len(rates)):
                gap = (front[i, j] - mean[p, j]) * rates[j]
                if gap > lead:
                    lead, leader = gap, j
            if lead < values[p]:
                values[p], active = lead, leader
        d_mean[p, active] = -rates[active]
    return values, d_mean
