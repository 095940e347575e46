"""A store in one SQLite file, which the processes of one machine can share."""

from __future__ import annotations

import json
import os
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

import msgspec
from filelock import FileLock, Timeout

from scrapy_prefixwrap.errors import StoreError
from scrapy_prefixwrap.store.base import (
    FORMAT,
    Store,
    StoredPage,
    Version,
    check_format,
    no_such_version,
    with_digests,
)

APPLICATION_ID = int.from_bytes(b"PfxW", "big")
"""Marks the file as ours, so that a wrong path never writes into another program's database."""
OWNER_ONLY = 0o600
BUSY_SECONDS = 5
"""Our own transactions take milliseconds. A longer lock is someone else's, and is reported."""

_TABLES = (
    """versions (template TEXT, number INTEGER, cause TEXT, wrapper TEXT, profile TEXT,
        beside TEXT, note TEXT, time REAL, samples TEXT, PRIMARY KEY (template, number))""",
    "samples (digest TEXT PRIMARY KEY, page BLOB)",
    "pins (template TEXT PRIMARY KEY, number INTEGER)",
    "held (key TEXT UNIQUE, queue TEXT, owner TEXT, page BLOB)",
    "state (revision INTEGER, lessee TEXT)",
)
_LINKS = "links (queue TEXT PRIMARY KEY, groups TEXT)"
"""Created when it is first written, so that it needs no new format."""
_COLUMNS = "template", "number", "cause", "wrapper", "profile", "beside", "note", "time"


