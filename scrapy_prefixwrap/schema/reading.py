"""Read fields from what a page has for each node of the grammar.

Fields are compiled once into nested functions, so that reading a page makes no decision that
depends on the fields alone.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Set
from dataclasses import dataclass, field
from functools import reduce
from itertools import pairwise, zip_longest
from typing import Any, TypeAlias

from scrapy_prefixwrap import islands
from scrapy_prefixwrap.notes import Note
from scrapy_prefixwrap.page.text import text_of
from scrapy_prefixwrap.page.units import by_unit
from scrapy_prefixwrap.page.virtual import Token
from scrapy_prefixwrap.schema.model import (
    Cut,
    Entry,
    Field,
    Guard,
    Islands,
    Peers,
    Records,
    Source,
    parts_in,
)
from scrapy_prefixwrap.schema.places import label_before, markup_of, partners_of, text_across
from scrapy_prefixwrap.schema.values import LINKS, absolute, reader_of, value_of
from scrapy_prefixwrap.text import Kind, label_of, terms
from scrapy_prefixwrap.ufre.grammar import Element, Node, Repeat, Slot, parts
from scrapy_prefixwrap.ufre.matcher import QUOTED, Binding, Place, Scope

PAGE = -1
Open: TypeAlias = dict[int, Scope]
"""The page's scope and that of each open record, by its list's id."""
Read: TypeAlias = "Callable[[Reading, Open], Any]"
_Convert: TypeAlias = "Callable[[Reading, str], Any]"
_NONE: frozenset[int] = frozenset()


class Nesting:
    """Where each node stands in a grammar."""

    def __init__(self, *grammars: Element) -> None:
        self.root = grammars[0].id
        self.lists: dict[int, tuple[int, ...]] = {}
        """For each node, the lists around it, outermost first. A list is around itself."""
        self.around: dict[int, frozenset[int]] = {}
        """For each node, itself and all that are around it."""
        self.upwards: dict[int, tuple[int, ...]] = {}
        """The same nodes, innermost first."""
        self.rank: dict[int, int] = {}
        """The nodes, numbered in the order of the page."""
        pending: list[tuple[Node, tuple[int, ...], tuple[int, ...]]] = [
            (each, (), ()) for each in grammars
        ]
        while pending:
            node, lists, around = pending.pop()
            if isinstance(node, Slot | Repeat):
                lists += (node.id,) * isinstance(node, Repeat)
                around = self.upwards[node.id] = node.id, *around
                self.lists[node.id], self.around[node.id] = lists, frozenset(around)
                self.rank[node.id] = len(self.rank)
            pending += [(part, lists, around) for part in reversed(parts(node))]
        self.owner = {node: (PAGE, *lists)[-1] for node, lists in self.lists.items()}
        """For each node, the list whose records have it, or the page."""
        self.compiled: dict[Hashable, Read] = {}
        """The functions that have been compiled to read fields from these nodes."""

    def is_list(self, node: int) -> bool:
        return self.lists[node][-1:] == (node,)

    def places_for(self, entries: tuple[Entry, ...]) -> frozenset[int]:
        """The slots whose places among their siblings a matcher must keep to read *entries*."""
        found = (
            (*source.span, *(self.around[source.node] if source.label or entry.caption else ()))
            for entry in parts_in(entries)
            if isinstance(entry, Field)
            for source in entry.sources
        )
        return frozenset().union(*found)


@dataclass
class Reading:
    """The reading of one page. A text that cannot be read gives null, and a warning."""

    nesting: Nesting
    binding: Binding
    base_url: str | None = None
    typed: bool = False
    response: str = ""
    """The page's own text, for islands at the root."""
    warnings: list[Note] = field(default_factory=list)
    _carried: dict[int, dict[int, Any]] = field(default_factory=dict, init=False)

    def item(self, entries: tuple[Entry, ...]) -> dict[str, Any]:
        return self.record(entries, {PAGE: self.binding.scope})

    def record(
        self, entries: tuple[Entry, ...], scopes: Open, barred: frozenset[int] = _NONE
    ) -> dict[str, Any]:
        """*barred* are the nodes that give other records of the same list."""
        record: dict[str, Any] = self._compiled(_Compiler.record, entries, barred)(self, scopes)
        return record

    def values(self, entry: Field, scopes: Open) -> Iterator[Any]:
        """What each source of a field has, with None where a slot is empty."""
        values: Iterator[Any] = self._compiled(_Compiler.values, entry, _NONE)(self, scopes)
        return values

    def _compiled(
        self, compile_: Callable[..., Read], what: Hashable, barred: frozenset[int]
    ) -> Read:
        key, compiled = (what, self.typed, barred), self.nesting.compiled
        if key not in compiled:
            compiled[key] = compile_(_Compiler(self.nesting, self.typed, barred), what)
        return compiled[key]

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

    def records_in(self, lists: tuple[int, ...]) -> list[Scope]:
        """Every record on the page of the innermost of *lists*."""
        scopes = [self.binding.scope]
        for repeat in lists:
            scopes = [record for scope in scopes for record in scope.get(repeat, ())]
        return scopes

    def matched(self, node: int) -> list[Any]:
        """All that the page has for a slot."""
        return [scope[node] for scope in self.records_in(self.nesting.lists[node]) if node in scope]

    def occurrences(self, node: int, scopes: Open, headed: bool = False) -> list[Open]:
        """The open scopes of each record that *node* gives."""
        lists = self.nesting.lists[node]
        if not (headed and lists):
            is_list = self.nesting.is_list(node)
            return [each for each, s in self.scopes(node, scopes) if is_list or node in s]
        found = []
        owner, repeat = (PAGE, *lists)[-2:]
        for outer, scope in self.scopes(owner if lists[1:] else self.nesting.root, scopes):
            rows = scope.get(repeat, ())
            heads = [number for number, row in enumerate(rows) if node in row]
            for start, end in pairwise([*heads, len(rows)]):
                found.append({**outer, owner: {**scope, repeat: rows[start:end]}})
        return found

    def passes(self, guard: Guard, scopes: Open) -> bool:
        found = (s[guard.node] for _, s in self.scopes(guard.node, scopes) if guard.node in s)
        return guard.wanted == any(
            (not guard.text or value_of(each) == guard.text)
            and (not guard.style or guard.style in value_of(each, "class").split())
            for each in found
        )

    def markups(self, node: int, scopes: Open) -> list[str]:
        """The documents that an island wrapper reads at *node*."""
        if node == self.nesting.root:
            return [self.response]
        return [markup_of(scope[node]) for _, scope in self.scopes(node, scopes) if node in scope]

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
        if source.joint:
            return [source.joint.join(filter(None, texts)) or None]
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
        """The label before a slot."""
        return label_before(self.places(node, scopes))

    def places(self, node: int, scopes: Open) -> Iterator[Place]:
        """The places of a slot and of the elements around it, if the matcher has kept them."""
        owner, upwards = self.nesting.owner, self.nesting.upwards[node]
        return filter(None, (scopes[owner[each]].get(~each) for each in upwards))


