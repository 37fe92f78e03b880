"""Where a run's pieces of work are computed. This form keeps all in one process; the engine has one on Ray."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeVar

from hedgerow.contracts.strategy import Strategy
from hedgerow.loop.evaluating.calls import Calls

Result = TypeVar("Result")
Parallelism = Literal["auto", "runs", "nested"]


@dataclass
class Accounts:
    """What happened during one proposal, in whichever process."""

    fit_seconds: float = 0.0
    remote_seconds: float = 0.0  # CPU time of actors and tasks
    overlap_seconds: float = 0.0  # the part of it that ran beside the longest piece
    actor_calls: int = 0
    tasks: int = 0
    read_budget: bool = False
    fallbacks: list[str] = field(default_factory=list)

    def absorb(self, other: "Accounts") -> None:
        for name, value in vars(other).items():
            own = getattr(self, name)
            setattr(self, name, (own or value) if isinstance(own, bool) else own + value)

    def add_remote(self, seconds: Sequence[float]) -> None:
        self.remote_seconds += sum(seconds)
        self.overlap_seconds += sum(seconds) - max(seconds, default=0)


class Workers:
    """Runs calls one after another. Other forms must give the same results, and enter their cost in the accounts."""

    parallelism = "inline"

    def __init__(self, calls: Calls | None = None) -> None:
        self.calls = calls or Calls()  # where an expensive problem's points are evaluated

    def prepare(self, strategy: Strategy) -> None:
        """Import and compile what a run needs, wherever it will be needed, so that no clock counts it."""
        for part in strategy.parts():
            part.prepare()

    def map(self, calls: Sequence[Callable[[], Result]], accounts: Accounts, kind: str) -> list[Result]:
        """Pieces of one search. Those of one `kind` cost about the same from round to round."""
        return [call() for call in calls]

    def consult(
        self, members: Sequence[Strategy], calls: Sequence[Callable[["Workers"], Result]], accounts: Accounts
    ) -> list[Result | str]:
        """Portfolio members, each given the workers that it may use. Text says why a member was lost."""
        return [call(self) for call in calls]
