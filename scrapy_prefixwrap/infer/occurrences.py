"""Sample pages as trees of occurrences, each summed up so that two compare at once."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from itertools import pairwise
from operator import attrgetter
from statistics import fmean
from typing import Any, NamedTuple, TypeAlias, TypeVar

from lxml.etree import _Element

from scrapy_prefixwrap.page.outline import HEADINGS, SENTENCE
from scrapy_prefixwrap.page.scripts import MEMBER
from scrapy_prefixwrap.page.tables import CELLS
from scrapy_prefixwrap.page.text import INLINE, LABEL_TAGS, text_of
from scrapy_prefixwrap.page.tokens import TEXT, children
from scrapy_prefixwrap.page.virtual import Token, Tree
from scrapy_prefixwrap.text import COLONS, is_separator, split_label, squeeze
from scrapy_prefixwrap.ufre.alphabet import VOID
from scrapy_prefixwrap.ufre.grammar import MAX_DEPTH, Symbol
from scrapy_prefixwrap.ufre.marks import has_digit, learnable_marks

ALIKE = 0.6
"""Two subtrees that share this much of their mark-up come from one piece of template."""
COMPARED = 4
"""The commonest shapes of a group that stand for it when groups are compared."""
H1_BIT, HEADING_BITS = 1, (1 << len(HEADINGS)) - 1
"""The lowest bits of `Occurrence.inside`."""

_T = TypeVar("_T")
_TEXT = Symbol(TEXT)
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
_CUES |= dict.fromkeys(LABEL_TAGS, Cue.EXPLICIT)


@dataclass(eq=False, repr=False, slots=True)
class Occurrence:
    """One token of one sample page."""

    token: Token
    tag: str
    symbol: Symbol
    """The token's annotation, which disambiguation refines."""
    children: list[Occurrence]
    marks: frozenset[str] = frozenset()
    after: Occurrence | None = None
    """The next sibling that has text."""
    head: bool = False
    """Whether the token starts with a label by which a value is to be read."""
    spent: bool = False
    """Whether the token is a label that an element around it already has as a test."""
    cue: Cue = Cue.NONE
    text: str = ""
    caption: str = ""
    """The text just before it, or before an element that holds nothing else."""
    first: Occurrence | None = None
    last: Occurrence | None = None
    """The first and last runs of text inside it."""
    texts: int = 0
    chars: int = 0
    inside: int = 0
    """The symbols that the token encloses, as bits that `Occurrences.features` names."""
    holders: int = 0
    """The kinds of element that hold its texts, as bits."""
    width: int = 0
    """About how many different values the token has. A list of links counts as one."""
    lists: bool = False
    """Whether the token holds a list of records."""
    links: bool = False
    """Whether the token is a link or holds one."""
    in_sentence: bool = False
    """Whether the token is an inline element with a sentence's worth of text around it."""
    digest: int = 0
    """A hash of everything in it."""
    wording: int = 0
    """A hash of its texts alone."""
    writing: tuple[int, int] | None = None
    """The characters in its own paragraphs and in nested ones, once `infer.writing` has counted."""

    @property
    def is_declared(self) -> bool:
        """Whether microdata calls an element a value. A ``name`` may be that of a property."""
        return any(m.startswith("[itemprop=") and m != "[itemprop=name]" for m in self.marks)


Row: TypeAlias = list[Occurrence]
"""Neighbouring siblings. Inference works on the corresponding rows of all samples at once."""


class _Look(NamedTuple):
    """What elements of one tag and the same marks have in common."""

    symbol: Symbol
    marks: frozenset[str]
    bits: int
    """The bits that such an element sets in `Occurrence.inside` of its ancestors."""
    holder: int
    """The bit that such an element sets in `Occurrence.holders`, if it has a text."""


