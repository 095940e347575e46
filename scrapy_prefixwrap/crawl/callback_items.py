"""A callback's items while they are looked at, and the changes that heal them."""

from __future__ import annotations

import json
import sys
from collections.abc import Mapping, Sequence
from copy import copy
from decimal import Decimal
from typing import Any

from itemadapter import ItemAdapter

from scrapy_prefixwrap.heal.monitor import Output
from scrapy_prefixwrap.heal.plan import SpiderItem
from scrapy_prefixwrap.heal.repairs import Repair


class CallbackItems:
    """One page's items. The first of them may have left already; the others are *kept* here."""

    def __init__(self) -> None:
        self.output = Output()
        self.kept: list[Any] = []

    def add(self, item: Any, keep: bool) -> None:
        self.output.items.append(given(item))
        if keep:
            # A callback may go on to fill the same object for its next item.
            self.kept.append(item.copy() if isinstance(item, Mapping) else copy(item))  # type: ignore[attr-defined]

    def healed(self, repairs: Sequence[Repair]) -> list[Any]:
        items, gone = list(self.kept), len(self.output.items) - len(self.kept)
        for repair in repairs:
            for number, key, value in repair.fills:
                if number >= gone:
                    items[number - gone] = _with(items[number - gone], key, value)
            items += [_built(*item) for item in repair.items]
        return items

    def __str__(self) -> str:
        """Return JSON for the store, for the crawl that takes over if this one is killed."""
        gone = self.output.items[: len(self.output.items) - len(self.kept)]
        kept = [(_name(type(item)), ItemAdapter(item).asdict()) for item in self.kept]
        return json.dumps([gone, kept, self.output.raised], default=str, skipkeys=True)

    @classmethod
    def loads(cls, text: str) -> CallbackItems:
        case, (gone, kept, raised) = cls(), json.loads(text)
        case.output = Output([SpiderItem(*each) for each in gone], raised)
        for name, values in kept:
            case.add(_built(name, values), keep=True)
        return case


def given(item: Any) -> SpiderItem:
    values = ItemAdapter(item).items()
    return SpiderItem(_name(type(item)), {k: _plain(v) for k, v in values if isinstance(k, str)})


def _plain(value: Any, depth: int = 6) -> Any:
    """Return *value* in types that a page could give. A value of another type becomes True."""
    if value is None or type(value) in (str, int, float, Decimal):
        return value
    if isinstance(value, list) and depth:
        return [_plain(each, depth - 1) for each in value]
    if ItemAdapter.is_item(value) and depth:
        return {str(k): _plain(v, depth - 1) for k, v in ItemAdapter(value).items()}
    return True


def _name(cls: type) -> str:
    return f"{cls.__module__}:{cls.__qualname__}"


def _built(name: str, values: Mapping[str, Any]) -> Any:
    """Return an item of the named class. Names come from a store, so nothing is imported."""
    module, _, path = name.partition(":")
    cls: Any = sys.modules.get(module)
    for part in path.split("."):
        cls = getattr(cls, part, None)
    if not (isinstance(cls, type) and ItemAdapter.is_item_class(cls)):
        return dict(values)
    names = ItemAdapter.get_field_names_from_class(cls)
    return cls(**{key: value for key, value in values.items() if names is None or key in names})


def _with(item: Any, key: str, value: Any) -> Any:
    adapter = ItemAdapter(item)
    try:
        adapter[key] = value
    except (AttributeError, TypeError, ValueError):  # frozen
        return type(item)(**{**adapter, key: value})
    return item
