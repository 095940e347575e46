"""The kind of a column's values, as far as their look tells."""

from __future__ import annotations

import re

from scrapy_prefixwrap.page.text import CURRENCIES

MOSTLY = 0.8
PROSE = 120
"""Characters, on average, in a text that describes."""
DATE = (
    r"(?:\w+,? )?(?:\d{4}-\d\d-\d\d\S*|\d\d?[./]\d\d?[./]\d{2,4}|"
    r"[^\W\d]{3,}\.? \d\d?\w{0,2},? \d{4}|\d\d?\.? [^\W\d]{3,}\.?,? \d{4})"
    r"(?:,? (?:at )?\d.{3,14})?"
)

_CURRENCY = rf"(?:[A-Z]{{0,2}}[{CURRENCIES}元]|USD|EUR|CHF|GBP)"
_LOOKS = {
    "price": rf"{_CURRENCY} ?\d[\d.,' -]*|\d[\d.,' ]* ?{_CURRENCY}",
    "year": r"(?:1[5-9]|20)\d\d",
    "date": DATE,
    "time": r"\d\d?:\d\d(?::\d\d)? ?(?:[ap]m|[AP]M)?(?: [A-Z]{3,4})?",
    "duration": r"(?:\d+ ?(?:h|hrs?|hours?) ?)?\d+ ?(?:[mM]ins?|[mM]inutes?)\.?",
    "email": r"[\w.+-]+@[\w-]+\.[\w.]+",
    "phone": r"\+\d[\d ()/-]{7,}|\(?\d{3}\)?[ /.-]? ?\d{3}[ .-]\d{4}",
    "link": r"(?:https?://|www\.)\S+",
    "percent": r"-?[\d.,]+ ?%",
    "number": r"[-+#]?\d[\d.,]*",
}
_PATTERNS = {look: re.compile(pattern) for look, pattern in _LOOKS.items()}


def look_of(values: list[str]) -> str:
    """A word for what most of *values* are, or nothing.

    >>> look_of(["£5.99", "£12"]), look_of(["3 May 2001"]), look_of(["Oak", "Ash"])
    ('price', 'date', '')
    """
    if sum(map(len, values)) > PROSE * len(values):
        return "description"
    some = values[:20]
    for look, pattern in _PATTERNS.items():
        if sum(bool(pattern.fullmatch(value)) for value in some) >= MOSTLY * len(some):
            return look
    return ""
