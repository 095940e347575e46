"""Choose the fields of a page or of a record, and the parts of each list of records."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from statistics import mode

from scrapy_prefixwrap.schema.model import Entry, Field, Records, map_fields, nodes_of, sources_in
from scrapy_prefixwrap.schema.sequences import spread
from scrapy_prefixwrap.teach.fields import FieldSearch
from scrapy_prefixwrap.teach.guards import guards_for
from scrapy_prefixwrap.teach.pairing import Pairing, pairings
from scrapy_prefixwrap.teach.sample import Sample, Sheet, Spot
from scrapy_prefixwrap.teach.shape import Shape, Wanted, is_like, shared, values_in
from scrapy_prefixwrap.teach.witness import Case

MAX_PARTS = 12
"""Places of the grammar that one list is gathered from."""
RIVALS, CLOSE = 3, 0.9
"""Anchors whose fields are learned, if they pair nearly as well as the best."""
HELD = 0.7
"""If no list holds this share of the wanted values in its records, they may stand by column."""
MAX_OTHERS = 400
"""Unlabelled records that are looked at."""
COMPLETE, MIN_COMPLETE = 0.6, 5
"""Who types this share of a list, and this many records, has left the others out on purpose."""


@dataclass
class Learned:
    entry: Entry
    faults: int
    """Wanted values that it misses, and values that it gives against an example."""
    doubts: list[str] = field(default_factory=list)
    cause: str = ""
    """Why no island wrapper does better."""


class Search:
    """*rejected* has the rejected records of each list, by its path and their page.

    If the examples are *complete*, a record that they lack is not wanted.
    """

    def __init__(
        self, sample: Sample, rejected: dict[tuple[str, Sheet], list[Wanted]], complete: bool
    ) -> None:
        self._sample, self._rejected, self._complete = sample, rejected, complete
        self._searches: dict[Field, FieldSearch] = {}

    def cautious(self, entry: Entry) -> Entry:
        """*entry*, with fields that are null where a look-alike may have taken their place."""
        searches = self._searches
        return map_fields(entry, lambda f: searches[f].cautious(f) if f in searches else f)

    def entry(self, shape: Shape, cases: Sequence[Case], others: Sequence[Spot]) -> Learned:
        if not shape.fields:
            search = FieldSearch(self._sample, shape, cases, others)
            choice = search.run()
            self._searches[choice.field] = search
            return Learned(choice.field, choice.faults, [choice.doubt] * bool(choice.doubt))
        found = pairings(self._sample, shape, cases)
        if not shape.is_flat or len(shape.fields) < 2:
            return self._listed(shape, cases, others, found)
        if found and self._lists(found[0], cases):
            listed = self._listed(shape, cases, others, found)
            if listed.faults <= (1 - HELD) * _size(cases):
                return listed
            across = self._across(shape, cases, others)
        else:
            across = self._across(shape, cases, others)
            if not across.faults and self._is_by_column(across.entry):
                return across
            listed = self._listed(shape, cases, others, found)
        return across if across.faults < listed.faults else listed

    def _lists(self, pairing: Pairing, cases: Sequence[Case]) -> bool:
        """Whether the anchor is repeated, and its records hold most of the wanted values."""
        is_repeated = bool(self._sample.layout.lists[pairing.anchor.node])
        return is_repeated and pairing.weight > HELD * sum(len(case.wanted) for case in cases)

    def _is_by_column(self, entry: Entry) -> bool:
        """Whether each field has a stretch of the page to itself."""
        rank = self._sample.layout.rank
        fields = entry.fields if isinstance(entry, Records) else ()
        stretches = sorted(sorted(map(rank.__getitem__, nodes_of((f,)))) for f in fields)
        return all(a[-1] < b[0] for a, b in pairwise(filter(None, stretches)))

    def is_open(self, entry: Entry) -> bool:
        """Whether a list has room for more records than the examples showed.

        A thread has not: the grammar has a place for each depth that the sample reaches.
        """
        if not isinstance(entry, Records):
            return True
        layout, parts = self._sample.layout, (entry, *entry.more)
        if any(self._sample.recurs(nodes) for part in parts if (nodes := nodes_of(part.fields))):
            return False
        if entry.across:
            # Three pages show that rows of so many slots always are as long.
            is_settled = len(self._sample.sheets) > 2 or any(layout.lists[n] for n in entry.nodes)
            return is_settled and self._is_by_column(entry)
        return any(layout.lists[node] for part in parts for node in part.nodes)

    def _listed(
        self, shape: Shape, cases: Sequence[Case], others: Sequence[Spot], found: list[Pairing]
    ) -> Learned:
        parts: list[Records] = []
        doubts: list[str] = []
        left = list(cases)
        while len(parts) < MAX_PARTS and any(case.wanted for case in left):
            if parts:
                found = [p for p in pairings(self._sample, shape, left) if self._is_new(p, parts)]
            best: tuple[Learned, Pairing] | None = None
            for pairing in (p for p in found[:RIVALS] if p.weight >= CLOSE * found[0].weight):
                part = self._part(shape, pairing, left, others)
                part.faults = faults(part.entry, left) + bool(parts) * _surplus(part.entry, left)
                if best is None or part.faults < best[0].faults:
                    best = part, pairing
                if not part.faults:
                    break
            if best is None or best[0].faults >= faults(blank(shape), left):
                break
            assert isinstance(best[0].entry, Records)
            parts.append(best[0].entry)
            doubts += best[0].doubts
            done = {id(record) for _, record in best[1].pairs}
            left = [c._replace(wanted=[r for r in c.wanted if id(r) not in done]) for c in left]
        if parts and not any(inner.fields for inner in shape.fields.values()):
            parts += [p for p in self._sample.kin.parts(parts) if self._is_unopposed(p, cases)]
            parts += [p for p in self._lookalikes(parts) if self._is_unopposed(p, cases)]
        entry = replace(parts[0], more=tuple(parts[1:])) if parts else blank(shape)
        return Learned(entry, faults(entry, cases), doubts)

    def _lookalikes(self, parts: list[Records]) -> Iterator[Records]:
        """The elements beside a record that stands alone which have the same slots inside."""
        sample, first = self._sample, parts[0]
        fields = [each for each in first.fields if isinstance(each, Field)]
        home = sample.home(nodes_of(first.fields))
        if (
            home is None
            or sample.layout.lists[home]
            or any(s.span for s in sources_in(first.fields))
        ):
            return
        taken = {
            n for part in parts for s in nodes_of(part.fields) for n in sample.layout.around[s]
        }
        for twin in (each for each in sample.twins(home) if each not in taken):
            moved = [
                tuple(
                    replace(source, node=node)
                    for source in each.sources
                    for node in sample.counterparts(source.node, home, twin)[:1]
                )
                for each in fields
            ]
            if 2 * sum(map(bool, moved)) >= len(fields):
                own = (
                    replace(f, sources=s, absent=not s) for f, s in zip(fields, moved, strict=True)
                )
                yield Records(first.name, (twin,), tuple(own))

    def _is_unopposed(self, part: Records, cases: Sequence[Case]) -> bool:
        """Whether no example with a whole list, or with rejections, leaves this part out."""
        return not any(
            spot.sheet.reading.record((part,), spot.scopes)[part.name]
            for spot, wanted, rejected, _ in cases
            if self._complete or rejected or not 0 < len(wanted) < MIN_COMPLETE
        )

    def _is_new(self, pairing: Pairing, parts: list[Records]) -> bool:
        """A further part must not give the records of an earlier list again."""
        layout = self._sample.layout
        lists = {
            part.nodes[0] for part in parts if not part.guards and layout.is_list(part.nodes[0])
        }
        return lists.isdisjoint(layout.around[pairing.anchor.node])

    def _narrowed(self, node: int, fields: tuple[Entry, ...], spots: Sequence[Spot]) -> int:
        """A record that is no list's entry stands where its most usual value does."""
        layout = self._sample.layout
        own = [n for n in nodes_of(fields) if layout.lists[n] == layout.lists[node]]
        own.sort(key=layout.rank.__getitem__)
        return max(own, key=lambda n: sum(bool(s.records(n)) for s in spots), default=node)

    def _part(
        self, shape: Shape, pairing: Pairing, cases: Sequence[Case], outer: Sequence[Spot]
    ) -> Learned:
        node, headed = pairing.anchor
        paired = {spot for spot, _ in pairing.pairs}
        unpaired = [spot for spots in pairing.records for spot in spots if spot not in paired]
        others = spread([s for spot in outer for s in spot.records(node, headed)], MAX_OTHERS)
        unwanted = [
            spot
            for case, spots in zip(cases, pairing.records, strict=True)
            if self._complete or not case.wanted or _is_complete(case, spots, paired)
            for spot in spots
            if spot not in paired
        ]
        others += spread([spot for spot in unpaired if spot not in set(unwanted)], MAX_OTHERS)
        learned = [
            self.entry(inner, [Case(s, r[name]) for s, r in pairing.pairs if name in r], others)
            for name, inner in shape.fields.items()
        ]
        fields = tuple(each.entry for each in learned)
        read = {spot: spot.sheet.reading.record(fields, spot.scopes) for spot in unpaired}
        unwanted = [
            spot for spot in unwanted if any(v not in (None, []) for v in read[spot].values())
        ]
        rejected = [
            spot
            for spot in unpaired
            for record in self._rejected.get((shape.path, spot.sheet), ())
            if is_like(record, read[spot])
        ]
        wanted = [spot for spot, _ in pairing.pairs]
        guards = guards_for(self._sample, nodes_of(fields), wanted, unwanted, rejected, others)
        if not (headed or self._sample.layout.lists[node]):
            node = self._narrowed(node, fields, [*wanted, *others])
        entry = Records(shape.name, (node,), fields, headed=headed, guards=guards)
        return Learned(entry, 0, [doubt for each in learned for doubt in each.doubts])

    def _across(self, shape: Shape, cases: Sequence[Case], others: Sequence[Spot]) -> Learned:
        """Records laid out by column: each field is a list of its own."""
        is_start = not self._complete and all(len(c.wanted) < MIN_COMPLETE for c in cases)

        def column(name: str, lengths: Sequence[int]) -> Field:
            columns = [
                Case(case.spot, [v for record in case.wanted for v in record.get(name, ())], (), n)
                for case, n in zip(cases, lengths, strict=True)
            ]
            inner = replace(shape.fields[name], many=True, is_start=is_start)
            return FieldSearch(self._sample, inner, columns, others).run().field

        found = [column(name, [0] * len(cases)) for name in shape.fields]
        if is_start:  # A few values may start many lists. The right ones are equally long.
            lengths = [tuple(_length(each, case.spot) for case in cases) for each in found]
            usual = mode(lengths)
            found = [
                each if own == usual else column(each.name, usual)
                for each, own in zip(found, lengths, strict=True)
            ]
        fields = [replace(each, many=False) for each in found]
        entry = Records(
            shape.name, tuple(sorted(nodes_of(tuple(fields)))), tuple(fields), across=True
        )
        return Learned(entry, faults(entry, cases))


