"""One element's content as a graph of slots, with the cost of each way from one to the next."""

from __future__ import annotations

from collections import defaultdict
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

from scrapy_prefixwrap.errors import PageError
from scrapy_prefixwrap.ufre.alphabet import SKIP, VOID
from scrapy_prefixwrap.ufre.grammar import (
    AnyOrder,
    Choice,
    Element,
    Free,
    Node,
    Optional,
    Repeat,
    Sequence,
    Slot,
)
from scrapy_prefixwrap.ufre.marks import is_labelled, unit_in

MISS = SKIP + SKIP // 10
"""The cost of doing without a required slot. Above a skip: a stray token opens no record."""
OPEN = 1
"""The cost of starting a record, so that a token stays in the open one if it can."""
MAX_STEPS = 5_000_000
"""For one alignment: a few seconds. Hundreds of slots that take the same token can need more."""

START = END = -1
"""The positions before the first slot and after the last."""


class Move(NamedTuple):
    cost: int = 0
    opens: tuple[tuple[int, int], ...] = ()
    """The lists that get a new record on the way, each with the number of lists around it."""
    missed: tuple[Node, ...] = ()

    def then(self, move: Move) -> Move:
        return Move(self.cost + move.cost, self.opens + move.opens, self.missed + move.missed)


_FREE = Move()


class Automaton:
    def __init__(self, content: Sequence) -> None:
        self.slots: list[Slot] = []
        self.depths: list[int] = []
        """For each slot, the number of lists around it."""
        self._steps_left = MAX_STEPS
        self._states = count(1)
        self._edges: dict[int, list[tuple[int, Move]]] = defaultdict(list)
        self._before: dict[int, int] = {}
        self._after: dict[int, int] = {START: 0}
        self._moves: dict[int, dict[int, Move]] = {}
        self._before[self._state(self._sequence(content, 0, 0))] = END

    def moves(self, position: int) -> dict[int, Move]:
        """The cheapest way from the slot at *position* to each that can come next, and to END."""
        if position not in self._moves:
            self._moves[position] = self._search(self._after[position])
        return self._moves[position]

    def renew_budget(self) -> None:
        self._steps_left = MAX_STEPS

    def spend(self, steps: int) -> None:
        self._steps_left -= steps
        if self._steps_left < 0:
            raise PageError(f"matching one element is past the limit of {MAX_STEPS:,} steps")

    def _search(self, start: int) -> dict[int, Move]:
        best: dict[int, Move] = {}
        order = count()
        frontier = [(0, next(order), start, Move())]
        while frontier:
            _, _, state, way = heappop(frontier)
            if state in best:
                continue
            best[state] = way
            self.spend(5 + len(way.missed) // 20)  # in about the time of an aligner's steps
            for target, move in self._edges[state]:
                if target not in best:
                    further = way if move is _FREE else way.then(move)
                    heappush(frontier, (further.cost, next(order), target, further))
        return {self._before[state]: way for state, way in best.items() if state in self._before}

    def _state(self, source: int, move: Move | None = None) -> int:
        state = next(self._states)
        self._link(source, state, move)
        return state

    def _link(self, source: int, target: int, move: Move | None = None) -> None:
        self._edges[source].append((target, move or _FREE))

    def _sequence(self, nodes: Sequence, state: int, depth: int, guarded: bool = False) -> int:
        """Add *nodes* after *state*. In a *guarded* one, nothing matches without its label."""
        for index, node in enumerate(nodes):
            end = self._node(node, state, depth)
            label = isinstance(node, Slot) and not isinstance(node, Free) and node.symbol
            if not (guarded and index == 0 and label and (is_labelled(label) or unit_in(label))):
                self._link(state, end, _doing_without(node))
            state = end
        return state

    def _node(self, node: Node, state: int, depth: int) -> int:
        end = next(self._states)
        match node:
            case Optional():
                self._link(self._sequence(node.body, self._state(state), depth, True), end)
            case Repeat():
                loop = self._state(state)
                record = self._state(loop, Move(OPEN, ((node.id, depth),)))
                last = self._sequence(node.body, record, depth + 1, True)
                self._link(last, loop)
                self._link(last, end)
            case Choice() | AnyOrder():
                fork = self._state(state)
                for branch in node.branches:
                    self._link(self._sequence(branch, self._state(fork), depth, True), end)
                if isinstance(node, AnyOrder):
                    self._link(end, fork, Move(OPEN))
                    return self._state(end)
            case _:
                before = self._state(state)
                self._before[before] = len(self.slots)
                self._after[len(self.slots)] = after = next(self._states)
                self.slots.append(node)
                self.depths.append(depth)
                self._link(after, end)
                if isinstance(node, Free):
                    self._link(after, before)
        return end


def _doing_without(node: Node) -> Move:
    if isinstance(node, Optional | AnyOrder):
        return _FREE
    if isinstance(node, Element) and node.symbol.tag in VOID:
        return Move(MISS // 10)
    return Move(MISS, (), (node,))
