"""One way in which a template's pages are built: a wrapper, and what is known of its pages."""

from __future__ import annotations

import json
import re
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from statistics import median
from typing import Any

from lxml.etree import _Element, iterwalk

from scrapy_prefixwrap.errors import WrapperError
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.templates.documents import body_of
from scrapy_prefixwrap.templates.drift import DriftMonitor, History
from scrapy_prefixwrap.templates.shape import Shape, Signature, sign
from scrapy_prefixwrap.templates.urls import pattern_of
from scrapy_prefixwrap.wrapper import Wrapper

FIRST_BATCH = 8
"""Pages that fit in part before a wrapper is first widened. Each later time takes twice as many."""
MAX_BATCH = 256
"""Where the doubling stops. Learning then costs little beside reading that many pages."""
FIRST_REST = 50
"""Pages let through after a vain attempt to improve a wrapper. It doubles with each in a row."""
PARTING = 3
"""Ordinary pages between two odd ones that are enough to show that those are no run."""
FIXED = 0.8
"""A word on this share of the pages is the template's."""
MAX_WORDS = 1000
"""Real templates have a few hundred at most."""
MAX_CONSTANT = 80
"""Characters. A longer text that never varies is a notice or a script, and no field to come."""

_WORD = re.compile(r"[^\W\d_]{2,40}")
_FRAME = frozenset({"a", "nav", "footer", "select", "script", "noscript", "style", "svg"})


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

    @classmethod
    def of(cls, pages: Sequence[Page], history: History, lessons: Sequence[str] = ()) -> Profile:
        texts = [" ".join(_own_text(page.root)).lower() for page in pages]
        counts = Counter(word for text in texts for word in set(_WORD.findall(text)))
        words = sorted(word for word, count in counts.items() if count >= FIXED * len(pages))
        length = median(sum(map(len, text.split())) for text in texts)
        patterns = [p for p, _ in Counter(pattern_of(page.url) for page in pages).most_common()]
        everywhere = set.intersection(*map(_texts, pages))
        constants = sorted(text for text in everywhere if 0 < len(text) <= MAX_CONSTANT)
        shape = Shape.of(map(sign, pages))
        return cls(
            shape, patterns, history, words[:MAX_WORDS], length, lessons, constants[:MAX_WORDS]
        )

    def is_surprised_by(self, page: Page, signature: Signature) -> bool:
        """Whether a page varies where the sample did not.

        The shape alone misses it where that spot also has texts that vary, as in labelled rows.
        """
        if self.shape.is_surprised_by(signature):
            return True
        return bool(self.constants) and not _texts(page).issuperset(self.constants)

    def dumps(self) -> str:
        return json.dumps({**vars(self), "shape": self.shape.to_data()})

    @classmethod
    def loads(cls, text: str) -> Profile:
        try:
            data = json.loads(text)
            return cls(**{**data, "shape": Shape.from_data(data["shape"])})
        except (ValueError, LookupError, TypeError) as error:
            raise WrapperError(f"a damaged profile: {error!r}") from None


def _texts(page: Page) -> set[str]:
    return {str(text.strip()) for text in page.root.itertext()}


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
    last_page: int = 0
    """Where in this crawl its pages came. Zero before the first."""
    batch: int = FIRST_BATCH
    resting: int = 0
    refusals: int = 0
    """Strays that it could not be widened to read."""
    unwatched_items: deque[dict[str, Any]] = field(default_factory=lambda: deque(maxlen=PARTING))
    """From the latest ordinary pages that left while odd ones had to queue."""
    _vain_attempts: int = 0

    def __post_init__(self) -> None:
        self.body = body_of(self.wrapper)
        # Whether a document has sections, or a text before them, is up to its writer.
        self.monitor = DriftMonitor(self.profile.history, unwatched=self.body)

    def saw(self, number: int) -> None:
        self.first_page = min(self.first_page or number, number)
        self.last_page = max(self.last_page, number)

    def follow(self, earlier: Layout) -> None:
        """Go on from the layout that this one was widened from."""
        self.first_page, self.last_page = earlier.first_page, earlier.last_page
        self.batch = min(2 * earlier.batch, MAX_BATCH)
        self.monitor = earlier.monitor
        self.monitor.extend(self.profile.history)

    def back_off(self) -> None:
        """Let pages through for a while, since learning from them brought nothing."""
        self.resting = FIRST_REST * 2**self._vain_attempts
        self._vain_attempts += 1
        self.batch = min(2 * self.batch, MAX_BATCH)
