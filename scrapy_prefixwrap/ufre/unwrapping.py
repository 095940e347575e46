"""The tokens that an element's content is matched against: its children, less mere wrapping."""

from __future__ import annotations

from lxml.etree import _Element, tostring

from scrapy_prefixwrap.page.outline import (
    HEADING,
    TITLE,
    is_brief,
    is_heading,
    outline,
    ranked,
)
from scrapy_prefixwrap.page.tokens import FRAME, children, tag_of
from scrapy_prefixwrap.page.virtual import Token, Tree, Virtual
from scrapy_prefixwrap.ufre.grammar import Element, Symbol
from scrapy_prefixwrap.ufre.marks import marks_of, passes
from scrapy_prefixwrap.ufre.searching import outermost

_FRAME_TAGS = frozenset({"header", "footer", "nav", "aside", "form"})


def tokens_under(node: Element, element: Tree) -> list[Token]:
    tokens = children(element)
    if node.document:
        return _outlined(node, tokens)
    if node.scattered:
        records = [_records(token, node.scattered) for token in tokens]
        if places := [index for index, found in enumerate(records) if found]:
            inner = (record for found in records for record in found)
            tokens = [*tokens[: places[0]], *inner, *tokens[places[-1] + 1 :]]
    if not node.unwrap:
        return tokens
    pending, tokens = tokens[::-1], []
    while pending:
        token = pending.pop()
        if not isinstance(token, str) and any(passes(token, symbol) for symbol in node.unwrap):
            pending += children(token)[::-1]
        else:
            tokens.append(token)
    return tokens


def _outlined(node: Element, tokens: list[Token]) -> list[Token]:
    """A document's title, its frame, and then the rest."""
    marked = [symbol for symbol in node.frame if not is_plain(symbol)]
    rest = list(outline(tokens, lambda token: any(passes(token, each) for each in marked)))
    front: list[Token] = []
    if any(isinstance(slot, Element) and slot.symbol.tag == TITLE for slot in node.content):
        places = [k for k, token in enumerate(rest) if is_heading(token)]
        front += [ranked(rest.pop(k), TITLE) for k in places[:1]]
    if node.frame:
        parts = [rest.pop(k) for k in _framing(rest, node.frame)[::-1]][::-1]
        front.append(Virtual(FRAME, {}, _without_copies(parts).copy))
    return front + [ranked(token, HEADING) if is_heading(token) else token for token in rest]


def _framing(tokens: list[Token], frame: tuple[Symbol, ...]) -> list[int]:
    """Where the frame's parts are.

    Amid the writing, only the first of a kind is one, and only if none stands aside.
    """
    kinds = [next((s for s in frame if not is_plain(s) and passes(t, s)), None) for t in tokens]

    def is_writing(index: int) -> bool:
        return not kinds[index] and (is_heading(tokens[index]) or not is_brief(tokens[index]))

    places = range(len(tokens))
    start = next(filter(is_writing, places), len(tokens))
    end = next(filter(is_writing, reversed(places)), start)
    taken = [k for k in places if kinds[k] and not start < k < end]
    seen = {None, *(kinds[k] for k in taken)}
    amid = {kinds[k]: k for k in reversed(places) if kinds[k] not in seen}
    plain = [k for k in range(start) if not kinds[k] and _as_symbol(tokens[k]) in frame]
    return sorted([*taken, *amid.values(), *plain])


def _without_copies(parts: list[Token]) -> list[Token]:
    """A bar of links that stands both above and below is one part, and no list of two."""
    found: dict[object, Token] = {}
    for part in parts:
        if isinstance(part, _Element) and part.find(".//a") is not None:
            found.setdefault(tostring(part, with_tail=False), part)
        else:
            found[len(found)] = part
    return list(found.values())


def _as_symbol(token: Token) -> Symbol:
    marks = [] if isinstance(token, str) else marks_of(token)
    return Symbol(tag_of(token), tuple(mark for mark in marks if mark[0] != "#"))


def is_plain(symbol: Symbol) -> bool:
    """Whether a writer would use it too. It is a frame's only if it is brief and comes first."""
    return not (symbol.marks or symbol.tests or symbol.tag in _FRAME_TAGS)


def _records(token: Token, symbol: Symbol) -> list[Token]:
    """The outermost elements of one kind in *token*."""
    if not isinstance(token, _Element):
        return []
    return [token] if passes(token, symbol) else list(outermost(token, symbol))
