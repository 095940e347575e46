"""Find the nodes of the grammar that give the expected records, and pair the records up."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from scrapy_prefixwrap.bind.examples.expected import Expected, Target, spelled_in
from scrapy_prefixwrap.bind.pairing import paired
from scrapy_prefixwrap.bind.wanted import Wanted
from scrapy_prefixwrap.columns.matched import Cell, Context, ValueCell
from scrapy_prefixwrap.columns.sample import Sample
from scrapy_prefixwrap.columns.sequences import spread
from scrapy_prefixwrap.columns.values import Value
from scrapy_prefixwrap.wrapper.nesting import PAGE

MAX_SEEDS = 4
"""Wanted records that propose anchors."""
MAX_OCCURRENCES = 12
"""Places of a record's rarest value that propose anchors."""
MAX_INNER_VALUES = 4
"""Values of an inner list that stand for it."""
WORTH_AS_PART, WORTH_NEARBY = 0.9, 0.7
"""What a value counts as a part of a text, and outside the record but in reach of it."""
MIN_SHARE_OF_VALUES = 0.45
"""A record that has less than this share of the wanted values is another one."""
RECORDS_TRIED, MAX_PROMISING = 8, 10
"""Records of a page that every anchor is tried on, and the best anchors that are tried on all."""
MIN_SHARE_OF_BEST = 0.7
"""An anchor with less than this share of the best weight on a few pages is not tried on all."""


class Anchor(NamedTuple):
    node: int
    headed: bool = False


class Pairing(NamedTuple):
    anchor: Anchor
    weight: float
    pairs: list[tuple[Context, Expected]]
    records: list[list[Context]]
    """For each target, all the records of the anchor, wanted or not."""


def pairings(sample: Sample, wanted: Wanted, targets: Sequence[Target]) -> list[Pairing]:
    """Return the anchors that give some of the wanted records, the best first."""
    if not targets:
        return []
    seeds = spread(
        [(target.context, record) for target in targets for record in target.expected], MAX_SEEDS
    )
    # An inner list must be inside its record. Any other would give each record all of its entries.
    own = sample.nesting.lists[targets[0].context.anchor]
    found = dict.fromkeys(a for seed in seeds for a in _anchors(sample, wanted, *seed))
    anchors = [each for each in found if sample.nesting.lists[each.node][: len(own)] == own]
    nesting = sample.nesting

    def rank(pairing: Pairing) -> tuple[float, bool, bool, int]:
        node, headed = pairing.anchor
        # What holds a whole list has, by chance, values that its record has only as parts.
        weight = pairing.weight * (1 if nesting.lists[node] else WORTH_AS_PART)
        return round(weight, 3), not headed, nesting.is_list(node), len(nesting.around[node])

    def ranked(anchors: Iterable[Anchor], targets: Sequence[Target]) -> list[Pairing]:
        tried = (_pair(sample, wanted, anchor, targets) for anchor in anchors)
        return sorted((pairing for pairing in tried if pairing.pairs), key=rank, reverse=True)

    few = spread([target for target in targets if target.expected], MAX_SEEDS)
    tried = ranked(anchors, [t._replace(expected=spread(t.expected, RECORDS_TRIED)) for t in few])
    promising = defaultdict(list)  # in the grammar, and in each search
    for each in tried:
        if each.weight >= MIN_SHARE_OF_BEST * tried[0].weight:
            promising[sample.search_of(each.anchor.node)].append(each.anchor)
    return ranked((a for each in promising.values() for a in each[:MAX_PROMISING]), targets)


def _clues(record: Expected) -> dict[str, list[Value]]:
    """Return the first few values of each field of a wanted record, if a page can spell them."""
    found = {
        name: list(islice(spelled_in(each), MAX_INNER_VALUES)) for name, each in record.items()
    }
    return {name: values for name, values in found.items() if values}


def _cells(sample: Sample, context: Context, value: Value) -> list[ValueCell]:
    """Return where a value stands, without the elements that only enclose those places."""
    found = context.matched.occurrences(value)
    inner = (x for x in found if x.whole or x.cell.attribute or x.cell.node not in sample.children)
    return list(inner) or found


