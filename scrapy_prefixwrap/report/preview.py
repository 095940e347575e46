"""A crawled page, written again with its fields marked.

Nothing of the page is copied but its text and the names of some harmless tags. It has no link,
style, script or picture left, so there is nothing for a browser to run or fetch.
"""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from html import escape
from itertools import pairwise
from typing import NamedTuple

from lxml import etree
from lxml.etree import _Element

from scrapy_prefixwrap.page.text import INLINE, squeeze
from scrapy_prefixwrap.page.tokens import UNSEEN
from scrapy_prefixwrap.report.spots import Spot

KEPT = re.compile("a|b|blockquote|br|code|del|dl|em|h[1-6r]|i|[ou]l|p|pre|strong|su[bp]|table")
"""Tags that keep their name, as their parts do. Any other becomes a ``span`` or a ``div``."""
FOLDED = 200
"""Characters. A block that has more and no field, such as a menu, is folded away."""
QUOTED = 60
"""Characters of a folded block or of an attribute that are shown."""

_HIDDEN = UNSEEN | {"head"}
_SPACING = frozenset({"td", "th", "br"})
_PARTS = frozenset({"tr", "td", "th", "thead", "tbody", "tfoot", "li", "dt", "dd", "caption"})
"""Elements that can stand only in their own parent, and cannot be folded alone."""


class Preview(NamedTuple):
    markup: str
    unseen: list[tuple[int, str]]
    """Values that no visitor sees, from the head or from scripts, each with its field's number."""


def preview(root: _Element, spots: Iterable[Spot], numbers: Mapping[str, int]) -> Preview:
    """Marks name their field by its number, as ``data-field``."""
    page, unseen = _Marked(root), []
    for spot in spots:
        if not page.mark(spot, numbers[spot.name]):
            unseen.append((numbers[spot.name], spot.value))
    return Preview("".join(page.markup()), unseen)


def _events(root: _Element) -> Iterator[tuple[str, _Element, str]]:
    """The start and the end of each element that shows, each with the text that follows it."""
    for top in (root, *root.itersiblings("html")):
        walk = etree.iterwalk(top, events=("start", "end", "comment", "pi"))
        for event, element in walk:
            if event == "start" and element.tag in _HIDDEN:
                walk.skip_subtree()
            elif event == "start":
                yield event, element, element.text or ""
            else:
                shows = event == "end" and element.tag not in _HIDDEN
                yield "end" if shows else "", element, element.tail or ""


def _letters(text: str) -> str:
    return "".join(text.split())


