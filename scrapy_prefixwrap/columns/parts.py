"""The parts of a column's texts, and the lists in them, that a wanted field may choose among.

No value is known here, so these are guesses that the scorer sorts out. `unaided.cuts` must be sure.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice

from scrapy_prefixwrap.columns.column import Column
from scrapy_prefixwrap.columns.sequences import MIN_VALUES, shared_words
from scrapy_prefixwrap.text import LIST_SEPARATORS
from scrapy_prefixwrap.wrapper.fields import Cut, Source
from scrapy_prefixwrap.wrapper.values import LINKS

MIN_CUT = 0.8
"""The share of a column's texts that an old field's cut must suit to be tried on it."""
MAX_CUT = 200
"""A column with a text of more characters is prose, and is not cut into parts."""
MAX_FIXED = 3
"""Words that a value may keep at one end, such as a unit."""
MIN_LISTS = 0.25
"""The share of a column's texts that must have a separator for it to be offered as a list."""
JOINTS = (*LIST_SEPARATORS, " - ", " – ", " (", ": ", " #")
"""What stands between two values in one text."""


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
    """Yield cuts that drop the words at either end of all texts, or that part at a joint."""
    texts = sorted(column.distinct)
    if len(texts) < MIN_VALUES:
        return
    first, last = shared_words(texts)
    befores = ["".join(word + " " for word in first[:n]) for n in range(len(first) + 1)]
    if all(text.startswith(befores[-1] + "#") for text in texts):  # the 95 of "Bug #95"
        yield Cut((befores[-1] + "#", ""), strict=False)
    afters = ["".join(" " + word for word in last[n:]) for n in range(len(last) + 1)]
    # The wanted value may include some of those words, so one end is cut at every word.
    ends = [(b, a) for b in ("", befores[-1]) for a in ("", *afters[:MAX_FIXED])]
    ends += [(b, a) for b in befores[-MAX_FIXED:] for a in ("", afters[0])]
    yield from (Cut(pair, strict=False) for pair in dict.fromkeys(ends) if any(pair))
    # A word that every text has in its middle joins two values too: "3 May at 10:22".
    middle = sorted(set.intersection(*(set(text.split()[1:-1]) for text in texts)) - {*last})
    middle = middle if len(middle) == 1 and not first else []  # More of them make a sentence.
    for joint in (*JOINTS, *(f" {word} " for word in middle if word.isalpha())):
        if all(joint in text.removeprefix(befores[-1]) for text in texts):
            end = ")" if "(" in joint and all(text.endswith(")") for text in texts) else ""
            yield from (Cut((befores[-1], joint, end), part, wide=1) for part in (0, 1))
