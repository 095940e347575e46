"""Long texts as Markdown, with the paragraphs, lists and links that their page gives them."""

from __future__ import annotations

import re
from html import escape
from itertools import accumulate
from typing import Any

from lxml.etree import _Element, tostring
from lxml.html import fragment_fromstring

from scrapy_prefixwrap.page.document import Page
from scrapy_prefixwrap.page.text import text_of
from scrapy_prefixwrap.page.tokens import HIDDEN

MIN_LENGTH = 100
"""Characters. A shorter value is a title, a name or the like, and stays plain."""

_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")  # lxml cannot write these


def with_markdown(value: Any, page: Page) -> Any:
    """Return an item, or a part of one, with each long text of *page* as Markdown.

    The text is looked up on the page, so it does not matter how it was read. One that is not a
    whole element or a run of them stays as it is.
    """
    if isinstance(value, dict):
        return {key: with_markdown(each, page) for key, each in value.items()}
    if isinstance(value, list):
        return [with_markdown(each, page) for each in value]
    if not isinstance(value, str) or len(value) < MIN_LENGTH:
        return value
    parts = _parts_with(_letters(value), page.root)
    if all(isinstance(part, str) for part in parts):
        return value
    from markdownify import markdownify  # Most runs never need it, and it is slow to import.

    markup = _CONTROL.sub("", "".join(map(_markup, parts)))
    fragment = fragment_fromstring(markup, create_parent="div")
    if page.base_url:
        fragment.make_links_absolute(page.base_url, handle_failures="ignore")
    return markdownify(tostring(fragment, encoding="unicode"), heading_style="ATX").strip()


def _parts_with(letters: str, element: _Element) -> list[str | _Element]:
    """Return the neighbouring texts and elements that have just these letters, or none."""
    parts: list[str | _Element] = [element]
    texts = [_letters(text_of(element))]
    while True:
        holders = (p for p, t in zip(parts, texts, strict=True) if letters in t)
        holder = next((each for each in holders if not isinstance(each, str)), None)
        if holder is None:
            break
        parts = [holder.text or ""]
        for child in holder:
            parts += ["" if child.tag in HIDDEN else child, child.tail or ""]
        texts = [_letters(text_of(part)) for part in parts]
    start, edges = "".join(texts).find(letters), [0, *accumulate(map(len, texts))]
    if start not in edges or start + len(letters) not in edges:
        return []
    return parts[edges.index(start) : edges.index(start + len(letters))]


def _letters(text: str) -> str:
    return "".join(text.split())


def _markup(part: str | _Element) -> str:
    if isinstance(part, str):
        return escape(part)
    return tostring(part, encoding="unicode", method="html", with_tail=False)
