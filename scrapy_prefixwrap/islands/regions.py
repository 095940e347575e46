"""Regions proposed around a field's values, for when its anchors also match elsewhere."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice

from .contexts import Risk
from .document import SourceText
from .examples import LocatedExample
from .model import Anchor, Region
from .tokens import TokenRange

#: Starts tried, and ends tried for each. Further ones enclose ever more that is not the list.
MAX_EDGES = 4
#: The end of last resort. Where there is none, as in all markup, the region runs to the end.
BLANK_LINE = ("\n\n",)


def regions_around(
    located: LocatedExample, first: TokenRange, last: TokenRange, taught: Sequence[SourceText]
) -> Iterator[tuple[Region, Risk]]:
    """From landmarks that stand once in each *taught* document to the first ends past *last*."""
    document = located.document
    limit = located.tokens.span(last)[1]
    landmarks = dict(located.contexts.landmarks(last.last, 1))
    candidates = sorted(landmarks, key=lambda end: landmarks[end].doubtful)
    for rank, (start, risk) in enumerate(_starts(located, first, taught)):
        begin = document.find(start)[0][1]
        ends: dict[int, Anchor] = {}
        for end in candidates:
            at = next((at for at, _ in document.find(end) if at >= begin), 0)
            if at >= limit and len(end) == 1:
                ends.setdefault(at, end)
            if len(ends) == MAX_EDGES:
                break
        for end in ends.values():
            yield Region(start, end), Risk(risk.doubtful or landmarks[end].doubtful, rank + 1)
        yield Region(start, BLANK_LINE), Risk(risk.doubtful, rank + MAX_EDGES)


def _starts(
    located: LocatedExample, first: TokenRange, taught: Sequence[SourceText]
) -> list[tuple[Anchor, Risk]]:
    """The nearest landmarks; of those that begin at one place, the shortest."""
    unique = (
        (anchor, risk)
        for anchor, risk in located.contexts.landmarks(first.first, -1)
        if all(len(document.find(anchor)) == 1 for document in taught)
    )
    # Landmarks come from right to left, so a later one that begins at the same place is shorter.
    found = {located.document.find(a)[0][0]: (a, risk) for a, risk in islice(unique, 4 * MAX_EDGES)}
    return list(found.values())[:MAX_EDGES]
