"""What a crawl needs from Scrapy's engine beyond its signals. Only this module knows its slot."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.utils.defer import deferred_from_coro, maybe_deferred_to_future

from scrapy_prefixwrap.crawl.loop import POLL, sleep


def after_last_response(crawler: Crawler, flush: Callable[[], Awaitable[None]]) -> None:
    """Run *flush* when the spider closes, while the downloader, pipelines and feeds are open.

    No signal comes then: ``spider_idle`` is skipped when a crawl is stopped, and ``spider_closed``
    is too late. A closing engine waits for its requests in progress, so one is added that is never
    sent and lasts until *flush* is done. Pipelines can then still download.
    """
    engine: Any = crawler.engine
    slot, close = engine._slot, engine._slot.close

    async def flush_and_close() -> None:
        slot.add_request(placeholder := Request("data:,"))
        closed = deferred_from_coro(close())
        try:
            await sleep(0)
            while len(slot.inprogress) > 1:
                await sleep(POLL)
            await flush()
        finally:
            slot.remove_request(placeholder)
            await maybe_deferred_to_future(closed)

    slot.close = flush_and_close


def recheck_idle(crawler: Crawler) -> None:
    """Make an idle engine look for work now. Its heartbeat would, but only within five seconds."""
    engine: Any = crawler.engine
    with suppress(AttributeError):
        engine._slot.nextcall.schedule()


class DownloadPause:
    """Stops new downloads for a while. A pause that someone else asked for is left alone.

    Keeping responses waiting would do too, but Scrapy spends about 250 KB on each.
    """

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._is_on = False

    def start(self) -> None:
        if (engine := self._crawler.engine) and not engine.paused:
            self._is_on = True
            engine.pause()

    def end(self) -> None:
        if self._is_on and (engine := self._crawler.engine):
            self._is_on = False
            engine.unpause()
            recheck_idle(self._crawler)
