"""What a field is like, in terms that outlast a layout: its values, and what stands around them."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import astuple
from functools import cached_property, lru_cache
from math import log, sqrt
from statistics import fmean, geometric_mean, mode
from typing import TypeAlias

from scrapy_prefixwrap.bind.resemblance.mentions import REACH, Mention, Sign, WordIndex
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.page.virtual import Tree
from scrapy_prefixwrap.schema.model import Field, Trait
from scrapy_prefixwrap.schema.sequences import spread
from scrapy_prefixwrap.text import SEPARATORS, Kind, kind_of, letters_of, terms

Traits: TypeAlias = defaultdict[str, dict[str, float]]
"""For each family of traits, the share of a field's values that has each."""

MAX_PAGES = 12
MAX_VALUES = 48
"""Pages, and values on them, that a profile is drawn from. More would not change a share."""
MIN_SHARE = 0.3
"""A sign that fewer values have stands there by chance."""
MIN_OWN = 0.6
"""A word in fewer of the values, or a label before fewer records, is not their field's."""
MAX_SHOWN = 5
"""Places of a value on a page whose neighbours are looked at."""
NAMED = 0.8
"""A field's name counts like a word that stood at this share of its values."""
MAX_KEPT = 20
"""Traits of one family that a lost field is stored with."""

_EDGES = frozenset(SEPARATORS + "\"'") - set(". ")
_LEADING = ("caption", "label", "near")
_BEFORE = (*_LEADING, "term", "own label")
_TEXTS = (*_LEADING, "after")


class WordIndexes:
    """The pages of one layout."""

    def __init__(self, pages: Sequence[Page]) -> None:
        self.pages = pages
        self._indexes: dict[int, WordIndex] = {}

    def __getitem__(self, number: int) -> WordIndex:
        if number not in self._indexes:
            self._indexes[number] = WordIndex(self.pages[number])
        return self._indexes[number]

    def count(self, family: str, name: str) -> float:
        """Say how often a page has the sign, on average, whatever stands next to it."""
        return self._counts.get(("text" if family in _TEXTS else family, name), 0.0)

    @cached_property
    def _counts(self) -> dict[Sign, float]:
        numbers = spread(range(len(self.pages)), MAX_PAGES)
        total = sum((self[number].signs for number in numbers), Counter[Sign]())
        return {sign: count / len(numbers) for sign, count in total.items()}


