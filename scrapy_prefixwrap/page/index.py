"""The texts that a page shows, in order, and which of them are labels."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import cast

from lxml.etree import _Element, iterwalk

from scrapy_prefixwrap.page.text import LABEL_TAGS
from scrapy_prefixwrap.page.tokens import UNSEEN
from scrapy_prefixwrap.text import COLONS, MAX_LABEL, is_separator, label_of, squeeze


class PageIndex:
    """A page's `texts`, the element of each, and the `spans` of texts that elements hold.

    It needs no grammar, so it serves any page. Its labels are those that one page alone shows.
    """

    def __init__(self, root: _Element) -> None:
        self.texts: list[str] = []
        self.spans: dict[_Element, range] = {}
        self.parents: list[_Element] = []
        starts: list[int] = []
        walker = iterwalk(root, events=("start", "end", "comment"))
        for event, element in cast("Iterator[tuple[str, _Element]]", walker):
            if event != "start":
                if event == "end":
                    self.spans[element] = range(starts.pop(), len(self.texts))
                self._add(element.tail, element.getparent())
                continue
            starts.append(len(self.texts))
            if element.tag in UNSEEN or element.tag == "head":
                walker.skip_subtree()
            else:
                self._add(element.text, element)

    def _add(self, text: str | None, parent: _Element | None) -> None:
        if text and parent is not None and not is_separator(text):
            self.texts.append(squeeze(text))
            self.parents.append(parent)

    def is_label(self, at: int) -> bool:
        """Whether there is a text at this index, and its colon or its element makes it a label."""
        is_there = 0 <= at < len(self.texts)
        return is_there and (self.texts[at].endswith(COLONS) or self.parents[at].tag in LABEL_TAGS)

    @cached_property
    def labels(self) -> dict[str, bool]:
        """Each short text in the spelling of `label_of`, and whether it is marked as a label.

        A class such as ``label`` marks it too, unless the text is more often without one. A
        filter's chip has such a class, and the text of a value.
        """
        marked: dict[str, bool] = defaultdict(bool)
        styled: Counter[str] = Counter()
        for at, text in enumerate(self.texts):
            if 1 < len(text) <= MAX_LABEL and (label := label_of(text)):
                marked[label] |= self.is_label(at)
                styled[label] += 1 if "label" in self.parents[at].get("class", "") else -1
        return {label: marked[label] or styled[label] >= 0 for label in marked}
