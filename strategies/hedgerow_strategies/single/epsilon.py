"""ε-greedy methods (De Ath et al., 2021): the lowest predicted mean, but for an occasional random point."""

from functools import partial

from pydantic import Field

from hedgerow import Array, Context, Model, Proposal
from hedgerow_strategies.single.base import (
    Choice,
    FrontBased,
    believer_proposal,
    greedy_member,
    mean_and_deviation,
    pick_from,
    random_member,
)


class EpsPf(FrontBased):
    """Greedy, but with probability ε a random member of the front of mean and deviation."""

    epsilon: float = Field(0.1, ge=0, le=1, description="The probability of exploring")

    def propose(self, context: Context) -> Proposal:
        def pick(model: Model, in_flight: Array) -> Choice:
            if context.rng.random() < self.epsilon:
                return self.explore(model, in_flight, context)
            return pick_from(
                self.front(mean_and_deviation, model, context, in_flight), in_flight, context, greedy_member
            )

        return believer_proposal(context.surrogate(self.surrogate), context, pick)

    def explore(self, model: Model, in_flight: Array, context: Context) -> Choice:
        front = self.front(mean_and_deviation, model, context, in_flight)
        return pick_from(front, in_flight, context, partial(random_member, context=context))


class EpsRs(EpsPf):
    """Greedy, but with probability ε a uniform point of the domain."""

    def explore(self, model: Model, in_flight: Array, context: Context) -> Choice:
        return context.domain.sample(1, context.rng)[0], "random point"
