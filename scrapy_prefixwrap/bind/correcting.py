"""Correct a wrapper that was learned by name with examples: each key of an example is a fix."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count
from typing import Any

from scrapy_prefixwrap.bind.examples.example import Example
from scrapy_prefixwrap.bind.examples.expected import expected_of, has_shape, is_like
from scrapy_prefixwrap.bind.fixing import Fix, Fixer, records_of
from scrapy_prefixwrap.bind.pairing import paired
from scrapy_prefixwrap.bind.placing import ALL_FIELDS
from scrapy_prefixwrap.bind.teaching import with_page
from scrapy_prefixwrap.bind.wanted import Wanted, leaves_of, wanted_from
from scrapy_prefixwrap.columns.matched import Context
from scrapy_prefixwrap.columns.values import Value
from scrapy_prefixwrap.notes import Note
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.wrapper import Wrapper
from scrapy_prefixwrap.wrapper.fields import Records, entries_in

UNASKED = "is in an example, but is not asked for. Add it to the fields"
NO_GUARD = "nothing tells a rejected record from the wanted ones. Reject another like it too"


def with_examples(
    wrapper: Wrapper, examples: Sequence[Example], pages: Sequence[Page], preprocess: bool = True
) -> Wrapper:
    """Return *wrapper* with each key of the *examples* as a fix. One that fails leaves a note.

    If each record of a listing is an item, an example is one of those items.
    """
    located = [with_page(example, n, pages) for n, example in enumerate(examples, 1)]
    pages = [*pages, *(page for _, page in located)]
    entries, fixes, notes = dict(entries_in(wrapper.fields)), [], []
    for example, page in located:
        item = {name: value for name, value in example.item.items() if name != "url"}
        if wrapper.per_record and wrapper.listing and wrapper.listing.name not in item:
            item = {wrapper.listing.name: [item]}
        for fix in _fixes_in(wrapper, page, item):
            if fix.path in entries:
                fixes.append(fix)
            elif not fix.path.rpartition(".")[2].startswith("_"):
                notes.append(Note(fix.path, "unasked", UNASKED))
    fixer = Fixer(pages, [each for each, _ in located], preprocess)
    fixed = fixer.fixed(wrapper, fixes)
    shapes = wanted_from(fixed.shown())
    lists = [each for each in shapes.values() if each.fields]
    for example, record in ((each, record) for each, _ in located for record in each.reject):
        if not any(has_shape(record, each) for each in (shapes, *(x.fields for x in lists))):
            text = f"{example.name} rejects {dict(record)!r:.80}, whose keys are not those of a row"
            notes.append(Note("", "unasked", text))
    for wanted in lists if any(each.reject for each in examples) else ():
        fixed = _without_rejected(fixed, wanted, located, fixer)
    notes += (Note(x, "not_given", f"was not changed: {why}") for x, why in fixer.refusals.items())
    return replace(fixed, doubts=tuple(dict.fromkeys([*fixed.doubts, *notes])))


def _fixes_in(wrapper: Wrapper, page: Page, item: Mapping[str, Any]) -> Iterator[Fix]:
    """Records that have all the fields of their list teach the list. Others fix their own keys."""
    lists = {each.name: each for each in wrapper.fields if isinstance(each, Records) and each.nodes}
    for name, value in item.items():
        typed = [each for each in value if isinstance(each, Mapping)] if type(value) is list else []
        keys = {key for record in typed for key in record}
        is_whole = name in lists and keys >= {each.name for each in lists[name].fields}
        if not typed or name not in lists or (is_whole and not wrapper.per_record):
            yield Fix(name, page, value)
            continue
        rows = wrapper.extract(page, ALL_FIELDS)[name] or [{}]
        _, records = records_of(wrapper, [lists[name]], [page])
        values = [[Value(each, page.base_url) for each in leaves_of(record)] for record in typed]
        shown = {
            (number, at): _count_shown(own, row, records.get((page.text, (at,))))
            for number, own in enumerate(values)
            for at, row in enumerate(rows)
        }
        pairs, further = paired(shown), count(len(rows))
        for number, record in enumerate(typed):
            place = (pairs[number] if number in pairs else next(further),)
            yield from (Fix(f"{name}.{key}", page, v, place) for key, v in record.items())


def _without_rejected(
    wrapper: Wrapper, wanted: Wanted, located: Sequence[tuple[Example, Page]], fixer: Fixer
) -> Wrapper:
    """Learn a list anew if it gives a rejected record, from its other records on these pages."""

    def kept(source: Wrapper) -> Iterator[Fix]:
        for example, page in located:
            records = (each for each in example.reject if has_shape(each, wanted.fields))
            refused = [expected_of(each, wanted.fields, page.base_url) for each in records]
            rows = source.extract(page, ALL_FIELDS)[wanted.name] or []
            own = [row for row in rows if not any(is_like(each, row) for each in refused)]
            yield Fix(wanted.name, page, own)

    def is_met(source: Wrapper) -> bool:
        return all((fix.present_in(source) or []) == fix.value for fix in kept(source))

    if is_met(wrapper):
        return wrapper
    examples = [
        replace(each, reject=[r for r in each.reject if has_shape(r, wanted.fields)])
        for each, _ in located
    ]
    fixed = replace(fixer, examples=examples).fixed(wrapper, list(kept(wrapper)))
    if not (is_fixed := is_met(fixed)):
        fixer.refusals.setdefault(wanted.name, NO_GUARD)
    return fixed if is_fixed else wrapper


def _count_shown(values: Sequence[Value], row: Mapping[str, Any], record: Context | None) -> int:
    """Count the *values* that a row has already, and those that stand anywhere in its record."""
    known = sum(any(map(value.is_read_as, leaves_of(row))) for value in values)
    return known + sum(map(record.shows, values)) if record else known
