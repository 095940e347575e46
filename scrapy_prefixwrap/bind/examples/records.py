"""Propose the ways to read a list of records so that it has those of the examples."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import mode

from scrapy_prefixwrap.bind.assignment import Choice, Evidence, bind_records
from scrapy_prefixwrap.bind.candidates import MAX_CONTEXTS, Candidates, Region
from scrapy_prefixwrap.bind.examples.expected import (
    Expected,
    Target,
    faults,
    is_like,
    shared,
    values_in,
)
from scrapy_prefixwrap.bind.examples.guards import guards_for
from scrapy_prefixwrap.bind.examples.pairing import Pairing, pairings
from scrapy_prefixwrap.bind.sample import Context, MatchedPage, Sample
from scrapy_prefixwrap.bind.wanted import Wanted
from scrapy_prefixwrap.schema.model import Entry, Field, Records, nodes_of, sources_in
from scrapy_prefixwrap.schema.sequences import spread

RIVALS, CLOSE = 3, 0.9
"""Regions whose fields are bound, if they hold nearly as many expected values as the best."""
HELD = 0.7
"""If no list holds this share of the expected values in its records, they may stand by column."""
COMPLETE, MIN_COMPLETE = 0.6, 5
"""Someone who types this share of a list, and this many records, left the rest out on purpose."""


@dataclass
class RecordsProposer:
    """A list loses a point for each fault in the examples.

    *inside* makes the evidence for the records' fields from their targets and the other records.
    """

    wanted: Wanted
    candidates: Candidates
    targets: Sequence[Target]
    others: Sequence[Context]
    rejected: Mapping[MatchedPage, Sequence[Expected]]
    complete: bool
    inside: Callable[[Mapping[str, Sequence[Target]], Sequence[Context]], Evidence]

    @property
    def _sample(self) -> Sample:
        return self.candidates.sample

    def propose(self, chosen: Choice | None) -> list[Choice]:
        if chosen:
            return list(self._with_further_part(chosen))
        found = pairings(self._sample, self.wanted, self.targets)
        if not self.wanted.is_flat or len(self.wanted.fields) < 2:
            return list(self._parts(found, self.targets))
        records = sum(len(target.expected) for target in self.targets)
        is_listed = any(
            self._sample.layout.lists[each.anchor.node] and each.weight > HELD * records
            for each in found[:1]
        )
        across = None if is_listed else self._across()
        if across and not across.points and is_by_column(self._sample, across.entry):
            return [across]
        listed = list(self._parts(found, self.targets))
        values = sum(1 for target in self.targets for _ in values_in(target.expected))
        if is_listed and any(-each.points <= (1 - HELD) * values for each in listed):
            return listed
        return [*listed, across or self._across()]

    def _parts(self, found: Sequence[Pairing], targets: Sequence[Target]) -> Iterator[Choice]:
        """Yield a list for each of the best pairings, until one of them has no fault."""
        for pairing in (each for each in found[:RIVALS] if each.weight >= CLOSE * found[0].weight):
            part = self._part(pairing, targets)
            if (count := faults(part.entry, targets)) < faults(self.wanted.unbound(), targets):
                yield replace(part, points=-count)
            if not count:
                return

    def _with_further_part(self, chosen: Choice) -> Iterator[Choice]:
        """Yield *chosen* with another place on the page, for the records that it misses."""
        first, layout = chosen.entry, self._sample.layout
        if not chosen.points or not isinstance(first, Records) or first.across or first.absent:
            return
        left = [t._replace(expected=_missed(t, first)) for t in self.targets]
        # A further part must not give the records of an earlier list again.
        lists = {p.nodes[0] for p in (first, *first.more) if not p.guards}
        lists = set(filter(layout.is_list, lists))
        found = pairings(self._sample, self.wanted, left)
        found = [each for each in found if lists.isdisjoint(layout.around[each.anchor.node])]
        for part in self._parts(found, left):
            assert isinstance(part.entry, Records)
            surplus = sum(max(0, len(t.context.read(part.entry)) - len(t.expected)) for t in left)
            entry = replace(first, more=(*first.more, part.entry))
            points = -faults(entry, self.targets) - surplus
            yield Choice(self.wanted, entry, points, (*chosen.inner, *part.inner))

    def _part(self, pairing: Pairing, targets: Sequence[Target]) -> Choice:
        """Bind the fields inside the paired records, and keep the unwanted records out."""
        node, headed = pairing.anchor
        paired = {context for context, _ in pairing.pairs}
        unpaired = [each for records in pairing.records for each in records if each not in paired]
        unwanted = {
            record: None
            for target, records in zip(targets, pairing.records, strict=True)
            if self.complete or not target.expected or _is_complete(target, records, paired)
            for record in records
            if record not in paired
        }
        others = [record for each in self.others for record in each.records(node, headed)]
        others = spread(others, 2 * MAX_CONTEXTS)
        others += spread([each for each in unpaired if each not in unwanted], 2 * MAX_CONTEXTS)
        inner = {
            name: [
                Target(context, typed[name]) for context, typed in pairing.pairs if name in typed
            ]
            for name in self.wanted.fields
        }
        region = Region((node,), headed=headed)
        within = self.candidates.within(region)
        choice = bind_records(self.wanted, region, self.inside(inner, others), within)
        entry = choice.entry
        assert isinstance(entry, Records)
        read = {each: each.reading.record(entry.fields, each.scopes) for each in unpaired}
        rejected = [
            each
            for each in unpaired
            if any(is_like(record, read[each]) for record in self.rejected.get(each.matched, ()))
        ]
        filled = [
            each for each in unwanted if any(v not in (None, []) for v in read[each].values())
        ]
        kept = [context for context, _ in pairing.pairs]
        guards = guards_for(self._sample, nodes_of(entry.fields), kept, filled, rejected, others)
        if not (headed or self._sample.layout.lists[node]):
            node = self._usual_node(node, entry.fields, [*kept, *others])
        return replace(choice, entry=replace(entry, nodes=(node,), guards=guards))

    def _usual_node(self, node: int, fields: tuple[Entry, ...], records: Sequence[Context]) -> int:
        """A record that is in no list exists wherever its most usual value does."""
        layout = self._sample.layout
        own = [n for n in nodes_of(fields) if layout.lists[n] == layout.lists[node]]
        own.sort(key=layout.rank.__getitem__)
        return max(own, key=lambda n: sum(bool(r.records(n)) for r in records), default=node)

    def _across(self) -> Choice:
        """Return the records as they are when laid out by column: each field is a list."""
        is_start = not self.complete and all(len(t.expected) < MIN_COMPLETE for t in self.targets)
        lists = {name: replace(each, many=True) for name, each in self.wanted.fields.items()}

        def bound(lengths: Sequence[int]) -> Choice:
            inner = {
                name: [
                    Target(
                        t.context, [v for r in t.expected for v in r.get(name, ())], (), is_start, n
                    )
                    for t, n in zip(self.targets, lengths, strict=True)
                ]
                for name in lists
            }
            wanted, evidence = replace(self.wanted, fields=lists), self.inside(inner, self.others)
            return bind_records(wanted, Region((), across=True), evidence, self.candidates)

        choice = bound([0] * len(self.targets))
        found = [
            tuple(_length(each.entry, t.context) for t in self.targets) for each in choice.inner
        ]
        if (
            is_start and len(set(found)) > 1
        ):  # A few values start many lists. Ours are equally long.
            choice = bound(mode(found))
        assert isinstance(choice.entry, Records)
        fields = tuple(replace(f, many=False) for f in choice.entry.fields if isinstance(f, Field))
        entry = replace(choice.entry, nodes=tuple(sorted(nodes_of(fields))), fields=fields)
        entry = entry if entry.nodes else replace(entry, across=False, absent=True)
        return Choice(self.wanted, entry, -faults(entry, self.targets), choice.inner)

    def finish(self, choice: Choice) -> Choice:
        """Add the places where the sample has the same records in a layout that no example has."""
        first = choice.entry
        assert isinstance(first, Records)
        if first.across or first.absent or any(f.fields for f in self.wanted.fields.values()):
            return choice
        parts = [first, *first.more]
        parts += list(filter(self._is_unopposed, self._sample.other_layouts.parts(parts)))
        parts += list(filter(self._is_unopposed, _twin_records(self._sample, parts)))
        return replace(choice, entry=replace(first, more=tuple(parts[1:])))

    def _is_unopposed(self, part: Records) -> bool:
        """Whether no example with a whole list, or with rejections, leaves this part out."""
        return not any(
            context.read(part)
            for context, expected, rejected, *_ in self.targets
            if self.complete or rejected or not 0 < len(expected) < MIN_COMPLETE
        )


def is_by_column(sample: Sample, entry: Entry) -> bool:
    """Whether each field of the records has a stretch of the page to itself."""
    fields = entry.fields if isinstance(entry, Records) else ()
    stretches = sorted(sorted(map(sample.layout.rank.__getitem__, nodes_of((f,)))) for f in fields)
    return all(a[-1] < b[0] for a, b in pairwise(filter(None, stretches)))


def _missed(target: Target, entry: Records) -> list[Expected]:
    """Return the expected records of which *entry* gives less than half the values."""
    got, missed = list(target.context.read(entry)), []
    for record in target.expected:
        counts = [shared([record], [each]) for each in got]
        if any(counts):
            del got[counts.index(max(counts))]
        else:
            missed.append(record)
    return missed


def _twin_records(sample: Sample, parts: list[Records]) -> Iterator[Records]:
    """Yield the elements that are beside a record in no list, and have the same slots inside."""
    first = parts[0]
    fields = [each for each in first.fields if isinstance(each, Field)]
    home = sample.home(nodes_of(first.fields))
    if home is None or sample.layout.lists[home] or any(s.span for s in sources_in(first.fields)):
        return
    taken = {n for part in parts for s in nodes_of(part.fields) for n in sample.layout.around[s]}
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
            own = (replace(f, sources=s, absent=not s) for f, s in zip(fields, moved, strict=True))
            yield Records(first.name, (twin,), tuple(own))


def _length(column: Entry, context: Context) -> int:
    assert isinstance(column, Field)
    return sum(1 for _ in context.reading.values(column, context.scopes))


def _is_complete(target: Target, records: list[Context], paired: set[Context]) -> bool:
    """Whether the example has so much of the list that the rest was left out on purpose."""
    typed = [each in paired for each in records]
    is_start = sorted(typed, reverse=True) == typed
    share = 1 - (1 - COMPLETE) / 2 if is_start else COMPLETE
    return len(target.expected) >= MIN_COMPLETE and sum(typed) >= share * len(records)
