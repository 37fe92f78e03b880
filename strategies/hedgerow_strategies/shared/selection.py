"""Choosing a batch from candidates: what MOBO-OSD, DGEMO and USeMO share."""

from collections.abc import Callable

import numpy as np

from hedgerow import Array, Context, Proposal, numerics
from hedgerow_strategies.shared.scaled import Scaled

_NO_GAIN = 1e-12  # in scaled objectives


def diverse_batch(
    context: Context,
    model: Scaled,
    candidates: Array,
    means: Array,
    labels: numerics.Indices,
    otherwise: Callable[[Array, Array], int],
) -> Proposal:
    """q of p × d candidates, greedily by the hypervolume that their means add, among the labels used least so far.

    Believing a mean at fixed hyperparameters leaves every mean as it was, so only the front changes between picks.
    When none gains anything, `otherwise(eligible, batch)` picks a row of the eligible candidates.
    """
    denoised = model.mean(model.x)
    region = numerics.Region(denoised[numerics.nondominated(denoised)], model.convert(context.reference_or_inferred()))
    gains, left = numerics.Gains(region, means), context.domain.is_new(candidates, model.x)
    uses = np.zeros(len(candidates), dtype=int)  # of each candidate's label
    chosen: list[int] = []
    origins = ["uniform"] * context.q
    while len(chosen) < context.q and left.any():
        eligible = left & (uses == uses[left].min())
        row, gain = gains.best(eligible)
        origins[len(chosen)] = "hypervolume" if gain > _NO_GAIN else "exploration"
        if gain <= _NO_GAIN:
            context.fallback("no eligible candidate gains hypervolume: explored instead")
            row = int(np.flatnonzero(eligible)[otherwise(candidates[eligible], candidates[chosen])])
        gains.take(row)
        chosen.append(row)
        uses += labels == labels[row]
        left &= context.domain.is_new(candidates, candidates[row])
    return Proposal(context.fill(candidates[chosen]), origins, {"labels": labels[chosen]})
