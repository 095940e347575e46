"""Make a field of the sources that were chosen, with the texts that are no value of it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import takewhile
from statistics import fmean

from scrapy_prefixwrap.bind.examples.cuts import trimming
from scrapy_prefixwrap.bind.examples.features import merit
from scrapy_prefixwrap.bind.examples.fields import joined
from scrapy_prefixwrap.bind.examples.known import (
    KnownValues,
    is_figure,
    is_nothing,
)
from scrapy_prefixwrap.bind.examples.lookalikes import ExampleResult, of_neighbours, with_peers
from scrapy_prefixwrap.bind.wanted import Wanted
from scrapy_prefixwrap.columns.column import Sources
from scrapy_prefixwrap.columns.matched import Context
from scrapy_prefixwrap.columns.sequences import shared_start
from scrapy_prefixwrap.columns.values import Value
from scrapy_prefixwrap.text import (
    MAX_LABEL,
    Kind,
    amounts,
    is_separator,
    kind_of,
    label_of,
    split_label,
    typed_key,
)
from scrapy_prefixwrap.ufre.grammar import Text
from scrapy_prefixwrap.wrapper.fields import Field, Source, samples_of, sources_in
from scrapy_prefixwrap.wrapper.values import IMAGES

MIN_LISTS = 3
"""Fewer different lists may start with the same value by chance."""
MIN_MERIT = 0.5
"""How like the examples' values a source's must be for it to be added without an example."""


def finish(known: KnownValues, sources: Sources, best: Callable[[KnownValues], Sources]) -> Field:
    """Return the field that reads *sources*, in the layouts that no example shows too.

    *best* gives the likeliest sources of another field.
    """
    sources = tuple(_trimmed(known, each) for each in _with_other_layouts(known, sources))
    sources = _held_in_place(known, sources)
    counts = Counter(
        text for context in known.contexts for text in set(known.read(sources, context))
    )
    unless = _non_values(known, sources, counts)
    unless |= _labels(known, sources, counts, best)
    for source in () if known.wanted.many else sources:
        unless |= of_neighbours(known.sample, source, known.contexts) - counts.keys()
    field = Field(known.wanted.name, sources, known.wanted.many, unless=tuple(sorted(unless)))
    texts = [text for text in counts if text not in unless]
    return described(field, known.wanted, known.expected, texts, known.sample.language)


def _labels(
    known: KnownValues,
    sources: Sources,
    texts: Iterable[str],
    best: Callable[[KnownValues], Sources],
) -> set[str]:
    """Return the labels among *texts*, and those that may follow a label without a value."""
    context = known.targets[0].context
    found = {text for text in texts if known.is_label(text, context)}
    if any(source.label for source in sources):
        others = {each.label for other in known.siblings for each in best(other)} - {""}
        pages = {each.context.matched for each in known.targets}
        short = {cell.text for page in pages for cell in page.cells if len(cell.text) <= MAX_LABEL}
        found.update(t for t in short if label_of(t) in others and not split_label(t)[2])
    return {text for text in found if not known.is_expected(text)}


def _non_values(known: KnownValues, sources: Sources, counts: Counter[str]) -> set[str]:
    """Return the texts, among those in *counts*, that the examples show to be no value."""
    unless = {*known.known_fillers, *known.fillers(sources), *known.uncut(sources)}
    for target in known.targets:
        for text in known.unmatched(sources, target)[1]:
            recurs = counts[text] > 1 and not is_figure(text)
            is_filler = not target.expected and (recurs or known.likeness.rules_out(text))
            is_filler |= any(value.is_read_as(text) for value in target.rejected)
            if is_filler and not known.is_expected(text):
                unless.add(text)
    if all(any(map(str.isdigit, value.text)) for value in known.expected):
        unless.update(filter(is_nothing, counts))
    if known.wanted.many:
        unless |= _skipped_constants(known, sources)
    if keys := set(map(typed_key, unless)):  # In any spelling, and so is a dash in its place.
        unless |= {text for text in counts if typed_key(text) in keys or is_separator(text)}
    return unless


def _skipped_constants(known: KnownValues, sources: Sources) -> set[str]:
    """Return what every list starts with and no example has, as "Home" in a breadcrumb."""
    lists = {tuple(texts) for context in known.contexts if (texts := known.read(sources, context))}
    start = min(lists)[: shared_start(list(lists))] if len(lists) >= MIN_LISTS else ()
    return set(takewhile(lambda text: not known.is_expected(text), start))


def _held_in_place(known: KnownValues, sources: Sources) -> Sources:
    """Make a source that goes by position read nothing where its neighbours have changed."""
    if known.wanted.many:
        return sources
    results = []
    for target in known.targets:
        missing, extra = known.unmatched(sources, target)
        is_right = not (missing or set(extra) - known.fillers(sources).keys())
        results.append(ExampleResult(target.context, target.expected, is_right))
    moves = any(s.among for s in sources_in((known.wanted.old,) if known.wanted.old else ()))
    held = tuple(with_peers(known.sample, s, results, known.others, moves) for s in sources)
    is_harmless = known.gain(held, known.targets) >= known.gain(sources, known.targets)
    return held if is_harmless else sources


def _trimmed(known: KnownValues, source: Source) -> Source:
    if source.cut or source.attribute or not isinstance(known.sample.slots[source.node], Text):
        return source
    texts = [text for context in known.others for text in known.of(source, context)]
    return replace(source, cut=trimming(texts, known.expected))


def _with_other_layouts(known: KnownValues, sources: Sources) -> Sources:
    """Add the slots that other layouts have for the same column, if they fill some gap."""
    if all(known.read(sources, context) for context in known.others):
        return sources
    others = (
        replace(source, node=node, attribute=name)
        for source in sources
        for node in (() if source.span else known.sample.alternatives(source))
        for name in (IMAGES if source.attribute in IMAGES else (source.attribute,))
    )
    for source in list(others):
        for more in joined(known, sources, (source,))[:1]:
            changed = [c for c in known.others if known.read(more, c) != known.read(sources, c)]
            if changed and _is_sound(known, sources, more, changed):
                sources = more
    return sources


def _is_sound(
    known: KnownValues, sources: Sources, more: Sources, contexts: Sequence[Context]
) -> bool:
    """Whether *more* does no harm to the examples, and gives likely values in *contexts*."""
    is_likely = fmean(merit(known, more, context) for context in contexts) > MIN_MERIT
    texts = (text for context in contexts for text in known.read(more, context))
    is_likely = is_likely and not all(map(known.likeness.rules_out, texts))
    return is_likely and known.gain(more, known.targets) >= known.gain(sources, known.targets)


def described(
    field: Field, wanted: Wanted, expected: Sequence[Value], texts: Sequence[str], language: str
) -> Field:
    """Return *field* with samples of its *texts* and, if it was taught as numbers, their kind."""
    field = replace(field, samples=samples_of(texts))
    if not wanted.numeric:
        return replace(field, kind=kind_of(texts, language))
    typed = {value.typed for value in expected}
    fractions = any(isinstance(number, float) for number in typed)
    around = "".join(word for each in field.sources if each.cut for word in each.cut.literals)
    currency = next((sign for sign in sorted(amounts.POINT_CURRENCIES) if sign in around), "")

    def support(mark: str) -> tuple[int, int, int, bool]:
        """Whole numbers in the examples, or a dollar sign, make "1,250" more than a thousand."""
        numbers = [Kind("number", (mark,)).read(text) for text in texts]
        whole = 0 if fractions else sum(isinstance(number, int) for number in numbers)
        right, read = len(typed.intersection(numbers)), sum(n is not None for n in numbers)
        return right, read, whole, mark in amounts.likely_marks(texts, currency)

    best = max(map(support, amounts.MARKS))
    marks = tuple(mark for mark in amounts.MARKS if support(mark) == best)
    return replace(field, numeric=True, kind=Kind("number", marks, fractions=fractions))
