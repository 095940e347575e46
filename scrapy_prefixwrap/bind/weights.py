"""The linear model that scores a column for a wanted field, and its tables of weights."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TypeAlias

Feature: TypeAlias = tuple[str, float]
"""One reason for or against a column: its name in a table of weights, and its strength."""

# Log odds, fitted to sites with known values as in ``python -m benchmarks.fit_names``. Clues that
# are rare on those sites are set by judgement, and "part" is lower, as it is often wrong.
NAMES = {
    # The words that stand with the column.
    "label": 6.8,
    "declared": 4.0,
    "class": 3.5,
    "unit": 2.9,
    "beside": 2.7,
    "name": 1.6,
    "around": 3.2,
    "exact words": 0.2,
    "abbreviation": 2.2,
    "description": 4.0,
    "missing word": -0.5,
    "other label": -0.2,
    # The kind of its values.
    "telling kind": 2.2,
    "common kind": 0.9,
    "only of its kind": 1.7,
    "wrong kind": -3.4,
    "usual words": 3.8,
    "repeated term": 1.0,
    "proper name": 1.7,
    "short term": 1.0,
    "figure": 0.7,
    "constant": -0.7,
    "prose": 1.6,
    "long summary": 0.8,
    "long body": 4.1,
    "main text": 2.1,
    "link": 3.6,
    "image": 3.7,
    "former price": -2.8,
    # Its prominence, for a title or a link.
    "main heading": 4.1,
    "heading": 1.5,
    "page title": 1.5,
    "linked": 1.8,
    "headline": 0.8,
    "named first": 1.2,
    "beside the headline": 3.3,
    "repeated title": -2.6,
    "main link": 2.3,
    # Its place.
    "in order": 3.8,
    "next in order": 1.1,
    "left over": 1.0,
    "late": -0.7,
    "furniture": -1.8,
    "hidden": -2.7,
    "missing": -2.3,
    # Its form.
    "one of a list": -2.2,
    "last of a list": -1.2,
    "list of one": -3.1,
    "joined list": -5.0,
    "split": -2.7,
    "label as value": -3.0,
    "label in value": -3.0,
    "template words": -2.1,
    "part": -1.2,
    "part of its kind": -0.9,
    "part of a labelled text": -0.9,
    "whole": -1.2,
    "whole title": -0.7,
}
NOT_FOUND = 3.0
"""The points of the rival that every column has: that the page lacks the field."""
BY_ORDER = ("in order", "next in order", "left over")
"""The clues that come from the other asked fields, and say nothing of the column itself."""

# Set by hand. Agreement with the examples outweighs all the rest.
EXAMPLES = {
    "examples": 12.0,
    "spelled": 1.0,  # letter for letter
    # What it gives on the pages and records that have no example.
    "likely values": 2.0,
    "constant": -0.6,
    "constant link": -0.6,  # rather a menu entry that the value happens to equal
    "filler": -0.1,  # a text that must be taken for null
    "filler like a value": -1.5,
    # Its place.
    "named": 0.35,
    "main heading": 0.15,  # It outlives the breadcrumbs and the buttons that repeat it.
    "hidden": -0.35,  # The user typed what a visitor sees.
    "short and hidden": -1.5,  # Many an attribute has a digit by chance.
    "searched": -0.45,  # A search does not notice that a page has another layout.
    "searched list": -0.12,
    "outside the record": -0.3,
    "fills every gap": -2.0,  # This cancels the "likely values" of a value that records share.
    "fragment": -0.2,
    "further place": -0.15,
    "repeats": 0.35,
    "counted": -0.5,
    "drops values": -0.7,
    # The part of a text.
    "part": -0.4,
    "long text": -0.05,  # for each doubling
    "crosses slots": -0.6,
    "tie": 0.02,
    # A field that is true or false.
    "named sign": 2.0,
    "recurring sign": 1.0,
    "badge": 0.5,
    "sign in words": 0.2,
    "sign of true": 0.15,
}


def points(features: Iterable[Feature], weights: Mapping[str, float]) -> float:
    """Return the sum of the features' strengths, each times its weight.

    >>> points([("label", 0.5), ("hidden", True)], {"label": 6.0, "hidden": -2.0})
    1.0
    """
    return sum(weights[name] * strength for name, strength in features)
