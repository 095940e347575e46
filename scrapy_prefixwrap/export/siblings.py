"""One step of an XPath: what tells a slot from the others in its element.

The matcher aligns all of an element's children at once. XPath asks each child alone, so a step
says what the slot is (its marks), what it is not (its rivals' marks), which label it follows, and
last its position. Where these do not settle it there is no step, rather than a likely one.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from scrapy_prefixwrap.export.symbols import (
    Inexpressible,
    mark_predicate,
    node_test,
    plainest,
    question_predicate,
)
from scrapy_prefixwrap.page.tables import CELLS
from scrapy_prefixwrap.page.tokens import FRAME, TEXT
from scrapy_prefixwrap.ufre.grammar import (
    AnyOrder,
    Choice,
    Element,
    Free,
    Optional,
    Repeat,
    Sequence,
    Slot,
    Symbol,
)
from scrapy_prefixwrap.ufre.marks import ANY_LABEL, is_labelled
from scrapy_prefixwrap.ufre.unwrapping import is_plain

_ANYTHING = Symbol("")
_ALIKE = "only the whole row of its siblings tells it from them"


@dataclass(frozen=True, eq=False)
class SlotPosition:
    """A slot among its siblings."""

    slot: Slot
    groups: tuple[tuple[Optional | Repeat | Choice | AnyOrder, int], ...]
    """What is around it within the element, each with the number of the branch."""
    label: SlotPosition | None
    """The label that opens its branch."""

    @property
    def symbol(self) -> Symbol:
        return _ANYTHING if isinstance(self.slot, Free) else self.slot.symbol

    @property
    def lists(self) -> tuple[int, ...]:
        return tuple(group.id for group, _ in self.groups if isinstance(group, Repeat))

    def comes_with(self, other: SlotPosition) -> bool:
        """Whether there is exactly one of this slot for each time that *other* can be there."""
        shared = zip(self.groups, other.groups, strict=False)
        inside = len(self.groups) <= len(other.groups)
        same = all(one[0] is two[0] and one[1] == two[1] for one, two in shared)
        return inside and same and not isinstance(self.slot, Free)


def _places(nodes: Sequence, around: SlotPosition) -> Iterator[SlotPosition]:
    label = around.label
    for index, node in enumerate(nodes):
        if isinstance(node, Slot):
            yield (place := SlotPosition(node, around.groups, label))
            if around.groups and index == 0 and is_labelled(place.symbol):
                label = place
            continue
        branches = node.branches if isinstance(node, Choice | AnyOrder) else (node.body,)
        for number, branch in enumerate(branches):
            yield from _places(
                branch, SlotPosition(around.slot, (*around.groups, (node, number)), label)
            )


class Siblings:
    """The slots of one element's content."""

    def __init__(self, parent: Element) -> None:
        self.parent = parent
        every = _places(parent.content, SlotPosition(parent, (), None))
        self.places = [p for p in every if not (isinstance(p.slot, Free) and p.slot.stray)]
        self.head = cache(self._head)  # Positions are compared by identity.
        self._layouts: dict[SlotPosition, list[SlotPosition]] = {}
        """For the head of a list whose records have several layouts, the element of each."""

    def is_deep(self, place: SlotPosition) -> bool:
        """Whether the slot may stand at any depth in the parent."""
        scattered = self.parent.scattered
        return bool(
            self.parent.unwrap
            or self.parent.document
            or self.parent.symbol.tag == FRAME
            or (scattered and place.symbol.tag in (scattered.tag, ""))
        )

    def step(self, place: SlotPosition) -> str:
        """From the parent to every node that fills the slot."""
        if isinstance(place.slot, Free):
            return self._run(place)
        if place.symbol.tag == FRAME:
            return "."
        if self.parent.symbol.tag == FRAME and is_plain(place.symbol):
            raise Inexpressible("only its place tells it from the text of a document")
        axis = "descendant::" if self.is_deep(place) else ""
        if layouts := self._layouts.get(place):
            tests = dict.fromkeys(f"self::{self._sole_test(each, layouts)}" for each in layouts)
            return f"{axis}*[{' or '.join(tests)}]"
        for test, rivals in self._tests(place):
            if (position := self._position(place, rivals)) is not None:
                return axis + test + position
        raise Inexpressible(_ALIKE)

    def _head(self, repeat: int) -> SlotPosition:
        """The first element that each record of a list has once, whatever its layout."""
        record = [place for place in self.places if repeat in place.lists]
        depth = next(k for k, (g, _) in enumerate(record[0].groups, 1) if _is_list(g, repeat))
        elements = [place for place in record if isinstance(place.slot, Element)]
        for place in elements:
            if len(place.groups) == depth:
                return place
        match record[0].groups[depth - 1][0]:
            case Repeat(body=(Choice(branches),)) if len(branches) == len(elements) == len(record):
                head = SlotPosition(Element(repeat, _ANYTHING), record[0].groups[:depth], None)
                self._layouts[head] = record
                return head
        raise Inexpressible("no one element starts each of its records")

    def last(self, place: SlotPosition) -> str:
        """From a sibling to the nearest node before it that fills the slot."""
        return f"preceding-sibling::{self._sole_test(place, [])}[1]"

    def _sole_test(self, place: SlotPosition, besides: list[SlotPosition]) -> str:
        """A description that fits no other slot, wherever that stands."""
        for test, rivals in self._tests(place):
            if all(rival in besides for rival in rivals):
                return test
        raise Inexpressible(_ALIKE)

    def hop(self, path: str, start: SlotPosition, end: SlotPosition, repeat: int) -> str:
        """*path*, which ends at *start*, on to *end* in the same record of a list of siblings."""
        head = self.head(repeat)
        if head in self._layouts:
            return f"{path}self::{self._sole_test(end, [])}"
        heads, others = list(self._tests(head))[-1]
        record = [place for place in self.places if repeat in place.lists]
        if start is not head:
            path += f"preceding-sibling::{heads}[1]/"
        if end is head:
            return path.rstrip("/")
        forward = record.index(end) > record.index(head)
        axis = "following-sibling::" if forward else "preceding-sibling::"
        low, high = sorted((record.index(head), record.index(end)))
        if isinstance(end.slot, Free):
            raise Inexpressible("it is free text in a list of siblings")
        for test, rivals in self._tests(end):
            between = [place for place in record[low + 1 : high] if place in rivals]
            if not all(place.comes_with(end) for place in between):
                continue
            rank = len(between) + 1
            if end.comes_with(head):
                return f"{path}{axis}{test}[{rank}]"
            if any(place in record and place not in between for place in rivals + others):
                continue
            if end.lists == head.lists:
                return f"{path}{axis}node()[self::{heads} or self::{test}][{rank}][self::{test}]"
            if forward and not between:
                return f"set:leading({path}{axis}node(), {path}{axis}{heads}[1])[self::{test}]"
        raise Inexpressible(_ALIKE)

    def _tests(self, place: SlotPosition) -> Iterator[tuple[str, list[SlotPosition]]]:
        """Ever closer descriptions of a slot, each with the other slots that it fits too."""
        symbol = place.symbol
        rivals = [p for p in self.places if p is not place and p.symbol.tag == symbol.tag]
        test = self._own_test(place)
        mark = self._mark(place)
        rivals = [rival for rival in rivals if not mark or mark in rival.symbol.marks]
        asked = set(symbol.tests) - {ANY_LABEL}
        rivals = [rival for rival in rivals if asked <= set(rival.symbol.tests)]
        if not mark and not symbol.tests:
            rivals += [other for other in self.places if isinstance(other.slot, Free)]
        if label := place.label:
            test += self._under(label)
            rivals = [rival for rival in rivals if rival.label is label]
        yield test, rivals
        apart = {rival: self._difference(rival, place) for rival in rivals}
        if excluded := " or ".join(dict.fromkeys(filter(None, apart.values()))):
            test, rivals = f"{test}[not({excluded})]", [r for r in rivals if not apart[r]]
            yield test, rivals
        yield from self._beside(place, test, rivals)

    def _beside(
        self, place: SlotPosition, test: str, rivals: list[SlotPosition]
    ) -> Iterator[tuple[str, list[SlotPosition]]]:
        """The description, by the element that always stands right before it or after it."""
        elements = [p for p in self.places if p is place or p.symbol.tag != TEXT]
        index = elements.index(place)
        for axis, near in (
            ("preceding", elements[:index][-1:]),
            ("following", elements[index + 1 :]),
        ):
            if rivals and near and near[0].comes_with(place) and near[0].groups == place.groups:
                other = self._own_test(near[0])
                if (
                    sum(self._own_test(p) == other for p in elements if type(p.slot) is Element)
                    == 1
                ):
                    yield f"{test}[{axis}-sibling::*[1][self::{other}]]", []

    def _own_test(self, place: SlotPosition) -> str:
        symbol, mark = place.symbol, self._mark(place)
        predicates = [mark_predicate(mark)] if mark else []
        tests = () if self._is_plain(place, mark) else symbol.tests
        predicates += [question_predicate(test, symbol.tag) for test in tests]
        kind = "text()" if symbol.tag == TEXT and tests else node_test(symbol.tag)
        return kind + "".join(f"[{each}]" for each in predicates)

    def _is_plain(self, place: SlotPosition, mark: str) -> bool:
        """Whether it is always there and has its mark to itself, so that its tests add nothing."""
        alike = (p for p in self.places if p is not place and p.symbol.tag == place.symbol.tag)
        return bool(mark) and not place.groups and not any(mark in p.symbol.marks for p in alike)

    def _mark(self, place: SlotPosition) -> str:
        """Of the marks that the fewest of its siblings share, the plainest."""
        symbol = place.symbol
        alike = [other for other in self.places if other.symbol.tag == symbol.tag]
        users = {mark: sum(mark in p.symbol.marks for p in alike) for mark in symbol.marks}
        fewest = min(users.values(), default=0)
        in_grid = symbol.tag in CELLS and all(other.comes_with(place) for other in alike)
        if not fewest or (fewest > 1 and in_grid):
            return ""  # A cell's column says more than a mark that it shares.
        return plainest({mark for mark, count in users.items() if count == fewest})

    def _difference(self, rival: SlotPosition, place: SlotPosition) -> str:
        """A predicate that holds for *rival* and not for *place*, or nothing."""
        if marks := set(rival.symbol.marks) - set(place.symbol.marks):
            return mark_predicate(plainest(marks))
        tests = [t for t in rival.symbol.tests if t not in place.symbol.tests and t != ANY_LABEL]
        return question_predicate(tests[0], rival.symbol.tag) if tests else ""

    def _any_label(self, label: SlotPosition) -> str:
        """What *label* has in common with the labels beside it, known or not."""
        if label.symbol.tag == TEXT:
            values = any(p.label and p.symbol.tag in (TEXT, "") for p in self.places)
            return 'text()[contains(., ":")]' if values else node_test(TEXT)
        labels = [p.symbol for p in self.places if is_labelled(p.symbol)]
        marks = [set(symbol.marks) for symbol in labels if symbol.tag == label.symbol.tag]
        shared = set.intersection(*marks)
        return node_test(label.symbol.tag) + (
            f"[{mark_predicate(plainest(shared))}]" if shared else ""
        )

    def _under(self, label: SlotPosition) -> str:
        tag = label.symbol.tag
        predicates = "".join(f"[{question_predicate(test, tag)}]" for test in label.symbol.tests)
        kind = self._any_label(label)
        if any(p.label is label and p.symbol.tag == tag for p in self.places):
            return f"[preceding-sibling::{kind}{predicates}]"  # its values look like labels
        return f"[preceding-sibling::{kind}[1]{predicates}]"

    def _position(self, place: SlotPosition, rivals: list[SlotPosition]) -> str | None:
        """A predicate that picks the slot from among its *rivals*, or None if there is none."""
        index = self.places.index(place)
        before = [rival for rival in rivals if self.places.index(rival) < index]
        after = [rival for rival in rivals if rival not in before]
        fixed_before = all(rival.comes_with(place) for rival in before)
        fixed_after = all(rival.comes_with(place) for rival in after)
        if place.lists:
            return _in_list(place, before, after) if fixed_before and fixed_after else None
        if not rivals:
            crowded = place.label and place.label.symbol.tag == place.symbol.tag
            return "[1]" if crowded else ""
        if fixed_before and all(place.comes_with(rival) for rival in after):
            return f"[{len(before) + 1}]"
        if fixed_after and all(place.comes_with(rival) for rival in before):
            return f"[last()-{len(after)}]" if after else "[last()]"
        if fixed_before and fixed_after:  # optional, so it is there only if all are
            return f"[last()={len(rivals) + 1}][{len(before) + 1}]"
        return None

    def _run(self, place: SlotPosition) -> str:
        """Free text is what lies between its neighbours."""
        if place.lists or self.is_deep(place):
            raise Inexpressible("it is free text in a list of siblings")
        step = "node()"
        others = self.places
        if label := place.label:
            step += f"[not(self::{self._any_label(label)})]{self._under(label)}"
            others = [other for other in others if other.label is label]
        index = others.index(place)
        for near, far, side in (
            ("preceding", "following", others[:index][::-1]),
            ("following", "preceding", others[index + 1 :]),
        ):
            for other in side:
                if isinstance(other.slot, Free):
                    raise Inexpressible("it is one of several free texts in an element")
                test = self._own_test(other)
                if other.comes_with(place):
                    rank = sum(p.comes_with(place) and self._own_test(p) == test for p in side)
                    step += f"[{near}-sibling::{test}" + (f"[{rank}]]" if rank > 1 else "]")
                    break
                step += f"[not(self::{test} or {far}-sibling::{test})]"
        return step


def _is_list(group: object, repeat: int) -> bool:
    return isinstance(group, Repeat) and group.id == repeat


def _in_list(place: SlotPosition, before: list[SlotPosition], after: list[SlotPosition]) -> str:
    """The positions of a repeated slot, among rivals of which each record has a fixed number."""
    inside = [rival for rival in before + after if rival.lists == place.lists]
    first = sum(rival not in inside for rival in before)
    last = sum(rival not in inside for rival in after)
    conditions = [f"position() > {first}"] if first else []
    conditions += [f"position() <= last() - {last}"] if last else []
    if inside:
        period = len(inside) + 1
        conditions.append(f"position() mod {period} = {(len(before) + 1) % period}")
    return f"[{' and '.join(conditions)}]" if conditions else ""
