"""The control of Riegler, Odgers and Fortuin (arXiv 2603.13501): every new result already moves the posterior."""

from dataclasses import replace
from typing import cast

import numpy as np
from pydantic import Field

from hedgerow import Context, Proposal, Setting, Strategy


class IgnorePending(Strategy):
    """Any strategy, with the points in flight hidden from it.

    It still sees those that it proposed since the last result (our choice), or it would give idle workers one point.
    """

    strategy: Strategy = Field(cast(Strategy, "qhax-ucb"), description="Any strategy")

    def consulted(self) -> tuple[Strategy, ...]:
        return self.strategy.consulted()

    def abilities(self) -> frozenset[str]:
        return self.strategy.abilities()

    def decline(self, setting: Setting) -> str | None:
        return self.strategy.decline(setting)

    def propose(self, context: Context) -> Proposal:
        last = context.state or {"observed": 0, "since": [], "state": None}
        since = np.reshape(last["since"] if last["observed"] == len(context.x) else [], (-1, context.n_variables))
        shown = context.pending[~context.domain.is_new(context.pending, since)]
        answer = self.strategy.propose(replace(context, pending=shown, state=last["state"]))
        proposal = answer if isinstance(answer, Proposal) else Proposal(answer)
        since = np.vstack([shown, context.domain.project(np.asarray(proposal.points, dtype=float))])
        return replace(proposal, state={"observed": len(context.x), "since": since, "state": proposal.state})
