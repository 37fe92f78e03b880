"""BoTorch's multi-objective baselines that value what an observation would teach."""

from typing import Any

import numpy as np
from pydantic import Field

from hedgerow import BotorchStrategy, Context, Gp, Setting, inferred_reference
from hedgerow_strategies.botorch.monte_carlo import OnBoxes


class QHvkg(OnBoxes):
    """Hypervolume knowledge gradient (Daulton et al., 2023), with the settings of the qHAX paper."""

    requires = (*BotorchStrategy.requires, "hedgerow_strategies.botorch.fused.knowledge")

    restarts: int = Field(1, ge=1, le=100, description="L-BFGS-B starts")
    fantasies: int = Field(10, ge=1, le=64, description="Imagined outcomes of the batch")
    pareto_points: int = Field(10, ge=1, le=12, description="Points that stand for the front in each fantasy")

    def decline(self, setting: Setting) -> str | None:
        if not isinstance(self.surrogate, Gp) and min(self.restarts, self.batch_limit) > 1:
            return "BoTorch's own class mixes up the points of several starts: set `restarts` or `batch_limit` to 1"
        return super().decline(setting)

    def acquisition(self, model: Any, context: Context) -> Any:
        import torch

        from hedgerow_strategies.botorch.fused import base, knowledge

        reference = context.reference_or_inferred()
        if not (context.y < reference).all(axis=1).any():  # the value would be zero almost everywhere
            context.fallback("no observation beats the reference point: moved it beyond them")
            reference = np.maximum(reference, inferred_reference(context.ordinary_y))
        kind = knowledge.Hvkg if base.stands_for_gp(model) else knowledge.qHypervolumeKnowledgeGradient
        return kind(model, torch.tensor(-reference), self.fantasies, self.pareto_points)


class QMojes(OnBoxes):
    """The lower bound of joint entropy search for the Pareto set and front (Tu et al., 2022)."""

    requires = (
        *BotorchStrategy.requires,
        "hedgerow_strategies.botorch.fused.entropy",
        "hedgerow_strategies.botorch.fused.optima",
        "hedgerow.numerics.nsga2",
        "hedgerow.numerics.Paths",
        "hedgerow.numerics.Region",
    )

    fronts: int = Field(8, ge=1, le=64, description="Pareto fronts sampled from the posterior (our choice)")
    pareto_points: int = Field(8, ge=1, le=32, description="Points kept of each front (our choice)")

    def acquisition(self, model: Any, context: Context) -> Any:
        from botorch.acquisition.multi_objective.utils import compute_sample_box_decomposition

        from hedgerow_strategies.botorch.fused import base, entropy, optima

        sets, fronts = optima.sample_fronts(model, context, self.fronts, self.pareto_points)
        kind = entropy.Mojes if base.stands_for_gp(model) else entropy.StableMojes
        return kind(model, sets, fronts, compute_sample_box_decomposition(fronts))
