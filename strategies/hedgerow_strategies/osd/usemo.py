"""USeMO (Belakaria et al., AAAI 2020): the most uncertain points on the front of the acquisitions."""

from functools import partial
from typing import Literal, cast

import numpy as np
from pydantic import Field

from hedgerow import Array, Context, Model, ModelBased, Search, Setting, numerics


class Usemo(ModelBased):
    """Uncertainty-aware search: NSGA-II on one acquisition per objective, then the largest confidence boxes."""

    version = 2
    requires = ("hedgerow.numerics.log_expected_improvement",)

    search: Search = Field(cast(Search, "nsga2"), description="Finds the front; 25 generations of 100 by default")
    acquisition: Literal["ei", "lcb"] = Field("ei", description="Expected improvement, or the bound μ − √β σ")
    beta: float = Field(2.0, ge=0, description="The bound's weight of exploration (our choice)")

    def decline(self, setting: Setting) -> str | None:
        return "it needs at least two objectives" if setting.n_objectives < 2 else None

    def propose(self, context: Context) -> Array:
        model = context.surrogate(self.surrogate)
        objective = partial(self._losses, model, model.y.min(axis=0))
        candidates = self.search.minimize(objective, context, numerics.Evolution(generations=25), avoid=context.taken).x
        if not len(candidates):
            return context.fill(candidates)
        log_volumes = np.log(model.predict(candidates)[1]).sum(axis=1)
        candidates = candidates[np.argsort(-log_volumes, kind="stable")]
        return context.fill(candidates[context.domain.is_first(candidates)][: context.q])

    def _losses(self, model: Model, best: Array, points: Array) -> Array:
        """Logarithms have the same Pareto set as the improvements, and never underflow."""
        mean, std = model.predict(points)
        if self.acquisition == "lcb":
            return mean - self.beta**0.5 * std
        return -numerics.log_expected_improvement(mean, std, best)
