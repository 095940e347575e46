"""A spider that keeps its pages, and has the table written from them when it closes."""

from __future__ import annotations

from collections import Counter
from collections.abc import AsyncIterator
from contextlib import suppress
from functools import cached_property
from typing import Any

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.dupefilters import RFPDupeFilter
from scrapy.http import HtmlResponse, Response, TextResponse

from scrapy_prefixwrap.crawl.scrapy_internals import after_last_response
from scrapy_prefixwrap.errors import PrefixwrapError
from scrapy_prefixwrap.fetch.base import Middleware
from scrapy_prefixwrap.fetch.failures import NotFetched
from scrapy_prefixwrap.fetch.links import LINK_KEY
from scrapy_prefixwrap.follow.frontier import FRUITFUL
from scrapy_prefixwrap.follow.groups import PATIENCE
from scrapy_prefixwrap.follow.links import Link, LinkOutcome
from scrapy_prefixwrap.follow.memory import DiskDict
from scrapy_prefixwrap.follow.scan import Scan
from scrapy_prefixwrap.follow.seen import SeenPage
from scrapy_prefixwrap.follow.spider import SiteSpider
from scrapy_prefixwrap.page.document import response_text
from scrapy_prefixwrap.store import StoredPage
from scrapy_prefixwrap.table.kept import KeptCrawl, KeptPages
from scrapy_prefixwrap.table.scouting import Scout
from scrapy_prefixwrap.table.writer import TableWriter
from scrapy_prefixwrap.templates.shape import pack, sign

MAX_UNFETCHED_SHARE = 0.1
"""A crawl with more of its requests failed has no whole table. Any site has a few broken pages."""

_WAS_KEPT = "prefixwrap/was_kept"


class KeepingSpider(SiteSpider):
    """It needs `KeptPagesMiddleware`, and takes the place of the add-on's spider middleware."""

    kept: KeptPages
    earlier: KeptCrawl
    """What the last crawl with the same start URLs and options has left, however old it is."""
    has_pages: bool
    """Whether the kept pages are this crawl's. An earlier one's stay until the first page comes."""
    appended: Counter[str] | None
    """The rows that earlier parts of a job have appended, or None if it is no such job."""
    is_offline = False
    writer: TableWriter
    error: Exception | None = None
    """What kept the table from being written."""
    is_written = False

    def prepare(self) -> None:
        self.writer = TableWriter(self.crawler, self._config, self.kept, self.appended)
        self.broken_pagers: list[str] = []
        """The lost pagers that the last run lost too, though the page before them is served."""
        self._scout = Scout(self._config, self.writer.settler.examples.all, self.writer.run_trial)
        self.crawler.signals.connect(self._on_opened, signals.spider_opened)
        self.crawler.signals.connect(self.writer.settler.close, signals.engine_stopped)

    @property
    def has_gaps(self) -> bool:
        """Whether the server or the network has kept a large part of the site from the crawl."""
        most = MAX_UNFETCHED_SHARE * self.frontier.asked
        is_locked_out = self.refused >= PATIENCE and self.refused > most
        broken = len(self.broken_pagers)
        return len(self.lost_pagers) > broken or self.unfetched - broken > most or is_locked_out

    async def start(self) -> AsyncIterator[Request]:
        if not self.is_offline:
            async for request in super().start():
                yield request

    def _on_opened(self) -> None:
        after_last_response(self.crawler, self._write)

    def _on_page(self, response: Response, scan: Scan | None, page: SeenPage | None) -> None:
        """Keep the page. The table's writer will judge it again, and count it."""
        if not isinstance(response, TextResponse):
            return
        stored = StoredPage(response.url, response_text(response))
        if scan is None and self.writer.settler.examples.covers(response.url):
            scan = Scan(response.url, pack(sign(stored.page())))  # It is JSON or plain text.
        is_new = page and not page.original and page.outcome in (*FRUITFUL, LinkOutcome.NAME)
        if page and is_new and self._config.includes(response.url):
            self._scout.add(page, stored.page(), self.crawler)
        if scan is None or response.meta.get(_WAS_KEPT) or self.error:
            return
        try:
            if not self.has_pages:
                self.kept.begin(self.earlier)
                self.has_pages = True
            self.kept.add(response.meta[LINK_KEY], self.link_filter.key(response.url), stored, scan)
        except PrefixwrapError as error:
            self.error, self.limit = error, -1

    def _lacks_fields(self, page: SeenPage, link: Link) -> bool:
        return self._scout.is_unwanted(page)

    def _on_item(self, item: Any) -> None:
        """The rows come when no link is left to choose."""

    async def _write(self) -> None:
        if self.error or not self.has_pages:
            return
        assert self.crawler.engine
        for url in filter(self.lost_pagers.get, self.earlier.lost_pagers):
            with suppress(Exception):
                request = self.make_request(self.lost_pagers[url])
                if (await self.crawler.engine.download_async(request)).status < 300:
                    self.broken_pagers.append(url)
        self._seen.clear()  # The writer's survey counts the texts again.
        try:
            await self.writer.write(keeps_views=self.follow_all and not self._config.is_choosy)
            self.is_written = True
        except Exception as error:
            self.error = error


class DiskDupeFilter(RFPDupeFilter):
    """Scrapy's filter of duplicate requests, in constant memory. It has no use for ``JOBDIR``."""

    @cached_property
    def _seen(self) -> DiskDict[None]:
        return DiskDict()

    def request_seen(self, request: Request) -> bool:
        fingerprint = self.fingerprinter.fingerprint(request).hex()
        was_seen, self._seen[fingerprint] = fingerprint in self._seen, None
        return was_seen


class KeptPagesMiddleware(Middleware):
    """Answers a request with its kept page, if the crawl goes on from an earlier one."""

    _spider: KeepingSpider

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._spider.prepare()
        self._resumes = self._spider.has_pages
        self._is_next_part = self._spider.earlier.goes_on

    def process_request(self, request: Request) -> Response | None:
        if self._spider.is_offline:
            raise NotFetched("it is not among the kept pages, and --offline sends no request")
        page = self._resumes and self._spider.kept.page(request.meta.get(LINK_KEY, ""))
        if not page:
            return None
        request.meta[_WAS_KEPT] = True
        if self._is_next_part and self._spider.limit:  # Each part of a job has its own limit.
            self._spider.limit += 1
        return HtmlResponse(page.url, body=page.text.encode(errors="replace"), encoding="utf-8")
