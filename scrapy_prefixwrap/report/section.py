"""What the report says of one wrapper. Pages are seen one by one, and few are kept."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from scrapy_prefixwrap.bind.placing import ALL_FIELDS
from scrapy_prefixwrap.bind.wanted import values_at
from scrapy_prefixwrap.errors import PageError
from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.report.coverage import Coverage
from scrapy_prefixwrap.report.misfits import MisfitGroup, Misfits, Reason, Reasons
from scrapy_prefixwrap.store import Version
from scrapy_prefixwrap.wrapper import Match, Wrapper

USUAL_SAMPLES = 12
"""Pages that are kept as they come. They are stepped through, and picks are learned from them."""
MAX_SAMPLES = 24
"""Up to this many, a further page is kept if it is the first with a field, or has a rare fault."""
RARE_FAULT = 6
"""Pages with one fault that are kept."""
MAX_SHARE_OF_GAPS = 0.25
"""A field that is null on more of the pages is optional."""
UNREAD_BY_CRAWL = "these fields, but no values in the table"


class ShownPage(NamedTuple):
    key: str
    """What the file of edits calls the page."""
    match: Match
    item: dict[str, Any]


@dataclass
class Section:
    wrapper: Wrapper
    label: str
    """The text of its tab."""
    version: int | None = None
    """The wrapper's number in a store."""
    history: Sequence[Version] = ()
    per_record: bool = True
    """Whether the table opens with a row for each record of a listing."""
    fitting: int = 0
    coverage: Coverage = field(default_factory=Coverage)
    misfits: Misfits = field(default_factory=Misfits)
    samples: list[ShownPage] = field(default_factory=list)

    @cached_property
    def _reasons(self) -> Reasons:
        return Reasons(self.wrapper)

    def see(self, page: Page, key: str, error: str | None = None) -> None:
        """Count a page, and perhaps keep it. *error* is why a crawl did not read it."""
        name = page.url or page.name or key
        try:
            match = self.wrapper.match(page)
        except PageError as too_large:
            self.misfits.add(name, Reason(f"a problem: {too_large}"))
            return
        if error and match.fits:
            self.misfits.add(name, Reason(UNREAD_BY_CRAWL, detail=f"The crawl said: {error}"), page)
            return
        groups = [self.misfits.add(name, r, page, match.fits) for r in self._reasons.of_page(match)]
        if not match.fits:
            return
        self.fitting += 1
        # Furniture is read too, so that it can be ticked. It has no say in whether a page fits.
        whole = self.wrapper.match(page, ALL_FIELDS)
        match = whole if whole.fits else match
        item = self.wrapper.fill(match)
        known = len(+self.coverage.filled)
        self.coverage.add(item)
        is_novel = len(+self.coverage.filled) > known or any(
            each.count <= RARE_FAULT and (self.wrapper.taught or not self._is_optional(each))
            for each in groups
        )
        if len(self.samples) < (MAX_SAMPLES if is_novel else USUAL_SAMPLES):
            self.samples.append(ShownPage(key, match, item))

    def miss(self, name: str, error: str) -> None:
        """Count a page that was not read, and that cannot be shown."""
        self.misfits.add(name, self._reasons.of_error(error))

    @property
    def faults(self) -> list[MisfitGroup]:
        """The reasons to show. An optional field is among them only if the user chose it."""
        groups = sorted(self.misfits.groups, key=self._is_optional)
        return [each for each in groups if self.wrapper.taught or not self._is_optional(each)]

    def _is_optional(self, group: MisfitGroup) -> bool:
        return group.reason.is_gap and group.count > MAX_SHARE_OF_GAPS * self.fitting

    def fullest_first(self) -> list[ShownPage]:
        def filled(sample: ShownPage) -> int:
            names = self.wrapper.field_names
            return sum(sample.item[name] not in (None, []) for name in names)

        return sorted(self.samples, key=filled, reverse=True)

    def values(self, name: str) -> list[Any]:
        return [value for sample in self.samples for value in values_at(sample.item, name)]
