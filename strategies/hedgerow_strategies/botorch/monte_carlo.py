"""BoTorch's Monte Carlo improvement baselines, on a log scale (Ament et al., 2023)."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from pydantic import Field

from hedgerow import Array, BotorchStrategy, Context, Gp, Setting, numerics

_MOST_STOCK_OBJECTIVES = 4  # beyond, BoTorch's own boxes and their autograd graph outgrow 2 GB
_MOST_STOCK_BATCH = 6  # its qLogEHVI sums over all subsets of the batch


class MultiObjective(BotorchStrategy):
    """With `gp` a subclass runs the fused form of its BoTorch class, and with any other surrogate the class itself."""

    version = 2
    in_standard_units = True

    def decline(self, setting: Setting) -> str | None:
        return "needs at least two objectives" if setting.n_objectives < 2 else super().decline(setting)


class OnBoxes(MultiObjective):
    """A method that splits the objective space into boxes."""

    def decline(self, setting: Setting) -> str | None:
        most = numerics.MAX_EXACT_OBJECTIVES if isinstance(self.surrogate, Gp) else _MOST_STOCK_OBJECTIVES
        if setting.n_objectives > most:
            return f"its exact boxes fit in memory for at most {most} objectives with this surrogate"
        return super().decline(setting)


class _Sampled(BotorchStrategy):
    requires = (*BotorchStrategy.requires, "hedgerow_strategies.botorch.fused.improvement", "hedgerow.numerics.Region")

    samples: int = Field(128, ge=1, le=4096, description="Quasi-Monte Carlo samples of the posterior")

    def sampler(self) -> Any:
        import torch
        from botorch.sampling import SobolQMCNormalSampler

        return SobolQMCNormalSampler(torch.Size([self.samples]))


def _baseline(context: Context) -> Array:
    """The observed inputs, sorted, so that their order does not decide which gets which samples."""
    return np.unique(context.x, axis=0)


def stock_arguments(model: Any, n_objectives: int) -> dict[str, Any]:
    """Tells BoTorch's own classes that the outputs after the objectives are the slacks of constraints."""
    from botorch.acquisition.multi_objective import IdentityMCMultiOutputObjective

    constraints = [lambda samples, k=k: -samples[..., k] for k in range(n_objectives, model.num_outputs)]
    objective = IdentityMCMultiOutputObjective(list(range(n_objectives)))
    return {"objective": objective, "constraints": constraints or None}


class QLogNParego(_Sampled, MultiObjective):
    """Noisy expected improvement of a Chebyshev scalarisation, with new random weights for each point
    (Daulton et al., 2020)."""

    supports = frozenset({"constraints"})

    def acquisition(self, model: Any, context: Context) -> Any:
        return next(self.acquisitions(model, context))

    def acquisitions(self, model: Any, context: Context) -> Iterator[Any]:
        import torch
        from botorch.acquisition.multi_objective.parego import qLogNParEGO

        from hedgerow_strategies.botorch.fused import base, improvement

        x, sampler, m = _baseline(context), self.sampler(), context.n_objectives
        while not base.stands_for_gp(model):
            yield qLogNParEGO(model, torch.tensor(x), sampler=sampler, prune_baseline=True, **stock_arguments(model, m))
        draws = improvement.pruning_draws(model, x, context.rng)
        while True:
            yield improvement.Parego(model, m, x, sampler, draws)


class QLogNehvi(_Sampled, OnBoxes):
    """Expected hypervolume improvement over posterior samples of the front (Daulton et al., 2021)."""

    supports = frozenset({"constraints"})

    def acquisition(self, model: Any, context: Context) -> Any:
        import torch
        from botorch.acquisition.multi_objective import qLogNoisyExpectedHypervolumeImprovement

        from hedgerow_strategies.botorch.fused import base, improvement

        x, reference = _baseline(context), -context.reference_or_inferred()
        if base.stands_for_gp(model):
            draws = improvement.pruning_draws(model, x, context.rng)
            return improvement.Nehvi(model, reference, x, self.sampler(), draws, context.fallback)
        options = stock_arguments(model, context.n_objectives) | {"sampler": self.sampler(), "prune_baseline": True}
        return qLogNoisyExpectedHypervolumeImprovement(model, reference.tolist(), torch.tensor(x), **options)


class QLogEhvi(_Sampled, OnBoxes):
    """Expected hypervolume improvement over the front of the posterior means at the observed inputs
    (Daulton et al., 2020)."""

    def decline(self, setting: Setting) -> str | None:
        if not isinstance(self.surrogate, Gp) and setting.batch_size > _MOST_STOCK_BATCH:
            return f"its cost doubles with each point, so batches stop at {_MOST_STOCK_BATCH} with this surrogate"
        return super().decline(setting)

    def acquisition(self, model: Any, context: Context) -> Any:
        import torch
        from botorch.acquisition.multi_objective import qLogExpectedHypervolumeImprovement
        from botorch.utils.multi_objective.box_decompositions import FastNondominatedPartitioning

        from hedgerow_strategies.botorch.fused import base, improvement

        reference = -context.reference_or_inferred()
        means = model.posterior(torch.tensor(_baseline(context)[:, None])).mean[:, 0].detach()
        if base.stands_for_gp(model):
            return improvement.Ehvi(model, reference, means.numpy(), self.sampler(), context.fallback)
        boxes = FastNondominatedPartitioning(torch.tensor(reference), means)
        return qLogExpectedHypervolumeImprovement(model, reference.tolist(), boxes, self.sampler())
