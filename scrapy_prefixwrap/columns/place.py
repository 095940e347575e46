"""Where a source reads on the pages of a sample, and the words that stand around it there."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from statistics import fmean, median
from typing import TYPE_CHECKING, TypeAlias

from lxml.etree import _Element

from scrapy_prefixwrap.columns.column import Candidate, Column, Key, Sources, Table, columns_in
from scrapy_prefixwrap.columns.sequences import MIN_VALUES, spread
from scrapy_prefixwrap.columns.surroundings import PageTexts, Spot, link_words, names_of, usual
from scrapy_prefixwrap.columns.unaided.names import declared_names
from scrapy_prefixwrap.columns.vocabulary import MIN_ROOT
from scrapy_prefixwrap.page.prices import is_struck
from scrapy_prefixwrap.page.tokens import TEXT
from scrapy_prefixwrap.text import COLONS, MAX_LABEL, stems, words_of
from scrapy_prefixwrap.text.words import BY_WORDS
from scrapy_prefixwrap.ufre.marks import has_digit
from scrapy_prefixwrap.wrapper.fields import Field, Source, entries_in, sources_in
from scrapy_prefixwrap.wrapper.values import LINKS

if TYPE_CHECKING:
    from scrapy_prefixwrap.columns.sample import Sample

Phrase: TypeAlias = tuple[str, ...]
"""The stems of a label, a class or a name."""
MAX_SPOTS = 5
"""Values of a column whose surroundings are looked at."""
MAX_NEIGHBOURS = 3
"""An element with more texts beside a value is a part of the page, and does not name the value."""
MAJORITY = 0.5
"""What more than this share of the values, pages or records has is usual for them."""
_NOT_PROSE = ("form", "nav", "footer", "address", "time", "select", "button")


class Place:
    """Where a source reads. Its first value, its last, and the list of all have one place."""

    def __init__(self, source: Source, places: Places) -> None:
        self.source, self._places, self._sample = source, places, places.sample
        self.trail = self._sample.trails[source.node]
        self._whole = self._sample.whole(source.node)
        self._own = self._sample.whole(source.node, source.attribute)

    @cached_property
    def suggested(self) -> Column | None:
        """The column that the unaided learner has here, if it has one."""
        return self._places.suggested.get(self.source)

    @cached_property
    def name(self) -> str:
        """The dotted name of that column in the unaided learner's items."""
        return self._places.names.get(self.source, "")

    @cached_property
    def parts(self) -> list[Column]:
        """The unaided learner's columns that are parts of its text."""
        source = self.source
        is_part = source.cut or source.attribute or source.unit
        return [] if is_part else [c for c in self._inside if source not in c.sources]

    @cached_property
    def known(self) -> Column:
        """The unaided learner's column for this text or a part of it, or else the bare slot."""
        uncut = self._places.suggested.get(replace(self.source, cut=None))
        return self.suggested or uncut or self._whole

    @property
    def _inside(self) -> list[Column]:
        return [] if self.source.attribute else self._places.inside[self.source.node]

    @property
    def _pieces(self) -> list[Column]:
        return [] if self.suggested else self._inside

    @property
    def layouts(self) -> Sources:
        """The sources that the unaided learner has for this text, in all layouts of the page."""
        columns = self._pieces or [self.known]
        return columns[0].sources if len({each.sources[0].node for each in columns}) == 1 else ()

    @cached_property
    def is_fragment(self) -> bool:
        """Whether the slot is usually all the text of an element, but at times only a part."""
        sample, node, own = self._sample, self.source.node, self._whole.values
        if self.source.attribute or sample.tag(node) not in ("", TEXT, "p") or sample.words(node):
            return False  # A heading, or an element with a class, is a whole of its own.
        for around in (sample.whole(each.id).values for each in reversed(self.trail[-3:])):
            size = len(next(iter(around), ()))
            same = sum(around.get(key[:size]) == text for key, text in own.items())
            if same < len(own):
                return 2 * same >= len(own)
        return False

    @property
    def handle(self) -> str:
        """The name by which a user may choose the column, in ``name=column``."""
        return self.name or self.label

    @property
    def lists(self) -> tuple[Table, ...]:
        """The unaided learner's lists around the place."""
        return self._places.lists.get(self.known, ())

    def is_among_others(self, depth: int) -> bool:
        """Whether the list around the place, in records *depth* lists deep, has other texts."""
        texts = self._places.inside[self._sample.nesting.lists[self.source.node][depth]]
        others = (c for c in texts if c not in self.parts and c.sources[0].node != self.source.node)
        return any(others) or len({each.block.id for each in self.parts}) > 1

    @property
    def is_uncut(self) -> bool:
        """Whether the place is the whole of a text that the unaided learner cuts."""
        return any(each.sources[0].node == self.source.node for each in self.parts)

    @cached_property
    def is_bare_list(self) -> bool:
        """Whether the text is only the entries of a list, run together."""
        lists, nodes = self._sample.nesting.lists, {each.sources[0].node for each in self.parts}
        return len(nodes) == 1 and lists[nodes.pop()] != lists[self.source.node]

    @cached_property
    def label(self) -> str:
        """The template's words for the place: a label or a table's header."""
        inner = set(map(self._places.label_of, self.parts or self._pieces)) - {""}
        return self._places.label_of(self.known) or (inner.pop() if len(inner) == 1 else "")

    @cached_property
    def is_furniture(self) -> bool:
        return all(each.furniture for each in self._pieces or [self.known])

    @cached_property
    def is_seen(self) -> bool:
        """Whether a visitor sees its values, here or in a copy."""
        return self._own.is_shown or any(c.is_shown and not c.furniture for c in self.known.copies)

    @cached_property
    def copies(self) -> list[Place]:
        """Other places with the same values, such as the ``<title>``, JSON-LD and microdata."""
        return [self._places[each.sources[0]] for each in self.known.copies]

    @cached_property
    def tags(self) -> set[str]:
        """The tags around the place and around its copies."""
        tags = {e.symbol.tag for each in (self, *self.copies) for e in each.trail[-3:]}
        return tags.union(usual(self.spots, lambda spot: (spot.element.tag,)))

    @cached_property
    def words(self) -> dict[str, list[Phrase]]:
        found: dict[str, list[str]] = defaultdict(list)
        for each in (self, *self.copies):
            for where, texts in each._own_words.items():
                found[where] += texts
        found["name"] = [re.sub(r"_\d+$|^text(_\d+)?$", "", self.name.rpartition(".")[2])]
        found["around"] += (each.label for each in self.lists)
        if any(BY_WORDS.intersection(words_of(text)[-1:]) for text in (self.label, *self._before)):
            found["before"].append("author")
        return {where: phrases_of(texts) for where, texts in found.items()}

    @cached_property
    def _own_words(self) -> dict[str, list[str]]:
        spots, attribute = self.spots, self.source.attribute
        own = {spot: spot.holders(0, self._own_texts) for spot in spots}
        near = {spot: spot.holders(MAX_NEIGHBOURS, self._own_texts) for spot in spots}
        marked = next((each for each in self._before if each.endswith(COLONS)), "")
        declared = list(map(" ".join, declared_names(self.trail, self.trail[-1:])))
        declared += usual(spots, lambda spot: (e.get("itemprop", "") for e in own[spot]))
        if attribute.startswith("data-") and attribute not in LINKS:
            declared.append(attribute.removeprefix("data-"))
        return {
            "label": [self.label or marked, self.known.caption],
            "before": []
            if self.label or marked
            else [*self._before, self.caption, *usual(spots, Spot.icons)],
            "after": self._after,
            "declared": declared,
            "class": usual(spots, lambda spot: names_of(own[spot])),
            "address": usual(spots, link_words)
            if self._own.is_shown or attribute == "href"
            else [],
            "around": [self.known.section, *usual(spots, lambda spot: names_of(near[spot]))],
        }

    @cached_property
    def _before(self) -> list[str]:
        # A label may be singular on one page and plural on the next.
        starts = {each.before.endswith(COLONS) and each.before[:MIN_ROOT] for each in self.spots}
        if len(starts) == 1 and all(starts):
            return sorted({each.before for each in self.spots}, key=len)
        return self._constant(lambda spot: spot.before)

    @cached_property
    def _after(self) -> list[str]:
        return [each for each in self._constant(lambda spot: spot.after) if each[-1] not in ":："]

    def _constant(self, text_at: Callable[[Spot], str]) -> list[str]:
        texts = usual(self.spots, lambda spot: (text_at(spot),))
        return [each for each in texts if 0 < len(each) <= MAX_LABEL and not has_digit(each)]

    @cached_property
    def _own_texts(self) -> set[str]:
        return {*self._before, *self._after, *(self._whole.distinct if self._whole.in_list else ())}

    @cached_property
    def spots(self) -> list[Spot]:
        """The first value on each of some pages or, if there are few pages, other values too."""
        if self._own.is_metadata:
            return []
        keys = list(self._own.values)
        firsts = sorted({key[0]: key for key in reversed(keys)}.values())
        # A search may find the page's own value on most pages, and a teaser's on the others.
        chosen = firsts if self._whole.is_searched else firsts[:MAX_SPOTS]
        chosen = chosen if len(chosen) >= MIN_VALUES else spread(keys, MAX_SPOTS)
        return list(filter(None, map(self._spot, chosen)))

    def _spot(self, key: Key) -> Spot | None:
        sample, page = self._sample, self._sample.texts[key[0]]
        if isinstance(own := sample.matched[self.source.node][key], _Element):
            return page.spot(own)
        lists = self._sample.nesting.lists
        around = (sample.matched[e.id].get(key[: len(lists[e.id]) + 1]) for e in self.trail[::-1])
        holder = next((each for each in around if isinstance(each, _Element)), page.page.root)
        return page.spot(holder, self._whole.values.get(key, ""))

    def share(self, test: Callable[[Spot], object]) -> float:
        """Return the share of its spots that pass a test."""
        return fmean([bool(test(each)) for each in self.spots]) if self.spots else 0.0

    @cached_property
    def offset(self) -> float:
        """The number of texts between the main heading and its first value. Negative if above."""
        return median([each.span.start - each.page.heading for each in self.spots] or [0])

    @cached_property
    def in_cards(self) -> bool:
        """Whether the place is in a teaser of another page, on any of the pages."""
        return not self._own.in_breadcrumb and any(each.is_in_card for each in self.spots)

    @cached_property
    def in_menu(self) -> float:
        return 0.0 if self._own.in_breadcrumb else self.share(lambda spot: spot.is_in_menu)

    @cached_property
    def is_struck(self) -> bool:
        struck = self.share(lambda spot: any(map(is_struck, spot.holders(0, ()))))
        return self.known.is_struck or struck > MAJORITY

    @cached_property
    def caption(self) -> str:
        """The constant text, such as the heading "Description", that its element starts with."""
        firsts = self._constant(lambda spot: spot.first if spot.span[1:] else "")
        return firsts[0] if firsts and self.spots[1:] else ""

    @cached_property
    def runs_on(self) -> float:
        """The share of the texts that have more than prose, such as a form or a byline."""
        if any(each.document for each in self.trail[-1:]) and self.source.node != self.trail[-1].id:
            return self.share(lambda spot: _has_within(spot, ("form", "select")))
        # Only a main text has headings. Another element that has some holds teasers or the page.
        headings = () if self.source.node in self._sample.main_text else ("h1", "h2", "h3")
        is_document = not (self.parts or self.known.in_list)
        return self.share(lambda x: _has_within(x, _NOT_PROSE + (() if is_document else headings)))

    def overlaps(self, other: Place) -> bool:
        """Whether two places read some of the same text on a page."""
        if self.source.node == other.source.node:
            ours, theirs = self.source, other.source
            are_parts = ours.cut and theirs.cut and ours.cut.part != theirs.cut.part
            return ours.attribute == theirs.attribute and ours.unit == theirs.unit and not are_parts
        are_shown = self._own.is_shown and other._own.is_shown and self.is_struck == other.is_struck
        return are_shown and not self._texts.isdisjoint(other._texts)

    @cached_property
    def _texts(self) -> set[tuple[PageTexts, int]]:
        return {(each.page, at) for each in self.spots[:MAX_SPOTS] for at in each.span}


