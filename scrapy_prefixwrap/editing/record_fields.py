"""Learn one field inside the records that a wrapper reads already.

The list and its other fields stay as they are. The field is read from one of the record's slots or,
since the grammar has no slots for what no field reads, by a search that starts from the record.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypeAlias

from lxml.etree import _Element

from scrapy_prefixwrap.bind.assignment import bind
from scrapy_prefixwrap.bind.candidates import MAX_CONTEXTS, Candidates
from scrapy_prefixwrap.bind.examples.evidence import ExampleEvidence
from scrapy_prefixwrap.bind.examples.expected import Target, expected_of, faults, wanted_from_values
from scrapy_prefixwrap.bind.examples.islands import is_held
from scrapy_prefixwrap.bind.examples.searches import SearchProposer
from scrapy_prefixwrap.bind.sample import Context, MatchedSample
from scrapy_prefixwrap.bind.teaching import BY_PLACE, in_doubt
from scrapy_prefixwrap.bind.wanted import Wanted
from scrapy_prefixwrap.editing.merging import ids_in
from scrapy_prefixwrap.notes import Note
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.schema.model import Entry, Field, Records, entries_in, nodes_of, with_fields
from scrapy_prefixwrap.schema.sequences import spread
from scrapy_prefixwrap.ufre.grammar import Element, Slot, map_slots, own_nodes, pruned, walk
from scrapy_prefixwrap.wrapper import Wrapper


class Place(NamedTuple):
    """A record: its page's name, and its index in each of the lists around it."""

    page: str
    indices: tuple[int, ...]


_Records: TypeAlias = dict[Place, Context]


def with_record_field(
    wrapper: Wrapper,
    path: str,
    values: Mapping[Place, Any],
    pages: Mapping[str, Page],
    shown: Mapping[str, tuple[Entry, ...]],
) -> Wrapper | None:
    """Return *wrapper* with the field *path* taught its *values* in some records.

    *shown* has, for each page, the fields by which its records were counted. Return None if the
    field's list has no plain records to start from, or if no rule gives the values.
    """
    *names, name = path.split(".")
    entries = dict(entries_in(wrapper.fields))
    old, lists = entries[path], [entries[".".join(names[: n + 1])] for n in range(len(names))]
    if not (lists and all(map(_is_plain, lists))):
        return None
    assert isinstance(old, Field)
    grammars = [wrapper.grammar, *wrapper.earlier]
    number = next(n for n, each in enumerate(grammars) if nodes_of((lists[0],)) <= ids_in(each))
    if grammars[number].unrepaired:
        return None

    def matched(grammar: Element) -> tuple[MatchedSample, _Records]:
        sample = MatchedSample(grammar, list(pages.values()), {p.text: n for n, p in pages.items()})
        return sample, {
            Place(page, indices): record
            for page, each in zip(pages, sample.pages, strict=True)
            for indices, record in _records(each.context, shown[page], names)
        }

    _, records = matched(grammars[number])
    if not values.keys() <= records.keys():
        return None
    wanted = wanted_from_values(name, [(place.page, v) for place, v in values.items()], path)
    proposer = SearchProposer(max(node for each in grammars for node in ids_in(each)) + 1)
    sample, records = matched(_with_searches(grammars[number], proposer, wanted, values, records))
    new, notes = old, []
    # A list has a node for each layout of its records, and the field has sources in each.
    for node in dict.fromkeys(records[place].anchor for place in values):
        alike = {place: each for place, each in records.items() if each.anchor == node}
        targets = [_target(alike[p], wanted, value) for p, value in values.items() if p in alike]
        others = spread([each for p, each in alike.items() if p not in values], MAX_CONTEXTS)
        evidence = ExampleEvidence(sample, {name: targets}, others, {}, complete=False)
        placement = bind([wanted], evidence, Candidates(sample)).get(name)
        if placement is None or faults(placement.entry, targets):
            return None
        assert isinstance(lists[-1], Records)
        assert isinstance(placement.entry, Field)
        layouts, around = set(lists[-1].nodes) - {node}, sample.nesting.around
        elsewhere = tuple(each for each in new.sources if layouts & around[each.node])
        new = replace(placement.entry, sources=elsewhere + placement.sources)
        if placement.doubt:
            notes.append(in_doubt(path, placement.doubt))
    if is_held(new):
        notes.append(Note(path, "by_place", BY_PLACE))
    fields = _with_field(wrapper.fields, names, new)
    grammars[number] = pruned(sample.grammar, nodes_of((*wrapper.fields, *fields)))
    return replace(
        wrapper,
        fields=fields,
        grammar=grammars[0],
        earlier=tuple(grammars[1:]),
        doubts=(*wrapper.doubts, *notes),
    )


