"""The spider and the process behind ``prefixwrap crawl``."""

from __future__ import annotations

import argparse
import logging
import re
import sys
from collections import Counter
from collections.abc import Mapping
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from itemadapter import ItemAdapter
from scrapy import signals
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.exceptions import UsageError
from scrapy.http import HtmlResponse
from scrapy.settings import BaseSettings, Settings
from scrapy.utils.conf import feed_process_params_from_cli

from scrapy_prefixwrap.bind.by_name.asked import asked_from
from scrapy_prefixwrap.cli import INTERRUPTED, browser
from scrapy_prefixwrap.cli.files import progress
from scrapy_prefixwrap.cli.keeping import PartialFiles, earlier_crawl, offline_command, only_crawl
from scrapy_prefixwrap.cli.summary import SHELLS, Summary
from scrapy_prefixwrap.crawl.addon import Addon, PrefixwrapMiddleware
from scrapy_prefixwrap.crawl.config import PREFIX, Config
from scrapy_prefixwrap.crawl.scrapy_internals import use_bundled_suffix_list
from scrapy_prefixwrap.errors import PrefixwrapError
from scrapy_prefixwrap.feeds.appending import EarlierCsv
from scrapy_prefixwrap.feeds.linked import LinkedCsvExporter
from scrapy_prefixwrap.fetch.failures import LOGIN
from scrapy_prefixwrap.fetch.links import StayOnSite
from scrapy_prefixwrap.fetch.robots import CrawlDelay
from scrapy_prefixwrap.follow.spider import SiteSpider
from scrapy_prefixwrap.follow.urls import site_of
from scrapy_prefixwrap.table.kept import KeptCrawl, KeptPages, KeptTable, kept_path
from scrapy_prefixwrap.table.spider import DiskDupeFilter, KeepingSpider, KeptPagesMiddleware
from scrapy_prefixwrap.table.writer import APPENDED, Written

S = TypeVar("S", bound=SiteSpider)

_FAILURES = ("feedexport/failed_count", "prefixwrap/feeds_failed", "log_count/CRITICAL")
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


def _settings(options: argparse.Namespace) -> Settings:
    settings = Settings(_DEFAULTS)
    for name in "include exclude examples store furniture typed markdown records".split():
        if value := getattr(options, name):
            settings.set(PREFIX + name.upper(), value)
    if options.fields is not None:
        settings.set(PREFIX + "FIELDS", asked_from(options.fields))
    if options.render and not options.offline:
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
    for name in options.append or ():  # A file that rows cannot be added to is refused now.
        if name.lower().endswith(".csv") and Path(name).is_file():
            EarlierCsv(Path(name), settings["FEED_EXPORT_ENCODING"] or "utf-8")
    settings.set("FEEDS", {**settings.getdict("FEEDS"), **feeds})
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
    settings = _settings(options)
    config = Config.from_settings(settings)  # A wrong setting is told before anything starts.
    host, port = site_of(options.urls[0])
    # Each site has a store of its own, which is named after the spider.
    name = re.sub(r"[^\w.-]", "_", f"{host}:{port}" if port else host)
    path = kept_path(config.store_of(name), replace(config, store=None).store_of(name))
    arguments = {"name": name, "start_urls": options.urls}
    arguments |= {key: getattr(options, key) for key in ("limit", "follow", "skip", "follow_all")}
    is_streamed = options.stream or not config.enabled or config.mode != "extract"
    with only_crawl(path):
        if is_streamed and not options.offline:
            return _stream(options, settings, arguments)
        with closing(KeptPages(path)) as kept:
            return _keep_and_write(options, settings, arguments, kept)


def _stream(options: argparse.Namespace, settings: Settings, arguments: dict[str, Any]) -> int:
    summary = Summary(options)
    spider, stats = _run(SiteSpider, settings, arguments, summary)
    if stats.get("finish_reason") == "prefixwrap_examples":
        return 1  # The log has said which example, and why.
    untaught = stats.get("prefixwrap/pages/untaught", 0)
    _conclude(spider, stats, summary, Written(), +Counter({"not of the wanted kind": untaught}))
    return _check_required(options, summary)


