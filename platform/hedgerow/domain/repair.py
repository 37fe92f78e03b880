"""Moving native rows x (p × d) to nearby ones that satisfy linear constraints.

Distances are those of the unit cube at the starting point, so that a small value on a log scale moves little.
"""

import numpy as np
from scipy.linalg import block_diag
from scipy.optimize import Bounds, LinearConstraint, milp, nnls

from hedgerow.domain.domain import Domain, Mask
from hedgerow.domain.linear import Linear
from hedgerow.domain.variables import Steps, Values
from hedgerow.numerics.arrays import Array

EMPTY = "no point within the variables' bounds and steps satisfies all the constraints on them; loosen one"
_MARGIN = 100  # times the rounding error: how far inside an inequality a continuous variable is put
_MAX_NODES, _INFEASIBLE = 100_000, 2  # of `milp`


def repaired(domain: Domain, linear: Linear, x: Array) -> tuple[Array, Mask]:
    """Rows near x, which lies on the domain's levels, and which of them are legal.

    First the continuous variables alone try to make up. Failing that all move, as if they were continuous, and the
    discrete ones are then fixed at a level one by one, the coarsest first, while the rest make up.
    """
    free = np.isin(np.arange(domain.n_variables), domain.continuous)
    moved, legal = _nearest(domain, linear, x, free)
    if legal.all() or free.all():
        return moved, legal
    free[:], rest = True, ~legal
    relaxed, alive = _nearest(domain, linear, x[rest], free)
    for j, variable in sorted(domain.discrete.items(), key=lambda item: item[1].count):
        free[j], nearest = False, variable.level(relaxed[:, j])
        other = (nearest + np.where(relaxed[:, j] > variable.at(nearest), 1, -1)).clip(0, variable.count - 1)
        waiting = np.flatnonzero(alive)
        for levels in (nearest, other):
            fixed = relaxed[waiting]
            fixed[:, j] = variable.at(levels[waiting])
            fixed, fits = _nearest(domain, linear, fixed, free)
            relaxed[waiting[fits]], waiting = fixed[fits], waiting[~fits]
        alive[waiting] = False
    moved[rest], legal[rest] = relaxed, alive
    return moved, legal


def _nearest(domain: Domain, linear: Linear, x: Array, free: Mask) -> tuple[Array, Mask]:
    """Rows near x in which only the free variables have moved, continuously, and which of them satisfy the constraints.

    Meeting one constraint after another serves most rows, all at once. The rest are solved for one by one.
    """
    moved, hopeless = x.copy(), np.zeros(len(x), dtype=bool)
    if free.any():
        for k in range(len(linear.bound)):
            hopeless |= ~_meet(domain, linear, moved, free, k)
        for i in np.flatnonzero(~hopeless & ~linear.holds(moved)):
            moved[i] = _meet_all(domain, linear, x[i], free)
    return moved, linear.holds(moved)


def _meet(domain: Domain, linear: Linear, x: Array, free: Mask, k: int) -> Mask:
    """Move x in place along the normal of constraint k, holding each variable once it reaches a bound (Michelot, 1986).

    Returns which rows now meet that constraint.
    """
    normal, (low, high), margin = linear.matrix[k], domain.bounds, _margins(domain, linear)[k]
    for _ in range(domain.n_variables + 2):
        excess, rounding = linear.excess(x)[:, k], linear.rounding(x)[:, k]
        broken = (np.abs(excess) if linear.is_equality[k] else excess) > rounding
        needed = (-margin * rounding - excess)[:, None]
        unblocked = free & np.where(needed * normal > 0, x < high, x > low)
        direction = unblocked * normal * domain.slopes(x) ** 2
        rate = direction @ normal
        if not (rows := broken & (rate > 0)).any():
            break
        x[rows] = (x[rows] + needed[rows] / rate[rows, None] * direction[rows]).clip(low, high)
    return ~broken


def _meet_all(domain: Domain, linear: Linear, x: Array, free: Mask) -> Array:
    """The nearest row to x (d) that meets all constraints, if there is one."""
    (low, high), equal, x = domain.bounds[:, free], linear.is_equality, x.copy()
    for margins in (_margins(domain, linear), 0, 0):  # a region may be too thin, and a long step leaves an error
        slopes, excess, rounding = domain.slopes(x)[free], linear.excess(x), linear.rounding(x)
        normals, identity = linear.matrix[:, free] * slopes, np.diag(slopes)
        rooms = [(0.1 - margins) * rounding - excess, (0.1 * rounding + excess)[equal], high - x[free], x[free] - low]
        step = _shortest_step(np.vstack([normals, -normals[equal], identity, -identity]), np.concatenate(rooms))
        if step is not None:
            x[free] = (x[free] + slopes * step).clip(low, high)
        if linear.holds(x) or (step is None and not np.any(margins)):
            break
    return x


def _margins(domain: Domain, linear: Linear) -> Array:
    return _MARGIN * (~linear.is_equality & np.abs(linear.matrix[:, domain.continuous]).any(axis=1)).astype(float)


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


def any_solution(domain: Domain, linear: Linear) -> Array:
    """One legal row (1 × d) by integer programming. Raises ValueError if there is none.

    x = lows + lift · z, where z holds a count of steps, an indicator for each listed value, or a share of the range.
    """
    lifts, limits, integral, one_of = [], [], [], []
    for variable, (low, high) in zip(domain.variables, domain.bounds.T):
        if isinstance(variable, Values):
            lift, limit = [value - low for value in variable.values], 1
        elif isinstance(variable, Steps):
            lift, limit = [variable.step], variable.count - 1
        else:
            lift, limit = [high - low], 1
        lifts.append(lift)
        limits += [limit] * len(lift)
        integral += [isinstance(variable, Steps | Values)] * len(lift)
        one_of.append([isinstance(variable, Values)] * len(lift))
    lows, rows = domain.bounds[0], linear.matrix @ block_diag(*lifts)
    norms = np.abs(rows).max(axis=1, initial=1e-300)
    room = -linear.excess(lows) / norms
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
    if found.x is not None:
        x, legal = repaired(domain, linear, domain.at_levels(lows + block_diag(*lifts) @ found.x)[None])
        if legal[0]:
            return x
    raise ValueError("no point was found that satisfies all the constraints on the variables; loosen one")
