"""Propose paths to elements of one kind that no one column or list of a schema reads."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, reduce
from itertools import chain, product
from operator import or_
from statistics import fmean
from typing import NamedTuple

from scrapy_prefixwrap.columns.column import Column
from scrapy_prefixwrap.columns.searches.coverage import TextCoverage, is_line
from scrapy_prefixwrap.infer.classes import WIDE
from scrapy_prefixwrap.infer.occurrences import ALIKE, Occurrence, Row, flat, width
from scrapy_prefixwrap.infer.prose import is_paragraph
from scrapy_prefixwrap.infer.writing import MIN_SHARE_OF_PAGES, NEARLY_ALL
from scrapy_prefixwrap.page.outline import HEADINGS
from scrapy_prefixwrap.page.scripts import MEMBER
from scrapy_prefixwrap.page.text import INLINE
from scrapy_prefixwrap.page.tokens import TEXT
from scrapy_prefixwrap.ufre.grammar import Search, Symbol

MIN_SHARE_READ = 0.95
"""Elements are read already if one column has a value from this share of them."""
MIN_SHARE_BURIED = 0.4
"""Records are worth a search if this share of their texts is in no field of its own."""
MAX_SHARE_OF_STRAYS = 0.1
"""The share of what a path finds that may be something else, such as a header row."""
MAX_TEXTS = 40
"""Texts in a record, on average. What has more is a part of the page."""
MAX_PATHS = 12
"""Each costs a pass over every page that is read."""
BUILDS_TRIED = 2
"""The commonest builds of record that the others are compared with."""
RECORDS = frozenset({"article", "dl", "li", "p", "tr"})
"""Tags that say without a class that an element is a record."""
ALONE = frozenset({"h1", "h2", "time", "address"})
"""Tags that say without a class what a value is."""

Path = tuple[Symbol, ...]
_Paths = frozenset[Path]
_Kind = tuple[str, frozenset[str]]
"""An element's tag and marks."""


class SearchProposal(NamedTuple):
    search: Search
    many: bool


def propose_paths(roots: Row, coverage: TextCoverage) -> list[SearchProposal]:
    """The paths that set the most text apart, of which no two lead to the same texts."""
    kinds = _by_path(roots)
    worths = {path: _worth(path, rows, coverage) for path, rows in kinds.items()}
    useful = sorted(filter(worths.__getitem__, kinds), key=lambda path: (-worths[path], path))
    texts = {path: {t for e in flat(kinds[path]) for t in coverage.varying(e)} for path in useful}

    def is_a_row_of_records(path: Path) -> bool:
        """Whether another path finds the same texts, in twice as many elements."""
        own = texts[path]
        return any(
            sum(not own.isdisjoint(coverage.varying(each)) for each in flat(kinds[inner]))
            >= 2 * len(flat(kinds[path]))
            for inner in useful
            if len(texts[inner] & own) >= NEARLY_ALL * len(own)
        )

    members = {path: set(flat(kinds[path])) for path in useful}

    def widest(path: Path) -> Path:
        """The path that finds the same records and a few more, such as those with no picture."""
        own = members[path]
        wider = (p for p in useful if members[p] >= own and len(own) >= ALIKE * len(members[p]))
        alike = (p for p in wider if p == path or _are_alike(members[p] - own, own))
        return max(alike, key=lambda each: len(members[each]))

    taken: set[Occurrence] = set()
    chosen = []
    for path in map(widest, useful):
        if 2 * len(texts[path] & taken) < len(texts[path]) and not is_a_row_of_records(path):
            taken |= texts[path]
            chosen.append(SearchProposal(Search(path), max(map(len, kinds[path])) > 1))
    return chosen[:MAX_PATHS]


def _by_path(roots: Row) -> dict[Path, list[Row]]:
    """Return the elements that each path finds on each page."""
    found: dict[Path, list[Row]] = defaultdict(lambda: [[] for _ in roots])

    @cache  # pages repeat their kinds of element, within and between them
    def step(kind: _Kind, item: _Kind | None, around: _Paths) -> tuple[list[list[Row]], _Paths]:
        paths = set(_paths_to(kind, item, around)) - around
        return [found[path] for path in paths], around | paths

    for page, root in enumerate(roots):
        pending: list[tuple[Occurrence, _Paths]] = [(root, frozenset())]
        while pending:
            parent, around = pending.pop()
            for each in parent.children:
                if each.texts and each.tag not in (TEXT, "head", MEMBER):
                    item = ("li", parent.marks) if parent.tag == "li" and each.width > 1 else None
                    lists, inner = step((each.tag, each.marks), item, around)
                    for rows in lists:
                        rows[page].append(each)
                    pending.append((each, inner))
    return found


def _paths_to(kind: _Kind, item: _Kind | None, around: _Paths) -> Iterator[Path]:
    """*item* is the ``li`` around a record. That of a comment holds its replies too."""
    symbols = _symbols(*kind)
    # Rows and list items without a class are everywhere, so they need an element around them.
    yield from ((each,) for each in symbols if each.marks or each.tag not in ("tr", "li"))
    if kind[0] in RECORDS:
        bare = Symbol(kind[0])
        yield from ((*path, bare) for path in around if len(path) == 1 and path[0].marks)
    if item:
        yield from product((each for each in _symbols(*item) if each.marks), symbols)


