"""The extraction task: mark each field's values, then fold them into tuples."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from heapq import merge
from typing import NamedTuple

from .document import SourceText, Span
from .folding import Folder, Row
from .model import Folding, Island, IslandWrapper, Region

Record = dict[str, str | None]


@dataclass(frozen=True)
class Extraction:
    """The records in the order in which they begin, and why the document does not fit, if so.

    A misfit leaves no records, unless their pairing is beyond doubt: under folding A, a record
    that merely lacks a value is kept, with None for it.
    """

    records: list[Record]
    misfit: str | None = None


class Mark(NamedTuple):
    """What an island's anchors enclose. It is not *closed* if its own right anchor is missing."""

    start: int
    end: int
    closed: bool


def extract(wrapper: IslandWrapper, text: str) -> Extraction:
    """Read *text* with *wrapper*, in time linear in the text."""
    document = SourceText(text, wrapper.markup)
    return fold(wrapper, document, [marks(island, document) for island in wrapper.islands])


def stretches(region: Region, document: SourceText) -> Iterator[Span]:
    ends = (start for start, _ in document.find(region.end))
    end = -1
    for _, start in document.find(region.start):
        if start > end:
            end = next((at for at in ends if at >= start), len(document.text))
            yield start, end


def within(positions: Sequence[int], region: Region | None, document: SourceText) -> list[int]:
    """Those of the rising *positions* that are in *region*."""
    if region is None:
        return list(positions)
    inside, k = [], 0
    for start, end in stretches(region, document):
        while k < len(positions) and positions[k] < end:
            if positions[k] >= start:
                inside.append(positions[k])
            k += 1
    return inside


def marks(island: Island, document: SourceText) -> list[Mark]:
    """The island's values, in order. They never overlap."""
    lefts = dict.fromkeys(merge(*map(document.after, island.left)))
    starts = within(list(lefts), island.region, document)
    rights = merge(*([start for start, _ in document.find(a)] for a in island.right))
    ends = (at for at in rights if island.spelling != "json" or not _escaped(document.text, at))
    found, end, last = [], -1, len(document.text)
    for k, start in enumerate(starts):
        if end < start:
            end = next((at for at in ends if at >= start), last)
        following = starts[k + 1] if k + 1 < len(starts) else last
        if following <= end:
            # A left anchor that is repeated at once counts only the last time.
            if document.text[start:following].strip():
                found.append(Mark(start, following, False))
        else:
            found.append(Mark(start, end, not island.inline or document.is_inline(start, end)))
    return found


def _escaped(text: str, at: int) -> bool:
    start = at
    while text[at] in "\"'" and text[start - 1] == "\\":
        start -= 1
    return (at - start) % 2 == 1


def fold(wrapper: IslandWrapper, document: SourceText, marked: Sequence[list[Mark]]) -> Extraction:
    """Pair the marks of each island into records."""
    islands = wrapper.islands
    if wrapper.folding is Folding.E:
        return Extraction([], "folding E does not say which values belong together")
    claims: dict[int, dict[int, Mark]] = defaultdict(dict)
    for start, field, mark in merge(*map(_claims, range(len(marked)), marked)):
        claims[start][field] = mark
    folder = Folder(wrapper.folding, [island.optional for island in islands])
    values: dict[int | None, str | None] = {None: None}
    taken = 0
    for start, fields in claims.items():
        # Fields may share their anchors. The value is then the one's that is due.
        due = [f for f in fields if folder.continues(f)]
        due = due or [f for f in fields if not islands[f].loose]
        if start < taken or not due:
            continue
        island, mark = islands[due[0]], fields[due[0]]
        if not mark.closed:
            return Extraction([], f"{_cite(island, mark, document)} has no right anchor")
        if not folder.add(due[0], start):
            return Extraction([], f"{_cite(island, mark, document)} belongs to no record")
        values[start], taken = document.shown(start, mark.end, island.spelling) or None, mark.end
    lack = _lack(wrapper, folder.rows)
    if lack and wrapper.folding is not Folding.A:
        return Extraction([], lack)
    names = [island.name for island in islands]
    rows = (tuple(values[position] for position in row) for row in folder.rows)
    tuples = [row for row in rows if any(row)]
    if not wrapper.many and len(tuples := list(dict.fromkeys(tuples))) > 1:
        return Extraction([], f"{len(tuples)} different values match {', '.join(names)}, not one")
    return Extraction([dict(zip(names, row, strict=True)) for row in tuples], lack)


def _claims(field: int, marked: list[Mark]) -> Iterator[tuple[int, int, Mark]]:
    return ((mark.start, field, mark) for mark in marked)


def _lack(wrapper: IslandWrapper, rows: list[Row]) -> str | None:
    """Why some tuple is not whole, if so."""
    for field, island in enumerate(wrapper.islands):
        count = sum(row[field] is not None for row in rows)
        # Under B and C a value is paired by counting, so only a whole column can be absent.
        excused = island.optional and (wrapper.folding in (Folding.A, Folding.D) or not count)
        if count < len(rows) and not excused:
            return f"{len(rows)} records begin, but only {count} have {island.name!r}"
    return None


def _cite(island: Island, mark: Mark, document: SourceText) -> str:
    return f"{island.name!r} at {document.text[mark.start : min(mark.end, mark.start + 40)]!r}"
