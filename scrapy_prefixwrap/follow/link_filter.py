"""Which of a page's links may be requested at all, and under which key."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from urllib.parse import urlsplit

from scrapy.linkextractors import IGNORED_EXTENSIONS

from scrapy_prefixwrap.crawl.config import Patterns, matches
from scrapy_prefixwrap.follow.actions import acting_urls
from scrapy_prefixwrap.follow.scan import ScannedLink
from scrapy_prefixwrap.follow.sessions import SessionIds
from scrapy_prefixwrap.follow.sitemaps import is_named_as_sitemap
from scrapy_prefixwrap.follow.urls import link_pattern, site_of
from scrapy_prefixwrap.text import without_tokens

FileKind = tuple[str, str]
"""The pattern and the suffix of URLs that look like files."""

ACTIONS_SHOWN = 3
"""Examples of the links that act, each of another pattern."""

_FILE_SUFFIXES = {f".{each}" for each in IGNORED_EXTENSIONS}


@dataclass
class _Memory:
    """What has been learned about a site's links. ``JOBDIR`` keeps it from one run to the next."""

    sessions: SessionIds = field(default_factory=SessionIds)
    sitemaps: set[str] = field(default_factory=set)
    is_page: dict[FileKind, bool] = field(default_factory=dict)
    waiting: dict[FileKind, dict[str, tuple[str | None, ScannedLink]]] = field(default_factory=dict)
    """For each kind that is being tried, its links by key, each with the key of its source."""


class LinkFilter:
    """Leaves out links to other sites, links that act, and links to files.

    A suffix does not prove a file: ``/package/chart.js`` is a page. So one link of each pattern and
    suffix is tried, and the others wait for its answer.
    """

    def __init__(
        self, start_urls: Iterable[str], follow: Patterns, skip: Patterns, include: Patterns = ()
    ) -> None:
        self.sites = set(map(site_of, start_urls))
        self.memory = _Memory()
        self.actions: dict[str, str] = {}
        """A few of the URLs that act, by their pattern."""
        self._follow, self._skip, self._include = follow, skip, include

    def key(self, url: str) -> str:
        """Return the normal form of a URL, by which the crawl knows its page."""
        return self.memory.sessions.key(url)

    def is_sitemap(self, key: str) -> bool:
        """Return whether the link with this key should lead to a sitemap."""
        return key in self.memory.sitemaps

    def is_on_site(self, url: str) -> bool:
        try:
            return url.startswith(("http://", "https://")) and site_of(url) in self.sites
        except ValueError:
            return False

    def select(
        self, source: str | None, url: str, anchors: Iterable[ScannedLink]
    ) -> list[ScannedLink]:
        """Give each link its key, and return those to follow, of the page with this key and URL."""
        own = [each for each in anchors if self.is_on_site(each.url)]
        self.memory.sessions.learn(url, {each.url for each in own} - {url})
        acting, selected = acting_urls(own), []
        for anchor in own:
            anchor.key = self.key(anchor.url)
            if matches(self._skip, anchor.url):
                continue
            is_followed = matches(self._follow, anchor.url)
            anchor.is_asked_for = is_followed or matches(self._include, anchor.url)
            if anchor.is_sitemap or is_named_as_sitemap(anchor.url):
                self.memory.sitemaps.add(anchor.key)
            elif self._follow and not is_followed:
                continue
            elif anchor.url in acting:
                if len(self.actions) < ACTIONS_SHOWN:
                    self.actions.setdefault(
                        link_pattern(anchor.url, "/"), without_tokens(anchor.url)
                    )
                continue
            elif not self._may_be_page(source, anchor):
                continue
            selected.append(anchor)
        return selected

    def settle(self, url: str, is_page: bool | None) -> dict[str | None, list[ScannedLink]]:
        """Note what a link led to, or None for a failure. Return the links that need wait no more.

        They are grouped by the key of the page that they were found on.
        """
        kind = _file_kind(url)
        if kind is None or kind not in self.memory.waiting:
            return {}
        waiting = self.memory.waiting[kind]
        waiting.pop(self.key(url), None)
        if is_page is None and waiting:  # The next one is tried.
            source, anchor = next(iter(waiting.values()))
            return {source: [anchor]}
        del self.memory.waiting[kind]
        if is_page is not None:
            self.memory.is_page[kind] = is_page
        released = defaultdict(list)
        for source, anchor in waiting.values() if is_page else ():
            released[source].append(anchor)
        return released

    def _may_be_page(self, source: str | None, anchor: ScannedLink) -> bool:
        if (kind := _file_kind(anchor.url)) is None:
            return True
        if kind in self.memory.is_page:
            return self.memory.is_page[kind]
        if not anchor.text:  # It is a picture that links to its larger copy.
            return False
        waiting, key = self.memory.waiting.setdefault(kind, {}), self.key(anchor.url)
        waiting.setdefault(key, (source, anchor))
        return key == next(iter(waiting))


def _file_kind(url: str) -> FileKind | None:
    suffix = PurePosixPath(urlsplit(url).path).suffix.lower()
    return (link_pattern(url, "/"), suffix) if suffix in _FILE_SUFFIXES else None
