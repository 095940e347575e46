"""The spider and the process behind ``prefixwrap crawl``."""

from __future__ import annotations

import argparse
import re
import sys
from collections import Counter
from collections.abc import AsyncIterator, Iterable, Iterator
from math import inf
from typing import Any
from urllib.parse import urlsplit

from itemadapter import ItemAdapter
from scrapy import Request, Spider, signals
from scrapy.crawler import AsyncCrawlerProcess, Crawler
from scrapy.exceptions import IgnoreRequest, UsageError
from scrapy.http import HtmlResponse, Response
from scrapy.linkextractors import LinkExtractor
from scrapy.settings import Settings
from scrapy.spidermiddlewares.httperror import HttpError
from scrapy.utils.conf import feed_process_params_from_cli
from twisted.python.failure import Failure
from w3lib.url import canonicalize_url

from scrapy_prefixwrap.cli.manners import CrawlDelay
from scrapy_prefixwrap.cli.progress import progress
from scrapy_prefixwrap.crawl.addon import Addon
from scrapy_prefixwrap.crawl.config import PREFIX, Config
from scrapy_prefixwrap.errors import PrefixwrapError
from scrapy_prefixwrap.report.tally import Tally

REASONS_SHOWN = 5
"""Lines under the summary, for pages without a template and again for those without an item."""


def _site(url: str) -> tuple[str, int | None]:
    parts = urlsplit(url)
    port = None if parts.port in (80, 443) else parts.port
    return (parts.hostname or "").removeprefix("www."), port


class SiteSpider(Spider):
    """Follows the links within the sites that it starts at, the nearest pages first."""

    name = "site"

    def __init__(self, options: argparse.Namespace) -> None:
        host, port = _site(options.urls[0])
        super().__init__(re.sub(r"[^\w.-]", "_", f"{host}:{port}" if port else host))
        self.start_urls = options.urls
        self.failures: Counter[str] = Counter()
        self.fetched = 0
        self._sites = set(map(_site, options.urls))
        self._links = LinkExtractor(allow=options.follow, deny=options.skip)
        self._limit = options.limit or inf
        self.asked: set[str] = set()

    def is_on_site(self, url: str) -> bool:
        try:
            return url.startswith(("http://", "https://")) and _site(url) in self._sites
        except ValueError:
            return False

    async def start(self) -> AsyncIterator[Request]:
        for request in self._requests(self.start_urls):
            yield request

    def parse(self, response: Response, **kwargs: Any) -> Iterator[Request]:
        if isinstance(response, HtmlResponse):
            self.fetched += 1
            yield from self._requests(link.url for link in self._links.extract_links(response))
        else:
            self.failures["not HTML"] += 1

    def _requests(self, urls: Iterable[str]) -> Iterator[Request]:
        # Requests are counted, since a limit on responses is overshot by those under way.
        for url in filter(self.is_on_site, urls):
            if len(self.asked) < self._limit and (key := canonicalize_url(url)) not in self.asked:
                self.asked.add(key)
                yield Request(url, errback=self._failed)

    def _failed(self, failure: Failure) -> None:
        error = failure.value
        status = f"status {error.response.status}" if isinstance(error, HttpError) else ""
        self.failures[status or " ".join(str(error).split()) or type(error).__name__] += 1


class StayOnSite:
    """A downloader middleware for redirects. Scrapy's own lets other ports and subdomains by."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> StayOnSite:
        return cls(crawler)

    def process_request(self, request: Request) -> None:
        spider = self._crawler.spider
        # Where a site keeps its robots.txt is its own affair, and the rules hold all the same.
        is_robots = request.meta.get("dont_obey_robotstxt")
        if isinstance(spider, SiteSpider) and not is_robots and not spider.is_on_site(request.url):
            raise IgnoreRequest(f"redirected off the site, to {urlsplit(request.url).netloc}")


_DEFAULTS: dict[str, Any] = {
    "ADDONS": {Addon: 500},
    "DOWNLOADER_MIDDLEWARES": {StayOnSite: 50, CrawlDelay: 950},
    "USER_AGENT": "scrapy-prefixwrap",
    "ROBOTSTXT_OBEY": True,
    "AUTOTHROTTLE_ENABLED": True,
    "AUTOTHROTTLE_START_DELAY": 1,
    "CONCURRENT_REQUESTS_PER_DOMAIN": 2,
    "DEPTH_PRIORITY": 1,
    "SCHEDULER_MEMORY_QUEUE": "scrapy.squeues.FifoMemoryQueue",
    "FEED_EXPORT_ENCODING": "utf-8",
    "FEED_STORE_EMPTY": False,  # A mistyped URL must not wipe out the last crawl's items.
    "LOG_LEVEL": "WARNING",
    "LOG_FORMAT": "%(levelname)s: %(message)s",
    "REMOTE_CONTROL_ENABLED": False,
    "TELNETCONSOLE_ENABLED": False,
}


def _settings(options: argparse.Namespace) -> Settings:
    settings = Settings(_DEFAULTS)
    for name in "include", "exclude", "examples", "store", "furniture", "typed", "records":
        if value := getattr(options, name):
            settings.set(PREFIX + name.upper(), value)
    settings.setdict(dict(options.settings))
    try:
        feeds = feed_process_params_from_cli(
            settings, options.append or [], overwrite_output=options.overwrite
        )
    except UsageError as error:
        raise PrefixwrapError(str(error)) from None
    settings.set("FEEDS", feeds)
    Config.from_settings(settings)  # A wrong one is told in a line, before anything starts.
    return settings


def crawl_site(options: argparse.Namespace) -> int:
    process = AsyncCrawlerProcess(_settings(options))
    crawler, tally = process.create_crawler(SiteSpider), Tally()
    with progress(None) as bar:

        def on_response(spider: SiteSpider) -> None:
            bar.total, bar.n = len(spider.asked), spider.fetched + spider.failures.total()
            bar.update(0)

        def on_item(item: Any) -> None:
            tally.add(ItemAdapter(item))
            templates = tally.templates.keys() - {None}
            bar.set_postfix_str(f"{len(templates)} templates", refresh=False)

        crawler.signals.connect(on_response, signals.response_received)
        crawler.signals.connect(on_item, signals.item_scraped)
        crawling = process.crawl(crawler, options)
        process.start()
    if crawling.done() and not crawling.cancelled():
        crawling.result()
    assert isinstance(crawler.spider, SiteSpider)
    assert crawler.stats
    return _sum_up(crawler.spider, tally, crawler.stats.get_stats())


def _sum_up(spider: SiteSpider, tally: Tally, stats: dict[str, Any]) -> int:
    if stats.get("finish_reason") == "prefixwrap_examples":
        return 1  # The log has said which example, and why.
    if not spider.fetched:
        raise PrefixwrapError(f"no page was fetched: {'; '.join(spider.failures) or 'stopped'}")
    lines = [str(tally)]
    for what, reasons in (
        ("without a template", tally.reasons),
        ("without an item", spider.failures),
    ):
        lines += [f"{count} {what}: {why}" for why, count in reasons.most_common(REASONS_SHOWN)]
    print(*lines, sep="\n", file=sys.stderr)
    if any(key.startswith(("feedexport/failed_count", "log_count/CRITICAL")) for key in stats):
        raise PrefixwrapError("the items could not all be written")
    return 0
