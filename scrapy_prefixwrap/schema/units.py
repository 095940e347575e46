"""A list of counts, such as "3 beds" and "2 baths", has a field for each of its usual units."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import replace
from statistics import mode

from scrapy_prefixwrap.page.units import by_unit, word_of
from scrapy_prefixwrap.schema.columns import Candidate, Column, Key, Table

USUAL = 0.4
"""A unit is a field if this share of the lists has it."""
ONCE = 0.95
"""And if this share of those has it only once."""


def with_units(entries: list[Candidate]) -> list[Candidate]:
    """*entries*, with such fields in front of their lists."""
    found: list[Candidate] = []
    for entry in entries:
        if isinstance(entry, Table):
            entry.entries = with_units(entry.entries)
            texts = [e for e in entry.entries if isinstance(e, Table) or not e.attribute]
            if len(texts) == 1 and isinstance(texts[0], Column) and not entry.furniture:
                found += _by_unit(texts[0])
        found.append(entry)
    return found


def _by_unit(column: Column) -> list[Column]:
    values: dict[str, dict[Key, str]] = defaultdict(dict)
    counts: Counter[str] = Counter()
    for key, text in column.values.items():
        for unit, phrase in by_unit(text).items():
            values[unit].setdefault(key[:-1], phrase)
            counts[unit] += 1
    least = max(3, USUAL * len({key[:-1] for key in column.values}))
    units = [u for u, some in values.items() if len(some) >= max(least, ONCE * counts[u])]
    if len(units) < 2 or 2 * sum(counts[unit] for unit in units) < len(column.values):
        return []
    return [
        Column(
            [replace(source, unit=unit) for source in column.sources],
            column.trail,
            values[unit],
            mode(map(word_of, values[unit].values())),
        )
        for unit in units
    ]