class Occurrences:
    """The pages before they have a grammar. `columns.sample.Sample` is the pages under one."""

    def __init__(self, roots: Iterable[Tree]) -> None:
        self.features: list[str] = []
        """For each bit, a symbol that can be enclosed, or a detail that starts with a space."""
        self._bit = cache(self._new_bit)
        self._look = cache(self._new_look)
        for tag in sorted(HEADINGS):
            self._bit(tag)
        self._looks: dict[tuple[object, ...], _Look] = {}
        self._step = cache(lambda parent, child: self._bit(f" {parent}>{child}"))
        self.roots = [self.occurrence(root, 0) for root in roots]

    def occurrence(self, element: Tree, depth: int) -> Occurrence:
        return self._element(element, depth)[0]

    def _new_bit(self, feature: str) -> int:
        self.features.append(feature)
        return 1 << len(self.features) - 1

    def _new_look(self, tag: str, *every: str) -> _Look:
        marks = [mark for mark in every if not _STATE.search(mark)]
        classes = [mark for mark in marks if mark[0] == "." and not has_digit(mark)]
        names = [mark for mark in marks if mark.startswith(("[name=", "[itemprop="))]
        bits = self._bit(tag)
        for feature in (*classes, *(f" {name}" for name in names if not has_digit(name))):
            bits |= self._bit(feature)
        return _Look(Symbol(tag), frozenset(marks), bits, self._bit(f" {tag}{classes[:3]}{names}"))

    def _element(self, element: Tree, depth: int) -> tuple[Occurrence, int]:
        start = (tag := element.tag), *element.items()
        if (look := self._looks.get(start)) is None:
            look = self._looks[start] = self._look(tag, *learnable_marks(element))
        symbol, marks, bits, holder = look
        this = Occurrence(element, symbol.tag, symbol, [], marks)
        inside = holders = 0
        links = tag == "a"
        worded: Row = []
        digests: list[object] = [start]
        for token in children(element) if depth < MAX_DEPTH else [text_of(element)]:
            if isinstance(token, str):
                if worded and (label := worded[-1].last) and token.lstrip()[:1] in COLONS:
                    label.cue = Cue.EXPLICIT
                if is_separator(token):
                    continue
                child = _text(token)
                holders |= holder
                inside |= self._step(tag, TEXT)
            else:
                child, child_bits = self._element(token, depth + 1)
                holders |= child.holders
                links |= child.links
                if child.tag not in VOID:
                    inside |= child.inside | child_bits | self._step(tag, child.tag)
            this.children.append(child)
            digests.append(child.digest)
            if child.texts:
                worded.append(child)
        this.inside, this.holders, this.links = inside, holders, links
        if worded:
            _sum_up(this, worded)
        this.digest = hash(tuple(digests))
        return this, bits


def _text(token: str) -> Occurrence:
    this = Occurrence(token, TEXT, _TEXT, [])
    this.text = squeeze(token)
    this.first = this.last = this
    this.texts = this.width = 1
    this.chars = len(this.text)
    this.digest = this.wording = hash(this.text)
    if this.text.endswith(COLONS) and split_label(this.text)[1]:
        this.cue = Cue.EXPLICIT
    return this


def _pass_label(label: Occurrence, value: Occurrence) -> None:
    if label.texts == value.texts == 1 and label.first:
        inner: Occurrence | None = value
        while inner:
            inner.caption = label.first.text
            inner = next((child for child in inner.children if child.texts), None)


def _sum_up(this: Occurrence, worded: Row) -> None:
    """From the children that have text."""
    this.first, this.last = worded[0].first, worded[-1].last
    if len(worded) == 1:
        only = worded[0]
        this.texts, this.chars, this.width = only.texts, only.chars, only.width
        this.wording, this.lists = only.wording, only.lists
    else:
        _sum_up_several(this, worded)
    if this.tag == MEMBER:  # length is a measure of what the page shows
        this.chars = 0
    if this.texts == 1 and this.first and this.tag in _CUES:
        cue = Cue.LINK if is_choice(this.token) else _CUES[this.tag]
        if this.first.cue is Cue.NONE or (cue is Cue.EXPLICIT and this.tag != "th"):
            this.first.cue = cue


