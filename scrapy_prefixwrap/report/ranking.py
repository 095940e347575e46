"""Which fields a user most likely came for."""

from __future__ import annotations

import re
from collections.abc import Sequence

from scrapy_prefixwrap.report.spots import Spot
from scrapy_prefixwrap.wrapper.fields import Field

UNSEEN_WEIGHT = 0.4
"""Of a value that is no text on the page, such as a link or the page's metadata."""
CONTROL_WEIGHT = 0.1
"""Of a value that never varies, or that stands in a menu or a button."""

_NUMBERED = re.compile(r"_\d+$")


def likelihood(field: Field, values: Sequence[object], spots: Sequence[Spot]) -> float:
    """Return a score to sort by: one point for each sign of a wanted field, weighed by its place.

    *spots* has the field's first spot on each page that shows it.
    """
    tags = {each.tag for spot in spots for each in (spot.element, *spot.element.iterancestors())}
    is_heading = not tags.isdisjoint(("h1", "h2", "h3", "h4"))
    distinct = len(set(map(str, values)))
    signs = (
        1 + distinct / (len(values) or 1),
        "h1" in tags,
        is_heading,
        bool(field.label or field.header or is_heading),
        bool(field.kind and field.kind.name == "price"),
        not _NUMBERED.search(field.name),
    )
    if distinct == 1 < len(values) or (spots and all(map(_is_control, spots))):
        return CONTROL_WEIGHT * sum(signs)
    is_text = any(isinstance(spot.place, tuple) for spot in spots)
    return sum(signs) * (1 if is_text else UNSEEN_WEIGHT)


def _is_control(spot: Spot) -> bool:
    """Whether the spot is in a menu, the page's footer, or something styled as a button."""
    around = [spot.element, *spot.element.iterancestors()]
    classes = {name for each in around[:2] for name in each.get("class", "").split()}
    tags = {each.tag for each in around}
    is_menu = "nav" in tags or "button" in tags or ("footer" in tags and "article" not in tags)
    return is_menu or not classes.isdisjoint(("btn", "button"))
