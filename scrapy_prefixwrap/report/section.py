"""What the report says of one wrapper. Pages are seen one by one, and few are kept."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from scrapy_prefixwrap.bind.wanted import values_at
from scrapy_prefixwrap.errors import PageError
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.report.coverage import Coverage
from scrapy_prefixwrap.report.misfits import Misfits
from scrapy_prefixwrap.store import Version
from scrapy_prefixwrap.wrapper import Match, Style, Wrapper

USUAL_SAMPLES = 12
"""Pages that are kept as they come. They are stepped through, and picks are learned from them."""
MAX_SAMPLES = 20
"""Up to this many, a further page is kept if it is the first with a field, or with a fault."""

_EVERYTHING = Style(furniture=True)


class ShownPage(NamedTuple):
    key: str
    """What the file of edits calls the page."""
    match: Match
    item: dict[str, Any]


@dataclass
class Section:
    wrapper: Wrapper
    history: Sequence[Version] = ()
    version: int | None = None
    """The wrapper's number in its *history*."""
    pinned: bool = False
    pages: int = 0
    fitting: int = 0
    partial: int = 0
    coverage: Coverage = field(default_factory=Coverage)
    samples: list[ShownPage] = field(default_factory=list)

    @cached_property
    def misfits(self) -> Misfits:
        return Misfits(self.wrapper)

    def see(self, page: Page, key: str) -> None:
        name = page.url or page.name or key
        try:
            match = self.wrapper.match(page)
        except PageError as error:
            self.miss(name, error)
            return
        self.pages += 1
        reasons = len(self.misfits.groups)
        warnings = self.wrapper.read(match).warnings if match.fits else []
        differs = self.misfits.add_page(name, match, warnings)
        if not match.fits:
            return
        self.fitting += 1
        self.partial += differs
        # Furniture is read too, so that it can be ticked. It has no say in whether a page fits.
        whole = self.wrapper.match(page, _EVERYTHING)
        match = whole if whole.fits else match
        item = self.wrapper.fill(match)
        known = len(+self.coverage.filled)
        self.coverage.add(item)
        is_novel = len(+self.coverage.filled) > known or len(self.misfits.groups) > reasons
        if len(self.samples) < (MAX_SAMPLES if is_novel else USUAL_SAMPLES):
            self.samples.append(ShownPage(key, match, item))

    def miss(self, name: str, error: PageError) -> None:
        """Count a page that cannot be read at all."""
        self.pages += 1
        self.misfits.add_error(name, str(error))

    def fullest_first(self) -> list[ShownPage]:
        def filled(sample: ShownPage) -> int:
            names = self.wrapper.field_names
            return sum(sample.item[name] not in (None, []) for name in names)

        return sorted(self.samples, key=filled, reverse=True)

    def values(self, name: str) -> list[Any]:
        return [value for sample in self.samples for value in values_at(sample.item, name)]
