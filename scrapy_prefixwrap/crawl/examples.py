"""``PREFIXWRAP_EXAMPLES`` in a crawl: get the examples' pages, and say which pages are wanted."""

from __future__ import annotations

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response, TextResponse
from scrapy.utils.defer import maybe_deferred_to_future
from w3lib.url import canonicalize_url

from scrapy_prefixwrap.crawl.config import Config
from scrapy_prefixwrap.crawl.registry import Registry
from scrapy_prefixwrap.errors import ExampleError, PageError, SettingError
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.store.examples import read_examples
from scrapy_prefixwrap.templates.dispatcher import Outcome
from scrapy_prefixwrap.templates.example_index import ExampleIndex
from scrapy_prefixwrap.templates.urls import pattern_of


class CrawlExamples:
    def __init__(self, crawler: Crawler, config: Config, registry: Registry) -> None:
        self._crawler = crawler
        self._registry = registry
        try:
            examples = read_examples(config.examples) if config.examples else []
            self.index = ExampleIndex([] if config.freeze else examples, registry.templates)
        except (ExampleError, PageError) as error:
            raise SettingError(f"PREFIXWRAP_EXAMPLES: {error}") from None
        self._is_taught = bool(examples)
        self._wants_all = not examples or config.untaught
        self._patterns = {pattern_of(example.url) for example in examples if example.url}
        self._missing = {canonicalize_url(url): url for url in self.index.missing}
        self.is_settled = not examples
        """Whether stored wrappers are known to agree with the examples. No page is read before."""

    @property
    def lacks_pages(self) -> bool:
        return bool(self._missing)

    def notice(self, response: TextResponse) -> None:
        """Keep the response if an example names it."""
        for url in (response.url, *response.meta.get("redirect_urls", ())) if self._missing else ():
            if response.status < 300 and canonicalize_url(url) in self._missing:
                self._supply(canonicalize_url(url), response)

    async def fetch(self) -> None:
        """Download the examples' pages that the spider has not reached."""
        for key, url in list(self._missing.items()):
            try:
                response = await self._download(url)
            except Exception as error:
                raise ExampleError(f"cannot fetch {url}: {error or type(error).__name__}") from None
            if response.status >= 300 or not isinstance(response, TextResponse):
                raise ExampleError(f"{url} gives no page, but status {response.status}")
            self._supply(key, response)

    async def _download(self, url: str) -> Response:
        # Not through the engine, which takes no request once the crawl has been told to stop.
        assert self._crawler.engine
        result: Request | Response = Request(url, meta={"allow_offsite": True})
        while isinstance(result, Request):  # a redirect or a retry
            result = await maybe_deferred_to_future(self._crawler.engine.downloader.fetch(result))
        return result

    def _supply(self, key: str, response: TextResponse) -> None:
        if key in self._missing:
            self.index.supply(self._missing[key], Page(response.text, response.url))
            del self._missing[key]

    def covers(self, url: str) -> bool:
        """Whether *url* looks like that of a page that examples are about."""
        if not self._is_taught:
            return False
        layouts = (layout for each in self._registry.templates.values() for layout in each)
        pattern = pattern_of(url)
        return pattern in self._patterns or any(
            layout.wrapper.taught and pattern in layout.profile.patterns for layout in layouts
        )

    def wants(self, outcome: Outcome) -> bool:
        """With examples, only their templates give items, and unread pages that may be theirs."""
        if self._wants_all:
            return True
        return (
            outcome.layout.wrapper.taught if outcome.layout else self.covers(outcome.values["url"])
        )
