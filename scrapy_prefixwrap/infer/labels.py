"""Let words join the alphabet, where the sample shows them to be labels.

A label here is a first text that recurs, with or without a colon, which only a sample can show.
`page.labels` has to tell from one page.
"""

from __future__ import annotations

import re
from collections import defaultdict
from functools import cached_property
from itertools import combinations
from statistics import fmean

from lxml.etree import _Element

from scrapy_prefixwrap.infer.occurrences import (
    ALIKE,
    Cue,
    Occurrence,
    Row,
    are_one_a_page,
    flat,
    linked_chars,
    similarity,
    similarity_to,
    texts_in,
    width,
)
from scrapy_prefixwrap.page.outline import HEADINGS
from scrapy_prefixwrap.page.text import text_of
from scrapy_prefixwrap.page.tokens import TEXT
from scrapy_prefixwrap.text import label_of, split_label, stems
from scrapy_prefixwrap.ufre.marks import ANY_LABEL

MOSTLY = 0.7
"""Siblings are labelled rows if this share starts with a text that other rows have too."""
CONSTANT = 0.8
"""A text in this share of the rows, once in each, is template whatever its mark-up."""
WIDEST = 3.5
"""A label and two values. Wider rows that look alike are the records of a table."""
WIDEST_SECTION = 5
"""Other elements that look alike are records if they have more kinds of value, as posts do."""
MAX_LABELS = 80
"""Labels in one place that get a field each; the rarest beyond that are listed as pairs."""
FEW = 0.1
"""Links that look like labels are none, if they are a smaller share of their like."""
MANY_LABELS = 25
RARE = 0.35
"""So many labels, each in a smaller share of the rows, are data: they give a list of pairs."""
MAX_STARTS = 5
"""Labels that take turns in one place. More are data."""
MIN_SERIES = 4
"""Fewer numbered texts may be labels, as "Address 1" to "Address 3" are."""

_NUMBER = re.compile(r"(\d+)(?:st|nd|rd|th)?")
_CALENDAR = re.compile(
    r"(?:mon|tues|wednes|thurs|fri|satur|sun)day\b(?! ?[-–])|.*\b\d\d?\b.*\b\d{4}\b"
)


class _Label:
    """The occurrences that start, or end, with one text."""

    def __init__(self, last: bool) -> None:
        self.last = last
        self.members: Row = []
        self.rows: set[int] = set()

    @cached_property
    def text(self) -> Occurrence:
        text = self.members[0].last if self.last else self.members[0].first
        assert text
        return text

    @property
    def unique(self) -> bool:
        return CONSTANT * len(self.members) <= len(self.rows)

    @cached_property
    def explicit(self) -> bool:
        return self.text.cue is Cue.EXPLICIT and not self.last

    @cached_property
    def prefix(self) -> bool:
        """Whether the label has a colon and its value in one text. A record's "Re:" is no label."""
        has_value = bool(split_label(self.text.text)[2]) and width(self.members) <= WIDEST
        return has_value and self.text.cue is not Cue.LINK and not self.last

    @property
    def is_value(self) -> bool:
        """Whether the page declares the text to be data."""
        holder = self.members[0]
        while holder.texts > 1:
            holder = [each for each in holder.children if each.texts][-1 if self.last else 0]
        return holder.is_declared and not self.prefix

    @cached_property
    def varies(self) -> bool:
        values = {(m.after if is_bare(m) and m.after else m).wording for m in self.members}
        return len(values) > 1


def is_bare(occurrence: Occurrence) -> bool:
    """Whether an occurrence is a label and no more, so that its value is in the next siblings."""
    if occurrence.texts != 1 or occurrence.first is None:
        return False
    if occurrence.tag in ("tr", "li", "dl"):  # a row whose value is empty, or a picture
        return False
    return not split_label(occurrence.first.text)[2].strip()


def annotate_labels(rows: list[Row]) -> bool:
    """Split the occurrences of one symbol, given row by row, by label. Says if it did."""
    labels = _labels(rows, last=False)
    if all(len(row) == 1 for row in rows):
        return _annotate_sole_label(rows, labels)
    heads = _heads(rows, labels)
    if not heads and _annotate_trailing(rows):
        return True
    for text in heads:
        _annotate(labels[text].members, f"label:{text}", head=True)
    if heads:
        _annotate_rare(rows, labels, heads)
    constants = [] if heads else _constants(rows, labels)
    for text in constants:
        _annotate(labels[text].members, f"label:{text}", head=False)
    return bool(heads or constants)