def _has_within(spot: Spot, tags: tuple[str, ...]) -> bool:
    spans = filter(None, map(spot.page.spans.get, spot.element.iterdescendants(*tags)))
    return any(each.start in spot.span for each in spans)


class Places:
    """The places of one sample, by their sources, with what the unaided learner knows of them."""

    def __init__(self, sample: Sample) -> None:
        self.sample = sample
        self._places: dict[Source, Place] = {}

    def __getitem__(self, source: Source) -> Place:
        if (source := _plain(source)) not in self._places:
            self._places[source] = Place(source, self)
        return self._places[source]

    @cached_property
    def lists(self) -> dict[Column, tuple[Table, ...]]:
        """The unaided learner's columns, each with the lists around it."""
        return dict(_in_lists(self.sample.chosen, ()))

    @cached_property
    def _columns(self) -> list[Column]:
        return [each for column in self.lists for each in (column, *column.copies)]

    @cached_property
    def suggested(self) -> dict[Source, Column]:
        return {_plain(source): each for each in self._columns[::-1] for source in each.sources}

    @cached_property
    def names(self) -> dict[Source, str]:
        fields = [each for each in entries_in(self.sample.suggested) if isinstance(each[1], Field)]
        return {_plain(s): path for path, each in fields[::-1] for s in sources_in((each,))}

    @cached_property
    def inside(self) -> dict[int, list[Column]]:
        """The unaided learner's texts in each slot and list."""
        found = defaultdict(list)
        for column in filter(_is_text, self._columns):
            for node in self.sample.nesting.around[column.sources[0].node]:
                found[node].append(column)
        return found

    def label_of(self, column: Column) -> str:
        """Return a column's label, or that of a list around it which shows no other text."""
        labelled = (each for each in self.lists.get(column, ()) if each.label)
        own = (x for x in labelled if sum(map(_is_text, columns_in([x]))) <= 1)
        return column.label or next((each.label for each in own), "")


def _in_lists(
    entries: list[Candidate], lists: tuple[Table, ...]
) -> Iterator[tuple[Column, tuple[Table, ...]]]:
    for each in entries:
        yield from (
            _in_lists(each.entries, (*lists, each)) if isinstance(each, Table) else [(each, lists)]
        )


def _plain(source: Source) -> Source:
    return replace(source, index=None, separators=(), joint="")


def _is_text(column: Column) -> bool:
    return not (column.attribute or column.is_whole or column.is_metadata)


def phrases_of(texts: Iterator[str] | list[str]) -> list[Phrase]:
    return list(dict.fromkeys(filter(None, map(stems, texts))))
