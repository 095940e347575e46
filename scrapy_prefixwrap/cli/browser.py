"""``prefixwrap crawl --render``: pages are drawn in Chromium, through scrapy-playwright."""

from __future__ import annotations

import asyncio
import logging
import shutil
from collections.abc import Sequence
from functools import partial
from importlib.util import find_spec
from typing import Any
from urllib.parse import unquote, urlsplit

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response

from scrapy_prefixwrap.errors import PrefixwrapError
from scrapy_prefixwrap.fetch.base import Middleware
from scrapy_prefixwrap.fetch.links import LINK_KEY, MAY_BE_SITEMAP, robots_host
from scrapy_prefixwrap.follow.actions import url_acts
from scrapy_prefixwrap.follow.urls import site_of

NAVIGATION_TIMEOUT = 30_000
"""Milliseconds, as Playwright has it by default."""
SHARE_OF_TIMEOUT_FOR_QUIET = 1 / 3
"""Each page of a site that polls waits this long, and so may a page whose data comes late."""

_STATUS_ASKED = "prefixwrap/status_asked"
_HANDLER = "scrapy_playwright.handler.ScrapyPlaywrightDownloadHandler"
_BROWSERS = ("chromium", "chromium-browser", "google-chrome")


class RenderPages(Middleware):
    """A downloader middleware that sends pages to the browser, but not robots.txt or sitemaps."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        timeout = crawler.settings.getfloat("PLAYWRIGHT_DEFAULT_NAVIGATION_TIMEOUT")
        self._patience = (timeout or NAVIGATION_TIMEOUT) * SHARE_OF_TIMEOUT_FOR_QUIET

    def process_request(self, request: Request) -> None:
        from scrapy_playwright.page import PageMethod  # type: ignore[import-untyped]

        is_sitemap = self._spider.link_filter.is_sitemap(request.meta.get(LINK_KEY, ""))
        if not (is_sitemap or robots_host(request) or request.url.endswith((".xml", ".xml.gz"))):
            request.meta.setdefault("playwright", True)
            request.meta["playwright_page_goto_kwargs"] = {"wait_until": "domcontentloaded"}
            request.meta["playwright_page_methods"] = [PageMethod(_wait_for_quiet, self._patience)]

    def process_response(self, request: Request, response: Response) -> Request | Response:
        is_drawn, is_page = request.meta.get("playwright"), isinstance(response, HtmlResponse)
        if response.status != 200:
            return response
        if is_drawn and not is_page and request.meta.get(MAY_BE_SITEMAP):
            return _again(request, playwright=False)  # The browser wraps a text in HTML.
        if not is_drawn and is_page and request.meta.get(_STATUS_ASKED):
            return _again(request, playwright=True)  # The error has passed.
        return response

    def process_exception(self, request: Request, exception: Exception) -> Request | None:
        """Ask without the browser if that hides the status, as it does for an empty error page."""
        if "ERR_HTTP_RESPONSE_CODE_FAILURE" in str(exception) and _STATUS_ASKED not in request.meta:
            return _again(request, playwright=False, **{_STATUS_ASKED: True})
        return None


def _again(request: Request, **meta: bool) -> Request:
    return request.replace(dont_filter=True, meta=request.meta | meta)


async def _wait_for_quiet(page: Any, milliseconds: float) -> None:
    """Wait until the page's network is quiet. A page that keeps polling is taken as it is."""
    from playwright.async_api import TimeoutError as StillBusy

    try:
        await page.wait_for_load_state("networkidle", timeout=milliseconds)
    except StillBusy:
        # scrapy-playwright would now wait for the load event, which one stuck picture holds back.
        page.wait_for_load_state = lambda **_: asyncio.sleep(0)


def settings_for(urls: Sequence[str]) -> dict[str, Any]:
    """Return the settings for a browser that can reach the sites of *urls* and nothing else."""
    if find_spec("scrapy_playwright") is None:
        raise PrefixwrapError("--render needs the extra 'render', which brings scrapy-playwright")
    # It logs a traceback for each page that fails, which the closing table has in a line.
    logging.getLogger("scrapy-playwright").addFilter(lambda record: not record.exc_info)
    sites = set(map(site_of, urls))
    # Redirects, sockets and the browser's own traffic do not pass through PLAYWRIGHT_ABORT_REQUEST.
    addresses = [
        f"{www}{host}:{each}" if ":" not in host else f"[{host}]:{each}"
        for host, port in sites
        for www in ("", "www.")
        for each in ([port] if port else [80, 443])
    ]
    rules = [*(f"MAP {each} {each}" for each in addresses), "MAP * ~NOTFOUND"]
    launch: dict[str, Any] = {"args": [f"--host-resolver-rules={', '.join(rules)}"]}
    if installed := next(filter(None, map(shutil.which, _BROWSERS)), None):
        launch["executable_path"] = installed
    return {
        "DOWNLOAD_HANDLERS": {"http": _HANDLER, "https": _HANDLER},
        "DOWNLOADER_MIDDLEWARES": {RenderPages: 60},
        "PLAYWRIGHT_LAUNCH_OPTIONS": launch,
        "PLAYWRIGHT_ABORT_REQUEST": partial(_is_refused, sites),
        "PLAYWRIGHT_CONTEXTS": _contexts(urls),
    }


def _contexts(urls: Sequence[str]) -> dict[str, Any]:
    """Give the browser a start URL's password, which the requests of a page's scripts need too."""
    for parts in map(urlsplit, urls):
        if parts.username is not None:
            login = {"username": unquote(parts.username), "password": unquote(parts.password or "")}
            login["origin"] = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
            return {"default": {"http_credentials": login}}
    return {}


def _is_refused(sites: set[tuple[str, int | None]], request: Any) -> bool:
    is_action = request.is_navigation_request() and (
        request.method != "GET" or (request.frame.parent_frame and url_acts(request.url))
    )
    return is_action or site_of(request.url) not in sites
