"""One page: its text, its URL and its tree."""

from __future__ import annotations

from functools import cached_property
from urllib.parse import urljoin

from lxml.etree import _Element
from parsel import Selector
from w3lib.encoding import html_to_unicode


class Page:
    """A document, parsed on first use and only once.

    Bytes are decoded by their BOM or declared charset. In a crawl, *root* is the tree that
    ``response.selector`` already has; it is never changed.
    """

    def __init__(
        self, body: str | bytes, url: str | None = None, *, root: _Element | None = None
    ) -> None:
        self.text = body if isinstance(body, str) else html_to_unicode(None, body)[1]
        self.url = url
        self._root = root

    @cached_property
    def root(self) -> _Element:
        return Selector(text=self.text, type="html").root if self._root is None else self._root

    @cached_property
    def base_url(self) -> str | None:
        """What relative links are resolved against, if the page's own URL is known."""
        base = self.root.find("head/base[@href]")
        if self.url is None or base is None:
            return self.url
        return urljoin(self.url, base.get("href", "").strip())
