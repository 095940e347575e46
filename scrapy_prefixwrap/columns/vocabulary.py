"""Common names of fields: which words mean the same, and what kind of value each stands for."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache
from importlib.resources import files
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from scrapy_prefixwrap.columns.sequences import shared_start
from scrapy_prefixwrap.text import stem, stems, words_of

if TYPE_CHECKING:
    from babel import Locale

SYNONYM = 0.8
"""How alike two words of one line in the vocabulary are. A word and itself count as 1."""
COGNATE = 0.7
"""How alike a word is to its abbreviation, to a compound of it, or to its form in Spanish, say."""
MIN_ROOT = 5
"""Letters that two words must share to be of one root. With fewer, "count" is "coupon"."""

_LISTED = ("name", "place", "region", "person", "term", "image", "link")
_COUNTING = ("n", "nb", "no", "num", "number", "count")
_WIDTHS = ("wide", "abbreviated")
_NAMES_IN_LOCALES: dict[str, Callable[[Locale], Iterable[str]]] = {
    "country": lambda locale: locale.territories.values(),
    "language": lambda locale: (name for code, name in locale.languages.items() if not code[2:]),
    "month": lambda locale: (n for w in _WIDTHS for n in locale.months["format"][w].values()),
    "weekday": lambda locale: (n for w in _WIDTHS for n in locale.days["format"][w].values()),
}


class Meaning(NamedTuple):
    kind: str
    words: frozenset[str]
    in_values: frozenset[str]


@cache
def _vocabulary() -> dict[str, list[Meaning]]:
    """Return the meanings of each word that may be in the name of a field."""
    text = files(__package__).joinpath("vocabulary.txt").read_text(encoding="utf-8")
    meanings: dict[str, list[Meaning]] = {}
    for kind, entry in re.findall(r"^(\w+):(.*(?:\n .*)*)", text, re.MULTILINE):
        names, others, values = map(stems, f"{entry}||".split("|")[:3])
        for name in names:
            words = frozenset(names + others if "|" in entry else [name])
            meanings.setdefault(name, []).append(Meaning(kind, words, frozenset(values)))
    return meanings


@lru_cache(maxsize=1024)
def _meanings(word: str) -> list[Meaning]:
    """Return a name's entries or, for a word such as "Preis", the entries that list it."""
    is_long = len(word) >= MIN_ROOT - 1 or not word.isascii()  # "cap" is an Italian postcode
    every = dict.fromkeys(chain.from_iterable(_vocabulary().values()))
    return _vocabulary().get(word) or [each for each in every if is_long and word in each.words]


def kinds_of(word: str) -> list[str]:
    """Return the kinds of value that a stem may stand for, the likeliest first."""
    return [each.kind for each in _meanings(word) if each.kind not in ("qualifier", "former")]


@lru_cache(maxsize=1024)
def usual_words(name: tuple[str, ...], language: str) -> frozenset[str]:
    """Return stems that the values of a field with these stems often have, on a page in *language*.

    >>> {"croatia", "kroatien"} <= usual_words(("country",), "de-AT")
    True
    """
    found = {x for word in name for meaning in _meanings(word) for x in meaning.in_values}
    for listed in {x for word in name for x in _synonyms(word)}.intersection(_NAMES_IN_LOCALES):
        from babel import Locale, localedata

        for code in filter(localedata.exists, {"en", *words_of(language)[:1]}):
            names = _NAMES_IN_LOCALES[listed](Locale(code))
            found.update(first for name in names for first in stems(name)[:1])
    return frozenset(found)


def is_count(words: Sequence[str]) -> bool:
    """Whether the words of a name ask how many there are, as those of ``num_reviews`` do."""
    return bool(words[1:]) and words[0] in _COUNTING and words[-1].endswith("s")


def names_a_list(name: str) -> bool:
    """Whether *name* is the plural of something that pages list, as "tags" is and "pages" not."""
    *_, last = words = words_of(name) or ("",)
    is_plural = last.endswith("s") and not last.endswith(("ss", "us", "series", "species"))
    return is_plural and not is_count(words) and any(x in _LISTED for x in kinds_of(stem(last)))


@lru_cache(maxsize=1 << 16)
def likeness(wanted: str, seen: str) -> float:
    """Return how surely the stem *seen* on a page means the *wanted* one, from 0 to 1.

    >>> likeness("price", "prix"), likeness("reference", "referencia"), likeness("price", "size")
    (0.8, 0.8, 0.0)
    """
    if wanted == seen:
        return 1.0
    synonyms = _synonyms(wanted)
    if seen in synonyms:
        return SYNONYM
    if synonyms and seen in _vocabulary():
        return 0.0  # both are known, and differ: a subtitle is no title
    if len(seen) > MIN_ROOT and not synonyms.isdisjoint((seen[:-1], seen[:-2])):
        return SYNONYM  # with an ending, as in "Kategorien"
    shared = shared_start([wanted, seen])
    is_root = shared >= max(MIN_ROOT, min(len(wanted), len(seen)) - 1)
    if is_root or MIN_ROOT - 1 <= shared == len(seen) or _is_in(wanted, seen):
        return COGNATE
    return COGNATE * SYNONYM * any(_is_in(word, seen) for word in synonyms)


@lru_cache(maxsize=1024)
def _synonyms(word: str) -> frozenset[str]:
    return frozenset(each for meaning in _meanings(word) for each in meaning.words)


def _is_in(word: str, compound: str) -> bool:
    """Chinese and Japanese have no spaces, and German and class names join their words."""
    if word not in compound:
        return False
    return unicodedata.east_asian_width(word[0]) == "W" or (
        len(word) >= MIN_ROOT - 1 and (compound.endswith(word) or compound.startswith(word))
    )
