"""What a source gives for one field, and what the pages say that those texts are."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache, cached_property
from math import log

from scrapy_prefixwrap.bind.examples.expected import Target
from scrapy_prefixwrap.bind.wanted import Wanted
from scrapy_prefixwrap.columns.column import Sources
from scrapy_prefixwrap.columns.matched import Context
from scrapy_prefixwrap.columns.sample import Sample
from scrapy_prefixwrap.columns.sequences import spread
from scrapy_prefixwrap.columns.values import Value
from scrapy_prefixwrap.text import MAX_LABEL, label_of, split_label, terms
from scrapy_prefixwrap.wrapper.fields import Field, Source

PROBE = 16
"""Records that every source is tried on."""
FEW = 6
"""Fewer records cannot show that a text does not recur."""
MIN_PROSE = 80
"""Characters. Texts this long are prose, which may as well be several times longer."""

_NOTHING = re.compile(r"n[./] ?[ad]\.?|none|null|unknown|tb[acd]|not \w+( yet)?", re.I)
_TESTS = str.isalpha, str.isdigit
_SIGNS = re.compile(r"[^\w\s.,'’&-]|,(?!\d)")


class Likeness:
    """How much one text is like the typed ones: 1 for alike, down to -1.

    One or two typed values have no distribution, so `resemblance.profiles` cannot compare them.
    """

    def __init__(self, texts: Sequence[str]) -> None:
        self._letters, self._digits = ({any(map(test, t)) for t in texts} for test in _TESTS)
        self._signs = set(_SIGNS.findall("".join(texts)))
        self._shortest, self._longest = min(map(len, texts)), max(map(len, texts))
        self._longest *= 3 if self._longest >= MIN_PROSE else 1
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
        """Whether it cannot be a value: "N/A" among weights, or a dash among names."""
        if self.of(text) <= 0 or is_nothing(text):
            return True
        return all(self._digits) and not is_figure(text)


def is_nothing(text: str) -> bool:
    """Whether it is a dash, "N/A" or the like."""
    return not any(map(str.isalnum, text)) or bool(_NOTHING.fullmatch(text))


def is_figure(text: str) -> bool:
    """Whether it has a number. One of nothing but zeros stands for none."""
    return any(each.isdigit() and each != "0" for each in text)


class Outputs:
    def __init__(
        self,
        sample: Sample,
        wanted: Wanted,
        targets: Sequence[Target],
        others: Sequence[Context],
    ) -> None:
        self._sample, self._wanted, self._targets, self._others = sample, wanted, targets, others
        self._expected: list[Value] = [value for target in targets for value in target.expected]
        self._outputs: dict[Source, dict[Context, list[str]]] = {}
        self.known_fillers = wanted.old.unless if isinstance(wanted.old, Field) else ()
        self.label = cache(self._label_of)
        self.fillers = cache(self._fillers_of)

    @cached_property
    def likeness(self) -> Likeness:
        return Likeness([str(value.typed) for value in self._expected])

    def of(self, source: Source, context: Context) -> list[str]:
        known = self._outputs.setdefault(source, {})
        if context not in known:
            field = Field("", (source,), unless=self.known_fillers)
            known[context] = list(filter(None, context.reading.values(field, context.scopes)))
        return known[context]

    def read(self, sources: Sources, context: Context) -> list[str]:
        texts = [text for source in sources for text in self.of(source, context)]
        return texts if self._wanted.many else texts[:1]

    def is_label(self, text: str, context: Context) -> bool:
        """Whether the text is a label of the template, as when a row has moved up into the slot."""
        label = label_of(text) if len(text) <= MAX_LABEL else ""
        if context.anchor or self._wanted.many or self._sample.label_counts[label] < 2:
            return False
        is_marked = any(each.context.matched.labels.get(label) for each in self._targets)
        return is_marked and not (split_label(text)[2].strip() or self._has_labels)

    @cached_property
    def _has_labels(self) -> bool:
        labels = ((t.context.matched.labels, v.text) for t in self._targets for v in t.expected)
        return any(known.get(label_of(text)) for known, text in labels)

    def _fillers_of(self, sources: Sources) -> dict[str, bool]:
        """Return the texts read where the examples have null, and whether each is like a value."""
        fillers = {}
        for context in (target.context for target in self._targets if not target.expected):
            for text in self.read(sources, context):
                if any(v.is_read_as(text) for v in self._expected):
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
            for target in self._targets
            for source in sources
            for text in target.context.texts(source)
            if not target.expected and source.cut and text and source.cut.split(text) is None
            # A text under another label is the value of another field.
            if not split_label(text)[1] or text.startswith(source.cut.literals[0] or text)
        }

    def _recurs(self, sources: Sources, text: str) -> bool:
        every = (*(target.context for target in self._targets), *self._others)
        return len(every) < FEW or sum(text in self.read(sources, context) for context in every) > 1

    def _label_of(self, source: Source) -> str:
        """Return the label that the examples' values have at this source, if it surely is one."""
        if source.label or source.span:
            return source.label
        contexts = [
            c.context
            for c in spread(self._targets, PROBE)
            if c.expected and self.of(source, c.context)
        ]
        labels = {label for context in contexts for label in context.labels(source.node)[:1]}
        label = labels.pop() if len(labels) == 1 else ""
        records = [s for s in spread(self._others, PROBE) if s.anchor and self.of(source, s)]
        if 2 * sum(label in context.labels(source.node)[:1] for context in records) < len(records):
            return ""  # It is the record's previous value.
        is_named = not terms(label).isdisjoint(terms(self._wanted.name))
        return label if is_named or (contexts and contexts[0].matched.labels.get(label)) else ""

    def is_foreign(self, source: Source, context: Context) -> bool:
        """Whether the slot here follows the label of another field."""
        if source.label or self._wanted.many:
            return False
        label = self.label(source)
        other = label and "".join(context.labels(source.node)[:1])
        is_marked = context.matched.labels.get(other, False)
        if other == label or not (is_marked or self._sample.label_counts[other] > 1):
            return False
        if is_marked and terms(label).isdisjoint(terms(other)):
            return True
        return any(label in s.labels and other in s.labels for s in self._sample.pages)
