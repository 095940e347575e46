"""The XPath of a field, as parsel takes it."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from operator import eq

from parsel import Selector

from scrapy_prefixwrap.export.siblings import Siblings, SlotPosition
from scrapy_prefixwrap.export.symbols import Inexpressible, attribute_test
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.page.ratings import DRAWN
from scrapy_prefixwrap.page.scripts import MEMBER
from scrapy_prefixwrap.ufre.grammar import Element, Free
from scrapy_prefixwrap.wrapper import Wrapper
from scrapy_prefixwrap.wrapper.fields import Field, Source, entries_in

ISLANDS = "it is found by the text around it, not by elements"

_Trail = tuple[tuple[Siblings, SlotPosition], ...]
"""Each step from the root down to a slot."""


def xpath_of(wrapper: Wrapper, name: str, page: Page | None = None) -> str | None:
    """An XPath from the document to the nodes that hold a field, or None if there is none.

    *name* is dotted for a field of records. With a *page*, the XPath is as short as that page
    allows, and leaves out the places where it finds nothing.
    """
    entry = dict(entries_in(wrapper.fields)).get(name)
    paths, found = Paths(wrapper, [page] if page else []), []
    for source in entry.sources if isinstance(entry, Field) else ():
        with suppress(Inexpressible):
            path = paths.to_source(source)
            if source.index is not None and "." not in name:
                path = f"({path})[{source.index + 1 if source.index >= 0 else 'last()'}]"
            found.append(path)
    if page:
        found = [path for path in found if _selector(page).xpath(path)]
    return " | ".join(dict.fromkeys(found)) or None


class Paths:
    """XPaths to a wrapper's nodes. Those from the document are as short as *pages* allow."""

    def __init__(self, wrapper: Wrapper, pages: Sequence[Page] = ()) -> None:
        self._selectors = list(map(_selector, pages))
        pending = [wrapper.grammar, *wrapper.earlier]
        self._is_data = wrapper.grammar.symbol.tag == MEMBER
        self._trails: dict[int, _Trail] = {grammar.id: () for grammar in pending}
        self._lists: dict[int, tuple[_Trail, Siblings]] = {}
        self._starts: dict[SlotPosition, bool] = {}
        while pending:
            siblings = Siblings(parent := pending.pop())
            above = self._trails[parent.id]
            for place in siblings.places:
                self._trails[place.slot.id] = (*above, (siblings, place))
                self._lists |= dict.fromkeys(place.lists, (above, siblings))
                if isinstance(place.slot, Element):
                    pending.append(place.slot)

    def to_source(self, source: Source, record: int | None = None) -> str:
        if source.islands:
            raise Inexpressible(ISLANDS)
        if source.attribute.startswith(DRAWN):
            raise Inexpressible("it is a rating that the page draws")
        if source.span:
            raise Inexpressible("it is a stretch of its element's children")
        if source.label and not self._follows(source.node, source.label):
            raise Inexpressible("it is found by the last text before it")
        path = self.to(source.node, record, source.carried)
        if not source.attribute:
            return path
        return f"{path}/{attribute_test(source.attribute)}".removeprefix("./")

    def to(self, node: int, record: int | None = None, carried: bool = False) -> str:
        """To a slot, or to the head of each record of a list.

        The path starts at the head of a *record* if it is relative, and else at the document. A
        *carried* slot is the last one before that record.
        """
        trail = self._trail(node)
        if self._is_data or any(place.symbol.tag == MEMBER for _, place in trail):
            raise Inexpressible("it is in JSON")
        if trail and self._is_whole(trail[-1]):
            trail = trail[:-1]
        start = () if record is None else self._trail(record)
        shared = 0
        while shared < min(len(start), len(trail)) and start[shared][1] is trail[shared][1]:
            shared += 1
        if shared < min(len(start), len(trail)):
            (siblings, one), (_, other) = start[shared], trail[shared]
            if lists := [repeat for repeat in one.lists if repeat in other.lists]:
                up = "../" * (len(start) - shared - 1)
                hop = (
                    up + siblings.last(other)
                    if carried
                    else siblings.hop(up, one, other, lists[-1])
                )
                return "/".join([hop, *_steps(trail[shared + 1 :])])
        if start and (shared == len(start) or any(place.lists for _, place in start[:shared])):
            return "/".join([".."] * (len(start) - shared) + _steps(trail[shared:])) or "."
        return self._from_document(trail)

    def is_run(self, node: int) -> bool:
        """Whether the nodes that a slot's path finds in one element make one text."""
        trail = self._trail(node)
        return bool(trail) and type(trail[-1][1].slot) is Free and not self._is_whole(trail[-1])

    def _follows(self, node: int, label: str) -> bool:
        """Whether the slot comes straight after this label in the grammar, and so in its path."""
        return any(
            place.label is not None
            and f"label:{label}" in place.label.symbol.tests
            and siblings.places[siblings.places.index(place) - 1] is place.label
            for siblings, place in self._trail(node)[-1:]
        )

    def _is_whole(self, step: tuple[Siblings, SlotPosition]) -> bool:
        siblings, place = step
        return isinstance(place.slot, Free) and len(siblings.places) == 1

    def _trail(self, node: int) -> _Trail:
        if node not in self._lists:
            if node not in self._trails:
                raise Inexpressible("it is found by a search of the page")
            return self._trails[node]
        above, siblings = self._lists[node]
        return (*above, (siblings, siblings.head(node)))

    def _from_document(self, trail: _Trail) -> str:
        steps = _steps(trail)
        for end in range(len(trail), 0, -1):
            place = trail[end - 1][1]
            if place not in self._starts:
                self._starts[place] = self._can_start(trail[:end], steps[:end])
            if self._starts[place]:
                return "//" + "/".join(steps[end - 1 :])
        return "/".join(["/html", *steps])

    def _can_start(self, trail: _Trail, steps: list[str]) -> bool:
        """Whether the last step is enough: it has an id, or a mark that the pages show to be."""
        siblings, place = trail[-1]
        if siblings.is_deep(place) or not isinstance(place.slot, Element):
            return False
        named = "[@id=" in steps[-1] and not any(each.lists for _, each in trail)
        if named or place.symbol.tag in ("head", "body"):
            return all(len(_nodes(each, "//" + steps[-1])) <= 1 for each in self._selectors)
        if not place.symbol.marks and place.symbol.tag not in _LANDMARKS:
            return False
        whole = "/".join(["/html", *steps])
        found = [_nodes(selector, whole) for selector in self._selectors]
        alone = (_nodes(selector, "//" + steps[-1]) for selector in self._selectors)
        return any(found) and all(map(eq, found, alone))


_LANDMARKS = frozenset({"head", "body", "main", "h1"})
"""Tags that a page has once, so that a path can start from them."""


def _steps(trail: _Trail) -> list[str]:
    return [siblings.step(place) for siblings, place in trail]


def _selector(page: Page) -> Selector:
    return Selector(root=page.parsed, type="html")


def _nodes(selector: Selector, path: str) -> list[object]:
    return [found.root for found in selector.xpath(path)]
