"""Whether a value still stands in the mark-up in which a spider's selector found it.

If it does, the selector still finds it, and the spider has left it out on purpose.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any

from scrapy_prefixwrap.bind.resemblance.mentions import WordIndex
from scrapy_prefixwrap.bind.wanted import leaves_of
from scrapy_prefixwrap.heal.plan import USUAL

_EXACT = "="


def usual_markup(values: Sequence[tuple[WordIndex, Any]]) -> tuple[str, ...]:
    found = [markup for index, value in values if (markup := _markup(index, value))]
    counts = Counter(each for markup in found for each in markup)
    return tuple(sorted(each for each, count in counts.items() if count >= USUAL * len(found)))


def has_moved(usual: Sequence[str], index: WordIndex, value: Any, exactly: bool) -> bool:
    """Whether the value's mark-up has changed. *exactly* counts a new class or position."""
    wanted = {each for each in usual if exactly or not each.startswith(_EXACT)}
    return not wanted or not wanted <= _markup(index, value)


def _markup(index: WordIndex, value: Any) -> set[str]:
    """Return the tags and classes above a value, its exact path, and the captions before it."""
    markup: set[str] = set()
    first = next(leaves_of(value), "")
    if isinstance(first, float):
        first = f"{first:.2f}" if first % 1 else f"{first:.0f}"
    for mention in index.mentions(str(first)):
        markup.update(f"{family} {name}" for family, name in mention.signs if family == "caption")
        steps = list(mention.ancestry.steps())
        tags = "/".join(tag for tag, _, _ in steps)
        markup.add(tags)
        markup.update(f"{tags} {up}.{mark}" for up, step in enumerate(steps) for mark in step[1])
        markup.add(_EXACT + "/".join(f"{'.'.join([t, *marks])}[{n}]" for t, marks, n in steps))
    return markup
