"""A file for each template, also for templates that are learned during the crawl."""

from __future__ import annotations

import re
from hashlib import sha256
from typing import Any
from weakref import WeakKeyDictionary

from itemadapter import ItemAdapter
from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.extensions.feedexport import FeedExporter, ItemFilter
from scrapy.http import Response

PLACEHOLDER = "%(template)s"
NO_TEMPLATE = "_other"
"""Stands for the template of an item that has none."""
MAX_NAME = 100
"""Characters of a template's name in a file's. File systems allow 255 bytes in all."""

_NOTED: WeakKeyDictionary[Response, tuple[type, str]] = WeakKeyDictionary()


def note_template(response: Response, item_class: type, template: str) -> None:
    """Record the template of the response's items, in case their class has no ``_template``."""
    _NOTED[response] = item_class, template


class SplitFeeds(FeedExporter):
    """Scrapy's feed extension, where a URI with ``%(template)s`` is one feed for each template."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        patterns = [uri for uri in self.feeds if PLACEHOLDER in uri]
        self._patterns = {uri: self.feeds.pop(uri) for uri in patterns}
        self._opened: set[str | None] = set()
        self.current: str | None = None
        """The template of the item that is being exported."""

    def item_scraped(self, item: Any, spider: Spider, response: object = None) -> None:
        self.current = template = _template_of(item, response)
        if template not in self._opened:
            self._opened.add(template)
            self._open_feeds(template, spider)
        super().item_scraped(item, spider)

    def _open_feeds(self, template: str | None, spider: Spider) -> None:
        added = {}
        for pattern, options in self._patterns.items():
            uri = pattern.replace(PLACEHOLDER, _file_name(template))
            added[uri] = {**options, "store_empty": False}
            self.filters[uri] = _TemplateFilter(self, template, self.filters[pattern])
        # Scrapy opens whatever is in `feeds`.
        earlier, self.feeds = self.feeds, added
        try:
            self.open_spider(spider)
        finally:
            self.feeds = earlier | added


class _TemplateFilter(ItemFilter):
    def __init__(self, feeds: SplitFeeds, template: str | None, own: ItemFilter) -> None:
        super().__init__(None)
        self._feeds, self._template, self._own = feeds, template, own

    def accepts(self, item: Any) -> bool:
        return self._feeds.current == self._template and self._own.accepts(item)


def _template_of(item: Any, response: object) -> str | None:
    template = (item if isinstance(item, dict) else ItemAdapter(item)).get("_template")
    if template is None and isinstance(response, Response) and response in _NOTED:
        item_class, noted = _NOTED[response]
        return noted if type(item) is item_class else None
    return None if template is None else str(template)


def _file_name(template: str | None) -> str:
    """Return a name that leads to no other folder, and that no two templates share."""
    if template is None:
        return NO_TEMPLATE
    plain = re.sub(r"[^a-z0-9._-]+", "-", template.lower()).strip("._-")[:MAX_NAME]
    if plain and plain == template:
        return plain
    return f"{plain}_{sha256(template.encode(errors='replace')).hexdigest()[:8]}"
