"""Give new names to the data that a wrapper's new sample has, and that no field of it reads."""

from __future__ import annotations

from dataclasses import replace
from itertools import count

from scrapy_prefixwrap.bind.placing import ALL_FIELDS, Placements, counterparts, placed_in
from scrapy_prefixwrap.bind.wanted import fields_in, leaves_of
from scrapy_prefixwrap.columns.sample import Sample
from scrapy_prefixwrap.wrapper import Wrapper
from scrapy_prefixwrap.wrapper.fields import Entry, Field, Records, entries_in, nodes_of, sources_in

MAX_TRIED = 20
"""Values of a column that are enough to tell whether it is new."""
MIN_NEW = 0.5
"""The share of a column's values that no field may have yet, for it to be new data."""


def new_data(wrapper: Wrapper, placements: Placements, sample: Sample) -> Placements:
    """Return the fields that the sample suggests, and whose values no old field gives."""
    entries = placed_in(wrapper.fields, placements)
    placed = tuple(each for each in entries if each.name in placements)
    had = [set(map(str, leaves_of(item))) for item in sample.items(placed)]
    rest = [each.name for each in entries if each.name not in placements and nodes_of((each,))]
    for values, each in zip(had, sample.pages if rest else (), strict=False):
        item = wrapper.extract(each.page, ALL_FIELDS)
        values.update(map(str, leaves_of([item[name] for name in rest])))
    fillers = {text for _, field in fields_in(entries) for text in field.unless}
    used = {(s.node, s.attribute, s.cut) for s in sources_in(placed)}

    def is_new(field: Field) -> bool:
        if any((s.node, s.attribute, s.cut) in used for s in field.sources) and not field.many:
            return False
        cells = [c for c in sample.column(field.sources).values.items() if c[1] not in fillers]
        seen = [
            value in had[key[0]] or any(_overlap(value, other) for other in had[key[0]])
            for key, value in cells[:: len(cells) // MAX_TRIED + 1]
        ]
        return bool(seen) and seen.count(False) >= MIN_NEW * len(seen)

    taken = {"url", *(path for path, _ in entries_in(entries))}
    # With one item for each record, a page's field of the same name would take a record's key.
    for listing in (each for each in entries if isinstance(each, Records) and each.main):
        taken.update(key for f in listing.fields for key in (f.name, f"{listing.name}_{f.name}"))
    found = {}
    for path, known, entry in counterparts(placed, sample.suggested):
        inner = (
            field for _, field in fields_in((entry,)) if entry.furniture or not field.furniture
        )
        if (not known or _is_in_records(entry, known, sample)) and any(map(is_new, inner)):
            names = (entry.name if n == 1 else f"{entry.name}_{n}" for n in count(1))
            name = next(each for each in names if path + each not in taken)
            entry = replace(entry, name=name)
            found[path + name] = replace(entry, main=False) if isinstance(entry, Records) else entry
            taken.add(path + name)
    return found


def _is_in_records(added: Entry, known: Records, sample: Sample) -> bool:
    """Whether *added* has values in the records that the list gives, and not only in empty ones."""
    depth = max((len(sample.nesting.lists[node]) for node in known.nodes), default=0)
    own, others = (
        {record for s in sources_in(each) for record in sample.column((s,)).keys(depth)}
        for each in ((added,), known.fields)
    )
    return known.across or not own.isdisjoint(others)


def _overlap(one: str, other: str) -> bool:
    """Whether two values are one text, cut in two ways."""
    short, long = sorted((one, other), key=len)
    return short in long and 2 * len(short) > len(long)
