"""The points that each clue is worth, at full strength, that a column is an asked field."""

from __future__ import annotations

from typing import TypeAlias

Clue: TypeAlias = tuple[str, float]
"""A clue's name, and its strength."""

# Fitted to sites with known values by ``python -m benchmarks.fit_names``, then adjusted for the
# fields that a page does not have, of which those sites hold no example.
POINTS = {
    # The words that stand with the column.
    "label": 7.0,
    "declared": 4.2,
    "class": 3.5,
    "unit": 3.0,
    "beside": 2.7,
    "name": 1.8,
    "around": 3.5,
    "further words": 0.3,
    "exact words": 0.3,
    "abbreviation": 2.2,
    "description": 4.0,
    "missing word": -0.6,
    "other label": -0.8,
    # The kind of its values.
    "telling kind": 2.3,
    "common kind": 0.9,
    "only of its kind": 1.8,
    "wrong kind": -3.7,
    "usual words": 3.6,
    "repeated term": 1.1,
    "prose": 1.7,
    "long summary": 0.9,
    "long body": 4.1,
    "main text": 2.1,
    "link": 3.6,
    "image": 3.6,
    "former price": -3.0,
    # Its prominence, for a title or a link.
    "main heading": 4.1,
    "heading": 1.7,
    "page title": 1.5,
    "linked": 2.0,
    "headline": 1.2,
    "named first": 1.4,
    "beside the headline": 3.3,
    "repeated title": -2.6,
    "main link": 2.1,
    # Its place.
    "in order": 4.2,
    "left over": 1.4,
    "late": -0.7,
    "furniture": -1.6,
    "hidden": -2.5,
    "missing": -2.5,
    # Its form.
    "one of a list": -2.2,
    "last of a list": -1.1,
    "list of one": -3.0,
    "joined list": -5.0,
    "split": -2.7,
    "label as value": -3.0,
    "label in value": -1.5,
    "part": -0.4,
    "part of its kind": -0.9,
    "part of a labelled text": -0.8,
    "whole": -1.2,
    "whole title": -0.7,
}
BY_ORDER = ("in order", "left over")
"""The clues that come from the other asked fields, and say nothing of the column itself."""
