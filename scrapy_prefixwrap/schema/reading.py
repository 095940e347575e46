"""Fill a schema's fields from what a page has for each node of the grammar."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from scrapy_prefixwrap.schema.model import Entry, Field, Records, Source
from scrapy_prefixwrap.schema.values import LINKS, absolute, value_of
from scrapy_prefixwrap.ufre.grammar import Element, Node, Repeat, Slot, parts
from scrapy_prefixwrap.ufre.matcher import QUOTED, Binding, Scope

_PAGE = -1
_Open: TypeAlias = dict[int, Scope]
"""The page's scope and that of each open record, by its list's id."""


class Layout:
    """Where each node stands in a grammar."""

    def __init__(self, *grammars: Element) -> None:
        self.lists: dict[int, tuple[int, ...]] = {}
        """For each node, the lists around it, outermost first. A list is around itself."""
        self.around: dict[int, frozenset[int]] = {}
        """For each node, itself and all that are around it."""
        pending: list[tuple[Node, tuple[int, ...], frozenset[int]]] = [
            (each, (), frozenset()) for each in grammars
        ]
        while pending:
            node, lists, around = pending.pop()
            if isinstance(node, Slot | Repeat):
                lists += (node.id,) * isinstance(node, Repeat)
                around |= {node.id}
                self.lists[node.id], self.around[node.id] = lists, around
            pending += [(part, lists, around) for part in parts(node)]


@dataclass
class Reading:
    """The reading of one page. A value that cannot be read is null, and has a warning."""

    layout: Layout
    binding: Binding
    base_url: str | None = None
    typed: bool = False
    warnings: dict[str, None] = field(default_factory=dict)

    def item(self, entries: tuple[Entry, ...]) -> dict[str, Any]:
        return self._record(entries, {_PAGE: self.binding.scope}, frozenset())

    def _record(
        self, entries: tuple[Entry, ...], scopes: _Open, barred: frozenset[int]
    ) -> dict[str, Any]:
        """*barred* are the nodes that give other records of the same list."""
        record: dict[str, Any] = {}
        for entry in entries:
            if entry.is_lost:
                self.warnings[f"{entry.name}: not found since the layout changed"] = None
                record[entry.name] = None
                continue
            if isinstance(entry, Records):
                record[entry.name] = self._records(entry, scopes, barred)
                continue
            values = self._values(entry, scopes, barred)
            if entry.many:
                record[entry.name] = [value for value in values if value is not None]
            else:
                record[entry.name] = next((value for value in values if value is not None), None)
        return record

    def _records(
        self, entry: Records, scopes: _Open, barred: frozenset[int]
    ) -> list[dict[str, Any]]:
        if entry.across:
            return self._across(entry, scopes, barred)
        records = []
        for node in entry.nodes:
            if barred.isdisjoint(self.layout.around[node]):
                others = barred.union(entry.nodes) - self.layout.around[node]
                is_list = self.layout.lists[node][-1:] == (node,)
                for inner, scope in self._scopes(node, scopes):
                    if is_list or node in scope:
                        records.append(self._record(entry.fields, inner, others))
        return [record for record in records if any(v not in (None, []) for v in record.values())]

    def _across(
        self, entry: Records, scopes: _Open, barred: frozenset[int]
    ) -> list[dict[str, Any]]:
        fields = [each for each in entry.fields if isinstance(each, Field)]
        columns = {each.name: list(self._values(each, scopes, barred)) for each in fields}
        lengths = {len(column) for column in columns.values()} - {0}
        if len(lengths) > 1:
            self.warnings[f"{entry.name}: its columns have different lengths"] = None
            return []
        return [
            {name: column[index] if column else None for name, column in columns.items()}
            for index in range(max(lengths, default=0))
        ]

    def _scopes(self, node: int, scopes: _Open) -> list[tuple[_Open, Scope]]:
        """Each scope that may have *node*, within the open records."""
        found = [(scopes, scopes[_PAGE])]
        for repeat in self.layout.lists[node]:
            if repeat in scopes:
                found = [(scopes, scopes[repeat])]
            else:
                found = [
                    ({**outer, repeat: record}, record)
                    for outer, scope in found
                    for record in scope.get(repeat, ())
                ]
        return found

    def _values(self, entry: Field, scopes: _Open, barred: frozenset[int]) -> Iterator[Any]:
        for source in entry.sources:
            around = self.layout.around[source.node]
            if not barred or barred.isdisjoint(around):
                for _, scope in self._scopes(source.node, scopes):
                    if source.node in scope:
                        yield self._value(entry, source, scope[source.node])
                        continue
                    if not around.isdisjoint(self.binding.doubtful):
                        self.warnings[f"{entry.name}: the page can be read in two ways"] = None
                    yield None

    def _value(self, entry: Field, source: Source, matched: Any) -> Any:
        text = value_of(matched, source.attribute)
        if text and source.cut:
            pieces = source.cut.split(text)
            if pieces is None:
                self.warnings[f"{entry.name}: {text[: 2 * QUOTED]!r} has an unknown form"] = None
                return None
            text = pieces[source.cut.part].strip()
        if not text:
            return None
        if source.attribute in LINKS:
            return absolute(text, self.base_url)
        if not (self.typed and entry.kind):
            return text
        if (value := entry.kind.read(text)) is None:
            self.warnings[f"{entry.name}: {text[:QUOTED]!r} is not a {entry.kind.name}"] = None
        return value