def _is_plain(entry: Entry) -> bool:
    """Whether it is a list with one record for each match of its nodes."""
    return (
        isinstance(entry, Records)
        and bool(entry.nodes)
        and not (entry.across or entry.headed or entry.more or entry.islands)
    )


def _records(
    context: Context, entries: tuple[Entry, ...], names: Sequence[str]
) -> Iterator[tuple[tuple[int, ...], Context]]:
    """Yield the records of the innermost of the lists *names*, with their indices in an item."""
    if not names:
        yield (), context
        return
    entry = next(each for each in entries if each.name == names[0])
    assert isinstance(entry, Records)
    reading = context.reading

    def is_given(record: Context) -> bool:
        barred = frozenset(entry.nodes) - reading.nesting.around[record.anchor]
        values = reading.record(entry.fields, record.scopes, barred).values()
        is_kept = all(reading.passes(guard, record.scopes) for guard in entry.guards)
        return is_kept and any(value not in (None, []) for value in values)

    found = (record for node in entry.nodes for record in context.records(node))
    for index, record in enumerate(filter(is_given, found)):
        for inner, each in _records(record, entry.fields, names[1:]):
            yield (index, *inner), each


def _target(record: Context, wanted: Wanted, value: Any) -> Target:
    base_url = record.matched.page.base_url
    expected = expected_of({wanted.name: value}, {wanted.name: wanted}, base_url)
    return Target(record, expected[wanted.name])


def _with_searches(
    grammar: Element,
    proposer: SearchProposer,
    wanted: Wanted,
    values: Mapping[Place, Any],
    records: _Records,
) -> Element:
    """Return *grammar* with searches for the *values* in the elements that make up a record."""
    anchors = {records[place].anchor for place in values}
    starts = {
        each.id
        for node in walk(grammar)
        if getattr(node, "id", None) in anchors
        for each in ([node] if isinstance(node, Element) else own_nodes(node))
        if isinstance(each, Element)
    }

    def searches(node: int) -> tuple[Element, ...]:
        labelled, others = [], []
        for place, record in records.items():
            start = record.scopes.get(record.reading.nesting.owner[node], {}).get(node)
            if isinstance(start, _Element) and place in values:
                expected = _target(record, wanted, values[place]).expected
                labelled.append((start, {wanted.name: expected}))
            elif isinstance(start, _Element):
                others.append(start)
        return proposer.searches({wanted.name: wanted}, labelled, others)

    def extended(element: Element) -> Element:
        added = searches(element.id) if element.id in starts else ()
        content = map_slots(element.content, extended_slot)
        return replace(
            element, content=content, searches=(*map(extended, element.searches), *added)
        )

    def extended_slot(slot: Slot) -> Slot:
        return extended(slot) if isinstance(slot, Element) else slot

    return extended(grammar)


def _with_field(entries: tuple[Entry, ...], names: Sequence[str], new: Field) -> tuple[Entry, ...]:
    """Return *entries* with *new* replacing its namesake in the innermost of the lists *names*."""
    if not names:
        return tuple(new if each.name == new.name else each for each in entries)
    return tuple(
        with_fields(each, lambda fields: _with_field(fields, names[1:], new))
        if each.name == names[0] and isinstance(each, Records)
        else each
        for each in entries
    )
