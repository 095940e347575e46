"""Why a page cannot give some fields, where its grammar alone would not say so."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import replace
from typing import Any

from lxml.etree import _Element

from scrapy_prefixwrap.notes import Note
from scrapy_prefixwrap.page.headers import Headers
from scrapy_prefixwrap.page.scripts import MEMBER
from scrapy_prefixwrap.page.tokens import tag_of
from scrapy_prefixwrap.ufre.grammar import (
    AnyOrder,
    Element,
    Node,
    Optional,
    Slot,
    Text,
    own_nodes,
    parts,
    walk,
)
from scrapy_prefixwrap.ufre.marks import is_labelled, unit_in
from scrapy_prefixwrap.ufre.matcher import Scope
from scrapy_prefixwrap.wrapper.fields import Entry, Field, Records, map_fields, nodes_of, parts_in
from scrapy_prefixwrap.wrapper.nesting import Nesting
from scrapy_prefixwrap.wrapper.places import cell_in
from scrapy_prefixwrap.wrapper.reading import Reading

MIN_UNKNOWN = 2
"""Unknown things where no known label is. One alone is as often a rare part of the page."""


class Checks:
    """Reads a page, and leaves out the fields whose scripts, labels or headers are amiss."""

    def __init__(
        self, entries: tuple[Entry, ...], grammars: Sequence[Element], nesting: Nesting
    ) -> None:
        self._entries, self._nesting = entries, nesting
        self._fields = [e for e in parts_in(entries) if isinstance(e, Field) and e.sources]
        self._paths = {e: path for path, e in _all_in(entries)}
        needed = frozenset().union(*(nesting.around[node] for node in nodes_of(entries)))
        elements = {
            node.id: node
            for grammar in grammars
            for node in walk(grammar)
            if isinstance(node, Element) and node.id in needed
        }
        data = {node for node, each in elements.items() if each.symbol.tag == MEMBER}
        self._scripts = [node for node in sorted(data) if data & nesting.around[node] == {node}]
        self._labelled = {
            node: needed.intersection(_labelled(each.content)) for node, each in elements.items()
        }
        self._counted = {
            node: [e for e in own_nodes(each) if type(e) is Element and unit_in(e.symbol)]
            for node, each in elements.items()
        }
        self._cells: dict[tuple[int, ...], dict[tuple[int, str], list[Field]]] = {}
        """By the lists around them, each cell and header with the fields that are read there."""
        for field in (each for each in self._fields if each.header):
            around = reversed(nesting.upwards[field.sources[0].node])
            if cell := cell_in([elements[node] for node in around if node in elements]):
                cells = self._cells.setdefault(nesting.lists[cell.id], {})
                cells.setdefault((cell.id, field.header), []).append(field)

    def read(self, reading: Reading) -> tuple[dict[str, Any], list[Note]]:
        """The page's values and warnings. A field that fails a check is null."""
        entries = self._entries
        reasons = dict(self._failures(reading))
        notes = [
            Note(self._paths[field], "check", reason)
            for field, reason in (*self._doubts(reading), *reasons.items())
        ]
        return reading.item(_emptied(entries, reasons.keys()) if reasons else entries), notes

    def _doubts(self, reading: Reading) -> Iterator[tuple[Field, str]]:
        """Yield the reasons for a warning about a field that is still read."""
        unread = {(element.id, tag_of(token)) for element, token in reading.binding.unread}
        for parent, tag in sorted(unread):
            for slot in (each for each in self._counted.get(parent, ()) if each.symbol.tag == tag):
                if len(reading.matched(slot.id)) < len(reading.matched(parent)):
                    yield from self._under({slot.id}, "its unit is missing beside an unknown one")

    def _failures(self, reading: Reading) -> Iterator[tuple[Field, str]]:
        for node in self._scripts:
            if (scripts := reading.matched(node)) and not any(each.children for each in scripts):
                yield from self._under({node}, "the JSON in its script is broken or empty")
        binding = reading.binding
        for parent, unknown in Counter(element.id for element, _ in binding.unread).items():
            nodes = self._labelled.get(parent) if unknown >= MIN_UNKNOWN else None
            if nodes and not any(n in binding.doubtful or reading.matched(n) for n in nodes):
                yield from self._under(nodes, "its label is not there, and unknown ones are")
        for lists, cells in self._cells.items():
            scopes, headers = reading.records_in(lists), Headers()
            for (node, header), fields in cells.items():
                if any(headers.differs(cell, header) for cell in _one_a_table(scopes, node)):
                    yield from ((each, "its cell stands under another header") for each in fields)

    def _under(self, nodes: Set[int], reason: str) -> Iterator[tuple[Field, str]]:
        for field in self._fields:
            if not any(nodes.isdisjoint(self._nesting.around[s.node]) for s in field.sources):
                yield field, reason


def _all_in(entries: tuple[Entry, ...], prefix: str = "") -> Iterator[tuple[str, Entry]]:
    for entry in entries:
        yield prefix + entry.name, entry
        for part in (entry, *entry.more) if isinstance(entry, Records) else ():
            yield from _all_in(part.fields, f"{prefix}{entry.name}.")


def _emptied(entries: tuple[Entry, ...], failed: Set[Field]) -> tuple[Entry, ...]:
    def emptied(field: Field) -> Field:
        return replace(field, sources=(), absent=True) if field in failed else field

    return tuple(map_fields(entry, emptied) for entry in entries)


def _one_a_table(scopes: list[Scope], node: int) -> Iterable[_Element]:
    """The first cell at *node* in each table body. Most lists are one, which their ends show."""
    if scopes and isinstance(first := scopes[0].get(node), _Element):
        last = scopes[-1].get(node)
        if first is last or (isinstance(last, _Element) and _body(first) is _body(last)):
            return (first,)
    cells = (scope.get(node) for scope in reversed(scopes))
    return {_body(cell): cell for cell in cells if isinstance(cell, _Element)}.values()


def _body(cell: _Element) -> _Element | None:
    row = cell.getparent()
    return None if row is None else row.getparent()


def _labelled(content: Sequence[Node]) -> Iterator[int]:
    """The slots of one element that are known by a label, and that a page may do without."""
    for node in content:
        if isinstance(node, Optional | AnyOrder) and _has_label(parts(node)):
            yield from (each.id for each in walk(node) if isinstance(each, Slot))
        elif not isinstance(node, Element):
            yield from _labelled(parts(node))


def _has_label(nodes: Sequence[Node]) -> bool:
    return any(isinstance(node, Element | Text) and is_labelled(node.symbol) for node in nodes)
