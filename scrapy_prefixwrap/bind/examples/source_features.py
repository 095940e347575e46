"""The features of a source that need no values. They rank the hundreds that are proposed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from math import log, log2
from statistics import fmean

from scrapy_prefixwrap.bind.wanted import Wanted
from scrapy_prefixwrap.bind.weights import EXAMPLES, Feature, points
from scrapy_prefixwrap.columns.column import Column
from scrapy_prefixwrap.columns.matched import Context
from scrapy_prefixwrap.columns.sample import Sample
from scrapy_prefixwrap.text import is_separator, terms
from scrapy_prefixwrap.ufre.marks import unit_in
from scrapy_prefixwrap.wrapper.fields import Cut, Source

MAX_SHORT = 4
"""Examples with no more characters than this between them are met by chance in many places."""
BLIND_TRUST = 0.3
"""What a value is worth from a source that goes by position, and so gives something anywhere."""


class SourceFeatures:
    """Scores the sources of one field by their places, without regard to their values.

    *twins* are the names of the other fields that have the same *texts* in the examples.
    """

    def __init__(
        self,
        sample: Sample,
        wanted: Wanted,
        texts: set[str],
        twins: Sequence[str],
        contexts: Sequence[Context],
    ) -> None:
        self._sample, self._many, self._contexts = sample, wanted.many, contexts
        self._length = sum(map(len, texts))
        self._words, self._foreign = terms(wanted.name), terms(" ".join(twins))
        self._by_place = cache(lambda source: list(self._of_place(source)))
        self.points = cache(lambda source: points(self.of(source), EXAMPLES))

    def of(self, source: Source) -> list[Feature]:
        whole = replace(source, cut=None, separators=())
        return [*self._by_place(whole), *self._of_part(source, whole)]

    def column(self, source: Source) -> Column:
        """Return a source's column without its values, which are slow to read."""
        return Column((source,), {}, self._sample)

    def trust(self, source: Source) -> float:
        """Weigh the fact that the source gives a value. One that counts positions always does."""
        if source.cut and not source.unit and self.column(source).is_composite:
            is_worded = source.cut.strict and _has_word(*source.cut.literals)
            return 1 if is_worded or source.span else BLIND_TRUST
        return 1 if source.index is None else 2 * BLIND_TRUST

    def _of_place(self, source: Source) -> Iterator[Feature]:
        sample, nesting, context = self._sample, self._sample.nesting, self._contexts[0]
        trail = sample.trail(source.span[0] if source.span else source.node)
        anchor, lists = context.anchor, nesting.lists[source.node]
        yield "named", self._is_named(source, trail)
        yield "main heading", "h1" in map(sample.tag, trail)
        yield "hidden", self.column(source).is_hidden
        yield "fills every gap", source.carried
        yield "counted", source.index is not None
        if sample.search_of(source.node) != sample.search_of(anchor):
            yield "searched list" if self._many else "searched", 1
        holds_slots = nesting.is_list(anchor) or anchor in sample.children
        if holds_slots and anchor not in nesting.around[source.node]:
            yield "outside the record", 1
            yield "fills every gap", lists != nesting.lists[anchor]
        is_marked = context.matched.labels.get(source.label, False)
        if any(repeat not in context.scopes for repeat in lists):
            yield "repeats", self._many
            # Any text before a list would single out its first entry.
            yield "counted", (bool(source.label) and not is_marked) / 2
            if not self._many and source.index is None:
                yield "drops values", fmean(len(set(c.texts(source))) > 1 for c in self._contexts)
                yield "tie", -1
        if source.label:  # It is needed if nothing else would show that another row has the slot.
            yield (
                "tie",
                1 if is_marked and not (anchor or any(map(sample.words, trail[:2]))) else -1,
            )
        yield "tie", len(trail) / 10 - bool(source.span) * (1 - len(source.span) / 100)
        yield "tie", -log(1 + abs(nesting.rank[source.node] - nesting.rank[anchor])) * bool(anchor)

    def _of_part(self, source: Source, whole: Source) -> Iterator[Feature]:
        trail, cut = self._sample.trail(source.node), source.cut
        if self.column(source).is_hidden and not self._is_named(source, trail):
            yield "short and hidden", self._length <= MAX_SHORT
            yield "hidden", bool(cut)
        if cut or source.separators or source.unit:
            lengths = (len(text) for each in self._contexts[:3] for text in each.texts(whole)[:1])
            yield "long text", log2(max(lengths, default=1)) - 5
            yield "crosses slots", self.column(source).is_composite / (2 if source.span else 1)
            yield "part", (bool(source.separators) + bool(source.unit) * (-1 if cut else 1)) / 2
        if cut:
            if source.unit or any(unit_in(self._sample.symbol(node)) for node in trail[:2]):
                yield "part", _has_word(*cut.literals)  # A known unit need not be spelled out.
            yield from self._of_cut(cut)

    def _of_cut(self, cut: Cut) -> Iterator[Feature]:
        left, right = cut.literals[cut.part : cut.part + 2]
        yield "part", 1
        yield "named", self._naming(terms(left or right)) / 2
        yield "counted", (sum(map(bool, cut.literals)) - bool(left) - bool(right)) / 4
        # Words around a value say what it is, and must be there. Punctuation may be missing.
        if len(cut.literals) == 2:
            yield "tie", 0.5 - (cut.strict == is_separator(left + right))
        yield "tie", cut.wide / 20
        for literal in filter(None, (left, right)):
            if _has_word(literal):  # A small sample cannot show that words are the template's.
                yield "tie", (1 if len(self._contexts) > 2 else -1) - len(literal) / 10
            else:
                yield "tie", len(literal) / 10 - 4 * literal.isspace()

    def _is_named(self, source: Source, trail: list[int]) -> int:
        labels = [source.label, *self._contexts[0].labels(trail[0])[:1], source.attribute]
        if "h1" in map(self._sample.tag, trail[:3]):  # The tag says what a class would.
            labels.append("title")
        return self._naming(terms(" ".join(labels)).union(*map(self._sample.words, trail[:3])))

    def _naming(self, words: frozenset[str]) -> int:
        """1 if the words name this field, and -1 if they rather name one with the same values."""
        return 1 if words & self._words else -bool(words & self._foreign)


def _has_word(*literals: str) -> bool:
    return any(map(str.isalpha, "".join(literals)))
