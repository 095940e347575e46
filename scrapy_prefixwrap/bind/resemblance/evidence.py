"""The evidence of resemblance: a name goes to the one column that is clearly like the old field."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property
from heapq import nlargest
from math import inf, log

from scrapy_prefixwrap.bind.assignment import Evidence, Placement, bind_records
from scrapy_prefixwrap.bind.candidates import Candidates, RecordRegion
from scrapy_prefixwrap.bind.columns import Sources
from scrapy_prefixwrap.bind.resemblance.mentions import Sign
from scrapy_prefixwrap.bind.resemblance.points import (
    ENOUGH,
    FIXED,
    MARGIN,
    is_lookalike,
    is_thin,
    likeness,
    neighbours,
    pair_pages,
    weigh,
)
from scrapy_prefixwrap.bind.resemblance.profiles import ValueProfile, WordIndexes
from scrapy_prefixwrap.bind.wanted import Wanted, fields_in, texts_at
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.page.formats import tree_of
from scrapy_prefixwrap.page.scripts import MEMBER
from scrapy_prefixwrap.page.virtual import Tree
from scrapy_prefixwrap.schema.columns import Observed
from scrapy_prefixwrap.schema.furniture import LINKED_DATA
from scrapy_prefixwrap.schema.model import Entry, Field, Guard, Records, Source, map_fields
from scrapy_prefixwrap.text import letters_of
from scrapy_prefixwrap.wrapper import Style, Wrapper

SAME = 0.7
"""Two columns that share this many of their values are one piece of data, read in two ways."""
LIFT = 2.0
"""The most points that a candidate can gain by its neighbours."""
SHORT_LIST = 4
"""A list with fewer entries on average may have only one on every page of a sample."""
SOLE = 1.25
"""Points for being the only price, say, or the only prose that is on as many pages."""
CUT = 0.3
"""Points lost by a part of a text. Where a whole text does as well, it is the likelier."""
FRAGMENT = 1.5
"""Points lost by a text that breaks off at a link or a paragraph, where the old one went on."""
IN_RECORD = 1.0
"""Points for standing in a list of records, whose other fields must match too."""
FURTHER = 0.1
"""Points for a second place that has the values which the first one lacks."""
CROWD = 3000
"""With more columns than this, a script's state is a candidate only for fields that were in one."""
SHORTLIST = 80
"""Columns that are weighed for one field. A front page has thousands, and hundreds of fields."""
MAX_HOLDERS = 400
"""A trait of more columns than this narrows nothing down."""


