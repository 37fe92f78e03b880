"""NSGA-II (Deb et al., 2002) on whole-population arrays, with the operators of pymoo's version.

Variation runs over all genes at once and without branches, so that it vectorises.
"""

from collections.abc import Callable

import numba
import numpy as np
from numpy.typing import NDArray

from hedgerow.numerics.arrays import Array, Indices, packed
from hedgerow.numerics.compiling import compiled
from hedgerow.numerics.fronts.pareto import best_front, rank_and_crowd, survivors
from hedgerow.numerics.search.evolution import Evolution, Front
from hedgerow.numerics.simd.elementary import exp, log

Stream = NDArray[np.uint64]  # one word of SplitMix64 state: handing a Generator to numba costs more than a generation

_ARCHIVED_GENERATIONS = 1000  # after which the archive is cut down to its front


def nsga2(objective: Callable[[Array], Array], first: Array, rng: np.random.Generator, settings: Evolution) -> Front:
    """Minimise `objective` (p × d in the unit cube → p × M) from the population `first`. NaN counts as worst."""
    stream = rng.integers(2**64, size=1, dtype=np.uint64)
    rates = settings.crossover_probability, settings.crossover_eta, settings.mutation_probability, settings.mutation_eta
    breeding = settings.population, stream, *map(float, rates)
    children, scores = packed(first), packed(objective(first))
    x, values = children[:0], scores[:0]
    seen = [(children, scores)]
    for _ in range(settings.generations - 1):
        x, values, children = _generation(x, values, children, scores, *breeding)
        if settings.mutate:
            children = packed(settings.mutate(children, rng))
        scores = packed(objective(children))
        if settings.archive:
            seen.append((children, scores))
            if len(seen) > _ARCHIVED_GENERATIONS:
                seen = [best_front(*map(np.concatenate, zip(*seen)))]
    if settings.archive:
        return best_front(*map(np.concatenate, zip(*seen)))
    x, values = np.concatenate([x, children]), np.concatenate([values, scores])
    keep = rank_and_crowd(values, settings.population)[0]
    return best_front(x[keep], values[keep])


@numba.njit
def _uniform(stream: Stream, count: int) -> Array:
    """Draws from SplitMix64 (Steele, Lea and Flood, 2014), mapped to [0, 1)."""
    draws, state = np.empty(count), stream[0]
    for i in range(count):
        state += np.uint64(0x9E3779B97F4A7C15)
        z = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
        z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
        draws[i] = np.int64((z ^ (z >> np.uint64(31))) >> np.uint64(11)) * 2.0**-53
    stream[0] = state
    return draws


@numba.njit
def _rows(top: Array, bottom: Array, which: Indices) -> Array:
    """Rows of the two arrays stacked."""
    rows = np.empty((len(which), bottom.shape[1]))
    for k in range(len(which)):
        if which[k] < len(top):
            for j in range(rows.shape[1]):
                rows[k, j] = top[np.uintp(which[k]), j]
        else:
            for j in range(rows.shape[1]):
                rows[k, j] = bottom[np.uintp(which[k] - len(top)), j]
    return rows


