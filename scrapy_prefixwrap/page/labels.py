"""The labelled values among an element's lines, which a search by label finds.

It has one page and no grammar, so a label is what a colon says is one. `infer.labels` has a whole
sample, and can so know a label by its recurring. Both spell it with `text.label_of`.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from lxml.etree import _Element

from scrapy_prefixwrap.page.text import lines_of
from scrapy_prefixwrap.text import SEPARATORS, label_of, split_label

_BAR = re.compile(r"[|·•｜]")
_CLAUSE_END = re.compile(r"[,;] ")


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
