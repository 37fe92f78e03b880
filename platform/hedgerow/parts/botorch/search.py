"""The best legal points of a BoTorch acquisition function."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from botorch.acquisition import OneShotAcquisitionFunction
from botorch.acquisition.multi_objective import logei
from botorch.exceptions import BadInitialCandidatesWarning
from botorch.optim import optimize_acqf
from botorch.utils.sampling import draw_sobol_samples

from hedgerow.contracts.context import Context
from hedgerow.numerics.arrays import Array
from hedgerow.parts.botorch.model import quietly
from hedgerow.parts.score import Score

# Its hypervolume classes would compile C++ under a lock that outlives a killed worker and hangs every later one.
# This is the one private name of BoTorch's that the platform uses.
logei._load_attempted = True


@dataclass(frozen=True)
class Effort:
    """The options of `BotorchStrategy` of the same names."""

    restarts: int
    raw_samples: int
    iterations: int
    batch_limit: int


def best_points(acquisition: Any, q: int, avoid: Array, context: Context, effort: Effort) -> Array:
    """q × d points; q is 1 unless the acquisition function is one-shot.

    In a box the search is BoTorch's own, which is part of its methods. Any other domain searches among its legal
    points, but for a one-shot function, whose batch is projected.
    """
    domain, one_shot = context.domain, isinstance(acquisition, OneShotAcquisitionFunction)
    if not (domain.is_box or one_shot):
        return _search_domain(acquisition, avoid, context, effort)
    batches, values = _search_box(acquisition, q, context, effort)
    batches = domain.project(np.concatenate(batches[np.argsort(-values, kind="stable")])).reshape(batches.shape)
    new = np.array([domain.is_new(batch, avoid).all() for batch in batches])
    if new[0] or (one_shot and not new.any()):
        return batches[0]
    context.fallback("the acquisition function peaks at a point that is taken: took the best new one")
    return batches[new.argmax()] if new.any() else _search_domain(acquisition, avoid, context, effort)


def _search_box(acquisition: Any, q: int, context: Context, effort: Effort) -> tuple[Array, Array]:
    """k × q × d batches and their k values. An acquisition function may bring its own `search_arguments`."""
    cube = torch.tensor([[0.0], [1.0]], dtype=torch.double).expand(2, context.n_variables)
    options = {"maxiter": effort.iterations, "batch_limit": effort.batch_limit}
    own = getattr(acquisition, "search_arguments", {})
    try:
        with quietly() as caught:
            batches, values = optimize_acqf(
                acquisition, cube, q, effort.restarts, effort.raw_samples, options, return_best_only=False, **own
            )
        if any(issubclass(each.category, BadInitialCandidatesWarning) for each in caught):
            context.fallback("the acquisition function is flat: started from random points")
        if values.isfinite().any():
            return batches.detach().numpy(), values.detach().numpy()
    except RuntimeError:  # NaN values or gradients, or a covariance that is not positive definite
        pass
    size = acquisition.get_augmented_q_batch_size(q) if isinstance(acquisition, OneShotAcquisitionFunction) else q
    batches = draw_sobol_samples(cube, effort.raw_samples, size)
    values = _values(acquisition, batches, effort)
    outcome = "took the best Sobol point" if np.isfinite(values).any() else "nowhere finite, so took any Sobol point"
    context.fallback(f"the acquisition function failed numerically: {outcome}")
    return batches[:, :q].numpy(), values


def _search_domain(acquisition: Any, avoid: Array, context: Context, effort: Effort) -> Array:
    """1 × d. An acquisition function may bring its own `as_score`, which need not go through autograd."""

    def with_gradients(points: Array) -> tuple[Array, Array]:
        inputs = torch.tensor(points[:, None], requires_grad=True)
        values = torch.cat([acquisition(part) for part in inputs.split(effort.batch_limit)])
        return values.detach().numpy(), torch.autograd.grad(values.sum(), inputs)[0][:, 0].numpy()

    by_autograd = Score(lambda points: _values(acquisition, torch.tensor(points[:, None]), effort), with_gradients)
    score, candidates = (
        getattr(acquisition, "as_score", by_autograd),
        context.domain.sample(effort.raw_samples, context.rng),
    )
    point, value = context.domain.maximize(score, candidates, effort.restarts, avoid, iterations=effort.iterations)
    if not np.isfinite(value):
        context.fallback("the acquisition function is nowhere finite: sampled uniformly")
    return point[None]


def _values(acquisition: Any, batches: torch.Tensor, effort: Effort) -> Array:
    with torch.no_grad():
        return torch.cat([acquisition(part) for part in batches.split(effort.batch_limit)]).numpy()
