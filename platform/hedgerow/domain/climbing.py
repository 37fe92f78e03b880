"""The multi-start search for the best legal point. It works on losses, which are scores negated and scaled."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np

from hedgerow.numerics.arrays import Array, Indices

Rows = Callable[[Array], tuple[Array, Array]]  # p × d points → p × m values, and their p × m × d gradients

_MAX_MOVES = 32  # between neighbours, from one start
_MAX_NEIGHBOURS = 20_000  # after scoring so many, no further move is begun
_KEPT = 64  # of the neighbours scored at once, in case the best are taken
_MAX_ALTERNATIONS = 3  # of moves and gradient steps
_NEAR, _SAME_LOSS = 1e-3, 1e-7  # a search that stops so near a taken point, at its loss, has found that point


class Scored(Protocol):
    """What the search needs of a `hedgerow.Score`."""

    def survey(self, points: Array) -> Array: ...

    @property
    def with_gradients(self) -> Callable[[Array], tuple[Array, Array]]: ...


@dataclass(frozen=True)
class Loss:
    """(offset − score) / unit, and how long to follow its gradient."""

    score: Scored
    offset: float
    unit: float
    iterations: int
    tolerance: float
    guide: Rows | None

    @classmethod
    def of(cls, score: Scored, values: Array, iterations: int, tolerance: float, guide: Rows | None) -> Self:
        """Tolerances suit numbers near 1, so the best of the values is taken off, and a tiny spread is stretched."""
        finite = values[np.isfinite(values)]
        top, spread = (finite.max(), np.ptp(finite)) if len(finite) else (0.0, 0.0)
        return cls(score, top, spread if 1e-100 < spread < 1 else 1.0, iterations, tolerance, guide)

    def from_scores(self, values: Array) -> Array:
        return np.fmin((self.offset - values) / self.unit, np.inf)  # NaN is the worst

    def to_score(self, loss: float) -> float:
        return float(self.offset - self.unit * loss)

    def __call__(self, points: Array) -> Array:
        return self.from_scores(self.score.survey(points))

    def with_gradients(self, points: Array) -> tuple[Array, Array]:
        values, gradients = self.score.with_gradients(points)
        return (self.offset - values) / self.unit, gradients / -self.unit


def climb(
    loss: Loss,
    starts: Array,
    losses: Array,
    neighbours: Callable[[Array], tuple[Array, Indices]],
    polish: Callable[[Loss, Array], tuple[Array, Array]],
) -> tuple[Array, Array]:
    """Alternate moves to the best neighbour and gradient steps, from k starts in step, until no move helps.

    Returns the points met and their losses, with those that the gradient steps reached first.
    """
    points, losses = starts.copy(), losses.copy()
    met = [(starts, losses.copy())]
    active, scored = np.arange(len(points)), 0
    for alternation in range(_MAX_ALTERNATIONS):
        moving, moved = active, np.zeros(len(points), dtype=bool)
        for _ in range(_MAX_MOVES):
            around, owners = neighbours(points[moving])
            if not len(around):
                break
            theirs, scored = loss(around), scored + len(around)
            kept = np.argsort(theirs, kind="stable")[:_KEPT]
            met.append((around[kept], theirs[kept]))
            best = best_of_each(theirs, owners)
            best = best[theirs[best] < losses[moving[owners[best]]]]
            moving = moving[owners[best]]
            points[moving], losses[moving], moved[moving] = around[best], theirs[best], True
            if not len(moving) or scored > _MAX_NEIGHBOURS:
                break
        active = np.flatnonzero(moved) if alternation else active
        if not len(active):
            break
        met.insert(0, polish(loss, points[active]))
        points[active], losses[active] = met[0]
    return np.vstack([each for each, _ in met]), np.concatenate([each for _, each in met])


def best_of_each(losses: Array, owners: Indices) -> Indices:
    """The row of each owner's least loss, by rising owner."""
    order = np.lexsort((losses, owners))
    return order[np.unique(owners[order], return_index=True)[1]]


def ends_at(taken: Array, loss: Loss, point: Array, its_loss: float) -> bool:
    """Whether a search that ended at this point was on its way to the nearest of the taken ones.

    Searches stop a little short of a peak, so one at a taken point would otherwise give its near copy.
    """
    if not len(taken):
        return False
    distances = np.square(taken - point).sum(axis=1)
    return bool(
        distances.min() < _NEAR**2 and np.isclose(loss(taken[distances.argmin(), None])[0], its_loss, 0, _SAME_LOSS)
    )
