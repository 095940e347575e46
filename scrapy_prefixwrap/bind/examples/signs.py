"""Find the signs that tell records or pages apart: a slot that is there, a text or a class.

A guard keeps adverts and headers out of a list by such a sign. A flag is true or false by one.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from scrapy_prefixwrap.bind.assignment import Placement
from scrapy_prefixwrap.bind.examples.known import KnownValues
from scrapy_prefixwrap.columns.matched import Context
from scrapy_prefixwrap.columns.sample import Sample
from scrapy_prefixwrap.columns.sequences import spread
from scrapy_prefixwrap.text import MAX_LABEL, terms
from scrapy_prefixwrap.wrapper.fields import Field, Flag, Guard, Source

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
    signs = _signs(sample, expected[0], True) if left else ()
    needed = [guard for guard in signs if not guard.text]
    while left and len(guards) < MAX_GUARDS:
        proposed = [g for each in spread(left, MAX_SEEDS) for g in _signs(sample, each, False)]
        ranks = {}
        for guard in dict.fromkeys(proposed + needed):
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


def _signs(sample: Sample, context: Context, wanted: bool) -> Iterator[Guard]:
    """Yield a test for each slot, text and class that a page or a record has."""
    nesting, anchor = sample.nesting, context.anchor
    for node in sample.slots:
        is_own = anchor in nesting.around[node] and (anchor or not sample.search_of(node))
        if is_own or nesting.lists[node] == nesting.lists[anchor][: len(nesting.lists[node])] != ():
            yield Guard(node, wanted=wanted)
            for classes in context.texts(Source(node, "class"))[:1]:
                yield from (Guard(node, style=each, wanted=wanted) for each in classes.split())
            for text in () if sample.is_composite(node) else context.texts(Source(node))[:1]:
                yield Guard(node, text, wanted=wanted)


def flags_for(known: KnownValues) -> Iterator[Placement]:
    """Yield each sign that just the true examples have, or just the false ones."""
    sample, name = known.sample, known.wanted.name
    answers = {each.context: value.typed for each in known.targets for value in each.expected[:1]}
    for answer, context in {answer: c for c, answer in answers.items()}.items():
        for sign in _signs(sample, context, bool(answer)):
            if len(sign.text) > MAX_LABEL or any(_passes(sign, c) != a for c, a in answers.items()):
                continue
            source = Source(sign.node, "class" if sign.style else "")
            flag = Flag(sign.text or sign.style, sign.wanted)
            texts = {t for c in known.contexts for t in c.reading.texts(source, c.scopes)}
            reasons = [
                ("named sign", bool(terms(name) & (terms(flag.text) | sample.words(sign.node)))),
                # A sign that no other page has may be data.
                ("recurring sign", len({_passes(sign, each) for each in known.others}) > 1),
                ("badge", len(texts - {None}) == 1),
                ("sign in words", bool(sign.text)),
                ("sign of true", flag.found),
            ]
            placement = Placement(known.wanted, Field(name, (source,), flag=flag), 0)
            yield placement.with_reasons(*reasons)
