"""A spider that learns which links of a site lead to something new."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from math import inf
from typing import Any

from itemadapter import ItemAdapter
from lxml.etree import XMLSyntaxError
from protego import Protego
from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DontCloseSpider, IgnoreRequest
from scrapy.http import HtmlResponse, Response
from scrapy.linkextractors import IGNORED_EXTENSIONS
from scrapy.spidermiddlewares.httperror import HttpError
from scrapy.utils.gz import gunzip, gzip_magic_number
from scrapy.utils.misc import arg_to_iter
from scrapy.utils.sitemap import Sitemap
from scrapy.utils.url import url_has_any_extension
from twisted.python.failure import Failure
from w3lib.url import canonicalize_url

from scrapy_prefixwrap.crawl.config import Config
from scrapy_prefixwrap.errors import StoreError
from scrapy_prefixwrap.follow.frontier import Frontier, Link, LinkOutcome
from scrapy_prefixwrap.follow.scan import Scan, ScannedLink
from scrapy_prefixwrap.follow.seen import SeenPages
from scrapy_prefixwrap.follow.urls import site_of
from scrapy_prefixwrap.report.text import table
from scrapy_prefixwrap.store import Store, open_store
from scrapy_prefixwrap.templates.urls import pattern_of

Patterns = str | Sequence[str | re.Pattern[str]]

LINK_KEY = "prefixwrap_link"
"""The meta key that ties a request to its link."""
SITEMAP = "/sitemap.xml"
"""Where a sitemap usually is. It is tried once the pages' own links have run dry."""
GROUPS_SHOWN = 20
"""Rows in the table of the link groups that were passed over."""
GONE = frozenset({400, 401, 403, 404, 405, 410})
"""Statuses that say something about the link, and not about the server's day."""
FRUITFUL = LinkOutcome.ENTITY, LinkOutcome.LISTING, LinkOutcome.SUPPLEMENT
"""The outcomes of pages whose links are promising."""

_NO_ITEM = {
    LinkOutcome.VIEW: ("views", "another view of a page that has one"),
    LinkOutcome.TOOL: ("tools", "a form or tool that the site marks noindex"),
}
_FILE_SUFFIXES = {f".{each}" for each in IGNORED_EXTENSIONS}


