"""Tell the pages of a sample that have another template than the rest."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from lxml.etree import _Element

FOREIGN = 0.4
"""A page is foreign if it has less of the usual mark-up than this, and mostly its own."""
MIN_DIFFERENCE = 10
"""Kinds of element. Fewer may be one block of a small page in two versions."""


def foreign_pages(roots: Sequence[_Element]) -> list[int]:
    """Their numbers. It takes a majority with a template in common to find any."""
    kinds = [_kinds(root) for root in roots]
    counts = Counter(kind for each in kinds for kind in each)
    usual = {kind for kind, count in counts.items() if 2 * count > len(roots)}
    foreign = [
        page
        for page, own in enumerate(kinds)
        if len(own & usual) < FOREIGN * min(len(usual), len(own))
        and len(own ^ usual) >= MIN_DIFFERENCE
    ]
    return foreign if 3 * len(foreign) <= len(roots) else []


def _kinds(root: _Element) -> set[tuple[str, str, str | None]]:
    """Each element of the body by its parent's tag, its own tag and its class."""
    parents = (each for body in root.iter("body") for each in body.iter("*"))
    return {(p.tag, e.tag, e.get("class")) for p in parents for e in p.iterchildren("*")}
