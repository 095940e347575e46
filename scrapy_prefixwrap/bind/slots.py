"""The slots of a grammar as a tree, with the questions that binding asks about them."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable

from scrapy_prefixwrap.bind.columns import Sources
from scrapy_prefixwrap.schema.columns import is_leaf
from scrapy_prefixwrap.schema.model import Source
from scrapy_prefixwrap.schema.reading import Nesting
from scrapy_prefixwrap.text import terms
from scrapy_prefixwrap.ufre.grammar import Element, Free, Repeat, Slot, parts, walk

MAX_TWIN_HEIGHT = 3
"""Levels above a slot at which its twins are still looked for."""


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

    def tag(self, node: int) -> str:
        slot = self.slots.get(node)
        return "" if slot is None or isinstance(slot, Free) else slot.symbol.tag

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

    def common_slot(self, nodes: frozenset[int]) -> int | None:
        """Return the innermost slot that is or holds all of *nodes*."""
        common = set(self.slots).intersection(*(self.nesting.around[node] for node in nodes))
        return max(common, key=self.nesting.rank.__getitem__) if nodes and common else None

    def recurs(self, nodes: frozenset[int]) -> bool:
        """Whether the element around these slots holds another like it, with slots like them."""
        around, common_slot = self.nesting.around, self.common_slot(nodes)
        if common_slot is None or common_slot in nodes or not self.nesting.lists[common_slot]:
            return False
        inside = [
            node for node in self.slots if common_slot in around[node] and node != common_slot
        ]
        return any(
            {self._look(n) for n in inside if inner in around[n] and n not in nodes}
            >= {self._look(n) for n in nodes}
            for inner in inside
            if self._look(inner) == self._look(common_slot)
        )

    def _look(self, node: int) -> object:
        slot = self.slots.get(node)
        return (
            None if slot is None or isinstance(slot, Free) else (slot.symbol.tag, slot.symbol.marks)
        )

    def signs(self, node: int) -> set[tuple[str, ...]]:
        """Return its nearest label or, without one, its classes, each with the tags down to it."""
        trail = self.trail(node)[: MAX_TWIN_HEIGHT + 1]
        for test in (lambda s: [t for t in s.tests if t.startswith("label:")], lambda s: s.marks):
            for height, slot in enumerate(self.slots[each] for each in trail):
                if not isinstance(slot, Free) and (found := test(slot.symbol)):
                    return {(each, *map(self.tag, trail[: height + 1])) for each in found}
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
        slot = self.slots.get(node)
        symbol = (
            ()
            if slot is None or isinstance(slot, Free)
            else (*slot.symbol.marks, *slot.symbol.tests)
        )
        return terms(" ".join(re.sub(r"^\w+:|^\[[\w-]+=", "", each) for each in symbol))
