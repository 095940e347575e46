"""Give new names to the data that a wrapper's new sample has, and that no field of it reads."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count
from typing import Any

from scrapy_prefixwrap.bind.sample import MatchedSample
from scrapy_prefixwrap.bind.wanted import fields_in, leaves_of
from scrapy_prefixwrap.schema.captions import with_headers
from scrapy_prefixwrap.schema.model import Entry, Field, Records, nodes_of, sources_in
from scrapy_prefixwrap.ufre.grammar import pruned
from scrapy_prefixwrap.wrapper import Style, Wrapper

MAX_TRIED = 20
"""Values of a column that are enough to tell whether it is new."""
MIN_NEW = 0.5
"""The share of a column's values that no field may have yet, for it to be new data."""


def finished(wrapper: Wrapper, sample: MatchedSample) -> Wrapper:
    """Return *wrapper* with the sample's new data, and with only the grammar that it reads."""
    fields = wrapper.fields
    if not wrapper.taught:
        items = [wrapper.extract(each.page, Style(furniture=True)) for each in sample.pages]
        fields = _with_new_data(fields, sample, items)
    fields = with_headers(fields, sample.observed)
    return replace(wrapper, fields=fields, grammar=pruned(wrapper.grammar, nodes_of(fields)))


def _with_new_data(
    carried: tuple[Entry, ...], sample: MatchedSample, items: Sequence[Mapping[str, Any]]
) -> tuple[Entry, ...]:
    """Add those of the sample's suggested fields whose values the *items* lack."""
    had = [set(map(str, leaves_of([item[each.name] for each in carried]))) for item in items]
    fillers = {text for _, field in fields_in(carried) for text in field.unless}
    used = {(s.node, s.attribute, s.cut) for _, field in fields_in(carried) for s in field.sources}

    def is_new(field: Field) -> bool:
        if any((s.node, s.attribute, s.cut) in used for s in field.sources) and not field.many:
            return False
        cells = [c for c in sample.column(field.sources).values.items() if c[1] not in fillers]
        seen = [
            value in had[key[0]] or any(_overlap(value, other) for other in had[key[0]])
            for key, value in cells[:: len(cells) // MAX_TRIED + 1]
        ]
        return bool(seen) and seen.count(False) >= MIN_NEW * len(seen)

    # With one item for each record, a page's field of the same name would take a record's key.
    listings = [each for each in carried if type(each) is Records and each.main]
    keys = {k for m in listings for f in m.fields for k in (f.name, f"{m.name}_{f.name}")}

    def merged(old: tuple[Entry, ...], new: tuple[Entry, ...]) -> tuple[Entry, ...]:
        entries = list(old)
        for entry in new:
            same = (k for k, each in enumerate(old) if _same_list(each, entry))
            index = next(same, -1)
            if index >= 0 and type(known := entries[index]) is Records and type(entry) is Records:
                fitting = tuple(
                    each for each in entry.fields if _adds_no_record(known, each, sample)
                )
                entries[index] = replace(known, fields=merged(known.fields, fitting))
            elif any(
                is_new(f) for _, f in fields_in((entry,)) if entry.furniture or not f.furniture
            ):
                taken = {"url", *(each.name for each in entries), *(keys if old is carried else ())}
                entries.append(_added(entry, taken))
        return tuple(entries)

    return merged(carried, sample.suggested)


def _adds_no_record(known: Records, added: Entry, sample: MatchedSample) -> bool:
    """Whether *added* has values in the records that the list gives, and not only in empty ones."""
    depth = max((len(sample.nesting.lists[node]) for node in known.nodes), default=0)
    own, others = (
        {record for s in sources_in(each) for record in sample.column((s,)).records(depth)}
        for each in ((added,), known.fields)
    )
    return known.across or not own.isdisjoint(others)


def _overlap(one: str, other: str) -> bool:
    """Whether they are one text, cut in two ways."""
    return (one in other and 2 * len(one) > len(other)) or (
        other in one and 2 * len(other) > len(one)
    )


def _same_list(one: Entry, other: Entry) -> bool:
    return (
        isinstance(one, Records)
        and isinstance(other, Records)
        and set(one.nodes) == set(other.nodes)
        and one.across == other.across
    )


def _added(entry: Entry, taken: set[str]) -> Entry:
    numbered = (f"{entry.name}_{number}" for number in count(2))
    name = entry.name if entry.name not in taken else next(n for n in numbered if n not in taken)
    return (
        replace(entry, name=name, main=False)
        if type(entry) is Records
        else replace(entry, name=name)
    )
