"""The evidence of resemblance: a name goes to the one column that is clearly like the old field."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from heapq import nlargest
from itertools import product
from math import inf

from scrapy_prefixwrap.bind.assignment import Evidence, Placement, bind_records
from scrapy_prefixwrap.bind.features import features
from scrapy_prefixwrap.bind.pairing import paired, shared_uniquely, unique_values
from scrapy_prefixwrap.bind.placing import ALL_FIELDS
from scrapy_prefixwrap.bind.resemblance.features import (
    is_lookalike,
    is_thin,
    medium_of,
    neighbours,
    value_features,
)
from scrapy_prefixwrap.bind.wanted import Wanted, texts_at, wanted_from, wanted_in
from scrapy_prefixwrap.bind.weights import REDESIGNS, Feature, points
from scrapy_prefixwrap.columns.candidates import Candidates, RecordRegion
from scrapy_prefixwrap.columns.column import Column, Sources
from scrapy_prefixwrap.columns.profiles import TELLING, Profile
from scrapy_prefixwrap.columns.sample import Sample
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.text import letters_of, stems
from scrapy_prefixwrap.wrapper import Wrapper
from scrapy_prefixwrap.wrapper.fields import Entry, Field, Guard, Records, map_fields, sources_in

MIN_SAME = 0.7
"""Two columns that share this many of their values are one piece of data, read in two ways."""
MIN_SHARED = 0.3
"""The share of what sets an old page apart that a new one must have to be about the same thing."""
SHORT_LIST = 4
"""A list with fewer entries on average may have only one on every page of a sample."""
SHORTLIST = 60
"""Columns whose surroundings are compared with one field's. A front page has thousands."""
_MAX_LIFT = 2 * REDESIGNS["same neighbour"]


def remembered(wrapper: Wrapper, old: Sequence[Page], new: Sample) -> dict[str, Wanted]:
    """Return the wrapper's fields, each with what it was like on the *old* pages."""
    # A value is looked for as its page spells it, and 12.5 is not found in "12.50".
    texts = (map_fields(e, lambda f: replace(f, numeric=False, flag=None)) for e in wrapper.fields)
    spelled = replace(wrapper, fields=tuple(texts))
    items = [spelled.extract(page, ALL_FIELDS) for page in old]
    samples = [Sample(grammar, old) for grammar in wrapper.grammars]
    fields, profiles = wanted_from(wrapper.fields), []
    for wanted in wanted_in(fields):
        if isinstance(field := wanted.old, Field):
            values = {number: texts_at(item, wanted.path) for number, item in enumerate(items)}
            plain = [source for source in field.sources if not source.islands]
            columns = (each.column((s,)) for each in samples for s in plain if s.node in each.slots)
            descriptions = [each.description for each in columns if each.values]
            wanted.profile = Profile.of(field, values, len(old), descriptions)
            profiles.append(wanted.profile)
    for one, other in _same_pages(old, profiles, new).items():
        for profile in profiles:
            profile.on_new_pages[other] = profile.values.get(one, [])
    return fields


def _same_pages(old: Sequence[Page], fields: Sequence[Profile], new: Sample) -> dict[int, int]:
    """Pair old and new pages that have one URL, or are about one thing by their unique values."""
    before, after = (
        [
            {
                key
                for each in columns
                for v in each.get(n, ())
                if len(key := letters_of(v)) >= TELLING
            }
            for n in range(pages)
        ]
        for columns, pages in (
            ([each.values for each in fields], len(old)),
            ([each.by_page for each in new.whole_columns], len(new.pages)),
        )
    )
    sizes = list(unique_values(before).values())
    shared = shared_uniquely(before, after).items()
    pairs = paired({p: n for p, n in shared if n >= max(2, MIN_SHARED * sizes.count(p[0]))})
    urls = {each.page.url: number for number, each in enumerate(new.pages) if each.page.url}
    return pairs | {number: urls[page.url] for number, page in enumerate(old) if page.url in urls}


