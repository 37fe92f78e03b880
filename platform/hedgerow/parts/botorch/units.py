"""The same fitted model in other units. BoTorch's temperatures, jitters and tolerances suit values of about 1."""

import copy
import math

import torch
from botorch.models.transforms import Standardize

from hedgerow.contracts.surrogate import Model
from hedgerow.numerics.arrays import Array
from hedgerow.parts.botorch.model import BotorchModel
from hedgerow.parts.surrogates.gp import GpModel


def rescaled(model: Model, origin: Array, unit: Array) -> Model | None:
    """The model of (y − origin) / unit, or None for one that does not standardise its outputs itself."""
    model = model.plain()
    if isinstance(model, GpModel):
        return GpModel([process.rescaled(*each) for process, *each in zip(model.processes, origin, unit)])
    return _botorch(model, origin, unit) if isinstance(model, BotorchModel) else None


def _botorch(model: BotorchModel, origin: Array, unit: Array) -> BotorchModel | None:
    """Only the last step changes, which takes standardised predictions back to −y."""
    maximizing = copy.deepcopy(model.maximizing)
    members = getattr(maximizing, "models", [maximizing])
    transforms = [getattr(member, "outcome_transform", None) for member in members]
    if not all(isinstance(each, Standardize) for each in transforms):
        return None
    sizes = [member.num_outputs for member in members]
    for member, shift, divisor in zip(members, torch.tensor(origin).split(sizes), torch.tensor(unit).split(sizes)):
        transform = member.outcome_transform
        mean, std = (transform.means + shift) / divisor, transform.stdvs / divisor
        transform.train()(torch.cat([mean - std / math.sqrt(2), mean + std / math.sqrt(2)], dim=-2))  # these moments
    return BotorchModel(maximizing.eval(), model.x, (model.y - origin) / unit)
