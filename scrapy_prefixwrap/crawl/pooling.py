"""Fill up a sample with pages that other workers hold."""

from __future__ import annotations

from contextlib import suppress

from scrapy_prefixwrap.crawl.loop import sleep
from scrapy_prefixwrap.crawl.spool import Spool
from scrapy_prefixwrap.errors import PageError
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.templates.router import Router
from scrapy_prefixwrap.templates.shape import ALIKE
from scrapy_prefixwrap.templates.waiting import Group

CONSIDERED = 100
"""Of the others' pages, the newest. Each has to be parsed."""


async def borrowed(group: Group, wanted: int, spool: Spool, router: Router) -> list[Page]:
    """Up to *wanted* pages that would wait in *group*. Their items remain their holders' job."""
    pages: list[Page] = []
    for stored in await spool.call(lambda store: store.others(CONSIDERED)) if wanted > 0 else ():
        if len(pages) < wanted and stored.meta.get("template") == group.template:
            with suppress(PageError):
                route = router.route(Page(stored.text, stored.url), group.template)
                is_read = route.match is not None and route.match.fits
                if not is_read and group.shape.likeness(route.signature) >= ALIKE:
                    pages.append(Page(stored.text, stored.url))  # without a tree, to be pickled
            await sleep(0)
    return pages
