"""Pointwise criteria, and the Kriging Believer that makes batches of them."""

import copy
from collections.abc import Callable
from typing import ClassVar

import numpy as np
from pydantic import Field

from hedgerow.contracts.context import Context
from hedgerow.contracts.count import Count, resolve_count
from hedgerow.contracts.proposal import Proposal
from hedgerow.contracts.strategy import ModelBased
from hedgerow.contracts.surrogate import Model
from hedgerow.numerics.arrays import Array
from hedgerow.parts.feasibility import Feasibility
from hedgerow.parts.score import Score


def to_avoid(context: Context) -> Array:
    """The points that are not worth proposing: all that are taken or, with noise, the pending and failed ones."""
    return np.vstack([context.pending, context.failed]) if context.noisy else context.taken


def believer_batch(model: Model, q: int, pick: Callable[[Model], Array]) -> Array:
    """q × d points, each picked under a model that believes its own mean at those before."""
    batch = [pick(model)]
    while len(batch) < q:
        model = model.believe(batch[-1][None])
        batch.append(pick(model))
    return np.array(batch)


class Criterion(ModelBased):
    """A strategy that maximises a score point by point. Write `formula`, or `score` for more control.

    One on a log scale handles constraints on outcomes: it is weighted by the probability of feasibility.
    """

    version: ClassVar[int] = 2
    log_scale: ClassVar[bool] = False  # whether the score is the logarithm of the criterion
    requires: ClassVar[tuple[str, ...]] = ("hedgerow.numerics.minimize_each",)

    raw_samples: Count = Field(1024, description="Uniform points from which the starts are chosen")
    restarts: int = Field(10, ge=1, le=10_000, description="L-BFGS-B starts")

    def formula(self, model: Model, context: Context) -> Callable[[Array, Array], Array]:
        """A function from μ and σ (p × M each) to p scores. Take the data from `model.y`, which holds the batch."""
        raise NotImplementedError(f"{type(self).__name__} must define formula(model, context)")

    def score(self, model: Model, context: Context) -> Score:
        return Score.of_prediction(model, self.formula(model, context))

    def abilities(self) -> frozenset[str]:
        weighted = self.log_scale and type(self).propose is Criterion.propose
        return self.supports | {"constraints"} if weighted else self.supports

    def maximize(self, score: Score, context: Context, avoid: Array | None = None) -> Array:
        """The best point (d) of a multi-start search. By default it avoids the context's points, but not a batch's."""
        candidates = context.domain.sample(resolve_count(self.raw_samples, context.n_variables), context.rng)
        avoid = to_avoid(context) if avoid is None else avoid
        point, value = context.domain.maximize(score, candidates, self.restarts, avoid)
        if not np.isfinite(value):
            context.fallback("the criterion is nowhere finite: sampled uniformly")
        elif len(legal := avoid[context.domain.contains(avoid)]) and score.survey(legal).max() > value:
            context.fallback("the criterion peaks at a point that is taken: took the best new one")
        return point

    def batch(self, context: Context, pick: Callable[[Model], Array]) -> Array:
        """A Kriging Believer batch on this criterion's surrogate, for a `pick` that does not look at what is taken.

        A believed point leaves the mean as it was, so a greedy pick may choose it again. That is a fallback.
        """
        domain, avoid = context.domain, to_avoid(context)

        def pick_new(model: Model) -> Array:
            nonlocal avoid
            point = domain.project(pick(model)[None])
            if not domain.is_new(point, avoid)[0]:
                context.fallback("the criterion peaks at a point that is taken: sampled uniformly")
                point = np.vstack([domain.sample_new(1, avoid, context.rng), point])
            avoid = np.vstack([avoid, point[0]])
            return point[0]

        return believer_batch(context.surrogate(self.surrogate), context.q, pick_new)

    def propose(self, context: Context) -> Array | Proposal:
        avoid, feasibility = to_avoid(context), Feasibility.of(context, self.surrogate)

        def pick(model: Model) -> Array:
            nonlocal avoid, feasibility
            point = self.maximize(self._feasible_score(model, feasibility, context), context, avoid)
            avoid, feasibility = np.vstack([avoid, point]), feasibility.believe(point[None])
            return point

        return believer_batch(context.surrogate(self.surrogate), context.q, pick)

    def _feasible_score(self, model: Model, feasibility: Feasibility, context: Context) -> Score:
        """Until some point is feasible there is nothing to improve on, and feasibility alone is sought."""
        feasible = feasibility.holds(model.x)
        if not feasible.any():
            return feasibility.log_probability()
        if not feasible.all():  # the same posterior, in whose data no infeasible point passes for the best
            model, y = copy.copy(model), model.y
            model.y = np.where(feasible[:, None], y, y.max(axis=0))
        return feasibility.weigh(self.score(model, context))
