"""What a source gives for one field, and what the pages say that those texts are."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, cached_property
from typing import Any, NamedTuple

from scrapy_prefixwrap.page.units import by_unit
from scrapy_prefixwrap.schema.model import Field, Source
from scrapy_prefixwrap.schema.sequences import spread
from scrapy_prefixwrap.schema.words import terms
from scrapy_prefixwrap.teach.evidence import Likeness, is_figure
from scrapy_prefixwrap.teach.positions import is_odd
from scrapy_prefixwrap.teach.sample import Sample, Spot
from scrapy_prefixwrap.teach.shape import Shape
from scrapy_prefixwrap.teach.values import Value

PROBE = 16
"""Records that every source is tried on."""
FEW = 6
"""Fewer records cannot show that a text does not recur."""
FILLER, LIKE_FILLER = 0.1, 1.5
"""What it costs to take a text for null: one that is unlike the values, and one that is not."""

Sources = tuple[Source, ...]


class Case(NamedTuple):
    """What an example wants of one field at one spot."""

    spot: Spot
    wanted: list[Any]
    rejected: Sequence[Any] = ()
    length: int = 0
    """How many values there are in all, if parallel lists show it."""


class Witness:
    def __init__(
        self, sample: Sample, shape: Shape, cases: Sequence[Case], others: Sequence[Spot]
    ) -> None:
        self._sample, self._shape, self._cases, self._others = sample, shape, cases, others
        self._wanted: list[Value] = [value for case in cases for value in case.wanted]
        self._outputs: dict[Source, dict[Spot, list[str]]] = {}
        self.label = cache(self._label_of)
        self._foreign = cache(self._foreign_units)
        self.fillers = cache(self._fillers_of)

    @cached_property
    def likeness(self) -> Likeness:
        return Likeness([str(value.typed) for value in self._wanted])

    def output(self, source: Source, spot: Spot) -> list[str]:
        known = self._outputs.setdefault(source, {})
        if spot not in known:
            field = Field("", (source,), unless=self._shape.unless)
            known[spot] = list(filter(None, spot.sheet.reading.values(field, spot.scopes)))
        return known[spot]

    def read(self, sources: Sources, spot: Spot) -> list[str]:
        texts = [text for source in sources for text in self.output(source, spot)]
        return texts if self._shape.many else texts[:1]

    def _fillers_of(self, sources: Sources) -> dict[str, float]:
        """The texts that stand where the examples have null, and what it costs to believe that."""
        fillers = {}
        for spot in (case.spot for case in self._cases if not case.wanted):
            for text in self.read(sources, spot):
                if any(v.is_read_as(text) for v in self._wanted) or self._has_moved(sources, spot):
                    continue
                if self.likeness.rules_out(text):
                    fillers[text] = FILLER
                elif not is_figure(text) and (
                    self.label(sources[0]) or self._recurs(sources, text)
                ):
                    fillers[text] = LIKE_FILLER
        return fillers

    def uncut(self, sources: Sources) -> set[str]:
        """The fillers that a cut refuses, as one for "12 kg" does "N/A". They need no warning."""
        return {
            text
            for case in self._cases
            for source in sources
            for text in case.spot.texts(source)
            if not case.wanted and source.cut and text and source.cut.split(text) is None
        }

    def _has_moved(self, sources: Sources, spot: Spot) -> bool:
        """Whether a look-alike may have taken the value's place here."""
        shown = [case.spot for case in spread(self._cases, PROBE) if case.wanted]
        source = next(each for each in sources if self.output(each, spot))
        return not self._shape.many and is_odd(self._sample, source, spot, shown)

    def _recurs(self, sources: Sources, text: str) -> bool:
        every = (*(case.spot for case in self._cases), *self._others)
        return len(every) < FEW or sum(text in self.read(sources, spot) for spot in every) > 1

    def _label_of(self, source: Source) -> str:
        """The label that the examples' values have at this source, if it surely is one."""
        if source.label or source.span or source.islands:
            return source.label
        spots = [
            c.spot for c in spread(self._cases, PROBE) if c.wanted and self.output(source, c.spot)
        ]
        labels = {label for spot in spots for label in spot.labels(source.node)[:1]}
        label = labels.pop() if len(labels) == 1 else ""
        records = [s for s in spread(self._others, PROBE) if s.anchor and self.output(source, s)]
        if 2 * sum(label in spot.labels(source.node)[:1] for spot in records) < len(records):
            return ""  # It is the record's previous value.
        is_named = not terms(label).isdisjoint(terms(self._shape.name))
        return label if is_named or (spots and spots[0].sheet.labels.get(label)) else ""

    def is_foreign(self, source: Source, spot: Spot) -> bool:
        """Whether the value here has the label or the unit of another field."""
        if (foreign := self._foreign(source)) and self._unit(source, spot) in foreign:
            return True
        return self._is_mislabelled(source, spot)

    def _is_mislabelled(self, source: Source, spot: Spot) -> bool:
        """Whether the slot here follows the label of another field."""
        if source.label or self._shape.many:
            return False
        label = self.label(source)
        other = label and "".join(spot.labels(source.node)[:1])
        is_marked = spot.sheet.labels.get(other, False)
        if other == label or not (is_marked or self._sample.label_counts[other] > 1):
            return False
        if is_marked and not _stems(label) & _stems(other):
            return True
        return any(label in s.labels and other in s.labels for s in self._sample.sheets)

    def _unit(self, source: Source, spot: Spot) -> str:
        """That of the one phrase which a part of a text is cut from."""
        if not source.cut or source.unit:
            return ""
        part, phrases = self.output(source, spot)[0], by_unit(spot.texts(source)[0])
        units = [unit for unit, phrase in phrases.items() if Value(part).spans(phrase)]
        return units[0] if len(units) == 1 else ""

    def _foreign_units(self, source: Source) -> set[str]:
        """Those that the examples have in the same text, for other values."""
        cases = (case for case in spread(self._cases, PROBE) if case.wanted and source.cut)
        spots = [case.spot for case in cases if self.output(source, case.spot)]
        own = {self._unit(source, spot) for spot in spots} - {""}
        return {unit for spot in spots if own for unit in by_unit(spot.texts(source)[0])} - own


def _stems(label: str) -> set[str]:
    """Enough of each word to know "country" in "countries"."""
    return {word[:4] for word in terms(label)}
