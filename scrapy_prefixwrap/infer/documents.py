"""Documents: long texts under headings, whose build is their writer's and not the template's.

Learning their mark-up would give a column for each thing that some writer once did. So all have
one grammar, a title, a text and a list of sections, inside whatever frame the template has.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from statistics import fmean

from lxml.etree import _Element

from scrapy_prefixwrap.infer.prose import SENTENCE, is_paragraph
from scrapy_prefixwrap.infer.sample import Cue, Occurrence, Row, flat
from scrapy_prefixwrap.page.outline import HEADINGS, TITLE, WRAPPERS, is_contents, leads_away
from scrapy_prefixwrap.page.text import label_of, text_of
from scrapy_prefixwrap.page.tokens import TEXT
from scrapy_prefixwrap.ufre.grammar import Symbol
from scrapy_prefixwrap.ufre.marks import has_digit

MIN_LENGTH = 600
"""Characters, on average. A shorter text is a description, and no document."""
LONG = 2000
"""Characters, on average, from which a text is a document though it has no sections."""
FEW_HEADINGS = 3
"""A description may have so many, its title included."""
MAX_FRAME = 6
"""Parts of the template in a document's element. With more, the page is about something else."""
WRITTEN = 0.4
"""The share of a document that is paragraphs. Those in lists and tables count half."""
MOST = 0.6
"""The share of the pages that must agree. Any manual has some that are one table."""
NEARLY_ALL = 0.8
"""What so many pages or records have exactly once is the template's."""
SOME = 0.3
"""What so many pages have, and is not written, is a part of the frame."""
MIN_LABELS = 4
"""Fewer blocks that always start alike may be a writer's habit, such as "Note"."""

_FRAME_TAGS = frozenset({"header", "footer", "nav", "aside", "form"})
Frame = list[tuple[Symbol, Row]]
"""The template's parts around a document, each with its occurrences."""


@dataclass(frozen=True)
class Document:
    frame: Frame
    has_title: bool
    has_text: bool
    """Whether there is usually some before the first section."""


def document_in(members: Row) -> Document | None:
    """What the members consist of, if each is a document and its frame."""
    if members[0].tag == "html" or fmean(each.chars for each in members) < MIN_LENGTH:
        return None
    if fmean(map(_has_heading, members)) < MOST or not _are_one_a_page(members):
        return None
    if (found := _unframed(list(map(_parts, members)), [])) is None:
        return None
    rows, frame = found
    if _are_records(rows) or _have_values(rows) or _have_wording(rows):
        return None
    blocks = [list(_blocks(row)) for row in rows]
    has_title = _start_with_titles(blocks)
    places = [[k for k, each in enumerate(row) if each.tag in HEADINGS] for row in blocks]
    if not (_are_long(blocks) if has_title else fmean(len(at) > 1 for at in places) >= MOST):
        return None
    if _are_labelled(blocks, has_title):
        return None
    has_text = fmean(at[has_title : has_title + 1] != [has_title] for at in places) >= SOME
    return Document(frame, has_title, has_text)


def are_written(group: Row) -> bool:
    """Whether these are mostly paragraphs under a heading."""
    return fmean(_has_heading(each) and _is_written([each]) for each in group) >= MOST


def _are_one_a_page(members: Row) -> bool:
    elements = (each.token for each in members if isinstance(each.token, _Element))
    return len({each.getroottree().getroot() for each in elements}) == len(members) > 1


def _unframed(rows: list[Row], outer: Frame) -> tuple[list[Row], Frame] | None:
    """What is written in the rows, and the frame around it.

    If that is one element, it is opened: its class, such as chapter or appendix, must not matter.
    """
    frame = [*outer, *_frame(rows)]
    framing = {each for _, group in frame for each in group}
    rows = [[each for each in row if each not in framing] for row in rows]
    if len(frame) > MAX_FRAME or _length(rows) < MIN_LENGTH or fmean(map(_is_written, rows)) < MOST:
        return None
    mains = [next((each for each in row if _holds_all(each, row)), None) for row in rows]
    if fmean(main is not None for main in mains) < MOST:
        return rows, frame
    if fmean(len(row) == 1 for row in rows) < MOST:
        return None
    opened = (
        [part for each in row for part in (_parts(each) if each is main else [each])]
        for row, main in zip(rows, mains, strict=True)
    )
    return _unframed(list(opened), frame)


