"""Fill up a sample with pages that other workers hold."""

from __future__ import annotations

from contextlib import suppress
from time import monotonic

from scrapy_prefixwrap.crawl.loop import sleep
from scrapy_prefixwrap.crawl.spool import Spool
from scrapy_prefixwrap.errors import PageError
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.store import StoredPage
from scrapy_prefixwrap.templates.router import Router
from scrapy_prefixwrap.templates.shape import ALIKE, Signature
from scrapy_prefixwrap.templates.waiting import Group

CONSIDERED = 100
"""How many of the other workers' pages are looked at. Each has to be parsed."""
FRESH = 2.0
"""Seconds for which one look at them serves, since hundreds of groups may ask in a row."""


class PeerPages:
    """The others' pages that no wrapper reads. Their items remain their holders' job."""

    def __init__(self, spool: Spool, router: Router) -> None:
        self._spool = spool
        self._router = router
        self._pages: list[tuple[StoredPage, Signature]] = []
        self._until = 0.0

    async def like(self, group: Group) -> list[Page]:
        """Return the pages that would wait in *group*."""
        if monotonic() >= self._until:
            await self._look()
        return [
            page.page()
            for page, signature in self._pages
            if page.meta.get("template") == group.template
            and group.shape.likeness(signature) >= ALIKE
        ]

    async def _look(self) -> None:
        self._pages = []
        for page in await self._spool.call(lambda store: store.others(CONSIDERED)):
            with suppress(PageError):
                route = self._router.route(page.page(), page.meta.get("template"))
                if route.match is None or not route.match.fits:
                    self._pages.append((page, route.signature))
            await sleep(0)
        self._until = monotonic() + FRESH
