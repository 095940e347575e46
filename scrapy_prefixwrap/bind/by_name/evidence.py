"""The evidence of names: a field goes to the column whose words, values and place suit it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from math import inf
from statistics import fmean

from scrapy_prefixwrap.bind.assignment import Evidence, Placement, bind_records
from scrapy_prefixwrap.bind.by_name.features import PROSE
from scrapy_prefixwrap.bind.by_name.options import (
    Option,
    best_options,
    chance_of,
    completed,
    with_rivalry,
)
from scrapy_prefixwrap.bind.by_name.types import typed_field
from scrapy_prefixwrap.bind.wanted import Wanted
from scrapy_prefixwrap.bind.weights import NAMES, Feature
from scrapy_prefixwrap.columns.candidates import Candidates, RecordRegion
from scrapy_prefixwrap.columns.column import Column, Sources
from scrapy_prefixwrap.columns.place import MOST
from scrapy_prefixwrap.columns.unaided.build import MAIN_SHARE
from scrapy_prefixwrap.text import letters_of
from scrapy_prefixwrap.wrapper.fields import Entry, Field, Records, Suggestion, samples_of

MIN_CHANCE = 0.7
"""The chance of being right that a column needs. On new sites, 1 in 18 of those is wrong."""
NEAREST = 2
"""Columns that are suggested for a field which was not bound."""
LIST_NAME_POINTS = 0.5
"""For a list of records that the page calls as it was asked for. Its fields give at most 1."""
LIST_SIZE_POINTS = 0.5
"""For a list of records that has all of the varying text."""


class NameEvidence(Evidence):
    """Scores the columns of a page, or of the records of one list, for the *wanted* fields."""

    weights, margin = NAMES, 0.2

    def __init__(self, wanted: Iterable[Wanted], candidates: Candidates) -> None:
        self._wanted, self._candidates = [each for each in wanted if not each.fields], candidates
        self._best: dict[Wanted, tuple[Option, float]] = {}
        """For each field, the best free option when it was last judged, with its chance."""
        self._inner: dict[tuple[Placement, ...], NameEvidence] = {}
        """The evidence within each list that was tried, by the choices that it made."""

    @cached_property
    def options(self) -> dict[Wanted, dict[Sources, Option]]:
        """The best columns for each field, the likeliest first."""
        alone = {each: best_options(each, self._candidates) for each in self._wanted}
        found = with_rivalry(alone)
        return {wanted: {x.column.sources: x for x in each} for wanted, each in found.items()}

    def propose(self, wanted: Wanted, candidates: Candidates, chosen: Sources) -> Iterable[Sources]:
        return () if chosen else self.options[wanted]

    def reasons(self, wanted: Wanted, sources: Sources, candidates: Candidates) -> list[Feature]:
        return self.options[wanted][sources].features

    def score_beside(
        self, choice: Placement, made: Sequence[Placement], candidates: Candidates
    ) -> float:
        """No column serves two fields, unless the user has said so."""
        if choice.wanted.fields or (choice.wanted.words and choice.wanted.words.column):
            return super().score_beside(choice, [x for x in made if x.wanted.fields], candidates)
        ours = self._column(choice).description.place
        values = (self._column(each) for each in made if not each.wanted.fields)
        return -inf if any(ours is each.description.place for each in values) else 0.0

    def is_rival(self, best: Placement, other: Placement, candidates: Candidates) -> bool:
        return False  # `is_likely` has counted the rivals

    def is_likely(self, placements: Sequence[Placement]) -> bool:
        wanted = placements[0].wanted
        if wanted.fields:
            return True
        options = [self.options[wanted][each.sources] for each in placements]
        overview = self._candidates.overview
        if wanted.words and wanted.words.column:
            chance = float(bool(wanted.words.chosen_among(overview.columns)))
        else:
            chance = self._chance(wanted, options)
        self._best[wanted] = options[0], chance
        return chance >= MIN_CHANCE

    def _chance(self, wanted: Wanted, options: Sequence[Option]) -> float:
        """Return the chance of the first option, which may have the very name as its label."""
        best, overview = options[0].column, self._candidates.overview
        chance, label = chance_of(options, overview), best.description.place.label
        # A rare column has little else to show.
        is_rare = label and overview.coverage(best) <= MOST
        is_labelled = letters_of(label) == letters_of(wanted.name)
        return max(chance, MIN_CHANCE) if is_rare and is_labelled else chance

    def finish(self, choice: Placement, candidates: Candidates) -> Placement:
        if (wanted := choice.wanted).fields:
            return choice
        option, chance = self._best[wanted]
        taken = [
            x.column
            for each, (x, c) in self._best.items()
            if each is not wanted and c >= MIN_CHANCE
        ]
        column = completed(
            wanted, option, self.options[wanted].values(), taken, candidates.overview
        )
        field = typed_field(wanted, column) or typed_field(wanted, option.column)
        assert field
        self.options[wanted][field.sources] = option
        return replace(choice, entry=replace(field, confidence=round(chance, 2)))

    def _column(self, choice: Placement) -> Column:
        return self.options[choice.wanted][choice.sources].column

    def propose_records(
        self, wanted: Wanted, candidates: Candidates, chosen: Placement | None
    ) -> Iterator[Placement]:
        regions = [] if chosen else candidates.regions()
        scopes = [each for each in map(candidates.within, regions) if each.overview.content]
        bound = {scope: self._records(wanted, scope) for scope in scopes}
        replies = {
            scope: [each for each in scopes if scope.overview.recurs_in(each.overview)]
            for scope in scopes
        }
        for scope, choice in bound.items():
            if not wanted.words or any(scope in each for each in replies.values()):
                continue
            share = scope.overview.text_size / max(1, candidates.overview.text_size)
            named = wanted.words.match(scope.overview.names)
            is_likely = named > MOST or share > MAIN_SHARE
            if len(choice.inner) > (0 if is_likely else min(1, MOST * len(wanted.fields))):
                # Replies to comments, say, are records of the same list.
                more = (bound[each].entry for each in replies[scope])
                assert isinstance(choice.entry, Records)
                entry = replace(choice.entry, more=tuple(e for e in more if isinstance(e, Records)))
                points = choice.points + LIST_NAME_POINTS * named + LIST_SIZE_POINTS * share
                yield replace(choice, entry=entry, points=points)

    def _records(self, wanted: Wanted, scope: Candidates) -> Placement:
        """Bind the fields in one list. Its points are their chances, less for what records lack."""
        inner = NameEvidence(wanted.fields.values(), scope)
        assert isinstance(scope.region, RecordRegion)
        choice = bind_records(wanted, scope.region, inner, scope)
        self._inner[choice.inner] = inner
        assert isinstance(choice.entry, Records)
        fields = inner.entries(wanted.fields.values(), choice.inner)
        points = fmean(map(confidence_of, fields))
        return replace(choice, entry=replace(choice.entry, fields=fields), points=points)

    def entries(self, wanted: Iterable[Wanted], made: Iterable[Placement]) -> tuple[Entry, ...]:
        """Return the fields as they were bound. The others are null, and suggest free columns."""
        bound = {each.wanted: each for each in made}
        taken = {self._column(x).description.place for x in bound.values() if not x.wanted.fields}

        def unbound(field: Wanted) -> Entry:
            if not isinstance(entry := field.unbound(), Field):
                return entry
            options = self.options[field].values()
            columns = (each.column.description for each in options if each.is_plausible)
            free = [each for each in columns if each.place not in taken and each.place.handle]
            samples = {each.place.handle: samples_of(each.texts)[0] for each in free[::-1]}
            handles = list(dict.fromkeys(each.place.handle for each in free))[:NEAREST]
            return replace(entry, nearest=tuple(Suggestion(x, samples[x]) for x in handles))

        return tuple(bound[each].entry if each in bound else unbound(each) for each in wanted)

    def within(self, choice: Placement) -> NameEvidence:
        """Return the evidence by which the fields of a chosen list were bound."""
        return self._inner[choice.inner]

    def is_usual(self, choice: Placement) -> bool:
        """Whether most of the pages or records have a value for a bound field."""
        return self._candidates.overview.coverage(self._column(choice)) > MOST

    def are_sections(self, made: Iterable[Placement]) -> bool:
        """Whether the records are sections of a text: prose under headings without links."""
        kinds = {each.wanted.words.kind for each in made if each.wanted.words}
        return kinds <= {"title", *PROSE} and not self._candidates.overview.has_linked_headline

    def has(self, sources: Sources) -> bool:
        """Whether the *sources* read from within these records."""
        return self._candidates.holds([each.node for each in sources])

    @property
    def text_size(self) -> int:
        return self._candidates.overview.text_size


def confidence_of(entry: Entry) -> float:
    """Return the chance that a field is right. A list of records has the mean of its fields'."""
    if entry.absent or entry.is_lost:
        return 0.0
    return (
        fmean(map(confidence_of, entry.fields)) if isinstance(entry, Records) else entry.confidence
    )
