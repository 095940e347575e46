"""The store behind a thread, so that a slow one never stalls the event loop."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from itertools import count
from typing import Any, Concatenate, ParamSpec, TypeVar
from uuid import uuid4

from scrapy_prefixwrap.crawl.loop import result_of
from scrapy_prefixwrap.errors import StoreError
from scrapy_prefixwrap.store import Store, StoredPage, open_store

P = ParamSpec("P")
T = TypeVar("T")


class Spool:
    """Every call runs in one thread, in the order in which it was made.

    If it is *read_only*, or the store is, held pages stay in memory and none is taken over.

    Pages that an earlier crawl left held are *left over*. A key ends in the fingerprint of its
    page's request, so a page that is fetched again replaces its left-over copy.
    """

    def __init__(self, location: str, queue: str, read_only: bool = False) -> None:
        self._thread = ThreadPoolExecutor(1, "prefixwrap-store")
        try:
            self._store = self._thread.submit(open_store, location, queue).result()
        except StoreError:
            self._thread.shutdown()
            raise
        self.is_read_only = read_only or self._store.is_read_only
        prefix = uuid4().hex
        self._keys = (f"{prefix}-{number}" for number in count())
        self._unwritten: dict[str, bytes] = {}
        self._metas: dict[str, Any] = {}  # as the spider gave them, not as JSON has them
        self._left_over: dict[str, list[str]] = {}  # keys, by fingerprint
        self._replaced: dict[str, str] = {}  # the key of a left-over page, by that of its new copy
        self._is_failing = False
        self._is_write_queued = False  # one write takes all pages that came before it starts
        self._beat: Future[None] | None = None

    async def call(
        self, function: Callable[Concatenate[Store, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        return await result_of(self._thread.submit(function, self._store, *args, **kwargs))

    def call_at_start(self, function: Callable[[Store], T]) -> T:
        """Call and block, so that an error stops the crawl before it begins."""
        return self._thread.submit(function, self._store).result()

    def keep_alive(self) -> None:
        """Renew our ownership, without waiting. The next call to the store reports a failure."""
        if not self.is_read_only and (self._beat is None or self._beat.done()):
            self._beat = self._thread.submit(self._store.keep_alive)

    def adopt_left_over(self) -> None:
        """Set aside the pages of earlier crawls. It blocks, so that no response comes first."""
        with suppress(StoreError):  # `adopt` tries again, and its caller reports the error.
            while not self.is_read_only and (keys := self.call_at_start(lambda s: s.adopt())):
                for key in keys:
                    self._left_over.setdefault(key.rpartition(":")[2], []).append(key)

    def is_left_over(self, fingerprint: str) -> bool:
        return fingerprint in self._left_over

    def take_left_over(self) -> list[str]:
        """Return the keys of the left-over pages that were not fetched again."""
        left_over, self._left_over = self._left_over, {}
        return [key for keys in left_over.values() for key in keys]

    def hold(self, page: StoredPage, fingerprint: str) -> str:
        """Give *page* a key and start to store it. It stays in memory until that has succeeded.

        Nothing waits for the write: Scrapy spends about 250 KB on each response that is kept.
        """
        key = f"{next(self._keys)}:{fingerprint}"
        if copies := self._left_over.pop(fingerprint, None):
            self._replaced[key] = copies.pop(0)
            if copies:
                self._left_over[fingerprint] = copies
        self._unwritten[key], self._metas[key] = page.pack(), page.meta
        if not (self.is_read_only or self._is_write_queued):
            self._is_write_queued = True
            self._thread.submit(self._write_unless_failing)
        return key

    async def write(self) -> None:
        """Store the pages whose first write failed, or raise the reason."""
        if not self.is_read_only:
            await self.call(self._write)

    async def adopt(self) -> list[str]:
        """Take over the pages whose owner is gone, and return their keys."""
        return [] if self.is_read_only else await self.call(lambda store: store.adopt())

    def _write_unless_failing(self) -> None:
        self._is_write_queued = False
        if not self._is_failing:
            self._write(self._store)

    def _write(self, store: Store) -> None:
        # Whatever came in while the thread was busy goes in one transaction.
        if pages := self._unwritten.copy():
            self._is_failing = True
            store.hold(pages)
            self._forget_replaced(store, pages)
            for key in pages:
                self._unwritten.pop(key, None)
        self._is_failing = False

    def _forget_replaced(self, store: Store, keys: Iterable[str]) -> None:
        """Drop the left-over copies of pages that are now stored, or whose items are."""
        if replaced := [self._replaced[key] for key in keys if key in self._replaced]:
            store.forget(replaced)

    async def read(self, keys: Sequence[str]) -> dict[str, StoredPage]:
        """Return the pages with these keys, in order, less those that are damaged or gone."""
        pages = StoredPage.unpack_sound((key, self._unwritten.get(key)) for key in keys)
        if stored := [key for key in keys if key not in pages]:
            pages |= await self.call(lambda store: store.read(stored))
        return {
            key: replace(pages[key], meta=self._metas.get(key, pages[key].meta))
            for key in keys
            if key in pages
        }

    def unload(self, key: str) -> None:
        """Free the memory of a page whose items have left."""
        self._unwritten.pop(key, None)
        self._metas.pop(key, None)

    async def forget(self, keys: Sequence[str]) -> None:
        if keys and not self.is_read_only:
            await self.call(self._forget_replaced, keys)
            await self.call(lambda store: store.forget(keys))

    async def close(self) -> None:
        try:
            await self.call(lambda store: store.close())
        finally:
            self._thread.shutdown(wait=False)
