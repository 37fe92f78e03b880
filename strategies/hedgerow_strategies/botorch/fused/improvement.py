"""qLogNParEGO, qLogNEHVI and qLogEHVI, for one point beside the pending ones.

All three average a smooth improvement over S joint samples at the point, the baseline and the pending points. A model
has M maximised objectives, and then K slacks of constraints, which are ≥ 0 where a point is feasible.
"""

import copy
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch
from botorch.acquisition import AcquisitionFunction
from botorch.acquisition.logei import TAU_MAX, TAU_RELU
from botorch.utils.sampling import sample_simplex

from hedgerow import Array, GpModel, numerics
from hedgerow_strategies.botorch.fused import kernels
from hedgerow_strategies.botorch.fused.base import Evaluation, Fused, base_samples, only_point

# These are BoTorch's.
_PRUNING_DRAWS = 2048
_AUGMENTATION = 0.05  # the weight of the sum beside the maximum
_ETA = 1e-3  # the slack over which the smooth indicator of feasibility rises

_MOST_SIDES = 2**25  # of all samples' boxes together: half a gigabyte
_UNBOUNDED = 1e100


def pruning_draws(model: Any, x: Array, rng: np.random.Generator) -> Array:
    """(M + K) × S × n joint samples at the n observed inputs. A point that is best in none leaves the baseline."""
    each = (numerics.Anchored([process], x[None], np.zeros(1)) for process in model.shortcut.processes)
    return np.array([at.means[0] + rng.standard_normal((_PRUNING_DRAWS, len(x))) @ at.roots[0, 0].T for at in each])


def log_feasibility(slacks: Array) -> tuple[Array, Array]:
    """Σ_k log f(slack_k / η) for K × … slacks, and its K × … derivatives.

    f is BoTorch's fat-tailed step: (2/3) / (1 + (|z| + 1/√3)²) for z < 0, and one minus that otherwise.
    """
    distance = np.abs(slacks) / _ETA + 1 / math.sqrt(3)
    cauchy = 1 / (1 + distance**2)
    step = np.where(slacks < 0, 2 / 3 * cauchy, 1 - 2 / 3 * cauchy)
    return np.log(step).sum(axis=0), 4 / (3 * _ETA) * distance * cauchy**2 / step


class JointSamples:
    """Samples at a × d anchors, `at_anchors` ((M + K) × a × S), and their continuation to one more point."""

    def __init__(self, processes: list["numerics.GaussianProcess"], anchors: Array, sampler: Any) -> None:
        size, outputs = len(anchors), len(processes)
        self._anchored = numerics.Anchored(processes, anchors[None], np.zeros(outputs))
        self._shared = base_samples(sampler, size, outputs).T.copy()
        self._own = base_samples(sampler, size + 1, outputs).T[:, -1:].copy()
        self.at_anchors = self._anchored.means.mT + self._anchored.roots[:, 0] @ self._shared

    def __call__(self, points: Array) -> tuple[Array, Callable[[Array], Array]]:
        """(M + K) × p × S samples at p × d points, and their pullback."""
        mean, loadings, left, pull = self._anchored(points)
        std = np.sqrt(left)

        def pullback(d_samples: Array) -> Array:
            d_loadings = (d_samples @ self._shared.mT)[:, :, None]
            return pull(d_samples.sum(axis=2), d_loadings, d_samples @ self._own.mT / (2 * std))

        return mean[..., None] + loadings[:, :, 0] @ self._shared + std * self._own, pullback


@dataclass(frozen=True)
class Boxes:
    """Each sample's boxes, as `kernels.log_improvement` takes them."""

    lower: Array
    width: Array
    edges: numerics.Indices

    def log_improvement(self, gains: Array, slacks: Array, tau_max: float) -> tuple[Array, Array, Array]:
        """p values from M × p × S gains and K × p × S slacks, and their derivatives in both."""
        boxes = self.lower, self.width, self.edges, TAU_RELU, tau_max
        if not len(slacks):
            values, d_gains, _ = kernels.log_improvement(gains, np.ones(gains.shape[1:]), *boxes)
            return values, d_gains, slacks
        log_weights, d_log_weights = log_feasibility(slacks)
        top = log_weights.max(axis=1)  # taken out, or many constraints would underflow
        values, d_gains, shares = kernels.log_improvement(gains, np.exp(log_weights - top[:, None]), *boxes)
        return values + top, d_gains, shares * d_log_weights


