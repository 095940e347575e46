"""Data that is too much for the memory, in temporary files that go with the process."""

from __future__ import annotations

import sqlite3
import weakref
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from scrapy_prefixwrap.errors import StoreError

BATCH = 50
"""Pages in one message to the server, so that none takes long or much memory."""


class TemporaryTable:
    def __init__(self, columns: str) -> None:
        self._db = sqlite3.connect("", check_same_thread=False)  # Any thread may finalize it.
        self.close = weakref.finalize(self, self._db.close)
        self._rows("PRAGMA journal_mode = OFF")
        self._rows("PRAGMA cache_size = -256")  # Kilobytes. The system caches the rest.
        self._rows(f"CREATE TABLE entries (key TEXT UNIQUE, {columns})")

    def __len__(self) -> int:
        return int(self._rows("SELECT count(*) FROM entries")[0][0])

    def _rows(self, query: str, *values: object) -> list[Any]:
        try:
            return self._db.execute(query, values).fetchall()
        except sqlite3.Error as error:
            raise StoreError(f"cannot keep data in the temporary folder: {error}") from error


class Journal(TemporaryTable):
    """A worker's own record of the packed pages that it gave to a server that may forget.

    Each is either sent or still to be sent. A page that is dropped stays as a key until the server
    has been told.
    """

    def __init__(self) -> None:
        super().__init__("page BLOB, sent INTEGER")
        self._rows("CREATE INDEX unsent ON entries (sent)")

    def __contains__(self, key: str) -> bool:
        return bool(self._rows("SELECT 1 FROM entries WHERE key = ?", key))

    def put(self, pages: Mapping[str, bytes], *, sent: bool = False) -> None:
        for key, page in pages.items():
            self._rows("INSERT OR IGNORE INTO entries VALUES (?, ?, ?)", key, page, sent)

    def get(self, key: str) -> bytes | None:
        rows = self._rows("SELECT page FROM entries WHERE key = ?", key)
        return rows[0][0] if rows else None

    def drop(self, keys: Iterable[str]) -> None:
        for key in keys:
            self._rows("REPLACE INTO entries VALUES (?, NULL, 0)", key)

    def unsent(self) -> Iterator[dict[str, bytes | None]]:
        """Batches, the oldest first. One counts as sent when the next is asked for."""
        query = "SELECT key, page FROM entries WHERE sent = 0 ORDER BY rowid LIMIT ?"
        while batch := dict(self._rows(query, BATCH)):
            yield batch
            for key in batch:
                self._rows("DELETE FROM entries WHERE key = ? AND page IS NULL", key)
                self._rows("UPDATE entries SET sent = 1 WHERE key = ?", key)

    def send_again(self) -> None:
        self._rows("UPDATE entries SET sent = 0")
