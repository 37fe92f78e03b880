"""From what a strategy returns to points that are legal and new."""

from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from hedgerow.contracts.context import Context
from hedgerow.contracts.proposal import Proposal
from hedgerow.contracts.strategy import Strategy
from hedgerow.contracts.streams import stream
from hedgerow.loop.isolation import seeded
from hedgerow.numerics.arrays import Array

REPEATED = "repeated a pending, failed or chosen point: sampled uniformly"
OBSERVED_AGAIN = "repeated an observed point of a problem without noise: sampled uniformly"


def checked_proposal(strategy: Strategy, context: Context) -> Proposal:
    """The strategy's batch, projected onto the domain, with an origin for each point and no wasted evaluation."""
    rng = stream(context.seed, context.round, *context.path, "globals")
    answer = seeded(rng, partial(strategy.propose, context))
    proposal = answer if isinstance(answer, Proposal) else Proposal(answer)
    points, expected = np.array(proposal.points, dtype=float), (context.q, context.n_variables)
    if points.shape != expected:
        raise ValueError(f"{strategy.name} must propose an array of shape (q, d) = {expected}, not {points.shape}")
    if not (np.abs(points - 0.5) <= 0.5 + 1e-9).all():
        raise ValueError(f"{strategy.name} must propose finite points of the unit cube [0, 1]^d, not {points.tolist()}")
    origins = ["strategy"] * context.q if proposal.origins is None else [str(each) for each in proposal.origins]
    if len(origins) != context.q:
        raise ValueError(f"{strategy.name} must give one origin per point, not {len(origins)} for {context.q}")
    points = np.array(context.domain.project(points.clip(0, 1)))
    if (wasted := _wasted(points, context)).any():
        others = context.domain.sample_new(int(wasted.sum()), np.vstack([context.taken, points]), context.rng)
        for row, point in zip(np.flatnonzero(wasted), others):  # with noise, a used-up space leaves replicates
            points[row], origins[row] = point, "uniform"
    return replace(proposal, points=points, origins=origins)


def _wasted(points: Array, context: Context) -> NDArray[np.bool_]:
    """The points whose evaluation would teach nothing. Each counts as a fallback."""
    domain, unobserved = context.domain, np.vstack([context.pending, context.failed])
    first = domain.is_first(points) if len(points) > 1 else True
    wasted = ~(domain.is_new(points, unobserved if context.noisy else context.taken) & first)
    if wasted.any():
        for is_observed in (domain.is_new(points, unobserved) & first)[wasted]:
            context.fallback(OBSERVED_AGAIN if is_observed else REPEATED)
    return wasted
