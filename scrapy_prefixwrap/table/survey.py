"""How the kept pages relate to each other. The order in which they came makes no difference."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import fields
from functools import lru_cache

from scrapy_prefixwrap.crawl.loop import in_turns
from scrapy_prefixwrap.follow.links import Link, LinkOutcome
from scrapy_prefixwrap.follow.memory import DiskDict
from scrapy_prefixwrap.follow.scan import ScannedLink
from scrapy_prefixwrap.follow.seen import SeenPage, SeenPages
from scrapy_prefixwrap.follow.urls import is_next, path_of, shorter_forms
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.store import StoredPage
from scrapy_prefixwrap.table.kept import KeptPages
from scrapy_prefixwrap.templates.shape import Shape, sign, unpack

MIN_REPEATED_SHARE = 0.5
"""A page with this share of its text on the pages that it links to is a listing of those."""


class Survey:
    """Judges each kept page as the spider does, but with all the links to the page known."""

    def __init__(self, kept: KeptPages) -> None:
        self._kept = kept
        self._seen = SeenPages()
        self.texts_of = self._seen.texts_of
        self.shape_of = lru_cache(self._shape_of)
        self._redirects = kept.redirects()
        self._links: DiskDict[Link] = DiskDict()
        self.pages: dict[str, SeenPage] = {}
        """All pages, by their keys."""
        self.excluded: set[SeenPage] = set()
        """Those that give no row of their own, though they may extend one or be its teaser."""
        self.dependents: dict[SeenPage, list[SeenPage]] = defaultdict(list)
        """For a page, its views, filters and further pages."""
        self.further_pages: dict[SeenPage, list[SeenPage]] = {}
        """For a page, those of its dependents that its pager leads to, in that order."""
        self.cut_short: set[SeenPage] = set()
        """The pages whose pager leads to a page that was not fetched."""

    async def judge(self, includes: Callable[[str], bool], keeps_views: bool) -> None:
        """Read the pages' scans. With *keeps_views*, no page counts as part of another."""
        async for key in in_turns(self._kept.keys()):
            self._links[key] = Link(key)
        async for key, source in in_turns(self._links.items()):
            for target, anchor in self._anchors(key):
                link = self._links[target]
                link.source = link.source or key
                link.note(anchor, key, source)
        with_pager: set[SeenPage] = set()
        async for key, link in in_turns(self._links.items()):
            scan = self._kept.scan(key)
            link.is_wanted = link.source is None  # The user or a sitemap has named it.
            seen, is_included = self._seen.add(key, scan, link), includes(scan.url)
            if is_included and (
                keeps_views or self.pages.get(seen.original or "") in self.excluded
            ):
                seen.original, seen.outcome = None, LinkOutcome.ENTITY
            # Only the attributes of `SeenPage` stay in memory.
            page = self.pages[key] = SeenPage(*(getattr(seen, x.name) for x in fields(SeenPage)))
            if not is_included:
                self.excluded.add(page)
            if page.original:
                self.dependents[self.pages[page.original]].append(page)
            if any(map(Link("").names_next, scan.anchors)):
                with_pager.add(page)
        async for page in in_turns(() if keeps_views else self.pages.values()):
            if not page.original and (page in with_pager or page in self.dependents):
                self._follow_pager(page)

    def stored(self, key: str) -> StoredPage:
        page = self._kept.page(key)
        assert page
        return page

    def with_teasers(self, key: str) -> StoredPage:
        """Return a page to learn from, with the texts of its teasers in its ``meta``."""
        page, cards = self.stored(key), self._links[key].cards
        texts = [
            text
            for place in self.pages[key].teaser_places
            for target, anchor in self._anchors(cards[place].source)
            if target == key and anchor.place == place
            for text in anchor.card or (anchor.text,)
        ]
        return StoredPage(page.url, page.text, {"teasers": tuple(dict.fromkeys(texts))})

    def page_at(self, key: str) -> SeenPage | None:
        return self.pages.get(self._redirects.get(key, key))

    def is_linked(self, page: SeenPage) -> bool:
        return self._links[page.key].source is not None

    def teased_by(self, page: SeenPage) -> set[SeenPage]:
        """Return the pages that *page* has teasers of."""
        links = ((self.pages[key], anchor.place) for key, anchor in self._anchors(page.key))
        return {x for x, place in links if not x.original and place in x.teaser_places}

    def links_on(self, page: SeenPage, places: Collection[str]) -> list[ScannedLink]:
        """Return the page's links in these places, whether their pages were fetched or not."""
        return [each for each in self._kept.scan(page.key).anchors if each.place in places]

    def is_listing_of(self, page: SeenPage, others: Collection[SeenPage]) -> bool:
        """Return whether most of what a page says is from the *others* that it links to."""
        scan = self._kept.scan(page.key)
        keys = (key for each in scan.anchors for key in (each.key, path_of(each.key)))
        targets = {each for each in map(self.page_at, keys) if each and each in others} - {page}
        texts, lengths = {text for x in targets for text in self.texts_of(x)}, scan.lengths()
        weights = {text: self._seen.weight(text, length) for text, length in lengths.items()}
        share = sum(weights[text] for text in texts & weights.keys())
        return bool(share) and share >= MIN_REPEATED_SHARE * sum(weights.values())

    def _shape_of(self, pages: tuple[SeenPage, ...]) -> Shape:
        return Shape.of(unpack(self._kept.scan(page.key).signature) for page in pages)

    def likeness(self, page: SeenPage, other: Page) -> float:
        """Return how far *other* is built like the pages of the cluster of *page*."""
        return self._seen.clusters.shapes[page.cluster].likeness(sign(other))

    def _follow_pager(self, first: SeenPage) -> None:
        left = {page.key: page for page in self.dependents.get(first, ())}
        pages = [first]
        while True:
            key, link = pages[-1].key, Link("", number=len(pages))
            anchors = self._kept.scan(key).anchors
            named = [self._redirects.get(x.key, x.key) for x in anchors if link.names_next(x)]
            guessed = (x.key for x in anchors if x.key in left and is_next(x.key, key))
            # A link to the second post may be numbered 2 as well, but shows the first page again.
            nexts = [x for x in (*named, *guessed) if x in left]
            new = [x for x in nexts if left[x].outcome is not LinkOutcome.VIEW]
            if not (nexts := new or [x for x in nexts if x in named]):
                break
            pages.append(left.pop(nexts[0]))
        if pages[1:]:
            self.further_pages[first] = pages[1:]
        lacks_next = any(x not in self._links and first.key in shorter_forms(x) for x in named)
        if lacks_next and pages[-1].outcome is not LinkOutcome.VIEW:
            self.cut_short.add(first)

    def _anchors(self, key: str) -> Iterator[tuple[str, ScannedLink]]:
        """Yield a page's links to other kept pages, each with the key of the other page."""
        for anchor in self._kept.scan(key).anchors:
            target = self._redirects.get(anchor.key, anchor.key)
            if target != key and target in self._links:
                yield target, anchor


def natural_order(page: SeenPage) -> bytes:
    """A sort key by which ``/book/9`` comes before ``/book/10``. Each number has its length."""
    return re.sub(rb"0*(\d+)", lambda x: b"\0%c%s" % (min(len(x[1]), 255), x[1]), page.key.encode())
