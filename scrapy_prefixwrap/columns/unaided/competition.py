"""Choose between what the grammar reads and what a search reads of the same content."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable

from scrapy_prefixwrap.columns.column import Candidate, Column, Table, columns_in, texts_among
from scrapy_prefixwrap.text import letters_of

MIN_SHARE_COVERED = 0.9
"""One reading has another's content if it has this share of its text."""
MIN_SHARE_KNOWN = 0.97
"""A column with this share of another's values has nothing to gain from it."""
MIN_SHARE_FILLED = 0.7
"""What this share of the records or pages has is part of their template."""

_Texts = Counter[tuple[int, str]]
"""Values, each with the number of its page."""


def best_readings(entries: list[Candidate], pages: int) -> list[Candidate]:
    """A searched list takes the place of the lists that it unites, or is dropped.

    Lists that the pages usually have under different names, such as cast and crew, stay apart.
    So do lists of single values, such as sizes and colours, however few pages have them.
    """
    for searched in [e for e in entries if isinstance(e, Table) and any(x.search for x in e.trail)]:
        others = [each for each in entries if each is not searched]
        texts = _texts([searched])
        overlapping = [
            each for each in others if _share(_texts([each]), texts) > 1 - MIN_SHARE_FILLED
        ]
        named = [each for each in overlapping if _is_named(each) and _is_field(each, pages)]
        # The grammar of a single page has been checked against nothing, so a search is safer.
        are_apart = len(named) > 1 and _share(texts, _texts(named)) > 1 - MIN_SHARE_FILLED
        is_better = pages == 1 or (not are_apart and _adds_a_column(searched, others))
        if not is_better or any(map(_runs_across, named)):
            entries = others
            continue
        lists = [each for each in overlapping if isinstance(each, Table)]
        covered = (each for each in lists if _share(_texts([each]), texts) >= MIN_SHARE_COVERED)
        if beaten := [each for each in covered if named in ([], [each]) or not each.label]:
            labels = {each.label for each in beaten} - {""}
            searched.label = labels.pop() if len(labels) == 1 else ""
            rest = (each for each in others if each not in beaten[1:])
            entries = [searched if each is beaten[0] else each for each in rest]
    return entries


def _is_named(entry: Candidate) -> bool:
    return bool(entry.label or entry.section) or _runs_across(entry)


def _is_field(entry: Candidate, pages: int) -> bool:
    is_of_values = isinstance(entry, Table) and len(texts_among(columns_in([entry]))) == 1
    return is_of_values or len(entry.keys(0)) >= MIN_SHARE_FILLED * pages


def _runs_across(entry: Candidate) -> bool:
    return isinstance(entry, Table) and entry.across


def _adds_a_column(searched: Table, others: list[Candidate]) -> bool:
    """Whether a searched list has a usual field that no other column has for all its records."""
    records = len(searched.keys(1))
    own = (
        e
        for e in searched.entries
        if isinstance(e, Column) and len(e.values) >= MIN_SHARE_FILLED * records
    )
    holders: dict[tuple[int, str], list[Column]] = defaultdict(list)
    for column in columns_in(others):
        for text in _texts([column]):
            holders[text].append(column)
    for texts in filter(None, (_texts([column]) for column in own)):
        known = Counter(column for text in texts for column in holders[text])
        if max(known.values(), default=0) < MIN_SHARE_KNOWN * len(texts):
            return True
    return False


def _texts(entries: Iterable[Candidate]) -> _Texts:
    shown = (
        each
        for each in columns_in(entries)
        if each.distinct[1:] and not (each.attribute or each.furniture)
    )
    return Counter(
        (key[0], letters_of(text)) for each in shown for key, text in each.values.items()
    )


def _share(texts: _Texts, others: _Texts) -> float:
    """How much of *texts*, by their length, is among *others*."""
    found = sum(len(text) for page, text in texts if (page, text) in others)
    return found / (sum(len(text) for _, text in texts) or 1)
