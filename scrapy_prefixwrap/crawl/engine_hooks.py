"""The points in a crawl's life at which held pages must be seen to."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from scrapy.crawler import Crawler


def before_pipelines_close(crawler: Crawler, flush: Callable[[], Awaitable[None]]) -> None:
    """Run *flush* after the last response, while pipelines and feeds are still open.

    No signal comes then: ``spider_idle`` is skipped when a crawl is stopped, and ``spider_closed``
    is too late. Replacing ``ITEM_PROCESSOR`` would do, but a project may have its own.
    """
    scraper: Any = crawler.engine and crawler.engine.scraper
    close = scraper.close_spider_async

    async def flush_and_close() -> None:
        try:
            await flush()
        finally:
            await close()

    scraper.close_spider_async = flush_and_close


def recheck_idle(crawler: Crawler) -> None:
    """Spare an idle engine the wait for its heartbeat, which does the same within five seconds."""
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

    def apply(self) -> None:
        if (engine := self._crawler.engine) and not engine.paused:
            self._is_on = True
            engine.pause()

    def release(self) -> None:
        if self._is_on and (engine := self._crawler.engine):
            self._is_on = False
            engine.unpause()
            recheck_idle(self._crawler)


def feeds_are_stored(crawler: Crawler) -> bool:
    stats = crawler.stats.get_stats() if crawler.stats else {}
    return not any(key.startswith("feedexport/failed_count/") for key in stats)
