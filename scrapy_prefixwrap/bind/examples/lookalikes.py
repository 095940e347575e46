"""Whether a value that is known only by its place among look-alikes keeps that place."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

from scrapy_prefixwrap.columns.matched import Context
from scrapy_prefixwrap.columns.sample import Sample
from scrapy_prefixwrap.columns.values import Value
from scrapy_prefixwrap.page.tables import CELLS
from scrapy_prefixwrap.text import form_of, is_separator
from scrapy_prefixwrap.wrapper.fields import Peers, Source

MIN_SHARE_IN_PLACE = 0.8
"""A place has values of its own if this share of them is known to be of no other."""
MIN_CONFIRMING = 5
"""Examples with rows of another length that outweigh all that the sample suggests."""


class PeerRow(NamedTuple):
    """The look-alikes on one page or in one record, and the one that a source reads."""

    texts: list[str]
    read: str

    @property
    def place(self) -> int | None:
        return self.texts.index(self.read) if self.read in self.texts else None


class ExampleResult(NamedTuple):
    """How a source does in one example."""

    context: Context
    expected: Sequence[Value]
    is_right: bool


def with_peers(
    sample: Sample,
    source: Source,
    results: Sequence[ExampleResult],
    others: Sequence[Context],
    moves: bool,
) -> Source:
    """Restrict *source* to rows as long as the examples' longest, if its value may move.

    *moves* says that this is known already.
    """
    for peers in _peers(sample, source):
        tried = [(_row(source, peers, result.context), result) for result in results]
        count = max((len(row.texts) for row, result in tried if result.expected), default=0)
        # A text of two parts that lacks one cannot be cut anyway.
        if count < (3 if peers.separator else 2):
            continue
        rows = [*(row for row, _ in tried), *(_row(source, peers, context) for context in others)]
        if moves or _may_move(count, tried, rows):
            return replace(source, among=replace(peers, count=count))
    return source


def of_neighbours(sample: Sample, source: Source, contexts: Sequence[Context]) -> set[str]:
    """Return the texts that recur beside a source's value, and have a form that it never has.

    Where rows differ in length, such a text moves into the place of a value that a page lacks.
    """
    for peers in () if source.among else _peers(sample, source):
        rows = [_row(source, peers, context) for context in contexts]
        if len({len(row.texts) for row in rows if row.read}) > 1:
            own = {_signs(row.read)[1] for row in rows}
            beside = Counter(text for row in rows for text in row.texts)
            return {
                text for text, count in beside.items() if count > 1 and _signs(text)[1] not in own
            }
    return set()


def _may_move(count: int, tried: list[tuple[PeerRow, ExampleResult]], rows: list[PeerRow]) -> bool:
    shown = [result.is_right for row, result in tried if row.texts and len(row.texts) != count]
    if not all(shown) or len(shown) >= MIN_CONFIRMING:
        return not all(shown)
    full = [row for row in rows if len(row.texts) == count]
    odd = [row for row in rows if row.texts and len(row.texts) != count]
    usual = _UsualPlaces(full)
    places = Counter(row.place for row in full if row.place is not None)
    found = [usual.of(row.read) for row in odd if row.read]
    if found and places:
        ((place, _),) = places.most_common(1)
        if set(found) <= {place, None} and found.count(place) >= MIN_SHARE_IN_PLACE * len(found):
            return False
    if any(usual.is_displaced(text, k) for row in odd for k, text in enumerate(row.texts)):
        return True
    # A row that holds several taught fields is no list, of which the first entry is the first.
    return not shown and any(_holds_another(row, result) for row, result in tried)


def _holds_another(row: PeerRow, result: ExampleResult) -> bool:
    rest = [text for text in row.texts if text != row.read]
    siblings = (sibling for value in result.expected for sibling in value.siblings)
    return any(sibling.spans(text) for sibling in siblings for text in rest)


class _UsualPlaces:
    """Knows the position that a text, or else its form, always has in the full rows."""

    def __init__(self, rows: Sequence[PeerRow]) -> None:
        self._seen: dict[str, Counter[int]] = defaultdict(Counter)
        for row in rows:
            for place, text in enumerate(row.texts):
                for sign in _signs(text):
                    self._seen[sign][place] += 1
        at_home = Counter(k for row in rows for k, t in enumerate(row.texts) if self.of(t) == k)
        self._own = {
            place for place, times in at_home.items() if times >= MIN_SHARE_IN_PLACE * len(rows)
        }

    def of(self, text: str) -> int | None:
        for places in (self._seen[sign] for sign in _signs(text)):
            if len(places) == 1 and places.total() > 1:
                return next(iter(places))
        return None

    def is_displaced(self, text: str, place: int) -> bool:
        return self.of(text) in self._own - {place}


def _signs(text: str) -> tuple[str, str]:
    """Return a text and its form, in which digits count: 3 rooms, but 415 feet."""
    return f"={text}", form_of(text, short=0)


def _row(source: Source, peers: Peers, context: Context) -> PeerRow:
    reading = context.reading
    read = "".join(context.texts(source)[:1])
    texts = reading.peers(source, peers, context.scopes)
    if peers.separator and source.cut:
        read = (source.cut.split(read) or [""] * len(source.cut.literals))[source.cut.part].strip()
    holders = [text for text in texts if read and read in text]
    return PeerRow(texts, min(holders, key=len, default=""))


def _peers(sample: Sample, source: Source) -> Iterator[Peers]:
    """Yield the rows of look-alikes in which only its position identifies the source."""
    if source.carried or source.label or source.unit:
        return
    if source.cut:
        edges = source.cut.literals[source.cut.part : source.cut.part + 2]
        inner = [each for each in source.cut.literals[1:-1] if is_separator(each)]
        if inner and source.cut.part != source.cut.wide and all(map(is_separator, edges)):
            sign = max(inner, key=lambda each: len(each.strip()))
            yield Peers(separator=sign if sign.strip() in "-–/," else sign.strip())
    node = source.span[0] if source.span else source.node
    trail = list(takewhile(lambda each: not sample.symbol(each).tests, sample.trail(node)))
    if trail[:1] and sample.nesting.lists[node]:
        yield Peers((node,))
    for each in trail[:2]:
        # A cell is known by its column's header.
        if sample.tag(each) not in CELLS and len(twins := _twins(sample, each)) > 1:
            yield Peers(twins)


def _twins(sample: Sample, node: int) -> tuple[int, ...]:
    """Return the siblings that look like a slot, stopping at any sibling that is unique."""
    siblings = sample.children[sample.parents[node]]
    looks = {each: sample.symbol(each) for each in siblings}
    counts, at = Counter(looks.values()), siblings.index(node)
    sides = siblings[:at][::-1], siblings[at:]
    before, after = (list(takewhile(lambda n: counts[looks[n]] > 1, side)) for side in sides)
    return tuple(each for each in (*before[::-1], *after) if looks[each] == looks[node])
