"""Propose paths to elements of one kind that no one column or list of a schema reads."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from statistics import fmean
from typing import NamedTuple

from scrapy_prefixwrap.infer.prose import is_paragraph
from scrapy_prefixwrap.infer.sample import ALIKE, Occurrence, Row, coherence, flat
from scrapy_prefixwrap.locate.coverage import Coverage, is_line
from scrapy_prefixwrap.page.outline import HEADINGS
from scrapy_prefixwrap.page.scripts import MEMBER
from scrapy_prefixwrap.page.text import INLINE
from scrapy_prefixwrap.page.tokens import TEXT
from scrapy_prefixwrap.ufre.grammar import Search, Symbol

READ = 0.95
"""Elements are read already if one column has a value from this share of them."""
BURIED = 0.4
"""Records are worth a search if this share of their texts is in no field of its own."""
MAX_TEXTS = 40
"""Texts in a record, on average. What has more is a part of the page."""
MAX_PATHS = 12
"""Each costs a pass over every page that is read."""
RECORDS = frozenset({"article", "dl", "li", "p", "tr"})
"""Tags that say without a class that an element is a record."""
ALONE = frozenset({"h1", "h2", "time", "address"})
"""Tags that say without a class what a value is."""

Path = tuple[Symbol, ...]


class Proposal(NamedTuple):
    search: Search
    many: bool


def propose_paths(roots: Row, coverage: Coverage) -> list[Proposal]:
    """The paths that set the most text apart, of which no two lead to the same texts."""
    kinds = _by_path(roots)
    worths = {path: _worth(path, rows, coverage) for path, rows in kinds.items()}
    taken: set[Occurrence] = set()
    chosen = []
    for path in sorted(filter(worths.get, kinds), key=lambda path: (-worths[path], path)):
        texts = [text for each in flat(kinds[path]) for text in coverage.varying(each)]
        if 2 * sum(text in taken for text in texts) < len(texts):
            taken.update(texts)
            chosen.append(Proposal(Search(path), max(map(len, kinds[path])) > 1))
    return chosen[:MAX_PATHS]


def _by_path(roots: Row) -> dict[Path, list[Row]]:
    """What each path finds on each page."""
    found: dict[Path, list[Row]] = defaultdict(lambda: [[] for _ in roots])
    for page, root in enumerate(roots):
        pending: list[tuple[Occurrence, frozenset[Path]]] = [(root, frozenset())]
        while pending:
            parent, around = pending.pop()
            for each in parent.children:
                if each.texts and each.tag not in (TEXT, "head", MEMBER):
                    paths = set(_paths_to(each, around)) - around
                    for path in paths:
                        found[path][page].append(each)
                    pending.append((each, around | paths))
    return found


def _paths_to(occurrence: Occurrence, around: frozenset[Path]) -> Iterator[Path]:
    yield from ((Symbol(occurrence.tag, (mark,)),) for mark in occurrence.marks)
    if occurrence.tag in RECORDS | ALONE:
        yield (bare := Symbol(occurrence.tag),)
        if occurrence.tag in RECORDS:
            yield from ((*path, bare) for path in around if len(path) == 1 and path[0].marks)


def _worth(path: Path, rows: list[Row], coverage: Coverage) -> float:
    """About how many values the path would set apart. It is 0 for one that is of no use."""
    members = flat(rows)
    if sum(map(bool, rows)) < max(min(2, len(rows)), len(rows) / 4) or len(members) < 3:
        return 0
    if fmean(each.texts for each in members) > MAX_TEXTS:
        return 0
    is_record = fmean(each.width > 1 and not _is_sentence(each) for each in members) > ALIKE
    many = max(map(len, rows)) > 1
    if not many and not all(map(is_line, members)):
        return 0
    if many and not is_record and not _is_named_value(path[-1]):
        return 0
    if fmean(each.in_sentence for each in members) > 1 - READ:
        return 0
    texts = [coverage.varying(each) for each in members]
    if fmean(map(bool, texts)) < ALIKE or (alike := coherence(members)) < ALIKE:
        return 0
    if is_record and fmean(map(len, texts)) < 1.5:
        return 0
    every = flat(texts)
    buried = fmean(text in coverage.buried for text in every)
    is_usual = fmean(map(bool, rows)) >= ALIKE
    is_buried = is_usual and buried >= (BURIED if is_record else ALIKE)
    if not (is_buried or (is_record and _is_split(texts, coverage))):
        return 0
    return alike * alike * len(every)


def _is_split(records: list[Row], coverage: Coverage) -> bool:
    """Whether the records are spread over several lists, or over a list and single fields."""
    holders = [{c for text in texts for c in coverage.columns[text]} for texts in records if texts]
    if fmean(all(c.furniture or not c.in_list for c in some) for some in holders) > 1 - ALIKE:
        return False
    # A column with few different values has those of any record by chance.
    shares = Counter(c for some in holders for c in some if 4 * len(c.distinct) > len(c.values))
    return bool(shares) and max(shares.values()) < READ * len(holders)


def _is_named_value(symbol: Symbol) -> bool:
    """Blocks that repeat in a text, such as notes and listings, are the writer's."""
    return bool(symbol.marks) and (symbol.tag in INLINE or symbol.tag in HEADINGS)


def _is_sentence(occurrence: Occurrence) -> bool:
    return is_line(occurrence) and is_paragraph(occurrence)
