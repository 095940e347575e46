"""``PREFIXWRAP_EXAMPLES`` in a crawl: get the examples' pages, and say which pages are wanted."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile, is_zipfile

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import TextResponse
from w3lib.url import canonicalize_url

from scrapy_prefixwrap.bind.examples.example import Example
from scrapy_prefixwrap.crawl.config import Config
from scrapy_prefixwrap.crawl.registry import Registry
from scrapy_prefixwrap.errors import ExampleError, PageError, SettingError
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.page.document import response_text
from scrapy_prefixwrap.store.examples import read_examples
from scrapy_prefixwrap.templates.asking import MIN_FOUND, found_in, gives_items
from scrapy_prefixwrap.templates.dispatcher import Outcome
from scrapy_prefixwrap.templates.example_index import ExampleIndex
from scrapy_prefixwrap.templates.layout import Layout
from scrapy_prefixwrap.templates.urls import pattern_of


class CrawlExamples:
    def __init__(self, crawler: Crawler, config: Config, registry: Registry) -> None:
        self._crawler = crawler
        self._registry = registry
        try:
            examples = _read(Path(config.examples)) if config.examples else []
            self.index = ExampleIndex([] if config.freeze else examples, registry.templates)
        except (ExampleError, PageError) as error:
            raise SettingError(f"PREFIXWRAP_EXAMPLES: {error}") from None
        self.all = examples
        self._accepted: set[str] = set()
        self._is_taught = bool(examples or config.fields)
        self._wants_all = not self._is_taught or config.untaught
        self._asked = config.fields
        self._patterns = {pattern_of(example.url) for example in examples if example.url}
        self.is_settled = config.freeze or not self._is_taught
        """Whether stored wrappers are known to agree with the examples. No page is read before."""

    def notice(self, response: TextResponse) -> None:
        """Keep the response if an example names it."""
        missing = self.index.missing if response.status < 300 else {}
        for url in (response.url, *response.meta.get("redirect_urls", ())) if missing else ():
            if (key := canonicalize_url(url)) in missing:
                self.index.supply(key, Page(response_text(response), response.url))

    async def fetch(self) -> None:
        """Download the examples' pages that the spider has not reached."""
        assert self._crawler.engine
        for key, url in self.index.missing.items():
            try:
                request = Request(url, meta={"allow_offsite": True})
                response = await self._crawler.engine.download_async(request)
            except Exception as error:
                raise ExampleError(f"cannot fetch {url}: {error or type(error).__name__}") from None
            if response.status >= 300 or not isinstance(response, TextResponse):
                raise ExampleError(f"{url} gives no page, but status {response.status}")
            self.index.supply(key, Page(response_text(response), response.url))

    def covers(self, url: str) -> bool:
        """Whether *url* looks like that of a page that examples are about."""
        if not self._is_taught:
            return False
        pattern = pattern_of(url)
        return pattern in self._patterns or any(
            pattern in layout.profile.patterns and self._gives_items(layout)
            for layout in self._layouts()
        )

    def reason_for_no_item(self, outcome: Outcome) -> str:
        """Say why a page gives no item, or return an empty string if it gives one."""
        layout, lack = outcome.layout, "too few of the fields" if self._asked else "no examples"
        if self._wants_all:
            return ""
        if layout is None:
            is_wanted = self.covers(outcome.values["url"])
            return "" if is_wanted else "the page has no template, and no URL of a wanted one"
        if self._gives_items(layout):
            return ""
        if layout.wrapper.per_record:
            return f"template {layout.template!r} lists entities that have pages of their own"
        return f"template {layout.template!r} has {lack}"

    def may_be_outdone(self, outcome: Outcome) -> bool:
        """Return whether a page's template has the most fields only for lack of a better one."""
        layout = outcome.layout
        if self._wants_all or not (layout and self._asked) or layout.template in self._accepted:
            return False
        is_poor = len(found_in(layout.wrapper)) <= MIN_FOUND * len(self._asked)
        return (is_poor or layout.wrapper.per_record) and self._gives_items(layout)

    def accept_templates(self) -> None:
        """Stop waiting for templates with more fields than the known ones have."""
        self._accepted.update(self._registry.templates)

    def _gives_items(self, layout: Layout) -> bool:
        own, others = self._registry.templates.get(layout.template, ()), list(self._layouts())
        return any(
            gives_items(x.wrapper, (each.wrapper for each in others)) for x in (layout, *own)
        )

    def _layouts(self) -> Iterator[Layout]:
        return (layout for each in self._registry.templates.values() for layout in each)

    def asked_otherwise(self) -> Layout | None:
        """Return a stored layout that was not learned for the fields that are now asked for."""
        layouts = self._layouts() if self._asked else ()
        # A wrapper that heals a spider has the spider's fields, whatever is asked for.
        own = (each for each in layouts if not (each.pinned or each.wrapper.spider))
        return next((each for each in own if each.wrapper.asked != self._asked), None)

    def lack_of_fields(self) -> str:
        """Say so if no template has any of the asked fields, or none has a required one."""
        wrappers = [each.wrapper for each in self._layouts() if each.wrapper.asked]
        if not (self._asked and wrappers):
            return ""
        givers = [each for each in wrappers if gives_items(each, wrappers)]
        if not givers:
            return "\n".join(
                [
                    "No template has any of the asked fields. Crawl without them to see others.",
                    *wrappers[0].notes,
                ]
            )
        found = set().union(*map(found_in, givers))
        missing = [each.name for each in self._asked if each.required and each.name not in found]
        return f"Required fields were not found: {', '.join(missing)}" if missing else ""


def _read(path: Path) -> list[Example]:
    """Read the examples, also from a project that is a zip file, such as an egg under Scrapyd.

    There a path made from ``__file__`` leads into the egg, and a relative one starts at its root.
    """
    for root in () if path.exists() else map(Path, sys.path):
        if (root / path).is_relative_to(root) and root.is_file() and is_zipfile(root):
            with ZipFile(root) as egg, TemporaryDirectory() as folder:
                if (name := (root / path).relative_to(root).as_posix()) in egg.namelist():
                    egg.extractall(folder)  # The examples may name saved pages beside them.
                    return read_examples(Path(folder, name))
    return read_examples(path)
