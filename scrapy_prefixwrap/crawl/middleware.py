"""The spider middleware, which hands each page to the session."""

from __future__ import annotations

import logging
from collections.abc import AsyncIterator
from dataclasses import replace
from typing import Any
from weakref import WeakSet

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import HtmlResponse, Response, TextResponse

from scrapy_prefixwrap.crawl.config import Config
from scrapy_prefixwrap.crawl.healing import HealingSession
from scrapy_prefixwrap.crawl.pipeline import PageItem, PrefixwrapPipeline, require_pipeline
from scrapy_prefixwrap.crawl.scrapy_internals import inspecting_command, show_in_parse
from scrapy_prefixwrap.crawl.session import Session


class PrefixwrapMiddleware:
    """Adds an item for each HTML response. What the spider gives or raises passes untouched.

    In ``heal`` mode it adds none, and the spider's own items are completed where they need it.
    """

    def __init__(self, crawler: Crawler, config: Config) -> None:
        self._config = config
        self._crawler = crawler
        self._is_parse = inspecting_command(crawler) == "parse"
        self._healer = HealingSession(crawler, config) if config.mode == "heal" else None
        if self._is_parse:
            self._session = Session(crawler, replace(config, freeze=True), read_only=True)
        else:
            self._session = self._healer or Session(crawler, config)
        # A response can reach both hooks below, or reach them without having reached its callback.
        self._open: WeakSet[Response] = WeakSet()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> PrefixwrapMiddleware:
        config = Config.from_settings(crawler.settings)
        command = inspecting_command(crawler)
        # `scrapy parse` keeps the spider's items from us, so there is nothing to heal.
        if not config.enabled or (command and (command, config.mode) != ("parse", "extract")):
            raise NotConfigured
        require_pipeline(crawler)
        return cls(crawler, config)

    def process_spider_input(self, response: Response) -> None:
        self._open.add(response)

    async def process_spider_output(
        self, response: Response, result: AsyncIterator[Any]
    ) -> AsyncIterator[Any]:
        healer = self._healer if self._healer and self._is_wanted(response) else None
        async for output in result:
            if not (healer and response in self._open and healer.keeps(response, output)):
                yield output
        # Only now, for the callback may have left us something in the response's meta.
        if page := self._claim(response):
            items = self._session.take(page)
            for item in self._for_parse(page, items) if self._is_parse else items:
                yield item

    def _for_parse(self, response: Response, items: list[PageItem]) -> list[Any]:
        if items and items[0]["_template"] is None:
            message = "No stored wrapper reads %s. A crawl learns one"
            self._session.reporter.log(logging.INFO, message, response.url)
            return []
        pipeline = PrefixwrapPipeline(self._config.item_class)
        return show_in_parse(self._crawler, response, list(map(pipeline.process_item, items)))

    def process_spider_exception(self, response: Response, exception: Exception) -> None:
        # Items returned from here would swallow the exception.
        if page := self._claim(response):
            if self._healer:
                self._healer.failed(page)
            self._session.take(page, may_leave=False)

    def _claim(self, response: Response) -> TextResponse | None:
        if response not in self._open or not isinstance(response, TextResponse):
            return None
        self._open.remove(response)
        self._session.examples.notice(response)
        if self._is_wanted(response) or (self._healer and self._healer.has_items_of(response)):
            return response
        if isinstance(response, HtmlResponse):
            self._session.reporter.count("pages/excluded")
        return None

    def _is_wanted(self, response: Response) -> bool:
        if not isinstance(response, HtmlResponse) and not self._session.examples.covers(
            response.url
        ):
            return False
        wanted = response.meta.get("prefixwrap")
        return bool(wanted or (wanted is None and self._config.includes(response.url)))
