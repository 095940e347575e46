"""Teach a wrapper with a spider's items, and keep only the fields that it gives just as well."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from typing import Any, NamedTuple

from scrapy_prefixwrap.bind.examples.example import Example
from scrapy_prefixwrap.bind.teaching import teach
from scrapy_prefixwrap.errors import LearningError
from scrapy_prefixwrap.heal.compare import Row, tally
from scrapy_prefixwrap.heal.markup import PageMarkup, usual_markup
from scrapy_prefixwrap.heal.plan import (
    MIN_USUAL_SHARE,
    REWORKS,
    ItemColumn,
    ItemPlan,
    ItemType,
    SpiderItem,
    is_empty,
)
from scrapy_prefixwrap.notes import Note
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.wrapper import Wrapper


class ScrapedPage(NamedTuple):
    page: Page
    items: Sequence[SpiderItem]


def taught(
    examples: Sequence[ScrapedPage],
    template: str,
    itemless: Sequence[str] = (),
    preprocess: bool = True,
) -> Wrapper:
    """A wrapper with the `ItemPlan` of its spider. Its notes name the unhealable fields."""
    plan = ItemPlan.of([(scraped.page.url, scraped.items) for scraped in examples])
    given = [
        [[scraped.items[k].values for k in numbers] for numbers in plan.by_type(scraped.items)]
        for scraped in examples
    ]
    typed = [
        Example(scraped.page, _example(plan, items))
        for scraped, items in zip(examples, given, strict=True)
    ]
    pages = [scraped.page for scraped in examples]
    wrapper = teach(pages, typed, lenient=True, preprocess=preprocess, template=template)
    read, indexes = [wrapper.extract(page) for page in pages], list(map(PageMarkup, pages))
    types = [
        _checked(item_type, [items[number] for items in given], read, indexes)
        for number, item_type in enumerate(plan.types)
    ]
    if not any(item_type.taught for item_type in types):
        raise LearningError("no field of the spider's items is read from the page as it stands")
    notes = [
        Note(column.key, "unhealable", "cannot be healed, for it is reworked or is not on the page")
        for before, after in zip(plan.types, types, strict=True)
        for column, checked in zip(before.columns, after.columns, strict=True)
        if column.name and not checked.name
    ]
    if not all(item_type.exact for item_type in types):
        text = "the spider picks among the page's records: missing items cannot be rebuilt"
        notes.append(Note("", "unhealable", text))
    plan = replace(plan, types=tuple(types), itemless=tuple(itemless))
    return replace(wrapper, spider=plan.dumps(), doubts=tuple(notes))


def _example(plan: ItemPlan, given: Sequence[Sequence[Row]]) -> dict[str, Any]:
    example: dict[str, Any] = {}
    for item_type, items in zip(plan.types, given, strict=True):
        inner = [column for column in item_type.taught if item_type.records and not column.shared]
        for column in (column for column in item_type.taught if column not in inner and items):
            example[column.name] = _teachable(items[0].get(column.key))
        if inner:
            records = ({c.name: _teachable(item.get(c.key)) for c in inner} for item in items)
            example[item_type.records] = list(records)
    return example


def _teachable(value: Any) -> Any:
    if is_empty(value):
        return None
    if isinstance(value, list | tuple):
        return [_teachable(each) for each in value]
    return float(value) if isinstance(value, Decimal) else value


def _checked(
    item_type: ItemType,
    given: Sequence[Sequence[Row]],
    read: Sequence[Row],
    indexes: Sequence[PageMarkup],
) -> ItemType:
    """Give each column the rework that makes it right. One that has none cannot be healed."""
    agreed: dict[str, tuple[int, str]] = {}
    for rework in REWORKS:
        for key, count in _agreement(item_type, rework, given, read).items():
            if count > agreed.get(key, (0, ""))[0]:
                agreed[key] = count, rework

    def checked(column: ItemColumn) -> ItemColumn:
        if column.key not in agreed:
            return replace(column, name="")
        firsts = (_first(items, column.key) for items in given)
        markup = usual_markup(list(zip(indexes, firsts, strict=True)))
        return replace(column, rework=agreed[column.key][1], markup=markup)

    exact = sum(len(item_type.rows(v)) == len(items) for v, items in zip(read, given, strict=True))
    return replace(
        item_type,
        columns=tuple(map(checked, item_type.columns)),
        exact=exact >= MIN_USUAL_SHARE * len(read),
    )


def _agreement(
    item_type: ItemType, rework: str, given: Sequence[Sequence[Row]], read: Sequence[Row]
) -> dict[str, int]:
    """Return the keys on which the wrapper nearly always agrees with the spider, and how often."""
    agreed = {}
    for column in item_type.taught:
        columns = (replace(c, rework=rework) if c is column else c for c in item_type.columns)
        trial = replace(item_type, columns=tuple(columns))
        with suppress(
            TypeError, ValueError, ArithmeticError, AttributeError
        ):  # not for such values
            pairs = zip(given, map(trial.rows, read), strict=True)
            counts = sum((tally(*pair) for pair in pairs), Counter[tuple[str, bool]]())
            same, other = counts[column.key, True], counts[column.key, False]
            if same >= MIN_USUAL_SHARE * (same + other) and _is_of_type(given, column.key, rework):
                agreed[column.key] = same
    return agreed


def _is_of_type(given: Sequence[Sequence[Row]], key: str, rework: str) -> bool:
    """``Decimal(2) == 2``, so agreement alone does not tell which the spider gives."""
    return (rework == "decimal") == any(isinstance(_first(items, key), Decimal) for items in given)


def _first(items: Sequence[Mapping[str, Any]], key: str) -> Any:
    return next((item[key] for item in items if not is_empty(item.get(key))), None)
