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
    "label": 5.8,
    "before": 4.3,
    "declared": 4.2,
    "class": 4.8,
    "unit": 2.2,
    "after": 2.3,
    "address": 4.1,
    "around": 3.4,
    "name": 1.3,
    "description": 4.0,
    "every word": 2.6,
    "abbreviation": 3.1,
    "unnamed": -0.4,
    "other label": -0.4,
    # The kind of the values.
    "telling kind": 2.7,
    "common kind": 1.6,
    "first telling kind": 1.6,
    "kicker": 3.6,
    "counted": 2.1,
    "counts up": 2.6,
    "wrong kind": -1.7,
    "other kind": -2.4,
    "usual words": 4.4,
    "repeated": -0.6,
    "proper name": 0.9,
    "short term": 1.2,
    "figure": 1.1,
    "constant": -2.5,
    "prose": 1.1,
    "short prose": -2.9,
    "long summary": 1.4,
    "long body": 4.4,
    "main text": 1.2,
    "link": 3.0,
    "image": 3.7,
    "former price": 3.0,
    "present price for former": -8.0,
    "former price for present": -2.9,
    # The prominence of a title or a link.
    "main heading": 2.7,
    "heading": 1.1,
    "linked": 1.3,
    "headline": 0.8,
    "headline as other": -0.7,
    "repeated title": -2.2,
    "numbered title": -2.9,
    "main link": 2.9,
    # The place.
    "on the page": 0.8,
    "in a record": 1.2,
    "far": -1.8,
    "hidden": -4.6,
    "missing": -3.2,
    "missing though named": -3.0,
    "uncut": -1.0,
    "not suggested": -1.9,
    # Whose value it is.
    "furniture": -1.3,
    "in a menu": -0.5,
    "in a card": -5.0,
    "in page title": 2.1,
    "in URL": 1.7,
    "in teasers": 3.0,
    "lead": 2.7,
    "claimed": -4.0,
    # The extent of a value.
    "label as value": -3.0,
    "label in value": -3.6,
    "template words": -1.5,
    "numbered": 2.0,
    "without its caption": 0.6,
    "one paragraph": -2.5,
    "part of a named text": -2.6,
    "part of prose": -2.0,
    "cut words": -3.0,
    "cut start": -1.3,
    "cut end": -1.0,
    "whole": -0.8,
    "whole title": -1.8,
    "whole of blocks": -1.5,
    "runs on": -3.0,
    # One value or a list.
    "one of a list": -2.1,
    "last of a list": -1.5,
    "several as one": -1.6,
    "entry of records": -0.8,
    "opening record": 2.3,
    "value of a record": -1.7,
    "breadcrumb": 2.0,
    "list of one": -3.1,
    "joined list": -5.4,
    "split": -2.2,
}
NOT_FOUND = 3.0
"""The points of the rival that every column has: that the page lacks the field."""

# Agreement with the examples outweighs all the rest. These were set by hand, and stay since those
# of ``python -m benchmarks.fit_weights examples`` do no better on sites that the fit left out.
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
    "in a card": -0.5,
    "in a menu": -0.2,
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

# Three points carry a name. Most are fitted by ``python -m benchmarks.fit_weights redesigns``.
REDESIGNS = {
    # The values.
    "same pages": 6.0,
    "same values": 3.1,
    "shape": 3.4,
    "same form": 1.3,
    "same words": 1.65,
    "only look-alike": 1.4,  # the only price, say, or the only prose that is on as many pages
    "joined": -2.0,
    "other count": -2.5,
    "other coverage": -1.65,
    "other variety": -3.0,
    "other data": -inf,
    # What stands around them.
    "same label": 2.15,
    "same before": 0.9,
    "same declared": 2.4,
    "same class": 1.7,
    "same after": 1.05,
    "same around": 0.5,
    "same term": 0.4,
    "same role": 1.05,
    "same neighbour": 1.0,
    "other label": -2.5,
    "bare": -1.45,  # few values, and nothing around them that stood around the old ones
    # The place.
    "part": -0.3,
    "fragment": -1.75,
    "of several slots": -1.0,
    "in a card": -6.0,  # Only the values of the same pages outweigh it.
    "other medium": -0.7,  # A copy in a script or an attribute may be shortened or escaped.
    "in a record": 1.55,  # The other fields of the record must match too.
    "further place": 0.1,
}


def points(features: Iterable[Feature], weights: Mapping[str, float]) -> float:
    """Return the sum of the features' strengths, each times its weight.

    >>> points([("label", 0.5), ("hidden", True)], {"label": 6.0, "hidden": -2.0})
    1.0
    """
    return sum(weights[name] * strength for name, strength in features)
