"""Refine a tag by its classes and ids, where the sample shows them to be template."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property

from scrapy_prefixwrap.infer.occurrences import (
    ALIKE,
    Row,
    common_marks,
    flat,
    similarity,
    width,
)
from scrapy_prefixwrap.infer.writing import are_written
from scrapy_prefixwrap.page.prices import are_reduced, is_struck
from scrapy_prefixwrap.page.scripts import MEMBER
from scrapy_prefixwrap.page.text import text_of
from scrapy_prefixwrap.text import MAX_LABEL, label_of
from scrapy_prefixwrap.ufre.marks import NAMING, attribute_of, has_digit

ENTRIES = frozenset({"li", "tr", "dd", "dt", "option", "article"})
"""Tags whose siblings are entries of one list unless something says otherwise."""
MIN_SHARE_WITH_MARK = 0.5
"""A mark with a number in it is template if this share of the rows has it; ids of data are rare."""
MIN_PAIRED = 5
"""So many striped lists are all of even length by chance in one sample of 30."""
WIDE = 2.5
"""With more values than this, siblings that look alike are records and not labelled rows."""


class _Kind:
    """Occurrences of one tag that are taken for the same thing."""

    def __init__(self, marks: frozenset[str]) -> None:
        self.marks = marks
        self.members: Row = []
        self.rows: Counter[int] = Counter()

    @property
    def repeats(self) -> bool:
        return len(self.members) > len(self.rows)

    @cached_property
    def label(self) -> str:
        labels = {label_of(each.first.text) if each.first else "" for each in self.members}
        return labels.pop() if len(labels) == 1 and len(self.rows) > 1 else ""

    @property
    def is_constant(self) -> bool:
        return len({member.wording for member in self.members}) == 1

    @cached_property
    def texts(self) -> list[str]:
        return [text_of(each.token) for each in self.members]

    @cached_property
    def width(self) -> float:
        return width(self.members)

    @cached_property
    def is_written(self) -> bool:
        return are_written(self.members)

    def absorb(self, other: _Kind) -> None:
        self.marks &= other.marks
        self.members += other.members
        self.rows += other.rows


def split_by_marks(rows: list[Row]) -> list[Row]:
    """The kinds among the occurrences of one symbol, given row by row."""
    # A body's classes are for styling one page: every page has one body.
    if rows[0][0].tag == "body" or len({each.marks for row in rows for each in row}) == 1:
        return [flat(rows)]
    template = template_marks(rows)
    groups: dict[frozenset[str], _Kind] = {}
    for number, row in enumerate(rows):
        for occurrence in row:
            marks = occurrence.marks & template
            group = groups.get(marks) or groups.setdefault(marks, _Kind(marks))
            group.members.append(occurrence)
            group.rows[number] += 1
    kinds: dict[frozenset[str], list[_Kind]] = defaultdict(list)
    # Of two prices that come together, it is the present one that takes turns with a sole price.
    former = {group for group in groups.values() if _is_former(group, groups.values())}
    for group in sorted(groups.values(), key=lambda group: (group in former, -len(group.members))):
        rivals = kinds[_names(group.marks)]
        if same := next((kind for kind in rivals if _same(kind, group, len(rows))), None):
            same.absorb(group)
        else:
            rivals.append(group)
    return [kind.members for rivals in kinds.values() for kind in rivals]


def _is_former(group: _Kind, groups: Iterable[_Kind]) -> bool:
    if any(member.chars > MAX_LABEL or not member.texts for member in group.members):
        return False
    if group.members[0].tag == MEMBER:  # JSON is known by its names, and `chars` leaves it out
        return False
    if all(not isinstance(e.token, str) and is_struck(e.token) for e in group.members):
        return True
    return all(map(has_digit, group.texts)) and any(
        are_reduced(zip(group.texts, other.texts, strict=True))
        for other in groups
        if other.rows.items() == group.rows.items() and other is not group
    )


def template_marks(rows: list[Row]) -> frozenset[str]:
    seen = Counter(mark for row in rows for mark in frozenset().union(*(o.marks for o in row)))
    return frozenset(mark for mark, count in seen.items() if count >= _needed(mark, len(rows)))


def lasting_marks(group: Row) -> tuple[str, ...]:
    """The marks that all of a slot's occurrences have, less those that may be a page's own."""
    marks = common_marks(group)
    if len(group) < 3:
        marks = frozenset(m for m in marks if not has_digit(m)) or _names(marks)
    return tuple(sorted(marks))


def _needed(mark: str, rows: int) -> float:
    if has_digit(mark) and not _names(frozenset({mark})):
        return min(rows, max(2, MIN_SHARE_WITH_MARK * rows)) if mark[0] != "." else min(rows, 3)
    return 1 if mark[0] == "." else min(rows, 2)


def _names(marks: frozenset[str]) -> frozenset[str]:
    return frozenset(m for m in marks if attribute_of(m) in NAMING and not m.startswith("[rel="))


def _same(kind: _Kind, group: _Kind, rows: int) -> bool:
    """Whether the marks that part two groups are state or data: ``featured``, ``rating-4``."""
    alike = similarity(kind.members, group.members) >= ALIKE
    shared = bool(kind.marks & group.marks) or bool(_names(kind.marks))
    wide = min(kind.width, group.width) > WIDE
    entries = group.members[0].tag in ENTRIES
    turns = kind.rows.keys().isdisjoint(group.rows)
    if alike and turns and all(each.texts <= 1 for each in (*kind.members, *group.members)):
        shared = shared or _attributes(kind.marks) == _attributes(group.marks) - {"class", "id"}
        if shared and not (kind.repeats or group.repeats):
            return True  # one badge or state, with a class for each of its values
    if turns and not (kind.repeats or group.repeats) and kind.is_written and group.is_written:
        return True  # a chapter or an appendix: what is in it is up to its writer
    if alike and shared and _is_repeated_record(group, kind, rows):
        return True
    if not alike or (group.label and group.label != kind.label and not wide and not kind.repeats):
        return False
    if turns:
        # They take turns in one place. Containers with nothing in common are alternatives.
        leaves = all(len(k.members[0].children) <= 1 and not _nested(k) for k in (kind, group))
        shared = shared or _without_digits(kind.marks) == _without_digits(group.marks)
        return shared or leaves or not (kind.marks and group.marks)
    if _alternate(kind, group):
        return False
    usual = len(group.rows) >= MIN_SHARE_WITH_MARK * rows and not group.repeats
    if usual and group.is_constant and group.label:
        return wide and shared and not entries  # a header row, unless it is a pinned record
    if _without_digits(kind.marks) == _without_digits(group.marks) and (wide or not group.label):
        return wide or entries or kind.repeats
    if kind.repeats or group.repeats:
        return entries or wide or (shared and (not usual or group.width > 1.5))
    return not usual and (entries or (shared and wide))


def _is_repeated_record(group: _Kind, others: _Kind, rows: int) -> bool:
    """Whether *group* is no template, but one linked record that several pages list.

    The sign is that few pages have it, or that it has a numbered class which the *others* lack.
    """
    is_own = len(group.rows) < MIN_SHARE_WITH_MARK * rows or any(
        map(has_digit, group.marks - others.marks)
    )
    return is_own and group.is_constant and group.width > 1 and bool(group.members[0].links)


def _alternate(one: _Kind, other: _Kind) -> bool:
    """Whether two groups are the halves of a record. Stripes leave one over in some lists."""
    if one.rows != other.rows or not one.repeats or len(set(one.rows.values())) < 2:
        return False
    return len(one.rows) >= MIN_PAIRED and any(
        all(each.after in later for each in earlier.members)
        for earlier, later in ((one, set(other.members)), (other, set(one.members)))
    )


def _attributes(marks: frozenset[str]) -> set[str]:
    return set(map(attribute_of, marks))


def _nested(kind: _Kind) -> bool:
    return any(child.children for child in kind.members[0].children)


def _without_digits(marks: frozenset[str]) -> set[str]:
    return {re.sub(r"\d+", "", mark) for mark in marks}
