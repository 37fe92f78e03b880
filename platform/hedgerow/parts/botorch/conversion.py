"""A fitted model in the form that BoTorch's acquisition functions take.

That of `gp` is a real SingleTaskGP per objective at the same hyperparameters, so fantasies, conditioning and
sample paths all work. Only the plain posterior, which optimisers call thousands of times, takes a shorter way.
"""

from functools import cached_property
from typing import Any

import numpy as np
import torch
from botorch.models import ModelListGP, SingleTaskGP
from botorch.posteriors import GPyTorchPosterior
from gpytorch.constraints import Positive
from gpytorch.distributions import MultitaskMultivariateNormal, MultivariateNormal
from gpytorch.kernels import MaternKernel, RBFKernel, ScaleKernel
from gpytorch.likelihoods import GaussianLikelihood
from linear_operator.operators import BlockDiagLinearOperator, DenseLinearOperator
from torch import Tensor

from hedgerow.contracts.surrogate import Model
from hedgerow.errors import InputError
from hedgerow.numerics.arrays import Array
from hedgerow.numerics.gp.process import GaussianProcess
from hedgerow.parts.botorch.model import BotorchModel, OneHot, quietly
from hedgerow.parts.surrogates.gp import GpModel


def as_botorch(model: Model) -> Any:
    """A BoTorch model of −y on the unit cube: a ModelListGP, or a lone GP for one objective.

    The BoTorch form of `gp` carries `shortcut.processes`, the same posterior on NumPy.
    """
    model = model.plain()
    if isinstance(model, BotorchModel):
        return model.maximizing
    if not isinstance(model, GpModel):
        raise InputError(f"BoTorch cannot use a {type(model).__name__}; choose the surrogate `gp` or `botorch`")
    processes = [process.rescaled(0, -1) for process in model.processes]
    with quietly():
        gps = [_single_task(process) for process in processes]
    converted = _Gps(*gps) if len(gps) > 1 else gps[0]
    converted.shortcut = _Shortcut(processes)
    return converted.eval()


def _single_task(process: GaussianProcess) -> Any:
    fitted, plain = process.hyperparameters, Positive(transform=None)
    encoding = _encoding(process)
    lengthscales = _lengthscales(process, encoding)
    shape = (MaternKernel if fitted.matern else RBFKernel)(ard_num_dims=len(lengthscales), lengthscale_constraint=plain)
    gp = _Gp(
        torch.tensor(process.x),
        torch.tensor(process.y[:, None]),
        likelihood=GaussianLikelihood(noise_constraint=plain),
        covar_module=ScaleKernel(shape, outputscale_constraint=plain),
        input_transform=encoding,
    ).requires_grad_(False)
    centre, scale = gp.outcome_transform.means.item(), gp.outcome_transform.stdvs.item()
    shape.raw_lengthscale.copy_(torch.tensor(lengthscales))
    gp.covar_module.raw_outputscale.fill_(fitted.variance / scale**2)
    gp.likelihood.noise_covar.raw_noise.fill_(fitted.noise / scale**2)
    gp.mean_module.raw_constant.fill_((fitted.constant - centre) / scale)
    gp.shortcut = _Shortcut([process])
    return gp


def _encoding(process: GaussianProcess) -> OneHot | None:
    return OneHot(process.kernel.categories) if len(process.kernel.categories.columns) else None


def _lengthscales(process: GaussianProcess, encoding: OneHot | None) -> Array:
    """A variable's choices share its lengthscale."""
    return process.hyperparameters.lengthscales[slice(None) if encoding is None else encoding.variables.numpy()]


