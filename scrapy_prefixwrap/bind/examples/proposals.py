"""The sources that could give a wanted value."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, product, takewhile

from scrapy_prefixwrap.bind.examples.cuts import cuts, listings
from scrapy_prefixwrap.columns.matched import Cell, Context
from scrapy_prefixwrap.columns.sample import Sample
from scrapy_prefixwrap.columns.values import Value
from scrapy_prefixwrap.page.text import INLINE
from scrapy_prefixwrap.page.tokens import TEXT
from scrapy_prefixwrap.page.units import by_unit
from scrapy_prefixwrap.text import label_of
from scrapy_prefixwrap.ufre.marks import is_labelled, unit_in
from scrapy_prefixwrap.ufre.matcher import Place
from scrapy_prefixwrap.wrapper.fields import Cut, Source
from scrapy_prefixwrap.wrapper.places import text_across
from scrapy_prefixwrap.wrapper.values import LINKS

MAX_COLUMNS = 40
"""Columns that are looked at for one value. A small number stands in hundreds."""
MAX_TEXT = 1500
"""Characters around a value in a text that it is cut from. Islands read longer ones."""
MAX_HOLDERS = 6
"""Texts that a value is cut from: the shortest that hold it. Longer ones hold those."""
MAX_PLACES = 3
"""Places of a value within one text."""
MAX_MARGIN = 2
"""Cells at either end of a row that may be its heading, its unit or its total."""
MAX_INDEX = 8
"""An entry further from both ends of its list has its place by chance."""


class SourceProposer:
    """Proposes sources for some *seeds*: values that are still missing, each with its context."""

    def __init__(self, sample: Sample, many: bool, seeds: Sequence[tuple[Context, Value]]) -> None:
        self._sample, self._many, self._seeds = sample, many, seeds
        self._support = Counter(column for seed in seeds for column in _columns(*seed))

    def wholes(self) -> Iterator[Source]:
        """Yield the slots, attributes and spans of slots whose whole text is a value."""
        for context, value in self._seeds:
            spans = _spans(self._sample, context, value, self._ranked(context, value))
            for base in (*self._ranked(context, value, whole=True), *spans):
                for source, text in _picks(self._sample, context, base, value, self._many):
                    if value.equals(text, base.attribute in LINKS):
                        yield source

    def parts(self) -> Iterator[Source]:
        """Yield the cuts that give a value."""
        for context, value in self._seeds:
            own = [node for node, attribute in _columns(context, value, True) if not attribute]
            for source, text in self._holders(context, value):
                # What has a slot of its own is not cut out of the text of several.
                if not any(source.node in self._sample.trail(node)[1:] for node in own):
                    yield from (replace(source, cut=cut) for cut in _cuts_for(value, text))
                if source.unit and value.equals(text):
                    yield source

    def lists(self, context: Context, values: Sequence[Value]) -> Iterator[Source]:
        """Yield the texts that list the values."""
        holders = [*self._holders(context, values[0]), *self._holders(context, values[-1])]
        for source, text in dict.fromkeys(holders):
            for span, separators in listings(text, values):
                for cut in (None,) if span == (0, len(text)) else cuts(text, span):
                    yield replace(source, cut=cut, separators=separators)

    def _ranked(self, context: Context, value: Value, whole: bool = False) -> list[Source]:
        """Return the value's columns. Those that hold the other seeds too come first."""
        columns = sorted(_columns(context, value, whole), key=lambda column: -self._support[column])
        return [*(Source(*column) for column in columns[:MAX_COLUMNS]), *_headings(context, value)]

    def _holders(self, context: Context, value: Value) -> list[tuple[Source, str]]:
        columns = self._ranked(context, value)
        found: list[tuple[Source, str]] = []
        for base in (*_spans(self._sample, context, value, columns), *columns):
            picks = _picks(self._sample, context, base, value, self._many)
            found += [
                p for p in picks if len(p[1]) <= MAX_TEXT + value.longest and value.spans(p[1])
            ]
            if len({text for source, text in found if not source.span}) >= MAX_HOLDERS:
                break
        return found


def _cuts_for(value: Value, text: str) -> Iterator[Cut]:
    others = [span for sibling in value.siblings for span in sibling.spans(text)]
    for span in value.spans(text)[:MAX_PLACES]:
        if span != (0, len(text)):
            yield from cuts(text, span, [(a, b) for a, b in others if b <= span[0] or a >= span[1]])


def rows(
    sample: Sample, source: Source, contexts: Sequence[Context]
) -> Iterator[tuple[Source, ...]]:
    """Yield lists made of slots that stand side by side: all of them, or all but the outermost."""
    twins = [replace(source, node=node) for node in sample.twins(source.node) if not source.span]
    row = tuple(twin for twin in twins if any(context.texts(twin) for context in contexts))
    for start, end in product(range(MAX_MARGIN + 1), repeat=2):
        part = row[start : max(0, len(row) - end)]
        if len(part) > 1 and source in part:
            yield part


