"""The schema that a sample suggests when no examples are given."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile
from typing import TYPE_CHECKING

from scrapy_prefixwrap.columns.column import (
    Candidate,
    Column,
    Table,
    at_every_depth,
    columns_in,
    texts_among,
)
from scrapy_prefixwrap.columns.unaided.across import turn_tables
from scrapy_prefixwrap.columns.unaided.competition import best_readings
from scrapy_prefixwrap.columns.unaided.cuts import with_parts
from scrapy_prefixwrap.columns.unaided.derived import category_in, with_term_lists, with_units
from scrapy_prefixwrap.columns.unaided.duplicates import (
    mark_echoes,
    without_constants,
    without_copies,
)
from scrapy_prefixwrap.columns.unaided.furniture import mark_furniture
from scrapy_prefixwrap.columns.unaided.gather import gather
from scrapy_prefixwrap.columns.unaided.merging import merge_layouts
from scrapy_prefixwrap.columns.unaided.names import names_for
from scrapy_prefixwrap.columns.unaided.wholes import with_whole_lines
from scrapy_prefixwrap.errors import LearningError
from scrapy_prefixwrap.text import kind_of
from scrapy_prefixwrap.ufre.grammar import Element, Repeat, Slot, documents_in, own_nodes
from scrapy_prefixwrap.wrapper.fields import (
    Entry,
    Field,
    Records,
    Source,
    entries_in,
    nodes_of,
    samples_of,
)

if TYPE_CHECKING:
    from scrapy_prefixwrap.columns.sample import Sample

MAX_FIELDS = 2000
"""At any depth, furniture included. Real templates have a few hundred at most."""
MIN_RECORDS = 5
"""On a single page, fewer are too few to tell their template from their data."""
MAIN_SHARE = 0.5
"""A page is a listing if one list of records has this share of its varying text."""


def gathered(sample: Sample) -> list[Candidate]:
    """The sample's columns and lists, once each, with their texts whole."""
    entries = without_constants(turn_tables(gather(sample)), sample.page_keys)
    mark_furniture(entries)
    entries = at_every_depth(without_copies, best_readings(entries, len(sample.pages)))
    return at_every_depth(merge_layouts, entries)


def chosen(sample: Sample, entries: list[Candidate]) -> list[Candidate]:
    """Change the `gathered` entries to how they would be shown: cut, once each, content first."""
    entries = with_whole_lines(at_every_depth(with_units, entries), sample)
    entries = without_constants(at_every_depth(with_parts, entries), sample.page_keys)
    entries = at_every_depth(without_copies, entries)
    mark_echoes(entries)
    return _content_first(at_every_depth(_with_furniture_apart, entries))


def build_schema(sample: Sample) -> tuple[Entry, ...]:
    """Return the sample's chosen columns as named fields."""
    entries = sample.chosen
    main = _main_list(entries, len(sample.pages))
    entries = at_every_depth(with_term_lists, [*entries, *category_in(entries)])
    fields = as_fields(entries, frozenset({"url"}))
    if (count := len(list(entries_in(fields)))) > MAX_FIELDS:
        raise LearningError(f"the pages have {count:,} fields, past the limit of {MAX_FIELDS:,}")
    fields = tuple(
        replace(each, main=True) if type(each) is Records and entry is main else each
        for each, entry in zip(fields, entries, strict=True)
    )
    return _with_sections(fields, sample.grammar)


def _main_list(entries: list[Candidate], pages: int) -> Candidate | None:
    """The list that the pages are a listing of, if there is one."""
    if pages > 1:
        most = MAIN_SHARE * sum(map(_size, entries))
        return next((each for each in entries if _size(each) > most), None)
    lists = (each for each in entries if isinstance(each, Table) and not each.furniture)
    best = max(lists, key=_worth_as_listing, default=None)
    return best if best and _worth_as_listing(best)[1] else None


def _worth_as_listing(table: Table) -> tuple[bool, int]:
    """Rank the lists of a single page. Menus seem to vary there too, but have only a few links."""
    columns = [c for c in columns_in([table]) if not (c.furniture or c.in_script or c.is_whole)]
    count = max((len(column.values) for column in columns), default=0)
    usual = [column for column in columns if 2 * len(column.values) > count]
    texts = list(filter(_size, usual))
    if count < MIN_RECORDS or len(usual) < 2:
        return False, 0
    is_menu = len(texts) < 3 and all(column.is_in("a") for column in texts)
    return not is_menu, len(texts) * sum(map(_size, texts))


