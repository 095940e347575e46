"""One page: its text, its URL and its tree."""

from __future__ import annotations

import json
import re
import sys
from functools import cached_property
from typing import TYPE_CHECKING
from urllib.parse import urljoin

from lxml import etree
from lxml.etree import _Element
from w3lib.encoding import html_to_unicode

from scrapy_prefixwrap.errors import PageError
from scrapy_prefixwrap.page.payloads import script_with, unpack
from scrapy_prefixwrap.page.repair import repair
from scrapy_prefixwrap.page.scripts import AS_HTML, decode_all, is_json

if TYPE_CHECKING:
    from scrapy.http import TextResponse

MAX_SIZE = 20_000_000
"""Characters. A long novel on one page has 3 million."""
MAX_ELEMENTS = 300_000
"""Matching takes about a kilobyte of memory for each."""
MAX_NESTING = 2_000
"""At 2,048 open elements the parser stops, and silently drops the rest of the page."""
MAX_ATTRIBUTES = 1_000
"""On one element. Parsing takes time with the square of their number."""

_ATTRIBUTE = re.compile(r"""[^\s=]+(?:\s*=\s*(?:"[^"]*"?|'[^']*'?|\S*))?""")
_CODE = re.compile(r"<(script|style)\b[^<]*(?:<(?!/\1)[^<]*)*(?:</\1)?", re.IGNORECASE)
_INVISIBLE = "\xad\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
"""The soft hyphen and the marks of writing direction."""
_INVISIBLE_ENTITY = re.compile(r"&(?:shy|lrm|rlm|#173|#820[67]|#x(?:[aA][dD]|200[eEfF]));")

# parsel's parser, less the Python class that it looks up for every element. Threads may share it.
_PARSER = etree.HTMLParser(recover=True, encoding="utf-8", huge_tree=True, collect_ids=False)


class Page:
    """A document, parsed on first use and only once.

    Bytes are decoded as a browser would. *root* is parsel's tree of the page, if
    the caller has it; it is never changed. *name* is for messages. *teasers* are the texts that
    cards on other pages show for this page, such as its title and its price.
    """

    def __init__(
        self,
        body: str | bytes,
        url: str | None = None,
        *,
        root: _Element | None = None,
        name: str | None = None,
        teasers: tuple[str, ...] = (),
    ) -> None:
        if not isinstance(body, str | bytes):
            raise TypeError(f"a page is its HTML as str or bytes, not a {type(body).__name__}")
        self.text = body if isinstance(body, str) else decoded(body)
        self.url = url
        self.name = name or url
        self.teasers = teasers
        self._parsed = root

    @cached_property
    def root(self) -> _Element:
        """The tree as a browser has it, or PageError if the page is past a limit."""
        check_size(self.text)
        if is_json(self.text):
            root = _parse("<body></body>")
            root[0].append(script_with(json.dumps(decode_all(self.text)), "response"))
            root.set(AS_HTML, "")
            return root
        root = _parse(_visible(self.text))
        repair(root)
        unpack(root, self.text)
        return root

    @cached_property
    def parsed(self) -> _Element:
        """The tree as parsel has it, which selectors and grammars of format 1 read."""
        check_size(self.text)
        return _parse(self.text) if self._parsed is None else _checked(self._parsed)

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


def decoded(body: bytes, content_type: str | None = None) -> str:
    """The text of a file or a response, by its BOM, its declared charset, or else its bytes."""
    if sys.version_info >= (3, 11):
        return html_to_unicode(content_type, body)[1]
    # The w3lib that detects charsets needs Python 3.11. Scrapy's old rule is UTF-8, or else cp1252.
    is_utf8 = body.decode(errors="ignore").encode() == body
    return html_to_unicode(content_type, body, "utf-8" if is_utf8 else "cp1252")[1]


def response_text(response: TextResponse) -> str:
    """The text that the response would have as a saved file.

    Scrapy's own ``text`` misreads a legacy charset that is not declared. An encoding that the
    response was made with still counts, for a rendered page keeps the ``<meta>`` of its source.
    """
    given = response._encoding and f"charset={response._encoding}"
    header = response.headers.get("Content-Type") or b""
    return decoded(response.body, given or header.decode("latin-1"))


def check_size(text: str) -> None:
    """Refuse a page that is too large, without parsing it."""
    if len(text) > MAX_SIZE:
        raise PageError(f"the page has {len(text):,} characters, past the limit of {MAX_SIZE:,}")
    # A start tag takes three characters or more, so most pages need no counting.
    if len(text) > 3 * MAX_ELEMENTS and text.count("<") - text.count("</") > MAX_ELEMENTS:
        raise PageError(f"the page is past the limit of {MAX_ELEMENTS:,} elements")
    if _has_crowded_tag(text) and _has_crowded_tag(_CODE.sub("", text)):
        raise PageError(f"an element is past the limit of {MAX_ATTRIBUTES:,} attributes")


def _has_crowded_tag(text: str) -> bool:
    """Such a tag is longer than the step of this search, which so looks at very few."""
    at = 0
    while (end := text.find(">", at)) >= 0:
        if end - at >= MAX_ATTRIBUTES:
            start = text.find("<", text.rfind(">", 0, at) + 1, end)
            tag = text[start:end] if start >= 0 else ""
            most = len(tag.split()) + tag.count("=")  # far quicker than the pattern's exact count
            if most > MAX_ATTRIBUTES and len(_ATTRIBUTE.findall(tag)) > MAX_ATTRIBUTES + 1:
                return True
        at = end + MAX_ATTRIBUTES
    return False


def _visible(text: str) -> str:
    for character in _INVISIBLE:  # a search for one character is far quicker than a pattern
        if character in text:
            text = text.replace(character, "")
    return _INVISIBLE_ENTITY.sub("", text)


def _parse(text: str) -> _Element:
    # As bytes, because a string may have lone surrogates, which the parser refuses.
    body = (text.replace("\0", "") if "\0" in text else text).encode(errors="replace")
    root = etree.fromstring(body.strip() or b"<html/>", _PARSER)
    return etree.Element("html") if root is None else _checked(root)


def _checked(root: _Element) -> _Element:
    if _final_depth(root) > MAX_NESTING:
        raise PageError(f"the page nests elements past the limit of {MAX_NESTING:,} levels")
    return root


def _final_depth(root: _Element) -> int:
    """How many elements were open where the parser ended."""
    element, depth = [root, *root.itersiblings("html")][-1], 1
    while len(element):
        element, depth = element[-1], depth + 1
    return depth
