"""Keep with each field what is usual for it in the sample, to judge later pages by."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from scrapy_prefixwrap.schema.columns import Observed
from scrapy_prefixwrap.schema.model import Entry, Field, with_fields

MAX_CHOICES = 12
"""A field with more distinct values is not one of a few categories."""
MIN_REPEATS = 3
"""How often the sample must have a field's values, on average, to know most of them."""


def with_usual_values(
    entries: tuple[Entry, ...], records: Sequence[dict[str, Any]], observed: Observed
) -> tuple[Entry, ...]:
    """*entries* with their `filled` and `choices`, given the *records* that they read."""
    values = {
        each.name: [value for record in records if (value := record[each.name]) not in (None, [])]
        for each in entries
    }
    choices = dict(_choices([e for e in entries if isinstance(e, Field)], values, observed))

    def noted(entry: Entry) -> Entry:
        found = values[entry.name]
        if not found:
            return entry
        entry = replace(entry, filled=round(len(found) / len(records), 2))
        if isinstance(entry, Field):
            return replace(entry, choices=choices.get(entry.name, ()))
        inner = [defaultdict(list, record) for each in found for record in each]
        return with_fields(entry, lambda fields: with_usual_values(fields, inner, observed))

    return tuple(map(noted, entries))


def _choices(
    fields: list[Field], values: dict[str, list[Any]], observed: Observed
) -> Iterator[tuple[str, tuple[str, ...]]]:
    """The categories of the fields that only their order and their values tell apart."""
    alike: dict[Hashable, dict[str, set[str]]] = defaultdict(dict)
    for field in fields:
        if len(field.sources) == 1 and not (
            field.many or field.header or field.label or field.furniture
        ):
            found, trail = values[field.name], observed.trails[field.sources[0].node]
            texts = {each for each in found if isinstance(each, str) and not each[0].isdigit()}
            if 2 <= len(texts) <= min(MAX_CHOICES, len(found) / MIN_REPEATS):
                alike[tuple(element.symbol for element in trail)][field.name] = texts
    for group in alike.values():
        if len(group) > 1 and sum(map(len, group.values())) == len(set().union(*group.values())):
            yield from ((name, tuple(sorted(texts))) for name, texts in group.items())
