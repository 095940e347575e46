"""A writer's document as its reader meets it: headings, and what stands between them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from lxml.etree import _Element

from scrapy_prefixwrap.page.text import edge_text, text_of
from scrapy_prefixwrap.page.tokens import children, tag_of
from scrapy_prefixwrap.page.virtual import Token, Virtual

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
WRAPPERS = frozenset("div section article main header hgroup center font span".split())
"""Elements that may stand around a document's parts without being one."""
TITLE, HEADING = "h1", "h2"
"""The tags that a document's title and its other headings go by, whatever their rank."""
SENTENCE = 50
"""Characters. Paragraphs are longer on average, and names, labels and list entries shorter."""

_CONTENTS = re.compile(r"(?<![a-z])(?:toc|toctree|table-?of-?contents)(?![a-z])")


def outline(tokens: list[Token], stays_closed: Callable[[Token], bool]) -> Iterator[Token]:
    """Return *tokens* with each section opened, so that headings of any depth are siblings.

    A box with a heading that paragraphs follow is an aside, and stays closed.
    """
    pending = _openings(tokens)
    while pending:
        token, opens = pending.pop()
        if opens and not isinstance(token, str) and not stays_closed(token):
            pending += _openings(children(token))
        else:
            yield token


def _openings(tokens: list[Token]) -> list[tuple[Token, bool]]:
    """From the last to the first, each with whether it is a section or the mark-up of a heading."""
    found, interrupts = [], False
    for token in reversed(tokens):
        heading = _first_heading(token)
        opens = heading is not None
        if heading is not None and interrupts and heading.tag not in (TITLE, HEADING):
            opens = text_of(heading) == text_of(token)
        interrupts = tag_of(token) == "p" or (interrupts and tag_of(token) not in HEADINGS)
        found.append((token, opens))
    return found


def _first_heading(token: Token) -> _Element | None:
    if not isinstance(token, _Element) or token.tag not in WRAPPERS or is_contents(token):
        return None
    return next(token.iter(*HEADINGS), None)


def is_contents(token: Token) -> bool:
    """Whether an element is marked as a table of contents."""
    if isinstance(token, str):
        return False
    names = f"{token.get('class')} {token.get('id')}".lower()
    return ("toc" in names or "contents" in names) and _CONTENTS.search(names) is not None


def is_heading(token: Token) -> bool:
    return tag_of(token) in HEADINGS and bool(edge_text(token))


def is_brief(token: Token) -> bool:
    """Whether an element is a value or a picture, rather than a sentence or more."""
    return tag_of(token) == "figure" or len(text_of(token)) < SENTENCE


def leads_away(heading: Token) -> bool:
    """Whether a heading is a link to another page, as those of a listing are."""
    if not isinstance(heading, _Element):
        return False
    links = (a for a in heading.iter("a") if a.get("href", "#")[:1] != "#")
    return 2 * sum(len(text_of(link)) for link in links) > len(text_of(heading))


def ranked(heading: Token, tag: str) -> Virtual:
    """A heading under another tag, and without the sign that links to it."""
    inside = [] if isinstance(heading, str) else children(heading)
    return Virtual(tag, {}, [each for each in inside if not _is_permalink(each)].copy)


def _is_permalink(token: Token) -> bool:
    is_anchor = isinstance(token, _Element) and token.get("href", "").startswith("#")
    return is_anchor and not any(map(str.isalnum, text_of(token)))
