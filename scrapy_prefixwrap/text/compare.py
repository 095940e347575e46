"""Whether two texts are the same.

There are two answers. Two layouts may punctuate one value differently, so `letters_of` drops all
signs. A person who types "-2.5" does not mean "25", so `typed_key` keeps them.
"""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

_NOISE = re.compile(r"[\W_]+")
_ASCII_NOISE = bytes(code for code in range(128) if not chr(code).isalnum())
_AS_TYPED = str.maketrans("‘’“”–—", "''\"\"--", "\xad\u200b\u200e\u200f\ufeff")


def squeeze(text: str) -> str:
    """Return *text* with single spaces between its words, and none around them."""
    return " ".join(text.split())


def letters_of(text: str) -> str:
    """Return the letters and digits of *text* in one case, or *text* itself if it has none.

    >>> letters_of("Lee, Ann (1999)"), letters_of("★★")
    ('leeann1999', '★★')
    """
    # Most of the noise is ASCII, which bytes lose in a fraction of the pattern's time.
    kept = text.encode(errors="replace").translate(None, _ASCII_NOISE).decode()
    return (kept if kept.isascii() else _NOISE.sub("", kept)).casefold() or text


@lru_cache(maxsize=1 << 14)
def typed_key(text: str) -> str:
    """Return *text* without white space, letter case and the typography that keyboards lack.

    >>> typed_key("“Oak”  -2.5")
    '"oak"-2.5'
    """
    return "".join(unicodedata.normalize("NFKD", text).casefold().translate(_AS_TYPED).split())
