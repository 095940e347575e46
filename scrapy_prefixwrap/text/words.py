"""The words in labels, classes and keys."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

BY_WORDS = frozenset("by von par por от автор".split())
"""Words that stand before the name of an author."""

_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_SIGNS = str.maketrans({"%": " percent ", "&": " and ", "'": "", "’": ""})
_FILLERS = frozenset("a an and as at by de der die da do for in is its of on per the to".split())


@lru_cache(maxsize=4096)
def words_of(text: str) -> tuple[str, ...]:
    """Return the words of *text* in lower case, fit to be joined into an identifier.

    >>> words_of(".productCard__list-price"), words_of("Größe (m²)")
    (('product', 'card', 'list', 'price'), ('größe', 'm2'))
    """
    text = unicodedata.normalize("NFKC", text).replace("(s)", "s")
    text = _HUMP.sub(" ", text).translate(_SIGNS).lower()
    return tuple("".join(c if c != "_" and f"a{c}".isidentifier() else " " for c in text).split())


@lru_cache(maxsize=1 << 14)
def stem(word: str) -> str:
    """Return a lower-case *word* without accents and without an English plural.

    >>> stem("catégories"), stem("movies") == stem("movie"), stem("class")
    ('category', True, 'class')
    """
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", word))
    return re.sub(r"(?<=..[^s])s$", "", re.sub(r"(?<=...)ies?$", "y", plain))


@lru_cache(maxsize=1 << 14)
def stems(text: str) -> tuple[str, ...]:
    """Return the stems and numbers of *text* in order, without words such as "of" and "the".

    >>> stems("Catégories of the day")
    ('category', 'day')
    """
    words = (word for word in words_of(text) if word not in _FILLERS)
    return tuple(stem(part) for word in words for part in re.findall(r"\d+|\D+", word))


@lru_cache(maxsize=1 << 14)
def terms(text: str) -> frozenset[str]:
    """Return the stems of *text* that are long enough to show that two names are related.

    >>> sorted(terms("product-Authors__x1 datePublished"))
    ['author', 'date', 'product', 'published']
    """
    words = (word for word in stems(text) if not word.isdigit())
    return frozenset(word for word in words if len(word) > (2 if word.isascii() else 1))
