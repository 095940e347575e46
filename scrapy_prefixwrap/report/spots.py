"""Where on a page each value was read."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from html import escape
from typing import Any, NamedTuple

from lxml.etree import _Element

from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.page.formats import format_of
from scrapy_prefixwrap.page.scripts import MEMBER
from scrapy_prefixwrap.page.virtual import Virtual
from scrapy_prefixwrap.schema.model import Entry, Field, Records
from scrapy_prefixwrap.schema.reading import Layout, Open, Reading
from scrapy_prefixwrap.wrapper import Match, Wrapper


class Spot(NamedTuple):
    name: str
    """The field's dotted name."""
    value: str
    """As the page has it: not typed, and a link not made absolute."""
    attribute: str
    within: tuple[_Element, ...]
    """The smallest elements that are known to have it."""


def spots(wrapper: Wrapper, match: Match) -> tuple[_Element, list[Spot]]:
    """The tree to show, and the spots in it. A response that is not HTML is shown as its text."""
    reading = _Tracing(wrapper, match)
    reading.item(wrapper.shown(match.style.furniture))
    return reading.root, reading.spots


class _Tracing(Reading):
    """The reading that makes items, so that the report cannot disagree with them."""

    def __init__(self, wrapper: Wrapper, match: Match) -> None:
        layout = Layout(wrapper.grammar, *wrapper.earlier)
        super().__init__(layout, match.binding, response=match.page.text)
        self.spots: list[Spot] = []
        self._is_plain = format_of(match.page.text) != "html"
        self.root = _as_text(match.page.text) if self._is_plain else match.page.root
        self._names = dict(_names(wrapper.shown(match.style.furniture), ""))

    def record(
        self, entries: tuple[Entry, ...], scopes: Open, barred: frozenset[int] = frozenset()
    ) -> dict[str, Any]:
        record = super().record(entries, scopes, barred)
        for entry in entries:
            if isinstance(entry, Records) and entry.islands:
                within = tuple(e for node in entry.nodes for e in self._elements(node, scopes))
                self.spots += [
                    Spot(f"{self._names[id(entry)]}.{name}", str(value), "", within)
                    for folded in record[entry.name] or ()
                    for name, value in folded.items()
                    if value is not None
                ]
        return record

    def values(
        self, entry: Field, scopes: Open, barred: frozenset[int] = frozenset()
    ) -> Iterator[Any]:
        for source in entry.sources:
            within = self._elements(source.node, scopes)
            alone = replace(entry, sources=(source,), numeric=False)
            for value in super().values(alone, scopes, barred):
                if value is not None and (within or not source.carried):
                    self.spots.append(Spot(self._names[id(entry)], value, source.attribute, within))
                yield value

    def _elements(self, node: int, scopes: Open) -> tuple[_Element, ...]:
        layout = self.layout
        if self._is_plain or node == layout.root:
            return (self.root,)
        upwards = sorted(layout.around[node], key=layout.rank.__getitem__, reverse=True)
        found = []
        for inner, scope in self.scopes(node, scopes):
            if node in scope:
                tokens = [layout.scope(each, inner).get(each) for each in upwards]
                if not any(isinstance(each, Virtual) and each.tag == MEMBER for each in tokens):
                    found += [each for each in tokens if isinstance(each, _Element)][:1]
        return tuple(dict.fromkeys(found))


def _as_text(text: str) -> _Element:
    return Page(f"<pre>{escape(text)}</pre>").root


def _names(entries: tuple[Entry, ...], path: str) -> Iterator[tuple[int, str]]:
    for entry in entries:
        yield id(entry), path + entry.name
        for part in (entry, *entry.more) if isinstance(entry, Records) else ():
            yield from _names(part.fields, f"{path}{entry.name}.")
