"""Find tests that keep adverts, headers and other unwanted records out of a list."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from scrapy_prefixwrap.columns.matched import Context
from scrapy_prefixwrap.columns.sample import Sample
from scrapy_prefixwrap.columns.sequences import spread
from scrapy_prefixwrap.wrapper.fields import Guard, Source

MAX_GUARDS = 4
"""A list that needs more has been paired with the wrong records."""
MAX_SEEDS = 6
"""Unwanted records that propose guards."""


def guards_for(
    sample: Sample,
    read: frozenset[int],
    expected: Sequence[Context],
    unwanted: Sequence[Context],
    rejected: Sequence[Context],
    others: Sequence[Context],
) -> tuple[Guard, ...]:
    """Return guards that pass every *expected* record and stop the *unwanted* and the *rejected*.

    *read* are the slots of the taught fields. Of guards that do as well, the one that stops the
    fewest *others* is taken.
    """
    guards: list[Guard] = []
    left = [*rejected, *unwanted]
    while left and len(guards) < MAX_GUARDS:
        proposed = (
            g
            for context in spread(left, MAX_SEEDS)
            for g in _proposed(sample, context, expected[0])
        )
        ranks = {}
        for guard in dict.fromkeys(proposed):
            stopped = [context for context in left if not _passes(guard, context)]
            if not stopped or not all(_passes(guard, context) for context in expected):
                continue
            elsewhere = sum(not _passes(guard, context) for context in others)
            # One record that was not typed may have been forgotten: it takes a pattern.
            is_pattern = len(stopped) > 1 or (guard.node in read and not guard.text)
            if is_pattern or any(context in rejected for context in stopped):
                general = elsewhere > 0
                ranks[guard] = len(stopped), general, not guard.text, -elsewhere, guard.node in read
        if not ranks:
            break
        guards.append(max(ranks, key=ranks.__getitem__))
        left = [context for context in left if _passes(guards[-1], context)]
    return tuple(guards)


def _passes(guard: Guard, context: Context) -> bool:
    return context.reading.passes(guard, context.scopes)


def _proposed(sample: Sample, unwanted: Context, model: Context) -> Iterator[Guard]:
    nesting = sample.nesting
    for node in sample.slots:
        if unwanted.anchor in nesting.around[node] or (
            node in nesting.around[unwanted.anchor] and nesting.lists[node]
        ):
            for context, expected in ((unwanted, False), (model, True)):
                yield Guard(node, wanted=expected)
                for classes in context.texts(Source(node, "class"))[:1]:
                    yield from (Guard(node, style=s, wanted=expected) for s in classes.split())
            if node not in sample.children:
                yield from (Guard(node, t, wanted=False) for t in unwanted.texts(Source(node))[:1])
