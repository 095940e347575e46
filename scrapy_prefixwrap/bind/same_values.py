"""The evidence of a wrapper's own items: each field must give what it gave on the same pages."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from functools import cached_property
from operator import eq
from typing import Any

from scrapy_prefixwrap.bind.assignment import Evidence, Placement, bind
from scrapy_prefixwrap.bind.candidates import Candidates
from scrapy_prefixwrap.bind.columns import Column, Sources
from scrapy_prefixwrap.bind.documents import same_part
from scrapy_prefixwrap.bind.placing import ALL_FIELDS
from scrapy_prefixwrap.bind.sample import Sample
from scrapy_prefixwrap.bind.wanted import Wanted, fields_in, texts_at
from scrapy_prefixwrap.schema.columns import Observed, Trail
from scrapy_prefixwrap.schema.model import Entry, Field, Records, nodes_of
from scrapy_prefixwrap.wrapper import Wrapper

MAX_PROBES = 12
"""Values that are looked for in vain before a field is given up."""


class SameValuesEvidence(Evidence):
    """A place earns a point for each value that *wrapper* read, and less than one for its path."""

    margin, guesses = 0.0, True

    def __init__(self, wrapper: Wrapper, sample: Sample) -> None:
        matches = [wrapper.match(each.page, ALL_FIELDS) for each in sample.pages]
        self.items = [wrapper.fill(match) for match in matches]
        self.whole = {
            k for k, m in enumerate(matches) if not (m.binding.unread or m.binding.missed)
        }
        """The numbers of the pages that fit the wrapper in whole."""
        self._sample = sample
        self._trails: dict[int, Trail] = {}
        for grammar in (wrapper.grammar, *wrapper.earlier):
            self._trails |= Observed(grammar, ()).trails
        self._holders: dict[tuple[int, str], list[Column]] = defaultdict(list)
        for column in sample.whole_columns:
            for pair in _pairs(column):
                self._holders[pair].append(column)
        self._known = {
            path: {(k, v) for k, item in enumerate(self.items) for v in texts_at(item, path)}
            for path, _ in fields_in(wrapper.fields)
        }

    def score(self, wanted: Wanted, sources: Sources, candidates: Candidates) -> float:
        assert isinstance(wanted.old, Field)
        old, new = wanted.old.sources[0], sources[0]
        before = _steps(self._trails[old.node], old.attribute)
        after = _steps(self._sample.observed.trails[new.node], new.attribute)
        likeness = SequenceMatcher(None, before, after).ratio() + (old.cut == new.cut) / 100
        # A searched list has the old records, and those at other depths too, such as replies.
        is_wider = wanted.many and new.node in self._in_searched_lists
        return len(self._known[wanted.path] & self._given(sources)) + likeness / 3 + is_wider / 2

    @cached_property
    def _in_searched_lists(self) -> set[int]:
        lists = tuple(each for each in self._sample.suggested if isinstance(each, Records))
        return set(filter(self._sample.search_of, nodes_of(lists)))

    def _given(self, sources: Sources) -> set[tuple[int, str]]:
        return {pair for source in sources for pair in _pairs(self._sample.column((source,)))}

    def propose(self, wanted: Wanted, candidates: Candidates, chosen: Sources) -> Iterable[Sources]:
        """Return the places that have a missing value, and no other than the wrapper read."""
        known = self._known[wanted.path]
        complete = self.whole | {page for page, _ in known if not wanted.many}
        missing = known - self._given(chosen)
        probes = sorted(missing, key=lambda pair: (pair[0] not in complete, -len(pair[1]), pair))
        for probe in probes[:MAX_PROBES]:
            found = [
                chosen + column.sources
                for column in self._holding(wanted, *probe)
                if all(page not in complete for page, _ in _pairs(column) - known)
            ]
            if found:
                return found
        return ()

    def _holding(self, wanted: Wanted, page: int, value: str) -> Iterator[Column]:
        yield from self._holders.get((page, value), ())
        assert isinstance(wanted.old, Field)
        for cut in dict.fromkeys(source.cut for source in wanted.old.sources if source.cut):
            for column in self._sample.whole_columns:
                if any(value in text for text in column.by_page.get(page, ())):
                    part = self._sample.column((replace(column.sources[0], cut=cut),))
                    yield from [part] * (value in part.by_page.get(page, ()))

    def score_beside(
        self, placement: Placement, made: Sequence[Placement], candidates: Candidates
    ) -> float:
        return 0.0  # Two fields that gave the same values go on doing so.


def rebound(wrapper: Wrapper, entries: tuple[Entry, ...], sample: Sample) -> dict[str, Entry]:
    """Return those of a wrapper's *entries* that the sample's grammar can give as they were."""
    evidence = SameValuesEvidence(wrapper, sample)
    # The values of each field are found on their own. The lists follow from where they stand.
    # A field that an example has tied to a label or to its look-alikes keeps its old grammar.
    leaves = [
        (path, field)
        for path, field in fields_in(entries)
        if field.sources and not any(each.label or each.among for each in field.sources)
    ]
    wanted = [
        Wanted(path, path, field.many or path != field.name, old=field) for path, field in leaves
    ]
    placements = bind(wanted, evidence, Candidates(sample))
    found = {}
    for entry in entries:
        moved = same_part(entry, wrapper.grammar, sample.grammar)
        if not moved and all(p in placements or not f.sources for p, f in fields_in((entry,))):
            moved = _placed(entry, entry.name, placements, sample)
        if moved and all(
            (eq if k in evidence.whole else _is_within)(
                evidence.items[k][entry.name], new[entry.name]
            )
            for k, new in enumerate(sample.items((moved,)))
        ):
            found[entry.name] = moved
    return found


def _placed(entry: Entry, path: str, placements: dict[str, Placement], sample: Sample) -> Entry:
    """Return *entry* with the sources that were chosen for the fields in it."""
    if isinstance(entry, Field):
        sources = placements[path].sources if path in placements else ()
        return replace(entry, sources=sample.in_order(sources))
    fields = tuple(
        _placed(each, f"{path}.{each.name}", placements, sample) for each in entry.fields
    )
    # A record is an entry of the innermost list that its single values stand in.
    chains = [
        lists[: len(lists) - inner.count(".") - field.many]
        for inner, field in fields_in(fields)
        for lists in (sample.nesting.lists[source.node] for source in field.sources)
    ]
    outer = {node for chain in chains for node in chain[:-1]}
    nodes = dict.fromkeys(chain[-1] for chain in chains if chain and chain[-1] not in outer)
    return Records(
        entry.name,
        tuple(nodes),
        fields,
        entry.furniture,
        entry.across,
        entry.main,
        absent=entry.absent,
    )


def _is_within(old: Any, new: Any) -> bool:
    """Whether *new* has all of *old*. A page that fitted only in part may now give more."""
    if isinstance(old, dict):
        return all(_is_within(value, new[name]) for name, value in old.items())
    if isinstance(old, list):
        rest = iter(new or ())
        return all(any(_is_within(each, other) for other in rest) for each in old)
    return old is None or bool(old == new)


def _pairs(column: Column) -> set[tuple[int, str]]:
    return {(key[0], value) for key, value in column.values.items()}


def _steps(trail: Trail, attribute: str) -> list[str]:
    symbols = (element.symbol for element in trail)
    return [*(step for s in symbols for step in (s.tag, *s.marks, *s.tests)), "@" + attribute]
