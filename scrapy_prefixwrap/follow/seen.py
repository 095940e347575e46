"""The pages that a crawl has seen, and what a further page adds to them."""

from __future__ import annotations

import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from zlib import crc32

from scrapy_prefixwrap.follow.frontier import Link, LinkOutcome
from scrapy_prefixwrap.follow.scan import Scan
from scrapy_prefixwrap.follow.urls import changed_keys, mentions, shorter_forms

SIMILAR = 0.5, 0.25
"""The shares of its own text and of the original's that a view has in common with the original,
if its heading or its canonical link names that page. A print view leaves much out."""
SAME = 0.9, 0.5
"""The same shares where nothing but the URL and the text says so."""
NAMESAKES = 3
"""A heading that more pages have is the site's or a section's, and names no page."""
START_WEIGHT = 50
"""The first page counts as this many, so that menus weigh little before other pages show them."""
NEW_TEXTS = 2
"""New texts, besides the heading, that make an entity. One may be a clock or a counter."""
LONG_TEXT = 80
"""Characters of a new text that is enough alone."""
NEW_LINKS = 5
"""New link texts that make a listing. A calendar has two to four: the months and years around."""
INDEXED = 20
"""Pages with new content and without ``noindex`` after which that mark is taken to mean a tool."""
MAX_TEXTS = 500_000
"""Texts that are counted. Beyond it the rare ones are forgotten, so pages only look newer."""

_WORD = re.compile(r"[^\W\d_]+")


@dataclass(frozen=True, slots=True)
class _Page:
    url: str
    heading: str
    texts: array[int]
    noindex: bool


