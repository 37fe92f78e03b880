"""A simulator's calls as Ray tasks.

One actor beside the coordinator starts them all. So runs that ask for the same point share one call, a call outlives
the worker whose run asked for it, and its result is stored even while that run is busy.
"""

import asyncio
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

import ray

from hedgerow.engine.on_ray.demand import ray_options
from hedgerow.engine.on_ray.nested import ATTEMPTS, on_this_node, summary
from hedgerow.engine.resources import Bundle
from hedgerow.errors import StoreError
from hedgerow.loop.evaluating.calls import Call, Calls, deserves_more_time, lost, timed_out
from hedgerow.loop.isolation import plain_signals
from hedgerow.loop.rows import Row
from hedgerow.plugins.parcel import Parcel
from hedgerow.plugins.sources import Snapshot

_MOST_WAITING = 1_000_000  # requests in the actor at once


class _Request(NamedTuple):
    """The actor never opens the parcel, so it runs none of the user's code."""

    key: str
    parcel: Parcel[Call]
    n_objectives: int
    bundle: Bundle
    timeout: float | None


@ray.remote(max_retries=0)
def _make(parcel: Parcel[Call]) -> Iterator[Row | None]:
    """The first item says that the clock has started."""
    plain_signals()
    call = parcel.open()
    call.problem.prepare()
    yield None
    yield call.make()


@ray.remote(num_cpus=0, max_concurrency=_MOST_WAITING)
class _Exchange:
    def __init__(self, held: dict[str, Row]) -> None:
        self.held = held
        self.running: dict[str, asyncio.Task[Row]] = {}
        self.unstored: asyncio.Queue[Row | None] = asyncio.Queue()

    async def result(self, request: _Request) -> Row:
        if (row := self.held.get(request.key)) and not deserves_more_time(row, request.timeout):
            return row
        if request.key not in self.running:
            self.running[request.key] = asyncio.create_task(self._obtain(request))
        return await asyncio.shield(self.running[request.key])

    async def news(self) -> list[Row | None]:
        """The results since the last time, as soon as there is one. None follows the last."""
        first = await self.unstored.get()
        return [first, *(self.unstored.get_nowait() for _ in range(self.unstored.qsize()))]

    async def close(self) -> None:
        self.unstored.put_nowait(None)

    async def _obtain(self, request: _Request) -> Row:
        try:
            self.held[request.key] = row = await self._attempts(request)
        finally:
            del self.running[request.key]
        self.unstored.put_nowait(row)
        return row

    async def _attempts(self, request: _Request) -> Row:
        """A call whose process is lost is made again, since its node may have been taken away."""
        for _ in range(ATTEMPTS):
            stream = _make.options(**ray_options(request.bundle)).remote(request.parcel)
            try:
                await (await anext(stream))
                async with asyncio.timeout(request.timeout):
                    return await (await anext(stream))
            except ray.exceptions.RayTaskError:
                raise
            except TimeoutError:
                await asyncio.to_thread(ray.cancel, stream, force=True)
                return timed_out(request.key, request.n_objectives, request.timeout or 0)
            except (ray.exceptions.RayError, StopAsyncIteration) as error:
                reason = f"its process was lost {ATTEMPTS} times: {summary(error)}"
        return lost(request.key, request.n_objectives, reason)


class RayCalls(Calls):
    """A run that waits for its calls lends them its CPU."""

    def __init__(self, exchange: Any, sources: Snapshot) -> None:
        self.exchange, self.sources = exchange, sources

    def start(self, call: Call) -> Any:
        parcel, bundle = Parcel(call, self.sources), Bundle.from_ray(call.resources)
        request = _Request(call.key, parcel, call.n_objectives, bundle, call.problem.evaluation_timeout())
        return self.exchange.result.remote(request)

    def wait(self, tickets: Mapping[int, Any], seconds: float | None) -> dict[int, Row]:
        references = list(tickets.values())
        ray.wait(references, timeout=seconds)
        ready = set(ray.wait(references, num_returns=len(references), timeout=0)[0])
        return {index: ray.get(ticket) for index, ticket in tickets.items() if ticket in ready}


@contextmanager
def calls_on_ray(held: dict[str, Row], keep: Callable[[list[Row]], None], sources: Snapshot) -> Iterator[RayCalls]:
    """Within, a thread hands each new result to `keep`. Calls that are still running at the end are stopped."""
    exchange = _Exchange.options(scheduling_strategy=on_this_node()).remote(held)  # type: ignore[attr-defined]

    def store_results() -> None:
        # The runs send the same results, and the coordinator reports whatever stops this thread.
        with suppress(ray.exceptions.RayError, StoreError):
            news: list[Row | None] = []
            while None not in news:
                news = ray.get(exchange.news.remote())
                if results := [row for row in news if row]:
                    keep(results)

    storing = threading.Thread(target=store_results, daemon=True)
    storing.start()
    try:
        yield RayCalls(exchange, sources)
    finally:
        exchange.close.remote()
        storing.join()
        ray.kill(exchange)
