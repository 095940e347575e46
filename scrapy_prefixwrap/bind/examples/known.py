"""The values that one field is known to have, and how far a source gives them."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property
from math import log

from scrapy_prefixwrap.bind.examples.expected import Target
from scrapy_prefixwrap.bind.examples.proposals import SourceProposer, rows
from scrapy_prefixwrap.bind.examples.source_features import SourceFeatures
from scrapy_prefixwrap.bind.wanted import Wanted, leaves_of
from scrapy_prefixwrap.bind.weights import EXAMPLES
from scrapy_prefixwrap.columns.candidates import MAX_CONTEXTS
from scrapy_prefixwrap.columns.column import Column, Key, Sources
from scrapy_prefixwrap.columns.matched import Context
from scrapy_prefixwrap.columns.sample import Sample
from scrapy_prefixwrap.columns.sequences import spread
from scrapy_prefixwrap.columns.values import Value
from scrapy_prefixwrap.text import MAX_LABEL, label_of, split_label, terms, typed_key
from scrapy_prefixwrap.wrapper.fields import Field, Source

SEEDS_AT_ONCE = 3
"""Missing values that propose sources at one time."""
MAX_PROPOSED = 400
"""The likeliest sources are tried on a few examples."""
MAX_FINALISTS = 12
"""The best of those are tried on all examples and on many other records."""
WRONG_COST, UNWANTED_COST = 0.5, 0.9
"""What a value costs in place of the expected one, and where none is. A right one earns 1."""
UNLISTED_COST = 0.3
"""What a value beyond those typed costs. It costs little, as one may stand for its list."""
RECORDS_TRIED = 16
"""Records that every source is tried on."""
MIN_RECORDS = 6
"""Fewer records cannot show that a text does not recur."""
LONG_TEXT = 80
"""Characters. Where a typed text is this long, others may well be several times longer."""

_NOTHING = re.compile(r"n[./] ?[ad]\.?|none|null|unknown|tb[acd]|not \w+( yet)?", re.I)
_TESTS = str.isalpha, str.isdigit
_SIGNS = re.compile(r"[^\w\s.,'’&-]|,(?!\d)")


class Likeness:
    """How much one text is like the typed ones: 1 for alike, down to -1.

    One or two typed values have no distribution, so `Profile.likeness` cannot compare them.
    """

    def __init__(self, texts: Sequence[str]) -> None:
        self._letters, self._digits = ({any(map(test, t)) for t in texts} for test in _TESTS)
        self._signs = set(_SIGNS.findall("".join(texts)))
        self._shortest, self._longest = min(map(len, texts)), max(map(len, texts))
        self._longest *= 3 if self._longest >= LONG_TEXT else 1
        self.of = cache(self._of)

    def _of(self, text: str) -> float:
        # Values of one field differ in length by a factor of three as a matter of course.
        ratio = max(self._shortest / len(text), len(text) / self._longest) / 3
        unlike = min(1.0, log(max(ratio, 1)) / 2)
        letters, digits = (any(map(test, text)) for test in _TESTS)
        unlike += 1.0 if letters not in self._letters else 0.2 * (digits not in self._digits)
        unlike += 0.1 * min(2, len(set(_SIGNS.findall(text)) - self._signs))
        return max(-1.0, 1 - unlike)

    def rules_out(self, text: str) -> bool:
        """Whether a text cannot be a value: "N/A" among weights, or a dash among names."""
        if self.of(text) <= 0 or is_nothing(text):
            return True
        return all(self._digits) and not is_figure(text)


def is_nothing(text: str) -> bool:
    """Whether a text is a dash, "N/A" or the like."""
    return not any(map(str.isalnum, text)) or bool(_NOTHING.fullmatch(text))


def is_figure(text: str) -> bool:
    """Whether a text has a number. A number of nothing but zeros stands for none."""
    return any(each.isdigit() and each != "0" for each in text)


def taught(
    sample: Sample, targets: Mapping[Wanted, Sequence[Target]], unlabelled: Sequence[Context]
) -> dict[str, Wanted]:
    """Return copies of some fields that have their *targets* as known values, by name.

    *unlabelled* are the other pages or records.
    """
    contexts = dict.fromkeys([*unlabelled, *(t.context for own in targets.values() for t in own)])
    group: list[KnownValues] = []
    for wanted, own in targets.items():
        typed = {target.context for target in own}
        others = [each for each in contexts if each not in typed]
        group.append(KnownValues(sample, replace(wanted), own, others, group))
        group[-1].wanted.known = group[-1]
    return {each.wanted.name: each.wanted for each in group}


class KnownValues:
    """*targets* say what is expected of a field. No example speaks of the *others*.

    *group* has the known values of all the fields of the same pages or records.
    """

    def __init__(
        self,
        sample: Sample,
        wanted: Wanted,
        targets: Sequence[Target],
        others: Sequence[Context],
        group: Sequence[KnownValues],
    ) -> None:
        self.sample, self.wanted, self.targets, self._group = sample, wanted, targets, group
        self.all_others, self.others = others, spread(others, MAX_CONTEXTS)
        self.contexts = [*(target.context for target in targets), *self.others]
        self.expected: list[Value] = [value for target in targets for value in target.expected]
        self.known_fillers = wanted.old.unless if isinstance(wanted.old, Field) else ()
        self.label, self.fillers = cache(self._label_of), cache(self._fillers_of)
        self._outputs: dict[Source, dict[Context, list[str]]] = {}
        self._keys = [[value.keys for value in leaves_of(each.expected)] for each in targets]

    @cached_property
    def siblings(self) -> list[KnownValues]:
        """The other single fields, unless the examples give them the same values."""
        single = (each for each in self._group if not (each.wanted.many or each.wanted.is_flag))
        return [each for each in single if each._keys != self._keys]

    @cached_property
    def places(self) -> SourceFeatures:
        shown = [target.context for target in self.targets if target.expected]
        probe = [*spread(shown, RECORDS_TRIED), *spread(self.others, RECORDS_TRIED)]
        twins = [e.wanted.name for e in self._group if e is not self and e._keys == self._keys]
        return SourceFeatures(
            self.sample, self.wanted, {v.text for v in self.expected}, twins, probe
        )

    @cached_property
    def plainest(self) -> Source | None:
        """The whole text or the part that gives the examples and depends least on their pages."""
        seeds = [
            (t, value) for t in spread(self.targets, SEEDS_AT_ONCE) for value in t.expected[:1]
        ]
        targets = [target for target, _ in seeds]
        for cutting in (False, True) if seeds and not self.wanted.many else ():
            for sources in self.proposed(seeds, cutting)[:MAX_FINALISTS]:
                if self.gain(sources, targets) >= len(seeds):
                    return sources[0]
        return None

    def proposed(self, seeds: list[tuple[Target, Value]], cutting: bool) -> list[Sources]:
        """Return what might be added: one source or, to a list, a row of them."""
        many = self.wanted.many
        proposer = SourceProposer(self.sample, many, [(t.context, value) for t, value in seeds])
        wholes = dict.fromkeys(proposer.wholes())
        found = [*wholes, *(proposer.parts() if cutting else ())]
        for context, expected, *_ in {id(t): t for t, _ in seeds if many and cutting}.values():
            found += proposer.lists(context, expected)
        ranked = sorted(dict.fromkeys(found), key=lambda source: -self.places.points(source))
        contexts = [target.context for target in self.targets[:RECORDS_TRIED]] + self.others[
            :RECORDS_TRIED
        ]
        groups = (row for source in wholes if many for row in rows(self.sample, source, contexts))
        return [*dict.fromkeys(groups), *((source,) for source in ranked[:MAX_PROPOSED])]

    @cached_property
    def likeness(self) -> Likeness:
        return Likeness([str(value.typed) for value in self.expected])

    def of(self, source: Source, context: Context) -> list[str]:
        known = self._outputs.setdefault(source, {})
        if context not in known:
            field = Field("", (source,), unless=self.known_fillers)
            known[context] = list(filter(None, context.reading.values(field, context.scopes)))
        return known[context]

    def read(self, sources: Sources, context: Context) -> list[str]:
        texts = [text for source in sources for text in self.of(source, context)]
        return texts if self.wanted.many else texts[:1]

    def column(self, sources: Sources) -> Column:
        """Return what *sources* give. Unlike `Sample.column`, this reads spans and labels too."""
        values: dict[Key, str] = {
            (context.matched.number, record, entry): text
            for record, context in enumerate(self.contexts)
            for entry, text in enumerate(self.read(sources, context))
        }
        return Column(sources, values, self.sample)

    def is_expected(self, text: str) -> bool:
        return any(value.is_read_as(text) for value in self.expected)

    def unmatched(self, sources: Sources, target: Target) -> tuple[list[Value], list[str]]:
        """Return the expected values that are not read, and the texts that are not expected."""
        missing, left = [], list(self.read(sources, target.context))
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

    def gain(self, sources: Sources, targets: Sequence[Target]) -> float:
        """Count the expected values that are given, less those given against the examples."""
        gain = 0.0
        for target in targets:
            context, expected, rejected, is_start, length = target
            missing, extra = self.unmatched(sources, target)
            gain += len(expected) - len(missing)
            if extra and not expected:
                extra = [text for text in extra if text not in self.fillers(sources)]
            texts = self.read(sources, context)
            is_start = is_start and bool(texts and expected) and expected[0].is_read_as(texts[0])
            if length and texts:
                gain -= WRONG_COST * (len(texts) != length)
                extra = extra[:length]
            for text in extra:
                refused = any(value.is_read_as(text) for value in rejected)
                is_mild = self.wanted.many and len(missing) < len(expected) and not refused
                if not is_mild:
                    gain -= WRONG_COST if expected else UNWANTED_COST
                elif not is_start:
                    gain -= min(UNLISTED_COST, UNWANTED_COST / len(extra))
                elif self.likeness.of(text) > 0:
                    gain += EXAMPLES["tie"] / len(self.targets)
        return gain

    def is_label(self, text: str, context: Context) -> bool:
        """Whether the text is a label of the template, as when a row has moved up into the slot.

        One page's `PageIndex.labels` propose it. The sample and the examples must bear that out.
        """
        label = label_of(text) if len(text) <= MAX_LABEL else ""
        if context.anchor or self.wanted.many or self.sample.label_counts[label] < 2:
            return False
        is_marked = any(each.context.matched.labels.get(label) for each in self.targets)
        return is_marked and not (split_label(text)[2].strip() or self._has_labels)

    @cached_property
    def _has_labels(self) -> bool:
        labels = ((t.context.matched.labels, v.text) for t in self.targets for v in t.expected)
        return any(known.get(label_of(text)) for known, text in labels)

    def _fillers_of(self, sources: Sources) -> dict[str, bool]:
        """Return the texts read where the examples have null, and whether each is like a value."""
        fillers = {}
        for context in (target.context for target in self.targets if not target.expected):
            for text in self.read(sources, context):
                if self.is_expected(text):
                    continue
                if self.likeness.rules_out(text):
                    fillers[text] = False
                elif not is_figure(text) and (
                    self.label(sources[0]) or self._recurs(sources, text)
                ):
                    fillers[text] = True
        return fillers

    def uncut(self, sources: Sources) -> set[str]:
        """Return the fillers that a cut refuses, as a cut for "12 kg" refuses "N/A"."""
        return {
            text
            for target in self.targets
            for source in sources
            for text in target.context.texts(source)
            if not target.expected and source.cut and text and source.cut.split(text) is None
            # A text under another label is the value of another field.
            if not split_label(text)[1] or text.startswith(source.cut.literals[0] or text)
        }

    def _recurs(self, sources: Sources, text: str) -> bool:
        count = sum(text in self.read(sources, context) for context in self.contexts)
        return len(self.contexts) < MIN_RECORDS or count > 1

    def _label_of(self, source: Source) -> str:
        """Return the label that the examples' values have at this source, if it surely is one.

        It must hold on each later page, so it is read as they are, and is not `Place.label`.
        """
        if source.label or source.span:
            return source.label
        contexts = [
            c.context
            for c in spread(self.targets, RECORDS_TRIED)
            if c.expected and self.of(source, c.context)
        ]
        labels = {label for context in contexts for label in context.labels(source.node)[:1]}
        label = labels.pop() if len(labels) == 1 else ""
        records = [s for s in spread(self.others, RECORDS_TRIED) if s.anchor and self.of(source, s)]
        if 2 * sum(label in context.labels(source.node)[:1] for context in records) < len(records):
            return ""  # It is the record's previous value.
        is_named = not terms(label).isdisjoint(terms(self.wanted.name))
        return label if is_named or (contexts and contexts[0].matched.labels.get(label)) else ""

    def is_foreign(self, source: Source, context: Context) -> bool:
        """Whether the slot here follows the label of another field."""
        if source.label or self.wanted.many:
            return False
        label = self.label(source)
        other = label and "".join(context.labels(source.node)[:1])
        is_marked = context.matched.labels.get(other, False)
        if other == label or not (is_marked or self.sample.label_counts[other] > 1):
            return False
        if is_marked and terms(label).isdisjoint(terms(other)):
            return True
        return any(label in s.labels and other in s.labels for s in self.sample.pages)
