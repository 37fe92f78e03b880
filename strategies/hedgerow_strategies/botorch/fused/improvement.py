"""qLogNParEGO, qLogNEHVI and qLogEHVI, for one point beside the pending ones.

All three average a smooth improvement over joint samples at the point, the baseline and the pending points.
"""

import copy
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from botorch.acquisition.multi_objective import qLogExpectedHypervolumeImprovement as StockEhvi
from botorch.acquisition.multi_objective import qLogNoisyExpectedHypervolumeImprovement as StockNehvi
from botorch.acquisition.multi_objective.parego import qLogNParEGO as StockParego
from botorch.utils.multi_objective.box_decompositions import FastNondominatedPartitioning
from torch import Tensor

from hedgerow import Array, numerics
from hedgerow_strategies.botorch.fused import kernels
from hedgerow_strategies.botorch.fused.base import Evaluation, Fused, base_samples, only_point

_PRUNING_DRAWS = 2048  # BoTorch's
_AUGMENTATION = 0.05  # BoTorch's weight of the sum beside the maximum
_MOST_SIDES = 2**25  # of all samples' boxes together: half a gigabyte
_UNBOUNDED = 1e100


def pruning_draws(model: Any, x: Array, rng: np.random.Generator) -> Array:
    """M × S × n joint samples at the n observed inputs. A point that is best in none leaves the baseline."""
    each = (numerics.Anchored([process], x[None], np.zeros(1)) for process in model.shortcut.processes)
    return np.array([at.means[0] + rng.standard_normal((_PRUNING_DRAWS, len(x))) @ at.roots[0, 0].T for at in each])


class JointSamples:
    """Samples at a × d anchors, `at_anchors` (M × a × S), and their continuation to one more point."""

    def __init__(self, processes: list["numerics.GaussianProcess"], anchors: Array, sampler: Any) -> None:
        size, objectives = len(anchors), len(processes)
        self._anchored = numerics.Anchored(processes, anchors[None], np.zeros(objectives))
        self._shared = base_samples(sampler, size, objectives).T.copy()
        self._own = base_samples(sampler, size + 1, objectives).T[:, -1:].copy()
        self.at_anchors = self._anchored.means.mT + self._anchored.roots[:, 0] @ self._shared

    def __call__(self, points: Array) -> tuple[Array, Callable[[Array], Array]]:
        """M × p × S samples at p × d points, and their pullback."""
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

    def log_improvement(self, samples: Array, acquisition: Any) -> tuple[Array, Array]:
        taus = acquisition.tau_relu, acquisition.tau_max
        return kernels.log_improvement(samples, self.lower, self.width, self.edges, *taus)


class Parego(Fused, StockParego):
    """`draws` prune the baseline."""

    def __init__(self, model: Any, x: Tensor, sampler: Any, draws: Array | None) -> None:
        super().__init__(model, x, sampler=sampler)
        means = self.Y_baseline.numpy()
        span = np.ptp(means, axis=0)
        self._ideal = means.max(axis=0)[:, None, None]
        self._weights = (self.scalarization_weights.numpy() / np.where(span > 0, span, 1))[:, None, None]
        self._baseline = x.numpy()[slice(None) if draws is None else np.unique(self._utility(draws)[0].argmax(axis=1))]

    def _init_baseline(self, **unused: Any) -> None:
        """Left to `prepared`."""

    def _utility(self, samples: Array) -> tuple[Array, Array]:
        """−max_m t_m − 0.05 Σ_m t_m, with t the weighted distance below the ideal; and which t_m is the greatest."""
        terms = self._weights * (self._ideal - samples)
        greatest = terms.max(axis=0)
        return -greatest - _AUGMENTATION * terms.sum(axis=0), terms == greatest

    @cached_property
    def prepared(self) -> tuple[JointSamples, Boxes]:
        """Improving on a sample's best utility is entering a box with one side."""
        joint = JointSamples(self.processes, np.vstack([self._baseline, self.pending]), self.sampler)
        best = self._utility(joint.at_anchors)[0].max(axis=0, keepdims=True)
        return joint, Boxes(best, np.full_like(best, _UNBOUNDED), np.arange(best.size + 1))

    def evaluate(self, points: Array) -> Evaluation:
        joint, boxes = self.prepared
        samples, pullback = joint(only_point(points))
        utility, greatest = self._utility(samples)
        values, d_utility = boxes.log_improvement(utility[None], self)
        return values, lambda: pullback(d_utility * self._weights * (greatest + _AUGMENTATION))[:, None]


class _HypervolumeImprovement(Fused):
    """Over a front that holds the known values `_front` and the samples at `_baseline` and the pending points."""

    ref_point: Tensor
    sampler: Any
    _front: Array
    _baseline: Array
    _fallback: Callable[[str], None]

    @cached_property
    def prepared(self) -> tuple[JointSamples, Boxes]:
        joint = JointSamples(self.processes, np.vstack([self._baseline, self.pending]), self.sampler)
        objectives, _, count = joint.at_anchors.shape
        known, most = numerics.Region(-self._front, -self.ref_point.numpy()), _MOST_SIDES // (objectives * count)
        corners, widths, dropped = [], [], False
        for sample in joint.at_anchors.T:
            region = copy.copy(known)
            region.add(-sample)
            lower, upper = region.boxes()
            if len(lower) > most:
                ideal = -np.vstack([self._front, sample]).max(axis=0)
                floor = ideal + 0.1 * (ideal + self.ref_point.numpy())  # for boxes without a lower end
                keep, dropped = np.argsort(-(upper - np.maximum(lower, floor)).prod(axis=1))[:most], True
                lower, upper = lower[keep], upper[keep]
            corners.append(-upper.T.copy())
            widths.append(np.minimum(upper - lower, _UNBOUNDED).T.copy())
        if dropped:
            self._fallback("too many boxes for memory: left out the smallest")
        edges = np.cumsum([0, *(each.shape[1] for each in widths)])
        return joint, Boxes(np.concatenate(corners, axis=1), np.concatenate(widths, axis=1), edges)

    def evaluate(self, points: Array) -> Evaluation:
        joint, boxes = self.prepared
        samples, pullback = joint(only_point(points))
        values, d_samples = boxes.log_improvement(samples, self)
        return values, lambda: pullback(d_samples)[:, None]


class Nehvi(_HypervolumeImprovement, StockNehvi):
    """`draws` prune the baseline."""

    def __init__(
        self, model: Any, reference: Tensor, x: Tensor, sampler: Any, draws: Array | None, fallback: Any
    ) -> None:
        super().__init__(model, reference, x, sampler)
        self._baseline = x.numpy()[slice(None) if draws is None else kernels.ever_on_front(draws, reference.numpy())]
        self._front, self._fallback = np.empty((0, len(reference))), fallback

    def _set_cell_bounds(self, num_new_points: int) -> None:
        """Left to `prepared`."""


class Ehvi(_HypervolumeImprovement, StockEhvi):
    """Scores what a point adds to the pending ones. BoTorch scores them all together, over their 2^q subsets; the
    best point is the same."""

    def __init__(self, model: Any, reference: Tensor, front: Tensor, sampler: Any, fallback: Any) -> None:
        super().__init__(model, reference, FastNondominatedPartitioning(reference, front[:0]), sampler)
        self._baseline, self._front, self._fallback = self.processes[0].x[:0], front.numpy(), fallback
