"""Waiting that works on every reactor, and without one."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from time import monotonic
from typing import TypeVar

from scrapy.utils.asyncio import call_later, is_asyncio_available
from scrapy.utils.defer import maybe_deferred_to_future
from twisted.internet.defer import Deferred

T = TypeVar("T")

POLL = 0.05
"""Seconds between looks at work that must end before we go on."""
TURN = 0.02
"""Seconds that a long job may keep the event loop before it lets other work run."""


async def result_of(future: Future[T]) -> T:
    """Wait for another thread's result. Several callers may wait for the same future."""
    if is_asyncio_available():
        return await asyncio.shield(asyncio.wrap_future(future))
    from twisted.internet import reactor

    done: Deferred[Future[T]] = Deferred()
    future.add_done_callback(lambda _: reactor.callFromThread(done.callback, future))
    return (await done).result()


async def in_thread(function: Callable[..., T], *arguments: object) -> T:
    """Call a function that takes time with the size of a crawl, while the event loop runs on."""
    with ThreadPoolExecutor(1) as pool:
        return await result_of(pool.submit(function, *arguments))


async def sleep(seconds: float) -> None:
    done: Deferred[None] = Deferred()
    call_later(seconds, done.callback, None)
    await maybe_deferred_to_future(done)


async def in_turns(items: Iterable[T]) -> AsyncIterator[T]:
    """Yield *items*, and let the event loop run whenever they have kept it for a `TURN`."""
    start = monotonic()
    for item in items:
        yield item
        if monotonic() - start > TURN:
            await sleep(0)
            start = monotonic()
