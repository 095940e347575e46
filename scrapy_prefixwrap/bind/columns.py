"""A column is a place on the page together with every value that the sample has there."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeAlias

from scrapy_prefixwrap.bind.description import Description
from scrapy_prefixwrap.schema.columns import Key
from scrapy_prefixwrap.schema.sequences import shared_end, shared_start
from scrapy_prefixwrap.text import LIST_SEPARATORS
from scrapy_prefixwrap.wrapper.fields import Cut, Source
from scrapy_prefixwrap.wrapper.values import LINKS

if TYPE_CHECKING:
    from scrapy_prefixwrap.bind.sample import Sample

Sources: TypeAlias = tuple[Source, ...]

MIN_CUT = 0.8
"""The share of a column's texts that an old field's cut must suit to be tried on it."""
MIN_VALUES = 3
"""With fewer different texts, the words that they share may be shared by chance."""
MAX_CUT = 200
"""A column with a text of more characters is prose, and is not cut into parts."""
MAX_FIXED = 3
"""Words that a value may keep at one end, such as a unit."""
MIN_LISTS = 0.25
"""The share of a column's texts that must have a separator for it to be offered as a list."""
MIN_SINGLE = 0.9
"""The share of its values that must be alone in their record for a column to give one value."""
JOINTS = (*LIST_SEPARATORS, " - ", " – ", " (", ": ", " #")
"""What stands between two values in one text."""


@dataclass(frozen=True, eq=False)
class Column:
    sources: Sources
    values: dict[Key, str]
    """By the page's number, then the id of each list around the value and the record's number."""
    sample: Sample = field(repr=False)

    @cached_property
    def description(self) -> Description:
        return Description(self)

    @cached_property
    def by_page(self) -> dict[int, list[str]]:
        return {key[0]: values for key, values in self._lists(0).items()}

    def records(self, depth: int) -> set[Key]:
        """Return the pages, or the records *depth* lists deep, that have a value."""
        return {key[: 2 * depth + 1] for key in self.values}

    def is_single(self, depth: int) -> bool:
        """Whether a page, or a record that is *depth* lists deep, has one value at most."""
        is_alone = len(self.records(depth)) >= MIN_SINGLE * len(self.values)
        return is_alone and not self.sources[0].separators

    def part(self, cut: Cut) -> Column:
        """Return the column of the parts that *cut* takes from these texts."""
        pieces = ((key, cut.split(value)) for key, value in self.values.items())
        values = ((key, parts[cut.part].strip()) for key, parts in pieces if parts)
        return self._with({key: value for key, value in values if value}, cut=cut)

    def split(self, separators: tuple[str, ...]) -> Column:
        """Return the column of the entries that these texts list."""
        pattern = "|".join(map(re.escape, separators))
        values = {
            (*key, number): piece.strip()
            for key, value in self.values.items()
            for number, piece in enumerate(re.split(pattern, value))
            if piece.strip()
        }
        return self._with(values, separators=separators)

    def entry(self, index: int, depth: int) -> Column:
        """Return the column of one value from each page, or each record *depth* lists deep."""
        lists = self._lists(depth).items()
        values = {key: each[index] for key, each in lists if -len(each) <= index < len(each)}
        return self._with(values, index=index)

    def joined(self, joint: str, depth: int) -> Column:
        """Return the column that has the values of each page, or record, as one text."""
        return self._with({k: joint.join(v) for k, v in self._lists(depth).items()}, joint=joint)

    def or_else(self, other: Column) -> Column:
        """Return the column that has the *other's* value wherever this one has none."""
        return Column((*self.sources, *other.sources), other.values | self.values, self.sample)

    def _lists(self, depth: int) -> dict[Key, list[str]]:
        lists = defaultdict(list)
        for key, value in self.values.items():
            lists[key[: 2 * depth + 1]].append(value)
        return lists

    def _with(self, values: dict[Key, str], **reading: Any) -> Column:
        return Column(tuple(replace(s, **reading) for s in self.sources), values, self.sample)


def with_parts(columns: Sequence[Column], old: Sequence[Source]) -> list[Column]:
    """Return *columns*, the likely parts of their texts, and the lists that those texts may be.

    The ways in which the *old* sources were cut and split are tried too.
    """
    cuts = sorted({source.cut for source in old if source.cut}, key=repr)
    found = [*columns, *(part for cut in cuts for part in _cut_as_before(columns, cut))]
    found += [each.part(cut) for each in columns if _is_short(each) for cut in _likely_cuts(each)]
    short = list(filter(_is_short, found))
    usual = ((each,) for each in LIST_SEPARATORS)
    for signs in sorted({*usual, *(source.separators for source in old if source.separators)}):
        for column in short:
            texts = column.values.values()
            if sum(any(sign in text for sign in signs) for text in texts) > MIN_LISTS * len(texts):
                found.append(column.split(signs))
    return [column for column in found if column.values]


def _is_short(column: Column) -> bool:
    longest = max(map(len, column.values.values()), default=0)
    return column.sources[0].attribute not in LINKS and longest <= MAX_CUT


def _cut_as_before(columns: Sequence[Column], cut: Cut) -> Iterator[Column]:
    words = [literal for literal in cut.literals if literal]
    for column in columns:
        unsuited = (1 for text in column.values.values() if not all(w in text for w in words))
        allowed = int((1 - MIN_CUT) * len(column.values))
        if next(islice(unsuited, allowed, None), None) is None:
            part = column.part(cut)
            if part.values != column.values:
                yield part


def _likely_cuts(column: Column) -> Iterator[Cut]:
    """Yield cuts that drop the words which all texts start or end with, or that part at a joint.

    A wanted field chooses among them, so they are many. `schema.cuts` has no such evidence, and
    makes only the one cut that it is sure of.
    """
    texts = sorted(set(column.values.values()))
    if len(texts) < MIN_VALUES:
        return
    words = [text.split(" ") for text in texts]
    first, last = words[0][: shared_start(words)], words[0][len(words[0]) - shared_end(words) :]
    befores = ["".join(word + " " for word in first[:n]) for n in range(len(first) + 1)]
    if all(text.startswith(befores[-1] + "#") for text in texts):  # the 95 of "Bug #95"
        yield Cut((befores[-1] + "#", ""), strict=False)
    afters = ["".join(" " + word for word in last[n:]) for n in range(len(last) + 1)]
    # The wanted value may include some of those words, so one end is cut at every word.
    ends = [(b, a) for b in ("", befores[-1]) for a in ("", *afters[:MAX_FIXED])]
    ends += [(b, a) for b in befores[-MAX_FIXED:] for a in ("", afters[0])]
    yield from (Cut(pair, strict=False) for pair in dict.fromkeys(ends) if any(pair))
    # A word that every text has in its middle joins two values too: "3 May at 10:22".
    middle = sorted(set.intersection(*(set(each[1:-1]) for each in words)) - {*last})
    middle = middle if len(middle) == 1 and not first else []  # More of them make a sentence.
    for joint in (*JOINTS, *(f" {word} " for word in middle if word.isalpha())):
        if all(joint in text.removeprefix(befores[-1]) for text in texts):
            closed = "(" in joint and all(text.endswith(")") for text in texts)
            yield from (Cut((befores[-1], joint, ")" * closed), part, wide=1) for part in (0, 1))
