"""An element's text in the lines that a browser shows, and the labelled values among them."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from lxml.etree import _Element

from scrapy_prefixwrap.page.text import INLINE, SEPARATORS, label_of, split_label, squeeze
from scrapy_prefixwrap.page.tokens import HIDDEN

_BAR = re.compile(r"[|·•｜]")
_CLAUSE_END = re.compile(r"[,;] ")
_LABEL_TAGS = frozenset({"dt", "th"})


def lines_of(element: _Element) -> list[str]:
    """A term or a row's header ends in a colon, as any other label does."""
    return [line for line in map(squeeze, "".join(_pieces(element)).split("\0")) if line]


def _pieces(element: _Element) -> Iterator[str]:
    pending: list[str | _Element] = [element]
    while pending:
        part = pending.pop()
        if isinstance(part, str):
            yield part
        elif part.tag not in HIDDEN and part.tag != "head":
            edge = "" if part.tag in INLINE else "\0"
            yield edge + (part.text or "")
            pending.append(":\0" if part.tag in _LABEL_TAGS else edge)
            for child in reversed(part):
                pending += child.tail or "", child


def labelled_lines(element: _Element) -> Iterator[tuple[str, str]]:
    """Each label as it is written, with the rest of its line or else with the next line.

    >>> from lxml.html import fromstring
    >>> list(labelled_lines(fromstring("<p>1999, Town: Oslo | Wood:<br>oak</p>")))
    [('Town', 'Oslo'), ('Wood', 'oak')]
    """
    lines = [split_label(part) for line in lines_of(element) for part in _BAR.split(line)]
    for (before, colon, rest), following in pairwise([*lines, ("", "", "")]):
        label = _CLAUSE_END.split(before)[-1].strip(SEPARATORS)
        value = rest.strip(" :") or ("" if following[1] else following[0].strip())
        if colon and value.strip(SEPARATORS) and label_of(label):
            yield label, value


def labelled_values(element: _Element) -> dict[str, list[str]]:
    """By each label in its one spelling, the different values that stand beside it."""
    values: dict[str, list[str]] = defaultdict(list)
    for label, value in labelled_lines(element):
        if value not in (known := values[label_of(label)]):
            known.append(value)
    return values
