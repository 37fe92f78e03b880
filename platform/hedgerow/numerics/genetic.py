"""NSGA-II (Deb et al., 2002) on whole-population arrays, with the operators of pymoo's version."""

from collections.abc import Callable

import numba
import numpy as np
from numpy.typing import NDArray

from hedgerow.numerics.arrays import Array
from hedgerow.numerics.evolution import Evolution, Front
from hedgerow.numerics.pareto import best_front, nondominated, rank_and_crowd

Stream = NDArray[np.uint64]  # one word of SplitMix64 state: handing a Generator to numba costs more than a generation


def nsga2(objective: Callable[[Array], Array], first: Array, rng: np.random.Generator, settings: Evolution) -> Front:
    """Minimise `objective` (p × d in the unit cube → p × M) from the population `first`. NaN counts as worst."""
    stream = rng.integers(2**64, size=1, dtype=np.uint64)
    rates = settings.crossover_probability, settings.crossover_eta, settings.mutation_probability, settings.mutation_eta
    x, values = first, objective(first)
    seen = [(x, values)]
    for _ in range(settings.generations - 1):
        ranked = np.fmin(values, np.inf)
        keep, crowding = rank_and_crowd(ranked, settings.population)
        x, values = x[keep], values[keep]
        children = _offspring(x, ranked[keep], crowding, settings.population, stream, *rates)
        scores = objective(children)
        if settings.archive:
            seen.append((children, scores))
        x, values = np.concatenate([x, children]), np.concatenate([values, scores])
    if settings.archive:
        x, values = (np.concatenate(part) for part in zip(*seen))
        keep = np.flatnonzero(nondominated(np.fmin(values, np.finfo(float).max)))
    else:
        keep = rank_and_crowd(np.fmin(values, np.inf), settings.population)[0]
    return best_front(x[keep], values[keep])


@numba.njit(forceinline=True)
def _uniform(stream: Stream) -> float:
    """SplitMix64 (Steele, Lea and Flood, 2014), mapped to [0, 1)."""
    stream[0] += np.uint64(0x9E3779B97F4A7C15)
    z = stream[0]
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64((z ^ (z >> np.uint64(31))) >> np.uint64(11)) * 2.0**-53


@numba.njit(forceinline=True)
def _tournament(values: Array, crowding: Array, a: int, b: int) -> int:
    """The dominating one of two, else the less crowded."""
    a_better = b_better = False
    for m in range(values.shape[1]):
        a_better |= values[a, m] < values[b, m]
        b_better |= values[b, m] < values[a, m]
    if a_better != b_better:
        return a if a_better else b
    return a if crowding[a] >= crowding[b] else b


@numba.njit(forceinline=True)
def _power(base: float, exponent: float) -> float:
    """By squaring where the exponent is whole, as η + 1 nearly always is."""
    return base ** int(exponent) if exponent == int(exponent) else base**exponent


@numba.njit(forceinline=True, error_model="numpy")
def _spread(gap: float, room: float, u: float, eta: float) -> float:
    """Simulated binary crossover's β_q, for parents `gap` apart and `room` from the bound."""
    t = u * (2 - _power(gap / (gap + 2 * room), eta + 1))
    return np.exp(np.log(t if t <= 1 else 1 / (2 - t)) / (eta + 1))


@numba.njit(forceinline=True, error_model="numpy")
def _mutated(value: float, u: float, eta: float) -> float:
    """Polynomial mutation within [0, 1]."""
    sign, room, u = (1.0, value, u) if u <= 0.5 else (-1.0, 1 - value, 1 - u)
    step = np.exp(np.log(2 * u + (1 - 2 * u) * _power(1 - room, eta + 1)) / (eta + 1)) - 1
    return min(max(value + sign * step, 0.0), 1.0)


@numba.njit("f8[:,::1](f8[:,::1], f8[:,::1], f8[::1], intp, u8[::1], f8, f8, f8, f8)", cache=True, error_model="numpy")
def _offspring(
    x: Array,
    values: Array,
    crowding: Array,
    count: int,
    stream: Stream,
    crossover_probability: float,
    crossover_eta: float,
    mutation_probability: float,
    mutation_eta: float,
) -> Array:
    """`count` children. One that equals a parent is bred again, up to a hundred times as in pymoo."""
    n, d = x.shape
    children, pair, parents = np.empty((count, d)), np.empty((2, d)), np.empty(2, np.intp)
    entrants, drawn = np.arange(n), n
    born = tries = 0
    while born < count:
        for k in range(2):
            if drawn + 2 > n:  # tournaments walk through shuffles, so that everyone enters equally often
                drawn = 0
                for i in range(n - 1, 0, -1):
                    other = int(_uniform(stream) * (i + 1))
                    entrants[i], entrants[other] = entrants[other], entrants[i]
            parents[k] = _tournament(values, crowding, entrants[drawn], entrants[(drawn + 1) % n])
            drawn += 2
        cross = _uniform(stream) < crossover_probability
        for j in range(d):
            a, b = x[parents[0], j], x[parents[1], j]
            draw = _uniform(stream)
            if cross and draw < 0.5 and abs(a - b) > 1e-14:
                low, high, u = min(a, b), max(a, b), _uniform(stream)
                gap, middle = high - low, (low + high) / 2
                a = max(middle - _spread(gap, low, u, crossover_eta) * gap / 2, 0.0)
                b = min(middle + _spread(gap, 1 - high, u, crossover_eta) * gap / 2, 1.0)
                if draw < 0.25:
                    a, b = b, a
            pair[0, j], pair[1, j] = a, b
        tries += 1
        for k in range(min(2, count - born)):
            mutate = _uniform(stream) < mutation_probability
            unlike_first = unlike_second = False
            for j in range(d):
                value = pair[k, j]
                if mutate and _uniform(stream) < min(0.5, 1 / d):
                    value = _mutated(value, _uniform(stream), mutation_eta)
                children[born, j] = value
                unlike_first |= value != x[parents[0], j]
                unlike_second |= value != x[parents[1], j]
            born += (unlike_first and unlike_second) or tries > 50 * count
    return children
