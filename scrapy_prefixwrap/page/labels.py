"""An element's text in the lines that a browser shows, and the labelled values among them."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from lxml.etree import _Element

from scrapy_prefixwrap.page.text import INLINE
from scrapy_prefixwrap.page.tokens import HIDDEN
from scrapy_prefixwrap.text import SEPARATORS, label_of, split_label, squeeze

_BAR = re.compile(r"[|·•｜]")
_CLAUSE_END = re.compile(r"[,;] ")
_LABEL_TAGS = frozenset({"dt", "th"})


def lines_of(element: _Element) -> list[str]:
    """A term or a row's header ends in a colon, as any other label does."""
    return list(filter(None, map(str.strip, squeeze("".join(_pieces(element))).split("\0"))))


def _pieces(element: _Element) -> list[str]:
    pieces: list[str] = []
    entered: list[tuple[Iterator[_Element], str]] = [(iter([element]), "")]
    while entered:
        for child in entered[-1][0]:
            tail = "" if child is element else child.tail or ""
            if (tag := child.tag) in HIDDEN or tag == "head":
                pieces.append(tail)
                continue
            edge = "" if tag in INLINE else "\0"
            end = ":\0" if tag in _LABEL_TAGS else edge
            pieces += edge, child.text or ""
            if len(child):
                entered.append((iter(child), end + tail))
                break
            pieces += end, tail
        else:
            pieces.append(entered.pop()[1])
    return pieces


def labelled_lines(element: _Element) -> Iterator[tuple[str, str]]:
    """Each label as it is written, with the rest of its line or else with the next line.

    >>> from lxml.html import fromstring
    >>> list(labelled_lines(fromstring("<p>1999, Town: Oslo | Wood:<br>oak</p>")))
    [('Town', 'Oslo'), ('Wood', 'oak')]
    """
    for line, following in pairwise([*_BAR.split("|".join(lines_of(element))), ""]):
        if ":" not in line and "：" not in line:
            continue
        before, colon, rest = split_label(line)
        label = _CLAUSE_END.split(before)[-1].strip(SEPARATORS)
        value = rest.strip(" :") or ("" if split_label(following)[1] else following.strip())
        if colon and value.strip(SEPARATORS) and label_of(label):
            yield label, value


def labelled_values(element: _Element) -> dict[str, list[str]]:
    """By each label in its one spelling, the different values that stand beside it."""
    values: dict[str, list[str]] = defaultdict(list)
    for label, value in labelled_lines(element):
        if value not in (known := values[label_of(label)]):
            known.append(value)
    return values