def _keep_and_write(
    options: argparse.Namespace, settings: Settings, arguments: dict[str, Any], kept: KeptPages
) -> int:
    earlier, has_pages = earlier_crawl(kept, options)
    files, summary = PartialFiles(options.child_files), Summary(options)
    is_job = bool(settings["JOBDIR"]) and not options.offline
    targets = [Path(name).resolve() for name in options.append or ()]
    names = " ".join(str(path) for path in targets)
    appended = Counter(earlier.appended.get(names) if all(map(Path.exists, targets)) else ())
    arguments |= {"kept": kept, "earlier": earlier, "is_offline": options.offline}
    arguments |= {"has_pages": has_pages, "appended": appended if is_job and targets else None}
    settings.set("JOBDIR", None)  # The kept pages are all that a crawl needs to go on.
    settings.set("DUPEFILTER_CLASS", DiskDupeFilter, "addon")  # Below the priority of -s.
    settings["FEED_STORAGES"].update(files.storages())
    settings["SPIDER_MIDDLEWARES"][PrefixwrapMiddleware] = None
    settings["DOWNLOADER_MIDDLEWARES"][KeptPagesMiddleware] = 120  # After robots.txt is obeyed.
    spider, stats = _run(KeepingSpider, settings, arguments, summary)
    written = spider.writer.written
    is_stopped = not stats.get("finish_reason", "").startswith(("finished", "closespider"))
    if (crawl := kept.load(KeptCrawl)) and spider.has_pages and not options.offline:
        crawl.is_whole = not (is_stopped or spider.has_gaps)
        crawl.goes_on = is_job and spider.frontier.best() is not None
        crawl.lost_pagers = crawl.lost_pagers if is_stopped else list(spider.lost_pagers)
        kept.save(crawl)
    try:
        if spider.error:
            raise spider.error
        if is_stopped and not spider.is_written:
            raise KeyboardInterrupt
        _conclude(spider, stats, summary, written, spider.writer.settler.reporter.skipped)
    except BaseException:
        files.discard()
        raise
    kept.save(KeptTable(offline_command(options), written.pages, written.unread))
    place = f"{kept.path} ({kept.size / 1e6:.1f} MB)"
    _say(f"\n{len(kept)} pages are kept for --offline in {place}, which you may delete")
    if is_stopped:
        fault = "The crawl was stopped. Run the command again to go on."
    elif not (crawl and crawl.is_whole):
        fault = "The crawl could not fetch a large part of the site. Run it again to go on."
    elif summary.has_columns and summary.unread.total() > summary.rows.total():
        fault = "Most rows have no values."
    else:
        files.put_in_place()
        if is_job:
            crawl.appended = {names: appended | written.rows} if crawl.goes_on else {}
            kept.save(crawl)
        for url in spider.broken_pagers:
            _say(f"{url} has failed again, so the table lacks what only that page leads to")
        return _check_required(options, summary)
    where = f" Its rows are in {', '.join(map(str, files.targets))}." if files.targets else ""
    _say(f"{fault}{where} No file was replaced.")
    return INTERRUPTED if is_stopped else 1


def _check_required(options: argparse.Namespace, summary: Summary) -> int:
    asked = () if options.fields is None or not summary.rows else asked_from(options.fields)
    if missing := [each.name for each in asked if each.required and summary.is_empty(each.name)]:
        raise PrefixwrapError(f"required fields were not found: {', '.join(missing)}")
    return 0


def _run(
    kind: type[S], settings: Settings, arguments: dict[str, Any], summary: Summary
) -> tuple[S, Mapping[str, Any]]:
    """Run the crawl, and return its spider and its stats."""
    process = AsyncCrawlerProcess(settings)
    crawler = process.create_crawler(kind)
    with progress(arguments["limit"]) as bar:

        def on_response(response: HtmlResponse, spider: SiteSpider) -> None:
            summary.add_response(response)
            bar.update(spider.frontier.asked - bar.n)

        def on_item(item: Any) -> None:
            summary.add_item(ItemAdapter(item))
            bar.set_postfix_str(f"{summary.rows.total()} rows", refresh=False)

        def on_handler_error(record: logging.LogRecord) -> bool:
            if crawler.stats and record.levelno >= logging.ERROR:
                crawler.stats.inc_value("prefixwrap/feeds_failed")
            return True

        crawler.signals.connect(on_response, signals.response_received)
        crawler.signals.connect(on_item, signals.item_scraped)
        # Scrapy only logs the error of an exporter, and counts the item as scraped.
        logging.getLogger("scrapy.utils.signal").addFilter(on_handler_error)
        crawling = process.crawl(crawler, **arguments)
        process.start()
    if crawling.done() and not crawling.cancelled():
        crawling.result()
    assert isinstance(crawler.spider, kind)
    assert crawler.stats
    return crawler.spider, crawler.stats.get_stats()


def _conclude(
    spider: SiteSpider,
    stats: Mapping[str, Any],
    summary: Summary,
    written: Written,
    skipped: Counter[str],
) -> None:
    """Print the summary, and raise an error if there is no table."""
    if not (summary.pages or skipped or summary.rows or summary.unread):
        raise PrefixwrapError(f"no page was fetched: {'; '.join(spider.failures) or 'stopped'}")
    _say(*summary.lines(written, skipped + spider.failures))
    if blocked := stats.get("playwright/request_count/aborted"):
        _say(f"{blocked} requests of the browser were refused: other hosts, or forms to post")
    if left := spider.describe_links_left():
        _say(f"\n{left}")
    if any(key.startswith(_FAILURES) for key in stats):
        raise PrefixwrapError("the items could not all be written: see the errors above")
    if not (summary.rows or skipped[APPENDED]):
        raise PrefixwrapError(f"no page gave an item with values: {_cause(spider, stats, summary)}")
    if summary.has_shells:
        _say(f"Most of {SHELLS}")


def _cause(spider: SiteSpider, stats: Mapping[str, Any], summary: Summary) -> str:
    if spider.failures[LOGIN] >= summary.pages > 0:
        return f"the requests were {LOGIN}"
    if summary.has_shells:
        return SHELLS
    if summary.unread:
        return summary.unread.most_common(1)[0][0]
    if stats.get("prefixwrap/pages/untaught"):
        return "none has any of the fields. Run the command without them to see what the pages have"
    if stats.get("prefixwrap/pages/excluded"):
        return "--include and --exclude leave none"
    return "the log says why"


def _say(*lines: str) -> None:
    print(*lines, sep="\n", file=sys.stderr)
