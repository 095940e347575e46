"""Ratings that a page draws and does not write: a row of icons, or a bar of some width.

They are read as if they were attributes of the element around them, with names that start with
`DRAWN`.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import islice

from lxml.etree import _Element

DRAWN = "#"
WIDTH = "#width"
ICONS = "#icons"
"""Every icon counts, unless its name says that it is empty or half full."""
FULL_ICONS = "#full-icons"
"""Only an icon whose name says that it is full, or half full, counts."""
MAX_ICONS = 10
"""No scale has more."""

_RATING = re.compile(r"star|rat(?:e|ing)|score", re.IGNORECASE)
_PERCENT = re.compile(r"(?<!-)width\s*:\s*([\d.]+%)")
_FILLS = (
    (0.5, frozenset({"half"})),
    (0.0, frozenset("empty off o outline blank inactive grey gray far regular".split())),
    (1.0, frozenset("full fill filled on active checked solid".split())),
)


def drawn_rating(elements: Sequence[_Element]) -> str:
    """The name by which the rating of such elements is read, or nothing if they have none."""
    if any(len(each) > MAX_ICONS or (each.text or "").strip() for each in elements):
        return ""
    first = elements[0]
    around = first, *islice(first.iterchildren("*"), 1), *islice(first.iterancestors(), 1)
    if not _RATING.search(" ".join(map(_name, around))):
        return ""
    if len({read_drawn(each, WIDTH) for each in elements} - {""}) > 1:
        return WIDTH
    if max(map(len, elements)) < 3 or any(t.strip() for each in elements for t in each.itertext()):
        return ""
    fills = {_name(icon): _fill(icon) for each in elements for icon in each.iterchildren("*")}
    if list(fills.values()).count(None) > 1:
        return ""  # nothing says which of them is the full one
    name = FULL_ICONS if 1 in fills.values() else ICONS
    return name if len({read_drawn(each, name) for each in elements}) > 1 else ""


def read_drawn(element: _Element, name: str) -> str:
    if name == WIDTH:
        return found[1] if (found := _PERCENT.search(element.get("style", ""))) else ""
    fills = list(map(_fill, element.iterchildren("*")))
    return f"{sum(name == ICONS if each is None else each for each in fills):g}" if fills else ""


def _fill(icon: _Element) -> float | None:
    words = re.findall("[a-z]+", _name(icon).lower())
    return next((fill for fill, names in _FILLS if not names.isdisjoint(words)), None)


def _name(element: _Element) -> str:
    return f"{element.get('class', '')} {element.get('src', '').rpartition('/')[2]}"
