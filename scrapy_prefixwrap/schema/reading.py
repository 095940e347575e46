"""Fill a schema's fields from what a page has for each node of the grammar."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple, TypeAlias

from scrapy_prefixwrap import islands
from scrapy_prefixwrap.notes import Note
from scrapy_prefixwrap.page.units import by_unit
from scrapy_prefixwrap.schema.model import Entry, Field, Guard, Islands, Peers, Records, Source
from scrapy_prefixwrap.schema.places import label_before, markup_of, text_across
from scrapy_prefixwrap.schema.values import LINKS, absolute, value_of
from scrapy_prefixwrap.ufre.grammar import Element, Node, Repeat, Slot, parts
from scrapy_prefixwrap.ufre.matcher import QUOTED, Binding, Scope

PAGE = -1
Open: TypeAlias = dict[int, Scope]
"""The page's scope and that of each open record, by its list's id."""
_NONE: frozenset[int] = frozenset()


class Nesting:
    """Where each node stands in a grammar."""

    def __init__(self, *grammars: Element) -> None:
        self.root = grammars[0].id
        self.lists: dict[int, tuple[int, ...]] = {}
        """For each node, the lists around it, outermost first. A list is around itself."""
        self.around: dict[int, frozenset[int]] = {}
        """For each node, itself and all that are around it."""
        self.rank: dict[int, int] = {}
        """The nodes, numbered in the order of the page."""
        pending: list[tuple[Node, tuple[int, ...], frozenset[int]]] = [
            (each, (), frozenset()) for each in grammars
        ]
        while pending:
            node, lists, around = pending.pop()
            if isinstance(node, Slot | Repeat):
                lists += (node.id,) * isinstance(node, Repeat)
                around |= {node.id}
                self.lists[node.id], self.around[node.id] = lists, around
                self.rank[node.id] = len(self.rank)
            pending += [(part, lists, around) for part in reversed(parts(node))]
        self.owner = {node: (PAGE, *lists)[-1] for node, lists in self.lists.items()}
        """For each node, the list whose records have it, or the page."""

    def is_list(self, node: int) -> bool:
        return self.lists[node][-1:] == (node,)

    def scope(self, node: int, scopes: Open) -> Scope:
        """The one of the open *scopes* that has *node*."""
        return scopes[self.owner[node]]


class Shortcut(NamedTuple):
    """A quicker way to an entry's value, from the scope of its *owner*."""

    owner: int
    nodes: frozenset[int]
    """Those that it reads or passes through."""
    read: Callable[[Scope, Reading], Any]


_NO_SHORTCUT = PAGE, _NONE, None