class ValueProfile:
    """A field, or a candidate for one, as the pages of its layout show it."""

    def __init__(
        self, values: Mapping[int, list[str]], indexes: WordIndexes, elements: set[Tree]
    ) -> None:
        """*elements* are those that it is read from, as far as they are known."""
        self.values = {page: each for page, each in values.items() if each}
        self.indexes = indexes
        self.in_records = False
        self.elements = elements
        self._follows: dict[tuple[ValueProfile, bool], tuple[float, int]] = {}

    @classmethod
    def of(
        cls,
        field: Field,
        values: Mapping[int, list[str]],
        indexes: WordIndexes,
        elements: set[Tree],
        in_records: bool,
    ) -> ValueProfile:
        """A field that the pages do not show is known by what the wrapper remembers of it."""
        profile = cls(values, indexes, elements)
        if not profile.values:
            remembered: Traits = defaultdict(dict)
            for family, name, share in map(astuple, field.traits):
                remembered[family][name] = share
            if not remembered and field.samples:
                remembered = _looks(field.samples, [1], len(indexes.pages) + 1)
                label = {letters_of(field.label).removesuffix("s"): 1.0} if field.label else {}
                remembered |= {"label": label, "caption": label, "own label": label}
            profile.looks = profile.signs = remembered
            profile.indexes = WordIndexes(())  # its layout is not at hand
        elif in_records:
            profile.signs = profile.signs_in_records
        profile.in_records = in_records
        for term in terms(field.name):
            profile.signs["term"].setdefault(term, NAMED)
        return profile

    def signs_as(self, field: ValueProfile) -> Traits:
        """Return the signs of a candidate, taken in the same way as those of *field*."""
        return self.signs_in_records if field.in_records and self is not field else self.signs

    def stored(self) -> tuple[Trait, ...]:
        return tuple(
            Trait(family, name, round(share, 3))
            for family, shares in sorted((self.looks | self.signs).items())
            for name, share in sorted(shares.items(), key=lambda p: (-p[1], p[0]))[:MAX_KEPT]
        )

    def telling(self) -> Iterator[tuple[Sign, float]]:
        """Yield the traits that few columns have, each with its share."""
        for family, shares in (self.looks | self.signs).items():
            if family not in ("character", "measure"):
                yield from (((family, name), share) for name, share in shares.items())

    @cached_property
    def keys(self) -> dict[int, Counter[str]]:
        return {page: Counter(map(letters_of, values)) for page, values in self.values.items()}

    @cached_property
    def is_list(self) -> bool:
        return any(len(values) > 1 for values in self.values.values())

    @property
    def rate(self) -> float:
        """The number of values on an average page."""
        return self.looks["measure"]["count"] * self.looks["measure"]["coverage"]

    @cached_property
    def joined(self) -> tuple[str, ...]:
        """Each page's values as one text."""
        return tuple(letters_of("".join(self.values[page])) for page in sorted(self.values))

    @cached_property
    def kind(self) -> Kind | None:
        return kind_of([value for values in self.values.values() for value in values])

    @cached_property
    def looks(self) -> Traits:
        """The traits of the values themselves."""
        values = [value for each in self.values.values() for value in each]
        return _looks(values, list(map(len, self.values.values())), len(self.indexes.pages))

    @cached_property
    def signs(self) -> Traits:
        """The signs at the values, in every place where the page repeats them.

        A list has its label before its first value only.
        """
        ends = {sign: share for sign, share in self._at(0).items() if sign[0] in _BEFORE}
        ends |= {sign: share for sign, share in self._at(-1).items() if sign[0] == "after"}
        return _traits(self._each, ends)

    @cached_property
    def signs_in_records(self) -> Traits:
        """The signs of a field in records. A label before the first record belongs to the list."""
        first = self._at(0).items()
        # In a short list the first record alone would reach MIN_SHARE.
        each = {sign: s for sign, s in self._each.items() if sign[0] not in _BEFORE or s > MIN_OWN}
        return _traits(each, {("near", n): s for (family, n), s in first if family in _LEADING})

    @cached_property
    def _each(self) -> dict[Sign, float]:
        pages = spread(list(self.values), MAX_PAGES)
        return self._shares(
            [
                (p, value)
                for p in pages
                for value in spread(self.values[p], MAX_VALUES // len(pages))
            ]
        )

    def _at(self, end: int) -> dict[Sign, float]:
        if all(len(values) == 1 for values in self.values.values()):
            return self._each
        return self._shares(
            [(p, self.values[p][end]) for p in spread(list(self.values), MAX_PAGES)]
        )

    def follows(self, other: ValueProfile, in_records: bool) -> tuple[float, int]:
        """The share of pages on which it comes soon after *other*, and the usual texts between.

        It follows the end of a list, or else within the first record.
        """
        if (other, in_records) not in self._follows:
            ends = other._first if in_records else other._last
            pages = self._first.keys() & ends.keys()
            gaps = [min(near) for page in pages if (near := _gaps(ends[page], self._first[page]))]
            found = len(gaps) > 1
            self._follows[other, in_records] = (
                (len(gaps) / len(pages), mode(gaps)) if found else (0, 0)
            )
        return self._follows[other, in_records]

    @cached_property
    def _first(self) -> dict[int, list[Mention]]:
        return self._shown(0)

    @cached_property
    def _last(self) -> dict[int, list[Mention]]:
        return self._shown(-1)

    def _shown(self, end: int) -> dict[int, list[Mention]]:
        pages = list(self.values)[:MAX_PAGES]
        mentions = (
            self.indexes[page].mentions(self.values[page][end], self.elements) for page in pages
        )
        return {
            p: [h for h in each if h.first >= 0][:MAX_SHOWN]
            for p, each in zip(pages, mentions, strict=True)
        }

    def _shares(self, chosen: list[tuple[int, str]]) -> dict[Sign, float]:
        counts: Counter[Sign] = Counter()
        for page, value in chosen:
            signs = set[Sign]()
            for mention in self.indexes[page].mentions(value, self.elements):
                # The label of a copy elsewhere on the page, as in a breadcrumb, is not the value's.
                is_own = any(each in self.elements for each in mention.ancestry.near)
                signs.update(sign for sign in mention.signs if is_own or sign[0] != "own label")
            counts.update(signs)
        least = max(MIN_SHARE * len(chosen), min(len(chosen), 2))
        return {sign: n / len(chosen) for sign, n in counts.items() if n >= least and sign[1]}


def _gaps(before: list[Mention], after: list[Mention]) -> list[int]:
    return [gap for a in before for b in after if 0 <= (gap := b.first - a.last) <= REACH]


def _traits(*shares: dict[Sign, float]) -> Traits:
    traits: Traits = defaultdict(dict)
    for each in shares:
        for (family, name), share in each.items():
            traits[family][name] = max(share, traits[family].get(name, 0))
    return traits


def _looks(values: Sequence[str], counts: Sequence[int], pages: int) -> Traits:
    """*counts* are the numbers of values on those of the *pages* that have any."""
    some = spread(values, MAX_VALUES)
    lengths = [log(len(value)) for value in some]
    words = Counter(word for value in some for word in _words(value))
    characters: defaultdict[str, float] = defaultdict(float)
    for value in some:
        for character, count in Counter(value[:200]).items():
            characters[_class(character)] += count / min(len(value), 200) / len(some)
    least = max(2, MIN_SHARE * len(some))
    return defaultdict(
        dict,
        value=_distribution(letters_of(value)[:80] for value in values),
        form=_distribution(map(_form, some)),
        character=dict(characters),
        word={word: count / len(some) for word, count in words.items() if count >= least},
        measure={
            "length": fmean(lengths),
            "spread": _deviation(lengths),
            "count": geometric_mean(counts),
            "count spread": _deviation([log(count) for count in counts]),
            "coverage": len(counts) / pages,
            "variety": len(set(some)) / len(some),
            "seen": len(values),
        },
    )


def _deviation(numbers: Sequence[float]) -> float:
    mean = fmean(numbers)
    return sqrt(fmean([(number - mean) ** 2 for number in numbers]))


def _distribution(names: Iterable[str]) -> dict[str, float]:
    counts = Counter(names)
    total = counts.total()
    return {name: count / total for name, count in counts.items()}


_WORDS = re.compile(r"[^\W\d_]+")


def _words(value: str) -> set[str]:
    """Return its words, and any separator or quote that it starts or ends with."""
    signs = {f"{end} {value[end]}" for end in (0, -1) if value[end] in _EDGES}
    return signs.union(_WORDS.findall(value[:200].casefold()))


def _form(value: str) -> str:
    """Return the signs of a value, with a letter for its words and a digit for its numbers.

    >>> _form("12 May 2020"), _form("$1,299.00"), _form("Ann Lee")
    ('9 a 9999', '$9,9.9', 'a')
    """
    numbers = re.sub(r"\d+", lambda m: "9" * (len(m[0]) if len(m[0]) > 3 else 1), value[:60])
    return re.sub(r"[^\W\d_]+(?:[ '’-][^\W\d_]+)*", "a", numbers)[:16]


@lru_cache(maxsize=4096)
def _class(character: str) -> str:
    if character.isdigit():
        return "9"
    if not character.isalpha():
        return character
    script = unicodedata.name(character, "").partition(" ")[0]
    return script.upper() if character.isupper() else script.lower()
