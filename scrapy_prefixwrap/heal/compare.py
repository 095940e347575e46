"""A spider's items beside what a wrapper reads from the same page."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeAlias

from scrapy_prefixwrap.bind.pairing import shared_uniquely
from scrapy_prefixwrap.heal.plan import is_empty

Row: TypeAlias = Mapping[str, Any]


def comparable(value: Any) -> Any:
    """Return *value* in a form that ignores blanks, and the white space that selectors leave.

    Unlike `text.typed_key` it keeps letter case, since a spider may change that on purpose.
    """
    if is_empty(value):
        return None
    if isinstance(value, Mapping):
        return tuple(sorted((k, comparable(v)) for k, v in value.items() if not is_empty(v)))
    if isinstance(value, list | tuple):
        return tuple(comparable(each) for each in value if not is_empty(each))
    return "".join(value.split()) if isinstance(value, str) else value


def paired(items: Sequence[Row], rows: Sequence[Row]) -> list[int | None]:
    """For each of the spider's *items*, the number of the wrapper's row for the same record.

    Values that only one row has tell. If the lists are equally long and no value speaks against
    it, so does the order. A wrong pair would put a value into another record, so unlike
    `bind.pairing.paired` this leaves a contested item without a row.
    """
    shared = shared_uniquely(list(map(_filled, items)), list(map(_filled, rows)))
    if len(items) == len(rows) and all(item == row for item, row in shared):
        return list(range(len(rows)))
    claims = Counter(item for item, _ in shared), Counter(row for _, row in shared)
    sure = {item: row for item, row in shared if claims[0][item] == claims[1][row] == 1}
    return [sure.get(number) for number in range(len(items))]


def tally(items: Sequence[Row], rows: Sequence[Row]) -> Counter[tuple[str, bool]]:
    """Return, for each key, how often the two agree on a value and how often they differ."""
    counts: Counter[tuple[str, bool]] = Counter()
    for item, number in zip(items, paired(items, rows), strict=True):
        for key, value in rows[number].items() if number is not None else ():
            own, read = comparable(item.get(key)), comparable(value)
            if own is not None or read is not None:
                counts[key, own == read] += 1
    return counts


def _filled(row: Row) -> Iterator[tuple[str, Any]]:
    return ((key, comparable(value)) for key, value in row.items() if not is_empty(value))
