"""What some sequences start and end with, and a fair part of one."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import compress
from operator import ne
from typing import Any, TypeVar

_T = TypeVar("_T")

MIN_VALUES = 3
"""Different texts that it takes to tell a template's words from a coincidence."""


def shared_start(sequences: Sequence[Any]) -> int:
    """How many items all *sequences* start with.

    >>> shared_start(["/films/1", "/films/22"]), shared_end(["1.html", "22.html"])
    (7, 5)
    """
    # What the first and the last in order share, all share.
    first, last = min(sequences, default=()), max(sequences, default=())
    return next(compress(range(len(first)), map(ne, first, last)), len(first))


def shared_end(sequences: Sequence[Any]) -> int:
    return shared_start([sequence[::-1] for sequence in sequences])


def shared_words(texts: Sequence[str]) -> tuple[list[str], list[str]]:
    """Return the words that all *texts* start with, and those that all end with.

    >>> shared_words(["Only 3 left", "Only 12 left"])
    (['Only'], ['left'])
    """
    words = [text.split() for text in texts]
    return words[0][: shared_start(words)], words[0][len(words[0]) - shared_end(words) :]


def spread(items: Sequence[_T], count: int) -> list[_T]:
    """At most *count* of the items, evenly from the first to the last."""
    if len(items) <= count:
        return list(items)
    return [items[k * (len(items) - 1) // (count - 1)] for k in range(count)]