@dataclass
class Reading:
    """The reading of one page. A value that cannot be read is null, and has a warning."""

    nesting: Nesting
    binding: Binding
    base_url: str | None = None
    typed: bool = False
    response: str = ""
    """The page's own text, for islands at the root."""
    shortcuts: Mapping[int, Shortcut] = field(default_factory=dict)
    paths: Mapping[int, str] = field(default_factory=dict)
    """The dotted name of each entry, by its identity."""
    warnings: dict[Note, None] = field(default_factory=dict)
    _carried: dict[int, dict[int, Any]] = field(default_factory=dict, init=False)

    def item(self, entries: tuple[Entry, ...]) -> dict[str, Any]:
        return self.record(entries, {PAGE: self.binding.scope})

    def record(
        self, entries: tuple[Entry, ...], scopes: Open, barred: frozenset[int] = _NONE
    ) -> dict[str, Any]:
        """*barred* are the nodes that give other records of the same list."""
        record: dict[str, Any] = {}
        shortcuts, troubled = {} if barred else self.shortcuts, self._troubled
        for entry in entries:
            owner, nodes, read = shortcuts.get(id(entry), _NO_SHORTCUT)
            if read and owner in scopes and troubled.isdisjoint(nodes):
                record[entry.name] = read(scopes[owner], self)
                continue
            if entry.is_lost:
                self.warn(entry, "lost", "not found since the layout changed")
                record[entry.name] = None
                continue
            if self.binding.interrupted and self._is_interrupted(entry):
                self.warn(entry, "interrupted", "something unknown in the list was not read")
            if isinstance(entry, Records):
                record[entry.name] = self._records(entry, scopes, barred)
                continue
            if entry.flag and entry.sources:
                texts = ((s, text) for s in entry.sources for text in self.texts(s, scopes))
                record[entry.name] = entry.flag.of((s, t) for s, t in texts if t is not None)
                continue
            known = len(self.warnings)
            values = (value for value in self.values(entry, scopes, barred) if value is not None)
            record[entry.name] = value = list(values) if entry.many else next(values, None)
            if value is not None and not entry.many:
                self.forget_warnings(known)
            if self.binding.crowded and any(map(self._is_crowded, entry.sources)):
                self.warn(entry, "crowded", "the page has more values than the sample had")
            if value and self.binding.moved and any(map(self._has_moved, entry.sources)):
                self.warn(entry, "moved", "found in another place than the sample had it")
        return record

    def warn(self, entry: Entry, code: str, text: str, quote: str = "") -> None:
        self.warnings[Note(self.paths.get(id(entry), entry.name), code, text, quote)] = None

    def forget_warnings(self, kept: int) -> None:
        """Take back the latest, for a later source has had the value."""
        while len(self.warnings) > kept:
            self.warnings.popitem()

    def _is_interrupted(self, entry: Entry) -> bool:
        if isinstance(entry, Records):
            nodes = list(entry.nodes)
        else:
            nodes = [source.node for source in entry.sources if entry.many]
        return any(self.nesting.owner[node] in self.binding.interrupted for node in nodes)

    def _has_moved(self, source: Source) -> bool:
        return not self.binding.moved.isdisjoint(self.nesting.around[source.node])

    def _is_crowded(self, source: Source) -> bool:
        return source.node in self.binding.crowded and source.index is None

    @cached_property
    def _troubled(self) -> set[int]:
        """The nodes that there may be something to warn of."""
        binding = self.binding
        return binding.doubtful.union(
            binding.crowded, binding.absent, binding.interrupted, binding.moved
        )

    def _records(
        self, entry: Records, scopes: Open, barred: frozenset[int]
    ) -> list[dict[str, Any]]:
        if entry.across:
            return self._across(entry, scopes, barred)
        if entry.islands:
            return self._folded(entry, entry.islands, scopes)
        found = []
        for part in (entry, *entry.more):
            for node in part.nodes:
                if barred.isdisjoint(self.nesting.around[node]):
                    others = barred.union(part.nodes) - self.nesting.around[node]
                    for inner in self.occurrences(node, scopes, part.headed):
                        if not part.guards or all(self.passes(g, inner) for g in part.guards):
                            found.append((node, inner, self.record(part.fields, inner, others)))
        if entry.more:
            self._sort(found, scopes)
        return [record for *_, record in found if any(v not in (None, []) for v in record.values())]

    def _sort(self, found: list[tuple[int, Open, dict[str, Any]]], scopes: Open) -> None:
        """Put the records of a list's several parts in the order of the page."""
        lists, rank = self.nesting.lists, self.nesting.rank
        numbers = {
            id(scope): number
            for repeat in {repeat for node, *_ in found for repeat in lists[node]}
            for number, (_, scope) in enumerate(self.scopes(repeat, scopes))
        }

        def position(node: int, inner: Open) -> list[tuple[int, int]]:
            path = [(rank[r], numbers.get(id(inner.get(r)), 0)) for r in lists[node]]
            return [*path, (rank[node], 0)]

        found.sort(key=lambda each: position(*each[:2]))

    def occurrences(self, node: int, scopes: Open, headed: bool = False) -> Iterator[Open]:
        """The open scopes of each record that *node* gives."""
        lists = self.nesting.lists[node]
        if not (headed and lists):
            is_list = self.nesting.is_list(node)
            yield from (each for each, s in self.scopes(node, scopes) if is_list or node in s)
            return
        owner, repeat = (PAGE, *lists)[-2:]
        for outer, scope in self.scopes(owner if lists[1:] else self.nesting.root, scopes):
            rows = scope.get(repeat, ())
            heads = [number for number, row in enumerate(rows) if node in row]
            for start, end in pairwise([*heads, len(rows)]):
                yield {**outer, owner: {**scope, repeat: rows[start:end]}}

    def passes(self, guard: Guard, scopes: Open) -> bool:
        found = (s[guard.node] for _, s in self.scopes(guard.node, scopes) if guard.node in s)
        return guard.wanted == any(
            (not guard.text or value_of(each) == guard.text)
            and (not guard.style or guard.style in value_of(each, "class").split())
            for each in found
        )

    def _across(self, entry: Records, scopes: Open, barred: frozenset[int]) -> list[dict[str, Any]]:
        fields = [each for each in entry.fields if isinstance(each, Field)]
        columns = {each.name: list(self.values(each, scopes, barred)) for each in fields}
        lengths = {len(column) for column in columns.values()} - {0}
        if len(lengths) > 1:
            self.warn(entry, "uneven_columns", "its columns have different lengths")
            return []
        records = (
            {name: column[index] if column else None for name, column in columns.items()}
            for index in range(max(lengths, default=0))
        )
        return [each for each in records if any(value is not None for value in each.values())]

    def _folded(self, entry: Records, reader: Islands, scopes: Open) -> list[dict[str, Any]]:
        fields = [each for each in entry.fields if isinstance(each, Field)]
        return [
            {f.name: self.value(f, record.get(f.name), f.name in reader.links) for f in fields}
            for node in entry.nodes
            for record in self._extracted(entry, reader, node, scopes)
        ]

    def _extracted(
        self, entry: Entry, reader: Islands, node: int, scopes: Open
    ) -> Iterator[dict[str, str | None]]:
        for markup in self.markups(node, scopes):
            extraction = islands.extract(reader.wrapper, markup)
            if extraction.misfit:
                self.warn(entry, "anchors", extraction.misfit)
            yield from extraction.records

    def markups(self, node: int, scopes: Open) -> list[str]:
        """The documents that an island wrapper reads at *node*."""
        if node == self.nesting.root:
            return [self.response]
        return [markup_of(scope[node]) for _, scope in self.scopes(node, scopes) if node in scope]

    def scopes(self, node: int, scopes: Open) -> list[tuple[Open, Scope]]:
        """Each scope that may have *node*, within the open records."""
        found = [(scopes, scopes[PAGE])]
        for repeat in self.nesting.lists[node]:
            if repeat in scopes:
                found = [(scopes, scopes[repeat])]
            else:
                found = [
                    ({**outer, repeat: record}, record)
                    for outer, scope in found
                    for record in scope.get(repeat, ())
                ]
        return found

    def values(self, entry: Field, scopes: Open, barred: frozenset[int] = _NONE) -> Iterator[Any]:
        """What each source has, with None where a slot is empty."""
        for source in entry.sources:
            around = self.nesting.around[source.node]
            if barred and not barred.isdisjoint(around):
                continue
            if source.islands:
                for record in self._extracted(entry, source.islands, source.node, scopes):
                    yield self.value(entry, record.popitem()[1], bool(source.islands.links))
                continue
            among = source.among
            if among and len(self.peers(source, among, scopes)) not in (0, among.count):
                self.warn(entry, "look_alikes", "nothing tells it from its look-alikes")
                continue
            for text in self.texts(source, scopes):
                if text is None and not around.isdisjoint(self.binding.doubtful):
                    self.warn(entry, "ambiguous", "the page can be read in two ways")
                if text is None and not around.isdisjoint(self.binding.absent):
                    self.warn(entry, "missing", "missing, though the sample always had it")
                for piece in self.pieces(entry, source, text) if text else (None,):
                    yield self.value(entry, piece, source.attribute in LINKS)

    def texts(self, source: Source, scopes: Open) -> list[str | None]:
        """The source's texts before any cut, with None where its slot is not matched."""
        texts: list[str | None] = []
        node = source.node
        for inner, scope in self.scopes(node, scopes):
            if source.carried:
                heading = self._headings(node).get(id(scope))
                texts.append(None if heading is None else value_of(heading, source.attribute))
            elif node not in scope:
                texts.append(None)
            elif source.label and source.label != self.label(node, inner):
                continue
            elif source.span:
                found = (s.get(~n) for n in source.span for _, s in self.scopes(n, inner))
                texts.append(text_across([place for place in found if place]))
            else:
                texts.append(value_of(scope[node], source.attribute))
        if source.unit:
            texts = [text and by_unit(text).get(source.unit, "") for text in texts]
        if source.index is None:
            return texts
        texts = [text for text in texts if text is not None]
        return texts[source.index : source.index + 1 or None]

    def peers(self, source: Source, peers: Peers, scopes: Open) -> list[str]:
        """The texts of a source's look-alikes, its own among them."""
        if peers.separator:
            text = next(filter(None, self.texts(source, scopes)), "")
            return [part.strip() for part in text.split(peers.separator) if part.strip()]
        found = (self.texts(Source(node, source.attribute), scopes) for node in peers.nodes)
        return [text for texts in found for text in texts if text is not None]

    def _headings(self, node: int) -> dict[int, Any]:
        """What was last matched at *node* for each record of its list, by the record's identity."""
        if node not in self._carried:
            owner = (PAGE, PAGE, *self.nesting.lists[node])[-2]
            headings = self._carried[node] = {}
            last: dict[int, Any] = {}
            for inner, scope in self.scopes(node, {PAGE: self.binding.scope}):
                around = id(inner[owner])
                headings[id(scope)] = last[around] = scope.get(node, last.get(around))
        return self._carried[node]

    def label(self, node: int, scopes: Open) -> str:
        """The label before a slot. It takes a matcher that keeps places."""
        nesting = self.nesting
        upwards = sorted(nesting.around[node], key=nesting.rank.__getitem__, reverse=True)
        return label_before(filter(None, (nesting.scope(n, scopes).get(~n) for n in upwards)))

    def pieces(self, entry: Field, source: Source, text: str) -> list[str]:
        if source.cut:
            pieces = source.cut.split(text)
            if pieces is None:
                if text not in entry.unless:
                    self.warn(entry, "unknown_form", "has an unknown form", text[: 2 * QUOTED])
                return [""]
            text = pieces[source.cut.part].strip()
        if not source.separators:
            return [text]
        return [p.strip() for p in re.split("|".join(map(re.escape, source.separators)), text)]

    def value(self, entry: Field, text: str | None, is_link: bool) -> Any:
        if not text or text in entry.unless:
            return None
        if is_link and not entry.numeric:
            return absolute(text, self.base_url)
        if not (entry.kind and (self.typed or entry.numeric)):
            return text
        if (value := entry.kind.read(text)) is None:
            self.warn(entry, "wrong_kind", f"is not a {entry.kind.name}", text[:QUOTED])
        return value
