"""The optima of functions drawn from the posterior, on which joint entropy search conditions.

They are sought in the whole cube, as BoTorch does, and for many functions in step, which `Domain.maximize` is not for.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from botorch.sampling.pathwise import get_matheron_path_model
from torch import Tensor

from hedgerow import Array, Context, inferred_reference, numerics
from hedgerow_strategies.botorch.fused.base import stands_for_gp

_RAW_SAMPLES, _RESTARTS = 1024, 20  # BoTorch's


def _candidates(context: Context) -> Array:
    """A sampled optimum must be no worse than the sample at the observed inputs, so they are candidates too."""
    return np.vstack([numerics.sobol(_RAW_SAMPLES, context.n_variables, context.rng), context.x.clip(0, 1)])


def sample_optima(model: Any, context: Context, count: int) -> tuple[Tensor, Tensor]:
    """`get_optimal_samples` for the BoTorch form of `gp`: count × d maximisers and count × 1 maxima."""
    paths, candidates = numerics.Paths(model.shortcut.processes[0], count, context.rng), _candidates(context)
    starts = candidates[np.argpartition(-paths(candidates).T, _RESTARTS)[:, :_RESTARTS].ravel()]
    scale = model.outcome_transform.stdvs.item()  # the search's tolerances suit values of about 1

    def loss(points: Array, which: numerics.Indices) -> tuple[Array, Array]:
        values, gradients = paths.with_gradients(points, which // _RESTARTS)
        return -values / scale, -gradients / scale

    points, losses = numerics.minimize_each(loss, starts)
    best = losses.reshape(count, _RESTARTS).argmin(axis=1) + _RESTARTS * np.arange(count)
    return torch.tensor(points[best]), torch.tensor(-scale * losses[best, None])


def sample_fronts(model: Any, context: Context, count: int, size: int) -> tuple[Tensor, Tensor]:
    """count × size × d Pareto sets and their count × size × M values.

    `sample_optimal_points` keeps the first non-dominated ones of some random points. In many dimensions those fall
    far short of the data, so we run NSGA-II and keep the points that cover most. A short front repeats its points.
    """
    sets, fronts, evolution = [], [], numerics.Evolution()
    for _ in range(count):
        loss, candidates = _sampled_loss(model, context.rng), _candidates(context)
        first = candidates[numerics.rank_and_crowd(loss(candidates), evolution.population)[0]]
        x, values = numerics.nsga2(loss, first, context.rng, evolution)
        nothing = numerics.Region(values[:0], inferred_reference(values))
        chosen = np.resize(numerics.greedy_hypervolume(nothing, values, size), size)
        sets.append(x[chosen])
        fronts.append(-values[chosen])
    return torch.tensor(np.array(sets)), torch.tensor(np.array(fronts))


def _sampled_loss(model: Any, rng: np.random.Generator) -> Callable[[Array], Array]:
    """One draw of the minimised objectives, p × d → p × M."""
    if stands_for_gp(model):
        paths = [numerics.Paths(process, 1, rng) for process in model.shortcut.processes]
        return lambda points: -np.hstack([path(points) for path in paths])
    drawn = torch.no_grad()(get_matheron_path_model(model).posterior)
    return lambda points: -drawn(torch.tensor(points)).mean.numpy()
