"""Texts that the unaided learner takes apart, and that a user may want whole."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count

from lxml.etree import _Element

from scrapy_prefixwrap.page.text import INLINE, text_of
from scrapy_prefixwrap.page.tokens import SEARCH, TEXT
from scrapy_prefixwrap.schema.columns import Candidate, Column, Observed, Table, columns_in
from scrapy_prefixwrap.ufre.grammar import Element, Repeat, Search, Symbol
from scrapy_prefixwrap.ufre.marks import marks_of
from scrapy_prefixwrap.ufre.searching import Searcher

MAX_PARTS = 3
"""Columns in an element whose whole text may be one value, such as an amount and its currency."""
MIN_TEXT = 100
"""Characters in the paragraphs of a page's main text."""


def main_text_searches(observed: Observed, roots: Sequence[_Element]) -> tuple[Element, ...]:
    """Return searches for the element that holds the pages' main text, and for its paragraphs.

    A grammar reads such a text in pieces: as a document's sections, or as a list of blocks.
    """
    counts = Counter(symbol for root in roots for symbol in _main_text(root))
    for symbol in (symbol for symbol, pages in counts.most_common() if 2 * pages > len(roots)):
        search = Search((symbol,))
        if all(len(Searcher().find(search, root)) <= 1 for root in roots):
            ids, tag = count(max(observed.trails) + 1), Symbol(SEARCH)
            paragraphs = Repeat(next(ids), (Element(next(ids), Symbol("p")),))
            return (
                Element(next(ids), tag, (Element(next(ids), symbol),), search=search),
                Element(next(ids), tag, (paragraphs,), search=Search((symbol, Symbol("p")))),
            )
    return ()


def main_text_columns(searches: Sequence[Element], observed: Observed) -> Iterator[Candidate]:
    for node in (node for search in searches for node in search.content):
        if isinstance(node, Element):
            yield observed.column(node.id)
        elif isinstance(node, Repeat) and isinstance(paragraph := node.body[0], Element):
            yield Table([node.id], observed.trails[node.id], [observed.column(paragraph.id)])


def _main_text(root: _Element) -> list[Symbol]:
    """Return the symbols of the element whose own paragraphs are the longest."""
    sizes: Counter[_Element] = Counter()
    for paragraph in root.iter("p"):
        if (parent := paragraph.getparent()) is not None:
            sizes[parent] += len(text_of(paragraph))
    longest = (element for element, size in sizes.most_common(1) if size >= MIN_TEXT)
    return [Symbol(str(each.tag), (mark,)) for each in longest for mark in marks_of(each)]


def with_wholes(entries: list[Candidate], observed: Observed, depth: int = 0) -> list[Candidate]:
    """Return *entries*, each whole text before the first of its parts."""
    known = {source for column in columns_in(entries) for source in column.sources}
    wholes = defaultdict(list)
    for first, whole in _wholes(entries, observed):
        is_own = len(next(iter(whole.values), ())) == depth + 1
        if is_own and whole.sources[0] not in known:
            known.add(whole.sources[0])
            reason = next(columns_in([first])).reason
            wholes[first].append(replace(whole, reason=reason, is_whole=True))
    found: list[Candidate] = []
    for entry in entries:
        found += wholes[entry]
        found.append(
            replace(entry, entries=with_wholes(entry.entries, observed, depth + 1))
            if isinstance(entry, Table)
            else entry
        )
    return found


def _wholes(entries: list[Candidate], observed: Observed) -> Iterator[tuple[Candidate, Column]]:
    """Yield the texts that were cut in parts, and those of a list or a line with a few parts."""
    inside: dict[int, list[Candidate]] = defaultdict(list)
    for entry in entries:
        column = next(columns_in([entry]))
        if column.attribute or column.in_script or column.in_head:
            continue
        cut = column.sources[0].cut
        if entry is column and cut and (cut.literals[2:] or ":" not in cut.literals[0]):
            yield entry, replace(observed.column(column.sources[0].node), label=entry.label)
        if not (entry is column and column.is_whole):
            for element in entry.trail[-3:]:
                inside[element.id].append(entry)
    seen = set()
    for node, parts in reversed(inside.items()):
        first, texts = parts[0], [c for c in columns_in(parts) if not c.attribute]
        tags = {e.symbol.tag for c in texts for e in c.trail[len(observed.trails[node]) :]}
        is_line = tags <= {*INLINE, TEXT} and len({c.sources[0].node for c in texts}) > 1
        is_joint = is_line or all(map(_is_list_of_lines, parts))
        labels = {each.label for each in parts} - {""}
        if is_joint and len(texts) <= MAX_PARTS and len(labels) <= 1 and tuple(parts) not in seen:
            seen.add(tuple(parts))
            yield first, replace(observed.column(node), label="".join(labels))


def _is_list_of_lines(entry: Candidate) -> bool:
    """Whether each entry is one block. Teasers and comments have several, and make no one text."""
    blocks = {each.block.id for each in columns_in([entry]) if not each.attribute}
    return isinstance(entry, Table) and len(blocks) == 1
