"""Decide for each page whether it is read now or waits."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from typing import Any

from scrapy_prefixwrap.page import Page
from scrapy_prefixwrap.templates.documents import has_teasers, is_written
from scrapy_prefixwrap.templates.drift import Drift, Observation
from scrapy_prefixwrap.templates.layout import Layout, Novelty
from scrapy_prefixwrap.templates.predecessors import MAX_OVERLAP
from scrapy_prefixwrap.templates.router import Route, Router
from scrapy_prefixwrap.templates.shape import unpack
from scrapy_prefixwrap.templates.waiting import Group, PendingPage, Policy, WaitingGroups
from scrapy_prefixwrap.wrapper import MIN_FIT, Match, Style

MAX_ROUNDS = 8
"""Times that a page waits. Each time, a wrapper is learned from other pages of its group."""
MIN_LIKENESS_TO_WIDEN = 0.4
"""The likeness at which a few unread pages are worth an attempt to widen a layout for them."""
MAX_REFUSALS = 3
"""Failed attempts of that kind for one layout. A site may have any number of odd pages."""
MIN_FIT_OF_FRAME = 0.8
"""A document that fits a wrapper this well has its frame, less a link to the next page or so."""
PAGES_ON_ALERT = 100
"""After a page that fits but has new content, so many pages in a row are checked for it. Content
that one page in 20 has is then hardly ever missed, and rarer content does not slow every page."""
PARTIAL_FIT = ""
"""The novelty of a page that fits only in part, or has content that the wrapper cannot place."""


@dataclass(frozen=True)
class Outcome:
    """A page's values, or nulls and an ``_error``, and the layout that gave them."""

    values: dict[str, Any]
    layout: Layout | None = None
    has_unread_content: bool = field(default=False, kw_only=True)
    """Whether the page shows something that no field reads."""

    @classmethod
    def unread(cls, url: str | None, template: str | None, reason: str) -> Outcome:
        return cls({"url": url, "_template": template, "_error": reason})


