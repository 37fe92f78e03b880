"""What a strategy promises."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, cast

from pydantic import Field

from hedgerow.contracts.part import Code, Part
from hedgerow.contracts.proposal import Proposal
from hedgerow.contracts.surrogate import Surrogate
from hedgerow.domain.space import Space
from hedgerow.numerics.arrays import Array

if TYPE_CHECKING:
    from hedgerow.contracts.context import Context


@dataclass(frozen=True)
class Setting:
    """What a strategy is asked to solve, known before the study starts."""

    n_variables: int
    n_objectives: int
    batch_size: int
    n_constraints: int = 0  # on outcomes; those on variables alone belong to the domain
    is_box: bool = True  # whether every point of the unit cube is legal
    has_pending: bool = False  # whether it is asked while evaluations are under way
    budget: int = 0  # the most points that it will see

    @classmethod
    def of(cls, space: Space, batch_size: int, has_pending: bool, budget: int) -> "Setting":
        sizes = len(space.variables), len(space.objectives), batch_size
        return cls(*sizes, space.n_constraints, space.domain.is_box, has_pending, budget)


class Strategy(Part):
    """Write `propose`. Fields are options; anything else that must outlive a round goes into `Proposal.state`."""

    kind: ClassVar[str] = "strategy"
    supports: ClassVar[frozenset[str]] = frozenset()  # "constraints", if it takes `context.violations` into account

    def propose(self, context: "Context") -> Array | Proposal:
        """`context.q` points of the unit cube, q × d."""
        raise NotImplementedError(f"{type(self).__name__} must define propose(context)")

    def decline(self, setting: Setting) -> str | None:
        """Why this strategy cannot run in that setting, if it cannot."""
        return None

    def abilities(self) -> frozenset[str]:
        """`supports`, for this instance. A strategy made of others supports what all of them do."""
        return self.supports

    def consulted(self) -> tuple["Strategy", ...]:
        """The members that it passes to `context.consult`, so that cores can be set aside for them."""
        return ()

    @classmethod
    def adopt(cls, code: Any, options: dict[str, Any], context: dict[str, Any]) -> Any:
        if cls is not Strategy or isinstance(code, type) or not callable(code):
            return super().adopt(code, options, context)
        return FunctionStrategy.model_validate({"call": code, **options}, context=context)


def why_declined(strategy: Strategy, setting: Setting) -> str | None:
    """Why the strategy cannot run in that setting, if it cannot: by its own word, its abilities or its models."""
    if reason := strategy.decline(setting):
        return reason
    if setting.n_constraints and "constraints" not in strategy.abilities():
        return "it does not handle constraints on outcomes"
    limits = [part.max_points for part in strategy.parts() if isinstance(part, Surrogate)]
    if limits and setting.budget > min(limits):
        return f"its surrogate takes at most {min(limits):,} points"
    return None


class ModelBased(Strategy):
    """A strategy with a `surrogate` option. A portfolio fits it once for all members that share it."""

    surrogate: Surrogate = Field(cast(Surrogate, "gp"), description="The model of the objectives")


class FunctionStrategy(Strategy):
    """A plain function from the context to the points."""

    call: Code

    def propose(self, context: "Context") -> Array | Proposal:
        return self.call(context)

    @property
    def name(self) -> str:
        return self.label or getattr(self.call, "__name__", super().name)
