"""Run a `Search`: find tokens by what they are, wherever the page has them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import cast

from lxml import etree
from lxml.etree import _Element

from scrapy_prefixwrap.page.labels import labelled_values
from scrapy_prefixwrap.page.tokens import SEARCH
from scrapy_prefixwrap.page.virtual import Token, Tree
from scrapy_prefixwrap.text import label_of
from scrapy_prefixwrap.ufre.alphabet import MAX_REMEMBERED
from scrapy_prefixwrap.ufre.grammar import Element, Repeat, Search, Slot, Symbol
from scrapy_prefixwrap.ufre.marks import attribute_of, learnable_marks, passes


def steps_to(element: Tree) -> list[Symbol]:
    """Return the ways in which a search may ask for an element by one of its marks."""
    return [Symbol(str(element.tag), (mark,)) for mark in learnable_marks(element)]


def search_node(search: Search, slot: Slot, many: bool, ids: Iterator[int]) -> Element:
    """Return a search as a node of a grammar. What it finds is one *slot*, or a list of *many*."""
    content = Repeat(next(ids), (slot,)) if many else slot
    return Element(next(ids), Symbol(SEARCH), (content,), search=search)


class Searcher:
    """Searches one page. It remembers the labels of each element that it has looked through."""

    def __init__(self) -> None:
        self._labels: dict[_Element, dict[str, list[str]]] = {}

    def find(self, search: Search, start: Tree) -> list[Token]:
        found = [start] if isinstance(start, _Element) else []
        for symbol in search.path:
            found = [each for element in found for each in outermost(element, symbol)]
        if not search.label:
            return list(found)
        return [value for element in found for value in self._values(element, search.label)]

    def _values(self, element: _Element, label: str) -> list[str]:
        if element not in self._labels:
            self._labels[element] = labelled_values(element)
        return self._labels[element].get(label_of(label), [])


def outermost(element: _Element, symbol: Symbol) -> Iterator[_Element]:
    """The elements under *element* that are *symbol*, and are in no other such element."""
    found: set[_Element] = set()
    for each in _maybe(element, symbol):
        if passes(each, symbol) and found.isdisjoint(each.iterancestors()):
            found.add(each)
            yield each


def _maybe(element: _Element, symbol: Symbol) -> list[_Element]:
    """The elements that may be *symbol*, found quickly."""
    tag = symbol.tag if re.fullmatch(r"[a-z][a-z\d-]*", symbol.tag) else "*"
    for mark in symbol.marks[:1]:
        if mark[0] in ".#" and mark.isprintable():
            return cast(list[_Element], _having(tag, attribute_of(mark))(element, word=mark[1:]))
    return list(element.iterdescendants(tag))


@lru_cache(maxsize=MAX_REMEMBERED)
def _having(tag: str, attribute: str) -> etree.XPath:
    return etree.XPath(f"descendant::{tag}[contains(@{attribute}, $word)]")
