"""Segmentation: cut corresponding rows at the same places, so that each part is learned alone.

A cut takes rows and gives segments, each with one part of every row. A segment stands for the
paper's pair of virtual delimiters.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from itertools import accumulate, pairwise
from statistics import fmean

from scrapy_prefixwrap.infer.labels import is_bare
from scrapy_prefixwrap.infer.occurrences import Cue, Occurrence, Row, cut_at, flat
from scrapy_prefixwrap.page.tokens import TEXT
from scrapy_prefixwrap.ufre.alphabet import VOID
from scrapy_prefixwrap.ufre.grammar import Symbol

NEARBY = 4
"""Siblings on each side of a landmark that show whether it stands inside a list."""

Segments = list[list[Row]]


def at_landmarks(rows: list[Row]) -> Segments:
    """Cut around the symbols that every row has exactly once, in one order."""
    places = _places(rows)
    candidates = [s for s, found in places.items() if len(found) == len(rows)]
    anchors = [at for s, at in places.items() if len(at) == len(rows) or _is_head(s, places, rows)]
    # Rows with the same symbols have them in the same order, so one of each stands for all.
    models = {tuple([each.symbol for each in row]): k for k, row in enumerate(rows)}.values()
    landmarks = [
        symbol
        for symbol in candidates
        if _is_free_standing(places[symbol], rows)
        if len(models) == 1 or not any(_cross(places[symbol], other, models) for other in anchors)
    ]
    if not landmarks:
        return []
    landmarks.sort(key=lambda symbol: places[symbol][0])
    edges = [
        [0, *(places[s][number] + k for s in landmarks for k in (0, 1)), len(row)]
        for number, row in enumerate(rows)
    ]
    return _cut(rows, edges)


def at_pivot(rows: list[Row], least: float) -> Segments:
    """Cut around the commonest optional landmark, if a share *least* of the rows has it.

    A row without it is cut where its symbols best fall to the sides that they have elsewhere.
    """
    places = _places(rows)
    heads = [places[s] for s in places if _is_head(s, places, rows)]
    for found in sorted(places.values(), key=len, reverse=True):
        if len(found) < least * len(rows):
            break
        if _is_free_standing(found, rows) and not any(_cross(found, head, found) for head in heads):
            lean: Counter[Symbol] = Counter()
            for number, index in found.items():
                lean.update({each.symbol for each in rows[number][:index]})
                lean.subtract({each.symbol for each in rows[number][index + 1 :]})
            before = round(fmean(found.values()))
            return _cut(rows, [_around(r, found.get(n), lean, before) for n, r in enumerate(rows)])
    return []


def _around(row: Row, index: int | None, lean: Counter[Symbol], before: int) -> list[int]:
    if index is not None:
        return [0, index, index + 1, len(row)]
    gains = [0, *accumulate(lean[each.symbol] for each in row)]
    best = max(range(len(gains)), key=lambda k: (gains[k], -abs(k - before)))
    return [0, best, best, len(row)]


def at_ends(rows: list[Row], symbols: set[Symbol]) -> Segments:
    """Cut off the runs of these *symbols* with which the rows start and end."""
    edges = []
    for row in rows:
        inner = [k for k, each in enumerate(row) if each.symbol not in symbols]
        edges.append([0, inner[0], inner[-1] + 1, len(row)] if inner else [0, 0, 0, len(row)])
    segments = _cut(rows, edges)
    return segments if len(segments) > 1 else []


def in_order(rows: list[Row]) -> Segments:
    """Cut wherever no symbol is found on both sides, in any row: what is left is tangled."""
    words = _without_sections(rows)
    blocks = _ordered_blocks(dict.fromkeys(words))
    size = max(blocks.values()) + 1
    if size == 1:
        return []
    segments: Segments = [[[] for _ in rows] for _ in range(size)]
    for number, (row, word) in enumerate(zip(rows, words, strict=True)):
        for occurrence, symbol in zip(row, word, strict=True):
            segments[blocks[symbol]][number].append(occurrence)
    return segments


def _without_sections(rows: list[Row]) -> list[tuple[Hashable, ...]]:
    """The rows' symbols, with one symbol for all labels and all that is ever next to one."""
    values = {e.after.symbol for e in flat(rows) if e.head and e.after and is_bare(e)}
    return [tuple(None if e.head or e.symbol in values else e.symbol for e in row) for row in rows]


