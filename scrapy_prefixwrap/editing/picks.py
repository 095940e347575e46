"""Teach a wrapper the values that a user has picked on its pages."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Annotated, Any, cast

import msgspec

from scrapy_prefixwrap.bind.fixing import NO_RULE, Fix, with_fixes
from scrapy_prefixwrap.bind.placing import ALL_FIELDS, placed_in
from scrapy_prefixwrap.bind.wanted import values_at
from scrapy_prefixwrap.editing.clicks import PageCopy, Span
from scrapy_prefixwrap.editing.edits import unknown_field
from scrapy_prefixwrap.errors import EditError
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.text import number_in, without_tokens
from scrapy_prefixwrap.wrapper import Wrapper
from scrapy_prefixwrap.wrapper.fields import Field, entries_in, samples_of
from scrapy_prefixwrap.wrapper.values import absolute

_Index = Annotated[int, msgspec.Meta(ge=0, le=1_000_000)]


class Pick(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The value that a field is to have on a page."""

    page: str
    values: Annotated[tuple[str, ...], msgspec.Meta(min_length=1)]
    """One, or all the entries of a list."""
    record: tuple[_Index, ...] = ()
    """For a field of records, the index of the record in each of the lists around the field."""
    beside: tuple[str, ...] = ()
    """Other values of that record. They find it again where earlier edits have moved it."""
    elements: tuple[_Index, ...] = ()
    """What was clicked, as indices in `elements_of` the page."""
    attribute: str = ""
    offset: int = 0
    """The characters, other than spaces, before a value that is part of its element's text."""


def with_picks(
    wrapper: Wrapper, picks: Mapping[str, Sequence[Pick]], pages: Mapping[str, Page]
) -> Wrapper:
    """Return *wrapper* with exactly the *picks* of each dotted name, or raise `EditError`.

    *pages* are the sample, by name. All other fields stay as they are on them.
    """
    fields = {name: each for name, each in entries_in(wrapper.shown()) if isinstance(each, Field)}
    for name in picks.keys() - fields.keys():
        raise unknown_field(name, list(fields))
    copies = {pick.page: PageCopy(pages[pick.page]) for each in picks.values() for pick in each}
    # One pick may change a part of another's value, so all are changed before any is read.
    clicked = [
        (name, pick, _single_out(pick, copies[pick.page])) for name in picks for pick in picks[name]
    ]
    fixes, unmet, corrected = [], set[str](), set[str]()
    for name, pick, spans in clicked:
        copy, field = copies[pick.page], fields[name]
        values = [_as_taught(copy.read(span) or text, field) for text, span in spans]
        indices = _record_of(pick, wrapper, pages[pick.page], name)
        value = values if field.many or values[1:] else values[0]
        fixes.append(Fix(name, copy.page, value, indices))
        present = _values_in(wrapper, copy.page, name, indices)
        if not _are_same(values, present, copy.page):
            unmet.add(name)
            corrected.update([name] if present else ())
    if not unmet:
        return wrapper
    taught = with_fixes(wrapper, [fix for fix in fixes if fix.path in unmet], list(pages.values()))
    for name in sorted(unmet):
        field = cast(Field, dict(entries_in(taught.fields))[name])
        for pick in (each for each in picks[name] if each.elements):
            page, values = pages[pick.page], [_as_taught(text, field) for text in pick.values]
            given = _values_in(taught, page, name, _record_of(pick, taught, page, name))
            if not _are_same(values, given, page):
                raise EditError(f"{name} was not changed: {NO_RULE}")
        after = {key: list(values_at(taught.extract(pages[key]), name)) for key in pages}
        if name not in corrected:
            _check_gap(wrapper, name, after, pages)
        # The field's samples were taken from the copies.
        field = replace(field, samples=samples_of(map(str, chain(*after.values()))))
        taught = replace(taught, fields=placed_in(taught.fields, {name: field}))
    return taught


def _single_out(pick: Pick, copy: PageCopy) -> list[tuple[str, Span]]:
    """Change the clicked values in the *copy* of their page, and return each with its place."""
    spans: list[Span] = []
    for value in pick.values:
        found = copy.find(value, pick.elements, pick.attribute, pick.offset)
        spans.append(next((each for each in found if each not in spans), []))
        copy.single_out(spans[-1])
    return list(zip(pick.values, spans, strict=True))


def _check_gap(
    old: Wrapper, name: str, after: Mapping[str, list[Any]], pages: Mapping[str, Page]
) -> None:
    """Refuse a rule that fills a gap at the cost of the values that other pages had."""
    for key, values in after.items():
        before = list(values_at(old.extract(pages[key]), name))
        # Other records of a list may have had the same gap.
        if before and (not set(before) <= set(values) if "." in name else before != values):
            raise EditError(
                f"{name} was not changed: the pick fills a gap, but {key} would lose its present "
                "value. Pick the field on that page too"
            )


def _record_of(pick: Pick, wrapper: Wrapper, page: Page, name: str) -> tuple[int, ...]:
    """Return the indices that a pick's record has now. Unlike in `paired`, picks may share one."""
    *lists, key = name.split(".")
    records = _records(wrapper, page, name)

    def likeness(indices: tuple[int, ...]) -> tuple[int, bool, bool]:
        shared = sum(value in pick.beside for value in records[indices].values())
        has_values = _are_same(pick.values, list(values_at(records[indices], key)), page)
        return shared, has_values, indices == pick.record

    if alike := [indices for indices in records if any(likeness(indices))]:
        return max(alike, key=likeness)
    if len(pick.record) != len(lists) or any(each[:-1] == pick.record[:-1] for each in records):
        raise EditError(f"{pick.page} lacks the record of {name}: make a new report")
    return pick.record  # The list has no records here yet.


def _records(wrapper: Wrapper, page: Page, name: str) -> dict[tuple[int, ...], dict[str, Any]]:
    """Return the records that have the field *name*, by their indices in the lists around it."""
    item = wrapper.extract(page, ALL_FIELDS)
    # The report counts records that have only furniture, unless the page then does not fit.
    found = {tuple[int, ...](): wrapper.extract(page) if "_error" in item else item}
    for key in name.split(".")[:-1]:
        lists = ((at, record.get(key) or ()) for at, record in found.items())
        found = {(*at, n): each for at, records in lists for n, each in enumerate(records)}
    return found


def _values_in(wrapper: Wrapper, page: Page, name: str, indices: tuple[int, ...]) -> list[Any]:
    """Return the values that one record has for the field *name*."""
    return list(values_at(_records(wrapper, page, name).get(indices), name.rpartition(".")[2]))


def _as_taught(text: str, field: Field) -> str | float:
    """A field that gives numbers goes on giving numbers."""
    number = number_in(text) if field.numeric else None
    return text if number is None else number


def _are_same(picked: Sequence[object], read: Sequence[object], page: Page) -> bool:
    """Whether two lists of values differ only in white space. A picked link may be relative."""

    def letters(value: object) -> str:
        return without_tokens("".join(str(value).split()))

    def is_same(one: object, other: object) -> bool:
        spellings = one, absolute(str(one), page.base_url)
        return one == other or letters(other) in map(letters, spellings)

    return len(picked) == len(read) and all(map(is_same, picked, read))
