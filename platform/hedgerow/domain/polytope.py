"""Variables under linear constraints, where the legal points cannot be listed.

The constraints are linear in native numbers, so the work is done on native rows x.
"""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import block_diag, qr
from scipy.optimize import Bounds, LinearConstraint, milp, nnls

from hedgerow.domain.domain import Domain, Mask
from hedgerow.domain.linear import Linear
from hedgerow.domain.variables import Steps, Values, Variable, is_log
from hedgerow.numerics.arrays import Array

EMPTY = "no point within the variables' bounds and steps satisfies all the constraints on them; loosen one"
_MARGIN = 100  # times the rounding error: how far inside an inequality a continuous variable is put
_POOL = 128  # legal points from which the random walks start
_COMMON = 0.05  # where at least this share of free draws is legal, sampling just rejects the rest
_MAX_NODES, _INFEASIBLE = 100_000, 2  # of `milp`


class Polytope(Domain):
    """Raises ValueError if there is no legal point."""

    def __init__(self, variables: Sequence[Variable], linear: Linear) -> None:
        super().__init__(variables)
        self.linear = linear
        self._log = np.array([is_log(variable) for variable in variables])
        rng = np.random.default_rng(0)  # the pool belongs to the domain, and is the same in every run
        free = self.to_native(super().sample(8 * _POOL, rng))
        self._legal_share = linear.holds(free).mean()
        found = [x for x in map(self._repaired, free[:_POOL]) if x is not None] or [self._any_solution()]
        self._pool = self.to_unit(self._walk(np.resize(found, (_POOL, self.n_variables)), 30, rng))

    @property
    def is_box(self) -> bool:
        return False

    @property
    def size(self) -> None:
        return None

    def contains(self, points: Array) -> Mask:
        return super().contains(points) & self.linear.holds(self.to_native(points))

    def project(self, points: Array) -> Array:
        points = self._snapped(points)
        native = self.to_native(points)
        broken = np.flatnonzero(~self.linear.holds(native))
        repaired = [self._repaired(x) for x in native[broken]]
        moved = self.to_unit(np.reshape([native[0] if x is None else x for x in repaired], (-1, self.n_variables)))
        for i, x, point, legal in zip(broken, repaired, moved, self.contains(moved)):
            nearest = np.square(self._pool - points[i]).sum(axis=1).argmin
            points[i] = point if x is not None and legal else self._pool[nearest()]
        return points

    def sample(self, n: int, rng: np.random.Generator) -> Array:
        """Exactly uniform where the region is a fair share of the box. Otherwise the ends of short random walks."""
        if self._legal_share < _COMMON:
            starts = self._pool[rng.integers(_POOL, size=n)]
            points = self.to_unit(self._walk(self.to_native(starts), 4, rng))
            return np.where(self.contains(points)[:, None], points, starts)
        points = np.empty((0, self.n_variables))
        while len(points) < n:
            drawn = super().sample(int((n - len(points)) / self._legal_share) + 8, rng)
            points = np.vstack([points, drawn[self.linear.holds(self.to_native(drawn))]])
        return points[:n]

    def slopes(self, native: Array) -> Array:
        """The derivative of each native number in its unit coordinate."""
        low, high = self.bounds
        log_range = np.log(np.divide(high, low, out=np.ones_like(low), where=self._log))
        return np.where(self._log, native * log_range, high - low)

    def _repaired(self, x: Array) -> Array | None:
        """A legal row near x, if this finds one.

        First the continuous variables alone try to make up. Failing that all move, as if they were continuous, and the
        discrete ones are then fixed at a level one by one, the coarsest first, while the rest make up.
        """
        free = np.zeros(self.n_variables, dtype=bool)
        free[self.continuous] = True
        if (moved := self._nearest(x, free)) is not None or not self.discrete:
            return moved
        free[:] = True
        moved = self._nearest(x, free)
        for j, variable in sorted(self.discrete.items(), key=lambda item: item[1].count):
            if moved is None:
                break
            free[j], relaxed = False, moved.copy()
            near = variable.at((variable.level(relaxed[j]) + np.arange(-1, 2)).clip(0, variable.count - 1))
            for value in near[np.argsort(np.abs(near - relaxed[j]), kind="stable")]:
                relaxed[j] = value
                if (moved := self._nearest(relaxed, free)) is not None:
                    break
        return moved

    def _nearest(self, x: Array, free: Mask) -> Array | None:
        """The nearest row that satisfies the constraints, where only the free variables move, and continuously."""
        linear, (low, high) = self.linear, self.bounds
        if linear.holds(x):
            return x
        if not free.any():
            return None
        adjustable = ~linear.is_equality & (linear.matrix[:, self.continuous] != 0).any(axis=1)
        for margin in (_MARGIN, 0, 0):  # a region may be too thin for a margin, and a long step leaves an error
            slopes, excess, rounding = self.slopes(x)[free], linear.excess(x), linear.rounding(x)
            rows, identity = linear.matrix[:, free] * slopes, np.diag(slopes)
            step = _shortest_step(
                np.vstack([rows, -rows[linear.is_equality], identity, -identity]),
                np.concatenate(
                    [
                        np.where(adjustable, -margin, 0.1) * rounding - excess,
                        (0.1 * rounding + excess)[linear.is_equality],
                        (high - x)[free],
                        (x - low)[free],
                    ]
                ),
            )
            if step is None and not margin:
                return None
            if step is not None:
                x = x.copy()
                x[free] = (x[free] + slopes * step).clip(low[free], high[free])
                if linear.holds(x):
                    return x
        return None

    def _any_solution(self) -> Array:
        """A legal row by integer programming. x = offset + lift · z, where z holds a count of steps, an indicator for
        each listed value, or a share of the range."""
        lifts, limits, integral, one_of = [], [], [], []
        for variable, (low, high) in zip(self.variables, self.bounds.T):
            if isinstance(variable, Values):
                lift, limit = np.array(variable.values) - low, 1
            else:
                lift, limit = (
                    ([variable.step], variable.count - 1) if isinstance(variable, Steps) else ([high - low], 1)
                )
            lifts.append(lift)
            limits += [limit] * len(lift)
            integral += [isinstance(variable, Steps | Values)] * len(lift)
            one_of.append(np.full(len(lift), float(isinstance(variable, Values))))
        linear, offset = self.linear, self.bounds[0]
        rows = linear.matrix @ block_diag(*lifts)
        norms = np.abs(rows).max(axis=1, initial=1e-300)
        room = -linear.excess(offset) / norms
        constraints = [
            LinearConstraint(rows / norms[:, None], np.where(linear.is_equality, room, -np.inf), room),
            LinearConstraint(block_diag(*one_of), 0, 1),
        ]
        found = milp(
            np.zeros(len(limits)),
            integrality=integral,
            bounds=Bounds(0, limits),
            constraints=constraints,
            options={"node_limit": _MAX_NODES},
        )
        if found.status == _INFEASIBLE:
            raise ValueError(EMPTY)
        if found.x is None or (x := self._repaired(self._at_levels(offset + block_diag(*lifts) @ found.x))) is None:
            raise ValueError("no point was found that satisfies all the constraints on the variables; loosen one")
        return x

    def _at_levels(self, native: Array) -> Array:
        native = native.clip(*self.bounds)
        for j, variable in self.discrete.items():
            native[..., j] = variable.at(variable.level(native[..., j]))
        return native

    def _walk(self, x: Array, sweeps: int, rng: np.random.Generator) -> Array:
        """Gibbs sampling from p legal rows, which stay legal.

        With a slack for each inequality, the constraints are equations. Each sweep lets a random basis of these
        unknowns depend on the others, and draws each other one anew within the room that it has.
        """
        linear, d = self.linear, self.n_variables
        equations = np.hstack([linear.matrix, np.eye(len(linear.bound))[:, ~linear.is_equality]])
        slacks = equations.shape[1] - d
        low, high = np.hstack([self.bounds, [np.zeros(slacks), np.full(slacks, np.inf)]])
        spans = self.bounds[1] - self.bounds[0]
        norms = np.abs(linear.matrix * spans).max(axis=1, initial=1e-300)
        # A dependent variable cannot keep its log scale, and seldom lands on a level.
        suited = spans * np.where(self._log, 1e-3, [0.3 if j in self.discrete else 1 for j in range(d)])
        weights = np.concatenate([suited, norms[~linear.is_equality]])
        for _ in range(sweeps):
            for j, direction in _directions(equations / norms[:, None], weights, rng):
                unknowns = np.hstack([x, np.maximum(-linear.excess(x)[:, ~linear.is_equality], 0)])
                moving = np.flatnonzero(direction)
                steps = (np.array([low, high])[:, None, moving] - unknowns[:, moving]) / direction[moving]  # 2 × p × k
                first, last = (
                    unknowns[:, j] + steps.min(axis=0).max(axis=1),
                    unknowns[:, j] + steps.max(axis=0).min(axis=1),
                )
                drawn = self._between(j, first, last, rng.random(len(x)))
                moved = self._at_levels(x + (drawn - unknowns[:, j])[:, None] * direction[:d])
                x = np.where(linear.holds(moved)[:, None], moved, x)
        return x

    def _between(self, j: int, first: Array, last: Array, share: Array) -> Array:
        """Values of unknown j, at these shares of the way from first to last on its own scale."""
        if variable := self.discrete.get(j):
            lowest, highest = variable.level(first), variable.level(last)
            return variable.at(lowest + (share * (highest - lowest + 1)).astype(np.intp))
        if j < self.n_variables and self._log[j]:
            first, last = np.maximum([first, last], self.bounds[0, j])
            return first * (last / first) ** share
        return first + share * (last - first)