def _ordered_blocks(words: Iterable[tuple[Hashable, ...]]) -> dict[Hashable, int]:
    """Number the strongly connected components of "comes right before", in an order that fits."""
    follows: dict[Hashable, dict[Hashable, None]] = {}
    places = defaultdict(list)
    for word in words:
        for index, symbol in enumerate(word):
            follows.setdefault(symbol, {})
            places[symbol].append((index + 0.5) / len(word))
        for symbol, after in pairwise(word):
            follows[symbol][after] = None
    reach = {symbol: _reachable(symbol, follows) for symbol in follows}
    blocks: dict[Hashable, int] = {}
    waiting = sorted(follows, key=lambda symbol: fmean(places[symbol]))
    number = 0
    while waiting:
        first = next(s for s in waiting if all(s not in reach[o] or o in reach[s] for o in waiting))
        blocks |= {symbol: number for symbol in reach[first] if first in reach[symbol]}
        waiting = [symbol for symbol in waiting if symbol not in blocks]
        number += 1
    return blocks


def _reachable(start: Hashable, follows: dict[Hashable, dict[Hashable, None]]) -> set[Hashable]:
    found, pending = {start}, [start]
    while pending:
        new = follows[pending.pop()].keys() - found
        found |= new
        pending += new
    return found


def into_sections(rows: list[Row]) -> tuple[list[Row], dict[Symbol, list[Row]]] | None:
    """What comes before the first label, and for each label the runs that it heads."""
    heads = [each for each in flat(rows) if each.head]
    distinct = sum(len({each.symbol for each in row if each.head}) for row in rows)
    named = [each for each in heads if not each.symbol.tests[-1].endswith("*")]
    if not named or len(named) > 1.25 * distinct:  # labels that repeat are inside records
        return None
    single = _places(rows)
    before: list[Row] = []
    sections: dict[Symbol, list[Row]] = defaultdict(list)
    for row in rows:
        run: Row = []
        before.append(run)
        for each in row:
            closed = run and run[0].head and not is_bare(run[0])
            if each.head or (closed and each.symbol in single and each.texts):
                sections[each.symbol].append(run := [])
            run.append(each)
    return before, sections


def _places(rows: list[Row]) -> dict[Symbol, dict[int, int]]:
    """For each symbol that no row has twice, its index in the rows that have it."""
    places: dict[Symbol, dict[int, int]] = defaultdict(dict)
    repeated = set()
    for number, row in enumerate(rows):
        for index, occurrence in enumerate(row):
            if number in (found := places[occurrence.symbol]):
                repeated.add(occurrence.symbol)
            found[number] = index
    return {symbol: found for symbol, found in places.items() if symbol not in repeated}


def _is_head(symbol: Symbol, places: dict[Symbol, dict[int, int]], rows: list[Row]) -> bool:
    number, index = next(iter(places[symbol].items()))
    return rows[number][index].head


def _cross(one: dict[int, int], other: dict[int, int], rows: Iterable[int]) -> bool:
    return len({one[number] < other[number] for number in rows if number in other}) > 1


def _is_free_standing(found: dict[int, int], rows: list[Row]) -> bool:
    """A label, its value, and an advert among records are no landmarks."""
    interruptions = 0
    for number, index in found.items():
        row = rows[number]
        before = row[max(0, index - NEARBY) : index]
        if (this := row[index]).head:
            return False
        for each in before:
            if each.head and each.after is this and is_bare(each):
                return False
        interruptions += _interrupts(before, this, row[index + 1 : index + 1 + NEARBY])
    return 2 * interruptions < len(found)


def _interrupts(before: Row, this: Occurrence, after: Row) -> bool:
    if not before or not after or (this.texts == 1 and this.first and this.first.cue > Cue.NONE):
        return False
    around = {each.symbol for each in before} & {each.symbol for each in after}
    if not around:
        return False
    shared = [each for each in (*before, *after) if each.symbol in around and each.tag not in VOID]
    if len(shared) < 3:
        return False
    elements = {each.symbol for each in shared if each.tag != TEXT and each.texts}
    return len(elements) > 1 or all(each.width > 1 and not each.lists for each in shared)


def _cut(rows: list[Row], edges: list[list[int]]) -> Segments:
    return [list(segment) for segment in zip(*cut_at(rows, edges), strict=True) if any(segment)]
