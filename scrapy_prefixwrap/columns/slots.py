"""The slots of a grammar as a tree, with the questions that learning asks about them."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from scrapy_prefixwrap.columns.column import Sources, Trail
from scrapy_prefixwrap.text import terms
from scrapy_prefixwrap.ufre.grammar import Element, Free, Node, Repeat, Slot, Symbol, parts
from scrapy_prefixwrap.wrapper.fields import Source
from scrapy_prefixwrap.wrapper.nesting import Nesting

MAX_TWIN_HEIGHT = 3
"""Levels above a slot at which its twins are still looked for."""
_NO_SYMBOL = Symbol("")


class SlotTree:
    """The slots that a field could be read from, each with its parent and its children, by id."""

    def __init__(self, grammar: Element) -> None:
        self.grammar = grammar
        self.trails: dict[int, Trail] = {}
        """For each slot and list, the elements from the root down to it."""
        self.slots: dict[int, Slot] = {}
        self.lists: set[int] = set()
        self.parents: dict[int, int] = {}
        self.children: dict[int, list[int]] = defaultdict(list)
        self._add(grammar, ())
        self.nesting = Nesting(grammar)

    def _add(self, node: Node, outer: Trail) -> None:
        trail = (*outer, node) if isinstance(node, Element) else outer
        is_search = isinstance(node, Element) and bool(node.search)
        if isinstance(node, Slot | Repeat):
            self.trails[node.id] = trail
        if isinstance(node, Repeat):
            self.lists.add(node.id)
        elif isinstance(node, Slot) and outer and not (is_search or _is_idle(node, outer)):
            self.slots[node.id], self.parents[node.id] = node, outer[-1].id
            self.children[outer[-1].id].append(node.id)
        for part in parts(node):
            self._add(part, trail)

    def in_order(self, sources: Iterable[Source]) -> Sources:
        """Return *sources* in the order of the page."""
        return tuple(sorted(sources, key=lambda source: self.nesting.rank[source.node]))

    def search_of(self, node: int) -> int | None:
        """Return the id of the innermost search that *node* is found by, if there is one."""
        return next((each.id for each in self.trails.get(node, ())[::-1] if each.search), None)

    def symbol(self, node: int) -> Symbol:
        """Return a slot's tag, marks and tests. Free text, and what is no slot, has none."""
        symbol: Symbol = getattr(self.slots.get(node), "symbol", _NO_SYMBOL)
        return replace(symbol, holds=()) if symbol.holds else symbol

    def tag(self, node: int) -> str:
        return getattr(self.slots.get(node), "symbol", _NO_SYMBOL).tag

    def trail(self, node: int) -> list[int]:
        """Return the slot and the elements around it, innermost first."""
        trail = []
        while node in self.slots:
            trail.append(node)
            node = self.parents[node]
        return trail

    def is_composite(self, node: int) -> bool:
        """Whether the slot's text is made of those of several others."""
        children = self.children.get(node, ())
        return len(children) > 1 or any(
            self.is_composite(child) or self.nesting.lists[child] != self.nesting.lists[node]
            for child in children
        )

    def recurs(self, nodes: frozenset[int]) -> bool:
        """Whether the element around these slots holds another like it, with slots like them."""
        around, look = self.nesting.around, self.symbol
        common = set(self.slots).intersection(*(around[node] for node in nodes)) - nodes
        outer = max(common, key=self.nesting.rank.__getitem__, default=None)
        if outer is None or len(nodes) < 2 or not self.nesting.lists[outer]:
            return False
        inside = [node for node in self.slots if outer in around[node] and node != outer]
        return any(
            {look(n).marks for n in inside if inner in around[n] and n not in nodes}
            >= {look(n).marks for n in nodes}
            for inner in inside
            if (look(inner).tag, look(inner).marks) == (look(outer).tag, look(outer).marks)
        )

    def signs(self, node: int) -> set[tuple[str, ...]]:
        """Return a slot's nearest label or else its classes, each with the tags on the way."""
        symbols = list(map(self.symbol, self.trail(node)[: MAX_TWIN_HEIGHT + 1]))
        labels = [[test for test in each.tests if test.startswith("label:")] for each in symbols]
        for height, found in (*enumerate(labels), *enumerate(each.marks for each in symbols)):
            if found:
                return {(name, *(each.tag for each in symbols[: height + 1])) for name in found}
        return set()

    def twins(self, node: int) -> list[int]:
        """The slots with the tag of *node* among its siblings or, failing those, its cousins."""
        trail = self.trail(node)
        for height in range(1, min(len(trail), MAX_TWIN_HEIGHT) + 1):
            found = [self.parents[trail[height - 1]]]
            for tag in map(self.tag, reversed(trail[:height])):
                found = [n for k in found for n in self.children.get(k, ()) if self.tag(n) == tag]
            if len(found) > 1:
                return found
        return [node]

    def words(self, node: int) -> frozenset[str]:
        """Return the words in a slot's classes, id and label."""
        symbol = *self.symbol(node).marks, *self.symbol(node).tests
        return terms(" ".join(re.sub(r"^\w+:|^\[[\w-]+=", "", each) for each in symbol))


def is_leaf(node: Node) -> bool:
    """Whether a node is an element whose content, if any, is one text."""
    return isinstance(node, Element) and (
        not node.content or (len(node.content) == 1 and isinstance(node.content[0], Free))
    )


def _is_idle(slot: Slot, outer: Trail) -> bool:
    """Whether a slot is stray text, or an element's whole content, which the element gives."""
    return isinstance(slot, Free) and (slot.stray or (len(outer) > 1 and is_leaf(outer[-1])))
