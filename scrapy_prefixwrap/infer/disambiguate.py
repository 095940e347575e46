"""Refine the symbols of some rows until nothing more tells their occurrences apart."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace
from itertools import pairwise

from scrapy_prefixwrap.infer.classes import lasting_marks, split_by_marks
from scrapy_prefixwrap.infer.labels import annotate_labels, is_bare
from scrapy_prefixwrap.infer.occurrences import Occurrence, Occurrences, Row, flat
from scrapy_prefixwrap.infer.partition import annotate_enclosed
from scrapy_prefixwrap.infer.prose import are_lines, are_paragraphs
from scrapy_prefixwrap.infer.roles import (
    annotate_columns,
    annotate_links,
    annotate_looks,
    annotate_struck,
)
from scrapy_prefixwrap.infer.units import annotate_units
from scrapy_prefixwrap.page.outline import HEADINGS
from scrapy_prefixwrap.page.tables import CELLS
from scrapy_prefixwrap.ufre.alphabet import VOID
from scrapy_prefixwrap.ufre.grammar import Symbol

MAX_ROUNDS = 8
"""Each round splits every symbol that it can, and segmentation starts the rounds again."""

_TITLES = HEADINGS | {"dt"}


class Disambiguator:
    def __init__(self, sample: Occurrences) -> None:
        self._sample = sample
        self._settled: set[tuple[int, int, int]] = set()

    def refine(self, rows: list[Row]) -> None:
        columns = len({len(row) for row in rows}) == 1
        for _ in range(MAX_ROUNDS):
            groups = _by_symbol(rows)
            headings = {each: groups.pop(each) for each in [*groups] if each.tag in _TITLES}
            changes = sum(self._split(*each, columns) for each in headings.items())
            # What stands under a label is told apart by that label, and refined in its section.
            known = _under_headings(rows) if headings else set()
            for symbol, group in groups.items():
                if not known or not known.issuperset(flat(group)):
                    changes += self._split(symbol, group, columns)
            if not changes:
                return

    def _split(self, symbol: Symbol, rows: list[Row], columns: bool) -> bool:
        key = id(rows[0][0]), len(rows), sum(map(len, rows))
        by_label = any(test.startswith(("label:", "last:")) for test in symbol.tests)
        if key in self._settled or by_label or symbol.tag in VOID:
            return False
        if symbol.tag == "p" and are_paragraphs(rows):
            changed = _annotate_marks(rows) or annotate_labels(rows) or annotate_looks(rows)
        elif columns and symbol.tag in CELLS:  # a cell's column says what it is
            changed = annotate_labels(rows)
        elif symbol.tag in CELLS and annotate_columns(rows):
            changed = True
        else:
            ambiguous = max(map(len, rows)) > 1
            changed = _annotate_marks(rows) or annotate_labels(rows) or annotate_struck(rows)
            if ambiguous and not changed:
                changed = not are_lines(rows) and annotate_enclosed(rows, self._sample)
                changed = changed or (symbol.tag == "a" and annotate_links(rows))
                changed = changed or annotate_looks(rows) or annotate_units(rows)
        if not changed:
            self._settled.add(key)
        return changed


def _under_headings(rows: list[Row]) -> set[Occurrence]:
    pairs = (pair for row in rows for pair in pairwise(row))
    return {body for head, body in pairs if head.head and head.tag in _TITLES and is_bare(head)}


def _by_symbol(rows: list[Row]) -> dict[Symbol, list[Row]]:
    groups: dict[Symbol, dict[int, Row]] = defaultdict(lambda: defaultdict(list))
    for number, row in enumerate(rows):
        for occurrence in row:
            groups[occurrence.symbol][number].append(occurrence)
    return {symbol: list(found.values()) for symbol, found in groups.items()}


def _annotate_marks(rows: list[Row]) -> bool:
    kinds = split_by_marks(rows)
    if len(kinds) == 1:
        return False
    symbols = [replace(kind[0].symbol, marks=lasting_marks(kind)) for kind in kinds]
    if len(set(symbols)) == 1:
        return False
    for symbol, kind in zip(symbols, kinds, strict=True):
        for occurrence in kind:
            occurrence.symbol = symbol
    return True
