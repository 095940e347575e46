"""The base of this package's downloader middlewares."""

from __future__ import annotations

from typing import Any

from scrapy.crawler import Crawler


class Middleware:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._spider: Any = crawler.spider

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Middleware:
        return cls(crawler)
