"""Learn a taught wrapper again, with the items that it gave as the examples.

Examples have more ways to read a value than a column has: guards, labels, spans and islands.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from scrapy_prefixwrap.bind.resemblance.points import TELLING
from scrapy_prefixwrap.bind.teaching import Teacher, teach
from scrapy_prefixwrap.bind.wanted import fields_in, texts_at, wanted_from
from scrapy_prefixwrap.errors import LearningError
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.page.formats import format_of
from scrapy_prefixwrap.page.text import text_of
from scrapy_prefixwrap.schema.examples import Example
from scrapy_prefixwrap.schema.model import Entry, Field, Records, parts_in
from scrapy_prefixwrap.text import typed_key
from scrapy_prefixwrap.wrapper import Wrapper

MIN_PAIRS = 2
"""Pages whose values must be known. On one, any text may be the old value by chance."""

SPARSE = 0.75
"""A field that is filled less than this share as often as before is taught again."""
MIN_UNCHANGED = 0.25
"""The share of a field's old values that the new pages must still show."""

_E = TypeVar("_E", bound=Entry)


def teach_again(wrapper: Wrapper, pages: Sequence[Page]) -> Wrapper:
    """Teach a wrapper again on more *pages*, with its items from those that it reads in full.

    It stays as it is unless the new one gives those items too, and is no worse on the others.
    """
    matches = [wrapper.match(page) for page in pages]
    items = {match.page: wrapper.fill(match) for match in matches if match.fits}
    whole = [m.page for m in matches if m.fit == 1 and "_warnings" not in items[m.page]]
    expected = {page: items[page] for page in whole}
    if len(expected) < 2:  # Where a page fits in part, null may be what is to be mended.
        expected = {page: _known(item) for page, item in items.items()} | expected
    located = [(Example(page, item), page) for page, item in expected.items()]
    try:
        teacher = Teacher(pages, located, wanted_from(wrapper.fields), True, True)
        new = teacher.wrapper(wrapper.template)
    except LearningError:
        return wrapper
    is_same = not teacher.left_out and all(
        new.extract(page).get(name) == item[name]
        for page, item in expected.items()
        for name in item.keys() & set(wrapper.field_names)
    )
    return new if is_same and all(new.match(page).fits for page in items) else wrapper


def _known(item: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in item.items() if value not in (None, [])}


def retaught(
    wrapper: Wrapper,
    old: Sequence[Page],
    carried: Wrapper,
    new: Sequence[Page],
    pairs: Mapping[int, int],
) -> Wrapper:
    """Teach *carried* its lost fields, from the old values of the pages in *pairs*."""
    carried = _without_rejected(wrapper, old, carried)
    # A field that few of the new pages now give may be at a place that only some of them have.
    before, after = _filled(wrapper, old), _filled(carried, new)
    if sparse := {name for name in before if 0 < after[name] < SPARSE * before[name]}:
        fields = tuple(unplaced(each) if each.name in sparse else each for each in carried.fields)
        again = _with_lost_taught(wrapper, old, replace(carried, fields=fields), new, pairs)
        filled = _filled(again, new)
        if all(filled[name] > after[name] for name in sparse):
            return again
    return _with_lost_taught(wrapper, old, carried, new, pairs)


def _filled(wrapper: Wrapper, pages: Sequence[Page]) -> dict[str, float]:
    """Return the share of the pages on which each field has a value."""
    items = list(map(wrapper.extract, pages))
    names = wrapper.field_names
    return {n: sum(item[n] not in (None, []) for item in items) / (len(items) or 1) for n in names}


def _with_lost_taught(
    wrapper: Wrapper,
    old: Sequence[Page],
    carried: Wrapper,
    new: Sequence[Page],
    pairs: Mapping[int, int],
) -> Wrapper:
    lost = {name.partition(".")[0] for name in carried.lost} - set(wrapper.lost)
    if not lost:
        return carried
    found = [name for name in carried.field_names if name not in lost and name not in carried.lost]
    items = [_values(carried, page, found) for page in new]
    earlier = [_values(wrapper, page, [*found, *sorted(lost)]) for page in old]
    pairs = {**_same_things(earlier, items, found), **pairs}
    for name in sorted(lost):
        known = {after: earlier[before][name] for before, after in pairs.items() if earlier[before]}
        # A text that was rewritten since says nothing about its place.
        shown = {n: value for n, value in known.items() if _may_have(new[n], value)}
        if len(shown) >= max(MIN_PAIRS, MIN_UNCHANGED * len(known)):
            for number, value in shown.items():
                items[number][name] = value
    if not any(lost.intersection(item) for item in items):
        return carried
    examples = [Example(page, item) for page, item in zip(new, items, strict=True) if item]
    try:
        taught = teach(new, examples, lenient=True, template=wrapper.template).wrapper
    except LearningError:
        return carried
    result = _under(carried, taught)
    return result if is_better(result, carried, new) else carried


def _same_things(
    old: Sequence[Mapping[str, Any]], new: Sequence[Mapping[str, Any]], names: Sequence[str]
) -> dict[int, int]:
    """Pair the old and new items that agree in a text which is different on every page."""
    for name in names:
        before, after = (
            {item[name]: n for n, item in enumerate(items) if isinstance(item.get(name), str)}
            for items in (old, new)
        )
        if (len(before), len(after)) == (len(old), len(new)):
            return {
                before[text]: after[text]
                for text in before
                if text in after and len(text) >= TELLING
            }
    return {}


