"""A worker's own record of what it gave to a server that may forget."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from scrapy_prefixwrap.errors import StoreError

BATCH = 50
"""Pages in one message to the server, so that none takes long or much memory."""


class Journal:
    """Packed pages by key, in a temporary file that goes with the process.

    Each is either sent or still to be sent. A page that is dropped stays as a key until the server
    has been told.
    """

    def __init__(self) -> None:
        self._db = sqlite3.connect("", isolation_level=None)
        self._rows("CREATE TABLE pages (key TEXT UNIQUE, page BLOB, sent INTEGER)")
        self._rows("CREATE INDEX unsent ON pages (sent)")

    def __len__(self) -> int:
        return int(self._rows("SELECT count(*) FROM pages")[0][0])

    def __contains__(self, key: str) -> bool:
        return bool(self._rows("SELECT 1 FROM pages WHERE key = ?", key))

    def put(self, pages: Mapping[str, bytes], *, sent: bool = False) -> None:
        for key, page in pages.items():
            self._rows("INSERT OR IGNORE INTO pages VALUES (?, ?, ?)", key, page, sent)

    def get(self, key: str) -> bytes | None:
        rows = self._rows("SELECT page FROM pages WHERE key = ?", key)
        return rows[0][0] if rows else None

    def drop(self, keys: Iterable[str]) -> None:
        for key in keys:
            self._rows("REPLACE INTO pages VALUES (?, NULL, 0)", key)

    def unsent(self) -> Iterator[dict[str, bytes | None]]:
        """Batches, the oldest first. One counts as sent when the next is asked for."""
        query = "SELECT key, page FROM pages WHERE sent = 0 ORDER BY rowid LIMIT ?"
        while batch := dict(self._rows(query, BATCH)):
            yield batch
            for key in batch:
                self._rows("DELETE FROM pages WHERE key = ? AND page IS NULL", key)
                self._rows("UPDATE pages SET sent = 1 WHERE key = ?", key)

    def send_again(self) -> None:
        self._rows("UPDATE pages SET sent = 0")

    def close(self) -> None:
        self._db.close()

    def _rows(self, query: str, *values: object) -> list[Any]:
        try:
            return self._db.execute(query, values).fetchall()
        except sqlite3.Error as error:
            raise StoreError(f"cannot keep held pages in the temporary folder: {error}") from error
