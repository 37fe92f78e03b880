"""The recommended strategy: expected hypervolume improvement under a surrogate that adapts to the problem."""

from typing import cast

import numpy as np
from pydantic import Field

from hedgerow import Array, Context, Model, ModelBased, Score, Setting, Surrogate, believer_batch, numerics
from hedgerow_strategies.qhax import decline_many_objectives

K = dict(uniform=128, local=384, starts=4, it=25, pin=True, end=0)


class Auto(ModelBased):
    """Our recommendation for one to six objectives, with or without noise, at any batch size."""

    requires = (
        "hedgerow.numerics.expected_hypervolume",
        "hedgerow.numerics.lbfgs",
        "hedgerow.numerics.pareto",
        "hedgerow_strategies.selection",
    )

    surrogate: Surrogate = Field(cast(Surrogate, "warped-gp"), description="The model of the objectives")
    exploration: float = Field(1.0, gt=0, le=10, description="The factor on the model's σ")

    def decline(self, setting: Setting) -> str | None:
        return decline_many_objectives(setting)

    def propose(self, context: Context) -> Array:
        from hedgerow_strategies.selection import unseen

        model = context.surrogate(self.surrogate)
        means = model.mean(model.x)
        best = numerics.nondominated(means)
        parents = model.x[best]
        region = numerics.Region(means[best], context.reference_or_inferred())
        if K["pin"]:
            model = model.believe(parents)
        factor = self.exploration
        if K["end"]:
            factor *= min(1, max(context.remaining / (context.remaining + len(context.x)) / K["end"], 0.1))

        def pick(model: Model) -> Array:
            nonlocal parents
            ehvi = numerics.LogExpectedHypervolume(region)

            def formula(mean: Array, std: Array) -> tuple[Array, Array, Array]:
                values, by_mean, by_std = ehvi(mean, factor * std)
                return values, by_mean, factor * by_std

            score = Score.of_slopes(model, formula)
            rng = context.rng
            candidates = np.vstack(
                [rng.random((K["uniform"], context.n_variables)), offspring(parents, K["local"], rng)]
            )
            values = score.survey(candidates)
            top = np.argsort(-values, kind="stable")[: K["starts"]]

            def loss(points: Array, which: numerics.Indices) -> tuple[Array, Array]:
                values, gradients = score.with_gradients(points)
                return values.dtype.type(0) - values, -gradients

            polished, losses = numerics.minimize_each(loss, candidates[top], 0, 1, K["it"], 1e-4)
            candidates, values = np.vstack([polished, candidates]), np.concatenate([-losses, values])
            point = candidates[np.where(unseen(candidates, model.x), values, -np.inf).argmax()]
            region.add(model.mean(point[None]))
            parents = np.vstack([parents, point])
            return point

        return believer_batch(model, context.q, pick)


def offspring(parents: Array, count: int, rng: np.random.Generator) -> Array:
    """Points around k × d parents: some on the line to another parent, all with a few variables moved."""
    d = parents.shape[1]
    first, second = parents[rng.integers(len(parents), size=(2, count))]
    along = rng.uniform(-0.25, 0.75, (count, 1)) * (rng.random((count, 1)) < 0.5)
    moved = rng.random((count, d)) < d ** -rng.random((count, 1))
    moved[range(count), rng.integers(d, size=count)] |= ~moved.any(axis=1) & (
        (along[:, 0] == 0) | (first == second).all(axis=1)
    )
    steps = 10 ** rng.uniform(-2.5, 0, (count, 1)) * rng.standard_normal((count, d))
    return (first + along * (second - first) + moved * steps).clip(0, 1)
