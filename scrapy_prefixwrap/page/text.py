"""The text that a page shows."""

from __future__ import annotations

from collections.abc import Sequence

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
