"""A line that its mark-up divides is a value too, unless the page says what its parts are."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace
from statistics import fmean
from typing import TYPE_CHECKING

from scrapy_prefixwrap.columns.column import Candidate, Column, Table, columns_in
from scrapy_prefixwrap.columns.sequences import shared_start
from scrapy_prefixwrap.columns.unaided.classnames import telling_words
from scrapy_prefixwrap.columns.unaided.cuts import strings_values
from scrapy_prefixwrap.page.outline import HEADINGS
from scrapy_prefixwrap.text import look_of
from scrapy_prefixwrap.ufre.marks import has_digit

if TYPE_CHECKING:
    from scrapy_prefixwrap.columns.sample import Sample

MAX_LINE = 150
"""Characters, on average. What is longer is several values, unless it is a heading or prose."""
MOSTLY = 0.7
"""The share of a line that its parts have. With less, the rest is labels or furniture."""


def with_whole_lines(entries: list[Candidate], sample: Sample, depth: int = 0) -> list[Candidate]:
    """*entries*, with a column for each such line in front of its parts."""
    lines: dict[int, list[Candidate]] = defaultdict(list)
    for entry in entries:
        if isinstance(entry, Table):
            entry.entries = with_whole_lines(entry.entries, sample, depth + 1)
        # A part may have been dropped for being a copy of a value that stands elsewhere.
        for part in (entry, *(entry.copies if isinstance(entry, Column) else ())):
            texts = [each for each in columns_in([part]) if not (each.attribute or each.furniture)]
            if texts and not texts[0].is_metadata:
                lines[texts[0].block.id].append(part)
    kept = set(entries)
    wholes = {
        first: _whole(parts, sample, depth)
        for parts in lines.values()
        if parts[1:] and (first := next((each for each in parts if each in kept), None))
    }
    return [each for entry in entries for each in (wholes.get(entry), entry) if each]


def _whole(parts: list[Candidate], sample: Sample, depth: int) -> Column | None:
    shared = shared_start([[element.id for element in part.trail] for part in parts])
    line = parts[0].trail[shared - 1]
    columns = [each for each in columns_in(parts) if not each.attribute]
    is_heading = line.symbol.tag in HEADINGS or line.symbol.tag == "dt"
    if line.search or line.document or not (is_heading or _are_one_value(parts, shared)):
        return None
    whole = sample.whole(line.id)
    if any(each.sources == whole.sources for each in columns):
        return None
    texts = whole.distinct
    if {len(key) for key in whole.values} != {depth + 1} or any(map(strings_values, texts)):
        return None
    in_parts = sum(len(text) for column in columns for text in column.values.values())
    if not is_heading and in_parts < MOSTLY * sum(map(len, whole.values.values())):
        return None
    label = parts[0].label if len({part.label for part in parts}) == 1 else ""
    return replace(whole, label=label, section=parts[0].section, is_whole=True)


def _are_one_value(parts: list[Candidate], shared: int) -> bool:
    """Whether they are a short line, or prose under one name, and have no names of their own."""
    columns = [each for each in columns_in(parts) if not each.attribute]
    if _say_what_they_are(columns, shared):
        return False
    if any(look_of(column.distinct) == "description" for column in columns):
        return any(telling_words(parts[0].trail[shared - 1].symbol.marks, known=True))
    length = sum(fmean(map(len, column.distinct)) for column in columns)
    return length <= MAX_LINE and len({part.label for part in parts}) == 1


def _say_what_they_are(columns: list[Column], shared: int) -> bool:
    """Whether each part has an element of its own, one has a name, or they are amounts."""
    symbols = [element.symbol for column in columns for element in column.trail[shared:]]
    return (
        all(column.trail[shared:] for column in columns)
        or any(symbol.tests or any(telling_words(symbol.marks, known=True)) for symbol in symbols)
        or any(mark.startswith("[itemprop") for symbol in symbols for mark in symbol.marks)
        or any(look_of(column.distinct) == "price" for column in columns)
        or (len(columns) > 2 and all(has_digit(text) for c in columns for text in c.distinct))
    )
