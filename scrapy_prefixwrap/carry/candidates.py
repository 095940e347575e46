"""What a new grammar has to offer: the columns that a field could be, and the lists of records."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from heapq import nlargest
from math import log
from typing import NamedTuple, TypeAlias

from scrapy_prefixwrap.carry.assemble import leaves
from scrapy_prefixwrap.carry.known import Known
from scrapy_prefixwrap.carry.places import Place, Survey, homes_of, medium_of
from scrapy_prefixwrap.carry.portraits import Portrait, Sheets
from scrapy_prefixwrap.carry.sheet import Sign
from scrapy_prefixwrap.carry.variants import with_variants
from scrapy_prefixwrap.page.scripts import MEMBER
from scrapy_prefixwrap.schema.columns import Key
from scrapy_prefixwrap.schema.furniture import LINKED_DATA
from scrapy_prefixwrap.schema.model import Entry, Records, Source, entries_in
from scrapy_prefixwrap.ufre.grammar import Repeat, walk

MIN_SINGLE = 0.9
"""The share of its values that must be alone in their record for a column to be a string."""
CROWD = 3000
"""With more columns than this, a script's state is offered only if fields were read from one."""
SHORTLIST = 80
"""Columns that are weighed for one field. A front page has thousands, and hundreds of fields."""
MAX_HOLDERS = 400
"""A trait of more columns than this narrows nothing down."""


class Region(NamedTuple):
    """Nodes that each give a record."""

    nodes: tuple[int, ...]
    depth: int
    """Lists around a record, its own included."""
    across: bool = False


@dataclass(frozen=True, eq=False)
class Candidate:
    sources: tuple[Source, ...]
    keys: frozenset[Key]
    portrait: Portrait
    """Shared by all candidates that have the same values."""
    medium: str = ""

    @property
    def is_part(self) -> bool:
        """Whether it is one of several values in a text."""
        return any(source.cut and len(source.cut.literals) > 2 for source in self.sources)


Offer: TypeAlias = dict[Portrait, list[Candidate]]
"""Candidates by their values: one for each medium that has them."""


class Supply:
    def __init__(
        self,
        survey: Survey,
        suggested: Sequence[Entry],
        old: Sequence[Source],
        scripts: bool = False,
    ) -> None:
        """The ways in which *old* sources were cut and parted are tried on every place.

        *scripts* says that some field was read from a script.
        """
        self._survey = survey
        self._sheets = Sheets(survey.pages)
        self._portraits: dict[object, Portrait] = {}
        self._offered: dict[tuple[Region | None, bool], Offer] = {}
        fields = sorted((f for _, f in leaves(suggested)), key=lambda field: field.furniture)
        groups = [list(filter(None, map(survey.place, field.sources))) for field in fields]
        groups += [[place] for group in groups if len(group) > 1 for place in group]
        groups += [[place] for place in with_variants(survey.places[::-1], old)]
        if len(groups) > CROWD and not scripts:
            groups = [group for group in groups if not any(map(_is_state, group))]
        self._all = [self._candidate(group) for group in groups if any(p.values for p in group)]
        self._ranks = {portrait: rank for rank, portrait in enumerate(self._portraits.values())}
        lists = survey.layout.lists
        records = (entry for _, entry in entries_in(tuple(suggested)) if type(entry) is Records)
        repeats = (node.id for node in walk(survey.observed.grammar) if type(node) is Repeat)
        regions = [
            *(Region(e.nodes, max(len(lists[n]) for n in e.nodes), e.across) for e in records),
            *(Region((node,), len(lists[node])) for node in repeats),
        ]
        self._regions = list(dict.fromkeys(regions))

    @property
    def portraits(self) -> list[Portrait]:
        return list(self._portraits.values())

    def _candidate(self, places: list[Place]) -> Candidate:
        values: Known = defaultdict(list)
        for place in places:
            for page, texts in place.by_page.items():
                values[page] += texts
        content = tuple((page, *values[page]) for page in sorted(values))
        if content not in self._portraits:
            homes = homes_of(self._survey.observed, (place.source for place in places))
            self._portraits[content] = Portrait(values, self._sheets, homes)
        keys = frozenset(key for place in places for key in place.values)
        sources = tuple(place.source for place in places)
        medium = medium_of(self._survey.observed, sources[0])
        return Candidate(sources, keys, self._portraits[content], medium)

    def shortlist(self, field: Portrait) -> list[Portrait]:
        """The columns that share the most of their rarer traits with *field*."""
        scores: defaultdict[Portrait, float] = defaultdict(float)
        for trait, share in field.telling():
            holders = self._index.get(trait, ())
            if 0 < len(holders) <= MAX_HOLDERS:
                weight = log(2 * MAX_HOLDERS / len(holders))
                for portrait, other in holders:
                    scores[portrait] += weight * min(share, other)
        return sorted(
            nlargest(SHORTLIST, scores, key=scores.__getitem__), key=self._ranks.__getitem__
        )

    @cached_property
    def _index(self) -> dict[Sign, list[tuple[Portrait, float]]]:
        index = defaultdict(list)
        for portrait in self._portraits.values():
            for trait, share in portrait.telling():
                index[trait].append((portrait, share))
        return index

    def regions(self, around: Region | None, short: bool) -> list[Region]:
        """The lists in a record or a page, and itself: a *short* list may show only one entry."""
        around = around or Region((self._survey.observed.grammar.id,), 0)
        inner = (
            r for r in self._regions if r.depth > around.depth and self._within(r.nodes, around)
        )
        return [*inner, around] if short else list(inner)

    def candidates(self, region: Region | None, many: bool) -> Offer:
        """The different columns of a page or of a region's records: lists, or else strings."""
        if (region, many) not in self._offered:
            depth = 1 + (region.depth if region else 0)
            offered: Offer = {}
            for each in self._all:
                if region and not self._within([source.node for source in each.sources], region):
                    continue
                if many or _is_single(each, depth):
                    same = offered.setdefault(each.portrait, [])
                    same += [each] * all(other.medium != each.medium for other in same)
            self._offered[region, many] = offered
        return self._offered[region, many]

    def _within(self, nodes: Sequence[int], region: Region) -> bool:
        around = self._survey.layout.around
        return all(not around[node].isdisjoint(region.nodes) for node in nodes)


def _is_single(candidate: Candidate, depth: int) -> bool:
    records = {key[:depth] for key in candidate.keys}
    return not candidate.sources[0].separators and len(records) >= MIN_SINGLE * len(candidate.keys)


def _is_state(place: Place) -> bool:
    """Whether it is in a script other than the JSON-LD that describes the page."""
    script = next((each.symbol for each in place.trail if each.symbol.tag == MEMBER), None)
    return script is not None and LINKED_DATA not in script.marks
