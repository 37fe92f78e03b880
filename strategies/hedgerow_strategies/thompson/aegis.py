"""AEGiS (De Ath, Everson and Fieldsend, UAI 2021): ε-greedy search for asynchronous workers."""

from typing import cast

import numpy as np
from pydantic import Field

from hedgerow import Array, Context, Model, Proposal, Score, Search, Setting, to_avoid
from hedgerow_strategies.shared.pending import without_pending
from hedgerow_strategies.single.base import Choice, mean_and_deviation, one_objective_only
from hedgerow_strategies.thompson.sampling import Thompson


class Aegis(Thompson):
    """The lowest mean or, with probability ε, a Thompson step or a random member of the front of mean and deviation.

    The first point is greedy, and the same data never give a second greedy point.
    """

    epsilon: float | None = Field(None, ge=0, le=1, description="The probability of exploring; min(2/√d, 1) by default")
    search: Search = Field(cast(Search, "nsga2"), description="Finds the front of mean and deviation")

    def decline(self, setting: Setting) -> str | None:
        return one_objective_only(setting) or super().decline(setting)

    def propose(self, context: Context) -> Proposal:
        model, avoid = without_pending(context).surrogate(self.surrogate), to_avoid(context)
        epsilon = min(2 / context.n_variables**0.5, 1) if self.epsilon is None else self.epsilon
        greedy_at, origins = context.state, []  # how many observations the last greedy point was chosen on
        for _ in range(context.q):
            is_greedy = epsilon < 1 if greedy_at is None else context.rng.random() >= epsilon
            if is_greedy and greedy_at != len(context.x):
                greedy_at = len(context.x)
                point, origin = self.maximize(_lowest_mean(model), context, avoid), "exploit"
            else:
                point, origin = self._explore(model, context, avoid)
            avoid = np.vstack([avoid, point])
            origins.append(origin)
        return Proposal(avoid[-context.q :], origins, state=greedy_at)

    def _explore(self, model: Model, context: Context, avoid: Array) -> Choice:
        if context.rng.random() < 0.5:
            front = self.search.minimize(lambda x: mean_and_deviation(*model.predict(x)), context, avoid=avoid)
            if len(front.x):
                by_mean = front.x[np.argsort(front.values[:, 0], kind="stable")]
                return context.rng.choice(by_mean), "random member"
            context.fallback("the front has no unused member: took a Thompson step")
        return self.maximize(self.score(model, context), context, avoid), "thompson"


def _lowest_mean(model: Model) -> Score:
    unit = model.scale()[0]

    def with_gradients(points: Array) -> tuple[Array, Array]:
        mean, gradient = model.mean_gradient(points)
        return -mean[:, 0] / unit, -gradient[:, 0] / unit

    return Score(lambda points: -model.mean(points)[:, 0] / unit, with_gradients)
