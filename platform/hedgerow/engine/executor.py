"""Where tasks run. This form keeps them in the coordinator's process; `on_ray` has the other."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from hedgerow.engine.resources import ONE_CORE, Bundle
from hedgerow.engine.task import Task, Update, perform
from hedgerow.loop.evaluating.calls import Calls
from hedgerow.loop.workers import Workers


@dataclass(frozen=True)
class Lost:
    """A task that ended without its last update."""

    reason: str
    retry: bool


class Executor:
    """One task at a time, whatever it asks for."""

    uses_actors = False
    can_grow = False

    def __init__(self, calls: Calls | None = None) -> None:
        self.calls = calls or Calls()
        self._running: dict[Task, Iterator[Update]] = {}

    def nodes(self) -> list[Bundle]:
        """What each live node has."""
        return [ONE_CORE]

    def need(self, bundle: Bundle) -> Bundle:
        """What a task that asks for this takes here."""
        return ONE_CORE

    def request(self, wanted: Mapping[Bundle, int]) -> None:
        """Tell an autoscaler how many more of each bundle could be used than the nodes hold."""

    def submit(self, task: Task) -> None:
        self._running[task] = perform(task, Workers(self.calls))

    def poll(self) -> list[tuple[Task, Update | Lost]]:
        """News of the tasks, after a short wait at most. A task is forgotten after its last update or its loss."""
        task = next(iter(self._running))
        if (update := next(self._running[task])).last:
            del self._running[task]
        return [(task, update)]

    def cancel(self, task: Task) -> None:
        self._running.pop(task, None)
