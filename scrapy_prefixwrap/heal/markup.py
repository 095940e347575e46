"""Whether a value still stands in the mark-up in which a spider's selector found it.

If it does, the selector still finds it, and the spider has left it out on purpose.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from scrapy_prefixwrap.carry.sheet import Sheet
from scrapy_prefixwrap.heal.plan import USUAL

_PLACED = "="


def usual_markup(values: Sequence[tuple[Sheet, Any]]) -> tuple[str, ...]:
    found = [markup for sheet, value in values if (markup := _markup(sheet, value))]
    counts = Counter(each for markup in found for each in markup)
    return tuple(sorted(each for each, count in counts.items() if count >= USUAL * len(found)))


def has_moved(usual: Sequence[str], sheet: Sheet, value: Any, by_place: bool) -> bool:
    """*by_place* counts another position among its siblings as a change."""
    wanted = {each for each in usual if by_place or not each.startswith(_PLACED)}
    return not wanted or not wanted <= _markup(sheet, value)


def _markup(sheet: Sheet, value: Any) -> set[str]:
    """The paths to a value, with and without positions, and the captions before it."""
    markup = set()
    for hit in sheet.hits(next(_texts(value), "")):
        markup.update(f"{family} {name}" for family, name in hit.signs if family == "caption")
        steps = list(hit.holder.steps())
        markup.add("/".join(step for step, _ in steps))
        markup.add(_PLACED + "/".join(f"{step}[{place}]" for step, place in steps))
    return markup


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, list | tuple | Mapping):
        for each in value.values() if isinstance(value, Mapping) else value:
            yield from _texts(each)
    elif isinstance(value, float):
        yield f"{value:.2f}" if value % 1 else f"{value:.0f}"
    elif value is not None:
        yield str(value)
