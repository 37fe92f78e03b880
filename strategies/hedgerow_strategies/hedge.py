"""MO-Hedge (arXiv 2609.31940): a portfolio that draws each point from the member whose nominations look best."""

from collections.abc import Sequence
from typing import Any, Literal, cast

import numpy as np
from pydantic import Field, ValidationInfo, field_validator

from hedgerow import (
    Array,
    Context,
    Domain,
    Feasibility,
    Gp,
    MemberReport,
    Model,
    ModelBased,
    Nomination,
    Proposal,
    Setting,
    Strategy,
    numerics,
)
from hedgerow_strategies.shared.fronts import decline_many_objectives, denoised_front, reference_beyond


class MoHedge(ModelBased):
    """A portfolio of any strategies, weighted by the hypervolume of their past nominations."""

    requires = ("hedgerow.numerics.Region",)

    members: tuple[Strategy, ...] = Field(min_length=1, max_length=64, description="Any strategies")
    reward: Literal["recomputed", "frozen"] = Field(
        "recomputed", description="Score all past nominations under today's model, or each batch once (our variant)"
    )
    eta: float = Field(4.0, ge=0, description="How sharply recomputed gains decide the probabilities (our choice)")
    offset: float = Field(0.01, gt=0, description="The reference point's margin, in standardised units")

    @field_validator("members", mode="before")
    @classmethod
    def _share_surrogate(cls, members: Any, info: ValidationInfo) -> Any:
        """A surrogate chosen for the portfolio is its members' default."""
        surrogate, context = info.data.get("surrogate", Gp()), info.context or {}
        if surrogate == Gp() or not isinstance(members, list | tuple):
            return members
        context = context | {"defaults": context.get("defaults", {}) | {"surrogate": surrogate}}
        return [Strategy.model_validate(member, context=context) for member in members]

    def consulted(self) -> tuple[Strategy, ...]:
        return self.members

    def abilities(self) -> frozenset[str]:
        return frozenset.intersection(*(member.abilities() for member in self.members))

    def decline(self, setting: Setting) -> str | None:
        reasons = (f"{member.name}: {reason}" for member in self.members if (reason := member.decline(setting)))
        return decline_many_objectives(setting) or next(reasons, None)

    def propose(self, context: Context) -> Proposal:
        count, d = len(self.members), context.n_variables
        last = context.state or {"states": [None] * count, "histories": [[]] * count, "gains": [0] * count, "t": 0}
        model, nominations = context.surrogate(self.surrogate), context.consult(self.members, last["states"])
        feasibility = Feasibility.of(context, self.surrogate)
        if all(each.error for each in nominations):
            raise RuntimeError(f"every member failed; {self.members[0].name} with:\n{nominations[0].error}")
        batches = [np.empty((0, d)) if each.proposal is None else each.proposal.points for each in nominations]
        state = last | {
            "states": [each.proposal.state if each.proposal else old for each, old in zip(nominations, last["states"])],
            "t": last["t"] + 1,
        }
        if self.reward == "recomputed":
            histories = [np.reshape(history, (-1, d)) for history in last["histories"]]
            gains = self._hypervolumes(model, feasibility, histories, over_front=False)
            exponents = self.eta * (gains - gains.max()) / (np.ptp(gains) or 1)
            state["histories"] = [np.vstack(pair) for pair in zip(histories, batches)]
        else:
            gains, rewards = (
                np.array(last["gains"], float),
                self._hypervolumes(model, feasibility, batches, over_front=True),
            )
            exponents = np.sqrt(8 * np.log(count) / state["t"]) * gains
            state["gains"] = gains + rewards / (rewards.max() or 1)
        exponents[[bool(each.error) for each in nominations]] = -np.inf
        weights = np.exp(exponents - exponents.max())
        probabilities = weights / weights.sum()

        drawn = context.rng.choice(count, size=context.q, p=probabilities)
        names = _names(self.members)
        reports = [_report(*member) for member in zip(names, gains, probabilities, nominations, batches)]
        points = _without_repeats([batches[k] for k in drawn], context.domain)
        return Proposal(points, [names[k] for k in drawn], {}, state, reports)

    def _hypervolumes(self, model: Model, feasibility: Feasibility, sets: list[Array], over_front: bool) -> Array:
        """The hypervolume of μ over each set's feasible points: all of it, or what it adds to the denoised front."""
        front = denoised_front(model, feasibility.holds(model.x))
        sets = [points[feasibility.holds(points)] for points in sets]
        if not any(map(len, sets)):
            return np.zeros(len(sets))
        means = [model.mean(points) if len(points) else front[:0] for points in sets]
        reference = reference_beyond([front, *means], self.offset * model.scale())
        base = front if over_front else front[:0]
        return np.array([numerics.Region(base, reference).add(mean).sum() for mean in means])


def _without_repeats(batches: list[Array], domain: Domain) -> Array:
    """The j-th point of the j-th batch or, if that is taken, the batch's next free one."""
    chosen = np.empty((0, domain.n_variables))
    for j, batch in enumerate(batches):
        batch = np.roll(batch, -j, axis=0)
        chosen = np.vstack([chosen, batch[domain.is_new(batch, chosen).argmax()]])
    return chosen


def _names(members: Sequence[Strategy]) -> list[str]:
    names = [member.name for member in members]
    return [name if names.count(name) == 1 else f"{name} #{k}" for k, name in enumerate(names, 1)]


def _report(name: str, gain: float, probability: float, nomination: Nomination, batch: Array) -> MemberReport:
    return MemberReport(
        member=name,
        gain=float(gain),
        probability=float(probability),
        seconds=nomination.seconds,
        nominations=batch.tolist(),
        error=nomination.error,
    )


class MoHedge1(MoHedge):
    """The paper's first portfolio: qHAX-UCB, qLogNParEGO and random."""

    members: tuple[Strategy, ...] = Field(
        cast(Any, ("qhax-ucb", "qlognparego", "random")), min_length=1, max_length=64, description="Any strategies"
    )


class MoHedge2(MoHedge):
    """The paper's second portfolio: qHAX-UCB, qHAX-EI, qHVKG and qLogNEHVI."""

    members: tuple[Strategy, ...] = Field(
        cast(Any, ("qhax-ucb", "qhax-ei", "qhvkg", "qlognehvi")),
        min_length=1,
        max_length=64,
        description="Any strategies",
    )
