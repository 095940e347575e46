"""Mark the elements that can be found again where the way down to them has changed."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from lxml.etree import _Element

from scrapy_prefixwrap.columns.sample import Sample
from scrapy_prefixwrap.page.text import edge_text
from scrapy_prefixwrap.page.virtual import Token
from scrapy_prefixwrap.text import label_of
from scrapy_prefixwrap.ufre.grammar import (
    Element,
    Node,
    Repeat,
    Slot,
    Symbol,
    map_slots,
    parts,
    records_in,
)
from scrapy_prefixwrap.ufre.marks import ANY_LABEL, is_labelled, learnable_marks

ONCE = frozenset({"h1", "h2", "h3", "h4", "main", "time", "address", "img"})
"""Tags that say enough without a class, if the page or the record has only one."""

_Counts = Counter[tuple[str, str]]
"""How many elements have a tag, and with it a mark, a label's test or anything at all."""


def with_anchors(grammar: Element, sample: Sample) -> Element:
    """Return *grammar* with an anchor on each element that is unique in its page or record."""
    records = records_in(grammar)

    def anchored(node: Element, counts: _Counts) -> Element:
        found = sample.matched[node.id].values()
        if node.id in records:
            counts = _count(found, node) if node.content else Counter()
        elif len(found) > 1:
            options = _options(node.symbol)
            alone = (anchor for sign, anchor in options if counts[anchor.tag, sign] == len(found))
            node = replace(node, anchor=next(alone, None))

        def inner(slot: Slot) -> Slot:
            return anchored(slot, counts) if isinstance(slot, Element) else slot

        searches = tuple(anchored(each, Counter()) for each in node.searches)
        return replace(node, content=map_slots(node.content, inner), searches=searches)

    return anchored(grammar, Counter())


def _options(symbol: Symbol) -> Iterator[tuple[str, Symbol]]:
    """Yield the possible anchors of a symbol. A labelled symbol is known by its label alone."""
    if symbol.tests:
        labels = (test for test in symbol.tests if test.startswith("label:") and test != ANY_LABEL)
        yield from ((label, Symbol(symbol.tag, (), (label,))) for label in labels)
    elif symbol.marks:
        yield from ((mark, Symbol(symbol.tag, (mark,))) for mark in symbol.marks)
    elif symbol.tag in ONCE:
        yield "", Symbol(symbol.tag)


def _symbols_in(node: Node) -> Iterator[Symbol]:
    """Yield the symbols of the elements under *node*, without those in its lists' records."""
    for part in node.content if isinstance(node, Element) else parts(node):
        if isinstance(part, Element):
            yield part.symbol
        if not isinstance(part, Repeat):
            yield from _symbols_in(part)


def _count(records: Iterable[Token], node: Element) -> _Counts:
    symbols = list(_symbols_in(node))
    marked = {symbol.tag for symbol in symbols if symbol.marks and not symbol.tests}
    labelled = {symbol.tag for symbol in symbols if is_labelled(symbol)}
    tags = marked | labelled | (ONCE & {symbol.tag for symbol in symbols})
    signs = []
    marks: dict[tuple[object, ...], list[tuple[str, str]]] = {}  # by start tag: most recur
    for record in records:
        for element in record.iterdescendants("*") if isinstance(record, _Element) else ():
            if (tag := element.tag) not in tags:
                continue
            signs.append((tag, ""))
            if tag in marked:
                if (start := (tag, *element.items())) not in marks:
                    marks[start] = [(tag, mark) for mark in learnable_marks(element)]
                signs += marks[start]
            if tag in labelled:
                signs.append((tag, "label:" + label_of(edge_text(element))))
    return Counter(signs)
