"""The evidence of resemblance: a name goes to the one column that is clearly like the old field."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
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
from scrapy_prefixwrap.bind.weights import REDESIGNS, points
from scrapy_prefixwrap.columns.candidates import Candidates, RecordRegion
from scrapy_prefixwrap.columns.column import Column
from scrapy_prefixwrap.columns.profiles import MIN_DISTINCTIVE_LENGTH, Profile
from scrapy_prefixwrap.columns.sample import Sample
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.text import letters_of, stems
from scrapy_prefixwrap.wrapper import Wrapper
from scrapy_prefixwrap.wrapper.fields import Entry, Field, Guard, Records, map_fields, sources_in

MIN_POINTS = 3.0
"""The points that carry a name. A label on values of the right shape has just so many."""
MIN_SAME = 0.7
"""Two columns that share this many of their values are one piece of data, read in two ways."""
MIN_SHARED = 0.3
"""The share of what sets an old page apart that a new one must have to be about the same thing."""
SHORT_LIST = 4
"""A list with fewer entries on average may have only one on every page of a sample."""
MAX_COMPARED = 60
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
            wanted.profile = Profile.of(field, values, len(old), [c for c in columns if c.values])
            profiles.append(wanted.profile)
    pairs = _same_pages(old, profiles, new)
    for profile in profiles:
        profile.same_pages = pairs
    return fields


def _same_pages(old: Sequence[Page], fields: Sequence[Profile], new: Sample) -> dict[int, int]:
    """Pair old and new pages that have one URL, or are about one thing by their unique values."""

    def telling(profiles: Iterable[Mapping[int, list[str]]], page: int) -> list[str]:
        keys = (letters_of(value) for values in profiles for value in values.get(page, ()))
        return [key for key in keys if len(key) >= MIN_DISTINCTIVE_LENGTH]

    before = [telling((each.values for each in fields), page) for page in range(len(old))]
    after = [telling((c.by_page for c in new.whole_columns), each.number) for each in new.pages]
    sizes = list(unique_values(before).values())
    shared = shared_uniquely(before, after).items()
    pairs = paired({p: n for p, n in shared if n >= max(2, MIN_SHARED * sizes.count(p[0]))})
    urls = {each.page.url: number for number, each in enumerate(new.pages) if each.page.url}
    return pairs | {number: urls[page.url] for number, page in enumerate(old) if page.url in urls}


class ResemblanceEvidence(Evidence):
    """Binds `remembered` fields."""

    margin = 0.75

    def __init__(self) -> None:
        self._options, self._overlap = cache(self._find_options), cache(Profile.overlap)
        self._by_values = cache(_score_values)

    def propose(
        self, wanted: Wanted, candidates: Candidates, chosen: Placement | None
    ) -> Iterable[Placement]:
        found = self._options(wanted, candidates)
        if not chosen:
            return found
        # The second place of a single value has few values, and so few points. It fills the gaps.
        least = max(MIN_POINTS, chosen.points - _MAX_LIFT if wanted.many else chosen.points / 2)
        for other in (x for x in found if x.points >= least and not self._repeats(chosen, x)):
            if _completes(chosen, other, candidates):
                entry = _joined(chosen.entry, other.entry)
                columns, inner = chosen.columns + other.columns, chosen.inner + other.inner
                both = replace(chosen, entry=entry, columns=columns, inner=inner)
                return [both.with_reasons(("further place", 1))]
        return ()

    def _find_options(self, wanted: Wanted, candidates: Candidates) -> list[Placement]:
        found = (self._lists if wanted.fields else self._values)(wanted, candidates)
        return sorted(found, key=lambda each: -each.points)

    def _values(self, wanted: Wanted, candidates: Candidates) -> Iterator[Placement]:
        """Yield each column that could become the field."""
        if not (old := wanted.profile) or not old.measures:
            return
        distinct: dict[tuple[Profile, object], Column] = {}
        for column in candidates.columns(wanted.many):
            distinct.setdefault((column.description.profile, medium_of(column)), column)
        rough = {column: self._by_values(old, new) for (new, _), column in distinct.items()}
        columns = [
            c for c in nlargest(MAX_COMPARED, rough, key=rough.__getitem__) if rough[c] > -inf
        ]
        # The element around a list has all its text, and is no rival.
        listed = {_as_one_text(c) for c in columns if wanted.many and not c.is_single(0)}
        found = {
            Placement.of(wanted, each, features(wanted, each, candidates)): each.description.profile
            for each in columns
            if not (listed and each.is_single(0) and _as_one_text(each) in listed)
        }
        alike = [
            new for each, new in found.items() if each.points > -inf and is_lookalike(old, new)
        ]
        is_alone = all(self._overlap(alike[0], new) >= MIN_SAME for new in alike)
        for each, new in found.items():
            each = each.with_reasons(("only look-alike", is_alone and new in alike))
            if each.points >= MIN_POINTS - _MAX_LIFT:
                yield each.with_reasons(("in a record", wanted.path != wanted.name))

    def _lists(self, wanted: Wanted, candidates: Candidates) -> Iterator[Placement]:
        """Bind the fields in each region. A list has their mean points; a lost one counts half."""
        regions = candidates.regions()
        if _most(wanted, "count") < SHORT_LIST or candidates.region:
            regions.append(candidates.region or RecordRegion((candidates.sample.grammar.id,)))
        shown = [each for each in wanted.fields.values() if each.old and not each.old.furniture]
        sizes = {each: _most(each, "seen") for each in shown or wanted.fields.values()}
        for region in regions:
            placement = bind_records(wanted, region, self, candidates.within(region))
            if won := {each.wanted: each.points for each in placement.inner}:
                total = sum(size if each in won else size / 2 for each, size in sizes.items())
                mean = sum(size * won.get(each, 0) for each, size in sizes.items()) / (total or 1)
                mean -= REDESIGNS["in a record"] * (len(wanted.fields) < 2)
                yield replace(placement, points=mean)

    def score_beside(self, placement: Placement, made: Sequence[Placement]) -> float:
        own, taken = list(_pairs(placement)), [pair for each in made for pair in _pairs(each)]
        for (old, new), (other_old, other_new) in product(own, taken):
            # Two fields that were different must not become one piece of data.
            small, large = sorted(each.measures["seen"] for each in (new, other_new))
            is_same = small >= MIN_SAME * large and self._overlap(new, other_new) >= MIN_SAME
            least = MIN_SAME if new is other_new else MIN_SAME / 2
            if is_same and self._overlap(old, other_old) < least:
                return -inf
        # What is read from several places has the neighbours of each.
        lifts = (neighbours(old, new, taken) for old, new in own if old is own[0][0])
        return REDESIGNS["same neighbour"] * max(lifts)

    def choose(self, ranked: Sequence[Placement], candidates: Candidates) -> Placement | None:
        """Take the best placement if it has enough points, and no other data has nearly as many."""
        best = ranked[0]
        is_weak = best.points < MIN_POINTS + _MAX_LIFT and is_thin(*next(_pairs(best)))
        least = max(MIN_POINTS - self.margin, best.points - self.margin * (1 + is_weak))
        rivals = (x for x in ranked[1:] if x.points >= least and not self._repeats(best, x))
        is_clear = best.points >= MIN_POINTS and all(
            _completes(best, x, candidates) for x in rivals
        )
        return _under_old_heading(best, candidates) if is_clear else None

    def _repeats(self, one: Placement, other: Placement) -> bool:
        pairs = product(_pairs(one), _pairs(other))
        return any(self._overlap(a, b) >= MIN_SAME for (_, a), (_, b) in pairs)


def _score_values(old: Profile, new: Profile) -> float:
    return points((each for each in value_features(old, new) if each[1]), REDESIGNS)


def _pairs(placement: Placement) -> Iterator[tuple[Profile, Profile]]:
    """Yield the old profile of each field in *placement* with that of each column it reads."""
    for each in placement.walk():
        if old := each.wanted.profile:
            yield from ((old, c.description.profile) for c in each.columns if c.values)


def _completes(best: Placement, other: Placement, candidates: Candidates) -> bool:
    """Whether the new layout has in two places what the old one had in one."""
    both = (candidates.sample.column(each.sources).keys(candidates.depth) for each in (best, other))
    if not best.wanted.many and set.intersection(*both):
        return False
    # Together they must come nearer to the old number of values.
    shared = {old for old, _ in _pairs(best)} & {old for old, _ in _pairs(other)}
    had, more = (sum(_rate(new) for old, new in _pairs(x) if old in shared) for x in (best, other))
    return had * (had + more) < sum(map(_rate, shared)) ** 2


def _under_old_heading(placement: Placement, candidates: Candidates) -> Placement:
    """Of several lists in the same mark-up, read only the one that has the old heading."""
    entry, lists = placement.entry, candidates.sample.nesting.lists
    if not isinstance(entry, Records) or len(entry.nodes) > 1:
        return placement
    outer = lists[entry.nodes[0]][:-1]
    signs = (old.signs[family] for old, _ in _pairs(placement) for family in ("around", "before"))
    headings = set().union(*signs)
    for column in candidates.sample.whole_columns if len(outer) > candidates.depth else ():
        if lists[node := column.sources[0].node] == outer and not column.attribute:
            own = [text for text in column.distinct if "".join(stems(text)) in headings]
            if len(own) == 1 < len(column.distinct):
                return replace(placement, entry=replace(entry, guards=(Guard(node, own[0]),)))
    return placement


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
