"""Long texts as Markdown, with the paragraphs, lists and links that their page gives them."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from functools import cached_property
from html import escape
from itertools import chain
from typing import Any

from lxml.etree import _Element

from scrapy_prefixwrap.page.document import Page
from scrapy_prefixwrap.page.prices import is_struck
from scrapy_prefixwrap.page.tokens import HIDDEN, markup_of

MIN_LENGTH = 100
"""Characters. A shorter value is a title, a name or the like, and stays plain."""
KEY_LENGTH = 40
"""Letters by which the places where a text may start or end are looked up."""

_GIVES_FORM = frozenset("ol ul dl table thead tbody pre".split())
"""Elements without which their children would be written in another form."""


def with_markdown(item: Any, page: Page) -> Any:
    """Return an item, or a part of one, with each long text of *page* as Markdown.

    The text is looked up on the page, so it does not matter how it was read. One that is not a
    whole element or a run of them stays as it is.
    """
    runs = _Runs(page)

    def converted(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: converted(each) for key, each in value.items()}
        if isinstance(value, list):
            return list(map(converted, value))
        if not isinstance(value, str) or len(value) < MIN_LENGTH:
            return value
        markup = runs.markup_of(value)
        if markup is None:
            return value
        # Most runs never need it, and it is slow to import.
        from scrapy_prefixwrap.page.markdown_writer import markdown_of

        return markdown_of(markup, page.base_url) or value

    return converted(item)


class _Runs:
    """Finds the neighbouring texts and elements that show a text, from one walk of the page.

    An *offset* counts the page's letters, which are its characters without white space. The
    *parts* of an element are its children and the texts around them.
    """

    def __init__(self, page: Page) -> None:
        self._page = page
        self._parts: dict[_Element, list[str | _Element]] = {}
        self._edges: dict[int, dict[_Element, int]] = defaultdict(dict)
        """At each offset, the elements that have an edge there, with the next part's number."""
        self._last_edges: dict[_Element, int] = {}
        self._latest = 0

    def markup_of(self, text: str) -> str | None:
        """Return the HTML of the innermost run that has just this text, if there is one."""
        letters = "".join(text.split())
        if letters[-KEY_LENGTH:] not in self._endings:
            return None
        starts = self._starts.get(letters[:KEY_LENGTH], [])
        # Values come in the order of the page, so the next start is nearly always the right one.
        first = bisect_left(starts, self._latest)
        for start in (starts[k] for k in chain(range(first, len(starts)), range(first))):
            if self._letters.startswith(letters, start):
                before, after = self._edges[start], self._edges.get(start + len(letters), {})
                if holders := [element for element in before if element in after]:
                    self._latest = start + 1
                    return self._markup(holders[-1], before[holders[-1]], after[holders[-1]])
        return None

    def _markup(self, holder: _Element, start: int, end: int) -> str:
        parts = self._parts[holder]
        if start == 0 and end == self._last_edges[holder]:
            end = len(parts)  # Pictures may follow the last word.
        markup = "".join(map(markup_of, parts[start:end]))
        if holder.tag in _GIVES_FORM:
            first_number = escape(holder.get("start", ""))
            return f'<{holder.tag} start="{first_number}">{markup}</{holder.tag}>'
        return markup

    @cached_property
    def _starts(self) -> dict[str, list[int]]:
        letters, starts = self._letters, defaultdict(list)
        for offset in self._edges:
            starts[letters[offset : offset + KEY_LENGTH]].append(offset)
        return starts

    @cached_property
    def _endings(self) -> set[str]:
        letters = self._letters
        return {letters[max(offset - KEY_LENGTH, 0) : offset] for offset in self._edges}

    @cached_property
    def _letters(self) -> str:
        pieces: list[str] = []
        offset, stack = 0, [(self._page.root, 0)]
        while stack:
            element, number = stack.pop()
            if number == 0:
                self._parts[element] = [element.text or ""]
                for child in element:
                    self._parts[element] += child, child.tail or ""
            self._edges[offset].setdefault(element, number)
            if number == len(parts := self._parts[element]):
                self._last_edges[element] = self._edges[offset][element]
                continue
            stack.append((element, number + 1))
            if isinstance(part := parts[number], str):
                pieces.append("".join(part.split()))
                offset += len(pieces[-1])
            elif part.tag not in HIDDEN and not is_struck(part):
                stack.append((part, 0))
        return "".join(pieces)