@numba.njit(forceinline=True)
def _winners(values: Array, crowding: Array, count: int, stream: Stream) -> Indices:
    """Of binary tournaments: the dominating one, else the less crowded. Everyone enters equally often."""
    n = len(values)
    draws, entrants, winners = _uniform(stream, 2 * count), np.arange(n), np.empty(count, np.intp)
    left = a = b = 0
    for k in range(2 * count):
        left = left or n
        place = np.uintp(draws[k] * left)  # a step of a Fisher–Yates shuffle
        left -= 1
        a, b = b, entrants[place]
        entrants[place], entrants[left] = entrants[left], b
        if k % 2:
            a_better = b_better = False
            for m in range(values.shape[1]):
                a_better |= (values[a, m] < values[b, m]) | np.isnan(values[b, m])
                b_better |= (values[b, m] < values[a, m]) | np.isnan(values[a, m])
            a_wins = (a_better > b_better) | ((a_better == b_better) & (crowding[a] >= crowding[b]))
            winners[k // 2] = b + (a - b) * a_wins
    return winners


@numba.njit(forceinline=True, error_model="numpy")
def _spread(gap: float, room: float, u: float, eta: float) -> float:
    """Simulated binary crossover's β_q, for parents `gap` apart and `room` from the bound."""
    t = u * (2 - exp((eta + 1) * log(gap / (gap + 2 * room))))
    return exp(log(min(t, 2 - t)) * ((1 if t <= 1 else -1) / (eta + 1)))


@numba.njit(forceinline=True, error_model="numpy")
def _cross(genes: Array, d: int, stream: Stream, probability: float, eta: float) -> None:
    """Cross the first half of the flattened genes with the second. In a pair that crosses, half of them do."""
    half = len(genes) // 2
    pairs, choices, spots = _uniform(stream, half // d), _uniform(stream, half), np.empty(half, np.uintp)
    count = 0
    for pair in range(len(pairs)):
        share = 0.5 * (pairs[pair] < probability)
        for i in range(pair * d, pair * d + d):
            spots[count] = i
            count += (choices[i] < share) & (abs(genes[i] - genes[half + i]) > 1e-14)
    size = count + -count % 16
    lows, highs, draws = np.zeros(size), np.ones(size), _uniform(stream, size)
    for k in range(count):
        a, b = genes[spots[k]], genes[np.uintp(half) + spots[k]]
        lows[k], highs[k] = min(a, b), max(a, b)
    for k in range(size):
        low, high = lows[k], highs[k]
        gap, middle = high - low, (low + high) / 2
        lows[k] = max(middle - _spread(gap, low, draws[k], eta) * gap / 2, 0.0)
        highs[k] = min(middle + _spread(gap, 1 - high, draws[k], eta) * gap / 2, 1.0)
    for k in range(count):
        swap = half * (choices[spots[k]] < 0.25)
        genes[spots[k] + np.uintp(swap)], genes[spots[k] + np.uintp(half - swap)] = lows[k], highs[k]


@numba.njit(forceinline=True, error_model="numpy")
def _mutate(genes: Array, d: int, stream: Stream, probability: float, eta: float) -> None:
    """Polynomial mutation within [0, 1]. In a child that mutates, each gene does with min(½, 1/d)."""
    children, choices = _uniform(stream, len(genes) // d), _uniform(stream, len(genes))
    spots, count = np.empty(len(genes), np.uintp), 0
    for child in range(len(children)):
        share = min(0.5, 1 / d) * (children[child] < probability)
        for i in range(child * d, child * d + d):
            spots[count] = i
            count += choices[np.uintp(i)] < share
    size = count + -count % 16
    values, draws = np.zeros(size), _uniform(stream, size)
    for k in range(count):
        values[k] = genes[spots[k]]
    for k in range(size):
        down, u = draws[k] <= 0.5, min(draws[k], 1 - draws[k])
        beyond = 1 - values[k] if down else values[k]  # 1 − the room to the bound
        step = 1 - exp(log(2 * u + (1 - 2 * u) * exp((eta + 1) * log(beyond))) * (1 / (eta + 1)))
        values[k] = min(max(values[k] + (-step if down else step), 0.0), 1.0)
    for k in range(count):
        genes[spots[k]] = values[k]


@compiled(
    "UniTuple(f8[:,::1], 3)(f8[:,::1], f8[:,::1], f8[:,::1], f8[:,::1], intp, u8[::1], f8, f8, f8, f8)",
    error_model="numpy",
)
def _generation(
    x: Array,
    values: Array,
    children: Array,
    scores: Array,
    population: int,
    stream: Stream,
    crossover_probability: float,
    crossover_eta: float,
    mutation_probability: float,
    mutation_eta: float,
) -> tuple[Array, Array, Array]:
    """The survivors of parents and children, their values, and their children.

    A child that equals a parent is bred again, up to a hundred times as in pymoo.
    """
    if len(scores) != len(children) or scores.shape[1] != values.shape[1]:
        raise ValueError("the objective must return one row of values per point")
    keep, crowding = survivors(_rows(values, scores, np.arange(len(values) + len(scores))), population)
    x, values, d = _rows(x, children, keep), _rows(values, scores, keep), x.shape[1]
    children = np.empty((population, d))
    born = tries = 0
    while born < population:
        tries += 1
        pairs = (population - born) * 17 // 32 + 1  # a few to spare, so that one try is usually enough
        parents = _winners(values, crowding, 2 * pairs, stream)
        brood = _rows(x, x, parents)
        _cross(brood.reshape(-1), d, stream, crossover_probability, crossover_eta)
        _mutate(brood.reshape(-1), d, stream, mutation_probability, mutation_eta)
        for k in range(2 * pairs):
            pair = k // 2
            child, first, second = np.uintp(pair + pairs * (k % 2)), parents[pair], parents[pairs + pair]
            unlike_first = unlike_second = False
            for j in range(d):
                gene = children[np.uintp(born), j] = brood[child, j]
                unlike_first |= gene != x[np.uintp(first), j]
                unlike_second |= gene != x[np.uintp(second), j]
            born += (unlike_first & unlike_second) | (tries >= 100)
            if born == population:
                break
    return x, values, children
