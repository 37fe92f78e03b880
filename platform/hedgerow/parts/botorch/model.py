"""A BoTorch model behind the `Model` interface. BoTorch maximises, so values change sign on the way in and out."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import botorch.models
import numpy as np
import torch
from botorch.exceptions import BotorchWarning
from botorch.fit import fit_gpytorch_mll
from botorch.models import ModelListGP, SingleTaskGP
from botorch.models.deterministic import MatheronPathModel
from botorch.models.transforms.input import InputTransform
from gpytorch.likelihoods import FixedNoiseGaussianLikelihood
from gpytorch.mlls import ExactMarginalLogLikelihood, SumMarginalLogLikelihood
from gpytorch.models import ExactGP
from torch import Tensor

from hedgerow.contracts.surrogate import Model, SamplePaths
from hedgerow.errors import InputError
from hedgerow.numerics.arrays import Array, Indices
from hedgerow.numerics.gp.categories import Categories

_CHUNK = 256  # points per posterior, whose cost may grow with their square


@contextmanager
def quietly() -> Iterator[list[warnings.WarningMessage]]:
    """Collect warnings, and pass on only those that are not about numerics.

    BoTorch retries when it sees certain warnings, so results would otherwise depend on the caller's filters.
    """
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        yield caught
    for each in caught:
        if not issubclass(each.category, BotorchWarning | RuntimeWarning):
            warnings.warn_explicit(each.message, each.category, each.filename, each.lineno)


class OneHot(InputTransform):
    """Gives each choice a column of its own, so that any two lie equally far apart. Twice is the same as once."""

    transform_on_train = transform_on_eval = transform_on_fantasize = True

    def __init__(self, categories: Categories) -> None:
        super().__init__()
        variables, levels, self._height = categories.spread_out()
        self._n_variables, self.variables = len(categories.choices), torch.tensor(variables)
        self._levels, self._counts = torch.tensor(levels), torch.tensor(categories.choices[variables])

    def transform(self, X: Tensor) -> Tensor:
        if X.shape[-1] != self._n_variables:  # joint entropy search passes inputs that it has transformed itself
            return X
        wide = X[..., self.variables]
        taken = torch.minimum((wide * self._counts).floor().clamp_min(0), self._counts - 1) == self._levels
        return torch.where(self._counts > 0, self._height * taken.to(X), wide)


def independent_gps(x: Tensor, gains: Tensor, choices: Indices | None = None) -> Any:
    """BoTorch's default model. Its single-objective acquisition functions want a lone GP rather than a list."""
    encoding = None if choices is None else OneHot(Categories(choices, x.shape[1]))
    gps = [SingleTaskGP(x, column, input_transform=encoding) for column in gains.split(1, dim=1)]
    for gp in gps if encoding else []:
        gp.covar_module.active_dims = torch.arange(gp.covar_module.ard_num_dims)  # or paths miss the added columns
    return ModelListGP(*gps) if len(gps) > 1 else gps[0]


