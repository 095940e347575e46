"""Which fields a user most likely came for."""

from __future__ import annotations

import re
from collections.abc import Sequence

from scrapy_prefixwrap.report.page_text import PageText
from scrapy_prefixwrap.report.spots import Spot
from scrapy_prefixwrap.schema.model import Field

_NUMBERED = re.compile(r"_\d+$")


def likelihood(
    field: Field, coverage: float, values: Sequence[object], seen: Sequence[tuple[PageText, Spot]]
) -> float:
    """A score to sort by. *seen* has the field's first spot on each page that shows it.

    Each sign of a wanted field counts one, and the sum is weighed by how often there is a value.
    """
    is_title = any(_is_within(text, spot, "h1") for text, spot in seen)
    is_heading = is_title or any(_is_within(text, spot, "h2", "h3", "h4") for text, spot in seen)
    signs = (
        len(set(map(str, values))) / (len(values) or 1),
        bool(seen),
        any(isinstance(spot.place, tuple) for _, spot in seen),
        is_title,
        is_heading,
        bool(field.label or field.header or is_heading),
        bool(field.kind and field.kind.name == "price"),
        not _NUMBERED.search(field.name),
    )
    return coverage * sum(signs)


def _is_within(text: PageText, spot: Spot, *tags: str) -> bool:
    if not isinstance(spot.place, tuple):
        return False
    extents = (text.extents[each] for each in text.runs[0].element.iter(*tags))
    return any(start <= spot.place[0] < end for start, end in extents)
