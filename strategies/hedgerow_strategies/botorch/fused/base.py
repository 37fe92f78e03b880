"""What the fused classes share: one call for a value and its gradient, offered to autograd and to L-BFGS-B."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from botorch.utils.sampling import draw_sobol_normal_samples
from botorch.utils.transforms import t_batch_mode_transform
from torch import Tensor

from hedgerow import Array, Score, numerics

_POINTS_AT_ONCE = 1024  # so that their correlations stay in cache

Evaluation = tuple[Array, Callable[[], Array]]  # values, and a function that gives each one's gradient in its own input


class Differentiable(torch.autograd.Function):
    """`Differentiable.apply(evaluate, tensor)`, where each value depends only on its own slice of the tensor."""

    @staticmethod
    def forward(ctx: Any, evaluate: Callable[[Array], Evaluation], inputs: Tensor) -> Tensor:
        values, ctx.gradient = evaluate(inputs.detach().numpy())
        return torch.tensor(values)

    @staticmethod
    def backward(ctx: Any, d_values: Tensor) -> tuple[None, Tensor]:
        gradient = torch.tensor(ctx.gradient())
        return None, gradient * d_values[(..., *[None] * (gradient.ndim - d_values.ndim))]


def stands_for_gp(model: Any) -> bool:
    """Whether the BoTorch model stands for `gp`, as the fused classes need."""
    return getattr(model, "shortcut", None) is not None


class Fused:
    """Goes before a BoTorch acquisition class or its base, whose model stands for `gp`. Write `evaluate`."""

    model: Any
    X_pending: Tensor | None = None

    def evaluate(self, points: Array) -> Evaluation:
        """The b values of b × q × d points."""
        raise NotImplementedError

    @t_batch_mode_transform()
    def forward(self, X: Tensor) -> Tensor:
        pieces = X.flatten(end_dim=-3).split(max(1, _POINTS_AT_ONCE // X.shape[-2]))
        return torch.cat([Differentiable.apply(self.evaluate, piece) for piece in pieces]).view(X.shape[:-2])

    def set_X_pending(self, X_pending: Tensor | None = None, **unused: Any) -> None:
        self.X_pending = X_pending
        vars(self).pop("prepared", None)  # a cached property, for all that depends on the pending points

    @property
    def processes(self) -> list["numerics.GaussianProcess"]:
        return self.model.shortcut.processes

    @property
    def pending(self) -> Array:
        return self.processes[0].x[:0] if self.X_pending is None else self.X_pending.numpy()

    @property
    def as_score(self) -> Score:
        """Of one point at a time, for `Domain.maximize`."""

        def with_gradients(points: Array) -> tuple[Array, Array]:
            values, gradient = self.evaluate(points[:, None])
            return values, gradient()[:, 0]

        return Score(lambda points: self.evaluate(points[:, None])[0], with_gradients)

    @property
    def search_arguments(self) -> dict[str, Any]:
        """For `optimize_acqf`."""
        return {"gen_candidates": _ascend}


def _ascend(starts: Tensor, acquisition: Fused, options: dict[str, Any], **unit_cube: Any) -> tuple[Tensor, Tensor]:
    """The search of `gen_candidates_scipy`, without its trip through torch at every step."""

    def loss(points: Array, which: numerics.Indices) -> tuple[Array, Array]:
        values, gradient = acquisition.evaluate(points.reshape(-1, *starts.shape[1:]))
        return -values, -gradient().reshape(points.shape)

    points, losses = numerics.minimize_each(loss, starts.flatten(1).numpy(), max_iterations=options["maxiter"])
    return torch.tensor(points).view(starts.shape), torch.tensor(-losses)


def base_samples(sampler: Any, *shape: int) -> Array:
    """The S × shape standard normals that a SobolQMCNormalSampler gives to a posterior of that shape."""
    count, size = sampler.sample_shape.numel(), int(np.prod(shape))
    normals = draw_sobol_normal_samples(max(size, 1), count, dtype=torch.double, seed=sampler.seed)
    return normals[:, :size].numpy().reshape(count, *shape)


def only_point(points: Array) -> Array:
    """b × d from b × 1 × d."""
    if points.shape[1] != 1:
        raise ValueError("this acquisition function scores one point at a time; pass the others as pending")
    return points[:, 0]