class Parego(Fused, AcquisitionFunction):
    """BoTorch's qLogNParEGO, with x (n × d) as the baseline. `draws` prune it."""

    def __init__(self, model: Any, n_objectives: int, x: Array, sampler: Any, draws: Array | None) -> None:
        super().__init__(model)
        self.sampler, self._m = sampler, n_objectives
        self.weights = sample_simplex(n_objectives, dtype=torch.double)[0]
        self._objectives = GpModel(self.processes[:n_objectives])
        means = self._objectives.mean(x)
        span = np.ptp(means, axis=0)
        self._ideal = means.max(axis=0)[:, None, None]
        self._rates = (self.weights.numpy() / np.where(span > 0, span, 1))[:, None, None]
        self.baseline = x if draws is None else x[np.unique(self._merit(draws).argmax(axis=1))]

    def _utility(self, gains: Array) -> tuple[Array, Array]:
        """−max_m t_m − 0.05 Σ_m t_m, with t the weighted distance below the ideal; and which t_m is the greatest."""
        terms = self._rates * (self._ideal - gains)
        greatest = terms.max(axis=0)
        return -greatest - _AUGMENTATION * terms.sum(axis=0), terms == greatest

    def _feasible_utility(self, samples: Array, otherwise: float) -> Array:
        return np.where((samples[self._m :] >= 0).all(axis=0), self._utility(samples[: self._m])[0], otherwise)

    def _merit(self, draws: Array) -> Array:
        """S × n: what the baseline is pruned by."""
        utility = self._feasible_utility(draws, -np.inf)
        return utility if np.isfinite(utility).any() else log_feasibility(draws[self._m :])[0]

    def _low_utility(self, anchors: Array) -> float:
        """What counts as the best of a sample without a feasible anchor: 6σ below the mean, around the anchors."""
        shares = torch.rand(32, anchors.shape[1], dtype=torch.double).numpy()
        mean, std = self._objectives.predict(anchors.min(axis=0) + (1.2 * shares - 0.1) * np.ptp(anchors, axis=0))
        return min(self._utility((mean - 6 * std).T[..., None])[0].min(), 0.0)

    @cached_property
    def prepared(self) -> tuple[JointSamples, Boxes]:
        """Improving on a sample's best utility is entering a box with one side."""
        anchors = np.vstack([self.baseline, self.pending])
        joint = JointSamples(self.processes, anchors, self.sampler)
        best = self._feasible_utility(joint.at_anchors, -np.inf).max(axis=0, keepdims=True)
        if np.isinf(best).any():
            best = self._feasible_utility(joint.at_anchors, self._low_utility(anchors)).max(axis=0, keepdims=True)
        return joint, Boxes(best, np.full_like(best, _UNBOUNDED), np.arange(best.size + 1))

    def evaluate(self, points: Array) -> Evaluation:
        joint, boxes = self.prepared
        samples, pullback = joint(only_point(points))
        utility, greatest = self._utility(samples[: self._m])
        values, d_utility, d_slacks = boxes.log_improvement(utility[None], samples[self._m :], TAU_MAX)

        def gradient() -> Array:
            return pullback(np.concatenate([d_utility * self._rates * (greatest + _AUGMENTATION), d_slacks]))[:, None]

        return values, gradient


class _HypervolumeImprovement(Fused, AcquisitionFunction):
    """Over a front of known values (k × M), and of the feasible samples at the baseline and the pending points."""

    tau_max: float

    def __init__(
        self, model: Any, reference: Array, front: Array, baseline: Array, sampler: Any, fallback: Callable[[str], None]
    ) -> None:
        super().__init__(model)
        self._reference, self._front, self._fallback = reference, front, fallback
        self.baseline, self.sampler = baseline, sampler

    @cached_property
    def prepared(self) -> tuple[JointSamples, Boxes]:
        joint = JointSamples(self.processes, np.vstack([self.baseline, self.pending]), self.sampler)
        gains, slacks = np.split(joint.at_anchors, [len(self._reference)])
        known, most = numerics.Region(-self._front, -self._reference), _MOST_SIDES // (len(gains) * gains.shape[2])
        corners, widths, dropped = [], [], False
        for sample in np.where((slacks >= 0).all(axis=0), gains, self._reference[:, None, None]).T:
            region = copy.copy(known)
            region.add(-sample)
            lower, upper = region.boxes()
            if len(lower) > most:
                ideal = -np.vstack([self._front, sample]).max(axis=0)
                floor = ideal + 0.1 * (ideal + self._reference)  # for boxes without a lower end
                keep, dropped = np.argsort(-(upper - np.maximum(lower, floor)).prod(axis=1))[:most], True
                lower, upper = lower[keep], upper[keep]
            corners.append(-upper.T.copy())
            widths.append(np.minimum(upper - lower, _UNBOUNDED).T.copy())
        if dropped:
            self._fallback("too many boxes for memory: left out the smallest")
        edges = np.cumsum([0, *(each.shape[1] for each in widths)])
        return joint, Boxes(np.concatenate(corners, axis=1), np.concatenate(widths, axis=1), edges)

    def evaluate(self, points: Array) -> Evaluation:
        (joint, boxes), m = self.prepared, len(self._reference)
        samples, pullback = joint(only_point(points))
        values, *d_samples = boxes.log_improvement(samples[:m], samples[m:], self.tau_max)
        return values, lambda: pullback(np.concatenate(d_samples))[:, None]


class Nehvi(_HypervolumeImprovement):
    """BoTorch's qLogNoisyExpectedHypervolumeImprovement, with x (n × d) as the baseline. `draws` prune it."""

    tau_max = 1e-3

    def __init__(
        self, model: Any, reference: Array, x: Array, sampler: Any, draws: Array | None, fallback: Any
    ) -> None:
        if draws is not None:
            gains, slacks = np.split(draws, [len(reference)])
            x = x[kernels.ever_on_front(np.where((slacks >= 0).all(axis=0), gains, -np.inf), reference)]
        super().__init__(model, reference, np.empty((0, len(reference))), x, sampler, fallback)


class Ehvi(_HypervolumeImprovement):
    """BoTorch's qLogExpectedHypervolumeImprovement, of what a point adds to the pending ones. BoTorch scores them all
    together, over their 2^q subsets; the best point is the same."""

    tau_max = TAU_MAX

    def __init__(self, model: Any, reference: Array, front: Array, sampler: Any, fallback: Any) -> None:
        super().__init__(model, reference, front, model.shortcut.processes[0].x[:0], sampler, fallback)
