"""Teach a wrapper the values that a user has picked on its pages."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Any, cast

import msgspec

from scrapy_prefixwrap.bind.fixing import NO_RULE, Fix, with_fixes
from scrapy_prefixwrap.bind.placing import ALL_FIELDS, placed_in
from scrapy_prefixwrap.bind.wanted import values_at
from scrapy_prefixwrap.editing.clicks import PageCopy, Span
from scrapy_prefixwrap.editing.edits import unknown_field
from scrapy_prefixwrap.errors import EditError
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.schema.model import Field, entries_in, samples_of
from scrapy_prefixwrap.schema.values import absolute
from scrapy_prefixwrap.text import number_in, without_tokens
from scrapy_prefixwrap.wrapper import Wrapper

_Item = dict[str, Any]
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
    clicked = [(name, pick) for name in picks for pick in picks[name]]
    copies = {pick.page: PageCopy(pages[pick.page]) for _, pick in clicked}
    fixes, unmet = [], set()
    for (name, pick), texts in zip(clicked, _singled_out(clicked, copies), strict=True):
        page = copies[pick.page].page
        values = [_as_taught(text, fields[name]) for text in texts]
        indices, present = _located(wrapper, page, name, pick, values)
        fixes.append(
            Fix(name, page, values if fields[name].many or values[1:] else values[0], indices)
        )
        if not _are_same(values, present, page):
            unmet.add(name)
    if not unmet:
        return wrapper
    taught = with_fixes(wrapper, [fix for fix in fixes if fix.path in unmet], list(pages.values()))
    items = [taught.extract(page) for page in pages.values()]
    for name in unmet:
        _check(wrapper, taught, fields[name], name, picks[name], pages)
        # The samples were taken from the copies.
        samples = samples_of(str(value) for item in items for value in values_at(item, name))
        field = cast(Field, dict(entries_in(taught.fields))[name])
        fields_now = placed_in(taught.fields, {name: replace(field, samples=samples)})
        taught = replace(taught, fields=fields_now)
    return taught


def _singled_out(
    clicked: Sequence[tuple[str, Pick]], copies: Mapping[str, PageCopy]
) -> list[list[str]]:
    """Change the clicked values in the *copies* of their pages, and return those of each pick."""
    found: list[list[Span]] = []
    for _, pick in clicked:
        found.append([])
        for value in pick.values:
            spans = copies[pick.page].find(value, pick.elements, pick.attribute, pick.offset)
            found[-1].append(next((each for each in spans if each not in found[-1]), []))
            copies[pick.page].single_out(found[-1][-1])
    return [
        [
            copies[pick.page].read(span) or value
            for value, span in zip(pick.values, spans, strict=True)
        ]
        for (_, pick), spans in zip(clicked, found, strict=True)
    ]


def _check(
    old: Wrapper,
    new: Wrapper,
    field: Field,
    name: str,
    picks: Sequence[Pick],
    pages: Mapping[str, Page],
) -> None:
    """Refuse a rule that lacks a pick on the real page, or that fills a gap at others' cost."""
    fills_gaps = True
    for pick in picks:
        page, values = pages[pick.page], [_as_taught(text, field) for text in pick.values]
        if pick.elements and not _are_same(
            values, _located(new, page, name, pick, values)[1], page
        ):
            raise EditError(f"{name} was not changed: {NO_RULE}")
        fills_gaps &= not _located(old, page, name, pick, values)[1]
    for key in pages.keys() - {pick.page for pick in picks} if fills_gaps else ():
        before, after = (list(values_at(each.extract(pages[key]), name)) for each in (old, new))
        if before and (before != after if "." not in name else not set(before) <= set(after)):
            raise EditError(
                f"{name} was not changed: the pick fills a gap, but {key} would lose its present "
                "value. Pick the field on that page too"
            )


def _located(
    wrapper: Wrapper, page: Page, name: str, pick: Pick, values: Sequence[object]
) -> tuple[tuple[int, ...], list[Any]]:
    """Return the indices that the record of a pick has now, and the field's values in it."""
    *lists, key = name.split(".")
    # The report counts records that have only furniture, unless the page then does not fit.
    item = wrapper.extract(page, ALL_FIELDS)
    records = dict(_records(wrapper.extract(page) if "_error" in item else item, lists))
    present = {indices: list(values_at(record, key)) for indices, record in records.items()}

    def likeness(indices: tuple[int, ...]) -> tuple[int, bool, bool]:
        shared = sum(value in pick.beside for value in records[indices].values())
        return shared, _are_same(values, present[indices], page), indices == pick.record

    found = max((each for each in records if any(likeness(each))), key=likeness, default=None)
    has_list = any(indices[:-1] == pick.record[:-1] for indices in records)
    if found is None and (has_list or len(pick.record) != len(lists)):
        raise EditError(f"{pick.page} lacks the record of {name}: make a new report")
    return (pick.record, []) if found is None else (found, present[found])


def _records(item: _Item, lists: list[str]) -> Iterator[tuple[tuple[int, ...], _Item]]:
    """Yield the records of the innermost of *lists*, each with its indices."""
    if not lists:
        yield (), item
        return
    for index, record in enumerate(item.get(lists[0]) or ()):
        yield from (((index, *inner), each) for inner, each in _records(record, lists[1:]))


def _as_taught(text: str, field: Field) -> str | float:
    """A field that gives numbers goes on giving numbers."""
    number = number_in(text) if field.numeric else None
    return text if number is None else number


def _are_same(picked: Sequence[object], read: Sequence[object], page: Page) -> bool:
    """Whether they differ only in white space. A picked link is as the page writes it."""

    def letters(value: object) -> str:
        return without_tokens("".join(str(value).split()))

    def is_same(one: object, other: object) -> bool:
        return one == other or letters(other) in map(
            letters, (one, absolute(str(one), page.base_url))
        )

    return len(picked) == len(read) and all(map(is_same, picked, read))
