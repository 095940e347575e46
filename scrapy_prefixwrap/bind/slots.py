"""The slots of a grammar as a tree, with the questions that binding asks about them."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from scrapy_prefixwrap.bind.columns import Sources
from scrapy_prefixwrap.schema.columns import is_leaf
from scrapy_prefixwrap.text import terms
from scrapy_prefixwrap.ufre.grammar import Element, Free, Repeat, Slot, Symbol, parts, walk
from scrapy_prefixwrap.wrapper.fields import Source
from scrapy_prefixwrap.wrapper.nesting import Nesting

MAX_TWIN_HEIGHT = 3
"""Levels above a slot at which its twins are still looked for."""
_NO_SYMBOL = Symbol("")


class SlotTree:
    """The slots that a field could be read from, each with its parent and its children, by id."""

    def __init__(self, grammar: Element) -> None:
        self.grammar = grammar
        self.nesting = nesting = Nesting(grammar)
        slots = [node for node in walk(grammar) if isinstance(node, Slot)]
        # A text that is an element's whole content is read from the element, without entering.
        idle = {p.id for n in slots[1:] if is_leaf(n) for p in parts(n) if isinstance(p, Free)}
        idle |= {node.id for node in slots if isinstance(node, Free) and node.stray}
        searches = [node for node in slots if isinstance(node, Element) and node.search]
        idle.update(node.id for node in searches)
        self._found_by = {
            node.id: each.id
            for each in searches
            for node in walk(each)
            if isinstance(node, Slot | Repeat)
        }
        self.slots = {node.id: node for node in slots if node.id not in idle | {grammar.id}}
        self._symbols = {
            node: replace(slot.symbol, holds=())
            for node, slot in self.slots.items()
            if not isinstance(slot, Free)
        }
        self.parents = {
            node: max(
                nesting.around[node] - {node, *nesting.lists[node]}, key=nesting.rank.__getitem__
            )
            for node in self.slots
        }
        self.children: dict[int, list[int]] = defaultdict(list)
        for node, parent in self.parents.items():
            self.children[parent].append(node)

    def in_order(self, sources: Iterable[Source]) -> Sources:
        """Return *sources* in the order of the page."""
        return tuple(sorted(sources, key=lambda source: self.nesting.rank[source.node]))

    def search_of(self, node: int) -> int | None:
        """Return the id of the innermost search that *node* is found by, if there is one."""
        return self._found_by.get(node)

    def symbol(self, node: int) -> Symbol:
        """Return a slot's tag, marks and tests. Free text, and what is no slot, has none."""
        return self._symbols.get(node, _NO_SYMBOL)

    def tag(self, node: int) -> str:
        return self.symbol(node).tag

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
        """Return its nearest label or, without one, its classes, each with the tags down to it."""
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
