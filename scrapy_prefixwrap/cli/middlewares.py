"""The downloader middlewares of ``prefixwrap crawl``."""

from __future__ import annotations

import asyncio
from collections import defaultdict
from urllib.parse import urlsplit

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from scrapy_prefixwrap.fetch.base import Middleware
from scrapy_prefixwrap.fetch.failures import LOGIN, NotFetched
from scrapy_prefixwrap.fetch.links import is_login_redirect
from scrapy_prefixwrap.fetch.robots import robots_host, rules_of


class StayOnSite(Middleware):
    """Refuses redirects to other sites. Scrapy's own check allows other ports and subdomains."""

    def process_request(self, request: Request) -> None:
        # A site may keep its robots.txt elsewhere, and the rules hold all the same.
        if not robots_host(request) and not self._spider.link_filter.is_on_site(request.url):
            host = urlsplit(request.url).netloc.rpartition("@")[2]
            off_site = f"redirected off the site, to {host}"
            raise NotFetched(LOGIN if is_login_redirect(request) else off_site)


class CrawlDelay(Middleware):
    """Keeps the ``Crawl-delay`` of robots.txt, which Scrapy does not read.

    One request at a time goes to such a site, each that long after the last answer.
    It must be the nearest to the downloader, so that every request that it admits is sent.
    """

    def __init__(self, crawler: Crawler) -> None:
        if not crawler.settings.getbool("ROBOTSTXT_OBEY"):
            raise NotConfigured
        crawler.signals.connect(self._read_rules, signals.response_received)
        crawler.signals.connect(self._end, signals.request_left_downloader)
        self._agent = crawler.settings["ROBOTSTXT_USER_AGENT"] or crawler.settings["USER_AGENT"]
        self._delays: dict[str, float] = {}
        self._turns: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._running: dict[Request, asyncio.Lock] = {}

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
