"""Compile fields into nested functions that take a page's reading and give their values.

A decision that depends on the fields alone is so made once, and not for each page.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Set
from dataclasses import dataclass
from functools import reduce
from itertools import zip_longest
from typing import TYPE_CHECKING, Any, TypeAlias

from scrapy_prefixwrap import islands
from scrapy_prefixwrap.notes import Note
from scrapy_prefixwrap.page.text import text_of
from scrapy_prefixwrap.page.virtual import Token
from scrapy_prefixwrap.text import Kind, label_of, terms
from scrapy_prefixwrap.ufre.matcher import QUOTED
from scrapy_prefixwrap.wrapper.fields import (
    Cut,
    Entry,
    Field,
    Islands,
    Records,
    Source,
)
from scrapy_prefixwrap.wrapper.nesting import Nesting, Open
from scrapy_prefixwrap.wrapper.places import partners_of
from scrapy_prefixwrap.wrapper.values import LINKS, absolute, reader_of

if TYPE_CHECKING:
    from scrapy_prefixwrap.wrapper.reading import Reading

Read: TypeAlias = "Callable[[Reading, Open], Any]"
_Convert: TypeAlias = "Callable[[Reading, str], Any]"
_NONE: frozenset[int] = frozenset()


@dataclass(frozen=True)
class Compiler:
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

    def _within(self, entry: Records, nodes: Set[int] = _NONE, own: Set[int] = _NONE) -> Compiler:
        """The compiler for the records that one of a list's *nodes* gives, in the nodes *own*."""
        barred = self.barred.union(nodes) - own
        return Compiler(self.nesting, self.typed, barred, f"{self.prefix}{entry.name}.")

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
