"""What a strategy promises."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, cast

from pydantic import Field

from hedgerow.contracts.part import Code, Part
from hedgerow.contracts.proposal import Proposal
from hedgerow.contracts.surrogate import Surrogate
from hedgerow.numerics.arrays import Array

if TYPE_CHECKING:
    from hedgerow.contracts.context import Context


@dataclass(frozen=True)
class Setting:
    """What a strategy is asked to solve, known before the study starts."""

    n_variables: int
    n_objectives: int
    batch_size: int


class Strategy(Part):
    """Write `propose`. Fields are options; anything else that must outlive a round goes into `Proposal.state`."""

    kind: ClassVar[str] = "strategy"

    def propose(self, context: "Context") -> Array | Proposal:
        """`context.q` points of the unit cube, q × d."""
        raise NotImplementedError(f"{type(self).__name__} must define propose(context)")

    def decline(self, setting: Setting) -> str | None:
        """Why this strategy cannot run in that setting, if it cannot."""
        return None

    def consulted(self) -> tuple["Strategy", ...]:
        """The members that it passes to `context.consult`, so that cores can be set aside for them."""
        return ()

    @classmethod
    def adopt(cls, code: Any, options: dict[str, Any], context: dict[str, Any]) -> Any:
        if cls is not Strategy or isinstance(code, type) or not callable(code):
            return super().adopt(code, options, context)
        return FunctionStrategy.model_validate({"call": code, **options}, context=context)


def objection(strategy: Strategy, setting: Setting, points: int) -> str | None:
    """Why the strategy cannot run in that setting with so many points, if it cannot."""
    limits = [part.max_points for part in strategy.parts() if isinstance(part, Surrogate) and points > part.max_points]
    return strategy.decline(setting) or (f"its surrogate takes at most {min(limits):,} points" if limits else None)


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