def _with_sections(fields: tuple[Entry, ...], grammar: Element) -> tuple[Entry, ...]:
    """A document's sections are read even if the sample had none, or their text would be lost."""
    documents = documents_in(grammar)
    lists = [node for each in documents for node in own_nodes(each) if isinstance(node, Repeat)]
    if not lists:
        return fields
    slots = [Source(n.id) for each in lists for n in own_nodes(each) if isinstance(n, Slot)]
    nodes = tuple(each.id for each in lists)
    seen = [e for e in fields if not nodes_of((e,)).isdisjoint(nodes)]
    known = {part.name: part for e in seen if isinstance(e, Records) for part in e.fields}
    parts = tuple(
        replace(part, sources=tuple(sources))
        for name, sources in (("heading", slots[::2]), ("text", slots[1::2]))
        if isinstance(part := known.get(name, Field(name, ())), Field)
    )
    rest = [each for each in fields if each not in seen]
    names = ("sections", *(f"sections_{k + 2}" for k in range(len(rest))))
    name = next(name for name in names if all(name != each.name for each in rest))
    at = len(list(takewhile(lambda each: each.name in ("title", "text"), rest)))
    return (*rest[:at], Records(name, nodes, parts), *rest[at:])


def as_fields(entries: list[Candidate], reserved: frozenset[str]) -> tuple[Entry, ...]:
    """Named fields for *entries*, with none of the *reserved* names."""
    entries = [_flattened(entry) for entry in entries]
    return tuple(map(_entry, entries, names_for(entries, reserved)))


def field_for(column: Column, name: str, many: bool = False) -> Field:
    unless = column.template_texts(column.label, many) if column.in_list else ()
    values = [each for each in column.distinct if each not in unless]
    is_unseen = column.furniture and (column.attribute or column.in_script)
    return Field(
        name,
        column.sources,
        many,
        kind_of(values, column.sample.language),
        column.furniture,
        column.label,
        () if is_unseen else samples_of(values),  # It may be a token, and wrappers are shared.
        unless=unless,
        reason=column.reason,
    )


def _entry(entry: Candidate, name: str) -> Entry:
    if isinstance(entry, Column):
        return field_for(entry, name, many=bool(entry.sources[0].separators))
    if len(entry.entries) == 1 and isinstance(column := entry.entries[0], Column):
        return field_for(replace(column, label=entry.label), name, many=True)
    fields = as_fields(entry.entries, frozenset())
    return Records(name, tuple(entry.nodes), fields, entry.furniture, entry.across)


def _with_furniture_apart(entries: list[Candidate]) -> Iterator[Candidate]:
    """A list with one field is shown as a list of values, so its furniture needs another list."""
    for entry in entries:
        yield entry
        inner = entry.entries if isinstance(entry, Table) else []
        texts = [each for each in texts_among(inner) if each.furniture]
        if isinstance(entry, Table) and texts and sum(not each.furniture for each in inner) == 1:
            yield replace(entry, entries=texts)


def _flattened(entry: Candidate) -> Candidate:
    """A list of one thing is a list of that thing, with or without its furniture."""
    if isinstance(entry, Column):
        return entry
    shown = [each for each in entry.entries if not each.furniture] or entry.entries
    if len(shown) > 1:
        return entry
    if isinstance(inner := shown[0], Table):
        label, section = entry.label or inner.label, entry.section or inner.section
        return _flattened(replace(inner, label=label, section=section))
    return replace(entry, entries=shown)


def _size(entry: Candidate) -> int:
    shown = (c for c in columns_in([entry]) if not (c.furniture or c.attribute or c.in_head))
    return sum(len(value) for column in shown for value in column.distinct)


def _content_first(entries: list[Candidate]) -> list[Candidate]:
    """Order the entries: from the main heading on, then those above it, then the metadata."""
    firsts = [next(columns_in([entry])) for entry in entries]
    titled = (column.is_in("h1") and not column.furniture for column in firsts)
    start = next((index for index, is_title in enumerate(titled) if is_title), 0)
    framed = any(column.in_document and column.tag == "h1" for column in firsts)

    def place(index: int) -> tuple[bool, ...]:
        column = firsts[index]
        is_frame = framed and not column.in_document
        return entries[index].furniture, column.is_metadata, is_frame, index < start

    return [entries[index] for index in sorted(range(len(entries)), key=place)]
