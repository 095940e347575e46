"""The text that a page shows, indexed so that a value can be found and marked in it.

Unlike `page.index`, it keeps every character and tag, since the page is written out again.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from lxml import etree
from lxml.etree import _Element

_WORD = re.compile(r"\w+|\S")
_WITHOUT_TEXT = frozenset({"head", "noscript", "script", "style", "svg", "template"})

Place = tuple[int, int] | _Element
"""A stretch of a page's text, or an element that has a value in an attribute."""


class Run(NamedTuple):
    """A tag, and the text that follows it."""

    event: str
    """``start``, ``end``, or ``comment`` for a node that is no element."""
    element: _Element
    text: str
    start: int
    end: int
    """A text that is not shown, such as a script's, ends where it starts."""


class PageText:
    """A position is a count of characters other than white space, so spacing does not matter."""

    def __init__(self, root: _Element) -> None:
        self.runs = list(_runs(root))
        shown = [run for run in self.runs if run.end > run.start]
        words = [word for run in shown for word in _WORD.findall(run.text)]
        self.letters = "".join(words)
        self.word_edges = {0, *accumulate(map(len, words))}
        self.run_edges = {0, *(run.end for run in shown)}
        self.extents: dict[_Element, list[int]] = defaultdict(list)
        """The start and the end of each element's text."""
        for run in self.runs:
            self.extents[run.element].append(run.start)

    def element_at(self, position: int) -> _Element:
        run = self.runs[bisect_right(self.runs, position, key=lambda run: run.end)]
        parent = run.element.getparent()
        return run.element if run.event == "start" or parent is None else parent

    def find(self, value: str) -> Iterator[tuple[int, int]]:
        """The start and the end of each occurrence of *value*."""
        letters, end = "".join(value.split()), 0
        while letters and (start := self.letters.find(letters, end)) >= 0:
            end = start + len(letters)
            yield start, end


def is_shown(element: _Element) -> bool:
    return _WITHOUT_TEXT.isdisjoint(each.tag for each in (element, *element.iterancestors()))


def _runs(root: _Element) -> Iterator[Run]:
    position = hidden_depth = 0
    for top in (root, *root.itersiblings("html")):  # lxml puts what follows </html> beside it
        for event, element in etree.iterwalk(top, events=("start", "end", "comment", "pi")):
            if element.tag in _WITHOUT_TEXT:
                hidden_depth += 1 if event == "start" else -1
            text = (element.text if event == "start" else element.tail) or ""
            end = position + (0 if hidden_depth else len("".join(text.split())))
            yield Run("comment" if event == "pi" else event, element, text, position, end)
            position = end
