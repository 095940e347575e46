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
from scrapy_prefixwrap.schema.model import (
    Entry,
    Field,
    Records,
    entries_in,
    map_fields,
    nodes_of,
    parts_in,
)
from scrapy_prefixwrap.schema.places import cell_in
from scrapy_prefixwrap.schema.reading import Nesting, Reading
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
from scrapy_prefixwrap.ufre.matcher import Binding, Scope

MIN_UNKNOWN = 2
"""Unknown things where no known label is. One alone is as often a rare part of the page."""


class Checks:
    def __init__(
        self, entries: tuple[Entry, ...], grammars: Sequence[Element], nesting: Nesting
    ) -> None:
        self._entries, self._nesting = entries, nesting
        self._fields = [e for e in parts_in(entries) if isinstance(e, Field) and e.sources]
        self._paths = {e: path for path, e in _all_in(entries)}
        self._has_lost = any(entry.is_lost for _, entry in entries_in(entries))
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
            around = sorted(nesting.around[field.sources[0].node], key=nesting.rank.__getitem__)
            if cell := cell_in([elements[node] for node in around if node in elements]):
                cells = self._cells.setdefault(nesting.lists[cell.id], {})
                cells.setdefault((cell.id, field.header), []).append(field)

    def read(self, reading: Reading) -> tuple[dict[str, Any], list[Note]]:
        """The page's values and warnings. A field that fails a check is null."""
        binding, entries = reading.binding, self._entries
        reasons = dict(self._failures(reading))
        notes = [
            Note(self._paths[field], "check", reason)
            for field, reason in (*self._doubts(reading), *reasons.items())
        ]
        values = reading.item(_emptied(entries, reasons.keys()) if reasons else entries)
        notes += reading.warnings
        if binding.faults or self._has_lost:
            notes += self._explained(entries, [values], binding, "")
        return values, list(dict.fromkeys(notes))

    def _explained(
        self,
        entries: tuple[Entry, ...],
        records: list[dict[str, Any]],
        binding: Binding,
        prefix: str,
    ) -> Iterator[Note]:
        for entry in entries if records else ():
            path, values = prefix + entry.name, [each[entry.name] for each in records]
            if entry.is_lost:
                yield Note(path, "lost", "not found since the layout changed")
                continue
            if isinstance(entry, Records):
                if any(self._nesting.owner[n] in binding.interrupted for n in entry.nodes):
                    yield Note(path, "interrupted", "something unknown in the list was not read")
                inner = [record for each in values for record in each]
                yield from self._explained(entry.fields, inner, binding, f"{path}.")
                continue
            nodes = [source.node for source in entry.sources]
            around = frozenset().union(*(self._nesting.around[node] for node in nodes))
            if entry.many and any(self._nesting.owner[n] in binding.interrupted for n in nodes):
                yield Note(path, "interrupted", "something unknown in the list was not read")
            if any(each in (None, []) for each in values):
                if around & binding.doubtful:
                    yield Note(path, "ambiguous", "the page can be read in two ways")
                if around & binding.absent:
                    yield Note(path, "missing", "missing, though the sample always had it")
            if any(s.node in binding.crowded and s.index is None for s in entry.sources):
                yield Note(path, "crowded", "the page has more values than the sample had")
            if any(values) and around & binding.moved:
                yield Note(path, "moved", "found in another place than the sample had it")

    def _doubts(self, reading: Reading) -> Iterator[tuple[Field, str]]:
        """What is worth a warning, though the field is read."""
        unread = {(element.id, tag_of(token)) for element, token in reading.binding.unread}
        for parent, tag in sorted(unread):
            for slot in (each for each in self._counted.get(parent, ()) if each.symbol.tag == tag):
                if len(_matched(reading, slot.id)) < len(_matched(reading, parent)):
                    yield from self._under({slot.id}, "its unit is missing beside an unknown one")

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
        for lists, cells in self._cells.items():
            scopes = _scopes(binding.scope, lists)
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


def _scopes(page: Scope, lists: tuple[int, ...]) -> list[Scope]:
    """Every record of the innermost of *lists*."""
    scopes = [page]
    for repeat in lists:
        scopes = [record for scope in scopes for record in scope.get(repeat, ())]
    return scopes


def _matched(reading: Reading, node: int) -> list[Any]:
    scopes = _scopes(reading.binding.scope, reading.nesting.lists[node])
    return [scope[node] for scope in scopes if node in scope]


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
