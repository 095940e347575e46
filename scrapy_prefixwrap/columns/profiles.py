"""What a field or a column is like, in terms that outlast a layout."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from math import exp, log, sqrt
from statistics import fmean, geometric_mean, mode
from typing import TYPE_CHECKING, Any, TypeAlias

from scrapy_prefixwrap.columns.sequences import spread
from scrapy_prefixwrap.text import SEPARATORS, Kind, form_of, kind_of, letters_of, stems
from scrapy_prefixwrap.wrapper.fields import Field, Trait
from scrapy_prefixwrap.wrapper.values import IMAGES

if TYPE_CHECKING:
    from scrapy_prefixwrap.columns.column import Column

Traits: TypeAlias = defaultdict[str, dict[str, float]]
"""For each family of traits, the share of a field's values that has each trait."""

MIN_LIKENESS = 0.3
"""Values that look less alike than this are other data."""
MIN_LOOKALIKE = 0.7
"""How alike two columns must look for one to pass for the other."""
MAX_VALUES = 48
"""Values that a profile is drawn from. More would not change a share."""
MIN_SHARE_WITH_WORD = 0.3
"""A word in fewer of the values stands there by chance."""
MAX_KEPT = 20
"""Traits of one family that a lost field is stored with."""
MIN_DISTINCTIVE_LENGTH = 4
"""Characters in a value that two fields will hardly share by chance."""
MAX_COLUMNS = 6
"""Columns with the same values whose surroundings are looked at."""
MAX_GAP = 3
"""Texts between two values that are still neighbours."""

_EDGES = frozenset(SEPARATORS + "\"'") - set(". ")
_WORDS = re.compile(r"[^\W\d_]+")
_PLAIN_TAGS = frozenset({"div", "span", "section", "article", "font"})
_SAME_TAGS = {"strong": "b", "em": "i", "s": "del"} | dict.fromkeys(("h3", "h4", "h5", "h6"), "h2")


