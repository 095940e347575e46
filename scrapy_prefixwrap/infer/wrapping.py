"""Mark-up that only wraps: it puts the records of one list at different depths."""

from __future__ import annotations

from collections import Counter, defaultdict
from itertools import islice

from lxml.etree import _Element

from scrapy_prefixwrap.infer.occurrences import Cue, Occurrence, Row, coherence, flat
from scrapy_prefixwrap.page.tokens import TEXT, tag_of
from scrapy_prefixwrap.page.virtual import Token, Virtual
from scrapy_prefixwrap.text import is_separator, label_of
from scrapy_prefixwrap.ufre.grammar import Element, Symbol
from scrapy_prefixwrap.ufre.unwrapping import tokens_under

MIN_SCATTERED = 6
"""Records on a page, in several places, that make it a front page rather than a page with lists."""
MIN_SHARE_OF_TEXT = 0.6
"""The share of their container's text that scattered records have."""
MIN_SHARED_MARKUP = 0.75
"""How much mark-up elements of one class share if they are records, and not just styled alike."""
MAX_TEXTS = 30
"""Texts in a record. What has more is a part of the page."""
_WRAPPING = frozenset("p div span font b i center h1 h2 h3 h4 h5 h6".split())

_Path = tuple[Occurrence, ...]


def scattered_records(roots: Row) -> dict[Occurrence, Symbol]:
    """Containers whose content is records of one kind at several depths, with that kind."""
    found = [_scattered(root) for root in roots]
    usual = Counter(symbol for each in found for symbol in each).most_common(1)
    if not usual or 2 * usual[0][1] <= len(roots):
        return {}
    return {each[usual[0][0]]: usual[0][0] for each in found if usual[0][0] in each}


def _scattered(root: Occurrence) -> dict[Symbol, Occurrence]:
    # Articles may have any layout, unless one has the page's title: then they are its sections.
    is_titled = isinstance(root.token, _Element) and len(root.token.findall(".//article//h1")) == 1
    kinds = {
        symbol: paths
        for symbol, paths in sorted(_linked_records(root).items())
        if len(paths) >= MIN_SCATTERED
        if (
            coherence([path[-1] for path in paths]) >= MIN_SHARED_MARKUP
            if symbol.marks
            else not is_titled
        )
    }
    sizes = {symbol: sum(path[-1].chars for path in paths) for symbol, paths in kinds.items()}
    if not kinds:
        return {}
    symbol = max(kinds, key=lambda symbol: (not symbol.marks, sizes[symbol]))
    paths = kinds[symbol]
    shared = sum(len(set(step)) == 1 for step in zip(*paths, strict=False))
    container = paths[0][shared - 1]
    between = {child.tag for path in paths for each in path[shared:-1] for child in each.children}
    if len(set(map(len, paths))) < 2 or "h1" in between or container.tag == "body":
        return {}
    most = sizes[symbol] >= MIN_SHARE_OF_TEXT * max(container.chars, root.chars / 3)
    return {symbol: container} if most else {}


def _linked_records(root: Occurrence) -> dict[Symbol, list[_Path]]:
    """The outermost elements of each kind that have a link and little else, with their paths."""
    kinds: dict[Symbol, list[_Path]] = defaultdict(list)
    pending: list[tuple[_Path, frozenset[Symbol]]] = [((root,), frozenset())]
    while pending:
        path, outer = pending.pop()
        this = path[-1]
        if this.texts <= MAX_TEXTS and this.links and len(path) > 1:
            symbols = {Symbol(this.tag, (mark,)) for mark in this.marks if mark[0] == "."}
            symbols = {Symbol("article")} if this.tag == "article" else symbols
            if this.tag == "article" or this.width > 2:
                for symbol in symbols - outer:
                    kinds[symbol].append(path)
                outer |= symbols
        pending += [((*path, child), outer) for child in this.children if child.links]
    return kinds


def is_kind(occurrence: Occurrence, symbol: Symbol) -> bool:
    return occurrence.tag == symbol.tag and occurrence.marks.issuperset(symbol.marks)


def occurrences_under(node: Element, member: Occurrence) -> Row:
    """The occurrences of the tokens that the matcher will find under *member*."""
    assert not isinstance(member.token, str)
    known, pending = [], member.children[::-1]
    while pending:
        known.append(each := pending.pop())
        pending += each.children[::-1]
    row: Row = []
    rest = iter(known)
    for token in tokens_under(node, member.token):
        if not (isinstance(token, str) and is_separator(token)):
            row += islice((each for each in rest if _stands_for(each, token)), 1)
    return row


def _stands_for(occurrence: Occurrence, token: Token) -> bool:
    # Virtual elements are made anew each time that they are asked for.
    remade = isinstance(token, Virtual) and isinstance(occurrence.token, Virtual)
    return occurrence.tag == tag_of(token) if remade else occurrence.token == token


def wrappers_in(rows: list[Row]) -> tuple[Symbol, ...]:
    """Bare elements around some of a list's records, where the others stand without one."""
    tags = {each.tag for each in flat(rows) if each.tag in _WRAPPING and each.links}
    return tuple(
        Symbol(tag)
        for tag in sorted(tags)
        if 2 * sum(_wraps_some(row, tag) for row in rows) > len(rows) > 1
    )


def mark_flowing_labels(tables: list[Row]) -> bool:
    """Mark the label cells of tables whose rows only break a run of labels and values.

    The sign is that a label's column depends on the page. Return whether they are such tables.
    """
    rows = flat(tables)
    if len(tables) < 2 or any(row.tag != "tr" or len(row.children) % 2 for row in rows):
        return False
    pages: Counter[int] = Counter()
    columns: dict[int, set[int]] = defaultdict(set)
    labels: Row = []
    for table in tables:
        own = [(k, c) for row in table for k, c in enumerate(row.children[::2]) if c.texts]
        if len({cell.wording for _, cell in own}) < len(own):
            return False
        for column, cell in own:
            pages[cell.wording] += 1
            columns[cell.wording].add(column)
            labels.append(cell)
    are_words = all(cell.first and not cell.links and label_of(cell.first.text) for cell in labels)
    recurring = sum(count for count in pages.values() if count > 1)
    moves = any(len(each) > 1 for each in columns.values())
    if not (moves and are_words and recurring >= MIN_SHARED_MARKUP * len(labels)):
        return False
    for text in filter(None, (cell.first for cell in labels)):
        text.cue = Cue.EXPLICIT
    return True


def _wraps_some(row: Row, tag: str) -> bool:
    places = [k for k, each in enumerate(row) if each.tag == tag and each.texts]
    insides = {_spelling(row[k].children) for k in places}
    if len(insides) != 1 or any(row[k].marks for k in places):
        return False
    inside = insides.pop()
    if len(places) > 2:  # all records but the first
        return _spelling(row[: places[0]]) == inside and inside[0] != TEXT
    after = _spelling(row[places[0] + 1 :])
    return len(places) == 1 and len(inside) > 2 and after[: 2 * len(inside)] == 2 * inside


def _spelling(row: Row) -> tuple[str, ...]:
    return tuple(each.tag for each in row if each.texts)
