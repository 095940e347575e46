"""Score the sources of one field by the examples, and by what they give on the other pages."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property
from itertools import product, takewhile
from math import log
from statistics import fmean

from scrapy_prefixwrap.bind.examples.cuts import trimming
from scrapy_prefixwrap.bind.examples.expected import Target
from scrapy_prefixwrap.bind.examples.features import SourceFeatures
from scrapy_prefixwrap.bind.examples.lookalikes import ExampleResult, of_neighbours, with_peers
from scrapy_prefixwrap.bind.examples.outputs import PROBE, Outputs, is_figure, is_nothing
from scrapy_prefixwrap.bind.examples.proposals import SourceProposer, rows
from scrapy_prefixwrap.bind.wanted import Wanted
from scrapy_prefixwrap.bind.weights import EXAMPLES, Feature, points
from scrapy_prefixwrap.columns.candidates import MAX_CONTEXTS
from scrapy_prefixwrap.columns.column import Sources
from scrapy_prefixwrap.columns.matched import Context
from scrapy_prefixwrap.columns.sample import Sample
from scrapy_prefixwrap.columns.sequences import shared_start, spread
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

SEEDS, MAX_SEEDS = 3, 9
"""Missing values that propose sources at one time, and in all before the rest are given up."""
MAX_PROPOSED = 400
"""The likeliest sources are tried on a few examples."""
FINALISTS = 12
"""The best of those are tried on all examples and on many other records."""
WRONG, UNWANTED = 0.5, 0.9
"""What a value costs in place of the expected one, and where none is. A right one earns 1."""
UNLISTED = 0.3
"""What a value beyond those typed costs. It costs little, as one may stand for its list."""
MIN_LISTS = 3
"""Fewer different lists may start with the same value by chance."""
MIN_SURER = 0.2
"""Points by which a rule must be surer than another to have the value that both give."""
LIKELY = 0.5
"""How like the examples' values a source's must be for it to be added without an example."""


class FieldScorer:
    """*others* are the pages or records that no example speaks of.

    *twins* name the fields that have the same values in the examples. *siblings* score the others.
    """

    def __init__(
        self,
        sample: Sample,
        wanted: Wanted,
        targets: Sequence[Target],
        others: Sequence[Context],
        twins: Sequence[str],
        siblings: Callable[[], Sequence[FieldScorer]],
    ) -> None:
        self._sample, self._wanted, self._targets = sample, wanted, targets
        self._others = spread(others, MAX_CONTEXTS)
        self._expected: list[Value] = [value for target in targets for value in target.expected]
        self._outputs = Outputs(sample, wanted, targets, self._others)
        self._read, self._fillers = self._outputs.read, self._outputs.fillers
        shown = [target.context for target in targets if target.expected]
        probe = [*spread(shown, PROBE), *spread(self._others, PROBE)]
        self._features = SourceFeatures(
            sample, wanted, {v.text for v in self._expected}, twins, probe
        )
        self._prior, self._siblings = cache(self._features.points), cache(siblings)
        self.score = cache(lambda sources: self._points(sources, targets, self._others))

    @cached_property
    def plainest(self) -> Source | None:
        """The whole text or the part that gives the examples and depends least on their pages."""
        seeds = [(t, value) for t in spread(self._targets, SEEDS) for value in t.expected[:1]]
        targets = [target for target, _ in seeds]
        for cutting in (False, True) if seeds and not self._wanted.many else ():
            for sources in self._proposed(seeds, cutting)[:FINALISTS]:
                if self._gain(sources, targets) >= len(seeds):
                    return sources[0]
        return None

    @cached_property
    def best(self) -> Sources:
        return max(self.propose(()), key=self.score, default=())

    def propose(self, chosen: Sources) -> list[Sources]:
        """Return *chosen* with each of the best sources for the values that it misses."""
        missing = [(t, value) for t in self._targets for value in self._unmatched(chosen, t)[0]]
        missing = spread(missing, MAX_SEEDS)
        rounds = -(-len(missing) // SEEDS)
        # No part of a text can outweigh a whole one that has this many points.
        most = max(EXAMPLES["examples"], UNLISTED * len(self._expected))
        most += points(
            [("spelled", 1), ("part", 1), ("likely values", bool(self._others))], EXAMPLES
        )
        for seeds in (missing[start::rounds] for start in range(rounds)):
            found = self._finalists(chosen, seeds, cutting=False)
            if all(self.score(each) <= most for each in found):
                found += self._finalists(chosen, seeds, cutting=True)
            if found:
                return list(dict.fromkeys(found))
        return []

    def _finalists(
        self, chosen: Sources, seeds: list[tuple[Target, Value]], cutting: bool
    ) -> list[Sources]:
        probe = [target for target, _ in seeds] + spread(self._targets, PROBE)
        probe = list({id(target): target for target in probe}.values())
        options = [o for new in self._proposed(seeds, cutting) for o in self._joined(chosen, new)]
        gains = {option: self._gain(option, probe) for option in options}
        # The unlabelled pages can make up for a slip in the examples, but not for many.
        floor = max(gains.values(), default=0) - len(probe) // 8
        few = spread(self._others, 2 * PROBE)
        options = [option for option in options if gains[option] >= floor]
        options.sort(key=lambda option: -self._points(option, probe, few))
        before = self._gain(chosen, self._targets)
        return [each for each in options[:FINALISTS] if self._gain(each, self._targets) > before]

    def _proposed(self, seeds: list[tuple[Target, Value]], cutting: bool) -> list[Sources]:
        """Return what might be added: one source or, to a list, a row of them."""
        many = self._wanted.many
        proposer = SourceProposer(self._sample, many, [(t.context, value) for t, value in seeds])
        wholes = dict.fromkeys(proposer.wholes())
        found = [*wholes, *(proposer.parts() if cutting else ())]
        for context, expected, *_ in {id(t): t for t, _ in seeds if many and cutting}.values():
            found += proposer.lists(context, expected)
        ranked = sorted(dict.fromkeys(found), key=lambda source: -self._prior(source))
        contexts = [target.context for target in self._targets[:PROBE]] + self._others[:PROBE]
        groups = (row for source in wholes if many for row in rows(self._sample, source, contexts))
        return [*dict.fromkeys(groups), *((source,) for source in ranked[:MAX_PROPOSED])]

    def _joined(self, sources: Sources, added: Sources) -> list[Sources]:
        """Return the orders in which the two can be read together."""
        nesting = self._sample.nesting
        if not all(self._is_in_reach(source, bool(sources)) for source in added):
            return []
        if not self._wanted.many:
            return list(dict.fromkeys([(*sources, *added), (*added, *sources)]))
        # Every source of a list is read, so two that overlap would give a value twice.
        for old, new in product(sources, added):
            nested = old.node in nesting.around[new.node] or new.node in nesting.around[old.node]
            if nested and old.attribute == new.attribute:
                return []
        return [self._sample.in_order((*sources, *added))]

    def _is_in_reach(self, source: Source, is_fallback: bool) -> bool:
        """A record takes nothing from other lists, and fills no gaps from outside itself."""
        lists, context = self._sample.nesting.lists, self._targets[0].context
        own, its = lists[context.anchor], lists[source.node]
        return own == its[: len(own)] or (its == own[: len(its)] and not is_fallback)

    def _unmatched(self, sources: Sources, target: Target) -> tuple[list[Value], list[str]]:
        """Return the expected values that are not read, and the texts that are not expected."""
        missing, left = [], list(self._read(sources, target.context))
        keys = list(map(typed_key, left))
        for value in target.expected:
            if not value.is_number and value.keys[0] in keys:
                at = keys.index(value.keys[0])
            else:
                loose = left if value.is_loose else ()
                at = next((k for k, text in enumerate(loose) if value.equals(text, link=True)), -1)
            if at < 0:
                missing.append(value)
            else:
                del left[at], keys[at]
        return missing, left

    def _gain(self, sources: Sources, targets: Sequence[Target]) -> float:
        """Count the expected values that are given, less those given against the examples."""
        gain = 0.0
        for target in targets:
            context, expected, rejected, is_start, length = target
            missing, extra = self._unmatched(sources, target)
            gain += len(expected) - len(missing)
            if extra and not expected:
                extra = [text for text in extra if text not in self._fillers(sources)]
            texts = self._read(sources, context)
            is_start = is_start and bool(texts and expected) and expected[0].is_read_as(texts[0])
            if length and texts:
                gain -= WRONG * (len(texts) != length)
                extra = extra[:length]
            for text in extra:
                refused = any(value.is_read_as(text) for value in rejected)
                is_mild = self._wanted.many and len(missing) < len(expected) and not refused
                if not is_mild:
                    gain -= WRONG if expected else UNWANTED
                elif not is_start:
                    gain -= min(UNLISTED, UNWANTED / len(extra))
                elif self._outputs.likeness.of(text) > 0:
                    gain += EXAMPLES["tie"] / len(self._targets)
        return gain

    def _points(
        self, sources: Sources, targets: Sequence[Target], others: Sequence[Context]
    ) -> float:
        priors = list(map(self._prior, sources))
        prior = fmean(priors) if self._wanted.many else min(priors)
        return prior + points(self._of_values(sources, targets, others), EXAMPLES)

    def _of_values(
        self, sources: Sources, targets: Sequence[Target], others: Sequence[Context]
    ) -> Iterator[Feature]:
        count = sum(len(target.expected) for target in targets) or 1
        yield (
            "examples",
            self._gain(sources, targets) * max(1 / count, UNLISTED / EXAMPLES["examples"]),
        )
        given = [self._read(sources, target.context) for target in targets]
        for target, texts in zip(targets, given, strict=True):
            typed = {"".join(str(value.typed).split()) for value in target.expected}
            yield "spelled", len(typed & {"".join(text.split()) for text in texts}) / count
        if not self._wanted.many:
            yield "further place", len(sources) - 1
        elif not targets[0].is_start:  # The first few values of a row stand for all of its slots.
            yield "further place", log(len(sources))
        if fillers := self._fillers(sources):
            yield "filler like a value" if any(fillers.values()) else "filler", 1
        if others:
            yield "likely values", fmean(self._merit(sources, context) for context in others)
            read = [*(self._read(sources, context) for context in others), *given]
            counts = Counter(tuple(texts) for texts in read if texts)
            # A text that an example lacks is a badge, which is the same wherever it is.
            if len(counts) == 1 and counts.total() > len(targets) and all(given):
                is_link = "a" in map(self._sample.tag, self._sample.trail(sources[0].node)[:2])
                yield "constant", 1
                yield "constant link", is_link or self._features.is_hidden(sources[0])

    def _merit(self, sources: Sources, context: Context) -> float:
        """Say how right the value looks on a page or record without an example, from -1 to 1."""
        texts = self._read(sources, context)
        if not texts:  # A slot that is there, and empty, says that the page has no value.
            slot = context.reading.texts(Source(sources[0].node), context.scopes)
            return float("" in slot and not sources[0].attribute)
        if texts[0] in self._fillers(sources):
            return 1.0
        source = next(each for each in sources if self._outputs.of(each, context))
        if self._outputs.is_foreign(source, context) or self._is_taken(source, texts[0], context):
            return -1.0
        likeness = fmean(map(self._outputs.likeness.of, spread(texts, PROBE)))
        return self._features.trust(source) * likeness

    def _is_taken(self, source: Source, text: str, context: Context) -> bool:
        """Whether the text is a label here, or the value that a surer rule gives another field."""
        if self._wanted.many:
            return False
        return self._outputs.is_label(text, context) or any(
            other._read((own,), context) == [text]
            for other in self._siblings()
            if (own := other.plainest) and other._prior(own) > self._prior(source) + MIN_SURER
        )

    def finish(self, sources: Sources) -> Field:
        """Return the field that reads *sources*, in the layouts that no example shows too."""
        sources = tuple(map(self._trimmed, self._with_other_layouts(sources)))
        sources = self._held_in_place(sources)
        every = [*(target.context for target in self._targets), *self._others]
        counts = Counter(text for context in every for text in set(self._read(sources, context)))
        unless = self._non_values(sources, counts)
        unless |= self._labels(sources, counts)
        for source in () if self._wanted.many else sources:
            unless |= of_neighbours(self._sample, source, every) - counts.keys()
        field = Field(self._wanted.name, sources, self._wanted.many, unless=tuple(sorted(unless)))
        texts = [text for text in counts if text not in unless]
        return described(field, self._wanted, self._expected, texts, self._sample.language)

    def _labels(self, sources: Sources, texts: Iterable[str]) -> set[str]:
        """Return the labels among *texts*, and those that may follow a label without a value."""
        context = self._targets[0].context
        found = {text for text in texts if self._outputs.is_label(text, context)}
        if any(source.label for source in sources):
            others = {each.label for other in self._siblings() for each in other.best} - {""}
            cells = (cell.text for each in self._targets for cell in each.context.matched.cells)
            found.update(
                t
                for t in cells
                if label_of(t) in others and not split_label(t)[2] and len(t) <= MAX_LABEL
            )
        return {text for text in found if not self._is_expected(text)}

    def _non_values(self, sources: Sources, counts: Counter[str]) -> set[str]:
        """Return the texts, among those in *counts*, that the examples show to be no value."""
        outputs = self._outputs
        unless = {*outputs.known_fillers, *self._fillers(sources), *outputs.uncut(sources)}
        for target in self._targets:
            for text in self._unmatched(sources, target)[1]:
                recurs = counts[text] > 1 and not is_figure(text)
                is_filler = not target.expected and (recurs or outputs.likeness.rules_out(text))
                is_filler |= any(value.is_read_as(text) for value in target.rejected)
                if is_filler and not self._is_expected(text):
                    unless.add(text)
        if all(any(map(str.isdigit, value.text)) for value in self._expected):
            unless.update(filter(is_nothing, counts))
        if self._wanted.many:
            unless |= self._skipped_constants(sources)
        if known := set(map(typed_key, unless)):  # In any spelling, and so is a dash in its place.
            unless |= {text for text in counts if typed_key(text) in known or is_separator(text)}
        return unless

    def _skipped_constants(self, sources: Sources) -> set[str]:
        """Return what every list starts with and no example has, as "Home" in a breadcrumb."""
        every = (*(target.context for target in self._targets), *self._others)
        lists = {tuple(texts) for context in every if (texts := self._read(sources, context))}
        start = min(lists)[: shared_start(list(lists))] if len(lists) >= MIN_LISTS else ()
        return set(takewhile(lambda text: not self._is_expected(text), start))

    def _is_expected(self, text: str) -> bool:
        return any(value.is_read_as(text) for value in self._expected)

    def _held_in_place(self, sources: Sources) -> Sources:
        """Make a source that goes by position read nothing where its neighbours have changed."""
        if self._wanted.many:
            return sources
        results = []
        for target in self._targets:
            missing, extra = self._unmatched(sources, target)
            is_right = not (missing or set(extra) - self._fillers(sources).keys())
            results.append(ExampleResult(target.context, target.expected, is_right))
        moves = any(s.among for s in sources_in((self._wanted.old,) if self._wanted.old else ()))
        held = tuple(with_peers(self._sample, s, results, self._others, moves) for s in sources)
        is_harmless = self._gain(held, self._targets) >= self._gain(sources, self._targets)
        return held if is_harmless else sources

    def _trimmed(self, source: Source) -> Source:
        if source.cut or source.attribute or not isinstance(self._sample.slots[source.node], Text):
            return source
        texts = [text for context in self._others for text in self._outputs.of(source, context)]
        return replace(source, cut=trimming(texts, self._expected))

    def _with_other_layouts(self, sources: Sources) -> Sources:
        """Add the slots that other layouts have for the same column, if they fill some gap."""
        if all(self._read(sources, context) for context in self._others):
            return sources
        others = (
            replace(source, node=node, attribute=name)
            for source in sources
            for node in (() if source.span else self._sample.alternatives(source.node))
            for name in (IMAGES if source.attribute in IMAGES else (source.attribute,))
        )
        for source in list(others):
            for more in self._joined(sources, (source,))[:1]:
                changed = [c for c in self._others if self._read(more, c) != self._read(sources, c)]
                if changed and self._is_sound(sources, more, changed):
                    sources = more
        return sources

    def _is_sound(self, sources: Sources, more: Sources, contexts: Sequence[Context]) -> bool:
        """Whether *more* does no harm to the examples, and gives likely values in *contexts*."""
        is_likely = fmean(self._merit(more, context) for context in contexts) > LIKELY
        return is_likely and self._gain(more, self._targets) >= self._gain(sources, self._targets)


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
        is_usual = mark in amounts.likely_marks(texts, currency)
        return (
            len(typed.intersection(numbers)),
            sum(n is not None for n in numbers),
            whole,
            is_usual,
        )

    best = max(map(support, amounts.MARKS))
    marks = tuple(mark for mark in amounts.MARKS if support(mark) == best)
    return replace(field, numeric=True, kind=Kind("number", marks, fractions=fractions))
