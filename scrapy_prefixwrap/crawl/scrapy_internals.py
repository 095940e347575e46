"""What a crawl needs of Scrapy's private or undocumented parts, for want of a public way.

Only subclasses of Scrapy's feed components and `page.document.response_text` use such parts too.
``tests/test_scrapy_internals.py`` has a test for each, which fails when Scrapy changes the part.
"""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from contextlib import suppress
from inspect import getclosurevars
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares import cookies
from scrapy.http import Response
from scrapy.utils.defer import deferred_from_coro, maybe_deferred_to_future
from tldextract import TLDExtract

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


def is_closing(crawler: Crawler) -> bool:
    """Return whether the crawl has been stopped, and only waits for its requests in progress."""
    engine: Any = crawler.engine
    return engine._slot is None or engine._slot.closing is not None


async def send_item(crawler: Crawler, item: Any, response: Response) -> None:
    """Pass an item through the pipelines and to the feeds, outside any callback."""
    assert crawler.engine
    await crawler.engine.scraper.start_itemproc_async(item, response=response)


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


def use_bundled_suffix_list() -> None:
    """Keep the cookie middleware from downloading the public suffix list at the first cookie."""
    cookies._split_domain = TLDExtract(
        cache_dir=None, suffix_list_urls=(), include_psl_private_domains=True
    )


def inspecting_command(crawler: Crawler) -> str | None:
    """Return "shell", "fetch", "check" or "parse" if that command runs, or None in a real crawl.

    Scrapy does not tell a component which command runs, but each leaves a sign: the shell has no
    spider yet, and the others replace the spider's ``start``. ``view`` counts as ``fetch``.
    """
    if crawler.spider is None:
        return "shell"
    package, _, name = str(crawler.spidercls.start.__module__).rpartition(".")
    return name if package == "scrapy.commands" and name != "bench" else None


def show_in_parse(crawler: Crawler, response: Response, items: list[Any]) -> list[Any]:
    """Add *items* to those that ``scrapy parse`` prints, and return those that are for its feed."""
    scope = getclosurevars(crawler.spidercls.start).nonlocals
    command, options, depth = scope["self"], scope["opts"], response.meta.get("_depth", 1)
    return list(command.scraped_data((items, [], options, depth, crawler.spider, None)))
