"""Sort a site's pages into kinds, such as its products, its categories and its legal pages.

There are three signs of a kind: how its pages are built, the shape of their URLs, and the places
where their teasers stand. Each sign alone misleads. A blog builds its listings like its articles,
a shop may have every page at ``/name``, and one table may link to anything. So pages are of one
kind if two of the three signs agree. Where fields are asked for, those decide whether pages that
are built quite differently are another layout of the kind, or other things.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from urllib.parse import unquote, urlsplit

from scrapy_prefixwrap.follow.seen import SeenPage
from scrapy_prefixwrap.table.survey import Survey
from scrapy_prefixwrap.templates.urls import pattern_of, prefix_of
from scrapy_prefixwrap.templates.waiting import MIN_GROUP
from scrapy_prefixwrap.text import digest

MIN_SHARE_AT_PLACE = 0.1
"""The share of a kind's pages that a place must have teasers of to be a sign of the kind. A menu
that links to one product is no sign. Odd and even rows, which may be two places, both are."""
MIN_SHARE_TEASED = 0.5
"""Where fewer of a kind's pages have teasers, it says nothing against a page that it has none."""
MIN_SHARE_WITH_PREFIX = 0.75
"""Fewer URLs may start alike by chance, as those of one brand's products do."""
MAX_SHARE_LACKING = 0.25
"""Pages at other URLs that lack more of a kind's data are other things in the same frame, as the
rows of two tables are."""
PAGES_COMPARED = 20
"""Pages that show where a kind has its data."""
MANY_SHAPES = 5
"""A kind with so many shapes of URL, such as a manual with its folders, may have any other too."""
NO_PLACE = ""
"""The place of the pages that no kept page links to, such as those that only a sitemap has."""


@dataclass(eq=False)
class Kind:
    pages: list[SeenPage] = field(default_factory=list)
    """The own page of each entity."""
    clusters: set[int] = field(default_factory=set)
    shapes: Counter[str] = field(default_factory=Counter)
    prefixes: Counter[str] = field(default_factory=Counter)
    places: Counter[str] = field(default_factory=Counter)
    documents: int = 0
    is_listing: bool = False
    """Whether its pages only repeat those of the kind that they look like."""
    guests: list[SeenPage] = field(default_factory=list)
    """Pages of related kinds, which give rows if they turn out to have this kind's fields."""

    @classmethod
    def of(cls, pages: Iterable[SeenPage], survey: Survey) -> Kind:
        kind = cls()
        for page in pages:
            kind.pages.append(page)
            kind.clusters.add(page.cluster)
            kind.shapes[pattern_of(page.key)] += 1
            kind.prefixes[prefix_of(page.key)] += 1
            kind.places.update(page.teaser_places if survey.is_linked(page) else [NO_PLACE])
            kind.documents += page.is_document
        return kind

    def __str__(self) -> str:
        """Describe the pages by what their URLs have in common: "100 pages like /ticket/*"."""
        shape = self.shapes.most_common(1)[0][0]
        first = urlsplit(self.pages[0].key)
        if len(self.pages) == 1:
            return f"the page {unquote('?'.join(filter(None, first[2:4])))}"
        common = unquote(first.path).split("/")
        for page in self.pages:
            steps = zip(common, unquote(urlsplit(page.key).path).split("/"), strict=False)
            common = [ours if ours == theirs else "*" for ours, theirs in steps]
        common[-1] = f"{self.prefix}*" if common[-1] == "*" else common[-1]
        path = "/".join(common)
        query = "&".join(f"{key}=*" for key in shape.partition("?")[2].split("&") if key)
        ending = f"?{query}" if query else "" if "*" in path else "*"
        return f"{len(self.pages)} pages like {path}{ending}"

    @property
    def usual_places(self) -> set[str]:
        least = MIN_SHARE_AT_PLACE * len(self.pages)
        return {place for place, pages in self.places.items() if pages >= least}

    @property
    def prefix(self) -> str:
        """The prefix that most of its URLs have, as /issue12 and /issue13 do."""
        ((prefix, pages),) = self.prefixes.most_common(1)
        return prefix if pages >= max(MIN_GROUP, MIN_SHARE_WITH_PREFIX * len(self.pages)) else ""

    @property
    def has_documents(self) -> bool:
        return 2 * self.documents > len(self.pages)

    def shares_urls_with(self, other: Kind) -> bool:
        return self.prefix == other.prefix and not self.shapes.keys().isdisjoint(other.shapes)

    def is_like(self, other: Kind, any_url: bool = False) -> bool:
        are_documents = self.has_documents and other.has_documents
        signs = (
            are_documents or not self.clusters.isdisjoint(other.clusters),
            any_url or self.shares_urls_with(other),
            not self.usual_places.isdisjoint(other.usual_places),
        )
        return sum(signs) >= 2

    def may_include(self, other: Kind) -> bool:
        """Return whether another kind's pages are worth reading as this kind's."""
        # A prefix may also be a product's name, so here only the fields can tell.
        has_shape = not self.shapes.keys().isdisjoint(other.shapes)
        return not other.is_listing and self.is_like(
            other, has_shape or len(self.shapes) >= MANY_SHAPES
        )

    def absorb(self, other: Kind) -> None:
        self.pages += other.pages
        self.clusters |= other.clusters
        self.shapes.update(other.shapes)
        self.prefixes.update(other.prefixes)
        self.places.update(other.places)
        self.documents += other.documents

    def _with_prefix(self) -> list[SeenPage]:
        prefix = self.prefix
        return [page for page in self.pages if prefix in ("", prefix_of(page.key))]

    def typical(self) -> list[SeenPage]:
        """Return the pages that have a teaser where the kind's pages have theirs, shuffled."""
        places, own = self.usual_places, self._with_prefix()
        teased = [page for page in own if not places.isdisjoint(page.teaser_places)]
        return shuffled(teased if len(teased) >= MIN_SHARE_TEASED * len(own) else own)

    def learning_order(self, survey: Survey) -> list[SeenPage]:
        """Return the pages to learn from: the typical ones, the others, and then further pages."""
        # All documents are built alike, so one without the prefix says nothing about the kind.
        own = {*self._with_prefix(), *(x for x in self.pages if not x.is_document)}
        others = [*shuffled(x for x in self.pages if x in own), *shuffled(self.guests)]
        first = dict.fromkeys([*self.typical(), *others])
        return [*first, *(each for page in first for each in survey.further_pages.get(page, ()))]

    def with_dependents(self, survey: Survey) -> list[SeenPage]:
        return [each for page in self.pages for each in (page, *survey.dependents.get(page, ()))]