def _length(rows: list[Row]) -> float:
    return fmean(sum(each.chars for each in row) for row in rows)


def _are_long(blocks: list[Row]) -> bool:
    """Whether there is more to them than a title and a description."""
    parted = (
        sum(e.tag in HEADINGS for e in row) > FEW_HEADINGS or any(is_contents(e.token) for e in row)
        for row in blocks
    )
    return _length(blocks) >= LONG or fmean(parted) >= SOME


def _holds_all(main: Occurrence, row: Row) -> bool:
    """Whether *main* has the title and most of the text."""
    if main.chars < MOST * sum(each.chars for each in row) or not _is_wrapper(main):
        return False
    headed = [each for each in row if _has_heading(each, TITLE)] or filter(_has_heading, row)
    return main is next(iter(headed), None)


def _frame(rows: list[Row]) -> Frame:
    """The template's parts among the rows. A bar of links may be both above and below."""
    kinds = [list(map(_kind, row)) for row in rows]
    counts = list(map(Counter, kinds))
    groups: dict[tuple[Symbol, int], Row] = defaultdict(list)
    for row, of_row in zip(rows, kinds, strict=True):
        seen: Counter[Symbol] = Counter()
        for each, kind in zip(row, of_row, strict=True):
            if (kind.marks or kind.tests or kind.tag in _FRAME_TAGS) and kind.tag not in HEADINGS:
                seen[kind] += 1
                groups[kind, seen[kind]].append(each)
    return [
        (kind, group)
        for (kind, _), group in groups.items()
        if len(group) >= max(2, SOME * len(rows))
        if (times := {count[kind] for count in counts} - {0}) == {1}
        or (times <= {1, 2} and len(groups[kind, 1]) == len(rows) and all(e.links for e in group))
        if _is_frame(group)
    ]


def _is_frame(group: Row) -> bool:
    if is_contents(group[0].token):
        return False
    if len({each.wording for each in group}) == 1:
        return True
    rows = [[each] for each in group]
    if (
        fmean(_is_written([b for b in _blocks(r) if not is_contents(b.token)]) for r in rows)
        >= SOME
    ):
        return False
    headed = fmean(next(_blocks(row), row[0]).tag in HEADINGS for row in rows) >= MOST
    return not headed or _have_values(rows) or fmean(map(_are_links, group)) >= MOST


def _are_links(occurrence: Occurrence) -> bool:
    return 2 * _linked(occurrence) > occurrence.chars


def _linked(occurrence: Occurrence) -> int:
    if occurrence.tag == "a":
        return occurrence.chars
    return sum(_linked(child) for child in occurrence.children if child.links)


def _kind(occurrence: Occurrence) -> Symbol:
    marks = frozenset(m for m in occurrence.marks if not (m[0] == "#" and has_digit(m)))
    marks = frozenset(m for m in marks if m[0] != "#") or marks
    if marks:
        return Symbol(occurrence.tag, tuple(sorted(marks)))
    if occurrence.tag not in WRAPPERS:
        tests = [f"label:{label}" for label in [_label(occurrence)] if label]
    else:  # a bare element goes by the one that it wraps
        inner = worded if len(worded := _worded(occurrence)) == 1 else []
        tests = [f"has:{mark}" for each in inner for mark in sorted(each.marks) if mark[0] == "."]
    return Symbol(occurrence.tag, (), tuple(tests[:1]))


def _label(occurrence: Occurrence) -> str:
    first = occurrence.first
    return label_of(first.text) if first and first.cue is Cue.EXPLICIT else ""


def _worded(occurrence: Occurrence) -> Row:
    return [each for each in occurrence.children if each.chars]


def _parts(occurrence: Occurrence) -> Row:
    """Its children, with a block opened that has the title, and maybe a byline, but not all."""
    row = _worded(occurrence)
    for index, each in enumerate(row):
        if each.tag in WRAPPERS and _has_heading(each, TITLE) and not _holds_all(each, row):
            return [*row[:index], *_worded(each), *row[index + 1 :]]
    return row


def _has_heading(occurrence: Occurrence, tag: str = "") -> bool:
    token, tags = occurrence.token, [tag] if tag else HEADINGS
    return isinstance(token, _Element) and next(token.iter(*tags), None) is not None


