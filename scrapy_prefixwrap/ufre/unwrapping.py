"""The tokens that an element's content is matched against: its children, less mere wrapping."""

from __future__ import annotations

from lxml.etree import _Element

from scrapy_prefixwrap.page.outline import HEADING, HEADINGS, TITLE, is_heading, outline, ranked
from scrapy_prefixwrap.page.tokens import children
from scrapy_prefixwrap.page.virtual import Token, Tree
from scrapy_prefixwrap.ufre.grammar import Element, Symbol, own_nodes
from scrapy_prefixwrap.ufre.marks import asker, marks_of, question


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
        if not isinstance(token, str) and any(_is(token, symbol) for symbol in node.unwrap):
            pending += children(token)[::-1]
        else:
            tokens.append(token)
    return tokens


def _outlined(node: Element, tokens: list[Token]) -> list[Token]:
    """A document's title, the parts of its frame in the order of their slots, and then the rest."""
    symbols = [slot.symbol for slot in own_nodes(node) if isinstance(slot, Element)]
    frame = [symbol for symbol in symbols if symbol.tag not in HEADINGS]
    rest = list(outline(tokens, lambda token: any(_passes(token, each) for each in frame)))
    front: list[Token] = []
    for symbol in symbols:
        if symbol.tag == TITLE:
            places = [k for k, token in enumerate(rest) if is_heading(token)]
            front += [ranked(rest.pop(k), TITLE) for k in places[:1]]
        elif symbol.tag != HEADING:
            places = [k for k, token in enumerate(rest) if _passes(token, symbol)]
            front += [rest.pop(k) for k in places[:1]]
    return front + [ranked(token, HEADING) if is_heading(token) else token for token in rest]


def _passes(token: Token, symbol: Symbol) -> bool:
    if isinstance(token, str) or not _is(token, symbol):
        return False
    return all(asker(question(test))(token) == test for test in symbol.tests)


def _is(element: Tree, symbol: Symbol) -> bool:
    return symbol.tag == element.tag and set(symbol.marks).issubset(marks_of(element))


def _records(token: Token, symbol: Symbol) -> list[Token]:
    """The outermost elements of one kind in *token*."""
    found: dict[Token, None] = {}
    if isinstance(token, _Element) and symbol.tag.isalnum():
        for element in token.iter(symbol.tag):
            if _is(element, symbol) and found.keys().isdisjoint(element.iterancestors(symbol.tag)):
                found[element] = None
    return list(found)
