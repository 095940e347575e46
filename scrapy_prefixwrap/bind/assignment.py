"""The one search and the one assignment, and the interface of the evidence that they ask."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from math import inf
from statistics import fmean

from scrapy_prefixwrap.bind.candidates import Candidates, Region
from scrapy_prefixwrap.bind.columns import Sources
from scrapy_prefixwrap.bind.wanted import Wanted
from scrapy_prefixwrap.schema.model import Entry, Field, Records, sources_in

MAX_PLACES = 12
"""The most places on a page that one field, or one list of records, is gathered from."""


@dataclass(frozen=True, eq=False)
class Choice:
    """One way to read a wanted field, with the points that the evidence gives it."""

    wanted: Wanted
    entry: Entry
    points: float
    inner: tuple[Choice, ...] = ()
    """For a list of records, the choices that were made for its fields."""
    doubt: str = ""
    """Names a rival that did nearly as well."""

    @property
    def sources(self) -> Sources:
        return tuple(sources_in((self.entry,)))

    def walk(self) -> Iterator[Choice]:
        """Yield this choice, and those inside it at every depth."""
        yield self
        for each in self.inner:
            yield from each.walk()


class Evidence(ABC):
    """What is known about the wanted fields. A new kind of evidence needs only `score`."""

    enough = 0.0
    """A choice with fewer points is not made, and its field stays null."""
    margin = 1.0
    """The lead in points by which one choice is clearly better than another."""
    guesses = False
    """Whether the best of several close choices is taken, with a note. If not, none is taken."""

    @abstractmethod
    def score(self, wanted: Wanted, sources: Sources, candidates: Candidates) -> float:
        """Return the points for reading a field from *sources*."""

    def propose(self, wanted: Wanted, candidates: Candidates, chosen: Sources) -> Iterable[Sources]:
        """Return the sources that are worth scoring.

        If some are *chosen* already, each proposal is those with a further place added.
        """
        return () if chosen else (column.sources for column in candidates.columns(wanted.many))

    def propose_records(
        self, wanted: Wanted, candidates: Candidates, chosen: Choice | None
    ) -> Iterable[Choice]:
        """Return the ways to read a list of records, or to add a further part to the *chosen*."""
        for region in () if chosen else candidates.regions():
            yield bind_records(wanted, region, self, candidates.within(region))

    def score_beside(self, choice: Choice, made: Sequence[Choice], candidates: Candidates) -> float:
        """Return the points that *choice* gains or loses by those *made* for other fields."""
        taken = {source for other in made for source in other.sources}
        return 0.0 if taken.isdisjoint(choice.sources) else -inf

    def is_rival(self, best: Choice, other: Choice, candidates: Candidates) -> bool:
        """Whether *other* reads other data than *best*, and has nearly as many points."""
        is_close = best.points - other.points < self.margin
        return is_close and bool(candidates.difference(best.entry, other.entry))

    def finish(self, choice: Choice, candidates: Candidates) -> Choice:
        """Return the choice that was made, with what else the evidence says about reading it."""
        return choice


def bind(
    wanted: Iterable[Wanted],
    evidence: Evidence,
    candidates: Candidates,
    made: Sequence[Choice] = (),
) -> dict[str, Choice]:
    """Return a choice for each wanted field that the evidence can place, by the field's name.

    The surest choices are made first. Each then counts for or against the other fields' options,
    as do those that the caller has *made* before.
    """
    options = {each: _options(each, evidence, candidates) for each in wanted}
    won: dict[str, Choice] = {}

    def ranked(field: Wanted) -> list[Choice]:
        others = [*made, *won.values()]
        scored = (
            replace(each, points=each.points + evidence.score_beside(each, others, candidates))
            for each in options[field]
        )
        return sorted((each for each in scored if each.points > -inf), key=_most_points)

    while True:
        waiting = {field: choices for field in options if (choices := ranked(field))}
        count = len(won)
        for field in sorted(waiting, key=lambda field: -waiting[field][0].points):
            others = [each for other, each in waiting.items() if other is not field]
            if choice := _decided(ranked(field), others, evidence, candidates):
                won[field.name] = choice
                del options[field], waiting[field]
        if len(won) == count:
            return {name: evidence.finish(choice, candidates) for name, choice in won.items()}


def bind_records(
    wanted: Wanted, region: Region, evidence: Evidence, candidates: Candidates
) -> Choice:
    """Return the list whose records are those of *region*, with its fields' mean points.

    *evidence* and *candidates* are those for the inside of the records.
    """
    won = bind(wanted.fields.values(), evidence, candidates)
    fields = tuple(won[n].entry if n in won else f.unbound() for n, f in wanted.fields.items())
    entry = Records(wanted.name, region.nodes, fields, across=region.across, headed=region.headed)
    points = fmean(won[name].points if name in won else 0.0 for name in wanted.fields)
    return Choice(wanted, entry, points if won else -inf, tuple(won.values()))


def _most_points(choice: Choice) -> float:
    return -choice.points


def _options(wanted: Wanted, evidence: Evidence, candidates: Candidates) -> list[Choice]:
    """Return the proposed choices, and the best of them with the further places that help it."""

    def proposed(chosen: Choice | None) -> list[Choice]:
        if wanted.fields:
            return list(evidence.propose_records(wanted, candidates, chosen))
        return [
            Choice(
                wanted, Field(wanted.name, s, wanted.many), evidence.score(wanted, s, candidates)
            )
            for s in evidence.propose(wanted, candidates, chosen.sources if chosen else ())
        ]

    def extended(choice: Choice) -> Choice:
        for _ in range(MAX_PLACES - 1):
            best = min(proposed(choice), key=_most_points, default=choice)
            if best.points <= choice.points:
                break
            choice = best
        return choice

    found = sorted(proposed(None), key=_most_points)
    # Two whole texts in two places may be better than one part that is cut out of a longer text.
    whole = [each for each in found if wanted.fields or not any(s.cut for s in each.sources)]
    starts = dict.fromkeys([*found[:1], *whole[:1]])
    return list(dict.fromkeys([*map(extended, starts), *found]))


def _decided(
    choices: Sequence[Choice],
    others: Sequence[Sequence[Choice]],
    evidence: Evidence,
    candidates: Candidates,
) -> Choice | None:
    """Return the first of one field's *choices*, unless it is too weak or too close to call.

    *others* are the ranked choices of each other field that is still undecided.
    """
    if not choices or choices[0].points < evidence.enough:
        return None
    best = choices[0]
    rival = next((each for each in choices[1:] if evidence.is_rival(best, each, candidates)), None)
    if evidence.guesses:
        difference = candidates.difference(best.entry, rival.entry) if rival else ""
        return replace(best, doubt=difference)
    # Another field may have as good a claim to the same data.
    claims = (each[0] for each in others if best.points - each[0].points < evidence.margin)
    is_disputed = any(evidence.score_beside(best, [each], candidates) == -inf for each in claims)
    return None if rival or is_disputed else best
