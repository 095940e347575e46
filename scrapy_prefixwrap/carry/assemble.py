"""Put a schema together again from the places that were found for its fields."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count
from typing import Any, TypeAlias

from scrapy_prefixwrap.carry.known import values_at
from scrapy_prefixwrap.carry.places import Place, Survey
from scrapy_prefixwrap.schema.captions import with_headers
from scrapy_prefixwrap.schema.model import Entry, Field, Records, nodes_of
from scrapy_prefixwrap.ufre.grammar import pruned
from scrapy_prefixwrap.wrapper import Style, Wrapper

Path: TypeAlias = tuple[str, ...]
Found: TypeAlias = Mapping[Path, Sequence[Place]]

MAX_TRIED = 20
"""Values of a column that are enough to tell whether it is new."""
MIN_NEW = 0.5
"""The share of a column's values that no field may have yet, for it to be new data."""


def leaves(entries: Sequence[Entry], path: Path = ()) -> Iterator[tuple[Path, Field]]:
    for entry in entries:
        if isinstance(entry, Records):
            yield from leaves(entry.fields, (*path, entry.name))
        else:
            yield (*path, entry.name), entry


def placed(entry: Entry, found: Found, path: Path = ()) -> Entry:
    """*entry*, read from the places *found* for it. Where there are none it has no source."""
    path = (*path, entry.name)
    if isinstance(entry, Field):
        return replace(entry, sources=tuple(place.source for place in found.get(path, ())))
    fields = tuple(placed(each, found, path) for each in entry.fields)
    # A record is an entry of the innermost list that its single values stand in.
    chains = [
        place.lists[: len(place.lists) - len(inner) + 1 - field.many]
        for inner, field in leaves(entry.fields)
        for place in found.get((*path, *inner), ())
    ]
    outer = {node for chain in chains for node in chain[:-1]}
    nodes = dict.fromkeys(chain[-1] for chain in chains if chain and chain[-1] not in outer)
    return replace(entry, nodes=tuple(nodes), fields=fields)


def finished(wrapper: Wrapper, survey: Survey, suggested: tuple[Entry, ...]) -> Wrapper:
    """*wrapper* with the survey's new data, and with no more of its grammar than it reads."""
    fields = wrapper.fields
    if not wrapper.taught:
        items = [wrapper.extract(page, Style(furniture=True)) for page in survey.pages]
        fields = _with_new_data(fields, suggested, survey, items)
    fields = with_headers(fields, survey.observed)
    return replace(wrapper, fields=fields, grammar=pruned(wrapper.grammar, nodes_of(fields)))


def _with_new_data(
    carried: tuple[Entry, ...],
    suggested: tuple[Entry, ...],
    survey: Survey,
    items: Sequence[Mapping[str, Any]],
) -> tuple[Entry, ...]:
    """*carried*, and those *suggested* fields whose values its *items* lack, under free names."""
    paths = [path for path, _ in leaves(carried)]
    had = [{value for path in paths for value in values_at(item, path)} for item in items]
    used = {(s.node, s.attribute, s.cut) for _, field in leaves(carried) for s in field.sources}

    def is_new(field: Field) -> bool:
        if any((s.node, s.attribute, s.cut) in used for s in field.sources) and not field.many:
            return False
        cells = [c for p in map(survey.place, field.sources) if p for c in p.values.items()]
        seen = [
            value in had[key[0]] or any(_overlap(value, other) for other in had[key[0]])
            for key, value in cells[:: len(cells) // MAX_TRIED + 1]
        ]
        return seen.count(False) >= MIN_NEW * len(seen)

    # With one item for each record, a page's field of the same name would take a record's key.
    listings = [each for each in carried if type(each) is Records and each.main]
    keys = {k for m in listings for f in m.fields for k in (f.name, f"{m.name}_{f.name}")}

    def merged(old: tuple[Entry, ...], new: tuple[Entry, ...]) -> tuple[Entry, ...]:
        entries = list(old)
        for entry in new:
            same = (k for k, each in enumerate(old) if _same_list(each, entry))
            index = next(same, -1)
            if index >= 0 and type(known := entries[index]) is Records and type(entry) is Records:
                entries[index] = replace(known, fields=merged(known.fields, entry.fields))
            elif any(is_new(f) for _, f in leaves([entry]) if entry.furniture or not f.furniture):
                taken = {"url", *(each.name for each in entries), *(keys if old is carried else ())}
                entries.append(_added(entry, taken))
        return tuple(entries)

    return merged(carried, suggested)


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
