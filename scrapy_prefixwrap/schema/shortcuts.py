"""Entries compiled into functions that go straight to their values.

`Reading` defines every value. It takes a shortcut only where the page is in no doubt, and an
entry that needs its search, such as for a label or a heading, has none.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

from scrapy_prefixwrap.schema.model import Entry, Field, Records, Source, nodes_of
from scrapy_prefixwrap.schema.reading import PAGE, Nesting, Reading, Shortcut
from scrapy_prefixwrap.schema.values import LINKS, absolute, reader_of
from scrapy_prefixwrap.ufre.matcher import Scope

_Read: TypeAlias = Callable[[Scope, Reading], Any]
_Lists: TypeAlias = tuple[int, ...]


class _NoShortcut(Exception):
    pass


def shortcuts(entries: tuple[Entry, ...], nesting: Nesting, typed: bool) -> dict[int, Shortcut]:
    """By the identity of each entry that has one."""
    return dict(_Compiler(nesting, typed).shortcuts(entries, ()))


class _Compiler:
    """*within* are the lists whose records are open, and *barred* is as in `Reading.record`."""

    def __init__(self, nesting: Nesting, typed: bool) -> None:
        self._nesting = nesting
        self._typed = typed

    def shortcuts(
        self, entries: tuple[Entry, ...], within: _Lists
    ) -> Iterator[tuple[int, Shortcut]]:
        for entry in entries:
            try:
                read = self._entry(entry, within, frozenset())
            except _NoShortcut:
                for part in (entry, *entry.more) if isinstance(entry, Records) else ():
                    if len(part.nodes) == 1 and not part.headed:
                        yield from self.shortcuts(part.fields, self._nesting.lists[part.nodes[0]])
            else:
                around = (self._nesting.around[node] for node in nodes_of((entry,)))
                yield id(entry), Shortcut((PAGE, *within)[-1], frozenset().union(*around), read)

    def _entry(self, entry: Entry, within: _Lists, barred: frozenset[int]) -> _Read:
        if entry.is_lost or (isinstance(entry, Field) and entry.flag):
            raise _NoShortcut
        if isinstance(entry, Field):
            return self._field(entry, within, barred)
        if entry.across or entry.islands or entry.headed or entry.guards or entry.more:
            raise _NoShortcut
        nodes = (node for node in entry.nodes if barred.isdisjoint(self._nesting.around[node]))
        parts = [self._records(entry, node, within, barred) for node in nodes]
        if len(parts) == 1:
            return parts[0]
        return lambda scope, reading: [record for part in parts for record in part(scope, reading)]

    def _records(self, entry: Records, node: int, within: _Lists, barred: frozenset[int]) -> _Read:
        nesting, path = self._nesting, self._path(node, within)
        others, is_list = barred.union(entry.nodes) - nesting.around[node], nesting.is_list(node)
        fields = [(e.name, self._entry(e, nesting.lists[node], others)) for e in entry.fields]
        blank: dict[str, Any] = {
            e.name: None if type(e) is Field and not e.many else [] for e in entry.fields
        }

        def read(scope: Scope, reading: Reading) -> list[dict[str, Any]]:
            records = []
            for inner in _descend(scope, path):
                if is_list or node in inner:
                    record = {name: value(inner, reading) for name, value in fields}
                    if record != blank:
                        records.append(record)
            return records

        return read

    def _field(self, field: Field, within: _Lists, barred: frozenset[int]) -> _Read:
        sources = [s for s in field.sources if barred.isdisjoint(self._nesting.around[s.node])]
        places = [(self._path(s.node, within), self._source(field, s)) for s in sources]
        if not field.many and len(places) == 1 and not places[0][0]:
            return places[0][1]

        def every(scope: Scope, reading: Reading) -> list[Any]:
            return [
                value
                for path, read in places
                for inner in _descend(scope, path)
                if (value := read(inner, reading)) is not None
            ]

        def first(scope: Scope, reading: Reading) -> Any:
            known = len(reading.warnings)
            for path, read in places:
                for inner in _descend(scope, path):
                    if (value := read(inner, reading)) is not None:
                        reading.forget_warnings(known)
                        return value
            return None

        return every if field.many else first

    def _source(self, field: Field, source: Source) -> _Read:
        node, text_at, is_link = source.node, reader_of(source.attribute), source.attribute in LINKS
        if source != Source(node, source.attribute, cut := source.cut):
            raise _NoShortcut

        def plain(scope: Scope, reading: Reading) -> str | None:
            return text_at(scope[node]) or None if node in scope else None

        def link(scope: Scope, reading: Reading) -> str | None:
            text = text_at(scope[node]) if node in scope else None
            return absolute(text, reading.base_url) if text else None

        def part(scope: Scope, reading: Reading) -> Any:
            text = text_at(scope[node]) if node in scope else None
            if text and cut and (parts := cut.split(text)):
                return parts[cut.part].strip() or None
            return worked(scope, reading)

        def worked(scope: Scope, reading: Reading) -> Any:
            text = text_at(scope[node]) if node in scope else None
            if not text:
                return None
            return reading.value(field, reading.pieces(field, source, text)[0], is_link)

        is_typed = field.numeric or (field.kind and self._typed)
        if field.unless or is_typed or (cut and is_link):
            return worked
        return part if cut else link if is_link else plain

    def _path(self, node: int, within: _Lists) -> _Lists:
        """The lists to go through from an open record to *node*."""
        lists = self._nesting.lists[node]
        if lists[: len(within)] != within:
            raise _NoShortcut
        return lists[len(within) :]


def _descend(scope: Scope, path: _Lists) -> list[Scope]:
    if not path:
        return [scope]
    scopes: list[Scope] = scope.get(path[0], [])
    for repeat in path[1:]:
        scopes = [record for each in scopes for record in each.get(repeat, ())]
    return scopes
