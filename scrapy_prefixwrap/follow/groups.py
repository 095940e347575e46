"""The links that wait, their groups, and what each group has been worth so far."""

from __future__ import annotations

import re
from collections import Counter, deque
from dataclasses import dataclass, field

from scrapy_prefixwrap.follow.links import Link, LinkOutcome
from scrapy_prefixwrap.follow.memory import Shared

RECENT = 6
"""Requests that a group is scored by. A pager that paid at first runs dry later."""
PATIENCE = 8
"""Misses in a row after which a group is passed over. Each entity that it gave adds one.
The same holds for a query parameter, over all links that set it. Sort orders and filters have more
combinations than can be tried, so a link that sets only such parameters gets no try of its own."""
MAX_FILTER_TEXTS = 3
"""A link with more texts in its card is a teaser. A filter has its own, its value and a count."""
MAX_LISTING = 0.8
"""The worth of the best listing. The entities that are known already come first."""
DOWNLOAD_FORMAT = re.compile(r"\.(?!php|[sx]?html?|aspx?|jsp|cgi|cfm|pl|do)[a-z]+|\?.*=[a-z]+")
"""A suffix or a parameter that may choose the format of a download."""


@dataclass(eq=False, slots=True)
class WaitingLink(Link):
    """A link, with the groups that it waits in and what its request has brought."""

    depth: int = 0
    groups: list[LinkGroup] = field(default_factory=list)
    parameters: tuple[LinkGroup, ...] = ()
    """For its suffix and each query parameter that it sets, the results of all such links."""
    outcome: LinkOutcome | None = None
    relisted: tuple[int, int] = 0, 0
    """A checksum of the known entities that its page lists, and how many its pager has listed."""
    is_asked: bool = False
    gain: float = 0
    """The worth of its own page."""
    led_to: float = 0
    """The worth of the pages that were first found on its page."""

    @property
    def tallies(self) -> set[LinkGroup]:
        """The groups and parameters that its result counts for."""
        return {*self.groups, *self.parameters}

    @property
    def is_hopeless(self) -> bool:
        """Whether other links have shown that it is a download, or only sorts or filters."""
        if self.previous or any(each.is_forced or each.has_entities for each in self.groups):
            return False
        formats = (
            each.outcomes for each in self.parameters if DOWNLOAD_FORMAT.fullmatch(each.name)
        )
        if any(each[LinkOutcome.FILE] == each.total() > 1 for each in formats):
            return True
        has_teaser = any(len(card.texts) > MAX_FILTER_TEXTS for card in self.cards.values())
        query = [each for each in self.parameters if each.name.startswith("?")]
        return bool(query) and not has_teaser and all(each.is_passed_over for each in query)

    @property
    def is_done(self) -> bool:
        return self.is_asked or self.is_hopeless

    @property
    def leads_to_entity(self) -> bool:
        if self.outcome:
            return self.outcome is LinkOutcome.ENTITY
        return any(group.has_entities for group in self.groups)

    @property
    def worth(self) -> float:
        return max(self.gain, MAX_LISTING * self.led_to / (self.led_to + 1))


@dataclass(eq=False)
class LinkGroup(Shared):
    """Links that have the same place in a template and the same URL pattern."""

    name: str
    prior: float
    """What its links are expected to be worth before any is tried."""
    is_forced: bool = False
    depth: int = 0
    """The clicks from a start page to the page that its first link was on."""
    waiting: deque[str] = field(default_factory=deque)
    recent: deque[str] = field(default_factory=lambda: deque(maxlen=RECENT))
    outcomes: Counter[LinkOutcome] = field(default_factory=Counter)
    tries: int = 0
    paid: float = 0
    worth: float = 0
    misses: float = 0
    """Since it last gave an entity. A page of minor worth takes back that share of them."""
    score: float = 0

    @property
    def has_entities(self) -> bool:
        return self.outcomes[LinkOutcome.ENTITY] > 0

    @property
    def is_passed_over(self) -> bool:
        return not self.is_forced and self.misses >= PATIENCE + self.paid
