"""Whether a table's columns still stand under their headers."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from itertools import takewhile

from lxml.etree import _Element

from scrapy_prefixwrap.page.tables import grid
from scrapy_prefixwrap.page.text import SEPARATORS, split_label, text_of


def table_of(cells: Iterable[_Element]) -> _Element | None:
    return next((table for cell in cells for table in cell.iterancestors("table")), None)


def moved_headers(table: _Element, cells: Mapping[str, _Element]) -> set[str]:
    """Of one row's *cells*, by their headers in the sample, those now under another of these."""
    own = next(iter(cells.values())).getparent()
    if own is None:
        return set()
    rows: list[_Element] = table.xpath("tr | */tr")  # type: ignore[assignment]
    *above, row = grid([*takewhile(lambda each: each is not own, rows), own])
    for heads in reversed(above):
        texts = [split_label(text_of(head))[0].strip(SEPARATORS) for head in heads]
        if len(heads) == len(row) and len(cells.keys() & texts) > 1:
            found = {label: texts[row.index(cell)] for label, cell in cells.items() if cell in row}
            return {label for label, text in found.items() if text != label and text in cells}
    return set()
