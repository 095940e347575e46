"""A value as a person typed it, and the texts of a page that spell it."""

from __future__ import annotations

import html
import re
from bisect import bisect_left, bisect_right
from functools import lru_cache
from itertools import accumulate
from urllib.parse import unquote, urldefrag, urljoin

from scrapy_prefixwrap.text import amounts, numbers_in, typed_key

Span = tuple[int, int]

MAX_BASE = 300
"""Characters that resolving adds to a link."""

_PATH_END = re.compile(r"[/?]|%\w\w|[^!-~]")
_ENTITY = re.compile(r"&#?\w+;")
_ABSOLUTE = re.compile(r"https?://[^/\s\[\]]+", re.I)
# Scripts from Thai on are written without spaces, and have no word ends to respect.
_JOINED = re.compile(r"\d\d|[^\W\d_\u0e00-\ud7ff]{2}")


class Value:
    """A wanted text or number. *base_url* is that of its page, if known."""

    def __init__(self, typed: str | int | float, base_url: str | None = None) -> None:
        self.typed = typed
        self.is_flag = isinstance(typed, bool)
        """It is true or false, which no text of the page spells."""
        self.is_number = not (self.is_flag or isinstance(typed, str))
        self.siblings: list[Value] = []
        """The values of its record's other single fields."""
        self._base_url = base_url
        text = str(typed)
        unescaped = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
        self.keys = tuple(filter(None, dict.fromkeys((typed_key(text), typed_key(unescaped)))))
        """What is left of it without white space, letter case and entities."""
        self.text = unescaped
        self.longest = 4 * len(text) + MAX_BASE
        """No longer text is the value, even with white space or as an absolute link."""
        self._tail = "" if self.is_number else typed_key(_PATH_END.split(unescaped.strip("/ "))[-1])
        self.is_loose = self.is_number or len(self.keys) > 1 or "/" in text or " " not in text
        """Whether a text can be the value without having its first key."""

    @property
    def clues(self) -> tuple[str, ...]:
        """Strings for a quick search: every text that has the value contains one of them."""
        if self.is_number:
            whole, _, fraction = f"{abs(float(self.typed)):f}".rstrip("0").partition(".")
            return (fraction if whole == "0" and fraction else whole[-3:],)
        is_link = self._tail and re.search("[/%]", self.text)
        return (*self.keys, self._tail) if is_link else self.keys

    def may_be_in(self, text: str) -> bool:
        if self.is_number:
            return any(self.marks(number[0]) for number in numbers_in(text))
        return any(each in typed_key(text) for each in self.keys)

    def is_read_as(self, got: object) -> bool:
        """Whether a wrapper's output is this value."""
        return self.equals(got, self.is_loose) if isinstance(got, str) else got == self.typed

    def __repr__(self) -> str:
        return repr(self.typed)

    def equals(self, text: str, link: bool = False) -> bool:
        """Whether all of *text* is this value. A *link* may be relative on either side."""
        if self.is_number:
            return bool(self.marks(text))
        return typed_key(text) in self.keys or (link and self._leads_to(text.strip()))

    def marks(self, text: str) -> list[str]:
        """Return the decimal marks under which *text* is this number."""
        text = text.strip()
        if all(number[0] != text for number in numbers_in(text)):
            return []
        return [mark for mark in amounts.MARKS if amounts.read(text, mark) == self.typed]

    def spans(self, text: str) -> list[Span]:
        """Return where the value stands in *text*, splitting no word and no number."""
        if self.is_number:
            return [m.span() for m in numbers_in(text) if self.marks(m[0])]
        keyed, ends = _keyed(text)
        expected = next((each for each in self.keys if each in keyed), "")
        spans, at = [], -1
        while expected and (at := keyed.find(expected, at + 1)) >= 0:
            start, last = bisect_right(ends, at), bisect_left(ends, at + len(expected))
            is_whole = ends[last] == at + len(expected) and (ends[start - 1] if start else 0) == at
            if is_whole and not _splits(text, start) and not _splits(text, last + 1):
                spans.append((start, last + 1))
        return spans

    def _leads_to(self, link: str) -> bool:
        if self._tail not in typed_key(link):
            return False
        pair = self.text.strip(), link
        try:
            if self._base_url:
                one, other = (unquote(urljoin(self._base_url, each)) for each in pair)
                return one == other
            absolute, relative = sorted(pair, key=lambda each: not _ABSOLUTE.match(each))
            return _could_resolve(unquote(relative), unquote(absolute))
        except ValueError:
            return False


@lru_cache(maxsize=64)
def _keyed(text: str) -> tuple[str, list[int]]:
    """Return the key of a text, and where in it each character ends."""
    keys = list(map(typed_key, text))
    return "".join(keys), list(accumulate(map(len, keys)))


def _could_resolve(relative: str, absolute: str) -> bool:
    """Whether some page has *relative* lead to *absolute*."""
    if relative == absolute or not _ABSOLUTE.match(absolute) or _ABSOLUTE.match(relative):
        return relative == absolute
    if relative.startswith(("/", "?")):
        return urljoin(absolute, relative) == absolute and relative != "?"
    tail = re.sub(r"^(\.\.?/)+", "", relative)
    return bool(urldefrag(tail).url) and absolute.endswith("/" + tail)


def _splits(text: str, at: int) -> bool:
    return at > 0 and _JOINED.fullmatch(text, at - 1, at + 1) is not None
