"""Where points may lie, in the unit cube. This class lets each variable vary freely; its subclasses restrict that."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from hedgerow import numerics
from hedgerow.domain.climbing import Loss, Rows, Scored, climb, ends_at
from hedgerow.domain.polishing import polish_in_box, polish_within
from hedgerow.domain.sameness import SAME_POINT, same_pairs
from hedgerow.domain.variables import Choices, Discrete, Interval, Values, Variable, ends, is_log
from hedgerow.numerics.arrays import Array, Indices, frozen

Design = Literal["sobol", "lhs", "maximin-lhs"]
Mask = NDArray[np.bool_]

MAX_LISTED = 10_000  # a finite domain of up to this many points is searched whole
_DESIGNS = {"sobol": "sobol", "lhs": "latin_hypercube", "maximin-lhs": "maximin_latin_hypercube"}
_TRIES = 14  # of drawing ever more points, before a domain that cannot be listed counts as exhausted
_ALL_LEVELS = 16  # an ordered variable with more levels moves by 1, 2, 4, … of them
_MANY_VARIABLES = 32  # with more discrete ones, an ordered variable only moves by one level
_RIVALS = 8  # new points, of which the most remote replaces one that a design cannot use


class Domain:
    """Samples, projects, tells whether a point is new, and maximises a score. Points are rows, p × d."""

    def __init__(self, variables: Sequence[Variable]) -> None:
        self.variables = tuple(variables)
        self.n_variables = len(variables)
        self.bounds = frozen(np.transpose([ends(variable) for variable in variables]))  # 2 × d, native
        self.discrete = {j: variable for j, variable in enumerate(variables) if isinstance(variable, Discrete)}
        self.continuous = np.array([j for j in range(len(variables)) if j not in self.discrete], dtype=np.intp)
        # For each variable, how many choices it has; 0 where it is ordered.
        self.categorical = np.array([variable.count if isinstance(variable, Choices) else 0 for variable in variables])
        self.is_log = np.array([is_log(variable) for variable in variables])
        self._walls: Rows | None = None  # amounts that gradient steps must keep at or above 0
        self._special = {j: variable for j, variable in enumerate(variables) if not isinstance(variable, Interval)}

    @staticmethod
    def box(n_variables: int) -> "Domain":
        """The whole unit cube."""
        return Domain([Interval(0.0, 1.0)] * n_variables)

    @property
    def is_box(self) -> bool:
        """Whether every point of the unit cube is legal."""
        return not self.discrete

    @property
    def size(self) -> int | None:
        """How many legal points there are; None if they are infinitely many, or too many to count."""
        return None if len(self.continuous) else math.prod(variable.count for variable in self.discrete.values())

    @cached_property
    def listed(self) -> Array | None:
        """All legal points, where they are few enough to try each."""
        return frozen(self._all_points()) if (self.size or math.inf) <= MAX_LISTED else None

    def levels(self, column: int) -> Array:
        """The rising unit coordinates that a discrete variable can take."""
        return self._at(column, np.arange(self.discrete[column].count))

    def to_native(self, unit: Array) -> Array:
        """Native rows, in which each discrete variable is exactly at its nearest level."""
        unit, (low, high) = np.asarray(unit), self.bounds
        native = np.minimum(low + unit * (high - low), high)
        for j, variable in self._special.items():
            native[..., j] = variable.to_native(unit[..., j])
        return native

    def to_unit(self, native: Array) -> Array:
        """Rows outside the bounds land outside the cube, and values between two levels stay between them."""
        native, (low, high) = np.asarray(native, dtype=float), self.bounds
        unit = (native - low) / np.where(high > low, high - low, 1)
        for j, variable in self._special.items():
            unit[..., j] = variable.to_unit(native[..., j])
        return unit

    def at_levels(self, native: Array) -> Array:
        """Native rows within the bounds, with each discrete variable at its nearest level."""
        native = native.clip(*self.bounds)
        for j, variable in self.discrete.items():
            native[..., j] = variable.at(variable.level(native[..., j]))
        return native

    def slopes(self, native: Array) -> Array:
        """The derivative of each native number in its unit coordinate."""
        low, high = self.bounds
        log_range = np.log(np.divide(high, low, out=np.ones_like(low), where=self.is_log))
        return np.where(self.is_log, native * log_range, high - low)

    def project(self, points: Array) -> Array:
        """A legal point near each of these. Legal ones stay as they are."""
        return self._snapped(points)

    def contains(self, points: Array) -> Mask:
        """Which points are legal."""
        return (np.abs(self._snapped(points) - points) * self._stretch).max(axis=1) < 1e-3 * SAME_POINT

    def is_new(self, points: Array, seen: Array) -> Mask:
        """Which points differ from all that were seen."""
        new = np.ones(len(points), dtype=bool)
        new[self._same_pairs(points, np.reshape(seen, (-1, self.n_variables)))[0]] = False
        return new

    def is_first(self, points: Array) -> Mask:
        """Which points differ from all rows above them."""
        first = np.zeros(len(points), dtype=bool)
        rows = np.arange(len(points))
        if len(points) > 100:  # many copies would make very many pairs
            rows = np.sort(np.unique(points, axis=0, return_index=True)[1])
        first[rows] = True
        i, j = self._same_pairs(points[rows], points[rows])
        first[rows[i[j < i]]] = False
        return first

    def sample(self, n: int, rng: np.random.Generator) -> Array:
        """n independent, uniform legal points."""
        return self._evenly(rng.random((n, self.n_variables)))

    def sample_new(self, n: int, seen: Array, rng: np.random.Generator) -> Array:
        """n uniform points that differ from those seen and from each other; fewer if no more are left."""
        seen = np.reshape(seen, (-1, self.n_variables))
        if self.size is not None and self.size <= 4 * (n + len(seen)):  # drawing would often miss
            points = self._all_points()
            points = rng.permutation(points[self.is_new(points, seen)])
            return points[self.is_first(points)][:n]
        points = np.empty((0, self.n_variables))
        for tries in range(_TRIES):
            if len(points) == n:
                break
            drawn = self.sample(n - len(points) + 2**tries - 1, rng)
            points = np.vstack([points, drawn[self.is_new(drawn, seen)]])
            points = points[self.is_first(points)][:n]
        return points

    def design(self, kind: Design, n: int, rng: np.random.Generator) -> Array:
        """n distinct points that fill the domain, or all if it has fewer. A longer Sobol design only adds rows."""
        cube = getattr(numerics, _DESIGNS[kind])(n, self.n_variables, rng)
        return cube if self.is_box else self.adapt(cube, cube[:0], rng)

    def adapt(self, cube: Array, seen: Array, rng: np.random.Generator) -> Array:
        """A design for the whole cube, made legal and new; it is cut short if no more points are left.

        A point that is illegal or repeated gives way to the most remote of a few random ones (Mitchell, 1991).
        """
        points = self._evenly(cube)
        legal, used = self.contains(points), np.vstack([seen, points])
        for i in range(len(seen), len(used)):
            if not (legal[i - len(seen)] and self.is_new(used[i : i + 1], used[:i])[0]):
                rivals = self.sample_new(_RIVALS, used[:i], rng)
                if not len(rivals):
                    return used[len(seen) : i]
                offsets = rivals[:, None] - used[:i]
                distances = np.where(self.categorical > 0, offsets != 0, offsets**2).sum(axis=2)
                used[i] = rivals[distances.min(axis=1, initial=np.inf).argmax()]
        return used[len(seen) :]

    def maximize(
        self,
        score: Scored,
        candidates: Array,
        restarts: int,
        avoid: Array | None = None,
        *,
        values: Array | None = None,
        iterations: int = 250,
        tolerance: float = 1e-8,
        guide: Rows | None = None,
    ) -> tuple[Array, float]:
        """The best legal point (d) that is not one to `avoid`, and its score. An exhausted domain gives a repeat.

        A listed domain is searched whole. Otherwise searches start from the best `restarts` of the candidates, which
        are projected unless their `values` are given. Each tries up to so many `iterations` of gradient steps, until
        the gain falls below the `tolerance`.

        Where the score falls off cliffs, a `guide` gives the steps something smooth to follow instead. Its first value
        is minimised, and its others, the room before each cliff, are kept at or above 0.
        """
        avoid = np.reshape([] if avoid is None else avoid, (-1, self.n_variables))
        if self.listed is not None:
            candidates, values = self.listed, score.survey(self.listed)
        elif values is None:
            candidates = self.project(candidates)
            values = score.survey(candidates)
        loss = Loss.of(score, values, iterations, tolerance, guide)
        points, losses = candidates, loss.from_scores(values)
        if self.listed is None:
            starts = np.argsort(-values, kind="stable")[: 8 * restarts]
            if not self.is_box:  # projection makes copies
                starts = starts[self.is_first(points[starts])]
            starts = starts[:restarts]
            if not self.is_box:
                met, theirs = climb(loss, points[starts], losses[starts], self._neighbours, self._polish)
            else:
                met, theirs = self._polish(loss, points[starts])
            best = theirs.argmin()
            if self._is_worth_taking(met[best], theirs[best], loss, avoid):  # as usual, which spares a pass over all
                return met[best], loss.to_score(theirs[best])
            points, losses = np.vstack([met, points]), np.concatenate([theirs, losses])
        new = np.flatnonzero(self.is_new(points, avoid))
        for best in new[np.argsort(losses[new], kind="stable")]:
            if self._is_worth_taking(points[best], losses[best], loss, avoid):
                return points[best].copy(), loss.to_score(losses[best])
        point = np.vstack([self.sample_new(1, avoid, np.random.default_rng(0)), points[losses.argmin()]])[0]
        return point, float(score.survey(point[None])[0])

    def mutate(self, points: Array, rng: np.random.Generator) -> Array:
        """Legal children, from those that an evolutionary search bred as if all variables were continuous.

        Its small steps seldom reach another level, so each discrete gene also changes with probability 1 / 2d: to any
        choice, or to the next level up or down.
        """
        points, changes = points.copy(), rng.random(points.shape) < 0.5 / self.n_variables
        for j, variable in self.discrete.items():
            rows = np.flatnonzero(changes[:, j])
            if self.categorical[j]:
                levels = rng.integers(variable.count, size=len(rows))
            else:
                levels = self._level(j, points[rows, j]) + rng.choice([-1, 1], len(rows))
            points[rows, j] = self._at(j, levels.clip(0, variable.count - 1))
        return self.project(points)

    def _is_worth_taking(self, point: Array, its_loss: float, loss: Loss, avoid: Array) -> bool:
        return self.is_new(point[None], avoid)[0] and (bool(self.size) or not ends_at(avoid, loss, point, its_loss))

    def _same_pairs(self, points: Array, others: Array) -> tuple[Indices, Indices]:
        return same_pairs(points * self._stretch, others * self._stretch)

    def _neighbours(self, points: Array) -> tuple[Array, Indices]:
        """Legal points that differ from one of these in a discrete variable, and the row that each came from."""
        moves, owners = [points[:0]], [np.empty(0, dtype=np.intp)]
        for j, variable in self.discrete.items():
            every = self.categorical[j] or variable.count <= _ALL_LEVELS
            strides = np.arange(1, variable.count) if every else 2 ** np.arange(variable.count.bit_length())
            if len(self.discrete) > _MANY_VARIABLES and not self.categorical[j]:
                strides = strides[:1]
            levels = self._level(j, points[:, j])[:, None] + np.concatenate([strides, -strides])
            rows, columns = np.nonzero((levels >= 0) & (levels < variable.count))
            moves.append(points[rows])
            moves[-1][:, j] = self._at(j, levels[rows, columns])
            owners.append(rows)
        return np.vstack(moves), np.concatenate(owners)

    def _polish(self, loss: Loss, starts: Array) -> tuple[Array, Array]:
        """Where gradient steps in the continuous variables lead from legal starts, and the losses there."""
        if not len(self.continuous):
            return starts, loss(starts)
        if loss.guide or self._walls:
            return polish_within(loss, starts, self.continuous, self._walls, self.project)
        return polish_in_box(loss, starts, self.continuous)

    def _level(self, column: int, unit: Array) -> Indices:
        variable = self.discrete[column]
        return variable.level(variable.to_native(unit))

    def _at(self, column: int, levels: Indices) -> Array:
        variable = self.discrete[column]
        return variable.to_unit(variable.at(levels))

    def _snapped(self, points: Array) -> Array:
        """Inside the cube, with each discrete variable at its nearest level."""
        points = np.clip(points, 0.0, 1.0)
        for j, variable in self.discrete.items():
            points[..., j] = variable.to_unit(variable.to_native(points[..., j]))
        return points

    def _evenly(self, cube: Array) -> Array:
        """Points of the cube, moved so that each level of a discrete variable gets an equal slice of its column."""
        points = cube.copy() if self.discrete else cube
        for j, variable in self.discrete.items():
            points[:, j] = self._at(j, np.minimum(cube[:, j] * variable.count, variable.count - 1).astype(np.intp))
        return points

    def _all_points(self) -> Array:
        """Of a finite domain."""
        return combinations([self.levels(j)[:, None] for j in self.discrete])

    @cached_property
    def _stretch(self) -> Array:
        """d factors that keep the closest levels of each variable from counting as the same."""
        stretch = np.ones(self.n_variables)
        for j, variable in self.discrete.items():
            first = 0 if isinstance(variable, Values) else max(variable.count - 2, 0)  # steps are closest at the top
            gap = np.diff(self._at(j, np.arange(first, variable.count))).min(initial=1)
            stretch[j] = max(1, 10 * SAME_POINT / max(gap, 1e-15))
        return stretch


def combinations(blocks: Sequence[Array]) -> Array:
    """Every way to put one row of each block side by side."""
    rows = np.empty((1, 0))
    for block in blocks:
        rows = np.hstack([np.repeat(rows, len(block), axis=0), np.tile(block, (len(rows), 1))])
    return rows
