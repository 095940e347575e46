"""Elements that a page may leave out without meaning anything by it.

A browser puts a ``tbody`` around bare rows, and JSON often has one thing for a list of one.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from scrapy_prefixwrap.page.scripts import ENTRY, MEMBER
from scrapy_prefixwrap.page.tokens import children, tag_of
from scrapy_prefixwrap.page.virtual import Token, Tree, Virtual
from scrapy_prefixwrap.ufre.grammar import Element, own_nodes

IMPLIED = {"table": "tbody", MEMBER: ENTRY}
"""By the tag of the element that they stand in."""

_Tokens = Callable[[Tree], list[Token]]


def as_learned(node: Element, tokens: _Tokens) -> _Tokens:
    """Return *tokens* with the implied element if and only if *node* has a slot for one."""
    if (implied := IMPLIED.get(node.symbol.tag)) is None:
        return tokens
    tags = {each.symbol.tag for each in own_nodes(node) if isinstance(each, Element)}
    if implied in tags:
        return tokens if "tr" in tags else lambda element: with_implied(tokens(element), implied)
    return partial(_without_bodies, tokens) if "tr" in tags else tokens


def with_implied(tokens: list[Token], implied: str) -> list[Token]:
    """Return *tokens* with one element of the *implied* tag around those that belong in one."""
    bare = [each for each in tokens if implied == ENTRY or tag_of(each) == "tr"]
    if not bare or any(tag_of(each) == implied for each in tokens):
        return tokens
    around = Virtual(implied, {}, bare.copy)
    inside = set(map(id, bare))
    return [around if e is bare[0] else e for e in tokens if e is bare[0] or id(e) not in inside]


def _without_bodies(tokens: _Tokens, table: Tree) -> list[Token]:
    return [
        row
        for part in tokens(table)
        for row in ([part] if isinstance(part, str) or part.tag != "tbody" else children(part))
    ]