class _Shortcut:
    """The posterior of M processes, in a few batched tensor operations."""

    def __init__(self, processes: list[GaussianProcess]) -> None:
        self.processes, self._encoding = processes, _encoding(processes[0])

    def __deepcopy__(self, memo: Any) -> None:
        """BoTorch copies a model in order to change it, so a copy must take GPyTorch's way."""

    @cached_property
    def _tensors(self) -> list[Tensor]:
        """Stacked by objective: 1/ℓ (1 × d), Z/ℓ (m × d), α (m × 1), Wᵀ (m × m), and three numbers (1 × 1 each).

        This is `Posterior` again, since torch must differentiate it. A smaller basis is filled up with zeros.
        """
        rows, size = [], max(len(process.kernel.basis) for process in self.processes)
        for process in self.processes:
            fitted, posterior = process.hyperparameters, process.posterior
            rates, spare = 1 / _lengthscales(process, self._encoding)[None], (0, size - len(posterior.weights))
            numbers = np.reshape([fitted.variance, fitted.noise, fitted.constant], (3, 1, 1))
            scaled = np.pad(self._centred(torch.tensor(process.kernel.basis)).numpy() * rates, [spare, (0, 0)])
            rows.append(
                [
                    rates,
                    scaled,
                    np.pad(posterior.weights, spare)[:, None],
                    np.pad(posterior.whitener.T, spare),
                    *numbers,
                ]
            )
        return [torch.tensor(np.array(column)) for column in zip(*rows)]

    def _centred(self, points: Tensor) -> Tensor:
        return (points if self._encoding is None else self._encoding.transform(points)) - 0.5

    def _correlation(self, a: Tensor, b: Tensor) -> Tensor:
        squared = a.square().sum(-1, keepdim=True) + b.square().sum(-1).unsqueeze(-2) - 2 * a @ b.mT
        if not self.processes[0].hyperparameters.matern:
            return torch.exp(-0.5 * squared)
        r = (5 * squared).clamp_min(1e-30).sqrt()
        return (1 + r + r.square() / 3) * torch.exp(-r)

    def __call__(self, points: Tensor, noisy: bool) -> Any:
        """The joint posterior of each set of q points in … × q × d."""
        rates, inputs, alpha, whitener, variance, noise, constant = self._tensors
        (*batch, q, d), objectives = points.shape, len(rates)
        scaled = self._centred(points.reshape(-1, d)) * rates  # M × bq × d
        cross = self._correlation(scaled, inputs)
        mean = (constant + cross @ alpha).view(objectives, *batch, q).movedim(0, -1)
        scaled, whitened = (each.unflatten(1, (-1, q)).transpose(0, 1) for each in (scaled, cross @ whitener))
        covariance = variance * (self._correlation(scaled, scaled) - whitened @ whitened.mT)  # b × M × q × q
        if noisy:
            covariance = covariance + noise * torch.eye(q)
        blocks = DenseLinearOperator(covariance.reshape(*batch, objectives, q, q))
        if objectives == 1:
            return GPyTorchPosterior(MultivariateNormal(mean[..., 0], blocks.squeeze(-3)))
        return GPyTorchPosterior(MultitaskMultivariateNormal(mean, BlockDiagLinearOperator(blocks), interleaved=False))


class _WithShortcut:
    shortcut: _Shortcut | None = None

    def posterior(
        self, X: Tensor, output_indices: Any = None, observation_noise: Any = False, posterior_transform: Any = None
    ) -> Any:
        if self.shortcut is None or output_indices is not None or torch.is_tensor(observation_noise) or not X.numel():
            return super().posterior(X, output_indices, observation_noise, posterior_transform)  # type: ignore[misc]
        posterior = self.shortcut(X, bool(observation_noise))
        return posterior if posterior_transform is None else posterior_transform(posterior=posterior, X=X)


class _Gp(_WithShortcut, SingleTaskGP):
    def get_fantasy_model(self, *args: Any, **kwargs: Any) -> Any:
        """GPyTorch conditions by updating the caches of its own posterior, which the shortcut never fills."""
        if self.prediction_strategy is None:
            SingleTaskGP.posterior(self, self.train_inputs[0][..., :1, :])
        return super().get_fantasy_model(*args, **kwargs)


class _Gps(_WithShortcut, ModelListGP):
    pass
