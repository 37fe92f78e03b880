"""qHAX (arXiv 2609.31940): one acquisition per objective, their Pareto front by NSGA-II, a greedy batch from it."""

import math
from functools import partial
from typing import Literal, cast

import numpy as np
from pydantic import Field

from hedgerow import Array, Context, Feasibility, Model, ModelBased, Score, Search, Setting, numerics, to_avoid
from hedgerow_strategies.shared.fronts import decline_many_objectives, denoised_front, reference_beyond

_LIKELY = 0.8  # the probability of feasibility that a candidate needs
_SAMPLES, _STARTS = 512, 4  # of the search for feasibility


class Qhax(ModelBased):
    """The method around any acquisition: subclass it and write `acquisition`."""

    version = 2
    supports = frozenset({"constraints"})
    requires = ("hedgerow.numerics.Region", "hedgerow.numerics.log_expected_improvement")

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
        if self.polish and (setting.n_constraints or not setting.is_box):
            return "`polish` needs continuous variables without constraints"
        return decline_many_objectives(setting)

    def propose(self, context: Context) -> Array:
        model, feasibility = context.surrogate(self.surrogate), Feasibility.of(context, self.surrogate)
        feasible = feasibility.holds(model.x)
        best = model.y[feasible].min(axis=0) if feasible.any() else model.y.max(axis=0)
        objective = partial(self._acquisitions, model, best)
        violations = None if feasibility.model is None else partial(_doubt, feasibility.log_probability())
        front, avoid, batch = denoised_front(model, feasible), to_avoid(context), context.x[:0]
        while len(batch) < context.q:  # among discrete points, a front is often smaller than a batch
            found = self.search.minimize(objective, context, islands=self.islands, violations=violations, avoid=avoid).x
            if not len(found):
                break
            chosen = self._chosen(found, context.q - len(batch), model, front, context)
            batch = np.vstack([batch, chosen])
            if context.domain.size is None and len(context.domain.continuous):  # a new search would give near copies
                break
            front, avoid = np.vstack([front, model.mean(chosen)]), np.vstack([avoid, chosen])
        return _filled(batch, feasibility, context)

    def _chosen(self, candidates: Array, count: int, model: Model, front: Array, context: Context) -> Array:
        """Up to `count` of the candidates, by the hypervolume that they add to the front."""
        mean, std = model.predict(candidates)
        if self.rank_by != "mean":
            mean = mean + std * (-1 if self.rank_by == "bound" else context.rng.standard_normal(std.shape))
        units = model.scale() if self.offset_units == "standardized" else 1.0
        reference = reference_beyond([front, mean], self.offset * units)
        region = numerics.Region(front, reference)
        if self.rerank:
            batch = candidates[numerics.greedy_hypervolume(region, mean, count)]
        else:
            batch = candidates[np.argsort(-region.improvement(mean), kind="stable")[:count]]
        return _polished(batch, model, numerics.Region(front, reference)) if self.polish else batch

    def _acquisitions(self, model: Model, best: Array, points: Array) -> Array:
        return self.acquisition(*model.predict(points), best)


def _doubt(log_probability: Score, points: Array) -> Array:
    """p × 1 violations, which are ≤ 0 where a point is likely enough to be feasible."""
    return math.log(_LIKELY) - log_probability.values(points)[:, None]


def _filled(batch: Array, feasibility: Feasibility, context: Context) -> Array:
    """The batch, topped up with the points most likely to be feasible or, without constraints, uniform ones."""
    domain, seen = context.domain, np.vstack([to_avoid(context), batch])
    if len(batch) == context.q or feasibility.model is None:
        return context.fill(batch)
    context.fallback("too few candidates are likely to be feasible: sought feasibility")
    feasibility = feasibility.believe(batch) if len(batch) else feasibility
    while len(batch) < context.q:
        point, _ = domain.maximize(feasibility.log_probability(), domain.sample(_SAMPLES, context.rng), _STARTS, seen)
        batch, seen, feasibility = np.vstack([batch, point]), np.vstack([seen, point]), feasibility.believe(point[None])
    return batch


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
