"""What a number on a page counts, by the word or the icon that it comes with."""

from __future__ import annotations

import re
from functools import lru_cache

from lxml.etree import _Element

from scrapy_prefixwrap.page.text import text_of
from scrapy_prefixwrap.page.virtual import Token
from scrapy_prefixwrap.text import CURRENCIES, MAX_LABEL

STEM = 4
"""Letters of a unit that its singular and its plural share: "reply" and "replies"."""
MAX_WORDS = 4
"""Words around a number. With more it stands in a sentence."""
CAPTION_ATTRIBUTES = ("title", "aria-label", "alt")
ICONS = {"use": ("href", "xlink:href"), "img": ("src",), "svg": ("data-icon", "class")}
"""The attributes that say which picture an element shows."""
BETWEEN = r"[|;·•｜、，]|,(?!\d)| [-–—/] "
"""What parts the phrases of a line."""

_DIGIT = re.compile(r"\d")
_NUMBER = re.compile(r"\d(?:[\d., ]*\d)?")
_WORD = re.compile(rf"[^\W\d_]+|[{CURRENCIES}%°\u2600-\u27bf\U0001f300-\U0001faff]")


def unit_of(token: Token) -> str:
    """The stem of the word that a number comes with or else, as ``@src=bed.svg``, its icon.

    >>> [unit_of(text) for text in ("1 bed", "2 Beds", "Beds: 3", "1.2K views", "$5", "7", "bed")]
    ['bed', 'bed', 'bed', 'view', '$', '', '']
    """
    text = text_of(token)
    if len(text) > MAX_LABEL:
        return ""
    is_number = _DIGIT.search(text) is not None
    unit = _stem(text) if is_number else ""
    if unit or not isinstance(token, _Element):
        return unit
    if not text and token.tag not in ICONS and (style := token.get("class")):
        return _picture(token) or f"@class={style}"
    return (_caption(token) if is_number else "") or _picture(token)


def word_of(text: str) -> str:
    """The word that leads a number or, if none does, the last one."""
    words: list[str] = _WORD.findall(text)
    if not 0 < len(words) <= MAX_WORDS:
        return ""
    return words[-1 if _DIGIT.search(text, 0, text.index(words[0])) else 0].lower()


def by_unit(text: str) -> dict[str, str]:
    """The numbers that a line of text strings together. A unit that comes twice tells nothing.

    >>> by_unit("3 beds · 1,200 sq ft, garden")
    {'bed': '3 beds', 'ft': '1,200 sq ft'}
    """
    phrases = [each.strip() for each in re.split(BETWEEN, text)]
    units = [unit_of(each) if len(_NUMBER.findall(each)) == 1 else "" for each in phrases]
    return {u: phrase for u, phrase in zip(units, phrases, strict=True) if u and units.count(u) < 2}


@lru_cache(maxsize=4096)
def _stem(text: str) -> str:
    """Wrapper files store this spelling of a unit, so it cannot follow `text.stem`."""
    word = word_of(text)
    return (word.removesuffix("s") or word)[:STEM]


def _caption(token: _Element) -> str:
    """A caption may repeat the number, so it counts by its stem."""
    for element in token.iter("*"):
        for name in CAPTION_ATTRIBUTES:
            if stem := _stem(element.get(name, "")[:MAX_LABEL]):
                return f"@{name}={stem}"
    return ""


def _picture(token: _Element) -> str:
    for tag, names in ICONS.items():
        for element in token.iter(tag):
            for name in names:
                if value := element.get(name):
                    return f"@{name}={value.partition('?')[0][-MAX_LABEL:]}"
    return ""