@dataclass(frozen=True)
class _Compiler:
    """Makes the functions that read the fields of the page, or of the records of one list."""

    nesting: Nesting
    typed: bool
    barred: frozenset[int]
    prefix: str = ""
    """What the dotted names of the fields start with."""

    def record(self, entries: tuple[Entry, ...]) -> Read:
        fields = [(entry.name, self._entry(entry)) for entry in entries]
        alike = [each for each in entries if isinstance(each, Field) and each.choices]

        def read(reading: Reading, scopes: Open) -> dict[str, Any]:
            record = {}
            for name, value in fields:
                record[name] = value(reading, scopes)
            if alike:
                self._drop_shifted(alike, record, reading)
            return record

        return read

    def _drop_shifted(self, alike: list[Field], record: dict[str, Any], reading: Reading) -> None:
        """Empty the look-alikes that have moved along, as shown by one with another's value."""
        odd = [each for each in alike if record[each.name] not in (None, *each.choices)]
        if len(odd) > 1 and any(
            record[one.name] in other.choices for one in odd for other in alike
        ):
            for each in odd:
                record[each.name] = None
                self._warn(reading, each, "shifted", "another field's value is in its place")

    def _entry(self, entry: Entry) -> Read:
        if entry.is_lost:
            return lambda reading, scopes: None
        if isinstance(entry, Field):
            read = self._field(entry)
            return self._beside_caption(entry, read) if entry.caption else read
        if entry.across:
            return self._records_across(entry)
        return self._island_records(entry, entry.islands) if entry.islands else self._records(entry)

    def _records(self, entry: Records) -> Read:
        around = self.nesting.around
        parts = [
            (node, part, self._within(entry, set(part.nodes), around[node]).record(part.fields))
            for part in (entry, *entry.more)
            for node in part.nodes
            if self.barred.isdisjoint(around[node])
        ]

        def read(reading: Reading, scopes: Open) -> list[dict[str, Any]]:
            found = [
                (node, inner, record(reading, inner))
                for node, part, record in parts
                for inner in reading.occurrences(node, scopes, part.headed)
                if not part.guards or all(reading.passes(each, inner) for each in part.guards)
            ]
            if entry.more:
                _sort_as_on_page(found, reading, scopes)
            return [record for _, _, record in found if _has_value(record)]

        return read

    def _within(self, entry: Records, nodes: Set[int] = _NONE, own: Set[int] = _NONE) -> _Compiler:
        """The compiler for the records that one of a list's *nodes* gives, in the nodes *own*."""
        barred = self.barred.union(nodes) - own
        return _Compiler(self.nesting, self.typed, barred, f"{self.prefix}{entry.name}.")

    def _records_across(self, entry: Records) -> Read:
        inner = self._within(entry)
        fields = {e.name: inner.values(e) for e in entry.fields if isinstance(e, Field)}

        def read(reading: Reading, scopes: Open) -> list[dict[str, Any]]:
            columns = {name: list(values(reading, scopes)) for name, values in fields.items()}
            if len({len(column) for column in columns.values()} - {0}) > 1:
                self._warn(reading, entry, "uneven_columns", "its columns have different lengths")
                return []
            rows = zip_longest(*columns.values())
            return list(filter(_has_value, (dict(zip(columns, row, strict=True)) for row in rows)))

        return read

    def _island_records(self, entry: Records, reader: Islands) -> Read:
        inner = self._within(entry)
        fields = {
            each.name: inner._converter(each, None, each.name in reader.links)
            for each in entry.fields
            if isinstance(each, Field)
        }
        return lambda reading, scopes: [
            {
                name: convert(reading, text) if (text := record.get(name)) else None
                for name, convert in fields.items()
            }
            for node in entry.nodes
            for record in self._islands(reading, entry, reader, reading.markups(node, scopes))
        ]

    def _islands(
        self, reading: Reading, entry: Entry, reader: Islands, markups: list[str]
    ) -> Iterator[dict[str, str | None]]:
        for markup in markups:
            extraction = islands.extract(reader.wrapper, markup)
            if extraction.misfit:
                self._warn(reading, entry, "anchors", extraction.misfit)
            yield from extraction.records

    def _field(self, entry: Field) -> Read:
        if (flag := entry.flag) and entry.sources:
            return lambda reading, scopes: flag.of(
                (source, text)
                for source in entry.sources
                for text in reading.texts(source, scopes)
                if text is not None
            )
        values = self.values(entry)
        if entry.many:
            return lambda reading, scopes: [v for v in values(reading, scopes) if v is not None]

        def first(reading: Reading, scopes: Open) -> Any:
            known = len(reading.warnings)
            for value in values(reading, scopes):
                if value is not None:
                    del reading.warnings[known:]  # about sources that this one has made up for
                    return value
            return None

        match self._sources(entry):
            case [source] if source == Source(source.node, source.attribute, source.cut):
                return self._from_slot(entry, source, first)
        return first

    def _beside_caption(self, entry: Field, read: Read) -> Read:
        """A value counts unless its label has no word in common with the one in the sample."""

        def is_other(partners: Iterator[Token]) -> bool:
            labels = (label_of(text_of(each)) for each in partners)
            label = next(labels, "")
            if label in ("", entry.caption) or terms(label) & terms(entry.caption):
                return False
            return entry.caption not in labels  # The nearest may be a second value.

        def checked(reading: Reading, scopes: Open) -> Any:
            for node in (source.node for source in entry.sources):
                for inner in reading.occurrences(node, scopes)[:1]:
                    if is_other(partners_of(reading.places(node, inner))):
                        self._warn(reading, entry, "other_label", "stands beside another label")
                        return None
            return read(reading, scopes)

        return checked

    def _from_slot(self, entry: Field, source: Source, search: Read) -> Read:
        """Most fields are one slot of the open record, so they need no *search* through lists."""
        node, owner = source.node, self.nesting.owner[source.node]
        text_at = reader_of(source.attribute)
        convert = self._converter(entry, source.cut, source.attribute in LINKS)

        def read(reading: Reading, scopes: Open) -> Any:
            if (scope := scopes.get(owner)) is None:
                return search(reading, scopes)
            if node in scope and (text := text_at(scope[node])):
                return text if convert is _unchanged else convert(reading, text)
            return None

        return read

    def _sources(self, entry: Field) -> list[Source]:
        return [s for s in entry.sources if self.barred.isdisjoint(self.nesting.around[s.node])]

    def values(self, entry: Field) -> Read:
        sources = [self._source(entry, source) for source in self._sources(entry)]
        if len(sources) == 1:
            return sources[0]
        return lambda reading, scopes: (v for read in sources for v in read(reading, scopes))

    def _source(self, entry: Field, source: Source) -> Read:
        is_link = bool(source.islands.links) if source.islands else source.attribute in LINKS
        convert = self._converter(entry, None, is_link)
        cut = self._cutter(entry, source.cut) if source.cut and not source.islands else _unchanged
        separators = "|".join(map(re.escape, source.separators))

        def read(reading: Reading, scopes: Open) -> Iterator[Any]:
            texts: Iterable[str | None]
            if reader := source.islands:
                found = self._islands(reading, entry, reader, reading.markups(source.node, scopes))
                texts = (record.popitem()[1] for record in found)
            elif (among := source.among) and (
                len(reading.peers(source, among, scopes)) not in (0, among.count)
            ):
                self._warn(reading, entry, "look_alikes", "nothing tells it from its look-alikes")
                return
            else:
                texts = reading.texts(source, scopes)
            for whole in texts:
                text = whole and cut(reading, whole)
                if text and separators:
                    pieces = map(str.strip, re.split(separators, text))
                    yield from (convert(reading, piece) if piece else None for piece in pieces)
                else:
                    yield convert(reading, text) if text else None

        return read

    def _converter(self, entry: Field, cut: Cut | None, is_link: bool) -> _Convert:
        """The function from a text that is not empty to its value, or to None."""
        steps: list[_Convert] = []
        if cut:
            steps.append(self._cutter(entry, cut))
        if entry.unless:
            steps.append(lambda reading, text: None if text in entry.unless else text)
        if is_link and not entry.numeric:
            steps.append(lambda reading, text: absolute(text, reading.base_url))
        elif entry.kind and (self.typed or entry.numeric):
            steps.append(self._typer(entry, entry.kind))
        return reduce(_chained, steps) if steps else _unchanged

    def _cutter(self, entry: Field, cut: Cut) -> _Convert:
        def part(reading: Reading, text: str) -> str | None:
            if parts := cut.split(text):
                return parts[cut.part].strip() or None
            if text not in entry.unless:
                self._warn(reading, entry, "unknown_form", "has an unknown form", text)
            return None

        return part

    def _typer(self, entry: Field, kind: Kind) -> _Convert:
        def typed(reading: Reading, text: str) -> Any:
            if (value := kind.read(text)) is None:
                self._warn(reading, entry, "wrong_kind", f"is not a {kind.name}", text)
            return value

        return typed

    def _warn(self, reading: Reading, entry: Entry, code: str, text: str, quote: str = "") -> None:
        reading.warnings.append(Note(self.prefix + entry.name, code, text, quote[: 2 * QUOTED]))


def _unchanged(reading: Reading, text: str) -> str:
    return text


def _chained(first: _Convert, then: _Convert) -> _Convert:
    return lambda reading, text: (result := first(reading, text)) and then(reading, result)


def _has_value(record: dict[str, Any]) -> bool:
    return any(record.values()) or any(value not in (None, []) for value in record.values())


def _sort_as_on_page(found: list[tuple[int, Open, Any]], reading: Reading, scopes: Open) -> None:
    """Sort the records of a list's several parts, each given with its node and its scopes."""
    lists, rank = reading.nesting.lists, reading.nesting.rank
    numbers = {
        id(scope): number
        for repeat in {repeat for node, *_ in found for repeat in lists[node]}
        for number, (_, scope) in enumerate(reading.scopes(repeat, scopes))
    }

    def position(node: int, inner: Open) -> list[tuple[int, int]]:
        path = [(rank[r], numbers.get(id(inner.get(r)), 0)) for r in lists[node]]
        return [*path, (rank[node], 0)]

    found.sort(key=lambda each: position(*each[:2]))
