"""The text that a page shows."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from lxml.etree import _Element

from scrapy_prefixwrap.page.prices import is_struck
from scrapy_prefixwrap.page.scripts import MEMBER
from scrapy_prefixwrap.page.tokens import HIDDEN, children, leading_text
from scrapy_prefixwrap.page.virtual import Token
from scrapy_prefixwrap.text import is_separator, squeeze

INLINE = frozenset(
    "a abbr acronym b bdi bdo big cite code data del dfn em font i ins kbd mark nobr q s samp "
    "small span strike strong sub sup time tt u var wbr".split()
)
"""Elements whose edges do not break a word."""
LABEL_TAGS = frozenset("dt th label legend caption summary".split())
"""Elements whose text names what follows it."""
CAPTIONS = (LABEL_TAGS - {"summary"}).union("h2 h3 h4 h5 h6 b strong".split())
"""Elements whose text may do so."""

_LINE_BREAK = "\0"
_IN_NO_LINE = HIDDEN | {"head"}


def text_of(token: Token | list[Token]) -> str:
    if isinstance(token, _Element):
        return " ".join(("".join(_pieces(token)) if len(token) else token.text or "").split())
    if isinstance(token, str):
        return " ".join(token.split())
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


def lines_of(element: _Element) -> list[str]:
    """The lines that a browser shows. A term or a row's header ends in a colon, as labels do."""
    lines = squeeze("".join(_pieces(element, in_lines=True))).split(_LINE_BREAK)
    return list(filter(None, map(str.strip, lines)))


def _pieces(root: _Element, in_lines: bool = False) -> list[str]:
    """The texts under *root*, with a space or a line break at each edge of a block.

    An old price is no part of the new one, so struck-out text is left out. Lines keep it, since
    its label may be searched for.
    """
    gap, hidden = (_LINE_BREAK, _IN_NO_LINE) if in_lines else (" ", HIDDEN)
    pieces: list[str] = []
    pending: list[Any] = [root]  # elements, and the texts that follow those that are open
    while pending:
        if type(element := pending.pop()) is str:
            pieces.append(element)
            continue
        tail = "" if element is root else element.tail or ""
        is_former = element is not root and not in_lines and is_struck(element)
        if is_former or (tag := element.tag) in hidden:
            pieces.append(tail)
            continue
        start = end = "" if tag in INLINE else gap
        if in_lines:
            end = ":" + gap if tag in ("dt", "th") else end
        elif tag == "sup" and _would_join_digits(element):
            start = gap
        if len(element):
            pieces += start, element.text or ""
            pending.append(end + tail)
            pending += element[::-1]
        else:
            pieces += start, element.text or "", end, tail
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
