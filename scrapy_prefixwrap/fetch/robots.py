"""What Scrapy does not look at in robots.txt: its status, and its ``Crawl-delay``."""

from __future__ import annotations

import asyncio
from collections import defaultdict
from urllib.parse import urljoin, urlsplit

from protego import Protego
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK

from scrapy_prefixwrap.fetch.base import Middleware
from scrapy_prefixwrap.fetch.failures import NotFetched, Reason, reason_of, reason_of_status
from scrapy_prefixwrap.fetch.links import LINK_KEY, robots_host


def rules_of(response: Response) -> Protego:
    return Protego.parse(response.body.decode("utf-8-sig", errors="ignore"))


class RobotsStatus(Middleware):
    """Keeps RFC 9309: a 4xx has no rules, and a 5xx or a network error forbids everything.

    If robots.txt is not obeyed, it is fetched all the same, since it names the sitemaps.
    """

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._is_obeyed = crawler.settings.getbool("ROBOTSTXT_OBEY")
        self._asked: set[str] = set()
        self._unreachable: dict[str, str] = {}

    async def process_request(self, request: Request) -> None:
        host = urlsplit(request.url).netloc
        if host in self._unreachable and not request.meta.get("dont_obey_robotstxt"):
            raise NotFetched(f"robots.txt cannot be read: {self._unreachable[host]}", True)
        if not self._is_obeyed and LINK_KEY in request.meta and host not in self._asked:
            self._asked.add(host)
            url, meta = urljoin(request.url, "/robots.txt"), {"dont_obey_robotstxt": True}
            assert self._crawler.engine
            await self._crawler.engine.download_async(Request(url, NO_CALLBACK, meta=meta))

    def process_response(self, request: Request, response: Response) -> Response:
        if response.status >= 300 and (host := robots_host(request)):
            self._note(host, reason_of_status(response.status))
            return response.replace(body=b"")
        return response

    def process_exception(self, request: Request, exception: Exception) -> Response | None:
        if host := robots_host(request):
            self._note(host, reason_of(exception))
            return Response(request.url)  # Scrapy would log a traceback.
        return None

    def _note(self, host: str, reason: Reason) -> None:
        if self._is_obeyed and reason.is_temporary:
            self._unreachable[host] = reason.text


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
