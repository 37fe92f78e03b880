"""One round of a strategy, as a function of its data, its seed and its last state."""

import json

import numpy as np

from hedgerow.contracts.context import Context
from hedgerow.contracts.proposal import Proposal, to_json
from hedgerow.contracts.strategy import Strategy
from hedgerow.domain.space import Space
from hedgerow.loop.proposing.checking import checked_proposal
from hedgerow.loop.proposing.observations import Observations
from hedgerow.loop.proposing.services import RoundServices
from hedgerow.loop.workers import Workers
from hedgerow.numerics.arrays import Array, frozen


def propose(
    strategy: Strategy,
    space: Space,
    x: Array,
    y: Array,
    *,
    q: int,
    seed: int,
    round: int,
    state: str | None,
    outcomes: Array | None = None,
    pending: Array | None = None,
    noisy: bool = False,
    remaining: int | None = None,
    workers: Workers | None = None,
) -> tuple[Proposal, str, RoundServices]:
    """The proposal, the state to hand to the next round, and the services, with their models and accounts.

    x (n × d) and `pending` are in the unit cube. y (n × M) and `outcomes` (n × O) are as the user gives them, with NaN
    for what is missing.
    """
    last = json.loads(state) if state else {"strategy": None, "warm": {}}
    known = Observations(space, x, y, np.empty((len(x), 0)) if outcomes is None else outcomes)
    services = RoundServices(known, seed, round, remaining, last["warm"], workers or Workers())
    pending = x[:0] if pending is None else pending
    context = Context(
        x=frozen(x[known.whole]),
        y=frozen(known.minimized[known.whole]),
        violations=frozen(known.violations[known.whole]),
        pending=frozen(pending),
        failed=frozen(known.failed()),
        taken=frozen(np.vstack([x, pending])),
        q=q,
        domain=space.domain,
        noisy=noisy,
        bounds=space.bounds,
        reference=known.reference(),
        state=last["strategy"],
        round=round,
        seed=seed,
        path=(),
        services=services,
    )
    proposal = checked_proposal(strategy if len(context.x) >= 2 else _TooEarly(), context)
    return proposal, to_json({"strategy": proposal.state, "warm": services.warm}), services


class _TooEarly(Strategy):
    """Stands in until there are two observations, which every strategy may count on."""

    def propose(self, context: Context) -> Proposal:
        context.fallback("fewer than two observations: sampled uniformly")
        return Proposal(context.domain.sample(context.q, context.rng), ["uniform"] * context.q, state=context.state)