class ResemblanceEvidence(Evidence):
    """Binds `remembered` fields. A label on values of the right shape is just enough."""

    weights, enough, margin = REDESIGNS, 3.0, 0.75

    def __init__(self, sample: Sample) -> None:
        self._sample = sample
        self._parts: dict[Sources, list[Sources]] = {}
        """The columns of a field that is read from several."""
        self._options, self._lists = cache(self._find_options), cache(self._bind_lists)
        self._overlap, self._by_values = cache(Profile.overlap), cache(self._score_values)

    def _score_values(self, old: Profile, new: Profile) -> float:
        return points((each for each in value_features(old, new) if each[1]), REDESIGNS)

    def _find_options(self, wanted: Wanted, candidates: Candidates) -> dict[Sources, list[Feature]]:
        """Return the features of each column that could become the field."""
        if not (old := wanted.profile) or not old.measures:
            return {}
        distinct: dict[tuple[Profile, object], Column] = {}
        for column in candidates.columns(wanted.many):
            distinct.setdefault((column.description.profile, medium_of(column.description)), column)
        rough = {column: self._by_values(old, new) for (new, _), column in distinct.items()}
        columns = [c for c in nlargest(SHORTLIST, rough, key=rough.__getitem__) if rough[c] > -inf]
        # The element around a list has all its text, and is no rival.
        listed = {_as_one_text(c) for c in columns if wanted.many and not c.is_single(0)}
        found = {
            each: features(wanted, each, candidates)
            for each in columns
            if not (listed and each.is_single(0) and _as_one_text(each) in listed)
        }
        possible = (each for each in found if points(found[each], REDESIGNS) > -inf)
        alike = {c: p for c in possible if is_lookalike(old, p := c.description.profile)}
        if all(self._overlap(next(iter(alike.values())), p) >= MIN_SAME for p in alike.values()):
            found |= {each: [*found[each], ("only look-alike", 1)] for each in alike}
        least, is_inner = self.enough - _MAX_LIFT, wanted.path != wanted.name
        kept = (each for each in found if points(found[each], REDESIGNS) >= least)
        return {each.sources: [*found[each], ("in a record", is_inner)] for each in kept}

    def reasons(self, wanted: Wanted, sources: Sources, candidates: Candidates) -> list[Feature]:
        first, *others = self._parts.get(sources, [sources])
        return [*self._options(wanted, candidates)[first], ("further place", len(others))]

    def propose(self, wanted: Wanted, candidates: Candidates, chosen: Sources) -> Iterable[Sources]:
        found = self._options(wanted, candidates)
        if not chosen:
            return list(found)
        best, *others = (self.placed(wanted, each, candidates) for each in (chosen, *found))
        for other in sorted(others, key=lambda each: -each.points):
            if self._is_second_place(best, other, candidates):
                if (both := chosen + other.sources) not in found:
                    self._parts[both] = [*self._parts.get(chosen, [chosen]), other.sources]
                return [both]
        return ()

    def propose_records(
        self, wanted: Wanted, candidates: Candidates, chosen: Placement | None
    ) -> Iterable[Placement]:
        found = self._lists(wanted, candidates)
        if not chosen:
            return found
        for each in (each for each in found if self._is_second_place(chosen, each, candidates)):
            entry, score = (
                _joined(chosen.entry, each.entry),
                chosen.points + REDESIGNS["further place"],
            )
            return [Placement(wanted, entry, score, (*chosen.inner, *each.inner))]
        return ()

    def _bind_lists(self, wanted: Wanted, candidates: Candidates) -> list[Placement]:
        """Bind the fields in each region. A list has their mean points; a lost one counts half."""
        regions = candidates.regions()
        if _most(wanted, "count") < SHORT_LIST or candidates.region:
            regions.append(candidates.region or RecordRegion((self._sample.grammar.id,)))
        shown = [each for each in wanted.fields.values() if each.old and not each.old.furniture]
        sizes = {each: _most(each, "seen") for each in shown or wanted.fields.values()}
        found = []
        for region in regions:
            placement = bind_records(wanted, region, self, candidates.within(region))
            if won := {each.wanted: each.points for each in placement.inner}:
                total = sum(size if each in won else size / 2 for each, size in sizes.items())
                mean = sum(size * won.get(each, 0) for each, size in sizes.items()) / (total or 1)
                found.append(
                    replace(
                        placement, points=mean - REDESIGNS["in a record"] * (len(wanted.fields) < 2)
                    )
                )
        return sorted(found, key=lambda each: -each.points)

    def _pairs(self, placement: Placement) -> Iterator[tuple[Profile, Profile]]:
        """Yield the old profile of each field in *placement* with that of each column it reads."""
        for each in placement.walk():
            for sources in self._parts.get(each.sources, [each.sources]):
                if each.wanted.profile and (column := self._sample.column(sources)).values:
                    yield each.wanted.profile, column.description.profile

    def score_beside(
        self, placement: Placement, made: Sequence[Placement], candidates: Candidates
    ) -> float:
        own, taken = list(self._pairs(placement)), [p for each in made for p in self._pairs(each)]
        for (old, new), (other_old, other_new) in product(own, taken):
            # Two fields that were different must not become one piece of data.
            small, large = sorted(each.measures["seen"] for each in (new, other_new))
            is_same = small >= MIN_SAME * large and self._overlap(new, other_new) >= MIN_SAME
            if is_same and self._overlap(old, other_old) < MIN_SAME / (
                1 if new is other_new else 2
            ):
                return -inf
        # What is read from several places has the neighbours of each.
        lifts = (neighbours(old, new, taken) for old, new in own if old is own[0][0])
        return REDESIGNS["same neighbour"] * max(lifts)

    def is_rival(self, best: Placement, other: Placement, candidates: Candidates) -> bool:
        is_weak = best.points < self.enough + _MAX_LIFT and is_thin(*next(self._pairs(best)))
        least = max(self.enough - self.margin, best.points - self.margin * (1 + is_weak))
        return other.points >= least and not (
            self._repeats(best, other) or self._completes(best, other, candidates)
        )

    def finish(self, placement: Placement, candidates: Candidates) -> Placement:
        """Of several lists in the same mark-up, read only the one that has the old heading."""
        entry, lists = placement.entry, self._sample.nesting.lists
        if not isinstance(entry, Records) or len(entry.nodes) > 1:
            return placement
        outer = lists[entry.nodes[0]][:-1]
        headings = {
            n
            for old, _ in self._pairs(placement)
            for f in ("around", "before")
            for n in old.signs[f]
        }
        for column in self._sample.whole_columns if len(outer) > candidates.depth else ():
            source, texts = column.sources[0], set(column.values.values())
            if lists[source.node] == outer and not source.attribute:
                own = [text for text in texts if "".join(stems(text)) in headings]
                if len(own) == 1 < len(texts):
                    guards = (Guard(source.node, own[0]),)
                    return replace(placement, entry=replace(entry, guards=guards))
        return placement

    def _repeats(self, one: Placement, other: Placement) -> bool:
        pairs = product(self._pairs(one), self._pairs(other))
        return any(self._overlap(a, b) >= MIN_SAME for (_, a), (_, b) in pairs)

    def _is_second_place(self, best: Placement, other: Placement, candidates: Candidates) -> bool:
        # The second place of a single value has few values, and so few points. It fills the gaps.
        least = max(self.enough, best.points - _MAX_LIFT if best.wanted.many else best.points / 2)
        is_other = other.points >= least and not self._repeats(best, other)
        return is_other and self._completes(best, other, candidates)

    def _completes(self, best: Placement, other: Placement, candidates: Candidates) -> bool:
        """Whether the new layout has in two places what the old one had in one."""
        both = (self._sample.column(each.sources).keys(candidates.depth) for each in (best, other))
        if not best.wanted.many and set.intersection(*both):
            return False
        # Together they must come nearer to the old number of values.
        shared = {old for old, _ in self._pairs(best)} & {old for old, _ in self._pairs(other)}
        had, more = (
            sum(_rate(new) for old, new in self._pairs(each) if old in shared)
            for each in (best, other)
        )
        return had * (had + more) < sum(map(_rate, shared)) ** 2


def _rate(profile: Profile) -> float:
    """Return the number of values on an average page."""
    return profile.measures["count"] * profile.measures["coverage"]


def _most(wanted: Wanted, measure: str) -> float:
    """Return the greatest value of a measure among the old fields in *wanted*."""
    profiles = (each.profile for each in wanted_in({"": wanted}) if each.profile)
    return max((each.measures.get(measure, 0) for each in profiles), default=0)


def _as_one_text(column: Column) -> tuple[str, ...]:
    return tuple(letters_of("".join(values)) for _, values in sorted(column.by_page.items()))


def _joined(one: Entry, other: Entry) -> Entry:
    """Return the entry that reads the places of both."""
    if isinstance(one, Records) and isinstance(other, Records):
        fields = tuple(map(_joined, one.fields, other.fields))
        return replace(one, nodes=one.nodes + other.nodes, fields=fields)
    assert isinstance(one, Field)
    return replace(one, sources=tuple(sources_in((one, other))))
