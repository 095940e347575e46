"""The ways in which a named field may be read, each with its features."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from math import exp

from scrapy_prefixwrap.bind.assignment import Placement
from scrapy_prefixwrap.bind.by_name.features import PROSE, is_worth_scoring
from scrapy_prefixwrap.bind.by_name.prices import reduced_prices
from scrapy_prefixwrap.bind.by_name.types import can_be_typed
from scrapy_prefixwrap.bind.by_name.wording import Name
from scrapy_prefixwrap.bind.features import features
from scrapy_prefixwrap.bind.wanted import Wanted
from scrapy_prefixwrap.bind.weights import NAMES, NOT_FOUND, points
from scrapy_prefixwrap.columns.candidates import Candidates
from scrapy_prefixwrap.columns.column import Column
from scrapy_prefixwrap.columns.overview import Overview
from scrapy_prefixwrap.columns.place import MAJORITY
from scrapy_prefixwrap.text import stems
from scrapy_prefixwrap.wrapper.fields import Cut

MAX_OPTIONS = 12
"""Options that a field keeps. The others have too few points to change any chance."""
MIN_AGREEMENT = 0.8
"""Two columns that agree on this share of the pages or records are no rivals."""
MIN_CLAIM = 0.05
"""A field with a lesser chance of being a column is no rival for that column."""
MIN_SUGGESTED = -0.5
"""The points of a visible text under a label that is not understood."""
MAX_LAYOUT_GAP = 2.0
"""Points by which a field's place in another layout may be worse than its best place."""

_RULING_OUT = ("other label", "wrong kind", "other kind", "list of one", "claimed")
_INCOMPLETE = ("missing", "missing though named", "lead")
_LISTED = ("", "name", "person", "term")
"""Kinds of which several values that are asked for as one are joined."""


def is_plausible(option: Placement) -> bool:
    """Whether so little speaks against an option that it is worth suggesting to the user."""
    against = (strength for name, strength in option.reasons if name in _RULING_OUT)
    return option.points >= MIN_SUGGESTED and max(against, default=0) <= MAJORITY


def ranked_options(wanted: Wanted, candidates: Candidates) -> list[Placement]:
    """Return the ways to read a field, whatever the other fields are, the best first."""
    overview, options = candidates.overview, list[Placement]()
    for name in wanted.words.meanings() if wanted.words else ():
        worthy = (each for each in overview.columns if is_worth_scoring(name, each, overview))
        columns, meant = name.chosen_among(overview.columns) or worthy, replace(wanted, words=name)
        forms = (form for each in columns for form in _forms(name, each, overview))
        options += (Placement.of(wanted, x, features(meant, x, candidates)) for x in forms)
    best = {each.column.sources: each for each in sorted(options, key=lambda each: each.points)}
    return sorted(best.values(), key=lambda each: -each.points)


def best_options(wanted: Wanted, candidates: Candidates) -> list[Placement]:
    """Return the best ways to read a field that give values of its type."""
    best = ranked_options(wanted, candidates)[: 4 * MAX_OPTIONS]
    return list(islice((x for x in best if can_be_typed(wanted, x.column)), MAX_OPTIONS))


def _forms(name: Name, column: Column, overview: Overview) -> Iterator[Column]:
    """Yield the column as it is or, for one value from a list, its entries and all as one text."""
    source, description, place = column.sources[0], column.description, column.place
    if name.many or not (source.separators or overview.is_in_list(column)):
        # An element that has only a list would run the entries together.
        if not (name.kind in _LISTED and place.is_bare_list):
            yield column
        if name.kind in PROSE and not source.cut and name.match([stems(place.caption)]):
            yield column.part(Cut((f"{place.caption} ", ""), strict=False))
    elif not source.separators:
        is_joined = name.kind in (*_LISTED, *PROSE) and not (source.cut or description.is_link)
        first, last = (column.entry(index, overview.depth) for index in (0, -1))
        if column.in_breadcrumb and name.is_category:
            # The last step of a breadcrumb may be the page itself.
            is_own = overview.headline and overview.agreement(last, overview.headline)
            forms = [column.entry(-2, overview.depth) if is_own else last]
        elif not source.unit and (place.is_among_others(overview.depth) or not is_joined):
            is_one = overview.opens(column) or not overview.is_listed(column)
            forms = [first] if is_one else [] if name.kind in PROSE else [first, last]
        else:  # An index would also count the entries that have another unit.
            forms = [column.joined(" " if name.kind in PROSE else ", ", overview.depth)]
        yield from (each for each in forms if each.values)