class BotorchModel(Model):
    """`maximizing` models −y."""

    def __init__(self, maximizing: Any, x: Array, y: Array) -> None:
        self.maximizing, self.x, self.y = maximizing, x, y

    @classmethod
    def fit(cls, build: Callable[[Tensor, Tensor], Any], x: Array, y: Array, train: bool) -> "BotorchModel":
        with quietly():
            model = build(torch.tensor(x), torch.tensor(-y))
            if not isinstance(model, botorch.models.model.Model):
                raise InputError(f"the surrogate's `model` must return a BoTorch model, not {type(model).__name__}")
            if model.num_outputs != y.shape[1]:
                raise InputError(f"the surrogate's model has {model.num_outputs} outputs for {y.shape[1]} objectives")
            if train:
                fit_gpytorch_mll(_marginal_likelihood(model))
        return cls(model.eval(), x, y)

    def predict(self, points: Array) -> tuple[Array, Array]:
        with quietly(), torch.no_grad():
            mean, variance = self._moments(torch.tensor(points))
        return mean.numpy(), variance.sqrt().numpy()

    def gradients(self, points: Array) -> tuple[Array, Array, Array, Array]:
        inputs = torch.tensor(points, requires_grad=True)
        with quietly(), torch.enable_grad():
            mean, variance = self._moments(inputs)
            both = torch.cat([mean, variance.sqrt()], dim=1)
            slopes = [torch.autograd.grad(total, inputs, retain_graph=True)[0] for total in both.sum(dim=0)]
        mean, std = np.hsplit(both.detach().numpy(), 2)
        d_mean, d_std = np.hsplit(np.stack(slopes, axis=1), 2)
        return mean, std, d_mean, d_std

    def believe(self, points: Array) -> "BotorchModel":
        mean = self.mean(points)
        with quietly(), torch.no_grad():
            believing = _conditioned(self.maximizing, torch.tensor(points), torch.tensor(-mean))
        return BotorchModel(believing, np.vstack([self.x, points]), np.vstack([self.y, mean]))

    def paths(self, count: int, rng: np.random.Generator) -> SamplePaths:
        """BoTorch draws them for GPyTorch models with RBF and Matérn kernels."""
        with quietly(), torch.no_grad():
            drawn = MatheronPathModel(self.maximizing, torch.Size([count]), seed=int(rng.integers(2**63)))

        def values(points: Array) -> Array:
            with quietly(), torch.no_grad():
                return -drawn(torch.tensor(points)).reshape(count, len(points), self.y.shape[1]).numpy()

        def with_gradients(points: Array) -> tuple[Array, Array]:
            inputs = torch.tensor(points).repeat(count, 1, 1).requires_grad_()  # a copy for each path
            with quietly(), torch.enable_grad():
                losses = -drawn(inputs)
                slopes = [torch.autograd.grad(each, inputs, retain_graph=True)[0] for each in losses.sum(dim=(0, 1))]
            return losses.detach().numpy(), np.stack(slopes, axis=2)

        return SamplePaths(values, with_gradients)

    def noise(self) -> Array:
        with quietly(), torch.no_grad():
            noisy, clean = (self._moments(torch.tensor(self.x), noisy)[1] for noisy in (True, False))
        return (noisy - clean).mean(dim=0).numpy()

    def _moments(self, points: Tensor, noisy: bool = False) -> tuple[Tensor, Tensor]:
        """The mean of y and the variance, each p × M. A fully Bayesian model gives those of its mixture."""
        parts = [self.maximizing.posterior(chunk, observation_noise=noisy) for chunk in points.split(_CHUNK)]
        prefix = "mixture_" if hasattr(parts[0], "mixture_mean") else ""
        mean, variance = (torch.cat([getattr(part, prefix + name) for part in parts]) for name in ("mean", "variance"))
        return -mean, variance


def _marginal_likelihood(model: Any) -> Any:
    if isinstance(model, ModelListGP):
        return SumMarginalLogLikelihood(model.likelihood, model)
    if isinstance(model, ExactGP) and model.likelihood is not None:
        return ExactMarginalLogLikelihood(model.likelihood, model)
    raise InputError(f"{type(model).__name__} has no exact likelihood: fit it in your function and set `train: false`")


def _conditioned(model: Any, x: Tensor, gains: Tensor) -> Any:
    """A list is conditioned member by member, because its own method skips their input transforms."""
    if isinstance(model, ModelListGP):
        columns = gains.split([member.num_outputs for member in model.models], dim=1)
        return ModelListGP(*(_conditioned(member, x, column) for member, column in zip(model.models, columns)))
    if isinstance(getattr(model, "likelihood", None), FixedNoiseGaussianLikelihood):
        return model.condition_on_observations(x, gains, noise=model.likelihood.noise.mean(dim=-1).expand_as(gains))
    return model.condition_on_observations(x, gains)
