"""Know when the items of a held page are stored, so that the page can leave the store."""

from __future__ import annotations

from typing import Any
from weakref import WeakSet

from pydispatch.robustapply import robustApply  # type: ignore[import-untyped]
from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.extensions.feedexport import FeedExporter, FeedSlot

from scrapy_prefixwrap.crawl.reporter import Reporter

BUFFERED = 2000
"""Pages whose items a pipeline may still have in a buffer. A pipeline gives no receipt."""


class Receipts:
    """Follows the held pages whose items have left, and the feed files that those went to.

    Scrapy counts a failed upload, but not a failed write. So a file is stored only if no write to
    it has failed and ``feed_slot_closed`` was sent for it. Create this once the spider is open.
    """

    def __init__(self, crawler: Crawler, reporter: Reporter) -> None:
        self._crawler = crawler
        self._reporter = reporter
        self._keys: list[str] = []
        self._forgotten = 0
        self._open_files: dict[FeedSlot, int] = {}
        """For each file that has items, how many pages had been sent before its first."""
        self._closed_files: WeakSet[FeedSlot] = WeakSet()
        self._write_failed = self._spider_closed = False
        self._feeds = crawler.get_extension(FeedExporter)
        crawler.signals.connect(self._on_spider_closed, signals.spider_closed)
        if self._feeds:
            crawler.signals.disconnect(self._feeds.item_scraped, signals.item_scraped)
            crawler.signals.connect(self._export, signals.item_scraped)
            crawler.signals.connect(self._on_file_closed, signals.feed_slot_closed)
            crawler.signals.connect(self._on_feeds_closed, signals.feed_exporter_closed)

    def sent(self, key: str) -> None:
        """Note that a page's items have gone through the pipelines."""
        self._keys.append(key)

    def stored(self) -> list[str]:
        """Return the keys of the pages whose items are safe, the oldest first."""
        if self._has_failed:
            return []
        safe = self._sent if self._spider_closed else self._sent - BUFFERED
        return self._keys[: max(min([safe, *self._open_files.values()]) - self._forgotten, 0)]

    def forget(self, count: int) -> None:
        """Note that the oldest *count* pages have left the store."""
        del self._keys[:count]
        self._forgotten += count

    @property
    def _sent(self) -> int:
        return self._forgotten + len(self._keys)

    @property
    def _has_failed(self) -> bool:
        stats = self._crawler.stats.get_stats() if self._crawler.stats else {}
        return self._write_failed or any(k.startswith("feedexport/failed_count/") for k in stats)

    def _export(self, **arguments: Any) -> Any:
        assert self._feeds
        # The item may complete a batch, whose file then leaves the list.
        before = self._feeds.slots
        try:
            return robustApply(self._feeds.item_scraped, **arguments)
        except OSError:
            self._write_failed = True
            raise
        finally:
            for slot in (*before, *self._feeds.slots):
                if slot.itemcount and slot not in self._closed_files:
                    self._open_files.setdefault(slot, self._sent)

    def _on_file_closed(self, slot: FeedSlot) -> None:
        self._open_files.pop(slot, None)
        self._closed_files.add(slot)

    def _on_feeds_closed(self) -> None:
        if self._has_failed or self._open_files:
            self._reporter.feeds_failed(len(self._keys))

    def _on_spider_closed(self) -> None:
        self._spider_closed = True