def with_rivalry(alone: dict[Wanted, list[Placement]]) -> dict[Wanted, list[Placement]]:
    """Return each field's options, with what the other fields' options say about them.

    A column loses if a surer field probably reads the same text. Where the other fields are found,
    this one probably is there too, so a column gains if it leads those that are left.
    """
    claims = []
    for options in alone.values():
        total = exp(NOT_FOUND) + sum(exp(each.points) for each in options)
        claims += [(x, chance) for x in options if (chance := exp(x.points) / total) >= MIN_CLAIM]

    def claimed(option: Placement) -> float:
        return min(1, sum(chance for other, chance in claims if _takes_from(other, option)))

    found = {}
    for wanted, options in alone.items():
        others = (
            min(1, sum(c for x, c in claims if x.wanted is w)) for w in alone if w is not wanted
        )
        others_found = sum(others) / max(2, len(alone) - 1)
        taken = {each: claimed(each) for each in options}
        free = {each: exp(min(each.points, NOT_FOUND)) * (1 - taken[each]) for each in options}
        scale = others_found / (1 + sum(islice(free.values(), MAX_OPTIONS)))
        rivalled = (
            each.with_reasons(("claimed", taken[each]), ("lead", scale * odds))
            for each, odds in free.items()
        )
        found[wanted] = sorted(rivalled, key=lambda each: -each.points)
    return found


def _takes_from(other: Placement, option: Placement) -> bool:
    """Whether a surer field reads the same text. A main text may hold a title and paragraphs."""
    if other.wanted is option.wanted or other.points <= option.points:
        return False
    name, column = other.wanted.words, option.column
    is_held = (name and name.kind == "title") or other.wanted.many != option.wanted.many
    return not (is_held and column.in_main_text) and column.place.overlaps(other.column.place)


def chance_of(options: Sequence[Placement], overview: Overview) -> float:
    """Return the chance that the first of a field's *options* is right.

    Points are log odds against "not found". Columns with the same values add up their odds. A
    column that only other pages have is no rival, since it may be the field in another layout.
    If the page has no word for a special name, such as ``deposit``, its only price is a toss-up.
    """
    same, every = 0.0, 1.0
    for each in options:
        if (agreement := overview.agreement(options[0].column, each.column)) is not None:
            odds = exp(each.points - NOT_FOUND)
            same, every = same + odds * (agreement >= MIN_AGREEMENT), every + odds
    return min(same / every, 1 - dict(options[0].reasons).get("unnamed", 0) / 2)


def completed(
    best: Placement, options: Iterable[Placement], taken: list[Column], overview: Overview
) -> Column:
    """Return the *best* option's column, with the other places in which some pages have the field.

    A reduced price comes before the usual one. A place in another layout fills the column's gaps.
    """
    column, name = best.column, best.wanted.words

    def is_free(other: Column) -> bool:
        return not any(other.place.overlaps(c.place) for c in taken)

    if name and name.kind == "price" and not (name.is_former or name.many):
        for reduced in islice(filter(is_free, reduced_prices(column, overview)), 1):
            column = reduced.or_else(column)
    least = max(NOT_FOUND, _points_if_complete(best) - MAX_LAYOUT_GAP)
    for other in (each.column for each in options if _points_if_complete(each) >= least):
        if overview.agreement(column, other) is None and is_free(other):
            column = column.or_else(other)
    return column


def _points_if_complete(option: Placement) -> float:
    """Return the points that an option would have if every page or record had a value."""
    return points((each for each in option.reasons if each[0] not in _INCOMPLETE), NAMES)
