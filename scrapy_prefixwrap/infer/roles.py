"""Tell look-alike siblings apart by their headers, their links or the look of their values."""

from __future__ import annotations

from collections import Counter
from itertools import combinations, groupby, pairwise

from scrapy_prefixwrap.infer.labels import MOSTLY
from scrapy_prefixwrap.infer.occurrences import Row, flat
from scrapy_prefixwrap.infer.units import MAX_SIBLINGS
from scrapy_prefixwrap.text import MAX_LABEL
from scrapy_prefixwrap.ufre.marks import asker

MIN_ROWS = 3
"""Fewer rows can have a folder in common, and agree in their order, by chance."""
MAX_RECORD = 8
"""Siblings of one tag in a record. With more between them, prices or dates are part of a text."""
MAX_PRICE_TEXTS = 4
"""A label, a currency, a number and its cents. What has more and is struck out is a record."""


def annotate_columns(rows: list[Row]) -> bool:
    """Split the cells of tables that have different columns on different pages. Says if it did."""
    if len(set(map(len, rows))) < 2 or not (words := _answers(rows, "column")):
        return False
    longest = max(words, key=len)
    if any(len(set(word)) < len(word) for word in words):
        return False
    if all(word == longest[: len(word)] for word in words):
        return False  # only the last columns are optional, so the order tells the cells apart
    # Headers that one table alone has, such as the names of products, are data.
    tables = Counter(header for word in set(words) for header in word)
    if sum(count > 1 for count in tables.values()) < MOSTLY * len(tables):
        return False
    return _annotate(rows, words)


def annotate_links(rows: list[Row]) -> bool:
    """Split a few links that lead to different folders in a fixed order. Says if it did."""
    if max(map(len, rows)) > MAX_SIBLINGS or not (words := _answers(rows, "link")):
        return False
    orders = [tuple(folder for folder, _ in groupby(word)) for word in words]
    counts = Counter(flat(orders))
    pairs = {pair for order in orders for pair in combinations(order, 2)}
    if sum(len(order) > 1 for order in orders) < MIN_ROWS or min(counts.values()) < MIN_ROWS:
        return False
    if any((b, a) in pairs for a, b in pairs) or len({row[0].wording for row in rows}) == 1:
        return False  # a list, or a breadcrumb, which always starts alike
    return _annotate(rows, words)


def annotate_looks(rows: list[Row]) -> bool:
    """Split a run of bare siblings in which a price or a date recurs. Says if it did.

    Such a value marks each record, though no element holds the record.
    """
    every = flat(rows)
    if len(every) < 4 * len(rows) or any(each.width > 1 and each.tag != "p" for each in every):
        return False
    ask = asker("look")
    words = [tuple(ask(e.token) if e.chars <= MAX_LABEL else "look:" for e in row) for row in rows]
    for look, count in Counter(flat(words)).items():
        gaps = [gap for word in words for gap in _gaps(word, look)]
        is_usual = count >= max(2 * len(rows), MIN_ROWS) and all(look in word for word in words)
        if look != "look:" and is_usual and min(gaps) > 1 and max(gaps) <= MAX_RECORD:
            return _annotate(rows, words)
    return False


def annotate_struck(rows: list[Row]) -> bool:
    """Split prices of which some are struck out. Says if it did."""
    if any(each.texts > MAX_PRICE_TEXTS for each in flat(rows)):
        return False
    return bool(words := _answers(rows, "struck")) and _annotate(rows, words)


def _gaps(word: tuple[str, ...], test: str) -> list[int]:
    return [b - a for a, b in pairwise(k for k, each in enumerate(word) if each == test)]


def _answers(rows: list[Row], question: str) -> list[tuple[str, ...]]:
    """Each row's answers. There are none unless all have one, and some differ."""
    ask, words = asker(question), []
    for row in rows:
        words.append(tuple(ask(each.token) for each in row))
        if f"{question}:" in words[-1]:
            return []
    return words if len(set(flat(words))) > 1 else []


def _annotate(rows: list[Row], words: list[tuple[str, ...]]) -> bool:
    for each, test in zip(flat(rows), flat(words), strict=True):
        each.symbol = each.symbol.with_test(test)
    return True