def _symbols(tag: str, marks: frozenset[str]) -> list[Symbol]:
    marked = [Symbol(tag, (mark,)) for mark in marks]
    return [*marked, Symbol(tag)] if tag in RECORDS | ALONE else marked


def _worth(path: Path, rows: list[Row], coverage: TextCoverage) -> float:
    """Estimate how many values a path would set apart. A path of no use gives 0."""
    members = flat(rows)
    if (
        sum(map(bool, rows)) < max(min(2, len(rows)), MIN_SHARE_OF_PAGES * len(rows))
        or len(members) < 3
    ):
        return 0
    if fmean([each.texts for each in members]) > MAX_TEXTS or _mostly(e.lists for e in members):
        return 0
    texts = list(map(coverage.varying, members))
    if not _mostly(map(bool, texts)):
        return 0
    is_record = _mostly(each.width > 1 and not _is_sentence(each) for each in members)
    if not _mostly(len(some) > is_record for some in texts):
        return 0
    if not _could_be_a_field(path, rows, is_record) or not (alike := _likeness(members)):
        return 0
    every = flat(texts)
    if len(rows) == 1:  # on a single page, any list of records may be the one that is wanted
        shown = (t for t in every if not any(column.furniture for column in coverage.columns[t]))
        return alike * sum(text.chars for text in shown) * is_record
    # A writer too makes lists and tables, but on some pages only, and with few parts.
    is_usual = _mostly(map(bool, rows)) or width(members) > WIDE
    buried = fmean(text in coverage.buried for text in every)
    is_buried = is_usual and buried >= (MIN_SHARE_BURIED if is_record else ALIKE)
    if not (is_buried or (is_record and _is_split(texts, coverage))):
        return 0
    # A text that is a field of the page already has nothing to gain from a list.
    plain = flat(some for some, each in zip(texts, members, strict=True) if not each.lists)
    return alike * alike * sum(coverage.single.isdisjoint(coverage.columns[t]) for t in plain)


def _could_be_a_field(path: Path, rows: list[Row], is_record: bool) -> bool:
    """Whether a path finds one line on a page, or a list of records or of values with a class."""
    members, symbol = flat(rows), path[-1]
    if fmean(each.in_sentence for each in members) > 1 - MIN_SHARE_READ:
        return False
    if (
        symbol.tag == "tr"
        and MAX_SHARE_OF_STRAYS < fmean(len(each.children) == 1 for each in members) < 1
    ):
        return False  # rows of one cell, among others, are headings or notes
    if max(map(len, rows)) == 1:
        return all(map(is_line, members))
    # Blocks that repeat in a text, such as notes and listings, are the writer's.
    return is_record or (bool(symbol.marks) and symbol.tag in INLINE | HEADINGS)


def _mostly(answers: Iterable[bool]) -> bool:
    return fmean(list(answers)) > ALIKE


def _likeness(members: Row) -> float:
    """Say how far elements have their texts in the same kinds of child. Mixed kinds give 0."""
    counts = Counter(each.holders for each in members)
    # Where few are built exactly alike, the commonest build may be an unusual one.
    likeness = (_likeness_to(usual, members) for usual, _ in counts.most_common(BUILDS_TRIED))
    return next(filter(None, likeness), 0)


def _likeness_to(usual: int, members: Row) -> float:
    shared = [((usual & each.holders).bit_count(), each.holders) for each in members]
    alike = fmean(count / (usual | own).bit_count() for count, own in shared)
    strays = fmean(2 * count < min(usual.bit_count(), own.bit_count()) for count, own in shared)
    return alike if 2 * alike > 1 and strays <= MAX_SHARE_OF_STRAYS else 0


def _are_alike(added: set[Occurrence], own: set[Occurrence]) -> bool:
    """Whether the *added* elements have their texts in the same kinds of element as the rest."""
    usual = reduce(or_, (each.holders for each in own))
    shares = [(usual & each.holders).bit_count() / each.holders.bit_count() for each in added]
    return bool(shares) and fmean(shares) > ALIKE


def _is_split(records: list[Row], coverage: TextCoverage) -> bool:
    """Whether the records are spread over several lists, or over a list and single fields."""
    none: frozenset[Column] = frozenset()
    holders = [none.union(*map(coverage.columns.__getitem__, texts)) for texts in records if texts]
    if fmean(all(c.furniture or not c.in_list for c in some) for some in holders) > 1 - ALIKE:
        return False
    # A column with few different values has those of any record by chance.
    counts = Counter(chain.from_iterable(holders))
    shares = [count for c, count in counts.items() if 4 * len(c.distinct) > len(c.values)]
    return bool(shares) and max(shares) < MIN_SHARE_READ * len(holders)


def _is_sentence(occurrence: Occurrence) -> bool:
    return is_paragraph(occurrence) and is_line(occurrence)
