"""The pages that a crawl has seen, and what a further page adds to them."""

from __future__ import annotations

import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from scrapy_prefixwrap.follow.links import Link, LinkOutcome
from scrapy_prefixwrap.follow.memory import DiskDict, without_rare
from scrapy_prefixwrap.follow.scan import Scan
from scrapy_prefixwrap.follow.urls import (
    changed_keys,
    may_be_alias,
    mentions,
    path_of,
    shorter_forms,
)
from scrapy_prefixwrap.templates.shape import ShapeClusters, unpack
from scrapy_prefixwrap.text import digest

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
NEW_RECORD_TEXTS = 6
"""New texts with words that a filter or a tab of a known page must show to be worth its request.
With fewer, the page only describes its filter and counts its results."""
INDEXED = 20
"""Pages with new content and without ``noindex`` after which that mark is taken to mean a tool."""
MAX_TEXTS = 80_000
"""Texts that are counted. Beyond it the rare ones are forgotten, so pages only look newer."""
MAX_WORDS = 10_000
"""The same for the words of headings. Those that matter, such as the months, are frequent."""

_WORD = re.compile(r"[^\W\d_]+")


@dataclass(eq=False, slots=True)
class SeenPage:
    """How a page relates to the others."""

    key: str
    cluster: int
    """The number of the pages that are built like this one."""
    teaser_places: tuple[str, ...]
    """The places on other pages where a link to this page stands with some of this page's text."""
    outcome: LinkOutcome
    original: str | None
    """The key of the page that this page is a view, a filter or a further page of."""
    is_document: bool
    """Whether it is mostly paragraphs."""


@dataclass(eq=False, slots=True)
class SeenContent(SeenPage):
    """A page with what later pages are compared with. Its texts are digests."""

    heading: str
    title: str
    texts: array[int]
    noindex: bool
    main_list: str
    """The place of the links whose cards say most."""


