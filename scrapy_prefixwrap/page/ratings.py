"""Ratings that a page draws and does not write: a row of icons, or a bar of some width.

They are read as if they were attributes of the element around them, with names that start with
`DRAWN`: ``#icons=star.full|star.half`` and ``#width``.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import groupby, islice

from lxml.etree import _Element

DRAWN = "#"
MAX_ICONS = 10
"""No scale has more."""

_ICONS, _WIDTH = DRAWN + "icons=", DRAWN + "width"
_RATING = re.compile(r"star|rat(?:e|ing)|score", re.IGNORECASE)
_PERCENT = re.compile(r"(?<!-)width\s*:\s*([\d.]+%)")


def drawn_rating(elements: Sequence[_Element]) -> str:
    """The name by which the rating of such elements is read, or nothing if they have none."""
    if any(len(each) > MAX_ICONS or (each.text or "").strip() for each in elements):
        return ""
    first = elements[0]
    around = first, *islice(first.iterchildren("*"), 1), *islice(first.iterancestors(), 1)
    if not _RATING.search(" ".join(map(_icon, around))):
        return ""
    if len({read_drawn(each, _WIDTH) for each in elements} - {""}) > 1:
        return _WIDTH
    if any(text.strip() for each in elements for text in each.itertext()):
        return ""
    rows = {tuple(map(_icon, each.iterchildren("*"))) for each in elements}
    runs = [[icon for icon, _ in groupby(row)] for row in rows]
    order = max(runs, key=len)  # full, perhaps half, empty
    in_order = all(run == [icon for icon in order if icon in run] for run in runs)
    if len(rows) < 2 or not in_order or len(order) > 3 or max(map(len, rows)) < 3:
        return ""
    return _ICONS + "|".join(order[:-1] or order)


def read_drawn(element: _Element, name: str) -> str:
    if name == _WIDTH:
        return found[1] if (found := _PERCENT.search(element.get("style", ""))) else ""
    full, _, half = name.removeprefix(_ICONS).partition("|")
    icons = list(map(_icon, element.iterchildren("*")))
    halves = icons.count(half) if half else 0
    # A second kind of icon that the sample did not have may be half full.
    is_known = len(set(icons) - {full, half}) < 2
    return f"{icons.count(full) + halves / 2:g}" if icons and is_known else ""


def _icon(element: _Element) -> str:
    picture = element.get("src", "").rpartition("/")[2]
    return ".".join(re.findall(r"[\w-]+", f"{element.get('class', '')} {picture}"))
