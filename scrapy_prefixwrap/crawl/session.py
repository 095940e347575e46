"""One crawl's pages, from their responses to their items. Every page leaves exactly once."""

from __future__ import annotations

import logging
from collections.abc import Iterator, Mapping
from time import monotonic, time_ns
from typing import Any

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DontCloseSpider
from scrapy.http import HtmlResponse, TextResponse
from scrapy.utils.asyncio import create_looping_call
from scrapy.utils.defer import deferred_from_coro, maybe_deferred_to_future
from twisted.internet.defer import DeferredList

from scrapy_prefixwrap.crawl import lifetime
from scrapy_prefixwrap.crawl.config import Config
from scrapy_prefixwrap.crawl.library import Library
from scrapy_prefixwrap.crawl.loop import sleep
from scrapy_prefixwrap.crawl.pipeline import PageItem
from scrapy_prefixwrap.crawl.reporter import Reporter
from scrapy_prefixwrap.crawl.spool import Spool
from scrapy_prefixwrap.crawl.syllabus import Syllabus
from scrapy_prefixwrap.crawl.tutor import Tutor
from scrapy_prefixwrap.errors import ExampleError, PageError, SettingError, StoreError
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.store import StoredPage
from scrapy_prefixwrap.templates.desk import Desk, Verdict
from scrapy_prefixwrap.templates.waiting import Group, Haste, Ticket
from scrapy_prefixwrap.wrapper import template_name

TICK = 1.0
"""Seconds between looks at the store and at how long pages have waited."""
POLL = 0.05
"""Seconds between looks at work that must end before we go on."""
BATCH = 16
"""Held pages that are read from the store, and are in the pipelines, at one time."""


