"""One crawl's pages, from their responses to their items. Every page leaves exactly once."""

from __future__ import annotations

import logging
from collections.abc import Iterator, Mapping
from hashlib import sha256
from time import monotonic, time_ns
from typing import Any

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DontCloseSpider
from scrapy.http import HtmlResponse, TextResponse
from scrapy.utils.asyncio import create_looping_call
from scrapy.utils.defer import deferred_from_coro, maybe_deferred_to_future
from twisted.internet.defer import DeferredList

from scrapy_prefixwrap.crawl import scrapy_internals
from scrapy_prefixwrap.crawl.config import Config
from scrapy_prefixwrap.crawl.items import ItemMaker
from scrapy_prefixwrap.crawl.learner import Learner, response_of
from scrapy_prefixwrap.crawl.loop import POLL, sleep
from scrapy_prefixwrap.crawl.pipeline import PageItem
from scrapy_prefixwrap.crawl.receipts import Receipts
from scrapy_prefixwrap.crawl.spool import Spool
from scrapy_prefixwrap.errors import ExampleError, SettingError, StoreError
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.page.document import response_text
from scrapy_prefixwrap.store import StoredPage
from scrapy_prefixwrap.templates.dispatcher import Outcome
from scrapy_prefixwrap.templates.waiting import Group, PendingPage, Urgency
from scrapy_prefixwrap.wrapper import template_name

TICK = 1.0
"""Seconds between looks at the store and at how long pages have waited."""
BATCH = 16
"""Held pages that are read from the store, and are in the pipelines, at one time."""