class SiteSpider(Spider):
    """Crawls the sites of ``start_urls``, the links that pay first, with one item for each entity.

    ``docs/reference/python.md`` describes the attributes and the methods to override.
    """

    follow: Patterns = ()
    skip: Patterns = ()
    limit: int | None = None
    follow_all = False

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> SiteSpider:
        spider = super().from_crawler(crawler, *args, **kwargs)
        crawler.signals.connect(spider._on_response, signals.response_received)
        crawler.signals.connect(spider._on_dropped, signals.request_dropped)
        crawler.signals.connect(spider._on_item, signals.item_scraped)
        crawler.signals.connect(spider._on_idle, signals.spider_idle)
        crawler.signals.connect(spider._on_closed, signals.spider_closed)
        return spider

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.frontier = Frontier({})
        self.failures: Counter[str] = Counter()
        """Why requests gave no item."""
        self._seen = {True: SeenPages(), False: SeenPages()}
        self._under_way: set[str] = set()
        self._item_patterns: set[str] = set()
        self._is_started = False  # Commands such as `scrapy fetch` bring requests of their own.
        self._asked = 0

    @cached_property
    def _config(self) -> Config:
        return Config.from_settings(self.settings)

    @cached_property
    def _sites(self) -> set[tuple[str, int | None]]:
        return set(map(site_of, self.start_urls))

    async def start(self) -> AsyncIterator[Request]:
        self._is_started = True
        # With JOBDIR, Scrapy keeps `state` from one run to the next.
        state = getattr(self, "state", {})
        self.frontier = state.setdefault("prefixwrap_frontier", Frontier(self._load()))
        self._seen = state.setdefault("prefixwrap_seen", self._seen)
        for url in self.start_urls:
            self.frontier.add_first(canonicalize_url(url), url)
        for request in self._next_requests():
            yield request

    def make_request(self, url: str) -> Request:
        """Return the request for a link. A subclass may add headers or meta keys to it."""
        return Request(url)

    def parse_page(self, response: HtmlResponse) -> Iterable[Any] | None:
        """The callback for each page that is no other view of an earlier one."""
        return None

    def parse(self, response: Response, **kwargs: Any) -> None:
        """The callback of a subclass's own requests. The page gives its item, and that is all."""

    def is_on_site(self, url: str) -> bool:
        try:
            return url.startswith(("http://", "https://")) and site_of(url) in self._sites
        except ValueError:
            return False

    def describe_links_left(self) -> str:
        """Return a table of the links that were not followed, and why. It is empty if all were."""
        frontier = self.frontier
        passed = frontier.passed_over()
        rows: list[tuple[object, ...]] = [("passed over", "tried", "which gave", "links such as")]
        for group, count in passed.most_common(GROUPS_SHOWN):
            example = next(key for key in group.waiting if not frontier.links[key].is_asked)
            outcomes = group.outcomes or group.query_keys[0].outcomes
            gave = " or ".join(each.value for each, _ in outcomes.most_common(2))
            rows.append((count, outcomes.total(), gave, frontier.links[example].url))
        lines = [table(rows)] if passed else []
        if rest := [count for _, count in passed.most_common()[GROUPS_SHOWN:]]:
            lines.append(f"{sum(rest)} more links were passed over, in {len(rest)} groups")
        if waiting := sum(not each.is_asked for each in frontier.links.values()) - passed.total():
            lines.append(f"{waiting} links were still waiting when the crawl was stopped")
        return "\n".join(lines)

    def _parse_link(self, response: Response) -> Iterable[Any] | None:
        key = response.meta[LINK_KEY]
        self.frontier.rule_out(key, response.url)  # JOBDIR may have kept a request, but no state.
        try:
            outcome = self._read(key, response)
        finally:
            self._under_way.discard(key)
            self._schedule()
        if not isinstance(response, HtmlResponse):
            return None
        if outcome in _NO_ITEM:
            self._count(*_NO_ITEM[outcome])
        elif outcome is not LinkOutcome.REFUSED:
            return self.parse_page(response)
        response.meta["prefixwrap"] = False
        return None

    def _read(self, key: str, response: Response) -> LinkOutcome:
        """Learn from a response, and add its links to the frontier."""
        self.frontier.rule_out(canonicalize_url(response.url), response.url, key)
        link = self.frontier.links[key]
        if isinstance(response, HtmlResponse) and not key.endswith(SITEMAP):
            scan = Scan.of(response)
            outcome, anchors = self._judge(link, response.url, scan), scan.anchors
        elif anchors := self._sitemap_anchors(response):
            outcome = LinkOutcome.LISTING
        else:
            outcome = LinkOutcome.REFUSED
            self.failures.update(() if key.endswith(SITEMAP) else ["not HTML"])
        is_start = link.source is None and outcome is not LinkOutcome.REFUSED
        self.frontier.record(key, self._as_wanted(outcome, link))
        self._add(key, anchors, outcome in FRUITFUL or is_start)
        if is_start and not self.follow_all:
            self._add(None, [ScannedLink(response.urljoin(SITEMAP), "guess")], is_fruitful=False)
        return outcome

    def _judge(self, link: Link, url: str, scan: Scan) -> LinkOutcome:
        if self.follow_all:
            return LinkOutcome.ENTITY
        scan.canonical = scan.canonical and canonicalize_url(scan.canonical)
        # A page that gives an item is never a view of one that is excluded.
        return self._seen[self._config.includes(url)].add(canonicalize_url(url), scan, link)

    def _as_wanted(self, outcome: LinkOutcome, link: Link) -> LinkOutcome:
        """Lower the outcome of a page that is not expected to give an item."""
        is_choosy = self._config.is_choosy and self._item_patterns
        if is_choosy and pattern_of(link.url) not in self._item_patterns:
            may_lead_on = outcome is LinkOutcome.LISTING or link.may_be_next
            if outcome in (*FRUITFUL, LinkOutcome.NAME) and not may_lead_on:
                return LinkOutcome.UNWANTED
        elif self._config.includes(link.url):
            return outcome
        return LinkOutcome.LISTING if outcome is LinkOutcome.ENTITY else outcome

    def _sitemap_anchors(self, response: Response) -> list[ScannedLink]:
        body, most = response.body, self.settings.getint("DOWNLOAD_MAXSIZE")
        with suppress(XMLSyntaxError, StopIteration, ValueError, OSError):
            sitemap = Sitemap(gunzip(body, max_size=most) if gzip_magic_number(response) else body)
            if sitemap.type in ("urlset", "sitemapindex") and not self.follow_all:
                return [ScannedLink(each["loc"], f"sitemap {sitemap.type}") for each in sitemap]
        return []

    def _add(self, source: str | None, anchors: Iterable[ScannedLink], is_fruitful: bool) -> None:
        deepest = self.settings.getint("DEPTH_LIMIT") or inf
        if source and self.frontier.links[source].depth >= deepest:
            return
        keyed = [(canonicalize_url(each.url), each) for each in anchors if self._allows(each.url)]
        if self.follow_all:
            for key, anchor in keyed:
                self.frontier.add_first(key, anchor.url, source)
        else:
            self.frontier.add(source, keyed, is_fruitful, self._is_forced)

    def _allows(self, url: str) -> bool:
        return (
            self.is_on_site(url)
            and not url_has_any_extension(url, _FILE_SUFFIXES)
            and (not self.follow or _matches(self.follow, url))
            and not _matches(self.skip, url)
        )

    def _is_forced(self, url: str) -> bool:
        return _matches(self.follow, url) or _matches(self._config.include, url)

    def _next_requests(self) -> Iterable[Request]:
        """Yield just enough requests to keep the downloader busy, since each answer teaches."""
        per_site = self.settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN") * len(self._sites)
        ahead = min(per_site, self.settings.getint("CONCURRENT_REQUESTS") or per_site) + 1
        # Requests are counted, since a limit on responses is overshot by those under way.
        while self._is_started and self._asked < float(self.limit or inf):
            group = self.frontier.best()
            if group is None or len(self._under_way) >= ahead:
                return
            priority = round(100 * group.score)
            if (key := self.frontier.take(group, self._under_way)) is None:
                return
            link = self.frontier.links[key]
            self._under_way.add(key)
            self._asked += 1
            request = self.make_request(link.url)
            request.meta.update({LINK_KEY: key, "depth": link.depth})
            if link.source and self.settings.getbool("REFERER_ENABLED"):
                source = self.frontier.links[link.source].url
                if source.split("/")[:3] == link.url.split("/")[:3]:
                    request.headers.setdefault("Referer", source)
            yield request.replace(
                callback=self._parse_link, errback=self._on_failure, priority=priority
            )

    def _schedule(self) -> None:
        # Not as a callback's output, for a link is rarely from the page that has just come.
        if (engine := self.crawler.engine) and engine.running and engine.spider:
            for request in self._next_requests():
                engine.crawl(request)

    def _on_failure(self, failure: Failure) -> None:
        error = failure.value
        if isinstance(error, HttpError):
            reason, is_refused = f"status {error.response.status}", error.response.status in GONE
        else:
            reason = str(error).strip().partition("\n")[0] or type(error).__name__
            is_refused = isinstance(error, IgnoreRequest)
        request: Request = failure.request  # type: ignore[attr-defined]
        if not request.meta[LINK_KEY].endswith(SITEMAP):  # That was only a guess.
            self._count("failed", reason)
        self._end(request, LinkOutcome.REFUSED if is_refused else LinkOutcome.ERROR)

    def _on_dropped(self, request: Request) -> None:
        if request.meta.get(LINK_KEY) in self._under_way:  # It was redirected to a known page.
            self._end(request, LinkOutcome.VIEW)

    def _end(self, request: Request, outcome: LinkOutcome) -> None:
        self.frontier.rule_out(request.meta[LINK_KEY], request.url)
        self.frontier.record(request.meta[LINK_KEY], outcome)
        self._under_way.discard(request.meta[LINK_KEY])
        self._schedule()

    def _count(self, stat: str, reason: str) -> None:
        assert self.crawler.stats
        self.crawler.stats.inc_value(f"prefixwrap/links/{stat}")
        self.failures[reason] += 1

    def _on_response(self, response: Response, request: Request) -> None:
        if request.meta.get("dont_obey_robotstxt") and not self.follow_all:
            urls = Protego.parse(response.body.decode("utf-8-sig", errors="ignore")).sitemaps
            self._add(None, [ScannedLink(url, "robots.txt") for url in urls], is_fruitful=True)

    def _on_item(self, item: Any) -> None:
        values = ItemAdapter(item)
        if self._config.is_choosy and values.get("_template") and (url := values.get("url")):
            self._item_patterns.add(pattern_of(url))
            if (key := canonicalize_url(url)) in self.frontier.links:
                self.frontier.credit(key, 1)

    def _on_idle(self) -> None:
        self._under_way.clear()  # A middleware may have dropped requests without a word.
        self._schedule()
        if self._under_way:
            raise DontCloseSpider

    def _open_store(self) -> Store:
        return open_store(self._config.store_of(self.name), self.name)

    def _load(self) -> dict[str, float]:
        """Return what earlier crawls have learned about the link groups."""
        try:
            with self._open_store() as store:
                groups = json.loads(store.link_groups() or "{}")
            return {name: float(worth) for name, worth in groups.items()}
        except (StoreError, ValueError, TypeError, AttributeError) as error:
            self.logger.warning("What was learned about links cannot be read: %s", error)
            return {}

    def _on_closed(self) -> None:
        if left := self.describe_links_left():
            self.logger.info("Links that were not followed:\n%s", left)
        if self.follow_all or not self._asked or self._config.freeze:
            return
        try:
            with self._open_store() as store:
                if not store.is_read_only:
                    store.save_link_groups(json.dumps(self.frontier.learned()))
        except StoreError as error:
            self.logger.warning("What was learned about links cannot be stored: %s", error)


def _matches(patterns: Patterns, url: str) -> bool:
    return any(re.search(pattern, url) for pattern in arg_to_iter(patterns))