class ResemblanceEvidence(Evidence):
    """Compares the *fields* of *wrapper*, as its *old* pages show them, with the *candidates*."""

    enough, margin = ENOUGH, MARGIN

    def __init__(
        self,
        wrapper: Wrapper,
        fields: tuple[Entry, ...],
        old: Sequence[Page],
        candidates: Candidates,
    ) -> None:
        # A value is looked for as its page spells it, and 12.5 is not found in "12.50".
        as_texts = (
            map_fields(each, lambda f: replace(f, numeric=False, flag=None)) for each in fields
        )
        spelled = replace(wrapper, fields=tuple(as_texts))
        items = [spelled.extract(page, Style(furniture=True)) for page in old]
        grammar, indexes = wrapper.grammar, WordIndexes(old)
        observed = Observed(grammar, [tree_of(page, "html", grammar.unrepaired) for page in old])
        self.old: dict[str, ValueProfile] = {}
        """What each field was like, by its dotted name."""
        self._media: dict[str, str] = {}
        for path, field in fields_in(fields):
            values = {number: texts_at(item, path) for number, item in enumerate(items)}
            elements = _elements(observed, field.sources)
            self.old[path] = ValueProfile.of(field, values, indexes, elements, path != field.name)
            self._media[path] = _medium(observed, field.sources[0]) if field.sources else "text"
        self._fragments = {
            path
            for path, f in fields_in(fields)
            if any(_is_fragment(observed, s) for s in f.sources)
        }
        self._sample = candidates.sample
        self._indexes = WordIndexes([each.page for each in self._sample.pages])
        columns = [each.sources for each in candidates.columns(many=True)]
        shown = [self._media[path] for path, field in fields_in(fields) if not field.furniture]
        if len(columns) > CROWD and MEMBER not in shown:
            columns = [each for each in columns if not _is_state(self._sample.observed, each[0])]
        self._by_values: dict[object, ValueProfile] = {}
        self._profiles = {sources: [self._profile(sources)] for sources in columns}
        """The profile of a column, or those of the several columns that a field is read from."""
        new = list(self._by_values.values())
        self.pairs = pair_pages(old, list(self.old.values()), self._indexes.pages, new)
        """The numbers of the old and the new pages that are about the same thing."""
        self._likeness, self._lists = cache(likeness), cache(self._bind_lists)
        self._points, self._shortlist = cache(self._weigh_columns), cache(self._most_alike)
        self._weigh = cache(lambda old, new: sum(weigh(old, new, self.pairs).values()))

    def _profile(self, sources: Sources) -> ValueProfile:
        """Return the profile of a column. Columns that have the same values share one."""
        values = self._sample.column(sources).by_page
        content = tuple((page, *values[page]) for page in sorted(values))
        if content not in self._by_values:
            self._by_values[content] = ValueProfile(values, self._indexes, set())
        self._by_values[content].elements.update(_elements(self._sample.observed, sources))
        return self._by_values[content]

    def as_made(self, wanted: Wanted) -> Placement:
        """Return the choice that the old wrapper made, if its pages are the candidates' too."""
        assert wanted.old
        placement = Placement(
            wanted, wanted.old, inf, tuple(map(self.as_made, wanted.fields.values()))
        )
        if not wanted.fields:
            old = self.old[wanted.path]
            self._profiles.setdefault(placement.sources, [old] if old.values else [])
        return placement

    @cached_property
    def _holders(self) -> dict[Sign, list[tuple[ValueProfile, float]]]:
        holders = defaultdict(list)
        for profile in self._by_values.values():
            for trait, share in profile.telling():
                holders[trait].append((profile, share))
        return holders

    def _most_alike(self, old: ValueProfile) -> set[ValueProfile]:
        """Return the columns that share the most of their rarer traits with the *old* field."""
        scores: defaultdict[ValueProfile, float] = defaultdict(float)
        for trait, share in old.telling() if old.looks["measure"] else ():
            holders = self._holders.get(trait, ())
            for profile, other in holders if len(holders) <= MAX_HOLDERS else ():
                scores[profile] += log(2 * MAX_HOLDERS / len(holders)) * min(share, other)
        return set(nlargest(SHORTLIST, scores, key=scores.__getitem__))

    def _weigh_columns(self, wanted: Wanted, candidates: Candidates) -> dict[Sources, float]:
        """Return the points of each column that could become the field."""
        old, observed = self.old[wanted.path], self._sample.observed
        was_whole = wanted.path not in self._fragments
        found: dict[tuple[ValueProfile, str], Sources] = {}
        for column in candidates.columns(wanted.many):
            for new in self._shortlist(old).intersection(self._profiles.get(column.sources, ())):
                found.setdefault((new, _medium(observed, column.sources[0])), column.sources)
        # The element around a list has all its text, and is no rival.
        listed = {new.joined for new, _ in found if new.is_list and old.is_list}
        points = {
            (new, medium): self._weigh(old, new) - CUT * _is_part(sources)
            for (new, medium), sources in found.items()
            if new.is_list or new.joined not in listed
        }
        alike = [each for each in points if is_lookalike(old, each[0])]
        if all(self._likeness(alike[0][0], new) >= SAME for new, _ in alike):
            points |= {each: points[each] + SOLE for each in alike}
        points = {
            each: value - FRAGMENT * (was_whole and _is_fragment(observed, found[each][0]))
            for each, value in points.items()
            if value >= ENOUGH - LIFT
        }
        # A copy in a script or an attribute differs now and then: it is shortened, or escaped.
        originals = [each for each in points if each[1] == self._media[wanted.path]]
        for copy in (each for each in points if each not in originals):
            for own in originals:
                if points[own] > points[copy] - LIFT and self._is_same(copy[0], own[0]):
                    points[copy] = min(points[copy], points[own] - MARGIN)
        return {found[each]: value for each, value in points.items()}

    def score(self, wanted: Wanted, sources: Sources, candidates: Candidates) -> float:
        points, parts = self._points(wanted, candidates), self._profiles[sources]
        own = (value for each, value in points.items() if self._profiles[each][0] is parts[0])
        best = points[sources] if sources in points else max(own) + FURTHER * (len(parts) - 1)
        return best + IN_RECORD * (wanted.path != wanted.name)

    def propose(self, wanted: Wanted, candidates: Candidates, chosen: Sources) -> Iterable[Sources]:
        points = self._points(wanted, candidates)
        if not chosen:
            return list(points)

        def placement(sources: Sources) -> Placement:
            field = Field(wanted.name, sources, wanted.many)
            return Placement(wanted, field, self.score(wanted, sources, candidates))

        for sources in sorted(points, key=lambda each: -points[each]):
            if self._is_second_place(placement(chosen), placement(sources), candidates):
                both = self._profiles[chosen] + self._profiles[sources]
                self._profiles.setdefault(chosen + sources, both)
                return [chosen + sources]
        return ()

    def propose_records(
        self, wanted: Wanted, candidates: Candidates, chosen: Placement | None
    ) -> Iterable[Placement]:
        found = self._lists(wanted, candidates)
        if not chosen:
            return found
        further = [each for each in found if self._is_second_place(chosen, each, candidates)]
        for each in further[:1]:
            entry = _joined(chosen.entry, each.entry)
            return [Placement(wanted, entry, chosen.points + FURTHER, (*chosen.inner, *each.inner))]
        return ()

    def _bind_lists(self, wanted: Wanted, candidates: Candidates) -> list[Placement]:
        """Bind the fields in each region. A list has their mean; a lost one counts half."""
        regions = candidates.regions()
        outer = wanted.path.removesuffix(wanted.name)
        entries = self._most(wanted.path, "count") / (self._most(outer[:-1], "count") or 1)
        if entries < SHORT_LIST:
            regions.append(candidates.region or RecordRegion((self._sample.grammar.id,)))
        shown = [each for each in wanted.fields.values() if each.old and not each.old.furniture]
        sizes = {each: self._most(each.path, "seen") for each in shown or wanted.fields.values()}
        found = []
        for region in regions:
            placement = bind_records(wanted, region, self, candidates.within(region))
            if won := {each.wanted: each.points for each in placement.inner}:
                total = sum(size if each in won else size / 2 for each, size in sizes.items())
                points = sum(size * won.get(each, 0) for each, size in sizes.items()) / (total or 1)
                found.append(
                    replace(placement, points=points - IN_RECORD * (len(wanted.fields) < 2))
                )
        return sorted(found, key=lambda each: -each.points)

    def _most(self, path: str, measure: str) -> float:
        """Return the greatest value of a measure among the old fields at or under *path*."""
        under = (each for name, each in self.old.items() if f"{name}.".startswith(f"{path}."))
        return max((each.looks["measure"].get(measure, 0) for each in under), default=0)

    def _pairs(self, placement: Placement) -> Iterator[tuple[ValueProfile, ValueProfile]]:
        """Yield the old profile of each field in *placement* with that of each column it reads."""
        for each in placement.walk():
            for new in () if each.wanted.fields else self._profiles[each.sources]:
                yield self.old[each.wanted.path], new

    def score_beside(
        self, placement: Placement, made: Sequence[Placement], candidates: Candidates
    ) -> float:
        own, taken = list(self._pairs(placement)), [p for each in made for p in self._pairs(each)]
        for old, new in own:
            for other_old, other_new in taken:
                # Two fields that were different must not become one piece of data.
                least = SAME if new is other_new else SAME / 2
                if self._is_same(new, other_new) and self._likeness(old, other_old) < least:
                    return -inf
        # What is read from several places has the neighbours of each.
        return max(neighbours(old, new, taken) for old, new in own if old is own[0][0])

    def is_rival(self, best: Placement, other: Placement, candidates: Candidates) -> bool:
        is_weak = best.points < ENOUGH + LIFT and is_thin(*next(self._pairs(best)))
        return (
            other.points >= max(ENOUGH - MARGIN, best.points - MARGIN * (1 + is_weak))
            and not self._repeats(best, other)
            and not self._completes(best, other, candidates)
        )

    def finish(self, placement: Placement, candidates: Candidates) -> Placement:
        """Of several lists in the same mark-up, read only the one that has the old heading."""
        entry, lists = placement.entry, self._sample.nesting.lists
        if not isinstance(entry, Records) or len(entry.nodes) > 1:
            return placement
        outer, signs = lists[entry.nodes[0]][:-1], next(self._pairs(placement))[0].signs
        headings = {name for name, share in signs["near"].items() if share >= FIXED}
        for column in self._sample.whole_columns if len(outer) > candidates.depth else ():
            source, texts = column.sources[0], set(column.values.values())
            if lists[source.node] == outer and not source.attribute:
                own = [text for text in texts if letters_of(text).removesuffix("s") in headings]
                if len(own) == 1 < len(texts):
                    guards = (Guard(source.node, own[0]),)
                    return replace(placement, entry=replace(entry, guards=guards))
        return placement

    def _is_same(self, one: ValueProfile, other: ValueProfile) -> bool:
        sizes = sorted(each.looks["measure"]["seen"] for each in (one, other))
        return sizes[0] >= SAME * sizes[1] and self._likeness(one, other) >= SAME

    def _repeats(self, one: Placement, other: Placement) -> bool:
        columns = [new for _, new in self._pairs(other)]
        return any(self._likeness(new, c) >= SAME for _, new in self._pairs(one) for c in columns)

    def _is_second_place(self, best: Placement, other: Placement, candidates: Candidates) -> bool:
        # The second place of a single value has few values, and so few points. It fills the gaps.
        least = max(ENOUGH, best.points - LIFT if best.wanted.many else best.points / 2)
        if other.points < least or self._repeats(best, other):
            return False
        return self._completes(best, other, candidates)

    def _completes(self, best: Placement, other: Placement, candidates: Candidates) -> bool:
        """Whether the new layout has in two places what the old one had in one."""
        if not best.wanted.many:
            both = (
                self._sample.column(each.sources).records(candidates.depth)
                for each in (best, other)
            )
            if set.intersection(*both):
                return False
        # Together they must come nearer to the old number of values.
        shared = {old for old, _ in self._pairs(best)} & {old for old, _ in self._pairs(other)}
        had, more = (
            sum(new.rate for old, new in self._pairs(each) if old in shared)
            for each in (best, other)
        )
        return had * (had + more) < sum(old.rate for old in shared) ** 2


