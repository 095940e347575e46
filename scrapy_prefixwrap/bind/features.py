"""The reasons for and against reading a wanted field from a column. `weights` has their worth."""

from __future__ import annotations

from scrapy_prefixwrap.bind.by_name.features import name_features
from scrapy_prefixwrap.bind.resemblance.features import old_field_features
from scrapy_prefixwrap.bind.wanted import Wanted
from scrapy_prefixwrap.bind.weights import Feature
from scrapy_prefixwrap.columns.candidates import Candidates
from scrapy_prefixwrap.columns.column import Column


def features(wanted: Wanted, column: Column, candidates: Candidates) -> list[Feature]:
    """Return what the things known of *wanted* say about *column*, among its *candidates*."""
    found = name_features(wanted.words, column, candidates.overview) if wanted.words else ()
    if wanted.profile:
        found = old_field_features(wanted.profile, column.description, wanted.path != wanted.name)
    return [(name, float(strength)) for name, strength in found if strength]
