"""What the other asked fields say about a field: people often name them in the page's order."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate
from math import exp
from typing import TypeAlias

ELSEWHERE = 0.3
"""The odds that a field is named out of the page's order, or is not on the page at all."""

Points: TypeAlias = Sequence[Sequence[float]]
"""For each field, in the order of their names, its points for each of the page's texts."""


def chances_by_order(points: Points) -> list[list[float]]:
    """Return the chance that each field is each text, given where the other fields seem to be.

    The chances are sums over all the ways to give the fields texts in order, with the points as
    log odds. A field's own points only count against a text, since they are counted elsewhere.

    >>> chances = chances_by_order([[9, 0, 0, 0], [0, 0, 0, 0], [0, 0, 9, 0]])
    >>> [round(each, 1) for each in chances[1]]
    [0.0, 0.7, 0.0, 0.0]
    """
    odds = [[exp(each) for each in row] for row in points]
    after = [row[::-1] for row in _odds_before([row[::-1] for row in odds[::-1]])[::-1]]
    chances = []
    for row, earlier, later in zip(odds, _odds_before(odds), after, strict=True):
        placed = [earlier[at] * min(1, each) * later[at + 1] for at, each in enumerate(row)]
        ends = (more - less for less, more in zip([0.0, *earlier], earlier, strict=False))
        skipped = ELSEWHERE * sum(end * rest for end, rest in zip(ends, later, strict=True))
        # With hundreds of fields out of order, all the odds may be too small for a float.
        total = sum(placed) + skipped or 1.0
        chances.append([each / total for each in placed])
    return chances


def _odds_before(odds: list[list[float]]) -> list[list[float]]:
    """For each field and text, the relative odds that the earlier fields stand before that text."""
    found = [[1.0] * (len(odds[0]) + 1)]
    for row in odds[:-1]:
        last, skipped = found[-1], ELSEWHERE * (1 + sum(row) / (1 + len(row)))
        placed = accumulate((a * b for a, b in zip(last, row, strict=False)), initial=0.0)
        ways = [each + skipped * other for each, other in zip(placed, last, strict=True)]
        found.append([each / ways[-1] for each in ways])
    return found


def chances_by_neighbours(points: Points, enough: float) -> list[list[float]]:
    """Return for each field and text the chances that its two neighbours are right beside that.

    >>> [round(each, 1) for each in chances_by_neighbours([[9, 0, 0], [0, 0, 0]], 3)[1]]
    [0.0, 1.0, 0.0]
    """
    nowhere = [0.0] * len(points[0])
    odds = [[exp(each - enough) for each in row] for row in points]
    totals = (1 + sum(row) for row in odds)
    own = [[each / total for each in row] for row, total in zip(odds, totals, strict=True)]
    return [
        [a + b for a, b in zip([0.0, *earlier[:-1]], [*later[1:], 0.0], strict=True)]
        for earlier, later in zip([nowhere, *own[:-1]], [*own[1:], nowhere], strict=True)
    ]


def chances_by_elimination(points: Points, enough: float) -> list[list[float]]:
    """Return the chance that each field is each text that no other has *enough* points for.

    >>> [round(each, 1) for each in chances_by_elimination([[0, 9, 0], [0, 0, -9]], 3)[1]]
    [0.8, 0.0, 0.0]
    """
    owners = {row.index(max(row)): row for row in sorted(points, key=max) if max(row) >= enough}
    chances = []
    for row in points:
        free = [exp(min(0, each)) * (owners.get(at, row) is row) for at, each in enumerate(row)]
        total = ELSEWHERE + sum(free)
        chances.append([each / total for each in free])
    return chances
