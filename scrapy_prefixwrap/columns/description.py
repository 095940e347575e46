"""What a column is like: its values, the words around them, its place, and whose value it is.

A description does not depend on the field that is wanted, so each column has one.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import pairwise
from statistics import fmean
from typing import TYPE_CHECKING, Literal

from scrapy_prefixwrap.columns.place import MAJORITY, MAX_SPOTS, Phrase, phrases_of
from scrapy_prefixwrap.columns.profiles import MIN_DISTINCTIVE_LENGTH, Profile
from scrapy_prefixwrap.columns.sequences import MIN_VALUES, shared_words, spread
from scrapy_prefixwrap.text import letters_of, look_of, stems, suitability
from scrapy_prefixwrap.ufre.marks import unit_in
from scrapy_prefixwrap.wrapper.values import IMAGES, LINKS

if TYPE_CHECKING:
    from scrapy_prefixwrap.columns.column import Column

MAX_VALUES = 30
"""Values of a column that are enough to tell what kind they are."""
MAX_PHRASE = 40
"""Characters in a value whose recurring words may be its unit, as in "3 bedrooms"."""
MAX_TITLE = 200
"""Characters of a value that are compared with what the site says of its page."""
NUMBER_SIGNS = frozenset("#№")


class Description:
    def __init__(self, column: Column) -> None:
        self.column, self.source = column, column.sources[0]
        self.place = column.place
        self.suits = cache(lambda kind: suitability(kind, self.texts))
        self.share_in = cache(self._share_in)

    @cached_property
    def texts(self) -> list[str]:
        """Some of its different values."""
        return spread(self.column.distinct, MAX_VALUES)

    @cached_property
    def starts(self) -> list[Phrase]:
        """The stems at the start of each of the `texts`."""
        return [stems(text[: 2 * MAX_PHRASE]) for text in self.texts]

    @cached_property
    def profile(self) -> Profile:
        """What the column is like in any layout. Columns with the same values share one."""
        sample, values = self.column.sample, self.column.by_page
        content = tuple((page, *values[page]) for page in sorted(values))
        profile = sample.profiles.setdefault(content, Profile(values, len(sample.pages), []))
        profile.columns.append(self.column)
        return profile

    @cached_property
    def declared(self) -> list[Phrase]:
        """The names that the pages' metadata has for the same values."""
        pages = spread(list(self.column.by_page.items()), MAX_SPOTS)
        texts = self.column.sample.texts
        names = Counter(
            name for n, values in pages for name in texts[n].declared.get(letters_of(values[0]), ())
        )
        keys = ((letters_of(values[0]), texts[n].title) for n, values in pages)
        names["title"] = sum(
            len(key) >= MIN_DISTINCTIVE_LENGTH and key in title for key, title in keys
        )
        return phrases_of([name for name, count in names.items() if count > MAJORITY * len(pages)])

    @cached_property
    def look(self) -> str:
        """The kind that the values show with no other words around them, if any."""
        return look_of(self.texts)

    @cached_property
    def is_numbering(self) -> bool:
        """Whether the texts differ only in their digits, as "Issue 7" and "Issue 12" do."""
        return len(self.texts) > 1 == len({re.sub(r"\d+", "", text) for text in self.texts})

    @property
    def counts_up(self) -> float:
        """The share of the column's numbers that are one more than the number before."""
        digits = (letters_of(text[:MAX_PHRASE]) for text in self.column.distinct)
        steps = pairwise(map(int, filter(str.isdecimal, digits)))
        return sum(b == a + 1 for a, b in steps) / len(self.column.distinct)

    def share_with(self, words: frozenset[str]) -> float:
        """Return the share of its texts that have one of these stems near their start."""
        return fmean(not words.isdisjoint(each) for each in self.starts) if words else 0.0

    @cached_property
    def template_words(self) -> tuple[str, str]:
        """The words that all the texts start with, and the words that all end with."""
        texts = [text[: 4 * MAX_PHRASE] for text in self.texts]
        if len(texts) < MIN_VALUES or not all(text.split()[1:] for text in texts):
            return "", ""
        first, last = (
            " ".join(w for w in each if not w.isdecimal()) for each in shared_words(texts)
        )
        return first, last

    @cached_property
    def in_cards(self) -> bool:
        """Whether any source of the column reads the teaser of another page."""
        return any(self.column.sample.places[each].in_cards for each in self.column.sources)

    @cached_property
    def is_link(self) -> bool:
        return self.source.attribute in LINKS or self.texts[0].startswith(("http://", "https://"))

    @cached_property
    def is_image(self) -> bool:
        is_declared = any("image" in phrase for phrase in self.words["declared"])
        return self.is_link and (self.source.attribute in IMAGES or is_declared)

    @cached_property
    def words(self) -> dict[str, list[Phrase]]:
        """The phrases that may name the column, by where they stand."""
        return self.place.words | {"unit": phrases_of(self._units())}

    def _units(self) -> Iterator[str]:
        """Yield the template's words beside a value, and those that most of the values have."""
        if cut := self.source.cut:
            before, after = cut.literals[cut.part : cut.part + 2]
            yield before
            yield "" if after.rstrip().endswith(":") else after
        starts = [cut.literals[cut.part][-1:]] if cut else [text[0] for text in self.texts]
        yield "number" if NUMBER_SIGNS.issuperset(starts) else ""
        yield self.source.unit
        yield from (unit_in(each.symbol).rpartition("=")[2] for each in self.place.trail[-2:])
        if not self.is_link and (self.texts[1:] or self.place.suggested):
            short = (text for text in self.texts if len(text) <= MAX_PHRASE)
            counts = Counter(word for text in short for word in dict.fromkeys(stems(text)))
            common = (word for word, count in counts.items() if count > MAJORITY * len(self.texts))
            yield from (word for word in common if not word.isdecimal())

    def _share_in(self, where: Literal["title", "url", "teasers"]) -> float:
        """Return the share of the pages whose value is in their ``<title>``, URL or teasers."""
        pages, values = self.column.sample.texts, self.column.by_page
        said = ((each[0], text) for n, each in values.items() if (text := getattr(pages[n], where)))
        found = sum(letters_of(value[:MAX_TITLE]) in text for value, text in said)
        return found / len(values) if self.texts[1:] and not self.is_link else 0.0
