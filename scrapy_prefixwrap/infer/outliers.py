"""What one page or a few have against all the rest must not decide the grammar."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from lxml.etree import _Element

from scrapy_prefixwrap.infer.lists import LISTED
from scrapy_prefixwrap.infer.occurrences import Row

MIN_SHARE_OF_MARKUP = 0.4
"""A page is foreign if it has less of the usual mark-up than this, and mostly its own."""
MIN_DIFFERENCE = 10
"""Kinds of element. Fewer may be one block of a small page in two versions."""
MIN_USUAL = 14
"""Rows that must agree before one that differs is taken for an accident."""


def foreign_pages(roots: Sequence[_Element]) -> list[int]:
    """Return the numbers of the pages that differ from a majority with a common template."""
    kinds = [_kinds(root) for root in roots]
    counts = Counter(kind for each in kinds for kind in each)
    usual = {kind for kind, count in counts.items() if 2 * count > len(roots)}
    foreign = [
        page
        for page, own in enumerate(kinds)
        if len(own & usual) < MIN_SHARE_OF_MARKUP * min(len(usual), len(own))
        and len(own ^ usual) >= MIN_DIFFERENCE
    ]
    return foreign if 3 * len(foreign) <= len(roots) else []


def without_odd_row(rows: list[Row]) -> list[Row]:
    """The others, if one longer row alone would make a list of what they all have in one way.

    A single link or list item is likely to be a list of one, so that is left to become a list.
    """
    words = [tuple(each.symbol for each in row) for row in rows]
    word, count = Counter(words).most_common(1)[0]
    if count < MIN_USUAL or count != len(rows) - 1 or any(each.tag in LISTED for each in word):
        return []
    return [row for row, own in zip(rows, words, strict=True) if own == word]


def _kinds(root: _Element) -> set[tuple[str, str, str | None]]:
    """Each element of the body by its parent's tag, its own tag and its class."""
    elements = (each for body in root.iter("body") for each in body.iterdescendants("*"))
    return {(e.getparent().tag, e.tag, e.get("class")) for e in elements}  # type: ignore[union-attr]
