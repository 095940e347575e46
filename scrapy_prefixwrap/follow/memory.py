"""Containers that take no more memory as a crawl grows."""

from __future__ import annotations

import pickle
import sqlite3
import weakref
from collections import Counter, OrderedDict
from collections.abc import Iterator, Mapping
from io import BytesIO
from typing import Any, TypeVar

T = TypeVar("T")

CACHED = 1000
"""Values of a `DiskDict` that are in memory: more than a site has links in its menus."""

_SCHEMA = """
PRAGMA journal_mode = OFF;
PRAGMA cache_size = -256;  -- Kilobytes. The system caches the rest.
CREATE TABLE entries (key TEXT PRIMARY KEY, value BLOB);
"""


class _Pickler(pickle.Pickler):
    """Python 3.13.0 lets only an instance of a subclass have a ``persistent_id``."""


class _Unpickler(pickle.Unpickler):
    """The same holds for ``persistent_load``."""


class DiskDict(Mapping[str, T]):
    """A dict whose values move to a temporary file while they are not in use.

    A value may be changed in place, but only until `CACHED` other keys have been used. Objects of
    the class *shared* stay in memory, so the values that refer to one never get a copy of it.
    """

    def __init__(self, shared: type | None = None) -> None:
        self._shared_class = shared
        self._shared: dict[int, object] = {}
        self._cache: OrderedDict[str, T] = OrderedDict()
        self._file = sqlite3.connect("", check_same_thread=False)  # Any thread may finalize it.
        self._file.executescript(_SCHEMA)
        weakref.finalize(self, self._file.close)

    def __getitem__(self, key: str) -> T:
        if key in self._cache:
            self._cache.move_to_end(key)
            return self._cache[key]
        row = self._file.execute("SELECT value FROM entries WHERE key = ?", (key,)).fetchone()
        if row is None:
            raise KeyError(key)
        return self._hold(key, self._unpack(row[0]))

    def __setitem__(self, key: str, value: T) -> None:
        self._file.execute("INSERT OR IGNORE INTO entries VALUES (?, NULL)", (key,))
        self._hold(key, value)

    def setdefault(self, key: str, value: T) -> T:
        if key not in self:
            self[key] = value
        return self[key]

    def __iter__(self) -> Iterator[str]:
        return (key for (key,) in self._file.execute("SELECT key FROM entries ORDER BY rowid"))

    def __len__(self) -> int:
        return int(self._file.execute("SELECT max(rowid) FROM entries").fetchone()[0] or 0)

    def __reduce__(self) -> tuple[Any, ...]:
        """``JOBDIR`` pickles it."""
        return DiskDict, (self._shared_class,), None, None, iter(self.items())

    def _hold(self, key: str, value: T) -> T:
        self._cache[key] = value
        self._cache.move_to_end(key)
        if len(self._cache) > CACHED:
            oldest, unused = self._cache.popitem(last=False)
            row = self._pack(unused), oldest
            self._file.execute("UPDATE entries SET value = ? WHERE key = ?", row)
        return value

    def _pack(self, value: T) -> bytes:
        pickler: Any = _Pickler(file := BytesIO())
        if self._shared_class:
            pickler.persistent_id = self._id_if_shared
        pickler.dump(value)
        return file.getvalue()

    def _unpack(self, packed: bytes) -> Any:
        unpickler: Any = _Unpickler(BytesIO(packed))
        unpickler.persistent_load = self._shared.__getitem__
        return unpickler.load()

    def _id_if_shared(self, part: object) -> int | None:
        if type(part) is not self._shared_class:
            return None
        self._shared[id(part)] = part
        return id(part)


def without_rare(counts: Counter[T], most: int) -> Counter[T]:
    """Return *counts*, or its more frequent half if it has more than *most* entries."""
    if len(counts) <= most:
        return counts
    kept = sorted(counts, key=counts.__getitem__, reverse=True)[: most // 2]
    return Counter({each: counts[each] for each in kept})