class _Marked:
    """A place in the page is a count of letters, so that white space does not matter."""

    def __init__(self, root: _Element) -> None:
        self._events = list(_events(root))
        self._starts = [0]
        """Where the text of each event starts."""
        self._extents: dict[_Element, list[int]] = defaultdict(list)
        for event, element, text in self._events:
            if event:
                self._extents[element].append(self._starts[-1])
            self._starts.append(self._starts[-1] + len(_letters(text)))
        self._text = "".join(_letters(text) for *_, text in self._events)
        self._edges = set(self._starts)
        self._ranges: dict[int, list[tuple[int, int, int]]] = defaultdict(list)
        """For each event, the marks that touch its text: their start, end and field."""
        self._badges: dict[_Element, dict[int, str]] = defaultdict(dict)
        self._taken: set[tuple[int, int]] = set()
        self._holders: set[_Element] = set()

    def mark(self, spot: Spot, field: int) -> bool:
        within = [element for element in spot.within if element in self._extents]
        return (not spot.attribute and self._mark_text(spot, field, within)) or (
            self._mark_attribute(spot, field, within)
        )

    def _mark_text(self, spot: Spot, field: int, within: list[_Element]) -> bool:
        letters = _letters(spot.value)
        found = [start for each in within for start in self._occurrences(letters, each)]
        if not found:
            return False
        # A place that the field has not had yet, and a whole text before a part of one.
        start = min(
            found,
            key=lambda k: ((k, field) in self._taken, not {k, k + len(letters)} <= self._edges),
        )
        end = start + len(letters)
        if (start, field) not in self._taken:
            self._taken.add((start, field))
            first = bisect_right(self._starts, start) - 1
            for index in range(first, bisect_left(self._starts, end)):
                self._ranges[index].append((start, end, field))
                event, element, _ = self._events[index]
                self._hold(element if event == "start" else element.getparent())
        return True

    def _occurrences(self, letters: str, element: _Element) -> Iterator[int]:
        start, end = self._extents[element]
        while (start := self._text.find(letters, start, end)) >= 0:
            yield start
            start += len(letters) or 1

    def _mark_attribute(self, spot: Spot, field: int, within: list[_Element]) -> bool:
        inside = within if spot.attribute else (e for each in within for e in each.iter("*"))
        found = [
            element
            for element in inside
            if element in self._extents
            and any(spot.value in squeeze(str(value)) for value in element.values())
        ]
        if found:
            element = min(found, key=lambda each: field in self._badges[each])
            self._badges[element][field] = spot.value
            self._hold(element)
        return bool(found)

    def _hold(self, element: _Element | None) -> None:
        while element is not None and element not in self._holders:
            self._holders.add(element)
            element = element.getparent()

    def markup(self) -> Iterator[str]:
        folded = None
        for index, (event, element, text) in enumerate(self._events):
            if event == "start":
                if folded is None and self._is_foldable(element):
                    folded = element
                    yield f"<details><summary>{escape(self._opening(index))}</summary>"
                yield self._start_tag(element)
            elif event == "end":
                yield self._end_tag(element)
                if element is folded:
                    folded = None
                    yield "</details>"
            yield from self._marked_text(index, text)

    def _is_foldable(self, element: _Element) -> bool:
        start, end = self._extents[element]
        block = element.tag not in INLINE and element.tag not in _PARTS
        return block and element not in self._holders and end - start > FOLDED

    def _is_void(self, element: _Element) -> bool:
        """Whether it would only be a gap, now that its picture or its style is gone."""
        start, end = self._extents[element]
        return start == end and element not in self._holders and element.tag not in _SPACING

    def _opening(self, index: int) -> str:
        end = bisect_left(self._starts, self._starts[index] + QUOTED)
        return _short(" ".join(text for *_, text in self._events[index:end]) + " …")

    def _start_tag(self, element: _Element) -> str:
        if self._is_void(element):
            return ""
        if element.tag == "img":
            return '<span class="picture"></span>'
        spans = (name for name in ("colspan", "rowspan") if element.get(name, "").isdecimal())
        attributes = "".join(f' {name}="{element.get(name)}"' for name in spans)
        return f"<{_tag(element)}{attributes}>"

    def _end_tag(self, element: _Element) -> str:
        badges = "".join(
            f'<mark class="attribute first" data-field="{field}">{escape(_short(value))}</mark>'
            for field, value in self._badges.get(element, {}).items()
        )
        if element.tag in ("img", "br", "hr") or self._is_void(element):
            return badges
        end = f"</{_tag(element)}>"
        if element.tag == "tr" and badges:
            return f"<td>{badges}</td>{end}"
        return badges + end if element.tag in _PARTS else end + badges

    def _marked_text(self, index: int, text: str) -> Iterator[str]:
        ranges, offset = self._ranges.get(index, []), self._starts[index]
        if not ranges or not text.strip():
            yield escape(text)
            return
        places = [k for k, letter in enumerate(text) if not letter.isspace()]
        marks = [
            (
                places[max(start - offset, 0)],
                places[min(end - offset, len(places)) - 1] + 1,
                f'<mark data-field="{field}"' + ' class="first"' * (start >= offset) + ">",
                f'<mark data-field="{field}">',
            )
            for start, end, field in ranges
        ]
        for start, end in pairwise(sorted({0, len(text), *(k for m in marks for k in m[:2])})):
            tags = [
                first if low == start else rest
                for low, high, first, rest in marks
                if low <= start < high
            ]
            yield "".join(tags) + escape(text[start:end]) + "</mark>" * len(tags)


def _tag(element: _Element) -> str:
    if element.tag in _PARTS or KEPT.fullmatch(element.tag):
        return element.tag
    return "span" if element.tag in INLINE else "div"


def _short(text: str) -> str:
    text = squeeze(text)
    return text if len(text) <= QUOTED else text[: QUOTED - 1] + "…"
