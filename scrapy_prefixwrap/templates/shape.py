"""How alike two pages are built, whatever they say and however many records they have."""

from __future__ import annotations

import re
from array import array
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain
from typing import Any, Generic, TypeVar
from zlib import crc32

import msgspec
from lxml.etree import _Element

from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.page.formats import format_of
from scrapy_prefixwrap.page.tokens import NO_TAGS
from scrapy_prefixwrap.templates.urls import pattern_of
from scrapy_prefixwrap.text import digest

T = TypeVar("T")
Signature = dict[int, int]
"""For each *spot* of a page that has content, a checksum of all the content there.

A spot is an element's tag and class with those of its parent, so the records of a list share
theirs. Signatures are stored: a change in how they are made needs a new store format.
"""

MAX_SPOTS = 2000
"""Real pages have one or two hundred. The cap bounds the memory that a template takes."""
ALIKE = 0.55
"""Pages of one template are nearly always more alike than this, and those of two less."""
OPTIONAL_WEIGHT = 0.25
"""If both sides have spots of their own, they conflict. A surplus may be only optional parts."""
BENEFIT_OF_DOUBT = 0.5
"""Spots granted to every pair, so that pages in which nothing varies are alike too."""
COMMON = 8
"""A spot that more shapes have is in the site's frame, and says little about which is meant."""
SHORTLIST = 4
"""Shapes that a page is compared with in full, however many there are."""
MAX_CLUSTERS = 500
"""Ways in which one site builds its pages that are told apart. Further ones count as one."""
CLUSTER_PAGES = 40
"""Pages that make up a cluster's shape. A shape that grew for ever would be like every page."""

_VARIES = -1
_UNSEEN = frozenset({"script", "style", "noscript", "svg", "template", "select"}) | NO_TAGS
PLAIN_CLASS = re.compile(r"(?<!\S)[^\s\d]+(?!\S)")


def sign(page: Page) -> Signature:
    """Return the signature of *page*, from one walk of its tree.

    What is not HTML has a single spot, so that its URL pattern decides what it is like.
    """
    if format_of(page.text) != "html":
        return {digest(pattern_of(page.url)): digest(page.text)}
    return sign_tree(page.root)


def sign_tree(root: _Element) -> Signature:
    signature: Signature = {}
    stack = [(root, 0)]
    while stack and len(signature) < MAX_SPOTS:
        parent, above = stack.pop()
        own, content = _kind(tag := parent.tag, parent.get("class")), parent.text or ""
        for child in parent[:] if len(parent) else ():  # type: ignore[index]  # as in `tokens`
            content += child.tail or ""
            if child.tag not in _UNSEEN:
                stack.append((child, own))
        if content := (parent.get("src", "") if tag == "img" else content).strip():
            spot = (above * 31 + own) & 0xFFFFFFFF
            signature[spot] = crc32(content.encode("utf-8", "replace"), signature.get(spot, 0))
    return signature


@lru_cache(maxsize=4096)
def _kind(tag: str, classes: str | None) -> int:
    """Hash a tag with its first class that has no digits. Others are often state or data."""
    name = PLAIN_CLASS.search(classes or "") if tag not in ("html", "body") else None
    return digest(f"{tag}.{name[0] if name else ''}")


