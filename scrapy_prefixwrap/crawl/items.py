"""Make the items of a page that has been read, and count them."""

from __future__ import annotations

import logging
from collections.abc import Mapping
from typing import Any

from scrapy.crawler import Crawler
from scrapy.http import Response

from scrapy_prefixwrap.crawl.config import Config
from scrapy_prefixwrap.crawl.examples import CrawlExamples
from scrapy_prefixwrap.crawl.pipeline import PageItem
from scrapy_prefixwrap.crawl.reporter import Reporter
from scrapy_prefixwrap.feeds.split import note_template
from scrapy_prefixwrap.templates.dispatcher import Outcome
from scrapy_prefixwrap.templates.layout import Layout


class ItemMaker:
    def __init__(
        self, crawler: Crawler, config: Config, examples: CrawlExamples, reporter: Reporter
    ) -> None:
        self._crawler = crawler
        self._config = config
        self._examples = examples
        self._reporter = reporter
        self._templates_with_items: set[str] = set()

    def items(
        self, outcome: Outcome, added: Mapping[str, Any], response: Response
    ) -> list[PageItem]:
        """Return the page's items, each with the fields that the spider has *added*."""
        layout, values = outcome.layout, outcome.values
        if not self._examples.wants(outcome):
            self._report_untaught(outcome)
            return []
        is_listed = layout and (self._config.records or layout.wrapper.per_record)
        rows = layout.wrapper.records(values) if layout and is_listed else [values]
        rows = [{**row, **added} for row in rows]
        if layout and "_error" not in values:
            self._reporter.count("pages/read")
            self._reporter.count_by("template", layout.template)
            self._report_doubts(layout)
            classes = self._config.item_class
            if item_class := classes.get(layout.template, classes.get(None)):
                note_template(response, item_class, layout.template)
            for row in rows:
                self._call_spider(row, response)
        else:
            self._reporter.count("pages/unread")
        if outcome.has_unread_content:
            self._reporter.count("pages/with_unread_content")
        if "_warnings" in values:
            self._reporter.count("pages/with_warnings")
        self._reporter.count("items", len(rows))
        # The spider's callback may have removed any key.
        identity = {"url": values["url"], "_template": values["_template"]}
        return [PageItem(identity | row) for row in rows]

    def _call_spider(self, row: dict[str, Any], response: Response) -> None:
        """Let the spider's ``parse_page_item`` change the row, and send the requests it gives."""
        if callback := getattr(self._crawler.spider, "parse_page_item", None):
            assert self._crawler.engine
            try:
                for request in callback(row, response) or ():
                    # Scrapy checks the length only of the requests that a callback yields.
                    if 0 < self._crawler.settings.getint("URLLENGTH_LIMIT") < len(request.url):
                        message = "Ignoring a request whose URL is longer than URLLENGTH_LIMIT"
                        self._reporter.once(logging.WARNING, message)
                    else:
                        self._crawler.engine.crawl(request)
            except Exception:
                message = "Error in parse_page_item on %s"
                self._reporter.log(logging.ERROR, message, response.url, trace=True)

    def _report_doubts(self, layout: Layout) -> None:
        """Say which asked fields a template lacks, when it gives its first item."""
        if layout.template not in self._templates_with_items:
            self._templates_with_items.add(layout.template)
            if layout.wrapper.asked and layout.wrapper.taught:
                self._reporter.doubts(layout.template, layout.wrapper.notes)

    def _report_untaught(self, outcome: Outcome) -> None:
        self._reporter.count("pages/untaught")
        if outcome.layout:
            # At a taught template's URLs, it may be a redesign that was not recognised.
            is_expected = not self._examples.covers(outcome.values["url"])
            lack = "is not what was asked for" if self._config.fields else "has no examples"
            message = f"Template {outcome.layout.template!r} {lack}, and gives no items"
            self._reporter.once(logging.INFO if is_expected else logging.WARNING, message)
