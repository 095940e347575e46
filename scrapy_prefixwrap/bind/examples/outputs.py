"""What a source gives for one field, and what the pages say that those texts are."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, cached_property

from scrapy_prefixwrap.bind.columns import Sources
from scrapy_prefixwrap.bind.examples.expected import Target
from scrapy_prefixwrap.bind.examples.lookalikes import is_odd
from scrapy_prefixwrap.bind.examples.prior import Likeness, is_figure
from scrapy_prefixwrap.bind.sample import Context, Sample
from scrapy_prefixwrap.bind.values import Value
from scrapy_prefixwrap.bind.wanted import Wanted
from scrapy_prefixwrap.page.units import by_unit
from scrapy_prefixwrap.schema.model import Field, Source
from scrapy_prefixwrap.schema.sequences import spread
from scrapy_prefixwrap.text import terms

PROBE = 16
"""Records that every source is tried on."""
FEW = 6
"""Fewer records cannot show that a text does not recur."""
FILLER, LIKE_FILLER = 0.1, 1.5
"""What it costs to take a text for null: one that is unlike the values, and one that is not."""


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
        self._foreign = cache(self._foreign_units)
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

    def _fillers_of(self, sources: Sources) -> dict[str, float]:
        """Return the texts read where the examples have null, each with a cost."""
        fillers = {}
        for context in (target.context for target in self._targets if not target.expected):
            for text in self.read(sources, context):
                if any(v.is_read_as(text) for v in self._expected) or self._has_moved(
                    sources, context
                ):
                    continue
                if self.likeness.rules_out(text):
                    fillers[text] = FILLER
                elif not is_figure(text) and (
                    self.label(sources[0]) or self._recurs(sources, text)
                ):
                    fillers[text] = LIKE_FILLER
        return fillers

    def uncut(self, sources: Sources) -> set[str]:
        """Return the fillers that a cut refuses, as a cut for "12 kg" refuses "N/A"."""
        return {
            text
            for target in self._targets
            for source in sources
            for text in target.context.texts(source)
            if not target.expected and source.cut and text and source.cut.split(text) is None
        }

    def _has_moved(self, sources: Sources, context: Context) -> bool:
        """Whether a look-alike may have taken the value's place here."""
        shown = [target.context for target in spread(self._targets, PROBE) if target.expected]
        source = next(each for each in sources if self.of(each, context))
        return not self._wanted.many and is_odd(self._sample, source, context, shown)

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
        """Whether the value here has the label or the unit of another field."""
        if (foreign := self._foreign(source)) and self._unit(source, context) in foreign:
            return True
        return self._is_mislabelled(source, context)

    def _is_mislabelled(self, source: Source, context: Context) -> bool:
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

    def _unit(self, source: Source, context: Context) -> str:
        """Return the unit of the phrase that this value was cut from."""
        if not source.cut or source.unit:
            return ""
        part, phrases = self.of(source, context)[0], by_unit(context.texts(source)[0])
        units = [unit for unit, phrase in phrases.items() if Value(part).spans(phrase)]
        return units[0] if len(units) == 1 else ""

    def _foreign_units(self, source: Source) -> set[str]:
        """Return the units of the other numbers that the examples have in the same text."""
        targets = (
            target for target in spread(self._targets, PROBE) if target.expected and source.cut
        )
        contexts = [target.context for target in targets if self.of(source, target.context)]
        own = {self._unit(source, context) for context in contexts} - {""}
        return {
            unit for context in contexts if own for unit in by_unit(context.texts(source)[0])
        } - own
