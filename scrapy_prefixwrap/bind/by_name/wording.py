"""Compare the name of an asked field with the words that a page has for a column."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from math import sqrt

from scrapy_prefixwrap.bind.by_name.shortlist import Option, Phrase
from scrapy_prefixwrap.bind.weights import NAMES, Feature
from scrapy_prefixwrap.schema.asked import Asked
from scrapy_prefixwrap.schema.sequences import shared_start
from scrapy_prefixwrap.schema.vocabulary import (
    SYNONYM,
    kinds_of,
    known_words,
    likeness,
    words_in_values,
)
from scrapy_prefixwrap.text import stems

GENERIC = 0.35
"""The weight of a word such as "name" in ``brand_name``, which a page may well leave out."""
PRECISION = 0.35
"""What a phrase loses, at most, by having other words beside the wanted ones."""
MAX_ABBREVIATION = 4
"""Letters in a label such as "pts" that may stand for a longer name."""

_GENERIC = frozenset("name number count url link text date total value type main".split())
_SUBJECTS = frozenset("listing item product job post article book movie course property".split())
"""What a page is about. It does not say so beside each value, as ``job_title`` does."""
_WORDED = ("label", "declared", "class", "around", "unit", "beside", "name")


class Name:
    """The words of an asked field. Those of its list's name may be left out by a page."""

    def __init__(self, asked: Asked, list_name: str = "") -> None:
        self.words, self._list_words = stems(asked.name), stems(list_name)
        self._list_words += tuple(word for word in self.words[:-1] if word in _SUBJECTS)
        self._described = set(stems(asked.description)) - {*self.words, *self._list_words}
        self._matches: dict[Phrase, float] = {}

    @cached_property
    def qualifiers(self) -> list[str]:
        """The words before the last that say more than the list's name does."""
        return [word for word in self.words[:-1] if word not in self._list_words]

    @cached_property
    def kind(self) -> str:
        """The kind of value, by the last word that has one: ``price_date`` is a date."""
        kinds = [kind for word in self.words for kind in kinds_of(word)[:1] if kind != "former"]
        if kinds[-2:] == ["image", "link"]:
            return "image"
        if kinds[-1:] == ["title"] and self.qualifiers and kinds[:-1]:
            return "title" if kinds[-2] in ("title", "body", "summary") else "name"
        return kinds[-1] if kinds else ""

    def match(self, phrases: Iterable[Phrase]) -> float:
        """Return how nearly the best of *phrases* says what the name says, from 0 to 1."""
        best = 0.0
        for phrase in phrases if self.words else ():
            if phrase not in self._matches:
                self._matches[phrase] = self._match(phrase)
            best = max(best, self._matches[phrase])
        return best

    def _match(self, phrase: Phrase) -> float:
        words, known = self.words, (*self.words, *self._list_words)
        if "".join(words) == "".join(phrase):
            return 1.0
        if len(phrase) > 1 and likeness("".join(words), "".join(phrase)) == SYNONYM:
            return SYNONYM
        weights = [GENERIC if w in _GENERIC or w in self._list_words else 1.0 for w in words]
        found = [max(likeness(word, seen) for seen in phrase) for word in words]
        recall = sum(w * f for w, f in zip(weights, found, strict=True)) / sum(weights)
        unused = sum(not any(likeness(word, seen) for word in known) for seen in phrase)
        share = sum(w for w, f in zip(weights, found, strict=True) if f) / sum(weights)
        return recall * sqrt(share) * (1 - PRECISION * unused / len(phrase))

    def is_contradicted(self, option: Option) -> bool:
        """Whether *option* has a label of its own that can be understood, and is another name."""
        column, label = option.column, stems(option.column.label)
        is_english = column.language[:2] in ("", "en") and column.label.isascii()
        is_worded = any(len(word) > MAX_ABBREVIATION for word in label)
        is_understood = (is_english and is_worded) or not known_words().isdisjoint(label)
        is_own = option.scope.labels[column.label] <= 1
        is_ours = self.match(option.phrases["label"]) or self._usual(option).intersection(label)
        return is_understood and is_own and not is_ours

    def _usual(self, option: Option) -> frozenset[str]:
        """Return the stems that the field's values often have, in the language of *option*."""
        language = option.column.language
        return frozenset(stem for word in self.words for stem in words_in_values(word, language))

    def clues(self, option: Option) -> Iterator[Feature]:
        """Yield what the words around a column say, and the words in its values."""
        matches = {place: self.match(option.phrases[place]) for place in _WORDED}
        best = max(_WORDED, key=lambda place: NAMES[place] * matches[place])
        yield best, matches[best]
        yield "exact words", matches[best] == 1
        named = (p for place in ("label", "declared", "unit") for p in option.phrases[place])
        yield "description", any(map(self._described.issuperset, named)) * (1 - matches[best])
        telling = (word for word in self.qualifiers if word not in _GENERIC)
        yield "missing word", any(not option.mentions(word) for word in telling)
        label = stems(option.column.label)
        yield "abbreviation", not matches["label"] and _abbreviates(label, self.words)
        usual = self._usual(option)
        yield "usual words", bool(usual) and option.share_with(usual)
        start = option.words[0][: shared_start(option.words)] if option.texts[1:] else ()
        is_label = matches["label"] and start[: len(label)] == label != ()
        is_name = start and usual.isdisjoint(start) and self.match([start]) >= SYNONYM
        yield "label in value", bool(is_label or is_name)


def _abbreviates(label: Phrase, words: Phrase) -> bool:
    """Whether a short label has only letters of *words*, in order and from the first.

    >>> _abbreviates(("gp",), ("game", "played")), _abbreviates(("pg",), ("game", "played"))
    (True, False)
    """
    short = "".join(label)
    pattern = ".*".join(map(re.escape, short))
    return 0 < len(short) <= MAX_ABBREVIATION and bool(re.match(pattern, "".join(words) + "s"))