class SeenPages:
    """Tells the views of a page from new pages. All URLs must be in one normal form.

    Equal text alone makes no view, since two entities may have equal values: the URLs must be
    related as well. A text weighs less the more pages have it, so menus and labels do not count.
    """

    def __init__(self) -> None:
        self._counts: Counter[int] = Counter()
        self._is_unindexed = False
        self._indexed = 0
        self._words: set[str] = set()
        self._by_url: dict[str, _Page] = {}
        self._by_heading: dict[str, list[_Page]] = defaultdict(list)
        self._by_path: dict[str, _Page] = {}
        self._paths_with_key: Counter[str] = Counter()
        self._selecting_keys: set[str] = set()

    def add(self, url: str, scan: Scan, link: Link) -> LinkOutcome:
        """Enter the page that *link* led to, and return what it adds."""
        # A site that keeps its first page from search engines says nothing by keeping others.
        self._is_unindexed |= scan.noindex and not self._by_url
        scan.noindex &= not self._is_unindexed
        texts = scan.texts | scan.listed_texts | scan.link_texts
        lengths = {_digest(text): len(text) for text in texts}
        is_variant = False
        for other, is_original in self._relatives(url, scan, link.source or ""):
            has_heading = bool(other.heading) and other.heading in scan.heading
            is_variant |= has_heading
            is_named = has_heading and len(self._by_heading[other.heading]) <= NAMESAKES
            is_canonical = self._by_url.get(scan.canonical or "") is other
            is_trusted = is_original and not link.is_pager and (is_named or is_canonical)
            is_declared = is_trusted and is_named and scan.noindex and not link.may_be_next
            if is_declared or self._is_like(lengths, other, SIMILAR if is_trusted else SAME):
                self._counts.update(lengths.keys() - set(other.texts))
                self._by_url.setdefault(url, other)
                return LinkOutcome.VIEW
        outcome = self._outcome(url, scan, link, is_variant)
        self._remember(
            _Page(url, scan.heading, array("I", sorted(lengths)), scan.noindex), scan.canonical
        )
        return outcome

    def _relatives(self, url: str, scan: Scan, source: str) -> Iterator[tuple[_Page, bool]]:
        """Yield the pages with a related URL, and whether each would be the original of the two."""
        for form in [scan.canonical or "", *shorter_forms(url)]:
            if form != url and form in self._by_url:
                yield self._by_url[form], True
        if url in self._by_url:  # It is the canonical URL of a page that came earlier.
            yield self._by_url[url], False
        if (parent := self._by_url.get(source)) and mentions(url, parent.url):
            yield parent, True
        for other in self._by_heading.get(scan.heading, ()):
            if scan.noindex and mentions(url, other.url):
                yield other, True
            elif url in shorter_forms(other.url) or self._differ_in_vain(url, other.url):
                yield other, False

    def _differ_in_vain(self, url: str, other: str) -> bool:
        """Return whether two URLs differ only in common keys that have never changed a page."""
        return url.partition("?")[0] == other.partition("?")[0] and all(
            self._paths_with_key[key] > 1 and key not in self._selecting_keys
            for key in changed_keys(url, other)
        )

    def _is_like(self, lengths: dict[int, int], other: _Page, least: tuple[float, float]) -> bool:
        theirs, counts = set(other.texts), self._counts
        shared = sum(lengths[text] / (counts[text] or 1) for text in lengths.keys() & theirs)
        added = sum(lengths[text] / (counts[text] + 1) for text in lengths.keys() - theirs)
        kept = sum(1 / (counts[text] or 1) for text in theirs & lengths.keys())
        total = sum(1 / (counts[text] or 1) for text in theirs)
        return kept > 0 and shared >= least[0] * (shared + added) and kept >= least[1] * total

    def _outcome(self, url: str, scan: Scan, link: Link, is_variant: bool) -> LinkOutcome:
        """Judge a page that is no view. A *variant* has the heading of a related page."""
        extends_source = mentions(url, link.source or "")
        is_tab = extends_source and not link.is_record
        is_secondary = (is_variant or is_tab or scan.noindex) and not link.may_be_next
        outcome = self._novelty(scan)
        self._indexed += bool(outcome) and not scan.noindex
        if scan.noindex and self._indexed >= INDEXED and self._is_tool(link, outcome):
            return LinkOutcome.TOOL
        if outcome:
            return LinkOutcome.SUPPLEMENT if is_secondary else outcome
        # An entity may show no more than its listing did, or have the same values as another.
        if link.is_record:
            is_named = scan.heading not in self._by_heading or not (is_variant or extends_source)
        else:  # A calendar's headings soon run out of words.
            is_named = not (is_secondary or self._words.issuperset(_WORD.findall(scan.heading)))
        return LinkOutcome.NAME if is_named else LinkOutcome.NOTHING

    def _is_tool(self, link: Link, outcome: LinkOutcome | None) -> bool:
        """Judge a ``noindex`` page. Listings and sold-out products often have that mark too."""
        if any(group.is_forced or group.outcomes[LinkOutcome.ENTITY] for group in link.groups):
            return False
        source = self._by_url.get(link.source or "")
        is_result = link.has_teaser and outcome is LinkOutcome.ENTITY
        is_listed = link.is_record and (is_result or not (source and source.noindex))
        return not (is_listed or link.may_be_next or outcome is LinkOutcome.LISTING)

    def _novelty(self, scan: Scan) -> LinkOutcome | None:
        def is_new(text: str) -> bool:
            repeats_heading = scan.heading in text and len(text) < len(scan.heading) + LONG_TEXT
            return _digest(text) not in self._counts and not (scan.heading and repeats_heading)

        def has_news(texts: set[str]) -> bool:
            new = list(filter(is_new, texts))
            return len(new) >= NEW_TEXTS or any(len(text) >= LONG_TEXT for text in new)

        if has_news(scan.texts):
            return LinkOutcome.ENTITY
        links = sum(is_new(text) and not text.isdigit() for text in scan.link_texts)
        return LinkOutcome.LISTING if has_news(scan.listed_texts) or links >= NEW_LINKS else None

    def _remember(self, page: _Page, canonical: str | None) -> None:
        is_first = not self._by_url
        self._counts.update(dict.fromkeys(page.texts, START_WEIGHT if is_first else 1))
        if len(self._counts) > MAX_TEXTS:
            self._counts = Counter(dict(self._counts.most_common(MAX_TEXTS // 2)))
        self._words.update(_WORD.findall(page.heading))
        self._by_url[page.url] = page
        self._by_url.setdefault(canonical or page.url, page)
        namesakes = self._by_heading[page.heading]
        if len(namesakes) <= NAMESAKES:
            namesakes += [page] * (NAMESAKES + 1 if is_first else 1)
        path = page.url.partition("?")[0]
        first = self._by_path.setdefault(path, page)
        if first is page:
            self._paths_with_key.update(changed_keys(page.url, path))
        elif first.texts != page.texts:
            self._selecting_keys |= changed_keys(page.url, first.url)


def _digest(text: str) -> int:
    return crc32(text.encode(errors="replace"))
