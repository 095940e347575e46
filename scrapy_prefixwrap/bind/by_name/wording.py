"""Compare the name of an asked field with the words that a page has for a column."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from functools import cache, cached_property
from itertools import takewhile
from math import sqrt
from typing import TYPE_CHECKING

from scrapy_prefixwrap.bind.weights import NAMES, Feature
from scrapy_prefixwrap.columns.vocabulary import SYNONYM, is_count, kinds_of, likeness, usual_words
from scrapy_prefixwrap.text import stems, words_of
from scrapy_prefixwrap.wrapper.fields import Asked

if TYPE_CHECKING:
    from scrapy_prefixwrap.columns.column import Column
    from scrapy_prefixwrap.columns.description import Description
    from scrapy_prefixwrap.columns.place import Phrase

GENERIC_WEIGHT = 0.2
"""The weight of a word such as "name" in ``brand_name``, which a page may well leave out."""
MAX_LOSS_BY_OTHER_WORDS = 0.35
"""What a phrase loses, at most, by having other words beside the wanted ones."""
MAX_ABBREVIATION = 4
"""Letters in a label, such as "pts", that may stand for any longer name."""

_FORMS = frozenset("text value string list label raw info full display main current".split())
_FORMS |= frozenset("kg g lb km m cm mm sqm sqft ml minute usd eur gbp 2".split())
"""Words that say in which form or unit a value is wanted, and not what it is."""
_GENERIC = _FORMS | {*"name number num count url link date total type space".split()}
_SUBJECTS = frozenset(stems("listing item product job post article book movie course property"))
_SUBJECTS |= frozenset(stems("detail recipe story hotel restaurant"))
"""What a page is about. It does not say so beside each value, as ``job_title`` does."""
_CATEGORIES = frozenset("category section forum board department breadcrumb".split())
_CHOOSING = ("label", "before", "declared", "class", "after")
_UNTOLD = ("link", "number", "rating", "code")
"""Kinds of which a page has many, so that only the other words of a name say which is meant."""
_NAMED = ("person", "name", "place", "region", "term")
_YIELDS_TO = {"name": _NAMED, "number": ("phone", "code"), "time": ("duration",)}
"""Last words that leave the kind to the word before them, if that has one of these."""


class Name:
    """The words of an asked field. Those of its list's name may be left out by a page."""

    def __init__(self, asked: Asked, list_name: str = "") -> None:
        self.many, self.type, self.column = asked.many, asked.type, asked.column
        self._written = words_of(asked.name)
        self.words, self._list_words = _agent(self._written) or stems(asked.name), stems(list_name)
        self._list_words += tuple(word for word in self.words[:-1] if word in _SUBJECTS)
        self._described = set(stems(asked.description)) - {*self.words, *self._list_words}
        self._matching, self.matches = cache(self._match), cache(self._matches)
        own = [word for word in self.words if word not in _FORMS]
        self.qualifiers = [word for word in own[:-1] if word not in self._list_words]
        """The words before the last that say more than the list's name does."""
        self.is_former = any(likeness("former", x) >= SYNONYM for x in set(self.words) - _FORMS)
        self.is_category = not _CATEGORIES.isdisjoint((*self.words, self.column))
        self.kinds = list(dict.fromkeys(self._kinds())) or [""]
        """The kinds of value that the name may ask for, the likeliest first."""
        self.kind = self.kinds[0]

    def meanings(self) -> Iterator[Name]:
        """Yield the name once for each of its kinds: a ``state`` is a region or a status."""
        for kind in self.kinds:
            (meaning := copy(self)).kind = kind
            yield meaning

    def _kinds(self) -> Sequence[str]:
        """Go by the last word that has a kind, but not past "of": ``date_of_sale`` is a date."""
        if self.type == "boolean" or is_count(self._written):
            return [] if self.type == "boolean" else ["number"]
        if _agent(self._written):
            return [kind for kind in kinds_of(self.words[0]) if kind in _NAMED]
        head = stems(" ".join(takewhile(lambda word: word not in ("of", "per"), self._written)))
        words = [*filter(kinds_of, head)] or [*filter(kinds_of, self.words)]
        if not (words := [x for x in words if x not in {*_FORMS, *self._list_words}] or words):
            return ["price"] if self.is_former and not self.words[1:] else []
        kinds, before = kinds_of(words[-1]), kinds_of(words[-2])[0] if words[1:] else ""
        if before in _YIELDS_TO.get(words[-1], ()) or (before, kinds[0]) == ("image", "link"):
            return [before]
        if self.many:  # A page has one subject, and many subjects are tags.
            return ["term" if kind == "title" else kind for kind in kinds]
        if self._written[-1] == f"{words[-1]}s" and kinds[0] in ("title", "body"):
            return [*(kind for kind in kinds if kind != "title"), "number"]  # It may count them.
        return kinds

    @property
    def is_special(self) -> bool:
        """Whether the name asks for more than any value of its kind, as ``deadline`` does."""
        if self.kind != self.kinds[0] or (self.kind in _UNTOLD and self.qualifiers):
            return True
        own = (word for word in self.words if self.kind in kinds_of(word))
        return min((likeness(word, self.kind) for word in own), default=0) < SYNONYM

    @property
    def is_identifier(self) -> bool:
        """Whether each page or record has a value of its own, as of ``sku`` or ``number``."""
        return self.kind == "code" or self.words[-1:] == ("number",)

    def chosen_among(self, columns: Sequence[Column]) -> list[Column]:
        """Return the columns that ``name=column`` means, by their learned name or by a label."""
        if not self.column:
            return []
        wanted, places = stems(self.column), [each.place for each in columns]
        tests = (
            [self.column in (each.name, each.handle) for each in places],
            [stems(each.name.rpartition(".")[2]) == wanted for each in places],
            [each.in_breadcrumb and self.column == "category" for each in columns],
            *([wanted in each.words[where] for each in places] for where in _CHOOSING),
            [wanted in each.description.words["unit"] for each in columns],
        )
        passed = next((each for each in tests if any(each)), ())
        return [column for column, passes in zip(columns, passed, strict=False) if passes]

    def match(self, phrases: Iterable[Phrase]) -> float:
        """Return how nearly the best of *phrases* says what the name says, from 0 to 1."""
        return max(map(self._matching, phrases), default=0.0) if self.words else 0.0

    def _matches(self, description: Description) -> dict[str, float]:
        """Return how nearly the words in each place around a column say what the name says."""
        return {where: self.match(phrases) for where, phrases in description.words.items()}

    @cached_property
    def _weights(self) -> list[float]:
        """A page may leave out a generic word, or "fee" of ``condo_fee``, as the value shows it."""
        shown = self.words[-1:] if self.qualifiers and self.kind == "price" else ()
        spare = () if "per" in self._written else {*_GENERIC, *self._list_words, *shown}
        return [GENERIC_WEIGHT if word in spare else 1.0 for word in self.words]

    def _match(self, phrase: Phrase) -> float:
        words, known = self.words, (*self.words, *self._list_words)
        if "".join(words) == "".join(phrase):
            return 1.0
        if len(phrase) > 1 and likeness("".join(words), "".join(phrase)) == SYNONYM:
            return SYNONYM
        weights = self._weights
        found = [max((likeness(word, seen) for seen in phrase), default=0) for word in words]
        if not any(found):
            return 0.0
        recall = sum(w * f for w, f in zip(weights, found, strict=True)) / sum(weights)
        unused = sum(not any(likeness(word, seen) for word in known) for seen in phrase)
        share = sum(w for w, f in zip(weights, found, strict=True) if f) / sum(weights)
        return recall * sqrt(share) * (1 - MAX_LOSS_BY_OTHER_WORDS * unused / len(phrase))

    def _is_abbreviated(self, label: Phrase) -> bool:
        """Whether a label has letters for the words that it lacks, as "Pts W" has for a winner."""
        spare = [seen for seen in label if not any(likeness(word, seen) for word in self.words)]
        lacking = [word for word in self.words if not any(likeness(word, seen) for seen in label)]
        short = (".*".join(map(re.escape, x)) for x in spare if len(x) <= MAX_ABBREVIATION)
        return sum(bool(re.search(rf"\b{x}", " ".join(lacking))) for x in short) == len(spare) > 0

    def features(self, description: Description) -> Iterator[Feature]:
        """Yield what the words around a column say, and the words in its values."""
        words, place, matches = description.words, description.place, self.matches(description)
        best = max(matches, key=lambda where: NAMES[where] * matches[where])
        yield best, matches[best]
        named = (phrase for where in ("label", "declared", "unit") for phrase in words[where])
        is_described = any(map(self._described.issuperset, named))
        yield "description", is_described * (1 - matches[best])
        seen = {word for phrases in words.values() for phrase in phrases for word in phrase}
        most = max(self._weights, default=0)
        needed = [x for x, weight in zip(self.words, self._weights, strict=True) if weight == most]
        found = [max((likeness(word, each) for each in seen), default=0) for word in needed] or [0]
        yield "every word", len(self.words) > 1 and min(found) * (1 - matches[best])
        language = description.column.sample.language
        label, usual = stems(place.label), usual_words(self.words, language)
        is_english = language[:2] in ("", "en") and place.label.isascii()
        is_worded = is_english and any(len(word) > MAX_ABBREVIATION for word in label)
        is_understood = is_worded or any(map(kinds_of, label))
        yield "other label", is_understood and not matches["label"] and usual.isdisjoint(label)
        yield "usual words", (typical := description.share_with(usual))
        yield "abbreviation", (is_short := self._is_abbreviated(label))
        said = max(min(1, min(found) / SYNONYM), typical, is_described, is_short)
        yield "unnamed", self.is_special and 1 - said
        shared = stems(description.template_words[0])
        start = shared if description.texts[1:] else description.starts[0]
        start = start if description.source.cut else stems(place.caption) or start
        is_label = matches["label"] and start[: len(label)] == label != ()
        is_name = start and usual.isdisjoint(start) and self.match([start]) >= SYNONYM
        yield "label in value", bool(is_label or is_name) and self.type != "boolean"


def _agent(written: Sequence[str]) -> Phrase:
    """Return the word for whoever did something, if the name is such as ``directed_by``."""
    if written[-1:] != ("by",) or not "".join(written[-2:-1]).endswith(("ed", "en")):
        return ()
    nouns = (written[-2][:-2] + ending for ending in ("er", "or"))
    return (next((noun for noun in nouns if set(kinds_of(noun)) & set(_NAMED)), "author"),)
