"""Find a field by values that it is known to have on pages of the sample."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeAlias

from scrapy_prefixwrap.carry.places import Place, Survey
from scrapy_prefixwrap.schema.model import Cut

Known: TypeAlias = dict[int, list[str]]
"""All of a field's values on some pages, by the page's number."""

MAX_PROBES = 12
"""Values that are looked for in vain before a field is given up."""


def values_at(value: Any, path: Sequence[str]) -> Iterator[str]:
    """The strings of an item under a path of names, in order."""
    if isinstance(value, list):
        for each in value:
            yield from values_at(each, path)
    elif isinstance(value, dict) and path:
        yield from values_at(value.get(path[0]), path[1:])
    elif isinstance(value, str | int | float) and not path:
        yield str(value)


def cover(
    survey: Survey,
    known: Known,
    complete: Iterable[int],
    cuts: Sequence[Cut],
    preference: Callable[[Place], float],
) -> list[Place]:
    """Few places that between them have the *known* values, and no others on *complete* pages.

    Each step takes a value that is still missing, and the best of the places that have it.
    """
    wanted = {page: set(known.get(page, ())) for page in complete}
    missing = Counter((page, value) for page, values in known.items() for value in values)
    chosen: list[Place] = []
    failures = 0
    while missing and failures < MAX_PROBES:
        page, value = probe = max(missing, key=lambda pair: (pair[0] in wanted, len(pair[1])))
        rivals = [
            place
            for place in _holding(survey, page, value, cuts)
            if all(wanted[k].issuperset(v) for k, v in place.by_page.items() if k in wanted)
            and all(place.source != each.source for each in chosen)
        ]
        if not rivals:
            failures += 1
            del missing[probe]
            continue
        best = max(rivals, key=lambda p: (len(missing.keys() & _pairs(p)), preference(p)))
        chosen.append(best)
        for pair in _pairs(best):
            del missing[pair]
    return sorted(chosen, key=lambda place: survey.order[place.source.node])


def _holding(survey: Survey, page: int, value: str, cuts: Sequence[Cut]) -> Iterator[Place]:
    for place in survey.places:
        texts = place.by_page.get(page, ())
        if value in texts:
            yield place
        for cut in cuts if cuts and value in "".join(texts) else ():
            if any((parts := cut.split(t)) and parts[cut.part].strip() == value for t in texts):
                yield place.part(cut)


def _pairs(place: Place) -> set[tuple[int, str]]:
    return {(key[0], value) for key, value in place.values.items()}