class SeenPages:
    """Tells new pages from those that belong to a known page. URLs are in their normal form.

    Equal text alone makes no view, since two entities may have equal values: the URLs must be
    related as well. A text weighs less the more pages have it, so menus and labels do not count.
    """

    def __init__(self) -> None:
        self.clusters = ShapeClusters()
        self._counts: Counter[int] = Counter()
        self._is_unindexed = False
        self._indexed = 0
        self._words: Counter[str] = Counter()
        self._by_key: DiskDict[SeenContent] = DiskDict()
        self._keys_by_heading: DiskDict[list[str]] = DiskDict()
        self._first_by_path: DiskDict[str] = DiskDict()
        self._paths_with_key: Counter[str] = Counter()
        self._selecting_keys: set[str] = set()

    def add(self, key: str, scan: Scan, link: Link) -> SeenContent:
        """Enter the page that *link* led to, and say what the page adds."""
        # A site that keeps its first page from search engines says nothing by keeping others.
        self._is_unindexed |= scan.noindex and not self.clusters.shapes
        lengths, teased = scan.lengths(), link.teased_texts(scan)
        page = SeenContent(
            key,
            self.clusters.add(unpack(scan.signature)),
            _shared(tuple(teased)),
            LinkOutcome.VIEW,
            None,
            scan.is_document,
            scan.heading,
            scan.title,
            array("I", sorted(lengths)),
            scan.noindex and not self._is_unindexed,
            self._main_list(scan),
        )
        has_heading = False
        for other, is_original in self._relatives(page, scan, link):
            if not _has_own_teaser(page, teased, other):
                is_named = self._is_named_after(page, link, other)
                if self._is_view(page, scan, link, lengths, other, is_original, is_named):
                    self._counts.update(lengths.keys() - set(other.texts))
                    page.original, page.texts = other.original or other.key, array("I")
                    self._by_key.setdefault(key, other)
                    return page
                if is_named and is_original and _may_continue(page, link, other):
                    page.original = page.original or other.original or other.key
                has_heading |= is_named
        page.outcome = self._outcome(page, scan, link, has_heading)
        self._remember(page, scan)
        return page

    def texts_of(self, page: SeenPage) -> Sequence[int]:
        """Return the digests of a page's texts. A view has none of its own."""
        known = self._by_key[page.key]
        return known.texts if known.key == page.key else ()

    def weight(self, text: int, length: int) -> float:
        """Return how much a text says of a page that has it."""
        return length / (self._counts[text] or 1)

    def _main_list(self, scan: Scan) -> str:
        weights: dict[str, float] = defaultdict(float)
        for place, card in dict.fromkeys((x.place, x.card) for x in scan.anchors if x.card):
            weights[place] += sum(self.weight(digest(text), len(text)) for text in card)
        return max(weights, key=weights.__getitem__, default="")

    def _relatives(
        self, page: SeenContent, scan: Scan, link: Link
    ) -> Iterator[tuple[SeenContent, bool]]:
        """Yield the pages with a related URL, and whether each would be the original of the two."""
        key = page.key
        for form in [scan.canonical or "", *shorter_forms(key)]:
            if form != key and form in self._by_key:
                yield self._by_key[form], True
        if key in self._by_key:  # It is the canonical URL of a page that came earlier.
            yield self._by_key[key], False
        if (parent := self._by_key.get(link.source or "")) and mentions(key, parent.key):
            yield parent, True
        if (
            link.is_pager
            and not page.teaser_places
            and (previous := self._by_key.get(link.previous or ""))
        ):
            yield previous, True
        for other in [self._by_key[each] for each in self._keys_by_heading.get(page.heading, ())]:
            if page.noindex and mentions(key, other.key):
                yield other, True
            elif (
                key in shorter_forms(other.key)
                or may_be_alias(key, other.key)
                or self._differ_in_vain(key, other.key)
            ):
                yield other, False

    def _differ_in_vain(self, key: str, other: str) -> bool:
        """Return whether two URLs differ only in common keys that have never changed a page."""
        return path_of(key) == path_of(other) and all(
            self._paths_with_key[each] > 1 and each not in self._selecting_keys
            for each in changed_keys(key, other)
        )

    def _is_named_after(self, page: SeenContent, link: Link, other: SeenContent) -> bool:
        """Return whether *page* has the other page's name, which is its heading as a rule."""
        has_heading = other.heading in page.heading
        if other.heading and len(self._keys_by_heading[other.heading]) <= NAMESAKES:
            return has_heading
        is_related = path_of(page.key) == path_of(other.key) or (
            link.is_pager and other.key in shorter_forms(page.key)
        )
        is_alike = page.cluster == other.cluster and is_related
        is_more_of_it = (page.title == other.title or link.is_pager) and not page.teaser_places
        return is_alike and has_heading and is_more_of_it

    def _is_view(
        self,
        page: SeenContent,
        scan: Scan,
        link: Link,
        lengths: dict[int, int],
        other: SeenContent,
        is_original: bool,
        is_named: bool,
    ) -> bool:
        canonical = self._by_key.get(scan.canonical or "")
        is_canonical = canonical is not None and canonical.key == other.key
        is_trusted = is_original and not link.may_be_next and (is_named or is_canonical)
        if is_trusted and is_named and page.noindex:
            return True
        least, theirs, counts = SIMILAR if is_trusted else SAME, set(other.texts), self._counts
        shared = sum(self.weight(text, lengths[text]) for text in lengths.keys() & theirs)
        added = sum(lengths[text] / (counts[text] + 1) for text in lengths.keys() - theirs)
        kept = sum(self.weight(text, 1) for text in theirs & lengths.keys())
        total = sum(self.weight(text, 1) for text in theirs)
        return kept > 0 and shared >= least[0] * (shared + added) and kept >= least[1] * total

    def _outcome(self, page: SeenContent, scan: Scan, link: Link, has_heading: bool) -> LinkOutcome:
        """Judge a page that is no view. It may have the heading of a related page."""
        extends_source = mentions(page.key, link.source or "")
        is_tab = extends_source and not link.is_record
        is_secondary = (has_heading or is_tab or page.noindex) and not link.may_be_next
        outcome = self._novelty(scan)
        self._indexed += bool(outcome) and not page.noindex
        if page.noindex and self._indexed >= INDEXED and self._is_tool(page, link, outcome):
            return LinkOutcome.TOOL
        if has_heading and is_secondary and "?" in page.key:
            texts = scan.texts | scan.listed_texts | scan.link_texts
            news = sum(digest(text) not in self._counts for text in texts if _WORD.search(text))
            return LinkOutcome.SUPPLEMENT if news >= NEW_RECORD_TEXTS else LinkOutcome.VARIANT
        if outcome:
            return LinkOutcome.SUPPLEMENT if is_secondary else outcome
        # An entity may show no more than its listing did, or have the same values as another.
        if link.is_record:
            is_named = page.heading not in self._keys_by_heading or not (
                has_heading or extends_source
            )
        else:  # A calendar's headings soon run out of words.
            is_named = not (is_secondary or self._words.keys() >= set(_WORD.findall(scan.heading)))
        return LinkOutcome.NAME if is_named else LinkOutcome.NOTHING

    def _is_tool(self, page: SeenContent, link: Link, outcome: LinkOutcome | None) -> bool:
        """Judge a ``noindex`` page. Listings and sold-out products often have that mark too."""
        source = self._by_key.get(link.source or "")
        is_result = bool(page.teaser_places) and outcome is LinkOutcome.ENTITY
        is_listed = link.is_record and (is_result or not (source and source.noindex))
        return not (
            is_listed or link.is_wanted or link.may_be_next or outcome is LinkOutcome.LISTING
        )

    def _novelty(self, scan: Scan) -> LinkOutcome | None:
        def is_new(text: str) -> bool:
            repeats_heading = scan.heading in text and len(text) < len(scan.heading) + LONG_TEXT
            return digest(text) not in self._counts and not (scan.heading and repeats_heading)

        def has_news(texts: set[str]) -> bool:
            new = list(filter(is_new, texts))
            return len(new) >= NEW_TEXTS or any(len(text) >= LONG_TEXT for text in new)

        if has_news(scan.texts):
            return LinkOutcome.ENTITY
        links = sum(is_new(text) and not text.isdigit() for text in scan.link_texts)
        return LinkOutcome.LISTING if has_news(scan.listed_texts) or links >= NEW_LINKS else None

    def _remember(self, page: SeenContent, scan: Scan) -> None:
        is_first = not self._counts
        self._counts.update(dict.fromkeys(page.texts, START_WEIGHT if is_first else 1))
        self._counts = without_rare(self._counts, MAX_TEXTS)
        self._words.update(_WORD.findall(scan.heading))
        self._words = without_rare(self._words, MAX_WORDS)
        self._by_key[page.key] = page
        self._by_key.setdefault(scan.canonical or page.key, page)
        namesakes = self._keys_by_heading.setdefault(page.heading, [])
        if len(namesakes) <= NAMESAKES and not page.original:
            namesakes += [page.key] * (NAMESAKES + 1 if is_first else 1)
        path = path_of(page.key)
        first = self._first_by_path.setdefault(path, page.key)
        if first == page.key:
            self._paths_with_key.update(changed_keys(page.key, path))
        elif self._by_key[first].texts != page.texts:
            self._selecting_keys |= changed_keys(page.key, first)


