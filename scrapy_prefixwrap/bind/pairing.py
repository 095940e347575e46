"""Pair the records of two lists, or the pages of two layouts, that are about the same thing."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import TypeAlias

Pair: TypeAlias = tuple[int, int]


def paired(weights: Mapping[Pair, float]) -> dict[int, int]:
    """Give each index its heaviest partner that is still free. In a tie, the nearer one is taken.

    >>> paired({(0, 0): 1, (0, 1): 3, (1, 1): 2, (1, 2): 1})
    {0: 1, 1: 2}
    """
    pairs: dict[int, int] = {}
    taken: set[int] = set()
    for one, other in sorted(weights, key=lambda pair: (-weights[pair], abs(pair[0] - pair[1]))):
        if one not in pairs and other not in taken:
            pairs[one] = other
            taken.add(other)
    return pairs


def unique_values(records: Sequence[Iterable[Hashable]]) -> dict[Hashable, int]:
    """Return each value that only one of the *records* has, with the index of that record."""
    sets = [set(each) for each in records]
    counts = Counter(value for each in sets for value in each)
    return {value: n for n, each in enumerate(sets) for value in each if counts[value] == 1}


def shared_uniquely(
    ones: Sequence[Iterable[Hashable]], others: Sequence[Iterable[Hashable]]
) -> Counter[Pair]:
    """Count the values that two records share with each other and with no third."""
    before, after = unique_values(ones), unique_values(others)
    return Counter(sorted((n, after[value]) for value, n in before.items() if value in after))
