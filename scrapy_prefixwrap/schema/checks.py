"""Why a page cannot give some fields, where its grammar alone would not say so."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from typing import Any

from lxml.etree import _Element

from scrapy_prefixwrap.page.scripts import MEMBER
from scrapy_prefixwrap.page.virtual import Virtual
from scrapy_prefixwrap.schema.headers import Headers, cell_in
from scrapy_prefixwrap.schema.model import Entry, Field, Records, nodes_of, parts_in, with_fields
from scrapy_prefixwrap.schema.reading import Layout, Reading
from scrapy_prefixwrap.ufre.grammar import (
    AnyOrder,
    Element,
    Node,
    Optional,
    Slot,
    Text,
    parts,
    walk,
)
from scrapy_prefixwrap.ufre.marks import is_labelled

MIN_UNKNOWN = 2
"""Unknown things where no known label is. One alone is as often a rare part of the page."""


class Checks:
    def __init__(
        self, entries: tuple[Entry, ...], grammars: Sequence[Element], layout: Layout
    ) -> None:
        self._entries, self._layout = entries, layout
        self._fields = [e for e in parts_in(entries) if isinstance(e, Field) and e.sources]
        needed = frozenset().union(*(layout.around[node] for node in nodes_of(entries)))
        elements = {
            node.id: node
            for grammar in grammars
            for node in walk(grammar)
            if isinstance(node, Element) and node.id in needed
        }
        data = {node for node, each in elements.items() if each.symbol.tag == MEMBER}
        self._scripts = [node for node in sorted(data) if data & layout.around[node] == {node}]
        self._labelled = {
            node: needed.intersection(_labelled(each.content)) for node, each in elements.items()
        }
        self._cells: list[tuple[Field, int]] = []
        for field in (each for each in self._fields if each.header):
            around = sorted(layout.around[field.sources[0].node], key=layout.rank.__getitem__)
            if cell := cell_in([elements[node] for node in around if node in elements]):
                self._cells.append((field, cell.id))

    def passed(self, reading: Reading) -> tuple[Entry, ...]:
        """The entries to read. A field that fails a check is read from nowhere, with a warning."""
        reasons = dict(self._failures(reading))
        for field, reason in reasons.items():
            reading.warnings[f"{field.name}: {reason}"] = None

        def emptied(entries: tuple[Entry, ...]) -> tuple[Entry, ...]:
            return tuple(
                with_fields(each, emptied)
                if isinstance(each, Records)
                else replace(each, sources=(), absent=True)
                if each in reasons
                else each
                for each in entries
            )

        return emptied(self._entries) if reasons else self._entries

    def _failures(self, reading: Reading) -> Iterator[tuple[Field, str]]:
        for node in self._scripts:
            if (scripts := _matched(reading, node)) and not any(each.children for each in scripts):
                yield from self._under({node}, "the JSON in its script is broken or empty")
        binding = reading.binding
        for parent, unknown in Counter(element.id for element, _ in binding.unread).items():
            nodes = self._labelled.get(parent) if unknown >= MIN_UNKNOWN else None
            if nodes and not any(n in binding.doubtful or _matched(reading, n) for n in nodes):
                yield from self._under(nodes, "its label is not there, and unknown ones are")
        headers = Headers()
        for field, node in self._cells:
            cells = _one_a_table(_matched(reading, node))
            if any(headers.has_moved(each, field.header) for each in cells):
                yield field, "its cell stands under another header"

    def _under(self, nodes: Set[int], reason: str) -> Iterator[tuple[Field, str]]:
        for field in self._fields:
            if not any(nodes.isdisjoint(self._layout.around[s.node]) for s in field.sources):
                yield field, reason


def _matched(reading: Reading, node: int) -> list[Any]:
    """All that the page has at *node*, in any record."""
    scopes = [reading.binding.scope]
    for repeat in reading.layout.lists[node]:
        scopes = [record for scope in scopes for record in scope.get(repeat, ())]
    return [scope[node] for scope in scopes if node in scope]


def _one_a_table(cells: list[Any]) -> list[_Element]:
    """The first of *cells* in each table body. Most lists are one table, which their ends show."""
    cells = [cell for cell in cells if type(cell) is not Virtual]
    if cells and _body(cells[0]) is _body(cells[-1]):
        return cells[:1]
    return list({_body(cell): cell for cell in reversed(cells)}.values())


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
