"""Estimate how likely a source that gives the examples is to be right on other pages.

Every weight is in one unit: a source that gives a likely value on all the unlabelled pages gains
`COVERAGE` over one that gives none.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from math import log, log2
from statistics import fmean

from scrapy_prefixwrap.bind.sample import Context, Sample
from scrapy_prefixwrap.bind.wanted import Wanted
from scrapy_prefixwrap.page.ratings import DRAWN
from scrapy_prefixwrap.page.scripts import MEMBER
from scrapy_prefixwrap.schema.model import Cut, Source
from scrapy_prefixwrap.schema.values import LINKS
from scrapy_prefixwrap.text import is_separator, terms
from scrapy_prefixwrap.ufre.grammar import Free
from scrapy_prefixwrap.ufre.marks import unit_in

COVERAGE = 2.0
BLIND = 0.3
"""The share of that for a source that goes by position alone, and so gives something anywhere."""
NAMED = 0.35
"""The page calls the place what the user calls the field."""
TITLE = 0.15
"""A heading outlives the breadcrumbs and the buttons that repeat it."""
HIDDEN = 0.35
"""An attribute or a script: the user typed what they saw, and the two may part."""
PARTIAL = 0.4
"""A cut or a split depends on the wording as well as on the mark-up."""
CROSSING = 0.6
"""A cut of a text that is made of several slots ignores what the mark-up says."""
BULK = 0.05
"""For each doubling of the text that a value is cut from."""
COUNTED = 0.5
"""An index, or each further literal to pass, depends on how many came before."""
BORROWED = 0.3
"""The slot is outside the record."""
DROPPING = 0.7
"""One value is read where the slot has several."""
CONSTANT = 1.2
"""It never varies, so it is rather a menu entry that the value happens to equal."""
SEARCHED, SEARCHED_LIST = 0.45, 0.12
"""A search does not notice that a page has another layout, as a slot does. It is still
better than a list that has to be gathered from three slots."""
CHANCE = 1.5
"""A value of a digit or two is in many an unnamed attribute, such as a width, by chance."""
PROSE = 80
"""Characters. Texts this long are prose, which may as well be several times longer."""
SLIGHT = 0.02
"""For preferences that only break ties."""

_NOTHING = re.compile(r"n[./] ?[ad]\.?|none|null|unknown|tb[acd]|not \w+( yet)?", re.I)
_SIGNS = re.compile(r"[^\w\s.,'’&-]|,(?!\d)")


class Likeness:
    """How much a text is like the wanted ones: 1 for alike, down to -1."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._kinds = set(map(_kind, texts))
        self._signs = set(_SIGNS.findall("".join(texts)))
        self._shortest, self._longest = min(map(len, texts)), max(map(len, texts))
        self._longest *= 3 if self._longest >= PROSE else 1
        self.of = cache(self._of)

    def _of(self, text: str) -> float:
        # Values of one field differ in length by a factor of three as a matter of course.
        ratio = max(self._shortest / len(text), len(text) / self._longest) / 3
        unlike = min(1.0, log(max(ratio, 1)) / 2)
        letters, digits = _kind(text)
        if all(letters != seen for seen, _ in self._kinds):
            unlike += 1.0
        elif all(digits != seen for _, seen in self._kinds):
            unlike += 0.2
        unlike += 0.1 * min(2, len(set(_SIGNS.findall(text)) - self._signs))
        return max(-1.0, 1 - unlike)

    def rules_out(self, text: str) -> bool:
        """Whether it cannot be a value: "N/A" among weights, or a dash among names."""
        if self.of(text) <= 0 or not any(_kind(text)) or _NOTHING.fullmatch(text):
            return True
        return all(digits for _, digits in self._kinds) and not is_figure(text)


def is_figure(text: str) -> bool:
    """Whether it has a number. One of nothing but zeros stands for none."""
    return any(each.isdigit() and each != "0" for each in text)


def _kind(text: str) -> tuple[bool, bool]:
    return any(map(str.isalpha, text)), any(map(str.isdigit, text))


