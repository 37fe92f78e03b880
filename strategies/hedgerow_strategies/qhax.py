"""qHAX (arXiv 2609.31940): one acquisition per objective, their Pareto front by NSGA-II, a greedy batch from it."""

from functools import partial
from typing import Literal, cast

import numpy as np
from pydantic import Field

from hedgerow import Array, Context, Model, ModelBased, Search, Setting, numerics


class Qhax(ModelBased):
    """The method around any acquisition: subclass it and write `acquisition`."""

    requires = ("hedgerow.numerics.region", "hedgerow.numerics.improvement")

    search: Search = Field(cast(Search, "nsga2"), description="Finds the front of the acquisitions")
    islands: int = Field(1, ge=1, le=1024, description="Independent populations, whose fronts are merged")
    offset: float = Field(0.01, gt=0, description="How far the reference point lies beyond the worst prediction")
    offset_units: Literal["standardized", "raw"] = Field("standardized", description="Our choice; the paper is silent")
    rank_by: Literal["mean", "bound", "sample"] = Field(
        "mean", description="Ablation: rank candidates by μ, by μ − σ, or by a draw from each one's posterior"
    )
    polish: bool = Field(False, description="Ablation: improve each chosen point's hypervolume gain by gradient")
    rerank: bool = Field(True, description="Ablation when off: take the q best gains at once")

    def acquisition(self, mean: Array, std: Array, best: Array) -> Array:
        """p × M values to minimise, from μ and σ (p × M) and each objective's best observation (M)."""
        raise NotImplementedError(f"{type(self).__name__} must define acquisition(mean, std, best)")

    def decline(self, setting: Setting) -> str | None:
        return decline_many_objectives(setting)

    def propose(self, context: Context) -> Array:
        model = context.surrogate(self.surrogate)
        objective = partial(self._acquisitions, model, model.y.min(axis=0))
        candidates = self.search.minimize(objective, context, islands=self.islands).x
        mean, std = model.predict(candidates)
        if self.rank_by != "mean":
            mean = mean + std * (-1 if self.rank_by == "bound" else context.rng.standard_normal(std.shape))
        front, units = denoised_front(model), model.scale() if self.offset_units == "standardized" else 1.0
        reference = reference_beyond([front, mean], self.offset * units)
        region = numerics.Region(front, reference)
        if self.rerank:
            chosen = numerics.greedy_hypervolume(region, mean, context.q)
        else:
            chosen = np.argsort(-region.improvement(mean), kind="stable")[: context.q].tolist()
        batch = candidates[chosen]
        return context.fill(_polished(batch, model, numerics.Region(front, reference)) if self.polish else batch)

    def _acquisitions(self, model: Model, best: Array, points: Array) -> Array:
        return self.acquisition(*model.predict(points), best)


def decline_many_objectives(setting: Setting) -> str | None:
    if setting.n_objectives > numerics.MAX_EXACT_OBJECTIVES:
        return f"exact hypervolume selection handles at most {numerics.MAX_EXACT_OBJECTIVES} objectives"
    return None


def denoised_front(model: Model) -> Array:
    """The non-dominated means at the evaluated points, k × M."""
    means = model.mean(model.x)
    return means[numerics.nondominated(means)]


def reference_beyond(values: list[Array], offset: Array | float) -> Array:
    return np.vstack(values).max(axis=0) + offset


def _polished(batch: Array, model: Model, region: "numerics.Region") -> Array:
    """Each point in turn, moved uphill on the hypervolume that its mean adds."""
    scale = model.scale()
    steps = 1e-6 * np.vstack([np.zeros(len(scale)), np.diag(scale), -np.diag(scale)])

    def loss(points: Array, which: numerics.Indices) -> tuple[Array, Array]:
        mean, gradient = model.mean_gradient(points)
        gains = region.improvement(mean + steps) / scale.prod()
        up, down = gains[1:].reshape(2, -1)
        return -gains[:1], -((up - down) / (2e-6 * scale)) @ gradient

    for point in batch:
        point[:] = numerics.minimize_each(loss, point[None])[0][0]
        region.add(model.mean(point[None]))
    return batch


class QhaxUcb(Qhax):
    """qHAX on confidence bounds, μ − √β σ. The paper does not state β."""

    beta: float = Field(2.0, ge=0, description="The weight of exploration (our choice)")

    def acquisition(self, mean: Array, std: Array, best: Array) -> Array:
        return mean - self.beta**0.5 * std


class QhaxEi(Qhax):
    """qHAX on expected improvements. We search their logarithms, which have the same Pareto set."""

    def acquisition(self, mean: Array, std: Array, best: Array) -> Array:
        return -numerics.log_expected_improvement(mean, std, best)
