"""Space-filling designs on the unit cube, each n × d."""

import numpy as np
from scipy.spatial.distance import pdist
from scipy.stats import qmc

from hedgerow.numerics.arrays import Array


def sobol(n: int, d: int, rng: np.random.Generator) -> Array:
    """The first n points of a scrambled Sobol sequence."""
    return qmc.Sobol(d, rng=rng).random_base2((n - 1).bit_length())[:n]


def latin_hypercube(n: int, d: int, rng: np.random.Generator) -> Array:
    """One point in each of the n slices of every variable."""
    return qmc.LatinHypercube(d, rng=rng).random(n)


def maximin_latin_hypercube(n: int, d: int, rng: np.random.Generator, tries: int = 100) -> Array:
    """Of `tries` Latin hypercubes, the one whose closest two points are furthest apart."""
    designs = (latin_hypercube(n, d, rng) for _ in range(tries))
    return max(designs, key=lambda design: pdist(design).min(initial=np.inf))
