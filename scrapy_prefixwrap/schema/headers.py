"""The headers that a table's cells stand under."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Set
from itertools import takewhile

from lxml.etree import _Element

from scrapy_prefixwrap.page.tables import grid
from scrapy_prefixwrap.page.text import SEPARATORS, split_label, text_of

Row = list[_Element]


def table_of(cell: _Element) -> _Element | None:
    return next(cell.iterancestors("table"), None)


def as_label(text: str) -> str:
    return split_label(text)[0].strip(SEPARATORS)


class Headers:
    """Looks cells up, and lays each table out only once."""

    def __init__(self) -> None:
        self._grids: dict[_Element, tuple[list[_Element], list[Row]]] = {}

    def of(self, cell: _Element, data: Set[object]) -> str:
        """The nearest words above *cell*, in a row without any cell that is known to be *data*."""
        for head, row in self._over(cell):
            if data.isdisjoint(row):
                texts = [text_of(each) for each in row]
                if 2 * sum(not text[:1].isdigit() for text in texts) > len(texts):
                    return text_of(head)
        return ""

    def marked(self, cell: _Element) -> str:
        """The text above *cell* in the nearest row that is all ``th``."""
        heads = (head for head, row in self._over(cell) if all(each.tag == "th" for each in row))
        return next(map(text_of, heads), "")

    def _over(self, cell: _Element) -> Iterator[tuple[_Element, Row]]:
        if (table := table_of(cell)) is None:
            return
        if table not in self._grids:
            self._grids[table] = (rows := _rows(table)), grid(rows)
        rows, cells = self._grids[table]
        if (own := cell.getparent()) in rows and cell in cells[number := rows.index(own)]:
            column = cells[number].index(cell)
            yield from ((row[column], row) for row in _above(cells[: number + 1]))


def moved_headers(table: _Element, cells: Mapping[str, _Element]) -> set[str]:
    """Of one row's *cells*, by their headers in the sample, those whose header is over another."""
    if (own := next(iter(cells.values())).getparent()) is None:
        return set()
    rows = grid([*takewhile(lambda each: each is not own, _rows(table)), own])
    for heads in _above(rows):
        labels = [as_label(text_of(head)) for head in heads]
        if named := cells.keys() & labels:
            kept = {a for a, cell in zip(labels, rows[-1], strict=True) if cells.get(a) is cell}
            return {label for label in named - kept if cells[label] in rows[-1]}
    return set()


def _rows(table: _Element) -> list[_Element]:
    return table.xpath("tr | */tr")  # type: ignore[return-value]


def _above(rows: list[Row]) -> Iterator[Row]:
    """Upwards, the rows that have the same columns as the last."""
    return (row for row in rows[-2::-1] if len(row) == len(rows[-1]) and len(set(row)) > 1)
