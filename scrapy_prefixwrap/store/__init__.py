"""Wrappers with their history, and the pages that wait for one."""

from __future__ import annotations

from importlib.util import find_spec
from pathlib import Path

from scrapy_prefixwrap.errors import StoreError
from scrapy_prefixwrap.store.base import Store, StoredPage, Version, public_name
from scrapy_prefixwrap.store.sqlite import SqliteStore

__all__ = ["Store", "StoredPage", "Version", "open_store", "public_name"]


def open_store(location: str | Path, queue: str = "") -> Store:
    """Open or create the store at *location*. Pages are held under *queue*, a spider's name."""
    scheme, is_url, _ = str(location).partition("://")
    if not is_url:
        return SqliteStore(Path(location).expanduser(), queue)
    if scheme not in ("redis", "rediss", "unix"):
        raise StoreError(f"{public_name(location)} is neither a path nor a Redis URL")
    if find_spec("redis") is None:
        raise StoreError("a Redis store needs the extra 'redis': scrapy-prefixwrap[redis]")
    from scrapy_prefixwrap.store.redis import RedisStore

    return RedisStore(str(location), queue)
