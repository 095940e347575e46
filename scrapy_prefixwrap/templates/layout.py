"""One way in which a template's pages are built: a wrapper, and what is known of its pages."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass, field

from scrapy_prefixwrap.errors import WrapperError
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.templates.shape import Shape, sign
from scrapy_prefixwrap.templates.urls import pattern_of
from scrapy_prefixwrap.templates.watch import Drift, History, Watch, history_of
from scrapy_prefixwrap.wrapper import Wrapper

FIRST_BATCH = 8
"""Pages that fit in part before a wrapper is first widened. Each later time takes twice as many."""
MAX_BATCH = 256
"""Where the doubling stops. Learning then costs little beside reading that many pages."""
FIRST_REST = 50
"""Pages let through after a vain attempt to improve a wrapper. It doubles with each in a row."""


@dataclass(frozen=True)
class Profile:
    """What a wrapper's sample looked like. It is stored with the wrapper."""

    shape: Shape
    patterns: tuple[str, ...]
    history: History

    @classmethod
    def of(cls, wrapper: Wrapper, pages: Sequence[Page]) -> Profile:
        items = (item for item in map(wrapper.extract, pages) if "_error" not in item)
        patterns = tuple(sorted({pattern_of(page.url) for page in pages}))
        return cls(Shape.of(map(sign, pages)), patterns, history_of(items))

    def dumps(self) -> str:
        return json.dumps({**vars(self), "shape": self.shape.to_data()})

    @classmethod
    def loads(cls, text: str) -> Profile:
        try:
            data = json.loads(text)
            return cls(Shape.from_data(data["shape"]), tuple(data["patterns"]), data["history"])
        except (ValueError, LookupError, TypeError) as error:
            raise WrapperError(f"a damaged profile: {error!r}") from None


@dataclass(eq=False)
class Layout:
    """A stored version of a template, in use in this crawl."""

    template: str
    number: int
    wrapper: Wrapper = field(repr=False)
    profile: Profile = field(repr=False)
    pinned: bool = False
    alarms: list[Drift] = field(default_factory=list)
    """Changes that are certain and not dealt with yet. Meanwhile all its pages are held."""
    last_page: int = 0
    """Where in this crawl its latest page came."""
    batch: int = FIRST_BATCH
    resting: int = 0
    _vain_attempts: int = 0

    def __post_init__(self) -> None:
        self.watch = Watch(self.profile.history)

    def follow(self, earlier: Layout) -> None:
        """Go on from the layout that this one was widened from."""
        self.last_page = earlier.last_page
        self.batch = min(2 * earlier.batch, MAX_BATCH)

    def back_off(self) -> None:
        """Let pages through for a while, since learning from them brought nothing."""
        self.resting = FIRST_REST * 2**self._vain_attempts
        self._vain_attempts += 1
        self.batch = min(2 * self.batch, MAX_BATCH)
        self.accept_alarms()

    def accept_alarms(self) -> None:
        self.watch.accept(self.alarms)
        self.alarms = []
