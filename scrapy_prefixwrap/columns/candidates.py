"""What a sample offers for the fields of a page, or for those of one kind of record."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from scrapy_prefixwrap.columns.column import Column
from scrapy_prefixwrap.columns.matched import Context
from scrapy_prefixwrap.columns.overview import Overview
from scrapy_prefixwrap.columns.parts import with_parts
from scrapy_prefixwrap.columns.sample import Sample
from scrapy_prefixwrap.columns.sequences import spread
from scrapy_prefixwrap.wrapper.fields import Field, Records, Source, entries_in, parts_in

MAX_CONTEXTS = 200
"""Pages or records that a candidate is tried on. More would hardly change its score."""


class RecordRegion(NamedTuple):
    """A candidate for a list of records: each match of one of these nodes gives a record."""

    nodes: tuple[int, ...]
    across: bool = False
    headed: bool = False


class Candidates:
    """The places in a sample's pages or, if a *region* is given, in that region's records.

    The ways in which the *old* sources were cut are tried on every place.
    """

    def __init__(
        self,
        sample: Sample,
        old: Sequence[Source] = (),
        region: RecordRegion | None = None,
        around: Candidates | None = None,
    ) -> None:
        self.sample, self.region = sample, region
        self._old, self._around = old, around
        self.depth = max(len(sample.nesting.lists[n]) for n in region.nodes) if region else 0
        """The number of lists around a record, its own included."""
        self._columns: dict[bool, list[Column]] = {}
        self._within: dict[RecordRegion, Candidates] = {}

    def within(self, region: RecordRegion) -> Candidates:
        if region not in self._within:
            self._within[region] = Candidates(self.sample, self._old, region, self)
        return self._within[region]

    def within_list(self, node: int) -> Candidates:
        return self.within(RecordRegion((node,)))

    @cached_property
    def overview(self) -> Overview:
        return Overview(self)

    @cached_property
    def contexts(self) -> list[Context]:
        """The pages, or the records, from which the fields are read."""
        if not (self._around and self.region):
            return [each.context for each in self.sample.pages]
        if self.region.across:
            return self._around.contexts
        nodes, _, headed = self.region
        outer = spread(self._around.contexts, MAX_CONTEXTS)
        return [record for each in outer for node in nodes for record in each.records(node, headed)]

    def columns(self, many: bool) -> list[Column]:
        """Return the candidates for a list of values or, without *many*, for a single value."""
        if many not in self._columns:
            if not many:
                found = [each for each in self.columns(True) if each.is_single(self.depth)]
            elif self._around:
                outer = self._around.columns(True)
                found = [c for c in outer if self.holds([source.node for source in c.sources])]
            else:
                found = self._all_columns()
            self._columns[many] = found
        return self._columns[many]

    def _all_columns(self) -> list[Column]:
        """Return the fields that the unaided learner suggests, then every place and its parts."""
        sample = self.sample
        fields = [each for each in parts_in(sample.suggested) if isinstance(each, Field)]
        groups = [field.sources for field in sorted(fields, key=lambda field: field.furniture)]
        groups += [(source,) for group in groups if len(group) > 1 for source in group]
        found = [*map(sample.column, groups), *with_parts(sample.whole_columns[::-1], self._old)]
        return list({each.sources: each for each in found if each.values}.values())

    def regions(self) -> list[RecordRegion]:
        """Return the candidates for a list of records."""
        nesting = self.sample.nesting
        suggested = (each for _, each in entries_in(self.sample.suggested))
        found = [
            RecordRegion(each.nodes, each.across) for each in suggested if isinstance(each, Records)
        ]
        found += [RecordRegion((node,)) for node in nesting.lists if nesting.is_list(node)]
        return [
            region
            for region in dict.fromkeys(found)
            if self.holds(region.nodes) and self.within(region).depth > self.depth
        ]

    def holds(self, nodes: Sequence[int]) -> bool:
        around, region = self.sample.nesting.around, self.region
        return not region or all(not around[node].isdisjoint(region.nodes) for node in nodes)
