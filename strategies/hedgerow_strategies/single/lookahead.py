"""BoTorch's single-objective baselines that value what an observation would teach, with the MOEE paper's settings."""

from typing import Any

from pydantic import Field

from hedgerow import BotorchStrategy, Context, Setting


class _SingleObjective(BotorchStrategy):
    version = 2
    in_standard_units = True

    def decline(self, setting: Setting) -> str | None:
        return "handles one objective only" if setting.n_objectives > 1 else super().decline(setting)


class Kg(_SingleObjective):
    """The one-shot knowledge gradient (Balandat et al., 2020)."""

    requires = (*BotorchStrategy.requires, "hedgerow_strategies.botorch.fused.knowledge")

    fantasies: int = Field(128, ge=2, le=512, description="Imagined outcomes of the batch")

    def acquisition(self, model: Any, context: Context) -> Any:
        from hedgerow_strategies.botorch.fused import base, knowledge

        return (knowledge.Kg if base.stands_for_gp(model) else knowledge.qKnowledgeGradient)(model, self.fantasies)


class Jes(_SingleObjective):
    """The lower bound of joint entropy search for the optimum and its value (Hvarfner et al., 2022)."""

    requires = (
        *BotorchStrategy.requires,
        "hedgerow_strategies.botorch.fused.entropy",
        "hedgerow_strategies.botorch.fused.optima",
        "hedgerow.numerics.Paths",
    )

    optima: int = Field(100, ge=1, le=1000, description="Optima sampled from the posterior")

    def acquisition(self, model: Any, context: Context) -> Any:
        import torch
        from botorch.acquisition.utils import get_optimal_samples

        from hedgerow_strategies.botorch.fused import base, entropy, optima

        if base.stands_for_gp(model):
            return entropy.Jes(model, *optima.sample_optima(model, context, self.optima))
        cube = torch.tensor([[0.0], [1.0]], dtype=torch.double).expand(2, context.n_variables)
        return entropy.qJointEntropySearch(model, *get_optimal_samples(model, cube, self.optima))
