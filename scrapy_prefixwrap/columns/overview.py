"""The columns of a page, or of one kind of record, compared with each other."""

from __future__ import annotations

from bisect import bisect_left
from functools import cache, cached_property
from typing import TYPE_CHECKING

from scrapy_prefixwrap.columns.column import Column, Key, Trail
from scrapy_prefixwrap.columns.description import MAX_VALUES
from scrapy_prefixwrap.columns.place import MAJORITY, Phrase, Place
from scrapy_prefixwrap.columns.surroundings import leads_away
from scrapy_prefixwrap.page.outline import HEADINGS
from scrapy_prefixwrap.text import COLONS, letters_of, stems
from scrapy_prefixwrap.ufre.marks import has_digit

if TYPE_CHECKING:
    from scrapy_prefixwrap.columns.candidates import Candidates

MAX_LEADING = 4
"""Texts at the start of a page's content, or of a record, among which its headline is."""

_NO_VALUES = ("nav", "footer", "form", "button", "label", "th", "dt")


class Overview:
    """An *owner* is the page or the record that a value belongs to."""

    def __init__(self, candidates: Candidates) -> None:
        self._candidates, self.depth = candidates, candidates.depth
        self.by_owner = cache(self._by_owner)
        self.of_kind = cache(self._of_kind)

    def _by_owner(self, column: Column) -> dict[Key, str]:
        """Return the letters of a column's values, for each owner that has some."""
        found: dict[Key, str] = {}
        is_across = self._candidates.region and self._candidates.region.across
        for key, value in column.values.items():
            owner = (key[0], key[-1]) if is_across else key[: self.depth + 1]
            found[owner] = found.get(owner, "") + letters_of(value)
        return found

    @cached_property
    def columns(self) -> list[Column]:
        """The unaided learner's columns, and the other ways to read a visible text, each once."""
        found, seen = [], set()
        for column in sorted(self._candidates.columns(many=True), key=_is_fallback):
            place = column.place
            is_varied = len(column.distinct) > 1
            is_other = not place.suggested and column.is_shown and _is_sensible(column)
            is_named = place.name and column.sources[0].index is None
            if is_named or (is_other and (is_varied or _may_be_value(column))):
                starts = [(each.page, each.span.start) for each in place.spots[:1]]
                identity = *starts, *column.values.values()
                if identity not in seen or not place.spots:
                    found.append(column)
                    seen.add(identity)
        return found

    @cached_property
    def _suggested(self) -> list[Column]:
        return [each for each in self.columns if each.place.name]

    @cached_property
    def size(self) -> int:
        """The number of owners in the sample."""
        if not self.depth:
            return len(self._candidates.sample.pages)
        return len(
            {owner for each in self._suggested or self.columns for owner in self.by_owner(each)}
        )

    def is_in_list(self, column: Column) -> bool:
        """Whether an owner may have several of its values."""
        return len(self._candidates.sample.nesting.lists[column.sources[0].node]) > self.depth

    def is_listed(self, column: Column) -> bool:
        """Whether some owner in the sample has several of its values."""
        return len(column.values) > len(self.by_owner(column))

    def coverage(self, column: Column) -> float:
        return min(1, len(self.by_owner(column)) / self.size)

    def variety(self, column: Column) -> float:
        """Return how far the owners have values of their own, from 0 to 1."""
        values = self.by_owner(column)
        return min(1, len(set(values.values())) / min(len(values), MAX_VALUES))

    def length(self, column: Column) -> float:
        """Return the number of letters that an owner has in it, on average."""
        return sum(map(len, self.by_owner(column).values())) / self.size

    @cached_property
    def content(self) -> list[Column]:
        """The varying texts that a visitor sees, one for each owner, from the main heading on."""
        return [
            column
            for column in self._shown
            if not (self.is_in_list(column) or column.sources[0].separators)
        ]

    @cached_property
    def _shown(self) -> list[Column]:
        places = ((each, each.place) for each in self._suggested)
        return [c for c, p in places if p.is_seen and not (p.is_furniture or p.known.is_whole)]

    @cached_property
    def text_size(self) -> int:
        """The characters of varying content that a visitor sees."""
        return sum(len(text) for each in self._shown for text in each.distinct)

    @cached_property
    def longest(self) -> float:
        """The length of the longest text, or list of texts."""
        main = (c for c in self.columns if c.in_main_text)
        whole = (each for each in main if not each.place.runs_on)
        return max(map(self.length, (*self._shown, *whole)), default=1) or 1

    def order(self, place: Place) -> float:
        """Return a number that is greater for a place that comes later."""
        return (
            self._candidates.sample.nesting.rank[place.source.node] if self.depth else place.offset
        )

    @cached_property
    def _orders(self) -> list[float]:
        return sorted({self.order(each.place) for each in self.content})

    def distance(self, column: Column, other: Column | None = None) -> int:
        """Return the number of varying texts from the headline, or from an *other*, to *column*."""
        start, end = (
            bisect_left(self._orders, self.order(each.place)) if each else 0
            for each in (other or self.headline, column)
        )
        return end - start

    @cached_property
    def headline(self) -> Column | None:
        """The likely title: a text that is usually filled and distinct, preferably a heading."""
        worded = (c for c in self.content if c.description.suits("title").impossible < MAJORITY)
        own = [each for each in worded if self.coverage(each) * self.variety(each) > MAJORITY]
        for tag in (*sorted(HEADINGS), "a")[: None if self.depth else -1]:
            if headed := [c for c in own[:MAX_LEADING] if tag in c.place.tags]:
                return max(headed, key=self.length) if tag != "a" else headed[0]
        return own[0] if own else None

    def adds_only_headline(self, column: Column) -> bool:
        """Whether a column's text is just the headline followed by another column's text."""
        heads = self.by_owner(self.headline) if self.headline else {}
        rest = {k: text.removeprefix(heads.get(k, "")) for k, text in self.by_owner(column).items()}
        return rest != self.by_owner(column) and any(self.by_owner(c) == rest for c in self.content)

    @property
    def has_linked_headline(self) -> bool:
        """Whether the headline is a link to another page."""
        return bool(self.headline and self.headline.place.share(leads_away) > MAJORITY)

    @cached_property
    def main_links(self) -> list[Column]:
        """The first picture that varies, and the headline's link or else the first that varies."""
        links = [each for each in self._suggested if each.description.is_link]
        links = [c for c in links if not (self.is_in_list(c) or c.place.is_furniture)]
        own = [each for each in links if self.coverage(each) * self.variety(each) > MAJORITY]
        pictures = [each for each in own if each.description.is_image]
        others = [each for each in own if each not in pictures]
        headline = self.headline.place if self.headline else None
        titled = (each for each in others if headline and _is_around(each, headline))
        return pictures[:1] + [*titled, *others][:1]

    def _of_kind(self, kind: str) -> list[Column]:
        """Return the content that is mostly of a *kind*, the nearest to the headline first."""
        found = (each for each in self.content if each.description.suits(kind).sure > MAJORITY)
        return sorted(found, key=lambda c: (abs(self.distance(c)), self.distance(c) < 0))

    @cached_property
    def _record(self) -> Trail:
        """The elements from the root down to a record."""
        region, trails = self._candidates.region, self._candidates.sample.trails
        depth = min(len(trails[node]) for node in region.nodes) + 1 if region else 0
        return self.content[0].place.trail[:depth]

    @property
    def names(self) -> list[Phrase]:
        """What the page calls the list and its records."""
        lists = self.content[0].place.lists
        names = [mark for element in self._record[-3:] for mark in element.symbol.marks]
        names += (text for each in lists for text in (each.label, each.section))
        return list(filter(None, map(stems, names)))

    def recurs_in(self, other: Overview) -> bool:
        """Whether the *other* list is in these records and is like them, as replies are."""
        ours, theirs = (
            {(e.symbol.tag, e.symbol.marks) for c in each.content for e in c.place.trail[-1:]}
            for each in (self, other)
        )
        record, inner = self._record[-1], other._record
        is_nested = (
            any(each is record for each in inner[:-1]) and record.symbol.tag == inner[-1].symbol.tag
        )
        return is_nested and len(ours & theirs) > max(1, MAJORITY * len(ours | theirs))

    @cached_property
    def prices(self) -> list[Column]:
        """The visible amounts of money of which an owner has one."""
        shown = (c for c in self.columns if c.is_shown and not self.is_in_list(c))
        return [each for each in shown if each.description.suits("price").sure > MAJORITY]

    def opens(self, column: Column) -> bool:
        """Whether a column is in the first of dated records, such as posts, that fill a page."""
        lists = column.sample.nesting.lists[column.sources[0].node]
        if self.depth or not column.place.is_among_others(0):
            return False
        records = self._candidates.within_list(lists[0]).overview
        keys = column.sample.column((column.place.source,)).keys(1)
        is_first = sum(key[1] == 0 for key in keys) > MAJORITY * len({key[0] for key in keys})
        is_everywhere = len({owner[0] for c in records.content for owner in c.values}) == self.size
        is_posted = is_first and records.of_kind("date") and not column.place.in_cards
        return is_everywhere and bool(is_posted) and records.text_size > MAJORITY * self.text_size

    def agreement(self, one: Column, other: Column) -> float | None:
        """Return the share of their common owners where they are equal, or None without any.

        Both columns are of one sample, so this can go by record, which a `Profile` cannot.
        """
        ours, theirs = self.by_owner(one), self.by_owner(other)
        both = ours.keys() & theirs.keys()
        return sum(ours[k] == theirs[k] for k in both) / len(both) if both else None


def _is_around(link: Column, text: Place) -> bool:
    places = link.place, *link.place.copies
    return any(each.trail[-1] is element for each in places for element in text.trail)


def _is_fallback(column: Column) -> bool:
    """Whether only a search by name finds a column. A slot with its values is better known."""
    return column.is_searched and not (column.in_main_text or column.place.suggested)


def _is_sensible(column: Column) -> bool:
    """Whether a column is a whole text, or is cut from one element and loses no number."""
    if not (cut := column.sources[0].cut):
        return True
    return not (column.is_composite or has_digit("".join(cut.literals)))


def _may_be_value(constant: Column) -> bool:
    """Whether a text that has not varied is one element's own, and no label or menu."""
    place, text = constant.place, constant.description.texts[0]
    is_leaf = not constant.sample.children.get(place.source.node)
    tags = {each.symbol.tag for each in place.trail}
    return is_leaf and not text.endswith(COLONS) and tags.isdisjoint(_NO_VALUES)
