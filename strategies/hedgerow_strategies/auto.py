"""The recommended strategy: expected hypervolume improvement under a surrogate that adapts to the problem."""

from typing import cast

import numpy as np
from pydantic import Field

from hedgerow import (
    Array,
    Context,
    Model,
    ModelBased,
    Score,
    Setting,
    Surrogate,
    believer_batch,
    inferred_reference,
    numerics,
)
from hedgerow_strategies.qhax import decline_many_objectives

_STARTS, _TOLERANCE = 4, 1e-4  # of the polishing; more starts gained nothing in tuning


class Auto(ModelBased):
    """Our recommendation for one to six objectives, with or without noise, at any batch size."""

    version = 2
    requires = (
        "hedgerow.numerics.fronts.expected_hypervolume",
        "hedgerow.numerics.search.lbfgs",
        "hedgerow.numerics.fronts.pareto",
        "hedgerow_strategies.shared.selection",
    )

    surrogate: Surrogate = Field(cast(Surrogate, "warped-gp"), description="The model of the objectives")
    uniform_candidates: int = Field(128, ge=1, le=100_000, description="Candidates from the whole box, for each point")
    local_candidates: int = Field(384, ge=0, le=100_000, description="Candidates around the front, for each point")
    iterations: int = Field(25, ge=0, le=10_000, description="L-BFGS-B steps from each of the best four candidates")
    settle_front: bool = Field(True, description="Take the denoised front as certain, so it is not measured again")

    def decline(self, setting: Setting) -> str | None:
        return decline_many_objectives(setting)

    def propose(self, context: Context) -> Array:
        model = context.surrogate(self.surrogate)
        means = model.mean(model.x)
        best = numerics.nondominated(means)
        parents, region = model.x[best], numerics.Region(means[best], _reference(context, model))

        def pick(model: Model) -> Array:
            nonlocal parents
            point = self._best_point(model, region, parents, context.rng)
            region.add(model.mean(point[None]))
            parents = np.vstack([parents, point])
            return point

        return believer_batch(model.believe(parents) if self.settle_front else model, context.q, pick)

    def _best_point(self, model: Model, region: "numerics.Region", parents: Array, rng: np.random.Generator) -> Array:
        """The new point (d) with the greatest expected hypervolume improvement that the search finds."""
        from hedgerow_strategies.shared.selection import unseen

        score = Score.of_slopes(model, numerics.LogExpectedHypervolume(region))

        def loss(points: Array, which: numerics.Indices) -> tuple[Array, Array]:
            values, gradients = score.with_gradients(points)
            return -values, -gradients

        uniform = rng.random((self.uniform_candidates, parents.shape[1]))
        candidates = np.vstack([uniform, offspring(parents, self.local_candidates, rng)])
        values = score.survey(candidates)
        starts = candidates[np.argsort(-values, kind="stable")[:_STARTS]]
        polished, losses = numerics.minimize_each(loss, starts, 0, 1, self.iterations, _TOLERANCE)
        candidates, values = np.vstack([polished, candidates]), np.concatenate([-losses, values])
        return candidates[np.where(unseen(candidates, model.x), values, -np.inf).argmax()]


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
    """Points around k × d parents. Half start on the line to another parent; then from one to all variables move, by
    steps whose scale is log-uniform from 0.003 to 1."""
    d = parents.shape[1]
    first, second = parents[rng.integers(len(parents), size=(2, count))]
    along = rng.uniform(-0.25, 0.75, (count, 1)) * (rng.random((count, 1)) < 0.5)
    moved = rng.random((count, d)) < d ** -rng.random((count, 1))
    copies = ~moved.any(axis=1) & ((along[:, 0] == 0) | (first == second).all(axis=1))
    moved[np.arange(count), rng.integers(d, size=count)] |= copies
    steps = 10 ** rng.uniform(-2.5, 0, (count, 1)) * rng.standard_normal((count, d))
    return (first + along * (second - first) + moved * steps).clip(0, 1)