def _annotate_trailing(rows: list[Row]) -> bool:
    """Rows whose label comes after the value."""
    ends = _labels(rows, last=True) if any(each.texts > 1 for each in rows[0]) else {}
    trailing = _row_labels(rows, ends)
    for text in trailing:
        _annotate(ends[text].members, f"last:{text}", head=True)
    return bool(trailing)


def _annotate(members: Row, test: str, head: bool) -> None:
    symbol = members[0].symbol.with_test(test)
    for member in members:
        member.symbol, member.head = symbol, head
        if head and member.first and member.texts > 1 and test.startswith("label:"):
            member.first.spent = True


def _labels(rows: list[Row], last: bool) -> dict[str, _Label]:
    labels: dict[str, _Label] = defaultdict(lambda: _Label(last))
    for number, row in enumerate(rows):
        for occurrence in row:
            text = occurrence.last if last else occurrence.first
            if occurrence.tag == "dd" and _starts_with_terms(occurrence):
                continue
            if text and (label := label_of(text.text)):
                labels[label].members.append(occurrence)
                labels[label].rows.add(number)
    others = _numbering(labels) | _of_inner_rows(labels)
    return {t: label for t, label in labels.items() if not (t in others or _CALENDAR.match(t))}


def _of_inner_rows(labels: dict[str, _Label]) -> set[str]:
    """Return the labels that start a container only because they are on its first row.

    A list that starts with "Brand" on one page may have "Code" first on a page without a brand.
    """
    marked = {text: label for text, label in labels.items() if label.explicit or label.prefix}
    found: set[str] = set()
    for text, label in marked.items() if 1 < len(marked) <= MAX_STARTS else ():
        inside = (each for m in label.members if m.texts > 1 for each in texts_in(m))
        for other in {label_of(each.text) for each in inside} & marked.keys():
            if label.rows.isdisjoint(marked[other].rows):
                found |= {text, other}
    return found


def _numbering(labels: dict[str, _Label]) -> set[str]:
    """The texts that count the entries of lists of different lengths: "Episode 1", "Episode 2"."""
    series: dict[str, dict[int, str]] = defaultdict(dict)
    for text in labels:
        if number := _NUMBER.search(text):
            series[_NUMBER.sub("", text, count=1)][int(number[1])] = text
    return {
        text
        for texts in series.values()
        if MIN_SERIES <= len(texts) == max(texts) - min(texts) + 1
        if len({len(labels[each].rows) for each in texts.values()}) > 1
        for text in texts.values()
    }


def _starts_with_terms(occurrence: Occurrence) -> bool:
    """Whether an element starts with a ``<dl>``, whose first term is a label of that list alone."""
    return next((each.tag for each in occurrence.children if each.texts), "") == "dl"


def _annotate_sole_label(rows: list[Row], labels: dict[str, _Label]) -> bool:
    """A label with no rival in the sample still guards its value against one that comes later."""
    if len(labels) != 1:
        return _annotate_alternatives(rows, labels)
    ((text, label),) = labels.items()
    sole = len(label.rows) == len(rows) > 1 and label.explicit and is_bare(label.members[0])
    if sole := sole and not label.text.spent and any(member.after for member in label.members):
        _annotate(label.members, f"label:{text}", head=True)
    return sole


def _annotate_alternatives(rows: list[Row], labels: dict[str, _Label]) -> bool:
    """A few labels that take turns in one place, such as "Size" and "Colour", are other fields.

    In the records of a list they stay a label and a value, since there they may be many.
    """
    group = flat(rows)
    if not 1 < len(labels) <= MAX_STARTS or _size(list(labels.values())) < len(group):
        return False
    if width(group) > WIDEST or any(each.texts < 2 for each in group) or not are_one_a_page(group):
        return False
    if not all(each.explicit and len(each.rows) > 1 for each in labels.values()):
        return False
    if any(each.text.spent for each in labels.values()) or len(set(map(stems, labels))) < 2:
        return False
    for text, label in labels.items():
        _annotate(label.members, f"label:{text}", head=True)
    return True


