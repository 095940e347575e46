"""Tell a clicked value from the equal values elsewhere on its page.

A learner knows values only by their text. So a pick is taught on a copy of its page in which the
clicked value, and no other, is changed a little. A rule that gives the changed value reads the
clicked element:

    <td>3 May</td><td>3 May</td>   with the second cell clicked, is taught as "2 May" on
    <td>3 May</td><td>2 May</td>
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from itertools import chain, count
from typing import Any, cast

from lxml.etree import _Element

from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.page.formats import format_of
from scrapy_prefixwrap.text import typed_key

_LAST_DIGIT_OF_NUMBER = re.compile(r"\d(?!\d)")
_LAST_LETTER = re.compile(r"\w(?=\W*$)|.$")


def elements_of(page: Page) -> list[_Element]:
    """Return the elements of a page. A pick names one by its index here."""
    return list(page.root.iter("*")) if format_of(page.text) == "html" else []


class PageCopy:
    def __init__(self, page: Page) -> None:
        self.page = Page(page.text, page.url, name=page.name)
        self._elements = elements_of(self.page)
        attributes = (value for each in self._elements for value in each.values())
        self._content = typed_key("".join(map(str, chain(self.page.root.itertext(), attributes))))

    def single_out(
        self, value: str, clicked: Sequence[int], offset: int, in_attribute: bool
    ) -> str:
        """Change *value* in the first *clicked* element that has it, and return what it is now.

        *offset* counts the characters, other than spaces, that come before it in that element.
        """
        if self._content.count(typed_key(value)) < 2 and not _LAST_DIGIT_OF_NUMBER.search(value):
            return value
        found = _LAST_DIGIT_OF_NUMBER.search(value) or _LAST_LETTER.search(value)
        at = found.start() if found else 0
        new = self._replacement(value[:at], value[at], value[at + 1 :])
        changed = value[:at] + new + value[at + 1 :]
        for element in (self._elements[n] for n in clicked if n < len(self._elements)):
            names = [
                name for name, text in element.items() if typed_key(str(text)) == typed_key(value)
            ]
            for name in names if in_attribute else ():
                element.set(name, changed)
            if names if in_attribute else _change_text(element, value, offset, at, new):
                self._content += typed_key(changed)
                return changed
        return value

    def _replacement(self, before: str, letter: str, after: str) -> str:
        """Return a character like *letter*, or else several, that make a text new to the page."""
        near = (chr(ord(letter) + step) for step in (-1, 1, -2, 2, -3, 3))
        alike = (
            each for each in near if unicodedata.category(each) == unicodedata.category(letter)
        )
        tried = chain(alike, (letter * times for times in count(2)))
        return next(each for each in tried if typed_key(before + each + after) not in self._content)


def _change_text(element: _Element, value: str, offset: int, at: int, new: str) -> bool:
    """Put *new* for the character *at* an index of *value*, if the element's text has the value."""
    texts = cast(
        list[Any],
        element.xpath(
            ".//text()[not(ancestor::script|ancestor::style|ancestor::svg|ancestor::noscript)]"
        ),
    )
    places = [
        (text, index) for text in texts for index, each in enumerate(text) if not each.isspace()
    ]
    start = "".join(text[index] for text, index in places).find("".join(value.split()), offset)
    if start < 0:
        return False
    text, index = places[start + len("".join(value[:at].split()))]
    setattr(
        text.getparent(), "tail" if text.is_tail else "text", text[:index] + new + text[index + 1 :]
    )
    return True
