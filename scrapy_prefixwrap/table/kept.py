"""The pages of a site's latest crawl, compressed in one SQLite file."""

from __future__ import annotations

import os
import sqlite3
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from scrapy_prefixwrap.errors import StoreError
from scrapy_prefixwrap.follow.scan import Scan
from scrapy_prefixwrap.store import StoredPage

FORMAT = 1
RESUMABLE = 24 * 60 * 60
"""Seconds after its start for which a crawl is taken up again. Older pages would be stale rows."""

_SCHEMA = f"""
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS pages (key TEXT PRIMARY KEY, scan BLOB, page BLOB);
CREATE TABLE IF NOT EXISTS redirects (key TEXT PRIMARY KEY, target TEXT);
CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value BLOB);
PRAGMA user_version = {FORMAT};
"""


class KeptCrawl(msgspec.Struct):
    """The crawl that fetched the kept pages."""

    scope: list[str]
    """Its start URLs, and the options that choose its links."""
    started: float = 0
    is_whole: bool = False
    """Whether it came to its end, and got nearly all that it asked for."""
    goes_on: bool = False
    """Whether it is a job that ``--limit`` stopped, which the next run is to continue."""
    appended: dict[str, dict[str, int]] = {}
    """For the files that such a job appends to, how often they have each row, by its digest."""
    lost_pagers: list[str] = []
    """The next pages of listings that could not be fetched."""

    @property
    def may_resume(self) -> bool:
        return (self.goes_on or not self.is_whole) and time.time() - self.started < RESUMABLE


class KeptTable(msgspec.Struct):
    """The table that was last written from the kept pages."""

    command: list[str]
    """The arguments of the command, without passwords."""
    templates: dict[str, list[str]]
    """For each template that gave rows, the keys of its pages. The main template is the first."""
    unread: dict[str, str]
    """Why a page's row has no values, by its key."""


Facts = TypeVar("Facts", KeptCrawl, KeptTable)


def kept_path(store: str, default: str) -> Path:
    """Return the file beside a store, or beside the *default* one if that cannot be had."""
    path = Path(store).expanduser()
    if "://" in store or (path.parent.exists() and not os.access(path.parent, os.W_OK)):
        path = Path(default)
    return path.with_name(f"{path.stem}.pages.sqlite")


class KeptPages:
    """Pages by their key, which is the normal form of their URL. No header or cookie is kept."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._errors():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(mode=0o600)  # Pages may be from behind a login.
            self._database = sqlite3.connect(path, check_same_thread=False)  # See `in_thread`.
            if self._database.execute("PRAGMA user_version").fetchone()[0] > FORMAT:
                raise StoreError(f"{path} is of a later version: upgrade scrapy-prefixwrap")
            self._database.executescript(_SCHEMA)

    def begin(self, earlier: KeptCrawl) -> None:
        """Make way for the pages of a new crawl, which knows what the *earlier* one left undone."""
        with self._errors(), self._database:
            for table in ("pages", "redirects", "facts"):
                self._database.execute(f"DELETE FROM {table}")
        self._rows("VACUUM")
        self.save(replace(earlier, started=time.time(), is_whole=False, goes_on=False))

    def add(self, asked_key: str, key: str, page: StoredPage, scan: Scan) -> None:
        """Keep the page with *key*, which the request for *asked_key* led to."""
        row = key, zlib.compress(msgspec.msgpack.encode(scan), 1), page.pack()
        with self._errors(), self._database:
            self._database.execute("REPLACE INTO pages VALUES (?, ?, ?)", row)
            if asked_key != key:
                self._database.execute("REPLACE INTO redirects VALUES (?, ?)", (asked_key, key))

    def __len__(self) -> int:
        return int(self._rows("SELECT count(*) FROM pages")[0][0])

    @property
    def size(self) -> int:
        """The bytes that the file takes."""
        return int(self._rows("PRAGMA page_count")[0][0] * self._rows("PRAGMA page_size")[0][0])

    def keys(self) -> Iterator[str]:
        """Return the keys, the shortest first, so that a page comes before its views."""
        with self._errors():
            for (key,) in self._database.execute("SELECT key FROM pages ORDER BY length(key), key"):
                yield key

    def redirects(self) -> dict[str, str]:
        return dict(self._rows("SELECT key, target FROM redirects"))

    def page(self, key: str) -> StoredPage | None:
        """Return the page that a request for *key* led to."""
        target = "coalesce((SELECT target FROM redirects WHERE key = ?1), ?1)"
        rows = self._rows(f"SELECT page FROM pages WHERE key = {target}", key)
        return StoredPage.unpack(rows[0][0]) if rows else None

    def scan(self, key: str) -> Scan:
        [(packed,)] = self._rows("SELECT scan FROM pages WHERE key = ?", key)
        with self._errors():
            return msgspec.msgpack.decode(zlib.decompress(packed), type=Scan)

    def save(self, facts: KeptCrawl | KeptTable) -> None:
        row = type(facts).__name__, msgspec.json.encode(facts)
        with self._errors(), self._database:
            self._database.execute("REPLACE INTO facts VALUES (?, ?)", row)

    def close(self) -> None:
        self._database.close()

    def load(self, kind: type[Facts]) -> Facts | None:
        rows = self._rows("SELECT value FROM facts WHERE name = ?", kind.__name__)
        with self._errors():
            return msgspec.json.decode(rows[0][0], type=kind) if rows else None

    def _rows(self, query: str, *values: str) -> list[Any]:
        with self._errors():
            return self._database.execute(query, values).fetchall()

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError, zlib.error, msgspec.DecodeError) as error:
            message = f"the kept pages in {self.path} cannot be used: {error}"
            raise StoreError(f"{message}. Delete the file, or crawl with --stream") from None
