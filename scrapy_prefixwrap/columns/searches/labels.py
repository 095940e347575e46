"""Propose searches for labelled values that no column has."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from lxml.etree import _Element

from scrapy_prefixwrap.columns.searches.coverage import TextCoverage
from scrapy_prefixwrap.columns.searches.paths import MIN_SHARE_READ, SearchProposal
from scrapy_prefixwrap.page.labels import labelled_lines
from scrapy_prefixwrap.page.outline import SENTENCE
from scrapy_prefixwrap.page.text import text_of
from scrapy_prefixwrap.text import label_of
from scrapy_prefixwrap.ufre.grammar import Search

MIN_SHARE_WITH_LABEL = 0.3
"""A label that a smaller share of the pages has is a writer's, such as "Note"."""
MIN_SHARE_WITH_HEADER = 0.15
"""The same for the header of a table's row, which is more often a fact's than a writer's."""


def propose_labels(roots: Sequence[_Element], coverage: TextCoverage) -> list[SearchProposal]:
    values: dict[str, dict[int, set[str]]] = defaultdict(lambda: defaultdict(set))
    spellings: dict[str, str] = {}
    for page, root in enumerate(roots):
        for label, value in labelled_lines(root):
            values[spellings.setdefault(label_of(label), label)][page].add(value)
    rows = (row for root in roots for row in root.iter("tr") if len(row) == 2)
    headers = {label_of(text_of(row[0])) for row in rows if row[0].tag == "th" != row[1].tag}
    proposals = []
    for label, pages in values.items():
        share = MIN_SHARE_WITH_HEADER if label_of(label) in headers else MIN_SHARE_WITH_LABEL
        if len(pages) >= max(2, share * len(roots)) and _is_unread(label, pages, coverage):
            proposals.append(SearchProposal(Search(label=label), many=False))
    return proposals


def _is_unread(label: str, pages: dict[int, set[str]], coverage: TextCoverage) -> bool:
    values = {page: min(found) for page, found in pages.items() if len(found) == 1}
    distinct = set(values.values())
    if len(values) < MIN_SHARE_READ * len(pages) or len(distinct) < 2:
        return False
    if fmean(map(len, distinct)) > SENTENCE and 2 * len(distinct) < len(values):
        return False  # the template's wording, in a few versions
    holders = (column for page, value in values.items() for column in coverage.having(page, value))
    if any(
        label_of(each.label) == label_of(label) and len(min(distinct, key=len)) > SENTENCE
        for each in holders
    ):
        return False  # the first line of a text that has its column
    buried = (
        coverage.is_buried(page, value) and not coverage.having(page, label + value)
        for page, value in values.items()
    )
    return fmean(buried) > MIN_SHARE_WITH_LABEL
