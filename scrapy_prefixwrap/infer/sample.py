"""Sample pages as trees of occurrences, each summed up so that two compare at once."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from enum import IntEnum
from itertools import pairwise
from statistics import fmean
from typing import TypeAlias

from scrapy_prefixwrap.page.scripts import MEMBER
from scrapy_prefixwrap.page.tables import CELLS
from scrapy_prefixwrap.page.text import is_separator, split_label, squeeze, text_of
from scrapy_prefixwrap.page.tokens import TEXT, children
from scrapy_prefixwrap.page.virtual import Token, Tree
from scrapy_prefixwrap.ufre.alphabet import VOID
from scrapy_prefixwrap.ufre.grammar import MAX_DEPTH, Symbol
from scrapy_prefixwrap.ufre.marks import has_digit, marks_of

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
ALIKE = 0.6
"""Two subtrees that share this much of their mark-up come from one piece of template."""
COMPARED = 4
"""The commonest shapes of a group that stand for it when groups are compared."""

_STATE = re.compile(
    r"^\.(?:odd|even|first|last|alt|active|current|selected)"
    r"|[-_](?:odd|even|first|last|alt|active|current|selected)$"
    r"|^\.(?:hidden|hide|on|off|open|disabled|row\d)$|[a-z](?:odd|even|last|first)$",
    re.IGNORECASE,
)


class Cue(IntEnum):
    """How far its mark-up says that a text is a label."""

    LINK = 0
    NONE = 1
    HEADING = 2
    EXPLICIT = 3


_CUES = {"a": Cue.LINK, "option": Cue.LINK} | dict.fromkeys(HEADINGS, Cue.HEADING)
_CUES |= dict.fromkeys(("dt", "th", "label", "legend", "caption", "summary"), Cue.EXPLICIT)


class Occurrence:
    """One token of one sample page."""

    __slots__ = (
        *("token", "tag", "marks", "children", "after", "symbol", "head", "cue", "text"),
        *("first", "last", "texts", "chars", "inside", "holders", "width", "lists", "digest"),
        *("wording", "links", "spent", "caption"),
    )

    def __init__(self, token: Token, tag: str, marks: frozenset[str] = frozenset()) -> None:
        self.token = token
        self.tag = tag
        self.marks = marks
        self.children: list[Occurrence] = []
        self.after: Occurrence | None = None
        """The next sibling that has text."""
        self.symbol = Symbol(tag)
        """Its annotation, which disambiguation refines."""
        self.head = False
        """Whether it starts with a label by which a value is to be read."""
        self.cue = Cue.NONE
        self.text = ""
        self.first: Occurrence | None = None
        self.last: Occurrence | None = None
        """The first and last runs of text inside it."""
        self.texts = self.chars = 0
        self.inside = 0
        """What it encloses, as bits that `Sample.features` names."""
        self.holders = 0
        """The kinds of element that hold its texts, as bits."""
        self.width = 0
        """About how many different values it has: a list of links counts as one."""
        self.lists = False
        """Whether it holds a list of records."""
        self.links = tag == "a"
        """Whether it is a link or holds one."""
        self.caption = ""
        """The text just before it, or before an element that holds nothing else."""
        self.spent = False
        """Whether it is a label that an element around it already answers for."""
        self.digest = self.wording = 0
        """Hashes of everything in it, and of its texts alone."""


Row: TypeAlias = list[Occurrence]
"""Neighbouring siblings. Inference works on the corresponding rows of all samples at once."""


class Sample:
    def __init__(self, roots: Iterable[Tree]) -> None:
        self.features: list[str] = []
        """For each bit, a symbol that can be enclosed, or a detail that starts with a space."""
        self._bits: dict[str, int] = {}
        self._known: dict[tuple[str, tuple[str, ...]], tuple[frozenset[str], int, int]] = {}
        self.roots = [self._element(root, 0)[0] for root in roots]

    def bit(self, feature: str) -> int:
        if feature not in self._bits:
            self._bits[feature] = 1 << len(self.features)
            self.features.append(feature)
        return self._bits[feature]

    def _describe(self, element: Tree) -> tuple[frozenset[str], int, int]:
        """Its marks; its bits in whatever encloses it; its bit as a holder of text."""
        key = element.tag, tuple(marks_of(element))
        if key not in self._known:
            marks = [mark for mark in key[1] if not _STATE.search(mark)]
            classes = [mark for mark in marks if mark[0] == "." and not has_digit(mark)]
            names = [mark for mark in marks if mark.startswith(("[name=", "[itemprop="))]
            bits = self.bit(element.tag)
            for feature in (*classes, *(f" {name}" for name in names if not has_digit(name))):
                bits |= self.bit(feature)
            holder = self.bit(f" {element.tag}{classes[:3]}{names}")
            self._known[key] = frozenset(marks), bits, holder
        return self._known[key]

    def _element(self, element: Tree, depth: int) -> tuple[Occurrence, int]:
        marks, bits, holder = self._describe(element)
        this = Occurrence(element, element.tag, marks)
        tokens = children(element) if depth < MAX_DEPTH else [text_of(element)]
        previous: Occurrence | None = None
        for token in tokens:
            if isinstance(token, str):
                if previous and previous.last and token.lstrip()[:1] in (":", "："):
                    previous.last.cue = Cue.EXPLICIT
                if is_separator(token):
                    continue
                child = _text(token)
                this.holders |= holder
                this.inside |= self.bit(f" {this.tag}>text")
            else:
                child, child_bits = self._element(token, depth + 1)
                this.holders |= child.holders
                this.links |= child.links
                if child.tag not in VOID:
                    this.inside |= child.inside | child_bits | self.bit(f" {this.tag}>{child.tag}")
            this.children.append(child)
            if child.texts:
                if previous:
                    previous.after = child
                    _pass_label(previous, child)
                previous = child
        _sum_up(this)
        if this.tag == MEMBER:  # its length is a measure of what the page shows
            this.chars = 0
        this.digest = hash((this.tag, *element.items(), *[c.digest for c in this.children]))
        return this, bits


def _text(token: str) -> Occurrence:
    this = Occurrence(token, TEXT)
    this.text = squeeze(token)
    this.first = this.last = this
    this.texts = this.width = 1
    this.chars = len(this.text)
    this.digest = this.wording = hash(this.text)
    if this.text.endswith((":", "：")) and split_label(this.text)[1]:
        this.cue = Cue.EXPLICIT
    return this


def _pass_label(label: Occurrence, value: Occurrence) -> None:
    if label.texts == value.texts == 1 and label.first and value.links:
        inner: Occurrence | None = value
        while inner:
            inner.caption = label.first.text
            inner = next((child for child in inner.children if child.texts), None)


def _sum_up(this: Occurrence) -> None:
    worded = [child for child in this.children if child.texts]
    if not worded:
        return
    this.first, this.last = worded[0].first, worded[-1].last
    if len(worded) == 1:
        only = worded[0]
        this.texts, this.chars, this.width = only.texts, only.chars, only.width
        this.wording, this.lists = only.wording, only.lists
    else:
        this.texts = sum(child.texts for child in worded)
        this.chars = sum(child.chars for child in worded)
        this.wording = hash(tuple(child.wording for child in worded))
        cells = sum(child.tag in CELLS for child in worded)
        this.width = max(this.holders.bit_count(), cells, *(child.width for child in worded))
        this.lists = any(child.lists for child in worded) or _has_records(worded)
    if this.texts == 1 and this.first and this.tag in _CUES:
        cue = _CUES[this.tag]
        if this.first.cue is Cue.NONE or (cue is Cue.EXPLICIT and this.tag != "th"):
            this.first.cue = cue


def _has_records(siblings: Row) -> bool:
    records = [s for s in siblings if s.width > 1 and s.first and s.first.cue is not Cue.EXPLICIT]
    return sum(a.tag == b.tag and a.holders == b.holders for a, b in pairwise(records)) >= 2


def similarity(some: Sequence[Occurrence], others: Sequence[Occurrence]) -> float:
    """From 0 to 1: how much mark-up each of the smaller group shares with its nearest."""
    few, many = sorted((some, others), key=len)
    shapes = _shapes(many, 2 * COMPARED)
    return fmean(max(_shared(a, b) for b in shapes) for a in _shapes(few, COMPARED))


def coherence(group: Sequence[Occurrence]) -> float:
    """From 0 to 1: how much mark-up a group's members share with its commonest."""
    counts = Counter(map(_shape, group)).most_common(4 * COMPARED)
    shares = [_shared(shape, counts[0][0]) * count for shape, count in counts]
    return sum(shares) / sum(count for _, count in counts)


def _shape(occurrence: Occurrence) -> tuple[int, int]:
    return occurrence.inside, len(occurrence.children) if occurrence.tag == "tr" else 0


def _shapes(group: Sequence[Occurrence], most: int) -> list[tuple[int, int]]:
    return [shape for shape, _ in Counter(map(_shape, group)).most_common(most)]


def _shared(one: tuple[int, int], other: tuple[int, int]) -> float:
    either = (one[0] | other[0]).bit_count()
    share = (one[0] & other[0]).bit_count() / either if either else 1.0
    return share if one[1] == other[1] else share / 2


def width(group: Iterable[Occurrence]) -> float:
    return fmean(occurrence.width for occurrence in group)


def is_record(group: Iterable[Occurrence]) -> bool:
    """Whether these mostly have two values or more."""
    return width(group) > 1.5


def common_marks(group: Sequence[Occurrence]) -> frozenset[str]:
    return frozenset.intersection(*{occurrence.marks for occurrence in group})


def flat(rows: Iterable[Row]) -> Row:
    return [occurrence for row in rows for occurrence in row]
