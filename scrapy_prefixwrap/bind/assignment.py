"""The one search and the one assignment, and the interface of the evidence that they ask."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from math import inf
from statistics import fmean

from scrapy_prefixwrap.bind.wanted import Wanted, leaves_of
from scrapy_prefixwrap.bind.weights import Feature, points
from scrapy_prefixwrap.columns.candidates import MAX_CONTEXTS, Candidates, RecordRegion
from scrapy_prefixwrap.columns.column import Sources
from scrapy_prefixwrap.columns.sequences import spread
from scrapy_prefixwrap.text import typed_key
from scrapy_prefixwrap.wrapper.fields import Entry, Field, Records, sources_in

MAX_PLACES = 12
"""The most places on a page that one field, or one list of records, is gathered from."""


@dataclass(frozen=True, eq=False)
class Placement:
    """One way to read a wanted field, with the points that the evidence gives it."""

    wanted: Wanted
    entry: Entry
    points: float
    inner: tuple[Placement, ...] = ()
    """For a list of records, the choices that were made for its fields."""
    doubt: str = ""
    """Names a rival that did nearly as well, or the column if little speaks for it."""
    reasons: Sequence[Feature] = ()

    @property
    def sources(self) -> Sources:
        return tuple(sources_in((self.entry,)))

    def walk(self) -> Iterator[Placement]:
        """Yield this choice, and those inside it at every depth."""
        yield self
        for each in self.inner:
            yield from each.walk()


class Evidence(ABC):
    """What is known about the wanted fields. A new kind of evidence needs only `reasons`."""

    weights: Mapping[str, float]
    """The points that each reason is worth."""
    enough = 0.0
    """A choice with fewer points is not made, and its field stays null."""
    margin = 1.0
    """The lead in points by which one choice is clearly better than another."""
    guesses = False
    """Whether the best of several close choices is taken, with a note. If not, none is taken."""

    @abstractmethod
    def reasons(self, wanted: Wanted, sources: Sources, candidates: Candidates) -> list[Feature]:
        """Return what speaks for and against reading a field from *sources*."""

    def placed(self, wanted: Wanted, sources: Sources, candidates: Candidates) -> Placement:
        """Score one way to read a field."""
        reasons = self.reasons(wanted, sources, candidates)
        field = Field(wanted.name, sources, wanted.many)
        return Placement(wanted, field, points(reasons, self.weights), reasons=reasons)

    def propose(self, wanted: Wanted, candidates: Candidates, chosen: Sources) -> Iterable[Sources]:
        """Return the sources that are worth scoring.

        If some are *chosen* already, each proposal is those with a further place added.
        """
        return () if chosen else (column.sources for column in candidates.columns(wanted.many))

    def propose_records(
        self, wanted: Wanted, candidates: Candidates, chosen: Placement | None
    ) -> Iterable[Placement]:
        """Return the ways to read a list of records, or to add a further part to the *chosen*."""
        for region in () if chosen else candidates.regions():
            yield bind_records(wanted, region, self, candidates.within(region))

    def score_beside(
        self, placement: Placement, made: Sequence[Placement], candidates: Candidates
    ) -> float:
        """Return the points that *placement* gains or loses by those *made* for other fields."""
        taken = {source for other in made for source in other.sources}
        return 0.0 if taken.isdisjoint(placement.sources) else -inf

    def is_rival(self, best: Placement, other: Placement, candidates: Candidates) -> bool:
        """Whether *other* reads other data than *best*, and has nearly as many points."""
        is_close = best.points - other.points < self.margin
        return is_close and bool(_difference(best.entry, other.entry, candidates))

    def is_likely(self, placements: Sequence[Placement]) -> bool:
        """Whether the first of a field's *placements*, which are ranked, is good enough to make."""
        return placements[0].points >= self.enough

    def finish(self, placement: Placement, candidates: Candidates) -> Placement:
        """Return the choice that was made, with what else the evidence says about reading it."""
        return placement


