"""The one-shot knowledge gradients. Their points are the batch, then each fantasy's guess at its own best points."""

from collections.abc import Callable
from functools import cache, cached_property
from itertools import repeat
from typing import Any

import numpy as np
import torch
from botorch.acquisition import AcquisitionFunction, qKnowledgeGradient
from botorch.acquisition.multi_objective import qHypervolumeKnowledgeGradient
from botorch.optim import optimize_acqf
from botorch.optim.initializers import gen_batch_initial_conditions
from botorch.utils.sampling import boltzmann_sample
from torch import Tensor

from hedgerow import Array, GpModel, numerics
from hedgerow_strategies.botorch.fused import kernels
from hedgerow_strategies.botorch.fused.base import Evaluation, Fused, base_samples

# BoTorch's, for the starts of the fantasies' points.
_INNER_RESTARTS, _INNER_RAW_SAMPLES, _SHARPNESS, _RANDOM_SHARE = 20, 1024, 2.0, 0.1


class _OneShot(Fused):
    num_fantasies: int
    sampler: Any
    extract_candidates: Callable[[Any], Any]

    def worth(self, means: Array) -> tuple[Array, Array]:
        """The k values of k × P × M means, and their gradients."""
        raise NotImplementedError

    @cached_property
    def prepared(self) -> Callable[[int], list[Array]]:
        """Each objective's F × q normals, by q."""
        samplers = getattr(self.sampler, "samplers", [self.sampler])
        return cache(lambda q: [base_samples(sampler, q) for sampler in samplers])

    def evaluate(self, points: Array) -> Evaluation:
        (b, _, d), q = points.shape, self.extract_candidates(points).shape[1]
        batches = np.hstack([points[:, :q], np.broadcast_to(self.pending, (b, *self.pending.shape))])
        probes, normals = points[:, q:].reshape(b, self.num_fantasies, -1, d), self.prepared(batches.shape[1])
        means, pullbacks = zip(*map(numerics.fantasy_means, self.processes, repeat(batches), repeat(probes), normals))
        values, d_means = self.worth(np.stack(means, axis=-1).reshape(b * self.num_fantasies, -1, len(means)))

        def gradient() -> Array:
            pulled = [pull(d_means[..., m].reshape(probes.shape[:3])) for m, pull in enumerate(pullbacks)]
            d_batches, d_probes = (np.add.reduce(each) for each in zip(*pulled))
            return np.hstack([d_batches[:, :q], d_probes.reshape(b, -1, d)]) / self.num_fantasies

        return values.reshape(b, -1).mean(axis=1), gradient


class Kg(_OneShot, qKnowledgeGradient):
    """The mean over fantasies of the best posterior mean."""

    def worth(self, means: Array) -> tuple[Array, Array]:
        return means[:, 0, 0], np.ones(means.shape)


class Hvkg(_OneShot, qHypervolumeKnowledgeGradient):
    """The mean over fantasies of the hypervolume of the best P posterior means."""

    def worth(self, means: Array) -> tuple[Array, Array]:
        return kernels.hypervolumes(means - self.ref_point.numpy())

    @property
    def search_arguments(self) -> dict[str, Any]:
        return super().search_arguments | {"ic_generator": self._starts}

    def _starts(self, bounds: Tensor, q: int, num_restarts: int, raw_samples: int, options: Any, **unused: Any) -> Any:
        """The recipe of `gen_one_shot_hvkg_initial_conditions`, which cannot be given a faster value function:
        most starts take their fantasies' points from the best sets under today's mean."""
        today = MeanHypervolume(self)
        inner = bounds, self.num_pareto, _INNER_RESTARTS, _INNER_RAW_SAMPLES, options
        sets, values = optimize_acqf(today, *inner, return_best_only=False, **today.search_arguments)
        starts, informed = [], round(num_restarts * (1 - _RANDOM_SHARE))
        for _ in range(informed):
            chosen = sets[boltzmann_sample(values, self.num_fantasies, _SHARPNESS, replacement=True)].flatten(end_dim=1)
            starts.append(
                gen_batch_initial_conditions(self, bounds, q, 1, raw_samples, options=options, fixed_X_fantasies=chosen)
            )
        if rest := num_restarts - informed:
            size = self.get_augmented_q_batch_size(q)
            starts.append(gen_batch_initial_conditions(self, bounds, size, rest, raw_samples, options=options))
        return torch.cat(starts)


class MeanHypervolume(Fused, AcquisitionFunction):
    """The hypervolume of today's posterior means at a set of points."""

    def __init__(self, lookahead: Hvkg) -> None:
        super().__init__(lookahead.model)
        self._worth, self._surrogate = lookahead.worth, GpModel(self.processes)

    def evaluate(self, points: Array) -> Evaluation:
        flat = points.reshape(-1, points.shape[2])
        values, d_means = self._worth(self._surrogate.mean(flat).reshape(*points.shape[:2], -1))

        def gradient() -> Array:
            slopes = self._surrogate.mean_gradient(flat)[1]
            return (d_means.reshape(len(flat), 1, -1) @ slopes).reshape(points.shape)

        return values, gradient
