"""A text that lists terms, such as "Drama, Comedy", is a list too."""

from __future__ import annotations

from dataclasses import replace

from scrapy_prefixwrap.schema.columns import Candidate, Column, Table
from scrapy_prefixwrap.schema.cuts import MAX_WORDS, MIN_VALUES
from scrapy_prefixwrap.text import LIST_SEPARATORS, split_label
from scrapy_prefixwrap.ufre.marks import has_digit

SEVERAL = 0.3
"""The share of the texts that must have several terms. Fewer titles than this have a comma."""


def with_term_lists(entries: list[Candidate]) -> list[Candidate]:
    """Return *entries*, with a list after each such text. The text stays, for it may be a name."""
    found: list[Candidate] = []
    for entry in entries:
        found.append(entry)
        if isinstance(entry, Table):
            # A list of one thing must not become a list of records.
            if sum(not each.furniture for each in entry.entries) > 1:
                entry.entries = with_term_lists(entry.entries)
        elif sign := _separator_of(entry):
            sources = [replace(source, separators=(sign,)) for source in entry.sources]
            firsts = {key: text.split(sign)[0] for key, text in entry.values.items()}
            found.append(replace(entry, sources=sources, values=firsts, is_whole=True))
    return found


def _separator_of(column: Column) -> str:
    """The sign between the terms of a column's texts, or nothing if they are no lists."""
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
        sum(len(row) > 1 for row in rows) > SEVERAL * len(rows)
        and (max(counts) > 2 or any(row[-1] in firsts for row in rows if row[1:]))
        and all(_is_term(part) for row in rows for part in row)
    )


def _is_term(text: str) -> bool:
    return 0 < len(text.split()) <= MAX_WORDS and not (has_digit(text) or text.endswith(","))
