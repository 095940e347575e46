"""A table as the grid that a reader sees."""

from __future__ import annotations

import sys
from collections.abc import Iterable

from lxml import etree
from lxml.etree import _Element

CELLS = ("td", "th")
MAX_SPAN = 100
"""No table of data is wider. Authors write ``colspan=999`` to mean "the whole row"."""

has_spans = etree.XPath("tr/*[@rowspan > 1 or @rowspan = 0 or @colspan > 1] and not(tr/*/table)")
"""Whether cells span others. A table around tables is a page's layout, and has no grid."""


def grid(rows: Iterable[_Element]) -> list[list[_Element]]:
    """Each row's cells by column. A cell stands in every place that it spans."""
    table: list[list[_Element]] = []
    above: dict[int, tuple[_Element, int]] = {}  # column: a cell, and the last row it covers
    for number, row in enumerate(rows):
        cells = {column: cell for column, (cell, last) in above.items() if last >= number}
        column = 0
        for cell in row.iterchildren(*CELLS):
            while column in cells:
                column += 1
            for _ in range(_span(cell, "colspan")):
                cells[column] = cell
                above[column] = cell, number + _span(cell, "rowspan") - 1
                column += 1
        table.append([cells[column] for column in sorted(cells)])
    return table


def header_of(cell: _Element) -> _Element | None:
    """Return the header by which a grammar tells a cell from its neighbours.

    The matcher asks this for every cell, so unlike `headers.Headers` it lays out no table. The
    header is in the first row with several ``th``, which must be as wide as the cell's own.
    """
    row, table = cell.getparent(), next(cell.iterancestors("table"), None)
    if row is None or table is None:
        return None
    first = next((each for each in table.iter("tr") if each.findall("th")[1:]), row)
    (headers,), (cells,) = grid([first]), grid([row])
    return headers[cells.index(cell)] if first is not row and len(headers) == len(cells) else None


def _span(cell: _Element, name: str) -> int:
    value = cell.get(name, "").strip()[:4]
    if name == "rowspan" and value == "0":  # down to the last row
        return sys.maxsize
    return min(max(int(value), 1), MAX_SPAN) if value.isdecimal() else 1
