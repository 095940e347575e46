"""Documents: long texts, whose build is their writer's and not the template's.

Learning their mark-up would give a column for each thing that some writer once did. So all have
one grammar, a title, a text and a list of sections, inside whatever frame the template has.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean

from lxml.etree import _Element

from scrapy_prefixwrap.infer.frames import Frame, frame_in, has_facts
from scrapy_prefixwrap.infer.occurrences import Occurrence, Row, are_one_a_page, flat, groups_of
from scrapy_prefixwrap.infer.prose import is_paragraph
from scrapy_prefixwrap.infer.writing import (
    MIN_SHARE_AGREEING,
    MIN_SHARE_OF_PAGES,
    NEARLY_ALL,
    blocks_in,
    has_h1,
    has_heading,
    has_writing,
    have_values,
    is_wrapper,
    is_written,
    kind_of,
    length,
    worded,
)
from scrapy_prefixwrap.page.outline import (
    HEADINGS,
    SENTENCE,
    TITLE,
    WRAPPERS,
    is_contents,
    leads_away,
)
from scrapy_prefixwrap.page.text import text_of
from scrapy_prefixwrap.ufre.grammar import Symbol
from scrapy_prefixwrap.ufre.marks import asker

MIN_LENGTH = 600
"""Characters, on average. A shorter text is a description, and no document."""
MIN_UNSECTIONED = 2000
"""Characters, on average, from which a text is a document though it has no sections."""
FEW_HEADINGS = 3
"""A description may have so many, its title included."""
MAX_FRAME = 8
"""Parts of the template in a document's element. With more, the page is about something else."""
MIN_LABELS = 4
"""Fewer blocks that always start alike may be a writer's habit, such as "Note"."""


@dataclass(frozen=True)
class Document:
    frame: tuple[Symbol, ...]
    has_title: bool = False
    has_text: bool = True
    """Whether there is usually some before the first section."""
    has_sections: bool = False
    """A text that the template sets under a title of its own is one value, headings and all."""


def document_in(members: Row) -> Document | None:
    """What the members consist of, if each is a document and its frame."""
    size = fmean(each.chars for each in members)
    if members[0].tag == "html" or size < MIN_LENGTH or not are_one_a_page(members):
        return None
    is_body = _are_under_titles(members)
    if fmean(map(has_heading, members)) < MIN_SHARE_AGREEING and not (
        is_body and size >= MIN_UNSECTIONED
    ):
        return None
    if (found := _unframed(list(map(_parts, members)), {}, is_body)) is None:
        return None
    rows, frame = found
    if _are_records(rows) or have_values(rows) or _have_wording(rows):
        return None
    blocks = [list(blocks_in(row)) for row in rows]
    has_title = not is_body and _start_with_titles(blocks)
    places = [[k for k, each in enumerate(row) if each.tag in HEADINGS] for row in blocks]
    is_long = (has_title or is_body) and _are_long(blocks)
    if not (
        is_long or (not has_title and fmean(len(at) > 1 for at in places) >= MIN_SHARE_AGREEING)
    ):
        return None
    if _are_labelled(blocks, has_title):
        return None
    if is_body:
        return Document(tuple(frame))
    has_text = (
        fmean(at[has_title : has_title + 1] != [has_title] for at in places) >= MIN_SHARE_OF_PAGES
    )
    return Document(tuple(frame), has_title, has_text, has_sections=True)


def _are_under_titles(members: Row) -> bool:
    """Whether each member's page has an ``h1`` of its own, outside the member."""
    elements = (each.token for each in members if not has_h1(each))
    trees = (each.getroottree() for each in elements if isinstance(each, _Element))
    return len(
        {text_of(h1) for tree in trees for h1 in tree.iter(TITLE)}
    ) >= MIN_SHARE_AGREEING * len(members)


def _unframed(rows: list[Row], outer: Frame, is_body: bool) -> tuple[list[Row], Frame] | None:
    """What is written in the rows, and the frame around it.

    If that is one element, it is opened: its class, such as chapter or appendix, must not matter.
    """
    if (
        fmean(any(map(has_writing, row)) for row in rows) < MIN_SHARE_AGREEING
    ):  # whatever the frame is
        return None
    frame = outer | frame_in(rows)
    framing = {each for group in frame.values() for each in group}
    rows = [[each for each in worded(row) if each not in framing] for row in rows]
    if len(worded(list(framing))) > MAX_FRAME * len(rows) or fmean(map(length, rows)) < MIN_LENGTH:
        return None
    if fmean(map(is_written, rows)) < MIN_SHARE_AGREEING or (
        (is_body or has_facts(frame)) and _have_body(rows)
    ):
        return None
    mains = [next((each for each in row if _holds_all(each, row)), None) for row in rows]
    if fmean(main is not None for main in mains) < MIN_SHARE_AGREEING:
        return rows, frame
    if fmean(len(row) == 1 for row in rows) < MIN_SHARE_AGREEING:
        return None
    opened = (
        [part for each in row for part in (_parts(each) if each is main else [each])]
        for row, main in zip(rows, mains, strict=True)
    )
    return _unframed(list(opened), frame, is_body)