def _is_wrapper(occurrence: Occurrence) -> bool:
    if occurrence.tag not in WRAPPERS or is_contents(occurrence.token):
        return False
    return all(each.tag != TEXT for each in occurrence.children) or _has_heading(occurrence)


def _blocks(row: Row) -> Iterator[Occurrence]:
    """The headings, paragraphs, lists and tables of a row, however they are wrapped."""
    for each in row:
        if _is_wrapper(each):
            yield from _blocks(_worded(each))
        else:
            yield each


def _is_written(row: Row) -> bool:
    loose = nested = 0
    for block in _blocks(row):
        if _is_writing(block):
            loose += block.chars
        else:
            nested += _writing_in(block)
    return loose > 0 and loose + nested / 2 >= WRITTEN * sum(each.chars for each in row)


def _is_writing(block: Occurrence) -> bool:
    if block.tag in ("pre", "blockquote") or is_paragraph(block):
        return block.chars >= SENTENCE / 2
    return is_contents(block.token)


def _writing_in(block: Occurrence) -> int:
    long = (each for each in block.children if each.chars >= SENTENCE and each.tag != "a")
    return sum(each.chars if _is_writing(each) else _writing_in(each) for each in long)


def _have_values(rows: list[Row]) -> bool:
    """Whether nearly every row has, once, something short that its mark-up or a label names."""
    found: dict[Hashable, Row] = defaultdict(list)
    for row in rows:
        named = [(name, block) for block in _blocks(row) if (name := _name(block))]
        counts = Counter(name for name, _ in named)
        for name, block in named:
            found[name] += [block] * (counts[name] == 1)
    return any(
        len(group) >= max(NEARLY_ALL * len(rows), 2) and len({e.wording for e in group}) > 1
        for group in found.values()
    )


def _have_wording(rows: list[Row]) -> bool:
    """Whether nearly all rows have several blocks that start with the same words."""
    plain = ([e for e in _blocks(row) if e.tag not in HEADINGS] for row in rows)
    starts = Counter(text for row in plain for text in {e.first.text for e in row if e.first})
    usual = (text for text, count in starts.items() if count >= max(NEARLY_ALL * len(rows), 2))
    return sum(len(text) < SENTENCE for text in usual) >= MIN_LABELS


def _name(block: Occurrence) -> Hashable:
    if block.tag in HEADINGS or block.tag == "pre" or is_contents(block.token):
        return None
    if label := _label(block):
        return label
    if block.chars >= SENTENCE:
        return None
    return _kind(block) if block.marks or block.tag == "time" or block.tag in WRAPPERS else None


def _are_records(rows: list[Row]) -> bool:
    """Whether the would-be sections are teasers of other pages, or each have the same values."""
    headings = [each for row in rows for each in _blocks(row) if each.tag in HEADINGS]
    if 2 * sum(each.links and leads_away(each.token) for each in headings) > len(headings):
        return True
    kinds: dict[Symbol, Row] = defaultdict(list)
    for each in filter(_is_wrapper, flat(rows)):
        kinds[_kind(each)].append(each)
    total = sum(each.chars for each in flat(rows))
    return any(
        _have_values([[each] for each in group])
        for group in kinds.values()
        if len(group) > len(rows) and sum(each.chars for each in group) > SOME * total
        if fmean(bool(each.after and is_paragraph(each.after)) for each in group) < SOME
    )


def _start_with_titles(blocks: list[Row]) -> bool:
    """Whether each has its own heading at its start, which no other ``h1`` of the page outranks."""
    firsts = (next((e for e in row[:3] if e.tag in HEADINGS), None) for row in blocks)
    titles = {each.wording: each.token for each in firsts if each}
    lesser = (t for t in titles.values() if isinstance(t, _Element) and t.tag != TITLE)
    others = {text_of(h1) for title in lesser for h1 in title.getroottree().iter(TITLE)}
    return len(titles) >= MOST * len(blocks) and len(others) < MOST * len(blocks)


def _are_labelled(blocks: list[Row], has_title: bool) -> bool:
    """Whether the headings come from a small stock, so that each can name a field."""
    headings = ([e.wording for e in row if e.tag in HEADINGS][has_title:] for row in blocks)
    pages = Counter(wording for row in headings for wording in set(row))
    return min(pages.values(), default=0) >= max(SOME * len(blocks), 2)
