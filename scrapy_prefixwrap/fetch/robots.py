"""What the status of robots.txt means, which Scrapy does not look at."""

from __future__ import annotations

from urllib.parse import urljoin, urlsplit

from protego import Protego
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK

from scrapy_prefixwrap.fetch.base import Middleware
from scrapy_prefixwrap.fetch.failures import NotFetched, Reason, reason_of, reason_of_status
from scrapy_prefixwrap.fetch.links import LINK_KEY


def robots_host(request: Request) -> str | None:
    """Return the host whose robots.txt the request asks for, wherever it has been redirected."""
    first = urlsplit(request.meta.get("redirect_urls", [request.url])[0])
    is_robots = request.meta.get("dont_obey_robotstxt") and first.path == "/robots.txt"
    return first.netloc if is_robots else None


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