class Prior:
    """Scores a source by its place and its kind, without regard to its values."""

    def __init__(
        self,
        sample: Sample,
        wanted: Wanted,
        twins: Sequence[str],
        contexts: Sequence[Context],
        is_short: bool,
    ) -> None:
        """*twins* are the names of the other fields that have the same values in the examples."""
        self._sample, self._many, self._spots = sample, wanted.many, contexts
        self._is_short = is_short
        self._words = terms(wanted.name)
        self._foreign = terms(" ".join(twins))
        self._column = cache(self._of_column)
        self._bulk = cache(self._of_bulk)

    def of(self, source: Source) -> float:
        column = replace(source, cut=None, separators=())
        weight = self._column(column) + self._of_cut(source.cut)
        if source.cut or source.separators or source.unit:
            weight += self._bulk(column) - PARTIAL / 2 * bool(source.separators)
        if self.is_hidden(source) and not self._is_named(source, self._sample.trail(source.node)):
            weight -= CHANCE * self._is_short + HIDDEN * bool(source.cut)
        if source.unit:
            weight += PARTIAL / 2 if source.cut else -PARTIAL / 2
        if source.cut and self._has_unit(source):  # It need not be spelled out, in one number.
            weight -= PARTIAL * any(map(str.isalpha, "".join(source.cut.literals)))
        return weight

    def is_hidden(self, source: Source) -> bool:
        """Whether a visitor does not see what it reads. A link counts as seen."""
        if source.attribute.startswith(DRAWN):
            return False
        tags = set(map(self._sample.tag, self._sample.trail(source.node)))
        return source.attribute not in ("", *LINKS) or not tags.isdisjoint(
            (MEMBER, "head", "select")
        )

    def of_constant(self, source: Source) -> float:
        """Return what it costs that a source gives the same value everywhere."""
        is_link = "a" in map(self._sample.tag, self._sample.trail(source.node)[:2])
        return CONSTANT if is_link or self.is_hidden(source) else CONSTANT / 2

    def _has_unit(self, source: Source) -> bool:
        slots = [self._sample.slots[node] for node in self._sample.trail(source.node)[:2]]
        return bool(source.unit) or any(unit_in(s.symbol) for s in slots if not isinstance(s, Free))

    def trust(self, source: Source) -> float:
        """Weigh the fact that the source gives a value. One that counts positions always does."""
        cut = source.cut
        if source.unit:
            return 1
        if cut and not source.attribute and self._sample.is_composite(source.node):
            is_worded = cut.strict and any(map(str.isalpha, "".join(cut.literals)))
            return 1 if is_worded or source.span else BLIND
        return 1 if source.index is None else 2 * BLIND

    def _of_bulk(self, source: Source) -> float:
        lengths = [len(text) for context in self._spots[:3] for text in context.texts(source)[:1]]
        crosses = self._sample.is_composite(source.node) and not source.attribute
        share = 0.5 if source.span else 1
        return -BULK * log2(max(lengths, default=1)) + 5 * BULK - CROSSING * share * crosses

    def _of_column(self, source: Source) -> float:
        sample, nesting, context = self._sample, self._sample.nesting, self._spots[0]
        trail = sample.trail(source.span[0] if source.span else source.node)
        tags = [sample.tag(node) for node in trail]
        closed = [repeat for repeat in nesting.lists[source.node] if repeat not in context.scopes]
        own = (
            nesting.lists[context.anchor][-1:] == (context.anchor,)
            or context.anchor in sample.children
        )
        weight = SLIGHT / 10 * len(trail) - SLIGHT * (1 - len(source.span) / 100) * bool(
            source.span
        )
        weight += NAMED * self._is_named(source, trail) + TITLE * ("h1" in tags)
        weight -= HIDDEN * self.is_hidden(source)
        weight -= COVERAGE * source.carried  # It fills every gap, so that speaks for nothing.
        weight -= COUNTED * (source.index is not None)
        if sample.search_of(source.node) != sample.search_of(context.anchor):
            weight -= SEARCHED_LIST if self._many else SEARCHED
        if source.label:
            weight += SLIGHT if self._needs_label(source.label, trail) else -SLIGHT
        if own and context.anchor not in nesting.around[source.node]:
            # What a list's entries all borrow fills every gap, so that speaks for nothing.
            weight -= BORROWED + COVERAGE * (
                nesting.lists[source.node] != nesting.lists[context.anchor]
            )
        if context.anchor:
            weight -= SLIGHT * log(
                1 + abs(nesting.rank[source.node] - nesting.rank[context.anchor])
            )
        if self._many:
            return weight + NAMED * bool(closed)
        if closed and source.label and not context.matched.labels.get(source.label):
            weight -= COUNTED / 2  # Any text before a list would single out its first entry.
        if closed and source.index is None:
            weight -= SLIGHT + DROPPING * fmean(len(set(s.texts(source))) > 1 for s in self._spots)
        return weight

    def _needs_label(self, label: str, trail: list[int]) -> bool:
        """Whether nothing but its label would show that another row has taken the slot."""
        slots = [self._sample.slots[node] for node in trail[:2]]
        is_known = any(
            not isinstance(s, Free) and (s.symbol.marks or s.symbol.tests) for s in slots
        )
        context = self._spots[0]
        return not is_known and not context.anchor and context.matched.labels.get(label, False)

    def _is_named(self, source: Source, trail: list[int]) -> int:
        labels = [source.label, *self._spots[0].labels(trail[0])[:1]]
        is_heading = "h1" in map(self._sample.tag, trail[:3])  # The tag says what a class would.
        words = terms(" ".join([*labels, source.attribute, "title" * is_heading]))
        return self._naming(words.union(*map(self._sample.words, trail[:3])))

    def _naming(self, words: frozenset[str]) -> int:
        """1 if the words name this field, and -1 if they rather name one with the same values."""
        return 1 if words & self._words else -bool(words & self._foreign)

    def _of_cut(self, cut: Cut | None) -> float:
        if cut is None:
            return 0.0
        left, right = cut.literals[cut.part : cut.part + 2]
        # Words around a value say what it is, and must be there. Punctuation may be missing.
        weight = -PARTIAL - SLIGHT * (
            cut.strict == is_separator(left + right) and len(cut.literals) == 2
        )
        weight -= COUNTED / 4 * (sum(map(bool, cut.literals)) - bool(left) - bool(right))
        # Where the sample is too small to show that words are the template's, signs are safer.
        trust = SLIGHT if len(self._spots) > 2 else -SLIGHT
        for literal in filter(None, (left, right)):
            worded = any(map(str.isalpha, literal))
            weight += trust * worded - 4 * SLIGHT * literal.isspace()
            weight -= SLIGHT / 10 * (len(literal) if worded else -len(literal))
        weight += SLIGHT / 2 * (len(cut.literals) == 2) + SLIGHT / 20 * cut.wide
        return weight + NAMED / 2 * self._naming(terms(left or right))