def bind(
    wanted: Iterable[Wanted],
    evidence: Evidence,
    candidates: Candidates,
    made: Sequence[Placement] = (),
) -> dict[str, Placement]:
    """Return a choice for each wanted field that the evidence can place, by the field's name.

    The surest choices are made first. Each then counts for or against the other fields' options,
    as do those that the caller has *made* before.
    """
    options = {each: _options(each, evidence, candidates) for each in wanted}
    won: dict[str, Placement] = {}

    def ranked(field: Wanted) -> list[Placement]:
        others = [*made, *won.values()]
        scored = (
            replace(each, points=each.points + evidence.score_beside(each, others, candidates))
            for each in options[field]
        )
        return sorted(
            (each for each in scored if each.points > -inf), key=lambda each: -each.points
        )

    while True:
        waiting = {field: placements for field in options if (placements := ranked(field))}
        count = len(won)
        for field in sorted(waiting, key=lambda field: -waiting[field][0].points):
            others = [each for other, each in waiting.items() if other is not field]
            if placement := _decided(ranked(field), others, evidence, candidates):
                won[field.name] = placement
                del options[field], waiting[field]
        if len(won) == count:
            return {name: evidence.finish(placement, candidates) for name, placement in won.items()}


def bind_records(
    wanted: Wanted, region: RecordRegion, evidence: Evidence, candidates: Candidates
) -> Placement:
    """Return the list whose records are those of *region*, with its fields' mean points.

    *evidence* and *candidates* are those for the inside of the records.
    """
    won = bind(wanted.fields.values(), evidence, candidates)
    fields = tuple(won[n].entry if n in won else f.unbound() for n, f in wanted.fields.items())
    entry = Records(wanted.name, region.nodes, fields, across=region.across, headed=region.headed)
    mean = fmean(won[name].points if name in won else 0.0 for name in wanted.fields)
    return Placement(wanted, entry, mean if won else -inf, tuple(won.values()))


def _options(wanted: Wanted, evidence: Evidence, candidates: Candidates) -> list[Placement]:
    """Return the proposed choices, and the best of them with the further places that help it."""

    def proposed(chosen: Placement | None) -> list[Placement]:
        if wanted.fields:
            return list(evidence.propose_records(wanted, candidates, chosen))
        sources = evidence.propose(wanted, candidates, chosen.sources if chosen else ())
        return [evidence.placed(wanted, each, candidates) for each in sources]

    def extended(placement: Placement) -> Placement:
        for _ in range(MAX_PLACES - 1):
            best = min(proposed(placement), key=lambda each: -each.points, default=placement)
            if best.points <= placement.points:
                break
            placement = best
        return placement

    found = sorted(proposed(None), key=lambda each: -each.points)
    # Whole slots in two places may be better than one that is cut from a text, or searched for.
    slots = [
        each for each in found if not any(candidates.sample.search_of(s.node) for s in each.sources)
    ]
    whole = [each for each in slots if wanted.fields or not any(s.cut for s in each.sources)]
    starts = dict.fromkeys([*found[:1], *whole[:1]])
    return list(dict.fromkeys([*map(extended, starts), *found]))


def _decided(
    placements: Sequence[Placement],
    others: Sequence[Sequence[Placement]],
    evidence: Evidence,
    candidates: Candidates,
) -> Placement | None:
    """Return the first of one field's *placements*, unless it is too weak or too close to call.

    *others* are the ranked choices of each other field that is still undecided.
    """
    if not placements or not evidence.is_likely(placements):
        return None
    best = placements[0]
    rival = next(
        (each for each in placements[1:] if evidence.is_rival(best, each, candidates)), None
    )
    if evidence.guesses:
        if rival is None:
            return best
        ours, theirs = (evidence.finish(each, candidates).entry for each in (best, rival))
        return replace(best, doubt=_difference(ours, theirs, candidates))
    # Another field may have as good a claim to the same data.
    claims = (each[0] for each in others if best.points - each[0].points < evidence.margin)
    is_disputed = any(evidence.score_beside(best, [each], candidates) == -inf for each in claims)
    return None if rival or is_disputed else best


def _difference(one: Entry, other: Entry, candidates: Candidates) -> str:
    """Describe where the two give different values. Return "" if they never do."""
    for context in spread(candidates.contexts, MAX_CONTEXTS):
        ours, theirs = (", ".join(map(str, leaves_of(context.read(e)))) for e in (one, other))
        if ours and theirs and typed_key(ours) != typed_key(theirs):
            return f"{ours[:60]!r} or {theirs[:60]!r} on {context.matched.name}"
    return ""
