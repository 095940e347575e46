"""Which node of the grammar gives the wanted records, and which of its records is which."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from scrapy_prefixwrap.schema.reading import PAGE
from scrapy_prefixwrap.schema.sequences import spread
from scrapy_prefixwrap.teach.sample import Hit, Sample, Spot
from scrapy_prefixwrap.teach.shape import Shape, Wanted, values_in
from scrapy_prefixwrap.teach.witness import Case

SEEDS = 4
"""Wanted records that propose anchors."""
MAX_HITS = 12
"""Places of a record's rarest value that propose anchors."""
NESTED = 4
"""Values of an inner list that stand for it."""
PART, NEAR = 0.9, 0.7
"""What a value counts as a part of a text, and outside the record but in reach of it."""
ENOUGH = 0.45
"""A record that has less than this share of the wanted values is another one."""
PROMISING = 0.7
"""An anchor with less than this share of the best weight on a few pages is not tried on all."""

Clues = dict[str, list[list[Hit]]]


class Anchor(NamedTuple):
    node: int
    headed: bool = False


class Pairing(NamedTuple):
    anchor: Anchor
    weight: float
    pairs: list[tuple[Spot, Wanted]]
    records: list[list[Spot]]
    """For each case all the records of the anchor, wanted or not."""


def pairings(sample: Sample, shape: Shape, cases: Sequence[Case]) -> list[Pairing]:
    """The anchors that give some of the wanted records, the best first."""
    seeds = spread([(case.spot, record) for case in cases for record in case.wanted], SEEDS)
    anchors = dict.fromkeys(a for seed in seeds for a in _anchors(sample, shape, *seed))
    clues = {id(r): _clues(sample, case.spot, r) for case in cases for r in case.wanted}
    few = spread([case for case in cases if case.wanted], SEEDS)
    found = [_pair(sample, shape, anchor, few, clues) for anchor in anchors]
    if len(few) < len(cases):
        best = max((pairing.weight for pairing in found), default=0)
        anchors = dict.fromkeys(p.anchor for p in found if p.weight >= PROMISING * best)
        found = [_pair(sample, shape, anchor, cases, clues) for anchor in anchors]
    layout = sample.layout

    def rank(pairing: Pairing) -> tuple[float, bool, bool, int]:
        node, headed = pairing.anchor
        # What holds a whole list has, by chance, values that its record has only as parts.
        weight = pairing.weight * (1 if layout.lists[node] else PART)
        return round(weight, 3), not headed, layout.is_list(node), len(layout.around[node])

    return sorted((pairing for pairing in found if pairing.pairs), key=rank, reverse=True)


def _clues(sample: Sample, spot: Spot, record: Wanted) -> Clues:
    """For each field of a wanted record, where its first few values stand."""

    def innermost(hits: list[Hit]) -> list[Hit]:
        inner = [
            h for h in hits if h.whole or h.cell.attribute or h.cell.node not in sample.children
        ]
        return inner or hits

    return {
        name: [innermost(spot.sheet.hits(value)) for value in islice(values_in(members), NESTED)]
        for name, members in record.items()
        if members
    }


def _anchors(sample: Sample, shape: Shape, spot: Spot, record: Wanted) -> Iterator[Anchor]:
    layout, clues = sample.layout, _clues(sample, spot, record)
    single = [hits[0] for name, hits in clues.items() if not shape.fields[name].many]
    single = list(filter(None, single or [hits[0] for hits in clues.values() if hits]))
    for hits in sorted(single, key=len)[:2]:
        for cell, _ in sorted(hits, key=lambda hit: len(hit.cell.text))[:MAX_HITS]:
            yield from (Anchor(n) for n in layout.around[cell.node] if n not in spot.scopes and n)
    for hits in single:
        for cell, _ in sorted(hits, key=lambda hit: len(hit.cell.text))[:MAX_HITS]:
            if any(repeat not in spot.scopes for repeat in layout.lists[cell.node][-1:]):
                yield Anchor(cell.node, headed=True)


def _pair(
    sample: Sample, shape: Shape, anchor: Anchor, cases: Sequence[Case], clues: dict[int, Clues]
) -> Pairing:
    """Give each wanted record the record of the page that has most of its values."""
    weight, pairs, records = 0.0, [], []
    for spot, wanted, *_ in cases:
        spots = spot.records(*anchor)
        records.append(spots)
        owners = _owners(sample, anchor, spots)
        shares = [
            (-share, abs(w - s), w, s)
            for w, record in enumerate(wanted)
            for s, share in _shares(sample, shape, anchor, clues[id(record)], spots, owners)
            if share >= ENOUGH
        ]
        paired: dict[int, int] = {}
        taken: set[int] = set()
        for share, _, w, s in sorted(shares):
            if s not in paired and w not in taken:
                paired[s], weight = w, weight - share
                taken.add(w)
        pairs += [(spots[s], wanted[w]) for s, w in sorted(paired.items())]
    return Pairing(anchor, weight, pairs, records)


def _owners(sample: Sample, anchor: Anchor, spots: list[Spot]) -> dict[int, int]:
    """The number of the record that each scope belongs to, by the scope's identity."""
    lists = (PAGE, *sample.layout.lists[anchor.node])
    if anchor.headed:
        return {id(row): n for n, s in enumerate(spots) for row in s.scopes[lists[-2]][lists[-1]]}
    return {id(spot.scopes[lists[-1]]): number for number, spot in enumerate(spots)}


def _shares(
    sample: Sample,
    shape: Shape,
    anchor: Anchor,
    clues: Clues,
    spots: list[Spot],
    owners: dict[int, int],
) -> Iterator[tuple[int, float]]:
    """The records that hold some of a wanted record's values, each with the share that it has."""
    layout = sample.layout
    depth = len(layout.lists[anchor.node])
    holder = layout.lists[anchor.node][-1] if anchor.headed else anchor.node
    own: dict[int, dict[tuple[str, int], float]] = defaultdict(dict)
    rows: dict[tuple[str, int], set[int]] = defaultdict(set)
    for name, values in clues.items():
        for n, hits in enumerate(values):
            for cell, whole in hits:
                if holder in layout.around[cell.node] and cell.rows[depth] in owners:
                    found = own[owners[cell.rows[depth]]]
                    found[name, n] = max(found.get((name, n), 0), 1 if whole else PART)
                elif shape.fields[name].many:
                    rows[name, n].update(cell.rows[depth : depth + 1])
                elif cell.node not in sample.children or cell.attribute or whole:
                    rows[name, n].add(cell.rows[-1])
    single = {name for name in clues if not shape.fields[name].many} or set(clues)
    for number, found in own.items():
        if any(name in single for name, _ in found):
            reach = set(map(id, spots[number].scopes.values()))
            total = sum(
                found.get((name, n), NEAR * bool(reach & rows[name, n])) / len(values)
                for name, values in clues.items()
                for n in range(len(values))
            )
            yield number, total / len(clues)