def _heads(rows: list[Row], labels: dict[str, _Label]) -> list[str]:
    if len(labels) < 2:
        return []
    recurring = {text: label for text, label in labels.items() if len(label.rows) > 1}
    marked = [label for label in labels.values() if label.explicit or label.prefix]
    share = _size([m for m in marked if len(m.rows) > 1]) / (_size(marked) or 1)
    heads = [
        text
        for text, label in recurring.items()
        if (label.explicit and share > 1 - MOSTLY)
        or (label.prefix and share > MOSTLY and _size(marked) > len(flat(rows)) * (1 - MOSTLY))
        or ((label.explicit or label.prefix) and len(label.rows) >= MOSTLY * len(rows))
    ]
    heads = list(dict.fromkeys([*heads, *_row_labels(rows, labels)]))
    chosen = [labels[text] for text in heads]
    if _size(chosen) < FEW * len(flat(rows)) and all(m.links for c in chosen for m in c.members):
        return []  # a few titles with a colon, among a list's many entries
    if _start_some_records(flat(label.members for label in chosen), flat(rows)):
        return []
    rare = [label for label in {*chosen, *marked} if len(label.rows) < RARE * len(rows)]
    if _size(rare) > (RARE if len(rare) > MANY_LABELS else MOSTLY) * len(flat(rows)):
        heads = [text for text in heads if len(labels[text].rows) >= MOSTLY * len(rows)]
    if _are_records(chosen) or _take_turns(chosen, len(rows)) or _divide_a_listing(chosen):
        return []
    return sorted(heads, key=lambda text: -len(labels[text].rows))[:MAX_LABELS]


def _start_some_records(labelled: Row, siblings: Row) -> bool:
    """Whether a few records of a list start with a note, such as "In reply to:"."""
    known = set(labelled)
    others = [each for each in siblings if each.texts and each not in known]
    if not 0 < len(labelled) < len(others) or min(width(labelled), width(others)) <= WIDEST:
        return False
    return similarity(labelled, others) >= ALIKE


def _take_turns(labels: list[_Label], rows: int) -> bool:
    """Whether the labels are values of one heading: a row has one of them, and none is usual."""
    varying = [label for label in labels if label.varies]
    seen = [row for label in varying for row in label.rows]
    rare = all(len(label.rows) < MOSTLY * rows and not label.explicit for label in varying)
    return len(varying) > 1 and rare and len(seen) == len(set(seen))


def _divide_a_listing(labels: list[_Label]) -> bool:
    """Whether the labels head groups of links that are most of the page, and so are one list."""
    heads = {member for label in labels for member in label.members}
    if len(labels) < 2 or not all(map(is_bare, heads)):
        return False
    bodies = []
    for head in heads:
        each = head.after
        while each and each not in heads:
            bodies.append(each)
            each = each.after
    linked = sum(map(linked_chars, bodies))
    if linked <= CONSTANT * sum(each.chars for each in bodies):
        return False
    roots = {e.token.getroottree().getroot() for e in bodies if isinstance(e.token, _Element)}
    return linked >= MOSTLY * sum(len(text_of(root)) for root in roots)


def _size(labels: list[_Label]) -> int:
    return sum(len(label.members) for label in labels)


def _row_labels(rows: list[Row], labels: dict[str, _Label]) -> list[str]:
    """Labels that no mark-up announces: they recur, keep their order, and their values vary."""
    found = {
        text: label
        for text, label in labels.items()
        if len(label.rows) > 1 and label.unique and label.text.cue is not Cue.LINK
        if not label.is_value
        if not text[0].isdigit() or len(label.rows) >= MOSTLY * len(rows)  # "22 May" recurs too
    }
    group = flat(rows)
    if len(found) < 2 or _size(list(found.values())) < MOSTLY * sum(o.texts > 0 for o in group):
        return []
    if fmean(len(label.rows) for label in found.values()) < RARE * len(rows):
        return []  # values from a small stock, such as authors, recur too
    ids = set(map(id, group))
    valued = {label: [_has_value(m, ids) for m in label.members] for label in found.values()}
    # A heading's section may have no text: it is a map, say, or a script fills it.
    worded = [
        has for label, has in valued.items() if label.text.cue != Cue.HEADING or fmean(has) > MOSTLY
    ]
    if len(worded) < 2 or fmean(has for each in worded for has in each) < MOSTLY:
        return []
    if fmean(label.varies for label in found.values()) < 1 - MOSTLY:
        return []
    if _are_records(list(found.values())):
        return []
    texts = {id(m): text for text, label in found.items() for m in label.members}
    orders = {tuple(texts[id(o)] for o in row if id(o) in texts) for row in rows}
    pairs = {pair for order in orders for pair in combinations(order[:MAX_LABELS], 2)}
    crossed = sum((b, a) in pairs for a, b in pairs)
    return list(found) if crossed <= (1 - CONSTANT) * len(pairs) else []


