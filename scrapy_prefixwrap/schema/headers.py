"""The headers that a table's cells stand under."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence, Set

from lxml.etree import _Element

from scrapy_prefixwrap.page.tables import CELLS, grid
from scrapy_prefixwrap.page.text import text_of
from scrapy_prefixwrap.text import SEPARATORS, split_label
from scrapy_prefixwrap.ufre.grammar import Element

Row = list[_Element]


def cell_in(trail: Sequence[Element]) -> Element | None:
    """The innermost table cell among the elements around a slot."""
    return next((each for each in reversed(trail) if each.symbol.tag in CELLS), None)


def as_label(text: str) -> str:
    return split_label(text)[0].strip(SEPARATORS)


class Headers:
    """Looks cells up, and remembers the tables that it has laid out."""

    def __init__(self) -> None:
        self._rows: dict[_Element, tuple[list[Row], int]] = {}
        self._grids: dict[_Element, list[list[Row]]] = {}
        self._labels: dict[int, list[str]] = {}
        """By the identity of a row, which its grid keeps alive."""

    def of(self, cell: _Element, data: Set[object]) -> str:
        """The nearest words above *cell*, in a row without any cell that is known to be *data*."""
        for column, row in self._over(cell):
            if data.isdisjoint(row):
                texts = [text_of(each) for each in row]
                if 2 * sum(not text[:1].isdigit() for text in texts) > len(texts):
                    return texts[column]
        return ""

    def marked(self, cell: _Element) -> str:
        """The text above *cell* in the nearest row that is all ``th``."""
        heads = (row[k] for k, row in self._over(cell) if all(each.tag == "th" for each in row))
        return next(map(text_of, heads), "")

    def has_moved(self, cell: _Element, header: str) -> bool:
        """Whether *header*, which stood over such cells in the sample, is over another column."""
        for column, row in self._over(cell):
            if id(row) not in self._labels:
                self._labels[id(row)] = [as_label(text_of(each)) for each in row]
            if header in (labels := self._labels[id(row)]):
                return labels[column] != header
        return False

    def _over(self, cell: _Element) -> Iterator[tuple[int, Row]]:
        """Upwards, the column of *cell* and each row that is as wide as its own."""
        table, own = next(cell.iterancestors("table"), None), cell.getparent()
        if table is None or own is None:
            return
        if own not in self._rows:
            rows = (row for part in table for row in (part, *part) if row.tag == "tr")
            # Reading a page asks only for a table's first record, and the rest may be long.
            some = list(rows if table in self._grids else _until(rows, own))
            cells = grid(some)
            self._rows |= {row: (cells, number) for number, row in enumerate(some)}
            self._grids.setdefault(table, []).append(cells)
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
