"""Move a wrapper's fields to a wider grammar, where each must give the values that it gave."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from difflib import SequenceMatcher
from operator import eq
from typing import Any

from scrapy_prefixwrap.bind.assignment import MAX_PLACES
from scrapy_prefixwrap.bind.placing import ALL_FIELDS, trails_of
from scrapy_prefixwrap.bind.wanted import fields_in, texts_at
from scrapy_prefixwrap.columns.column import Column, Sources, Trail
from scrapy_prefixwrap.columns.sample import Sample
from scrapy_prefixwrap.wrapper import Wrapper
from scrapy_prefixwrap.wrapper.fields import Entry, Field, Records, nodes_of

MAX_PROBES = 12
"""Values that are looked for in vain before a field is given up."""


def rebound(wrapper: Wrapper, entries: tuple[Entry, ...], sample: Sample) -> dict[str, Entry]:
    """Return those of a wrapper's *entries* that the sample's grammar can give as they were."""
    old, found = _OldValues(wrapper, sample), {}
    for entry in entries:
        moved = old.moved(entry, entry.name)
        if moved and all(
            (eq if k in old.whole else _is_within)(old.items[k][entry.name], new[entry.name])
            for k, new in enumerate(sample.items((moved,)))
        ):
            found[entry.name] = moved
    return found


class _OldValues:
    def __init__(self, wrapper: Wrapper, sample: Sample) -> None:
        matches = [wrapper.match(each.page, ALL_FIELDS) for each in sample.pages]
        self.items = [wrapper.fill(match) for match in matches]
        self.whole = {
            k for k, m in enumerate(matches) if not (m.binding.unread or m.binding.missed)
        }
        """The numbers of the pages that fit the wrapper in whole."""
        self._sample = sample
        self._trails = trails_of(wrapper)
        self._holders: dict[tuple[int, str], list[Column]] = defaultdict(list)
        for column in sample.whole_columns:
            for pair in _pairs(column):
                self._holders[pair].append(column)
        lists = tuple(each for each in sample.suggested if isinstance(each, Records))
        self._in_searched_lists = set(filter(sample.search_of, nodes_of(lists)))

    def moved(self, entry: Entry, path: str) -> Entry | None:
        """Each field is found by its own values. The lists follow from where the fields stand."""
        if not nodes_of((entry,)):
            return entry
        if isinstance(entry, Field):
            sources = self._sources(entry, path)
            return replace(entry, sources=self._sample.in_order(sources)) if sources else None
        fields = tuple(filter(None, (self.moved(e, f"{path}.{e.name}") for e in entry.fields)))
        if len(fields) < len(entry.fields):
            return None
        # A record is an entry of the innermost list that its single values stand in.
        chains = [
            lists[: len(lists) - inner.count(".") - field.many]
            for inner, field in fields_in(fields)
            for lists in (self._sample.nesting.lists[source.node] for source in field.sources)
        ]
        outer = {node for chain in chains for node in chain[:-1]}
        nodes = dict.fromkeys(chain[-1] for chain in chains if chain and chain[-1] not in outer)
        return Records(entry.name, tuple(nodes), fields, entry.furniture, entry.across, entry.main)

    def _sources(self, field: Field, path: str) -> Sources:
        """Gather columns that have some of the old values, and no other where those are all."""
        if any(each.label or each.among for each in field.sources):
            return ()  # An example has tied it to a label or to its look-alikes. It stays so.
        known = {(k, v) for k, item in enumerate(self.items) for v in texts_at(item, path)}
        many, old = field.many or path != field.name, field.sources[0]
        complete = self.whole | {page for page, _ in known if not many}
        before, missing = _steps(self._trails[old.node], old.attribute), set(known)

        def points(column: Column) -> float:
            """Give a point for each value, and less than one for a path like the old one."""
            new = column.sources[0]
            after = _steps(self._sample.trails[new.node], new.attribute)
            likeness = SequenceMatcher(None, before, after).ratio() + (old.cut == new.cut) / 100
            # A searched list has the old records, and those at other depths too, such as replies.
            is_wider = many and new.node in self._in_searched_lists
            return len(missing & _pairs(column)) + likeness / 3 + is_wider / 2

        def fits(column: Column) -> bool:
            return all(page not in complete for page, _ in _pairs(column) - known)

        chosen: Sources = ()
        for _ in range(MAX_PLACES):
            probes = sorted(
                missing, key=lambda pair: (pair[0] not in complete, -len(pair[1]), pair)
            )
            options = (list(filter(fits, self._holding(field, *p))) for p in probes[:MAX_PROBES])
            if (best := max(next(filter(None, options), ()), key=points, default=None)) is None:
                break
            chosen += best.sources
            missing -= _pairs(best)
        return chosen

    def _holding(self, field: Field, page: int, value: str) -> Iterator[Column]:
        yield from self._holders.get((page, value), ())
        for cut in dict.fromkeys(source.cut for source in field.sources if source.cut):
            for column in self._sample.whole_columns:
                if any(value in text for text in column.by_page.get(page, ())):
                    part = self._sample.column((replace(column.sources[0], cut=cut),))
                    if value in part.by_page.get(page, ()):
                        yield part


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
