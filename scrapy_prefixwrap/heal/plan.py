"""What one callback gives for one kind of page, and where a wrapper has the same values."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any, NamedTuple
from urllib.parse import urlsplit, urlunsplit

import msgspec

from scrapy_prefixwrap.stored import Stored

MIN_USUAL_SHARE = 0.9
"""The share of a spider's items that must have a field for its absence to be suspect."""
SAME_KEYS = 0.75
"""The share of a dict's keys that an item type must have for the dict to be of that type."""

REWORKS: dict[str, Callable[[Any], Any]] = {
    "": lambda value: value,
    "relative": lambda value: urlunsplit(("", "", *urlsplit(value)[2:])),
    "lower": str.lower,
    "upper": str.upper,
    "decimal": lambda value: Decimal(str(value)),
}
"""What spiders commonly do to a value, beyond the trimming and the numbers that teaching learns."""


class SpiderItem(NamedTuple):
    """One of a spider's items."""

    cls: str
    """The item's class, as ``module:name``."""
    values: Mapping[str, Any]


@dataclass(frozen=True)
class ItemColumn:
    """One field of an item type."""

    key: str
    name: str = ""
    """The wrapper's field. Empty if no wrapper gives what the spider gives."""
    filled: float = 0.0
    """The share of the items that had a value."""
    declared: bool = False
    """Every item has the key, even where it has no value."""
    is_url: bool = False
    """Whether the value is the address of the page."""
    shared: bool = False
    """All items of a page have the same value, so it is the page's field and not a record's."""
    rework: str = ""
    markup: tuple[str, ...] = ()
    """What always stood around its values while the selector worked."""

    @property
    def usual(self) -> bool:
        return self.filled >= MIN_USUAL_SHARE

    def reworked(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self.reworked(each) for each in value]
        return None if value is None else REWORKS[self.rework](value)


@dataclass(frozen=True)
class ItemType:
    """Items of one class, with the same fields."""

    cls: str
    columns: tuple[ItemColumn, ...]
    records: str = ""
    """The wrapper's list of records, if a page gives several such items."""
    usual: bool = True
    exact: bool = True
    """The wrapper finds as many as the spider gives, so it can stand in for the spider."""

    def has(self, item: SpiderItem) -> bool:
        known = item.values.keys() & {column.key for column in self.columns}
        return item.cls == self.cls and len(known) >= SAME_KEYS * len(item.values)

    def has_seen(self, item: SpiderItem) -> bool:
        seen = {column.key for column in self.columns if column.filled}
        return all(key in seen or is_empty(value) for key, value in item.values.items())

    @property
    def taught(self) -> list[ItemColumn]:
        return [column for column in self.columns if column.name]

    def path(self, column: ItemColumn) -> str:
        """Return the dotted name of the wrapper's field."""
        return (
            f"{self.records}.{column.name}" if self.records and not column.shared else column.name
        )

    def renamed(self, names: Mapping[str, str]) -> ItemType:
        """Follow the wrapper's fields to their new *names*, which are given by dotted name."""
        columns = tuple(replace(c, name=names.get(self.path(c), c.name)) for c in self.columns)
        return replace(self, columns=columns, records=names.get(self.records, self.records))

    def rows(self, values: Mapping[str, Any]) -> list[dict[str, Any]]:
        """A wrapper's item as the values of the spider's items."""
        records = (values.get(self.records) or []) if self.records else [values]
        return [
            {c.key: c.reworked((values if c.shared else record).get(c.name)) for c in self.taught}
            for record in records
        ]


