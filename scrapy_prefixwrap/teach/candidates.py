"""The sources that could give a wanted value."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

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

MAX_HOLDERS = 8
"""Texts that a value is cut from: the shortest that hold it. Longer ones hold those."""
MAX_PLACES = 3
"""Places of a value within one text."""
MAX_INDEX = 8
"""An entry further from both ends of its list has its place by chance."""


def wholes(sample: Sample, spot: Spot, value: Value, many: bool) -> Iterator[Source]:
    """The slots, attributes and spans of slots whose whole text is the value."""
    for base in _columns(spot, value, whole=True):
        for source, text in _picks(sample, spot, base, many):
            if value.equals(text, base.attribute in LINKS):
                yield source
    for base in _spans(sample, spot, value):
        yield from (s for s, text in _picks(sample, spot, base, many) if value.equals(text))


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
    hits = (hit for hit in spot.sheet.hits(value) if hit.whole or not whole)
    return [Source(*column) for column in dict.fromkeys(hit.cell[:2] for hit in hits)]  # type: ignore[arg-type]


def _holders(sample: Sample, spot: Spot, value: Value, many: bool) -> list[tuple[Source, str]]:
    found = [
        (source, text)
        for base in (*_columns(spot, value, whole=False), *_spans(sample, spot, value))
        for source, text in _picks(sample, spot, base, many)
        if value.may_be_in(text)
    ]
    found.sort(key=lambda pair: (not _is_own(sample, spot, pair[0]), len(pair[1])))
    lengths = list(dict.fromkeys(len(text) for _, text in found))[:MAX_HOLDERS]
    return [pair for pair in found if len(pair[1]) in lengths][: 3 * MAX_HOLDERS]


def _is_own(sample: Sample, spot: Spot, source: Source) -> bool:
    return spot.anchor in sample.layout.around[source.node]


def _picks(sample: Sample, spot: Spot, base: Source, many: bool) -> Iterator[tuple[Source, str]]:
    """Each text that *base* has here, with the sources that single it out."""
    found = [text for text in spot.sheet.reading.texts(base, spot.scopes) if text is not None]
    if many:
        yield from ((base, text) for text in found)
        return
    labels = [] if base.span else spot.labels(base.node)
    for index, text in enumerate(found):
        if not any(found[:index]):
            yield base, text
        if labels and sample.label_counts[labels[index]] >= min(2, len(sample.sheets)):
            yield replace(base, label=labels[index]), text
        if len(found) > 1:
            ends = (n for n in (index, index - len(found)) if 0 < abs(n) <= MAX_INDEX)
            yield from ((replace(base, index=n), text) for n in ends)


def _spans(sample: Sample, spot: Spot, value: Value) -> list[Source]:
    """Runs of siblings that hold the value, in the smallest elements that have it."""
    holders = {s.node for s in _columns(spot, value, whole=False) if not s.attribute}
    reading, found = spot.sheet.reading, []
    for node in sorted(holders & sample.children.keys()):
        children = sample.children[node]
        if len(children) < 2 or holders.intersection(children) - _in_line(sample, children):
            continue
        for inner, _ in reading.scopes(node, spot.scopes)[:MAX_INDEX]:
            placed = [(s[~n], n) for n in children for _, s in reading.scopes(n, inner) if ~n in s]
            placed.sort(key=lambda pair: pair[0].start)
            while placed and value.may_be_in(text_across([p for p, _ in placed[1:]])):
                placed = placed[1:]
            run = next(
                (
                    placed[:end]
                    for end in range(1, len(placed) + 1)
                    if value.may_be_in(text_across([p for p, _ in placed[:end]]))
                ),
                None,
            )
            if run:
                found += [Source(node, span=s) for s in _widened(sample, spot, [n for _, n in run])]
    return list(dict.fromkeys(found))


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
