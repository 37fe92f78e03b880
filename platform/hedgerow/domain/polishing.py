"""Gradient steps in the continuous variables, from k starts in step. Both ways return k points and their losses."""

from collections.abc import Callable

import numpy as np

from hedgerow import numerics
from hedgerow.domain.climbing import Loss, Rows, best_of_each
from hedgerow.numerics.arrays import Array, Indices


def polish_in_box(loss: Loss, starts: Array, columns: Indices) -> tuple[Array, Array]:
    """By L-BFGS-B."""
    function = _of_columns(lambda points, _: loss.with_gradients(points), starts, columns)
    points = starts.copy()
    points[:, columns], losses = numerics.minimize_each(
        function, starts[:, columns], 0, 1, loss.iterations, loss.tolerance, max_calls=loss.iterations + 1
    )
    return points, losses


def polish_within(
    loss: Loss, starts: Array, columns: Indices, walls: Rows | None, project: Callable[[Array], Array]
) -> tuple[Array, Array]:
    """By SLSQP, which keeps the `walls` at or above 0, and follows the loss's guide if it has one.

    Its steps need not go downhill in the loss itself, so each search gives the best point on its way.
    """
    visited: list[tuple[Array, Indices]] = []
    allowance = np.empty((len(starts), 0))

    def aim_and_rooms(points: Array, which: Indices) -> tuple[Array, Array]:
        nonlocal allowance
        if loss.guide:
            values, gradients = loss.guide(points)
            if not visited:  # a search that starts beyond a limit need only get no further from it
                allowance = np.maximum(-values, 0) * (np.arange(values.shape[1]) > 0)
            values = values + allowance[which]
        else:
            values, gradients = (each[:, None] for each in loss.with_gradients(points))
        visited.append((points, which))
        if walls:
            rooms, normals = walls(points)
            values, gradients = np.hstack([values, rooms]), np.hstack([gradients, normals])
        return values, gradients

    function = _of_columns(aim_and_rooms, starts, columns)
    numerics.minimize_each_constrained(
        function, starts[:, columns], loss.iterations, loss.tolerance, loss.iterations + 1
    )
    points, owners = map(np.concatenate, zip(*visited))
    points = project(points)
    best = best_of_each(losses := loss(points), owners)
    return points[best], losses[best]


def _of_columns(
    function: Callable[[Array, Indices], tuple[Array, Array]], starts: Array, columns: Indices
) -> Callable[[Array, Indices], tuple[Array, Array]]:
    """A function with gradients as one of these columns alone, with the others as in each start."""
    if len(columns) == starts.shape[1]:
        return function

    def restricted(free: Array, which: Indices) -> tuple[Array, Array]:
        points = starts[which]
        points[:, columns] = free
        values, gradients = function(points, which)
        return values, gradients[..., columns]

    return restricted
