"""The text that a page shows, and the labels in it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache

from lxml.etree import _Element

from scrapy_prefixwrap.page.prices import is_struck
from scrapy_prefixwrap.page.scripts import MEMBER
from scrapy_prefixwrap.page.tokens import HIDDEN, children, leading_text
from scrapy_prefixwrap.page.virtual import Token

INLINE = frozenset(
    "a abbr acronym b bdi bdo big cite code data del dfn em font i ins kbd mark nobr q s samp "
    "small span strike strong sub sup time tt u var wbr".split()
)
"""Elements whose edges do not break a word."""
SEPARATORS = " \t\r\n\xa0\u2009\u200b\ufeff,;:|/\\·•-–—()[]<>»«›‹→.、，；：（）｜"
"""A run of these alone parts values, and is never one."""
CONNECTORS = frozenset({"", "and", "&", "or", "und", "et", "y", "e", "en", "и", "和"})
"""Words that part the entries of a list as a comma does."""
COLONS = (":", "：")
CURRENCIES = "$€£¥₹"
CAPTIONS = frozenset("dt th label legend caption h2 h3 h4 h5 h6 b strong".split())
"""Elements whose text may name what follows it."""
MAX_LABEL = 50
"""Characters. Anything longer is a sentence."""

_LABEL_END = re.compile(r":(?!//|\d\d)|：")
_NOISE = re.compile(r"[\W_]+")
_ASCII_NOISE = bytes(code for code in range(128) if not chr(code).isalnum())
_COUNT = re.compile(r"\s*[(\[（][\d.,\s]*s?[)\]）]$")


def squeeze(text: str) -> str:
    return " ".join(text.split())


def letters_of(text: str) -> str:
    """The letters and digits in one case, by which two spellings of a value are compared."""
    # Most of the noise is ASCII, which bytes lose in a fraction of the pattern's time.
    kept = text.encode(errors="replace").translate(None, _ASCII_NOISE).decode()
    return (kept if kept.isascii() else _NOISE.sub("", kept)).casefold() or text


def is_separator(text: str) -> bool:
    return text.strip(SEPARATORS) in CONNECTORS


def text_of(token: Token | list[Token]) -> str:
    if isinstance(token, str):
        return " ".join(token.split())
    if isinstance(token, _Element):
        return " ".join(("".join(_pieces(token)) if len(token) else token.text or "").split())
    return text_of_run(token if isinstance(token, list) else token.children)


def text_of_run(tokens: Sequence[Token]) -> str:
    """The text of neighbouring tokens, with a space wherever the page breaks a word."""
    pieces: list[str] = []
    for token in tokens:
        if isinstance(token, str):
            pieces.append(token)
        elif isinstance(token, _Element):
            pieces += _pieces(token)
            pieces.append(" " if token.tail and token.tail.isspace() else "")
        elif not (token.tag == MEMBER and token.get("rel")):
            pieces += " ", text_of(token), " "
    return squeeze("".join(pieces))


def _pieces(element: _Element) -> list[str]:
    if (tag := element.tag) in HIDDEN:
        return []
    edge = "" if tag in INLINE else " "
    pieces = [" " if tag == "sup" and _would_join_digits(element) else edge, element.text or ""]
    entered = [(iter(element), edge)]  # each with the text that follows its children
    while entered:
        for child in entered[-1][0]:
            # An old price is no part of the new one.
            if (tag := child.tag) in HIDDEN or is_struck(child):
                pieces.append(child.tail or "")
                continue
            edge = "" if tag in INLINE else " "
            pieces += " " if tag == "sup" and _would_join_digits(child) else edge, child.text or ""
            if len(child):
                entered.append((iter(child), edge + (child.tail or "")))
                break
            pieces += edge, child.tail or ""
        else:
            pieces.append(entered.pop()[1])
    return pieces


def _would_join_digits(raised: _Element) -> bool:
    """Raised cents, a power or a footnote's number are no further digits of the number before."""
    parent, previous = raised.getparent(), raised.getprevious()
    if previous is not None:
        before = previous.tail or previous.text
    else:
        before = None if parent is None else parent.text
    return (before or "")[-1:].isdigit() and (raised.text or "")[:1].isdigit()


def edge_text(token: Token, last: bool = False) -> str:
    """The first or last run of text in *token* that is more than a separator."""
    text = leading_text(token) if isinstance(token, _Element) and not last else None
    if text and not is_separator(text):
        return text
    pending = [token]
    while pending:
        part = pending.pop()
        if not isinstance(part, str):
            inside = children(part)
            pending += inside if last else inside[::-1]
        elif not is_separator(part):
            return part
    return ""


def split_label(text: str) -> tuple[str, str, str]:
    """Like ``partition`` at a label's colon, which is not that of a URL or a time."""
    colon = _LABEL_END.search(text)
    return (text[: colon.start()], ":", text[colon.end() :]) if colon else (text, "", "")


def label_of(text: str) -> str:
    """What *text* says if it is a label, in one spelling; empty if it cannot be one.

    >>> label_of("Directors (2): "), label_of("Director"), label_of("12.")
    ('director', 'director', '')
    """
    return _label_of(text.lstrip()[: 4 * MAX_LABEL])


@lru_cache(maxsize=4096)
def _label_of(text: str) -> str:
    label = _COUNT.sub("", split_label(squeeze(text))[0].strip()).strip(SEPARATORS).casefold()
    if len(label) > MAX_LABEL or not any(map(str.isalpha, label)):
        return ""
    return label.removesuffix("s") or label
