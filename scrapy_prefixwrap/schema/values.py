"""The string that a matched slot stands for."""

from __future__ import annotations

from urllib.parse import urljoin

from w3lib.html import strip_html5_whitespace

from scrapy_prefixwrap.page.text import squeeze, text_of, text_of_run
from scrapy_prefixwrap.page.virtual import Token

IMAGES = ("data-src", "data-lazy-src", "data-original", "src")
"""Attributes that hold an image's URL, the likeliest to be the real one first."""
LINKS = frozenset({"href", "poster", *IMAGES})
"""Attributes that hold a URL."""


def value_of(matched: Token | list[Token], attribute: str = "") -> str:
    if isinstance(matched, list):
        return text_of_run(matched)
    if not attribute:
        return text_of(matched)
    value = "" if isinstance(matched, str) else matched.get(attribute) or ""
    return strip_html5_whitespace(value) if attribute in LINKS else squeeze(value)


def absolute(link: str, base_url: str | None) -> str:
    if base_url is None or link.startswith(("https://", "http://")):
        return link
    try:
        return urljoin(base_url, link)
    except ValueError:  # not a URL, so it stays as the page has it
        return link
