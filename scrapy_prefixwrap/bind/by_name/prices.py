"""Tell the present price from a former one that stands beside it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator

from scrapy_prefixwrap.columns.column import Column
from scrapy_prefixwrap.columns.overview import Overview
from scrapy_prefixwrap.columns.vocabulary import likeness
from scrapy_prefixwrap.page.prices import DEEPEST_CUT
from scrapy_prefixwrap.text import number_in, prices_in
from scrapy_prefixwrap.wrapper.fields import Cut

MAX_DISTANCE = 2
"""Varying texts from a former price to the present one."""


def is_former(price: Column, overview: Overview) -> bool:
    """Whether a price is struck out, or has a lower one beside it wherever it stands."""
    lower = _reductions(price, overview)
    return price.place.is_struck or any(price.values.keys() <= each.values.keys() for each in lower)


def reduced_prices(price: Column, overview: Overview) -> Iterator[Column]:
    """Yield the columns that have the present price where *price* has a former one, or both."""
    yield from (c for c in _reductions(price, overview) if len(c.values) < len(price.values))
    cuts = Counter(filter(None, map(_cut_for_second, price.values.values())))
    if not any(source.cut for source in price.sources):
        yield from (price.part(cut) for cut, _ in cuts.most_common(1))


def _reductions(price: Column, overview: Overview) -> Iterator[Column]:
    for other in overview.prices:
        both = [(price.values[k], other.values[k]) for k in price.values.keys() & other.values]
        if both and abs(overview.distance(other, price)) <= MAX_DISTANCE:
            least = _least_share(other, is_optional=len(other.values) < len(price.values))
            if all(least <= _share(*pair) < 1 for pair in both):
                yield other


def _least_share(lower: Column, is_optional: bool) -> float:
    """Return how low a reduced price may be. A saving, a fee or a unit price is none at all."""
    words = lower.description.words
    captions = [word for where in ("label", "unit") for phrase in words[where] for word in phrase]
    classes = [word for where in ("class", "around") for phrase in words[where] for word in phrase]
    if any(likeness("current", word) for word in (*captions, *classes)):
        return 0.0
    is_captioned = any(not likeness("price", word) and len(word) > 3 for word in captions)
    is_in_price = is_optional and ("price",) in words["around"]
    return 1.0 if is_captioned else 0.0 if is_in_price else DEEPEST_CUT


def _share(former: str, present: str) -> float:
    return (number_in(present) or 0) / (number_in(former) or 1) or 1.0


def _cut_for_second(text: str) -> Cut | None:
    """Return the cut that takes the second of two prices in *text*, if it is the lower one.

    >>> _cut_for_second("Was 9 € now 7 €").split("Was 20 € now 15 €")
    ['20', '15 €']
    """
    match list(prices_in(text)):
        case [first, second] if _share(first[0], second[0]) < 1 and not text[second.end() :].strip(
            " .!"
        ):
            between = re.split(r"\d", text[: second.start()])[-1]
            return Cut((text[: first.start()], between, ""), part=1) if between else None
    return None
