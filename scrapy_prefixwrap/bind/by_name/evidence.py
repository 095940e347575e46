"""The evidence of names: a field goes to the column whose words, values and place suit it."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from math import inf
from statistics import fmean
from typing import NamedTuple

from scrapy_prefixwrap.bind.assignment import Evidence, Placement, bind
from scrapy_prefixwrap.bind.by_name.options import (
    best_options,
    chance_of,
    completed,
    is_plausible,
    with_rivalry,
)
from scrapy_prefixwrap.bind.by_name.types import typed_field
from scrapy_prefixwrap.bind.wanted import Wanted
from scrapy_prefixwrap.columns.candidates import Candidates, RecordRegion
from scrapy_prefixwrap.columns.place import MAJORITY
from scrapy_prefixwrap.columns.unaided.build import MAIN_SHARE
from scrapy_prefixwrap.text import letters_of
from scrapy_prefixwrap.wrapper.fields import Entry, Field, Records, Suggestion, samples_of

MIN_CHANCE = 0.7
"""The chance of being right that a column needs. On new sites, 1 in 18 of those is wrong."""
MAX_SUGGESTIONS = 2
"""Columns that are suggested for a field which was not bound."""
LIST_NAME_POINTS = 0.5
"""For a list of records that the page calls as it was asked for. Its fields give at most 1."""
LIST_SIZE_POINTS = 0.5
"""For a list of records that has all of the varying text."""


class Answer(NamedTuple):
    """How each of some named fields is read, and the placements of those that were found."""

    entries: tuple[Entry, ...]
    placements: tuple[Placement, ...]


def bind_by_name(wanted: Collection[Wanted], candidates: Candidates) -> Answer:
    """Bind the fields of a page or of some records. A field not found suggests free columns."""
    options = with_rivalry({x: best_options(x, candidates) for x in wanted if not x.fields})
    won = bind(wanted, NameEvidence(options), candidates)
    values = [each for each in won.values() if each.columns]
    for each in values:
        taken = [other.column for other in values if other is not each]
        column = completed(each, options[each.wanted], taken, candidates.overview)
        field = typed_field(each.wanted, column) or typed_field(each.wanted, each.column)
        assert field
        field = replace(field, confidence=confidence_of(each.entry))
        won[field.name] = replace(each, entry=field)

    def unbound(field: Wanted) -> Entry:
        if not isinstance(entry := field.unbound(), Field):
            return entry
        nearest: dict[str, Suggestion] = {}
        for column in (each.column for each in options[field] if is_plausible(each)):
            if (name := column.place.handle) and all(
                x.column.place != column.place for x in values
            ):
                nearest.setdefault(name, Suggestion(name, samples_of(column.distinct)[0]))
        return replace(entry, nearest=tuple(nearest.values())[:MAX_SUGGESTIONS])

    entries = tuple(won[each.name].entry if each.name in won else unbound(each) for each in wanted)
    return Answer(entries, tuple(won.values()))


class NameEvidence(Evidence):
    """Chooses among the *options* of fields of values, and finds the lists of records."""

    margin = 0.2

    def __init__(self, options: Mapping[Wanted, list[Placement]]) -> None:
        self._options = options

    def propose(
        self, wanted: Wanted, candidates: Candidates, chosen: Placement | None
    ) -> Iterable[Placement]:
        if chosen:
            return ()
        return _lists(wanted, candidates) if wanted.fields else self._options[wanted]

    def score_beside(self, placement: Placement, made: Sequence[Placement]) -> float:
        """No column serves two fields, unless the user has said so."""
        if placement.wanted.fields or (placement.wanted.words and placement.wanted.words.column):
            return super().score_beside(placement, [each for each in made if each.wanted.fields])
        taken = (column.place for each in made for column in each.columns)
        return -inf if placement.column.place in taken else 0.0

    def choose(self, ranked: Sequence[Placement], candidates: Candidates) -> Placement | None:
        best, name, overview = ranked[0], ranked[0].wanted.words, candidates.overview
        if not (name and isinstance(best.entry, Field)):
            return best
        chance, label = chance_of(ranked, overview), best.column.place.label
        if name.column:
            chance = float(bool(name.chosen_among(overview.columns)))
        elif label and letters_of(label) == letters_of(best.wanted.name):
            # A rare column has little else to show than having the very name as its label.
            chance = max(chance, MIN_CHANCE * (overview.coverage(best.column) <= MAJORITY))
        entry = replace(best.entry, confidence=round(chance, 2))
        return replace(best, entry=entry) if chance >= MIN_CHANCE else None


def _lists(wanted: Wanted, candidates: Candidates) -> Iterator[Placement]:
    """Yield each list that has some of the fields. Replies, say, are records of the same list."""
    assert wanted.words
    every = {region: candidates.within(region) for region in candidates.regions()}
    scopes = {region: each.overview for region, each in every.items() if each.overview.content}
    replies = {x: [r for r in scopes if scopes[x].recurs_in(scopes[r])] for x in scopes}

    def records(region: RecordRegion) -> tuple[Records, tuple[Placement, ...]]:
        entries, inner = bind_by_name(wanted.fields.values(), every[region])
        return Records(wanted.name, region.nodes, entries, across=region.across), inner

    for region in (x for x in scopes if not any(x in each for each in replies.values())):
        entry, inner = records(region)
        share = scopes[region].text_size / max(1, candidates.overview.text_size)
        named = wanted.words.match(scopes[region].names)
        is_likely = named > MAJORITY or share > MAIN_SHARE
        if len(inner) > (0 if is_likely else min(1, MAJORITY * len(wanted.fields))):
            points = confidence_of(entry) + LIST_NAME_POINTS * named + LIST_SIZE_POINTS * share
            entry = replace(entry, more=tuple(records(each)[0] for each in replies[region]))
            yield Placement(wanted, entry, points, inner=inner)


def confidence_of(entry: Entry) -> float:
    """Return the chance that a field is right. A list of records has the mean of its fields'."""
    if entry.absent or entry.is_lost:
        return 0.0
    return (
        fmean(map(confidence_of, entry.fields)) if isinstance(entry, Records) else entry.confidence
    )
