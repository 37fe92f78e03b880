"""The recommended strategy: expected hypervolume improvement under a surrogate that adapts to the problem."""

from typing import cast

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from hedgerow import (
    Array,
    Context,
    Feasibility,
    Model,
    ModelBased,
    Score,
    Setting,
    Surrogate,
    believer_batch,
    inferred_reference,
    numerics,
    to_avoid,
)
from hedgerow_strategies.shared.fronts import decline_many_objectives

_STARTS, _TOLERANCE = 4, 1e-3  # of the polishing; more starts gained nothing in tuning
_GUIDED_TOLERANCE = 1e-5  # of the polishing along constraints, whose guide shrinks the score a hundredfold


class Auto(ModelBased):
    """Our recommendation for one to six objectives, with or without noise, at any batch size."""

    version = 4
    supports = frozenset({"constraints"})
    essential = ("surrogate",)
    requires = (
        "hedgerow.numerics.LogExpectedHypervolume",
        "hedgerow.numerics.minimize_each",
        "hedgerow.numerics.minimize_each_constrained",
        "hedgerow.numerics.nondominated",
    )

    surrogate: Surrogate = Field(cast(Surrogate, "warped-gp"), description="The model of the objectives")
    uniform_candidates: int = Field(128, ge=1, le=100_000, description="Candidates from the whole box, for each point")
    local_candidates: int = Field(384, ge=0, le=100_000, description="Candidates around the front, for each point")
    iterations: int = Field(25, ge=0, le=10_000, description="L-BFGS-B steps from each of the best four candidates")
    settle_front: bool = Field(True, description="Take the denoised front as certain, so it is not measured again")

    def decline(self, setting: Setting) -> str | None:
        return decline_many_objectives(setting)

    def propose(self, context: Context) -> Array:
        model, feasibility = context.surrogate(self.surrogate), Feasibility.of(context, self.surrogate)
        feasible = feasibility.holds(model.x)
        means = model.mean(model.x)[feasible]
        best = numerics.nondominated(means)
        parents, region = _sorted(model.x[feasible][best]), numerics.Region(means[best], _reference(context, model))
        avoid, listed = to_avoid(context), context.domain.listed
        lazy = None if listed is None or feasibility.model else _LazySearch(listed)

        def pick(model: Model) -> Array:
            nonlocal parents, avoid, feasibility
            gain = Score.of_slopes(model, numerics.LogExpectedHypervolume(region))
            if lazy:
                point = lazy.best_point(gain, context.domain.is_new(lazy.points, avoid))
            else:
                point = self._best_point(gain, feasibility, parents, avoid, context)
            if feasibility.holds(point[None])[0]:
                region.add(model.mean(point[None]))
                parents = np.vstack([parents, point])
            avoid, feasibility = np.vstack([avoid, point]), feasibility.believe(point[None])
            return point

        return believer_batch(model.believe(parents) if self.settle_front and len(parents) else model, context.q, pick)

    def _best_point(
        self, gain: Score, feasibility: Feasibility, parents: Array, avoid: Array, context: Context
    ) -> Array:
        """The best new point (d) that a search finds from uniform candidates and from those around the parents."""
        if len(parents):
            score, guide = feasibility.weigh(gain), feasibility.guide(gain)
        else:  # there is nothing to improve on yet
            score, guide, parents = feasibility.log_probability(), None, _least_violating(context)
        domain, rng = context.domain, context.rng
        uniform = domain.sample(self.uniform_candidates, rng)
        candidates = np.vstack([uniform, offspring(parents, self.local_candidates, rng)])
        steps, tolerance = (self.iterations // 2, _GUIDED_TOLERANCE) if guide else (self.iterations, _TOLERANCE)
        return domain.maximize(score, candidates, _STARTS, avoid, iterations=steps, tolerance=tolerance, guide=guide)[0]


class _LazySearch:
    """Finds the best of a few thousand points, again and again as a batch grows.

    That only shrinks their expected improvements, so old values are bounds, and only the leading ones are renewed.
    """

    def __init__(self, points: Array) -> None:
        self.points, self._bounds = points, np.full(len(points), np.inf)

    def best_point(self, gain: Score, is_new: NDArray[np.bool_]) -> Array:
        rows = np.flatnonzero(is_new) if is_new.any() else np.arange(len(is_new))
        stale, count = np.ones(len(self.points), dtype=bool), len(rows) if self._bounds[rows[0]] == np.inf else 64
        while stale[best := rows[self._bounds[rows].argmax()]]:
            leading = rows[stale[rows]]
            leading = leading[np.argsort(-self._bounds[leading], kind="stable")[:count]]
            self._bounds[leading], stale[leading] = np.fmax(gain.survey(self.points[leading]), -np.inf), False
            count *= 4
        return self.points[best]


def _sorted(points: Array) -> Array:
    """So that the order of the observations changes nothing."""
    return points[np.lexsort(points.T)]


def _least_violating(context: Context) -> Array:
    """The observations that no other beats in every constraint."""
    x = context.x[order := np.lexsort(context.x.T)]
    return x[numerics.nondominated(np.maximum(context.violations[order], 0))]


def _reference(context: Context, model: Model) -> Array:
    """Where no observation reaches the reference point, the search would only chase uncertainty. So in such an
    objective it moves to a tenth of the way from the best value to an inferred one."""
    inferred, ideal = inferred_reference(model.y), context.y.min(axis=0)
    if context.reference is None:
        return inferred
    if (missed := ideal >= context.reference).any():
        context.fallback("no observation reaches the reference point in one objective: moved it")
    return np.where(missed, ideal + 0.1 * (inferred - ideal), context.reference)


def offspring(parents: Array, count: int, rng: np.random.Generator) -> Array:
    """`count` points of the cube around k × d parents, from the very near to the far."""
    d = parents.shape[1]
    parent, mate = parents[rng.integers(len(parents), size=(2, count))]

    # Half start at their parent, and half on its line to the mate.
    along = rng.uniform(-0.25, 0.75, (count, 1))
    is_crossed = rng.random((count, 1)) < 0.5
    starts = parent + is_crossed * along * (mate - parent)

    # Each child moves its own share of the variables, log-uniform from 1/d to 1. One that would be a copy moves one.
    moves = rng.random((count, d)) < d ** -rng.random((count, 1))
    is_copy = ~moves.any(axis=1) & (starts == parent).all(axis=1)
    moves[np.arange(count), rng.integers(d, size=count)] |= is_copy

    scales = 10 ** rng.uniform(-2.5, 0, (count, 1))  # log-uniform from 0.003 to 1
    return (starts + moves * scales * rng.standard_normal((count, d))).clip(0, 1)
