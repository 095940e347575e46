"""The spider and the process behind ``prefixwrap crawl``."""

from __future__ import annotations

import argparse
import logging
import re
from typing import Any

from itemadapter import ItemAdapter
from scrapy import signals
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.exceptions import UsageError
from scrapy.http import HtmlResponse
from scrapy.settings import BaseSettings, Settings
from scrapy.utils.conf import feed_process_params_from_cli

from scrapy_prefixwrap.cli import browser
from scrapy_prefixwrap.cli.middlewares import CrawlDelay, StayOnSite
from scrapy_prefixwrap.cli.progress import progress
from scrapy_prefixwrap.cli.summary import Summary
from scrapy_prefixwrap.crawl.addon import Addon
from scrapy_prefixwrap.crawl.config import PREFIX, Config
from scrapy_prefixwrap.crawl.scrapy_internals import use_bundled_suffix_list
from scrapy_prefixwrap.errors import PrefixwrapError
from scrapy_prefixwrap.feeds.linked import LinkedCsvExporter
from scrapy_prefixwrap.follow.spider import SiteSpider
from scrapy_prefixwrap.follow.urls import site_of
from scrapy_prefixwrap.schema.asked import asked_from

_DEFAULTS: dict[str, Any] = {
    "USER_AGENT": "scrapy-prefixwrap",
    "ROBOTSTXT_OBEY": True,
    "AUTOTHROTTLE_ENABLED": True,
    "AUTOTHROTTLE_START_DELAY": 1,
    "CONCURRENT_REQUESTS_PER_DOMAIN": 2,
    "SCHEDULER_MEMORY_QUEUE": "scrapy.squeues.FifoMemoryQueue",
    "FEED_EXPORT_ENCODING": "utf-8",
    "FEED_STORE_EMPTY": False,  # A mistyped URL must not wipe out the last crawl's items.
    "LOG_LEVEL": "WARNING",
    "LOG_FORMAT": "%(levelname)s: %(message)s",
    "REMOTE_CONTROL_ENABLED": False,
    "TELNETCONSOLE_ENABLED": False,
}
_COMPONENTS: list[tuple[str, type, int]] = [
    ("ADDONS", Addon, 500),
    ("DOWNLOADER_MIDDLEWARES", StayOnSite, 50),
    ("DOWNLOADER_MIDDLEWARES", CrawlDelay, 950),
]


class CommandSpider(SiteSpider):
    """Takes its name from the first site, so that each site has a store of its own."""

    name = "site"

    def __init__(self, options: argparse.Namespace) -> None:
        host, port = site_of(options.urls[0])
        super().__init__(re.sub(r"[^\w.-]", "_", f"{host}:{port}" if port else host))
        self.start_urls, self.limit = options.urls, options.limit
        self.follow, self.skip, self.follow_all = options.follow, options.skip, options.follow_all


def _settings(options: argparse.Namespace) -> Settings:
    settings = Settings(_DEFAULTS)
    for name in "include exclude examples store furniture typed markdown records".split():
        if value := getattr(options, name):
            settings.set(PREFIX + name.upper(), value)
    if options.fields is not None:
        settings.set(PREFIX + "FIELDS", asked_from(options.fields))
    if options.render:
        settings.setdict(browser.settings_for(options.urls))
    if options.child_files:
        settings["FEED_EXPORTERS"]["csv"] = LinkedCsvExporter
    for name, value in options.settings:
        _set(settings, name, value)
    for name, component, priority in _COMPONENTS:
        settings.setdefault_in_component_priority_dict(name, component, priority)
    try:
        feeds = feed_process_params_from_cli(
            settings, options.append or [], overwrite_output=options.overwrite
        )
    except UsageError as error:
        raise PrefixwrapError(str(error)) from None
    settings.set("FEEDS", {**settings.getdict("FEEDS"), **feeds})
    Config.from_settings(settings)  # A wrong one is told in a line, before anything starts.
    return settings


def _set(settings: Settings, name: str, value: str) -> None:
    """Apply one ``-s``. Where the setting is a dict, the value adds to it."""
    if not isinstance(present := settings[name], dict | BaseSettings):
        settings.set(name, value)
        return
    try:
        settings.set(name, {**present, **BaseSettings({name: value or "{}"}).getdict(name)})
    except (ValueError, TypeError):
        raise PrefixwrapError(f"{name} takes a JSON object, not {value!r}") from None


def crawl_site(options: argparse.Namespace) -> int:
    use_bundled_suffix_list()
    # It logs each request that it gives up in Twisted's words, and the summary counts those anyway.
    retry_log = logging.getLogger("scrapy.downloadermiddlewares.retry")
    retry_log.addFilter(lambda record: record.levelno < logging.ERROR)
    process = AsyncCrawlerProcess(_settings(options))
    crawler, summary = process.create_crawler(CommandSpider), Summary(options)
    with progress(options.limit) as bar:

        def on_response(response: HtmlResponse, spider: SiteSpider) -> None:
            summary.add_response(response)
            bar.update(spider.frontier.asked - bar.n)

        def on_item(item: Any) -> None:
            summary.tally.add(ItemAdapter(item))
            templates = summary.tally.templates.keys() - {None}
            bar.set_postfix_str(f"{len(templates)} templates", refresh=False)

        crawler.signals.connect(on_response, signals.response_received)
        crawler.signals.connect(on_item, signals.item_scraped)
        crawling = process.crawl(crawler, options)
        process.start()
    if crawling.done() and not crawling.cancelled():
        crawling.result()
    assert isinstance(crawler.spider, SiteSpider)
    assert crawler.stats
    return summary.conclude(crawler.spider, crawler.stats.get_stats())
