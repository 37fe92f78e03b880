"""The lower bounds of joint entropy search (Hvarfner et al., 2022; Tu et al., 2022), for one or more objectives.

The value is the entropy of the next observations now, less its mean over G sampled optima. Given a sample, the
function is conditioned on it and truncated to the boxes that it dominates, and a Gaussian with the same moments
bounds the entropy.
"""

import math
from functools import cached_property
from typing import Any

import numpy as np
import torch
from botorch.acquisition import AcquisitionFunction
from botorch.acquisition.joint_entropy_search import qJointEntropySearch
from botorch.acquisition.multi_objective.joint_entropy_search import (
    LowerBoundMultiObjectiveEntropySearch,
    qLowerBoundMultiObjectiveJointEntropySearch,
)
from botorch.models.utils.gpytorch_modules import MIN_INFERRED_NOISE_LEVEL
from scipy.special import log_ndtr
from torch import Tensor

from hedgerow import Array, numerics
from hedgerow_strategies.botorch.fused.base import Differentiable, Evaluation, Fused, only_point

_JITTER = 1e-6  # BoTorch adds it to the truncated covariance of several objectives
_UNIT_ENTROPY = 0.5 * math.log(2 * math.pi * math.e)
_UNBOUNDED = 1e10  # BoTorch's


def truncated_entropy(mean: Array, variance: Array, noise: Array, boxes: Array) -> Evaluation:
    """½ log det Cov[f + ε], where f has independent … × G × M moments and is truncated to G × 2 × J × M boxes.

    The gradient is … × G × 3 × M, in the mean, the variance and the noise. BoTorch subtracts normal probabilities
    and floors the result at 2e-16, so beyond 8σ from the boxes its covariance is no covariance and the logarithm is
    NaN. Here probabilities stay logarithms and moments are central.
    """
    std, solid = np.sqrt(variance), (boxes[:, 1] > boxes[:, 0]).all(axis=-1)  # empty boxes are padding
    low, high = ((boxes[:, end] - mean[..., None, :]) / std[..., None, :] for end in (0, 1))  # … × G × J × M
    solid = np.asarray(solid & (high - low > 1e-9).all(axis=-1))
    low = np.where(solid[..., None], low, high - 1)
    # Φ(high) − Φ(low), from whichever tail is the smaller.
    log_near, log_far = log_ndtr(np.minimum(high, -low)), log_ndtr(np.minimum(low, -high))
    log_mass = log_near + np.log(-np.expm1(log_far - log_near))
    at_low, at_high = (np.exp(-0.5 * end**2 - 0.5 * math.log(2 * math.pi) - log_mass) for end in (low, high))
    centre = at_low - at_high
    spread = (1 + at_low * (low - centre) - at_high * (high - centre)).clip(0, 1)
    log_share = np.where(solid, log_mass.sum(axis=-1), -np.inf)
    share = np.exp(log_share - log_share.max(axis=-1, keepdims=True))[..., None]
    share /= share.sum(axis=-2, keepdims=True)
    offset, identity = centre - share.mT @ centre, np.eye(mean.shape[-1])
    standard = (share * offset).mT @ offset + (share.mT @ spread) * identity
    scales = std[..., None] * std[..., None, :]
    covariance = scales * standard + noise[..., None] * identity

    def gradient() -> Array:
        d_covariance = 0.5 * np.linalg.inv(covariance)
        d_standard = d_covariance * scales
        d_spread, pull = d_standard.diagonal(0, -2, -1)[..., None, :], offset @ d_standard
        effect = (pull * offset + d_spread * spread).sum(axis=-1, keepdims=True)
        d_log_mass = effect - share.mT @ effect
        # Moving an end adds or removes mass there, which shifts the box's share, centre and spread.
        d_low, d_high = (
            share * density * (d_log_mass + (2 * pull + d_spread * (end - centre)) * (end - centre) - d_spread * spread)
            for end, density in ((low, -at_low), (high, at_high))
        )
        d_log_std = 2 * (d_standard * standard).sum(axis=-1) - (d_low * low + d_high * high).sum(axis=-2)
        d_mean = -(d_low + d_high).sum(axis=-2) / std
        return np.stack([d_mean, d_log_std / (2 * variance), d_covariance.diagonal(0, -2, -1)], axis=-2)

    return 0.5 * np.linalg.slogdet(covariance)[1], gradient


