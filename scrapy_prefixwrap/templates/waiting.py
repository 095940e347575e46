"""The pages that wait for a wrapper, in groups, and when a group is worth learning from."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from enum import IntEnum
from math import inf
from typing import Any

from scrapy_prefixwrap.templates.drift import DriftMonitor
from scrapy_prefixwrap.templates.layout import MAX_BATCH, Layout, Novelty
from scrapy_prefixwrap.templates.shape import ALIKE, Shape, ShapeIndex, Signature, pack, unpack

MAX_GROUPS = 500
"""Kinds of page that wait at once. Beyond it, the kind with the fewest pages is dealt with."""
MIN_GROUP = 5
"""Fewer pages than this are more likely odd ones of some layout than a layout of their own."""
GATHERING = 30
"""Seconds that pages gather for a further widening. A fast crawl would otherwise spend more on
learning each rare part apart than on reading its pages."""


@dataclass(frozen=True)
class Policy:
    """When to learn. The settings of the same names say what each is."""

    sample_min: int = 20
    sample_max: int = 40
    max_held: int = 2000
    max_wait: float = 300
    freeze: bool = False


class Urgency(IntEnum):
    """How soon waiting pages must be dealt with."""

    NONE = 0
    IDLE = 1
    """No page is on its way, but more may be asked for: learn from any two."""
    CLOSING = 2


@dataclass(eq=False, slots=True)
class PendingPage:
    """All that memory keeps of a page while it waits."""

    number: int
    """The page's arrival number, which rises with the time."""
    since: float
    """When it began to wait."""
    template: str | None = None
    """The template that the user named for it."""
    key: str = ""
    """The page's key in the store, once the page is held."""
    signature: bytes = b""
    near: Layout | None = None
    """A layout that it is like, but does not fit."""
    monitored_by: DriftMonitor | None = None
    """The monitor that has seen its values, which must not see them twice."""
    suspect: bool = False
    """Whether the page may have a wrong or a missing value."""
    has_news: bool = False
    """Whether the page shows something that its wrapper's sample did not."""
    novelties: Set[Novelty] = frozenset()
    """The things that are new on the page, as far as they are known."""
    is_incomplete: bool = False
    """Whether the page fits only in part, and lacks a value that nearly all pages have."""
    deformed: Sequence[str] = ()
    """The fields whose values look wrong."""
    preceded_by: Sequence[Mapping[str, Any]] = ()
    """The items of ordinary pages that came just before it, and did not wait to be monitored."""
    rounds: int = 0
    """How often its group has been learned from."""
    expected: Layout | None = None
    """The layout that was learned from it."""
    last: bool = False
    """Whether the page must come out now, read or not."""
    is_reread: bool = False
    """Whether the page was read before, so that its values are no news to any monitor."""
    reason: str = ""
    """Why the page stopped waiting, for its ``_error``."""


@dataclass(eq=False)
class Group:
    """Pages that fit *layout* in part or, without one, similar pages that no wrapper reads."""

    wanted: int
    """How many pages it waits for."""
    layout: Layout | None = None
    template: str | None = None
    shape: Shape = field(default_factory=Shape)
    members: list[PendingPage] = field(default_factory=list)
    failures: int = 0


class WaitingGroups:
    """Sorts waiting pages into groups, and says which group is due."""

    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self._partial: dict[Layout, Group] = {}
        self._unread: dict[Group, None] = {}
        self._indexes: dict[str | None, ShapeIndex[Group]] = {}
        self.held = 0

    def __iter__(self) -> Iterator[Group]:
        return iter([*self._partial.values(), *self._unread])

    @property
    def is_full(self) -> bool:
        return self.held > self._policy.max_held or len(self._unread) > MAX_GROUPS

    def add(
        self, pending: PendingPage, signature: Signature, layout: Layout | None = None
    ) -> Group:
        if layout:
            group = self._partial.setdefault(layout, Group(layout.batch, layout, layout.template))
        else:
            index = self._indexes.setdefault(pending.template, ShapeIndex())
            new = Group(self._policy.sample_min, template=pending.template)
            group = next(iter(index.like(signature)), new)
            self._unread[group] = None
            # A shape that grew for ever would come to be like every page.
            if group.shape.pages < self._policy.sample_max:
                group.shape.add(signature)
                index.add(group, group.shape)
        pending.signature = pack(signature)
        group.members.append(pending)
        self.held += 1
        return group

    def empty(self, group: Group) -> list[PendingPage]:
        """Take a group's pages out. One that has failed is remembered, so as to back off."""
        members, group.members = group.members, []
        self.held -= len(members)
        if group.layout:
            self._partial.pop(group.layout, None)
        elif group in self._unread and (not group.failures or 2 * len(self._unread) > MAX_GROUPS):
            del self._unread[group]
            self._indexes[group.template].remove(group)
        return members

    def remove_unless(
        self, layout: Layout, stays: Callable[[PendingPage], bool]
    ) -> list[PendingPage]:
        """Take out and return the pages that fit *layout* in part, except where *stays*."""
        if (group := self._partial.get(layout)) is None:
            return []
        leaving = [pending for pending in group.members if not stays(pending)]
        group.members = list(filter(stays, group.members))
        self.held -= len(leaving)
        return leaving

    def members_of(self, layout: Layout) -> list[PendingPage]:
        """Return the pages that fit *layout* in part."""
        return self._partial[layout].members if layout in self._partial else []

    def fail(self, group: Group) -> None:
        group.failures += 1
        group.wanted = min(2 * max(group.wanted, len(group.members)), MAX_BATCH)

    def like(self, layout: Layout) -> list[Group]:
        """Return the groups whose pages a new layout may read."""
        likeness = layout.profile.shape.likeness
        return [
            group
            for group in self
            if group.template in (None, layout.template)
            and any(
                likeness(unpack(pending.signature)) >= ALIKE
                for pending in group.members[:1] + group.members[-1:]
            )
        ]

    def is_ready(self, group: Group, now: float) -> bool:
        """Whether a group has the pages that it was waiting for."""
        layout = group.layout
        if layout and layout.monitor.suspects_change:
            # A field that has moved is found again from a full sample of pages.
            wanted = max(group.wanted, self._policy.sample_min)
            return len(group.members) >= wanted and bool(layout.monitor.alarms)
        if layout and layout.cause == "widened" and now - group.members[0].since < GATHERING:
            return len(group.members) >= MAX_BATCH
        return len(group.members) >= group.wanted

    def due(self, now: float, urgency: Urgency) -> tuple[Group, bool] | None:
        """Return the group to deal with next, and whether it must make do with the pages it has."""
        groups = [group for group in self if group.members]
        if len(self._unread) > MAX_GROUPS:
            return min(self._unread, key=lambda group: len(group.members) or inf), True
        if self.is_full:
            return max(groups, key=lambda group: len(group.members)), True
        # The oldest first, for a redesign takes its names from the layout before it. But small
        # groups last, for a wrapper that is yet to be learned may read them.
        groups.sort(key=lambda group: (len(group.members) < MIN_GROUP, group.members[0].number))
        for group in groups:
            if (
                urgency is Urgency.CLOSING
                or (urgency is Urgency.IDLE and (group.layout or len(group.members) > 1))
                or now - group.members[0].since >= self._policy.max_wait
            ):
                return group, True
            if self.is_ready(group, now):
                return group, False
        return None