class Dispatcher:
    """Routes each page to a layout, monitors its values, and groups the pages that must wait."""

    def __init__(
        self, policy: Policy, style: Style, on_drift: Callable[[Layout, list[Drift], bool], None]
    ) -> None:
        self._policy = policy
        self._style = style
        self._on_drift = on_drift
        self.router = Router(style)
        self.groups = WaitingGroups(policy)
        self.ready: deque[PendingPage] = deque()
        """Pages that have waited, and are to be offered again."""
        self.undecided: list[PendingPage] = []
        """Pages that can be read, and wait to see whether another template has more fields."""
        self.loading = 0
        """Ready pages that are being read from the store."""
        self.arrived = 0
        """Pages that have been offered, each counted once."""

    @property
    def waiting(self) -> int:
        return self.groups.held + len(self.ready) + len(self.undecided)

    @property
    def is_full(self) -> bool:
        return self.groups.is_full or self.waiting > self._policy.max_held

    def offer(self, page: Page, pending: PendingPage) -> Outcome | Group | None:
        """Return the page's outcome, the group that it waits in, or None if it must queue."""
        self.arrived += not pending.key
        route = self.router.route(page, pending.template, pending.expected, pending.signature)
        is_last = pending.last or self._policy.freeze
        if not (route.match and route.match.fit == 1):
            self._try_documents(route, pending.template, is_last)
        layout, match = route.layout, route.match
        may_wait = not (is_last or (layout and layout.pinned))
        if layout is None or match is None:
            if may_wait:
                return self.groups.add(pending, route.signature)
            frozen = " (PREFIXWRAP_FREEZE)" if self._policy.freeze else ""
            reason = pending.reason or f"no wrapper is like this page{frozen}"
            return Outcome.unread(page.url, None, reason)
        if may_wait and (not match.fits or (not layout.wrapper.taught and match.drops_the_text)):
            pending.near = layout
            return self.groups.add(pending, route.signature)
        if not match.fits:
            return Outcome(self._padded(layout.wrapper.fill(match), layout), layout)
        return self._read(route, layout, match, pending, may_wait)

    def _read(
        self, route: Route, layout: Layout, match: Match, pending: PendingPage, may_wait: bool
    ) -> Outcome | Group | None:
        """Read a page that fits *layout*, unless it should wait for a better version of it."""
        values = texts = layout.wrapper.fill(match)
        if self._style.typed:  # A field's history is that of its texts.
            texts = layout.wrapper.fill(replace(match, style=self._style._replace(typed=False)))
        novelties = self._novelties(route, layout, match)
        has_news = bool(novelties) and not layout.ignores(novelties)
        layout.saw(pending.number)
        if may_wait and not pending.key and (self.ready or self.loading):
            # A change is a run of odd pages, so those must be monitored in the order they came.
            if has_news or layout.monitor.finds_odd(texts):
                pending.preceded_by = list(layout.unmonitored)
                layout.unmonitored.clear()
                return None
            layout.unmonitored.append(texts)
        else:
            self._monitor(layout, texts, pending, not match.unread)
            if may_wait and (has_news or (pending.suspect and layout.monitor.suspects_change)):
                pending.has_news, pending.novelties = has_news, novelties
                pending.is_incomplete = match.fit < 1 and layout.monitor.finds_odd(texts)
                return self.groups.add(pending, route.signature, layout)
        if may_wait and layout.resting:
            layout.resting -= 1
        for name in pending.deformed:
            values.setdefault("_warnings", []).append(f"{name} is unlike its earlier values")
        has_new_spots = any(isinstance(each, int) for each in novelties)
        unread = not layout.wrapper.taught and (has_new_spots or bool(match.unread))
        return Outcome(self._padded(values, layout), layout, has_unread_content=unread)

    def _novelties(self, route: Route, layout: Layout, match: Match) -> Set[Novelty]:
        """Return what the page shows that the wrapper's sample did not."""
        found: set[Novelty] = {PARTIAL_FIT} if match.fit < 1 else set()
        if layout.wrapper.taught and not layout.wrapper.asked:  # It takes no new fields.
            return found
        found |= {PARTIAL_FIT} if match.unread else set()
        is_alert = layout.alert > 0 and bool(self.groups.members_of(layout))
        is_audited = bool(found) or is_alert or not route.trusted
        # An unaided wrapper has the constants in its grammar, unless that came from format 1.
        if is_audited or layout.wrapper.taught or layout.wrapper.grammar.unrepaired:
            found |= layout.profile.missing_constants(route.page)
        if is_audited or found:
            found |= layout.profile.shape.new_spots(route.signature)
        layout.alert = PAGES_ON_ALERT if found and PARTIAL_FIT not in found else layout.alert - 1
        return found

    def _try_documents(self, route: Route, template: str | None, is_last: bool) -> None:
        """Give a page to a wrapper for documents if it has that frame, whatever it is like.

        That would read any page of the site, so one that is no document must first have waited
        for a template of its own.
        """
        layouts = [each for each in self.router.like(route.signature, template, 0) if each.body]
        is_read = route.match and route.match.fits and not route.match.drops_the_text
        if not layouts or not ((is_last and not is_read) or is_written(route.page.root)):
            return
        for layout in layouts:
            match = layout.wrapper.match(route.page, self._style)
            least = 1 if is_read else MIN_FIT if is_last else MIN_FIT_OF_FRAME
            if match.fit >= least and not match.drops_the_text:
                route.layout, route.match, is_read = layout, match, True
            if match.fit == 1:
                return

    def _monitor(
        self, layout: Layout, values: dict[str, Any], pending: PendingPage, is_whole: bool
    ) -> None:
        # Pages that have waited are the odd ones. Seen again in a row, they would look like drift.
        if pending.monitored_by is layout.monitor or pending.expected or pending.is_reread:
            return
        if pending.number < layout.sampled_until:
            # It came among the sample's pages, so it shows how the site was and not a change.
            layout.monitor.remember(values)
            pending.monitored_by = layout.monitor
            return
        for earlier in pending.preceded_by:
            self._see(layout, earlier, True)
        observation = self._see(layout, values, is_whole)
        pending.monitored_by, pending.preceded_by = layout.monitor, ()
        pending.suspect, pending.deformed = observation.suspect, observation.deformed

    def _see(self, layout: Layout, values: Mapping[str, Any], is_whole: bool) -> Observation:
        suspected_change, was_alarmed = layout.monitor.suspects_change, bool(layout.monitor.alarms)
        observation = layout.monitor.see(values, is_whole)
        if observation.alarms:
            self._on_drift(layout, observation.alarms, not was_alarmed)
        if observation.alarms and not was_alarmed:
            # What was held before the change is for this wrapper to read, not the next.
            pages = max(each.pages for each in observation.alarms) - 1
            since = set(self.groups.members_of(layout)[-pages:])
            earlier = self.groups.remove_unless(layout, lambda x: x in since or x.is_incomplete)
            self._stop_waiting(earlier)
        elif suspected_change and not layout.monitor.suspects_change:
            self._stop_waiting(self.groups.remove_unless(layout, lambda each: each.has_news))
        return observation

    def _padded(self, values: dict[str, Any], layout: Layout) -> dict[str, Any]:
        """Return *values* with a key for every field that another layout of the template has."""
        for other in self.router.templates.get(layout.template, ()):
            if other is not layout:
                for entry in other.wrapper.shown(self._style.furniture):
                    values.setdefault(entry.name)
        return values

    def values_of(self, page: Page, template: str) -> Mapping[str, Any]:
        """Return what the template's best layout reads from a page, which does not wait."""
        route = self.router.route(page, template)
        return route.layout.wrapper.fill(route.match) if route.layout and route.match else {}

    def has_document_for(self, pages: Iterable[Page], template: str | None) -> bool:
        """Whether a wrapper for documents reads *pages* nearly whole, and none is a listing."""
        if not any(each.body for layouts in self.router.templates.values() for each in layouts):
            return False
        # Copies, since a page that has been parsed cannot be sent to the subprocess.
        routes = [Route(Page(page.text, page.url)) for page in pages]
        for route in routes:
            self._try_documents(route, template, is_last=True)
        is_read = all(route.match and route.match.fit >= MIN_FIT_OF_FRAME for route in routes)
        return is_read and not any(has_teasers(route.page.root) for route in routes)

    def nearest(self, group: Group) -> Layout | None:
        """Return the known layout that these unread pages most resemble, or None."""
        pending = group.members[0]
        for layout in self.router.like(
            unpack(pending.signature), group.template, MIN_LIKENESS_TO_WIDEN
        ):
            if not layout.pinned and layout.refusals < MAX_REFUSALS:
                return layout
        return None

    def use(self, layouts: Collection[Layout]) -> None:
        """Read with *layouts* from now on, and release the pages that this may concern."""
        added = self.router.use(layouts)
        stale = [group for group in self.groups if group.layout and group.layout not in layouts]
        for group in stale + [group for layout in added for group in self.groups.like(layout)]:
            self.ready += self.groups.empty(group)

    def release(self, group: Group, sample: Sequence[PendingPage], layout: Layout) -> None:
        """Offer a group's pages again, after *layout* was learned from a *sample* of them."""
        if numbers := sorted(each.number for each in sample if not group.layout):
            layout.sampled_until = numbers[-1 - int(MAX_OVERLAP * len(numbers))]
        for pending in sample:
            pending.expected, pending.last = layout, True
            if pending.monitored_by is not layout.monitor:
                pending.deformed = ()
        group.failures = 0
        for pending in self.groups.empty(group):
            pending.rounds += 1
            pending.last |= pending.rounds >= MAX_ROUNDS
            self.ready.append(pending)

    def give_up(self, group: Group, reason: str) -> None:
        """Stop a group's pages from waiting. They are read as well as they can be."""
        self._stop_waiting(self.groups.empty(group), reason)

    def _stop_waiting(self, members: Iterable[PendingPage], reason: str = "") -> None:
        for pending in members:
            pending.last, pending.reason = True, reason
            self.ready.append(pending)
