"""Decide for each page whether it is read now or waits."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import Any

from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.templates.layout import Layout
from scrapy_prefixwrap.templates.router import Route, Router
from scrapy_prefixwrap.templates.waiting import Group, Policy, Room, Ticket
from scrapy_prefixwrap.templates.watch import ALARM, Drift
from scrapy_prefixwrap.wrapper import Style

MAX_ROUNDS = 3
"""Times that a page waits: for a wrapper, for its widening, for its refresh."""


@dataclass(frozen=True)
class Verdict:
    """A page's values, or nulls and an ``_error``, and the layout that gave them."""

    values: dict[str, Any]
    layout: Layout | None = None

    @classmethod
    def unread(cls, url: str | None, template: str | None, reason: str) -> Verdict:
        return cls({"url": url, "_template": template, "_error": reason})


class Desk:
    def __init__(
        self, policy: Policy, style: Style, on_drift: Callable[[Layout, list[Drift]], None]
    ) -> None:
        self._policy = policy
        self._on_drift = on_drift
        self.router = Router(style)
        self.room = Room(policy)
        self.called: deque[Ticket] = deque()
        """Pages that have waited, and are to be offered again."""

    @property
    def is_full(self) -> bool:
        return self.room.is_full or self.room.held + len(self.called) > self._policy.max_held

    def offer(self, page: Page, ticket: Ticket) -> Verdict | Group:
        """The verdict on a page, or the group in which it now waits."""
        route = self.router.route(page, ticket.template, ticket.expected)
        layout, match = route.layout, route.match
        may_wait = not (ticket.last or self._policy.freeze or (layout and layout.pinned))
        if layout is None or match is None:
            if may_wait:
                return self.room.add(ticket, route.signature)
            reason = ticket.reason or "no wrapper is like this page"
            return Verdict.unread(page.url, None, reason)
        if may_wait and not match.fits:
            ticket.near = layout
            return self.room.add(ticket, route.signature)
        values = layout.wrapper.fill(match)
        if match.fits:
            layout.last_page = max(layout.last_page, ticket.number)
            suspect = self._watch(layout, values, ticket)
            if may_wait and (suspect or layout.alarms or self._has_news(layout, route)):
                return self.room.add(ticket, route.signature, layout)
            if layout.alarms and (self._policy.freeze or layout.pinned):
                layout.accept_alarms()
        return Verdict(values, layout)

    def _watch(self, layout: Layout, values: dict[str, Any], ticket: Ticket) -> bool:
        # Pages that have waited are the odd ones. Seen again in a row, they would look like drift.
        if ticket.watched:
            return False
        ticket.watched = True
        suspect = layout.watch.see(values)
        if layout.watch.odds >= ALARM:
            known = {(drift.field, drift.trait) for drift in layout.alarms}
            if new := [d for d in layout.watch.drifts(ALARM) if (d.field, d.trait) not in known]:
                layout.alarms += new
                self._on_drift(layout, new)
        return suspect

    def _has_news(self, layout: Layout, route: Route) -> bool:
        """Whether the page shows something that the wrapper's sample did not."""
        if layout.resting:
            layout.resting -= 1
            return False
        if route.trusted:
            return False
        if route.match and route.match.fit < 1:
            return True
        if surprised := layout.profile.shape.is_surprised_by(route.signature):
            self.router.distrust(route.page)
        return surprised

    def use(self, layouts: Collection[Layout]) -> None:
        """Read with *layouts* from now on, and call the pages that this may concern."""
        added = self.router.use(layouts)
        stale = [group for group in self.room if group.layout and group.layout not in layouts]
        for group in stale + [group for layout in added for group in self.room.like(layout)]:
            self.called += self.room.empty(group)

    def call(self, group: Group, sample: Iterable[Ticket], layout: Layout) -> None:
        """Call a group's pages after *layout* was learned from a *sample* of them."""
        for ticket in sample:
            ticket.expected, ticket.last, ticket.watched = layout, True, True
        group.failures = 0
        for ticket in self.room.empty(group):
            ticket.rounds += 1
            ticket.last |= ticket.rounds >= MAX_ROUNDS
            self.called.append(ticket)

    def give_up(self, group: Group, reason: str) -> None:
        """Call a group's pages, to be read as well as they can be."""
        for ticket in self.room.empty(group):
            ticket.last, ticket.reason = True, reason
            self.called.append(ticket)
