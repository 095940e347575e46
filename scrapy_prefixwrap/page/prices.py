"""A former price, which stands beside the present one and must not pass for it."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache

from scrapy_prefixwrap.page.virtual import Tree

STRUCK = frozenset({"del", "s", "strike"})
_FORMER = "(?:old|was|former|previous|before|compare(?:[-_]?at)?|strike|crossed)"
STRUCK_STYLE = (
    rf"line-?through|strike-?through|(?<![a-z]){_FORMER}[-_]*price|price[-_]*{_FORMER}(?![a-z])"
)
"""What a class or a style says of it. "Regular" is as often said of the only price."""
DEEPEST_CUT = 0.3
"""A lesser share of a price is rather a saving, an instalment or the postage."""

_STRUCK_STYLE = re.compile(STRUCK_STYLE, re.IGNORECASE)
_NUMBER = re.compile(r"\d(?:[\d.,' ]{0,18}\d)?")


def is_struck(element: Tree) -> bool:
    if element.tag in STRUCK:
        return True
    classes, style = element.get("class"), element.get("style")
    return bool((classes and says_struck(classes)) or (style and says_struck(style)))


@lru_cache(maxsize=1024)
def says_struck(style: str) -> bool:
    return _STRUCK_STYLE.search(style) is not None


def are_reduced(pairs: Iterable[tuple[str, str]]) -> bool:
    """Whether each second text is the first with a somewhat lower number.

    >>> are_reduced([("$1,200.00", "$950.00")]), are_reduced([("$90.00", "$4.50")])
    (True, False)
    """
    for texts in pairs:
        before, after = map(_NUMBER.findall, texts)
        if len(before) != 1 or len(after) != 1 or len({_NUMBER.sub("", t) for t in texts}) > 1:
            return False
        former, present = (int(re.sub(r"\D", "", number)) for number in (*before, *after))
        if not DEEPEST_CUT * former <= present < former:
            return False
    return True
