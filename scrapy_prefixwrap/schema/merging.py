"""Join columns that are one field: alternatives in one place, and the parts of one list."""

from __future__ import annotations

from collections.abc import Hashable
from os.path import commonprefix

from scrapy_prefixwrap.page.scripts import MEMBER
from scrapy_prefixwrap.schema.columns import Candidate, Column, Observed, Table


def merge_alternatives(parts: list[list[Candidate]], depth: int) -> list[Candidate]:
    """Neighbours' columns in one list, those that stand in for each other as one."""
    merged: list[Candidate] = []
    rivals: dict[Hashable, list[Column]] = {}
    for part in parts:
        taken: set[Column] = set()
        new: list[Column] = []
        for entry in part:
            if isinstance(entry, Column):
                same = (
                    each
                    for each in rivals.get(_role(entry), ())
                    if each not in taken and each.values.keys().isdisjoint(entry.values)
                )
                if other := next(same, None):
                    other.sources += entry.sources
                    other.values = dict(sorted((other.values | entry.values).items()))
                    taken.add(other)
                    continue
                new.append(entry)
            merged.append(entry)
        for column in new:
            if _role(column):
                rivals.setdefault(_role(column), []).append(column)
    return merged


def _role(column: Column) -> Hashable:
    """What a column is, wherever it stands. None if nothing says."""
    symbol = column.trail[-1].symbol
    if symbol.tag == MEMBER:
        return None
    if column.label:
        return column.label, column.attribute
    if column.sources[0].node != column.trail[-1].id or symbol.tests:
        return None
    telling = symbol.marks or symbol.tag not in ("div", "span", "td", "p", "b", "i", "font", "li")
    return (symbol.tag, symbol.marks, column.attribute, column.section) if telling else None


def merge_lists(entries: list[Candidate], depth: int, observed: Observed) -> list[Candidate]:
    return entries
