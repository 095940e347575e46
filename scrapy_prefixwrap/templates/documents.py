"""Recognise documents. Each writer builds them differently, so signatures do not group them."""

from __future__ import annotations

from lxml.etree import _Element

from scrapy_prefixwrap.page.outline import HEADINGS, is_contents, leads_away
from scrapy_prefixwrap.ufre.grammar import Free, Repeat, documents_in, own_nodes
from scrapy_prefixwrap.wrapper import Wrapper
from scrapy_prefixwrap.wrapper.fields import nodes_of

MIN_SHARE_IN_PARAGRAPHS = 0.3
"""The share of a page's text that is in paragraphs, at least, if the page is a document."""


def body_of(wrapper: Wrapper) -> frozenset[str]:
    """Return the fields that hold a document's text. Other wrappers have none."""
    documents = documents_in(wrapper.grammar)
    nodes = {n.id for each in documents for n in own_nodes(each) if isinstance(n, Free | Repeat)}
    return frozenset(e.name for e in wrapper.shown() if not nodes.isdisjoint(nodes_of((e,))))


def is_written(root: _Element) -> bool:
    """Whether a page is mostly paragraphs, and they are not the teasers of other pages."""
    body = root.find("body")
    if body is None or has_teasers(body):
        return False
    parts = [*body.iter("p", "pre"), *filter(is_contents, body.iter("div"))]
    code = sum(map(_length, body.iter("script", "style")))
    return sum(map(_length, parts)) >= MIN_SHARE_IN_PARAGRAPHS * (_length(body) - code)


def has_teasers(root: _Element) -> bool:
    headings = list(root.iter(*HEADINGS))
    return 2 * sum(map(leads_away, headings)) > len(headings)


def _length(element: _Element) -> int:
    return len(str(element.xpath("normalize-space()")))
