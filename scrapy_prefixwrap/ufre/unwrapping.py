"""The tokens that an element's content is matched against: its children, less mere wrapping."""

from __future__ import annotations

from lxml.etree import _Element

from scrapy_prefixwrap.page.tokens import children
from scrapy_prefixwrap.page.virtual import Token, Tree
from scrapy_prefixwrap.ufre.grammar import Element, Symbol
from scrapy_prefixwrap.ufre.marks import marks_of


def tokens_under(node: Element, element: Tree) -> list[Token]:
    tokens = children(element)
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
