"""SciPy's SLSQP from many starts in step, so that one call evaluates them all."""

from collections.abc import Callable

import numpy as np
from scipy.optimize._slsqplib import slsqp

from hedgerow.numerics.arrays import Array, Indices

_WANTS_VALUES, _WANTS_GRADIENTS = 1, -1  # SciPy's modes
_ZEROS = dict.fromkeys(["alpha", "f0", "gs", "h1", "h2", "h3", "h4", "t", "t0"], 0.0) | dict.fromkeys(
    ["exact", "inconsistent", "reset", "iter", "line", "meq", "mode"], 0
)


def minimize_each_constrained(
    function: Callable[[Array, Indices], tuple[Array, Array]],
    starts: Array,
    max_iterations: int = 100,
    tolerance: float = 1e-6,
    max_calls: int | None = None,
) -> Array:
    """Minimise f subject to c ≥ 0 in the unit cube, independently from each of k starts; return the k × d last points.

    `function(points, which)` gives the rows (f, c_1 … c_m), p × (1 + m), and their gradients, p × (1 + m) × d, of the
    searches still running; `which` indexes their starts. `tolerance` is SciPy's `ftol`. A search that fails may end
    infeasible. One that meets NaN ends at its last finite point, and all end after `max_calls` of the function.
    """
    points = np.array(starts, dtype=float, order="C").clip(0, 1)
    (k, d), which, reached = points.shape, np.arange(len(points)), points.copy()
    values, gradients = function(points[which], which)
    m = values.shape[1] - 1
    objective, slopes, constraints = np.empty(k), np.empty((k, d)), np.empty((k, m))
    normals = np.empty((k, d, m)).swapaxes(1, 2)  # each search's m × d block is in Fortran order
    settings = {"acc": tolerance, "tol": 10 * tolerance, "itermax": max_iterations, "m": m, "n": d}
    states = [_ZEROS | settings for _ in range(k)]
    low, high, spare = np.zeros(d), np.ones(d), m + 2 * d + 2
    work = d * (d + 1) // 2 + 3 * m * d + 9 * m + 8 * d * d + 35 * d + 28
    arrays = [
        (*own, np.zeros(spare), low, high, np.zeros(work), np.zeros(spare, dtype=np.int32))
        for own in zip(slopes, normals, constraints, points)
    ]
    calls = 1
    while True:
        # Gradients come with every value, so a search that accepts its step goes on without another call.
        objective[which], constraints[which] = values[:, 0], values[:, 1:]
        slopes[which], normals[which] = gradients[:, 0], gradients[:, 1:]
        which = which[np.isfinite(values.sum(axis=1) + gradients.sum(axis=(1, 2)))]
        reached[which] = points[which]
        running = []
        for i, value in zip(which.tolist(), objective[which].tolist()):
            state = states[i]
            slsqp(state, value, *arrays[i])
            if state["mode"] == _WANTS_GRADIENTS:
                slsqp(state, value, *arrays[i])
            if state["mode"] == _WANTS_VALUES:
                running.append(i)
        if not running or calls == max_calls:
            return reached.clip(0, 1)
        which, calls = np.array(running), calls + 1
        values, gradients = function(points[which], which)
