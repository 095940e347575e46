"""Responses that are not HTML."""

from __future__ import annotations

import re

from scrapy_prefixwrap.page.document import Page, check_size
from scrapy_prefixwrap.page.scripts import MEMBER, data_in, is_json
from scrapy_prefixwrap.page.virtual import Tree

DATA = MEMBER
"""The format of a JSON response, and the tag of its tree's root."""

_HTML = re.compile(r"<(?:html|body|div|p|table|[uod]l|li|a|span|h[1-6]|br|b)[\s/>]", re.I)
_XML = re.compile(r"[\s\ufeff]*<(?:\?xml|rss|feed)\b")


def format_of(text: str) -> str:
    """``html`` or `DATA`, which have a tree, or ``text``, which XML counts as."""
    if is_json(text):
        return DATA
    if _XML.match(text):
        return "html" if re.search(r"<html[\s>]", text, re.I) else "text"
    return "html" if _HTML.search(text) else "text"


def tree_of(page: Page, kind: str, unrepaired: bool = False) -> Tree:
    if kind != DATA:
        return page.parsed if unrepaired else page.root
    check_size(page.text)
    return data_in(page.text, as_html=not unrepaired)
