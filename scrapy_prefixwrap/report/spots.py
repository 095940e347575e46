"""Where on a page each value of its item stands.

A value is looked for by its text. The elements that its source matched narrow the search, where
the source has any. Otherwise the best occurrence is a whole text near the value found last.
"""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from lxml.etree import _Element

from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.page.scripts import MEMBER
from scrapy_prefixwrap.page.text import text_of
from scrapy_prefixwrap.page.virtual import Virtual
from scrapy_prefixwrap.report.page_text import PageText, Place, is_shown
from scrapy_prefixwrap.text import squeeze
from scrapy_prefixwrap.wrapper import Match, Wrapper
from scrapy_prefixwrap.wrapper.fields import Field, Source, entries_in, map_fields
from scrapy_prefixwrap.wrapper.nesting import PAGE, Nesting, Open
from scrapy_prefixwrap.wrapper.reading import Reading

MAX_ENTRIES = 500
"""Entries of one list that are marked. Nobody scrolls further, and each takes a search."""


class Spot(NamedTuple):
    name: str
    """The field's dotted name."""
    record: tuple[int, ...]
    """The index of its record in each list around the field."""
    place: Place
    element: _Element
    """The innermost element at the start of that place."""


def spots(wrapper: Wrapper, match: Match, text: PageText) -> Iterator[Spot]:
    """The spots of the values that a visitor can see. Those from the head or a script have none."""
    # Without a URL and numbers, the item has its values as the page writes them.
    fields = tuple(map_fields(e, lambda f: replace(f, numeric=False)) for e in wrapper.fields)
    item = replace(wrapper, fields=fields).extract(Page(match.page.text), match.style)
    reading = Reading(Nesting(wrapper.grammar, *wrapper.earlier), match.binding)
    entries = dict(entries_in(fields))
    searches: dict[str, _Search] = {}
    last = 0
    for name, record, value in _values(item, "", ()):
        if isinstance(field := entries.get(name), Field):
            if name not in searches:
                searches[name] = _Search(field, text, _elements(field, reading, text))
            if (place := searches[name].find(str(value), last)) is not None:
                last = place[0] if isinstance(place, tuple) else text.extents[place][0]
                element = text.element_at(last) if isinstance(place, tuple) else place
                yield Spot(name, record, place, element)


def _values(
    record: dict[str, Any], path: str, indices: tuple[int, ...]
) -> Iterator[tuple[str, tuple[int, ...], Any]]:
    for key, value in record.items():
        for index, each in enumerate(value[:MAX_ENTRIES] if isinstance(value, list) else [value]):
            if isinstance(each, dict):
                yield from _values(each, f"{path}{key}.", (*indices, index))
            elif each is not None:
                yield path + key, indices, each


def _elements(field: Field, reading: Reading, text: PageText) -> list[_Element] | None:
    """The visible elements that the field's sources matched, or None if they do not say."""
    nesting, found = reading.nesting, []
    nodes = [source.node for source in field.sources]
    if not nodes or any(node == nesting.root or node not in nesting.around for node in nodes):
        return None
    for source in field.sources:
        for scopes in _matches(source, reading):
            tokens = [
                scopes[nesting.owner[each]].get(each) for each in nesting.upwards[source.node]
            ]
            if not any(isinstance(each, Virtual) and each.tag == MEMBER for each in tokens):
                found += [each for each in tokens if isinstance(each, _Element)][:1]
    if not all(each in text.extents for each in (reading.binding.scope.get(nesting.root), *found)):
        return None  # The page is shown as plain text, or the source reads another tree of it.
    return list(filter(is_shown, dict.fromkeys(found)))


def _matches(source: Source, reading: Reading) -> list[Open]:
    """Return the matches of a source's slot that it reads. Others may have the same text."""
    node, by_record = source.node, defaultdict(list)
    record = (PAGE, PAGE, *reading.nesting.lists[node])[-2]
    for scopes, scope in reading.scopes(node, {PAGE: reading.binding.scope}):
        if node in scope and (not source.label or source.label == reading.label(node, scopes)):
            by_record[id(scopes[record])].append(scopes)
    chosen = slice(None) if source.index is None else slice(source.index, source.index + 1 or None)
    return [scopes for each in by_record.values() for scopes in each[chosen]]


class _Search:
    """Finds the values of one field, each in a place that the field has not had yet."""

    def __init__(self, field: Field, text: PageText, elements: list[_Element] | None) -> None:
        self._text = text
        self._is_narrowed = elements is not None
        self._is_attribute = bool(field.sources) and all(s.attribute for s in field.sources)
        self._elements = elements or []
        self._extents = sorted(text.extents[element] for element in self._elements)
        self._taken: set[object] = set()

    def find(self, value: str, near: int) -> Place | None:
        place = (not self._is_attribute and self._in_text(value, near)) or self._in_element(value)
        self._taken.add(place)
        return place

    def _in_text(self, value: str, near: int) -> tuple[int, int] | None:
        def rank(place: tuple[int, int]) -> tuple[bool, bool, bool, int]:
            is_whole = self._text.run_edges.issuperset(place)
            is_words = self._text.word_edges.issuperset(place)
            distance = place[0] if self._is_narrowed else abs(place[0] - near)
            return place in self._taken, not is_whole, not is_words, distance

        return min(filter(self._is_within, self._text.find(value)), key=rank, default=None)

    def _is_within(self, place: tuple[int, int]) -> bool:
        if not self._is_narrowed:
            return True
        index = bisect_right(self._extents, place[0], key=lambda extent: extent[0]) - 1
        return index >= 0 and place[1] <= self._extents[index][1]

    def _in_element(self, value: str) -> _Element | None:
        """An element with the value in an attribute, or in its text with something left out."""
        elements = self._elements if self._is_narrowed else self._text.extents
        for element in sorted(elements, key=self._taken.__contains__):
            texts = [squeeze(str(each)) for each in element.values()]
            if self._is_narrowed and not self._is_attribute:
                texts.append(text_of(element))
            if any(value in each if self._is_narrowed else value == each for each in texts):
                return element if is_shown(element) else None
        return None
