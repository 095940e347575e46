"""Run a `Search`: find tokens by what they are, wherever the page has them."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from lxml import etree
from lxml.etree import _Element

from scrapy_prefixwrap.page.lines import labelled_values
from scrapy_prefixwrap.page.text import label_of
from scrapy_prefixwrap.page.virtual import Token, Tree
from scrapy_prefixwrap.ufre.alphabet import MAX_REMEMBERED
from scrapy_prefixwrap.ufre.grammar import Search, Symbol
from scrapy_prefixwrap.ufre.marks import attribute_of, passes


class Searcher:
    """Searches one page. It remembers the labels of each element that it has looked through."""

    def __init__(self) -> None:
        self._labels: dict[_Element, dict[str, list[str]]] = {}

    def find(self, search: Search, start: Tree) -> list[Token]:
        found = [start] if isinstance(start, _Element) else []
        for symbol in search.path:
            found = [each for element in found for each in _outermost(element, symbol)]
        if not search.label:
            return list(found)
        return [value for element in found for value in self._values(element, search.label)]

    def _values(self, element: _Element, label: str) -> list[str]:
        if element not in self._labels:
            self._labels[element] = labelled_values(element)
        return self._labels[element].get(label_of(label), [])


def _outermost(element: _Element, symbol: Symbol) -> Iterator[_Element]:
    found: set[_Element] = set()
    query, words = _query(symbol)
    for each in query(element, tag=symbol.tag, **words):  # type: ignore[union-attr]
        assert isinstance(each, _Element)
        if passes(each, symbol) and found.isdisjoint(each.iterancestors(symbol.tag)):
            found.add(each)
            yield each


@lru_cache(maxsize=MAX_REMEMBERED)
def _query(symbol: Symbol) -> tuple[etree.XPath, dict[str, str]]:
    """An XPath that quickly finds the elements that may be *symbol*, and its variables."""
    step = symbol.tag if symbol.tag.isalnum() and symbol.tag[0].isalpha() else "*[name() = $tag]"
    for mark in symbol.marks[:1]:
        if mark[0] in ".#":
            path = f"descendant::{step}[contains(@{attribute_of(mark)}, $word)]"
            return etree.XPath(path), {"word": mark[1:]}
    return etree.XPath(f"descendant::{step}"), {}
