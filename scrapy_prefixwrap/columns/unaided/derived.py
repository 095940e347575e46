"""Further columns that read a text or a list in another way. The original column stays."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from statistics import mode

from scrapy_prefixwrap.columns.column import Candidate, Column, Key, Table, columns_in, texts_among
from scrapy_prefixwrap.columns.sequences import MIN_VALUES
from scrapy_prefixwrap.columns.unaided.cuts import MAX_WORDS
from scrapy_prefixwrap.page.units import by_unit, word_of
from scrapy_prefixwrap.text import LIST_SEPARATORS, split_label
from scrapy_prefixwrap.ufre.marks import has_digit

MIN_SHARE_WITH_SEVERAL_TERMS = 0.3
"""Fewer titles than this have a comma."""
MIN_SHARE_WITH_UNIT = 0.4
"""A unit that fewer lists have is no field."""
MIN_SHARE_WITH_UNIT_ONCE = 0.95
"""A unit that often comes twice in a list, as "cups" does in a recipe, is no field either."""


def with_term_lists(entries: list[Candidate]) -> Iterator[Candidate]:
    """Add a list after each text such as "Drama, Comedy". The text stays, as it may be a name."""
    is_list_of_one = sum(not each.furniture for each in entries) < 2
    for entry in entries:
        yield entry
        # A list of one thing must not become a list of records.
        if isinstance(entry, Table) or (entry.in_list and is_list_of_one):
            continue
        if sign := _separator_of(entry):
            firsts = {key: text.split(sign)[0] for key, text in entry.values.items()}
            yield replace(entry.split((sign,)), values=firsts, is_whole=True)


def _separator_of(column: Column) -> str:
    """Return the sign between the terms of a column's texts, or "" if they are no lists."""
    if column.furniture or column.attribute or column.in_document:
        return ""
    if any(split_label(text)[1] for text in column.distinct):
        return ""
    return next((sign for sign in LIST_SEPARATORS if _list_terms(column.distinct, sign)), "")


def _list_terms(texts: list[str], sign: str) -> bool:
    """Whether the parts are short, have no digits as an address has, and vary in number."""
    rows = [text.split(sign) for text in texts]
    counts = set(map(len, rows))
    if len(rows) < MIN_VALUES or len(counts) < 2:
        return False
    # "Calgary, AB" and "Athens Foods, Inc." have two parts, and the second never comes first.
    firsts = {row[0] for row in rows}
    return (
        sum(len(row) > 1 for row in rows) > MIN_SHARE_WITH_SEVERAL_TERMS * len(rows)
        and (max(counts) > 2 or any(row[-1] in firsts for row in rows if row[1:]))
        and all(_is_term(part) for row in rows for part in row)
    )


def _is_term(text: str) -> bool:
    return 0 < len(text.split()) <= MAX_WORDS and not (has_digit(text) or text.endswith(","))


def with_units(entries: list[Candidate]) -> Iterator[Candidate]:
    """Add a column for each usual unit before a list of counts, such as "3 beds" and "2 baths"."""
    for entry in entries:
        match texts_among(entry.entries) if isinstance(entry, Table) else ():
            case [Column() as counts] if not entry.furniture:
                yield from _by_unit(counts)
        yield entry


def _by_unit(column: Column) -> list[Column]:
    values: dict[str, dict[Key, str]] = defaultdict(dict)
    counts: Counter[str] = Counter()
    for key, text in column.values.items():
        for unit, phrase in by_unit(text).items():
            values[unit].setdefault(key[:-1], phrase)
            counts[unit] += 1
    least = max(MIN_VALUES, MIN_SHARE_WITH_UNIT * len({key[:-1] for key in column.values}))
    units = [
        u for u in values if len(values[u]) >= max(least, MIN_SHARE_WITH_UNIT_ONCE * counts[u])
    ]
    if len(units) < 2 or 2 * sum(counts[unit] for unit in units) < len(column.values):
        return []
    return [
        Column(
            tuple(replace(source, unit=unit) for source in column.sources),
            values[unit],
            column.sample,
            mode(map(word_of, values[unit].values())),
        )
        for unit in units
    ]


def category_in(entries: list[Candidate]) -> Iterator[Column]:
    """Yield the step of a breadcrumb that is just above the page, if pages share such steps."""
    columns = [each for each in columns_in(entries) if each.is_shown and not each.furniture]
    titles = {text for each in columns if each.is_in("h1") for text in each.distinct}
    for steps in (c for c in columns if c.in_breadcrumb and c.in_list and not c.sources[1:]):
        index = -2 if all(path[-1] in titles for path in steps.by_page.values()) else -1
        step = steps.entry(index, 0)
        if 1 < len(step.distinct) < len(step.values):
            yield Column(step.sources, step.values, step.sample)
            return
