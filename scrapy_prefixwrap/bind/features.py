"""The reasons for and against reading a wanted field from a column. `weights` has their worth."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from scrapy_prefixwrap.bind.by_name.features import name_features
from scrapy_prefixwrap.bind.examples.features import example_features
from scrapy_prefixwrap.bind.resemblance.features import old_field_features
from scrapy_prefixwrap.bind.wanted import Wanted
from scrapy_prefixwrap.bind.weights import Feature
from scrapy_prefixwrap.columns.candidates import Candidates
from scrapy_prefixwrap.columns.column import Column

_CLUES: dict[str, Callable[[Column], float]] = {
    "furniture": lambda column: column.place.is_furniture,
    "in a menu": lambda column: column.place.in_menu,
    "in a card": lambda column: column.description.in_cards and not column.description.is_link,
    "in teasers": lambda column: column.description.share_in("teasers"),
    "fragment": lambda column: column.place.is_fragment,
    "of several slots": lambda column: column.is_composite,
}
"""What is true of a column whichever field is wanted. Any table of weights may have these."""
_OF_PAGES = frozenset({"in a card", "in teasers"})
"""A record may itself be a card, so these do not count in records."""


def features(wanted: Wanted, column: Column, candidates: Candidates) -> list[Feature]:
    """Return what the things known of *wanted* say about *column*, among its *candidates*."""
    return [(name, float(n)) for name, n in _features(wanted, column, candidates) if n]


def _features(wanted: Wanted, column: Column, candidates: Candidates) -> Iterator[Feature]:
    if wanted.words:
        yield from name_features(wanted.words, column, candidates.overview)
    elif known := wanted.known:
        yield from example_features(known, column.sources, known.targets, known.others)
    elif wanted.profile:
        yield from old_field_features(wanted.profile, column, wanted.path != wanted.name)
    old = wanted.profile.columns[:1] if wanted.profile else []
    for name, clue in _CLUES.items() if column.values else ():
        if name in wanted.weights and not (candidates.depth and name in _OF_PAGES):
            # What was true of the old field too is no reason against its new place.
            yield name, max(0, clue(column) - sum(map(clue, old)))
