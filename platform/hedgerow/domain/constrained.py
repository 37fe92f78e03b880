"""A domain in which linear constraints tie some of the variables together."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from hedgerow.domain.candidates import Candidates
from hedgerow.domain.constraints import Constraint
from hedgerow.domain.domain import Domain, Mask, combinations
from hedgerow.domain.linear import Linear
from hedgerow.domain.polytope import Polytope
from hedgerow.domain.repair import EMPTY
from hedgerow.domain.variables import Variable
from hedgerow.numerics.arrays import Array, Indices

_BAND = 1e-9  # SLSQP keeps this far inside an inequality, and this close to an equality


class Constrained(Domain):
    """The tied variables have a domain of their own, the `block`: the list of their legal rows if it can be made, and
    otherwise a polytope. The other variables vary freely."""

    def __init__(self, variables: dict[str, Variable], constraints: Sequence[Constraint]) -> None:
        super().__init__(list(variables.values()))
        self.linear = Linear.of(constraints, variables)
        self.tied = np.count_nonzero(self.linear.matrix, axis=0) > 0  # d
        tied = {name: variable for (name, variable), is_tied in zip(variables.items(), self.tied) if is_tied}
        self.block = _block(list(tied.values()), Linear.of(constraints, tied))
        if self.block.size:  # its continuous variables, if it has any, follow from the others
            self.continuous = self.continuous[~self.tied[self.continuous]]
        elif len(self.block.continuous):
            self._walls = self._rooms

    @property
    def is_box(self) -> bool:
        return False

    @property
    def size(self) -> int | None:
        if self.block.size is None or len(self.continuous):
            return None
        return self.block.size * math.prod(each.count for j, each in self.discrete.items() if not self.tied[j])

    def project(self, points: Array) -> Array:
        points = self._snapped(points)
        points[:, self.tied] = self.block.project(points[:, self.tied])
        return points

    def contains(self, points: Array) -> Mask:
        return super().contains(points) & self.linear.holds(self.to_native(points))

    def sample(self, n: int, rng: np.random.Generator) -> Array:
        points = super().sample(n, rng)
        points[:, self.tied] = self.block.sample(n, rng)
        return points

    def _neighbours(self, points: Array) -> tuple[Array, Indices]:
        """Beside the legal moves of one variable: the nearest rows of a listed block, or else short moves for which
        the other tied variables make up."""
        moves, owners = super()._neighbours(points)
        legal = self.contains(moves)
        if isinstance(self.block, Candidates):
            rows, others = self.block._neighbours(points[:, self.tied])
            more = points[others]
            more[:, self.tied] = rows
        else:
            broken = np.flatnonzero(~legal)
            lengths = np.abs(moves - points[owners]).sum(axis=1)
            short = broken[np.argsort(lengths[broken], kind="stable")[: 2 * len(self.discrete) * len(points)]]
            more, others = self.project(moves[short]), owners[short]
        return np.vstack([moves[legal], more]), np.concatenate([owners[legal], others])

    def _rooms(self, points: Array) -> tuple[Array, Array]:
        """The room within each constraint that a continuous variable affects, and its gradient, of a length near 1.

        An equality is a narrow band between two opposite rows.
        """
        linear, native = self.linear, self.to_native(points)
        lengths = np.abs(linear.matrix * np.ptp(self.bounds, axis=0))[:, self.continuous].max(axis=1)
        uppers, lowers = np.flatnonzero(lengths), np.flatnonzero(lengths * linear.is_equality)
        rows, factors = np.concatenate([uppers, lowers]), np.concatenate([-1 / lengths[uppers], 1 / lengths[lowers]])
        rooms = factors * linear.excess(native)[:, rows] + np.where(linear.is_equality[rows], _BAND, -_BAND)
        return rooms, factors[:, None] * linear.matrix[rows] * self.slopes(native)[:, None]

    def _all_points(self) -> Array:
        free = np.flatnonzero(~self.tied)
        rows = combinations([self.block._all_points(), *(self.levels(j)[:, None] for j in free.tolist())])
        return rows[:, np.argsort(np.concatenate([np.flatnonzero(self.tied), free]))]


def _block(variables: list[Variable], linear: Linear) -> Domain:
    rows = linear.solutions(variables)
    if rows is None:
        return Polytope(variables, linear)
    if not len(rows):
        raise ValueError(EMPTY)
    return Candidates(variables, rows)


@lru_cache(maxsize=16)
def constrained(variables: tuple[tuple[str, Variable], ...], constraints: tuple[Constraint, ...]) -> Constrained:
    """Kept, since problems make their space anew at every call. Raises ValueError if there is no legal point."""
    return Constrained(dict(variables), constraints)
