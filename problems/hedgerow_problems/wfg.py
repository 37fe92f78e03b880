"""The best fronts of the WFG problems (Huband et al., 2006), which pymoo samples without a seed."""

import math

import numpy as np

from hedgerow import Array, numerics
from hedgerow_problems import sampling
from hedgerow_problems.dtlz import Dtlz2
from hedgerow_problems.formula import FRONT_SIZE


def extents(n_objectives: int) -> Array:
    """On every front the m-th objective runs from 0 to 2m."""
    return 2 * np.arange(1, n_objectives + 1, dtype=np.float64)


def best_front(number: int, n_objectives: int) -> Array | None:
    if number > 3:
        return extents(n_objectives) * Dtlz2(n_variables=n_objectives, n_objectives=n_objectives).best_front()
    if number == 3:  # with more objectives its front is not the line that was intended
        return extents(2) * sampling.simplex(FRONT_SIZE, 2) if n_objectives == 2 else None
    position = sampling.cube(2 * FRONT_SIZE, n_objectives - 1)
    angle, first = position * math.pi / 2, position[:, 0]
    shape = sampling.nested_products(1 - np.cos(angle), 1 - np.sin(angle))
    if number == 1:
        shape[:, -1] = 1 - first + np.sin(10 * math.pi * first) / (10 * math.pi)
    else:
        shape[:, -1] = 1 - first * np.cos(5 * math.pi * first) ** 2
    return extents(n_objectives) * shape[numerics.nondominated(shape)]


def best_hypervolume(number: int, reference: Array) -> float | None:
    """From WFG4 on, the front is DTLZ2's, stretched."""
    m = len(reference)
    sphere = Dtlz2(n_variables=m, n_objectives=m, reference=tuple(reference / extents(m))).best_hypervolume()
    return None if number <= 3 or sphere is None else sphere * float(extents(m).prod())
