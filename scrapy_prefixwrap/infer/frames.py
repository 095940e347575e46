"""A document's frame: the template's parts among the writer's, such as a byline or a picture."""

from __future__ import annotations

from collections import Counter, defaultdict
from statistics import fmean
from typing import TypeAlias

from scrapy_prefixwrap.infer.occurrences import Occurrence, Row, flat, linked_chars
from scrapy_prefixwrap.infer.writing import (
    MIN_SHARE_AGREEING,
    MIN_SHARE_OF_PAGES,
    NEARLY_ALL,
    blocks_in,
    has_writing,
    have_values,
    is_written,
    kind_of,
    length,
)
from scrapy_prefixwrap.page.outline import HEADINGS, SENTENCE, is_brief, is_contents
from scrapy_prefixwrap.page.tokens import TEXT
from scrapy_prefixwrap.ufre.grammar import Symbol
from scrapy_prefixwrap.ufre.unwrapping import is_plain

Frame: TypeAlias = dict[Symbol, Row]
"""Kinds of part, each with its occurrences."""


def frame_in(rows: list[Row]) -> Frame:
    """What most rows have once, and what some have but none has amid its writing."""
    places: dict[Symbol, dict[int, Row]] = defaultdict(lambda: defaultdict(list))
    for number, row in enumerate(rows):
        lead = set(row[: _span(row, []).start])
        for each in row:
            if each.tag != TEXT and each.tag not in HEADINGS and not is_contents(each.token):
                for kind in _kinds(each):
                    if not is_plain(kind) or (each in lead and _is_brief(each)):
                        places[kind][number].append(each)
    frame: Frame = {}
    taken: set[Occurrence] = set()
    for kind, found in sorted(places.items(), key=lambda pair: (-len(pair[1]), pair[0])):
        group = flat(found.values())
        if len(found) > 1 and not taken.issuperset(group) and _belongs(kind, found, group, rows):
            frame[kind] = group
            taken.update(group)
    return frame


def has_facts(frame: Frame) -> bool:
    """Whether a frame has a value of the page's own. A manual's frame has only links."""
    return any(
        len({each.wording for each in group}) > 1
        and fmean(map(_are_links, group)) < MIN_SHARE_AGREEING
        for group in frame.values()
    )


def _kinds(occurrence: Occurrence) -> list[Symbol]:
    """A kind for each mark, since a part may have further ones that come and go."""
    kind = kind_of(occurrence)
    return [Symbol(kind.tag, (mark,)) for mark in kind.marks] or [kind]


def _belongs(kind: Symbol, found: dict[int, Row], group: Row, rows: list[Row]) -> bool:
    if not length(group) and len({each.digest for each in group}) < 2:
        return False  # an ornament, which is no part of any text either
    if is_plain(kind):  # a writer too may start with a short line
        return len(found) >= (NEARLY_ALL if kind.tag == "p" else MIN_SHARE_OF_PAGES) * len(rows)
    times = Counter(map(len, found.values()))
    # A bar of links may be both above and below.
    are_bars = max(times) == 2 and len(found) == len(rows) and all(each.links for each in group)
    if (
        len(found) >= MIN_SHARE_OF_PAGES * len(rows)
        and (max(times) == 1 or are_bars)
        and _are_printed(group)
    ):
        return True
    if not all(_stand_aside(some, rows[number]) for number, some in found.items()):
        return False
    return all(map(_is_brief, group)) or have_values([[each] for each in group])


def _stand_aside(parts: Row, row: Row) -> bool:
    """Whether the parts come before or after a row's writing, and are less than half of it."""
    amid = row[_span(row, parts)]
    return 2 * length(parts) < length(row) and set(parts).isdisjoint(amid)


def _span(row: Row, without: Row) -> slice:
    """From the first of a row's writing to the last."""
    written = [
        index
        for index, each in enumerate(row)
        if each not in without and is_written([each]) and not _is_brief(each)
    ] or [0, len(row)]
    headings = [index for index, each in enumerate(row) if each.tag in HEADINGS]
    return slice(min(written[0], *headings[1:2], len(row)), written[-1] + 1)


def _is_brief(occurrence: Occurrence) -> bool:
    """Like `is_brief`, without reading a text that is known to be long."""
    return (occurrence.chars < SENTENCE or occurrence.tag == "figure") and is_brief(
        occurrence.token
    )


def _are_printed(group: Row) -> bool:
    """Whether these are no paragraphs, and no sections."""
    if len({each.wording for each in group}) == 1:
        return True
    rows = [[each] for each in group]
    if fmean(map(_is_written_without_contents, group)) >= MIN_SHARE_OF_PAGES:
        return False
    headed = (
        fmean(next(blocks_in(row), row[0]).tag in HEADINGS for row in rows) >= MIN_SHARE_AGREEING
    )
    return not headed or have_values(rows) or fmean(map(_are_links, group)) >= MIN_SHARE_AGREEING


def _is_written_without_contents(occurrence: Occurrence) -> bool:
    blocks = blocks_in([occurrence]) if has_writing(occurrence) else ()
    return is_written([block for block in blocks if not is_contents(block.token)])


def _are_links(occurrence: Occurrence) -> bool:
    return 2 * linked_chars(occurrence) > occurrence.chars
