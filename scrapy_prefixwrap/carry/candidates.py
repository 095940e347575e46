"""What a new grammar has to offer: the columns that a field could be, and the lists of records."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from heapq import nlargest
from itertools import islice, takewhile
from math import log
from typing import NamedTuple

from scrapy_prefixwrap.carry.assemble import leaves
from scrapy_prefixwrap.carry.known import Known
from scrapy_prefixwrap.carry.places import Place, Survey, homes_of, medium_of
from scrapy_prefixwrap.carry.portraits import Portrait, Sheets
from scrapy_prefixwrap.carry.sheet import Sign
from scrapy_prefixwrap.schema.columns import Key
from scrapy_prefixwrap.schema.model import Cut, Entry, Records, Source, entries_in
from scrapy_prefixwrap.schema.values import LINKS
from scrapy_prefixwrap.ufre.grammar import Repeat, walk

MIN_SINGLE = 0.9
"""The share of its values that must be alone in their record for a column to be a string."""
MIN_CUT = 0.8
"""The share of a column's texts that an old field's cut must suit to be tried on it."""
MIN_VALUES = 3
MAX_CUT = 200
"""It takes this many texts, none longer than this, to tell their common words from chance."""
MAX_FIXED = 3
"""Words that a value may keep at one end, such as a unit."""
MIN_LISTS = 0.25
"""The share of a column's texts that must have a separator for it to be offered as a list."""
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


class Supply:
    def __init__(self, survey: Survey, suggested: Sequence[Entry], old: Sequence[Source]) -> None:
        """The ways in which *old* sources were cut and parted are tried on every place."""
        self._survey = survey
        self._sheets = Sheets(survey.pages)
        self._portraits: dict[object, Portrait] = {}
        self._offered: dict[tuple[Region | None, bool], list[Candidate]] = {}
        fields = sorted((f for _, f in leaves(suggested)), key=lambda field: field.furniture)
        groups = [list(filter(None, map(survey.place, field.sources))) for field in fields]
        groups += [[place] for group in groups if len(group) > 1 for place in group]
        whole = survey.places[::-1]
        texts = [*whole, *_parts(whole, {s.cut for s in old if s.cut}), *_cores(whole)]
        texts += list(_lists(texts, {s.separators for s in old if s.separators}))
        groups += [[place] for place in texts]
        self._all = [self._candidate(group) for group in groups if any(p.values for p in group)]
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

    def shortlist(self, field: Portrait) -> frozenset[Portrait]:
        """The columns that share the most of their rarer traits with *field*."""
        scores: defaultdict[Portrait, float] = defaultdict(float)
        for trait, share in field.telling():
            holders = self._index.get(trait, ())
            if 0 < len(holders) <= MAX_HOLDERS:
                weight = log(2 * MAX_HOLDERS / len(holders))
                for portrait, other in holders:
                    scores[portrait] += weight * min(share, other)
        return frozenset(nlargest(SHORTLIST, scores, key=scores.__getitem__))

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

    def candidates(self, region: Region | None, many: bool) -> list[Candidate]:
        """The different columns of a page or of a region's records: lists, or else strings."""
        if (region, many) not in self._offered:
            depth = 1 + (region.depth if region else 0)
            offered: dict[tuple[Portrait, str], Candidate] = {}
            for each in self._all:
                if region and not self._within([source.node for source in each.sources], region):
                    continue
                if each.sources[0].separators and not many:
                    continue
                if many or len({key[:depth] for key in each.keys}) >= MIN_SINGLE * len(each.keys):
                    offered.setdefault((each.portrait, each.medium), each)
            self._offered[region, many] = list(offered.values())
        return self._offered[region, many]

    def _within(self, nodes: Sequence[int], region: Region) -> bool:
        around = self._survey.layout.around
        return all(not around[node].isdisjoint(region.nodes) for node in nodes)


def _parts(places: Sequence[Place], cuts: set[Cut]) -> Iterator[Place]:
    """Texts that still have the words around which an old field was cut out."""
    for cut in sorted(cuts, key=repr):
        words = [literal for literal in cut.literals if literal]
        for place in places:
            unsuited = (1 for text in place.values.values() if not all(w in text for w in words))
            allowed = int((1 - MIN_CUT) * len(place.values))
            if next(islice(unsuited, allowed, None), None) is None:
                part = place.part(cut)
                if part.values and part.values != place.values:
                    yield part


def _cores(places: Sequence[Place]) -> Iterator[Place]:
    """Texts without the words that all of them start or end with."""
    for place in places:
        texts = set(place.values.values())
        if (
            len(texts) < MIN_VALUES
            or place.source.attribute in LINKS
            or max(map(len, texts)) > MAX_CUT
        ):
            continue
        words = [text.split(" ") for text in texts]
        first, last = _shared(words), _shared([each[::-1] for each in words])[::-1]
        befores = ["".join(word + " " for word in first[:n]) for n in range(len(first) + 1)]
        afters = ["".join(" " + word for word in last[n:]) for n in range(len(last) + 1)]
        # The old field may have had some of those words, so one end is cut at every word.
        ends = [(b, a) for b in ("", befores[-1]) for a in ("", *afters[:MAX_FIXED])]
        ends += [(b, a) for b in befores[-MAX_FIXED:] for a in ("", afters[0])]
        yield from (
            place.part(Cut(pair, strict=False)) for pair in dict.fromkeys(ends) if any(pair)
        )


def _lists(places: Sequence[Place], separators: set[tuple[str, ...]]) -> Iterator[Place]:
    """Texts that may be lists, as an old field was or as words between commas."""
    for signs in sorted({*separators, (", ",)}):
        for place in places:
            texts = place.values.values()
            if place.source.attribute in LINKS or max(map(len, texts), default=0) > MAX_CUT:
                continue
            if sum(any(sign in text for sign in signs) for text in texts) > MIN_LISTS * len(texts):
                yield place.listed(signs)


def _shared(rows: list[list[str]]) -> list[str]:
    columns = takewhile(lambda column: len(set(column)) == 1, zip(*rows, strict=False))
    return [column[0] for column in columns]
