"""One page: its text, its URL and its tree."""

from __future__ import annotations

from functools import cached_property
from urllib.parse import urljoin

from lxml import etree
from lxml.etree import _Element
from w3lib.encoding import html_to_unicode

from scrapy_prefixwrap.errors import PageError

MAX_SIZE = 20_000_000
"""Characters. A long novel on one page has 3 million."""
MAX_ELEMENTS = 300_000
"""Matching takes about a kilobyte of memory for each."""
MAX_NESTING = 2_000
"""At 2,048 open elements the parser stops, and silently drops the rest of the page."""

# parsel's parser, less the Python class that it looks up for every element. Threads may share it.
_PARSER = etree.HTMLParser(recover=True, encoding="utf-8", huge_tree=True)


class Page:
    """A document, parsed on first use and only once.

    Bytes are decoded by their BOM or declared charset. In a crawl, *root* is the tree that
    ``response.selector`` already has; it is never changed. *name* is for messages.
    """

    def __init__(
        self,
        body: str | bytes,
        url: str | None = None,
        *,
        root: _Element | None = None,
        name: str | None = None,
    ) -> None:
        if not isinstance(body, str | bytes):
            raise TypeError(f"a page is its HTML as str or bytes, not a {type(body).__name__}")
        self.text = body if isinstance(body, str) else html_to_unicode(None, body)[1]
        self.url = url
        self.name = name or url
        self._root = root

    @cached_property
    def root(self) -> _Element:
        """The whole tree, or PageError if the page is past a limit."""
        check_size(self.text)
        if self._root is None:
            # As bytes, because a string may have lone surrogates, which the parser refuses.
            body = self.text.replace("\0", "").encode(errors="replace")
            root = etree.fromstring(body.strip() or b"<html/>", _PARSER)
            self._root = etree.Element("html") if root is None else root
        if _final_depth(self._root) > MAX_NESTING:
            raise PageError(f"the page nests elements past the limit of {MAX_NESTING:,} levels")
        return self._root

    @cached_property
    def base_url(self) -> str | None:
        """What relative links are resolved against, if the page's own URL is known."""
        if self.url is None:
            return None
        heads = self.root.iterchildren("head")
        hrefs = (base.get("href") for head in heads for base in head.iterchildren("base"))
        if (href := next((each for each in hrefs if each is not None), None)) is None:
            return self.url
        try:
            return urljoin(self.url, href.strip())
        except ValueError:  # A browser too ignores a base that is no URL.
            return self.url


def check_size(text: str) -> None:
    """Refuse a page that is too large, without parsing it."""
    if len(text) > MAX_SIZE:
        raise PageError(f"the page has {len(text):,} characters, past the limit of {MAX_SIZE:,}")
    # A start tag takes three characters or more, so most pages need no counting.
    if len(text) > 3 * MAX_ELEMENTS and text.count("<") - text.count("</") > MAX_ELEMENTS:
        raise PageError(f"the page is past the limit of {MAX_ELEMENTS:,} elements")


def _final_depth(root: _Element) -> int:
    """How many elements were open where the parser ended."""
    element, depth = [root, *root.itersiblings("html")][-1], 1
    while len(element):
        element, depth = element[-1], depth + 1
    return depth
