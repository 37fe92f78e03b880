"""A rover's path through a field of obstacles (Wang et al., 2018), as MORBO poses it (Daulton et al., 2022)."""

from functools import cache
from pathlib import Path

import numpy as np
from pydantic import Field

from hedgerow import Array, Space
from hedgerow_problems.formula import MultiObjective

START, GOAL = 0.05, 0.95  # in both coordinates
HALF_SIDE = 0.025  # of an obstacle
SAMPLES = 1000  # along the path


@cache
def _obstacles() -> Array:
    """113 × 2 centres of squares."""
    return np.loadtxt(Path(__file__).parent / "data" / "rover" / "obstacles.csv", delimiter=",", skiprows=1)


def _path(steps: Array) -> Array:
    """k × 2 steps → SAMPLES × 2 points of the cubic spline through their ends, parametrised by chord length.

    MORBO's code raises on a step of no length. We skip such steps.
    """
    from scipy.interpolate import splev, splprep

    ends = np.vstack([[START, START], steps[np.hypot(*steps.T) > 1e-12]]).cumsum(axis=0)
    if len(ends) == 1:
        return ends
    spline, _ = splprep(ends.T, k=min(3, len(ends) - 1), s=0)
    return np.column_stack(splev(np.linspace(0, 1, SAMPLES), spline))


def _cost(path: Array) -> float:
    """A unit of length costs 0.05, and 20 more in an obstacle or outside the unit square."""
    (x, y), (low_x, low_y), (high_x, high_y) = path.T[..., None], _obstacles().T - HALF_SIDE, _obstacles().T + HALF_SIDE
    blocked = ((low_x <= x) & (x < high_x) & (low_y <= y) & (y < high_y)).any(axis=1)
    rate = 0.05 + 20 * (blocked | ((path < 0) | (path >= 1)).any(axis=1))
    return (np.hypot(*np.diff(path, axis=0).T) * (rate[:-1] + rate[1:]) / 2).sum()


class Rover(MultiObjective):
    """Steps of up to 0.05 east and north: a reward of 5 less the path's cost, against the distance left to the goal."""

    requires = ("scipy.interpolate",)

    n_variables: int = Field(60, ge=20, le=1000, multiple_of=2, description="Twice the number of steps")

    def space(self) -> Space:
        return Space(
            variables={f"{way} {j + 1}": (0, 0.05) for j in range(self.n_variables // 2) for way in ("east", "north")},
            objectives={"reward": "maximize", "distance": "minimize"},
            reference=self.reference_or((0, 0.5), 2),
        )

    def formula(self, x: Array) -> Array:
        paths = (_path(point.reshape(-1, 2)) for point in x)
        return np.array([[5 - _cost(path), np.abs(path[-1] - GOAL).sum()] for path in paths]).reshape(-1, 2)
