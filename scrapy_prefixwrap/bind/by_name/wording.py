"""Compare the name of an asked field with the words that a page has for a column."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from math import sqrt
from typing import TYPE_CHECKING

from scrapy_prefixwrap.bind.weights import NAMES, Feature
from scrapy_prefixwrap.columns.vocabulary import (
    SYNONYM,
    kinds_of,
    known_words,
    likeness,
    words_in_values,
)
from scrapy_prefixwrap.text import stems
from scrapy_prefixwrap.wrapper.fields import Asked

if TYPE_CHECKING:
    from scrapy_prefixwrap.columns.column import Column
    from scrapy_prefixwrap.columns.description import Description
    from scrapy_prefixwrap.columns.place import Phrase

GENERIC = 0.35
"""The weight of a word such as "name" in ``brand_name``, which a page may well leave out."""
PRECISION = 0.35
"""What a phrase loses, at most, by having other words beside the wanted ones."""
MAX_ABBREVIATION = 4
"""Letters in a label, such as "pts", that may stand for any longer name."""

_GENERIC = frozenset("name number count url link text date total value type main space".split())
_SUBJECTS = frozenset("listing item product job post article book movy course property".split())
"""What a page is about. It does not say so beside each value, as ``job_title`` does."""
_CATEGORIES = frozenset("category section forum board department breadcrumb".split())


class Name:
    """The words of an asked field. Those of its list's name may be left out by a page."""

    def __init__(self, asked: Asked, list_name: str = "") -> None:
        self.many, self.type, self.column = asked.many, asked.type, asked.column
        self.words, self._list_words = stems(asked.name), stems(list_name)
        self._list_words += tuple(word for word in self.words[:-1] if word in _SUBJECTS)
        self._described = set(stems(asked.description)) - {*self.words, *self._list_words}
        self._matching, self._usual = cache(self._match), cache(self._words_in_values)
        self.matches = cache(self._matches)

    @cached_property
    def qualifiers(self) -> list[str]:
        """The words before the last that say more than the list's name does."""
        return [word for word in self.words[:-1] if word not in self._list_words]

    @cached_property
    def kind(self) -> str:
        """The kind of value, by the last word that has one: ``price_date`` is a date."""
        kinds = [kind for word in self.words for kind in kinds_of(word)[:1] if kind != "former"]
        if self.type == "boolean" or not kinds:
            return "price" if self.is_former and not self.words[1:] else ""
        if kinds[-2:] == ["image", "link"]:
            return "image"
        if (
            kinds[-1] == "title" and self.many
        ):  # A page has one subject, and many subjects are tags.
            return "term"
        if kinds[-1] == "title" and self.qualifiers and kinds[:-1]:
            return "title" if kinds[-2] in ("title", "body", "summary") else "name"
        return kinds[-1]

    @cached_property
    def is_former(self) -> bool:
        return any("former" in kinds_of(word) for word in self.words)

    @property
    def is_identifier(self) -> bool:
        """Whether each page or record has a value of its own, as of ``sku`` or ``number``."""
        return self.words[-1:] in (("id",), ("number",), ("sku",), ("reference",), ("key",))

    @property
    def is_category(self) -> bool:
        return not _CATEGORIES.isdisjoint((*self.words, self.column))

    def chosen_among(self, columns: Sequence[Column]) -> list[Column]:
        """Return the columns that ``name=column`` means, by their learned name or by a label."""
        if not self.column:
            return []
        wanted, places = stems(self.column), [each.description.place for each in columns]
        tests = (
            [self.column in (each.name, each.handle) for each in places],
            [stems(each.name.rpartition(".")[2]) == wanted for each in places],
            [each.in_breadcrumb and self.column == "category" for each in places],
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
        spare = {*_GENERIC, *self._list_words, *shown}
        return [GENERIC if word in spare else 1.0 for word in self.words]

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
        return recall * sqrt(share) * (1 - PRECISION * unused / len(phrase))

    def is_contradicted(self, description: Description) -> bool:
        """Whether a column has a label that can be understood, and is another name."""
        place, label = description.place, stems(description.place.label)
        is_english = place.language[:2] in ("", "en") and place.label.isascii()
        is_worded = any(len(word) > MAX_ABBREVIATION for word in label)
        is_understood = (is_english and is_worded) or not known_words().isdisjoint(label)
        is_ours = self.match(place.words["label"]) or self._usual(place.language).intersection(
            label
        )
        return is_understood and not (is_ours or place.in_script)

    def _words_in_values(self, language: str) -> frozenset[str]:
        """Return the stems that the field's values often have on pages in a *language*."""
        return frozenset().union(*(words_in_values(word, language) for word in self.words))

    def features(self, description: Description) -> Iterator[Feature]:
        """Yield what the words around a column say, and the words in its values."""
        words, matches = description.words, self.matches(description)
        best = max(matches, key=lambda where: NAMES[where] * matches[where])
        yield best, matches[best]
        named = (phrase for where in ("label", "declared", "unit") for phrase in words[where])
        yield "description", any(map(self._described.issuperset, named)) * (1 - matches[best])
        if matches[best] and self.words[1:]:
            seen = {word for phrases in words.values() for phrase in phrases for word in phrase}
            found = [max(likeness(word, each) for each in seen) for word in self.words]
            least = min(
                f for f, w in zip(found, self._weights, strict=True) if w == max(self._weights)
            )
            yield "every word", least * (1 - matches[best])
            yield "some word", not least
        label = stems(description.place.label)
        usual = self._usual(description.place.language)
        yield "usual words", description.share_with(usual)
        start = (
            stems(description.template_words[0]) if description.texts[1:] else description.starts[0]
        )
        if not description.source.cut:
            start = stems(description.place.caption) or start
        is_label = matches["label"] and start[: len(label)] == label != ()
        is_name = start and usual.isdisjoint(start) and self.match([start]) >= SYNONYM
        yield "label in value", bool(is_label or is_name) and self.type != "boolean"


_CHOOSING = ("label", "before", "declared", "class", "after")
