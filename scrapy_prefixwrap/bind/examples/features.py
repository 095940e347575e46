"""The features of a column that gives the examples: how likely it is to hold on other pages."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from math import log
from statistics import fmean

from scrapy_prefixwrap.bind.examples.expected import Target
from scrapy_prefixwrap.bind.examples.known import (
    RECORDS_TRIED,
    UNLISTED_COST,
    KnownValues,
)
from scrapy_prefixwrap.bind.weights import EXAMPLES, Feature
from scrapy_prefixwrap.columns.column import Sources
from scrapy_prefixwrap.columns.matched import Context
from scrapy_prefixwrap.columns.sequences import spread
from scrapy_prefixwrap.wrapper.fields import Source

MIN_SURER = 0.2
"""Points by which a rule must be surer than another to have the value that both give."""


def example_features(
    known: KnownValues, sources: Sources, targets: Sequence[Target], others: Sequence[Context]
) -> Iterator[Feature]:
    """Judge *sources* on some of the *targets* and of the *others*, or on all."""
    # A list is as good as its sources are on average, and a single value as its weakest.
    judged = sources if known.wanted.many else [min(sources, key=known.places.points)]
    for source in judged:
        yield from ((name, strength / len(judged)) for name, strength in known.places.of(source))
    count = sum(len(target.expected) for target in targets) or 1
    yield (
        "examples",
        known.gain(sources, targets) * max(1 / count, UNLISTED_COST / EXAMPLES["examples"]),
    )
    given = [known.read(sources, target.context) for target in targets]
    for target, texts in zip(targets, given, strict=True):
        typed = {"".join(str(value.typed).split()) for value in target.expected}
        yield "spelled", len(typed & {"".join(text.split()) for text in texts}) / count
    if not known.wanted.many:
        yield "further place", len(sources) - 1
    elif not targets[0].is_start:  # The first few values of a row stand for all of its slots.
        yield "further place", log(len(sources))
    if fillers := known.fillers(sources):
        yield "filler like a value" if any(fillers.values()) else "filler", 1
    if others:
        yield "likely values", fmean(merit(known, sources, context) for context in others)
        read = [*(known.read(sources, context) for context in others), *given]
        counts = Counter(tuple(texts) for texts in read if texts)
        # A text that an example lacks is a badge, which is the same wherever it is.
        if len(counts) == 1 and counts.total() > len(targets) and all(given):
            is_link = "a" in map(known.sample.tag, known.sample.trail(sources[0].node)[:2])
            yield "constant", 1
            yield "constant link", is_link or known.places.column(sources[0]).is_hidden


def merit(known: KnownValues, sources: Sources, context: Context) -> float:
    """Say how right the value looks on a page or record without an example, from -1 to 1."""
    texts = known.read(sources, context)
    if not texts:  # A slot that is there, and empty, says that the page has no value.
        slot = context.reading.texts(Source(sources[0].node), context.scopes)
        return float("" in slot and not sources[0].attribute)
    if texts[0] in known.fillers(sources):
        return 1.0
    source = next(each for each in sources if known.of(each, context))
    if known.is_foreign(source, context) or _is_taken(known, source, texts[0], context):
        return -1.0
    likeness = fmean(map(known.likeness.of, spread(texts, RECORDS_TRIED)))
    return known.places.trust(source) * likeness


def _is_taken(known: KnownValues, source: Source, text: str, context: Context) -> bool:
    """Whether the text is a label here, or the value that a surer rule gives another field."""
    if known.wanted.many:
        return False
    return known.is_label(text, context) or any(
        other.read((own,), context) == [text]
        for other in known.siblings
        if (own := other.plainest)
        and other.places.points(own) > known.places.points(source) + MIN_SURER
    )
