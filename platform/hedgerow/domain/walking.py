"""Random walks among the native rows that satisfy linear constraints: Gibbs sampling in changing bases.

With a slack for each inequality, the constraints are equations in the variables and slacks, the *unknowns*. Each sweep
lets a random basis of them depend on the others, and draws each of the others anew within the room that it has.
"""

import numpy as np
from scipy.linalg import qr

from hedgerow.domain.domain import Domain
from hedgerow.domain.linear import Linear
from hedgerow.numerics.arrays import Array


def walk(domain: Domain, linear: Linear, x: Array, sweeps: int, rng: np.random.Generator) -> Array:
    """Where p × d legal rows have got to. They stay legal."""
    d, inequalities = domain.n_variables, ~linear.is_equality
    spans = np.ptp(domain.bounds, axis=0)
    norms = np.abs(linear.matrix * spans).max(axis=1, initial=1e-300)
    equations = np.hstack([linear.matrix, np.eye(len(norms))[:, inequalities]]) / norms[:, None]
    limits = np.hstack([domain.bounds, np.tile([[0], [np.inf]], inequalities.sum())])  # 2 × unknowns
    # A dependent variable cannot keep its log scale, and seldom lands on a level.
    suited = np.where(domain.is_log, 1e-3, [0.3 if j in domain.discrete else 1 for j in range(d)])
    weights = np.concatenate([spans * suited, norms[inequalities]])
    for _ in range(sweeps):
        for j, direction in _directions(equations, weights, rng):
            unknowns = np.hstack([x, np.maximum(-linear.excess(x)[:, inequalities], 0)])
            moving = np.flatnonzero(direction)
            to_limits = (limits[:, None, moving] - unknowns[:, moving]) / direction[moving]  # 2 × p × moving
            back, ahead, now = to_limits.min(axis=0).max(axis=1), to_limits.max(axis=0).min(axis=1), unknowns[:, j]
            drawn = _between(domain, j, now + back, now + ahead, rng.random(len(x)))
            moved = domain.at_levels(x + (drawn - now)[:, None] * direction[:d])
            x = np.where(linear.holds(moved)[:, None], moved, x)
    return x


def _between(domain: Domain, j: int, first: Array, last: Array, share: Array) -> Array:
    """Values of unknown j, at these shares of the way from first to last on its own scale."""
    if variable := domain.discrete.get(j):
        lowest, highest = variable.level(first), variable.level(last)
        return variable.at(lowest + (share * (highest - lowest + 1)).astype(np.intp))
    if j < domain.n_variables and domain.is_log[j]:
        first, last = np.maximum([first, last], domain.bounds[0, j])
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