class Profile:
    """The *values* that some of so many *pages* have, and the *columns* that have them."""

    def __init__(self, values: Mapping[int, list[str]], pages: int, columns: list[Column]) -> None:
        self.values = {page: each for page, each in values.items() if each}
        self.pages, self.columns = pages, columns
        self.same_pages: Mapping[int, int] = {}
        """For an old field, each old page with the new page that is about the same thing."""

    @classmethod
    def of(
        cls,
        field: Field,
        values: Mapping[int, list[str]],
        pages: int,
        columns: list[Column],
    ) -> Profile:
        """Return an old field's profile. If no page shows it, the wrapper's memory is used."""
        profile = cls(values, pages, columns)
        if not profile.values:
            profile.looks = profile.signs = defaultdict(dict)
            if field.samples and not field.traits:
                profile.looks = _looks(tuple(field.samples), (1,), pages + 1)
            for family, name, share in ((t.family, t.name, t.share) for t in field.traits):
                profile.signs[family][name] = share
        labels = (
            field.label,
            field.header,
            field.caption,
            *(source.label for source in field.sources),
        )
        profile.signs["label"] |= {"".join(stems(each)): 1.0 for each in labels if stems(each)}
        profile.signs["term"] |= dict.fromkeys(stems(field.name), 1.0)
        return profile

    def stored(self) -> tuple[Trait, ...]:
        return tuple(
            Trait(family, name, round(share, 3))
            for family, shares in sorted((self.signs | self.looks).items())
            for name, share in sorted(shares.items(), key=lambda p: (-p[1], p[0]))[:MAX_KEPT]
        )

    @cached_property
    def looks(self) -> Traits:
        """The traits of the values themselves."""
        values = tuple(value for each in self.values.values() for value in each)
        return _looks(values, tuple(map(len, self.values.values())), self.pages)

    @cached_property
    def signs(self) -> Traits:
        """The words and tags around the values, and what the page calls them for machines."""
        signs: Traits = defaultdict(dict)
        for each in (column.description for column in self.columns[:MAX_COLUMNS]):
            words = each.place.words | {"declared": [*each.words["declared"], *each.declared]}
            del words["name"]  # It is made of the others, or of the kind of value.
            # An element around a label and its value does not have that label.
            words["label"] = [p for p in words["label"] if each.starts[0][: len(p)] != p]
            if each.source.label or each.source.index:  # The words are the slot's first value's.
                words |= {"label": [], "before": [], "after": []}
            for family, phrases in words.items():
                signs[family] |= {"".join(phrase): 1.0 for phrase in phrases}
                if family not in ("before", "after", "around"):
                    signs["term"] |= {word: 1.0 for phrase in phrases for word in phrase}
            tags = [_SAME_TAGS.get(e.symbol.tag, e.symbol.tag) for e in each.place.trail[:-4:-1]]
            attribute = "src" if each.source.attribute in IMAGES else each.source.attribute
            role = next((tag for tag in tags if tag not in _PLAIN_TAGS), "")
            signs["role"][f"{role}@{attribute}"] = 1.0
        return signs

    @property
    def measures(self) -> dict[str, float]:
        return self.looks["measure"]

    @cached_property
    def keys(self) -> dict[int, Counter[str]]:
        return {page: Counter(map(letters_of, values)) for page, values in self.values.items()}

    @cached_property
    def kind(self) -> Kind | None:
        return kind_of([value for values in self.values.values() for value in values])

    @cached_property
    def typed(self) -> dict[int, Counter[Any]]:
        """The numbers or dates on each page, if the values have a `kind`."""
        return {p: Counter(map(self.kind.read, v)) for p, v in self.values.items() if self.kind}

    @cached_property
    def spans(self) -> dict[object, range]:
        """The position of the first value among the texts of each of some pages."""
        spots = [spot for each in self.columns[:1] for spot in each.place.spots]
        return {spot.page: spot.span for spot in reversed(spots)}

    def follows(self, other: Profile) -> tuple[float, int]:
        """Return how often the values come soon after those of *other*, and the usual gap."""
        pages = self.spans.keys() & other.spans.keys()
        gaps = (self.spans[page].start - other.spans[page].stop for page in pages)
        near = sorted(gap for gap in gaps if 0 <= gap <= MAX_GAP)
        return (len(near) / len(pages), mode(near)) if near[1:] else (0.0, 0)

    def likeness(self, other: Profile) -> float:
        """Say how alike the values are in their lengths and characters, from 0 to 1.

        It compares columns of different pages, which have no value in common for `overlap`.
        """
        ours, theirs = self.measures, other.measures
        room = (
            0.4 + (ours["spread"] + theirs["spread"]) / 2 + 0.5 / min(ours["seen"], theirs["seen"])
        )
        length = exp(-(((ours["length"] - theirs["length"]) / room) ** 2) / 2)
        likeness = length * in_common(self.looks["character"], other.looks["character"]) ** 3
        if self.kind and other.kind and self.kind.name == other.kind.name != "number":
            return max(likeness, MIN_LOOKALIKE)  # a date or a price, written in another way
        return likeness

    def overlap(self, other: Profile) -> float:
        """Return the share of the smaller one's values that the other has too, whole or in part.

        Two layouts have different records, so unlike `Overview.agreement` this goes by page.
        """
        if len({"://" in min(each.values.values(), default=[""])[0] for each in (self, other)}) > 1:
            return 0.0  # A link may spell out a name, and is other data all the same.
        sizes = [sum(map(len, each.keys.values())) for each in (self, other)]
        small, large = (self, other) if sizes[0] <= sizes[1] else (other, self)
        shared = sum(
            value in known or (len(known) == 1 and _is_within(value, next(iter(known))))
            for page, values in small.keys.items()
            if (known := large.keys.get(page))
            for value in values
        )
        return shared / (min(sizes) or 1)


def in_common(
    old: Mapping[str, float], new: Mapping[str, float], plain: tuple[str, ...] = ()
) -> float:
    """Return Bhattacharyya's coefficient, without the *plain* traits that any data may have."""
    return sum(sqrt(old[name] * new[name]) for name in old.keys() & new.keys() if name not in plain)


def _is_within(one: str, other: str) -> bool:
    return min(len(one), len(other)) >= MIN_DISTINCTIVE_LENGTH and (one in other or other in one)


def _looks(values: Sequence[str], counts: Sequence[int], pages: int) -> Traits:
    """*counts* are the numbers of values on those of the *pages* that have any."""
    some = spread(values, MAX_VALUES)
    lengths = [log(len(value)) for value in some]
    words = Counter(word for value in some for word in _words(value))
    characters: defaultdict[str, float] = defaultdict(float)
    for value in some:
        for character, count in Counter(value[:200]).items():
            characters[_class(character)] += count / min(len(value), 200) / len(some)
    least = max(2, MIN_SHARE_WITH_WORD * len(some))
    return defaultdict(
        dict,
        value=_distribution(letters_of(value)[:80] for value in values),
        form=_distribution(map(form_of, some)),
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


def _words(value: str) -> set[str]:
    """Return a value's words, and any separator or quote that the value starts or ends with."""
    signs = {f"{end} {value[end]}" for end in (0, -1) if value[end] in _EDGES}
    return signs.union(_WORDS.findall(value[:200].casefold()))


@lru_cache(maxsize=4096)
def _class(character: str) -> str:
    if not character.isalpha():
        return "9" if character.isdigit() else character
    script = unicodedata.name(character, "").partition(" ")[0]
    return script.upper() if character.isupper() else script.lower()