def _directions(equations: Array, weights: Array, rng: np.random.Generator) -> list[tuple[int, Array]]:
    """For each unknown outside a random basis, the direction that raises it by 1 and keeps the equations.

    Unknowns of greater weight are likelier to be in the basis, and those of weight 0 never move.
    """
    triangle, order = qr(equations * weights * rng.uniform(0.01, 1, len(weights)), mode="r", pivoting=True)
    rank = int((np.abs(triangle.diagonal()) > 1e-12).sum())
    basis, others = order[:rank], [j for j in order[rank:].tolist() if weights[j]]
    scaled = np.linalg.lstsq(equations[:, basis] * weights[basis], -equations[:, others] * weights[others])[0]
    scaled[np.abs(scaled) < 1e-13] = 0
    directions = np.eye(len(weights))[others]
    directions[:, basis] = scaled.T * weights[basis] / weights[others, None]
    return list(zip(others, directions))


def _shortest_step(rows: Array, room: Array) -> Array | None:
    """The shortest s with rows · s ≤ room, if there is one (Lawson and Hanson, 1974, chapter 23)."""
    norms = np.sqrt(np.square(rows).sum(axis=1))
    if (room[norms == 0] < 0).any():
        return None
    rows, room = rows[norms > 0] / norms[norms > 0, None], room[norms > 0] / norms[norms > 0]
    scale = -room.min(initial=-1e-300)
    system, target = -np.vstack([rows.T, np.minimum(room, 1e6 * scale) / scale]), np.eye(rows.shape[1] + 1)[-1]
    residual = system @ nnls(system, target, maxiter=100 * len(room) + 1)[0] - target
    return -scale * residual[:-1] / residual[-1] if residual[-1] < -1e-10 else None
