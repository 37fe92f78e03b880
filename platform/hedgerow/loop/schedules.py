"""When a run asks for new points."""

from dataclasses import dataclass
from typing import ClassVar, Literal

from hedgerow.loop.rounds import Rounds

ScheduleName = Literal["batch", "async"]


@dataclass(frozen=True)
class Schedule:
    """Batches: q points, whenever all before them have ended."""

    overlapping: ClassVar[bool] = False

    batch_size: int
    waits_for_design: bool = True

    @property
    def step(self) -> int:
        """How many points the strategy is asked for at once."""
        return self.batch_size

    @property
    def width(self) -> int | None:
        """The most evaluations that run at once; None leaves that to the cluster."""
        return None

    def has_room(self, in_flight: int) -> bool:
        return in_flight == 0

    def overtakes_design(self, design_in_flight: int, successes: int) -> bool:
        """Whether a free worker may get a point before the design's slowest has ended: once most of it is in."""
        return not self.waits_for_design and successes >= max(design_in_flight, 2)

    def rounds(self, initial: int, budget: int) -> Rounds:
        return Rounds(initial, self.step, budget, self.overlapping)


class Asynchronous(Schedule):
    """One point, whenever fewer than q are in flight."""

    overlapping = True

    @property
    def step(self) -> int:
        return 1

    @property
    def width(self) -> int | None:
        return self.batch_size

    def has_room(self, in_flight: int) -> bool:
        return in_flight < self.batch_size


SCHEDULES: dict[str, type[Schedule]] = {"batch": Schedule, "async": Asynchronous}
