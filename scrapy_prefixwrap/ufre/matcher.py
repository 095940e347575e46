"""Match a page against a grammar, entering only the elements that hold something wanted."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

from scrapy_prefixwrap.page.text import edge_text, squeeze
from scrapy_prefixwrap.page.tokens import tag_of
from scrapy_prefixwrap.page.virtual import Token, Tree
from scrapy_prefixwrap.ufre.align import Aligner, Alignment
from scrapy_prefixwrap.ufre.grammar import (
    AnyOrder,
    Choice,
    Element,
    Free,
    Node,
    Optional,
    Repeat,
    Slot,
    leading_to,
    parts,
    walk,
)
from scrapy_prefixwrap.ufre.notation import symbol_notation

Scope: TypeAlias = dict[int, Any]
"""What a page, or one record of it, has for each node, by the node's id.

An `Element` or a `Text` has a token, a `Free` a list of tokens, and a `Repeat` a list of scopes.
A matcher that keeps places has each slot's `Place` under the complement of its id.
"""

QUOTED = 40
"""Characters of a page that a message quotes: enough to find the place."""


class Place(NamedTuple):
    """A slot is ``tokens[start:end]`` of the element around it."""

    tokens: list[Token]
    start: int
    end: int


@dataclass
class Binding:
    """What a page has for each node, and where it parts from the grammar."""

    scope: Scope = field(default_factory=dict)
    found: int = 0
    lacking: int = 0
    missed: list[tuple[Element, Node]] = field(default_factory=list)
    """Required nodes that the page lacks, each with the element that should hold it."""
    unread: list[tuple[Element, Token]] = field(default_factory=list)
    """Content that has no place in the grammar."""
    doubtful: set[int] = field(default_factory=set)
    """Slots left empty because the page can be read in two ways."""
    crowded: set[int] = field(default_factory=set)
    """Slots for which the page has more than the one token that they took."""
    absent: set[int] = field(default_factory=set)
    """The ids of the required slots and lists that the page lacks."""
    interrupted: set[int] = field(default_factory=set)
    """Lists that have unread content among their records, or next to them."""

    @property
    def fit(self) -> float:
        """The share of what the grammar and the page have between them that both have."""
        return self.found / (self.found + self.lacking + len(self.unread) or 1)

    def differences(self) -> list[str]:
        """Where the page parts from the grammar, the gravest first."""
        missed = sorted(self.missed, key=lambda pair: -_weight(pair[1]))
        lines = [f"no {_name(node)} in {_name(parent)}" for parent, node in missed]
        for parent, token in self.unread:
            text = squeeze(edge_text(token))[:QUOTED]
            lines.append(f"unknown {tag_of(token)} {text!r} in {_name(parent)}")
        return list(dict.fromkeys(lines))


class Matcher:
    def __init__(self, grammar: Element, wanted: frozenset[int], *, places: bool = False) -> None:
        self._grammar = grammar
        self._places = places
        self._needed = leading_to(grammar, wanted)
        self._aligners: dict[int, Aligner] = {}
        self._weights: dict[int, int] = {}
        self._entered = {
            node.id
            for node in walk(grammar)
            if isinstance(node, Element) and any(map(self._is_needed, node.content))
        }

    def _is_needed(self, node: Node) -> bool:
        if isinstance(node, Optional | Choice | AnyOrder):
            return any(map(self._is_needed, parts(node)))
        return node.id in self._needed

    def match(self, root: Tree) -> Binding:
        binding = Binding({self._grammar.id: root})
        self._enter(self._grammar, root, binding.scope, binding)
        return binding

    def _enter(self, node: Element, element: Tree, scope: Scope, binding: Binding) -> None:
        needed = self._needed
        aligner = self._aligners.get(node.id)
        if aligner is None:
            aligner = self._aligners[node.id] = Aligner(node, needed)
        tokens = aligner.tokens(element)
        steps, skipped, missed, found, doubtful, _ = alignment = aligner.align(tokens)
        binding.found += found
        if skipped or missed:
            self._note_differences(node, tokens, alignment, binding)
        scopes = {0: scope}
        for slot, start, end, opens, depth in steps:
            for repeat, around in opens:
                scopes[around + 1] = {}
                scopes[around].setdefault(repeat, []).append(scopes[around + 1])
            number, token, scope = slot.id, tokens[start], scopes[depth]
            if self._places and number in needed:
                scope.setdefault(~number, Place(tokens, start, end))
            if number not in needed:
                if type(slot) is Free and slot.stray:
                    binding.unread.append((node, token))
            elif start in doubtful:
                binding.doubtful.add(number)
            elif number in scope:  # the same label twice
                binding.crowded.add(number)
                binding.unread.append((node, token))
            else:
                scope[number] = tokens[start:end] if type(slot) is Free else token
                if number in self._entered:
                    self._enter(slot, token, scope, binding)  # type: ignore[arg-type]

    def _note_differences(
        self, node: Element, tokens: list[Token], alignment: Alignment, binding: Binding
    ) -> None:
        binding.crowded |= alignment.crowded
        unread = {index for index in alignment.skipped if edge_text(tokens[index])}
        binding.unread += [(node, tokens[index]) for index in sorted(unread)]
        for step in alignment.steps:
            if not unread.isdisjoint((step.start - 1, step.end)):
                binding.interrupted.update(repeat for repeat, _ in step.opens)
        for missed in alignment.missed:
            if isinstance(missed, Slot | Repeat):
                binding.absent.add(missed.id)
            if id(missed) not in self._weights:
                self._weights[id(missed)] = _weight(missed, self._entered)
            binding.missed.append((node, missed))
            binding.lacking += self._weights[id(missed)]


def _weight(node: Node, entered: set[int] | None = None) -> int:
    """About how many slots a match of *node* fills."""
    if isinstance(node, Element) and entered is not None and node.id not in entered:
        return 1
    if isinstance(node, Choice):
        return min(sum(_weight(part, entered) for part in branch) for branch in node.branches)
    inside = sum(_weight(part, entered) for part in parts(node))
    return inside // 2 if isinstance(node, Optional | AnyOrder) else inside + isinstance(node, Slot)


def _name(node: Node) -> str:
    slot = next(each for each in walk(node) if isinstance(each, Slot))
    return "text" if isinstance(slot, Free) else symbol_notation(slot.symbol)
