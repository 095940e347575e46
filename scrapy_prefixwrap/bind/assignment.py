"""The one search and the one assignment, and the interface of the evidence that they ask."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from math import inf

from scrapy_prefixwrap.bind.wanted import Wanted
from scrapy_prefixwrap.bind.weights import Feature, points
from scrapy_prefixwrap.columns.candidates import Candidates, RecordRegion
from scrapy_prefixwrap.columns.column import Column, Sources
from scrapy_prefixwrap.wrapper.fields import Entry, Field, Records, Source, sources_in

MAX_PLACES = 12
"""The most places on a page that one field, or one list of records, is gathered from."""


@dataclass(frozen=True, eq=False)
class Placement:
    """One way to read a wanted field, with the points that the evidence gives it."""

    wanted: Wanted
    entry: Entry
    points: float
    columns: tuple[Column, ...] = ()
    """What a field of values reads: one column, and others where some pages have it elsewhere."""
    reasons: Sequence[Feature] = ()
    inner: tuple[Placement, ...] = ()
    """For a list of records, the placements of its fields."""
    doubt: str = ""
    """Where a rival that did nearly as well gives another value."""

    @classmethod
    def of(cls, wanted: Wanted, column: Column, reasons: Sequence[Feature]) -> Placement:
        """Score a column for a field of values, with the weights for what is known of the field."""
        field = Field(wanted.name, column.sources, wanted.many)
        return cls(wanted, field, points(reasons, wanted.weights), (column,), reasons)

    def with_reasons(self, *reasons: Feature) -> Placement:
        score = self.points + points(reasons, self.wanted.weights)
        return replace(self, points=score, reasons=[*self.reasons, *reasons])

    @property
    def column(self) -> Column:
        return self.columns[0]

    @property
    def sources(self) -> Sources:
        return tuple(sources_in((self.entry,)))

    def walk(self) -> Iterator[Placement]:
        """Yield this placement, and those inside it at every depth."""
        yield self
        for each in self.inner:
            yield from each.walk()


class Evidence(ABC):
    """What is known about the wanted fields: their names, examples, or an earlier layout."""

    margin = 0.0
    """The lead in points by which one placement is clearly better than another."""

    @abstractmethod
    def propose(
        self, wanted: Wanted, candidates: Candidates, chosen: Placement | None
    ) -> Iterable[Placement]:
        """Return the ways to read a field, or to add a further place to the *chosen* way."""

    @abstractmethod
    def choose(self, ranked: Sequence[Placement], candidates: Candidates) -> Placement | None:
        """Return the first of a field's placements, unless it is too weak or too close to call."""

    def score_beside(self, placement: Placement, made: Sequence[Placement]) -> float:
        """Return the points that *placement* gains or loses by those *made* for other fields."""
        taken = {source for other in made for source in other.sources}
        return 0.0 if taken.isdisjoint(placement.sources) else -inf


def bind(
    wanted: Iterable[Wanted],
    evidence: Evidence,
    candidates: Candidates,
    made: Sequence[Placement] = (),
) -> dict[str, Placement]:
    """Return a placement for each wanted field that the evidence can place, by the field's name.

    The surest fields are placed first. Each then counts for or against the other fields' options,
    as do the placements that the caller has *made* before.
    """
    options = {each: _options(each, evidence, candidates) for each in wanted}
    won: dict[str, Placement] = {}

    def ranked(field: Wanted) -> list[Placement]:
        others = [*made, *won.values()]
        scored = (
            replace(each, points=each.points + evidence.score_beside(each, others))
            for each in options[field]
        )
        return sorted((x for x in scored if x.points > -inf), key=lambda each: -each.points)

    while True:
        waiting = {field: first for field in options for first in ranked(field)[:1]}
        count = len(won)
        for field in sorted(waiting, key=lambda field: -waiting[field].points):
            best = evidence.choose(own, candidates) if (own := ranked(field)) else None
            # Another field may have as good a claim to the same data.
            if best and not any(
                best.points - claim.points < evidence.margin
                and evidence.score_beside(best, [claim]) == -inf
                for other, claim in waiting.items()
                if other is not field
            ):
                won[field.name] = best
                del options[field], waiting[field]
        if len(won) == count:
            return won


def bind_records(
    wanted: Wanted, region: RecordRegion, evidence: Evidence, records: Candidates
) -> Placement:
    """Bind the fields of a list inside some *records*. The caller gives the list its points."""
    won = bind(wanted.fields.values(), evidence, records)
    fields = tuple(won[n].entry if n in won else f.unbound() for n, f in wanted.fields.items())
    entry = Records(wanted.name, region.nodes, fields, across=region.across, headed=region.headed)
    return Placement(wanted, entry, 0, inner=tuple(won.values()))


def _options(wanted: Wanted, evidence: Evidence, candidates: Candidates) -> list[Placement]:
    """Return the proposed placements, and the best of them with the further places that help."""

    def extended(placement: Placement) -> Placement:
        for _ in range(MAX_PLACES - 1):
            longer = evidence.propose(wanted, candidates, placement)
            best = max(longer, key=lambda each: each.points, default=placement)
            if best.points <= placement.points:
                break
            placement = best
        return placement

    def is_plain(source: Source) -> bool:
        return not (candidates.sample.search_of(source.node) or (source.cut and not wanted.fields))

    found = sorted(evidence.propose(wanted, candidates, None), key=lambda each: -each.points)
    # Whole slots in two places may be better than one that is cut from a text, or searched for.
    plain = (each for each in found if all(map(is_plain, each.sources)))
    starts = dict.fromkeys([*found[:1], *islice(plain, 1)])
    return list(dict.fromkeys([*map(extended, starts), *found]))
