"""Containers that take no more memory as a crawl grows."""

from __future__ import annotations

import pickle
from collections import Counter, OrderedDict
from collections.abc import Iterator, Mapping
from io import BytesIO
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from scrapy_prefixwrap.store.temporary import TemporaryTable

T = TypeVar("T")

CACHED = 1000
"""Values of a `DiskDict` that are in memory: more than a site has links in its menus."""

_SHARED: WeakValueDictionary[int, Shared] = WeakValueDictionary()


class Shared:
    """Something that its owner keeps in memory. A value on disk refers to it, and has no copy."""


class _Pickler(pickle.Pickler):
    def persistent_id(self, part: object) -> int | None:
        return id(_SHARED.setdefault(id(part), part)) if isinstance(part, Shared) else None


class _Unpickler(pickle.Unpickler):
    persistent_load = _SHARED.__getitem__


class DiskDict(TemporaryTable, Mapping[str, T]):
    """A dict whose values move to a temporary file while they are not in use.

    A value may be changed in place, but only until `CACHED` other keys have been used.
    """

    def __init__(self) -> None:
        super().__init__("value BLOB")
        self._cache: OrderedDict[str, T] = OrderedDict()

    def __getitem__(self, key: str) -> T:
        if key in self._cache:
            self._cache.move_to_end(key)
            return self._cache[key]
        for (packed,) in self._rows("SELECT value FROM entries WHERE key = ?", key):
            return self._hold(key, _Unpickler(BytesIO(packed)).load())
        raise KeyError(key)

    def __setitem__(self, key: str, value: T) -> None:
        self._rows("INSERT OR IGNORE INTO entries VALUES (?, NULL)", key)
        self._hold(key, value)

    def setdefault(self, key: str, value: T) -> T:
        if key not in self:
            self[key] = value
        return self[key]

    def __iter__(self) -> Iterator[str]:
        return (key for (key,) in self._db.execute("SELECT key FROM entries ORDER BY rowid"))

    def __reduce__(self) -> tuple[Any, ...]:
        """``JOBDIR`` pickles it."""
        return DiskDict, (), None, None, iter(self.items())

    def _hold(self, key: str, value: T) -> T:
        self._cache[key] = value
        self._cache.move_to_end(key)
        if len(self._cache) > CACHED:
            oldest, unused = self._cache.popitem(last=False)
            _Pickler(packed := BytesIO()).dump(unused)
            self._rows("UPDATE entries SET value = ? WHERE key = ?", packed.getvalue(), oldest)
        return value


def without_rare(counts: Counter[T], most: int) -> Counter[T]:
    """Return *counts*, or its more frequent half if it has more than *most* entries."""
    if len(counts) <= most:
        return counts
    kept = sorted(counts, key=counts.__getitem__, reverse=True)[: most // 2]
    return Counter({each: counts[each] for each in kept})
