"""The evidence of names: a field goes to the column whose words, values and place suit it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from math import exp, inf, log

from scrapy_prefixwrap.bind.assignment import Evidence, Placement, bind_records
from scrapy_prefixwrap.bind.by_name.clues import Question
from scrapy_prefixwrap.bind.by_name.order import (
    chances_by_elimination,
    chances_by_neighbours,
    chances_by_order,
)
from scrapy_prefixwrap.bind.by_name.shortlist import MOST, Option, Scope
from scrapy_prefixwrap.bind.by_name.types import typed_field
from scrapy_prefixwrap.bind.candidates import Candidates, RecordRegion
from scrapy_prefixwrap.bind.columns import Sources
from scrapy_prefixwrap.bind.wanted import Wanted
from scrapy_prefixwrap.bind.weights import BY_ORDER, NOT_FOUND
from scrapy_prefixwrap.schema.asked import Asked
from scrapy_prefixwrap.schema.build import MAIN_SHARE
from scrapy_prefixwrap.schema.model import Entry, Field, Records, Suggestion, samples_of
from scrapy_prefixwrap.text import stems

MAX_OPTIONS = 8
"""Options that a field keeps. Other fields never take so many of its best."""
NEAREST = 2
"""Columns that a note offers for a field which was not bound."""
SAME = 0.8
"""Two columns that agree on this share of the pages or records are no rivals."""
MIN_CHANCE = 0.4
"""The chance of being right that a column needs. The rest is spread over many, and "not found"."""
MIN_ORDERED = 2
"""Fields that it takes to have an order."""
LIST_NAME_POINTS = 3.0
"""For a list of records that the page calls as it was asked for."""
LIST_SIZE_POINTS = 3.0
"""For a list of records that has all of the varying text."""


class NameEvidence(Evidence):
    """Scores the options of one *scope*: a page, or the records of one list."""

    enough = NOT_FOUND + log(MIN_CHANCE / (1 - MIN_CHANCE))
    margin = 0.2

    def __init__(self, asked: Iterable[Asked], scope: Scope, list_name: str = "") -> None:
        self.scope = scope
        self.questions = {
            each.name: Question(each, scope, list_name, is_first=not number)
            for number, each in enumerate(asked)
        }
        values = [each for each in self.questions.values() if not each.asked.fields]
        # Order alone would bind names on any page, so other clues must find most of them first.
        if scope.table or sum(map(_is_found, values)) > MOST * len(values):
            _add_order_clues(values)
        self._ranked: dict[str, dict[Sources, tuple[float, Option]]] = {}
        self._typed: dict[Sources, Option] = {}
        """The chosen options, by the sources that read them as the asked type."""
        self._inner: dict[tuple[Placement, ...], NameEvidence] = {}
        """The evidence within each list that was tried, by the choices that it made."""

    def ranked(self, name: str) -> dict[Sources, tuple[float, Option]]:
        """Return the best options for a field, with their points."""
        if name not in self._ranked:
            question = self.questions[name]
            scored = sorted(
                ((question.points(o), o) for o in question.options), key=lambda x: -x[0]
            )
            readable = (x for x in scored[: 4 * MAX_OPTIONS] if typed_field(question.asked, x[1]))
            self._ranked[name] = {x[1].sources: x for x in list(readable)[:MAX_OPTIONS]}
        return self._ranked[name]

    def propose(self, wanted: Wanted, candidates: Candidates, chosen: Sources) -> Iterable[Sources]:
        return () if chosen else self.ranked(wanted.name)

    def score(self, wanted: Wanted, sources: Sources, candidates: Candidates) -> float:
        return self.ranked(wanted.name)[sources][0]

    def propose_records(
        self, wanted: Wanted, candidates: Candidates, chosen: Placement | None
    ) -> Iterator[Placement]:
        if chosen:
            return
        question = self.questions[wanted.name]
        bound = {scope: self._records(wanted, scope, candidates) for scope in self.scope.lists}
        replies = {scope: [each for each in scope.lists if each.is_like(scope)] for scope in bound}
        for scope, choice in bound.items():
            if any(scope in each for each in replies.values()):
                continue
            names = filter(None, map(stems, scope.names))
            points = LIST_NAME_POINTS * question.name.match(names)
            points += LIST_SIZE_POINTS * scope.text_size / max(1, self.scope.text_size)
            if not _has_fields(choice, is_likely=points >= LIST_SIZE_POINTS * MAIN_SHARE):
                continue
            # Replies to comments, say, are records of the same list.
            nested = (bound[each].entry for each in replies[scope])
            more = tuple(each for each in nested if isinstance(each, Records))
            assert isinstance(choice.entry, Records)
            entry = replace(choice.entry, more=more)
            yield replace(choice, entry=entry, points=choice.points + points)

    def _records(self, wanted: Wanted, scope: Scope, candidates: Candidates) -> Placement:
        assert scope.table
        region = RecordRegion(tuple(scope.table.nodes), scope.table.across)
        inner = NameEvidence(self.questions[wanted.name].asked.fields, scope, wanted.name)
        choice = bind_records(wanted, region, inner, candidates)
        self._inner[choice.inner] = inner
        return choice

    def score_beside(
        self, choice: Placement, made: Sequence[Placement], candidates: Candidates
    ) -> float:
        taken = {replace(s, separators=()) for other in made for s in other.sources}
        is_free = taken.isdisjoint(replace(s, separators=()) for s in choice.sources)
        return 0.0 if is_free else -inf

    def is_rival(self, best: Placement, other: Placement, candidates: Candidates) -> bool:
        if isinstance(best.entry, Records):
            return False
        question, options = self.questions[best.wanted.name], map(self._option, (best, other))
        lead = question.lead(*options)
        if lead >= self.margin:
            return False
        ours, theirs = self._option(best).owners, self._option(other).owners
        both = ours.keys() & theirs.keys()
        return sum(ours[k] in theirs[k] or theirs[k] in ours[k] for k in both) < SAME * len(both)

    def is_likely(self, placements: Sequence[Placement]) -> bool:
        """Points are log odds. Columns that have the same values add up their chances."""
        if isinstance(placements[0].entry, Records):
            return super().is_likely(placements)
        ours, same, every = self._option(placements[0]).owners, 0.0, 1.0
        for each in placements:
            theirs, odds = self._option(each).owners, exp(each.points - NOT_FOUND)
            # A column that only other pages have may be the same field in another layout.
            if both := ours.keys() & theirs.keys():
                same += odds * (sum(ours[k] == theirs[k] for k in both) >= SAME * len(both))
                every += odds
        return same >= MIN_CHANCE * every

    def finish(self, choice: Placement, candidates: Candidates) -> Placement:
        if isinstance(choice.entry, Records):
            return choice
        question, option = self.questions[choice.wanted.name], self._option(choice)
        field = typed_field(question.asked, option) or choice.entry
        self._typed[field.sources] = option
        is_sure = question.points(option, BY_ORDER) >= self.enough
        assert isinstance(field, Field)
        field = replace(field, confidence=round(1 / (1 + exp(NOT_FOUND - choice.points)), 2))
        return replace(choice, entry=field, doubt="" if is_sure else option.describe())

    def within(self, choice: Placement) -> NameEvidence:
        """Return the evidence by which the fields of a chosen list were bound."""
        return self._inner[choice.inner]

    def is_sure(self, choice: Placement) -> bool:
        """Whether the field is beyond doubt, and most of the pages or records have a value."""
        return not choice.doubt and self._option(choice).coverage > MOST

    def is_in(self, choice: Placement, records: Scope) -> bool:
        """Whether a field of the page was given a column of those records."""
        return any(each.column is self._option(choice).column for each in records.options)

    def explain(self, wanted: Wanted, made: Sequence[Placement]) -> str:
        """Say why a field was not bound, with the nearest columns that no other field has."""
        if wanted.fields:
            return "no list of such records was found"
        taken = {other.sources for other in made}
        free = [x for sources, x in self.ranked(wanted.name).items() if sources not in taken]
        verdict = "in doubt" if free and free[0][0] >= self.enough else "not found"
        nearest = " or ".join(option.describe() for _, option in free[:NEAREST])
        return f"{verdict}; the nearest are {nearest}" if nearest else verdict

    def unbound(self, wanted: Wanted, made: Sequence[Placement]) -> Entry:
        """Return the field as always null, with the nearest columns that no other field has."""
        if isinstance(entry := wanted.unbound(), Records):
            return entry
        taken = {other.sources for other in made}
        free = [x for sources, (_, x) in self.ranked(wanted.name).items() if sources not in taken]
        nearest = tuple(Suggestion(each.name, samples_of(each.texts)[0]) for each in free[:NEAREST])
        return replace(entry, nearest=nearest)

    def _option(self, choice: Placement) -> Option:
        return self._typed.get(choice.sources) or self.ranked(choice.wanted.name)[choice.sources][1]


def _has_fields(records: Placement, is_likely: bool) -> bool:
    """Whether enough of a list's fields were bound by more than their order.

    It needs fewer if it *is_likely* the wanted one, by what the page calls it or by its size.
    """
    most, sure = MOST * len(records.wanted.fields), sum(not x.doubt for x in records.inner)
    return sure > min(1, most) or (is_likely and (sure > 0 or len(records.inner) > most))


def _is_found(question: Question) -> bool:
    return any(question.points(each) >= NameEvidence.enough for each in question.options)


def _add_order_clues(questions: list[Question]) -> None:
    """Tell each question which texts the others, and the order of their names, leave to it."""
    texts = [each for each in questions if each.kind not in ("link", "image")]
    if len(texts) < MIN_ORDERED:
        return
    points = [each.points_by_text() for each in texts]
    chances = chances_by_order(points), chances_by_elimination(points, NOT_FOUND)
    for question, in_order, left_over in zip(texts, *chances, strict=True):
        question.chances = {"in order": in_order, "left over": left_over}
    # The points are taken again, since they now include the two clues above.
    beside = chances_by_neighbours([each.points_by_text() for each in texts], NOT_FOUND)
    for question, strengths in zip(texts, beside, strict=True):
        question.chances["next in order"] = strengths
