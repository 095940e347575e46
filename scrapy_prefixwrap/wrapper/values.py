"""The string that a matched slot stands for."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache
from urllib.parse import urljoin

from lxml.etree import _Element

from scrapy_prefixwrap.page.ratings import DRAWN, read_drawn
from scrapy_prefixwrap.page.text import text_of
from scrapy_prefixwrap.page.virtual import Token

IMAGES = ("data-src", "data-lazy-src", "data-original", "src")
"""Attributes that hold an image's URL, the likeliest to be the real one first."""
LINKS = frozenset({"href", "poster", *IMAGES})
"""Attributes that hold a URL."""


_WHITESPACE = " \t\n\r\f"  # as HTML defines it
_BARE = str, list  # texts, which have no attributes
_STEP = r"[\w%~+,-][\w%~+,.=-]*"
_ROOTED = re.compile(rf"(?:/{_STEP})+/?(?:\?[\w%~+,.=&-]+)?", re.ASCII)
"""A path from the site's root, with nothing in it to resolve or to tidy."""


def value_of(matched: Token | list[Token], attribute: str = "") -> str:
    return reader_of(attribute)(matched)


@lru_cache(maxsize=1024)
def reader_of(attribute: str) -> Callable[[Token | list[Token]], str]:
    """The function that reads an attribute of what is matched, or else its text."""

    def written(matched: Token | list[Token]) -> str:
        value = "" if isinstance(matched, _BARE) else matched.get(attribute) or ""
        return value.strip(_WHITESPACE) if attribute in LINKS else " ".join(value.split())

    def drawn(matched: Token | list[Token]) -> str:
        return read_drawn(matched, attribute) if isinstance(matched, _Element) else ""

    if attribute.startswith(DRAWN):
        return drawn
    return written if attribute else text_of


def absolute(link: str, base_url: str | None) -> str:
    if base_url is None or link.startswith(("https://", "http://")):
        return link
    try:
        if _ROOTED.fullmatch(link):  # as most links are; urljoin takes ten times as long
            return _origin(base_url) + link
        return urljoin(base_url, link)
    except ValueError:  # not a URL, so it stays as the page has it
        return link


@lru_cache(maxsize=16)
def _origin(base_url: str) -> str:
    return urljoin(base_url, "/x").removesuffix("/x")
