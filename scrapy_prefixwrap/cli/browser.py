"""``prefixwrap crawl --render``: pages are drawn in Chromium, through scrapy-playwright."""

from __future__ import annotations

import logging
import shutil
from collections.abc import Sequence
from functools import partial
from importlib.util import find_spec
from typing import Any

from scrapy import Request

from scrapy_prefixwrap.errors import PrefixwrapError
from scrapy_prefixwrap.follow.urls import site_of

_HANDLER = "scrapy_playwright.handler.ScrapyPlaywrightDownloadHandler"
_BROWSERS = ("chromium", "chromium-browser", "google-chrome")


class RenderPages:
    """A downloader middleware that sends pages to the browser, but not robots.txt or sitemaps."""

    def process_request(self, request: Request) -> None:
        if not request.url.endswith(("/robots.txt", ".xml", ".xml.gz")):
            request.meta.setdefault("playwright", True)
            request.meta.setdefault("playwright_page_goto_kwargs", {"wait_until": "networkidle"})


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
    }


def _is_refused(sites: set[tuple[str, int | None]], request: Any) -> bool:
    is_form = request.is_navigation_request() and request.method != "GET"
    return is_form or site_of(request.url) not in sites
