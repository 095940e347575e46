"""A union-free regular expression (UFRE) over a tree, as frozen data.

`Element`, `Text`, `Optional` and `Repeat` are the paper's. `Free` is its fall-back to a subtree.
`Choice` and `AnyOrder` go past it: they are unions, bounded to siblings that announce themselves.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TypeAlias

from scrapy_prefixwrap.stored import Stored, Tagged

MAX_DEPTH = 64
"""Elements in elements. Real templates stay under 40; anything deeper is read as free text."""


class Symbol(Stored, frozen=True, order=True, cache_hash=True):
    """A letter of the annotated alphabet, as questions that one page can answer alone.

    See `marks` for how each question is written.
    """

    tag: str
    marks: tuple[str, ...] = ()
    """Classes, ids and naming attributes. A token needs one that sets the symbol apart."""
    tests: tuple[str, ...] = ()
    """Labels and enclosed symbols. A token needs them all."""
    holds: tuple[str, ...] = ()
    """The tags of its usual children. They only settle a doubt."""

    def with_test(self, test: str) -> Symbol:
        return Symbol(self.tag, self.marks, (*self.tests, test), self.holds)


class Search(Stored, frozen=True, order=True):
    """A way to tokens that does not depend on what else the page has around them."""

    path: tuple[Symbol, ...] = ()
    """Each step finds the outermost elements that have all its marks and tests, at any depth."""
    label: str = ""
    """If given, the tokens are the texts that stand beside this label in those elements."""


class Element(Tagged, frozen=True):
    id: int
    symbol: Symbol
    content: Sequence = ()
    """Empty for an element that is never entered."""
    unwrap: tuple[Symbol, ...] = ()
    """Children that are only wrapping: their own children stand in their place."""
    scattered: Symbol | None = None
    """Records that stand at any depth. They take the place of the children that they are in,
    and of those between these."""
    sole: bool = False
    """No sibling in the sample had its marks, so none that has them is free text."""
    document: bool = False
    """Whether sections are opened, with the title first as ``h1`` and other headings as ``h2``."""
    frame: tuple[Symbol, ...] = ()
    """The template's parts in a document. They follow the title, in one virtual element."""
    searches: tuple[Element, ...] = ()
    """Further readings of what is in it, each with a `search`. They have no say in a page's fit."""
    search: Search | None = None
    """The search that gives this element its children, starting from the element's parent."""
    anchor: Symbol | None = None
    """A symbol that only this element had in its page or record. It serves if alignment fails."""
    wording: str | None = None
    """The checksum of the text that it always had, if no field reads it. Another is unread."""
    unrepaired: bool = False
    """Whether this is the root of a grammar of format 1, learned on the tree as lxml parses it."""

    @property
    def has_sections(self) -> bool:
        """Whether the element is a document that is read by its headings, and not as one value."""
        return self.document and any(isinstance(node, Repeat) for node in own_nodes(self))


class Text(Tagged, frozen=True):
    id: int
    symbol: Symbol
    wording: str | None = None


class Free(Tagged, frozen=True):
    """Any run of siblings, read as one text."""

    id: int
    stray: bool = False
    """Never seen in the sample: it only keeps a new label's value out of its neighbours."""


class Optional(Tagged, frozen=True):
    body: Sequence


class Repeat(Tagged, frozen=True):
    id: int
    body: Sequence


class Choice(Tagged, frozen=True):
    """Exactly one of its branches."""

    branches: tuple[Sequence, ...]


class AnyOrder(Tagged, frozen=True):
    """Each of its branches at most once, in any order."""

    branches: tuple[Sequence, ...]


Slot: TypeAlias = Element | Text | Free
Node: TypeAlias = Slot | Optional | Repeat | Choice | AnyOrder
Sequence: TypeAlias = tuple[Node, ...]


def parts(node: Node) -> Sequence:
    """The nodes directly under *node*."""
    match node:
        case Element():
            return (*node.content, *node.searches) if node.searches else node.content
        case Optional() | Repeat():
            return node.body
        case Choice() | AnyOrder():
            return tuple(part for branch in node.branches for part in branch)
    return ()


def walk(node: Node) -> Iterator[Node]:
    """*node* and everything under it, in the order of the page."""
    pending = [node]
    while pending:
        node = pending.pop()
        yield node
        pending += reversed(parts(node))


def ids_in(*grammars: Element) -> set[int]:
    return {node.id for each in grammars for node in walk(each) if isinstance(node, Slot | Repeat)}


def documents_in(root: Element) -> list[Element]:
    return [node for node in walk(root) if isinstance(node, Element) and node.document]


def records_in(root: Element) -> set[int]:
    """The ids of *root* and of the elements that stand directly in a list."""
    lists = (node for node in walk(root) if isinstance(node, Repeat))
    return {root.id, *(e.id for each in lists for e in own_nodes(each) if isinstance(e, Element))}


def own_nodes(node: Node) -> Iterator[Node]:
    """Yield the nodes under *node*, without the content of the elements among them."""
    for part in parts(node):
        yield part
        if not isinstance(part, Element):
            yield from own_nodes(part)


def map_slots(nodes: Sequence, change: Callable[[Slot], Slot]) -> Sequence:
    """One element's content with each slot changed. It does not descend into the slots."""

    def mapped(node: Node) -> Node:
        match node:
            case Optional() | Repeat():
                return replace(node, body=map_slots(node.body, change))
            case Choice() | AnyOrder():
                return replace(node, branches=tuple(map_slots(b, change) for b in node.branches))
        return change(node)

    return tuple(map(mapped, nodes))


def leading_to(root: Element, wanted: frozenset[int]) -> frozenset[int]:
    """The ids of the *wanted* nodes and of the elements and lists around them."""
    found: set[int] = set()

    def visit(node: Node) -> bool:
        below = sum(map(visit, parts(node))) > 0
        if isinstance(node, Optional | Choice | AnyOrder):
            return below
        if below or node.id in wanted:
            found.add(node.id)
        return node.id in found

    visit(root)
    return frozenset(found)


def pruned(root: Element, wanted: frozenset[int]) -> Element:
    """The grammar without the content of elements that hold no *wanted* node."""
    kept = leading_to(root, wanted)

    def prune(element: Element) -> Element:
        searches = tuple(prune(each) for each in element.searches if each.id in kept)
        inside = (n for part in element.content for n in walk(part))
        if any(isinstance(n, Slot | Repeat) and n.id in kept for n in inside):
            content = map_slots(element.content, lambda s: prune(s) if type(s) is Element else s)
            return replace(element, content=content, searches=searches)
        return replace(
            element,
            content=(),
            searches=searches,
            unwrap=(),
            scattered=None,
            document=False,
            frame=(),
        )

    return prune(root)
