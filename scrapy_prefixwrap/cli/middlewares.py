"""The downloader middlewares of ``prefixwrap crawl``."""

from __future__ import annotations

import asyncio
from collections import defaultdict
from urllib.parse import urlsplit

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from scrapy_prefixwrap.fetch.failures import LOGIN, NotFetched
from scrapy_prefixwrap.fetch.links import is_login_redirect
from scrapy_prefixwrap.fetch.robots import robots_host, rules_of
from scrapy_prefixwrap.follow.spider import SiteSpider


class StayOnSite:
    """Refuses redirects to other sites. Scrapy's own check allows other ports and subdomains."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> StayOnSite:
        return cls(crawler)

    def process_request(self, request: Request) -> None:
        spider = self._crawler.spider
        assert isinstance(spider, SiteSpider)
        # A site may keep its robots.txt elsewhere, and the rules hold all the same.
        if not robots_host(request) and not spider.link_filter.is_on_site(request.url):
            host = urlsplit(request.url).netloc.rpartition("@")[2]
            off_site = f"redirected off the site, to {host}"
            raise NotFetched(LOGIN if is_login_redirect(request) else off_site)


class CrawlDelay:
    """Keeps the ``Crawl-delay`` of robots.txt, which Scrapy does not read.

    One request at a time goes to such a site, each that long after the last answer.
    It must be the nearest to the downloader, so that every request that it admits is sent.
    """

    def __init__(self, agent: str) -> None:
        self._agent = agent
        self._delays: dict[str, float] = {}
        self._turns: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._running: dict[Request, asyncio.Lock] = {}

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> CrawlDelay:
        settings = crawler.settings
        if not settings.getbool("ROBOTSTXT_OBEY"):
            raise NotConfigured
        middleware = cls(settings["ROBOTSTXT_USER_AGENT"] or settings["USER_AGENT"])
        crawler.signals.connect(middleware._read_rules, signals.response_received)
        crawler.signals.connect(middleware._end, signals.request_left_downloader)
        return middleware

    def _read_rules(self, response: Response, request: Request) -> None:
        if host := robots_host(request):
            self._delays[host] = rules_of(response).crawl_delay(self._agent) or 0

    async def process_request(self, request: Request) -> None:
        if delay := self._delays.get(site := urlsplit(request.url).netloc):
            await self._turns[site].acquire()
            self._running[request] = self._turns[site]
            await asyncio.sleep(delay)

    def _end(self, request: Request) -> None:
        if turn := self._running.pop(request, None):
            turn.release()