@lru_cache
def _shared(places: tuple[str, ...]) -> tuple[str, ...]:
    """Return one copy for all the pages that have the same places."""
    return places


def _has_own_teaser(page: SeenContent, teased: dict[str, set[int]], other: SeenContent) -> bool:
    """Return whether the site has a teaser of *page* that makes it an entity beside the other.

    It has if the other page lists it and it is no such listing itself, as with ``/news?id=3`` and
    ``/news``. It has too if both stand in one list with values of their own, as variants do. Links
    to a topic's later posts have teasers as well, but not where the topics are listed.
    """
    if page.heading != other.heading and path_of(page.key) != path_of(other.key):
        return bool(teased)
    is_entry = other.main_list in teased and other.main_list != page.main_list
    if is_entry and (page.cluster != other.cluster or page.title != other.title):
        return True
    places = teased.keys() & other.teaser_places if other.teaser_places else teased.keys()
    return any(page.heading != other.heading or teased[x].difference(other.texts) for x in places)


def _may_continue(page: SeenContent, link: Link, other: SeenContent) -> bool:
    """Return whether a page with the other's name is more of that page, and no tab of its own."""
    is_same_path = path_of(page.key) == path_of(other.key)
    is_twin = page.cluster == other.cluster and page.heading == other.heading
    return is_same_path or is_twin or link.is_pager
