"""A batch from BoTorch acquisition functions: the model that they get, and the points that are pending for them."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch
from botorch.acquisition import AcquisitionFunction, OneShotAcquisitionFunction
from botorch.exceptions import UnsupportedError
from botorch.models import ModelListGP

from hedgerow.contracts.context import Context
from hedgerow.contracts.surrogate import Model, Surrogate, output_scale
from hedgerow.errors import InputError
from hedgerow.numerics.arrays import Array, frozen
from hedgerow.parts.botorch.conversion import as_botorch
from hedgerow.parts.botorch.model import quietly
from hedgerow.parts.botorch.search import Effort, best_points
from hedgerow.parts.botorch.units import rescaled
from hedgerow.parts.criterion import to_avoid

Acquisitions = Callable[[Any, Context], Iterator[Any]]  # as `BotorchStrategy.acquisitions`


def choose_batch(
    acquisitions: Acquisitions, surrogate: Surrogate, in_standard_units: bool, effort: Effort, context: Context
) -> Array:
    """Point by point, with the earlier ones pending; a one-shot acquisition function chooses all q at once."""
    objectives, batch = context.surrogate(surrogate), context.x[:0]
    constraints = context.constraint_model(surrogate) if context.violations.shape[1] else None
    with quietly():
        if in_standard_units and (standard := _standardized(objectives, context)):
            objectives, context = standard
        if constraints is not None:  # their zero stays where it is
            unit = output_scale(context.violations)
            if (scaled := rescaled(constraints, 0 * unit, unit)) is not None:
                constraints, context = scaled, _changed(context, violations=frozen(context.violations / unit))
        models = [objectives] if constraints is None else [objectives, constraints]
        each = acquisitions(_one_model(models), context)
        while len(batch) < context.q:
            acquisition, pending = next(each), np.vstack([context.pending, batch])
            if not isinstance(acquisition, AcquisitionFunction):
                raise InputError(f"acquisition() must return a BoTorch acquisition, not {type(acquisition).__name__}")
            if len(pending):
                try:
                    acquisition.set_X_pending(torch.tensor(pending))
                except UnsupportedError:
                    acquisition = next(acquisitions(*_believing(models, batch, context)))
            q = context.q - len(batch) if isinstance(acquisition, OneShotAcquisitionFunction) else 1
            avoid = np.vstack([to_avoid(context), batch])
            batch = np.vstack([batch, best_points(acquisition, q, avoid, context, effort)])
    return batch


def _one_model(models: list[Model]) -> Any:
    """A BoTorch model of all their negated outputs."""
    converted = [as_botorch(model) for model in models]
    if len(converted) == 1:
        return converted[0]
    joint = ModelListGP(*(member for model in converted for member in getattr(model, "models", [model])))
    if all(getattr(model, "shortcut", None) for model in converted):
        joint.shortcut = SimpleNamespace(processes=[each for model in converted for each in model.shortcut.processes])
    return joint


def _standardized(model: Model, context: Context) -> tuple[Model, Context] | None:
    """Both in the units in which the observations have mean 0 and deviation 1, if the model can be."""
    origin, unit = context.ordinary_y.mean(axis=0), output_scale(context.ordinary_y)
    if (standard := rescaled(model, origin, unit)) is None:
        return None
    reference = None if context.reference is None else (context.reference - origin) / unit
    return standard, _changed(context, y=frozen((context.y - origin) / unit), reference=reference)


def _believing(models: list[Model], batch: Array, context: Context) -> tuple[Any, Context]:
    """Analytic functions know no pending points, so they get a model and data that hold the mean at those."""
    pending = np.vstack([context.pending, batch])
    y, violations = np.hsplit(np.hstack([model.mean(pending) for model in models]), [context.n_objectives])
    rows = {"x": pending, "y": y, "violations": violations}
    believed = _changed(context, **{key: frozen(np.vstack([getattr(context, key), rows[key]])) for key in rows})
    return _one_model([model.believe(batch) if len(batch) else model for model in models]), believed


def _changed(context: Context, **changes: Any) -> Context:
    """A copy that goes on with the same random stream."""
    changed = replace(context, **changes)
    vars(changed)["rng"] = context.rng
    return changed
