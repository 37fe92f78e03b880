"""Predictive-gradient catalysts (Rahat et al., arXiv 2606.06984): any criterion, drawn towards stationary points.

The paper merges the two aims by an augmented Tchebycheff function. Its normalisation, constants and search are ours.
"""

from dataclasses import dataclass
from functools import partial
from typing import Literal, cast

import numpy as np
from pydantic import Field

from hedgerow import Array, Context, Criterion, Model, Score, Setting, Strategy, numerics, resolve_count
from hedgerow_strategies.catalysts.scalarization import scheduled_weights
from hedgerow_strategies.catalysts.stationarity import Stationarity
from hedgerow_strategies.shared.scaled import observed_range

_FLAT = 1e-12  # shorter gradients of the normalised objectives are rounding errors
_DAMPING = 0.1  # SLSQP's first step is as long as the gradient, and at full length it jumps over narrow optima


class Catalyst(Strategy):
    """A criterion, traded against the distance of the surrogate's mean from Pareto stationarity."""

    requires = ("hedgerow.numerics.sobol", "hedgerow.numerics.minimize_each_constrained")

    criterion: Criterion = Field(cast(Criterion, "ehvi"), description="Its surrogate and search settings are used")
    weights: Literal["mgda", "predefined"] = Field(
        "mgda", description="Combine gradients by the weights that are best at each point, or by one of a coarse set"
    )
    balance: float = Field(0.5, ge=0, le=1, description="The criterion's share; stationarity has the rest (our choice)")
    augmentation: float = Field(0.05, ge=0, le=1, description="The weight of the sum beside the maximum (our choice)")

    def decline(self, setting: Setting) -> str | None:
        if type(self.criterion).propose is not Criterion.propose:
            return f"a catalyst uses its criterion's score alone, but {self.criterion.name} has a `propose` of its own"
        return self.criterion.decline(setting)

    def propose(self, context: Context) -> Array:
        return self.criterion.batch(context, partial(self._pick, context=context))

    def _pick(self, model: Model, context: Context) -> Array:
        """One pool of points fixes the scales of both aims, and supplies the starts of both searches."""
        d, domain, criterion = context.n_variables, context.domain, self.criterion
        score = criterion.score(model, context)
        pool = domain.project(
            np.vstack([numerics.sobol(resolve_count(criterion.raw_samples, d), d, context.rng), context.x])
        )
        scores = score.survey(pool)
        peak, top = domain.maximize(score, pool, criterion.restarts, values=scores)
        if not np.isfinite(top):
            context.fallback("the criterion is nowhere finite: sampled uniformly")
            return domain.sample(1, context.rng)[0]
        pool, scores = np.vstack([pool, peak]), np.append(scores, top)
        weights = scheduled_weights(model, context) if self.weights == "predefined" else None
        stationarity = Stationarity(model, observed_range(model.y), weights)
        lengths = stationarity.values(pool)
        shortfall = Shortfall(score, top, criterion.log_scale)
        shortfalls = shortfall.of_scores(scores)
        spans = shortfalls[np.isfinite(shortfalls)].max() or 1.0, max(lengths.max(), _FLAT)
        factors = np.array([self.balance, 1 - self.balance]) / spans
        compromise = Compromise(shortfall, stationarity, factors, self.augmentation)
        losses = compromise.merge(np.column_stack([shortfalls, lengths]) * factors)
        return compromise.minimize(pool[np.argsort(losses, kind="stable")[: criterion.restarts]])


@dataclass(frozen=True)
class Shortfall:
    """α_max − α. A score that is log α gives it in units of α_max, which may itself underflow."""

    score: Score
    top: float  # the score at α_max
    log_scale: bool

    def of_scores(self, scores: Array) -> Array:
        return -np.expm1(np.minimum(scores - self.top, 100)) if self.log_scale else self.top - scores

    def with_gradients(self, points: Array) -> tuple[Array, Array]:
        scores, gradients = self.score.with_gradients(points)
        values = self.of_scores(scores)
        return values, gradients * (values[:, None] - 1 if self.log_scale else -1)


@dataclass(frozen=True)
class Compromise:
    """max(a, b) + ρ(a + b), where a is the criterion's shortfall and b the stationarity term, each times its factor."""

    shortfall: Shortfall
    stationarity: Stationarity
    factors: Array  # 2
    augmentation: float  # ρ

    def merge(self, terms: Array) -> Array:
        """p × 2 terms → p losses."""
        return terms.max(axis=1) + self.augmentation * terms.sum(axis=1)

    def terms(self, points: Array) -> tuple[Array, Array]:
        """a and b (p × 2), and their gradients (p × 2 × d)."""
        (a, d_a), (b, d_b) = self.shortfall.with_gradients(points), self.stationarity.with_gradients(points)
        return np.array([a, b]).T * self.factors, np.array([d_a, d_b]).swapaxes(0, 1) * self.factors[:, None]

    def minimize(self, starts: Array) -> Array:
        """The best point (d) met on the way from k × d starts.

        The optimum usually lies on the crease a = b, where L-BFGS-B crawls. So SLSQP solves the same problem without
        it: minimise t + ρ(a + b) over x and t, subject to t − a ≥ 0 and t − b ≥ 0.
        """
        mix = np.array([[self.augmentation] * 2, [-1, 0], [0, -1]])  # what a and b add to those three rows
        met_points, met_terms = [], []

        def rows(lifted: Array, which: numerics.Indices) -> tuple[Array, Array]:
            points, ceiling = lifted[:, :-1].clip(0, 1), lifted[:, -1:]
            terms, gradients = self.terms(points)
            met_points.append(points)
            met_terms.append(terms)
            slopes = np.concatenate([mix @ gradients, np.ones((len(points), 3, 1))], axis=2)
            return _DAMPING * (ceiling + terms @ mix.T), _DAMPING * slopes

        ceilings = np.nan_to_num(self.terms(starts)[0].max(axis=1), nan=1)
        numerics.minimize_each_constrained(rows, np.column_stack([starts, ceilings]), tolerance=_DAMPING * 1e-5)
        return np.vstack(met_points)[np.fmin(self.merge(np.vstack(met_terms)), np.inf).argmin()]
