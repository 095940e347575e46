"""Join columns that are one field: alternatives in one place, and the layouts of one record."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import cache
from itertools import permutations

from scrapy_prefixwrap.columns.column import Candidate, Column, Table
from scrapy_prefixwrap.columns.profiles import MIN_LOOKALIKE, Profile
from scrapy_prefixwrap.infer.units import EXPECTED_TOGETHER
from scrapy_prefixwrap.page.outline import HEADINGS
from scrapy_prefixwrap.page.prices import are_reduced
from scrapy_prefixwrap.page.scripts import MEMBER
from scrapy_prefixwrap.page.units import unit_of
from scrapy_prefixwrap.text import label_of, stems
from scrapy_prefixwrap.ufre.marks import has_digit, is_labelled
from scrapy_prefixwrap.wrapper.values import LINKS

_PLAIN_TAGS = frozenset("div span td p b i font li".split())


def merge_alternatives(parts: Sequence[list[Candidate]], depth: int) -> list[Candidate]:
    """Neighbours' columns in one list, those that have one role and take turns in it as one."""
    if len(parts) == 1:
        return parts[0]
    merged: list[Candidate] = []
    rivals: dict[Hashable, list[int]] = {}
    for part in parts:
        added, taken = [], set()
        for entry in part:
            role = _role(entry)
            places = [k for k in rivals.get(role, ()) if k not in taken]
            keys = entry.keys(depth) if places else set()
            place = next((k for k in places if keys.isdisjoint(merged[k].keys(depth))), None)
            if place is None or type(merged[place]) is not type(entry):
                added.append((role, len(merged)))
                merged.append(entry)
            else:
                merged[place] = _joined(merged[place], entry, depth)
                taken.add(place)
        for role, place in added:
            if role:
                rivals.setdefault(role, []).append(place)
    return _into_lists(merged, depth)


def _joined(entry: Candidate, other: Candidate, depth: int) -> Candidate:
    if isinstance(entry, Column) and isinstance(other, Column):
        return entry.or_else(other)
    if isinstance(entry, Table) and isinstance(other, Table):
        entry.nodes = list(dict.fromkeys([*entry.nodes, *other.nodes]))
        entry.entries = merge_alternatives([entry.entries, other.entries], depth + 1)
    return entry


def _into_lists(entries: list[Candidate], depth: int) -> list[Candidate]:
    """A value that stands where other pages have a list of such values is a list of one."""
    moved, role_of = set(), cache(_role)
    for table in entries:
        if not isinstance(table, Table) or len(table.entries) > 3:
            continue
        roles = {_role(each, table.label) for each in table.entries} - {None}
        single = [
            e for e in entries if type(e) is Column and role_of(e) in roles and e not in moved
        ]
        single = [each for each in single if not each.in_document]
        if single and all(table.keys(depth).isdisjoint(each.values) for each in single):
            listed: list[Candidate] = [
                replace(each, values={(*key, 0): v for key, v in each.values.items()}, label="")
                for each in single
            ]
            nodes = [source.node for source in single[0].sources]
            _joined(table, Table(nodes, table.trail, listed), depth)
            moved.update(single)
    return [entry for entry in entries if entry not in moved]


def _role(entry: Candidate, label: str = "") -> Hashable:
    """Return a key that entries with the same meaning share, or None if nothing tells."""
    if isinstance(entry, Table):
        inner = _role(entry.entries[0])
        return (
            (stems(label_of(entry.label)) or entry.label, entry.section, inner)
            if entry.label or inner
            else None
        )
    symbol = entry.trail[-1].symbol
    if entry.in_document:
        return "document", symbol.tag if symbol.tag in HEADINGS else ""
    if entry.in_script:
        return tuple(e.symbol.marks for e in entry.trail if e.symbol.tag == MEMBER)[1:]
    if entry.label or label:
        return stems(label_of(entry.label or label)) or entry.label or label, entry.attribute
    if entry.sources[0].node != entry.trail[-1].id or symbol.tests:
        return None
    telling = symbol.marks or symbol.tag not in _PLAIN_TAGS
    if not telling:
        return None
    return symbol.tag, symbol.marks, entry.attribute, entry.section, entry.is_struck


def merge_layouts(entries: list[Candidate]) -> list[Candidate]:
    """Where records, or pages, come in several layouts, join what each has for one field."""
    columns = [each for each in entries if isinstance(each, Column) and not each.furniture]
    total = len(set().union(*(column.values for column in columns)))
    kept: dict[Candidate, Column] = {}  # Each entry that stays, with those that have joined it.
    numbers = [each for each in columns if all(map(has_digit, each.distinct))]
    sales = [(one, other) for one, other in permutations(numbers, 2) if _is_reduced(one, other)]
    former = {one for one, _ in sales}
    reduced = {now for before, now in sales if before.is_struck}
    for column in reduced:  # A label such as "Now" does not make it another field than the price.
        column.label = ""
    for column in sorted(columns, key=lambda c: (c in former, c in reduced, -len(c.values))):
        rivals = [
            (_resemblance(column, other), first)
            for first, other in kept.items()
            if len(column.values) * len(other.values) >= EXPECTED_TOGETHER * total
            or not reduced.isdisjoint((column, first))
            or column.caption == other.caption != ""
            if other.values.keys().isdisjoint(column.values)
        ]
        resemblance, best = max(rivals, key=lambda rival: rival[0], default=(0.0, column))
        if resemblance >= MIN_LOOKALIKE:
            kept[best] = kept[best].or_else(column)
        else:
            kept[column] = column
    joined = set(columns) - kept.keys()
    return [kept.get(entry, entry) for entry in entries if entry not in joined]


def _is_reduced(former: Column, present: Column) -> bool:
    """Whether two columns always come together, and the second is a somewhat lower price."""
    return former.values.keys() == present.values.keys() and are_reduced(
        (text, present.values[key]) for key, text in former.values.items()
    )


def _resemblance(one: Column, other: Column) -> float:
    """Return the `Profile.likeness` of two columns, or 0 if the page says that they differ."""
    if _meaning(one) != _meaning(other) or one.in_script or other.in_script:
        return 0.0
    if _medium(one) != _medium(other):
        return 0.0
    if one.attribute in LINKS:
        return 1.0
    if min(len(one.distinct), len(other.distinct)) < 2:
        return 0.0
    are_counts = all(has_digit(text) for each in (one, other) for text in each.distinct)
    if are_counts and set(map(unit_of, one.distinct)).isdisjoint(map(unit_of, other.distinct)):
        return 0.0
    ours, theirs = (Profile(each.by_page, len(each.sample.pages), []) for each in (one, other))
    return ours.likeness(theirs)


def _meaning(column: Column) -> Hashable:
    """Return a column's label, and whether the column is struck out."""
    symbol = column.trail[-1].symbol
    return column.label or (symbol.tests if is_labelled(symbol) else ""), column.is_struck


def _medium(column: Column) -> tuple[str, str]:
    attribute = "link" if column.attribute in LINKS else column.attribute
    return attribute, column.tag if attribute else ""
