"""Pointwise criteria: the shared multi-start search, and the shared Kriging Believer for batches."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from pydantic import Field

from hedgerow.contracts.context import Context
from hedgerow.contracts.count import Count, resolve_count
from hedgerow.contracts.proposal import Proposal
from hedgerow.contracts.strategy import ModelBased
from hedgerow.contracts.surrogate import Model
from hedgerow.domain.domain import Domain
from hedgerow.numerics.arrays import Array

_CHUNK = 1024  # points scored at once, so that their correlations stay in cache
_APART = 1e-5  # searches that end closer than this, in every variable, have found the same point


@dataclass(frozen=True)
class Score:
    """A function of the unit cube, to be maximised."""

    values: Callable[[Array], Array]  # p × d → p
    with_gradients: Callable[[Array], tuple[Array, Array]]  # p × d → p, p × d

    @classmethod
    def of_slopes(cls, model: Model, formula: Callable[[Array, Array], tuple[Array, Array, Array]]) -> "Score":
        """For a formula that maps μ and σ (p × M each) to p values and their derivatives in μ and σ (p × M each)."""

        def with_gradients(points: Array) -> tuple[Array, Array]:
            mean, std, d_mean, d_std = model.gradients(points)
            values, by_mean, by_std = formula(mean, std)
            return values, (by_mean[:, None] @ d_mean + by_std[:, None] @ d_std)[:, 0]

        return cls(lambda points: formula(*model.predict(points))[0], with_gradients)

    @classmethod
    def of_prediction(cls, model: Model, formula: Callable[[Array, Array], Array]) -> "Score":
        """For a formula that maps μ and σ (p × M each) to p values, row by row.

        Its derivatives in μ and σ are central differences, taken in one call; those of μ and σ are analytic.
        """
        m = model.y.shape[1]
        signs = np.vstack([np.zeros(2 * m), np.eye(2 * m), -np.eye(2 * m)])[:, None]

        def with_slopes(mean: Array, std: Array) -> tuple[Array, Array, Array]:
            step = np.hstack([np.maximum(1e-4 * std, 1e-11 * np.abs(mean)), 1e-4 * std])  # p × 2M
            probes = (np.hstack([mean, std]) + signs * step).reshape(-1, 2 * m)
            values = formula(probes[:, :m], probes[:, m:]).reshape(-1, len(mean))
            slopes = (values[1 : 2 * m + 1] - values[2 * m + 1 :]).T / (2 * step)
            return values[0], slopes[:, :m], slopes[:, m:]

        return cls(lambda points: formula(*model.predict(points)), cls.of_slopes(model, with_slopes).with_gradients)

    def survey(self, points: Array) -> Array:
        """The values at any number of points."""
        return np.concatenate([self.values(points[i : i + _CHUNK]) for i in range(0, len(points), _CHUNK)])

    def maximize(self, candidates: Array, restarts: int, values: Array | None = None) -> tuple[Array, float]:
        """The best point (d) and value that L-BFGS-B reaches from the best `restarts` of p × d candidates.

        Pass their `values` where they are known already.
        """
        return Domain.box(candidates.shape[1]).maximize(self, candidates, restarts, values=values)


def believer_batch(model: Model, q: int, pick: Callable[[Model], Array]) -> Array:
    """q × d points, each picked under a model that believes its own mean at those before."""
    batch = [pick(model)]
    while len(batch) < q:
        model = model.believe(batch[-1][None])
        batch.append(pick(model))
    return np.array(batch)


class Criterion(ModelBased):
    """A strategy that maximises a score point by point. Write `formula`, or `score` for more control."""

    log_scale: ClassVar[bool] = False  # whether the score is the logarithm of the criterion
    requires: ClassVar[tuple[str, ...]] = ("hedgerow.numerics.search.lbfgs",)

    raw_samples: Count = Field(1024, description="Uniform points from which the starts are chosen")
    restarts: int = Field(10, ge=1, le=10_000, description="L-BFGS-B starts")

    def formula(self, model: Model, context: Context) -> Callable[[Array, Array], Array]:
        """A function from μ and σ (p × M each) to p scores. Take the data from `model.y`, which holds the batch."""
        raise NotImplementedError(f"{type(self).__name__} must define formula(model, context)")

    def score(self, model: Model, context: Context) -> Score:
        return Score.of_prediction(model, self.formula(model, context))

    def maximize(self, score: Score, context: Context) -> Array:
        """The best point (d) of a multi-start search."""
        d = context.n_variables
        point, value = score.maximize(context.rng.random((resolve_count(self.raw_samples, d), d)), self.restarts)
        if not np.isfinite(value):
            context.fallback("the criterion is nowhere finite: sampled uniformly")
        return point

    def batch(self, context: Context, pick: Callable[[Model], Array]) -> Array:
        """A Kriging Believer batch on this criterion's surrogate.

        A believed point leaves the mean as it was, so a greedy score may choose it again. That is a fallback.
        """

        def pick_unused(model: Model) -> Array:
            point, taken = pick(model), model.x[len(context.x) :]
            if (np.abs(taken - point).max(axis=1) < _APART).any():
                context.fallback("the criterion peaks at a point that is taken: sampled uniformly")
                return context.rng.random(context.n_variables)
            return point

        return believer_batch(context.surrogate(self.surrogate), context.q, pick_unused)

    def propose(self, context: Context) -> Array | Proposal:
        return self.batch(context, lambda model: self.maximize(self.score(model, context), context))