def _has_value(label: Occurrence, labels: set[int]) -> bool:
    return label.texts > 1 or (label.after is not None and id(label.after) not in labels)


def _are_records(labels: list[_Label]) -> bool:
    """Whether the would-be labels are a column of a table, or head groups of one shape."""
    bodies = [[m.after if is_bare(m) and m.after else m for m in lb.members] for lb in labels]
    if len(bodies) < 2:
        return False
    if is_bare(labels[0].members[0]):
        bodies = [[_first_list(body) for body in some] for some in bodies]
    every = flat(bodies)
    listed = fmean(any(body.lists for body in some) for some in bodies) >= MOSTLY
    wide = fmean(body.tag == "tr" and body.width > WIDEST for body in every) >= MOSTLY
    wide = wide and fmean(map(_have_two_labels, bodies)) < MOSTLY
    wide = wide or (width(every) > WIDEST_SECTION and all(label.explicit for label in labels))
    if listed:
        bodies = [[body for body in some if body.lists] or some for some in bodies]
    if not (listed or wide):
        return False
    return fmean(similarity(bodies[0], body) for body in bodies[1:]) >= (1 + ALIKE) / 2


def _have_two_labels(rows: Row) -> bool:
    """Whether the table rows that start with one label go on with a value and another label."""
    cells = [[cell.wording for cell in row.children] for row in rows]
    if {len(row) for row in cells} not in ({4}, {6}):
        return False
    varies = [len(set(column)) > 1 for column in zip(*cells, strict=True)]
    # A unit, such as "mg" after "Salt" and its amount, is not written as the label is.
    cases = {cell.first and cell.first.text[0].islower() for cell in rows[0].children[::2]}
    return varies[1] and not any(varies[::2]) and len(cases) == 1


def _first_list(body: Occurrence) -> Occurrence:
    """A heading's list may come after a line of introduction."""
    return body.after if not body.lists and body.after and body.after.lists else body


def _annotate_rare(rows: list[Row], labels: dict[str, _Label], heads: list[str]) -> None:
    """What looks like the labelled rows but has a label of its own is a pair."""
    models = [labels[text] for text in heads]
    cues, bare = {m.text.cue for m in models}, {is_bare(m.members[0]) for m in models}
    known = flat(model.members for model in models)
    like_known = similarity_to(known)
    rare = [
        each
        for each in flat(rows)
        if not each.head and each.first and each.first.cue in cues and is_bare(each) in bare
        if (split_label(each.text)[1] if each.tag == TEXT else like_known([each]) >= ALIKE)
    ]
    # Without a cue, a value in the same mark-up as its label would pass for one.
    values = {id(each.after) for each in known if is_bare(each) and each.tag not in HEADINGS}
    if rare := [each for each in rare if id(each) not in values]:
        others = sum(not each.head and each.texts > 0 for each in flat(rows)) - len(rare)
        if others < len(rare) or rare[0].tag == TEXT or Cue.NONE not in cues:
            _annotate(rare, ANY_LABEL, head=True)


def _constants(rows: list[Row], labels: dict[str, _Label]) -> list[str]:
    """Texts that nearly every row has once, and that are no entry of a list around them."""
    group, found = flat(rows), []
    for text, label in labels.items():
        usual = len(label.rows) >= max(2, CONSTANT * len(rows))
        if not usual or len(label.members) > len(label.rows) or len(label.members) == len(group):
            continue
        ids, model = set(map(id, label.members)), label.members[0]
        rest = [each for each in group if id(each) not in ids]
        header = model.tag == "tr" and all(id(rows[n][0]) in ids for n in label.rows)
        fixed = len({member.wording for member in label.members}) == 1
        titled = label.text.cue >= Cue.HEADING and not _are_records([label, *labels.values()][:3])
        section = titled and label.varies and model.texts > 1 and model.tag != "tr"
        apart = model.tag == TEXT or (header and fixed) or section
        if apart or similarity(label.members, rest) < ALIKE:
            found.append(text)
    return found
