"""Deterministic, evenly spread points, from which best fronts are made."""

import math
from itertools import combinations

import numpy as np

from hedgerow import Array, numerics


def simplex(size: int, n_objectives: int) -> Array:
    """At most `size` weight vectors on a lattice (Das and Dennis, 1998)."""
    outer = _lattice(size, n_objectives)
    if (outer > 0).all(axis=1).any():
        return outer
    # So coarse a lattice lies wholly on the boundary; add a shrunken one inside (Deb and Jain, 2014).
    outer = _lattice(size // 2, n_objectives)
    return np.vstack([outer, (outer + 1 / n_objectives) / 2])


def _lattice(size: int, m: int) -> Array:
    """Every way to share h steps among m weights, by placing m − 1 bars among them."""
    h = next(h for h in range(1, size + 1) if math.comb(h + m, m - 1) > size)
    bars = np.array(list(combinations(range(h + m - 1), m - 1)))
    return (np.diff(bars, prepend=-1, append=h + m - 1) - 1) / h


def cube(size: int, d: int) -> Array:
    """At most `size` points of the unit cube: a grid while that has four or more to a side, else a recurrence."""
    side = int(size ** (1 / d) + 1e-9)
    if side >= 4:
        return np.linspace(0, 1, side)[np.indices([side] * d).reshape(d, -1).T]
    ratio = 2.0
    for _ in range(50):  # the root of φ^(d+1) = φ + 1, as in Roberts' low-discrepancy sequence
        ratio = (1 + ratio) ** (1 / (d + 1))
    return np.mod(np.outer(np.arange(size), ratio ** -np.arange(1.0, d + 1)), 1.0)


def nested_products(a: Array, b: Array) -> Array:
    """The form of DTLZ's and WFG's fronts: n × (M − 1) twice → n × M, (a₁a₂⋯, …, a₁a₂b₃, a₁b₂, b₁)."""
    ones = np.ones((len(a), 1))
    return (np.cumprod(np.hstack([ones, a]), axis=1) * np.hstack([b, ones]))[:, ::-1]


def spread(values: Array, size: int) -> "numerics.Indices":
    """Which `size` of n × M values to keep: each objective's best, then always the one furthest from those kept."""
    if len(values) <= size:
        return np.arange(len(values))
    columns = (values / np.ptp(values, axis=0)).T.copy()
    chosen = list(dict.fromkeys(values.argmin(axis=0).tolist()))
    distance = np.full(len(values), np.inf)
    for k in range(size):
        if k == len(chosen):
            chosen.append(int(distance.argmax()))
        distance = np.minimum(distance, np.square(columns - columns[:, [chosen[k]]]).sum(axis=0))
    return np.array(chosen)