def _have_body(rows: list[Row]) -> bool:
    """Whether the template has an element for the writing alone, which is then the document."""
    sole = (some[0] for row in rows for some in groups_of(row, kind_of).values() if len(some) == 1)
    wrappers = (each for each in sole if is_wrapper(each) and not has_h1(each))
    return any(
        len(group) >= NEARLY_ALL * len(rows)
        and length(group) > MIN_SHARE_OF_PAGES * length(flat(rows))
        for group in groups_of(wrappers, kind_of).values()
    )


def _are_long(blocks: list[Row]) -> bool:
    """Whether the blocks have more than a title and a description."""
    parted = (
        sum(e.tag in HEADINGS for e in row) > FEW_HEADINGS or any(is_contents(e.token) for e in row)
        for row in blocks
    )
    return fmean(map(length, blocks)) >= MIN_UNSECTIONED or fmean(parted) >= MIN_SHARE_OF_PAGES


def _holds_all(main: Occurrence, row: Row) -> bool:
    """Whether *main* has the title and most of the text."""
    if main.chars < MIN_SHARE_AGREEING * length(row) or not is_wrapper(main):
        return False
    headed = [each for each in row if has_h1(each)] or filter(has_heading, row)
    return main is next(iter(headed), None)


def _parts(occurrence: Occurrence) -> Row:
    """Its children, with a block opened that has the title, and maybe a byline, but not all."""
    row = occurrence.children
    for index, each in enumerate(row):
        if each.tag in WRAPPERS and has_h1(each) and not _holds_all(each, row):
            return [*row[:index], *each.children, *row[index + 1 :]]
    return row


def _have_wording(rows: list[Row]) -> bool:
    """Whether nearly all rows have several blocks that start with the same words."""
    plain = ([e for e in blocks_in(row) if e.tag not in HEADINGS] for row in rows)
    starts = Counter(text for row in plain for text in {e.first.text for e in row if e.first})
    usual = (text for text, count in starts.items() if count >= max(NEARLY_ALL * len(rows), 2))
    return sum(len(text) < SENTENCE for text in usual) >= MIN_LABELS


def _are_records(rows: list[Row]) -> bool:
    """Whether the would-be sections are teasers of other pages, or each have the same values."""
    # Those that recur are labels within the teasers, and count once.
    headings = {e.wording: e for row in rows for e in blocks_in(row) if e.tag in HEADINGS}.values()
    if 2 * sum(each.links and leads_away(each.token) for each in headings) > len(headings):
        return True
    ask, blocks = asker("look"), list(blocks_in(flat(rows)))
    valued = sum(each.chars < SENTENCE and ask(each.token) != "look:" for each in blocks)
    if valued >= max(NEARLY_ALL * sum(e.tag in HEADINGS - {TITLE} for e in blocks), 2 * len(rows)):
        return True
    total = length(flat(rows))
    return any(
        have_values([[each] for each in group])
        for group in groups_of(_wrappers_in(flat(rows)), kind_of).values()
        if len(group) > len(rows) and length(group) > MIN_SHARE_OF_PAGES * total
        if fmean(bool(each.after and is_paragraph(each.after)) for each in group)
        < MIN_SHARE_OF_PAGES
    )


def _wrappers_in(row: Row) -> Iterator[Occurrence]:
    """Yield the row's wrappers, and at any depth those that hold a heading."""
    for each in filter(is_wrapper, row):
        yield each
        yield from _wrappers_in([child for child in each.children if has_heading(child)])


def _start_with_titles(blocks: list[Row]) -> bool:
    """Whether each has a heading of its own at its start."""
    firsts = (next((e for e in row[:3] if e.tag in HEADINGS), None) for row in blocks)
    return len({each.wording for each in firsts if each}) >= MIN_SHARE_AGREEING * len(blocks)


def _are_labelled(blocks: list[Row], has_title: bool) -> bool:
    """Whether the headings come from a small stock, so that each can name a field."""
    headings = ([e.wording for e in row if e.tag in HEADINGS][has_title:] for row in blocks)
    pages = Counter(wording for row in headings for wording in set(row))
    return min(pages.values(), default=0) >= max(MIN_SHARE_OF_PAGES * len(blocks), 2)