def _shortest(sample: Sample, found: list[ValueCell]) -> list[Cell]:
    """Return the shortest of the cells in the grammar, and those in each search."""
    groups = defaultdict(list)
    for cell, _ in sorted(found, key=lambda each: len(each.cell.text)):
        groups[sample.search_of(cell.node)].append(cell)
    return [cell for cells in groups.values() for cell in cells[:MAX_OCCURRENCES]]


def _anchors(
    sample: Sample, wanted: Wanted, context: Context, record: Expected
) -> Iterator[Anchor]:
    nesting, firsts = sample.nesting, {name: each[0] for name, each in _clues(record).items()}
    values = [value for name, value in firsts.items() if not wanted.fields[name].many]
    single = [x for value in values or firsts.values() if (x := _cells(sample, context, value))]
    for occurrences in sorted(single, key=len)[:2]:
        for cell in _shortest(sample, occurrences):
            yield from (
                Anchor(n) for n in nesting.around[cell.node] if n not in context.scopes and n
            )
    for occurrences in single:
        for cell in _shortest(sample, occurrences):
            if any(repeat not in context.scopes for repeat in nesting.lists[cell.node][-1:]):
                yield Anchor(cell.node, headed=True)


def _pair(sample: Sample, wanted: Wanted, anchor: Anchor, targets: Sequence[Target]) -> Pairing:
    """Give each wanted record the record of the page that has most of its values."""
    weight, pairs, records = 0.0, [], []
    for context, expected, *_ in targets:
        page = _PageRecords(sample, context, anchor)
        records.append(page.records)
        shares = {
            (at, number): share
            for number, record in enumerate(expected)
            for at, share in page.shares(wanted, record)
            if share >= MIN_SHARE_OF_VALUES
        }
        found = sorted(paired(shares).items())
        weight += sum(shares[pair] for pair in found)
        pairs += [(page.records[at], expected[number]) for at, number in found]
    return Pairing(anchor, weight, pairs, records)


class _PageRecords:
    """The records that an anchor gives on one page, and the values that stand in each."""

    def __init__(self, sample: Sample, context: Context, anchor: Anchor) -> None:
        self._sample, self._context, self.records = sample, context, context.records(*anchor)
        *outer, own = PAGE, *sample.nesting.lists[anchor.node]
        self._depth, self._holder = len(outer), own if anchor.headed else anchor.node
        self._owners = {
            id(row): number
            for number, each in enumerate(self.records)
            for row in (each.scopes[outer[-1]][own] if anchor.headed else [each.scopes[own]])
        }
        """The number of the record that each scope belongs to, by the scope's identity."""
        self._places: dict[object, tuple[dict[int, float], set[int]]] = {}

    def shares(self, wanted: Wanted, record: Expected) -> Iterator[tuple[int, float]]:
        """Yield the records that hold a rare value of a wanted record, each with its share."""
        clues = _clues(record)
        places = [
            (*self._find(value, wanted.fields[name].many), len(values), wanted.fields[name].many)
            for name, values in clues.items()
            for value in values
        ]
        own = [inside for inside, _, _, many in places if not many] or [x[0] for x in places]
        for number in set().union(*sorted(filter(None, own), key=len)[: len(own) // 2 + 1]):
            reach = set(map(id, self.records[number].scopes.values()))
            worths = (
                inside.get(number, 0 if reach.isdisjoint(near) else WORTH_NEARBY) / count
                for inside, near, count, _ in places
            )
            yield number, sum(worths) / len(clues)

    def _find(self, value: Value, many: bool) -> tuple[dict[int, float], set[int]]:
        """Return a value's worth in each record that holds it, and its scopes outside them."""
        if (value.typed, many) not in self._places:
            inside, near = self._places[value.typed, many] = {}, set()
            for cell, whole in _cells(self._sample, self._context, value):
                row = cell.rows[self._depth : self._depth + 1]
                if (
                    self._holder in self._sample.nesting.around[cell.node]
                    and row[0] in self._owners
                ):
                    number = self._owners[row[0]]
                    inside[number] = max(inside.get(number, 0), 1 if whole else WORTH_AS_PART)
                elif many or cell.node not in self._sample.children or cell.attribute or whole:
                    near.update(row if many else cell.rows[-1:])
        return self._places[value.typed, many]
