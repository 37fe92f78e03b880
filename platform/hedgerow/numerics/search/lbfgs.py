"""SciPy's L-BFGS-B from many starts in step, so that one call evaluates them all."""

from collections.abc import Callable, Generator

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize._lbfgsb import setulb

from hedgerow.numerics.arrays import Array, Indices

_MEMORY, _LINE_SEARCH_STEPS = 10, 20  # SciPy's defaults
_NEW_ITERATE, _WANTS_VALUE = 1, 3  # its task codes


def minimize_each(
    function: Callable[[Array, Indices], tuple[Array, Array]],
    starts: Array,
    low: ArrayLike = 0.0,
    high: ArrayLike = 1.0,
    max_iterations: int = 200,
    value_tolerance: float = 2.220446049250313e-09,
    gradient_tolerance: float = 1e-5,
    max_calls: int | None = None,
) -> tuple[Array, Array]:
    """Minimise independently from each of k starts (k × d) inside a box; return k × d points and k values.

    `function(points, which)` gives the values and gradients of the searches still running; `which` indexes their
    starts. The tolerances are SciPy's `ftol` and `gtol`. A search that meets NaN ends at its best finite point,
    and all end after `max_calls` of the function.
    """
    d = starts.shape[1]
    low, high = np.full(d, low, dtype=float), np.full(d, high, dtype=float)
    bounded = np.array([0, 1, 3, 2], dtype=np.int32)[np.isfinite(low) + 2 * np.isfinite(high)]
    factor = value_tolerance / np.finfo(float).eps
    points = np.clip(np.array(starts, dtype=float, order="C"), low, high)
    best_points, best_values = points.copy(), np.full(len(points), np.inf)

    def search(x: Array) -> Generator[bool, tuple[float, Array], None]:
        """Moves x in place, and yields whenever it needs the value and gradient there."""
        work = np.zeros(2 * _MEMORY * d + 5 * d + 11 * _MEMORY**2 + 8 * _MEMORY)
        indices, task, flags, counts, line = (np.zeros(size, dtype=np.int32) for size in (3 * d, 2, 4, 44, 2))
        value, gradient, saved, iterations = 0.0, np.zeros(d), np.zeros(29), 0
        while iterations < max_iterations:
            setulb(
                _MEMORY, x, low, high, bounded, value, gradient, factor, gradient_tolerance,
                work, indices, task, flags, counts, saved, _LINE_SEARCH_STEPS, line,
            )  # fmt: skip
            if task[0] == _WANTS_VALUE:
                value, gradient[:] = yield True
            elif task[0] == _NEW_ITERATE:
                iterations += 1
            else:
                break
        yield False

    searches = [search(x) for x in points]
    running = [i for i, each in enumerate(searches) if next(each)]
    calls = 0
    while running and calls != max_calls:
        which, calls = np.array(running), calls + 1
        values, gradients = function(points[which], which)
        finite = np.isfinite(values + gradients.sum(axis=1))
        running = []
        for i, value, gradient, usable in zip(which.tolist(), values.tolist(), gradients, finite):
            if value < best_values[i]:
                best_points[i], best_values[i] = points[i], value
            if usable and searches[i].send((value, gradient)):
                running.append(i)
    return best_points, best_values
