"""Tell what a writer wrote from what a template printed, block by block."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from statistics import fmean

from scrapy_prefixwrap.infer.occurrences import H1_BIT, HEADING_BITS, Cue, Occurrence, Row
from scrapy_prefixwrap.infer.prose import is_paragraph
from scrapy_prefixwrap.page.outline import HEADINGS, SENTENCE, WRAPPERS, is_contents
from scrapy_prefixwrap.page.tokens import TEXT
from scrapy_prefixwrap.text import label_of
from scrapy_prefixwrap.ufre.grammar import Symbol
from scrapy_prefixwrap.ufre.marks import has_digit

MIN_SHARE_WRITTEN = 0.4
"""The share of a document that is paragraphs. Those in lists and tables count half."""
MIN_SHARE_AGREEING = 0.6
"""The share of the pages that must agree. Any manual has some that are one table."""
NEARLY_ALL = 0.8
"""What so many pages or records have exactly once is the template's."""
MIN_SHARE_OF_PAGES = 0.3
"""What so many pages have is no writer's whim."""


def are_written(group: Row) -> bool:
    """Whether these are mostly paragraphs under a heading."""
    return fmean(has_heading(each) and is_written([each]) for each in group) >= MIN_SHARE_AGREEING


def is_written(row: Row) -> bool:
    loose = nested = 0
    for each in row:
        own, inner = each.writing or _count_writing(each)
        loose += own
        nested += inner
    return loose > 0 and loose + nested / 2 >= MIN_SHARE_WRITTEN * length(row)


def has_writing(occurrence: Occurrence) -> bool:
    """Whether any block of an element is a paragraph or the like."""
    return (occurrence.writing or _count_writing(occurrence))[0] > 0


def _count_writing(occurrence: Occurrence) -> tuple[int, int]:
    """Count an element's writing once, though every ancestor may be tried as a document."""
    if is_wrapper(occurrence):
        counts = [each.writing or _count_writing(each) for each in worded(occurrence.children)]
        occurrence.writing = sum(own for own, _ in counts), sum(inner for _, inner in counts)
    elif _is_writing(occurrence):
        occurrence.writing = occurrence.chars, 0
    else:
        occurrence.writing = 0, _writing_in(occurrence)
    return occurrence.writing


def _is_writing(block: Occurrence) -> bool:
    if block.tag in ("pre", "blockquote") or is_paragraph(block):
        return block.chars >= SENTENCE / 2
    return is_contents(block.token)


def _writing_in(block: Occurrence) -> int:
    long = (each for each in block.children if each.chars >= SENTENCE and each.tag != "a")
    return sum(each.chars if _is_writing(each) else _writing_in(each) for each in long)


def have_values(rows: list[Row]) -> bool:
    """Whether nearly every row has, once, something short that its mark-up or a label names."""
    found: dict[Hashable, Row] = defaultdict(list)
    for row in rows:
        named = [(name, block) for block in blocks_in(row) if (name := _name(block))]
        counts = Counter(name for name, _ in named)
        for name, block in named:
            found[name] += [block] if counts[name] == 1 else []
    return any(
        len(group) >= max(NEARLY_ALL * len(rows), 2) and len({e.wording for e in group}) > 1
        for group in found.values()
    )


def _name(block: Occurrence) -> Hashable:
    if block.tag in HEADINGS or block.tag == "pre" or is_contents(block.token):
        return None
    if label := _label(block):
        return label
    if block.chars >= SENTENCE:
        return None
    return kind_of(block) if block.marks or block.tag == "time" or block.tag in WRAPPERS else None


def kind_of(occurrence: Occurrence) -> Symbol:
    """Return the key by which a block is known on another page."""
    marks = frozenset(m for m in occurrence.marks if not (m[0] == "#" and has_digit(m)))
    marks = frozenset(m for m in marks if m[0] != "#") or marks
    if marks:
        return Symbol(occurrence.tag, tuple(sorted(marks)))
    if occurrence.tag not in WRAPPERS:
        tests = [f"label:{label}" for label in [_label(occurrence)] if label]
    else:  # a bare element goes by the one that it wraps
        inner = parts if len(parts := worded(occurrence.children)) == 1 else []
        tests = [f"has:{mark}" for each in inner for mark in sorted(each.marks) if mark[0] == "."]
    return Symbol(occurrence.tag, (), tuple(tests[:1]))


def _label(occurrence: Occurrence) -> str:
    first = occurrence.first
    return label_of(first.text) if first and first.cue is Cue.EXPLICIT else ""


def blocks_in(row: Row) -> Iterator[Occurrence]:
    """The headings, paragraphs, lists and tables of a row, however they are wrapped."""
    for each in row:
        if is_wrapper(each):
            yield from blocks_in(worded(each.children))
        else:
            yield each


def is_wrapper(occurrence: Occurrence) -> bool:
    if occurrence.tag not in WRAPPERS or is_contents(occurrence.token):
        return False
    return TEXT not in [each.tag for each in occurrence.children] or has_heading(occurrence)


def has_heading(occurrence: Occurrence) -> bool:
    return occurrence.tag in HEADINGS or occurrence.inside & HEADING_BITS > 0


def has_h1(occurrence: Occurrence) -> bool:
    return occurrence.tag == "h1" or occurrence.inside & H1_BIT > 0


def worded(row: Row) -> Row:
    return [each for each in row if each.chars]


def length(row: Row) -> int:
    return sum([each.chars for each in row])