def _joined(one: Entry, other: Entry) -> Entry:
    """Return the entry that reads the places of both."""
    if isinstance(one, Records) and isinstance(other, Records):
        fields = tuple(map(_joined, one.fields, other.fields))
        return replace(one, nodes=one.nodes + other.nodes, fields=fields)
    assert isinstance(one, Field)
    assert isinstance(other, Field)
    return replace(one, sources=one.sources + other.sources)


def _is_part(sources: Sources) -> bool:
    """Whether it is one of several values in a text."""
    return any(source.cut and len(source.cut.literals) > 2 for source in sources)


def _is_fragment(observed: Observed, source: Source) -> bool:
    """Whether it is nearly always all the text of an element, but now and then only a part."""
    if source.attribute or source.node not in observed.trails:
        return False
    last = observed.trails[source.node][-1]
    if last.id == source.node and (last.symbol.tag != "p" or last.symbol.marks):
        return False  # A heading, or an element with a class, is a whole of its own.
    own = observed.column(source.node).values
    for element in reversed(observed.trails[source.node][-3:]):
        around = observed.column(element.id).values
        size = len(next(iter(around), ()))
        if (same := sum(around.get(key[:size]) == text for key, text in own.items())) < len(own):
            return same >= SAME * len(own)
    return False


def _elements(observed: Observed, sources: Iterable[Source]) -> set[Tree]:
    """Return the elements of a sample that *sources* are read from."""
    trails = (observed.trails.get(source.node) for source in sources)
    return {each for trail in trails if trail for each in observed.matched[trail[-1].id].values()}


def _medium(observed: Observed, source: Source) -> str:
    """Say whether it is read from a script, the head, an attribute or the text that is shown."""
    tags = {element.symbol.tag for element in observed.trails.get(source.node, ())}
    return min(tags & {MEMBER, "head"}, default="attribute" if source.attribute else "text")


def _is_state(observed: Observed, source: Source) -> bool:
    """Whether it is in a script other than the JSON-LD that describes the page."""
    scripts = (each.symbol for each in observed.trails[source.node] if each.symbol.tag == MEMBER)
    return any(LINKED_DATA not in script.marks for script in list(scripts)[:1])
