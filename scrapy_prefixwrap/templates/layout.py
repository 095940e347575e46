"""One way in which a template's pages are built: a wrapper, and what is known of its pages."""

from __future__ import annotations

import json
import re
from bisect import insort
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, field
from statistics import median
from typing import Any

import msgspec
from lxml.etree import XPath, _Element, iterwalk

from scrapy_prefixwrap.errors import WrapperError
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.templates.documents import body_of
from scrapy_prefixwrap.templates.drift import DriftMonitor, History
from scrapy_prefixwrap.templates.shape import Shape, sign
from scrapy_prefixwrap.templates.urls import pattern_of
from scrapy_prefixwrap.text import checksum_of
from scrapy_prefixwrap.wrapper import Wrapper

FIRST_BATCH = 8
"""Pages that fit in part before a wrapper is first widened. Each later time takes twice as many."""
MAX_BATCH = 256
"""Where the doubling stops. Learning then costs little beside reading that many pages."""
FIRST_REST = 50
"""Pages let through after a failed attempt to improve a wrapper. It doubles with each failure."""
MAX_FAILURES = 3
"""Failed attempts after which a rest holds for all new content, and not only for what was tried."""
MAX_ARRIVALS = 50
"""Arrivals that a layout remembers, which is enough to tell a few late pages from a steady flow."""
MIN_GAP = 3
"""So many ordinary pages between two odd ones show that the odd ones are not a run."""
MIN_SHARE_WITH_WORD = 0.8
"""A word on this share of the pages is the template's."""
MAX_WORDS = 1000
"""Real templates have a few hundred at most."""
MAX_CONSTANT = 80
"""Characters. A longer text that never varies is a notice or a script, and no field to come."""

_WORD = re.compile(r"[^\W\d_]{2,40}")
_ALL_TEXTS: Any = XPath(".//text()", smart_strings=False)  # A third of the time of `itertext`.
_FRAME = frozenset({"a", "nav", "footer", "select", "script", "noscript", "style", "svg"})


Novelty = int | str
"""One thing in which a page departs from a sample: a new spot, or a constant text that it lacks."""


@dataclass(frozen=True)
class Profile:
    """What a wrapper's sample looked like. It is stored with the wrapper."""

    shape: Shape
    patterns: Sequence[str]
    history: History
    words: Sequence[str]
    """The template's own wording, outside its menus and links."""
    length: float
    """Characters of text outside menus and links, on the median page."""
    lessons: Sequence[str] = ()
    """The digests of the examples that taught the template."""
    constants: Sequence[str] = ()
    """The short texts that every page had."""

    def __post_init__(self) -> None:
        """Keep only checksums, since a profile is exported and its pages may be private."""
        for name in "words", "constants":
            object.__setattr__(self, name, sorted(map(checksum_of, getattr(self, name))))

    @classmethod
    def of(cls, pages: Sequence[Page], history: History, lessons: Sequence[str] = ()) -> Profile:
        texts = [" ".join(_own_text(page.root)).lower() for page in pages]
        counts = Counter(word for text in texts for word in set(_WORD.findall(text)))
        words = sorted(
            word for word, count in counts.items() if count >= MIN_SHARE_WITH_WORD * len(pages)
        )
        length = median(sum(map(len, text.split())) for text in texts)
        patterns = [p for p, _ in Counter(pattern_of(page.url) for page in pages).most_common()]
        everywhere = set.intersection(*map(_texts, pages))
        constants = sorted(text for text in everywhere if 0 < len(text) <= MAX_CONSTANT)
        shape = Shape.of(map(sign, pages))
        return cls(
            shape, patterns, history, words[:MAX_WORDS], length, lessons, constants[:MAX_WORDS]
        )

    def missing_constants(self, page: Page) -> set[str]:
        """Return the checksums of the texts that every sample page had and that this one lacks.

        This finds a changed text where the shape cannot, as in a list whose other texts vary.
        """
        return set(self.constants).difference(
            map(checksum_of, _texts(page) if self.constants else ())
        )

    def dumps(self) -> str:
        return json.dumps({**vars(self), "shape": self.shape.to_data()})

    @classmethod
    def loads(cls, text: str) -> Profile:
        try:
            data = json.loads(text)
            return msgspec.convert({**data, "shape": vars(Shape.from_data(data["shape"]))}, cls)
        except (ValueError, LookupError, TypeError, msgspec.MsgspecError) as error:
            raise WrapperError(f"a damaged profile: {error!r}") from None


def _texts(page: Page) -> set[str]:
    return set(map(str.strip, _ALL_TEXTS(page.root)))


def _own_text(root: _Element) -> Iterator[str]:
    walker = iterwalk(root, ("start", "end", "comment"))
    for event, element in walker:
        if event != "start":
            yield element.tail or ""
        elif element.tag in _FRAME:
            walker.skip_subtree()
        else:
            yield element.text or ""


@dataclass(eq=False)
class Layout:
    """A stored version of a template, in use in this crawl."""

    template: str
    number: int
    cause: str
    wrapper: Wrapper = field(repr=False)
    profile: Profile = field(repr=False)
    pinned: bool = False
    first_page: int = 0
    """The arrival number of its first page in this crawl, or zero."""
    latest_pages: list[int] = field(default_factory=list)
    """The arrival numbers of its latest pages, in order."""
    sampled_until: int = 0
    """The arrival number by which nearly all of its sample had come, if that was in this crawl."""
    batch: int = FIRST_BATCH
    """Pages that must wait before it is widened."""
    resting: int = 0
    """Pages that are still to be let through, since the last attempt to improve it failed."""
    alert: int = 0
    """Pages that are still to be audited, though they are trusted."""
    refusals: int = 0
    """Failed attempts to widen it for a few pages that did not fit."""
    unmonitored: deque[dict[str, Any]] = field(default_factory=lambda: deque(maxlen=MIN_GAP))
    """The values of the latest ordinary pages that left while odd ones had to queue."""
    _failures: int = 0
    _tried: set[Novelty] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.body = body_of(self.wrapper)
        # Whether a document has sections, or a text before them, is up to its writer.
        self.monitor = DriftMonitor(self.profile.history, unwatched=self.body)

    @property
    def last_page(self) -> int:
        return self.latest_pages[-1] if self.latest_pages else 0

    def saw(self, number: int) -> None:
        """Note that the page with this arrival number is one of the layout's."""
        self.first_page = min(self.first_page or number, number)
        if number not in self.latest_pages:
            insort(self.latest_pages, number)
            del self.latest_pages[:-MAX_ARRIVALS]

    def follow(self, earlier: Layout) -> None:
        """Take over the state of the layout that this one was widened from."""
        self.first_page, self.latest_pages = earlier.first_page, earlier.latest_pages
        self.batch = min(2 * earlier.batch, MAX_BATCH)
        self.monitor = earlier.monitor
        self.monitor.extend(self.profile.history)

    def back_off(self, tried: Iterable[Novelty] = ()) -> None:
        """Let pages with the *tried* novelties through for a while, since they taught nothing."""
        self.resting = FIRST_REST * 2**self._failures
        self._failures += 1
        self._tried.update(tried if self._failures < MAX_FAILURES else ())
        self.batch = min(2 * self.batch, MAX_BATCH)

    def ignores(self, novelties: Set[Novelty]) -> bool:
        """Whether a page with these novelties is let through for now."""
        return bool(self.resting) and (self._failures >= MAX_FAILURES or novelties <= self._tried)
