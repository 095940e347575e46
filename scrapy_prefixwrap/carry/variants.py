"""Parts of a place's texts that may be a field: a layout joins values that another kept apart."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice

from scrapy_prefixwrap.carry.places import Place
from scrapy_prefixwrap.schema.model import Cut, Source
from scrapy_prefixwrap.schema.sequences import shared_end, shared_start
from scrapy_prefixwrap.schema.values import LINKS

MIN_CUT = 0.8
"""The share of a column's texts that an old field's cut must suit to be tried on it."""
MIN_VALUES = 3
MAX_CUT = 200
"""It takes this many texts, none longer than this, to tell their common words from chance."""
MAX_FIXED = 3
"""Words that a value may keep at one end, such as a unit."""
MIN_LISTS = 0.25
"""The share of a column's texts that must have a separator for it to be offered as a list."""
JOINTS = (", ", " | ", " - ", " – ", " · ", " / ", " (")
"""What stands between two values in one text."""


def with_variants(places: Sequence[Place], old: Sequence[Source]) -> list[Place]:
    """*places*, then their parts, then those as lists. The ways of the *old* sources are tried."""
    texts = [*places, *_parts(places, {s.cut for s in old if s.cut}), *_cores(places)]
    return [*texts, *_lists(texts, {s.separators for s in old if s.separators})]


def _parts(places: Sequence[Place], cuts: set[Cut]) -> Iterator[Place]:
    """Texts that still have the words around which an old field was cut out."""
    for cut in sorted(cuts, key=repr):
        words = [literal for literal in cut.literals if literal]
        for place in places:
            unsuited = (1 for text in place.values.values() if not all(w in text for w in words))
            allowed = int((1 - MIN_CUT) * len(place.values))
            if next(islice(unsuited, allowed, None), None) is None:
                part = place.part(cut)
                if part.values and part.values != place.values:
                    yield part


def _cores(places: Sequence[Place]) -> Iterator[Place]:
    """Texts without the words that all of them start or end with, or on each side of a joint."""
    for place in places:
        texts = set(place.values.values())
        if (
            len(texts) < MIN_VALUES
            or place.source.attribute in LINKS
            or max(map(len, texts)) > MAX_CUT
        ):
            continue
        words = [text.split(" ") for text in texts]
        first, last = words[0][: shared_start(words)], words[0][len(words[0]) - shared_end(words) :]
        befores = ["".join(word + " " for word in first[:n]) for n in range(len(first) + 1)]
        afters = ["".join(" " + word for word in last[n:]) for n in range(len(last) + 1)]
        # The old field may have had some of those words, so one end is cut at every word.
        ends = [(b, a) for b in ("", befores[-1]) for a in ("", *afters[:MAX_FIXED])]
        ends += [(b, a) for b in befores[-MAX_FIXED:] for a in ("", afters[0])]
        yield from (
            place.part(Cut(pair, strict=False)) for pair in dict.fromkeys(ends) if any(pair)
        )
        for joint in JOINTS:
            if all(joint in text.removeprefix(befores[-1]) for text in texts):
                closed = "(" in joint and all(text.endswith(")") for text in texts)
                literals = befores[-1], joint, ")" * closed
                yield from (place.part(Cut(literals, part, wide=1)) for part in (0, 1))


def _lists(places: Sequence[Place], separators: set[tuple[str, ...]]) -> Iterator[Place]:
    """Texts that may be lists, as an old field was or as words between commas."""
    for signs in sorted({*separators, (", ",)}):
        for place in places:
            texts = place.values.values()
            if place.source.attribute in LINKS or max(map(len, texts), default=0) > MAX_CUT:
                continue
            if sum(any(sign in text for sign in signs) for text in texts) > MIN_LISTS * len(texts):
                yield place.listed(signs)
