"""MOBO-OSD (arXiv 2510.20872): a subproblem along each of many parallel lines, then candidates around the solutions."""

import math
from functools import partial

import numpy as np
from pydantic import Field

from hedgerow import Array, Context, Domain, Model, ModelBased, Proposal, Setting, numerics
from hedgerow_strategies.shared.directions import riesz_weights
from hedgerow_strategies.shared.scaled import Scaled, observed_range

_PIECE = 200  # the most SLSQP starts in one task; smaller pieces waste time on tasks and on calls of the model


class MoboOsd(ModelBased):
    """Multi-objective Bayesian optimisation along orthogonal search directions, with Pareto front estimation."""

    version = 2
    requires = (
        "hedgerow.numerics.minimize_each_constrained",
        "hedgerow.numerics.minimize_each",
        "hedgerow.numerics.Region",
        "hedgerow.numerics.nondominated",
        "hedgerow_strategies.osd.front_estimation",
        "hedgerow_strategies.shared.selection",
        "hedgerow_strategies.osd.subproblem",
    )

    directions: int = Field(20, ge=2, le=2000, description="Search directions, each with its own subproblem")
    front_samples: int = Field(
        100, ge=0, le=100_000, description="Candidates around each solution (our choice); 0 turns front estimation off"
    )
    confidence: float = Field(1.96, gt=0, description="The confidence region's half-width in σ (our choice)")
    starts: int = Field(4, ge=1, le=100, description="SLSQP starts per direction, one an observation (our choice)")
    iterations: int = Field(30, ge=1, le=10_000, description="SLSQP iterations per start (our choice)")

    def decline(self, setting: Setting) -> str | None:
        d, m = setting.n_variables, setting.n_objectives
        if not 2 <= m <= numerics.MAX_EXACT_OBJECTIVES:
            return f"it needs 2 to {numerics.MAX_EXACT_OBJECTIVES} objectives, for exact hypervolume selection"
        workspaces = 9 * d * d * min(_PIECE, self.directions * self.starts)
        candidates = 4 * (d + m) * self.directions * self.front_samples
        if 8 * (workspaces + candidates) > 2e9:
            return "its SLSQP workspaces and candidates would take more than 2 GB"
        return None

    def propose(self, context: Context) -> Proposal:
        from hedgerow_strategies.osd.subproblem import nearest_observations
        from hedgerow_strategies.shared.selection import diverse_batch

        unit = observed_range(context.ordinary_y)
        model = Scaled(context.surrogate(self.surrogate), context.y.min(axis=0), unit)
        anchors = riesz_weights(self.directions, context.n_objectives)
        starts = context.domain.sample(self.directions * self.starts, context.rng).reshape(
            self.directions, self.starts, -1
        )
        starts[:, 0] = context.x[nearest_observations(model.convert(context.y), anchors)].clip(0, 1)
        count = 2 * math.ceil(self.directions / (2 * (_PIECE // self.starts)))  # even, to keep two cores busy
        shares = [np.arange(first, self.directions, count) for first in range(min(count, self.directions))]
        pieces = [(anchors[share], starts[share], int(context.rng.integers(2**63))) for share in shares]
        candidates, means = map(
            np.concatenate, zip(*context.map(partial(self._candidates, model, context.domain), pieces))
        )
        labels = np.concatenate(shares).repeat(1 + self.front_samples)
        return diverse_batch(context, model, candidates, means, labels, partial(_most_uncertain, model))

    def _candidates(self, model: Model, domain: Domain, piece: tuple[Array, Array, int]) -> tuple[Array, Array]:
        """The legal candidates of some directions, and their means."""
        from hedgerow_strategies.osd.front_estimation import patches
        from hedgerow_strategies.osd.subproblem import solve

        anchors, starts, seed = piece
        solutions = solve(model, anchors, starts, self.confidence, self.iterations)
        candidates = np.concatenate(patches(model, solutions, self.front_samples, np.random.default_rng(seed)))
        candidates = domain.project(candidates)
        return candidates, model.mean(candidates)


def _most_uncertain(model: Model, candidates: Array, batch: Array) -> int:
    believer = model.believe(batch) if len(batch) else model
    return int(believer.predict(candidates)[1].sum(axis=1).argmax())