def _may_have(page: Page, value: object) -> bool:
    """Whether the page may still show a value. Only a text of several words is looked for."""
    if not isinstance(value, str) or " " not in value or format_of(page.text) != "html":
        return True
    return typed_key(value) in typed_key(text_of(page.root)) or value in page.text


def _without_rejected(wrapper: Wrapper, old: Sequence[Page], carried: Wrapper) -> Wrapper:
    """Mark as lost each list that would now let in records which *wrapper* was taught to drop.

    A record that most pages had, such as a row of headings, is still known by its texts.
    """
    fields = list(carried.fields)
    for number, (entry, moved) in enumerate(zip(wrapper.fields, carried.fields, strict=True)):
        if isinstance(entry, Records) and isinstance(moved, Records) and not moved.is_lost:
            dropped = _dropped(wrapper, entry, old)
            if any(2 * pages <= len(old) for pages in dropped.values()):
                fields[number] = unplaced(moved)
            elif dropped:
                inner = (_unless(each, dropped) for each in moved.fields)
                fields[number] = replace(moved, fields=tuple(inner))
    return replace(carried, fields=tuple(fields))


def _dropped(wrapper: Wrapper, entry: Records, pages: Sequence[Page]) -> Counter[tuple[str, str]]:
    """Count the pages that have each value which only the guards keep out, by field and value."""
    dropped: Counter[tuple[str, str]] = Counter()
    if any(isinstance(part, Records) and part.guards for part in parts_in((entry,))):
        lax = replace(wrapper, fields=tuple(map(_unguarded, wrapper.fields)))
        for page in pages:
            kept, every = (each.extract(page) for each in (wrapper, lax))
            for path, field in fields_in((entry,)):
                extra = set(texts_at(every, path)) - set(texts_at(kept, path))
                dropped.update((field.name, value) for value in extra)
    return dropped


def _unguarded(entry: _E) -> _E:
    if not isinstance(entry, Records):
        return entry
    fields, more = tuple(map(_unguarded, entry.fields)), tuple(map(_unguarded, entry.more))
    return replace(entry, fields=fields, more=more, guards=())


def _unless(entry: Entry, values: Iterable[tuple[str, str]]) -> Entry:
    if isinstance(entry, Records):
        return replace(entry, fields=tuple(_unless(each, values) for each in entry.fields))
    own = sorted(value for name, value in values if name == entry.name)
    return replace(entry, unless=(*entry.unless, *own))


def taught_wider(wrapper: Wrapper, pages: Sequence[Page]) -> Wrapper:
    """Widen a taught wrapper. What it has lost stays lost, and is not taught as null."""
    known = replace(wrapper, fields=_without_lost(wrapper.fields))
    wider = teach_again(known, pages)
    return wrapper if wider is known else _under(wrapper, wider)


def is_better(one: Wrapper, other: Wrapper, pages: Sequence[Page]) -> bool:
    """Whether *one* has lost fewer fields, and gives the same for those that *other* has whole."""
    lost = {name.partition(".")[0] for name in other.lost}
    names = [name for name in other.field_names if name not in lost]
    return set(one.lost) < set(other.lost) and all(
        _values(one, page, names) == values
        for page in pages
        if (values := _values(other, page, names))
    )


def unplaced(entry: Entry) -> Entry:
    if isinstance(entry, Field):
        return replace(entry, sources=())
    fields = tuple(map(unplaced, entry.fields))
    return Records(entry.name, (), fields, main=entry.main, absent=entry.absent)


def _values(wrapper: Wrapper, page: Page, names: Sequence[str]) -> dict[str, Any]:
    item = wrapper.extract(page)
    return {} if "_error" in item else {name: item[name] for name in names}


def _under(schema: Wrapper, taught: Wrapper) -> Wrapper:
    """Return *taught* with all the fields of *schema*. Those that it cannot read are lost."""
    fields = _merged(schema.fields, taught.fields)
    return replace(taught, fields=fields, spider=schema.spider, prefixed=schema.prefixed)


def _merged(schema: tuple[Entry, ...], taught: tuple[Entry, ...]) -> tuple[Entry, ...]:
    by_name = {entry.name: entry for entry in taught}
    entries: list[Entry] = []
    for entry in schema:
        new = by_name.get(entry.name)
        if new and new.absent and entry.is_lost:
            entries.append(entry)
        elif isinstance(entry, Records) and isinstance(new, Records):
            parts = (replace(p, fields=_merged(entry.fields, p.fields)) for p in new.more)
            fields = _merged(entry.fields, new.fields) if not new.islands else new.fields
            entries.append(replace(new, fields=fields, more=tuple(parts), main=entry.main))
        elif isinstance(entry, Field) and isinstance(new, Field) and entry.many == new.many:
            entries.append(new)
        else:
            entries.append(unplaced(entry))
    return tuple(entries)


def _without_lost(entries: tuple[Entry, ...]) -> tuple[Entry, ...]:
    return tuple(
        replace(entry, fields=_without_lost(entry.fields)) if type(entry) is Records else entry
        for entry in entries
        if not entry.is_lost
    )
