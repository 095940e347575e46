"""Propose the ways to read a list of records so that it has those of the examples."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise, repeat
from math import log
from statistics import fmean, mode

from scrapy_prefixwrap.bind.assignment import Evidence, Placement, bind_records
from scrapy_prefixwrap.bind.examples.expected import (
    Expected,
    Target,
    count_values,
    counts_of,
    faults,
    is_like,
)
from scrapy_prefixwrap.bind.examples.known import KnownValues, taught
from scrapy_prefixwrap.bind.examples.pairing import Pairing, pairings
from scrapy_prefixwrap.bind.examples.signs import guards_for
from scrapy_prefixwrap.bind.wanted import fields_in, leaves_of, values_at
from scrapy_prefixwrap.columns.candidates import MAX_CONTEXTS, Candidates, RecordRegion
from scrapy_prefixwrap.columns.matched import Context, MatchedPage
from scrapy_prefixwrap.columns.sample import Sample
from scrapy_prefixwrap.columns.sequences import spread
from scrapy_prefixwrap.wrapper.fields import Entry, Field, Records, Source, entries_in, nodes_of

MAX_RIVALS, MIN_SHARE_OF_BEST = 3, 0.9
"""Regions whose fields are bound, if they hold nearly as many expected values as the best."""
VALUES_POINTS, FIELDS_POINTS = 0.1, 0.03
"""What the logarithm of a list's values on the other pages weighs, and its fields' own points."""
SEARCH_COST, PLACE_COST = 0.001, 0.0004
"""A search must give 1% more values than the grammar, or need three places fewer for them."""
MAX_OTHERS = 40
"""Pages or records on which a list's values are counted."""
MIN_SHARE_HELD = 0.7
"""If no list holds this share of the expected values in its records, they may stand by column."""
MIN_SHARE_TYPED, MIN_RECORDS_TYPED = 0.6, 5
"""Someone who types this share of a list, and this many records, left the rest out on purpose."""


