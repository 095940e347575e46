"""Tests that keep the adverts, headers and other strangers out of a list."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from scrapy_prefixwrap.schema.model import Guard, Source
from scrapy_prefixwrap.schema.sequences import spread
from scrapy_prefixwrap.teach.sample import Sample, Spot

MAX_GUARDS = 4
SEEDS = 6
"""Unwanted records that propose guards."""


def guards_for(
    sample: Sample,
    read: frozenset[int],
    wanted: Sequence[Spot],
    unwanted: Sequence[Spot],
    rejected: Sequence[Spot],
    others: Sequence[Spot],
) -> tuple[Guard, ...]:
    """Guards that pass every *wanted* record and stop the *unwanted* and the *rejected*.

    *read* are the slots of the taught fields. Of guards that do as well, the one that stops the
    fewest *others* is taken.
    """
    guards: list[Guard] = []
    left = [*rejected, *unwanted]
    while left and len(guards) < MAX_GUARDS:
        proposed = (g for spot in spread(left, SEEDS) for g in _proposed(sample, spot, wanted[0]))
        ranks = {}
        for guard in dict.fromkeys(proposed):
            stopped = [spot for spot in left if not _passes(guard, spot)]
            if not stopped or not all(_passes(guard, spot) for spot in wanted):
                continue
            elsewhere = sum(not _passes(guard, spot) for spot in others)
            # One record that was not typed may have been forgotten: it takes a pattern.
            is_pattern = len(stopped) > 1 or (guard.node in read and not guard.text)
            if is_pattern or any(spot in rejected for spot in stopped):
                general = elsewhere > 0
                ranks[guard] = len(stopped), general, not guard.text, -elsewhere, guard.node in read
        if not ranks:
            break
        guards.append(max(ranks, key=ranks.__getitem__))
        left = [spot for spot in left if _passes(guards[-1], spot)]
    return tuple(guards)


def _passes(guard: Guard, spot: Spot) -> bool:
    return spot.sheet.reading.passes(guard, spot.scopes)


def _proposed(sample: Sample, stranger: Spot, model: Spot) -> Iterator[Guard]:
    layout = sample.layout
    for node in sample.slots:
        if stranger.anchor in layout.around[node] or (
            node in layout.around[stranger.anchor] and layout.lists[node]
        ):
            for spot, wanted in ((stranger, False), (model, True)):
                yield Guard(node, wanted=wanted)
                for classes in spot.texts(Source(node, "class"))[:1]:
                    yield from (Guard(node, style=s, wanted=wanted) for s in classes.split())
            if node not in sample.children:
                yield from (Guard(node, t, wanted=False) for t in stranger.texts(Source(node))[:1])
