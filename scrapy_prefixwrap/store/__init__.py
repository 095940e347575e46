"""Wrappers with their history, and the pages that wait for one."""

from __future__ import annotations

from pathlib import Path

from scrapy_prefixwrap.errors import StoreError
from scrapy_prefixwrap.store.base import Store, StoredPage, Version
from scrapy_prefixwrap.store.sqlite import SqliteStore

__all__ = ["Store", "StoredPage", "Version", "open_store"]


def open_store(location: str | Path, queue: str = "") -> Store:
    """Open or create the store at *location*. Pages are held under *queue*, a spider's name."""
    scheme, is_url, _ = str(location).partition("://")
    if is_url:
        raise StoreError(f"no kind of store has {scheme}:// URLs")
    return SqliteStore(Path(location).expanduser(), queue)
