"""Tables whose records run across: each row holds one field, and each column is a record."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import replace

from scrapy_prefixwrap.columns.column import Candidate, Column, Table
from scrapy_prefixwrap.page.tables import CELLS

MIN_FIXED = 8
"""Cells that make a series of a row whose length never varies, as months and hours do."""


def turn_tables(entries: list[Candidate]) -> list[Candidate]:
    """Return *entries* with parallel rows as one list of records."""
    for table in entries:
        if isinstance(table, Table) and not table.across:
            table.entries = turn_tables(table.entries)
    for rows in (*_lists_of_cells(entries), *_fixed_rows(entries)):
        used = [each for _, parts in rows for each in parts]
        series = [column for column, _ in rows if column.values]
        nodes = [series[0].sources[0].node]
        table = Table(nodes, series[0].trail[:-2], list(series), across=True)
        entries = [table if e is used[0] else e for e in entries if e is used[0] or e not in used]
    return entries


_Rows = list[tuple[Column, list[Candidate]]]  # each series, with the entries that it replaces


def _lists_of_cells(entries: list[Candidate]) -> list[_Rows]:
    """Rows that have a list of cells, equally long on every page."""
    parallel: dict[Hashable, _Rows] = defaultdict(list)
    for table in entries:
        if not isinstance(table, Table) or table.trail[-1].symbol.tag != "tr":
            continue
        columns = [each for each in table.entries if isinstance(each, Column)]
        if len(columns) == len(table.entries):
            around = next((e.id for e in reversed(table.trail) if e.symbol.tag == "table"), None)
            parallel[around] += [
                (replace(c, label=c.label or table.label), [table]) for c in columns
            ]
    return [rows for rows in parallel.values() if _are_parallel(rows)]


def _are_parallel(rows: _Rows) -> bool:
    if len({id(parts[0]) for _, parts in rows}) < 2 or not any(c.label for c, _ in rows):
        return False
    widest = set().union(*(column.values for column, _ in rows))
    return sum(len(column.values) for column, _ in rows) > len(rows) * len(widest) / 2


def _fixed_rows(entries: list[Candidate]) -> list[_Rows]:
    """Long rows of numbers under one header, in one table or in several."""
    cells: dict[int, list[Column]] = defaultdict(list)
    for each in entries:
        if isinstance(each, Column) and not each.attribute and each.tag in CELLS:
            cells[each.trail[-2].id].append(each)
    parallel: dict[Hashable, _Rows] = defaultdict(list)
    header: list[Column] = []
    for row in cells.values():
        if len(row) >= MIN_FIXED and all(_is_header(cell) for cell in row):
            header = row
        elif header and 0 <= len(row) - len(header) <= 1 and _are_numbers(row[1:]):
            rows = parallel[tuple(cell.distinct[0] for cell in header)]
            rows += [] if rows else [(replace(_series(header), label="label"), list(header))]
            values = row[-len(header) :]
            rows.append((_series(values), list(values)))
    return [rows for rows in parallel.values() if len(rows) > 2]


def _is_header(cell: Column) -> bool:
    return len(cell.distinct) == 1 and any(map(str.isalpha, cell.distinct[0]))


def _are_numbers(cells: list[Column]) -> bool:
    values = [value for cell in cells for value in cell.values.values()]
    return not any(map(str.isalpha, "".join(values)))


def _series(cells: list[Column]) -> Column:
    values = {
        (*key, k): value for k, cell in enumerate(cells) for key, value in cell.values.items()
    }
    sources = tuple(cell.sources[0] for cell in cells)
    label = cells[-1].section or cells[0].label
    return Column(sources, dict(sorted(values.items())), cells[0].sample, label)
