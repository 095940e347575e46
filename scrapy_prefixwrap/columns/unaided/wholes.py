"""Decide whether a line that its mark-up divides is one value, several, or both.

A field that is asked for by name only chooses among the wholes and parts that are found here.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from statistics import fmean
from typing import TYPE_CHECKING, Any
from unicodedata import category

from lxml.etree import _Element

from scrapy_prefixwrap.columns.column import Candidate, Column, Table, columns_in, texts_among
from scrapy_prefixwrap.columns.sequences import shared_start
from scrapy_prefixwrap.columns.unaided.classnames import telling_words
from scrapy_prefixwrap.columns.unaided.cuts import strings_values
from scrapy_prefixwrap.page.outline import HEADINGS
from scrapy_prefixwrap.page.scripts import ENTRY, MEMBER
from scrapy_prefixwrap.page.text import text_of
from scrapy_prefixwrap.text import look_of
from scrapy_prefixwrap.ufre.grammar import Element
from scrapy_prefixwrap.ufre.marks import has_digit

if TYPE_CHECKING:
    from scrapy_prefixwrap.columns.sample import Sample

MAX_LINE = 150
"""Characters, on average. What is longer is several values, unless it is a heading or prose."""
MIN_SHARE_IN_PARTS = 0.7
"""The share of a line that its parts have. With less, the rest is labels or furniture."""
MIN_SHARE_GOING_ON = 0.25
"""If fewer lines go on after their link, it is a value of its own at the end of some."""


def as_one_text(
    node: Element, inner: list[Candidate], sample: Sample, depth: int
) -> list[Candidate]:
    """An element that shows one text at a time is one value, whatever its mark-up."""
    texts = texts_among(inner)
    if len(texts) < 2 or node.symbol.tag in (MEMBER, ENTRY):
        return inner
    if any(isinstance(each, Table) or each.label for each in texts):
        return inner
    keys = [each.keys(depth) for each in texts]
    whole = sample.whole(node.id)
    if sum(map(len, keys)) > len(set().union(*keys)):
        if not _is_linked_at_times(sample.matched[node.id].values()):
            return inner
        # The bare texts are the whole line in one place, and the rest of it in another.
        return [whole, *(e for e in inner if e not in texts or e.trail[-1] is not node)]
    parts = {k: v for each in texts if isinstance(each, Column) for k, v in each.values.items()}
    if any(parts.get(key, "") != value for key, value in whole.values.items()):
        return inner
    return [whole, *(each for each in inner if each not in texts)]


def _is_linked_at_times(lines: Collection[Any]) -> bool:
    """Whether some lines are plain, and others go on after a link whose text varies."""
    if not all(isinstance(each, _Element) for each in lines):
        return False
    marked = [each for each in lines if len(each)]
    children = [child for each in marked for child in each]
    if len(marked) == len(lines) or any(each.tag != "a" for each in children):
        return False
    go_on = sum(any(says_something(child.tail or "") for child in each) for each in marked)
    return go_on >= MIN_SHARE_GOING_ON * len(marked) and 2 * len(set(map(text_of, children))) > len(
        children
    )


def says_something(text: str) -> bool:
    """Whether a text has more than punctuation: a letter, a digit, or a sign such as a star."""
    return any(category(each)[0] in "LN" or category(each) in ("So", "Sc") for each in text)


def with_whole_lines(entries: list[Candidate], sample: Sample, depth: int = 0) -> list[Candidate]:
    """Put each divided line in front of its parts, unless the page says what the parts are."""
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
    if not is_heading and in_parts < MIN_SHARE_IN_PARTS * sum(map(len, whole.values.values())):
        return None
    label = parts[0].label if len({part.label for part in parts}) == 1 else ""
    return replace(whole, label=label, section=parts[0].section, is_whole=True)


def _are_one_value(parts: list[Candidate], shared: int) -> bool:
    """Whether the parts are a short line, or prose under one name, and have no names themselves."""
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
