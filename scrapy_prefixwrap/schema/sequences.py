"""What some sequences start and end with, and a fair part of one."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeVar

_T = TypeVar("_T")


def shared_start(sequences: Sequence[Sequence[object]]) -> int:
    """How many items all *sequences* start with.

    >>> shared_start(["/films/1", "/films/22"]), shared_end(["1.html", "22.html"])
    (7, 5)
    """
    steps = enumerate(zip(*sequences, strict=False))
    shortest = min(map(len, sequences), default=0)
    return next((index for index, step in steps if len(set(step)) > 1), shortest)


def shared_end(sequences: Sequence[Sequence[object]]) -> int:
    return shared_start([sequence[::-1] for sequence in sequences])


def spread(items: Sequence[_T], count: int) -> list[_T]:
    """At most *count* of the items, evenly from the first to the last."""
    if len(items) <= count:
        return list(items)
    return [items[k * (len(items) - 1) // (count - 1)] for k in range(count)]
