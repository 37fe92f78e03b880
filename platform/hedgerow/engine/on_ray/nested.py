"""Parallelism inside a run: members on pooled actors, and searches as tasks.

Nothing here can deadlock. Actors hold no CPU, and a run that waits lends its own to the tasks that it waits for.
"""

import time
from collections.abc import Callable, Sequence
from typing import Any

import ray
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from hedgerow.contracts.part import Part
from hedgerow.contracts.strategy import Strategy
from hedgerow.contracts.surrogate import Surrogate
from hedgerow.loop.clocks import cpu_clock
from hedgerow.loop.evaluating.calls import Calls
from hedgerow.loop.isolation import one_thread, plain_signals
from hedgerow.loop.workers import Accounts, Parallelism, Result, Workers
from hedgerow.plugins.parcel import Parcel
from hedgerow.plugins.sources import Snapshot

ATTEMPTS = 3
MOST_ACTORS = 8  # per worker; further members queue on them
PIECE_SECONDS = 0.02  # the least that pays for a task

_actors: list[Any] = []  # this worker's pool, which outlives rounds and runs and dies with it
_piece_seconds: dict[str, float] = {}  # the last cost of each kind of piece


def summary(error: BaseException) -> str:
    """Ray's errors go on for pages."""
    return f"{type(error).__name__}: {str(error).strip().partition(chr(10))[0]}"


def _prepared(parcel: Parcel[tuple[Sequence[Part], Callable[..., Any]]]) -> tuple[Sequence[Part], Callable[..., Any]]:
    plain_signals()
    parts, call = parcel.open()
    for part in parts:
        part.prepare()
    return parts, call


def _timed(call: Callable[..., Result], *arguments: Any) -> tuple[Result, float]:
    with one_thread():
        start = cpu_clock()
        return call(*arguments), cpu_clock() - start


@ray.remote(max_retries=ATTEMPTS - 1)
def _piece(parcel: Parcel[Any]) -> tuple[Any, float]:
    return _timed(_prepared(parcel)[1])


@ray.remote(num_cpus=0)
class _Member:
    def call(self, parcel: Parcel[Any], workers: "RayTasks") -> tuple[Any, float]:
        workers.parts, call = _prepared(parcel)
        return _timed(call, workers)


class RayTasks(Workers):
    """Fans `map` out. An actor's member gets this form, so portfolios within portfolios start no further actors."""

    parallelism: Parallelism

    def __init__(self, parallelism: Parallelism, sources: Snapshot, idle: float | None = None) -> None:
        self.parallelism, self.sources, self.idle = parallelism, sources, idle
        self.parts: Sequence[Part] = []  # what a task must prepare
        self._counted = -1.0, 0.0

    def idle_cores(self) -> float:
        if self.idle is not None:
            return self.idle
        if time.monotonic() - self._counted[0] > 0.5:
            self._counted = time.monotonic(), ray.available_resources().get("CPU", 0)
        return self._counted[1]

    def map(self, calls: Sequence[Callable[[], Result]], accounts: Accounts, kind: str) -> list[Result]:
        pays = self.parallelism == "auto" and len(calls) > 1 and _piece_seconds.get(kind, 0) >= PIECE_SECONDS
        if self.parallelism == "nested" or (pays and self.idle_cores() >= 1):
            answers = ray.get([_piece.remote(Parcel((self.parts, call), self.sources)) for call in calls])
            results, seconds = [result for result, _ in answers], [each for _, each in answers]
            accounts.tasks += len(calls)
            accounts.add_remote(seconds)
        else:
            start = cpu_clock()
            results = super().map(calls, accounts, kind)
            seconds = [cpu_clock() - start]
        _piece_seconds[kind] = sum(seconds) / max(len(calls), 1)
        return results


class RayWorkers(RayTasks):
    """What a run's own process gets."""

    def __init__(self, parallelism: Parallelism, sources: Snapshot, calls: Calls) -> None:
        super().__init__(parallelism, sources)
        self.calls = calls

    def prepare(self, strategy: Strategy) -> None:
        members = () if self.parallelism == "runs" else strategy.consulted()
        apart = {id(part) for member in members for part in member.parts() if not isinstance(part, Surrogate)}
        self.parts = [part for part in strategy.parts() if id(part) not in apart]
        for part in self.parts:
            part.prepare()
        self._on_actors(members, [_nothing] * len(members))

    def consult(
        self, members: Sequence[Strategy], calls: Sequence[Callable[[Workers], Result]], accounts: Accounts
    ) -> list[Result | str]:
        if self.parallelism == "runs":
            return super().consult(members, calls, accounts)
        answers = self._on_actors(members, calls)
        accounts.actor_calls += len(calls)
        accounts.add_remote([answer[1] for answer in answers if not isinstance(answer, str)])
        return [answer if isinstance(answer, str) else answer[0] for answer in answers]

    def _on_actors(
        self, members: Sequence[Strategy], calls: Sequence[Callable[[Workers], Result]]
    ) -> list[tuple[Result, float] | str]:
        """Calls carry all their state, so a dead actor's replacement gives the same answer."""
        idle = self.idle_cores() - (len(calls) - 1) if calls and self.parallelism == "auto" else 0
        workers = RayTasks(self.parallelism, self.sources, idle)
        parcels = [Parcel((list(member.parts()), call), self.sources) for member, call in zip(members, calls)]
        while len(_actors) < min(len(calls), MOST_ACTORS):
            _actors.append(_new_actor())
        answers: dict[int, tuple[Result, float] | str] = {}
        waiting = list(range(len(calls)))
        for _ in range(ATTEMPTS):
            sent = [(k, actor := _actors[k % MOST_ACTORS], actor.call.remote(parcels[k], workers)) for k in waiting]
            waiting = []
            for k, actor, reference in sent:
                try:
                    answers[k] = ray.get(reference)
                except (ray.exceptions.RayActorError, ray.exceptions.OutOfMemoryError) as error:
                    answers[k] = f"its actor was lost {ATTEMPTS} times: {summary(error)}"
                    waiting.append(k)
                    if _actors[k % MOST_ACTORS] is actor:
                        _actors[k % MOST_ACTORS] = _new_actor()
        return [answers[k] for k in range(len(calls))]


def on_this_node() -> Any:
    return NodeAffinitySchedulingStrategy(ray.get_runtime_context().get_node_id(), soft=False)


def _new_actor() -> Any:
    return _Member.options(scheduling_strategy=on_this_node()).remote()  # type: ignore[attr-defined]


def _nothing(workers: Workers) -> None:
    """Called so that an actor starts and prepares its member."""


def release_actors() -> None:
    """An actor ends when its last handle is dropped."""
    _actors.clear()
