"""The user and password of a start URL, as HTTP basic authentication."""

from __future__ import annotations

from base64 import b64encode
from urllib.parse import unquote_to_bytes, urlsplit

from scrapy import Request, signals
from scrapy.crawler import Crawler

from scrapy_prefixwrap.fetch.base import Middleware
from scrapy_prefixwrap.follow.urls import site_of


class StartUrlPasswords(Middleware):
    """Sends a start URL's password to its site alone, and never from HTTPS over to HTTP.

    A request has the header only while it is downloaded, so that no queue or cache stores it.
    """

    def __init__(self, crawler: Crawler) -> None:
        crawler.signals.connect(self._remove_header, signals.request_left_downloader)
        self._headers: dict[tuple[str, tuple[str, int | None]], bytes] = {}
        for url in getattr(crawler.spider, "start_urls", []):
            if (parts := urlsplit(url)).username is not None:
                pair = unquote_to_bytes(f"{parts.username}:{parts.password or ''}")
                for scheme in parts.scheme, "https":
                    self._headers[scheme, site_of(url)] = b"Basic " + b64encode(pair)

    def process_request(self, request: Request) -> None:
        if header := self._header_for(request):
            request.headers.setdefault("Authorization", header)

    def _remove_header(self, request: Request) -> None:
        if request.headers.get("Authorization", b"") == self._header_for(request):
            del request.headers["Authorization"]

    def _header_for(self, request: Request) -> bytes | None:
        if not self._headers:
            return None
        return self._headers.get((urlsplit(request.url).scheme, site_of(request.url)))