def _length(column: Field, spot: Spot) -> int:
    return sum(1 for _ in spot.sheet.reading.values(column, spot.scopes))


def _size(cases: Sequence[Case]) -> int:
    return sum(1 for case in cases for _ in values_in(case.wanted))


def _surplus(entry: Entry, cases: Sequence[Case]) -> int:
    """The records that a further part of a list gives beyond those that are still wanted."""
    lists = [case.spot.sheet.reading.record((entry,), case.spot.scopes) for case in cases]
    return sum(
        max(0, len(got[entry.name]) - len(c.wanted)) for got, c in zip(lists, cases, strict=True)
    )


def _is_complete(case: Case, spots: list[Spot], paired: set[Spot]) -> bool:
    typed = [spot in paired for spot in spots]
    is_start = sorted(typed, reverse=True) == typed
    share = 1 - (1 - COMPLETE) / 2 if is_start else COMPLETE
    return len(case.wanted) >= MIN_COMPLETE and sum(typed) >= share * len(spots)


def blank(shape: Shape) -> Entry:
    """A field that is read from nowhere."""
    if shape.fields:
        return Records(shape.name, (), tuple(map(blank, shape.fields.values())), absent=True)
    return Field(shape.name, (), shape.many, absent=True)


def faults(entry: Entry, cases: Sequence[Case]) -> int:
    """The wanted values that *entry* misses, and the values that it gives where none is wanted."""
    count = 0
    for spot, wanted, *_ in cases:
        got = spot.sheet.reading.record((entry,), spot.scopes)[entry.name]
        count += sum(1 for _ in values_in(wanted)) - shared(wanted, got)
        count += not wanted and got not in (None, [])
    return count
