"""Wait while a server is busy or down, and try again."""

from __future__ import annotations

import logging
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from http import HTTPStatus
from time import monotonic, time

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK
from scrapy.utils.httpobj import urlparse_cached

from scrapy_prefixwrap.crawl.loop import POLL, sleep
from scrapy_prefixwrap.crawl.scrapy_internals import is_closing
from scrapy_prefixwrap.fetch.base import Middleware
from scrapy_prefixwrap.fetch.failures import LOST, REFUSED, NotFetched, reason_of, reason_of_status

logger = logging.getLogger("scrapy_prefixwrap")

BUSY = frozenset({429, 502, 503, 504, 520, 521, 522, 523, 524})
"""Statuses by which a server, or a proxy in front of it, says that it cannot answer now."""
FIRST_WAIT = 1.0
"""Seconds. Each further wait for the same request is twice as long."""
WAITS_FOR_A_PAGE = 2
"""Waits after which a page gets only one more, provided that another page is served."""
WAITS_FOR_A_HOST = 7
"""Waits after which a host that serves nothing is given up. They come to two minutes."""
LONGEST_WAIT = 3600
"""Seconds. A host that asks for a longer wait is given up at once."""
LOGGED_WAIT = 8
"""Seconds of waiting from which the log explains the silence."""

_WAITS = "prefixwrap/waits"
_NO_WAIT = "prefixwrap/no_wait"


@dataclass
class _Host:
    paused_until: float = 0
    served: Request | None = None
    """The latest request that succeeded. Repeating it tells a broken page from a broken host."""
    given_up_for: str | None = None


class BackOff(Middleware):
    """Pauses all requests to a host that is busy, for at least as long as ``Retry-After`` says.

    Scrapy's ``RetryMiddleware`` tries again at once, so a few seconds of 429 use up all the tries
    of many pages. That middleware still gets the requests that this one has stopped waiting for.
    """

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if not (
            crawler.settings.getbool("RETRY_ENABLED") and crawler.settings.getint("RETRY_TIMES")
        ):
            raise NotConfigured
        self._hosts: dict[str, _Host] = defaultdict(_Host)

    async def process_request(self, request: Request) -> Request | None:
        host = self._host(request)
        while not host.given_up_for and monotonic() < host.paused_until:
            if is_closing(self._crawler):
                if request.callback in (None, NO_CALLBACK):  # It may not be from the scheduler.
                    raise NotFetched("the crawl was stopped", is_temporary=True)
                return request.replace(dont_filter=True)  # JOBDIR keeps it for the next run.
            await sleep(POLL)
        if host.given_up_for:
            raise NotFetched(f"the site was given up after {host.given_up_for}", is_temporary=True)
        return None

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        reason, asked = reason_of_status(response.status), retry_after(response)
        if response.status in BUSY or (asked and response.status >= 400):
            is_limit = response.status == HTTPStatus.TOO_MANY_REQUESTS
            return await self._try_later(request, reason.text, asked, is_limit) or response
        if response.status < 300 and request.method == "GET":
            self._host(request).served = request
        return response

    async def process_exception(self, request: Request, exception: Exception) -> Request | None:
        reason = reason_of(exception)
        # A host that has never answered may be a typing error, and a timeout was a wait already.
        if self._host(request).served and reason.text in (REFUSED, LOST):
            return await self._try_later(request, reason.text)
        return None

    async def _try_later(
        self, request: Request, reason: str, asked: float = 0, is_limit: bool = False
    ) -> Request | None:
        """Pause the request's host, and return the request again unless waiting is of no use."""
        host, waits = self._host(request), request.meta.get(_WAITS, 0)
        if request.meta.get("dont_retry") or request.meta.get(_NO_WAIT):
            return None
        if asked > LONGEST_WAIT:
            host.given_up_for = f"{reason}, which asks for a wait of {asked / 3600:.1f} hours"
            return None
        meta = {_WAITS: waits + 1}
        self._pause(request, reason, asked)
        # A limit on the rate may let another page through, and still says nothing of this one.
        may_be_broken = waits >= (WAITS_FOR_A_HOST if is_limit or asked else WAITS_FOR_A_PAGE)
        if may_be_broken and await self._serves_others(host):
            meta[_NO_WAIT] = True
        elif waits >= WAITS_FOR_A_HOST:
            host.given_up_for = f"minutes of waiting: {reason}"
            return None
        self._pause(request, reason, FIRST_WAIT * 2 ** min(waits, WAITS_FOR_A_HOST - 1))
        return request.replace(dont_filter=True, meta=request.meta | meta)

    def _pause(self, request: Request, reason: str, seconds: float) -> None:
        host, until = self._host(request), monotonic() + seconds
        if until - max(host.paused_until, monotonic()) >= LOGGED_WAIT - POLL:
            name = urlparse_cached(request).netloc
            logger.warning("Waiting %.0f seconds for %s: %s", seconds, name, reason)
        host.paused_until = max(host.paused_until, until)

    async def _serves_others(self, host: _Host) -> bool:
        """Return whether the host still serves another page, or has never served any."""
        if host.served is None:
            return True
        meta = {"dont_retry": True, "dont_cache": True, "allow_offsite": True}
        probe = Request(host.served.url, NO_CALLBACK, headers=host.served.headers, meta=meta)
        assert self._crawler.engine
        with suppress(Exception):
            return (await self._crawler.engine.download_async(probe)).status not in BUSY
        return False

    def _host(self, request: Request) -> _Host:
        return self._hosts[urlparse_cached(request).netloc]


def retry_after(response: Response) -> float:
    """Return the seconds that ``Retry-After`` asks for, or 0. A date is by the server's clock."""
    asked, sent = (
        (response.headers.get(name) or b"").decode("latin-1").strip()
        for name in ("Retry-After", "Date")
    )
    if until := parsedate_tz(asked):
        now = parsedate_tz(sent)
        return max(0, mktime_tz(until) - (mktime_tz(now) if now else time()))
    return float(asked) if asked.replace(".", "", 1).isdecimal() else 0