class SqliteStore(Store):
    """An owner lives as long as it locks a file of its own, so a killed one is noticed at once."""

    def __init__(self, path: Path, queue: str = "") -> None:
        self._path = path.resolve()
        self._queue = queue
        self._owner = uuid4().hex
        self._life = self._lock_of(self._owner)
        self._is_locked_out = False
        with self._reporting():
            self._db = self._connect()
        try:
            self._prepare()
        except StoreError:
            self._db.close()
            raise

    def _connect(self) -> sqlite3.Connection:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        # Its pages may be from behind a login. SQLite gives its log the same mode.
        with suppress(OSError):
            self._path.touch(OWNER_ONLY, exist_ok=False)
        uri = self._path.as_uri()
        # SQLite writes its log beside the file, so the folder must be writable too.
        is_writable = all(os.access(each, os.W_OK) for each in (self._path, self._path.parent))
        if self._path.exists() and not is_writable:
            self.is_read_only = True
            # Without a log nobody is writing, and SQLite must be told not to create one.
            uri += "?mode=ro" if Path(f"{self._path}-wal").exists() else "?immutable=1"
        return sqlite3.connect(uri, BUSY_SECONDS, isolation_level=None, uri=True)

    def _prepare(self) -> None:
        if self._is_empty():
            with self._writing() as db:
                if self._is_empty():
                    for table in _TABLES:
                        db.execute(f"CREATE TABLE {table}")
                    db.execute("CREATE INDEX owners ON held (queue, owner)")
                    db.execute("INSERT INTO state VALUES (0, NULL)")
                    db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
                    db.execute(f"PRAGMA user_version = {FORMAT}")
        if self._column("PRAGMA application_id") != [APPLICATION_ID]:
            raise StoreError(f"{self._path} is another program's database")
        check_format(self._path, self._column("PRAGMA user_version")[0])
        # The switch does not wait for a worker that opens the file at the same moment. That
        # worker then makes it, for all connections.
        with suppress(sqlite3.OperationalError):
            self._db.execute("PRAGMA journal_mode = WAL")
        self._rows("PRAGMA synchronous = NORMAL")

    def _is_empty(self) -> bool:
        return not self._rows("SELECT 1 FROM sqlite_master LIMIT 1")

    def revision(self) -> int:
        with self._reporting():
            return int(self._column("SELECT revision FROM state")[0])

    def newest(self) -> dict[str, int]:
        return self._numbers("SELECT template, max(number) FROM versions GROUP BY template")

    def version(self, template: str, number: int | None = None) -> Version:
        columns, which = ", ".join(_COLUMNS), "template = ? AND number = coalesce(?, number)"
        query = f"SELECT {columns} FROM versions WHERE {which} ORDER BY number DESC LIMIT 1"
        for row in self._rows(query, template, number):
            data = dict(zip(_COLUMNS, row, strict=True))
            with self._reporting():
                return Version.checked({**data, "beside": json.loads(data["beside"])})
        raise no_such_version(self._path, template, number)

    def samples(self, template: str, number: int) -> list[StoredPage]:
        pages = self._column(
            "SELECT page FROM versions, json_each(versions.samples) JOIN samples ON digest = value"
            " WHERE template = ? AND number = ? ORDER BY key",
            template,
            number,
        )
        return [StoredPage.unpack(page) for page in pages]

    def add(self, version: Version, samples: Sequence[StoredPage]) -> bool:
        pages = with_digests(samples)
        with self._writing() as db:
            count = self._column(
                "SELECT count(*) FROM versions WHERE template = ?", version.template
            )
            if version.number != count[0] + 1:
                return False
            db.executemany("INSERT OR IGNORE INTO samples VALUES (?, ?)", pages)
            db.execute(
                "INSERT INTO versions VALUES (:template, :number, :cause, :wrapper, :profile,"
                " :beside, :note, :time, :samples)",
                {
                    **vars(version),
                    "beside": json.dumps(version.beside),
                    "samples": json.dumps([digest for digest, _ in pages]),
                },
            )
            db.execute("UPDATE state SET revision = revision + 1")
        return True

    def pins(self) -> dict[str, int]:
        return self._numbers("SELECT template, number FROM pins")

    def pin(self, template: str, number: int | None) -> None:
        with self._writing() as db:
            self.version(template, number)
            db.execute("DELETE FROM pins WHERE template = ?", (template,))
            if number is not None:
                db.execute("INSERT INTO pins VALUES (?, ?)", (template, number))
            db.execute("UPDATE state SET revision = revision + 1")

    def link_groups(self) -> str:
        if not self._rows("SELECT 1 FROM sqlite_master WHERE name = 'links'"):
            return ""
        texts = self._column("SELECT groups FROM links WHERE queue = ?", self._queue)
        return str(texts[0]) if texts else ""

    def save_link_groups(self, text: str) -> None:
        with self._writing() as db:
            db.execute(f"CREATE TABLE IF NOT EXISTS {_LINKS}")
            db.execute("REPLACE INTO links VALUES (?, ?)", (self._queue, text))

    def hold(self, pages: Mapping[str, bytes]) -> None:
        rows = [(key, self._queue, self._sign(), page) for key, page in pages.items()]
        with self._writing() as db:
            db.executemany("INSERT OR IGNORE INTO held VALUES (?, ?, ?, ?)", rows)

    def read(self, keys: Sequence[str]) -> dict[str, StoredPage]:
        rows = self._rows(
            "SELECT held.key, page FROM json_each(?) JOIN held ON held.key = value",
            json.dumps(list(keys)),
        )
        return StoredPage.unpack_sound(rows)

    def forget(self, keys: Sequence[str]) -> None:
        with self._writing() as db:
            db.executemany("DELETE FROM held WHERE key = ?", [(key,) for key in keys])

    def adopt(self) -> list[str]:
        keys: list[str] = []
        for owner in self._column("SELECT DISTINCT owner FROM held WHERE queue = ?", self._queue):
            if not self._is_alive(owner):
                theirs, values = "WHERE queue = ? AND owner = ?", (self._queue, owner)
                with self._writing() as db:
                    keys += self._column(f"SELECT key FROM held {theirs} ORDER BY rowid", *values)
                    db.execute(f"UPDATE held SET owner = ? {theirs}", (self._sign(), *values))
        return keys

    def others(self, limit: int) -> list[StoredPage]:
        rows = self._rows(
            "SELECT key, page FROM held WHERE rowid IN (SELECT rowid FROM held"
            " WHERE queue = ? AND owner != ? ORDER BY rowid DESC LIMIT ?) ORDER BY rowid DESC",
            self._queue,
            self._owner,
            limit,
        )
        return list(StoredPage.unpack_sound(rows).values())

    def take_lease(self) -> bool:
        with self._writing() as db:
            lessee = self._column("SELECT lessee FROM state")[0]
            if lessee not in (None, self._owner) and self._is_alive(lessee):
                return False
            db.execute("UPDATE state SET lessee = ?", (self._sign(),))
        return True

    def drop_lease(self) -> None:
        with self._writing() as db:
            db.execute("UPDATE state SET lessee = NULL WHERE lessee = ?", (self._owner,))

    def close(self) -> None:
        with self._reporting():
            self._db.close()
            if self._life.is_locked:
                self._life.release()
                Path(self._life.lock_file).unlink(missing_ok=True)

    def _lock_of(self, owner: str) -> FileLock:
        return FileLock(f"{self._path}-{owner}.lock", blocking=False, thread_local=False)

    def _sign(self) -> str:
        """Our name as an owner. A connection that only reads never needs a lock file."""
        if not self._life.is_locked:
            with self._reporting():
                self._life.acquire()
        return self._owner

    def _is_alive(self, owner: str) -> bool:
        if owner == self._owner:
            return True
        lock = self._lock_of(owner)
        with self._reporting():
            try:
                lock.acquire()
            except Timeout:
                return True
            lock.release()
            Path(lock.lock_file).unlink(missing_ok=True)
        return False

    def _rows(self, query: str, *values: object) -> list[Any]:
        with self._reporting():
            return self._db.execute(query, values).fetchall()

    def _column(self, query: str, *values: object) -> list[Any]:
        return [row[0] for row in self._rows(query, *values)]

    def _numbers(self, query: str) -> dict[str, int]:
        with self._reporting():
            return msgspec.convert(dict(self._rows(query)), dict[str, int])

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        """A transaction. After one has waited for the lock in vain, the next ones do not wait."""
        with self._reporting(), self._db:
            seconds = 0 if self._is_locked_out else BUSY_SECONDS
            self._db.execute(f"PRAGMA busy_timeout = {int(seconds * 1000)}")
            self._is_locked_out = True
            self._db.execute("BEGIN IMMEDIATE")
            self._is_locked_out = False
            yield self._db

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            raise StoreError(f"cannot use the store {self._path}: {error}") from error
        except (ValueError, TypeError, LookupError, msgspec.MsgspecError) as error:
            raise StoreError(f"the store {self._path} is damaged: {error}") from error
