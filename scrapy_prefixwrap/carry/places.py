"""Every place of a grammar that a field could be read from, with its values in a sample."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Any

from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.page.scripts import MEMBER
from scrapy_prefixwrap.page.virtual import Tree
from scrapy_prefixwrap.schema.columns import Key, Observed, Trail
from scrapy_prefixwrap.schema.model import Cut, Entry, Source
from scrapy_prefixwrap.schema.reading import Layout, Reading
from scrapy_prefixwrap.schema.shortcuts import shortcuts
from scrapy_prefixwrap.schema.values import LINKS, absolute
from scrapy_prefixwrap.ufre.grammar import Slot, walk

MAX_INSIDE = 60
"""Grammar nodes. An element with more is a part of the page, and its whole text is no field."""


@dataclass(frozen=True, eq=False)
class Place:
    source: Source
    trail: Trail
    lists: tuple[int, ...]
    """The lists around it, outermost first."""
    values: dict[Key, str]

    @cached_property
    def by_page(self) -> dict[int, list[str]]:
        pages = defaultdict(list)
        for key, value in self.values.items():
            pages[key[0]].append(value)
        return dict(pages)

    def part(self, cut: Cut) -> Place:
        pieces = ((key, cut.split(value)) for key, value in self.values.items())
        values = ((key, parts[cut.part].strip()) for key, parts in pieces if parts)
        return replace(
            self, source=replace(self.source, cut=cut), values={k: v for k, v in values if v}
        )

    def listed(self, separators: tuple[str, ...]) -> Place:
        pattern = "|".join(map(re.escape, separators))
        values = {
            (*key, number): piece.strip()
            for key, value in self.values.items()
            for number, piece in enumerate(re.split(pattern, value))
            if piece.strip()
        }
        return replace(self, source=replace(self.source, separators=separators), values=values)


class Survey:
    """A sample under its own grammar, before any schema has chosen from it."""

    def __init__(self, observed: Observed, pages: Sequence[Page]) -> None:
        self.observed = observed
        self.pages = pages
        self.layout = Layout(observed.grammar)
        self.places = [
            place
            for node in walk(observed.grammar)
            if isinstance(node, Slot)
            for place in self._places(node)
            if place.values
        ]
        """Whole texts and attributes, in the order of the page."""
        self.order = {node: index for index, node in enumerate(observed.trails)}
        self._whole = {place.source: place for place in self.places}

    def _places(self, slot: Slot) -> Iterable[Place]:
        node = slot.id
        matched = self.observed.matched[node].values()
        has_attributes = not any(isinstance(each, list) for each in matched)
        names = [""] if next(islice(walk(slot), MAX_INSIDE, None), None) is None else []
        for name in names + (self.observed.attributes(node) if has_attributes else []):
            column = self.observed.column(node, name)
            values = column.values
            if name in LINKS:
                values = {k: absolute(v, self.pages[k[0]].base_url) for k, v in values.items()}
            yield Place(Source(node, name), column.trail, self.layout.lists[node], values)

    def place(self, source: Source) -> Place | None:
        whole = self._whole.get(Source(source.node, source.attribute))
        return whole.part(source.cut) if whole and source.cut else whole

    def read(self, entry: Entry) -> list[Any]:
        """What an item would have for *entry*, page by page."""
        quick = shortcuts((entry,), self.layout, typed=False)
        return [
            Reading(self.layout, binding, page.base_url, shortcuts=quick).item((entry,))[entry.name]
            for page, binding in zip(self.pages, self.observed.bindings, strict=True)
        ]


def homes_of(observed: Observed, sources: Iterable[Source]) -> frozenset[Tree]:
    """The elements of a sample that *sources* are read from."""
    trails = (observed.trails.get(source.node) for source in sources)
    return frozenset(
        element for trail in trails if trail for element in observed.matched[trail[-1].id].values()
    )


def medium_of(observed: Observed, source: Source) -> str:
    """Whether it is read from a script, the head, an attribute or the text that a page shows."""
    tags = {element.symbol.tag for element in observed.trails.get(source.node, ())}
    return min(tags & {MEMBER, "head"}, default="attribute" if source.attribute else "text")
