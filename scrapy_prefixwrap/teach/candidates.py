"""The sources that could give a wanted value."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, takewhile

from scrapy_prefixwrap.page.text import INLINE
from scrapy_prefixwrap.page.tokens import TEXT
from scrapy_prefixwrap.schema.model import Source
from scrapy_prefixwrap.schema.places import text_across
from scrapy_prefixwrap.schema.values import LINKS
from scrapy_prefixwrap.teach.cuts import cuts, listings
from scrapy_prefixwrap.teach.sample import Sample, Spot
from scrapy_prefixwrap.teach.values import Value
from scrapy_prefixwrap.ufre.grammar import Free
from scrapy_prefixwrap.ufre.marks import is_labelled
from scrapy_prefixwrap.ufre.matcher import Place

MAX_COLUMNS = 40
"""Columns that are looked at for one value. A small number stands in hundreds."""
MAX_TEXT = 1500
"""Characters of a text that a value is cut from, if a shorter one has it too."""
MAX_HOLDERS = 6
"""Texts that a value is cut from: the shortest that hold it. Longer ones hold those."""
MAX_PLACES = 3
"""Places of a value within one text."""
MAX_INDEX = 8
"""An entry further from both ends of its list has its place by chance."""


def wholes(sample: Sample, spot: Spot, value: Value, many: bool) -> Iterator[Source]:
    """The slots, attributes and spans of slots whose whole text is the value."""
    for base in (*_columns(spot, value, whole=True), *_spans(sample, spot, value)):
        for source, text in _picks(sample, spot, base, value, many):
            if value.equals(text, base.attribute in LINKS):
                yield source


def parts(sample: Sample, spot: Spot, value: Value, many: bool) -> Iterator[Source]:
    """The cuts that give the value."""
    for source, text in _holders(sample, spot, value, many):
        for span in value.spans(text)[:MAX_PLACES]:
            if span != (0, len(text)):
                yield from (replace(source, cut=cut) for cut in cuts(text, span))


def lists(sample: Sample, spot: Spot, values: Sequence[Value]) -> Iterator[Source]:
    """The texts that list the values."""
    holders = [*_holders(sample, spot, values[0], True), *_holders(sample, spot, values[-1], True)]
    for source, text in dict.fromkeys(holders):
        for span, separators in listings(text, values):
            for cut in (None,) if span == (0, len(text)) else cuts(text, span):
                yield replace(source, cut=cut, separators=separators)


def _columns(spot: Spot, value: Value, whole: bool) -> list[Source]:
    """The columns that hold the value within reach of the spot: its own first, then by size."""
    layout = spot.sheet.reading.layout
    rows = {repeat: id(scope) for repeat, scope in spot.scopes.items()}
    rows.pop(spot.stand_in, None)
    cells = [
        cell
        for cell, is_whole in spot.sheet.hits(value)
        if (is_whole or not whole)
        and all(
            rows.get(r, row) == row
            for r, row in zip(layout.lists[cell.node], cell.rows[1:], strict=True)
        )
    ]
    cells.sort(key=lambda cell: (spot.anchor not in layout.around[cell.node], len(cell.text)))
    columns = dict.fromkeys((cell.node, cell.attribute) for cell in cells)
    return [Source(*column) for column in islice(columns, MAX_COLUMNS)]


def _holders(sample: Sample, spot: Spot, value: Value, many: bool) -> list[tuple[Source, str]]:
    found = [
        (source, text)
        for base in (*_columns(spot, value, whole=False), *_spans(sample, spot, value))
        for source, text in _picks(sample, spot, base, value, many)
    ]
    around = sample.layout.around
    found.sort(key=lambda pair: (spot.anchor not in around[pair[0].node], len(pair[1])))
    lengths = list(dict.fromkeys(len(text) for _, text in found))[:MAX_HOLDERS]
    limit = max(MAX_TEXT, 2 * min(lengths, default=0))
    return [(s, text) for s, text in found if len(text) in lengths and len(text) <= limit][
        : 3 * MAX_HOLDERS
    ]


def _picks(
    sample: Sample, spot: Spot, base: Source, value: Value, many: bool
) -> Iterator[tuple[Source, str]]:
    """Each text of *base* that has the value, with the sources that single it out."""
    found = [text for text in spot.sheet.reading.texts(base, spot.scopes) if text is not None]
    having = (n for n, text in enumerate(found) if value.may_be_in(text) or value.is_read_as(text))
    labels = [] if base.span or many else spot.labels(base.node)
    for index in islice(having, MAX_PLACES):
        text = found[index]
        if many or not any(found[:index]):
            yield base, text
        if labels and sample.label_counts[labels[index]] >= min(2, len(sample.sheets)):
            yield replace(base, label=labels[index]), text
        if len(found) > 1 and not many:
            ends = (n for n in (index, index - len(found)) if 0 < abs(n) <= MAX_INDEX)
            yield from ((replace(base, index=n), text) for n in ends)


def _spans(sample: Sample, spot: Spot, value: Value) -> list[Source]:
    """Runs of siblings that hold the value, in the smallest elements that have it."""
    holders = [s.node for s in _columns(spot, value, whole=False) if not s.attribute]
    reading, found = spot.sheet.reading, []
    for node in [each for each in holders if each in sample.children][:MAX_HOLDERS]:
        children = sample.children[node]
        if len(children) < 2 or set(holders).intersection(children) - _in_line(sample, children):
            continue
        for inner, _ in reading.scopes(node, spot.scopes)[:MAX_INDEX]:
            placed = [(s[~n], n) for n in children for _, s in reading.scopes(n, inner) if ~n in s]
            if run := _shortest_run(sorted(placed, key=lambda pair: pair[0].start), value):
                found += [Source(node, span=span) for span in _widened(sample, spot, run)]
    return list(dict.fromkeys(found))


def _shortest_run(placed: list[tuple[Place, int]], value: Value) -> list[int]:
    def holds(start: int, end: int) -> bool:
        return value.may_be_in(text_across([place for place, _ in placed[start:end]]))

    end = bisect_left(range(len(placed) + 1), True, key=lambda end: holds(0, end))
    if end > len(placed):
        return []
    start = bisect_left(range(end), True, key=lambda start: not holds(start + 1, end))
    return [node for _, node in placed[start:end]]


def _in_line(sample: Sample, nodes: Sequence[int]) -> set[int]:
    return {node for node in nodes if sample.tag(node) in INLINE or sample.tag(node) in (TEXT, "")}


def _widened(sample: Sample, spot: Spot, run: list[int]) -> Iterator[tuple[int, ...]]:
    """The slots of a run, and those with the rest of its line, which other pages may fill."""
    siblings = sample.children[sample.parents[run[0]]]
    first, last = (end(map(siblings.index, run)) for end in (min, max))
    in_line = _in_line(sample, siblings)

    def continues(node: int) -> bool:
        slot = sample.slots[node]
        return node in in_line and (isinstance(slot, Free) or not is_labelled(slot.symbol))

    def is_absent(node: int) -> bool:
        return continues(node) and not spot.texts(Source(node))

    start = first - len(list(takewhile(is_absent, reversed(siblings[:first]))))
    ends = [last + len(list(takewhile(t, siblings[last + 1 :]))) for t in (is_absent, continues)]
    is_repeated = sample.layout.lists[run[0]] != sample.layout.lists[sample.parents[run[0]]]
    for a, b in ((first, last), (first, ends[0]), (start, ends[0]), (start, ends[1])):
        if (a < b or is_repeated) and b - a + 1 < len(siblings):
            yield tuple(siblings[a : b + 1])