class ItemPlan(Stored, frozen=True, rename={"types": "sorts", "itemless": "barren"}):
    """The types of item that one callback gives. Stored plans have the keys that `rename` says."""

    types: tuple[ItemType, ...]
    pages: int
    """How many it was drawn from."""
    itemless: tuple[str, ...] = ()
    """The URL patterns of pages for which the callback gave no item while it worked."""

    @classmethod
    def of(cls, examples: Sequence[tuple[str | None, Sequence[SpiderItem]]]) -> ItemPlan:
        """From pages' URLs and their items, as if a wrapper could give every field."""
        types: list[ItemType] = []
        items = sorted(
            (item for _, page in examples for item in page), key=lambda i: -len(i.values)
        )
        for item in items:
            if not any(item_type.has(item) for item_type in types):
                types.append(ItemType(item.cls, tuple(map(ItemColumn, item.values))))
        given = [item for _, page in examples for item in page]
        types.sort(
            key=lambda item_type: next(k for k, item in enumerate(given) if item_type.has(item))
        )
        pages = [(url, cls(tuple(types), 0).by_type(page), page) for url, page in examples]
        names = {"url"}
        drawn = (
            _type_of(
                item_type.cls,
                [(url, [page[k].values for k in at[n]]) for url, at, page in pages],
                names,
            )
            for n, item_type in enumerate(types)
        )
        return cls(tuple(drawn), len(examples))

    def by_type(self, items: Sequence[SpiderItem]) -> list[list[int]]:
        """Return, for each item type, the numbers of its items."""
        numbers: list[list[int]] = [[] for _ in self.types]
        for number, item in enumerate(items):
            for own, item_type in zip(numbers, self.types, strict=True):
                if item_type.has(item):
                    own.append(number)
                    break
        return numbers

    def gaps(
        self, items: Sequence[SpiderItem], usual: bool = True
    ) -> Iterator[tuple[ItemType, ItemColumn]]:
        """Yield the fields that most of *items* lack, or only the *usual* ones among them."""
        for item_type, numbers in zip(self.types, self.by_type(items), strict=True):
            for column in item_type.taught if numbers or item_type.usual else ():
                filled = sum(not is_empty(items[k].values.get(column.key)) for k in numbers)
                if 2 * filled <= len(numbers) and (column.usual or not usual):
                    yield item_type, column

    def covers_keys(self, items: Sequence[SpiderItem]) -> bool:
        """Whether *items* have no value of a type or under a key that the plan has not seen."""
        return all(
            any(item_type.has(item) and item_type.has_seen(item) for item_type in self.types)
            for item in items
        )

    def is_met_by(self, items: Sequence[SpiderItem]) -> bool:
        """Whether every type has items, with every field that a wrapper could add and no other."""
        return self.covers_keys(items) and all(
            numbers
            and not any(
                is_empty(items[k].values.get(c.key)) for k in numbers for c in item_type.taught
            )
            for item_type, numbers in zip(self.types, self.by_type(items), strict=True)
        )

    def dumps(self) -> str:
        return json.dumps(msgspec.to_builtins(self), ensure_ascii=False)

    @classmethod
    def loads(cls, text: str) -> ItemPlan:
        return msgspec.convert(json.loads(text), cls)


def is_empty(value: Any) -> bool:
    if isinstance(value, str):
        return not value.strip()
    if isinstance(value, Mapping):
        return all(map(is_empty, value.values()))
    return all(map(is_empty, value)) if isinstance(value, list | tuple) else value is None


def _type_of(
    cls: str, pages: list[tuple[str | None, list[Mapping[str, Any]]]], names: set[str]
) -> ItemType:
    many = any(len(items) > 1 for _, items in pages)
    records = _free("items", names) if many else ""
    every = [(url, item) for url, items in pages for item in items]
    columns, inner = [], set[str]()
    for key in dict.fromkeys(key for _, item in every for key in item):
        filled = sum(not is_empty(item.get(key)) for _, item in every)
        is_url = all(item.get(key) == url for url, item in every)
        shared = many and all(i.get(key) == items[0].get(key) for _, items in pages for i in items)
        name = _free(key, inner if many and not shared else names) if filled and not is_url else ""
        declared = all(key in item for _, item in every)
        columns.append(ItemColumn(key, name, filled / len(every), declared, is_url, shared))
    usual = sum(bool(items) for _, items in pages) >= MIN_USUAL_SHARE * len(pages)
    return ItemType(cls, tuple(columns), records, usual)


def _free(key: str, taken: set[str]) -> str:
    """A name that a wrapper may have for *key*."""
    name = re.sub(r"\W+", "_", key).lstrip("_") or "field"
    while name in taken:
        name += "_"
    taken.add(name)
    return name
