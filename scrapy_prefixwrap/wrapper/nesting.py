"""Which lists and elements are around each node of a grammar."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any, TypeAlias

from scrapy_prefixwrap.ufre.grammar import Element, Node, Repeat, Slot, parts
from scrapy_prefixwrap.ufre.matcher import Scope
from scrapy_prefixwrap.wrapper.fields import (
    Entry,
    Field,
    parts_in,
)

PAGE = -1
Open: TypeAlias = dict[int, Scope]
"""The page's scope and that of each open record, by its list's id."""


class Nesting:
    """Where each node stands in a grammar."""

    def __init__(self, *grammars: Element) -> None:
        self.root = grammars[0].id
        self.lists: dict[int, tuple[int, ...]] = {}
        """For each node, the lists around it, outermost first. A list is around itself."""
        self.around: dict[int, frozenset[int]] = {}
        """For each node, itself and all that are around it."""
        self.upwards: dict[int, tuple[int, ...]] = {}
        """The same nodes, innermost first."""
        self.rank: dict[int, int] = {}
        """The nodes, numbered in the order of the page."""
        pending: list[tuple[Node, tuple[int, ...], tuple[int, ...]]] = [
            (each, (), ()) for each in grammars
        ]
        while pending:
            node, lists, around = pending.pop()
            if isinstance(node, Slot | Repeat):
                lists += (node.id,) if isinstance(node, Repeat) else ()
                around = self.upwards[node.id] = node.id, *around
                self.lists[node.id], self.around[node.id] = lists, frozenset(around)
                self.rank[node.id] = len(self.rank)
            pending += [(part, lists, around) for part in reversed(parts(node))]
        self.owner = {node: (PAGE, *lists)[-1] for node, lists in self.lists.items()}
        """For each node, the list whose records have it, or the page."""
        self.compiled: dict[Hashable, Callable[..., Any]] = {}
        """The functions that have been compiled to read fields from these nodes."""

    def is_list(self, node: int) -> bool:
        return self.lists[node][-1:] == (node,)

    def places_for(self, entries: tuple[Entry, ...]) -> frozenset[int]:
        """The slots whose places among their siblings a matcher must keep to read *entries*."""
        found = (
            (*source.span, *(self.around[source.node] if source.label or entry.caption else ()))
            for entry in parts_in(entries)
            if isinstance(entry, Field)
            for source in entry.sources
        )
        return frozenset().union(*found)
