"""A batch from a BoTorch acquisition function, by BoTorch's multi-start search."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from botorch.acquisition import AcquisitionFunction, OneShotAcquisitionFunction
from botorch.acquisition.multi_objective import logei
from botorch.exceptions import BadInitialCandidatesWarning, UnsupportedError
from botorch.optim import optimize_acqf
from botorch.utils.sampling import draw_sobol_samples

from hedgerow.contracts.context import Context
from hedgerow.contracts.count import resolve_count
from hedgerow.contracts.surrogate import Model, output_scale
from hedgerow.errors import InputError
from hedgerow.numerics.arrays import Array, frozen
from hedgerow.parts.botorch.model import quietly
from hedgerow.parts.botorch.twin import as_botorch
from hedgerow.parts.botorch.units import rescaled

if TYPE_CHECKING:
    from hedgerow.parts.botorch.strategy import BotorchStrategy

# Its hypervolume classes would compile C++ under a lock that outlives a killed worker and hangs every later one.
logei._load_attempted = True


def choose_batch(strategy: "BotorchStrategy", context: Context) -> Array:
    """Point by point, with the earlier ones pending; a one-shot acquisition function chooses all q at once."""
    taken, wanted = context.pending, len(context.pending) + context.q
    model = context.surrogate(strategy.surrogate)
    with quietly():
        if strategy.in_standard_units:
            model, context = _standardized(model, context)
        acquisitions = strategy.acquisitions(as_botorch(model), context)
        while len(taken) < wanted:
            acquisition = next(acquisitions)
            if not isinstance(acquisition, AcquisitionFunction):
                found = type(acquisition).__name__
                raise InputError(f"{strategy.name}: acquisition() must return a BoTorch acquisition, not {found}")
            if len(taken):
                try:
                    acquisition.set_X_pending(torch.tensor(taken))
                except UnsupportedError:
                    acquisition = _believing(strategy, model, context, taken)
            q = wanted - len(taken) if isinstance(acquisition, OneShotAcquisitionFunction) else 1
            batches, values = _search(strategy, context, acquisition, q)
            taken = np.vstack([taken, _best_unused(batches, values, np.vstack([taken, context.failed]))])
    return taken[len(context.pending) :]


def _standardized(model: Model, context: Context) -> tuple[Model, Context]:
    """Both in the units in which the observations have mean 0 and deviation 1."""
    origin, unit = context.y.mean(axis=0), output_scale(context.y)
    if (standard := rescaled(model, origin, unit)) is None:
        return model, context
    reference = None if context.reference is None else (context.reference - origin) / unit
    return standard, _changed(context, y=frozen((context.y - origin) / unit), reference=reference)


def _changed(context: Context, **changes: Any) -> Context:
    """A copy that goes on with the same random stream."""
    changed = replace(context, **changes)
    vars(changed)["rng"] = context.rng
    return changed


def _believing(strategy: "BotorchStrategy", model: Model, context: Context, taken: Array) -> Any:
    """Analytic functions know no pending points, so they get a model and data that hold the mean at those."""
    chosen = taken[len(context.pending) :]
    x, y = np.vstack([context.x, taken]), np.vstack([context.y, model.mean(taken)])
    believed = _changed(context, x=frozen(x), y=frozen(y))
    return strategy.acquisition(as_botorch(model.believe(chosen) if len(chosen) else model), believed)


def _search(strategy: "BotorchStrategy", context: Context, acquisition: Any, q: int) -> tuple[Array, Array]:
    """k × q × d batches and their k values. An acquisition function may bring its own `search_arguments`."""
    cube = torch.tensor([[0.0], [1.0]], dtype=torch.double).expand(2, context.n_variables)
    raw_samples = max(resolve_count(strategy.raw_samples, context.n_variables), strategy.restarts)
    options = {"maxiter": strategy.iterations, "batch_limit": strategy.batch_limit}
    own = getattr(acquisition, "search_arguments", {})
    try:
        with quietly() as caught:
            batches, values = optimize_acqf(
                acquisition, cube, q, strategy.restarts, raw_samples, options, return_best_only=False, **own
            )
        if any(issubclass(each.category, BadInitialCandidatesWarning) for each in caught):
            context.fallback("the acquisition function is flat: started from random points")
        if values.isfinite().any():
            return batches.detach().numpy(), values.detach().numpy()
    except RuntimeError:  # NaN values or gradients, or a covariance that is not positive definite
        pass
    one_shot = isinstance(acquisition, OneShotAcquisitionFunction)
    batches = draw_sobol_samples(cube, raw_samples, acquisition.get_augmented_q_batch_size(q) if one_shot else q)
    with torch.no_grad():
        values = torch.cat([acquisition(part) for part in batches.split(strategy.batch_limit)])
    outcome = "took the best Sobol point" if values.isfinite().any() else "nowhere finite, so took any Sobol point"
    context.fallback(f"the acquisition function failed numerically: {outcome}")
    return batches[:, :q].numpy(), values.numpy()


def _best_unused(batches: Array, values: Array, used: Array) -> Array:
    """The best batch that repeats no used point, if there is one."""
    repeats = (np.abs(batches[:, :, None] - used).max(axis=-1) < 1e-9).any(axis=(1, 2))
    return batches[np.lexsort((-values, repeats))[0]]
