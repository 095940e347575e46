"""The folding relations: pairing values into tuples, and classing tuples that are given."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Sequence

from .model import SIMPLEST_FIRST, Folding

#: For each field, the position of a tuple's value, or None if it has none.
Row = list[int | None]


class Folder:
    """Pairs values, fed in document order, in constant time each.

    A tuple waits for the field after its latest one. The foldings differ only in which waiting
    tuple a value goes to.
    """

    def __init__(self, folding: Folding, optional: Sequence[bool]) -> None:
        self.rows: list[Row] = []
        self._folding = folding
        self._optional = optional
        # B and C: for each field, the rows that wait for it.
        self._waiting: list[deque[Row]] = [deque() for _ in range(len(optional) + 1)]
        # A and D: the open rows, innermost last, each with the field that it waits for.
        self._open: list[tuple[Row, int]] = []

    def continues(self, field: int) -> bool:
        """Whether a tuple that has begun waits for *field*."""
        if self._folding in (Folding.B, Folding.C):
            return bool(self._waiting[field])
        if not self._open:
            return False
        due = self._open[-1][1]
        return due <= field and all(self._optional[due:field])

    def add(self, field: int, position: int) -> bool:
        """Give a value to its tuple. False if the folding has no tuple for it."""
        by_field = self._folding in (Folding.B, Folding.C)
        row = self._take_waiting(field) if by_field else self._take_open(field)
        if row is None:
            if field and (by_field or not all(self._optional[:field])):
                return False
            row = [None] * len(self._optional)
            self.rows.append(row)
        row[field] = position
        if by_field:
            self._waiting[field + 1].append(row)
        elif field + 1 < len(row):
            if self._folding is Folding.A:
                self._open.clear()
            self._open.append((row, field + 1))
        return True

    def _take_waiting(self, field: int) -> Row | None:
        waiting = self._waiting[field]
        if not waiting:
            return None
        return waiting.popleft() if self._folding is Folding.B else waiting.pop()

    def _take_open(self, field: int) -> Row | None:
        # A tuple that lacks only optional fields ends when a value comes that it cannot take.
        while self._open and self._open[-1][1] > field and self._may_end(self._open[-1][1]):
            self._open.pop()
        in_sequence = self._folding is Folding.A and self._open and self._open[-1][1] <= field
        return self._open.pop()[0] if in_sequence or self.continues(field) else None

    def _may_end(self, due: int) -> bool:
        return all(self._optional[due:])


def holds(folding: Folding, tuples: Iterable[Sequence[int]]) -> bool:
    """Whether *tuples*, given as the positions of their values, lie as *folding* says."""
    rows = sorted(map(list, tuples))
    values = sorted((position, field) for row in rows for field, position in enumerate(row))
    if len({len(row) for row in rows}) > 1 or len(dict(values)) < len(values):
        raise ValueError("tuples must have one length, and each value a position of its own")
    if any(row != sorted(row) for row in rows):
        raise ValueError("the values of a tuple must be in document order")
    if folding is Folding.E or not rows:
        return True
    folder = Folder(folding, [False] * len(rows[0]))
    return all(folder.add(field, position) for position, field in values) and folder.rows == rows


def classify(tuples: Iterable[Sequence[int]]) -> Folding:
    """The simplest folding of *tuples*, each given as the rising positions of its values.

    >>> classify([(0, 2), (1, 3)]).value
    'B'
    """
    rows = list(tuples)
    return next((folding for folding in SIMPLEST_FIRST if holds(folding, rows)), Folding.E)