class Session:
    """Pages that can be read leave with their response. One task looks after the others.

    That task only ever waits for the store, the subprocess and the pipelines, never for a page
    to come. So anything may wait for the task without a deadlock.
    """

    def __init__(self, crawler: Crawler, config: Config) -> None:
        self._crawler = crawler
        self._config = config
        self.reporter = Reporter(crawler)
        self._desk = Desk(config.policy, config.style, self.reporter.drifted)
        name = getattr(crawler.spider, "name", crawler.spidercls.name)
        try:
            self._spool = Spool(config.store_of(name), name)
            self._library = Library(self._spool, self._desk)
        except StoreError as error:
            raise SettingError(f"PREFIXWRAP_STORE: {error}") from None
        self.syllabus = Syllabus(crawler, config, self._library)
        self._lessons = self.syllabus.lessons
        self._tutor = Tutor(
            config, self._desk, self._spool, self._library, self._lessons, self.reporter
        )
        self._numbers = _arrivals()
        self._haste = Haste.NONE
        self._stale = True
        self._brake = lifetime.Brake(crawler)
        self._working = self._halted = self._flushed = self._closed = False
        self._ticker = create_looping_call(self._tick)
        crawler.signals.connect(self._on_opened, signals.spider_opened)
        crawler.signals.connect(self._on_idle, signals.spider_idle)
        crawler.signals.connect(self._on_closed, signals.spider_closed)
        crawler.signals.connect(self._on_stopped, signals.engine_stopped)

    async def take(self, response: TextResponse) -> list[PageItem]:
        """The response's items. There are none yet if it has to wait."""
        meta = self._receive(response)
        ticket = Ticket(next(self._numbers), monotonic(), meta.get("template"))
        outcome = self._offer(response, ticket, meta) if self.syllabus.is_settled else None
        if isinstance(outcome, Verdict):
            return self._items(outcome, meta)
        self._hold(response, meta, ticket)
        if outcome is None:
            self._desk.called.append(ticket)
        # A smaller group is left to the next tick, by when a fast crawl has a full sample.
        if not outcome or len(outcome.tickets) == self._config.sample_max or self._desk.is_full:
            self._wake()
        try:
            await self._spool.write()
        except StoreError as error:
            self.reporter.error(error)
        if self._working and self._desk.is_full:
            self._brake.apply()
        return []

    def take_later(self, response: TextResponse) -> None:
        """Send the response's items through the pipelines apart from its callback's output."""
        meta = self._receive(response)
        ticket = Ticket(next(self._numbers), monotonic(), meta.get("template"))
        self._hold(response, meta, ticket)
        self._desk.called.append(ticket)
        self._wake()

    def _receive(self, response: TextResponse) -> dict[str, Any]:
        """Count a response, and give what the spider has said of it."""
        self.reporter.count("pages")
        if self._haste is Haste.IDLE:
            self._haste = Haste.NONE
        meta: dict[str, Any] = {"status": response.status}
        template = response.meta.get("prefixwrap_template")
        try:
            meta["fields"] = dict(response.meta.get("prefixwrap_fields") or {})
            if template := template or self._config.template_of(response.url):
                meta["template"] = template_name(template)
        except (TypeError, ValueError) as error:
            key = "prefixwrap_template" if "fields" in meta else "prefixwrap_fields"
            self.reporter.once(logging.ERROR, f"The meta key {key} is ignored: {error}")
        return meta

    def _hold(self, response: TextResponse, meta: Mapping[str, Any], ticket: Ticket) -> None:
        meta = {**meta, "arrival": ticket.number}
        ticket.key = self._spool.hold(StoredPage(response.url, response.text, meta))
        self.reporter.count("pages/held")

    def _page(self, response: TextResponse) -> Page:
        """With the spider's tree if it has one. Otherwise ours, which is quicker to walk."""
        selector = getattr(response, "_cached_selector", None)
        root = selector.root if selector is not None and selector.type == "html" else None
        return Page(response.text, response.url, root=root)

    def _offer(
        self, response: TextResponse, ticket: Ticket, meta: Mapping[str, Any]
    ) -> Verdict | Group | None:
        try:
            return self._desk.offer(self._page(response), ticket)
        except PageError as error:
            return Verdict.unread(response.url, None, str(error))
        except Exception as error:
            return Verdict.unread(response.url, None, self.reporter.error(error))

    def _items(self, verdict: Verdict, meta: Mapping[str, Any]) -> list[PageItem]:
        if not self.syllabus.wants(verdict):
            self.reporter.count("pages/untaught")
            if verdict.layout:
                # At a taught template's URLs, it may be a redesign that was not recognised.
                level = (
                    logging.WARNING if self.syllabus.covers(verdict.values["url"]) else logging.INFO
                )
                name = verdict.layout.template
                self.reporter.once(level, f"Template {name!r} has no examples, and gives no items")
            return []
        layout, rows = verdict.layout, [verdict.values]
        if layout and self._config.records:
            rows = layout.wrapper.records(verdict.values)
        if layout and "_error" not in verdict.values:
            self.reporter.count("pages/read")
            self.reporter.count_by("template", layout.template)
        else:
            self.reporter.count("pages/unread")
        if "_warnings" in verdict.values:
            self.reporter.count("pages/with_warnings")
        self.reporter.count("items", len(rows))
        return [PageItem(row | meta.get("fields", {})) for row in rows]

    def _tick(self) -> None:
        self._spool.keep_alive()
        self._stale = True
        self._wake()

    def _wake(self) -> None:
        if not (self._working or self._halted or self._flushed):
            self._working = True
            deferred_from_coro(self._work())

    async def _work(self) -> None:
        try:
            while await self._step():
                if not self._desk.is_full:
                    self._brake.release()
        except ExampleError as error:
            self._halt(error)
        except Exception as error:
            self.reporter.error(error)
        finally:
            self._working = False
            self._brake.release()
        if self._haste is Haste.IDLE and not self._is_busy:
            self._haste = Haste.NONE
            lifetime.recheck_idle(self._crawler)

    async def _step(self) -> bool:
        """Do the most urgent thing. False if there is none, or another worker is in the way."""
        if self._stale:
            self._stale = False
            await self._catch_up()
        if not self.syllabus.is_settled:
            return await self._settle()
        if self._desk.called:
            try:
                await self._release()
            finally:
                self._desk.in_hand = 0
            return True
        due = self._desk.room.due(monotonic(), self._haste)
        return due is not None and await self._tutor.attend(*due)

    async def _settle(self) -> bool:
        """Get the examples' pages, and teach anew the stored templates that they concern."""
        if self.syllabus.lacks_pages:
            # The spider has a first chance: it may be on its way there, or logging in.
            called, config = self._desk.called, self._config
            if not called or not (
                self._haste
                or len(called) >= min(config.sample_min, config.max_held)
                or monotonic() - called[0].since >= config.max_wait
            ):
                return False
            await self.syllabus.fetch()
        if revision := next(self._lessons.revisions(self._library.templates), None):
            return await self._tutor.revise(*revision)
        self.syllabus.is_settled = True
        return True

    def _halt(self, error: ExampleError) -> None:
        """No item could be right. The held pages stay in the store until the examples are."""
        self._halted = True
        self.reporter.error(SettingError(f"PREFIXWRAP_EXAMPLES: {error}"))
        if self._haste is not Haste.CLOSING and (engine := self._crawler.engine):
            deferred_from_coro(engine.close_spider_async(reason="prefixwrap_examples"))

    async def _catch_up(self) -> None:
        try:
            await self._spool.write()
            await self._library.sync()
            if keys := await self._spool.call(lambda store: store.adopt()):
                self._desk.called += (Ticket(next(self._numbers), monotonic(), key=k) for k in keys)
                self.reporter.count("pages/adopted", len(keys))
                message = "Taking over %d pages that an earlier crawl or another worker left held"
                self.reporter.log(logging.INFO, message, len(keys))
            await self._spool.confirm()
        except StoreError as error:
            self.reporter.error(error)
        self.reporter.gauge("pages/waiting", self._desk.waiting)
        self.reporter.gauge("templates", len(self._library.templates))

    async def _release(self) -> None:
        """Offer some of the called pages again, and send off those that need wait no longer."""
        called = self._desk.called
        tickets = {
            each.key: each for each in (called.popleft() for _ in range(min(BATCH, len(called))))
        }
        self._desk.in_hand = len(tickets)
        try:
            pages = await self._spool.read(list(tickets))
        except StoreError as error:
            self.reporter.error(error)
            self.reporter.count("pages/left_in_store", len(tickets))
            return
        if damaged := len(tickets) - len(pages):
            self.reporter.once(logging.ERROR, "Held pages are damaged, or gone from the store")
            self.reporter.count("pages/left_in_store", damaged)
        sending = []
        for key, page in pages.items():
            response, ticket = _response_of(page), tickets[key]
            ticket.template = page.meta.get("template")
            ticket.number = page.meta.get("arrival", ticket.number)
            if isinstance(outcome := self._offer(response, ticket, page.meta), Verdict):
                items = self._items(outcome, page.meta)
                sending.append(deferred_from_coro(self._send(key, items, response)))
            await sleep(0)
        await maybe_deferred_to_future(DeferredList(sending))

    async def _send(self, key: str, items: list[PageItem], response: HtmlResponse) -> None:
        assert self._crawler.engine
        for item in items:
            await self._crawler.engine.scraper.start_itemproc_async(item, response=response)
        self._spool.sent(key)

    @property
    def _is_busy(self) -> bool:
        due = self._desk.room.due(monotonic(), Haste.IDLE)
        return not self._halted and bool(self._stale or self._desk.called or due)

    def _on_opened(self) -> None:
        lifetime.before_pipelines_close(self._crawler, self._flush)
        if templates := self._library.templates:
            self.reporter.log(logging.INFO, "Starting with %d stored templates", len(templates))
        self._ticker.start(TICK)

    def _on_idle(self) -> None:
        # Learning is better done now than while closing, which one Ctrl-C would cut short.
        if self._working or self._is_busy:
            self._haste = Haste.IDLE
            self._wake()
            raise DontCloseSpider

    async def _flush(self) -> None:
        self._haste = Haste.CLOSING
        self._tutor.learner.wind_up()
        while self._working or (self._desk.waiting and not self._halted):
            self._wake()
            await sleep(POLL)
        self._flushed = True
        for example in () if self._halted else self._lessons.unused(self._library.templates):
            self.reporter.log(logging.WARNING, "No crawled page was like that of %s", example.name)
        self.reporter.gauge("pages/waiting", self._desk.waiting)
        self.reporter.gauge("templates", len(self._library.templates))

    def _on_closed(self) -> None:
        self._closed = True

    async def _on_stopped(self) -> None:
        if self._ticker.running:
            self._ticker.stop()
        self._tutor.learner.close()
        try:
            if self._closed and lifetime.feeds_are_stored(self._crawler):
                await self._spool.confirm(but=0)
            await self._spool.close()
        except StoreError as error:
            self.reporter.error(error)


def _arrivals() -> Iterator[int]:
    """Numbers that rise with the time, so that a page from another worker keeps its place."""
    number = 0
    while True:
        yield (number := max(number + 1, time_ns()))


def _response_of(page: StoredPage) -> HtmlResponse:
    """For the handlers of item signals, which expect one."""
    body, status = page.text.encode(errors="replace"), page.meta.get("status", 200)
    return HtmlResponse(page.url, status, body=body, encoding="utf-8", request=Request(page.url))
