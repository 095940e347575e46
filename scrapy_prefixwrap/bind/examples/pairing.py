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

Clues = dict[str, list[list[ValueCell]]]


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
    clues = {id(r): _clues(sample, t.context, r) for t in targets for r in t.expected}
    nesting = sample.nesting

    def rank(pairing: Pairing) -> tuple[float, bool, bool, int]:
        node, headed = pairing.anchor
        # What holds a whole list has, by chance, values that its record has only as parts.
        weight = pairing.weight * (1 if nesting.lists[node] else WORTH_AS_PART)
        return round(weight, 3), not headed, nesting.is_list(node), len(nesting.around[node])

    def ranked(anchors: Iterable[Anchor], targets: Sequence[Target]) -> list[Pairing]:
        tried = (_pair(sample, wanted, anchor, targets, clues) for anchor in anchors)
        return sorted((pairing for pairing in tried if pairing.pairs), key=rank, reverse=True)

    few = spread([target for target in targets if target.expected], MAX_SEEDS)
    tried = ranked(anchors, [t._replace(expected=spread(t.expected, RECORDS_TRIED)) for t in few])
    promising = defaultdict(list)  # in the grammar, and in each search
    for each in tried:
        if each.weight >= MIN_SHARE_OF_BEST * tried[0].weight:
            promising[sample.search_of(each.anchor.node)].append(each.anchor)
    return ranked((a for each in promising.values() for a in each[:MAX_PROMISING]), targets)


def _clues(sample: Sample, context: Context, record: Expected) -> Clues:
    """Return, for each field of a wanted record, where its first few values stand."""

    def innermost(occurrences: list[ValueCell]) -> list[ValueCell]:
        inner = [
            h
            for h in occurrences
            if h.whole or h.cell.attribute or h.cell.node not in sample.children
        ]
        return inner or occurrences

    return {
        name: [
            innermost(context.matched.occurrences(value))
            for value in islice(spelled_in(members), MAX_INNER_VALUES)
        ]
        for name, members in record.items()
        if any(spelled_in(members))
    }


def _shortest(sample: Sample, found: list[ValueCell]) -> list[Cell]:
    """Return the shortest of the cells in the grammar, and those in each search."""
    groups = defaultdict(list)
    for cell, _ in sorted(found, key=lambda each: len(each.cell.text)):
        groups[sample.search_of(cell.node)].append(cell)
    return [cell for cells in groups.values() for cell in cells[:MAX_OCCURRENCES]]


def _anchors(
    sample: Sample, wanted: Wanted, context: Context, record: Expected
) -> Iterator[Anchor]:
    nesting, clues = sample.nesting, _clues(sample, context, record)
    single = [occurrences[0] for name, occurrences in clues.items() if not wanted.fields[name].many]
    single = list(
        filter(None, single or [occurrences[0] for occurrences in clues.values() if occurrences])
    )
    for occurrences in sorted(single, key=len)[:2]:
        for cell in _shortest(sample, occurrences):
            yield from (
                Anchor(n) for n in nesting.around[cell.node] if n not in context.scopes and n
            )
    for occurrences in single:
        for cell in _shortest(sample, occurrences):
            if any(repeat not in context.scopes for repeat in nesting.lists[cell.node][-1:]):
                yield Anchor(cell.node, headed=True)


def _pair(
    sample: Sample,
    wanted: Wanted,
    anchor: Anchor,
    targets: Sequence[Target],
    clues: dict[int, Clues],
) -> Pairing:
    """Give each wanted record the record of the page that has most of its values."""
    weight, pairs, records = 0.0, [], []
    for context, expected, *_ in targets:
        contexts = context.records(*anchor)
        records.append(contexts)
        owners = _owners(sample, anchor, contexts)
        shares = {
            (at, number): share
            for number, record in enumerate(expected)
            for at, share in _shares(sample, wanted, anchor, clues[id(record)], contexts, owners)
            if share >= MIN_SHARE_OF_VALUES
        }
        found = sorted(paired(shares).items())
        weight += sum(shares[pair] for pair in found)
        pairs += [(contexts[at], expected[number]) for at, number in found]
    return Pairing(anchor, weight, pairs, records)


def _owners(sample: Sample, anchor: Anchor, contexts: list[Context]) -> dict[int, int]:
    """Return the number of the record that each scope belongs to, by the scope's identity."""
    lists = (PAGE, *sample.nesting.lists[anchor.node])
    if anchor.headed:
        return {
            id(row): n for n, s in enumerate(contexts) for row in s.scopes[lists[-2]][lists[-1]]
        }
    return {id(context.scopes[lists[-1]]): number for number, context in enumerate(contexts)}


def _shares(
    sample: Sample,
    wanted: Wanted,
    anchor: Anchor,
    clues: Clues,
    contexts: list[Context],
    owners: dict[int, int],
) -> Iterator[tuple[int, float]]:
    """The records that hold some of a wanted record's values, each with the share that it has."""
    nesting = sample.nesting
    depth = len(nesting.lists[anchor.node])
    holder = nesting.lists[anchor.node][-1] if anchor.headed else anchor.node
    own: dict[int, dict[tuple[str, int], float]] = defaultdict(dict)
    rows: dict[tuple[str, int], set[int]] = defaultdict(set)
    for name, values in clues.items():
        for n, occurrences in enumerate(values):
            for cell, whole in occurrences:
                if holder in nesting.around[cell.node] and cell.rows[depth] in owners:
                    found = own[owners[cell.rows[depth]]]
                    found[name, n] = max(found.get((name, n), 0), 1 if whole else WORTH_AS_PART)
                elif wanted.fields[name].many:
                    rows[name, n].update(cell.rows[depth : depth + 1])
                elif cell.node not in sample.children or cell.attribute or whole:
                    rows[name, n].add(cell.rows[-1])
    single = {name for name in clues if not wanted.fields[name].many} or set(clues)
    for number, found in own.items():
        if any(name in single for name, _ in found):
            reach = set(map(id, contexts[number].scopes.values()))
            total = sum(
                found.get((name, n), WORTH_NEARBY * bool(reach & rows[name, n])) / len(values)
                for name, values in clues.items()
                for n in range(len(values))
            )
            yield number, total / len(clues)
