"""A spider that learns which links of a site lead to something new."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import AsyncIterator, Iterable
from functools import cached_property
from math import inf
from typing import Any
from urllib.parse import urljoin

from itemadapter import ItemAdapter
from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DontCloseSpider
from scrapy.http import HtmlResponse, Response
from twisted.python.failure import Failure

from scrapy_prefixwrap import fetch
from scrapy_prefixwrap.crawl.config import Config, Patterns
from scrapy_prefixwrap.errors import StoreError
from scrapy_prefixwrap.fetch.failures import LOGIN, reason_of, reason_of_status
from scrapy_prefixwrap.fetch.links import LINK_KEY, MAY_BE_SITEMAP, is_login_redirect, robots_host
from scrapy_prefixwrap.fetch.robots import rules_of
from scrapy_prefixwrap.follow.frontier import FRUITFUL, Frontier
from scrapy_prefixwrap.follow.link_filter import LinkFilter
from scrapy_prefixwrap.follow.links import Link, LinkOutcome
from scrapy_prefixwrap.follow.scan import Scan, ScannedLink
from scrapy_prefixwrap.follow.seen import SeenPage, SeenPages
from scrapy_prefixwrap.follow.sitemaps import SITEMAP, sitemap_address, sitemap_links
from scrapy_prefixwrap.follow.urls import without_password
from scrapy_prefixwrap.report.text import table
from scrapy_prefixwrap.store import open_store
from scrapy_prefixwrap.templates.urls import pattern_of

GROUPS_SHOWN = 5
"""Rows in the table of the link groups that were passed over."""

_REFUSALS = LOGIN, reason_of_status(401).text, reason_of_status(403).text
NO_ITEM = {
    LinkOutcome.VIEW: ("views", "another view of a page that has one"),
    LinkOutcome.TOOL: ("tools", "a form or tool that the site marks noindex"),
}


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
        fetch.install(crawler.settings)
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
        self.unfetched = 0
        """Requests that failed for a reason of the server or the network."""
        self._failed_pagers: dict[str, str] = {}
        """The URLs and keys of those that were a link to a next page."""
        self.refused = 0
        """Requests for entities that the site has refused since it last gave one."""
        self._seen = {True: SeenPages(), False: SeenPages()}
        self._under_way: set[str] = set()
        self._item_patterns: set[str] = set()
        self._is_started = False  # Commands such as `scrapy fetch` bring requests of their own.
        self._asked = 0

    @cached_property
    def _config(self) -> Config:
        return Config.from_settings(self.settings)

    @cached_property
    def link_filter(self) -> LinkFilter:
        return LinkFilter(self.start_urls, self.follow, self.skip, self._config.include)

    @property
    def lost_pagers(self) -> dict[str, str]:
        """The URL of each failed next page that hides entities, with that of the page before it.

        A next page may fail before the first entity of its listing has come, so this is asked late.
        """
        failed, before = self._failed_pagers.items(), self.frontier.listing_before
        return {url: listing for url, key in failed if (listing := before(key))}

    async def start(self) -> AsyncIterator[Request]:
        self._is_started = True
        # With JOBDIR, Scrapy keeps `state` from one run to the next.
        state = getattr(self, "state", {})
        self.frontier = state.setdefault("prefixwrap_frontier", Frontier(self._load()))
        self._seen = state.setdefault("prefixwrap_seen", self._seen)
        self.link_filter.memory = state.setdefault("prefixwrap_links", self.link_filter.memory)
        for url in map(without_password, self.start_urls):
            self.frontier.add_first(self.link_filter.key(url), url)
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

    def describe_links_left(self) -> str:
        """Return a table of the links that were not followed, and why. It is empty if all were."""
        frontier = self.frontier
        passed = frontier.passed_over()
        rows: list[tuple[object, ...]] = [("passed over", "tried", "which gave", "links such as")]
        for group, urls in list(passed.items())[:GROUPS_SHOWN]:
            gave = next((x.value for x, _ in group.outcomes.most_common() if x not in FRUITFUL), "")
            path = urls[0][urls[0].find("/", 8) :]
            rows.append((len(urls), group.outcomes.total(), gave, path[:80]))
        lines, counts = [table(rows)] if passed else [], list(map(len, passed.values()))
        if rest := counts[GROUPS_SHOWN:]:
            lines.append(f"{sum(rest)} more links were passed over, in {len(rest)} groups")
        if waiting := len(frontier.unasked) - sum(counts):
            lines.append(f"{waiting} links were still waiting when the crawl was stopped")
        if actions := ", ".join(self.link_filter.actions.values()):
            lines.append(f"Links that act were not followed, such as {actions}")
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
        if outcome not in NO_ITEM and not self.link_filter.is_sitemap(key):
            return self.parse_page(response)
        response.meta["prefixwrap"] = False
        return None

    def _read(self, key: str, response: Response) -> LinkOutcome:
        """Learn from a response, and add its links to the frontier."""
        self.frontier.rule_out(self.link_filter.key(response.url), response.url, key)
        link, is_sitemap = self.frontier.links[key], self.link_filter.is_sitemap(key)
        most, scan, page = self.settings.getint("DOWNLOAD_MAXSIZE"), None, None
        anchors = sitemap_links(response, most) if response.meta.get(MAY_BE_SITEMAP) else []
        if anchors:
            outcome = LinkOutcome.LISTING
            self.link_filter.memory.sitemaps.add(key)  # It may be a start URL.
        elif isinstance(response, HtmlResponse) and not key.endswith(SITEMAP):
            scan = Scan.of(response)
            page, anchors = self._judge(link, scan), scan.anchors
            outcome = page.outcome if page else LinkOutcome.ENTITY
        else:
            outcome = LinkOutcome.FILE
            if not key.endswith(SITEMAP):  # That was only a guess.
                self.failures["not a sitemap" if is_sitemap else "not HTML"] += 1
        if outcome is LinkOutcome.ENTITY and link.is_wanted:
            self.refused = 0
        is_start = link.source is None and outcome is not LinkOutcome.FILE
        selected = self.link_filter.select(key, link.url, anchors)
        self.frontier.record(key, self._as_wanted(outcome, link, page), selected)
        self._add_selected(key, selected, outcome in FRUITFUL or is_start)
        self._add_waiting(link, is_page=isinstance(response, HtmlResponse))
        if is_start:
            guess = ScannedLink(urljoin(response.url, SITEMAP), "guess", is_sitemap=True)
            self._add(None, [guess], is_fruitful=False)
        self._on_page(response, scan, page)
        return outcome

    def _on_page(self, response: Response, scan: Scan | None, page: SeenPage | None) -> None:
        """Called for each link's response, once its links have their keys."""
        if page and page.outcome in NO_ITEM:
            self._count(*NO_ITEM[page.outcome])

    def _judge(self, link: Link, scan: Scan) -> SeenPage | None:
        scan.canonical = scan.canonical and self.link_filter.key(scan.canonical)
        # A page that gives an item is never a view of one that is excluded.
        seen = self._seen[self._config.includes(scan.url)]
        return None if self.follow_all else seen.add(self.link_filter.key(scan.url), scan, link)

    def _as_wanted(self, outcome: LinkOutcome, link: Link, page: SeenPage | None) -> LinkOutcome:
        """Lower the outcome of a page that is not expected to give an item."""
        if not self._config.includes(link.url):
            return LinkOutcome.LISTING if outcome is LinkOutcome.ENTITY else outcome
        is_useful = outcome in (*FRUITFUL, LinkOutcome.NAME)
        is_unwanted = (
            page and is_useful and self._config.is_choosy and self._lacks_fields(page, link)
        )
        return LinkOutcome.UNWANTED if is_unwanted else outcome

    def _lacks_fields(self, page: SeenPage, link: Link) -> bool:
        """Return whether a page is unlike those that have given items, and no listing either."""
        may_lead_on = page.outcome is LinkOutcome.LISTING or link.may_be_next
        is_other = bool(self._item_patterns) and pattern_of(link.url) not in self._item_patterns
        return is_other and not may_lead_on

    def _add(self, source: str | None, anchors: Iterable[ScannedLink], is_fruitful: bool) -> None:
        url = self.frontier.links[source].url if source else ""
        self._add_selected(source, self.link_filter.select(source, url, anchors), is_fruitful)

    def _add_selected(
        self, source: str | None, selected: list[ScannedLink], is_fruitful: bool
    ) -> None:
        deepest = self.settings.getint("DEPTH_LIMIT") or inf
        if source and self.frontier.links[source].depth >= deepest:
            return
        if self.follow_all:
            for anchor in selected:
                self.frontier.add_first(anchor.key, anchor.url, source)
        else:
            self.frontier.add(source, selected, is_fruitful)

    def _add_waiting(self, link: Link, is_page: bool | None) -> None:
        """Add the links that look like files, once one of their kind has been answered."""
        for source, anchors in self.link_filter.settle(link.url, is_page).items():
            self._add(source, anchors, is_fruitful=True)

    def _next_requests(self) -> Iterable[Request]:
        """Yield just enough requests to keep the downloader busy, since each answer teaches."""
        per_site = self.settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN") * len(
            self.link_filter.sites
        )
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
            request.meta[MAY_BE_SITEMAP] = link.source is None or self.link_filter.is_sitemap(key)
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
        assert failure.value is not None
        reason, request = reason_of(failure.value), failure.request  # type: ignore[attr-defined]
        key = request.meta[LINK_KEY]
        self._asked -= not reason.was_sent
        if not key.endswith(SITEMAP):  # That was only a guess.
            self._count("failed", reason.text)
            self.unfetched += reason.is_temporary
            if reason.is_temporary and (link := self.frontier.links.get(key)) and link.previous:
                self._failed_pagers[request.url] = key
            self._note_refusal(key, reason.text)
        self._end(request, LinkOutcome.ERROR if reason.is_temporary else LinkOutcome.REFUSED)

    def _on_dropped(self, request: Request) -> None:
        if request.meta.get(LINK_KEY) in self._under_way:  # It was redirected to a known page.
            if is_login_redirect(request):
                self._count("failed", LOGIN)
                self._note_refusal(request.meta[LINK_KEY], LOGIN)
            self._end(request, LinkOutcome.VIEW)

    def _note_refusal(self, key: str, reason: str) -> None:
        link = self.frontier.links.get(key)
        self.refused += bool(link and link.is_wanted and reason in _REFUSALS)

    def _end(self, request: Request, outcome: LinkOutcome) -> None:
        key = request.meta[LINK_KEY]
        self.frontier.rule_out(key, request.url)
        self.frontier.record(key, outcome)
        self._add_waiting(self.frontier.links[key], is_page=None)
        self._under_way.discard(key)
        self._schedule()

    def _count(self, stat: str, reason: str) -> None:
        assert self.crawler.stats
        self.crawler.stats.inc_value(f"prefixwrap/links/{stat}")
        self.failures[reason] += 1

    def _on_response(self, response: Response, request: Request) -> None:
        if robots_host(request):
            site = request.meta.get("redirect_urls", [request.url])[0]
            urls = (sitemap_address(each, site) for each in rules_of(response).sitemaps)
            named = [ScannedLink(url, "robots.txt", is_sitemap=True) for url in urls if url]
            self._add(None, named, is_fruitful=True)

    def _on_item(self, item: Any) -> None:
        values = ItemAdapter(item)
        if self._config.is_choosy and values.get("_template") and (url := values.get("url")):
            self._item_patterns.add(pattern_of(url))
            if (key := self.link_filter.key(url)) in self.frontier.links:
                self.frontier.credit(key, 1)

    def _on_idle(self) -> None:
        self._under_way.clear()  # A middleware may have dropped requests without a word.
        self._schedule()
        if self._under_way:
            raise DontCloseSpider

    def _load(self) -> dict[str, float]:
        """Return what earlier crawls have learned about the link groups."""
        try:
            with open_store(self._config.store_of(self.name), self.name) as store:
                groups = json.loads(store.link_groups() or "{}")
            return {name: float(worth) for name, worth in groups.items()}
        except (StoreError, ValueError, TypeError, AttributeError) as error:
            self.logger.warning("What was learned about links cannot be read: %s", error)
            return {}

    def _on_closed(self) -> None:
        if left := self.describe_links_left():
            self.logger.info("Links that were not followed:\n%s", left)
        for reason, count in self.failures.most_common():
            self.logger.info("%d without an item: %s", count, reason)
        if self.follow_all or not self.frontier.asked or self._config.freeze:
            return
        try:
            with open_store(self._config.store_of(self.name), self.name) as store:
                if not store.is_read_only:
                    store.save_link_groups(json.dumps(self.frontier.learned()))
        except StoreError as error:
            self.logger.warning("What was learned about links cannot be stored: %s", error)
