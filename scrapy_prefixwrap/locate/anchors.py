"""Mark the elements that can be found again where the way down to them has changed."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from lxml.etree import _Element

from scrapy_prefixwrap.page.text import edge_text, label_of
from scrapy_prefixwrap.page.virtual import Token
from scrapy_prefixwrap.schema.columns import Observed
from scrapy_prefixwrap.ufre.grammar import Element, Slot, Symbol, map_slots, records_in, walk
from scrapy_prefixwrap.ufre.marks import ANY_LABEL, is_labelled, marks_of

ONCE = frozenset({"h1", "h2", "h3", "h4", "main", "time", "address", "img"})
"""Tags that say enough without a class, if the page or the record has only one."""


def with_anchors(grammar: Element, observed: Observed) -> Element:
    """*grammar*, with an anchor on each element that is alone of its kind in its page or record."""
    records = records_in(grammar)

    def anchored(node: Element, kinds: Counter[Symbol]) -> Element:
        found = observed.matched[node.id].values()
        if node.id in records:
            kinds = Counter(symbol for token in found for symbol in _kinds_in(token, node))
        elif len(found) > 1:
            alone = (each for each in _symbols_of(node.symbol) if kinds[each] == len(found))
            node = replace(node, anchor=next(alone, None))

        def inner(slot: Slot) -> Slot:
            return anchored(slot, kinds) if isinstance(slot, Element) else slot

        searches = tuple(anchored(each, Counter()) for each in node.searches)
        return replace(node, content=map_slots(node.content, inner), searches=searches)

    return anchored(grammar, Counter())


def _symbols_of(symbol: Symbol) -> Iterator[Symbol]:
    """What it might be known by. A slot that a label tells from others is known by that alone."""
    if symbol.tests:
        labels = (t for t in symbol.tests if t.startswith("label:") and t != ANY_LABEL)
        yield from (Symbol(symbol.tag, (), (label,)) for label in labels)
        return
    yield from (Symbol(symbol.tag, (mark,)) for mark in symbol.marks)
    if symbol.tag in ONCE and not symbol.marks:
        yield Symbol(symbol.tag)


def _kinds_in(token: Token, node: Element) -> Iterator[Symbol]:
    labelled = {
        e.symbol.tag for e in walk(node) if isinstance(e, Element) and is_labelled(e.symbol)
    }
    for element in token.iterdescendants("*") if isinstance(token, _Element) else ():
        yield Symbol(element.tag)
        yield from (Symbol(element.tag, (mark,)) for mark in marks_of(element))
        if element.tag in labelled:
            yield Symbol(element.tag, (), ("label:" + label_of(edge_text(element)),))
