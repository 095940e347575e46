"""The linear model that scores a column for a wanted field, and its tables of weights."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from math import inf
from typing import TypeAlias

Feature: TypeAlias = tuple[str, float]
"""One reason for or against a column: its name in a table of weights, and its strength."""

# Log odds. They are fitted to sites with known values by ``python -m benchmarks.fit_names``.
NAMES = {
    # Where the words of the name stand.
    "label": 7.0,
    "before": 4.5,
    "declared": 3.9,
    "class": 5.0,
    "unit": 2.6,
    "after": 2.5,
    "hint": 2.8,
    "address": 3.4,
    "around": 3.4,
    "name": 1.3,
    "second words": 0.7,
    "exact words": -0.1,
    "abbreviation": 2.1,
    "description": 4.0,
    "words of its kind": 0.0,
    "every word": 3.0,
    "some word": 1.0,
    "narrower words": 0.0,
    "other words": -0.2,
    "other label": -0.2,
    # The kind of the values.
    "telling kind": 2.7,
    "common kind": 1.0,
    "only telling kind": 1.0,
    "first telling kind": 0.7,
    "only common kind": 1.0,
    "first common kind": -0.3,
    "bare kind": 0.5,
    "wrong kind": -3.2,
    "other kind": -1.8,
    "usual words": 4.6,
    "repeated term": 0.7,
    "repeated code": -1.6,
    "proper name": 1.0,
    "linked name": -0.1,
    "short term": 0.8,
    "figure": 0.4,
    "constant": -1.0,
    "prose": 1.7,
    "long summary": 1.4,
    "long body": 4.2,
    "main text": 1.6,
    "link": 3.3,
    "image": 3.7,
    "former price": 3.0,
    "present price for former": -3.5,
    "former price for present": -3.7,
    # The prominence of a title or a link.
    "main heading": 3.3,
    "heading": 1.6,
    "linked": 2.1,
    "headline": 1.7,
    "headline as name": 0.4,
    "headline as other": -1.3,
    "beside the headline": 3.5,
    "repeated title": -2.3,
    "main link": 2.7,
    # The place.
    "in a record": 0.9,
    "far": -1.7,
    "close": 0.4,
    "above the headline": -0.2,
    "hidden": -3.8,
    "undisplayed": -0.8,
    "missing": -2.9,
    "missing though named": -2.4,
    "uncut": -0.3,
    "not suggested": -1.3,
    # Whose value it is.
    "furniture": -1.6,
    "in a menu": -1.4,
    "in a card": -5.0,
    "title in page title": 1.9,
    "in page title": 0.0,
    "in URL": 1.4,
    "in teasers": 1.5,
    "declared too": 0.3,
    "lead": 1.9,
    "claimed": -3.1,
    "left over": 3.0,
    # The extent of a value.
    "label as value": -3.1,
    "label in value": -3.5,
    "template words": -2.5,
    "numbered": 2.0,
    "part": -0.6,
    "part of prose": -2.0,
    "part of its kind": -1.3,
    "part of a labelled text": -0.8,
    "cut words": -1.9,
    "cut start": -1.2,
    "cut end": -0.9,
    "whole": -0.2,
    "whole title": -0.8,
    "whole of blocks": -1.5,
    "whole of many": -1.2,
    "holds labels": -1.0,
    "holds furniture": -1.0,
    "holds a list": -0.7,
    "runs on": -3.0,
    # One value or a list.
    "one of a list": -1.9,
    "last of a list": -1.4,
    "several as one": -1.2,
    "paragraphs as one": -1.7,
    "entry of records": -1.2,
    "opening record": 0.3,
    "breadcrumb": 2.0,
    "list of one": -3.1,
    "joined list": -5.2,
    "split": -2.3,
}
NOT_FOUND = 3.0
"""The points of the rival that every column has: that the page lacks the field."""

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

# Set on redesigns of real sites, some with a field taken out. Three points carry a name.
REDESIGNS = {
    # The values.
    "same pages": 6.0,
    "same values": 3.0,
    "shape": 3.0,
    "same form": 1.0,
    "same words": 1.5,
    "only look-alike": 1.25,  # the only price, say, or the only prose that is on as many pages
    "joined": -2.0,
    "other amount": -1.0,
    "other data": -inf,
    # What stands around them.
    "same label": 2.5,
    "same before": 1.0,
    "same declared": 2.5,
    "same class": 2.0,
    "same after": 1.25,
    "same around": 0.5,
    "same term": 1.0,
    "same role": 1.0,
    "same neighbour": 1.0,
    "other label": -2.5,
    "bare": -1.5,  # few values, and nothing around them that stood around the old ones
    # The place.
    "part": -0.3,
    "fragment": -1.5,
    "crosses slots": -1.0,
    "other medium": -0.75,  # A copy in a script or an attribute may be shortened or escaped.
    "in a record": 1.0,  # The other fields of the record must match too.
    "further place": 0.1,
}


def points(features: Iterable[Feature], weights: Mapping[str, float]) -> float:
    """Return the sum of the features' strengths, each times its weight.

    >>> points([("label", 0.5), ("hidden", True)], {"label": 6.0, "hidden": -2.0})
    1.0
    """
    return sum(weights[name] * strength for name, strength in features)
