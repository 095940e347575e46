"""The headers that a table's cells stand under."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Set
from functools import cache

from lxml.etree import _Element

from scrapy_prefixwrap.page.tables import grid
from scrapy_prefixwrap.page.text import text_of
from scrapy_prefixwrap.text import SEPARATORS, split_label, terms

Row = list[_Element]


class Headers:
    """Finds the headers over cells, and remembers the tables that it has laid out."""

    def __init__(self) -> None:
        self._rows: dict[_Element, tuple[list[Row], int]] = {}
        self._tables: set[_Element] = set()
        self._text = cache(lambda cell: split_label(text_of(cell))[0].strip(SEPARATORS))

    def over(self, cell: _Element, data: Set[object] | None = None) -> list[str]:
        """Return the header over *cell*, followed by those that span it from further up.

        A header row is all ``th``. If the cells that hold *data* are given, it may be any row
        that has none of them and does not consist of numbers.
        """
        found: list[_Element] = []
        for column, row in self._rows_above(cell):
            if found and row.count(row[column]) < 2:
                break
            if all(each.tag == "th" for each in row) if data is None else self._is_head(row, data):
                found.append(row[column])
        return [self._text(each) for each in dict.fromkeys(found)]

    def is_repeated(self, cell: _Element, header: str) -> bool:
        """Whether *header* stands over several columns, so that it alone does not name *cell*."""
        rows = (set(row) for _, row in self._rows_above(cell))
        return any(list(map(self._text, row)).count(header) > 1 for row in rows)

    def differs(self, cell: _Element, header: str) -> bool:
        """Whether *header* is over another column, or a ``th`` with other words is over *cell*."""
        for column, row in self._rows_above(cell):
            if header in (texts := list(map(self._text, row))):
                return texts[column] != header
        return any(terms(each) != terms(header) for each in self.over(cell)[:1] if each)

    def _is_head(self, row: Row, data: Set[object]) -> bool:
        words = (not self._text(each)[:1].isdigit() for each in row)
        return data.isdisjoint(row) and 2 * sum(words) > len(row)

    def _rows_above(self, cell: _Element) -> Iterator[tuple[int, Row]]:
        """Yield the column of *cell* with each row that is as wide as its own, going up."""
        table, own = next(cell.iterancestors("table"), None), cell.getparent()
        if table is None or own is None:
            return
        if own not in self._rows:
            rows = (row for part in table for row in (part, *part) if row.tag == "tr")
            # Reading a page asks only for a table's first record, and the rest may be long.
            some = list(rows if table in self._tables else _until(rows, own))
            cells = grid(some)
            self._rows |= {row: (cells, number) for number, row in enumerate(some)}
            self._tables.add(table)
        cells, number = self._rows.setdefault(own, ([[]], 0))
        if cell in cells[number]:
            column, width = cells[number].index(cell), len(cells[number])
            for row in reversed(cells[:number]):
                if len(row) == width and len(set(row)) > 1:
                    yield column, row


def _until(rows: Iterable[_Element], last: _Element) -> Iterator[_Element]:
    for row in rows:
        yield row
        if row is last:
            return
