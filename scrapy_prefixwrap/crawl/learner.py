"""The parts that learn wrappers for a crawl and read its pages, whenever those are offered."""

from __future__ import annotations

import logging
from functools import partial

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse

from scrapy_prefixwrap.crawl.config import Config
from scrapy_prefixwrap.crawl.coordinator import Coordinator
from scrapy_prefixwrap.crawl.examples import CrawlExamples
from scrapy_prefixwrap.crawl.process import LearningProcess
from scrapy_prefixwrap.crawl.registry import Registry
from scrapy_prefixwrap.crawl.reporter import Reporter
from scrapy_prefixwrap.crawl.spool import Spool
from scrapy_prefixwrap.crawl.trainer import Trainer
from scrapy_prefixwrap.errors import PageError, SettingError, StoreError
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.store import StoredPage, public_name
from scrapy_prefixwrap.templates.dispatcher import Dispatcher, Outcome
from scrapy_prefixwrap.templates.waiting import Group, PendingPage


class Learner:
    """`Session` offers pages as they arrive, and `table.settling.Settler` once all are kept."""

    def __init__(
        self, crawler: Crawler, config: Config, spool: type[Spool], read_only: bool = False
    ) -> None:
        self.config = config
        self.reporter = Reporter(crawler)
        self.dispatcher = Dispatcher(config.policy, config.style, self.reporter.drifted)
        name = (crawler.spider or crawler.spidercls).name
        try:
            self.spool = spool(config.store_of(name), name, read_only)
            self.registry = Registry(self.spool, self.dispatcher)
        except StoreError as error:
            raise SettingError(f"PREFIXWRAP_STORE: {error}") from None
        if self.spool.is_read_only and not config.freeze:
            store = public_name(config.store_of(name))
            raise SettingError(f"PREFIXWRAP_STORE: {store} is read-only: set PREFIXWRAP_FREEZE")
        self.examples = CrawlExamples(crawler, config, self.registry)
        self.process = LearningProcess(config.learn_timeout, config.learn_memory)
        self._parts = config, self.dispatcher, self.registry, self.examples.index, self.process
        self.coordinator = Coordinator(Trainer(*self._parts, self.reporter), self.spool)

    def offer(self, page: Page, pending: PendingPage) -> Outcome | Group | None:
        """Offer a page to the dispatcher. No fault may cost the page its outcome."""
        try:
            return self.dispatcher.offer(page, pending)
        except PageError as error:
            return Outcome.unread(page.url, None, str(error))
        except Exception as error:
            return Outcome.unread(page.url, None, self.reporter.error(error))

    async def revise(self) -> bool:
        """Teach one stored layout its changed examples or fields. Return False if it must wait."""
        trainer = self.coordinator.trainer
        if revision := next(self.examples.index.revisions(self.registry.templates), None):
            return await self.coordinator.before_reading(partial(trainer.revise, *revision))
        if layout := self.examples.asked_otherwise():
            return await self.coordinator.before_reading(partial(trainer.ask_anew, layout))
        self.examples.is_settled = True
        return True

    def report_end(self) -> None:
        for example in self.examples.index.unused(self.registry.templates):
            self.reporter.log(logging.WARNING, "No crawled page was like that of %s", example.name)
        self.reporter.gauge("templates", len(self.registry.templates))


def response_of(page: StoredPage) -> HtmlResponse:
    """Return a response for a stored page, since the handlers of item signals expect one."""
    body, status = page.text.encode(errors="replace"), page.meta.get("status", 200)
    return HtmlResponse(page.url, status, body=body, encoding="utf-8", request=Request(page.url))
