"""The words in labels, classes and keys."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_TERM = re.compile(r"[^\W\d_]{3,}|[^\W\d_a-z]{2}")
_SIGNS = str.maketrans({"%": " percent ", "&": " and ", "'": "", "’": ""})


@lru_cache(maxsize=4096)
def words_of(text: str) -> tuple[str, ...]:
    """In lower case, and fit to be joined into an identifier.

    >>> words_of(".productCard__list-price"), words_of("Größe (m²)")
    (('product', 'card', 'list', 'price'), ('größe', 'm2'))
    """
    text = unicodedata.normalize("NFKC", text).replace("(s)", "s")
    text = _HUMP.sub(" ", text).translate(_SIGNS).lower()
    return tuple("".join(c if c != "_" and f"a{c}".isidentifier() else " " for c in text).split())


@lru_cache(maxsize=1 << 14)
def terms(text: str) -> frozenset[str]:
    """The telling words, in one spelling, so that two names can be compared.

    >>> sorted(terms("product-Authors__x1 datePublished"))
    ['author', 'date', 'product', 'published']
    """
    words = _TERM.findall(_HUMP.sub(" ", text).casefold())
    return frozenset(word.removesuffix("s") for word in words)