def kinds_of(pages: Iterable[SeenPage], survey: Survey, by_layout: bool = False) -> list[Kind]:
    """Return the kinds of *pages*, the largest first. *by_layout* keeps unlike layouts apart."""
    kinds: list[Kind] = []
    listings: list[SeenPage] = []
    for kind in _grouped(pages, survey, by_layout):
        typical = set(kind.typical())
        others = {x for x in kind.pages if x not in typical and survey.is_listing_of(x, typical)}
        kinds.append(Kind.of((x for x in kind.pages if x not in others), survey))
        listings += (x for x in kind.pages if x in others)
    kinds += (replace(kind, is_listing=True) for kind in _grouped(listings, survey, by_layout))
    return sorted(kinds, key=lambda kind: -len(kind.pages))


def shuffled(pages: Iterable[SeenPage]) -> list[SeenPage]:
    """Return pages in an order that their paths fix, and in which any run is a fair sample."""
    return sorted(pages, key=lambda page: digest("?".join(urlsplit(page.key)[2:4])))


def _grouped(pages: Iterable[SeenPage], survey: Survey, by_layout: bool) -> list[Kind]:
    cells: dict[tuple[int, str, str], list[SeenPage]] = defaultdict(list)
    for page in pages:
        cells[page.cluster, pattern_of(page.key), prefix_of(page.key)].append(page)
    kinds: list[Kind] = []
    for cell in sorted(cells.values(), key=len, reverse=True):
        part = Kind.of(cell, survey)
        if kind := next((x for x in kinds if _is_same(x, part, survey, by_layout)), None):
            kind.absorb(part)
        else:
            kinds.append(part)
    return kinds


def _is_same(kind: Kind, part: Kind, survey: Survey, by_layout: bool) -> bool:
    if not kind.is_like(part):
        return False
    stays_apart = by_layout and len(part.pages) >= MIN_GROUP and not part.clusters <= kind.clusters
    if part.has_documents or (kind.shares_urls_with(part) and not stays_apart):
        return True
    ours, theirs = (survey.shape_of(tuple(each.pages[:PAGES_COMPARED])) for each in (kind, part))
    return max(ours.share_lacking_in(theirs), theirs.share_lacking_in(ours)) <= MAX_SHARE_LACKING