class RecordsProposer:
    """Proposes lists for one field. A list loses a point for each fault in the examples."""

    def __init__(
        self,
        known: KnownValues,
        candidates: Candidates,
        rejected: Mapping[MatchedPage, Sequence[Expected]],
        complete: bool,
        evidence: Evidence,
    ) -> None:
        self.wanted, self.targets, self.others = known.wanted, known.targets, known.all_others
        self.candidates, self._sample = candidates, candidates.sample
        self.rejected, self.complete, self.evidence = rejected, complete, evidence

    def propose(self, chosen: Placement | None) -> list[Placement]:
        if chosen:
            return list(self._with_further_part(chosen))
        found = pairings(self._sample, self.wanted, self.targets)
        # The list is in the grammar, or in the search that found the records around it.
        own = self._sample.search_of(self.targets[0].context.anchor) if found else None
        groups = defaultdict(list)
        for pairing in found:
            groups[self._sample.search_of(pairing.anchor.node)].append(pairing)
        placements = sorted(self._in_grammar(groups.pop(own, [])), key=self._faults)
        settled = next(
            (p for p in placements if self._is_repeated(p) and not self._faults(p)), None
        )
        for pairing, *_ in groups.values():
            if pairing.weight < MIN_SHARE_OF_BEST * found[0].weight or not self._may_add(
                pairing, settled
            ):
                continue
            for part in self._parts([pairing], self.targets):
                # Where the grammar gives the examples, a search may only add to the other pages.
                if not settled or self._counts(part) == self._counts(settled):
                    placements.append(part)
        return placements

    def _may_add(self, pairing: Pairing, settled: Placement | None) -> bool:
        """Whether a search finds further records, or the grammar reads some field in two places."""
        if not settled or not self.wanted.is_flat or len(settled.sources) > len(self.wanted.fields):
            return True
        contexts = [*(each.context for each in self.targets), *spread(self.others, MAX_OTHERS)]
        surplus = [len(c.records(*pairing.anchor)) - len(c.read(settled.entry)) for c in contexts]
        return max(surplus) > max(surplus[: len(self.targets)])

    def _in_grammar(self, found: Sequence[Pairing]) -> list[Placement]:
        """Return the records as entries of a list or, if that falls short, laid out by column."""
        if not self.wanted.is_flat or len(self.wanted.fields) < 2:
            return list(self._parts(found, self.targets))
        records = sum(len(target.expected) for target in self.targets)
        is_listed = any(
            self._sample.nesting.lists[each.anchor.node] and each.weight > MIN_SHARE_HELD * records
            for each in found[:1]
        )
        across = None if is_listed else self._across()
        if across and not self._faults(across) and is_by_column(self._sample, across.entry):
            return [across]
        listed = list(self._parts(found, self.targets))
        values = sum(count_values(target.expected) for target in self.targets)
        if is_listed and any(
            self._faults(each) <= (1 - MIN_SHARE_HELD) * values for each in listed
        ):
            return listed
        across = across or self._across()
        is_better = all(self._faults(across) < self._faults(each) for each in listed)
        return [*listed, across] if is_better else listed

    def _is_repeated(self, placement: Placement) -> bool:
        """Whether the grammar has the records as a list, and not as one that stands alone."""
        entry, lists = placement.entry, self._sample.nesting.lists
        assert isinstance(entry, Records)
        return (
            entry.across
            or bool(entry.more)
            or any(lists[node] != lists[self.targets[0].context.anchor] for node in entry.nodes)
        )

    def _counts(self, placement: Placement) -> list[int]:
        """Count the records of each example's page, and those of the lists in them."""
        lists = [path for path, e in entries_in((placement.entry,)) if isinstance(e, Records)]
        items = [{self.wanted.name: each.context.read(placement.entry)} for each in self.targets]
        return [len(list(values_at(item, path))) for item in items for path in lists]

    def _faults(self, placement: Placement) -> int:
        return faults(placement.entry, self.targets)

    def _scored(self, entry: Records, inner: tuple[Placement, ...], surplus: int = 0) -> Placement:
        """Score a list by its faults, then by how much it gives on the other pages."""
        elsewhere = leaves_of([each.read(entry) for each in spread(self.others, MAX_OTHERS)])
        points = VALUES_POINTS * log(1 + len(list(elsewhere)))
        points += FIELDS_POINTS * fmean(
            [each.points for each in inner[: len(self.wanted.fields)]] or [0]
        )
        places = len(entry.more) + sum(len(f.sources[1:]) for _, f in fields_in(entry.fields))
        points -= SEARCH_COST * any(map(self._sample.search_of, entry.nodes)) + PLACE_COST * places
        return Placement(
            self.wanted, entry, points - faults(entry, self.targets) - surplus, inner=inner
        )

    def _parts(self, found: Sequence[Pairing], targets: Sequence[Target]) -> Iterator[Placement]:
        """Yield a list for each of the best pairings, until one of them has no fault."""
        for pairing in (
            each
            for each in found[:MAX_RIVALS]
            if each.weight >= MIN_SHARE_OF_BEST * found[0].weight
        ):
            part = self._part(pairing, targets)
            if (count := faults(part.entry, targets)) < faults(self.wanted.unbound(), targets):
                yield part
            if not count:
                return

    def _with_further_part(self, chosen: Placement) -> Iterator[Placement]:
        """Yield *chosen* with another place on the page, for the records that it misses."""
        first, nesting = chosen.entry, self._sample.nesting
        assert isinstance(first, Records)
        if first.across or first.absent or not self._faults(chosen):
            return
        left = [t._replace(expected=_missed(t, first)) for t in self.targets]
        # A further part must not give the records of an earlier one again.
        lists = {p.nodes[0] for p in (first, *first.more) if not p.guards}
        lists = set(filter(nesting.is_list, lists))
        search = self._sample.search_of(first.nodes[0])
        found = [
            each
            for each in pairings(self._sample, self.wanted, left)
            if lists.isdisjoint(nesting.around[each.anchor.node])
            and self._sample.search_of(each.anchor.node) == search
        ]
        for part in self._parts(found, left):
            assert isinstance(part.entry, Records)
            surplus = sum(max(0, len(t.context.read(part.entry)) - len(t.expected)) for t in left)
            entry = replace(first, more=(*first.more, part.entry))
            if (
                longer := self._scored(entry, chosen.inner + part.inner, surplus)
            ).points > chosen.points:
                yield longer

    def _part(self, pairing: Pairing, targets: Sequence[Target]) -> Placement:
        """Bind the fields inside the paired records, and keep the unwanted records out."""
        node, headed = pairing.anchor
        paired = {context for context, _ in pairing.pairs}
        unpaired = [each for records in pairing.records for each in records if each not in paired]
        # An example that has much of its list shows what is not wanted. Others say nothing of it.
        telling = {
            record
            for target, records in zip(targets, pairing.records, strict=True)
            if self.complete or not 0 < len(target.expected) < MIN_RECORDS_TYPED
            for record in records
        }
        others = [record for each in self.others for record in each.records(node, headed)]
        others = spread(others, 2 * MAX_CONTEXTS)
        others += spread([each for each in unpaired if each not in telling], 2 * MAX_CONTEXTS)
        inner = {
            wanted: [
                Target(context, typed[name]) for context, typed in pairing.pairs if name in typed
            ]
            for name, wanted in self.wanted.fields.items()
        }
        region = RecordRegion((node,), headed=headed)
        wanted = replace(self.wanted, fields=taught(self._sample, inner, others))
        placement = bind_records(wanted, region, self.evidence, self.candidates.within(region))
        entry = placement.entry
        assert isinstance(entry, Records)
        entry = _without_stray_sources(entry, [*paired], others)
        read = {each: each.reading.record(entry.fields, each.scopes) for each in unpaired}
        rejected = [
            each
            for each in unpaired
            if any(is_like(record, read[each]) for record in self.rejected.get(each.matched, ()))
        ]
        usual = [name for name in self.wanted.fields if all(r.get(name) for _, r in pairing.pairs)]
        filled = {r: all(read[r][name] for name in usual) for r in read if list(leaves_of(read[r]))}
        lists = [[r for r in each if r in paired or r in filled] for each in pairing.records]
        unwanted = self._left_out(targets, lists, filled)
        kept = [context for context, _ in pairing.pairs]
        guards = guards_for(self._sample, nodes_of(entry.fields), kept, unwanted, rejected, others)
        return self._scored(replace(entry, nodes=(node,), guards=guards), placement.inner)

    def _left_out(
        self,
        targets: Sequence[Target],
        lists: Sequence[Sequence[Context]],
        is_full: Mapping[Context, bool],
    ) -> list[Context]:
        """Return the records of the targets' *lists* that were left out on purpose.

        *is_full* says of each untyped record whether it has the fields of the typed ones.
        """
        typed = [[each not in is_full for each in own if is_full.get(each, True)] for own in lists]
        count, shown = sum(map(sum, typed)), list(filter(any, typed))
        is_start = all(sorted(each, reverse=True) == each for each in shown)
        share = 1 - (1 - MIN_SHARE_TYPED) / 2 if is_start else MIN_SHARE_TYPED
        is_most = count >= max(MIN_RECORDS_TYPED, share * sum(map(len, shown)))
        # Nobody types by chance all but the first record of two lists.
        is_most |= len(shown) > 1 and all(all(each[1:]) and not each[0] for each in shown)
        found = []
        for records, own, target in zip(lists, typed, targets, strict=True):
            if self.complete or not target.expected or (is_most and 2 * sum(own) >= len(own)):
                found += [each for each in records if each in is_full]
            elif places := [n for n, each in enumerate(records) if each not in is_full]:
                # Between two typed records, one that lacks some of their fields is of another kind.
                found += [r for r in records[places[0] : places[-1]] if not is_full.get(r, True)]
        return found

    def _across(self) -> Placement:
        """Return the records as they are when laid out by column: each field is a list."""
        is_start = not self.complete and all(
            len(t.expected) < MIN_RECORDS_TYPED for t in self.targets
        )
        lists = [replace(each, many=True) for each in self.wanted.fields.values()]

        def values(target: Target, name: str, length: int) -> Target:
            own = [value for record in target.expected for value in record.get(name, ())]
            return Target(target.context, own, (), is_start, length)

        def bound(lengths: Sequence[int]) -> Placement:
            inner = {f: list(map(values, self.targets, repeat(f.name), lengths)) for f in lists}
            wanted = replace(self.wanted, fields=taught(self._sample, inner, self.others))
            return bind_records(wanted, RecordRegion((), True), self.evidence, self.candidates)

        placement = bound([0] * len(self.targets))
        found = [
            tuple(_length(each.entry, t.context) for t in self.targets) for each in placement.inner
        ]
        if is_start and len(set(found)) > 1:  # Of the lists that start so, ours are equally long.
            placement = bound(mode(found))
        assert isinstance(placement.entry, Records)
        fields = tuple(
            replace(f, many=False) for f in placement.entry.fields if isinstance(f, Field)
        )
        entry = replace(placement.entry, nodes=tuple(sorted(nodes_of(fields))), fields=fields)
        entry = entry if entry.nodes else replace(entry, across=False, absent=True)
        return self._scored(entry, placement.inner)


