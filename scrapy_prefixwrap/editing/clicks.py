"""Tell a clicked value from the equal values elsewhere on its page.

A learner knows values only by their text. So a pick is taught on a copy of its page in which the
clicked value, and no other, is changed a little. A rule that gives the changed value reads the
clicked element:

    <td>3 May</td><td>3 May</td>   with the second cell clicked, is taught as "2 May" on
    <td>3 May</td><td>2 May</td>
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import chain, count
from typing import Any, cast
from unicodedata import category

from lxml.etree import _Element

from scrapy_prefixwrap.columns.values import Value
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.page.formats import format_of
from scrapy_prefixwrap.text import squeeze, typed_key, without_tokens
from scrapy_prefixwrap.wrapper.values import IMAGES

_TEXTS = ".//text()[not(ancestor::script|ancestor::style|ancestor::svg|ancestor::noscript)]"
_TO_CHANGE = re.compile(r"\d(?!\d)|\w(?=\W*$)|\S$")
"""The last digit of the first number, or else the last letter. The value keeps its form."""

_Text = tuple[_Element, str]
"""An element, and ``text``, ``tail``, or ``@`` with an attribute's name."""
Span = list[tuple[_Text, int]]
"""The characters of a value, each as a text of the page and an index in it."""


def elements_of(page: Page) -> list[_Element]:
    """Return the elements of a page. A pick names one by its index here."""
    return list(page.root.iter("*")) if format_of(page.text) == "html" else []


class PageCopy:
    def __init__(self, page: Page) -> None:
        self.page = Page(page.text, page.url, name=page.name)
        self._elements = elements_of(self.page)
        self._originals: dict[_Text, str] = {}
        self._characters: dict[_Text, list[str]] = {}
        attributes = (value for each in self._elements for value in each.values())
        self._content = typed_key("".join(map(str, chain(self.page.root.itertext(), attributes))))

    def find(self, value: str, clicked: Sequence[int], attribute: str, offset: int) -> list[Span]:
        """Return where each *clicked* element has *value*, past *offset* characters of its text."""
        found = []
        for element in (self._elements[n] for n in clicked if n < len(self._elements)):
            present = _texts_of(element, attribute).items()
            texts = {text: self._originals.setdefault(text, content) for text, content in present}
            self._characters = {text: list(texts[text]) for text in texts} | self._characters
            places = [(text, n) for text in texts for n in range(len(texts[text]) + 1)]
            whole = " ".join(texts.values())
            # A report shows links without their tokens.
            is_link = attribute and without_tokens(whole).strip() == value
            for start, end in [(0, len(whole))] if is_link else Value(value).spans(whole):
                if len("".join(whole[:start].split())) >= offset:
                    span = [(text, n) for text, n in places[start:end] if n < len(texts[text])]
                    found.append((len(whole.strip()) - len(span), span))
        return [span for _, span in sorted(found, key=lambda each: each[0])]

    def read(self, span: Span) -> str:
        return squeeze("".join(self._characters[text][index] for text, index in span))

    def single_out(self, span: Span) -> None:
        """Change one character, unless the value has no number and no equal on the page."""
        letters = [self._characters[text][index] for text, index in span]
        found = _TO_CHANGE.search("".join(each[0] for each in letters))
        if not found or (
            self._content.count(typed_key(self.read(span))) < 2 and not found[0].isdigit()
        ):
            return
        (element, name), index = span[found.start()]
        characters, old = self._characters[element, name], found[0]
        near = (chr(ord(old) + step) for step in (-1, 1, -2, 2, -3, 3))
        alike = (each for each in near if category(each) == category(old))
        for characters[index] in chain(alike, (old * times for times in count(2))):
            if typed_key(self.read(span)) not in self._content:
                break
        self._content += typed_key(self.read(span))
        if name.startswith("@"):
            element.set(name[1:], "".join(characters))
        else:
            setattr(element, name, "".join(characters))


def _texts_of(element: _Element, attribute: str) -> dict[_Text, str]:
    if attribute:
        names = filter(element.get, IMAGES if attribute == "src" else [attribute])
        return {(element, f"@{name}"): element.get(name, "") for name in list(names)[:1]}
    texts = cast(list[Any], element.xpath(_TEXTS))
    return {(each.getparent(), "tail" if each.is_tail else "text"): str(each) for each in texts}
