"""What a wrapper could add to a spider's output for one page, and whether it should."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from scrapy_prefixwrap.heal.compare import Row, comparable, paired, tally
from scrapy_prefixwrap.heal.markup import PageMarkup, has_moved
from scrapy_prefixwrap.heal.plan import ItemColumn, ItemPlan, ItemType, SpiderItem, is_empty
from scrapy_prefixwrap.page import Page

MIN_MISSES = 3
"""Misses in a row, each in changed mark-up, that show a selector to be broken."""
MAX_DISAGREEMENT = 0.2
"""A field that differs from the working spider's more often than this is not healed."""
ITEMS = ""
"""Stands for a key where whole items are missing."""


class Fill(NamedTuple):
    """A value for one of the spider's items."""

    item: int
    key: str
    value: Any


@dataclass
class Repair:
    """The values that the spider has missed for one key, or the items if the key is `ITEMS`."""

    item_type: ItemType
    key: str
    fills: list[Fill] = field(default_factory=list)
    items: list[SpiderItem] = field(default_factory=list)

    @property
    def columns(self) -> list[ItemColumn]:
        """The columns to which the repair gives a value."""
        filled = {key for item in self.items for key, value in item.values.items() if value}
        return [column for column in self.item_type.taught if column.key in (self.key, *filled)]


class Comparison:
    """One page as the spider has read it and as a wrapper does."""

    def __init__(
        self, plan: ItemPlan, page: Page, read: Row, items: Sequence[SpiderItem], raised: bool
    ):
        self.page = page
        self._items = items
        self._raised = raised
        self._types = [
            (item_type, numbers, item_type.rows(read))
            for item_type, numbers in zip(plan.types, plan.by_type(items), strict=True)
        ]

    @cached_property
    def tally(self) -> Counter[tuple[str, bool]]:
        tallies = (tally(self._own(numbers), rows) for _, numbers, rows in self._types)
        return sum(tallies, Counter[tuple[str, bool]]())

    def disputed(self) -> list[str]:
        """Return the keys for which both have a value, and not the same."""
        keys = set()
        for _, numbers, rows in self._types:
            items = self._own(numbers)
            for item, row in zip(items, paired(items, rows), strict=True):
                for key, value in rows[row].items() if row is not None else ():
                    if len({comparable(value), comparable(item.get(key)), None}) > 2:
                        keys.add(key)
        return sorted(keys)

    def _own(self, numbers: list[int]) -> list[Row]:
        return [self._items[number].values for number in numbers]

    def repairs(self) -> Iterator[Repair]:
        for item_type, numbers, rows in self._types:
            pairs = [
                (number, row)
                for number, row in zip(numbers, paired(self._own(numbers), rows), strict=True)
                if row is not None
            ]
            for key in (column.key for column in item_type.taught):
                fills = [
                    Fill(number, key, rows[row][key])
                    for number, row in pairs
                    if is_empty(self._items[number].values.get(key))
                    and not is_empty(rows[row][key])
                ]
                if fills:
                    yield Repair(item_type, key, fills)
            # After an error, the records that follow the last item are missing.
            if item_type.exact and len(pairs) == len(numbers) and (self._raised or not numbers):
                rest = rows[max((row + 1 for _, row in pairs), default=0) :]
                if items := [self._rebuilt(item_type, row) for row in rest if not is_empty(row)]:
                    yield Repair(item_type, ITEMS, items=items)

    def _rebuilt(self, item_type: ItemType, row: Row) -> SpiderItem:
        values = {c.key: self.page.url if c.is_url else row.get(c.key) for c in item_type.columns}
        kept = (c.key for c in item_type.columns if c.declared or not is_empty(values[c.key]))
        return SpiderItem(item_type.cls, {key: values[key] for key in kept})

    def has_moved(self, repair: Repair) -> bool:
        """Whether a selector could have missed these values."""
        if repair.key == ITEMS:
            return any(self._moved(repair.item_type))
        markup = repair.columns[0].markup
        return has_moved(markup, self._index, repair.fills[0].value, exactly=True)

    def is_redesigned(self, item_type: ItemType) -> bool:
        moved = list(self._moved(item_type))
        return 2 * sum(moved) > len(moved)

    def _moved(self, item_type: ItemType) -> Iterator[bool]:
        rows = next(rows for each, _, rows in self._types if each is item_type)
        for column in (column for column in item_type.taught if column.markup):
            value = next((row[column.key] for row in rows if not is_empty(row[column.key])), None)
            if value is not None:
                yield has_moved(column.markup, self._index, value, exactly=False)

    @cached_property
    def _index(self) -> PageMarkup:
        return PageMarkup(self.page)


class Selectors:
    """What this crawl has seen of one callback's selectors, by the keys that they fill."""

    def __init__(self) -> None:
        self._misses: dict[str, Counter[Hashable]] = {}
        self._working: set[str] = set()
        self._tally: Counter[tuple[str, bool]] = Counter()

    def saw(self, items: Sequence[SpiderItem], raised: bool) -> None:
        keys = {key for item in items for key, value in item.values.items() if not is_empty(value)}
        for key in keys | ({ITEMS} if items and not raised else set()):
            self._working.add(key)
            self._misses.pop(key, None)

    def missed(self, key: str, layout: Hashable) -> None:
        self._misses.setdefault(key, Counter())[layout] += 1

    def is_broken(self, key: str, layout: Hashable, at_last: bool = False) -> bool:
        """Whether the selector is broken. With *at_last*, no more pages can be waited for."""
        misses = self._misses.get(key, Counter())
        return misses[layout] >= MIN_MISSES or (
            at_last and (misses.total() >= MIN_MISSES or key not in self._working)
        )

    def compared(self, counts: Counter[tuple[str, bool]]) -> None:
        """Note how a wrapper has done on a page where the spider worked."""
        self._tally += counts

    def is_trusted(self, key: str) -> bool:
        same, other = self._tally[key, True], self._tally[key, False]
        return other < MIN_MISSES or other <= MAX_DISAGREEMENT * (same + other)

    def retaught(self) -> None:
        self._tally.clear()
