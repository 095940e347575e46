"""Make the items of a page that has been read, and count them."""

from __future__ import annotations

import json
import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import Any

from scrapy.crawler import Crawler
from scrapy.http import Response

from scrapy_prefixwrap.crawl.config import Config
from scrapy_prefixwrap.crawl.pipeline import PageItem
from scrapy_prefixwrap.crawl.reporter import Reporter
from scrapy_prefixwrap.feeds.split import note_template
from scrapy_prefixwrap.templates.dispatcher import Outcome
from scrapy_prefixwrap.wrapper import Wrapper

MIN_IDENTIFYING = 20
"""Characters of a record's values, from which no other record has the same by chance."""


class SeenRecords:
    """Gives each record once, however many sort orders and filters show it, by its values.

    Short values identify nothing once one page has shown two records with the same, as when only a
    price is asked for. Such records are then left out only if their whole page has come before.
    """

    def __init__(self) -> None:
        self._seen: set[bytes] = set()
        self._values_identify = True

    def new_among(self, records: Sequence[Mapping[str, Any]]) -> list[Mapping[str, Any]]:
        digests = list(map(digest_of, records))
        page = digest_of([each.hex() for each in sorted(digests)])
        self._values_identify &= len(set(digests)) == len(digests)
        if page in self._seen:
            return []
        pairs = zip(records, digests, strict=True)
        new = [each for each, x in pairs if not (x in self._seen and self._is_identified(each))]
        self._seen.update([page, *digests])
        return new

    def _is_identified(self, record: Mapping[str, Any]) -> bool:
        length = sum(len(str(value)) for value in record.values() if value)
        return self._values_identify or length >= MIN_IDENTIFYING


def digest_of(value: object) -> bytes:
    return blake2b(json.dumps(value, default=str).encode(), digest_size=12).digest()


@dataclass
class ItemMaker:
    _crawler: Crawler
    _config: Config
    _reporter: Reporter
    is_table: bool = False
    """In a table, a record comes once with ``PREFIXWRAP_RECORDS`` too."""
    _records: dict[str, SeenRecords] = field(default_factory=lambda: defaultdict(SeenRecords))

    def items(
        self, outcome: Outcome, added: Mapping[str, Any], response: Response
    ) -> list[PageItem]:
        """Return the page's items, each with the fields that the spider has *added*."""
        layout, values = outcome.layout, outcome.values
        rows = self._rows(layout.wrapper, values) if layout else [values]
        rows = [{**row, **added} for row in rows]
        if layout and "_error" not in values:
            self._reporter.count("pages/read")
            self._reporter.count_by("template", layout.template)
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

    def _rows(self, wrapper: Wrapper, values: dict[str, Any]) -> list[dict[str, Any]]:
        if not (wrapper.listing and (wrapper.per_record or self._config.records)):
            return [values]
        records = values[wrapper.listing.name] or []
        if "_error" in values or not (wrapper.per_record or (self.is_table and records)):
            return wrapper.records(values)
        new = self._records[wrapper.template].new_among(records)
        if not new:
            self._reporter.skip("a listing with no record that is new", "pages/repeated")
        return wrapper.records({**values, wrapper.listing.name: new}) if new else []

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
