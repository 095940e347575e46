"""The signs that separate values from each other, and a label from its value."""

from __future__ import annotations

import re
from functools import lru_cache

from scrapy_prefixwrap.text.compare import squeeze

SEPARATORS = " \t\r\n\xa0\u2009\u200b\ufeff,;:|/\\·•-–—()[]<>»«›‹→.、，；：（）｜"
"""A run of only these characters stands between values, and is never a value."""
CONNECTORS = frozenset({"", "and", "&", "or", "und", "et", "y", "e", "en", "и", "和"})
"""Words that separate the entries of a list as a comma does."""
LIST_SEPARATORS = (" | ", " · ", " / ", "; ", "、", ", ")
"""What a list in one text is split at. The rarest come first, since an entry may have a comma."""
COLONS = (":", "：")
CURRENCIES = "$€£¥₹"
MAX_LABEL = 50
"""Characters. Anything longer is a sentence."""

_LABEL_END = re.compile(r":(?!//|\d\d)|：")
_COUNT = re.compile(r"\s*[(\[（][\d.,\s]*s?[)\]）]$")


def is_separator(text: str) -> bool:
    return text.strip(SEPARATORS) in CONNECTORS


def split_label(text: str) -> tuple[str, str, str]:
    """Partition *text* at a label's colon. The colon of a URL or a time does not count."""
    colon = _LABEL_END.search(text)
    return (text[: colon.start()], ":", text[colon.end() :]) if colon else (text, "", "")


def label_of(text: str) -> str:
    """Return the label that *text* starts with, in one spelling, or "" if it cannot be a label.

    Wrapper files store this spelling, so it drops a final "s" and does not follow `stem`.

    >>> label_of("Directors (2): "), label_of("Director"), label_of("12.")
    ('director', 'director', '')
    """
    return _label_of(text.lstrip()[: 4 * MAX_LABEL])


@lru_cache(maxsize=4096)
def _label_of(text: str) -> str:
    label = _COUNT.sub("", split_label(squeeze(text))[0].strip()).strip(SEPARATORS).casefold()
    if len(label) > MAX_LABEL or not any(map(str.isalpha, label)):
        return ""
    return label.removesuffix("s") or label
