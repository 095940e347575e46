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
    "label": 6.2,
    "before": 4.7,
    "declared": 4.2,
    "class": 5.0,
    "unit": 3.4,
    "after": 2.6,
    "address": 3.4,
    "around": 3.5,
    "name": 1.5,
    "description": 4.0,
    "every word": 3.1,
    "some word": 1.0,
    "other label": -0.4,
    # The kind of the values.
    "telling kind": 2.8,
    "common kind": 1.1,
    "only telling kind": 1.2,
    "first telling kind": 1.3,
    "only common kind": 1.0,
    "wrong kind": -2.0,
    "other kind": -2.3,
    "usual words": 4.5,
    "repeated term": 0.6,
    "proper name": 0.8,
    "short term": 1.0,
    "figure": 0.5,
    "constant": -1.1,
    "prose": 1.6,
    "short prose": -3.0,
    "long summary": 1.4,
    "long body": 4.3,
    "main text": 1.2,
    "link": 3.2,
    "image": 3.7,
    "former price": 3.0,
    "present price for former": -8.0,
    "former price for present": -3.4,
    # The prominence of a title or a link.
    "main heading": 3.1,
    "heading": 1.4,
    "linked": 1.8,
    "headline": 1.4,
    "headline as other": -1.2,
    "beside the headline": 3.5,
    "repeated title": -2.2,
    "numbered title": -3.4,
    "main link": 2.7,
    # The place.
    "in a record": 0.9,
    "far": -1.6,
    "hidden": -3.9,
    "missing": -3.1,
    "missing though named": -2.2,
    "uncut": -0.6,
    "not suggested": -2.0,
    # Whose value it is.
    "furniture": -1.5,
    "in a menu": -0.8,
    "in a card": -5.0,
    "in page title": 2.2,
    "in URL": 1.6,
    "in teasers": 1.5,
    "lead": 2.8,
    "claimed": -3.0,
    # The extent of a value.
    "label as value": -3.0,
    "label in value": -3.4,
    "template words": -2.0,
    "numbered": 2.0,
    "without its caption": 0.8,
    "one paragraph": -2.5,
    "part": -0.7,
    "part of prose": -2.0,
    "cut words": -3.0,
    "cut start": -0.9,
    "cut end": -0.9,
    "whole": -0.9,
    "whole title": -1.4,
    "whole of blocks": -1.5,
    "holds labels": -1.2,
    "runs on": -3.0,
    # One value or a list.
    "one of a list": -2.0,
    "last of a list": -1.3,
    "several as one": -1.3,
    "entry of records": -0.8,
    "opening record": 1.0,
    "value of a record": -1.7,
    "breadcrumb": 2.0,
    "list of one": -3.3,
    "joined list": -5.2,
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

# Three points carry a name. These were set by hand. ``python -m benchmarks.fit_weights redesigns``
# gives lower ones, which do a little better on large samples and lose fields on small ones.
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
    "of several slots": -1.0,
    "in a card": -6.0,  # Only the values of the same pages outweigh it.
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