def _columns(context: Context, value: Value, whole: bool = False) -> list[tuple[int, str]]:
    """Return the slots and attributes that have the value, those in the record itself first."""
    nesting = context.reading.nesting
    open_rows = {repeat: id(scope) for repeat, scope in context.scopes.items()}
    open_rows.pop(context.stand_in, None)

    def is_in_reach(cell: Cell) -> bool:
        pairs = zip(nesting.lists[cell.node], cell.rows[1:], strict=True)
        return all(open_rows.get(repeat, row) == row for repeat, row in pairs)

    occurrences = context.matched.occurrences(value)
    cells = [
        cell for cell, is_whole in occurrences if (is_whole or not whole) and is_in_reach(cell)
    ]
    cells.sort(key=lambda cell: (context.anchor not in nesting.around[cell.node], len(cell.text)))
    return list(dict.fromkeys((cell.node, cell.attribute) for cell in cells))


def _headings(context: Context, value: Value) -> list[Source]:
    """Return the slots that have the value in another record of the list, as a heading does."""
    lists = context.reading.nesting.lists
    cells = (
        cell
        for cell, _ in context.matched.occurrences(value)
        if lists[cell.node] == lists[context.anchor]
    )
    columns = dict.fromkeys(Source(cell.node, cell.attribute) for cell in cells)
    return [replace(column, carried=True) for column in columns if not context.texts(column)]


def _picks(
    sample: Sample, context: Context, base: Source, value: Value, many: bool
) -> Iterator[tuple[Source, str]]:
    """Yield each text of *base* that has the value, with the sources that single it out."""
    found = [text for text in context.reading.texts(base, context.scopes) if text is not None]
    having = (n for n, text in enumerate(found) if value.may_be_in(text) or value.is_read_as(text))
    labels = [] if base.span or base.carried or many else context.labels(base.node)
    for index in islice(having, MAX_PLACES):
        text = found[index]
        if many or not any(found[:index]):
            yield base, text
        phrases = {} if many or base.attribute else by_unit(text)
        for unit, phrase in phrases.items():
            if len(phrases) + len(found) > 2 and value.may_be_in(phrase):
                yield replace(base, unit=unit), phrase
        label = labels[index] if labels else ""
        is_marked = context.matched.labels.get(label, False)
        recurs = sample.label_counts[label] >= min(2, len(sample.pages))
        if is_marked or (recurs and all(label != label_of(each.text) for each in value.siblings)):
            yield replace(base, label=label), text
        if found[1:] and not (many or base.span or (is_marked and labels.count(label) == 1)):
            ends = (n for n in (index, index - len(found)) if 0 < abs(n) <= MAX_INDEX)
            yield from ((replace(base, index=n), text) for n in ends)


def _spans(sample: Sample, context: Context, value: Value, columns: list[Source]) -> list[Source]:
    """Return runs of siblings that hold the value, in the smallest elements that have it."""
    holders = [s.node for s in columns if not s.attribute]
    reading, found = context.reading, []
    for node in [each for each in holders if each in sample.children][:MAX_HOLDERS]:
        children = sample.children[node]
        if len(children) < 2 or set(holders).intersection(children) - _in_line(sample, children):
            continue
        for inner, _ in reading.scopes(node, context.scopes)[:MAX_INDEX]:
            placed = [(s[~n], n) for n in children for _, s in reading.scopes(n, inner) if ~n in s]
            if run := _shortest_run(sorted(placed, key=lambda pair: pair[0].start), value):
                found += [Source(node, span=span) for span in _widened(sample, context, run)]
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


def _widened(sample: Sample, context: Context, run: list[int]) -> Iterator[tuple[int, ...]]:
    """Yield the slots of a run, then those plus the rest of its line, which others may fill."""
    siblings = sample.children[sample.parents[run[0]]]
    first, last = (end(map(siblings.index, run)) for end in (min, max))
    in_line = _in_line(sample, siblings)

    def continues(node: int) -> bool:
        symbol = sample.symbol(node)
        return node in in_line and not (is_labelled(symbol) or unit_in(symbol))

    def is_absent(node: int) -> bool:
        return continues(node) and not context.texts(Source(node))

    start = first - len(list(takewhile(is_absent, reversed(siblings[:first]))))
    ends = [last + len(list(takewhile(t, siblings[last + 1 :]))) for t in (is_absent, continues)]
    is_repeated = sample.nesting.lists[run[0]] != sample.nesting.lists[sample.parents[run[0]]]
    for a, b in ((first, last), (first, ends[0]), (start, ends[0]), (start, ends[1])):
        if (a < b or is_repeated) and b - a + 1 < len(siblings):
            yield tuple(siblings[a : b + 1])