@dataclass
class Shape:
    """The signatures of one template's pages, summed up."""

    pages: int = 0
    counts: dict[int, int] = field(default_factory=dict)
    contents: dict[int, int] = field(default_factory=dict)

    @classmethod
    def of(cls, signatures: Iterable[Signature]) -> Shape:
        shape = cls()
        for signature in signatures:
            shape.add(signature)
        return shape

    def add(self, signature: Signature) -> None:
        self.pages += 1
        for spot, content in signature.items():
            if spot in self.counts:
                self.counts[spot] += 1
                if self.contents[spot] != content:
                    self.contents[spot] = _VARIES
            elif len(self.counts) < MAX_SPOTS:
                self.counts[spot], self.contents[spot] = 1, content

    def likeness(self, signature: Signature) -> float:
        """Return, from 0 to 1, how far a page has its data in the same spots as these pages.

        A spot with the very same content on both sides is no evidence: that is what menus and
        footers look like, and every template of a site has those.
        """
        shared, extra, present = BENEFIT_OF_DOUBT, 0, 0
        for spot, content in signature.items():
            if count := self.counts.get(spot):
                present += count
                if self.contents[spot] != content:
                    shared += count / self.pages
            else:
                extra += 1
        lesser, greater = sorted((extra, (sum(self.counts.values()) - present) / self.pages))
        return shared / (shared + lesser + OPTIONAL_WEIGHT * greater)

    def share_lacking_in(self, other: Shape) -> float:
        """Return the share of the spots where all these pages have data, and the others nothing."""
        varying = (spot for spot, content in self.contents.items() if content == _VARIES)
        usual = [spot for spot in varying if self.counts[spot] == self.pages]
        return sum(spot not in other.counts for spot in usual) / (len(usual) or 1)

    def new_spots(self, signature: Signature) -> set[int]:
        """Return a page's spots that these pages lack, or in which they all had other content.

        A wrapper never looks into what did not vary, so only this can tell that there is a field
        after all: the category, say, when a crawl's first pages all had the same.
        """
        known = self.contents
        return {spot for spot, text in signature.items() if known.get(spot) not in (_VARIES, text)}

    def to_data(self) -> dict[str, Any]:
        spots = [[spot, count, self.contents[spot]] for spot, count in self.counts.items()]
        return {"pages": self.pages, "spots": spots}

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Shape:
        spots = msgspec.convert(data["spots"], list[tuple[int, int, int]])
        counts = {spot: count for spot, count, _ in spots}
        return cls(data["pages"], counts, {spot: content for spot, _, content in spots})


class ShapeIndex(Generic[T]):
    """Finds the owners of the shapes that a page is like, without trying them all."""

    def __init__(self) -> None:
        self._shapes: dict[T, Shape] = {}
        self._owners: dict[int, dict[T, None]] = {}

    def add(self, owner: T, shape: Shape) -> None:
        """Add *shape*, or the spots that it has gained since it was added."""
        self._shapes[owner] = shape
        for spot in shape.counts:
            self._owners.setdefault(spot, {})[owner] = None

    def remove(self, owner: T) -> None:
        for spot in self._shapes.pop(owner).counts:
            if spot in self._owners:
                self._owners[spot].pop(owner, None)
                if not self._owners[spot]:
                    del self._owners[spot]

    def like(self, signature: Signature, least: float = ALIKE) -> list[T]:
        """Return the owners of the shapes that a page is like, the most alike first."""
        shortlist: Iterable[T] = self._shapes
        if len(self._shapes) > SHORTLIST:
            lists = sorted(filter(None, map(self._owners.get, signature)), key=len)
            telling = [owners for owners in lists if len(owners) <= COMMON] or lists[:SHORTLIST]
            votes = Counter(chain.from_iterable(telling))
            shortlist = [owner for owner, _ in votes.most_common(SHORTLIST)] or [*self._shapes][-1:]
        return alike_among({owner: self._shapes[owner] for owner in shortlist}, signature, least)


class ShapeClusters:
    """Gives one number to the pages that are built alike."""

    def __init__(self) -> None:
        self.shapes: list[Shape] = []
        self._index: ShapeIndex[int] = ShapeIndex()

    def add(self, signature: Signature) -> int:
        new = min(len(self.shapes), MAX_CLUSTERS)
        number = next(iter(self._index.like(signature)), new)
        if number == len(self.shapes):
            self.shapes.append(Shape())
        if (shape := self.shapes[number]).pages < CLUSTER_PAGES:
            shape.add(signature)
            self._index.add(number, shape)
        return number


def alike_among(shapes: Mapping[T, Shape], signature: Signature, least: float = ALIKE) -> list[T]:
    scores = {owner: shape.likeness(signature) for owner, shape in shapes.items()}
    return sorted((each for each in scores if scores[each] >= least), key=lambda x: -scores[x])


def pack(signature: Signature) -> bytes:
    """Return a signature as bytes, which take a tenth of the memory."""
    return array("I", chain.from_iterable(signature.items())).tobytes()


def unpack(packed: bytes) -> Signature:
    numbers = array("I", packed)
    return dict(zip(numbers[::2], numbers[1::2], strict=True))
