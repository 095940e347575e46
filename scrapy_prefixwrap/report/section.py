"""What the report says of one wrapper. Pages are seen one by one, and few are kept."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from scrapy_prefixwrap.errors import PageError
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.report.coverage import Coverage
from scrapy_prefixwrap.report.preview import Preview, preview
from scrapy_prefixwrap.report.spots import spots
from scrapy_prefixwrap.report.tally import MAX_LISTED
from scrapy_prefixwrap.report.text import reasons
from scrapy_prefixwrap.schema.model import entries_in
from scrapy_prefixwrap.store import Version
from scrapy_prefixwrap.wrapper import Match, Style, Wrapper

_EVERYTHING = Style(furniture=True)


class Difference(NamedTuple):
    """A page that does not fit, or fits only in part."""

    page: str
    fit: float
    fits: bool
    lines: list[str]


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
    items: list[tuple[str, dict[str, Any]]] = field(default_factory=list)
    differences: list[Difference] = field(default_factory=list)
    _best: tuple[tuple[int, float], str, Match] | None = None

    def see(self, page: Page) -> None:
        name = page.url or page.name or ""
        self.pages += 1
        try:
            match = self.wrapper.match(page)
        except PageError as error:
            self._differs(Difference(name, 0, False, [str(error)]))
            return
        if lines := reasons(match, self.wrapper.fill(match)):
            self._differs(Difference(name, match.fit, match.fits, lines))
        if not match.fits:
            return
        self.fitting += 1
        self.partial += bool(lines)
        # Furniture is read too, so that it can be ticked. It has no say in whether a page fits.
        whole = self.wrapper.match(page, _EVERYTHING)
        match = whole if whole.fits else match
        item = self.wrapper.fill(match)
        self.coverage.add(item)
        if len(self.items) < MAX_LISTED:
            self.items.append((name, item))
        merit = sum(item[each] not in (None, []) for each in self.wrapper.field_names), match.fit
        if self._best is None or merit > self._best[0]:
            self._best = merit, name, match

    def _differs(self, difference: Difference) -> None:
        self.differences.append(difference)
        self.differences.sort(key=lambda each: each.fit)
        del self.differences[MAX_LISTED:]

    @property
    def numbers(self) -> dict[str, int]:
        """A number for each dotted name. Names come from pages, so they stay out of code."""
        return {name: k for k, (name, _) in enumerate(entries_in(self.wrapper.fields))}

    def sample(self) -> tuple[str, Preview] | None:
        """The page that has the most fields, with its name."""
        if self._best is None:
            return None
        _, name, match = self._best
        return name, preview(*spots(self.wrapper, match), self.numbers)
