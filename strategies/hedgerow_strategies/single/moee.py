"""MOEE (Jiang and Li, 2025): exploit until progress stalls, then take a compromise from the front of both aims."""

from dataclasses import replace
from functools import partial
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, field_validator

from hedgerow import Array, Context, Model, Proposal, numerics
from hedgerow_strategies.single.base import (
    Choice,
    Formula,
    FrontBased,
    Units,
    believer_proposal,
    greedy_member,
    mean_and_deviation,
    origin_and_unit,
    pick_from,
    random_member,
)
from hedgerow_strategies.single.classic import improvement_terms

Weight = Annotated[float, Field(ge=0, le=1)]


def topsis(benefits: Array, weights: tuple[float, float]) -> Array:
    """D⁻/(D⁺ + D⁻) for k × 2 maximised criteria: each row's distances from the column minima and maxima.

    Columns are divided by their norms, so shifting a criterion changes the result.
    """
    norms = np.hypot.reduce(benefits, initial=0)
    weighted = benefits / np.where(norms > 0, norms, 1) * weights
    from_best, from_worst = (np.hypot(*(weighted - end).T) for end in (weighted.max(axis=0), weighted.min(axis=0)))
    total = from_best + from_worst
    return from_worst / np.where(total > 0, total, 1)


class Moee(FrontBased):
    """Searches the front of exploitation and exploration; takes its greedy end, or its TOPSIS member when stagnant."""

    version = 2
    requires = ("scipy.special",)

    criteria: Literal["lcb", "ei"] = Field("lcb", description="−μ and σ, or the two terms of expected improvement")
    weights: tuple[Weight, Weight] = Field((0.4, 0.6), description="TOPSIS weights of exploitation and exploration")
    units: Units = Field("standardized", description="Those of μ in TOPSIS; the paper's are raw")
    threshold: float = Field(
        1e-4, ge=0, le=1, description="Stagnant: the last value is within this share of the range of the best before it"
    )
    rule: Literal["code", "paper"] = Field(
        "code",
        description="The published code explores for as long as it is stagnant, and swaps a greedy TOPSIS member for "
        "the most exploratory; the paper explores once, and does not",
    )
    ablation: Literal["pf", "exploit", "epf", "switch"] | None = Field(
        None,
        description="Always a random member; always the greedy one; a random member when stagnant; or TOPSIS on the "
        "toss of a coin",
    )

    @field_validator("weights")
    @classmethod
    def _some_weight(cls, weights: tuple[float, float]) -> tuple[float, float]:
        if not any(weights):
            raise ValueError("at least one weight must be positive")
        return weights

    def propose(self, context: Context) -> Proposal:
        y = context.y[:, 0]
        tolerance = self.threshold * np.ptp(y)
        stagnant = bool(np.ptp(y) == 0 or abs(y[-1] - y[:-1].min()) < tolerance)
        must_exploit = self.rule == "paper" and context.state and context.state["explored"]

        def pick(model: Model, in_flight: Array) -> Choice:
            front = self.front(self._formula(model), model, context, in_flight)
            if len(in_flight) and len(
                front.x
            ):  # as good as stagnant, unless the greedy member promises more than these
                means = model.mean(np.vstack([front.x[:1], in_flight]))[:, 0]
                explore = self._explores(means[0] >= means[1:].min() - tolerance, context)
            else:
                explore = self._explores(stagnant and not must_exploit, context)
            choose = partial(self._exploring_member, context=context) if explore else greedy_member
            return pick_from(front, in_flight, context, choose)

        proposal = believer_proposal(context.surrogate(self.surrogate), context, pick)
        state = {"explored": "exploit" not in (proposal.origins or ())}
        return replace(proposal, diagnostics={"stagnant": stagnant}, state=state)

    def _formula(self, model: Model) -> Formula:
        """TOPSIS cancels the objective's unit, but not its origin."""
        best, origin = model.y.min(), origin_and_unit(self.units, model)[0]
        if self.criteria == "ei":
            return lambda mean, std: -improvement_terms(mean, std, best)
        return lambda mean, std: mean_and_deviation(mean - origin, std)

    def _explores(self, stagnant: bool, context: Context) -> bool:
        if self.ablation == "switch":
            return context.rng.random() < 0.5
        return self.ablation == "pf" or (stagnant and self.ablation != "exploit")

    def _exploring_member(self, front: numerics.Front, context: Context) -> Choice:
        if self.ablation in ("pf", "epf"):
            return random_member(front, context)
        winner = topsis(-front.values, self.weights).argmax()
        if winner == 0 and self.rule == "code":
            return front.x[-1], "explore"
        return front.x[winner], "topsis"
