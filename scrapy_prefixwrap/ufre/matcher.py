"""Match a page against a grammar, entering only the elements that hold something wanted."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeAlias, cast

from scrapy_prefixwrap.page.text import edge_text, text_of
from scrapy_prefixwrap.page.tokens import SEARCH, tag_of
from scrapy_prefixwrap.page.virtual import Token, Tree, Virtual
from scrapy_prefixwrap.text import checksum_of, squeeze
from scrapy_prefixwrap.ufre.align import MAX_WORD, Aligner, Alignment, Step
from scrapy_prefixwrap.ufre.alphabet import MAX_REMEMBERED, Word
from scrapy_prefixwrap.ufre.grammar import (
    AnyOrder,
    Choice,
    Element,
    Free,
    Node,
    Optional,
    Repeat,
    Search,
    Sequence,
    Slot,
    Text,
    leading_to,
    own_nodes,
    parts,
    records_in,
    walk,
)
from scrapy_prefixwrap.ufre.notation import symbol_notation
from scrapy_prefixwrap.ufre.searching import Searcher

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
    faults: int = 0
    """The elements whose children did not align perfectly."""
    missed: list[tuple[Element, Node]] = field(default_factory=list)
    """Required nodes that the page lacks, each with the element that should hold it."""
    unread: list[tuple[Element, Token]] = field(default_factory=list)
    """Content that has no place in the grammar. Aligning gives it for nothing, but only in the
    elements that are entered. `columns.unread` reads whole pages, and needs several."""
    reworded: list[tuple[Element, Token]] = field(default_factory=list)
    """Content in a place that always had one other text, and so has no field."""
    doubtful: set[int] = field(default_factory=set)
    """Slots left empty because the page can be read in two ways."""
    crowded: set[int] = field(default_factory=set)
    """Slots for which the page has more than the one token that they took."""
    absent: set[int] = field(default_factory=set)
    """The ids of the required slots and lists that the page lacks."""
    moved: set[int] = field(default_factory=set)
    """Elements that were found by their anchors, and not where the grammar has them."""
    interrupted: set[int] = field(default_factory=set)
    """Lists that have unread content among their records, or next to them."""

    @property
    def fit(self) -> float:
        """The share of what the grammar and the page have between them that both have."""
        return self.found / (self.found + self.lacking + len(self.unread) or 1)

    @property
    def has_troubled_nodes(self) -> bool:
        return bool(self.doubtful or self.crowded or self.absent or self.moved or self.interrupted)

    def differences(self) -> list[str]:
        """Where the page parts from the grammar, the gravest first."""
        missed = sorted(self.missed, key=lambda pair: -_weight(pair[1]))
        lines = [f"no {_name(node)} in {_name(parent)}" for parent, node in missed]
        for parent, token in (*self.unread, *self.reworded):
            text = squeeze(edge_text(token))[:QUOTED]
            lines.append(f"unknown {tag_of(token)} {text!r} in {_name(parent)}")
        return list(dict.fromkeys(lines))


_Capture: TypeAlias = "tuple[int | None, int | slice, _Content | None, Step | None]"
"""What to do for one step of an alignment. A named tuple is slower to unpack.