class StableMojes(qLowerBoundMultiObjectiveJointEntropySearch):
    """BoTorch's class on any BoTorch model, with `truncated_entropy`.

    Its two methods are the only private names of BoTorch's that the strategies use, and why its version is capped.
    """

    def _compute_lower_bound_information_gain(self, X: Tensor) -> Tensor:
        found = self._compute_posterior_statistics(X)
        moments = found["posterior_mean"], found["posterior_variance"], found["observation_noise"] + _JITTER

        def evaluate(stacked: Array) -> Evaluation:
            mean, variance, noise = np.moveaxis(stacked, -2, 0)
            return truncated_entropy(mean, variance, noise, self.hypercell_bounds.numpy())

        entropy = Differentiable.apply(evaluate, torch.cat(moments, dim=-2).swapaxes(-4, -3))  # … × q × G
        return found["initial_entropy"] - (entropy.mean(dim=-1) + self.model.num_outputs * _UNIT_ENTROPY).sum(dim=-1)


class _JointEntropy(Fused):
    _jitter = 0.0
    _offset = 0.0  # for each pending point and objective

    def _condition(self, sets: Array, fronts: Array, boxes: Array, noise: Array | None) -> None:
        """On G × P × d inputs with G × P × M values, seen with that noise or else the model's."""
        self._noise, self._boxes = np.array([each.hyperparameters.noise for each in self.processes]), boxes
        self._optima = numerics.Anchored(self.processes, sets, self._noise if noise is None else noise)
        surprise = np.moveaxis(fronts, -1, 0) - self._optima.means
        self._normals = np.linalg.solve(self._optima.roots, surprise[..., None])[:, None, :, :, 0]  # M × 1 × G × P

    def _entropy_given_optima(self, points: Array) -> Evaluation:
        mean, loadings, left, pullback = self._optima(points)
        moved = mean[..., None] + np.vecdot(loadings, self._normals)
        moments = moved.transpose(1, 2, 0), left.transpose(1, 2, 0), self._noise + self._jitter
        entropy, d_moments = truncated_entropy(*moments, self._boxes)

        def gradient() -> Array:
            d_moved, d_left, _ = d_moments().transpose(2, 3, 0, 1) / len(self._boxes)
            return pullback(d_moved.sum(axis=2), d_moved[..., None] * self._normals, d_left)

        return entropy.mean(axis=1), gradient

    @cached_property
    def prepared(self) -> tuple["numerics.Anchored", float]:
        """The model after observing the pending points, and their part of the value."""
        after = numerics.Anchored(self.processes, self.pending[None], self._noise)
        given = self._entropy_given_optima(self.pending)[0].sum() if len(self.pending) else 0.0
        return after, np.log(after.roots.diagonal(0, -2, -1)).sum() - given + self._offset * after.means.size

    def evaluate(self, points: Array) -> Evaluation:
        after, of_pending = self.prepared
        mean, loadings, left, pullback = after(only_point(points))
        noisy = left + self._noise[:, None, None]
        given, d_given = self._entropy_given_optima(only_point(points))
        values = of_pending + 0.5 * np.log(noisy).sum(axis=(0, 2)) - given
        return values, lambda: (pullback(0 * mean, 0 * loadings, 0.5 / noisy) - d_given())[:, None]


class Mojes(_JointEntropy, qLowerBoundMultiObjectiveJointEntropySearch):
    _jitter, _offset = _JITTER, -_UNIT_ENTROPY

    def __init__(self, model: Any, sets: Tensor, fronts: Tensor, boxes: Tensor) -> None:
        LowerBoundMultiObjectiveEntropySearch.__init__(self, model, sets, fronts, boxes)  # copies no model
        self._condition(sets.numpy(), fronts.numpy(), boxes.numpy(), None)


class Jes(_JointEntropy, qJointEntropySearch):
    def __init__(self, model: Any, inputs: Tensor, optima: Tensor) -> None:
        AcquisitionFunction.__init__(self, model)  # copies no model
        best = optima.numpy()[:, None]
        boxes = np.stack([best - _UNBOUNDED * model.outcome_transform.stdvs.item(), best], axis=1)
        noise = MIN_INFERRED_NOISE_LEVEL * model.outcome_transform.stdvs.numpy()[0] ** 2
        self._condition(inputs.numpy()[:, None], best, boxes, noise)
