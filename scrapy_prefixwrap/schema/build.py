"""The schema that a sample suggests when no examples are given."""

from __future__ import annotations

from dataclasses import replace

from scrapy_prefixwrap.errors import LearningError
from scrapy_prefixwrap.schema.across import turn_tables
from scrapy_prefixwrap.schema.columns import Candidate, Column, Key, Observed, Table, columns_in
from scrapy_prefixwrap.schema.cuts import cut_up
from scrapy_prefixwrap.schema.duplicates import mark_echoes, without_constants, without_copies
from scrapy_prefixwrap.schema.furniture import mark_furniture, settle_tables
from scrapy_prefixwrap.schema.gather import gather
from scrapy_prefixwrap.schema.kinds import kind_of
from scrapy_prefixwrap.schema.merging import merge_layouts
from scrapy_prefixwrap.schema.model import Entry, Field, Records, entries_in, samples_of
from scrapy_prefixwrap.schema.names import names_for

MAX_FIELDS = 2000
"""At any depth, furniture included. Real templates have a few hundred at most."""
MAIN_SHARE = 0.5
"""A page is a listing if one list of records has this share of its varying text."""


def candidates(observed: Observed) -> list[Candidate]:
    """The sample's columns and lists as they would be shown: cut, once each, content first."""
    pages: set[Key] = {(page,) for page in range(observed.pages)}
    entries = without_constants(turn_tables(gather(observed)), pages)
    mark_furniture(entries)
    entries = merge_layouts(without_copies(entries))
    entries = without_copies(without_constants(_cut(entries), pages))
    mark_echoes(entries)
    settle_tables(entries)
    return _content_first(entries)


def build_schema(observed: Observed) -> tuple[Entry, ...]:
    entries = candidates(observed)
    fields = as_fields(entries, frozenset({"url"}))
    if (count := len(list(entries_in(fields)))) > MAX_FIELDS:
        raise LearningError(f"the pages have {count:,} fields, past the limit of {MAX_FIELDS:,}")
    sizes = list(map(_size, entries))
    return tuple(
        replace(each, main=True)
        if type(each) is Records and size > MAIN_SHARE * sum(sizes)
        else each
        for each, size in zip(fields, sizes, strict=True)
    )


def as_fields(entries: list[Candidate], reserved: frozenset[str]) -> tuple[Entry, ...]:
    """Named fields for *entries*, with none of the *reserved* names."""
    entries = [_flattened(entry) for entry in entries]
    return tuple(map(_entry, entries, names_for(entries, reserved)))


def field_for(column: Column, name: str, many: bool = False) -> Field:
    values = column.distinct
    return Field(
        name,
        tuple(column.sources),
        many,
        kind_of(values),
        column.furniture,
        column.label,
        samples_of(values),
    )


def _entry(entry: Candidate, name: str) -> Entry:
    if isinstance(entry, Column):
        return field_for(entry, name)
    if len(entry.entries) == 1 and isinstance(column := entry.entries[0], Column):
        return field_for(replace(column, label=entry.label), name, many=True)
    fields = as_fields(entry.entries, frozenset())
    return Records(name, tuple(entry.nodes), fields, entry.furniture, entry.across)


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


def _cut(entries: list[Candidate]) -> list[Candidate]:
    parts: list[Candidate] = []
    for entry in entries:
        if isinstance(entry, Table):
            parts.append(replace(entry, entries=_cut(entry.entries)))
        else:
            parts += [entry] if entry.attribute or entry.furniture else cut_up(entry)
    return parts


def _size(entry: Candidate) -> int:
    shown = (c for c in columns_in([entry]) if not (c.furniture or c.attribute or c.in_head))
    return sum(len(value) for column in shown for value in column.distinct)


def _content_first(entries: list[Candidate]) -> list[Candidate]:
    """From the main heading on, then what stands above it, then what no visitor sees."""
    firsts = [next(columns_in([entry])) for entry in entries]
    titled = (any(e.symbol.tag == "h1" for e in c.trail) and not c.furniture for c in firsts)
    start = next((index for index, is_title in enumerate(titled) if is_title), 0)

    def place(index: int) -> tuple[bool, ...]:
        column = firsts[index]
        return entries[index].furniture, column.in_head or column.in_script, index < start

    return [entries[index] for index in sorted(range(len(entries)), key=place)]