def _without_stray_sources(
    entry: Records, typed: Sequence[Context], others: Sequence[Context]
) -> Records:
    """Drop each source that no example needs, and whose records have no other field's value.

    An event among comments has an author as they have, but is no comment.
    """

    def is_stray(field: Field, source: Source) -> bool:
        rest = tuple(each for each in entry.fields if each is not field)
        own = (each for each in (*typed, *others) if each.texts(source))
        return bool(rest) and not any(
            each in typed or list(leaves_of(each.reading.record(rest, each.scopes))) for each in own
        )

    fields = tuple(
        replace(each, sources=tuple(s for s in each.sources if not is_stray(each, s)))
        if isinstance(each, Field) and each.sources[1:]
        else each
        for each in entry.fields
    )
    return replace(entry, fields=fields)


def is_by_column(sample: Sample, entry: Entry) -> bool:
    """Whether each field of the records has a stretch of the page to itself."""
    fields = entry.fields if isinstance(entry, Records) else ()
    stretches = sorted(sorted(map(sample.nesting.rank.__getitem__, nodes_of((f,)))) for f in fields)
    return all(a[-1] < b[0] for a, b in pairwise(filter(None, stretches)))


def _missed(target: Target, entry: Records) -> list[Expected]:
    """Return the expected records of which *entry* gives less than half the values."""
    found = counts_of(target.expected, target.context.read(entry))
    return [record for number, record in enumerate(target.expected) if number not in found]


def _length(column: Entry, context: Context) -> int:
    assert isinstance(column, Field)
    return sum(1 for _ in context.reading.values(column, context.scopes))
