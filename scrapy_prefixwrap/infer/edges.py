"""Where records begin, when no one symbol says so. *Edges* are each row's places to cut at."""

from __future__ import annotations

from collections import Counter
from itertools import pairwise

from scrapy_prefixwrap.infer.lists import MIN_SHARE_WITH_LOOK
from scrapy_prefixwrap.infer.occurrences import Occurrence, Row, coherence, cut_at, flat
from scrapy_prefixwrap.page.outline import HEADINGS

MAX_SHARE_HEADED = 0.7
"""What starts a larger share of the squares is an optional part of each, and no heading."""
MAX_PERIOD = 4
"""Siblings of one symbol that take turns in a record."""

_BREAKS = ("br", "p", "hr")


def evident_squares(rows: list[Row]) -> list[list[int]]:
    """Edges that a reader sees at a glance, if there are any."""
    return _headed_lists(rows) or _between_blank_lines(rows) or _in_turns(rows)


def _between_blank_lines(rows: list[Row]) -> list[list[int]]:
    """Records that are a few lines each, with an empty line after them."""

    def starts(row: Row) -> list[int]:
        lines = [k for k, each in enumerate(row) if each.texts]
        apart = (b for a, b in pairwise(lines) if sum(e.tag in _BREAKS for e in row[a:b]) > 1)
        return [0, *apart, len(row)]

    if len({each.symbol for each in flat(rows) if each.texts}) > 1:
        return []
    edges = [starts(row) for row in rows]
    sizes = Counter(sum(e.texts > 0 for e in each) for each in flat(cut_at(rows, edges)))
    size, count = sizes.most_common(1)[0]
    return (
        edges if size > 1 and count >= max(MAX_SHARE_HEADED * sizes.total(), 2 * len(rows)) else []
    )


def _in_turns(rows: list[Row]) -> list[list[int]]:
    """Siblings of one symbol whose builds come in a cycle, as in records of two table rows."""
    places = [[k for k, each in enumerate(row) if each.texts] for row in rows]
    worded = [[row[k] for k in at] for row, at in zip(rows, places, strict=True)]
    if len({each.symbol for each in flat(worded)}) > 1 or not all(worded):
        return []
    for period in range(2, MAX_PERIOD + 1):
        if any(len(row) % period for row in worded) or len(flat(worded)) < 3 * period * len(rows):
            continue
        builds = [{_build(e) for row in worded for e in row[k::period]} for k in range(period)]
        if sum(map(len, builds)) == len(set().union(*builds)):
            return [[*at[::period], len(row)] for row, at in zip(rows, places, strict=True)]
    return []


def _build(occurrence: Occurrence) -> tuple[object, ...]:
    return occurrence.inside, *(child.inside for child in occurrence.children)


def grouped(rows: list[Row], edges: list[list[int]]) -> list[list[int]]:
    """What starts every list, but only some of its squares, is the heading of a group of them."""
    starts = [[row[k].symbol for k in at[:-1]] for row, at in zip(rows, edges, strict=True)]
    headings = {symbols[0] for symbols in starts if symbols}
    counts = Counter(symbol for symbols in starts for symbol in symbols)
    if len(headings) != 1 or len(counts) != 2 or len(rows) < 3:
        return edges
    heading = headings.pop()
    worded = all(each.texts for each in flat(rows) if each.symbol == heading)
    if not worded or not len(rows) < counts[heading] <= MAX_SHARE_HEADED * counts.total():
        return edges
    return [
        [k for k in at[:-1] if row[k].symbol == heading] + at[-1:]
        for row, at in zip(rows, edges, strict=True)
    ]


def _headed_lists(rows: list[Row]) -> list[list[int]]:
    """The edges of sections that each have a heading over the same kind of records, if any."""
    lists = [each for each in flat(rows) if each.lists]
    headings = {each.symbol for each in flat(rows) if each.tag in HEADINGS}
    if len(headings) != 1 or not lists or len({each.symbol for each in lists}) > 1:
        return []
    edges = [
        [k for k, each in enumerate(row) if each.symbol in headings] + [len(row)] for row in rows
    ]
    filled = [
        sum(any(e.symbol == lists[0].symbol for e in s) for s in row) for row in cut_at(rows, edges)
    ]
    return edges if max(filled) > 1 and coherence(lists) >= MIN_SHARE_WITH_LOOK else []