class Session(Learner):
    """Pages that can be read leave with their response. One task looks after the others.

    That task only ever waits for the store, the subprocess and the pipelines, never for a page
    to come. So anything may wait for the task without a deadlock.
    """

    def __init__(self, crawler: Crawler, config: Config, read_only: bool = False) -> None:
        super().__init__(crawler, config, Spool, read_only)
        self._crawler = crawler
        self.spool.adopt_left_over()
        self._item_maker = ItemMaker(crawler, config, self.reporter)
        self._receipts: Receipts | None = None
        self._numbers = _arrivals()
        self._urgency = Urgency.NONE
        self._stale = True
        self._pause = scrapy_internals.DownloadPause(crawler)
        self._working = self._halted = self._flushed = False
        self._ticker = create_looping_call(self._tick)
        crawler.signals.connect(self._on_opened, signals.spider_opened)
        crawler.signals.connect(self._on_idle, signals.spider_idle)
        crawler.signals.connect(self._on_stopped, signals.engine_stopped)

    def take(self, response: TextResponse, may_leave: bool = True) -> list[PageItem]:
        """Return the response's items, or none if it waits. They are then sent on their own."""
        meta = self._receive(response)
        pending = PendingPage(next(self._numbers), monotonic(), meta.get("template"))
        # A page that replaces a left-over copy is held in its place, until its items are stored.
        is_refetched = self.spool.is_left_over(self._fingerprint(response))
        may_leave &= self.examples.is_settled and not is_refetched
        outcome = self._offer(response, pending, meta) if may_leave else None
        if isinstance(outcome, Outcome) and self._is_final(outcome, pending):
            return self._items(outcome, meta, response)
        self._hold(response, meta, pending)
        if outcome is None:
            self.dispatcher.ready.append(pending)
        # A smaller group is left to the next tick, by when a fast crawl has a full sample.
        has_sample = isinstance(outcome, Group) and len(outcome.members) == self.config.sample_max
        if not outcome or has_sample or self.dispatcher.is_full:
            self._wake()
        if self.dispatcher.is_full and not self._halted:
            self._pause.start()
        return []

    def _receive(self, response: TextResponse) -> dict[str, Any]:
        """Count a response, and return what the spider has said of it."""
        self.reporter.count("pages")
        if self._urgency is Urgency.IDLE:
            self._urgency = Urgency.NONE
        meta: dict[str, Any] = {"status": response.status}
        # Any other page that is left held gives no item in a crawl whose patterns leave it out.
        meta["is_forced"] = not self.config.includes(response.url)
        template = response.meta.get("prefixwrap_template")
        try:
            meta["fields"] = dict(response.meta.get("prefixwrap_fields") or {})
            if template := template or self.config.template_of(response.url):
                meta["template"] = template_name(template)
        except (TypeError, ValueError) as error:
            key = "prefixwrap_template" if "fields" in meta else "prefixwrap_fields"
            self.reporter.once(logging.ERROR, f"The meta key {key} is ignored: {error}")
        return meta

    def _hold(self, response: TextResponse, meta: Mapping[str, Any], pending: PendingPage) -> None:
        meta = {**meta, "arrival": pending.number}
        page = StoredPage(response.url, response_text(response), meta)
        pending.key = self.spool.hold(page, self._fingerprint(response))
        self.reporter.count("pages/held")

    def _fingerprint(self, response: TextResponse) -> str:
        """Return what the response shares with another copy of the same page.

        That is its request's fingerprint, by which Scrapy knows duplicates. A spider that repeats a
        request past the duplicate filter may get other pages, so then the body counts too.
        """
        request, fingerprinter = response.request, self._crawler.request_fingerprinter
        assert request
        assert fingerprinter
        is_repeated = request.dont_filter and not request.meta.get("is_start_request")
        body = sha256(response.body).hexdigest() if is_repeated else ""
        return fingerprinter.fingerprint(request).hex() + body

    def _take_over(self, keys: list[str]) -> None:
        if keys:
            self.dispatcher.ready += (
                PendingPage(next(self._numbers), monotonic(), key=key) for key in keys
            )
            self.reporter.count("pages/adopted", len(keys))
            message = "Taking over %d pages that an earlier crawl or another worker left held"
            self.reporter.log(logging.INFO, message, len(keys))

    def _offer(
        self, response: TextResponse, pending: PendingPage, meta: Mapping[str, Any]
    ) -> Outcome | Group | None:
        return self.offer(Page(response_text(response), response.url), pending)

    def _items(
        self, outcome: Outcome, meta: Mapping[str, Any], response: TextResponse
    ) -> list[PageItem]:
        if reason := self.examples.reason_for_no_item(outcome):
            # At a wanted template's URLs, it may be a redesign that was not recognised.
            is_expected = not self.examples.covers(response.url)
            self.reporter.once(
                logging.INFO if is_expected else logging.WARNING, f"No item: {reason}"
            )
            self.reporter.skip(reason, "pages/untaught")
            return []
        if (layout := outcome.layout) and layout.wrapper.asked and layout.wrapper.taught:
            self.reporter.doubts(layout.template, layout.wrapper.notes)
        return self._item_maker.items(outcome, meta.get("fields", {}), response)

    def _is_final(self, outcome: Outcome, pending: PendingPage) -> bool:
        """Return whether a page may leave. Otherwise it waits for a template with more fields."""
        if self.examples.may_be_outdone(outcome):
            self.dispatcher.undecided.append(pending)
            return False
        return True

    def _decide(self) -> bool:
        """Let the pages leave that have waited long enough for a better template, if any have."""
        waiting = self.dispatcher.undecided
        is_late = bool(waiting) and monotonic() - waiting[0].since >= self.config.max_wait
        if not (waiting and (is_late or self._urgency or self.dispatcher.is_full)):
            return False
        self.examples.accept_templates()
        for pending in waiting:
            pending.last = pending.is_reread = True
        self.dispatcher.ready += waiting
        waiting.clear()
        return True

    def _tick(self) -> None:
        self.spool.keep_alive()
        self._stale = True
        self._wake()

    def _wake(self) -> None:
        if not (self._working or self._halted or self._flushed):
            self._working = True
            deferred_from_coro(self._work())

    async def _work(self) -> None:
        try:
            while await self._step():
                if not self.dispatcher.is_full:
                    self._pause.end()
        except ExampleError as error:
            self._halt(error)
        except Exception as error:
            self.reporter.error(error)
        finally:
            self._working = False
            if self._halted or not self.dispatcher.is_full:
                self._pause.end()
        if self._urgency is Urgency.IDLE and not self._is_busy:
            self._urgency = Urgency.NONE
            scrapy_internals.recheck_idle(self._crawler)

    async def _step(self) -> bool:
        """Do the most urgent thing. Return False if there is none, or it has to wait."""
        if self._stale:
            self._stale = False
            await self._catch_up()
        if not self.examples.is_settled:
            return await self._settle()
        if self.dispatcher.ready:
            try:
                await self._release()
            finally:
                self.dispatcher.loading = 0
            return True
        due = self.dispatcher.groups.due(monotonic(), self._urgency)
        return await self.coordinator.process_group(*due) if due else self._decide()

    async def _settle(self) -> bool:
        """Get the examples' pages, and teach again the templates whose examples have changed."""
        if self.examples.index.missing:
            # The spider has a first chance: it may be on its way there, or logging in.
            ready, config = self.dispatcher.ready, self.config
            if not ready or not (
                self._urgency
                or len(ready) >= min(config.sample_min, config.max_held)
                or monotonic() - ready[0].since >= config.max_wait
            ):
                return False
            await self.examples.fetch()
        return await self.revise()

    def _halt(self, error: ExampleError) -> None:
        """Stop the crawl. Its held pages stay in the store until the examples are corrected."""
        self._halted = True
        setting = "PREFIXWRAP_EXAMPLES" if self.config.examples else "PREFIXWRAP_FIELDS"
        self.reporter.error(SettingError(f"{setting}: {error}"))
        if self._urgency is not Urgency.CLOSING and (engine := self._crawler.engine):
            deferred_from_coro(engine.close_spider_async(reason="prefixwrap_examples"))

    async def _catch_up(self) -> None:
        try:
            await self.spool.write()
            await self.registry.sync()
            self._take_over(await self.spool.adopt())
            await self._forget_stored()
        except StoreError as error:
            self.reporter.error(error)
        self.reporter.gauge("pages/waiting", self.dispatcher.waiting)
        self.reporter.gauge("templates", len(self.registry.templates))

    async def _forget_stored(self) -> None:
        if self._receipts:
            keys = self._receipts.stored()
            await self.spool.forget(keys)
            self._receipts.forget(len(keys))

    async def _release(self) -> None:
        """Offer some of the ready pages again, and send off those that need wait no longer."""
        ready = self.dispatcher.ready
        members = {
            each.key: each for each in (ready.popleft() for _ in range(min(BATCH, len(ready))))
        }
        self.dispatcher.loading = len(members)
        try:
            pages = await self.spool.read(list(members))
        except StoreError as error:
            self.reporter.error(error)
            self.reporter.count("pages/left_in_store", len(members))
            return
        if damaged := len(members) - len(pages):
            self.reporter.once(logging.ERROR, "Held pages are damaged, or gone from the store")
            self.reporter.count("pages/left_in_store", damaged)
        sending = []
        for key, page in pages.items():
            response, pending = response_of(page), members[key]
            pending.template = page.meta.get("template")
            pending.number = page.meta.get("arrival", pending.number)
            if not (page.meta.get("is_forced") or self.config.includes(page.url)):
                self.reporter.count("pages/excluded")
                sending.append(deferred_from_coro(self._send(key, [], response)))
                continue
            outcome = self._offer(response, pending, page.meta)
            if isinstance(outcome, Outcome) and self._is_final(outcome, pending):
                items = self._items(outcome, page.meta, response)
                sending.append(deferred_from_coro(self._send(key, items, response)))
            await sleep(0)
        await maybe_deferred_to_future(DeferredList(sending))

    async def _send(self, key: str, items: list[PageItem], response: HtmlResponse) -> None:
        assert self._receipts
        for item in items:
            await scrapy_internals.send_item(self._crawler, item, response)
        self.spool.unload(key)
        self._receipts.sent(key)

    @property
    def _is_busy(self) -> bool:
        due = self.dispatcher.groups.due(monotonic(), Urgency.IDLE)
        has_pages = self.dispatcher.ready or self.dispatcher.undecided
        return not self._halted and bool(self._stale or has_pages or due)

    def _on_opened(self) -> None:
        self._receipts = Receipts(self._crawler, self.reporter)
        scrapy_internals.after_last_response(self._crawler, self._flush)
        if templates := self.registry.templates:
            self.reporter.log(logging.INFO, "Starting with %d stored templates", len(templates))
        self._ticker.start(TICK)

    def _on_idle(self) -> None:
        # The spider's own handler of this signal may have scheduled further requests.
        if self._crawler.engine and self._crawler.engine.spider_is_idle():
            self._take_over(self.spool.take_left_over())
        # Learning is better done now than while closing, which one Ctrl-C would cut short.
        if self._working or self._is_busy:
            self._urgency = Urgency.IDLE
            self._wake()
            raise DontCloseSpider

    async def _flush(self) -> None:
        self._urgency = Urgency.CLOSING
        self.process.set_deadline()
        self._take_over([] if self._halted else self.spool.take_left_over())
        while self._working or (self.dispatcher.waiting and not self._halted):
            self._wake()
            await sleep(POLL)
        self._flushed = True
        if not self._halted:
            self.report_end()
        for reason, count in self.reporter.skipped.most_common():
            self.reporter.log(logging.INFO, "%d pages gave no item: %s", count, reason)
        if lack := self.examples.lack_of_fields():
            self.reporter.log(logging.ERROR, "%s", lack)
        self.reporter.gauge("pages/waiting", self.dispatcher.waiting)

    async def _on_stopped(self) -> None:
        if self._ticker.running:
            self._ticker.stop()
        self.process.close()
        try:
            try:
                await self._forget_stored()
            finally:
                await self.spool.close()
        except StoreError as error:
            self.reporter.error(error)


def _arrivals() -> Iterator[int]:
    """Yield numbers that rise with the time, so that a page from another worker keeps its place."""
    number = 0
    while True:
        yield (number := max(number + 1, time_ns()))
