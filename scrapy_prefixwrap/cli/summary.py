"""What ``prefixwrap crawl`` says at its end, and its exit status."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Iterator, Mapping
from typing import Any

from scrapy.http import HtmlResponse, Response

from scrapy_prefixwrap.errors import PrefixwrapError
from scrapy_prefixwrap.fetch.links import LINK_KEY
from scrapy_prefixwrap.follow.sitemaps import SITEMAP
from scrapy_prefixwrap.follow.spider import SiteSpider
from scrapy_prefixwrap.report.coverage import Coverage
from scrapy_prefixwrap.report.tally import Tally
from scrapy_prefixwrap.report.text import table

REASONS_SHOWN = 5
"""Lines under the table, for pages without a template and again for those without an item."""
SHELL_TEXT = 200
"""Characters. A page with scripts and less text than this, links aside, is an empty shell."""
SHELLS_CHECKED = 50
"""The pages, from the start of a crawl, that are checked for that."""

_OWN_TEXT = "//body//text()[not(ancestor::script|ancestor::style|ancestor::noscript|ancestor::a)]"
_FAILURES = ("feedexport/failed_count", "prefixwrap/feeds_failed", "log_count/CRITICAL")
_SHELLS = "the pages are empty shells that JavaScript fills: try --render"


class Summary:
    def __init__(self, options: argparse.Namespace) -> None:
        self._options = options
        self.tally = Tally()
        self._pages = 0
        self._shell_texts: list[str] = []

    def add_response(self, response: Response) -> None:
        is_page = isinstance(response, HtmlResponse) and response.status < 300
        if not is_page or LINK_KEY not in response.meta or response.url.endswith(SITEMAP):
            return
        self._pages += 1
        if self._pages <= SHELLS_CHECKED and response.selector.type == "html":  # type: ignore[attr-defined]
            text = "".join("".join(response.xpath(_OWN_TEXT).getall()).split())
            if len(text) < SHELL_TEXT and response.xpath("//script"):
                self._shell_texts.append(text)

    @property
    def _has_shells(self) -> bool:
        """Whether most pages have scripts and the same few words, if any."""
        alike = max(map(self._shell_texts.count, self._shell_texts), default=0)
        return 2 * alike > min(self._pages, SHELLS_CHECKED) and not self._options.render

    def conclude(self, spider: SiteSpider, stats: Mapping[str, Any]) -> int:
        """Print the closing table and return the exit status, or raise what went wrong."""
        if stats.get("finish_reason") == "prefixwrap_examples":
            return 1  # The log has said which example, and why.
        if not self._pages:
            raise PrefixwrapError(f"no page was fetched: {'; '.join(spider.failures) or 'stopped'}")
        print(*self._lines(spider, stats), sep="\n", file=sys.stderr)
        if any(key.startswith(_FAILURES) for key in stats):
            raise PrefixwrapError("the items could not all be written")
        unread = sum(each.unread for each in self.tally.templates.values())
        if stats.get("item_scraped_count", 0) <= unread:
            raise PrefixwrapError(f"no page gave an item with values: {self._cause(stats)}")
        if self._has_shells:
            print(f"Most of {_SHELLS}", file=sys.stderr)
        return 0

    def _lines(self, spider: SiteSpider, stats: Mapping[str, Any]) -> Iterator[str]:
        yield str(self.tally)
        if self._options.fields:
            yield f"\n{self._field_table()}\n"
        for why, count in self.tally.reasons.most_common(REASONS_SHOWN):
            yield f"{count} without a template: {why}"
        for why, count in spider.failures.most_common(REASONS_SHOWN):
            yield f"{count} without an item: {why}"
        if untaught := stats.get("prefixwrap/pages/untaught"):
            yield f"{untaught} without an item: not of a template that was asked for"
        if blocked := stats.get("playwright/request_count/aborted"):
            yield f"{blocked} requests of the browser were refused: other hosts, or forms to post"
        if left := spider.describe_links_left():
            yield f"\n{left}"

    def _field_table(self) -> str:
        total = Coverage()
        for each in self.tally.templates.values():
            total.seen.update(each.coverage.seen)
            total.filled.update(each.coverage.filled)
        return table([("field", "coverage"), *((name, total.of(name)) for name in total.seen)])

    def _cause(self, stats: Mapping[str, Any]) -> str:
        if self._has_shells:
            return _SHELLS
        if self.tally.reasons:
            return self.tally.reasons.most_common(1)[0][0]
        if self.tally.templates:
            return "none fits its wrapper, as the items' _error says"
        if stats.get("prefixwrap/pages/untaught"):
            return "none is like the pages that were asked for"
        if stats.get("prefixwrap/pages/excluded"):
            return "--include and --exclude leave none"
        return "the log says why"