It has the slot's id, if its tokens are wanted; where those are; how to match their children, if
any is wanted; and the step, if it goes into another record or its place is to be kept.
"""


@dataclass(slots=True)
class _Plan:
    """All that follows from an alignment, worked out once for the elements that share it."""

    captures: tuple[_Capture, ...]
    found: int
    faults: _Faults | None
    constants: tuple[tuple[int, str], ...]
    """The tokens that no field reads, each with the text that the sample always had there."""


class _Faults(NamedTuple):
    alignment: Alignment
    unread: list[int]
    doubtful: set[int]
    crowded: set[int]


class _Content:
    """What is needed to match the children of the elements that fill one slot."""

    def __init__(self, node: Element, needed: frozenset[int], is_record: bool) -> None:
        self.node = node
        slots = (each for each in own_nodes(node) if isinstance(each, Element | Text))
        self.wordings = {
            each.id: each.wording
            for each in slots
            if each.wording is not None and each.id not in needed
        }
        self.aligner = Aligner(node, needed.union(self.wordings))
        self.tokens, self.spell = self.aligner.tokens, self.aligner.spell
        inside = _outside_lists(node.content) if is_record else ()
        self.anchored = [e for e in inside if e.anchor and e.id in needed]
        """The elements that are looked for after a mismatch, if this is a page or a record."""
        self.plans: dict[Word, _Plan] = {}
        self.searches = [each for each in node.searches if each.id in needed]


class Matcher:
    def __init__(
        self, grammar: Element, wanted: frozenset[int], *, places: frozenset[int] | bool = False
    ) -> None:
        """*places* are the slots whose `Place` is kept. True stands for all that are needed."""
        self._grammar = grammar
        self._needed = leading_to(grammar, wanted)
        self._places = self._needed if places is True else places or frozenset()
        self._records = records_in(grammar)
        self._contents: dict[int, _Content] = {}
        self._weights: dict[int, int] = {}
        self._entered = {
            node.id
            for node in walk(grammar)
            if isinstance(node, Element) and node.id in self._needed
            if any(isinstance(n, Slot | Repeat) and n.id in self._needed for n in own_nodes(node))
        }

    def match(self, root: Tree) -> Binding:
        binding = Binding({self._grammar.id: root})
        self._enter(self._content_of(self._grammar), root, binding.scope, binding)
        return binding

    def add_searches(self, binding: Binding) -> None:
        """Add what the root's searches find to a *binding* that was made without them."""
        root = binding.scope[self._grammar.id]
        self._search(self._content_of(self._grammar), root, binding.scope, binding)

    def _enter(self, content: _Content, element: Tree, scope: Scope, binding: Binding) -> None:
        if content.searches:
            self._search(content, element, scope, binding)
            if not content.node.content:
                return
        faults_before = binding.faults
        tokens = content.tokens(element)
        if (plan := content.plans.get(word := content.spell(tokens))) is None:
            plan = self._plan(content, tokens, word)
        binding.found += plan.found
        if plan.faults is not None:
            self._note_differences(content.node, tokens, plan.faults, binding)
        for index, wording in plan.constants:
            if (text := text_of(tokens[index])) and checksum_of(text) != wording:
                binding.reworded.append((content.node, tokens[index]))
        scopes = [scope]
        for number, where, inner, step in plan.captures:
            if step is not None:
                scope = self._scope_for(step, scopes, tokens)
                if number is None:
                    continue
            scope[number] = token = tokens[where]  # type: ignore[index]
            if inner is not None:
                self._enter(inner, token, scope, binding)  # type: ignore[arg-type]
        if binding.faults > faults_before and content.anchored:
            self._recover(content.anchored, element, scopes[0], binding)

    def _recover(self, nodes: list[Element], start: Tree, scope: Scope, binding: Binding) -> None:
        """Look for the elements that alignment has not found, the outer ones first.

        A page that lacks most of them, such as an error page, has its heading for another purpose.
        """
        found = {
            node.id: Searcher().find(Search((node.anchor,)), start)
            for node in nodes
            if node.anchor and node.id not in scope
        }
        if 2 * sum(not tokens for tokens in found.values()) > len(nodes):
            return
        unscored = replace(binding, missed=[], unread=[])
        for node in nodes:
            tokens = [] if node.id in scope else found[node.id]
            if len(tokens) == 1 and all(tokens[0] is not each for each in scope.values()):
                scope[node.id] = tokens[0]
                binding.moved.add(node.id)
                self._enter_if_needed(node, cast(Tree, tokens[0]), scope, unscored)

    def _enter_if_needed(self, node: Element, element: Tree, scope: Scope, into: Binding) -> None:
        if node.id in self._entered:
            self._enter(self._content_of(node), element, scope, into)

    def _search(self, content: _Content, start: Tree, scope: Scope, binding: Binding) -> None:
        searcher = Searcher()
        # The sets of troubled nodes are shared, but what makes the page's fit is not, unless the
        # searches are all that there is to go by.
        unscored = replace(binding, missed=[], unread=[]) if content.node.content else binding
        for node in content.searches:
            if node.search and (tokens := searcher.find(node.search, start)):
                scope[node.id] = found = Virtual(SEARCH, {}, tokens.copy)
                self._enter_if_needed(node, found, scope, unscored)

    def _scope_for(self, step: Step, scopes: list[Scope], tokens: list[Token]) -> Scope:
        for repeat, around in step.opens:
            scopes[around + 1 :] = [{}]
            scopes[around].setdefault(repeat, []).append(scopes[-1])
        scope = scopes[step.depth]
        if step.slot.id in self._places:
            scope.setdefault(~step.slot.id, Place(tokens, step.start, step.end))
        return scope

    def _plan(self, content: _Content, tokens: list[Token], word: Word) -> _Plan:
        alignment = content.aligner.align(tokens, word)
        faults = _Faults(alignment, [], set(), set(alignment.crowded))
        captures, depth, filled = [], 0, [set[int]()]
        for step in alignment.steps:
            slot, number, inner = step.slot, None, None
            for _, around in step.opens:
                filled[around + 1 :] = [set()]
            if slot.id not in self._needed:
                if type(slot) is Free and slot.stray:
                    faults.unread.append(step.start)
            elif step.start in alignment.doubtful:
                faults.doubtful.add(slot.id)
            elif slot.id in filled[step.depth]:  # the same label twice
                faults.crowded.add(slot.id)
                faults.unread.append(step.start)
            else:
                filled[step.depth].add(number := slot.id)
                inner = self._content_of(slot) if number in self._entered else None
            where = slice(step.start, step.end) if type(slot) is Free else step.start
            needs_step = step.opens or step.depth != depth or slot.id in self._places
            if needs_step or number is not None:
                captures.append((number, where, inner, step if needs_step else None))
            depth = step.depth
        is_faulty = alignment.skipped or alignment.missed or any(faults[1:])
        worded = (step for step in alignment.steps if step.slot.id in content.wordings)
        constants = tuple((step.start, content.wordings[step.slot.id]) for step in worded)
        plan = _Plan(tuple(captures), alignment.found, faults if is_faulty else None, constants)
        if alignment.by_word and len(word) <= MAX_WORD:
            if len(content.plans) >= MAX_REMEMBERED:
                content.plans.clear()
            content.plans[word] = plan
        return plan

    def _content_of(self, slot: Any) -> _Content:
        if slot.id not in self._contents:
            self._contents[slot.id] = _Content(slot, self._needed, slot.id in self._records)
        return self._contents[slot.id]

    def _note_differences(
        self, node: Element, tokens: list[Token], faults: _Faults, binding: Binding
    ) -> None:
        alignment = faults.alignment
        binding.faults += 1
        binding.crowded |= faults.crowded
        binding.doubtful |= faults.doubtful
        unread = {index for index in alignment.skipped if edge_text(tokens[index])}
        binding.unread += [(node, tokens[index]) for index in (*sorted(unread), *faults.unread)]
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


def _outside_lists(nodes: Sequence) -> Iterator[Element]:
    for node in nodes:
        if isinstance(node, Element):
            yield node
            yield from _outside_lists(node.content)
        elif not isinstance(node, Repeat):
            yield from _outside_lists(parts(node))


def _weight(node: Node, entered: set[int] | None = None) -> int:
    """About how many slots a match of *node* fills."""
    if isinstance(node, Element) and entered is not None and node.id not in entered:
        return 1
    if isinstance(node, Choice):
        return min(sum(_weight(part, entered) for part in branch) for branch in node.branches)
    below = node.content if isinstance(node, Element) else parts(node)
    inside = sum(_weight(part, entered) for part in below)
    return inside // 2 if isinstance(node, Optional | AnyOrder) else inside + isinstance(node, Slot)


def _name(node: Node) -> str:
    slot = next(each for each in walk(node) if isinstance(each, Slot))
    return "text" if isinstance(slot, Free) else symbol_notation(slot.symbol)
