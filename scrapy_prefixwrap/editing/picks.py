"""Teach a wrapper the values that a user has picked on its pages.

Only the picked fields are learned again, so every other field stays exactly as it is. A field of
records is learned inside the records that its list has. Where that fails, it is learned with the
whole list, whose other fields must then give what they gave before.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Any

import msgspec

from scrapy_prefixwrap.bind.fixing import Fix, with_fixes
from scrapy_prefixwrap.bind.wanted import values_at
from scrapy_prefixwrap.editing.clicks import PageCopy
from scrapy_prefixwrap.editing.edits import unknown_field
from scrapy_prefixwrap.errors import EditError
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.schema.model import Field, Records, entries_in
from scrapy_prefixwrap.schema.values import absolute
from scrapy_prefixwrap.text import number_in, typed_key
from scrapy_prefixwrap.wrapper import Style, Wrapper

_Item = dict[str, Any]
_EVERYTHING = Style(furniture=True)


class Pick(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The value that a field is to have on a page."""

    page: str
    values: Annotated[tuple[str, ...], msgspec.Meta(min_length=1)]
    """One, or all the entries of a list."""
    record: tuple[int, ...] = ()
    """For a field of records, the index of the record in each of the lists around the field."""
    beside: tuple[str, ...] = ()
    """Other values of that record. They find it again where earlier edits have moved it."""
    elements: tuple[Annotated[int, msgspec.Meta(ge=0)], ...] = ()
    """What was clicked, as indices in `elements_of` the page."""
    offset: int = 0
    """The characters, other than spaces, before a value that is part of its element's text."""
    attribute: bool = False
    """The values are in attributes of the elements."""


def with_picks(
    wrapper: Wrapper, picks: Mapping[str, Sequence[Pick]], pages: Mapping[str, Page]
) -> Wrapper:
    """*wrapper*, taught the *picks* of each dotted name. *pages* are the sample, by name."""
    entries, together = dict(entries_in(wrapper.fields)), defaultdict(list)
    for name in picks:
        parent = entries.get(name.rpartition(".")[0])
        together[parent.name if isinstance(parent, Records) and not parent.nodes else name].append(
            name
        )
    for names in together.values():
        copies = {pick.page: PageCopy(pages[pick.page]) for name in names for pick in picks[name]}
        changed = {n: [_singled_out(p, copies[p.page]) for p in picks[n]] for n in names}
        sample = {**pages, **{name: each.page for name, each in copies.items()}}
        wrapper = _taught(wrapper, changed, sample)
    return wrapper


def _singled_out(pick: Pick, copy: PageCopy) -> Pick:
    """Return the *pick* with the values that its elements are given in the *copy* of its page."""
    is_paired = len(pick.elements) == len(pick.values)
    values = tuple(
        copy.single_out(value, pick.elements[n * is_paired :], pick.offset, pick.attribute)
        for n, value in enumerate(pick.values)
    )
    return msgspec.structs.replace(pick, values=values)


def _taught(
    wrapper: Wrapper, picks: Mapping[str, Sequence[Pick]], pages: Mapping[str, Page]
) -> Wrapper:
    before = _Readings(wrapper, pages)
    picks = {name: [before.located(name, each) for each in picks[name]] for name in picks}
    changed = {name for name in picks if not all(before.gives(name, each) for each in picks[name])}
    fixes = [
        Fix(name, pages[pick.page], before.taught(name, pick), pick.record)
        for name in sorted(changed)
        for pick in picks[name]
    ]
    return with_fixes(wrapper, fixes, list(pages.values())) if fixes else wrapper


class _Readings:
    """What a wrapper reads on each page of the sample that fits it."""

    def __init__(self, wrapper: Wrapper, pages: Mapping[str, Page]) -> None:
        self.pages = pages
        self.fields = {n: e for n, e in entries_in(wrapper.shown()) if isinstance(e, Field)}
        # A pick counts the records as the report does, with those that have only furniture.
        items = {name: wrapper.extract(page, _EVERYTHING) for name, page in pages.items()}
        self.items = {
            name: wrapper.extract(pages[name]) if "_error" in item else item
            for name, item in items.items()
        }

    def picked(self, name: str, pick: Pick) -> list[str | float]:
        """The values to teach. A field that gives numbers goes on giving numbers."""
        return [_number(text) if self.fields[name].numeric else text for text in pick.values]

    def has(self, name: str, pick: Pick, values: list[Any]) -> bool:
        """Whether *values* include those of the *pick*, which has links as the page writes them."""
        base_url, found = self.pages[pick.page].base_url, set(map(_comparable, values))
        return all(
            _comparable(value) in found or _comparable(absolute(str(value), base_url)) in found
            for value in self.picked(name, pick)
        )

    def located(self, name: str, pick: Pick) -> Pick:
        """The *pick*, with the indices that its record has now."""
        if name not in self.fields:
            raise unknown_field(name, list(self.fields))
        *lists, key = name.split(".")
        records = dict(_records(self.items[pick.page], lists)) if lists else {}

        def likeness(indices: tuple[int, ...]) -> tuple[int, bool, bool]:
            record = records[indices]
            shared = sum(value in pick.beside for value in record.values())
            return shared, self.has(name, pick, [*values_at(record, key)]), indices == pick.record

        alike = (indices for indices in records if any(likeness(indices)))
        return msgspec.structs.replace(pick, record=max(alike, key=likeness, default=pick.record))

    def present(self, name: str, pick: Pick) -> list[Any]:
        """The values that the field has now, in the record of the *pick*."""
        record = _record(self.items[pick.page], name, pick)
        return list(values_at(record, name.rpartition(".")[2]))

    def gives(self, name: str, pick: Pick) -> bool:
        present = self.present(name, pick)
        return len(present) == len(pick.values) and self.has(name, pick, present)

    def taught(self, name: str, pick: Pick) -> Any:
        """The value of the *pick*, as an example has it."""
        values = self.picked(name, pick)
        return values if self.fields[name].many or len(values) > 1 else values[0]


def _records(item: _Item, lists: list[str]) -> Iterator[tuple[tuple[int, ...], _Item]]:
    """The records of the innermost of *lists*, each with its indices."""
    if not lists:
        yield (), item
        return
    for index, record in enumerate(item.get(lists[0]) or ()):
        yield from (((index, *inner), each) for inner, each in _records(record, lists[1:]))


def _record(item: _Item, name: str, pick: Pick) -> _Item:
    try:
        for key, index in zip(name.split(".")[:-1], pick.record, strict=True):
            records = item[key] = item.get(key) or []
            if not any(records) or index == len(records):  # A pick may be a record's first value.
                records += [{} for _ in range(len(records), index + 1)]
            item = item[key][index]
    except (LookupError, ValueError):
        raise EditError(f"{pick.page} lacks the record of {name}: make a new report") from None
    return item


def _number(text: str) -> str | float:
    return text if (number := number_in(text)) is None else number


def _comparable(value: Any) -> Any:
    return typed_key(value) if isinstance(value, str) else value
