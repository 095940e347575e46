"""Which of a group's pages to learn from."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import median

from scrapy_prefixwrap.templates.shape import Shape, Signature, unpack
from scrapy_prefixwrap.templates.waiting import Group, PendingPage

MAX_CONSIDERED = 200
"""A sample is picked from so many of a group's pages, which bounds the work on the loop."""
PAGES_PER_WIDENING = 10
"""Pages that one widening adds to a sample."""
MIN_EXCLUSIVE_SHARE = 0.05
"""The share of a page's spots that two sets of pages must each have to themselves to be two
layouts. An optional part gives spots to one side only."""
MIN_EXCLUSIVE = 3
"""Fewer spots are one element in two states."""
MIN_SIDE = 3
"""Fewer pages can have spots to themselves by chance."""


def sample_of(group: Group, size: int) -> list[PendingPage]:
    """Return up to *size* pages of one layout. Those that show something new come first."""
    members = sorted(group.members, key=lambda pending: pending.number)
    members = members[:: len(members) // MAX_CONSIDERED + 1]
    signatures = [unpack(pending.signature) for pending in members]
    sides = layouts_in(signatures)
    side = max(sides, key=len) if group.layout else sides[0]
    known = group.layout.profile.shape if group.layout else Shape()
    return [members[side[k]] for k in _varied([signatures[k] for k in side], size, known)]


def layouts_in(signatures: Sequence[Signature]) -> list[list[int]]:
    """Return the pages' positions as one list, or as two if the pages have two layouts.

    The first page's list comes first. A wrapper learned from two layouts would give each field
    two names.
    """
    places = range(len(signatures))
    pages_with: dict[int, int] = defaultdict(int)  # as the bits of a number
    for place, signature in enumerate(signatures):
        for spot in signature:
            pages_with[spot] |= 1 << place
    spots, everyone = Counter(pages_with.values()), (1 << len(signatures)) - 1
    splits = [
        (min(spots[side], spots[everyone ^ side]), side)
        for side in spots
        if side & 1 and MIN_SIDE <= side.bit_count() <= len(signatures) - MIN_SIDE
    ]
    exclusive, side = max(splits, default=(0, 0))
    if exclusive < max(MIN_EXCLUSIVE, MIN_EXCLUSIVE_SHARE * median(map(len, signatures))):
        return [list(places)]
    return [[k for k in places if side >> k & 1], [k for k in places if not side >> k & 1]]


def _varied(signatures: Sequence[Signature], count: int, known: Shape) -> list[int]:
    """Return *count* positions: of the pages that show something new, then evenly spread."""
    shape = Shape(known.pages, dict(known.counts), dict(known.contents))
    novel, plain = [], []
    for place, signature in enumerate(signatures):
        if shape.new_spots(signature):
            novel.append(place)
            shape.add(signature)
        else:
            plain.append(place)
    room = min(max(count - len(novel), 0), len(plain))
    return novel[:count] + [plain[k * len(plain) // room] for k in range(room)]