def is_choice(token: Token) -> bool:
    """Whether an element is the ``label`` of a radio button or check box, which holds a value."""
    if not isinstance(token, _Element) or token.tag != "label":
        return False
    inputs = token.getprevious(), token.find("input")
    return any(each is not None and each.get("type") in ("radio", "checkbox") for each in inputs)


def _sum_up_several(this: Occurrence, worded: Row) -> None:
    for previous, child in pairwise(worded):
        previous.after = child
        if child.links:
            _pass_label(previous, child)
    texts = chars = own_chars = cells = widest = 0
    lists = False
    for child in worded:
        texts += child.texts
        chars += child.chars
        lists |= child.lists
        if child.width > widest:
            widest = child.width
        if child.tag == TEXT:
            own_chars += child.chars
        elif child.tag in CELLS:
            cells += 1
    if own_chars >= SENTENCE:
        _set_in_sentence(worded)
    this.texts, this.chars = texts, chars
    this.wording = hash(tuple([child.wording for child in worded]))
    this.width = max(this.holders.bit_count(), cells, widest)
    this.lists = lists or (widest > 1 and len(worded) > 2 and _has_records(worded))


def _set_in_sentence(siblings: Row) -> None:
    for each in siblings:
        if each.tag in INLINE and not each.in_sentence:
            each.in_sentence = True
            _set_in_sentence(each.children)


def _has_records(siblings: Row) -> bool:
    records = [s for s in siblings if s.width > 1 and s.first and s.first.cue is not Cue.EXPLICIT]
    return sum(a.tag == b.tag and a.holders == b.holders for a, b in pairwise(records)) >= 2


def similarity(some: Sequence[Occurrence], others: Sequence[Occurrence]) -> float:
    """From 0 to 1: how much mark-up each of the smaller group shares with its nearest."""
    few, many = sorted((some, others), key=len)
    return similarity_to(many)(few)


def similarity_to(many: Sequence[Occurrence]) -> Callable[[Sequence[Occurrence]], float]:
    """Return `similarity` as a function of the smaller group."""
    shapes = _shapes(many, 2 * COMPARED)
    return lambda few: fmean([max(_shared(a, b) for b in shapes) for a in _shapes(few, COMPARED)])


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
    return fmean([occurrence.width for occurrence in group])


def is_record(group: Iterable[Occurrence]) -> bool:
    """Whether these mostly have two values or more."""
    return width(group) > 1.5


def texts_in(occurrence: Occurrence) -> Iterator[Occurrence]:
    """Yield the runs of text that a visitor sees in an occurrence."""
    pending = [occurrence]
    while pending:
        each = pending.pop()
        if each.tag == TEXT:
            yield each
        elif each.texts and each.tag not in ("head", MEMBER):
            pending += reversed(each.children)


def linked_chars(occurrence: Occurrence) -> int:
    """Return how many characters of an occurrence are in links."""
    if occurrence.tag == "a":
        return occurrence.chars
    return sum(linked_chars(child) for child in occurrence.children if child.links)


def are_one_a_page(members: Row) -> bool:
    elements = (each.token for each in members if isinstance(each.token, _Element))
    return len({each.getroottree().getroot() for each in elements}) == len(members) > 1


def common_marks(group: Sequence[Occurrence]) -> frozenset[str]:
    return frozenset.intersection(*{occurrence.marks for occurrence in group})


def flat(rows: Iterable[Iterable[_T]]) -> list[_T]:
    joined: list[_T] = []
    for row in rows:
        joined += row
    return joined


def cut_at(rows: list[Row], edges: list[list[int]]) -> list[list[Row]]:
    """The parts of each row between its *edges*."""
    return [[row[a:b] for a, b in pairwise(at)] for row, at in zip(rows, edges, strict=True)]


def groups_of(group: Iterable[Occurrence], key: Any = attrgetter("symbol")) -> dict[Any, Row]:
    """The occurrences by their symbols, or by what the function *key* gives for each."""
    groups: dict[Any, Row] = defaultdict(list)
    for each in group:
        groups[key(each)].append(each)
    return groups
