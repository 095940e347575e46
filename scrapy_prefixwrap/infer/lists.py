"""Whether squares are the entries of a list, or different fields that share their mark-up."""

from __future__ import annotations

import re
from collections import Counter
from itertools import groupby
from statistics import fmean

from scrapy_prefixwrap.infer.classes import WIDE
from scrapy_prefixwrap.infer.occurrences import (
    ALIKE,
    Row,
    coherence,
    flat,
    is_choice,
    is_record,
    width,
)
from scrapy_prefixwrap.page.scripts import ENTRY
from scrapy_prefixwrap.page.tables import CELLS
from scrapy_prefixwrap.page.tokens import TEXT
from scrapy_prefixwrap.text import CURRENCIES

LISTED = frozenset({"li", "a", "tr", "option", "article", "img", "dd", "dt", "figure", "button"})
"""Tags that make a list from two in a row."""
MIN_LONG_LIST = 5
"""Entries that make a list of any tag."""
MIN_SHARE_WITH_LOOK = 0.8
"""A position has a look of its own if this share of its values has it, and few others do."""

_PLURAL = re.compile(
    r"(?:\(s\)|\b(?:author|director|writer|creator|artist|actor|star|producer|speaker|studio|"
    r"translator|illustrator|editor|genre|tag|theme|keyword)s?)\W*$",
    re.IGNORECASE,
)
_WORD = re.compile(rf"[^\W\d_]{{2,}}|[{CURRENCIES}%]")


def is_list(squares: list[list[Row]]) -> bool:
    """*squares* has each row's squares."""
    filled = [row for row in squares if row]
    longest, every = max(map(len, filled)), flat(flat(filled))
    tags = {each.tag for each in every if each.texts} or {each.tag for each in every}
    fixed = len({len(row) for row in filled}) == 1
    if ENTRY in tags or (tags == {"label"} and all(is_choice(e.token) for e in every if e.texts)):
        return True
    single = len(every) == len(flat(filled))
    alike = not single or coherence(every) >= ALIKE
    if single and tags <= set(CELLS):
        are_cards = longest > 2 and all(each.links and each.texts > 1 for each in every)
        is_wide = width(every) > WIDE or (are_cards and not _have_own_looks(filled))
        return alike and (is_wide or (not fixed and _is_series(filled)))
    if single and not fixed and every[0].is_declared and len({e.marks for e in every}) == 1:
        return True
    if not fixed and (longest >= MIN_LONG_LIST or len({len(row) for row in filled}) > 2):
        return True
    if not alike or (fixed and longest < MIN_LONG_LIST and _has_constant(filled)):
        return False
    if len(every) > 2 * len(flat(filled)) and longest > 2 and _are_wide(filled):
        return True
    records = is_record(every) if single else len({e.symbol for e in every if e.texts}) > 1
    if records and (longest > 2 or not fixed) and (not single or width(every) > WIDE):
        return longest >= MIN_LONG_LIST or not _have_own_looks(filled)
    if _have_own_looks(filled):
        return False
    return (
        records
        or longest >= MIN_LONG_LIST
        or not tags.isdisjoint(LISTED)
        or (not fixed and TEXT not in tags)
    )


def has_long_run(rows: list[Row]) -> bool:
    """Whether so many linked siblings of one symbol are in a row that they cannot be fields.

    They are a list even if most pages show the same ones, or if they stand in only two groups.
    """
    runs = (list(run) for row in rows for _, run in groupby(row, lambda each: each.symbol))
    return any(
        len(run) >= 2 * MIN_LONG_LIST and all(e.links and e.tag not in CELLS for e in run)
        for run in runs
    )


def is_short_list(group: Row) -> bool:
    """Whether links that the sample shows one at a time have a label that often has several."""
    if any(each.tag != "a" for each in group):
        return False
    return all(_PLURAL.search(each.caption) for each in group) and len(group) > 1


def _are_wide(squares: list[list[Row]]) -> bool:
    """Three texts that come three times are no coincidence, whatever their words."""
    return all(sum(each.texts for each in square) > 2 for square in flat(squares))


def _has_constant(squares: list[list[Row]]) -> bool:
    """Whether one position has the same text in every row, and another does not."""
    positions = zip(*squares, strict=True)
    kinds = [len({tuple(each.wording for each in square) for square in at}) for at in positions]
    return len(squares) > 2 and min(kinds) == 1 < max(kinds)


def _is_series(squares: list[list[Row]]) -> bool:
    """Cells that vary in number and not in look hold a series: a table's records run across."""
    return len({len(row) for row in squares}) > 2 and not _have_own_looks(squares)


def _have_own_looks(squares: list[list[Row]]) -> bool:
    """Whether words or digits tell the positions apart: "27 mpg" always after "5 speed"."""
    positions = []
    for index in range(min(max(map(len, squares)), 4 * MIN_LONG_LIST)):
        looks = [_look(row[index]) for row in squares if len(row) > index]
        if len(looks) >= min(3, len(squares)) and len(looks) > 1:
            counts = Counter(feature for look in looks for feature in look)
            positions.append({feature: count / len(looks) for feature, count in counts.items()})
    if len(positions) < 2:
        return False
    telling = [
        any(
            share >= MIN_SHARE_WITH_LOOK
            and 2 * sum(p.get(f, 0) <= 1 - MIN_SHARE_WITH_LOOK for p in positions) >= len(positions)
            for f, share in position.items()
        )
        for position in positions
    ]
    return fmean(telling) > 0.5 or (len(telling) == 2 and telling[1])


def _look(square: Row) -> set[str]:
    texts = [text.text for each in square for text in (each.first, each.last) if text]
    if not texts:
        return {"empty"}
    kind = "number" if texts[0][0].isdigit() else "words"
    shape = f" {[[child.inside for child in each.children] for each in square]}"
    return {f" {kind}", shape, *(word for text in texts for word in _WORD.findall(text[:100]))}
